//! The work that a plan may take. It is counted, so the same knowledge gives the same plan anywhere.

use wego_protocol::Cell;

use crate::Grid;

/// Tracing a line over this many cells takes about as long as expanding a node.
const CELLS_PER_UNIT: u32 = 32;

/// What is left of a budget. A unit is one node of a route search, or as much of other work.
#[derive(Debug)]
pub(super) struct Work {
    left: u32,
}

impl Work {
    pub(super) fn new(budget: u32) -> Self {
        Self { left: budget }
    }

    pub(super) fn left(&self) -> u32 {
        self.left
    }

    /// Says whether there was enough. If not, nothing is taken, and the work must be left undone.
    pub(super) fn spend(&mut self, units: u32) -> bool {
        self.left.checked_sub(units).map(|left| self.left = left).is_some()
    }

    /// Like [`spend`](Self::spend), for tracing a line.
    pub(super) fn spend_on_line(&mut self, grid: Grid, from: Cell, to: Cell) -> bool {
        self.spend_on_lines(1, grid.steps(from, to))
    }

    /// Likewise for several lines of about one length.
    pub(super) fn spend_on_lines(&mut self, lines: u32, steps: u32) -> bool {
        self.spend(1 + lines * steps / CELLS_PER_UNIT)
    }

    /// Runs a job with a budget of its own of at most `limit`, and takes what it used.
    pub(super) fn with_at_most<T>(&mut self, limit: u32, job: impl FnOnce(&mut Self) -> T) -> T {
        let given = limit.min(self.left);
        let mut part = Self::new(given);
        let result = job(&mut part);
        self.left -= given - part.left;
        result
    }

    /// For a route search to count down.
    pub(super) fn nodes(&mut self) -> &mut u32 {
        &mut self.left
    }
}
