//! The SDK for wego game clients.
//!
//! [`Client`] keeps a session alive on a thread of its own, and is polled from a game loop.
//! [`Player`] is the same logic with no I/O, for swarms and simulated networks.
//! [`json`] offers all of it as JSON, for other languages.
//!
//! ```no_run
#![doc = include_str!("../examples/battle.rs")]
//! ```

#![warn(missing_docs)]

mod battle;
mod client;
mod identity;
pub mod json;
mod known_rules;
mod names;
mod notice;
mod player;
mod pool;
mod profile;
mod replays;
mod request;
mod seat_request;
mod servers;
#[cfg(test)]
mod tests;
mod verdict;

pub use battle::Battle;
pub use client::{Client, ConnectError, Options};
pub use identity::Identity;
pub use names::ServerNames;
pub use notice::Notice;
pub use player::Player;
pub use replays::{KeptReplay, Replays};
pub use request::Request;
pub use verdict::{Cause, Verdict};
pub use wego_protocol as protocol;
pub use wego_sim::{
    Action, Chance, Cursor, Forecast, Grid, Inspection, Knowledge, OutOfStep, Planner, Rehearsal,
    Rules, Seed, Spec, Tactics, Terrain, Throwing, VERSION as SIM_VERSION, Wait,
};
