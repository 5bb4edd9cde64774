//! What wego's clients and servers say to each other: ids, cells, orders, events and messages.
//!
//! The `net` feature adds [`net`]: encrypted sessions and the UDP link that carries them.

#![warn(missing_docs)]

#[macro_use]
mod wire;

mod built_squad;
mod event;
mod goal;
mod item;
pub mod ladder;
pub mod limits;
pub mod lobby;
pub mod mail;
mod message;
#[cfg(feature = "net")]
pub mod net;
mod order;
mod reason;
mod scenery;
#[cfg(test)]
mod tests;
mod units;
mod view;
pub mod watching;
pub mod world;

pub use built_squad::{BuiltSquad, Hire};
pub use event::{Beat, Deed, Event, EventKind, Impact, Leg, Story};
pub use goal::{Area, Decider, Goal, Scoreboard, Task};
pub use item::{Item, Place, PlacedItem, Slot, Zone};
pub use message::{
    Briefing, ClientExtras, ClientMessage, Credential, Edition, Ending, Fight, ModeInfo, Outcome,
    Phase, PlayerInfo, ServerExtras, ServerMessage, Strength, WaitingRoom,
};
pub use order::{FireMode, Gait, Order, Plan, Queue};
pub use reason::{Farewell, Reason, Refusal};
pub use scenery::{Fixture, FixtureKind, Hazard};
pub use units::{
    BattleId, Cell, Facing, Ground, ItemId, ItemKind, Millis, PileId, Pose, Posture, Seat,
    ServerTime, SoldierId, Team,
};
pub use view::{
    Class, Comrade, KnownMap, Landmarks, LongRoute, Pile, Presence, Profile, SeenSoldier, Standing,
    Stats, View, ViewUpdate,
};
pub use wire::DecodeError;
// For the other crates of wego. It is no part of the stable interface.
#[doc(hidden)]
pub use wire::body;
