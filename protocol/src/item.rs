//! Items and the places where they can be.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::{ItemId, ItemKind, PileId, SoldierId};

/// One weapon, piece of armor, box of ammunition, grenade or medicine.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Item {
    /// It keeps this wherever it goes.
    pub id: ItemId,
    /// What it is, in the battle's rules.
    pub kind: ItemKind,
    /// Cartridges in a weapon's magazine or in a box of ammunition.
    pub cartridges: u16,
    /// Shots that a weapon has left, or hits that armor has.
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Zone {
    /// Covered by a helmet.
    Head,
    /// The upper body.
    Chest,
    /// The lower body.
    Belly,
    /// Both arms.
    Arms,
    /// Both legs.
    Legs,
    /// Both feet.
    Feet,
}

impl Zone {
    /// From head to feet, which is the order of every array of armor.
    pub const ALL: [Self; 6] =
        [Self::Head, Self::Chest, Self::Belly, Self::Arms, Self::Legs, Self::Feet];
}

/// Where on a soldier an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Slot {
    /// Slot 0 or 1.
    Weapon(u8),
    /// Worn on this part of the body.
    Armor(Zone),
    /// Slot 0, 1 or 2, for grenades and medicine.
    Belt(u8),
    /// Carried, and not ready for use.
    Inventory,
}

/// Where an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// In one of a soldier's slots.
    Soldier(SoldierId, Slot),
    /// On a corpse, in a container or on the ground.
    Pile(PileId),
}

/// An item in a side's view.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct PlacedItem {
    /// The item itself.
    pub item: Item,
    /// Who or what holds it.
    pub place: Place,
}
