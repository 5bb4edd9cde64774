//! A round in the form that is easiest to animate.

use schemars::JsonSchema;
use serde::Serialize;
use wego_protocol::{
    Cell, Facing, FireMode, Ground, Impact, ItemKind, Millis, Pose, Posture, Team, Zone,
};

use super::{Fixture, GameMap, Goal, Hazard, Pile, Score, Side, Soldier};
use crate::json::id::{HexId, Id};
use crate::json::written::Written;

words! {
    enum Activity { Aim, Reload, Switch, Throw, Medicate, Handle, Pose, Watch, Wait }
    enum LineKind { Hit, Critical, Miss, Death, Skipped, Note }
}

shapes! {
    struct Film {
        /// The soldiers as they were at the start.
        cast: Vec<Soldier>,
        /// In order of `ms`.
        events: Vec<FilmEvent>,
        /// In order of `start`.
        actions: Vec<FilmAction>,
        /// A forecast has none.
        log: Vec<LogLine>,
        /// As they lay at the start of a round that he has played.
        piles: Option<Vec<Pile>>,
        /// These four are as they were at the start. A fixture overrides the map.
        fixtures: Vec<Fixture>,
        hazards: Vec<Hazard>,
        scores: Vec<Score>,
        goals: Vec<Goal>,
    }

    struct FilmEvent {
        ms: Millis,
        soldier: Option<Id>,
        #[serde(flatten)]
        what: Happened,
    }

    /// Something that takes time. Another side's action is known by its end, and starts as long
    /// before as the rules say.
    struct FilmAction {
        soldier: Id,
        action: Activity,
        start: Millis,
        end: Millis,
        /// Where he aims or throws, if that is known.
        cell: Option<Cell>,
        /// The posture that he changes to.
        #[serde(skip_serializing_if = "Option::is_none")]
        posture: Option<Posture>,
    }

    /// One sentence, and the moment that it tells of.
    struct LogLine {
        /// Null while travelling.
        round: Option<u32>,
        ms: Millis,
        kind: LineKind,
        /// Whom it happened to.
        soldier: Id,
        side: Side,
        text: String,
    }

    struct Log {
        lines: Written<Vec<LogLine>>,
    }

    struct OneFilm {
        film: Written<Film>,
    }

    /// A film with all that is needed to show it.
    struct Footage {
        map: GameMap,
        piles: Vec<Pile>,
        film: Film,
    }

    /// The replay that is open.
    struct Replay {
        /// Null if its file does not say.
        battle: Option<HexId>,
        place: String,
        rounds: usize,
        round_ms: Millis,
        teams: Vec<ReplayTeam>,
        /// Those whose view can be shown.
        sides: Vec<ReplayTeam>,
        /// Why there are none.
        no_sides: Option<String>,
        ending: ReplayEnding,
    }

    struct ReplayTeam {
        team: Id,
        name: String,
    }

    struct ReplayEnding {
        text: String,
        winner: Option<Id>,
    }

    /// The state of a viewer that has no game behind it.
    struct ViewerState {
        replay: Replay,
    }
}

/// A kind of item by name. It is null for one from a later version.
type Kind = Option<String>;

/// The kinds from `outfitted` on, and the keys that may be left out, come only in a forecast or in
/// the truth of a replay.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(in crate::json) enum Happened {
    Turn {
        facing: Facing,
    },
    /// Its `ms` is the halfway point.
    Step {
        cell: Cell,
        facing: Facing,
        /// How long the whole step takes.
        time: Millis,
        run: bool,
    },
    Posed {
        posture: Posture,
    },
    Sighted {
        pose: Pose,
        health: u16,
        weapon: Kind,
        red: bool,
    },
    Lost,
    Shot {
        weapon: Kind,
        mode: FireMode,
        overwatch: bool,
        cell: Option<Cell>,
        target: Option<Id>,
    },
    Struck {
        by: Option<Id>,
        /// Where it came from, if the attacker was not seen.
        direction: Option<Facing>,
        #[serde(skip_serializing_if = "Option::is_none")]
        from: Option<Cell>,
        impact: Impact,
        zone: Option<Zone>,
        damage: u16,
        health: u16,
    },
    Died,
    Left,
    Marked {
        red: bool,
    },
    Threw {
        item: Kind,
    },
    Blast {
        item: Kind,
        cell: Cell,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<Vec<u32>>")]
        witnesses: Option<Vec<Team>>,
    },
    Healed {
        health: u16,
    },
    Armed {
        weapon: Kind,
    },
    Blocked {
        cell: Cell,
        by: Option<Id>,
    },
    Did {
        deed: &'static str,
        text: String,
    },
    Skipped {
        /// Its place in his queue.
        order: u8,
        reason: &'static str,
        text: String,
    },
    StoodDown {
        reason: &'static str,
        text: String,
    },
    Finished,
    FoundObstacle {
        #[serde(skip_serializing_if = "Option::is_none")]
        team: Option<Id>,
        cell: Cell,
        ground: Ground,
    },
    FoundPile {
        #[serde(skip_serializing_if = "Option::is_none")]
        team: Option<Id>,
        pile: Id,
        cell: Cell,
        corpse: bool,
    },
    TerrainChanged {
        fixture: Fixture,
    },
    /// Smoke, or a grenade with a burning fuse.
    FoundHazard {
        hazard: Hazard,
    },
    Deployed {
        pose: Pose,
    },
    Scored {
        team: Id,
        points: u32,
    },
    Outfitted {
        weapon: Kind,
        /// By zone, each kind's place among the items of the rules.
        #[schemars(with = "Vec<Option<u16>>")]
        armor: [Option<ItemKind>; 6],
    },
    Spent {
        id: Id,
        item: Kind,
    },
    Done {
        order: u8,
    },
    Dropped {
        id: Id,
        item: Kind,
        pile: Id,
        cell: Cell,
    },
}
