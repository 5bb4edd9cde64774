//! What a side is to achieve, and how that stands.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::{Cell, ItemKind, SoldierId, Team};

codes! {
    /// What a goal asks for, in terms that a computer squad or a screen can act on.
    pub struct Task {
        1 => FIGHT, "fight", "find enemies and kill them";
        2 => HOLD, "hold", "stand in the areas, and keep enemies out";
        3 => REACH, "reach", "get soldiers into an area";
        4 => ESCORT, "escort", "keep the soldier alive, and get him into an area if there is one";
        5 => KILL, "kill", "kill the soldier";
        6 => CARRY, "carry", "fetch the item, and bring it into an area";
        7 => SURVIVE, "survive", "stay alive";
    }
}

/// A zone of the map.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Area {
    /// What the map calls it.
    pub name: String,
    /// Sorted.
    pub cells: Vec<Cell>,
}

/// An objective, as players are told of it.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Goal {
    /// Its place among those that the receiver is told of.
    pub number: u8,
    /// Whose it is.
    pub team: Team,
    /// The name that its kind is registered under.
    pub kind: String,
    /// One sentence for people.
    pub text: String,
    /// What it asks for.
    pub task: Task,
    /// Where to be.
    pub areas: Vec<Area>,
    /// Whom to escort or kill.
    pub soldier: Option<SoldierId>,
    /// What to carry.
    pub item: Option<ItemKind>,
    /// Where to look for that item or soldier.
    pub source: Option<Area>,
    /// What it has earned, if the mode lets the receiver know.
    pub points: Option<u32>,
    /// The points with which it is achieved.
    pub to_win: Option<u32>,
    /// The round after which it is achieved.
    pub last_round: Option<u32>,
}

impl Goal {
    /// One with no place, soldier or item. The simulation fills in its number, team, kind and points.
    pub fn new(task: Task, text: impl Into<String>) -> Self {
        Self {
            number: 0,
            team: Team(0),
            kind: String::new(),
            text: text.into(),
            task,
            areas: Vec::new(),
            soldier: None,
            item: None,
            source: None,
            points: None,
            to_win: None,
            last_round: None,
        }
    }
}

/// How the objectives of a battle that is over came out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Scoreboard {
    /// Each team's points, in the order of the teams. Empty if the battle had no objectives.
    pub scores: Vec<(Team, u32)>,
    /// The objective that ended the battle, if one did.
    pub decided_by: Option<Decider>,
}

/// The objective that ended a battle.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Decider {
    /// Whose it was.
    pub team: Team,
    /// The name that its kind is registered under.
    pub kind: String,
    /// Its sentence for people.
    pub text: String,
    /// If false, it was failed.
    pub achieved: bool,
}
