//! The store in one SQLite file.

mod checkpoints;
mod key;
mod records;
mod shelf;
mod sql;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Transaction, TransactionBehavior,
    params,
};
use wego_content::printable;
use wego_protocol::{BattleId, ItemId};

use self::checkpoints::{Checkpoints, log_bytes};
use self::sql::Translator;
use super::data_dir::{self, DATABASE};
use super::shared::{history, mail, mentions};
use super::sql::Work;
use super::{Census, Commit, CommitCounter, Holder, NewReplay, Store, StoredRoom};
use crate::disk::{self, Need};

/// "wego", which marks the file as ours.
const APPLICATION: i32 = 0x7765_676f;
/// Each takes the schema from its position to the next. A released one never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("schema-1.sql"),
    include_str!("schema-2.sql"),
    include_str!("schema-3.sql"),
    include_str!("schema-4.sql"),
];

/// A round changes a few bytes in each of several pages, and each page is written whole, twice.
const PAGE_BYTES: i32 = 1024;
/// Going through a larger file would hold up the start. Its damage is set aside as it is met.
const CHECKED_BYTES: u64 = 256 << 20;

pub(crate) struct Sqlite {
    /// Only a server has them. They end before the connection does, so that its closing empties the log.
    checkpoints: Option<Box<Checkpoints>>,
    pub(super) connection: Connection,
    /// A server's lock, and the file as checkpoints sync it. Closing that would let go of SQLite's
    /// own locks on it, so it outlives the connection.
    _held: Option<(File, Arc<File>)>,
}

impl Sqlite {
    /// For the one server of a data directory. A file that is unfit is left as it is.
    pub(crate) fn open(data_dir: &Path) -> anyhow::Result<Self> {
        let lock = data_dir::lock(data_dir)?;
        data_dir::check_database(data_dir, Need::Write)?;
        let path = data_dir.join(DATABASE);
        match path.metadata() {
            Ok(about) if about.len() > CHECKED_BYTES => drop(Self::glance(data_dir)?),
            Ok(_) => drop(Self::read(data_dir)?),
            Err(_) => {}
        }
        let open = || -> anyhow::Result<Self> {
            let connection = connect(&path, OpenFlags::default())?;
            // This is heeded only by a new file, and only before its journal is chosen.
            connection.pragma_update(None, "page_size", PAGE_BYTES)?;
            connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")?;
            connection.busy_timeout(Duration::from_millis(200))?;
            let connection = migrate(connection, MIGRATIONS)?;
            let file = Arc::new(File::options().write(true).open(&path)?);
            let log_bytes = log_bytes(disk::free_bytes(data_dir));
            let checkpoints =
                Checkpoints::take_over(&connection, (path.clone(), file.clone()), log_bytes)?;
            Ok(Self {
                connection,
                checkpoints: Some(Box::new(checkpoints)),
                _held: Some((lock, file)),
            })
        };
        open().with_context(|| path.display().to_string())
    }

    /// For reading, also while a server runs.
    pub(crate) fn read(data_dir: &Path) -> anyhow::Result<Self> {
        Self::read_after(Some("PRAGMA quick_check(1)"), data_dir)
    }

    /// The same for one row, which is not worth a pass over all pages.
    pub(crate) fn glance(data_dir: &Path) -> anyhow::Result<Self> {
        Self::read_after(None, data_dir)
    }

    /// Makes sure that a copy is a whole store, which this build can serve.
    pub(super) fn verify(folder: &Path) -> anyhow::Result<()> {
        let Self { connection, .. } = Self::read_after(Some("PRAGMA integrity_check(1)"), folder)?;
        ensure!(pragma(&connection, "user_version")? > 0, "it is empty");
        // SQLite takes the missing end of a last page for zeros.
        let size = |name| pragma(&connection, name).map(|number| number as u64);
        let (found, whole) =
            (folder.join(DATABASE).metadata()?.len(), size("page_count")? * size("page_size")?);
        ensure!(found >= whole, "it is cut short, at {found} of {whole} bytes");
        Ok(())
    }

    fn read_after(check: Option<&str>, data_dir: &Path) -> anyhow::Result<Self> {
        data_dir::check_database(data_dir, Need::Read)?;
        let path = data_dir.join(DATABASE);
        let open = || {
            ensure!(path.exists(), "there is no such file");
            let opened = connect(&path, OpenFlags::SQLITE_OPEN_READ_ONLY).and_then(|connection| {
                let blank = pragma(&connection, "schema_version")? == 0;
                let verdict = check.map(|sql| connection.query_row(sql, [], |row| row.get(0)));
                Ok((blank, verdict.transpose()?.unwrap_or_else(|| "ok".to_owned()), connection))
            });
            let (blank, verdict, connection) = opened.or_else(|error| {
                if let Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) = error.sqlite_error_code()
                {
                    // Even a reader makes files beside it.
                    disk::check(data_dir, Need::Write)?;
                    bail!(error);
                }
                Err(error).context("the database is damaged")
            })?;
            ensure!(verdict == "ok", "the database is damaged: {}", printable(&verdict));
            let (version, ours) = (pragma(&connection, "user_version")?, MIGRATIONS.len());
            ensure!(
                blank || pragma(&connection, "application_id")? == APPLICATION,
                "this is not a wego database"
            );
            ensure!(
                version as usize <= ours,
                "its schema is version {version}, newer than this build's {ours}"
            );
            Ok(Self { connection, checkpoints: None, _held: None })
        };
        open().with_context(|| path.display().to_string())
    }

    #[cfg(test)]
    pub(crate) fn in_memory() -> Self {
        Self {
            connection: migrate(Connection::open_in_memory().unwrap(), MIGRATIONS).unwrap(),
            checkpoints: None,
            _held: None,
        }
    }

    /// For a command that changes it, also while a server runs. It does not migrate.
    pub(crate) fn edit(data_dir: &Path) -> anyhow::Result<Self> {
        data_dir::check_database(data_dir, Need::Write)?;
        disk::check(data_dir, Need::Write)?;
        Self::read(data_dir)?;
        let connection = connect(&data_dir.join(DATABASE), OpenFlags::default())?;
        // Checkpoints are the running server's to make.
        connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 0")?;
        Ok(Self { connection, checkpoints: None, _held: None })
    }

    /// Newest first, and but for the matches by mail.
    pub(crate) fn all_rooms(&self) -> anyhow::Result<Vec<BattleId>> {
        self.room_ids("true", u32::MAX)
    }

    fn room_ids(&self, condition: &'static str, limit: u32) -> anyhow::Result<Vec<BattleId>> {
        let sql = format!(
            "SELECT id FROM rooms WHERE due IS NULL AND {condition} ORDER BY opened DESC LIMIT ?"
        );
        let mut query = self.connection.prepare_cached(&sql)?;
        let ids = query.query_map([limit], |row| Ok(BattleId(row.get::<_, i64>(0)? as u64)))?;
        Ok(ids.collect::<Result<_, _>>()?)
    }

    /// As a server that starts would.
    #[cfg(test)]
    pub(crate) fn claim_rooms(&mut self) -> anyhow::Result<Vec<StoredRoom>> {
        self.take_rooms(&self.all_rooms()?)
    }

    #[cfg(test)]
    pub(crate) fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Copies it as of one moment, row by row and with no sorting.
    pub(super) fn copy_to(&self, to: &Path) -> anyhow::Result<()> {
        let name = to.to_str().context("the path is not UTF-8")?;
        // A store that was made with larger pages has small ones once it is restored.
        self.connection.pragma_update(None, "page_size", PAGE_BYTES)?;
        let copied = self.connection.execute("VACUUM INTO ?", [name]);
        copied.map(drop).with_context(|| format!("cannot write {name}"))
    }
}

/// There may be no folder for temporary files, as in the image. So what SQLite sorts or keeps for
/// undoing a statement stays in memory, and no statement may sort more than the ids of rooms.
fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    // More than all that commits use, so that none is prepared twice.
    connection.set_prepared_statement_cache_capacity(128);
    connection.pragma_update(None, "temp_store", "MEMORY")?;
    Ok(connection)
}

fn pragma(connection: &Connection, name: &str) -> rusqlite::Result<i32> {
    connection.pragma_query_value(None, name, |row| row.get(0))
}

/// All steps or none.
fn migrate(mut connection: Connection, migrations: &[&str]) -> anyhow::Result<Connection> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for (version, migration) in
        (1..).zip(migrations).skip(pragma(&transaction, "user_version")? as usize)
    {
        transaction
            .execute_batch(migration)
            .with_context(|| format!("cannot migrate to schema version {version}"))?;
        transaction.pragma_update(None, "user_version", version)?;
        transaction.pragma_update(None, "application_id", APPLICATION)?;
    }
    transaction.commit()?;
    Ok(connection)
}

impl Store for Sqlite {
    fn commit(
        &mut self,
        commits: &[&Commit],
        _: &[NewReplay<'_>],
    ) -> anyhow::Result<Vec<BattleId>> {
        let written = write_group(&mut self.connection, commits);
        let code = written.as_ref().err().and_then(|error| error.downcast_ref::<rusqlite::Error>());
        if code.and_then(rusqlite::Error::sqlite_error_code) == Some(ErrorCode::DiskFull) {
            // The next try can then write over the log, where now it must make it longer.
            checkpoints::checkpoint(&self.connection).ok();
        }
        written
    }

    fn tidy(&mut self) {
        if let Some(checkpoints) = &mut self.checkpoints {
            checkpoints.go_on(&self.connection);
        }
    }

    /// A raised epoch makes the commits of any earlier owner stale.
    fn take_rooms(&mut self, ids: &[BattleId]) -> anyhow::Result<Vec<StoredRoom>> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut rooms = Vec::new();
        for &room in ids {
            let mut take = transaction.prepare_cached(
                "UPDATE rooms SET epoch = (epoch & 0x7fffffff) + 1, sequence = 0xffffffff &
                     max(sequence, coalesce((SELECT max(sequence) FROM logs WHERE room = rooms.id), 0))
                 WHERE id = ? RETURNING epoch, sequence, CAST(state AS BLOB)",
            )?;
            let taken = take.query_row([room.0 as i64], |row| {
                let commits = CommitCounter { room, epoch: row.get(0)?, sequence: row.get(1)? };
                // Bytes that are no text must fail to load, like any other damage.
                let state = String::from_utf8(row.get(2)?).unwrap_or_else(|_| "?".into());
                Ok(StoredRoom {
                    commits,
                    state,
                    log: log(&transaction, room)?,
                    progress: progress(&transaction, room)?,
                    claimed: Vec::new(),
                })
            });
            rooms.extend(taken.optional()?);
        }
        transaction.commit()?;
        Ok(rooms)
    }

    fn orphaned_rooms(&mut self, limit: u32) -> anyhow::Result<Vec<BattleId>> {
        self.room_ids("epoch = 0", limit)
    }

    fn run_sql(&mut self, as_one: bool, work: Work<'_>) -> anyhow::Result<()> {
        if !as_one {
            return work(&mut Translator(&self.connection));
        }
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        work(&mut Translator(&transaction))?;
        Ok(transaction.commit()?)
    }

    fn log(&mut self, room: BattleId) -> anyhow::Result<Vec<u8>> {
        Ok(log(&self.connection, room)?)
    }

    fn rewrite_log_head(
        &mut self,
        room: BattleId,
        rewrite: super::Rewrite<'_>,
    ) -> anyhow::Result<()> {
        let sql = "SELECT rowid, bytes FROM logs WHERE room = ? ORDER BY sequence LIMIT 1";
        let (row, head): (i64, Vec<u8>) =
            self.connection
                .query_row(sql, [room.0 as i64], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let sql = "UPDATE logs SET bytes = ? WHERE rowid = ?";
        self.connection.execute(sql, params![rewrite(&head)?, row])?;
        Ok(())
    }

    fn holders_in(&mut self, location: &str) -> anyhow::Result<Vec<(String, Holder)>> {
        let condition = "location = ? AND kind IN ('npc', 'corpse', 'container')";
        holders(&self.connection, condition, [location])?.into_iter().collect()
    }

    fn character(&mut self, account: &str) -> anyhow::Result<Option<Holder>> {
        character(&self.connection, account)
    }

    fn census(&mut self) -> anyhow::Result<Census> {
        let transaction = self.connection.transaction()?;
        let mut ledger = transaction.prepare("SELECT id, kind FROM items")?;
        let items =
            ledger.query_map([], |row| Ok((ItemId(row.get::<_, i64>(0)? as u64), row.get(1)?)))?;
        Census::new(items.collect::<Result<_, _>>()?, holders(&transaction, "true", [])?)
    }
}

fn log(connection: &Connection, room: BattleId) -> rusqlite::Result<Vec<u8>> {
    let mut query =
        connection.prepare_cached("SELECT bytes FROM logs WHERE room = ? ORDER BY sequence")?;
    Ok(query
        .query_map([room.0 as i64], |row| row.get(0))?
        .collect::<Result<Vec<Vec<u8>>, _>>()?
        .concat())
}

fn progress(connection: &Connection, room: BattleId) -> rusqlite::Result<Vec<u8>> {
    let sql = "SELECT progress FROM logs WHERE room = ? ORDER BY sequence DESC LIMIT 1";
    let last = connection.prepare_cached(sql)?.query_row([room.0 as i64], |row| row.get(0));
    Ok(last.optional()?.unwrap_or_default())
}

fn character(connection: &Connection, account: &str) -> anyhow::Result<Option<Holder>> {
    let found = holders(connection, "key = ?", [Holder::character_key(account)])?.pop();
    Ok(found.transpose()?.map(|(_, holder)| holder))
}

fn put_holder(connection: &Connection, key: &str, holder: &Holder) -> anyhow::Result<usize> {
    let (kind, document) = holder.to_row()?;
    let mut put =
        connection.prepare_cached("INSERT OR REPLACE INTO holders VALUES (?, ?, ?, ?)")?;
    Ok(put.execute(params![key, kind, holder.location, document])?)
}

/// Each row can be damaged by itself.
fn holders(
    connection: &Connection,
    condition: &'static str,
    values: impl Params,
) -> anyhow::Result<Vec<anyhow::Result<(String, Holder)>>> {
    let mut query = connection
        .prepare_cached(&format!("SELECT key, document FROM holders WHERE {condition}"))?;
    query
        .query_and_then(values, |row| {
            Ok(Holder::from_row(row.get(0)?, row.get_ref(1)?.as_bytes()?))
        })?
        .collect()
}

/// Returns the rooms that are stale.
fn write_group(connection: &mut Connection, commits: &[&Commit]) -> anyhow::Result<Vec<BattleId>> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let (mut stale, mut taken) = (Vec::new(), BTreeSet::new());
    for commit in commits {
        let mut find =
            transaction.prepare_cached("SELECT epoch, sequence FROM rooms WHERE id = ?")?;
        let stored = find
            .query_row([commit.room.0 as i64], |row| Ok((row.get(0)?, row.get::<_, u32>(1)?)))
            .optional()?;
        match stored.unwrap_or((1, 0)) {
            (epoch, _) if commit.epoch != epoch => stale.push(commit.room),
            _ if stale.contains(&commit.room) => {}
            (_, sequence) if !commit.follows(sequence) => {}
            _ if mail::take_entries(&mut Translator(&transaction), commit, &mut taken)? => {
                write(&transaction, commit)?
            }
            _ => stale.push(commit.room),
        }
    }
    transaction.commit()?;
    Ok(stale)
}

fn write(transaction: &Transaction<'_>, commit: &Commit) -> anyhow::Result<()> {
    let run = |sql: &str, values: &[&dyn rusqlite::ToSql]| {
        transaction.prepare_cached(sql)?.execute(values)
    };
    let room = commit.room.0 as i64;
    match &commit.state {
        Some(_) if commit.only_appends() => 0,
        Some(state) => run(
            "INSERT INTO rooms VALUES (?1, CAST(unixepoch('subsec') * 1000 AS INTEGER), ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT DO UPDATE SET sequence = ?3, state = ?4, due = ?5, summary = ?6, listed = ?7",
            params![room, commit.epoch, commit.sequence, state, commit.due, commit.summary, commit.listed],
)?,
        None => run("DELETE FROM rooms WHERE id = ?", params![room])?,
    };
    if commit.clears_log || commit.state.is_none() {
        run("DELETE FROM logs WHERE room = ?", params![room])?;
    }
    if commit.clears_earlier_progress() {
        let sql = "UPDATE logs SET progress = x'' WHERE room = ? AND sequence < ? AND length(progress) > 0";
        run(sql, params![room, commit.sequence])?;
    }
    if commit.adds_to_log() {
        run(
            "INSERT INTO logs VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            params![room, commit.sequence, commit.log, commit.progress],
        )?;
    }
    for (key, holder) in &commit.holders {
        match holder {
            Some(holder) => put_holder(transaction, key, holder)?,
            None => run("DELETE FROM holders WHERE key = ?", params![key])?,
        };
    }
    for (id, kind) in &commit.made {
        run("INSERT OR IGNORE INTO items VALUES (?, ?)", params![id.0 as i64, kind])?;
    }
    for id in &commit.destroyed {
        run("DELETE FROM items WHERE id = ?", params![id.0 as i64])?;
    }
    for (id, name) in &commit.accounts {
        run(
            "INSERT INTO accounts VALUES (?1, ?2, unixepoch(), unixepoch())
             ON CONFLICT DO UPDATE SET name = ?2, last_played = unixepoch()",
            params![id, name],
        )?;
    }
    let sql = &mut Translator(transaction);
    commit.result.iter().try_for_each(|result| history::write(sql, result))?;
    mentions::write(sql, commit)?;
    mail::write(sql, commit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_way_of_opening_it_uses_temporary_files() {
        const IN_MEMORY: i32 = 2;
        let folder = tempfile::tempdir().unwrap();
        for open in [Sqlite::open, Sqlite::read, Sqlite::glance, Sqlite::edit] {
            let store = open(folder.path()).unwrap();
            assert_eq!(pragma(&store.connection, "temp_store").unwrap(), IN_MEMORY);
        }
    }

    #[test]
    fn large_progress_is_kept_only_in_the_last_row() {
        let (mut store, mut counter) = (Sqlite::in_memory(), CommitCounter::new(BattleId(1)));
        for size in [10, 10, 20_000, 30_000] {
            let commit = Commit { progress: vec![1; size], ..counter.next(Some("s".into())) };
            store.commit(&[&commit], &[]).unwrap();
        }
        let sql = "SELECT sum(length(progress)) FROM logs";
        assert_eq!(store.connection.query_row(sql, [], |row| row.get(0)), Ok(30_000));
    }

    #[test]
    fn a_copy_has_small_pages_whatever_the_store_has() {
        let [old, new] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let released = Connection::open(old.path().join(DATABASE)).unwrap();
        released.execute_batch("PRAGMA page_size = 4096; PRAGMA journal_mode = WAL").unwrap();
        migrate(released, &MIGRATIONS[..2]).unwrap();
        Sqlite::read(old.path()).unwrap().copy_to(&new.path().join(DATABASE)).unwrap();
        let page_size = |folder| pragma(&Sqlite::open(folder).unwrap().connection, "page_size");
        assert_eq!([old.path(), new.path()].map(page_size), [Ok(4096), Ok(PAGE_BYTES)]);
    }

    #[test]
    fn migrations_run_once_each_and_all_or_none() {
        let folder = tempfile::tempdir().unwrap();
        let open = |migrations: &[&str]| {
            migrate(Connection::open(folder.path().join(DATABASE)).unwrap(), migrations)
        };
        let steps =
            ["CREATE TABLE a (x); INSERT INTO a VALUES (1)", "UPDATE a SET x = x * 10", "nonsense"];
        let state = |connection: Connection| {
            (
                pragma(&connection, "user_version").unwrap(),
                connection.query_row("SELECT x FROM a", [], |row| row.get(0)).unwrap(),
            )
        };
        assert_eq!(state(open(&steps[..1]).unwrap()), (1, 1));
        assert!(open(&steps).is_err());
        assert_eq!(state(open(&steps[..1]).unwrap()), (1, 1));
        assert_eq!([0, 1].map(|_| state(open(&steps[..2]).unwrap())), [(2, 10); 2]);
    }
}
