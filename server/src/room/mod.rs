//! Running battles. Rooms do no I/O: commands and the time go in, and outputs come out.

mod arena;
mod chair;
mod deploy;
mod requests;
mod shard;

pub(crate) use shard::Shard;

use std::sync::Arc;

use wego_protocol::net::{PeerId, Rate};
use wego_protocol::{BattleId, ClientMessage, PlayerInfo, Refusal, Seat, ServerMessage};
use wego_sim::Seed;

use crate::config::{Mode, RoundTimes, Settings, Squad};

/// What the lobby tells a room.
pub(crate) enum Command {
    Open(Box<Opening>),
    /// The player is back on this session, or is gone with `None`.
    Connect(Seat, Option<PeerId>),
    Leave(Seat),
    Message(Seat, ClientMessage),
    Abort,
}

pub(crate) struct Opening {
    pub(crate) mode: Arc<Mode>,
    pub(crate) seed: Seed,
    /// Picks the map and who starts where.
    pub(crate) lot: u64,
    /// In the order of their seats, from 0.
    pub(crate) entrants: Vec<Entrant>,
}

pub(crate) struct Entrant {
    pub(crate) info: PlayerInfo,
    pub(crate) squad: Arc<Squad>,
    pub(crate) peer: Option<PeerId>,
}

pub(crate) enum Output {
    Send(PeerId, Arc<[u8]>),
    /// It is saved before anything that follows it is sent.
    Replay(Arc<[u8]>),
    Closed,
}

/// Commands and outputs travel with the battle that they concern.
pub(crate) type Commands = Vec<(BattleId, Command)>;
pub(crate) type Outputs = Vec<(BattleId, Output)>;

#[derive(Clone, Copy)]
pub(crate) struct RoomSettings {
    pub(crate) times: RoundTimes,
    pub(crate) search_nodes: Rate,
}

impl RoomSettings {
    pub(crate) fn of(settings: &Settings) -> Self {
        Self { times: settings.round, search_nodes: settings.limits.search_nodes }
    }
}

/// The reply to a refused message, counted as it is made.
pub(crate) fn refusal(request: Result<&ClientMessage, u8>, refusal: Refusal) -> ServerMessage {
    metrics::counter!(crate::metrics::REFUSALS, "reason" => refusal.reason.label()).increment(1);
    let serial = match request {
        Ok(ClientMessage::Plan { serial, .. }) => *serial,
        _ => 0,
    };
    ServerMessage::Refused {
        request: request.map_or_else(|kind| kind, ClientMessage::kind),
        serial,
        refusal,
    }
}
