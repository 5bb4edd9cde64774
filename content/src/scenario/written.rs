//! A scenario's file, key by key. Its `[rules]` and `[items]` are taken out before this is read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wego_protocol::{Cell, Class, Fixture};
use wego_sim::ScoresShown;

use crate::objectives::WrittenObjective;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Written {
    pub(super) ruleset: Option<String>,
    pub(super) seed: Option<String>,
    /// If false, `items` is the whole catalog rather than changes to the usual one.
    pub(super) inherit_items: Option<bool>,
    pub(super) map: Option<String>,
    pub(super) map_file: Option<PathBuf>,
    pub(super) charted: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) hidden: Vec<Cell>,
    /// `wild` or `city` makes it a location's battle. Team 0 is then the NPCs.
    pub(super) location: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) exits: Vec<Cell>,
    pub(super) scores: Option<ScoresShown>,
    /// By name, the cells of each.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) zones: BTreeMap<String, Vec<Cell>>,
    /// By team, where it may deploy. With any, the first round is the deployment.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) deployment: BTreeMap<String, Vec<Cell>>,
    /// Each has a `team`, beside the keys of a mode's objective.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) objective: Vec<WrittenObjective>,
    /// Doors that start open, and obstacles that start damaged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) fixture: Vec<Fixture>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) hazard: Vec<WrittenHazard>,
    pub(super) soldier: Vec<WrittenSoldier>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) container: Vec<WrittenContainer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) resign: Vec<Resignation>,
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct WrittenSoldier {
    pub(super) name: String,
    pub(super) id: Option<u32>,
    pub(super) team: Option<u16>,
    /// Which of his team's players commands him.
    pub(super) player: Option<u16>,
    pub(super) at: Cell,
    pub(super) facing: Option<String>,
    pub(super) posture: Option<String>,
    pub(super) health: Option<u16>,
    pub(super) agility: Option<u8>,
    pub(super) endurance: Option<u8>,
    pub(super) hand: Option<u8>,
    pub(super) red: Option<bool>,
    pub(super) aggressive: Option<bool>,
    /// In a location: the round at whose start he comes in.
    pub(super) arrives: Option<u16>,
    pub(super) items: Option<Vec<String>>,
    pub(super) orders: Option<Vec<String>>,
    pub(super) rounds: Option<Vec<Vec<String>>>,
    pub(super) class: Option<Class>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct WrittenContainer {
    pub(super) at: Cell,
    pub(super) open: Option<bool>,
    /// Makes it the corpse of the soldier who had this id.
    pub(super) corpse: Option<u32>,
    /// Makes it what has been dropped on its cell.
    pub(super) ground: Option<bool>,
    pub(super) items: Vec<String>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Resignation {
    pub(super) round: u16,
    pub(super) team: u16,
    pub(super) player: Option<u16>,
}

/// Smoke, or a grenade whose fuse is burning.
#[derive(Deserialize, Serialize)]
pub(super) struct WrittenHazard {
    pub(super) at: Cell,
    pub(super) item: String,
    #[serde(default)]
    pub(super) smoke: bool,
    pub(super) ends_ms: u32,
    /// The id of whoever threw it.
    #[serde(default)]
    pub(super) by: u32,
}
