//! Which way round a commander looks at the map.
//!
//! Searching goes by a grid, and ties go by a cell's number. Counted from one corner for everybody,
//! that would lead two squads in opposite corners along different ways, and favour one of them.

use wego_protocol::Cell;

use crate::Terrain;

/// It counts cells from the corner on the commander's own side.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bearings {
    /// The last cell of the map, if he counts from there.
    corner: Option<Cell>,
}

impl Bearings {
    pub(super) fn new(terrain: &Terrain, start: Cell) -> Self {
        let turned = Self { corner: Some(Cell::new(terrain.width() - 1, terrain.height() - 1)) };
        if turned.turn(start) < start { turned } else { Self::default() }
    }

    pub(super) fn is_turned(self) -> bool {
        self.corner.is_some()
    }

    /// From the map's count to his own, or back.
    pub(super) fn turn(self, cell: Cell) -> Cell {
        self.corner.map_or(cell, |last| {
            Cell::new(last.x.saturating_sub(cell.x), last.y.saturating_sub(cell.y))
        })
    }

    /// Chance in a choice of cells: one `whim` gives each cell a number of its own.
    pub(super) fn noise(self, whim: u64, cell: Cell) -> u64 {
        let Cell { x, y } = self.turn(cell);
        whim.rotate_left(u32::from(x) * 7 + u32::from(y) * 3)
    }
}
