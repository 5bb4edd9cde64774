//! Matches by mail, battles to watch, past battles and leaderboards.

use super::{BattleResult, Score};
use crate::json::id::{HexId, Id};

shapes! {
    /// His matches by mail.
    #[derive(Default, PartialEq)]
    struct MailMatches {
        /// Those in which it is his turn come first, and then the most urgent.
        matches: Vec<MailMatch>,
        /// Places in queues, and challenges, that wait for others.
        entries: Vec<MailEntry>,
    }

    #[derive(PartialEq)]
    struct MailMatch {
        battle: HexId,
        mode: String,
        map: String,
        players: Vec<Seated>,
        /// The next round to be played.
        round: u32,
        your_turn: bool,
        /// The names of the others who are not ready.
        waiting_for: Vec<String>,
        /// In seconds since 1970. Null once it is over.
        deadline: Option<u64>,
        /// It stays in the list until he has seen its end.
        over: bool,
    }

    #[derive(PartialEq)]
    struct MailEntry {
        /// `open_match` takes it too.
        battle: HexId,
        mode: String,
        /// Null in a queue.
        code: Option<String>,
        players: Vec<String>,
        /// In seconds since 1970.
        since: u64,
    }

    #[derive(PartialEq)]
    struct Seated {
        name: String,
        team: Id,
        computer: bool,
        own: bool,
    }

    /// One that he may watch.
    struct ListedBattle {
        battle: HexId,
        mode: String,
        map: String,
        players: Vec<Seated>,
        /// In milliseconds since 1970.
        began: u64,
        /// For the whole field. Null if that cannot be watched.
        rounds_late: Option<u8>,
        /// The teams whose view can be watched.
        open_sides: Vec<Id>,
    }

    /// What a spectator is shown. One of the two is null.
    struct Vantage {
        /// Whose view it is.
        team: Option<Id>,
        /// For the whole field, which is empty until its first round is that old.
        rounds_late: Option<u8>,
    }

    struct PastBattle {
        battle: HexId,
        /// In seconds since 1970.
        finished: u64,
        place: String,
        reason: &'static str,
        result: BattleResult,
        winner: Option<Id>,
        /// Null for a location's battle, and for one that the first release played.
        map: Option<String>,
        rounds: Option<u32>,
        scores: Vec<Score>,
        seats: Vec<PastSeat>,
    }

    struct PastSeat {
        #[serde(flatten)]
        player: Seated,
        squad: String,
        /// `won`, `lost`, `drew`, `wiped_out`, `resigned`, `forfeited`, `never_came`, `computer` or `undecided`.
        fate: &'static str,
        kills: u32,
        damage: u32,
        /// These two are null unless it was rated.
        rating_before: Option<i32>,
        rating_after: Option<i32>,
    }

    struct Rank {
        /// From 1. Null past 10,000.
        place: Option<u32>,
        name: String,
        rating: i32,
        battles: u32,
        wins: u32,
    }
}
