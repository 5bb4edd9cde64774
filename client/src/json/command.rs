//! The commands of a game, as they are written.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use wego_protocol::Strength;

use super::id::{HexId, Id};

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Command {
    /// Does nothing.
    State,
    /// Logs in anew.
    Reconnect { name: Option<String> },
    /// Replaces the ticket for later logins.
    SetTicket {
        #[serde(default)]
        ticket: String,
    },
    /// Joins a mode's queue. `team` is the side that he would rather be on.
    QuickMatch { mode: Option<String>, squad: Option<String>, team: Option<Id> },
    /// Opens a private room.
    CreateRoom { mode: Option<String>, squad: Option<String> },
    /// Takes a seat in a private room. If he is not `ready`, a full room waits for his `choose`.
    JoinRoom { code: String, squad: Option<String>, team: Option<Id>, ready: Option<bool> },
    /// Changes his team, squad or readiness in a private room.
    Choose { team: Option<Id>, squad: Option<String>, ready: Option<bool> },
    /// Starts a battle at once.
    PlayComputer {
        mode: Option<String>,
        squad: Option<String>,
        timer: Option<bool>,
        team: Option<Id>,
        strength: Option<Strength>,
    },
    /// Plays his last battle again, or takes up an offer.
    Rematch { squad: Option<String> },
    /// Lists the replays in his profile.
    Replays,
    /// Opens a replay: that of a `battle` in his profile, one in base64, or one at a `path`.
    OpenReplay { battle: Option<HexId>, replay_file: Option<String>, path: Option<PathBuf> },
    /// Closes it.
    CloseReplay,
    /// Pins the connection's `new_key`, and reconnects.
    TrustKey { key: String },
    /// Starts his private room, with the computer in its free seats.
    StartRoom,
    /// Leaves a queue or a private room.
    Cancel,
    /// Puts his character where it was left.
    EnterWorld,
    /// Asks for the map of the world.
    Atlas,
    /// Asks for the round in which he last died.
    FatalRound,
    /// Says that he has seen the report of his death.
    DismissDeath,
    /// Gives up, and stays to watch.
    Resign,
    /// Leaves the battle or the world. An ending, a match by mail or an entry is only put away.
    Leave,
    /// Speaks to the others in his arena or location.
    Chat { text: String, team_only: Option<bool> },
    /// Lists his matches by mail, as the state has them.
    Matches,
    /// Switches to one of his matches by mail, or to one of his entries.
    OpenMatch { battle: HexId },
    /// Takes all who are in his private room into its mode's queue, on one team.
    QueueParty,
    /// Asks for the event `battles`. `before` is the `began` of the last on the page before.
    Battles { mode: Option<String>, before: Option<u64> },
    /// Makes him a spectator of a team's view, or with none of the whole field.
    Watch { battle: HexId, team: Option<Id> },
    /// Gives his leave to watch his side's view, or takes it back.
    AllowWatching { on: bool },
    /// Asks for the event `history`. `battle` is the last on the page before.
    History { battle: Option<HexId> },
    /// Asks for the event `replay_fetched`, for a battle of his history.
    FetchReplay { battle: HexId },
    /// Asks for the event `leaderboard`, without the best `skip`.
    Leaderboard { mode: Option<String>, skip: Option<u32> },
    /// Stops a player's chat from reaching him, unless `on` is false. They met in `battle`, by default this or his last.
    Mute { name: String, on: Option<bool>, battle: Option<HexId> },
    /// Tells the host of a player whom he met in `battle`, by default this or his last.
    Report { name: String, reason: String, battle: Option<HexId> },
    /// Any other is a `BattleCommand`, or for the replay that is open.
    #[serde(other)]
    #[schemars(skip)]
    ForTheBattle,
}
