//! The cells between two centres.

use wego_protocol::Cell;

use super::Grid;
use super::grid::{Point, cube, point};

/// Visits what the line crosses between its ends, until `visit` returns false, and says whether it
/// got through. Each visit has one cell twice, or the two cells whose shared corner or edge the
/// line grazes. Both directions visit the same cells.
pub(super) fn trace(grid: Grid, a: Cell, b: Cell, visit: impl FnMut(Point, Point) -> bool) -> bool {
    match grid {
        Grid::Square => trace_squares(point(a), point(b), visit),
        Grid::Hex => trace_hexes(a, b, visit),
    }
}

fn trace_squares(a: Point, b: Point, mut visit: impl FnMut(Point, Point) -> bool) -> bool {
    let (wide, tall) = ((b.0 - a.0).abs(), (b.1 - a.1).abs());
    let (sx, sy) = ((b.0 - a.0).signum(), (b.1 - a.1).signum());
    let (mut x, mut y) = a;
    // Negative while the next border to be crossed is a vertical one.
    let mut lead = tall - wide;
    while (x, y) != b {
        if lead == 0 && !visit((x + sx, y), (x, y + sy)) {
            return false;
        }
        let (across, down) = (lead <= 0, lead >= 0);
        if across {
            x += sx;
            lead += 2 * tall;
        }
        if down {
            y += sy;
            lead -= 2 * wide;
        }
        if (x, y) != b && !visit((x, y), (x, y)) {
            return false;
        }
    }
    true
}

fn trace_hexes(a: Cell, b: Cell, mut visit: impl FnMut(Point, Point) -> bool) -> bool {
    // Fine enough that the nudge decides nothing but exact ties.
    const SCALE: i32 = 16;
    const NUDGE: [i32; 3] = [1, 2, -3];
    let steps = Grid::Hex.steps(a, b) as i32;
    let (a, b) = (cube(a), cube(b));
    (1..steps).all(|step| {
        let nudged = |sign: i32| {
            let along = |axis: usize| a[axis] * (steps - step) + b[axis] * step;
            nearest_hex(
                [0, 1, 2].map(|axis| along(axis) * SCALE + sign * NUDGE[axis]),
                steps * SCALE,
            )
        };
        visit(nudged(1), nudged(-1))
    })
}

fn nearest_hex(exact: [i32; 3], unit: i32) -> Point {
    let [mut q, mut r, s] = exact.map(|value| (value + unit / 2).div_euclid(unit));
    let off = [q * unit - exact[0], r * unit - exact[1], s * unit - exact[2]].map(i32::abs);
    if off[0] > off[1] && off[0] > off[2] {
        q = -r - s;
    } else if off[1] > off[2] {
        r = -q - s;
    }
    (q + (r >> 1), r)
}
