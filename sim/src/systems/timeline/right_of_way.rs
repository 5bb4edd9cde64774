//! Looks ahead along comrades' plans, to tell who should wait for whom.

use wego_protocol::{Cell, Millis, Pose, SoldierId};

use super::Timeline;
use crate::components::{Activity, Chore, Target, Want, Work};

/// A cell that a soldier will hold, from claiming it until he is halfway out of it.
struct Visit {
    cell: Cell,
    enters: Millis,
    leaves: Millis,
    given: u32,
}

impl Timeline<'_> {
    /// Of one player's soldiers, the lower has the right of way.
    pub(super) fn precedence(&self, soldier: usize) -> (u32, SoldierId) {
        let actor = &self.actors[soldier];
        (actor.agenda.journey().map_or(u32::MAX, |journey| journey.given), actor.who.id)
    }

    pub(super) fn has_a_move_left(&self, soldier: usize) -> bool {
        matches!(self.actors[soldier].activity, Activity::Stepping(_))
            || !self.itinerary(soldier).is_empty()
    }

    /// Whether stepping into `cell` now would hold up a soldier whose move was given earlier.
    /// Those in `going` have stopped waiting in this millisecond.
    pub(super) fn must_yield(&self, soldier: usize, cell: Cell, going: &[(usize, Want)]) -> bool {
        let (here, own) = (self.actors[soldier].pose.cell, self.precedence(soldier));
        self.squad_of(soldier).filter(|other| *other != soldier).any(|other| {
            let (agenda, id) = (&self.actors[other].agenda, self.actors[other].who.id);
            let waiting = self.want(other).is_some_and(|want| want.held.is_some())
                && going.iter().all(|(goer, _)| *goer != other);
            if waiting
                || !agenda
                    .journeys()
                    .any(|journey| (journey.given, id) < own && journey.passes(cell))
                || agenda.journeys().any(|journey| journey.passes(here))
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
                        && (his.given, id) < own
                        && (visit.enters..visit.leaves).contains(&his.enters)
                })
            })
        })
    }

    /// The steps that he has yet to start in this round, if nothing holds him up.
    fn itinerary(&self, soldier: usize) -> Vec<Visit> {
        let (rules, actor) = (self.rules, &self.actors[soldier]);
        let (mut pose, mut time, mid_action) = self.after_activity(soldier);
        let mut spare_points = actor.agenda.spare_points;
        let mut visits: Vec<Visit> = Vec::new();
        time += actor.agenda.delay;
        for (index, task) in actor.agenda.tasks.iter().enumerate() {
            let Work::Move(journey) = &task.work else {
                if !(index == 0 && task.begun && mid_action) {
                    time += self.estimate(soldier, &task.work, &mut pose);
                }
                continue;
            };
            let mut points = task.paid + spare_points;
            let posture = rules.moving_posture(pose.posture, journey.gait);
            if !journey.route.is_empty() && std::mem::replace(&mut pose.posture, posture) != posture
            {
                time += rules.timeline.posture_ms;
                points = points.saturating_sub(rules.price(rules.points.posture));
            }
            let pace = rules.pace(posture, journey.gait, *actor.stats);
            for stride in &journey.route {
                let Some(left) = points.checked_sub(pace.points) else { break };
                points = left;
                if stride.cell == pose.cell {
                    continue;
                }
                let (enters, step) =
                    (time + rules.turn_time(pose.facing, stride.facing), pace.time(stride.facing));
                if enters + step > self.end {
                    return visits;
                }
                if let Some(previous) = visits.last_mut() {
                    previous.leaves = enters + Millis(step.0 / 2);
                }
                visits.push(Visit {
                    cell: stride.cell,
                    enters,
                    leaves: Millis(u32::MAX),
                    given: journey.given,
                });
                (pose.cell, pose.facing, time) = (stride.cell, stride.facing, enters + step);
            }
            spare_points = spare_points.min(points);
        }
        visits
    }

    /// His pose and the time once his current activity ends, and whether that completes an order.
    fn after_activity(&self, soldier: usize) -> (Pose, Millis, bool) {
        let pose = *self.actors[soldier].pose;
        match *self.actors[soldier].activity {
            Activity::Idle | Activity::Wanting(_) => (pose, self.now, false),
            Activity::Turning { to, next } => {
                (Pose { facing: self.rules.grid.turn_once(pose.facing, to), ..pose }, next, false)
            }
            Activity::Stepping(step) => (Pose { cell: step.to, ..pose }, step.end(), false),
            Activity::Busy { chore: Chore::Pose(posture), end } => {
                (Pose { posture, ..pose }, end, true)
            }
            Activity::Busy { end, .. }
            | Activity::Aiming { lands: end, .. }
            | Activity::Throwing { lands: end, .. } => (pose, end, true),
            Activity::Watching { .. } => (pose, self.end, true),
        }
    }

    /// How long an order other than a move will take, by what his side knows now.
    fn estimate(&self, soldier: usize, work: &Work, pose: &mut Pose) -> Millis {
        let rules = self.rules;
        let towards = |cell| rules.grid.facing_towards(pose.cell, cell, pose.facing);
        let (facing, time) = match *work {
            Work::Turn(facing) => (facing, Millis(0)),
            Work::Throw(_, cell) => (towards(cell), rules.timeline.throw_ms),
            Work::Shoot(target, mode) => {
                let cell = match target {
                    Target::Cell(cell) => Some(cell),
                    Target::Soldier(id) => self
                        .find(id)
                        .filter(|target| self.sight.side_sees(soldier, *target))
                        .map(|target| self.actors[target].pose.cell),
                };
                match (cell, self.actors[soldier].kit.weapon(rules, mode)) {
                    (Some(cell), Ok((_, mode))) => (towards(cell), mode.ms),
                    _ => return Millis(0),
                }
            }
            Work::Chore(Chore::Pose(posture))
                if std::mem::replace(&mut pose.posture, posture) == posture =>
            {
                return Millis(0);
            }
            Work::Chore(chore) => return chore.cost(rules).0,
            Work::Medicate(_) => return rules.timeline.medicine_ms,
            Work::Watch | Work::Exit | Work::Move(_) => return self.end,
        };
        rules.turn_time(std::mem::replace(&mut pose.facing, facing), facing) + time
    }
}
