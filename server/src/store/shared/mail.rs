//! Who has which matches by mail, and which of those must be woken.

use std::collections::BTreeSet;

use wego_protocol::BattleId;

use super::notices::{self, Notice};
use super::summaries::Summary;
use super::{entries, read_or_skip};
use crate::store::sql::{Sql, values};
use crate::store::{Commit, Penalty};

/// Those that are over stay until he has seen their end, and do not count towards his limit.
const MAX_LISTED: u32 = 1000;

/// When a match is due that names a deleted account. If it is awake, it must be read anew.
pub(crate) const DUE_FOR_DELETION: u64 = 0;
/// When one is due that waits for nobody.
pub(crate) const DUE_AT_ONCE: u64 = 1;

/// What a commit of a match by mail adds.
#[derive(Default)]
pub(crate) struct MailCommit {
    /// With its first: the entries that it comes from, each with its version.
    pub(crate) entries: Vec<(BattleId, u64)>,
    /// With its first: each account, and the entry by which he came.
    pub(crate) seats: Vec<(String, BattleId)>,
    pub(crate) notices: Vec<Notice>,
    /// The accounts whose lists it changes.
    pub(crate) concerns: Vec<String>,
    /// How many the room knows of. With fewer left, one was deleted while it was awake.
    pub(crate) accounts: u32,
}

pub(crate) struct Match {
    pub(crate) battle: BattleId,
    /// By which he came to it.
    pub(crate) entry: BattleId,
    pub(crate) summary: Summary,
}

/// Says whether the entries that a commit comes from are as it knew them, and not among those that
/// earlier commits of its group have `taken`. If so, they stay so until the transaction ends.
pub(in crate::store) fn take_entries(
    sql: &mut dyn Sql,
    commit: &Commit,
    taken: &mut BTreeSet<BattleId>,
) -> anyhow::Result<bool> {
    let wanted = commit.mail.as_ref().map_or(&[][..], |mail| &mail.entries);
    for (id, version) in wanted {
        if taken.contains(id) || entries::lock(sql, *id)?.is_none_or(|it| it.version != *version) {
            return Ok(false);
        }
    }
    taken.extend(wanted.iter().map(|(id, _)| *id));
    Ok(true)
}

pub(in crate::store) fn write(sql: &mut dyn Sql, commit: &Commit) -> anyhow::Result<()> {
    let Some(mail) = &commit.mail else { return Ok(()) };
    mail.entries.iter().try_for_each(|(id, _)| entries::remove(sql, *id))?;
    for (account, entry) in &mail.seats {
        let query = "INSERT INTO mail_seats VALUES ($1, $2, $3, 0) ON CONFLICT DO NOTHING";
        sql.query(query, values![account, commit.room, *entry])?;
    }
    mail.notices.iter().try_for_each(|notice| notices::add(sql, notice))?;
    let query = "UPDATE rooms SET due = $3 WHERE id = $1 AND (SELECT count(*) FROM mail_seats WHERE id = $1) < $2";
    sql.query(query, values![commit.room, mail.accounts, DUE_FOR_DELETION])?;
    if let Some(result) = &commit.result {
        sql.query("UPDATE mail_seats SET is_over = 1 WHERE id = $1", values![commit.room])?;
        // A match can outlast the time for which an idle guest is kept.
        let query = "UPDATE accounts SET last_played = $2 WHERE id IN (SELECT account FROM mail_seats WHERE id = $1)";
        sql.query(query, values![commit.room, result.finished_ms / 1000])?;
    }
    if commit.state.is_none() { forget(sql, commit.room) } else { Ok(()) }
}

pub(in crate::store) fn forget(sql: &mut dyn Sql, room: BattleId) -> anyhow::Result<()> {
    sql.query("DELETE FROM mail_seats WHERE id = $1", values![room]).map(drop)
}

/// The accounts of a match that have not been deleted.
pub(crate) fn members(sql: &mut dyn Sql, room: BattleId) -> anyhow::Result<Vec<String>> {
    let rows = sql.query("SELECT account FROM mail_seats WHERE id = $1", values![room])?;
    Ok(rows.iter().map(|row| row.text(0)).collect())
}

/// Those that are in his list. If there are too many, it is finished ones that are left out.
pub(crate) fn of_account(sql: &mut dyn Sql, account: &str) -> anyhow::Result<Vec<Match>> {
    let query =
        "SELECT rooms.id, entry, summary
                 FROM (SELECT id, entry FROM mail_seats WHERE account = $1 ORDER BY is_over LIMIT $2) AS his
                 JOIN rooms ON rooms.id = his.id";
    let rows = sql.query(query, values![account, MAX_LISTED])?;
    let all = rows.iter().filter_map(|row| {
        let summary: Summary = read_or_skip("rooms", row.maybe_text(2))?;
        let is_done = summary.turn.as_ref()?.done.contains(&summary.seat_of(account)?);
        (!is_done).then_some(Match { battle: row.battle(0), entry: row.battle(1), summary })
    });
    Ok(all.collect())
}

/// His running matches and his entries, which is what the limit counts.
pub(crate) fn count(sql: &mut dyn Sql, account: &str) -> anyhow::Result<usize> {
    let entries = entries::of_account(sql, account)?.len();
    Ok(entries
        + of_account(sql, account)?.iter().filter(|it| !it.summary.is_over_by_mail()).count())
}

/// Whether a ban keeps him from new matches at this date, in seconds since 1970.
pub(crate) fn is_barred(sql: &mut dyn Sql, account: &str, date: u64) -> anyhow::Result<bool> {
    let query = "SELECT 1 FROM sanctions WHERE account = $1 AND kind = $2 AND (until IS NULL OR until > $3)";
    Ok(!sql.query(query, values![account, Penalty::Ban.label(), date])?.is_empty())
}

/// One quick question, since it is asked at each login and most have none.
pub(crate) fn has_any(sql: &mut dyn Sql, account: &str) -> anyhow::Result<bool> {
    Ok(!sql
        .query("SELECT 1 FROM mail_seats WHERE account = $1 LIMIT 1", values![account])?
        .is_empty())
}

pub(crate) fn count_all(sql: &mut dyn Sql) -> anyhow::Result<u64> {
    Ok(sql.query("SELECT count(*) FROM rooms WHERE due IS NOT NULL", &[])?[0].whole(0))
}

/// Whether this entry of his still waits, or has led to a match.
pub(crate) fn has_entry(sql: &mut dyn Sql, account: &str, entry: BattleId) -> anyhow::Result<bool> {
    let query = "SELECT 1 FROM mail_seats WHERE account = $1 AND entry = $2";
    Ok(!sql.query(query, values![account, entry])?.is_empty())
}

/// The first few matches in the order in which they must be woken, each with when.
pub(crate) fn next_due(sql: &mut dyn Sql, limit: u32) -> anyhow::Result<Vec<(BattleId, u64)>> {
    let rows = sql.query(
        "SELECT id, due FROM rooms WHERE due IS NOT NULL ORDER BY due LIMIT $1",
        values![limit],
    )?;
    Ok(rows.iter().map(|row| (row.battle(0), row.whole(1))).collect())
}
