//! The first phase of a millisecond: halfway points and the ends of actions.

use wego_protocol::Facing;

use super::Timeline;
use crate::Happening;
use crate::components::{Activity, Step};

impl Timeline<'_> {
    pub(super) fn end_actions(&mut self) {
        self.each_astir(|this, soldier| match *this.actors[soldier].activity {
            Activity::Turning { to, next } if next == this.now => this.turn_on(soldier, to),
            Activity::Stepping(step) if step.halfway() == this.now => this.cross(soldier, step),
            Activity::Stepping(step) if step.end() == this.now => {
                *this.actors[soldier].activity = Activity::Idle;
            }
            Activity::Busy { chore, end } if end == this.now => this.end_chore(soldier, chore),
            _ => {}
        });
    }

    pub(super) fn face(&mut self, soldier: usize, facing: Facing) {
        if std::mem::replace(&mut self.actors[soldier].pose.facing, facing) != facing {
            self.record(soldier, Happening::Turn { facing });
            self.sight.turned(soldier);
        }
    }

    fn turn_on(&mut self, soldier: usize, to: Facing) {
        let facing = self.rules.grid.turn_once(self.actors[soldier].pose.facing, to);
        self.face(soldier, facing);
        let next = self.now + self.rules.timeline.turn_ms;
        *self.actors[soldier].activity =
            if facing == to { Activity::Idle } else { Activity::Turning { to, next } };
    }

    /// From halfway through a step he counts as being in the new cell.
    fn cross(&mut self, soldier: usize, step: Step) {
        self.release(step.from, soldier);
        self.hold(step.to, soldier);
        self.sight.moved(soldier);
        let actor = &mut self.actors[soldier];
        actor.pose.cell = step.to;
        if let Some(journey) =
            actor.agenda.journey_mut().filter(|journey| journey.from == step.from)
        {
            journey.from = step.to;
            if journey.route.pop_front().is_some_and(|stride| stride.waypoint) && journey.long {
                actor.standing.route = journey.long_route();
            }
            actor.agenda.pay(self.rules.price(self.rules.steps.of(actor.pose.posture).points));
        }
        let facing = actor.pose.facing;
        self.record(soldier, Happening::Step { cell: step.to, facing, time: step.time });
    }
}
