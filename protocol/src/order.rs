//! What a player asks of his soldiers.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_ORDERS, MAX_SQUAD};
use crate::wire::{Part, Reader, USUAL_BYTES, Unknown, read_mixed, write_mixed, write_part};
use crate::{Cell, DecodeError, Facing, ItemId, Millis, PileId, Posture, Slot, SoldierId};

/// The speed of a move. The soldier's posture decides how he moves at that speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Gait {
    /// The slower gait.
    Walk,
    /// The faster gait.
    Run,
}

/// A way of firing. The weapon sets each one's time, cartridges and accuracy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FireMode {
    /// A hasty shot.
    Snap,
    /// An ordinary shot.
    Single,
    /// Several cartridges in one action.
    Burst,
    /// A slow and careful shot.
    Aimed,
}

mixed! {
    /// An intention. The server works out every time, cost and roll.
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
    #[serde(tag = "order", rename_all = "snake_case")]
    pub enum Order {
        /// Goes to a cell.
        1 => Move {
            /// How fast.
            gait: Gait,
            /// Whether the route carries on in later rounds.
            long: bool,
            /// Its rank among one player's moves. When two meet, the higher gives way.
            given: u16;
            /// The cells to go through. The last is the goal.
            waypoints: Vec<Cell>,
        },
        /// Turns on the spot.
        2 => Turn {
            /// Where he is to look.
            facing: Facing,
        },
        /// Stands up, crouches or lies down.
        3 => Pose {
            /// The posture to take.
            posture: Posture,
        },
        /// Fires at a soldier.
        4 => Shoot {
            /// An enemy in sight.
            target: SoldierId,
            /// One that the weapon has.
            mode: FireMode,
        },
        /// Fires at a cell, and whoever is then on it.
        5 => ShootCell {
            /// Where to aim.
            cell: Cell,
            /// One that the weapon has.
            mode: FireMode,
        },
        /// Overwatch: fires at an enemy who comes into view. It is a last order.
        6 => Watch {
            /// Whether the watch is taken up again in later rounds.
            standing: bool,
        },
        /// Does nothing for a while.
        7 => Wait {
            /// How long.
            time: Millis,
        },
        /// Fills the magazine from the ammunition that he carries.
        8 => Reload,
        /// Takes the other weapon in hand.
        9 => Switch,
        /// Throws a grenade.
        10 => Throw {
            /// The grenade.
            item: ItemId,
            /// Where it is to land.
            cell: Cell,
        },
        /// Heals himself.
        11 => Medicate {
            /// The medicine, which is used up.
            item: ItemId,
        },
        /// Moves one of his items.
        12 => Stow {
            /// The item.
            item: ItemId,
            /// Where to. What was there goes to his inventory.
            slot: Slot,
        },
        /// Opens a container.
        13 => Open {
            /// A container within his reach.
            pile: PileId,
        },
        /// Takes from a corpse or an open container.
        14 => Loot {
            /// A pile within his reach.
            pile: PileId,
            /// `None` takes all of them, one by one.
            item: Option<ItemId>,
        },
        /// Takes the exit that he stands on: in battle, at the end of the round. It is a last order.
        15 => Exit,
        /// Lays one of his items on the ground where he stands.
        16 => Drop {
            /// Any that is not bound.
            item: ItemId,
        },
        /// As `Loot`, but he tops up his own boxes with the ammunition that he takes.
        17 => Take {
            /// A pile within his reach.
            pile: PileId,
            /// `None` takes all of them, one by one.
            item: Option<ItemId>,
        },
        /// As `Medicate`, but it is skipped if he is at full health when it comes up.
        18 => Heal {
            /// The medicine.
            item: ItemId,
        },
        /// Tops up his other boxes of a kind of ammunition from this one.
        19 => Merge {
            /// The box, which is used up if that empties it.
            item: ItemId,
        },
        /// Opens or closes a door next to him. A move opens the doors on its way by itself.
        20 => Door {
            /// The door's cell.
            cell: Cell,
            /// If false, he closes it.
            open: bool,
        },
        /// Heals a comrade next to him. It is skipped if that one is at full health.
        21 => Treat {
            /// The medicine, which is used up.
            item: ItemId,
            /// The comrade.
            target: SoldierId,
        },
        /// On his later moves of this round, he stops to fire at any enemy whom he sees.
        22 => Engage {
            /// One that the weapon has.
            mode: FireMode,
        },
        /// As `Watch`, for this round only and in a mode of the player's choice.
        23 => WatchIn {
            /// One that the weapon has.
            mode: FireMode,
        },
        /// Says where he starts. It is the only order of round 0, and has no place in any other.
        24 => Deploy {
            /// One of the view's `deployment`.
            cell: Cell,
            /// Where he is to look.
            facing: Facing,
            /// How low he is to keep.
            posture: Posture,
        },
    }
}

/// One soldier's orders, in the order that he carries them out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Queue {
    /// Whose they are.
    pub soldier: SoldierId,
    /// At most [`MAX_ORDERS`].
    pub orders: Vec<Order>,
}

/// One player's orders for one round.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Plan {
    /// At most one for each of his soldiers.
    pub queues: Vec<Queue>,
}

// On the wire a plan is flat, so that no length in it multiplies another.
impl Part for Plan {
    fn to_bytes(&self) -> Vec<u8> {
        let count = |length: usize| u16::try_from(length).unwrap_or(u16::MAX);
        let mut cells: Vec<Cell> = Vec::new();
        let mut entries = Vec::with_capacity(MAX_ORDERS);
        for order in self.queues.iter().flat_map(|queue| &queue.orders) {
            let before = cells.len();
            if let Order::Move { waypoints, .. } = order {
                cells.extend(waypoints);
            }
            entries.push((count(cells.len() - before), order));
        }
        let queues: Vec<_> =
            self.queues.iter().map(|queue| (queue.soldier, count(queue.orders.len()))).collect();
        let mut out = Vec::with_capacity(USUAL_BYTES);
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
