//! What really happened. Facts have no wire format: only culling turns them into events.

use serde::{Deserialize, Serialize};
use wego_protocol::{
    Cell, Deed, Facing, FireMode, Fixture, Ground, Hazard, Impact, ItemId, ItemKind, Millis,
    PileId, Pose, Posture, Reason, SoldierId, Team, Zone,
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
    /// Counted from the start of the round, or of the travelling.
    pub ms: Millis,
    /// Whom it is about, unless it is about the field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub soldier: Option<SoldierId>,
    /// What happened.
    #[serde(flatten)]
    pub what: Happening,
}

impl Fact {
    /// Makes one, as a reader of replays must.
    pub fn new(ms: Millis, soldier: Option<SoldierId>, what: Happening) -> Self {
        Self { ms, soldier, what }
    }
}

/// What a [`Fact`] says. "He" is the fact's soldier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Happening {
    /// His facing changed.
    Turn {
        /// The new one.
        facing: Facing,
    },
    /// He is halfway through a step, and counts as being in its cell.
    Step {
        /// Where the step leads.
        cell: Cell,
        /// Its direction.
        facing: Facing,
        /// How long the whole step takes.
        time: Millis,
    },
    /// His change of posture ended.
    Posed {
        /// The new one.
        posture: Posture,
    },
    /// He came into a team's sight.
    Sighted {
        /// The team that sees him.
        team: Team,
    },
    /// He went out of a team's sight.
    Lost {
        /// The team that saw him.
        team: Team,
    },
    /// His shot landed. Each cartridge that is rolled against somebody follows as `Struck`.
    Shot {
        /// What he fired.
        weapon: ItemKind,
        /// How he fired it.
        mode: FireMode,
        /// Whether a watch drew it.
        overwatch: bool,
        /// Where it went.
        cell: Cell,
        /// Whom it was aimed at, unless at a cell.
        target: Option<SoldierId>,
    },
    /// A cartridge or a blast was rolled against him, whether or not it hit.
    Struck {
        /// Who fired or threw.
        by: SoldierId,
        /// The shooter's cell, or the centre of the blast.
        from: Cell,
        /// How the roll went.
        impact: Impact,
        /// Where it hit him, if it did.
        zone: Option<Zone>,
        /// What got through his armor.
        damage: u16,
        /// What he has left.
        health: u16,
    },
    /// He died, and left a corpse.
    Died,
    /// He left the location.
    Left,
    /// He became RED, or ceased to be.
    Marked {
        /// Whether he is now.
        red: bool,
    },
    /// He threw a grenade.
    Threw {
        /// Its kind.
        item: ItemKind,
    },
    /// A grenade went off. The fact has no soldier.
    Blast {
        /// Its kind.
        item: ItemKind,
        /// Where it came down.
        cell: Cell,
        /// The teams that see that cell.
        witnesses: Vec<Team>,
    },
    /// He regained health.
    Healed {
        /// What he has now.
        health: u16,
    },
    /// The weapon in his hand or his armor changed.
    Outfitted {
        /// What he holds now.
        weapon: Option<ItemKind>,
        /// What he wears now, in the order of `Zone::ALL`.
        armor: [Option<ItemKind>; 6],
    },
    /// An item of his was used up.
    Spent {
        /// The item.
        id: ItemId,
        /// Its kind.
        item: ItemKind,
    },
    /// He found his next cell taken.
    Blocked {
        /// That cell.
        cell: Cell,
        /// Who holds it.
        by: SoldierId,
    },
    /// He did something that only his side is told of.
    Did {
        /// What he did.
        deed: Deed,
    },
    /// An order of his was carried out.
    Done {
        /// Its position in the queue, from 0.
        order: u8,
    },
    /// An order of his was not carried out, or not finished.
    Skipped {
        /// Its position in the queue, from 0.
        order: u8,
        /// Why not.
        reason: Reason,
    },
    /// His long route or standing watch will not carry on into the next round.
    StoodDown {
        /// What ended it.
        reason: Reason,
    },
    /// His last action ended.
    Finished,
    /// A team learned of a hidden obstacle. The fact has no soldier.
    FoundObstacle {
        /// The team that found it.
        team: Team,
        /// Where it is.
        cell: Cell,
        /// How tall it is.
        ground: Ground,
    },
    /// A team learned of a pile. The fact has no soldier.
    FoundPile {
        /// The team that found it.
        team: Team,
        /// Its id.
        pile: PileId,
        /// Where it lies.
        cell: Cell,
        /// Whether it is a corpse.
        corpse: bool,
    },
    /// He laid an item on the ground.
    Dropped {
        /// The item.
        id: ItemId,
        /// Its kind.
        item: ItemKind,
        /// The pile that it starts or joins.
        pile: PileId,
        /// Where that lies.
        cell: Cell,
    },
    /// A door moved, or an obstacle was damaged. The fact has no soldier.
    TerrainChanged {
        /// As it is now.
        fixture: Fixture,
    },
    /// A team learned how a door or an obstacle is now. The fact has no soldier.
    SawTerrain {
        /// The team that saw it.
        team: Team,
        /// As it is now.
        fixture: Fixture,
    },
    /// A grenade with a fuse came down, or smoke rose. The fact has no soldier.
    Hazard {
        /// What it is, and when it ends.
        hazard: Hazard,
    },
    /// A team learned of smoke or a live grenade. The fact has no soldier.
    FoundHazard {
        /// The team that found it.
        team: Team,
        /// What it is, and when it ends.
        hazard: Hazard,
    },
    /// A fuse burnt down. Its `Blast` follows. The fact has no soldier.
    FuseBurnt {
        /// The kind of grenade.
        item: ItemKind,
        /// Who threw it.
        by: SoldierId,
    },
    /// He took his place for the first round.
    Deployed {
        /// Where he is.
        pose: Pose,
    },
    /// An objective earned a team points. The fact has no soldier.
    Scored {
        /// Whose objective it is.
        team: Team,
        /// The name of its kind.
        objective: String,
        /// How many.
        points: u32,
    },
    /// A team achieved an objective, or failed it. The fact has no soldier.
    Decided {
        /// Whose objective it is.
        team: Team,
        /// The name of its kind.
        objective: String,
        /// If false, it failed.
        achieved: bool,
    },
}

impl Happening {
    /// Whether an objective recorded it, and not the timeline.
    pub fn is_of_an_objective(&self) -> bool {
        matches!(self, Self::Scored { .. } | Self::Decided { .. })
    }

    /// Whether a location must commit it before anybody is told of it.
    ///
    /// Any happening or deed is durable unless it is listed here. Those listed are about where
    /// soldiers are and how they get on with their orders, which a crash may set back a little.
    pub fn is_durable(&self) -> bool {
        !matches!(
            self,
            Self::Turn { .. }
                | Self::Step { .. }
                | Self::Posed { .. }
                | Self::Sighted { .. }
                | Self::Lost { .. }
                | Self::Blocked { .. }
                | Self::Done { .. }
                | Self::Skipped { .. }
                | Self::Finished
                | Self::Did {
                    deed: Deed::YIELDED
                        | Deed::DETOURED
                        | Deed::SWAPPED
                        | Deed::STAGGERED
                        | Deed::WATCHING
                        | Deed::AIMING
                        | Deed::RESUMED
                }
        )
    }
}
