//! Items, and the piles that they lie in.

use std::collections::BTreeMap;

use wego_protocol::{Cell, Millis, Slot, Zone};

use crate::json::id::Id;
use crate::json::order::JsonOrder;

words! {
    enum PileKind { Corpse, Container, Ground }
    enum ItemClass { Weapon, Armor, Grenade, Medicine, Ammunition, Other }
    enum GearUse { Use, Throw, Merge, Pack, Equip, Drop, Take, TakeAll, Open }
}

shapes! {
    struct Item {
        id: Id,
        /// Null for a kind from a later version.
        kind: Option<String>,
        class: ItemClass,
        slot: Option<Slot>,
        /// The slots in which it is ready for use.
        fits: Vec<Slot>,
        cartridges: u16,
        durability: u16,
        bound: bool,
        /// What the host's backend calls it.
        reference: Option<String>,
    }

    struct Pile {
        id: Id,
        cell: Cell,
        kind: PileKind,
        corpse: bool,
        open: bool,
        items: Vec<Item>,
    }

    /// Which of the numbers it has depends on its class.
    struct ItemKind {
        title: String,
        class: ItemClass,
        #[serde(flatten)]
        #[schemars(with = "ItemNumbers")]
        numbers: serde_json::Map<String, serde_json::Value>,
    }

    struct Gear {
        items: Vec<GearItem>,
        /// The weapon slot in use.
        hand: u8,
        /// How many items his pack holds.
        limit: u32,
        /// Those within his reach.
        piles: Vec<GearPile>,
    }

    struct GearItem {
        #[serde(flatten)]
        item: Item,
        actions: Vec<GearAction>,
    }

    struct GearPile {
        id: Id,
        kind: PileKind,
        /// Whose corpse it is, if the side knows.
        name: Option<String>,
        open: bool,
        /// Whether the side sees what is in it.
        known: bool,
        actions: Vec<GearAction>,
        items: Vec<GearItem>,
    }

    /// What he could do next, and the order for it.
    struct GearAction {
        action: GearUse,
        order: JsonOrder,
        ms: Millis,
        points: u32,
        /// Why it cannot be done next.
        refused: Option<String>,
        /// For medicine: he is at full health, unless he is hit first.
        #[serde(skip_serializing_if = "Option::is_none")]
        needless: Option<bool>,
    }
}

/// The keys that the file of items gives each class. A test holds them to the default items.
#[derive(schemars::JsonSchema)]
#[allow(dead_code, reason = "it only describes the simulation's own types")]
struct ItemNumbers {
    #[schemars(skip_serializing_if = "Option::is_none")]
    damage: Option<u16>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    accuracy: Option<u32>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    range: Option<u32>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    falloff: Option<u32>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    magazine: Option<u16>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    ammunition: Option<String>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    durability: Option<u16>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    modes: Option<BTreeMap<String, ModeNumbers>>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    cartridges: Option<u16>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    zone: Option<Zone>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    protection: Option<u32>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    radius: Option<u32>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    heals: Option<u16>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    max_range: Option<u32>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    pellets: Option<u16>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    breach: Option<u16>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    fuse_ms: Option<Millis>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    smoke_ms: Option<Millis>,
}

#[derive(schemars::JsonSchema)]
#[allow(dead_code, reason = "it only describes the simulation's own type")]
struct ModeNumbers {
    ms: Millis,
    points: u32,
    cartridges: u16,
    accuracy: u32,
    critical: u32,
}
