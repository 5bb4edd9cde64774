//! How far eyes and shots reach.

use wego_protocol::{Cell, Ground, Pose, Reason};

use super::Rules;
use crate::geometry::Terrain;

impl Rules {
    /// Whether a soldier posed as `eye` sees one posed as `seen`.
    pub fn sees(&self, terrain: &Terrain, eye: Pose, seen: Pose) -> bool {
        self.faces(eye, seen.cell) && terrain.has_line(eye, seen)
    }

    /// Whether a cell is in his cone and range, or next to him.
    pub(crate) fn faces(&self, eye: Pose, cell: Cell) -> bool {
        self.grid.within(eye.cell, cell, self.sight.range) && self.cone.holds(self.grid, eye, cell)
            || self.grid.steps(eye.cell, cell) <= 1
    }

    /// Whether a shot can be aimed at the cell of `target`.
    pub(crate) fn reaches(
        &self,
        terrain: &Terrain,
        shooter: Pose,
        target: Pose,
    ) -> Result<(), Reason> {
        let near = self.grid.within(shooter.cell, target.cell, self.sight.range);
        if shooter.cell == target.cell || !near {
            Err(Reason::OUT_OF_RANGE)
        } else if terrain.ground(target.cell) == Ground::High || !terrain.has_line(shooter, target)
        {
            Err(Reason::NO_LINE)
        } else {
            Ok(())
        }
    }
}
