//! Turns a click on the ground into moves.

use std::collections::VecDeque;
use std::sync::Arc;

use wego_protocol::{Cell, FireMode, Gait, Order, Reason, Refusal, SoldierId};
use wego_sim::{Knowledge, Planner, Terrain};

use super::deploying;
use super::orders::{for_each, pose_at_cursor};

/// How many cells around its goal a group may spread over.
const MAX_SPREAD: usize = 64;
/// How far from an obstacle a group that was sent onto it may gather.
const GATHER_WITHIN: u16 = 4;
/// A traveller goes at most so many steps further to get around people.
const MAX_EXTRA_STEPS: usize = 16;

/// The cells of the map that are at most `reach` columns and rows from a cell.
pub(super) fn cells_around(
    terrain: &Terrain,
    centre: Cell,
    reach: u16,
) -> impl Iterator<Item = Cell> + use<> {
    let span = move |at: u16, size: u16| {
        at.saturating_sub(reach)..at.saturating_add(reach).saturating_add(1).min(size)
    };
    let (columns, rows) = (span(centre.x, terrain.width()), span(centre.y, terrain.height()));
    rows.flat_map(move |y| columns.clone().map(move |x| Cell::new(x, y)))
}

/// How soldiers go where they are sent.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// `None` keeps that of his last move.
    pub(super) gait: Option<Gait>,
    pub(super) long: bool,
    pub(super) engage: Option<FireMode>,
}

/// Sends the first to `goal`, and the others to the free cells nearest to it.
pub(super) fn go(
    planner: &mut Planner,
    soldiers: &[SoldierId],
    goal: Cell,
    Manner { gait, long, engage }: Manner,
) -> Result<(), Refusal> {
    if planner.knowledge().is_deploying() {
        return deploying::go(planner, soldiers, goal);
    }
    let goals = match soldiers {
        [leader, _, ..] => spread(planner, soldiers, gathering_place(planner, *leader, goal)),
        _ => Vec::new(),
    };
    for_each(
        soldiers.iter().zip(goals.into_iter().chain(std::iter::repeat(goal))),
        |(his, goal)| match engage.map(|mode| Order::Engage { mode }) {
            Some(engage) if planner.orders(*his).all(|given| *given != engage) => {
                let mut changed = planner.clone();
                changed.push(*his, engage)?;
                extend_move(&mut changed, *his, goal, gait, long).map(|()| *planner = changed)
            }
            _ => extend_move(planner, *his, goal, gait, long),
        },
    )
}

/// Columns plus rows. It orders cells that are equally many steps away.
pub(super) fn offset(a: Cell, b: Cell) -> u32 {
    u32::from(a.x.abs_diff(b.x)) + u32::from(a.y.abs_diff(b.y))
}

/// Where the plan leaves the rest of the squad.
pub(super) fn cells_of_others(planner: &Planner, soldiers: &[SoldierId]) -> Vec<Cell> {
    let others = planner.knowledge().squad().filter(|seen| !soldiers.contains(&seen.id));
    others.filter_map(|seen| Some(planner.cursor(seen.id)?.pose.cell)).collect()
}

/// The goal, or if that is an obstacle, the free cell beside it on the leader's side.
fn gathering_place(planner: &Planner, leader: SoldierId, goal: Cell) -> Cell {
    let terrain = planner.knowledge().terrain();
    let from = pose_at_cursor(planner, leader).map_or(goal, |pose| pose.cell);
    let free = cells_around(terrain, goal, GATHER_WITHIN).filter(|cell| terrain.is_free(*cell));
    let nearest = free.min_by_key(|cell| {
        (terrain.grid().steps(*cell, goal), offset(*cell, from), offset(*cell, goal))
    });
    nearest.filter(|_| terrain.contains(goal)).unwrap_or(goal)
}

fn spread(planner: &Planner, soldiers: &[SoldierId], centre: Cell) -> Vec<Cell> {
    let (terrain, taken) = (planner.knowledge().terrain(), cells_of_others(planner, soldiers));
    let (mut near, mut open) = (vec![centre], VecDeque::from([centre]));
    while let Some(cell) = open.pop_front().filter(|_| near.len() < MAX_SPREAD) {
        for next in terrain.grid().facings().iter().filter_map(|facing| terrain.step(cell, *facing))
        {
            if !near.contains(&next) {
                near.push(next);
                open.push_back(next);
            }
        }
    }
    near.retain(|cell| *cell == centre || !taken.contains(cell));
    near
}

/// After a move at the same gait it adds a waypoint, and with the same goal it changes the gait.
fn extend_move(
    planner: &mut Planner,
    soldier: SoldierId,
    goal: Cell,
    gait: Option<Gait>,
    long: bool,
) -> Result<(), Refusal> {
    let Some(Order::Move { gait: before, long: was_long, given, mut waypoints }) =
        planner.orders(soldier).next_back().cloned()
    else {
        let gait = gait.unwrap_or(Gait::Walk);
        return planner.push(soldier, Order::Move { gait, long, given: 0, waypoints: vec![goal] });
    };
    let (gait, mut changed) = (gait.unwrap_or(before), planner.clone());
    changed.undo(soldier);
    let arrives = planner.cursor(soldier).is_some_and(|his| waypoints.ends_with(&[his.pose.cell]));
    if waypoints == [goal] {
        changed.push_as_given(soldier, Order::Move { gait, long, given, waypoints })?;
    } else if gait == before || was_long && !arrives {
        // Only one move can carry on into the next round, so that keeps its gait to its end.
        waypoints.push(goal);
        waypoints.dedup();
        changed.push_as_given(soldier, Order::Move { gait: before, long, given, waypoints })?;
    } else {
        let earlier = Order::Move { gait: before, long: false, given, waypoints };
        changed.push_as_given(soldier, earlier)?;
        changed.push(soldier, Order::Move { gait, long, given: 0, waypoints: vec![goal] })?;
    }
    *planner = changed;
    Ok(())
}

/// Adds the shortest run that brings a cell within his reach, if he needs one.
pub(super) fn run_next_to(
    planner: Planner,
    soldier: SoldierId,
    cell: Cell,
) -> Result<Planner, Refusal> {
    let (knowledge, terrain) = (planner.knowledge(), planner.knowledge().terrain());
    if terrain.touch(pose_at_cursor(&planner, soldier)?.cell, cell) {
        return Ok(planner);
    }
    let (grid, order) = (terrain.grid(), planner.orders(soldier).count());
    let run_to = |goal: Cell| {
        let mut tried = planner.clone();
        tried.go(soldier, Gait::Run, goal).ok()?;
        let is_taken = knowledge.enemies().any(|seen| seen.pose.cell == goal);
        Some(((is_taken, tried.route(soldier, order)?.len()), tried))
    };
    let around = grid.facings().iter().filter_map(|facing| grid.neighbour(cell, *facing));
    let ways = around
        .filter(|near| terrain.is_free(*near) && terrain.touch(*near, cell))
        .filter_map(run_to);
    ways.min_by_key(|(cost, _)| *cost).map(|(_, tried)| tried).ok_or(Reason::NO_ROUTE.into())
}

/// A traveller's plan, with waypoints that take its first move around the people whom he sees.
pub(super) fn around_people(planner: Planner, knowledge: &Arc<Knowledge>) -> Planner {
    let detour = || {
        let mut plan = planner.plan();
        let queue = plan.queues.first_mut()?;
        let (soldier, route) = (queue.soldier, planner.route(queue.soldier, 0)?);
        let Some(Order::Move { gait, waypoints, .. }) = queue.orders.first_mut() else {
            return None;
        };
        let goal = *waypoints.last()?;
        let people = || knowledge.enemies().map(|seen| seen.pose.cell).filter(|cell| *cell != goal);
        people().find(|cell| route.contains(cell))?;
        let mut careful = Planner::new(Arc::new(knowledge.avoiding(people())));
        careful.go(soldier, *gait, goal).ok()?;
        let way = careful.route(soldier, 0)?;
        let start = knowledge.view().soldier(soldier)?.pose.cell;
        *waypoints = corners(knowledge.terrain(), start, &way);
        let is_near = way.len() <= route.len() + MAX_EXTRA_STEPS;
        is_near.then(|| Planner::resume(knowledge.clone(), &plan).ok())?
    };
    detour().unwrap_or(planner)
}

/// Where a way turns, and its end. Between two of them, the cheapest route is the straight one.
fn corners(terrain: &Terrain, start: Cell, way: &[Cell]) -> Vec<Cell> {
    let heading = |from, to| terrain.grid().facing_towards(from, to, Default::default());
    let cells: Vec<Cell> = std::iter::once(start).chain(way.iter().copied()).collect();
    let turns = cells.windows(3).filter(|at| heading(at[0], at[1]) != heading(at[1], at[2]));
    turns.map(|at| at[1]).chain(way.last().copied()).collect()
}
