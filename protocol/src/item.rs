//! Items and the places where they can be.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::{ItemId, ItemKind, PileId, SoldierId};

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Item {
    pub id: ItemId,
    pub kind: ItemKind,
    /// Cartridges in a weapon's magazine or in a box of ammunition.
    pub cartridges: u16,
    pub durability: u16,
    /// A bound item stays with its owner through death.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bound: bool,
    /// The host's own reference to the item. The server only carries it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
}

/// A part of the body, and the armor slot that covers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Zone {
    Head,
    Chest,
    Belly,
    Arms,
    Legs,
    Feet,
}

impl Zone {
    pub const ALL: [Self; 6] =
        [Self::Head, Self::Chest, Self::Belly, Self::Arms, Self::Legs, Self::Feet];
}

/// Where on a soldier an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Slot {
    /// Slot 0 or 1.
    Weapon(u8),
    Armor(Zone),
    /// Slot 0, 1 or 2, for grenades and medicine.
    Belt(u8),
    Inventory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Soldier(SoldierId, Slot),
    Pile(PileId),
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct PlacedItem {
    pub item: Item,
    pub place: Place,
}
