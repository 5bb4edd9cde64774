//! Past battles, and the ratings that come of them.

use bitcode::{Decode, Encode};

use crate::{BattleId, Outcome, PlayerInfo, Seat, Team};

codes! {
    /// What became of a seat.
    pub struct Fate {
        1 => WON, "won", "his side won";
        2 => WIPED_OUT, "wiped_out", "he lost all of his soldiers";
        3 => RESIGNED, "resigned", "he gave up";
        4 => FORFEITED, "forfeited", "he stayed away, or was put out";
        5 => NEVER_CAME, "never_came", "he never came";
        6 => COMPUTER, "computer", "the computer played it";
        7 => LOST, "lost", "another side won while he had soldiers left";
        8 => DREW, "drew", "nobody won";
        9 => UNDECIDED, "undecided", "the battle was called off";
    }
}

/// A battle that the receiver had a seat in.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct PastBattle {
    /// What its replay is fetched by.
    pub battle: BattleId,
    /// In seconds since 1970.
    pub finished: u64,
    /// The name of its mode, or of its location.
    pub place: String,
    /// Why it ended, and who won.
    pub outcome: Outcome,
    /// The receiver's side.
    pub team: Team,
    /// The rest is empty for a location's battle, and for one that the first release played.
    pub map: String,
    /// How many were played.
    pub rounds: u32,
    /// Each team's points, if it had objectives.
    pub scores: Vec<(Team, u32)>,
    /// The receiver's own.
    pub seat: Option<Seat>,
    /// In their order.
    pub seats: Vec<PastSeat>,
}

/// How one seat came out of a [`PastBattle`].
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct PastSeat {
    /// Who had it.
    pub player: PlayerInfo,
    /// The name of his squad, or the text of one that he built.
    pub squad: String,
    /// What became of him.
    pub fate: Fate,
    /// Enemies whom his soldiers killed.
    pub kills: u32,
    /// What they did to enemies, through armor.
    pub damage: u32,
    /// Before the battle and after it, if it was rated.
    pub rating: Option<(i32, i32)>,
}

/// A page of a rated mode's players, best first.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Leaderboard {
    /// The mode's name.
    pub mode: String,
    /// Those of this page.
    pub ranks: Vec<Rank>,
    /// The receiver's, once he has played a rated battle.
    pub own: Option<Rank>,
}

/// One player on a [`Leaderboard`].
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Rank {
    /// From 1. `None` is further down than the board goes.
    pub place: Option<u32>,
    /// What he was called in his last battle.
    pub name: String,
    /// A newcomer has 1,500.
    pub rating: i32,
    /// His rated battles.
    pub battles: u32,
    /// How many of them he won.
    pub wins: u32,
}

/// Keeps friends who queue together on one team, also on another server or after a restart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct PartyTag {
    /// Known only to them.
    pub key: u64,
    /// How many they are.
    pub size: u8,
}
