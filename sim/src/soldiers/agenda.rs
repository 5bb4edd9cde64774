//! A soldier's progress through his orders, and the points that he has for them.

use std::collections::VecDeque;

use wego_protocol::limits::MAX_SQUAD;
use wego_protocol::{FireMode, Millis, Reason};

use super::Route;
use crate::orders::AnyOrder;
use crate::{Abilities, Happening, Rules};

/// What a soldier has yet to do in this round.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    tasks: VecDeque<Task>,
    spare_points: u32,
    /// Search nodes left for detours.
    nodes: u32,
    delay: Millis,
    under_way: bool,
    /// How he fires at what he meets on his moves, if he is to.
    engages: Option<FireMode>,
}

/// An order, checked and priced.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    /// The order's position in its queue. `None` for what a move has him do on the way.
    position: Option<u8>,
    pub(crate) work: Work,
    /// Points set aside for it.
    pub(crate) paid: u32,
    /// Whether he has started on it, if only by turning.
    pub(crate) begun: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    Move(Route),
    Other(AnyOrder),
}

impl Task {
    pub(crate) fn route(&self) -> Option<&Route> {
        match &self.work {
            Work::Move(route) => Some(route),
            Work::Other(_) => None,
        }
    }
}

impl Agenda {
    /// Empty, with a whole round's points.
    pub(crate) fn new(rules: &Rules, abilities: &Abilities) -> Self {
        Self {
            spare_points: rules.price(abilities.points),
            nodes: rules.movement.search_nodes / MAX_SQUAD as u32,
            ..Self::default()
        }
    }

    /// Adds an order and sets points aside for it. Says whether they covered its price.
    pub(crate) fn add(&mut self, position: u8, work: Work, price: u32) -> bool {
        let paid = price.min(self.spare_points);
        self.spare_points -= paid;
        self.tasks.push_back(Task { position: Some(position), work, paid, begun: false });
        self.under_way = true;
        paid == price
    }

    /// Has him do something before his move goes on, and pays for it from that move.
    pub(crate) fn interject(&mut self, order: AnyOrder, price: u32) {
        self.pay(price);
        self.tasks.push_front(Task {
            position: None,
            work: Work::Other(order),
            paid: price,
            begun: false,
        });
    }

    pub(crate) fn engages(&self) -> Option<FireMode> {
        self.engages
    }

    pub(crate) fn engage(&mut self, mode: FireMode) {
        self.engages = Some(mode);
    }

    pub(crate) fn tasks(&self) -> &VecDeque<Task> {
        &self.tasks
    }

    pub(crate) fn current(&self) -> Option<&Task> {
        self.tasks.front()
    }

    /// The order that he is on, unless it is a move.
    pub(crate) fn order(&self) -> Option<AnyOrder> {
        match self.current()?.work {
            Work::Other(order) => Some(order),
            Work::Move(_) => None,
        }
    }

    /// The move that he is on.
    pub(crate) fn route(&self) -> Option<&Route> {
        self.current()?.route()
    }

    /// The move that he is on, and the search nodes that he has left for changing it.
    pub(crate) fn route_mut(&mut self) -> Option<(&mut Route, &mut u32)> {
        match &mut self.tasks.front_mut()?.work {
            Work::Move(route) => Some((route, &mut self.nodes)),
            Work::Other(_) => None,
        }
    }

    pub(crate) fn routes(&self) -> impl Iterator<Item = &Route> {
        self.tasks.iter().filter_map(Task::route)
    }

    /// Points that his plan left unspent.
    pub(crate) fn spare_points(&self) -> u32 {
        self.spare_points
    }

    pub(crate) fn affords(&self, points: u32) -> bool {
        self.current().map_or(0, |task| task.paid) + self.spare_points >= points
    }

    /// Pays from what the current task set aside, then from the spare points.
    pub(crate) fn pay(&mut self, points: u32) {
        let Some(task) = self.tasks.front_mut() else { return };
        self.spare_points = self.spare_points.saturating_sub(points.saturating_sub(task.paid));
        task.paid = task.paid.saturating_sub(points);
    }

    /// Marks the current order as begun, and says whether it was already.
    pub(crate) fn begin(&mut self) -> bool {
        self.tasks.front_mut().is_some_and(|task| std::mem::replace(&mut task.begun, true))
    }

    /// Time that he must sit out before his next action, after a stagger.
    pub(crate) fn delay(&self) -> Millis {
        self.delay
    }

    pub(crate) fn add_delay(&mut self, time: Millis) {
        self.delay += time;
    }

    pub(crate) fn take_delay(&mut self) -> Millis {
        std::mem::take(&mut self.delay)
    }

    /// Whether he has had orders, and `Finished` is yet to be recorded for them.
    pub(crate) fn is_under_way(&self) -> bool {
        self.under_way
    }

    pub(crate) fn mark_finished(&mut self) {
        self.under_way = false;
    }

    /// Takes off the current order, and returns what is to be recorded of it.
    pub(super) fn close(&mut self, outcome: Result<(), Reason>) -> Option<Happening> {
        let task = self.tasks.pop_front()?;
        let (order, carries_on) = (task.position?, task.route().is_some_and(Route::is_long));
        match outcome {
            Ok(()) => Some(Happening::Done { order }),
            Err(Reason::OUT_OF_TIME | Reason::OUT_OF_POINTS) if carries_on => None,
            Err(reason) => Some(Happening::Skipped { order, reason }),
        }
    }

    /// Takes off every move, and hands `record` what became of each.
    pub(super) fn drop_moves(&mut self, reason: Reason, mut record: impl FnMut(Happening)) {
        self.tasks.retain(|task| {
            let Some((route, order)) = task.route().zip(task.position) else { return true };
            let arrived = task.begun && route.steps().is_empty();
            record(match arrived {
                true => Happening::Done { order },
                false => Happening::Skipped { order, reason },
            });
            false
        });
    }

    pub(super) fn end_long_routes(&mut self) {
        for task in &mut self.tasks {
            if let Work::Move(route) = &mut task.work {
                route.end_with_this_round();
            }
        }
    }
}
