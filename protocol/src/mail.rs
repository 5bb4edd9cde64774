//! Matches by mail, which wait for players who are not connected.

use bitcode::{Decode, Encode};

use crate::{BattleId, PlayerInfo, Seat};

/// How many matches by mail an account can have, those that have yet to start included.
pub const MAX_MATCHES: usize = 50;

/// One of a player's matches by mail.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct MailMatch {
    /// What opens it.
    pub battle: BattleId,
    /// The name of its mode.
    pub mode: String,
    /// The name of its map.
    pub map: String,
    /// The receiver's own.
    pub seat: Seat,
    /// Everyone who has a seat.
    pub players: Vec<PlayerInfo>,
    /// The next round to be played.
    pub round: u32,
    /// Whether the round waits for the receiver.
    pub your_turn: bool,
    /// The other people who have not said that they are ready. It does not tell who is dead.
    pub not_ready: Vec<Seat>,
    /// When the round is played at the latest, in seconds since 1970. `None` once the match is over.
    pub deadline: Option<u64>,
}

/// A place in a queue, or a challenge, that waits for others to come.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct MailEntry {
    /// What opens it, and later the match that it leads to.
    pub id: BattleId,
    /// The name of its mode.
    pub mode: String,
    /// What others join a challenge by. A place in a queue has none.
    pub code: Option<String>,
    /// The names of those who are in it.
    pub players: Vec<String>,
    /// In seconds since 1970.
    pub since: u64,
}
