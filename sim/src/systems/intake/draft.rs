//! One soldier's queue, checked order by order from a moving cursor.

use std::collections::VecDeque;

use wego_protocol::limits::{MAX_ORDERS, MAX_SQUAD, MAX_WAYPOINTS};
use wego_protocol::{
    Cell, FireMode, ItemId, LongRoute, Order, PileId, Place, Pose, Posture, Presence, Reason, Seat,
    Slot, SoldierId, Standing, Stats,
};

use super::Known;
use crate::Aim;
use crate::components::{Agenda, Chore, Journey, Stride, Target, Task, Work};
use crate::geometry::Search;
use crate::kit::Loadout;

/// `pose` and `loadout` are as they will be if every order so far goes as planned.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub(crate) soldier: SoldierId,
    pub(crate) pose: Pose,
    pub(crate) stats: Stats,
    pub(crate) loadout: Loadout,
    pub(crate) agenda: Agenda,
    pub(crate) standing: Standing,
    pub(crate) orders: usize,
    waypoints: usize,
    /// Whether a last order has been given.
    closed: bool,
    out_of_points: bool,
}

impl Draft {
    pub(crate) fn new(known: Known<'_>, seat: Seat, soldier: SoldierId) -> Result<Self, Reason> {
        let Known { rules, view, .. } = known;
        let his = view.profile(soldier).is_some_and(|profile| profile.seat == seat);
        let (Some(comrade), Some(seen), true) = (view.comrade(soldier), view.soldier(soldier), his)
        else {
            return Err(Reason::NOT_YOURS);
        };
        let agenda = Agenda {
            spare_points: rules.price(rules.points.round),
            nodes: rules.movement.search_nodes / MAX_SQUAD as u32,
            ..Agenda::default()
        };
        Ok(Self {
            soldier,
            pose: seen.pose,
            stats: comrade.stats,
            loadout: Loadout::in_view(view, soldier),
            agenda,
            standing: Standing::default(),
            orders: 0,
            waypoints: 0,
            closed: false,
            out_of_points: false,
        })
    }

    /// The next leg of a long route, and a standing watch, for a soldier with no new order.
    pub(crate) fn carried_over(
        known: Known<'_>,
        seat: Seat,
        soldier: SoldierId,
        standing: Standing,
        nodes: &mut u32,
    ) -> Result<Self, Reason> {
        let mut draft = Self::new(known, seat, soldier)?;
        if let Some(LongRoute { gait, waypoints }) = standing.route {
            draft.push(known, &Order::Move { gait, long: true, given: 0, waypoints }, nodes)?;
            if let Some(journey) = draft.agenda.journey_mut() {
                journey.given = 0;
            }
        }
        if standing.watch {
            draft.push(known, &Order::Watch { standing: true }, nodes)?;
        }
        Ok(draft)
    }

    /// Adds an order. A refused one changes nothing but `nodes`.
    ///
    /// An order that merely looks impossible is taken, at no price: things may go otherwise, and if
    /// they do not the timeline skips it.
    pub(crate) fn push(
        &mut self,
        known: Known<'_>,
        order: &Order,
        nodes: &mut u32,
    ) -> Result<(), Reason> {
        if self.orders == MAX_ORDERS {
            return Err(Reason::TOO_LARGE);
        }
        if self.closed {
            return Err(Reason::AFTER_WATCH);
        }
        let (work, price) = self.take_in(known, order, nodes)?;
        if !self.out_of_points {
            let paid = price.min(self.agenda.spare_points);
            self.agenda.spare_points -= paid;
            self.agenda.tasks.push_back(Task {
                order: self.orders as u8,
                work,
                paid,
                begun: false,
            });
            self.agenda.under_way = true;
            self.out_of_points = paid < price;
        }
        self.orders += 1;
        Ok(())
    }

    /// Moves the cursor past an order, and returns its work and its price in points.
    fn take_in(
        &mut self,
        known: Known<'_>,
        order: &Order,
        nodes: &mut u32,
    ) -> Result<(Work, u32), Reason> {
        let rules = known.rules;
        let on_map =
            |cell: Cell| known.terrain.contains(cell).then_some(cell).ok_or(Reason::OFF_MAP);
        let priced = |possible: bool, points: u32| if possible { rules.price(points) } else { 0 };
        let known_pile =
            |pile: PileId| known.view.pile(pile).map(|_| pile).ok_or(Reason::ITEM_GONE);
        Ok(match *order {
            Order::Shoot { .. }
            | Order::ShootCell { .. }
            | Order::Throw { .. }
            | Order::Watch { .. }
                if known.landmarks.city =>
            {
                return Err(Reason::PEACEFUL);
            }
            Order::Exit => {
                known.landmarks.exit(self.pose.cell).ok_or(Reason::NO_EXIT)?;
                self.closed = true;
                (Work::Exit, 0)
            }
            Order::Move { gait, long, given, ref waypoints } => {
                waypoints.iter().try_for_each(|cell| on_map(*cell).map(drop))?;
                let journey = Journey {
                    gait,
                    long,
                    given: u32::from(given) + 1,
                    from: self.pose.cell,
                    route: VecDeque::new(),
                };
                self.take_move(known, journey, waypoints, nodes)?
            }
            Order::Turn { facing } if rules.grid.facings().contains(&facing) => {
                self.pose.facing = facing;
                (Work::Turn(facing), 0)
            }
            Order::Pose { posture } if posture != Posture::Prone || rules.movement.prone => {
                let changes = std::mem::replace(&mut self.pose.posture, posture) != posture;
                (Work::Chore(Chore::Pose(posture)), priced(changes, rules.points.posture))
            }
            Order::Shoot { target, mode } => {
                let is_enemy = known.view.profile(target).is_some_and(|his| his.team != known.team);
                let seen = known
                    .view
                    .soldier(target)
                    .filter(|his| is_enemy && his.presence == Presence::InSight);
                let cell = seen.ok_or(Reason::TARGET_UNSEEN)?.pose.cell;
                let target = match rules.fire.aim {
                    Aim::Soldier => Target::Soldier(target),
                    Aim::Cell => Target::Cell(cell),
                };
                (Work::Shoot(target, mode), self.take_shot(known, cell, mode))
            }
            Order::ShootCell { cell, mode } => {
                (Work::Shoot(Target::Cell(on_map(cell)?), mode), self.take_shot(known, cell, mode))
            }
            Order::Watch { standing } => {
                (self.closed, self.standing.watch) = (true, standing);
                let snap = self.loadout.kit().can_fire(rules, FireMode::Snap);
                (Work::Watch, snap.map_or(0, |(_, mode)| rules.price(mode.points)))
            }
            Order::Throw { item, cell } => {
                on_map(cell)?;
                let possible = self.loadout.kit().grenade(rules, item).is_ok();
                if possible {
                    self.loadout.kit().take(item);
                    self.face(known, cell);
                }
                (Work::Throw(item, cell), priced(possible, rules.points.throw))
            }
            Order::Medicate { item } => {
                let mut kit = self.loadout.kit();
                let possible = kit.medicine(rules, item).is_ok() && kit.take(item).is_some();
                (Work::Medicate(item), priced(possible, rules.points.medicine))
            }
            Order::Wait { time } => (Work::Chore(Chore::Wait(time)), rules.wait_price(time)),
            Order::Reload => {
                let mut kit = self.loadout.kit();
                let possible = kit.can_reload(rules).map(|()| kit.reload(rules)).is_ok();
                (Work::Chore(Chore::Reload), priced(possible, rules.points.reload))
            }
            Order::Switch => {
                let mut kit = self.loadout.kit();
                let possible = kit.can_switch().map(|()| kit.switch()).is_ok();
                (Work::Chore(Chore::Switch), priced(possible, rules.points.switch))
            }
            Order::Stow { item, slot } => {
                let mut kit = self.loadout.kit();
                let possible =
                    kit.can_stow(rules, item, slot).map(|()| kit.stow(item, slot)).is_ok();
                (Work::Chore(Chore::Stow(item, slot)), priced(possible, rules.points.handle))
            }
            Order::Open { pile } => {
                (Work::Chore(Chore::Open(known_pile(pile)?)), rules.price(rules.points.handle))
            }
            Order::Loot { pile, item } => {
                let taken = self.take_loot(known, known_pile(pile)?, item);
                (
                    Work::Chore(Chore::Loot(pile, item)),
                    rules.price(rules.points.handle) * taken.max(1),
                )
            }
            _ => return Err(Reason::NOT_IN_RULES),
        })
    }

    fn take_move(
        &mut self,
        known: Known<'_>,
        mut journey: Journey,
        waypoints: &[Cell],
        nodes: &mut u32,
    ) -> Result<(Work, u32), Reason> {
        let rules = known.rules;
        if waypoints.is_empty() {
            return Err(Reason::MALFORMED);
        } else if self.waypoints + waypoints.len() > MAX_WAYPOINTS {
            return Err(Reason::TOO_LARGE);
        } else if journey.long && self.standing.route.is_some() {
            return Err(Reason::SECOND_LONG_ROUTE);
        }
        let posture = rules.moving_posture(self.pose.posture, journey.gait);
        let pace = rules.pace(posture, journey.gait, self.stats);
        journey.lay(&Search::new(rules, known.terrain, pace), self.pose, waypoints, nodes)?;
        self.waypoints += waypoints.len();
        let mut price = pace.points * journey.route.len() as u32;
        if let Some(&Stride { cell, facing, .. }) = journey.route.back() {
            if posture != self.pose.posture {
                price += rules.price(rules.points.posture);
            }
            self.pose = Pose { cell, facing, posture };
            if journey.long {
                self.standing.route = journey.long_route();
            }
        }
        Ok((Work::Move(journey), price))
    }

    fn take_shot(&mut self, known: Known<'_>, cell: Cell, mode: FireMode) -> u32 {
        let Ok((_, mode)) = self.loadout.kit().can_fire(known.rules, mode) else { return 0 };
        self.loadout.kit().fire(mode);
        self.face(known, cell);
        known.rules.price(mode.points)
    }

    /// Returns how many of the pile's known items he takes.
    fn take_loot(&mut self, known: Known<'_>, pile: PileId, only: Option<ItemId>) -> u32 {
        let mut kit = self.loadout.kit();
        let mut taken = 0;
        for placed in known.view.items.iter().filter(|placed| placed.place == Place::Pile(pile)) {
            let id = placed.item.id;
            let wanted =
                only.is_none_or(|only| only == id) && kit.items().all(|(_, own)| own.id != id);
            if wanted && kit.room_for_one(known.rules).is_ok() {
                kit.put(placed.item.clone(), Slot::Inventory);
                taken += 1;
            }
        }
        taken
    }

    fn face(&mut self, known: Known<'_>, cell: Cell) {
        self.pose.facing = known.rules.grid.facing_towards(self.pose.cell, cell, self.pose.facing);
    }
}
