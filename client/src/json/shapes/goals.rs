//! Objectives and scores, and the sides, classes and shop of a mode that has them.

use wego_protocol::{Area, Stats, Strength};

use crate::json::id::Id;

shapes! {
    /// An objective that his side may know of.
    struct Goal {
        /// Whose it is.
        team: Id,
        kind: String,
        /// One sentence for people.
        text: String,
        /// `fight`, `hold`, `reach`, `escort`, `kill`, `carry` or `survive`.
        task: &'static str,
        /// Where to be.
        areas: Vec<Area>,
        /// Whom to escort or kill.
        soldier: Option<Id>,
        /// The kind of item to carry.
        item: Option<String>,
        /// Where to look for that item or soldier.
        source: Option<Area>,
        /// What it has earned, if his side may know.
        points: Option<u32>,
        to_win: Option<u32>,
        /// The round after which it is achieved.
        last_round: Option<u32>,
    }

    struct Score {
        team: Id,
        points: u32,
    }

    /// The objective that ended a battle.
    struct Decider {
        team: Id,
        kind: String,
        text: String,
        /// If false, it was failed.
        achieved: bool,
    }

    /// One team of a mode.
    struct ModeSide {
        team: Id,
        /// Null if the host gave none.
        title: Option<String>,
        /// Seats that people can take.
        players: u8,
        /// Seats that are always the computer's.
        computers: u8,
        strength: Strength,
        squads: Vec<String>,
        /// What a built squad may cost. With 0, none can be built.
        budget: u32,
        max_soldiers: u8,
        /// A sentence for each that is no secret.
        objectives: Vec<String>,
    }

    /// A class that a built squad can hire from.
    struct HireClass {
        name: String,
        title: String,
        description: String,
        cost: u32,
        health: u16,
        sight: u16,
        /// In percent of the usual.
        pace: u16,
        stats: Stats,
        /// The titles of what he comes with.
        items: Vec<String>,
    }

    /// An item that can be bought for a soldier.
    struct Ware {
        name: String,
        title: String,
        /// Its table in the file of items, such as `weapons`.
        table: String,
        cost: u32,
    }
}
