//! The game: rules, the timeline, sight, the planner and tactics.
//!
//! Nothing here touches a socket, file, clock, thread or float, so the same start, seed and plans
//! give the same events everywhere.
//!
//! A [`Battle`] holds the truth. It starts from a [`Setup`], checks plans, and plays them as a
//! [`Round`]. A player has only his [`Knowledge`], and plans from it with a [`Planner`] or leaves
//! that to [`Tactics`].
//!
//! ```
//! use std::sync::Arc;
//! use wego_protocol::*;
//! use wego_sim::*;
//!
//! let rules = Arc::new(Rules::new(
//!     toml::from_str(include_str!("../../config/rulesets/timeline.toml"))?,
//!     toml::from_str(include_str!("../../config/items.toml"))?,
//! )?);
//! let terrain = Terrain::new(Grid::Square, 9, 1, vec![Ground::Free; 9]).unwrap();
//! let mut setup = Setup::new(rules, Arc::new(Map::new("lane", terrain, true, &[])), Seed::from(1));
//! let ann = SoldierId(1);
//! let pose = Pose { cell: Cell::new(0, 0), facing: Facing::E, posture: Posture::Stand };
//! setup.enlist(Recruit::new(ann, "ann", (Team(1), Seat(1)), pose));
//! let mut battle = Battle::new(&setup)?;
//! let mut knowledge = battle.knowledge(Seat(1)).unwrap();
//!
//! let goal = Cell::new(3, 0);
//! let orders = vec![Order::Move { gait: Gait::Walk, long: false, given: 0, waypoints: vec![goal] }];
//! let plan = Plan { queues: vec![Queue { soldier: ann, orders }] };
//! let checked = battle.check(Seat(1), &plan, &mut 200_000)?;
//! let round = battle.resolve(vec![checked]);
//!
//! // Each team is sent its own dispatch, and nothing else.
//! let dispatch = &round.dispatches[0];
//! knowledge.apply(&dispatch.story, &dispatch.update)?;
//! assert_eq!(knowledge.view().soldier(ann).unwrap().pose.cell, goal);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::float_arithmetic)]
#![warn(missing_docs)]

mod battle;
mod clock;
mod dice;
mod discoveries;
mod exploration;
mod fact;
mod field;
mod geometry;
mod ids;
mod knowledge;
mod location;
mod log;
mod map;
mod objectives;
mod objects;
mod opening;
mod orders;
mod packed;
mod planner;
mod progress;
mod round;
mod rules;
mod scenery;
mod setup;
mod sides;
mod snapshot;
mod soldiers;
mod systems;
mod tactics;
#[cfg(test)]
mod tests;

pub use battle::Battle;
pub use dice::Seed;
pub use discoveries::Discoveries;
pub use fact::{Fact, Happening};
pub use geometry::{Grid, Terrain};
pub use ids::{container_id, ground_cell, ground_pile_id, ground_under, scattered_id};
pub use knowledge::{Inspection, Knowledge, OutOfStep};
pub use location::{Changes, Locale};
pub use map::Map;
pub use objectives::{
    Assignment, Objective, ObjectiveKinds, ScoresShown, Situation, Tally, Verdict,
};
pub use objects::{Container, PileKind};
pub use planner::{Action, Chance, Cursor, Forecast, Planner, Rehearsal, Throwing, Wait};
pub use progress::BadProgress;
pub use round::{Dispatch, Round};
pub use rules::{
    Abilities, Aim, Ammunition, Armor, Blocked, Budget, Cargo, Catalog, Grenade, Medicine, Melee,
    Mistake, Mode, Rules, Ruleset, Spec, Weapon,
};
pub use scenery::Alterations;
pub use setup::{Setup, SetupError};
pub use snapshot::Snapshot;
pub use soldiers::{Recruit, Soldier};
pub use systems::culling::Onlooker;
pub use systems::intake::CheckedPlan;
pub use systems::timeline::Deployment;
pub use tactics::Tactics;

/// Rises whenever the same start, seed and plans would give other events.
pub const VERSION: u32 = 1;
