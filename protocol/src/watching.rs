//! Battles that can be watched.

use bitcode::{Decode, Encode};

use crate::{BattleId, PlayerInfo, Team};

/// A running battle that the receiver may watch.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct ListedBattle {
    /// What it is watched by.
    pub battle: BattleId,
    /// The name of its mode.
    pub mode: String,
    /// The name of its map.
    pub map: String,
    /// Everyone who has a seat.
    pub players: Vec<PlayerInfo>,
    /// In milliseconds since 1970. The next page is asked for by the last of these.
    pub began: u64,
    /// How many rounds late the whole field is shown, unless it is not.
    pub rounds_late: Option<u8>,
    /// The sides that have given leave to watch their view.
    pub open_sides: Vec<Team>,
}

/// What a spectator is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Vantage {
    /// What one side sees, as soon as it does.
    Side(Team),
    /// Every soldier, this many rounds late.
    Field(u8),
}
