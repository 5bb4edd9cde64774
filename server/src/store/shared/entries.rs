//! Places in queues by mail, and challenges. They wait here while their players are away.

use serde::{Deserialize, Serialize};
use wego_protocol::{BattleId, Strength, Team};

use super::read_or_skip;
use crate::store::sql::{Row, Sql, list, values};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// A challenge, which others can join by its code.
    Open,
    Queued,
    /// Any server may start its match.
    Ready,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) id: BattleId,
    /// It rises with each change, so that no match starts from an entry that has changed meanwhile.
    pub(crate) version: u64,
    pub(crate) stage: Stage,
    pub(crate) mode: String,
    pub(crate) code: Option<String>,
    pub(crate) since_ms: u64,
    pub(crate) company: Company,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Company {
    /// In order of arrival.
    pub(crate) members: Vec<Applicant>,
    /// How well he wants the computer to play.
    pub(crate) strength: Option<Strength>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Applicant {
    pub(crate) account: String,
    pub(crate) name: String,
    /// As he asked for it.
    pub(crate) squad: String,
    /// In a queue, the one that he would rather be on.
    pub(crate) team: Option<Team>,
    pub(crate) ready: bool,
    /// When he came.
    pub(crate) rating: i32,
}

impl Entry {
    /// A challenge is then open again.
    pub(crate) fn withdraw(&mut self, account: &str) {
        self.company.members.retain(|member| member.account != account);
        self.stage = if self.code.is_some() { Stage::Open } else { self.stage };
    }
}

impl Stage {
    fn label(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Queued => "queued",
            Self::Ready => "ready",
        }
    }
}

/// Selects what `read` takes.
macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT entries.id, version, stage, mode, code, since_ms, document FROM entries ",
            $rest
        )
    };
}

fn read(rows: Vec<Row>) -> Vec<Entry> {
    let entry = |row: &Row| {
        let stages = [Stage::Open, Stage::Queued, Stage::Ready];
        Some(Entry {
            id: row.battle(0),
            version: row.whole(1),
            stage: stages.into_iter().find(|stage| Some(stage.label()) == row.maybe_text(2))?,
            mode: row.text(3),
            code: row.maybe_text(4).map(str::to_owned),
            since_ms: row.whole(5),
            company: read_or_skip("entries", row.maybe_text(6))?,
        })
    };
    rows.iter().filter_map(entry).collect()
}

/// Nobody else can change it until this transaction ends.
pub(crate) fn lock(sql: &mut dyn Sql, id: BattleId) -> anyhow::Result<Option<Entry>> {
    Ok(read(sql.query(select!("WHERE id = $1 FOR UPDATE"), values![id])?).pop())
}

/// Likewise.
pub(crate) fn lock_by_code(sql: &mut dyn Sql, code: &str) -> anyhow::Result<Option<Entry>> {
    Ok(read(sql.query(select!("WHERE code = $1 FOR UPDATE"), values![code])?).pop())
}

pub(crate) fn of_account(sql: &mut dyn Sql, account: &str) -> anyhow::Result<Vec<Entry>> {
    let query = select!(
        "JOIN mail_seats ON mail_seats.id = entries.id WHERE account = $1 ORDER BY since_ms, entries.id"
    );
    Ok(read(sql.query(query, values![account])?))
}

/// Oldest first.
pub(crate) fn at_stage(
    sql: &mut dyn Sql,
    stage: Stage,
    mode: &str,
    limit: u32,
) -> anyhow::Result<Vec<Entry>> {
    let query = select!("WHERE stage = $1 AND mode = $2 ORDER BY since_ms LIMIT $3");
    Ok(read(sql.query(query, values![stage.label(), mode, limit])?))
}

/// Writes it as its next version. One with no members is removed.
pub(crate) fn save(sql: &mut dyn Sql, entry: &Entry) -> anyhow::Result<()> {
    let Entry { id, version, stage, mode, code, since_ms, company } = entry;
    if company.members.is_empty() {
        return remove(sql, *id);
    }
    sql.query("DELETE FROM mail_seats WHERE id = $1", values![*id])?;
    let document = serde_json::to_string(company)?;
    sql.query(
        "INSERT INTO entries VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (id) DO UPDATE SET version = $2, stage = $3, code = $5, since_ms = $6, document = $7",
        values![*id, version + 1, stage.label(), mode, code.as_deref(), *since_ms, &document],
    )?;
    let accounts = list(company.members.iter().map(|member| &member.account));
    let query = "INSERT INTO mail_seats SELECT value, CAST($1 AS bigint), $1, 0 FROM each_of($2)";
    sql.query(query, values![*id, &accounts]).map(drop)
}

/// Takes him out of all that he is in. Says whether there were any.
pub(crate) fn withdraw_all(sql: &mut dyn Sql, account: &str) -> anyhow::Result<bool> {
    let his = of_account(sql, account)?;
    for found in &his {
        if let Some(mut entry) = lock(sql, found.id)? {
            entry.withdraw(account);
            save(sql, &entry)?;
        }
    }
    Ok(!his.is_empty())
}

pub(super) fn remove(sql: &mut dyn Sql, id: BattleId) -> anyhow::Result<()> {
    sql.query("DELETE FROM entries WHERE id = $1", values![id])?;
    sql.query("DELETE FROM mail_seats WHERE id = $1", values![id]).map(drop)
}
