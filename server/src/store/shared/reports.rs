//! What players have told the host of each other.

use serde::Serialize;
use wego_protocol::{BattleId, Team};

use super::{chat, hex};
use crate::store::sql::{Feed, Sql, values};

const LINES_BEFORE: u32 = 50;
const LINES_AFTER: u32 = 20;
const DAY: u64 = 86_400;
pub(crate) const MAX_REPORTS_A_DAY: u64 = 20;

pub(crate) struct Report<'a> {
    /// In seconds since 1970.
    pub(crate) date: u64,
    pub(crate) reporter: &'a str,
    pub(crate) accused: &'a str,
    /// What the accused was called.
    pub(crate) name: &'a str,
    pub(crate) battle: BattleId,
    pub(crate) reason: &'a str,
}

#[derive(Debug, Serialize)]
pub(crate) struct KeptReport {
    pub(crate) cursor: u64,
    pub(crate) date: u64,
    pub(crate) reporter: String,
    pub(crate) accused: String,
    name: String,
    pub(crate) battle: String,
    pub(crate) reason: String,
    pub(crate) chat: Vec<Said>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Said {
    date: u64,
    account: String,
    name: String,
    /// Set if only this team could hear it.
    team: Option<Team>,
    pub(crate) text: String,
}

fn end_of(second: u64) -> u64 {
    (second + 1) * 1_000_000
}

/// Says false if he has made too many. A second one of the same player and battle changes nothing.
pub(crate) fn add(sql: &mut dyn Sql, report: &Report<'_>) -> anyhow::Result<bool> {
    let Report { date, reporter, accused, name, battle, reason } = *report;
    let query = "SELECT count(*) FROM reports WHERE reporter = $1 AND date > $2";
    if sql.query(query, values![reporter, date.saturating_sub(DAY)])?[0].whole(0)
        >= MAX_REPORTS_A_DAY
    {
        return Ok(false);
    }
    let added = sql.query(
        "INSERT INTO reports (date, reporter, accused, name, battle, reason) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT DO NOTHING RETURNING 1",
        values![date, reporter, accused, name, battle, reason],
    )?;
    if let Some(first) =
        chat::before(sql, battle, end_of(date), LINES_BEFORE)?.first().filter(|_| !added.is_empty())
    {
        let query = "UPDATE chat SET reported = $1 WHERE room = $2 AND date_us >= $3";
        sql.query(query, values![date, battle, first.date_us])?;
    }
    Ok(true)
}

/// It needs a transaction.
pub(crate) fn page(sql: &mut dyn Sql, after: u64, limit: u32) -> anyhow::Result<Vec<KeptReport>> {
    sql.number(Feed::Reports, limit)?;
    let query = "SELECT number, date, reporter, accused, name, battle, reason FROM reports
                 WHERE number > $1 ORDER BY number LIMIT $2";
    let mut reports = Vec::new();
    for row in sql.query(query, values![after, limit])? {
        let (date, battle) = (row.whole(1), row.battle(5));
        let mut lines = chat::before(sql, battle, end_of(date), LINES_BEFORE)?;
        lines.extend(chat::since(sql, battle, end_of(date), LINES_AFTER)?);
        let said = |chat::Line { date_us, account, name, team, text, .. }| Said {
            date: date_us / 1_000_000,
            account: account.to_string(),
            name,
            team,
            text,
        };
        reports.push(KeptReport {
            cursor: row.whole(0),
            date,
            reporter: row.text(2),
            accused: row.text(3),
            name: row.text(4),
            battle: hex(battle),
            reason: row.text(6),
            chat: lines.into_iter().map(said).collect(),
        });
    }
    Ok(reports)
}
