//! Ids, places and times.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Encode, Decode, Serialize, Deserialize)]
        pub struct $name(pub $inner);

        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                <$inner>::json_schema(generator)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

numbers! {
    /// A soldier. Ids are scattered, so they say nothing about how many soldiers there are.
    SoldierId(u32);
    /// One item, for as long as it exists.
    ItemId(u64);
    /// A kind of item: its position in the battle's rules.
    ItemKind(u16);
    /// A corpse or a container. A corpse has its soldier's number.
    PileId(u32);
    /// A side. Its soldiers share their sight.
    Team(u32);
    /// A player's place in a battle.
    Seat(u32);
    /// A battle.
    BattleId(u64);
    /// A moment of a round, or a duration, in whole milliseconds.
    Millis(u32);
    /// A reading of the server's steady clock, in milliseconds. It wraps around.
    ServerTime(u32);
}

impl Seat {
    /// A spectator's.
    pub const NONE: Self = Self(u32::MAX);
}

impl Team {
    /// In a location, the side of all its NPCs.
    pub const NPCS: Self = Self(0);
}

impl Add for Millis {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Millis {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Millis {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// A column and a row. Rows count downwards; hex maps shift odd rows to the right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "[u16; 2]", into = "[u16; 2]")]
pub struct Cell {
    /// The column, from 0 at the left.
    pub x: u16,
    /// The row, from 0 at the top.
    pub y: u16,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    pub const fn new(x: u16, y: u16) -> Self {
        Self { x, y }
    }
}

impl From<[u16; 2]> for Cell {
    fn from([x, y]: [u16; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Cell> for [u16; 2] {
    fn from(cell: Cell) -> Self {
        [cell.x, cell.y]
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

/// A point of the compass, clockwise from east. Hex maps have no `N` and no `S`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Facing {
    /// East: towards higher columns.
    #[default]
    E,
    /// South-east.
    SE,
    /// South: towards higher rows.
    S,
    /// South-west.
    SW,
    /// West.
    W,
    /// North-west.
    NW,
    /// North.
    N,
    /// North-east.
    NE,
}

/// How low a soldier keeps. It decides his speed, and which obstacles hide him.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[derive(Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Posture {
    /// Upright.
    #[default]
    Stand,
    /// Halfway down. Files may also call it `sit`.
    #[serde(alias = "sit")]
    Crouch,
    /// Lying down. Not every ruleset has it.
    Prone,
}

/// Where a soldier is, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pose {
    /// The cell that he counts as being in.
    pub cell: Cell,
    /// Where he looks.
    pub facing: Facing,
    /// How low he keeps.
    pub posture: Posture,
}

/// What fills a cell, from low to high. Only `Free` can be walked on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Ground {
    /// No obstacle.
    #[default]
    Free,
    /// Hides only a prone soldier.
    Small,
    /// Blocks sight unless both soldiers stand.
    Medium,
    /// Always blocks sight.
    High,
}
