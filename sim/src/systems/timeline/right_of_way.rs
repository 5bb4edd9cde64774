//! Looks ahead along comrades' plans, to tell who should wait for whom.

use wego_protocol::{Cell, Millis, Pose, SoldierId};

use super::{Lineup, Sight, Tick};
use crate::orders::{AnyOrder, ChangePosture, moves};
use crate::rules::Pace;
use crate::soldiers::{Activity, Actor, NextStep, Route, Work};

/// Of one player's soldiers, the lower has the right of way.
pub(super) fn precedence(actor: &Actor<'_>) -> (u32, SoldierId) {
    (actor.agenda.route().map_or(u32::MAX, Route::given), actor.who.id)
}

/// A cell that a soldier will hold, from claiming it until he is halfway out of it.
struct Visit {
    cell: Cell,
    enters: Millis,
    leaves: Millis,
    given: u32,
}

pub(super) struct LookAhead<'t, 'a> {
    tick: &'t Tick<'t>,
    lineup: &'t Lineup<'a>,
    sight: &'t Sight,
}

impl<'t, 'a> LookAhead<'t, 'a> {
    pub(super) fn new(tick: &'t Tick<'t>, lineup: &'t Lineup<'a>, sight: &'t Sight) -> Self {
        Self { tick, lineup, sight }
    }

    pub(super) fn has_a_move_left(&self, soldier: usize) -> bool {
        self.lineup[soldier].activity.is_stepping() || !self.itinerary(soldier).is_empty()
    }

    /// Whether stepping into `cell` now would hold up a soldier whose move was given earlier.
    /// Those in `going` have stopped waiting in this millisecond.
    pub(super) fn must_yield(
        &self,
        soldier: usize,
        cell: Cell,
        going: &[(usize, NextStep)],
    ) -> bool {
        let (here, own) = (self.lineup[soldier].pose.cell, precedence(&self.lineup[soldier]));
        self.lineup.squad_of(soldier).filter(|other| *other != soldier).any(|other| {
            let Actor { agenda, who, activity, .. } = &self.lineup[other];
            let waiting = activity.next_step().is_some_and(|next| next.held.is_some())
                && going.iter().all(|(goer, _)| *goer != other);
            if waiting
                || !agenda.routes().any(|route| (route.given(), who.id) < own && route.passes(cell))
                || agenda.routes().any(|route| route.passes(here))
            {
                return false;
            }
            // Once on the other's route he may not yield, so the whole shared stretch counts now.
            let theirs = self.itinerary(other);
            let mine = self.itinerary(soldier);
            let mut shared =
                mine.iter().take_while(|visit| theirs.iter().any(|his| his.cell == visit.cell));
            shared.any(|visit| {
                theirs.iter().any(|his| {
                    his.cell == visit.cell
                        && (his.given, who.id) < own
                        && (visit.enters..visit.leaves).contains(&his.enters)
                })
            })
        })
    }

    /// The steps that he has yet to start in this round, if nothing holds him up.
    fn itinerary(&self, soldier: usize) -> Vec<Visit> {
        let (rules, actor) = (self.tick.rules, &self.lineup[soldier]);
        let (mut pose, mut time, ends_an_order) = self.after_activity(actor);
        let mut spare_points = actor.agenda.spare_points();
        let mut visits: Vec<Visit> = Vec::new();
        time += actor.agenda.delay();
        for (index, task) in actor.agenda.tasks().iter().enumerate() {
            let route = match &task.work {
                Work::Move(route) => route,
                Work::Other(_) if index == 0 && task.begun && ends_an_order => continue,
                Work::Other(order) => {
                    time +=
                        order.estimate(rules, &actor.kit, &mut pose, |id| self.locate(soldier, id));
                    continue;
                }
            };
            let mut points = task.paid + spare_points;
            let (posture, rising) = moves::setting_off(rules, pose.posture, route.gait());
            if !route.steps().is_empty() {
                (pose.posture, time) = (posture, time + rising.time);
                points = points.saturating_sub(rising.points);
            }
            let pace = Pace::new(rules, posture, route.gait(), actor.abilities);
            for step in route.steps() {
                let Some(left) = points.checked_sub(pace.points) else { break };
                points = left;
                if step.cell == pose.cell {
                    continue;
                }
                let enters = time + rules.turn_time(pose.facing, step.facing);
                let takes = pace.time(step.facing);
                if enters + takes > self.tick.end {
                    return visits;
                }
                if let Some(previous) = visits.last_mut() {
                    previous.leaves = enters + Millis(takes.0 / 2);
                }
                let (cell, given) = (step.cell, route.given());
                visits.push(Visit { cell, enters, leaves: Millis(u32::MAX), given });
                (pose.cell, pose.facing, time) = (cell, step.facing, enters + takes);
            }
            spare_points = spare_points.min(points);
        }
        visits
    }

    /// His pose and the time once his current activity ends, and whether that completes an order.
    fn after_activity(&self, actor: &Actor<'_>) -> (Pose, Millis, bool) {
        let (pose, grid) = (*actor.pose, self.tick.rules.grid);
        match *actor.activity {
            Activity::Idle | Activity::AboutToStep(_) => (pose, self.tick.now, false),
            Activity::Turning { to, next } => {
                (Pose { facing: grid.turn_once(pose.facing, to), ..pose }, next, false)
            }
            Activity::Stepping(step) => (Pose { cell: step.to, ..pose }, step.end(), false),
            Activity::Busy { order: AnyOrder::ChangePosture(ChangePosture(posture)), end } => {
                (Pose { posture, ..pose }, end, true)
            }
            Activity::Busy { end, .. }
            | Activity::Aiming { lands: end, .. }
            | Activity::Throwing { lands: end, .. } => (pose, end, true),
            Activity::Watching { .. } => (pose, self.tick.end, true),
        }
    }

    /// Where a soldier is, if the observer's side sees him.
    fn locate(&self, observer: usize, id: SoldierId) -> Option<Cell> {
        let seen = self.lineup.find(id).filter(|target| self.sight.side_sees(observer, *target))?;
        Some(self.lineup[seen].pose.cell)
    }
}
