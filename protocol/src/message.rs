//! The messages of a session.

use std::fmt;

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::{BattleId, KnownMap, Plan, Refusal, Seat, ServerTime, Story, Team, View, ViewUpdate};

messages! {
    /// What a client sends. `Login` comes first. An empty `mode` or `squad` means the default.
    pub enum ClientMessage {
        /// `instance` is drawn once per run of the client. With `resume` it is coming back by
        /// itself, and does not take over from another instance that has logged in since.
        1, max 8192 => Login { name: String, credential: Credential, instance: u64, resume: bool },
        2, max 512 => QuickMatch { mode: String, squad: String },
        3, max 512 => CreateRoom { mode: String, squad: String },
        4, max 512 => JoinRoom { code: String, squad: String, team: Option<Team> },
        /// Starts the sender's private room, with computer squads in its free seats.
        5, max 64 => StartRoom,
        /// Leaves a queue or a private room that has not started.
        6, max 64 => Cancel,
        /// Replaces the plan that stands. `serial` rises with each plan of a round, from 1.
        7, max 24576 => Plan { battle: BattleId, round: u32, serial: u32, ready: bool, plan: Plan },
        8, max 64 => Ready { battle: BattleId, round: u32, ready: bool },
        /// Gives up, and stays to watch.
        9, max 64 => Resign { battle: BattleId },
        /// Frees the seat. In a running battle it also resigns.
        10, max 64 => Leave { battle: BattleId },
        11, max 2048 => Chat { team_only: bool, text: String },
        /// Puts his character where it was left, making one if he has none. `Leave` logs it out.
        12, max 64 => EnterWorld,
        /// While travelling: replaces what his soldier is doing with the plan's one queue.
        13, max 4096 => Act { location: BattleId, plan: Plan },
    }
}

messages! {
    /// What a server sends.
    pub enum ServerMessage {
        /// The login was accepted. `Idle`, `Waiting` or `Joined` follows.
        1 => Welcome { account: String, modes: Vec<ModeInfo> },
        /// The player is in no queue and no room.
        2 => Idle,
        3 => Queued { mode: String },
        4 => Waiting { room: WaitingRoom },
        /// The player has, or is back in, his seat. `round` is the next one to be played.
        5 => Joined { briefing: Box<Briefing>, round: u32, view: View },
        /// On coming back: the last round played. The view already holds its outcome.
        6 => LastRound { round: u32, story: Story },
        /// On coming back: the plan that stands.
        7 => StandingPlan { round: u32, serial: u32, plan: Plan },
        8 => Phase { round: u32, phase: Phase, deadline: ServerTime },
        9 => PlanStands { round: u32, serial: u32 },
        10 => Readiness { round: u32, ready: Vec<Seat> },
        /// `serial` names the player's plan that was played, or is 0 if he had none.
        11 => RoundPlayed {
            round: u32,
            serial: u32,
            locked: ServerTime,
            story: Story,
            update: ViewUpdate
        },
        /// The SHA-256 of `seed` is the briefing's `seed_hash`. The replay follows.
        12 => Ended { outcome: Outcome, seed: [u8; 32] },
        13 => ReplayPart { last: bool, bytes: Vec<u8> },
        /// `request` is the refused message's kind, and `serial` a refused plan's, else 0.
        14 => Refused { request: u8, serial: u32, refusal: Refusal },
        15 => Chat { seat: Seat, team_only: bool, text: String },
        /// In a location, after `Joined` and whenever a battle starts or ends. Plans name the `fight`.
        16 => Scene { fight: Option<Fight>, round: u32, view: View },
        /// In a location: what happened while travelling, or between two rounds.
        17 => Passed { story: Story, update: ViewUpdate },
        /// Chat in a location, where a seat would say who a soldier is.
        18 => Said { name: String, text: String },
        /// From the host, to everyone.
        19 => Announcement { text: String },
        /// While `on`, no battle starts, and the server may soon restart.
        20 => Draining { on: bool },
        /// He is to log in at this `IP:PORT` of the same world, and ask again for what he wanted.
        /// If it is empty, his room is changing hands, and he is to try again in a moment.
        21 => Redirect { address: String },
    }
}

/// How a player proves who he is.
#[derive(Clone, PartialEq, Eq, Encode, Decode)]
pub enum Credential {
    /// A secret that the client derived for this server's key.
    Guest([u8; 32]),
    /// A JWT from the host's backend.
    Ticket(String),
}

impl Credential {
    /// A guest whose secret starts like this is a bot, whose account the host may purge.
    pub const BOT_MARK: [u8; 8] = *b"wego-bot";
}

// By hand, so that no log can show the secret.
impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Guest(_) => "Guest(..)",
            Self::Ticket(_) => "Ticket(..)",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct ModeInfo {
    pub name: String,
    pub teams: u8,
    pub players_per_team: u8,
    /// Seats that quick match gives to the computer at once.
    pub computers: u8,
    /// The first is the default.
    pub squads: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct PlayerInfo {
    pub seat: Seat,
    pub team: Team,
    pub name: String,
    pub computer: bool,
}

/// A private room that has not started.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct WaitingRoom {
    pub code: String,
    pub mode: String,
    /// In order of arrival. The first owns the room.
    pub players: Vec<PlayerInfo>,
    pub seat: Seat,
}

/// A battle in a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Fight {
    pub battle: BattleId,
    pub seed_hash: [u8; 32],
}

/// What stays the same for a player throughout a battle, or his stay in a location.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Briefing {
    pub battle: BattleId,
    /// In a location, `battle` and `mode` name it, and `players` and `seed_hash` are blank.
    pub location: bool,
    pub mode: String,
    pub seat: Seat,
    pub team: Team,
    pub players: Vec<PlayerInfo>,
    pub seed_hash: [u8; 32],
    /// Forecasts are exact only if the client's simulation has this version too.
    pub sim_version: u32,
    /// JSON, so that it can gain keys.
    pub rules: String,
    pub map: KnownMap,
}

codes! {
    /// What a battle is waiting for.
    pub struct Phase {
        1 => PLAYBACK, "playback", "players are watching the last round";
        2 => PLANNING, "planning", "players are planning";
    }
}

codes! {
    /// Why a battle ended.
    pub struct Ending {
        1 => LAST_TEAM, "last_team", "at most one team is left";
        2 => QUIET, "quiet", "too many rounds passed without damage";
        3 => ROUND_CAP, "round_cap", "the round cap was reached";
        4 => ABORTED, "aborted", "the server could not go on with the battle";
        5 => NO_RED, "no_red", "nobody RED is left";
        6 => NO_OPPONENT, "no_opponent", "no player is left with anyone to fight";
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    /// `None` is a draw.
    pub winner: Option<Team>,
}
