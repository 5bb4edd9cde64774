//! What a player asks of his soldiers.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_ORDERS, MAX_SQUAD};
use crate::wire::{Part, Reader, Unknown, read_mixed, write_mixed, write_part};
use crate::{Cell, DecodeError, Facing, ItemId, Millis, PileId, Posture, Slot, SoldierId};

/// The speed of a move. The soldier's posture decides how he moves at that speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gait {
    Walk,
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FireMode {
    Snap,
    Single,
    Burst,
    Aimed,
}

mixed! {
    /// An intention. The server works out every time, cost and roll.
    #[serde(tag = "order", rename_all = "snake_case")]
    pub enum Order {
        /// Goes through the waypoints; the last is the goal. A `long` route carries on in later
        /// rounds. Of one player's moves, the one with the higher `given` gives way.
        1 => Move { gait: Gait, long: bool, given: u16; waypoints: Vec<Cell> },
        2 => Turn { facing: Facing },
        3 => Pose { posture: Posture },
        4 => Shoot { target: SoldierId, mode: FireMode },
        5 => ShootCell { cell: Cell, mode: FireMode },
        /// Overwatch. A `standing` watch is taken up again in later rounds.
        6 => Watch { standing: bool },
        7 => Wait { time: Millis },
        8 => Reload,
        /// Takes the other weapon in hand.
        9 => Switch,
        10 => Throw { item: ItemId, cell: Cell },
        11 => Medicate { item: ItemId },
        /// Moves one of the soldier's items. What was in the slot goes to his inventory.
        12 => Stow { item: ItemId, slot: Slot },
        13 => Open { pile: PileId },
        /// Takes one item from a corpse or an open container, or all of them one by one.
        14 => Loot { pile: PileId, item: Option<ItemId> },
        /// Takes the exit that he stands on: in battle, at the end of the round. It is a last order.
        15 => Exit,
    }
}

/// One soldier's orders, in the order that he carries them out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Queue {
    pub soldier: SoldierId,
    pub orders: Vec<Order>,
}

/// One player's orders for one round.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Plan {
    pub queues: Vec<Queue>,
}

// On the wire a plan is flat, so that no length in it multiplies another.
impl Part for Plan {
    fn to_bytes(&self) -> Vec<u8> {
        let count = |length: usize| u16::try_from(length).unwrap_or(u16::MAX);
        let mut cells: Vec<Cell> = Vec::new();
        let mut entries = Vec::new();
        for order in self.queues.iter().flat_map(|queue| &queue.orders) {
            let before = cells.len();
            if let Order::Move { waypoints, .. } = order {
                cells.extend(waypoints);
            }
            entries.push((count(cells.len() - before), order));
        }
        let queues: Vec<_> =
            self.queues.iter().map(|queue| (queue.soldier, count(queue.orders.len()))).collect();
        let mut out = Vec::new();
        write_part(&mut out, &queues);
        write_part(&mut out, &cells);
        write_mixed(&mut out, &entries);
        out
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader(bytes);
        let heads: Vec<(SoldierId, u16)> = reader.part()?;
        if heads.len() > MAX_SQUAD {
            return Err(DecodeError::TooLarge);
        }
        let mut cells = reader.part::<Vec<Cell>>()?.into_iter();
        let mut entries =
            read_mixed::<u16, Order>(&mut reader, MAX_SQUAD * MAX_ORDERS, Unknown::Refuse)?;
        for (count, order) in &mut entries {
            if let Order::Move { waypoints, .. } = order {
                *waypoints = take_exactly(&mut cells, *count)?;
            }
        }
        let mut orders = entries.into_iter().map(|(_, order)| order);
        let queues = heads
            .into_iter()
            .map(|(soldier, count)| {
                Ok(Queue { soldier, orders: take_exactly(&mut orders, count)? })
            })
            .collect::<Result<_, _>>()?;
        if orders.next().is_some() || cells.next().is_some() {
            return Err(DecodeError::Malformed);
        }
        Ok(Self { queues })
    }
}

fn take_exactly<T>(from: &mut impl Iterator<Item = T>, count: u16) -> Result<Vec<T>, DecodeError> {
    (0..count).map(|_| from.next().ok_or(DecodeError::Malformed)).collect()
}
