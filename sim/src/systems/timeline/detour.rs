//! A way around a soldier who does not move.

use wego_protocol::Cell;

use super::Timeline;
use crate::components::{Activity, Stride};
use crate::geometry::Search;

/// A detour is back on the route at the next waypoint, or after this many of its steps.
const HORIZON: usize = 64;

impl Timeline<'_> {
    /// Re-lays the start of his route around the taken cell, by what his side knows.
    pub(super) fn go_around(&mut self, soldier: usize) -> Option<()> {
        let (rules, actor) = (self.rules, &self.actors[soldier]);
        let (pose, journey) = (*actor.pose, actor.agenda.journey()?);
        let taken = journey.route.front()?.cell;
        let next_waypoint = 1 + journey.route.iter().skip(1).position(|stride| stride.waypoint)?;
        let replaced = next_waypoint.min(HORIZON) + 1;
        let rejoin = journey.route[replaced - 1];
        let max_steps = replaced as u32 + rules.movement.detour_steps;

        let cell_of = |other: usize| self.actors[other].pose.cell;
        let near =
            self.all().filter(|other| rules.grid.steps(pose.cell, cell_of(*other)) <= max_steps);
        let standing = near.filter(|other| self.is_seen_standing(soldier, *other)).map(cell_of);
        let avoid: Vec<Cell> =
            standing.filter(|cell| *cell != rejoin.cell).chain([taken]).collect();

        let pace = rules.pace(pose.posture, journey.gait, *actor.stats);
        let known = &self.sides[self.sight.side_of(soldier)].terrain;
        let search = Search::new(rules, known, pace).around(&avoid, max_steps);
        let actor = &mut self.actors[soldier];
        let way =
            search.route((pose.cell, pose.facing), rejoin.cell, &mut actor.agenda.nodes).ok()?;

        let journey = actor.agenda.journey_mut()?;
        journey.route.drain(..replaced);
        for (cell, facing) in way.into_iter().rev() {
            journey.route.push_front(Stride {
                cell,
                facing,
                waypoint: rejoin.waypoint && cell == rejoin.cell,
            });
        }
        if journey.long {
            actor.standing.route = journey.long_route();
        }
        Some(())
    }

    fn is_seen_standing(&self, observer: usize, other: usize) -> bool {
        let moving = || match self.are_comrades(observer, other) {
            true => self.has_a_move_left(other),
            false => matches!(self.actors[other].activity, Activity::Stepping(_)),
        };
        other != observer
            && self.actors[other].vitals.alive
            && self.sight.side_sees(observer, other)
            && !moving()
    }
}
