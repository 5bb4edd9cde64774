//! What the backend is to tell players who are not there.

use serde::Serialize;
use wego_protocol::BattleId;

use super::hex;
use crate::store::sql::{Feed, Sql, values};

/// Dates are in seconds since 1970.
pub(crate) struct Notice {
    pub(crate) date: u64,
    pub(crate) account: String,
    pub(crate) battle: BattleId,
    pub(crate) mode: String,
    pub(crate) round: u32,
    /// That of his turn. With `None`, the match has ended.
    pub(crate) deadline: Option<u64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct KeptNotice {
    pub(crate) cursor: u64,
    pub(crate) date: u64,
    pub(crate) kind: String,
    pub(crate) account: String,
    pub(crate) battle: String,
    mode: String,
    pub(crate) round: u64,
    pub(crate) deadline: Option<u64>,
}

/// One for an account that has been deleted is left out.
pub(super) fn add(sql: &mut dyn Sql, notice: &Notice) -> anyhow::Result<()> {
    let Notice { date, account, battle, mode, round, deadline } = notice;
    let kind = if deadline.is_some() { "your_turn" } else { "ended" };
    sql.query(
        "INSERT INTO notices (date, kind, account, battle, mode, round, deadline)
         SELECT $1, $2, account, id, $5, $6, $7 FROM mail_seats WHERE account = $3 AND id = $4",
        values![*date, kind, account, *battle, mode, *round, *deadline],
    )?;
    Ok(())
}

/// It needs a transaction.
pub(crate) fn page(sql: &mut dyn Sql, after: u64, limit: u32) -> anyhow::Result<Vec<KeptNotice>> {
    sql.number(Feed::Notices, limit)?;
    let query = "SELECT number, date, kind, account, battle, mode, round, deadline FROM notices
                 WHERE number > $1 ORDER BY number LIMIT $2";
    let rows = sql.query(query, values![after, limit])?;
    let notices = rows.iter().map(|row| KeptNotice {
        cursor: row.whole(0),
        date: row.whole(1),
        kind: row.text(2),
        account: row.text(3),
        battle: hex(row.battle(4)),
        mode: row.text(5),
        round: row.whole(6),
        deadline: row.maybe_whole(7),
    });
    Ok(notices.collect())
}
