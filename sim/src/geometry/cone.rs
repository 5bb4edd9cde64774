//! Whether a cell lies ahead of a soldier.

use wego_protocol::{Cell, Pose};

use super::Grid;

const ONE: i128 = 1 << 30;
/// Pi in units of `ONE`.
const PI: i128 = 3_373_259_426;
/// Outweighs rounding, so that a cell exactly on the cone's edge is inside.
const SLACK: i128 = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cone {
    /// The cosine of half the cone's angle, times its own magnitude, in units of `ONE`.
    threshold: i128,
}

impl Cone {
    pub(crate) fn new(degrees: u32) -> Self {
        let angle = PI * i128::from(degrees) / 360;
        let (mut cosine, mut term) = (ONE, ONE);
        for n in 1..16 {
            term = -term * angle / ONE * angle / ONE / ((2 * n - 1) * (2 * n));
            cosine += term;
        }
        Self { threshold: cosine * cosine.abs() / ONE - SLACK }
    }

    pub(crate) fn holds(self, grid: Grid, eye: Pose, cell: Cell) -> bool {
        let (heading, offset) = (grid.heading(eye.facing), grid.vector(eye.cell, cell));
        let along = grid.dot(heading, offset);
        let lengths = grid.dot(heading, heading) * grid.dot(offset, offset);
        i128::from(along * along.abs()) * ONE >= self.threshold * i128::from(lengths)
    }
}
