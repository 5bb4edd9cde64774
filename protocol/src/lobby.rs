//! What a player is told before and after a battle.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::{BattleId, Outcome, PlayerInfo, Seat, Stats, Strength};

/// What can be played on a server, described for people.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Guide {
    /// Each mode.
    pub modes: Vec<ModeGuide>,
    /// Each squad that a mode offers.
    pub squads: Vec<SquadGuide>,
    /// Whether there is a world to enter.
    pub has_world: bool,
}

/// A mode, beyond its [`ModeInfo`](crate::ModeInfo).
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct ModeGuide {
    /// What a request for a seat calls it.
    pub name: String,
    /// What people call it. Empty if the host gave none.
    pub title: String,
    /// Empty if the host gave none.
    pub description: String,
    /// Whether its cells are hexes.
    pub hexes: bool,
    /// The length of a round.
    pub round_ms: u32,
    /// Each soldier's action points in a round, if those limit a plan.
    pub points: Option<u32>,
    /// The names of the maps that it is played on.
    pub maps: Vec<String>,
}

/// On what terms a mode is played.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct ModeTerms {
    /// The mode's name.
    pub mode: String,
    /// How long a round may be planned.
    pub planning_ms: u32,
    /// Whether rounds wait for players who are not connected.
    pub by_mail: bool,
    /// Whether its quick matches change ratings.
    pub rated: bool,
    /// Whether it can have spectators.
    pub spectators: bool,
}

/// What a mode has beyond a fight between equal teams.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct SidesGuide {
    /// The mode's name.
    pub mode: String,
    /// Whether soldiers are deployed before the first round.
    pub deployment: bool,
    /// In the order of the teams.
    pub sides: Vec<SideGuide>,
    /// The classes that a squad can be built from.
    pub classes: Vec<ClassGuide>,
    /// The items that can be bought for it.
    pub shop: Vec<Ware>,
}

/// One team of a mode.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct SideGuide {
    /// What people call it. Empty if the host gave none.
    pub title: String,
    /// Seats that people can take.
    pub players: u8,
    /// Seats that are always the computer's.
    pub computers: u8,
    /// How well the computer plays it.
    pub strength: Strength,
    /// The squads to choose from. The first is the default.
    pub squads: Vec<String>,
    /// What a built squad may cost. With 0, none can be built.
    pub budget: u32,
    /// How many soldiers it may have.
    pub max_soldiers: u8,
    /// A sentence for each of its objectives that is no secret.
    pub objectives: Vec<String>,
}

/// A class that soldiers can be hired from.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct ClassGuide {
    /// What a built squad calls it.
    pub name: String,
    /// What people call it.
    pub title: String,
    /// Empty if the host gave none.
    pub description: String,
    /// The price of one soldier.
    pub cost: u32,
    /// His full health.
    pub health: u16,
    /// How many cells he sees.
    pub sight: u16,
    /// His speed, in percent of the usual.
    pub pace: u16,
    /// His Agility and Endurance.
    pub stats: Stats,
    /// What people call the items that he comes with, apart from ammunition.
    pub items: Vec<String>,
}

/// An item that can be bought for a soldier. A weapon comes with its ammunition.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Ware {
    /// What a built squad calls it.
    pub name: String,
    /// What people call it.
    pub title: String,
    /// The catalog's table that has it, such as `weapons` or `armor`.
    pub table: String,
    /// Its price.
    pub cost: u32,
}

/// A squad that a player can bring.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct SquadGuide {
    /// What a request for a seat calls it.
    pub name: String,
    /// What people call it. Empty if the host gave none.
    pub title: String,
    /// Empty if the host gave none.
    pub description: String,
    /// Its members.
    pub soldiers: Vec<SoldierGuide>,
}

/// A member of a squad.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct SoldierGuide {
    /// As in battle.
    pub name: String,
    /// His Agility and Endurance.
    pub stats: Stats,
    /// What people call his weapons. The first is in his hand.
    pub weapons: Vec<String>,
    /// Likewise all else that he carries, apart from ammunition, each with how many he has.
    pub gear: Vec<(String, u16)>,
}

/// What one member of a private room has chosen.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Pick {
    /// His place in the room.
    pub seat: Seat,
    /// The name of his squad. It is empty for one that he has built.
    pub squad: String,
    /// False while he is still choosing.
    pub ready: bool,
    /// Whether his connection is lost.
    pub away: bool,
}

codes! {
    /// Why a player is out of a battle that was still running.
    pub struct Departure {
        1 => RESIGNED, "resigned", "he resigned";
        2 => LEFT, "left", "he left the battle";
        3 => AWAY, "away", "he was away for too long";
        4 => KICKED, "kicked", "the host put him out";
        5 => IDLE, "idle", "he let a battle with no timer stand for too long";
        6 => NO_SHOW, "no_show", "he never came";
    }
}

/// Which of an arena's people are not playing. It says nothing of their soldiers: one whose squad
/// has fallen is listed like any other, when he goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Roll {
    /// Those whose connection is lost, and who are expected back.
    pub away: Vec<Seat>,
    /// Those who will give no more orders.
    pub out: Vec<(Seat, Departure)>,
}

/// How each squad came out of an arena.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Report {
    /// How many rounds were played.
    pub rounds: u32,
    /// The player whose going ended the battle, if it was not fought out.
    pub conceded_by: Option<Seat>,
    /// In the order of their seats.
    pub squads: Vec<SquadReport>,
}

/// One player's squad, at the battle's end or at his departure.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct SquadReport {
    /// Whose it is.
    pub seat: Seat,
    /// Set if he went while he still had soldiers.
    pub departure: Option<Departure>,
    /// Each soldier's name and health, which is 0 if he fell.
    pub soldiers: Vec<(String, u16)>,
}

/// An arena's battle that is over, as one of its players is told of it.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Debrief {
    /// The arena's id.
    pub battle: BattleId,
    /// The name of its mode.
    pub mode: String,
    /// The receiver's own.
    pub seat: Seat,
    /// Everyone who had a seat.
    pub players: Vec<PlayerInfo>,
    /// Why it ended, and who won.
    pub outcome: Outcome,
    /// It has no squads if the server is too old to report, or the battle was aborted.
    pub report: Report,
}

/// Why an account may not log in.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Ban {
    /// In the host's words. It may be empty.
    pub reason: String,
    /// In seconds since 1970. `None` is for ever.
    pub until: Option<u64>,
}
