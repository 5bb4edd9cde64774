//! The results of battles: writing each once, and finding an account's.

use serde::{Deserialize, Serialize};
use wego_protocol::ladder::Fate;
use wego_protocol::{BattleId, Outcome, Scoreboard, Seat, Team};

use super::{erasure, hex, ratings, read_or_skip};
use crate::store::sql::{Row, Sql, list, values};
use crate::store::{FinishedBattle, Scores};

#[derive(Clone)]
pub(crate) struct BattleResult {
    pub(crate) battle: BattleId,
    /// In milliseconds since 1970.
    pub(crate) finished_ms: u64,
    /// A mode, or a location.
    pub(crate) place: String,
    pub(crate) outcome: Outcome,
    /// Accounts and their teams.
    pub(crate) players: Vec<(String, u32)>,
    pub(crate) scoreboard: Scoreboard,
    pub(crate) details: Option<Details>,
}

/// What the result of an arena adds.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Details {
    pub(crate) map: String,
    pub(crate) rounds: u32,
    /// The backend's, if that arranged it.
    pub(crate) key: Option<String>,
    pub(crate) rated: bool,
    pub(crate) seats: Vec<SeatResult>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SeatResult {
    pub(crate) seat: Seat,
    pub(crate) team: Team,
    /// `None` for the computer, and once it is deleted.
    pub(crate) account: Option<String>,
    pub(crate) name: String,
    pub(crate) squad: String,
    pub(crate) fate: Fate,
    pub(crate) soldiers: u32,
    pub(crate) survivors: u32,
    pub(crate) kills: u32,
    pub(crate) damage: u32,
    /// The store fills it in.
    pub(crate) rating: Option<RatingChange>,
}

impl SeatResult {
    pub(crate) fn is_the_computers(&self) -> bool {
        self.fate == Fate::COMPUTER
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RatingChange {
    pub(crate) before: i32,
    pub(crate) after: i32,
}

/// Does nothing if the battle has a result already, so no rating changes twice.
pub(in crate::store) fn write(sql: &mut dyn Sql, result: &BattleResult) -> anyhow::Result<()> {
    let BattleResult { battle, finished_ms, place, outcome, scoreboard, .. } = result;
    let (mut players, mut details) = (result.players.clone(), result.details.clone());
    // An ending that this version does not know keeps its number.
    let (ending, winner) =
        (format!("{:?}", outcome.ending), outcome.winner.map(|it| u64::from(it.0)));
    let scoreboard =
        (!scoreboard.scores.is_empty()).then(|| serde_json::json!(scoreboard).to_string());
    let (written_players, written_details) = documents(&players, &details);
    let added = sql.query(
        "INSERT INTO results (battle, finished, place, ending, winner, players, scoreboard, details)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING 1",
        values![*battle, finished_ms / 1000, place, &ending, winner, &written_players, scoreboard.as_deref(), written_details.as_deref()],
    )?;
    if added.is_empty() {
        return Ok(());
    }

    // Those who are left out have been deleted.
    let kept = sql.query(
        "INSERT INTO result_players SELECT id, $1, $2 FROM accounts WHERE id IN (SELECT value FROM each_of($3))
         ON CONFLICT DO NOTHING RETURNING account",
        values![*finished_ms, *battle, &list(players.iter().map(|(account, _)| account))],
    )?;
    let is_deleted = |account: &str| kept.iter().all(|row| row.maybe_text(0) != Some(account));
    let has_deleted = players.iter().any(|(account, _)| is_deleted(account));
    if has_deleted {
        erasure::blank_out(sql, *battle, (&mut players, &mut details), is_deleted)?;
        // His rating has gone with him, so there is nothing to rate the others against.
        details.iter_mut().for_each(|details| details.rated = false);
    }
    let rated = details.as_mut().filter(|details| details.rated);
    match rated {
        Some(details) => ratings::apply(sql, place, outcome.winner, &mut details.seats)?,
        None if !has_deleted => return Ok(()),
        None => {}
    }
    rewrite(sql, *battle, &players, &details)
}

fn documents(players: &[(String, u32)], details: &Option<Details>) -> (String, Option<String>) {
    let details = details.as_ref().map(|details| serde_json::json!(details).to_string());
    (serde_json::json!(players).to_string(), details)
}

pub(super) fn rewrite(
    sql: &mut dyn Sql,
    battle: BattleId,
    players: &[(String, u32)],
    details: &Option<Details>,
) -> anyhow::Result<()> {
    let (players, details) = documents(players, details);
    let query = "UPDATE results SET players = $2, details = $3 WHERE battle = $1";
    sql.query(query, values![battle, &players, details.as_deref()]).map(drop)
}

/// Newest first, from the one after `before`. They have no cursors.
pub(crate) fn of_account(
    sql: &mut dyn Sql,
    account: &str,
    before: Option<BattleId>,
    limit: u32,
) -> anyhow::Result<Vec<FinishedBattle>> {
    let (date, battle) = match before {
        Some(battle) => (finished_ms(sql, account, battle)?.unwrap_or_default(), battle),
        None => (u64::MAX, BattleId(0)),
    };
    let query =
        "SELECT results.battle, finished, place, ending, winner, players, scoreboard, details
                 FROM result_players JOIN results ON results.battle = result_players.battle
                 WHERE account = $1 AND (finished_ms, result_players.battle) < ($2, $3)
                 ORDER BY finished_ms DESC, result_players.battle DESC LIMIT $4";
    Ok(sql.query(query, values![account, date, battle, limit])?.iter().filter_map(read).collect())
}

/// `None` unless he had a seat in it.
pub(crate) fn finished_ms(
    sql: &mut dyn Sql,
    account: &str,
    battle: BattleId,
) -> anyhow::Result<Option<u64>> {
    let query = "SELECT finished_ms FROM result_players WHERE battle = $1 AND account = $2";
    Ok(sql.query(query, values![battle, account])?.first().map(|row| row.whole(0)))
}

pub(crate) fn details(sql: &mut dyn Sql, battle: BattleId) -> anyhow::Result<Option<Details>> {
    let rows = sql.query("SELECT details FROM results WHERE battle = $1", values![battle])?;
    Ok(rows.first().and_then(|row| read_or_skip("results", row.maybe_text(0))))
}

fn read(row: &Row) -> Option<FinishedBattle> {
    Some(FinishedBattle {
        cursor: 0,
        battle: hex(row.battle(0)),
        finished: row.whole(1),
        place: row.text(2),
        ending: row.text(3),
        winner: row.maybe_whole(4).map(|team| team as u32),
        players: read_or_skip("results", row.maybe_text(5))?,
        scores: read_or_skip::<Scoreboard>("results", row.maybe_text(6)).map(Scores::from),
        details: read_or_skip("results", row.maybe_text(7)),
    })
}
