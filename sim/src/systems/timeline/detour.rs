//! A way around a soldier who does not move.

use wego_protocol::Cell;

use super::right_of_way::LookAhead;
use super::{Lineup, Sight, Tick};
use crate::Terrain;
use crate::geometry::Search;
use crate::rules::Pace;

/// A detour is back on the route at the next waypoint, or after this many of its steps.
const HORIZON: usize = 64;

/// Lays the start of his route anew around the taken cell, on the terrain that his side knows.
pub(super) fn go_around(
    tick: &Tick<'_>,
    lineup: &mut Lineup<'_>,
    sight: &Sight,
    known: &Terrain,
    soldier: usize,
) -> Option<()> {
    let (rules, actor) = (tick.rules, &lineup[soldier]);
    let (pose, route) = (*actor.pose, actor.agenda.route()?);
    let taken = route.steps().front()?.cell;
    let next_waypoint = 1 + route.steps().iter().skip(1).position(|step| step.waypoint)?;
    let rejoin = next_waypoint.min(HORIZON);
    let goal = route.steps()[rejoin].cell;
    let max_steps = rejoin as u32 + 1 + rules.movement.detour_steps;

    let is_moving = |other: usize| match lineup.are_comrades(soldier, other) {
        true => LookAhead::new(tick, lineup, sight).has_a_move_left(other),
        false => lineup[other].activity.is_stepping(),
    };
    let is_seen_standing = |other: &usize| {
        *other != soldier
            && lineup[*other].vitals.alive
            && sight.side_sees(soldier, *other)
            && !is_moving(*other)
    };
    let cell_of = |other: usize| lineup[other].pose.cell;
    let near =
        lineup.all().filter(|other| rules.grid.steps(pose.cell, cell_of(*other)) <= max_steps);
    let standing = near.filter(is_seen_standing).map(cell_of);
    let avoid: Vec<Cell> = standing.filter(|cell| *cell != goal).chain([taken]).collect();

    let pace = Pace::new(rules, pose.posture, route.gait(), actor.abilities);
    let search = Search::new(rules, known, pace).around(&avoid, max_steps);
    let actor = &mut lineup[soldier];
    let (route, nodes) = actor.agenda.route_mut()?;
    route.divert(rejoin, search.route((pose.cell, pose.facing), goal, nodes).ok()?);
    if route.is_long() {
        actor.standing.route = route.long_route();
    }
    Some(())
}
