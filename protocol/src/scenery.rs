//! The parts of a field that change: doors, damaged obstacles, smoke and live grenades.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::{Cell, Ground, ItemKind, Millis};

codes! {
    /// What stands on a cell that can change.
    pub struct FixtureKind {
        1 => OBSTACLE, "obstacle", "obstacle";
        2 => DOOR, "door", "door";
        3 => WEAK_WALL, "weak_wall", "weak wall";
    }
}

/// A door, a weak wall, or a cell whose obstacle has been damaged. It overrides the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Fixture {
    /// Where it is.
    pub cell: Cell,
    /// What is left of a door or a weak wall is an `OBSTACLE` with free ground.
    pub kind: FixtureKind,
    /// A closed door is high, and an open one is free.
    pub ground: Ground,
    /// The damage that it has taken since it last got lower.
    pub wear: u16,
}

impl Fixture {
    /// An undamaged one. A door is closed.
    pub fn whole(cell: Cell, kind: FixtureKind) -> Self {
        Self { cell, kind, ground: Ground::High, wear: 0 }
    }
}

/// A cloud of smoke, or a grenade whose fuse is burning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Encode, Decode, Serialize, Deserialize)]
pub struct Hazard {
    /// Where the grenade came down.
    pub cell: Cell,
    /// The kind of grenade, which gives the radius.
    pub item: ItemKind,
    /// If false, it is yet to go off.
    pub smoke: bool,
    /// When it clears or goes off: in a view from the next round's start, and in an event on that
    /// event's clock.
    pub ends: Millis,
}
