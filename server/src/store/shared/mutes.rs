//! Whom each player does not want to hear.

use crate::store::sql::{Sql, values};

pub(crate) const MAX_MUTES: usize = 200;

/// Each account, with what he was called when he was muted.
pub(crate) fn of(sql: &mut dyn Sql, account: &str) -> anyhow::Result<Vec<(String, String)>> {
    let rows = sql.query(
        "SELECT other, name FROM mutes WHERE account = $1 ORDER BY other",
        values![account],
    )?;
    Ok(rows.iter().map(|row| (row.text(0), row.text(1))).collect())
}

pub(crate) fn add(sql: &mut dyn Sql, account: &str, other: &str, name: &str) -> anyhow::Result<()> {
    let query = "INSERT INTO mutes VALUES ($1, $2, $3) ON CONFLICT (account, other) DO UPDATE SET name = $3";
    sql.query(query, values![account, other, name]).map(drop)
}

pub(crate) fn lift(sql: &mut dyn Sql, account: &str, name: &str) -> anyhow::Result<()> {
    sql.query("DELETE FROM mutes WHERE account = $1 AND name = $2", values![account, name])
        .map(drop)
}
