//! What a game is told.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Ending, Film, ListedBattle, Loss, Offer, PastBattle, Rank};
use crate::json::id::{HexId, Id};
use crate::json::written::Written;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
#[schemars(rename = "GameEvent")]
pub(in crate::json) enum Event {
    /// He is logged in.
    Connected { account: String },
    /// The session has ended. Unless it is `retrying`, nothing follows.
    Disconnected {
        #[serde(flatten)]
        loss: Box<Loss>,
        server: String,
        retrying: bool,
    },
    /// He is in no queue and no room.
    Idle,
    /// He is in a queue or a room, or that has changed.
    Waiting,
    /// He has his seat, is back in it, or has come to a location.
    Joined { place: String, same_simulation: bool },
    /// He has come to a location that is in battle, and waits to be let in.
    Joining { place: String },
    /// A location's battle has started or ended.
    Scene { in_battle: bool },
    /// `planning` or `playback` has begun.
    Phase { round: u32, phase: &'static str },
    /// The server holds his latest plan.
    PlanStands { round: u32 },
    /// Someone has become ready, or is no longer.
    Readiness,
    /// A round has been played.
    RoundPlayed { round: u32, film: Written<Film> },
    /// A round was played while he was away. In a match by mail there can be several, oldest first.
    RoundMissed { round: u32, film: Written<Film> },
    /// Time has passed in a location.
    Passed { film: Written<Film> },
    /// Someone has dropped, is back or is out.
    Roll { text: String },
    /// The battle is over.
    Ended {
        #[serde(flatten)]
        ending: Box<Ending>,
        /// The replay's file in base64. Null if it is over 16 MB.
        replay_file: Option<String>,
    },
    /// A battle ended while he was away.
    Missed {
        #[serde(flatten)]
        ending: Box<Ending>,
    },
    /// Others wait to play the last battle again.
    Rematch {
        #[serde(flatten)]
        offer: Offer,
    },
    /// The server has refused what was sent.
    Refused {
        reason: &'static str,
        text: String,
        soldier: Option<Id>,
        order: Option<u8>,
        /// The command, if it asks for a list or a replay, opens a match, watches, mutes or reports.
        question: Option<&'static str>,
    },
    /// A player has spoken.
    Chat { name: String, text: String, team_only: bool },
    /// The host has spoken.
    Announcement { text: String },
    /// The server is about to restart, or is no longer.
    Draining { on: bool },
    /// The map of the world can be asked for.
    Atlas,
    /// Those in his location have changed.
    Company,
    /// There is a report of his death.
    Died,
    /// His corpses have changed.
    Corpses,
    /// His matches by mail, or his entries, have changed.
    Matches,
    /// A page of the battles that he may watch, newest first.
    Battles { battles: Vec<ListedBattle> },
    /// Who of his side allows spectators has changed.
    Watchable,
    /// A page of his past battles, newest first.
    History { results: Vec<PastBattle> },
    /// The replay that he asked for. It is in his profile too, if he has one.
    ReplayFetched {
        battle: HexId,
        /// In base64.
        replay_file: Option<String>,
    },
    /// A page of a leaderboard, with his own rank if he has one.
    Leaderboard { mode: String, ranks: Vec<Rank>, own: Option<Rank> },
    /// Whom he has muted has changed.
    Muted,
    /// His report of this player is with the host.
    Reported { name: String },
}
