//! The store in PostgreSQL, which several servers share.

mod commit;
mod dial;
mod import;
mod key;
mod link;
mod membership;
mod records;
mod replays;
mod results;
mod shelf;
mod sql;
#[cfg(test)]
mod tests;
mod waiting;
mod wire;

pub(crate) use import::import;
pub(crate) use membership::{LEASE_OF_THE_LIVING, LocationOwner, Member, Owner, Question};

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio_postgres::Row;
use wego_protocol::net::Entropy;
use wego_protocol::{BattleId, ItemId};

use self::dial::{Dialer, Purpose};
use self::link::{Link, Session};
use self::membership::Membership;
use self::sql::Translator;
use super::sql::Work;
use super::{Census, Commit, Holder, NewReplay, Store, StoredRoom};
use crate::settings::Retention;

/// Each takes the schema from its position to the next. A released one never changes.
const MIGRATIONS: &[&str] =
    &[include_str!("schema-1.sql"), include_str!("schema-2.sql"), include_str!("schema-3.sql")];
/// "wego", and what the lock is for.
const MIGRATION_LOCK: i64 = 0x7765_676f_0001;
const NUMBERING_LOCK: i64 = 0x7765_676f_0002;

pub(crate) struct Postgres {
    link: Link,
    /// The server that it acts for. Once that is no longer in `servers`, all its rooms are stale.
    server: i64,
}

impl Postgres {
    /// Finds all that would keep a server out and can be known without connecting.
    pub(crate) fn check(url: &str) -> anyhow::Result<()> {
        Dialer::new(url, "wego", Purpose::Write)?.check()
    }

    fn for_command(url: &str, purpose: Purpose) -> anyhow::Result<Self> {
        Ok(Self { link: Link::new(Dialer::new(url, "wego", purpose)?, None)?, server: 0 })
    }

    /// For a command that is no server. It does not migrate.
    pub(crate) fn read(url: &str) -> anyhow::Result<Self> {
        let mut store = Self::for_command(url, Purpose::Inspect)?;
        let version = store.link.with(version)?;
        ensure!(version > 0, "the database holds no world yet");
        Ok(store)
    }

    /// Makes or migrates the schema, in one transaction.
    pub(crate) fn prepare(url: &str) -> anyhow::Result<Self> {
        // A missing file is no reason to wait for a host.
        Self::check(url)?;
        let mut store = Self::for_command(url, Purpose::Write)?;
        store.link.transaction(|session| {
            session.query("SELECT pg_advisory_xact_lock($1)", &[&MIGRATION_LOCK])?;
            for (number, migration) in (1_i32..).zip(MIGRATIONS).skip(version(session)?) {
                session.allow_bulk();
                session
                    .run(migration)
                    .with_context(|| format!("cannot migrate to schema version {number}"))?;
                session.query("UPDATE wego SET version = $1", &[&number])?;
            }
            Ok(())
        })?;
        Ok(store)
    }

    /// A connection of a server's own. It is made when it is first needed.
    pub(crate) fn for_server(url: &str, server: i64, lease: Duration) -> anyhow::Result<Self> {
        let dialer = Dialer::new(url, &format!("wego {server}"), Purpose::Write)?;
        Ok(Self { link: Link::new(dialer, Some(lease))?, server })
    }

    pub(crate) fn membership(&mut self) -> Membership<'_> {
        Membership { link: &mut self.link, server: self.server }
    }

    /// Where the database sees this server, unless it is over a Unix socket.
    pub(crate) fn own_ip(&mut self) -> anyhow::Result<Option<IpAddr>> {
        self.link.own_ip()
    }

    /// Deletes some of the oldest replays that are past the limits, and says whether more are.
    pub(crate) fn trim_replays(&mut self, retention: Retention) -> anyhow::Result<bool> {
        self.link.with(|session| replays::trim(session, retention))
    }

    /// Made once, by whoever asks first.
    pub(crate) fn server_key(&mut self) -> anyhow::Result<[u8; 32]> {
        let new = Entropy::system().bytes::<32>();
        let sql = "UPDATE wego SET server_key = coalesce(server_key, $1) RETURNING server_key";
        let rows = self.link.with(|session| session.query_with_secret(sql, &new))?;
        rows.first()
            .and_then(|row| row.get::<_, &[u8]>(0).try_into().ok())
            .context("the stored key is damaged")
    }
}

/// 0 for an empty database. It refuses one that is newer than this build.
fn version(session: &mut Session) -> anyhow::Result<usize> {
    if session.query("SELECT to_regclass('wego') IS NULL", &[])?[0].get(0) {
        return Ok(0);
    }
    let rows = session.query("SELECT version FROM wego", &[])?;
    let version = rows.first().context("the table wego is empty")?.get::<_, i32>(0) as usize;
    let ours = MIGRATIONS.len();
    ensure!(
        version <= ours,
        "the database's schema is version {version}, newer than this build's {ours}"
    );
    Ok(version)
}

/// Whether a server is still a member. If so, it stays one until this transaction ends.
fn is_member(session: &mut Session, server: i64) -> anyhow::Result<bool> {
    session.exists("SELECT 1 FROM servers WHERE id = $1 FOR KEY SHARE", &[&server])
}

/// Gives the rest of this transaction the time to read these rooms, however large they are.
fn allow_for_rooms(session: &mut Session, ids: &[i64]) -> anyhow::Result<()> {
    let sql = "SELECT (SELECT coalesce(sum(octet_length(state)), 0) FROM rooms WHERE id = ANY($1))
        + (SELECT coalesce(sum(octet_length(bytes)), 0) FROM logs WHERE room = ANY($1))
        + (SELECT coalesce(sum(octet_length(progress)), 0) FROM logs WHERE room = ANY($1))";
    let bytes = session.query(sql, &[&ids])?[0].get::<_, i64>(0);
    session.allow_bytes(bytes as usize)
}

fn log(session: &mut Session, room: BattleId) -> anyhow::Result<Vec<u8>> {
    let rows = session
        .query("SELECT bytes FROM logs WHERE room = $1 ORDER BY sequence", &[&(room.0 as i64)])?;
    Ok(joined(&rows))
}

fn joined(rows: &[Row]) -> Vec<u8> {
    rows.iter().map(|row| row.get(0)).collect::<Vec<&[u8]>>().concat()
}

fn progress(session: &mut Session, room: BattleId) -> anyhow::Result<Vec<u8>> {
    let sql = "SELECT progress FROM logs WHERE room = $1 ORDER BY sequence DESC LIMIT 1";
    Ok(session.query(sql, &[&(room.0 as i64)])?.first().map(|row| row.get(0)).unwrap_or_default())
}

/// Each row can be damaged by itself.
fn holders(
    session: &mut Session,
    sql: &'static str,
    values: link::Values<'_>,
) -> anyhow::Result<Vec<anyhow::Result<(String, Holder)>>> {
    let read = |row: &Row| Holder::from_row(row.get(0), row.get::<_, &str>(1).as_bytes());
    Ok(session.query(sql, values)?.iter().map(read).collect())
}

fn character(session: &mut Session, account: &str) -> anyhow::Result<Option<Holder>> {
    let mut found = holders(
        session,
        "SELECT key, document FROM holders WHERE key = $1",
        &[&Holder::character_key(account)],
    )?;
    Ok(found.pop().transpose()?.map(|(_, holder)| holder))
}

impl Store for Postgres {
    fn commit(
        &mut self,
        commits: &[&Commit],
        replays: &[NewReplay<'_>],
    ) -> anyhow::Result<Vec<BattleId>> {
        let states = commits.iter().map(|commit| commit.size());
        let bytes = states.chain(replays.iter().map(|(.., file)| file.len())).sum();
        self.link.transaction(|session| {
            session.allow_bytes(bytes)?;
            commit::write(session, self.server, commits, replays)
        })
    }

    fn take_rooms(&mut self, ids: &[BattleId]) -> anyhow::Result<Vec<StoredRoom>> {
        self.membership().take_rooms(ids)
    }

    fn orphaned_rooms(&mut self, limit: u32) -> anyhow::Result<Vec<BattleId>> {
        self.membership().orphaned_rooms(limit)
    }

    fn owner(&mut self, room: BattleId) -> anyhow::Result<Owner> {
        self.membership().owner_of(room)
    }

    fn nudge(&mut self, accounts: &[String]) -> anyhow::Result<()> {
        self.link.with(|session| membership::nudge(session, self.server, accounts))
    }

    fn take_nudges(&mut self) -> anyhow::Result<Vec<String>> {
        let rows = self
            .link
            .query("DELETE FROM nudges WHERE server = $1 RETURNING account", &[&self.server])?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }

    fn run_sql(&mut self, as_one: bool, work: Work<'_>) -> anyhow::Result<()> {
        let work = |session: &mut Session| work(&mut Translator(session));
        if as_one { self.link.transaction(work) } else { self.link.with(work) }
    }

    fn log(&mut self, room: BattleId) -> anyhow::Result<Vec<u8>> {
        // Nearly every log is short, and needs no transaction that gives it more time.
        let sql = "SELECT bytes FROM logs WHERE room = $1
            AND (SELECT sum(length(bytes)) FROM logs WHERE room = $1) < 1000000 ORDER BY sequence";
        let rows = self.link.query(sql, &[&(room.0 as i64)])?;
        if !rows.is_empty() {
            return Ok(joined(&rows));
        }
        self.link.transaction(|session| {
            allow_for_rooms(session, &[room.0 as i64])?;
            log(session, room)
        })
    }

    fn rewrite_log_head(
        &mut self,
        room: BattleId,
        rewrite: super::Rewrite<'_>,
    ) -> anyhow::Result<()> {
        self.link.transaction(|session| replays::rewrite_head(session, room, rewrite))
    }

    fn holders_in(&mut self, location: &str) -> anyhow::Result<Vec<(String, Holder)>> {
        let sql = "SELECT key, document FROM holders WHERE location = $1 AND kind IN ('npc', 'corpse', 'container')";
        self.link.with(|session| holders(session, sql, &[&location]))?.into_iter().collect()
    }

    fn character(&mut self, account: &str) -> anyhow::Result<Option<Holder>> {
        self.link.with(|session| character(session, account))
    }

    fn census(&mut self) -> anyhow::Result<Census> {
        self.link.transaction(|session| {
            session.allow_bulk();
            session.run(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL statement_timeout = 0",
            )?;
            let ledger = session.query("SELECT id, kind FROM items", &[])?;
            let items = ledger
                .iter()
                .map(|row| (ItemId(row.get::<_, i64>(0) as u64), row.get(1)))
                .collect();
            Census::new(items, holders(session, "SELECT key, document FROM holders", &[])?)
        })
    }
}
