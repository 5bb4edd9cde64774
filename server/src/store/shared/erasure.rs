//! Takes a deleted account out of all that names it.

use wego_protocol::BattleId;

use super::history::{self, Details};
use super::{entries, mail, mentions, read_or_skip};
use crate::store::sql::{Sql, values};

/// What stands in the place of his name.
pub(crate) const DELETED_NAME: &str = "Deleted player";
const DELETED_ACCOUNT: &str = "deleted";

const HIS_ROWS: [&str; 7] = [
    "DELETE FROM result_players WHERE account = $1 RETURNING 1",
    "DELETE FROM mail_seats WHERE account = $1 RETURNING 1",
    "DELETE FROM ratings WHERE account = $1 RETURNING 1",
    "DELETE FROM notices WHERE account = $1 RETURNING 1",
    "DELETE FROM chat WHERE account = $1 RETURNING 1",
    "DELETE FROM mutes WHERE account = $1 OR other = $1 RETURNING 1",
    "DELETE FROM reports WHERE reporter = $1 OR accused = $1 RETURNING 1",
];

/// Says whether anything named him. His matches by mail are woken, find him gone, and put him out.
pub(in crate::store) fn erase(sql: &mut dyn Sql, account: &str) -> anyhow::Result<bool> {
    let mut was_named = entries::withdraw_all(sql, account)?;
    let query =
        "UPDATE rooms SET due = $2 WHERE id IN (SELECT id FROM mail_seats WHERE account = $1)";
    sql.query(query, values![account, mail::DUE_FOR_DELETION])?;

    let query = "SELECT battle, players, details FROM results
                 WHERE battle IN (SELECT battle FROM result_players WHERE account = $1) FOR UPDATE";
    for row in sql.query(query, values![account])? {
        let mut players: Vec<_> = read_or_skip("results", row.maybe_text(1)).unwrap_or_default();
        let mut details = read_or_skip("results", row.maybe_text(2));
        blank_out(sql, row.battle(0), (&mut players, &mut details), |other| other == account)?;
        history::rewrite(sql, row.battle(0), &players, &details)?;
    }

    mentions::erase(sql, account)?;
    for query in HIS_ROWS {
        was_named |= !sql.query(query, values![account])?.is_empty();
    }
    Ok(was_named)
}

/// The others keep their result. Its replay has his name, and must go.
pub(super) fn blank_out(
    sql: &mut dyn Sql,
    battle: BattleId,
    (players, details): (&mut [(String, u32)], &mut Option<Details>),
    is_deleted: impl Fn(&str) -> bool,
) -> anyhow::Result<()> {
    for (account, _) in players.iter_mut().filter(|(account, _)| is_deleted(account)) {
        *account = DELETED_ACCOUNT.into();
    }
    for seat in details.iter_mut().flat_map(|details| &mut details.seats) {
        if seat.account.take_if(|account| is_deleted(account)).is_some() {
            (seat.name, seat.rating) = (DELETED_NAME.into(), None);
        }
    }
    sql.query("INSERT INTO unwanted_replays VALUES ($1) ON CONFLICT DO NOTHING", values![battle])
        .map(drop)
}

/// Some of those whose rooms have closed, so that nothing will write them again.
pub(crate) fn unwanted_replays(sql: &mut dyn Sql, limit: u32) -> anyhow::Result<Vec<BattleId>> {
    let query = "SELECT battle FROM unwanted_replays WHERE NOT EXISTS (SELECT 1 FROM rooms WHERE id = battle) LIMIT $1";
    Ok(sql.query(query, values![limit])?.iter().map(|row| row.battle(0)).collect())
}

pub(crate) fn note_replays_deleted(sql: &mut dyn Sql, battles: &[BattleId]) -> anyhow::Result<()> {
    let query = "DELETE FROM unwanted_replays WHERE battle = $1";
    battles.iter().try_for_each(|battle| sql.query(query, values![*battle]).map(drop))
}

/// Every room writes its players' accounts as they come, so one that is missing has been deleted.
pub(crate) fn is_deleted(sql: &mut dyn Sql, account: &str) -> anyhow::Result<bool> {
    Ok(sql.query("SELECT 1 FROM accounts WHERE id = $1", values![account])?.is_empty())
}
