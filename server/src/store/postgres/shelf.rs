//! What is set aside, in PostgreSQL.

use anyhow::{Context, ensure};
use wego_protocol::ItemId;

use super::commit::write_holders;
use super::link::Session;
use super::records::put_item_change;
use super::replays::delete_spent_logs;
use super::sql::Translator;
use super::{Postgres, allow_for_rooms, is_member, log, progress, version};
use crate::store::damage::Refusal;
use crate::store::shared::mail;
use crate::store::shelf::{GONE, IN_BATTLE, PLAYING, TAKEN};
use crate::store::{Commit, Contents, Mended, SetAside, Shelf, Subject, is_permanent};

/// The schema that brought the table. Commands that only read do not migrate.
const FIRST_SCHEMA: usize = 2;

pub(super) fn is_set_aside(session: &mut Session, subject: &Subject) -> anyhow::Result<bool> {
    session.exists("SELECT 1 FROM set_aside WHERE subject = $1", &[&subject.to_column()])
}

/// Returns its document, which is empty if it was never stored.
fn take_out(session: &mut Session, subject: &Subject) -> anyhow::Result<String> {
    let rows = match subject {
        Subject::Room(id) => {
            delete_spent_logs(session, &[id.0 as i64])?;
            session.query("DELETE FROM rooms WHERE id = $1 RETURNING state", &[&(id.0 as i64)])
        }
        Subject::Holder(key) => {
            session.query("DELETE FROM holders WHERE key = $1 RETURNING document", &[key])
        }
        Subject::Parcel(account, key) => session.query(
            "DELETE FROM parcels WHERE account = $1 AND key = $2 RETURNING document",
            &[account, key],
        ),
        Subject::Result(cursor) => {
            session.query("SELECT players FROM results WHERE number = $1", &[&(*cursor as i64)])
        }
    };
    Ok(rows?.first().map(|row| row.get(0)).unwrap_or_default())
}

fn restore(session: &mut Session, mended: &Mended) -> anyhow::Result<()> {
    match mended {
        Mended::Arena { id, state, log, progress, seated, by_mail } => {
            let id = id.0 as i64;
            let sql = "SELECT 1 FROM claims WHERE name = ANY($1)
                UNION ALL SELECT 1 FROM rooms WHERE seated && $1";
            ensure!(!session.exists(sql, &[seated])?, PLAYING);
            let sql = "INSERT INTO rooms (id, epoch, sequence, state, seated, due) VALUES ($1, 0, 1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING 1";
            ensure!(session.exists(sql, &[&id, state, seated, &by_mail.then_some(0_i64)])?, TAKEN);
            // If its battle was over, these were left as its replay.
            session.query("DELETE FROM logs WHERE room = $1", &[&id])?;
            session.query("INSERT INTO logs VALUES ($1, 1, $2, $3)", &[&id, log, progress])?;
        }
        Mended::Holder { key, holder, location } => {
            ensure!(!session.exists("SELECT 1 FROM holders WHERE key = $1", &[key])?, TAKEN);
            if let Some(id) = location.map(|id| id.0 as i64) {
                // The location's next commit is then stale, and its server loads it again.
                session.query("UPDATE rooms SET epoch = epoch + 1 WHERE id = $1", &[&id])?;
                ensure!(!session.exists("SELECT 1 FROM logs WHERE room = $1", &[&id])?, IN_BATTLE);
            }
            write_holders(session, [(&**key, Some(holder))].into())?;
            for item in &holder.items {
                let sql = "INSERT INTO items VALUES ($1, $2) ON CONFLICT DO NOTHING";
                session.query(sql, &[&(item.id.0 as i64), &item.kind])?;
            }
        }
        Mended::Parcel { account, key, change } => {
            let sql = "SELECT 1 FROM parcels WHERE account = $1 AND key = $2";
            ensure!(!session.exists(sql, &[account, key])?, TAKEN);
            put_item_change(session, account, key, change)?;
        }
        Mended::Result { cursor, players } => {
            let sql = "UPDATE results SET players = $2 WHERE number = $1";
            session.query(sql, &[&(*cursor as i64), &serde_json::to_string(players)?])?;
        }
    }
    Ok(())
}

fn remove_entry(session: &mut Session, number: u64) -> anyhow::Result<()> {
    let sql = "DELETE FROM set_aside WHERE number = $1 RETURNING 1";
    ensure!(session.exists(sql, &[&(number as i64)])?, GONE);
    Ok(())
}

impl Shelf for Postgres {
    fn set_aside(&mut self, subject: &Subject, cause: &str) -> anyhow::Result<()> {
        self.link.transaction(|session| {
            ensure!(is_member(session, self.server)?, Refusal::Replaced);
            let (log, progress) = match subject {
                Subject::Room(id) => {
                    allow_for_rooms(session, &[id.0 as i64])?;
                    (log(session, *id)?, progress(session, *id)?)
                }
                _ => Default::default(),
            };
            let document = take_out(session, subject)?;
            // A fault that comes back each time is listed once.
            let sql = "INSERT INTO set_aside (subject, since, cause, document, log, progress)
                SELECT $1, floor(extract(epoch FROM now())), $2, $3, $4, $5 WHERE NOT EXISTS
                (SELECT 1 FROM set_aside WHERE subject = $1 AND (document = $3 AND progress = $5 OR $3 = ''::bytea))";
            // The cause can quote the damage, and text cannot hold a zero byte.
            let cause = cause.replace('\0', " ");
            session.query(sql, &[&subject.to_column(), &cause, &document.as_bytes(), &log, &progress])
        })?;
        Ok(())
    }

    fn refused_holder(&mut self, commits: &[&Commit]) -> anyhow::Result<Option<String>> {
        for (key, holder) in commits.iter().flat_map(|commit| &commit.holders) {
            let trial = self
                .link
                .trial(|session| write_holders(session, [(&**key, holder.as_ref())].into()));
            match trial {
                Err(error) if is_permanent(&error) => return Ok(Some(key.clone())),
                other => other?,
            }
        }
        Ok(None)
    }

    fn list_set_aside(&mut self) -> anyhow::Result<Vec<SetAside>> {
        if self.link.with(version)? < FIRST_SCHEMA {
            return Ok(Vec::new());
        }
        let sql = "SELECT number, subject, since, cause FROM set_aside ORDER BY number";
        let read = |row: &tokio_postgres::Row| {
            let [number, since] = [0, 2].map(|column| row.get::<_, i64>(column) as u64);
            let subject = serde_json::from_str(row.get(1))?;
            Ok(SetAside { number, subject, since, cause: row.get(3) })
        };
        self.link.query(sql, &[])?.iter().map(read).collect()
    }

    fn count_set_aside(&mut self) -> anyhow::Result<u64> {
        Ok(self.link.query("SELECT count(*) FROM set_aside", &[])?[0].get::<_, i64>(0) as u64)
    }

    fn contents(&mut self, number: u64) -> anyhow::Result<Contents> {
        let sql = "SELECT document, log, progress FROM set_aside WHERE number = $1";
        let rows = self.link.query(sql, &[&(number as i64)])?;
        rows.first()
            .map(|row| Contents { document: row.get(0), log: row.get(1), progress: row.get(2) })
            .context(GONE)
    }

    fn put_back(&mut self, number: u64, mended: &Mended) -> anyhow::Result<()> {
        self.link.transaction(|session| {
            remove_entry(session, number)?;
            restore(session, mended)
        })
    }

    fn discard(&mut self, entry: &SetAside) -> anyhow::Result<()> {
        self.link.transaction(|session| {
            remove_entry(session, entry.number)?;
            if let Subject::Result(cursor) = entry.subject {
                let sql = "UPDATE results SET players = '[]', details = NULL WHERE number = $1";
                session.query(sql, &[&(cursor as i64)])?;
            } else if let Subject::Room(room) = entry.subject {
                mail::forget(&mut Translator(session), room)?;
            }
            Ok(())
        })
    }

    fn write_off(&mut self, items: &[ItemId]) -> anyhow::Result<()> {
        let ids: Vec<i64> = items.iter().map(|item| item.0 as i64).collect();
        self.link.query("DELETE FROM items WHERE id = ANY($1)", &[&ids]).map(drop)
    }
}
