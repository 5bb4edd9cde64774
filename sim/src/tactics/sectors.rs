//! The squares that a map is searched by. Each has a spot to go to, which is worked out when it is
//! needed, so that a large map costs no more than a small one.

use wego_protocol::Cell;

use super::bearings::Bearings;
use super::work::Work;
use crate::Terrain;

const SIDE: u16 = 6;

/// A row and a column of sectors.
type Sector = (u16, u16);

#[derive(Clone, Debug)]
pub(super) struct Sectors {
    /// As it was first known, so that spots stay where they are.
    terrain: Terrain,
    /// Sectors are counted by these.
    bearings: Bearings,
}

impl Sectors {
    pub(super) fn new(terrain: &Terrain, bearings: Bearings) -> Self {
        Self { terrain: terrain.clone(), bearings }
    }

    /// A caller may hand one commander the knowledge of another map.
    pub(super) fn are_of(&self, terrain: &Terrain) -> bool {
        self.terrain.whole() == terrain.whole()
    }

    /// The spots of the sectors that have a cell at most `reach` columns and rows from `centre`.
    pub(super) fn spots_near(&self, centre: Cell, reach: u16) -> impl Iterator<Item = Cell> {
        let (columns, rows) = self.terrain.around(self.bearings.turn(centre), reach);
        let (left, right) = (columns.start() / SIDE, columns.end() / SIDE);
        (rows.start() / SIDE..=rows.end() / SIDE)
            .flat_map(move |row| (left..=right).filter_map(move |column| self.spot((row, column))))
    }

    /// The spot with the highest worth, looking outwards from `centre` for a unit of work a sector.
    /// A spot is worth at most `ceiling` less its steps from the centre.
    pub(super) fn best<T: Ord>(
        &self,
        centre: Cell,
        ceiling: i64,
        work: &mut Work,
        worth_and_tie_break: impl Fn(Cell, Sector) -> (i64, T),
    ) -> Option<Cell> {
        let mut best: Option<((i64, T), Cell)> = None;
        for radius in 0..=self.terrain.width().max(self.terrain.height()) / SIDE {
            let nearest = i64::from(radius.saturating_sub(1) * SIDE);
            if best.as_ref().is_some_and(|((worth, _), _)| *worth > ceiling - nearest) {
                break;
            }
            for sector in self.ring(self.bearings.turn(centre), radius) {
                if !work.spend(1) {
                    return best.map(|(_, spot)| spot);
                }
                best = best.max(self.spot(sector).map(|at| (worth_and_tie_break(at, sector), at)));
            }
        }
        best.map(|(_, spot)| spot)
    }

    /// The sectors on the map that are `radius` sectors from that of `centre`.
    fn ring(&self, centre: Cell, radius: u16) -> impl Iterator<Item = Sector> {
        let (row, column, radius) =
            (i32::from(centre.y / SIDE), i32::from(centre.x / SIDE), i32::from(radius));
        let count = |cells: u16| 0..i32::from(cells.div_ceil(SIDE));
        let (rows, columns) = (count(self.terrain.height()), count(self.terrain.width()));
        (row - radius..=row + radius)
            .filter(move |y| rows.contains(y))
            .flat_map(move |y| {
                let stride = if (y - row).abs() == radius { 1 } else { 2 * radius as usize };
                (column - radius..=column + radius).step_by(stride).map(move |x| (y, x))
            })
            .filter(move |(_, x)| columns.contains(x))
            .map(|(y, x)| (y as u16, x as u16))
    }

    /// Its free cell that is nearest to its middle.
    fn spot(&self, (row, column): Sector) -> Option<Cell> {
        let (x, y) = (column * SIDE, row * SIDE);
        let middle = Cell::new(x + SIDE / 2, y + SIDE / 2);
        let on_the_map = |cell: Cell| {
            Some(self.bearings.turn(cell))
                .filter(|it| self.terrain.contains(cell) && self.terrain.is_free(*it))
        };
        if let Some(spot) = on_the_map(middle) {
            return Some(spot);
        }
        let cells = (y..y + SIDE).flat_map(|y| (x..x + SIDE).map(move |x| Cell::new(x, y)));
        cells
            .filter(|cell| on_the_map(*cell).is_some())
            .min_by_key(|cell| self.terrain.grid().span(*cell, middle))
            .and_then(on_the_map)
    }
}
