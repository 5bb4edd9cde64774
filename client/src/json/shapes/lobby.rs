//! The state, and all that comes before and after a battle.

use std::collections::BTreeMap;

use wego_protocol::Stats;
use wego_sim::Grid;

use super::battle::GridName;
use super::{
    Battle, Companion, Corpse, Death, Decider, HireClass, Joining, MailEntry, MailMatch, ModeSide,
    Replay, Score, Ware,
};
use crate::json::id::{HexId, Id};
use crate::json::written::Written;

words! {
    enum ConnectionState { Connecting, Online, Retrying, Closed }
    #[derive(serde::Deserialize)]
    enum BattleResult { Won, Lost, Draw, None }
    enum Opponents { Computer, People }
}

shapes! {
    /// All that a screen shows.
    struct State {
        name: String,
        account: Option<String>,
        connection: Connection,
        round_trip_ms: Option<u64>,
        modes: Written<Vec<Mode>>,
        /// By name.
        squads: Written<BTreeMap<String, Squad>>,
        /// Null unless the server has said.
        has_world: Option<bool>,
        /// The server is about to restart.
        draining: bool,
        waiting: Option<Waiting>,
        battle: Option<Battle>,
        /// A battle that ended while he was away.
        missed: Option<PastEnding>,
        /// Who waits for him to play their last battle again.
        rematch: Option<Offer>,
        replay: Option<Replay>,
        joining: Option<Joining>,
        /// In the world: who is in his location.
        company: Vec<Companion>,
        death: Option<Death>,
        corpses: Vec<Corpse>,
        /// His matches by mail. Those in which it is his turn come first.
        matches: Written<Vec<MailMatch>>,
        /// By mail: places in queues, and challenges, that wait for others.
        entries: Written<Vec<MailEntry>>,
        /// The names of those whose chat he does not get.
        muted: Vec<String>,
    }

    struct Connection {
        state: ConnectionState,
        server: String,
        /// It is there once a session has ended.
        #[serde(flatten)]
        loss: Option<Loss>,
    }

    struct Loss {
        reason: &'static str,
        text: String,
        /// What has happened, for people.
        summary: String,
        /// What he can do about it.
        advice: &'static str,
        ban: Option<Ban>,
        /// The key that `trust_key` would pin.
        new_key: Option<String>,
    }

    struct Ban {
        reason: String,
        /// In seconds since 1970.
        until: Option<u64>,
    }

    struct Mode {
        name: String,
        title: String,
        description: String,
        teams: u8,
        players_per_team: u8,
        computers: u8,
        squads: Vec<String>,
        /// This and the rest are null or empty on a server of the first release.
        #[schemars(with = "Option<GridName>")]
        grid: Option<Grid>,
        round_ms: Option<u32>,
        points: Option<u32>,
        maps: Vec<String>,
        /// Whether it starts with round 0.
        deployment: bool,
        /// Empty for a plain fight between equal teams.
        sides: Vec<ModeSide>,
        /// What a squad can be built from.
        classes: Vec<HireClass>,
        shop: Vec<Ware>,
        /// Null if it is the server's usual.
        planning_ms: Option<u32>,
        /// Whether rounds wait for players who are not connected.
        by_mail: bool,
        rated: bool,
        /// Whether it can have spectators.
        spectators: bool,
    }

    struct Squad {
        title: String,
        description: String,
        soldiers: Vec<Recruit>,
    }

    struct Recruit {
        name: String,
        stats: Stats,
        weapons: Vec<String>,
        gear: Vec<Supply>,
    }

    struct Supply {
        title: String,
        count: u16,
    }

    /// A queue or a private room.
    struct Waiting {
        mode: String,
        /// Null in a queue.
        code: Option<String>,
        players: Vec<Member>,
        owner: bool,
        /// In the room of a rematch, those who may yet come.
        invited: Option<Vec<String>>,
        /// Until the computer takes a queue's free seats.
        fills_in_ms: Option<u64>,
        /// By mail: the entry, which waits while he is away. `leave` puts it away, and `cancel` ends it.
        entry: Option<HexId>,
    }

    struct Member {
        name: String,
        team: Id,
        own: bool,
        /// Empty for one that he has built.
        squad: Option<String>,
        ready: bool,
        away: bool,
    }

    struct Offer {
        battle: HexId,
        /// Their names. With none, the offer is withdrawn.
        by: Vec<String>,
    }

    struct Ending {
        battle: HexId,
        reason: &'static str,
        text: String,
        winner: Option<Id>,
        /// A battle that he missed has no seed.
        #[serde(skip_serializing_if = "Option::is_none")]
        seed: Option<String>,
        /// Whether the seed is the one that was promised at the start.
        #[serde(skip_serializing_if = "Option::is_none")]
        seed_matches: Option<bool>,
        place: String,
        result: BattleResult,
        cause: &'static str,
        /// How it went, for people.
        summary: String,
        winners: Vec<String>,
        players: Vec<String>,
        squads: Vec<SquadReport>,
        rounds: Option<u32>,
        /// Empty if it had no objectives.
        scores: Vec<Score>,
        decided_by: Option<Decider>,
        while_away: bool,
        /// Whether its replay is kept: in the profile, or with a gateway by the client.
        replay: bool,
        /// Whom `rematch` would ask.
        rematch: Option<Opponents>,
    }

    struct PastEnding {
        /// The event that told of it.
        event: &'static str,
        #[serde(flatten)]
        ending: Ending,
    }

    struct SquadReport {
        name: String,
        team: Id,
        computer: bool,
        own: bool,
        departure: Option<&'static str>,
        soldiers: Vec<Survivor>,
        fallen: usize,
    }

    struct Survivor {
        name: String,
        /// 0 if he has fallen.
        health: u16,
    }

    struct KeptReplays {
        /// Newest first.
        replays: Vec<KeptReplay>,
        limit: usize,
    }

    struct KeptReplay {
        battle: HexId,
        /// In seconds since 1970.
        saved: u64,
        #[serde(flatten)]
        note: ReplayNote,
    }

    #[derive(Default, serde::Deserialize)]
    struct ReplayNote {
        /// Null for a damaged file.
        place: Option<String>,
        players: Vec<String>,
        result: Option<BattleResult>,
        summary: Option<String>,
        rounds: Option<u32>,
    }

    /// A gateway's reply to `open`.
    struct Opened {
        /// Keep it, and give it next time to be the same guest.
        secret: String,
    }
}
