//! The commands that concern the battle on the screen, as they are written.

use schemars::JsonSchema;
use serde::Deserialize;
use wego_protocol::{Cell, FireMode, Gait, Pose};

use super::id::Id;
use super::order::JsonOrder;

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum BattleCommand {
    /// Asks for the ground, as far as it is known.
    Map,
    /// Asks for the ruleset and the kinds of item.
    Rules,
    /// Asks which cells are seen from up to 96 poses. `range` is for a class with its own sight.
    Sight { from: Vec<Pose>, each: Option<bool>, range: Option<u8> },
    /// Asks for his chances to hit each enemy, and unless `cells` is false, each cell.
    Chances { soldier: Id, mode: FireMode, cells: Option<bool> },
    /// Asks where a grenade can go, and what its blast would do.
    Throw { soldier: Id, item: Id, cell: Option<Cell> },
    /// Asks for the plan as a film.
    Forecast,
    /// Asks for this battle's log.
    Log,
    /// Asks for the film of a round that has been played.
    Recall { round: u32 },
    /// Replaces the whole plan, or if any order is refused, changes nothing.
    SetPlan { queues: Vec<GivenQueue>, ready: Option<bool>, careful: Option<bool> },
    /// Adds an order to each one's queue.
    Order { soldiers: Vec<Id>, order: JsonOrder, careful: Option<bool>, queue: Option<bool> },
    /// Adds a move or a waypoint. A group spreads around the cell. In round 0 it deploys them.
    Go {
        soldiers: Vec<Id>,
        cell: Cell,
        gait: Option<Gait>,
        long: Option<bool>,
        engage: Option<FireMode>,
    },
    /// Turns them towards a cell.
    Face { soldiers: Vec<Id>, cell: Cell },
    /// Shoots, treats, loots, moves the door, takes the exit or runs there, as fits the cell.
    Interact { soldier: Id, cell: Cell, mode: Option<FireMode>, careful: Option<bool> },
    /// Runs next to a cell, and opens what lies there.
    Search { soldier: Id, cell: Cell },
    /// Runs to an exit, and leaves.
    TakeExit { soldier: Id, cell: Cell },
    /// Ends the route and the watch that they carry on with.
    Halt { soldiers: Vec<Id> },
    /// Takes back each one's last order.
    Undo { soldiers: Vec<Id> },
    /// Takes back the last command that changed their queues.
    TakeBack { soldiers: Vec<Id> },
    /// Replaces the plan with the computer's.
    Suggest { careful: Option<bool> },
    /// Says whether the round need wait for him.
    Ready { ready: bool },
}

/// One soldier's orders, in the order that he carries them out.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GivenQueue {
    pub(super) soldier: Id,
    pub(super) orders: Vec<JsonOrder>,
}

impl BattleCommand {
    /// Whether it is to be refused if it could turn him RED.
    pub(super) fn is_careful(&self) -> bool {
        match self {
            Self::SetPlan { careful, .. }
            | Self::Order { careful, .. }
            | Self::Interact { careful, .. }
            | Self::Suggest { careful } => *careful == Some(true),
            _ => false,
        }
    }
}
