//! Moves a world from SQLite.

use anyhow::ensure;
use rusqlite::types::ValueRef;
use tokio_postgres::Client;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::{ToSql, Type};
use wego_protocol::BattleId;

use super::Postgres;
use crate::store::Sqlite;

const TABLES: [(&str, &str); 20] = [
    ("accounts", "id, name, created, last_played"),
    ("rooms", "id, opened, epoch, sequence, state, due, summary, listed"),
    ("logs", "room, sequence, bytes, progress"),
    ("holders", "key, kind, location, document"),
    ("items", "id, kind"),
    ("results", "number, battle, finished, place, ending, winner, players, scoreboard, details"),
    ("sanctions", "account, kind, until, reason"),
    ("parcels", "account, key, pending, document"),
    ("set_aside", "subject, since, cause, document, log, progress"),
    ("mail_clock", "played, read_ms, outage_ended"),
    ("entries", "id, version, stage, mode, code, since_ms, document"),
    ("mail_seats", "account, id, entry, is_over"),
    ("notices", "number, date, kind, account, battle, mode, round, deadline"),
    ("result_players", "account, finished_ms, battle"),
    ("unwanted_replays", "battle"),
    ("mentions", "holder, account, is_killer"),
    ("ratings", "account, mode, rating, uncertainty, battles, wins"),
    ("chat", "room, date_us, account, name, seat, team, text, reported"),
    ("mutes", "account, other, name"),
    ("reports", "number, date, reporter, accused, name, battle, reason"),
];
/// So many of them are always in the report. The others are if they have rows, and are no bookkeeping.
const ALWAYS_COUNTED: usize = 8;
const BOOKKEEPING: [&str; 5] =
    ["mail_clock", "mail_seats", "result_players", "unwanted_replays", "mentions"];

/// All of it or nothing, into a database that no server has used. `describe` tells from a room's
/// state whether it is a location, and whom it seats. Returns how many rows each table got.
pub(crate) fn import(
    to: &mut Postgres,
    from: &Sqlite,
    key: [u8; 32],
    replays: impl Iterator<Item = std::io::Result<(BattleId, Vec<u8>)>>,
    describe: impl Fn(&str) -> anyhow::Result<(bool, Vec<String>)>,
) -> anyhow::Result<Vec<(&'static str, usize)>> {
    to.link.transaction(|session| {
        session.allow_bulk();
        session.run("LOCK servers, rooms")?;
        let used = "SELECT 1 FROM servers UNION ALL SELECT 1 FROM rooms UNION ALL SELECT 1 FROM accounts LIMIT 1";
        ensure!(session.query(used, &[])?.is_empty(), "the database holds a world already");
        let mut counts = Vec::new();
        session.run("DELETE FROM mail_clock")?;
for (index, (table, columns)) in TABLES.into_iter().enumerate() {
            let count = session.call(async |client| copy(client, from, table, columns).await)?;
            let is_counted = index < ALWAYS_COUNTED || count > 0 && !BOOKKEEPING.contains(&table);
            counts.extend(is_counted.then_some((table, count)));
        }
        let mut last_cursors = from.connection.prepare("SELECT name, seq FROM sqlite_sequence")?;
        for last in last_cursors.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))? {
            let (feed, last): (String, i64) = last?;
            session.query("UPDATE cursors SET last = $2 WHERE feed = $1", &[&feed, &last])?;
        }
        for room in session.query("SELECT id, state FROM rooms WHERE due IS NULL", &[])? {
            let (location, seated) = describe(room.get(1))?;
            session.query("UPDATE rooms SET location = $2, seated = $3 WHERE id = $1", &[&room.get::<_, i64>(0), &location, &seated])?;
        }
        session.query_with_secret("UPDATE wego SET server_key = $1", &key)?;
        let mut saved = 0;
        for replay in replays {
            let (battle, bytes) = replay?;
            saved += session.query("INSERT INTO replays (battle, bytes) VALUES ($1, $2) RETURNING 1", &[&(battle.0 as i64), &bytes])?.len();
        }
        counts.push(("replays", saved));
        Ok(counts)
    })
}

async fn copy(client: &Client, from: &Sqlite, table: &str, columns: &str) -> anyhow::Result<usize> {
    let names: Vec<&str> = columns.split(", ").collect();
    let select = client.prepare(&format!("SELECT {columns} FROM {table}")).await?;
    let types: Vec<Type> = select.columns().iter().map(|column| column.type_().clone()).collect();
    let sink = client.copy_in(&format!("COPY {table} ({columns}) FROM STDIN BINARY")).await?;
    let mut writer = std::pin::pin!(BinaryCopyInWriter::new(sink, &types));
    // These two are numbered anew, in the order of their rows.
    let order = if ["parcels", "set_aside"].contains(&table) { "ORDER BY rowid" } else { "" };
    let mut query = from.connection.prepare(&format!("SELECT {columns} FROM {table} {order}"))?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let value = |(name, kind): (&&str, &Type)| -> anyhow::Result<Box<dyn ToSql + Sync>> {
            Ok(match row.get_ref(*name)? {
                ValueRef::Integer(flag) if *name == "pending" => Box::new(flag != 0),
                ValueRef::Text(text) => Box::new(String::from_utf8(text.to_vec())?),
                ValueRef::Real(number) => Box::new(number),
                ValueRef::Blob(bytes) => Box::new(bytes.to_vec()),
                ValueRef::Null if *kind == Type::TEXT => Box::new(None::<String>),
                ValueRef::Null if *kind == Type::BYTEA => Box::new(None::<Vec<u8>>),
                _ => Box::new(row.get::<_, Option<i64>>(*name)?),
            })
        };
        let values = names.iter().zip(&types).map(value).collect::<Result<Vec<_>, _>>()?;
        writer.as_mut().write(&values.iter().map(|value| &**value).collect::<Vec<_>>()).await?;
    }
    Ok(writer.finish().await? as usize)
}
