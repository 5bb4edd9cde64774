//! The cells that a soldier can run to and still have most of the round to fight in.

use wego_protocol::{Cell, Facing, Posture};

use crate::orders::{ChangePosture, Cost};
use crate::tactics::queue::OrderQueue;

const MAX_STEPS: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub(super) cell: Cell,
    /// As he gets there.
    pub(super) facing: Facing,
    pub(super) cost: Cost,
}

/// His own cell comes first, and the rest by their number of steps.
pub(super) fn around(queue: &OrderQueue<'_>) -> Vec<Reached> {
    let (knowledge, own, pace) = (queue.knowledge(), queue.pose(), queue.running_pace());
    let (rules, terrain) = (knowledge.rules(), knowledge.terrain());
    let rising =
        if own.posture == Posture::Stand { Cost::FREE } else { ChangePosture::cost_under(rules) };
    let (mut reached, mut start) =
        (vec![Reached { cell: own.cell, facing: own.facing, cost: rising }], 0);
    for _ in 0..MAX_STEPS {
        let ring = start..reached.len();
        start = ring.end;
        for index in ring {
            let from = reached[index];
            for (facing, cell) in terrain.steps_from(from.cell, queue.bearings().is_turned()) {
                let time =
                    from.cost.time + rules.turn_time(from.facing, facing) + pace.time(facing);
                let next = Reached {
                    cell,
                    facing,
                    cost: Cost { time, points: from.cost.points + pace.points },
                };
                let is_possible = terrain.is_free(cell)
                    && time <= queue.time_left()
                    && next.cost.points <= queue.points_left();
                match reached.iter().position(|known| known.cell == cell) {
                    Some(known) if known >= start && time < reached[known].cost.time => {
                        reached[known] = next
                    }
                    None if is_possible => reached.push(next),
                    _ => {}
                }
            }
        }
    }
    reached[0].cost = Cost::FREE;
    reached
}
