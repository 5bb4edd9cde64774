//! What really happened. Facts have no wire format: only culling turns them into events.

use serde::{Deserialize, Serialize};
use wego_protocol::{
    Cell, Deed, Facing, FireMode, Ground, Impact, ItemId, ItemKind, Millis, PileId, Posture,
    Reason, SoldierId, Team, Zone,
};

/// One thing that happened, whoever saw it.
///
/// No message can hold one:
///
/// ```compile_fail,E0308
/// fn leak(facts: Vec<wego_sim::Fact>) -> wego_protocol::Story {
///     wego_protocol::Story { events: facts }
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fact {
    pub ms: Millis,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub soldier: Option<SoldierId>,
    #[serde(flatten)]
    pub what: Happening,
}

impl Fact {
    pub fn new(ms: Millis, soldier: Option<SoldierId>, what: Happening) -> Self {
        Self { ms, soldier, what }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Happening {
    Turn {
        facing: Facing,
    },
    /// The halfway point of a step that takes `time`.
    Step {
        cell: Cell,
        facing: Facing,
        time: Millis,
    },
    Posed {
        posture: Posture,
    },
    Sighted {
        team: Team,
    },
    Lost {
        team: Team,
    },
    Shot {
        weapon: ItemKind,
        mode: FireMode,
        overwatch: bool,
        cell: Cell,
        target: Option<SoldierId>,
    },
    Struck {
        by: SoldierId,
        from: Cell,
        impact: Impact,
        zone: Option<Zone>,
        damage: u16,
        health: u16,
    },
    Died,
    /// He left the location.
    Left,
    Marked {
        red: bool,
    },
    Threw {
        item: ItemKind,
    },
    Blast {
        item: ItemKind,
        cell: Cell,
        witnesses: Vec<Team>,
    },
    Healed {
        health: u16,
    },
    /// The weapon in his hand or his armor changed.
    Outfitted {
        weapon: Option<ItemKind>,
        armor: [Option<ItemKind>; 6],
    },
    /// An item was used up.
    Spent {
        id: ItemId,
        item: ItemKind,
    },
    Blocked {
        cell: Cell,
        by: SoldierId,
    },
    Did {
        deed: Deed,
    },
    /// An order, counted from 0, was carried out.
    Done {
        order: u8,
    },
    Skipped {
        order: u8,
        reason: Reason,
    },
    StoodDown {
        reason: Reason,
    },
    Finished,
    FoundObstacle {
        team: Team,
        cell: Cell,
        ground: Ground,
    },
    FoundPile {
        team: Team,
        pile: PileId,
        cell: Cell,
        corpse: bool,
    },
}
