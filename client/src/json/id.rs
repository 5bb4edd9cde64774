//! Ids are strings, since many languages cannot hold 64 bits in a number.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};
use wego_protocol::{BattleId, ItemId, PileId, Seat, SoldierId, Team};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Id(pub(super) u64);

/// A battle's id, which is in hex.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct HexId(pub(super) BattleId);

impl Id {
    pub(super) fn soldier(self) -> SoldierId {
        SoldierId(self.short())
    }

    pub(super) fn team(self) -> Team {
        Team(self.short())
    }

    /// One that is too long is nobody's.
    fn short(self) -> u32 {
        self.0.try_into().unwrap_or(u32::MAX)
    }
}

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Id {
            fn from(id: $number) -> Self {
                Self(id.0.into())
            }
        }
    )*};
}

from_numbers!(SoldierId, ItemId, PileId, Seat, Team);

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl Serialize for HexId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.0.0))
    }
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self).map_err(|_| format!("{text:?} is no id"))
    }
}

impl TryFrom<String> for HexId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let id =
            u64::from_str_radix(&text, 16).map_err(|_| format!("{text:?} is no battle's id"))?;
        Ok(Self(BattleId(id)))
    }
}

macro_rules! string_schema {
    ($($id:ident $pattern:literal),*) => {$(
        impl JsonSchema for $id {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($id).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "pattern": $pattern })
            }
        }
    )*};
}

string_schema!(Id "^[0-9]+$", HexId "^[0-9a-f]+$");
