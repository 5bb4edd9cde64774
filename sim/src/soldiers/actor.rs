//! All of one soldier's components, and the changes that touch nobody else.

use hecs::Query;
use wego_protocol::{Deed, Facing, Item, Millis, Pose, Reason, Standing};

use super::{Activity, Agenda, Identity, Kit, Rank, Red, Soldier, Vitals};
use crate::log::Log;
use crate::orders::{AnyOrder, Effect};
use crate::{Abilities, Happening};

/// One soldier, as the systems borrow him.
#[derive(Query)]
pub(crate) struct Actor<'a> {
    pub(crate) who: &'a Identity,
    pub(crate) abilities: &'a Abilities,
    pub(crate) rank: &'a Rank,
    pub(crate) pose: &'a mut Pose,
    pub(crate) vitals: &'a mut Vitals,
    pub(crate) red: &'a mut Red,
    pub(crate) kit: Kit<'a>,
    pub(crate) standing: &'a mut Standing,
    pub(crate) agenda: &'a mut Agenda,
    pub(crate) activity: &'a mut Activity,
}

impl Actor<'_> {
    /// The first millisecond after `now` in which he does anything, unless others give him cause.
    #[inline]
    pub(crate) fn next_due(&self, now: Millis) -> Option<Millis> {
        Some(match *self.activity {
            // Only a command that came while travelling leaves him idle with something to do.
            Activity::Idle if self.agenda.is_under_way() => now + Millis(1),
            Activity::Idle | Activity::Watching { shot: None, .. } => return None,
            Activity::Stepping(step) if self.pose.cell != step.to => step.halfway(),
            Activity::Stepping(step) => step.end(),
            Activity::AboutToStep(next) => next.next_look,
            Activity::Turning { next: due, .. }
            | Activity::Busy { end: due, .. }
            | Activity::Aiming { lands: due, .. }
            | Activity::Throwing { lands: due, .. }
            | Activity::Watching { shot: Some((_, due)), .. } => due,
        })
    }

    /// While travelling, a step is not called off. Nor is a pause, such as the time of medicine
    /// that has already acted.
    pub(crate) fn must_finish_activity(&self) -> bool {
        match *self.activity {
            Activity::Stepping(_) => true,
            // It is a pause, unless it is the time of an order that he has begun.
            Activity::Busy { order: AnyOrder::Wait(_), .. } => {
                !self.agenda.current().is_some_and(|task| task.begun)
                    || self.agenda.order().is_none_or(|order| order.effect() != Effect::AtEnd)
            }
            _ => false,
        }
    }

    pub(crate) fn record(&self, what: Happening, log: &mut Log) {
        log.record(Some(self.who.id), what);
    }

    pub(crate) fn record_deed(&self, deed: Deed, log: &mut Log) {
        self.record(Happening::Did { deed }, log);
    }

    /// Records that an item, which he no longer holds, is used up.
    pub(crate) fn spend(&self, item: Item, log: &mut Log) {
        self.record(Happening::Spent { id: item.id, item: item.kind }, log);
    }

    /// Says whether his facing changed, in which case `Sight` must be told.
    #[must_use]
    pub(crate) fn face(&mut self, facing: Facing, log: &mut Log) -> bool {
        let turns = std::mem::replace(&mut self.pose.facing, facing) != facing;
        if turns {
            self.record(Happening::Turn { facing }, log);
        }
        turns
    }

    /// Ends his current order, as carried out or else with the reason why not.
    pub(crate) fn close_order(&mut self, outcome: Result<(), Reason>, log: &mut Log) {
        *self.activity = Activity::Idle;
        if let Some(what) = self.agenda.close(outcome) {
            self.record(what, log);
        }
    }

    pub(crate) fn drop_plan(&mut self, reason: Reason, log: &mut Log) {
        while self.agenda.current().is_some() {
            self.close_order(Err(reason), log);
        }
    }

    /// His other orders go on from where he is.
    pub(crate) fn drop_moves(&mut self, reason: Reason, log: &mut Log) {
        self.agenda.drop_moves(reason, |what| log.record(Some(self.who.id), what));
    }

    /// Ends a long route and a standing watch. This round's part of them goes on.
    pub(crate) fn stand_down(&mut self, reason: Reason, log: &mut Log) {
        if std::mem::take(self.standing) != Standing::default() {
            self.agenda.end_long_routes();
            self.record(Happening::StoodDown { reason }, log);
        }
    }

    pub(crate) fn to_soldier(&self) -> Soldier {
        let Identity { id, team, seat, aggressive, .. } = *self.who;
        let mut items = Vec::with_capacity(self.kit.items().count());
        self.kit.items().for_each(|(slot, item)| items.push((slot, item.clone())));
        Soldier {
            id,
            name: self.who.name.to_string(),
            team,
            seat,
            pose: *self.pose,
            health: self.vitals.health,
            stats: self.abilities.stats,
            items,
            hand: self.kit.hand(),
            standing: self.standing.clone(),
            red: self.red.0,
            aggressive,
            truce: self.vitals.truce,
            class: self.who.class.as_deref().cloned(),
        }
    }
}
