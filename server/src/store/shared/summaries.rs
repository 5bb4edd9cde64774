//! What can be told of a running arena without opening it.

use serde::{Deserialize, Serialize};
use wego_content::game::Spectators;
use wego_protocol::{BattleId, PlayerInfo, Seat, Team};

use super::read_or_skip;
use crate::store::sql::{Sql, values};

/// It follows from the room's state, and is written with that.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub(crate) mode: String,
    pub(crate) map: String,
    /// The backend's, if that arranged it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) key: Option<String>,
    /// Each with his account, which is empty for the computer and once it is deleted.
    pub(crate) seats: Vec<(PlayerInfo, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) watching: Option<Watching>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) turn: Option<Turn>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Watching {
    pub(crate) spectators: Spectators,
    pub(crate) rounds_late: Option<u8>,
    pub(crate) open_sides: Vec<Team>,
}

/// How a match by mail stands.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub(crate) round: u32,
    /// By the mail clock. `None` once it is over.
    pub(crate) deadline: Option<u64>,
    /// Those for whom the round waits. Each may know that only of himself: it tells who is dead.
    pub(crate) awaited: Vec<Seat>,
    pub(crate) not_ready: Vec<Seat>,
    /// Those who no longer have it in their lists.
    pub(crate) done: Vec<Seat>,
}

impl Summary {
    pub(crate) fn players(&self) -> Vec<PlayerInfo> {
        self.seats.iter().map(|(player, _)| player.clone()).collect()
    }

    pub(crate) fn is_over_by_mail(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.deadline.is_none())
    }

    pub(crate) fn seat_of(&self, account: &str) -> Option<Seat> {
        self.seats.iter().find(|(_, his)| his == account).map(|(player, _)| player.seat)
    }
}

/// `None` for a location, and for an arena that no server has written since the first release.
pub(crate) fn find(sql: &mut dyn Sql, room: BattleId) -> anyhow::Result<Option<Summary>> {
    let rows = sql.query("SELECT summary FROM rooms WHERE id = $1", values![room])?;
    Ok(rows.first().and_then(|row| read_or_skip("rooms", row.maybe_text(0))))
}

/// A mode's battles that can be watched, newest first, each with when it began.
pub(crate) fn listed(
    sql: &mut dyn Sql,
    mode: &str,
    before_ms: u64,
    limit: u32,
) -> anyhow::Result<Vec<(BattleId, u64, Summary)>> {
    let query = "SELECT id, opened, summary FROM rooms WHERE listed = $1 AND opened < $2 ORDER BY opened DESC LIMIT $3";
    let rows = sql.query(query, values![mode, before_ms, limit])?;
    let found = rows.iter().filter_map(|row| {
        Some((row.battle(0), row.whole(1), read_or_skip("rooms", row.maybe_text(2))?))
    });
    Ok(found.collect())
}
