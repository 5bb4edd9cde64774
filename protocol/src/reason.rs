//! Why something was refused, skipped or ended.

use std::fmt;

use bitcode::{Decode, Encode};

use crate::{DecodeError, SoldierId};

codes! {
    /// Why a request was refused, or an order not carried out.
    pub struct Reason {
        1 => MALFORMED, "malformed", "the message is malformed";
        2 => TOO_LARGE, "too_large", "it is over a size limit";
        3 => UNKNOWN_KIND, "unknown_kind", "the server does not know this kind of message or order";
        4 => TOO_FAST, "too_fast", "too many requests; try again shortly";
        5 => BUSY, "busy", "the server has no room for this just now";
        6 => BAD_TEXT, "bad_text", "the text is blank, too long or has control characters";
        7 => UNKNOWN_MODE, "unknown_mode", "there is no such mode";
        8 => UNKNOWN_SQUAD, "unknown_squad", "the mode offers no such squad";
        9 => UNKNOWN_ROOM, "unknown_room", "no room has this code";
        10 => TEAM_FULL, "team_full", "that team has no free seat";
        11 => NOT_OWNER, "not_owner", "only the room's owner can start it";
        12 => ALREADY_SEATED, "already_seated", "the player already has a seat or a place in a queue";
        13 => NOT_SEATED, "not_seated", "the player is not in that battle";
        14 => WRONG_ROUND, "wrong_round", "it is for another round";
        15 => NOT_PLANNING, "not_planning", "planning is not open";
        16 => STALE_PLAN, "stale_plan", "a later plan already stands";
        17 => NOT_YOURS, "not_yours", "the player commands no such living soldier";
        18 => OFF_MAP, "off_map", "the cell is off the map";
        19 => NO_ROUTE, "no_route", "no known route leads there";
        20 => SEARCH_BUDGET, "search_budget", "the plan's routes take too much searching";
        21 => NOT_IN_RULES, "not_in_rules", "these rules have no such order, posture or facing";
        22 => AFTER_WATCH, "after_watch", "a watch or an exit must be the last order";
        23 => SECOND_LONG_ROUTE, "second_long_route", "a queue can hold only one long route";
        24 => TARGET_UNSEEN, "target_unseen", "no such enemy is in sight";
        25 => NO_LINE, "no_line", "an obstacle is in the way";
        26 => OUT_OF_RANGE, "out_of_range", "it is too far away";
        27 => NO_WEAPON, "no_weapon", "there is no weapon for this";
        28 => NO_SUCH_MODE, "no_such_mode", "the weapon lacks this fire mode";
        29 => NO_AMMUNITION, "no_ammunition", "there is not enough ammunition";
        30 => BROKEN, "broken", "the weapon is worn out";
        31 => ALREADY_LOADED, "already_loaded", "the magazine is full";
        32 => ITEM_GONE, "item_gone", "the item is not there";
        33 => WRONG_SLOT, "wrong_slot", "the item does not belong in that slot";
        34 => INVENTORY_FULL, "inventory_full", "the inventory is full";
        35 => CLOSED, "closed", "the container is closed";
        36 => OUT_OF_TIME, "out_of_time", "it does not fit in the round";
        37 => OUT_OF_POINTS, "out_of_points", "too few action points are left";
        38 => TARGET_LOST, "target_lost", "the target was lost";
        39 => WAY_TAKEN, "way_taken", "another soldier is in the way";
        40 => OBSTACLE, "obstacle", "an unexpected obstacle is in the way";
        41 => PINNED, "pinned", "he was hit from overwatch";
        42 => HURT, "hurt", "he was hurt";
        43 => ENEMY_SIGHTED, "enemy_sighted", "a new enemy came into sight";
        44 => OFFLINE, "offline", "there is no connection just now";
        45 => PEACEFUL, "peaceful", "nobody can attack in a city";
        46 => NO_EXIT, "no_exit", "there is no exit on that cell";
        47 => LOCATION_FULL, "location_full", "the location is full";
        48 => IN_BATTLE, "in_battle", "the location is in battle, so orders go in a plan";
        49 => NO_WORLD, "no_world", "this server has no world";
        50 => MUTED, "muted", "the host has muted this account";
        51 => SET_ASIDE, "set_aside", "its stored data is damaged, and waits for the host";
        52 => IDLE, "idle", "the player did nothing for too long, and others need his place";
        53 => TRUCE, "truce", "the player made a battle drag, and may not start another yet";
        54 => UNHURT, "unhurt", "he is not hurt";
        55 => BOUND, "bound", "a bound item stays with its owner";
        56 => PILE_FULL, "pile_full", "no more fits on the ground here";
        57 => NOTHING_TO_MERGE, "nothing_to_merge", "no other box can take these cartridges";
        58 => NO_DOOR, "no_door", "there is no door on that cell";
        59 => DOORWAY_TAKEN, "doorway_taken", "somebody is in the doorway";
        60 => NO_COMRADE, "no_comrade", "there is no such living comrade";
        61 => DEPLOYING, "deploying", "soldiers are being deployed, and can do nothing else yet";
        62 => OUTSIDE_ZONE, "outside_zone", "nobody of this side can be deployed there now";
        63 => OVER_BUDGET, "over_budget", "the squad costs more than the mode allows";
        64 => NOT_FOR_SALE, "not_for_sale", "the mode offers no such class or item";
        65 => UNKNOWN_BATTLE, "unknown_battle", "there is no such battle, or it is not the player's to open";
        66 => TOO_MANY_MATCHES, "too_many_matches", "the account has as many matches by mail as it can";
        67 => NO_SPECTATORS, "no_spectators", "the mode does not let this player watch that";
        68 => NO_LEAVE, "no_leave", "that side has not given leave to watch it";
        69 => OWN_BATTLE, "own_battle", "nobody can watch a battle in which he has a seat";
        70 => WATCHING, "watching", "a spectator can only watch";
        71 => UNKNOWN_PLAYER, "unknown_player", "no other person there has this name";
        72 => NO_REPLAY, "no_replay", "that replay is no longer kept";
        73 => NOT_RATED, "not_rated", "the mode has no ratings";
        74 => OLD_CLIENT, "old_client", "someone's client is too old for this";

    }
}

impl std::error::Error for Reason {}

impl From<DecodeError> for Reason {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Malformed => Self::MALFORMED,
            DecodeError::TooLarge => Self::TOO_LARGE,
            DecodeError::UnknownKind(_) => Self::UNKNOWN_KIND,
        }
    }
}

codes! {
    /// Why a session was refused or ended.
    pub struct Farewell {
        1 => QUIT, "quit", "the client said goodbye";
        2 => TIMED_OUT, "timed_out", "nothing came through for too long";
        3 => FULL, "full", "the server is full";
        4 => ADDRESS_FULL, "address_full", "this address has too many sessions";
        5 => WRONG_VERSION, "wrong_version", "client and server share no version";
        6 => BAD_TICKET, "bad_ticket", "the ticket is invalid or has expired";
        7 => NO_GUESTS, "no_guests", "this server admits no guests";
        8 => BAD_LOGIN, "bad_login", "the login is malformed or its name is not allowed";
        9 => REPLACED, "replaced", "the account logged in somewhere else";
        10 => KICKED, "kicked", "the server kicked the player";
        11 => SHUTTING_DOWN, "shutting_down", "the server is shutting down";
        12 => BACKLOG, "backlog", "the client does not read what it is sent";
        13 => BAD_STREAM, "bad_stream", "the peer broke the session's framing or size limit";
        14 => WRONG_KEY, "wrong_key", "the server's key is not the pinned one";
        15 => FORGOTTEN, "forgotten", "the server no longer knows the session";
        16 => BUSY, "busy", "too many are connecting at once";
        17 => BANNED, "banned", "the host has banned this account";
    }
}

impl Farewell {
    /// Whether connecting again, unchanged, can succeed.
    pub fn is_passing(self) -> bool {
        matches!(
            self,
            Self::TIMED_OUT
                | Self::BUSY
                | Self::BACKLOG
                | Self::FULL
                | Self::ADDRESS_FULL
                | Self::SHUTTING_DOWN
                | Self::FORGOTTEN
        )
    }
}

/// A reason, with the order that it concerns if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Refusal {
    /// What is wrong.
    pub reason: Reason,
    /// Whose queue it concerns.
    pub soldier: Option<SoldierId>,
    /// The order's position in the soldier's queue, from 0.
    pub order: Option<u8>,
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self { reason, soldier: None, order: None }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(soldier) = self.soldier {
            write!(f, "soldier {soldier}: ")?;
        }
        if let Some(order) = self.order {
            write!(f, "order {}: ", u32::from(order) + 1)?;
        }
        self.reason.fmt(f)
    }
}

impl std::error::Error for Refusal {}
