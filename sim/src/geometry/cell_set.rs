//! A few of a map's cells. Most maps have none, and then it costs nothing.

use std::sync::Arc;

use wego_protocol::Cell;

/// Copies share their cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct CellSet(Option<Arc<Vec<Cell>>>);

impl CellSet {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub(super) fn contains(&self, cell: Cell) -> bool {
        self.0.as_ref().is_some_and(|cells| cells.binary_search(&cell).is_ok())
    }

    /// Sorted.
    pub(super) fn cells(&self) -> &[Cell] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    pub(super) fn set(&mut self, cell: Cell, is_in: bool) {
        match (self.cells().binary_search(&cell), is_in) {
            (Err(place), true) => Arc::make_mut(self.0.get_or_insert_default()).insert(place, cell),
            (Ok(_), false) => {
                *self = self.cells().iter().copied().filter(|it| *it != cell).collect()
            }
            _ => {}
        }
    }
}

impl FromIterator<Cell> for CellSet {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable();
        cells.dedup();
        Self((!cells.is_empty()).then(|| Arc::new(cells)))
    }
}
