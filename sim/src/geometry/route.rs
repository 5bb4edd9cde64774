//! The cheapest way between two cells: A* over (cell, facing) pairs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wego_protocol::{Cell, Facing, Reason};

use super::{CellTable, Grid, Terrain};
use crate::rules::{Pace, Rules};

/// Under a budget of points, one point outweighs any time.
const POINT: u64 = 1 << 32;
/// Room for a round's run, so that most searches never grow their lists.
const USUAL_NODES: usize = 128;
const UNREACHED: u64 = u64::MAX / 2;

pub(crate) struct Search<'a> {
    terrain: &'a Terrain,
    /// By facing, and then by the facing that is turned to.
    turn_costs: [[u32; 8]; 8],
    step_costs: [u64; 8],
    /// 0 if there is no door.
    door_cost: u64,
    avoid: &'a [Cell],
    max_steps: u32,
    /// What the least cost of the rest of the way is multiplied by.
    haste: u64,
    /// Whether ties go clockwise from west, as they would on the map turned round.
    is_turned: bool,
}

/// The best known arrivals at one cell, by facing.
struct Node {
    cell: Cell,
    cost: [u64; 8],
    steps: [u32; 8],
    /// The arrival that each came from.
    parent: [Arrival; 8],
}

/// A node's index and a facing, in one number that sorts by the two.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival(u32);

impl Arrival {
    fn new(index: usize, facing: Facing) -> Self {
        Self((index as u32) << 3 | facing as u32)
    }

    fn index(self) -> usize {
        (self.0 >> 3) as usize
    }

    fn facing(self) -> Facing {
        Grid::Square.facings()[(self.0 & 7) as usize]
    }
}

/// What the whole way by an arrival is thought to cost, and then the rest of it. As one number, they
/// are compared without a branch.
fn promise(cost: u64, left: u64) -> u128 {
    u128::from(cost + left) << 64 | u128::from(left)
}

impl<'a> Search<'a> {
    pub(crate) fn new(rules: &Rules, terrain: &'a Terrain, pace: Pace) -> Self {
        let (mut turn_costs, mut step_costs) = ([[0; 8]; 8], [0; 8]);
        for &from in Grid::Square.facings() {
            step_costs[from as usize] =
                u64::from(pace.time(from).0) + u64::from(pace.points) * POINT;
            for &to in terrain.grid().facings() {
                turn_costs[from as usize][to as usize] = rules.turn_time(from, to).0;
            }
        }
        let opening =
            u64::from(rules.doors.ms.0) + u64::from(rules.price(rules.doors.points)) * POINT;
        let door_cost = if terrain.has_doors() { opening } else { 0 };
        Self {
            terrain,
            turn_costs,
            step_costs,
            door_cost,
            avoid: &[],
            max_steps: u32::MAX,
            haste: 1,
            is_turned: false,
        }
    }

    /// Finds a fair route rather than the best, with far less searching.
    pub(crate) fn hasty(self) -> Self {
        Self { haste: 2, ..self }
    }

    pub(crate) fn turned(self, is_turned: bool) -> Self {
        Self { is_turned, ..self }
    }

    pub(crate) fn around(self, avoid: &'a [Cell], max_steps: u32) -> Self {
        Self { avoid, max_steps, ..self }
    }

    /// The cells after `start`, each with the facing of the step into it. Every node that is
    /// expanded comes off `budget`.
    ///
    /// Ties go to the arrival nearer the goal, then to the cell reached first, then to the first
    /// facing clockwise from east.
    pub(crate) fn route(
        &self,
        (start, facing): (Cell, Facing),
        goal: Cell,
        budget: &mut u32,
    ) -> Result<Vec<(Cell, Facing)>, Reason> {
        if !self.terrain.is_passable(goal) || !self.terrain.contains(start) {
            return Err(Reason::NO_ROUTE);
        }
        let grid = self.terrain.grid();
        // Each cell's node, counted from 1.
        let mut node_of = CellTable::<u32>::new(self.terrain);
        let mut nodes = Vec::with_capacity(USUAL_NODES);
        nodes.push(Node::at(start));
        *node_of.get_mut(start) = 1;
        nodes[0].cost[facing as usize] = 0;
        let mut open = BinaryHeap::with_capacity(2 * USUAL_NODES);
        open.push(Reverse((promise(0, self.least_cost(start, goal)), Arrival::new(0, facing))));

        while let Some(Reverse((promised, arrival))) = open.pop() {
            let (node, facing) = (&nodes[arrival.index()], arrival.facing());
            let cost = (promised >> 64) as u64 - promised as u64;
            let (cell, steps) = (node.cell, node.steps[facing as usize] + 1);
            if cell == goal {
                return Ok(retrace(&nodes, arrival));
            }
            if cost > node.cost[facing as usize] || self.outdone(node, facing, cost) {
                continue;
            }
            *budget = budget.checked_sub(1).ok_or(Reason::SEARCH_BUDGET)?;
            for (heading, next) in self.terrain.steps_from(cell, self.is_turned) {
                let is_too_far =
                    self.max_steps < u32::MAX && steps + grid.steps(next, goal) > self.max_steps;
                if is_too_far || self.avoid.contains(&next) {
                    continue;
                }
                let mut cost = cost + self.turn_cost(facing, heading) + self.step_cost(heading);
                if self.door_cost > 0 && !self.terrain.is_free(next) {
                    cost += self.door_cost;
                }
                let slot = node_of.get_mut(next);
                if *slot == 0 {
                    nodes.push(Node::at(next));
                    *slot = nodes.len() as u32;
                } else if self.is_no_gain(&nodes[*slot as usize - 1], heading, cost) {
                    continue;
                }
                let index = *slot as usize - 1;
                let node = &mut nodes[index];
                node.cost[heading as usize] = cost;
                node.steps[heading as usize] = steps;
                node.parent[heading as usize] = arrival;
                let promised = promise(cost, self.least_cost(next, goal));
                open.push(Reverse((promised, Arrival::new(index, heading))));
            }
        }
        Err(Reason::NO_ROUTE)
    }

    fn is_no_gain(&self, node: &Node, facing: Facing, cost: u64) -> bool {
        cost >= node.cost[facing as usize] || self.outdone(node, facing, cost)
    }

    /// Whether arriving with another facing, and turning, is at least as cheap.
    fn outdone(&self, node: &Node, facing: Facing, cost: u64) -> bool {
        // Turning costs the same either way, and without branches all eight are compared at once.
        let turns = &self.turn_costs[facing as usize];
        (0..8).fold(false, |found, other| {
            found
                | (other != facing as usize) & (node.cost[other] + u64::from(turns[other]) <= cost)
        })
    }

    fn turn_cost(&self, from: Facing, to: Facing) -> u64 {
        u64::from(self.turn_costs[from as usize][to as usize])
    }

    fn step_cost(&self, facing: Facing) -> u64 {
        self.step_costs[facing as usize]
    }

    fn least_cost(&self, from: Cell, goal: Cell) -> u64 {
        let grid = self.terrain.grid();
        let steps = u64::from(grid.steps(from, goal));
        let diagonals = match grid {
            Grid::Square => u64::from(from.x.abs_diff(goal.x).min(from.y.abs_diff(goal.y))),
            Grid::Hex => 0,
        };
        self.haste
            * (diagonals * self.step_cost(Facing::SE)
                + (steps - diagonals) * self.step_cost(Facing::E))
    }
}

impl Node {
    fn at(cell: Cell) -> Self {
        Self { cell, cost: [UNREACHED; 8], steps: [0; 8], parent: Default::default() }
    }
}

fn retrace(nodes: &[Node], mut arrival: Arrival) -> Vec<(Cell, Facing)> {
    let steps = nodes[arrival.index()].steps[arrival.facing() as usize];
    let mut route = Vec::with_capacity(steps as usize);
    while arrival.index() != 0 {
        let node = &nodes[arrival.index()];
        route.push((node.cell, arrival.facing()));
        arrival = node.parent[arrival.facing() as usize];
    }
    route.reverse();
    route
}
