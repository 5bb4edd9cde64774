//! Getting closer.

use wego_protocol::{Cell, Facing, Ground, Millis, Reason};

use super::guide::{Directions, Guide};
use super::is_small;
use super::queue::{OrderQueue, TimedWay};
use super::work::Work;
use crate::Budget;
use crate::dice::Rolls;

/// On a large map a soldier takes his own way only if it has no more steps. A longer one, searched
/// in haste and anew in each round, can lead him back and forth.
const OWN_WAY_STEPS: u32 = 32;
/// The guide is asked for no more steps than this, however long a round is.
const MAX_STEPS: u32 = 1024;

/// How far he goes in one round.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Haste {
    /// For half of it.
    Dawdling,
    /// For most of it, and he stops beside an obstacle if there is one.
    Careful,
    /// Likewise, unless he can get all the way.
    Eager,
    /// As far as he can.
    Headlong,
}

/// Finds ways for a whole squad.
pub(super) struct Wayfinder<'a> {
    pub(super) guide: &'a mut Guide,
    pub(super) work: Work,
    pub(super) rolls: Rolls,
    /// Whether its careful moves leave more of the round for a watch.
    pub(super) is_wary: bool,
}

impl Wayfinder<'_> {
    /// Runs towards `goal`. Says whether there may be a way.
    pub(super) fn advance(&mut self, queue: &mut OrderQueue<'_>, goal: Cell, haste: Haste) -> bool {
        let Some(route) = self.way(queue, goal) else { return false };
        self.follow(queue, route, haste);
        true
    }

    /// It is empty while the guide is still searching.
    pub(super) fn way(&mut self, queue: &mut OrderQueue<'_>, goal: Cell) -> Option<TimedWay> {
        way_towards(queue, goal, self.guide, &mut self.work)
    }

    pub(super) fn follow(&mut self, queue: &mut OrderQueue<'_>, route: TimedWay, haste: Haste) {
        let percent = match haste {
            Haste::Dawdling => 50,
            Haste::Careful if self.is_wary => 55 + self.rolls.below(10),
            Haste::Careful | Haste::Eager => 70 + self.rolls.below(20),
            Haste::Headlong => 100,
        };
        follow(queue, route, (haste, percent));
    }
}

fn follow(queue: &mut OrderQueue<'_>, mut route: TimedWay, (haste, percent): (Haste, u32)) {
    let rules = queue.knowledge().rules();
    let step = queue.running_pace().points.max(1);
    let arrives = route.last().is_some_and(|(_, time)| *time <= queue.time_left())
        && (rules.timeline.budget == Budget::Time
            || route.len() as u32 * step <= queue.points_left());
    let is_direct = haste == Haste::Headlong || haste == Haste::Eager && arrives;
    let reach = Millis(
        (u64::from(queue.time_left().0) * if is_direct { 100 } else { percent.into() } / 100)
            as u32,
    );
    let steps = match rules.timeline.budget {
        Budget::Points if is_direct => (queue.points_left() / step) as usize,
        Budget::Points => (queue.points_left() * 3 / 4 / step) as usize,
        Budget::Time => usize::MAX,
    };
    route.truncate(route.partition_point(|(_, time)| *time <= reach).min(steps));
    let terrain = queue.knowledge().terrain();
    let sheltered = |cell: Cell| {
        let around =
            rules.grid.facings().iter().filter_map(|facing| rules.grid.neighbour(cell, *facing));
        around
            .filter(|cell| terrain.contains(*cell))
            .any(|cell| terrain.ground(cell) > Ground::Free)
    };
    let unclaimed =
        (0..route.len()).rev().filter(|step| !queue.claimed().contains(&route[*step].0));
    let stops: Vec<usize> = unclaimed.take(3).collect();
    if let Some(&last) =
        stops.iter().find(|step| is_direct || sheltered(route[**step].0)).or(stops.first())
    {
        queue.run_along(&route[..=last]);
    }
}

fn way_towards(
    queue: &mut OrderQueue<'_>,
    goal: Cell,
    guide: &mut Guide,
    guide_work: &mut Work,
) -> Option<TimedWay> {
    let (terrain, here) = (queue.knowledge().terrain(), queue.pose().cell);
    let is_short = |steps: u32| is_small(terrain) || steps <= OWN_WAY_STEPS;
    if !guide.serves(terrain.grid(), here, goal) && is_short(terrain.grid().steps(here, goal)) {
        match queue.way_to(goal, u32::MAX) {
            Err(Reason::SEARCH_BUDGET) => {}
            Ok(way) if !is_short(way.len() as u32) => {}
            way => return way.ok(),
        }
    }
    let step_time = queue.running_pace().time(Facing::E).0.max(1);
    let max_steps = (queue.time_left().0 / step_time + 1).min(MAX_STEPS) as usize;
    match guide.directions(terrain, (here, goal), max_steps, guide_work) {
        Directions::Way(way) => Some(queue.timed(way)),
        Directions::NotYet => Some(Vec::new()),
        Directions::NoWay => None,
    }
}
