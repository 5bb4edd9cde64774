//! One soldier's queue as tactics fill it, with the time that it leaves him.

use wego_protocol::{
    Cell, Facing, Gait, ItemId, Millis, Order, Plan, Pose, Posture, Queue, Reason, Slot, SoldierId,
};

use super::bearings::Bearings;
use super::work::Work;
use crate::geometry::Search;
use crate::knowledge::Known;
use crate::orders::{AnyOrder, ChangePosture, Cost};
use crate::rules::Pace;
use crate::soldiers::Kit;
use crate::systems::intake::Draft;
use crate::{Abilities, Knowledge, Rules, Spec, Weapon};

/// Of his work, this much is kept from the search for a way, for the order that takes him along it.
const WORK_FOR_THE_RUN: u32 = 1000;
/// A longer run is given through waypoints, since the best way is far cheaper to find in short legs.
const MAX_LEG: usize = 20;
const SHORT_LEG: usize = 8;

/// The cells on a way at a run, each with the time that it takes to get there.
pub(super) type TimedWay = Vec<(Cell, Millis)>;

/// The plan so far. A `Planner` would keep a copy of each soldier for every order, to undo it.
pub(super) struct SquadOrders {
    plan: Plan,
    moves: u16,
    /// What a server would still search for this plan.
    nodes_left: u32,
    bearings: Bearings,
}

impl SquadOrders {
    pub(super) fn new(rules: &Rules, bearings: Bearings) -> Self {
        Self { plan: Plan::default(), moves: 0, bearings, nodes_left: rules.movement.search_nodes }
    }

    pub(super) fn into_plan(self) -> Plan {
        self.plan
    }

    /// Says whether it was taken. Its search takes from `nodes` either way.
    fn add(
        &mut self,
        draft: &mut Draft,
        known: Known<'_>,
        mut order: Order,
        nodes: &mut u32,
    ) -> bool {
        if let Order::Move { given, .. } = &mut order {
            *given = self.moves;
        }
        let allowed = self.nodes_left.min(*nodes);
        let mut left = allowed;
        let is_taken = draft.push(known, &order, &mut left).is_ok();
        *nodes -= allowed - left;
        if is_taken {
            self.nodes_left -= allowed - left;
            self.moves += u16::from(matches!(order, Order::Move { .. }));
            let soldier = draft.soldier();
            match self.plan.queues.last_mut().filter(|queue| queue.soldier == soldier) {
                Some(queue) => queue.orders.push(order),
                None => self.plan.queues.push(Queue { soldier, orders: vec![order] }),
            }
        }
        is_taken
    }
}

pub(super) struct OrderQueue<'a> {
    knowledge: &'a Knowledge,
    orders: &'a mut SquadOrders,
    /// Cells where soldiers are, or have been sent.
    claimed: &'a mut Vec<Cell>,
    work: &'a mut Work,
    draft: Draft,
    time_left: Millis,
}

impl<'a> OrderQueue<'a> {
    pub(super) fn new(
        knowledge: &'a Knowledge,
        orders: &'a mut SquadOrders,
        soldier: SoldierId,
        claimed: &'a mut Vec<Cell>,
        work: &'a mut Work,
    ) -> Option<Self> {
        let draft = Draft::new(knowledge.known(), knowledge.seat(), soldier).ok()?;
        let time_left = knowledge.rules().timeline.round_ms;
        Some(Self { knowledge, orders, claimed, work, draft, time_left })
    }

    pub(super) fn knowledge(&self) -> &'a Knowledge {
        self.knowledge
    }

    pub(super) fn bearings(&self) -> Bearings {
        self.orders.bearings
    }

    pub(super) fn abilities(&self) -> &Abilities {
        self.draft.abilities()
    }

    /// The one in his hand.
    pub(super) fn weapon(&mut self) -> Option<&'a Weapon> {
        let kind = self.kit().in_hand()?.kind;
        self.knowledge.rules().weapon(kind)
    }

    /// Keeps the cell that he ends on from those who plan after him.
    pub(super) fn claim_his_cell(&mut self) {
        self.claimed.push(self.pose().cell);
    }

    /// His pose after the orders so far.
    pub(super) fn pose(&self) -> Pose {
        self.draft.pose()
    }

    pub(super) fn kit(&mut self) -> Kit<'_> {
        self.draft.kit()
    }

    pub(super) fn time_left(&self) -> Millis {
        self.time_left
    }

    pub(super) fn points_left(&self) -> u32 {
        self.draft.agenda().spare_points()
    }

    pub(super) fn claimed(&self) -> &[Cell] {
        self.claimed
    }

    /// Runs a job with at most half of his work, so that he is left some to move with.
    pub(super) fn with_half_the_work<T>(&mut self, job: impl FnOnce(&[Cell], &mut Work) -> T) -> T {
        self.work.with_at_most(self.work.left() / 2, |work| job(self.claimed, work))
    }

    /// Gives an order, and says whether it was taken.
    pub(super) fn give(&mut self, order: Order) -> bool {
        self.give_after_turning(order, Millis(0))
    }

    /// Gives an order for which he must first turn for `turn`.
    pub(super) fn give_after_turning(&mut self, order: Order, turn: Millis) -> bool {
        let time = turn + self.cost(&order).time;
        // Checking the plan lays its routes again, so the nodes of an order that is taken count twice.
        let before = self.work.left();
        let is_taken = self.work.with_at_most(before / 2, |work| {
            self.orders.add(&mut self.draft, self.knowledge.known(), order, work.nodes())
        });
        if is_taken {
            self.work.spend(before - self.work.left());
            self.time_left = self.time_left - time;
        }
        is_taken
    }

    /// Gives an order only if there is time and there are points for it.
    pub(super) fn give_if_it_fits(&mut self, order: Order) -> bool {
        let cost = self.cost(&order);
        cost.time <= self.time_left && cost.points <= self.points_left() && self.give(order)
    }

    /// A move counts as free here: `run_along` is told its time.
    fn cost(&mut self, order: &Order) -> Cost {
        let (rules, kit) = (self.knowledge.rules(), self.draft.kit());
        AnyOrder::from_order(order).map_or(Cost::FREE, |order| order.cost(rules, &kit))
    }

    pub(super) fn on_belt(&mut self, wanted: impl Fn(&Spec) -> bool) -> Option<ItemId> {
        let (rules, kit) = (self.knowledge.rules(), self.draft.kit());
        let mut belt = kit.items().filter(|(slot, _)| matches!(slot, Slot::Belt(_)));
        belt.find(|(_, item)| rules.spec(item.kind).is_some_and(&wanted)).map(|(_, item)| item.id)
    }

    pub(super) fn take_posture(&mut self, posture: Posture) {
        if self.pose().posture != posture {
            self.give(Order::Pose { posture });
        }
    }

    pub(super) fn running_pace(&self) -> Pace {
        Pace::new(self.knowledge.rules(), Posture::Stand, Gait::Run, self.draft.abilities())
    }

    /// Searches for a way, with at most `nodes` of his work.
    pub(super) fn way_to(&mut self, goal: Cell, nodes: u32) -> Result<TimedWay, Reason> {
        let (rules, from) = (self.knowledge.rules(), self.pose());
        let search = Search::new(rules, self.knowledge.terrain(), self.running_pace())
            .hasty()
            .turned(self.bearings().is_turned());
        let nodes = nodes.min(self.work.left().saturating_sub(WORK_FOR_THE_RUN));
        let route = self.work.with_at_most(nodes, |work| {
            search.route((from.cell, from.facing), goal, work.nodes())
        })?;
        Ok(self.timed(route))
    }

    /// `route` starts next to him, and has the facing of the step into each cell.
    pub(super) fn timed(&self, route: Vec<(Cell, Facing)>) -> TimedWay {
        let (rules, from, pace) = (self.knowledge.rules(), self.pose(), self.running_pace());
        let rising = if from.posture == Posture::Stand {
            Millis(0)
        } else {
            ChangePosture::cost_under(rules).time
        };
        let timed =
            route.into_iter().scan((from.facing, rising), |(facing, time), (cell, next)| {
                *time += rules.turn_time(std::mem::replace(facing, next), next) + pace.time(next);
                if self.knowledge.terrain().is_closed_door(cell) {
                    *time += rules.doors.ms;
                }
                Some((cell, *time))
            });
        timed.collect()
    }

    /// Sends him to the end of a way.
    pub(super) fn run_along(&mut self, way: &[(Cell, Millis)]) {
        let Some(&(goal, time)) = way.last() else { return };
        let time_left = self.time_left - time;
        self.take_posture(Posture::Stand);
        let in_legs = || run_through(way.chunks(SHORT_LEG).map(|leg| leg[leg.len() - 1].0));
        if way.len() <= MAX_LEG && self.give(run(goal)) || self.give(in_legs()) {
            self.claimed.push(goal);
            self.time_left = time_left;
        } else if way.len() > 1 {
            // A shorter run takes less searching.
            self.run_along(&way[..way.len() / 2]);
        }
    }
}

pub(super) fn run(goal: Cell) -> Order {
    run_through([goal])
}

fn run_through(waypoints: impl IntoIterator<Item = Cell>) -> Order {
    Order::Move { gait: Gait::Run, long: false, given: 0, waypoints: Vec::from_iter(waypoints) }
}
