//! Which cells of a map can be reached from which.

use std::collections::BTreeMap;

use wego_protocol::Cell;
use wego_sim::Terrain;

/// The parts of a map between which nobody can walk.
pub(crate) struct Regions {
    /// Going row by row: each free cell that is in another region than the free cell before it,
    /// with that region's number.
    changes: Vec<(Cell, u32)>,
}

impl Regions {
    pub(crate) fn of(terrain: &Terrain) -> Self {
        let (width, height) = (terrain.width(), terrain.height());
        let index = |cell: Cell| usize::from(cell.y) * usize::from(width) + usize::from(cell.x);
        // Counted from 1.
        let mut region_of = vec![0; usize::from(width) * usize::from(height)];
        let (mut count, mut changes) = (0, Vec::new());
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| Cell::new(x, y)));
        for start in cells.filter(|cell| terrain.is_passable(*cell)) {
            let mut open = Vec::new();
            if region_of[index(start)] == 0 {
                count += 1;
                region_of[index(start)] = count;
                open.push(start);
            }
            while let Some(cell) = open.pop() {
                for facing in terrain.grid().facings() {
                    if let Some(next) = terrain.passage(cell, *facing)
                        && region_of[index(next)] == 0
                    {
                        region_of[index(next)] = count;
                        open.push(next);
                    }
                }
            }
            let region = region_of[index(start)];
            if changes.last().is_none_or(|(_, last)| *last != region) {
                changes.push((start, region));
            }
        }
        Self { changes }
    }

    /// A test of whether a free cell is in the region that has most of these free cells. In a tie,
    /// that is the one which comes up first.
    pub(crate) fn main_one(&self, free_cells: &[Cell]) -> impl Fn(Cell) -> bool + use<'_> {
        let mut votes = BTreeMap::new();
        for (position, cell) in free_cells.iter().copied().enumerate() {
            votes.entry(self.at(cell)).or_insert((0, std::cmp::Reverse(position))).0 += 1;
        }
        let main = votes.into_iter().max_by_key(|(_, votes)| *votes).map(|(region, _)| region);
        move |cell| Some(self.at(cell)) == main
    }

    fn at(&self, cell: Cell) -> u32 {
        let next = self.changes.partition_point(|(at, _)| (at.y, at.x) <= (cell.y, cell.x));
        next.checked_sub(1).map_or(0, |last| self.changes[last].1)
    }
}
