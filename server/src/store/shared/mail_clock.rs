//! The clock that deadlines by mail go by. Stopping it moves them all, however many there are.

use crate::store::sql::{Sql, values};

/// A shorter outage moves only the deadlines that it comes close to.
const LONG_OUTAGE_MS: u64 = 60_000;
/// It is written at one look in so many.
const LOOKS_PER_WRITE: u64 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    /// In milliseconds.
    pub(crate) played: u64,
    /// What it read when the last outage ended.
    pub(crate) outage_ended: u64,
}

/// Moves it on to `date_ms`. Servers call this every `look_ms`, so a longer silence was an outage.
/// One that knows of an outage says that it `was_interrupted`.
pub(crate) fn advance(
    sql: &mut dyn Sql,
    date_ms: u64,
    look_ms: u64,
    was_interrupted: bool,
) -> anyhow::Result<Reading> {
    let query = "SELECT played, read_ms, outage_ended, (SELECT min(due) FROM rooms WHERE due IS NOT NULL) FROM mail_clock";
    let row = &sql.query(query, &[])?[0];
    let (read_ms, has_matches) = (row.whole(1), row.maybe_whole(3).is_some());
    let date_ms = sql.shared_date()?.unwrap_or(date_ms);
    let write_ms = LOOKS_PER_WRITE * look_ms;

    // A date that has gone back was wrong then or is wrong now, and either way says nothing.
    let silence = date_ms.checked_sub(read_ms).unwrap_or(u64::MAX);
    let is_long = silence >= LONG_OUTAGE_MS.max(2 * write_ms);
    let played = row.whole(0) + if is_long { 0 } else { silence };
    let had_outage = has_matches && (was_interrupted || silence > 2 * write_ms);
    let outage_ended = if had_outage { played } else { row.whole(2) };
    if had_outage || silence >= write_ms {
        // If another server has written it meanwhile, that reading is as good.
        let query =
            "UPDATE mail_clock SET played = $1, read_ms = $2, outage_ended = $3 WHERE read_ms = $4";
        sql.query(query, values![played, date_ms, outage_ended, read_ms])?;
    }
    Ok(Reading { played, outage_ended })
}
