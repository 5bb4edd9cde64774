//! The way to a goal that is too far, or too hard to find, for one soldier's share of the work.
//!
//! One search serves the whole squad. It starts from the goal, so it leaves a signpost on each cell
//! that it reaches, and it goes on in the next round if it runs out of work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wego_protocol::{Cell, Facing};

use super::work::Work;
use crate::geometry::CellTable;
use crate::{Grid, Terrain};

/// What a straight and a diagonal step count for.
const STRAIGHT: u32 = 10;
const DIAGONAL: u32 = 14;
/// A search that is heading for one soldier serves those this near to him as it is.
const SAME_AIM: u32 = 8;
/// Following this many signposts, or sorting this many open cells, is a unit of work.
const CELLS_PER_UNIT: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Guide {
    signposts: Option<Signposts>,
    /// Whether the goal stays for the rest of this round, whoever asks for another.
    settled: bool,
    /// Whether the last one who asked had to wait.
    searching: bool,
}

pub(super) enum Directions {
    /// Each cell with the facing of the step into it.
    Way(Vec<(Cell, Facing)>),
    /// The search goes on in the next round.
    NotYet,
    NoWay,
}

impl Guide {
    pub(super) fn begin_round(&mut self) {
        // A search that started over whenever its enemy moved might never end.
        self.settled = std::mem::take(&mut self.searching);
    }

    /// Whether its signposts lead near enough to `goal`, for one who is on `from`. If they do not
    /// for the first who asks in a round, they are taken down.
    pub(super) fn serves(&mut self, grid: Grid, from: Cell, goal: Cell) -> bool {
        let serves = self.signposts.as_ref().is_some_and(|signposts| {
            grid.steps(signposts.goal, goal) <= grid.steps(from, goal) / 4
        });
        if !std::mem::replace(&mut self.settled, true) && !serves {
            self.signposts = None;
        }
        serves
    }

    /// The first steps of the way. If signposts are up, it is the way that they show.
    pub(super) fn directions(
        &mut self,
        terrain: &Terrain,
        (from, goal): (Cell, Cell),
        max_steps: usize,
        work: &mut Work,
    ) -> Directions {
        let directions = loop {
            if !terrain.is_free(goal) || !terrain.contains(from) {
                break Directions::NoWay;
            }
            let usable = self.signposts.take().filter(|signposts| signposts.are_on(terrain));
            let signposts =
                self.signposts.insert(usable.unwrap_or_else(|| Signposts::new(terrain, goal)));
            match signposts.reach(terrain, from, work) {
                None => break Directions::NotYet,
                Some(false) => break Directions::NoWay,
                Some(true) => {}
            }
            if !work.spend(max_steps.div_ceil(CELLS_PER_UNIT) as u32) {
                break Directions::NotYet;
            }
            match signposts.follow(terrain, from, max_steps) {
                Some(way) => break Directions::Way(way),
                // The side has found an obstacle on the way since the search passed there.
                None => self.signposts = None,
            }
        };
        if matches!(directions, Directions::NoWay) {
            self.signposts = None;
        }
        self.searching = matches!(directions, Directions::NotYet);
        directions
    }
}

/// It takes a byte for each cell that it has reached, and twelve for each that is open.
#[derive(Clone, Debug)]
struct Signposts {
    goal: Cell,
    size: (u16, u16),
    /// The direction in which the search came into each cell. The way to the goal is the opposite.
    entered: CellTable<Option<Facing>>,
    /// By promise. The second number is the cell's cost from the goal.
    open: BinaryHeap<(Reverse<u32>, u32, Cell)>,
    /// The cell that the search is heading for.
    aim: Option<Cell>,
}

impl Signposts {
    fn new(terrain: &Terrain, goal: Cell) -> Self {
        let mut entered = CellTable::new(terrain);
        *entered.get_mut(goal) = Some(Facing::E);
        let (size, open) = ((terrain.width(), terrain.height()), [(Reverse(0), 0, goal)].into());
        Self { goal, size, entered, open, aim: None }
    }

    /// A caller may hand one commander the knowledge of another map.
    fn are_on(&self, terrain: &Terrain) -> bool {
        self.size == (terrain.width(), terrain.height())
    }

    /// Searches on until `target` has a signpost. Says whether it got one, unless work ran out.
    fn reach(&mut self, terrain: &Terrain, target: Cell, work: &mut Work) -> Option<bool> {
        let grid = terrain.grid();
        if self.entered.get(target).is_some() {
            return Some(true);
        }
        let sorting = self.open.len().div_ceil(CELLS_PER_UNIT) as u32;
        // With too many open cells to sort, it heads on as it was, and gets everywhere in the end.
        if self.aim.is_none_or(|aim| grid.steps(aim, target) > SAME_AIM)
            && sorting <= work.left() / 2
            && work.spend(sorting)
        {
            self.aim = Some(target);
            let open = std::mem::take(&mut self.open).into_iter();
            self.open = open.map(|(_, cost, cell)| entry(grid, cost, cell, target)).collect();
        }
        let aim = self.aim?;
        while self.entered.get(target).is_none() {
            work.spend(1).then_some(())?;
            let Some((_, cost, cell)) = self.open.pop() else { return Some(false) };
            for (facing, next) in terrain.steps_from(cell, false) {
                let entered = self.entered.get_mut(next);
                if entered.is_none() {
                    *entered = Some(facing);
                    self.open.push(entry(grid, cost + least_cost(grid, cell, next), next, aim));
                }
            }
        }
        Some(true)
    }

    /// `None` if an obstacle is in the way.
    fn follow(
        &self,
        terrain: &Terrain,
        mut cell: Cell,
        max_steps: usize,
    ) -> Option<Vec<(Cell, Facing)>> {
        let mut way = Vec::new();
        while cell != self.goal && way.len() < max_steps {
            let facing = Grid::Square.facings()[(self.entered.get(cell)? as usize + 4) % 8];
            cell = terrain.passage(cell, facing)?;
            way.push((cell, facing));
        }
        Some(way)
    }
}

/// What is left counts double, which finds a fair way rather than the best, with far less searching.
fn entry(grid: Grid, cost: u32, cell: Cell, aim: Cell) -> (Reverse<u32>, u32, Cell) {
    (Reverse(cost + 2 * least_cost(grid, cell, aim)), cost, cell)
}

fn least_cost(grid: Grid, from: Cell, to: Cell) -> u32 {
    let diagonals = match grid {
        Grid::Square => u32::from(from.x.abs_diff(to.x).min(from.y.abs_diff(to.y))),
        Grid::Hex => 0,
    };
    grid.steps(from, to) * STRAIGHT + diagonals * (DIAGONAL - STRAIGHT)
}
