//! In round 0, a move, a turn or a change of posture says how a soldier starts.

use wego_protocol::{Cell, Order, Pose, Reason, Refusal, SoldierId};
use wego_sim::Planner;

use super::orders::{for_each, pose_at_cursor};
use super::routes::{cells_of_others, offset};

/// Puts the first on `goal`, and the others on the free cells of the zone that are nearest to it.
pub(super) fn go(planner: &mut Planner, soldiers: &[SoldierId], goal: Cell) -> Result<(), Refusal> {
    let (knowledge, terrain) = (planner.knowledge(), planner.knowledge().terrain());
    let zone = &knowledge.view().deployment;
    zone.contains(&goal).then_some(()).ok_or(Reason::OUTSIDE_ZONE)?;
    let taken = cells_of_others(planner, soldiers);
    let free = zone.iter().filter(|cell| terrain.is_free(**cell) && !taken.contains(cell));
    let mut cells: Vec<Cell> = free.copied().collect();
    cells.sort_by_key(|cell| (terrain.grid().steps(*cell, goal), offset(*cell, goal)));
    for_each(soldiers.iter().zip(cells), |(soldier, cell)| {
        place(planner, *soldier, Pose { cell, ..pose_at_cursor(planner, *soldier)? })
    })
}

/// It replaces the order that he has.
pub(super) fn give(
    planner: &mut Planner,
    soldier: SoldierId,
    order: &Order,
) -> Result<(), Refusal> {
    let pose = pose_at_cursor(planner, soldier)?;
    match *order {
        Order::Turn { facing } => place(planner, soldier, Pose { facing, ..pose }),
        Order::Pose { posture } => place(planner, soldier, Pose { posture, ..pose }),
        Order::Deploy { cell, facing, posture } => {
            place(planner, soldier, Pose { cell, facing, posture })
        }
        _ => Err(Reason::DEPLOYING.into()),
    }
}

fn place(planner: &mut Planner, soldier: SoldierId, pose: Pose) -> Result<(), Refusal> {
    let (Pose { cell, facing, posture }, mut changed) = (pose, planner.clone());
    changed.undo(soldier);
    changed.push(soldier, Order::Deploy { cell, facing, posture })?;
    *planner = changed;
    Ok(())
}
