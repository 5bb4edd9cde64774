//! Deletes what has been kept for as long as the host wants it.

use super::entries;
use crate::settings::Keeping;
use crate::store::sql::{Sql, values};

/// Of each table, in one transaction, during which results wait.
const BATCH: u32 = 500;

/// `date` is in seconds since 1970. Says whether there is more. It needs a transaction.
pub(crate) fn sweep(sql: &mut dyn Sql, date: u64, keeping: Keeping) -> anyhow::Result<bool> {
    let ago = |days: u32| date.saturating_sub(u64::from(days) * 86_400);
    let results = if keeping.results_days == 0 { 0 } else { ago(keeping.results_days) };
    if results > 0 {
        sql.keep_cursors()?;
    }
    let mut has_more = false;
    let mut run = |sql: &mut dyn Sql, query: &'static str, before: u64| {
        sql.query(query, values![before, BATCH])
            .inspect(|rows| has_more |= rows.len() >= BATCH as usize)
    };
    let query = "DELETE FROM results WHERE battle IN (SELECT battle FROM results WHERE finished < $1 LIMIT $2) RETURNING battle";
    for row in run(sql, query, results)? {
        sql.query("DELETE FROM result_players WHERE battle = $1", values![row.battle(0)])?;
        // With no result, nothing would tell whom its replay names.
        sql.query(
            "INSERT INTO unwanted_replays VALUES ($1) ON CONFLICT DO NOTHING",
            values![row.battle(0)],
        )?;
    }
    let query = "SELECT id FROM entries WHERE since_ms < $1 LIMIT $2 FOR UPDATE";
    for row in run(sql, query, ago(keeping.entries_days) * 1000)? {
        entries::remove(sql, row.battle(0))?;
    }
    let by_age = [
        (
            "DELETE FROM notices WHERE (account, battle, date) IN
             (SELECT account, battle, date FROM notices WHERE date < $1 LIMIT $2) RETURNING 1",
            ago(keeping.notices_days),
        ),
        (
            "DELETE FROM reports WHERE (reporter, accused, battle) IN
             (SELECT reporter, accused, battle FROM reports WHERE date < $1 LIMIT $2) RETURNING 1",
            ago(keeping.reports_days),
        ),
        (
            "UPDATE chat SET reported = NULL WHERE (room, date_us) IN
             (SELECT room, date_us FROM chat WHERE reported < $1 LIMIT $2) RETURNING 1",
            ago(keeping.reports_days),
        ),
        (
            "DELETE FROM chat WHERE (room, date_us) IN
             (SELECT room, date_us FROM chat WHERE reported IS NULL AND date_us < $1 LIMIT $2) RETURNING 1",
            ago(keeping.chat_days) * 1_000_000,
        ),
    ];
    for (query, before) in by_age {
        run(sql, query, before)?;
    }
    Ok(has_more)
}
