//! Standing guard: where to start a battle, and which way to look.

use wego_protocol::{Cell, Facing, Ground, Order, Plan, Pose, Posture, Presence, Queue, Strength};

use super::bearings::Bearings;
use super::mission::Errand;
use super::queue::OrderQueue;
use crate::dice::Rolls;
use crate::{Knowledge, Terrain};

/// How far he looks along each facing.
const FIELD_OF_FIRE: usize = 8;
/// Of a larger zone, only this many cells are looked at for one soldier.
const MAX_PLACES: usize = 1024;

/// Each starts as near to his errand as he may, apart from the others.
pub(super) fn deploy(
    knowledge: &Knowledge,
    errands: &[Option<Errand<'_>>],
    (strength, bearings): (Strength, Bearings),
    rolls: &mut Rolls,
) -> Plan {
    let (zone, terrain) = (&knowledge.view().deployment, knowledge.terrain());
    let (grid, mut taken, mut plan) = (terrain.grid(), Vec::<Cell>::new(), Plan::default());
    let sloppiness = if strength == Strength::Easy { 12 } else { 3 };
    for (index, his) in knowledge.squad().enumerate() {
        let threat = threat(knowledge, his.pose.cell);
        let (goal, whim) =
            (errands.get(index).copied().flatten().map_or(threat, |it| it.goal), rolls.word());
        let cost = |cell: Cell| {
            let Cell { x, y } = bearings.turn(cell);
            let noise = bearings.noise(whim, cell) % sloppiness;
            let crowd = taken.iter().filter(|other| grid.steps(cell, **other) <= 1).count() as u64;
            (u64::from(grid.steps(cell, goal)) * 2 + noise + crowd * 3, x, y)
        };
        let some = zone.iter().copied().step_by(zone.len().div_ceil(MAX_PLACES).max(1));
        let Some(cell) = some.filter(|cell| !taken.contains(cell)).min_by_key(|cell| cost(*cell))
        else {
            continue;
        };
        let facing = best_facing(
            terrain,
            Pose { cell, ..his.pose },
            if cell == goal { threat } else { goal },
            bearings,
        );
        taken.push(cell);
        plan.queues.push(Queue {
            soldier: his.id,
            orders: vec![Order::Deploy { cell, facing, posture: Posture::Stand }],
        });
    }
    plan
}

/// Turns him to where an enemy is most likely to show.
pub(super) fn look_out(queue: &mut OrderQueue<'_>) {
    let (knowledge, own) = (queue.knowledge(), queue.pose());
    let facing =
        best_facing(knowledge.terrain(), own, threat(knowledge, own.cell), queue.bearings());
    let turn = knowledge.rules().turn_time(own.facing, facing);
    if facing != own.facing && turn <= queue.time_left() {
        queue.give_after_turning(Order::Turn { facing }, turn);
    }
}

/// The nearest enemy whom the side knows of, or else the cell across the map.
pub(super) fn threat(knowledge: &Knowledge, here: Cell) -> Cell {
    let (view, terrain) = (knowledge.view(), knowledge.terrain());
    let enemies = view
        .soldiers
        .iter()
        .filter(|seen| seen.presence != Presence::Dead && view.comrade(seen.id).is_none());
    let nearest = enemies.min_by_key(|seen| {
        (seen.presence != Presence::InSight, terrain.grid().span(here, seen.pose.cell))
    });
    let across = Cell::new(
        (terrain.width() - 1).saturating_sub(here.x),
        (terrain.height() - 1).saturating_sub(here.y),
    );
    nearest.map_or(across, |seen| seen.pose.cell)
}

/// Towards the threat, unless he would be staring at a wall.
fn best_facing(terrain: &Terrain, own: Pose, threat: Cell, bearings: Bearings) -> Facing {
    let grid = terrain.grid();
    let wanted = grid.facing_towards(own.cell, threat, own.facing);
    let depth = |facing: Facing| {
        let ray = std::iter::successors(Some(own.cell), |cell| {
            grid.neighbour(*cell, facing).filter(|_| terrain.ground(*cell) < Ground::High)
        });
        // Whoever comes, comes through a door.
        ray.take(FIELD_OF_FIRE).map(|cell| if terrain.is_door(cell) { 5 } else { 1 }).sum::<i64>()
    };
    let worth = |facing: &&Facing| {
        let in_cone = grid.facings().iter().filter(|other| grid.turns(**facing, **other) <= 1);
        let worth = in_cone.map(|other| depth(*other)).sum::<i64>()
            - 6 * i64::from(grid.turns(**facing, wanted));
        (worth, **facing as u8 ^ if bearings.is_turned() { 4 } else { 0 })
    };
    *grid.facings().iter().max_by_key(worth).unwrap_or(&own.facing)
}
