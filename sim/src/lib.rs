//! The game: rules, the timeline, sight, the planner and tactics.
//!
//! Nothing here touches a socket, file, clock, thread or float, so the same start, seed and plans
//! give the same events everywhere.

#![deny(clippy::float_arithmetic)]

mod battle;
mod components;
mod dice;
mod fact;
mod field;
mod geometry;
mod kit;
mod knowledge;
mod location;
mod map;
mod muster;
mod planner;
mod rules;
mod setup;
mod snapshot;
mod systems;
mod tactics;
#[cfg(test)]
mod tests;

pub use battle::{Battle, Dispatch, Round};
pub use dice::Seed;
pub use fact::{Fact, Happening};
pub use geometry::{Grid, Terrain};
pub use knowledge::{Inspection, Knowledge, OutOfStep};
pub use location::{Changes, Locale};
pub use map::Map;
pub use muster::{Recruit, container_id, scattered_id};
pub use planner::{Action, Chance, Cursor, Forecast, Planner, Wait};
pub use rules::{
    Aim, Ammunition, Armor, Blocked, Budget, Catalog, Grenade, Medicine, Mistake, Mode, Rules,
    Ruleset, Spec, Weapon,
};
pub use setup::{Container, Setup, SetupError, Soldier};
pub use snapshot::Snapshot;
pub use systems::intake::CheckedPlan;
pub use tactics::Tactics;

/// Rises whenever the same start, seed and plans would give other events.
pub const VERSION: u32 = 1;
