//! What is set aside, in SQLite.

use anyhow::{Context, ensure};
use rusqlite::{Connection, OptionalExtension, ToSql, TransactionBehavior::Immediate, params};
use wego_protocol::ItemId;

use super::records::put_item_change;
use super::sql::Translator;
use super::{Sqlite, log, pragma, progress, put_holder};
use crate::store::shared::mail;
use crate::store::shelf::{GONE, IN_BATTLE, TAKEN};
use crate::store::{Commit, Contents, Mended, SetAside, Shelf, Subject, is_permanent};

/// The schema that brought the table. Commands that only read do not migrate.
const FIRST_SCHEMA: i32 = 3;

pub(super) fn is_set_aside(connection: &Connection, subject: &Subject) -> rusqlite::Result<bool> {
    connection
        .prepare_cached("SELECT 1 FROM set_aside WHERE subject = ?")?
        .exists([subject.to_column()])
}

/// Returns its document, which is empty if it was never stored.
fn take_out(connection: &Connection, subject: &Subject) -> rusqlite::Result<Vec<u8>> {
    let run = |sql: &str, values: &[&dyn ToSql]| {
        connection.query_row(sql, values, |row| row.get(0)).optional()
    };
    let document = match subject {
        Subject::Room(id) => {
            connection.execute("DELETE FROM logs WHERE room = ?", [id.0 as i64])?;
            run("DELETE FROM rooms WHERE id = ? RETURNING CAST(state AS BLOB)", &[&(id.0 as i64)])
        }
        Subject::Holder(key) => {
            run("DELETE FROM holders WHERE key = ? RETURNING CAST(document AS BLOB)", &[key])
        }
        Subject::Parcel(account, key) => run(
            "DELETE FROM parcels WHERE account = ? AND key = ? RETURNING CAST(document AS BLOB)",
            &[account, key],
        ),
        Subject::Result(cursor) => {
            run("SELECT CAST(players AS BLOB) FROM results WHERE number = ?", &[cursor])
        }
    };
    Ok(document?.unwrap_or_default())
}

fn restore(connection: &Connection, mended: &Mended) -> anyhow::Result<()> {
    let exists = |sql: &str, values: &[&dyn ToSql]| connection.prepare(sql)?.exists(values);
    match mended {
        Mended::Arena { id, state, log, progress, by_mail, .. } => {
            let id = id.0 as i64;
            // Epoch 0 says that no server has it. As the oldest, its seats count least.
            let sql = "INSERT OR IGNORE INTO rooms VALUES (?, 0, 0, 1, ?, ?, NULL, NULL)";
            ensure!(connection.execute(sql, params![id, state, by_mail.then_some(0)])? == 1, TAKEN);
            connection
                .execute("INSERT INTO logs VALUES (?, 1, ?, ?)", params![id, log, progress])?;
        }
        Mended::Holder { key, holder, location } => {
            ensure!(!exists("SELECT 1 FROM holders WHERE key = ?", &[key])?, TAKEN);
            if let Some(id) = location.map(|id| id.0 as i64) {
                ensure!(!exists("SELECT 1 FROM logs WHERE room = ?", &[&id])?, IN_BATTLE);
                // The location's next commit is then stale, and its server loads it again.
                let sql = "INSERT INTO rooms VALUES (?, 0, 2, 0, '', NULL, NULL, NULL)
                    ON CONFLICT DO UPDATE SET epoch = epoch + 1";
                connection.execute(sql, [id])?;
            }
            put_holder(connection, key, holder)?;
            for item in &holder.items {
                let sql = "INSERT OR IGNORE INTO items VALUES (?, ?)";
                connection.execute(sql, params![item.id.0 as i64, item.kind])?;
            }
        }
        Mended::Parcel { account, key, change } => {
            let sql = "SELECT 1 FROM parcels WHERE account = ? AND key = ?";
            ensure!(!exists(sql, &[account, key])?, TAKEN);
            put_item_change(connection, account, key, change)?;
        }
        Mended::Result { cursor, players } => {
            let sql = "UPDATE results SET players = ? WHERE number = ?";
            connection.execute(sql, params![serde_json::to_string(players)?, cursor])?;
        }
    }
    Ok(())
}

fn remove_entry(connection: &Connection, number: u64) -> anyhow::Result<()> {
    ensure!(connection.execute("DELETE FROM set_aside WHERE number = ?", [number])? == 1, GONE);
    Ok(())
}

impl Shelf for Sqlite {
    fn set_aside(&mut self, subject: &Subject, cause: &str) -> anyhow::Result<()> {
        let transaction = self.connection.transaction_with_behavior(Immediate)?;
        let (log, progress) = match subject {
            Subject::Room(id) => (log(&transaction, *id)?, progress(&transaction, *id)?),
            _ => Default::default(),
        };
        let document = take_out(&transaction, subject)?;
        // A fault that comes back each time is listed once.
        transaction.execute(
            "INSERT INTO set_aside SELECT NULL, ?1, unixepoch(), ?2, ?3, ?4, ?5 WHERE NOT EXISTS
             (SELECT 1 FROM set_aside WHERE subject = ?1 AND (document = ?3 AND progress = ?5 OR length(?3) = 0))",
            params![subject.to_column(), cause, document, log, progress],
        )?;
        Ok(transaction.commit()?)
    }

    fn refused_holder(&mut self, commits: &[&Commit]) -> anyhow::Result<Option<String>> {
        // Dropping it rolls it back.
        let trial = self.connection.transaction_with_behavior(Immediate)?;
        for (key, holder) in commits.iter().flat_map(|commit| &commit.holders) {
            match holder.as_ref().map(|holder| put_holder(&trial, key, holder)) {
                Some(Err(error)) if is_permanent(&error) => return Ok(Some(key.clone())),
                Some(Err(error)) => return Err(error),
                _ => {}
            }
        }
        Ok(None)
    }

    fn list_set_aside(&mut self) -> anyhow::Result<Vec<SetAside>> {
        if pragma(&self.connection, "user_version")? < FIRST_SCHEMA {
            return Ok(Vec::new());
        }
        let sql = "SELECT number, subject, since, cause FROM set_aside ORDER BY number";
        let mut query = self.connection.prepare(sql)?;
        let rows = query.query_and_then([], |row| {
            let subject = serde_json::from_str(row.get_ref(1)?.as_str()?)?;
            Ok(SetAside { number: row.get(0)?, subject, since: row.get(2)?, cause: row.get(3)? })
        })?;
        rows.collect()
    }

    fn count_set_aside(&mut self) -> anyhow::Result<u64> {
        let mut count = self.connection.prepare_cached("SELECT count(*) FROM set_aside")?;
        Ok(count.query_row([], |row| row.get(0))?)
    }

    fn contents(&mut self, number: u64) -> anyhow::Result<Contents> {
        let sql = "SELECT document, log, progress FROM set_aside WHERE number = ?";
        let found = self.connection.query_row(sql, [number], |row| {
            Ok(Contents { document: row.get(0)?, log: row.get(1)?, progress: row.get(2)? })
        });
        found.optional()?.context(GONE)
    }

    fn put_back(&mut self, number: u64, mended: &Mended) -> anyhow::Result<()> {
        let transaction = self.connection.transaction_with_behavior(Immediate)?;
        remove_entry(&transaction, number)?;
        restore(&transaction, mended)?;
        Ok(transaction.commit()?)
    }

    fn discard(&mut self, entry: &SetAside) -> anyhow::Result<()> {
        let transaction = self.connection.transaction_with_behavior(Immediate)?;
        remove_entry(&transaction, entry.number)?;
        if let Subject::Result(cursor) = entry.subject {
            transaction.execute(
                "UPDATE results SET players = '[]', details = NULL WHERE number = ?",
                [cursor],
            )?;
        } else if let Subject::Room(room) = entry.subject {
            mail::forget(&mut Translator(&transaction), room)?;
        }
        Ok(transaction.commit()?)
    }

    fn write_off(&mut self, items: &[ItemId]) -> anyhow::Result<()> {
        let transaction = self.connection.transaction_with_behavior(Immediate)?;
        for item in items {
            transaction.execute("DELETE FROM items WHERE id = ?", [item.0 as i64])?;
        }
        Ok(transaction.commit()?)
    }
}
