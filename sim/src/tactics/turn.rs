//! One soldier's orders for one round: keeping fit to fight, and getting closer.

use wego_protocol::{
    Cell, FireMode, Gait, Ground, ItemId, Millis, Order, Posture, Slot, SoldierId,
};

use crate::dice::Rolls;
use crate::geometry::Search;
use crate::systems::intake::Draft;
use crate::{Budget, Knowledge, Planner, Spec};

pub(super) struct Turn<'a> {
    pub(super) knowledge: &'a Knowledge,
    planner: &'a mut Planner,
    /// Cells where soldiers are, or have been sent.
    pub(super) claimed: &'a mut Vec<Cell>,
    pub(super) draft: Draft,
    pub(super) time_left: Millis,
}

impl<'a> Turn<'a> {
    pub(super) fn new(
        knowledge: &'a Knowledge,
        planner: &'a mut Planner,
        soldier: SoldierId,
        claimed: &'a mut Vec<Cell>,
    ) -> Option<Self> {
        let (draft, time_left) =
            (planner.draft(soldier).ok()?, knowledge.rules().timeline.round_ms);
        Some(Self { knowledge, planner, claimed, draft, time_left })
    }

    /// Gives an order that should take about `time`, and says whether it was taken.
    pub(super) fn give(&mut self, order: Order, time: Millis) -> bool {
        let soldier = self.draft.soldier;
        let given =
            self.planner.push(soldier, order).ok().and_then(|()| self.planner.draft(soldier).ok());
        given.map(|draft| (self.draft, self.time_left) = (draft, self.time_left - time)).is_some()
    }

    pub(super) fn has_room_for(&self, time: Millis, points: u32) -> bool {
        time <= self.time_left
            && self.knowledge.rules().price(points) <= self.draft.agenda.spare_points
    }

    pub(super) fn on_belt(&mut self, wanted: fn(&Spec) -> bool) -> Option<ItemId> {
        let (rules, kit) = (self.knowledge.rules(), self.draft.loadout.kit());
        let mut belt = kit.items().filter(|(slot, _)| matches!(slot, Slot::Belt(_)));
        belt.find(|(_, item)| rules.spec(item.kind).is_some_and(wanted)).map(|(_, item)| item.id)
    }

    /// Uses medicine when badly hurt, and gets a weapon that fires.
    pub(super) fn tend(&mut self, health: u16) {
        let rules = self.knowledge.rules();
        if health <= rules.soldier.health / 2
            && let Some(item) = self.on_belt(|spec| matches!(spec, Spec::Medicine(_)))
        {
            self.give(Order::Medicate { item }, rules.timeline.medicine_ms);
        }
        let kit = self.draft.loadout.kit();
        let worn_out = kit.in_hand().is_none_or(|item| item.durability == 0);
        let dry = kit.in_hand().is_some_and(|item| item.cartridges == 0)
            && kit.can_reload(rules).is_err();
        if (worn_out || dry) && kit.can_switch().is_ok() {
            self.give(Order::Switch, rules.timeline.switch_ms);
        }
    }

    /// Reloads a magazine that is half empty.
    pub(super) fn top_up(&mut self) {
        let (rules, kit) = (self.knowledge.rules(), self.draft.loadout.kit());
        let low = kit.in_hand().is_some_and(|item| {
            rules.weapon(item.kind).is_some_and(|weapon| item.cartridges <= weapon.magazine / 2)
        });
        if low {
            self.reload();
        }
    }

    pub(super) fn reload(&mut self) -> bool {
        let rules = self.knowledge.rules();
        self.draft.loadout.kit().can_reload(rules).is_ok()
            && self.has_room_for(rules.timeline.reload_ms, rules.points.reload)
            && self.give(Order::Reload, rules.timeline.reload_ms)
    }

    pub(super) fn watch(&mut self) {
        if self.draft.loadout.kit().can_fire(self.knowledge.rules(), FireMode::Snap).is_ok() {
            self.give(Order::Watch { standing: false }, Millis(0));
        }
    }

    pub(super) fn pose(&mut self, posture: Posture) {
        if self.draft.pose.posture != posture {
            self.give(Order::Pose { posture }, self.knowledge.rules().timeline.posture_ms);
        }
    }

    /// Runs towards `goal` for most of the round, and stops beside an obstacle if there is one.
    /// Says whether there is a way.
    pub(super) fn advance(&mut self, goal: Cell, rolls: &mut Rolls) -> bool {
        let Some(mut route) = self.way_to(goal) else { return false };
        let rules = self.knowledge.rules();
        let reach = Millis(self.time_left.0 * (70 + rolls.below(20)) / 100);
        let steps = match rules.timeline.budget {
            Budget::Points => {
                (self.draft.agenda.spare_points * 3 / 4 / rules.steps.stand.points.max(1)) as usize
            }
            Budget::Time => usize::MAX,
        };
        route.truncate(route.partition_point(|(_, time)| *time <= reach).min(steps));
        route.retain(|(cell, _)| !self.claimed.contains(cell));
        let terrain = self.knowledge.terrain();
        let sheltered = |cell: Cell| {
            let around = rules
                .grid
                .facings()
                .iter()
                .filter_map(|facing| rules.grid.neighbour(cell, *facing));
            around
                .filter(|cell| terrain.contains(*cell))
                .any(|cell| terrain.ground(cell) > Ground::Free)
        };
        if let Some(&(cell, time)) =
            route.iter().rev().take(3).find(|(cell, _)| sheltered(*cell)).or(route.last())
        {
            self.run_to(cell, time);
        }
        true
    }

    /// The cells on the way at a run, each with the time that it takes to get there.
    pub(super) fn way_to(&self, goal: Cell) -> Option<Vec<(Cell, Millis)>> {
        let (rules, from) = (self.knowledge.rules(), self.draft.pose);
        let pace = rules.pace(Posture::Stand, Gait::Run, self.draft.stats);
        let search = Search::new(rules, self.knowledge.terrain(), pace).hasty();
        let route = search
            .route((from.cell, from.facing), goal, &mut { rules.movement.search_nodes })
            .ok()?;
        let rising =
            if from.posture == Posture::Stand { Millis(0) } else { rules.timeline.posture_ms };
        let timed =
            route.into_iter().scan((from.facing, rising), |(facing, time), (cell, next)| {
                *time += rules.turn_time(std::mem::replace(facing, next), next) + pace.time(next);
                Some((cell, *time))
            });
        Some(timed.collect())
    }

    pub(super) fn run_to(&mut self, cell: Cell, time: Millis) {
        let time_left = self.time_left - time;
        self.pose(Posture::Stand);
        if self.give(
            Order::Move { gait: Gait::Run, long: false, given: 0, waypoints: vec![cell] },
            Millis(0),
        ) {
            self.claimed.push(cell);
            self.time_left = time_left;
        }
    }
}
