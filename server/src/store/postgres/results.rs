//! Finished battles, which get their numbers when they are first read.

use tokio_postgres::Row;
use wego_protocol::{BattleId, Scoreboard};

use super::NUMBERING_LOCK;
use super::link::Session;
use super::records::whole;
use crate::store::records::read_column;
use crate::store::{FinishedBattle, Scores, Subject, read_document};

/// How many older results get their numbers ahead of one that is asked for by its battle.
const NUMBERED_AHEAD: u32 = 1000;

/// Left to itself the planner reads the whole table, by statistics that numbering soon outdates.
const BY_INDEX: &str = "SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off;
    SET LOCAL enable_incremental_sort = off; SET LOCAL enable_hashjoin = off;
    SET LOCAL enable_mergejoin = off; SET LOCAL jit = off";

/// Nobody else numbers any until this transaction ends.
pub(super) fn lock_numbering(session: &mut Session) -> anyhow::Result<()> {
    session.query("SELECT pg_advisory_xact_lock($1)", &[&NUMBERING_LOCK]).map(drop)
}

/// Numbers the oldest that have no number.
fn number(session: &mut Session, count: u32) -> anyhow::Result<()> {
    lock_numbering(session)?;
    session.run(BY_INDEX)?;
    let sql =
        "UPDATE results SET number = new.place
                 + (SELECT greatest(last, (SELECT max(number) FROM results)) FROM cursors WHERE feed = 'results')
        FROM (SELECT battle, row_number() OVER (ORDER BY finished, battle) AS place
              FROM results WHERE number IS NULL ORDER BY finished, battle LIMIT $1) AS new
        WHERE results.battle = new.battle";
    session.query(sql, &[&i64::from(count)]).map(drop)
}

pub(super) fn page(session: &mut Session, cursor: u64, limit: u32) -> anyhow::Result<Vec<Row>> {
    number(session, limit)?;
    let sql = r#"SELECT * FROM results WHERE number > $1
        AND '{"result":' || number || '}' NOT IN (SELECT subject FROM set_aside)
        ORDER BY number LIMIT $2"#;
    session.query(sql, &[&(cursor as i64), &i64::from(limit)])
}

/// One that is far back in the queue goes ahead of the rest, since it needs its cursor now.
pub(super) fn one(session: &mut Session, battle: BattleId) -> anyhow::Result<Vec<Row>> {
    let battle = battle.0 as i64;
    if session.exists("SELECT 1 FROM results WHERE battle = $1 AND number IS NULL", &[&battle])? {
        number(session, NUMBERED_AHEAD)?;
        let sql = "UPDATE results SET number = (SELECT max(number) + 1 FROM results)
            WHERE battle = $1 AND number IS NULL";
        session.query(sql, &[&battle])?;
    }
    session.query("SELECT * FROM results WHERE battle = $1 AND number IS NOT NULL", &[&battle])
}

pub(super) fn read(row: &Row) -> anyhow::Result<FinishedBattle> {
    let cursor = whole(row, 0);
    let column = |index: usize| row.get::<_, Option<&str>>(index).map(str::as_bytes);
    Ok(FinishedBattle {
        cursor,
        battle: format!("{:016x}", whole(row, 1)),
        finished: whole(row, 2),
        place: row.get(3),
        ending: row.get(4),
        winner: row.get::<_, Option<i64>>(5).map(|team| team as u32),
        players: read_document(row.get::<_, &str>(6).as_bytes(), || Subject::Result(cursor))?,
        scores: read_column::<Scoreboard>(column(7), cursor)?.map(Scores::from),
        details: read_column(column(8), cursor)?,
    })
}
