//! What players have said, for those who come back to a match by mail and for reports.

use std::sync::Arc;

use wego_protocol::{BattleId, Seat, Team};

use crate::store::sql::{Row, Sql, values};

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) room: BattleId,
    /// In microseconds since 1970. No two lines of a room have the same.
    pub(crate) date_us: u64,
    pub(crate) account: Arc<str>,
    pub(crate) name: String,
    pub(crate) seat: Seat,
    /// Set if only his team could hear it.
    pub(crate) team: Option<Team>,
    pub(crate) text: String,
}

/// Selects what `read` takes.
macro_rules! select {
    ($rest:literal) => {
        concat!("SELECT room, date_us, account, name, seat, team, text FROM chat ", $rest)
    };
}

fn read(row: &Row) -> Line {
    Line {
        room: row.battle(0),
        date_us: row.whole(1),
        account: row.text(2).into(),
        name: row.text(3),
        seat: Seat(row.whole(4) as u32),
        team: row.maybe_whole(5).map(|team| Team(team as u32)),
        text: row.text(6),
    }
}

/// It can safely be done twice. A line from an account that has been deleted is left out.
pub(crate) fn add(sql: &mut dyn Sql, line: &Line) -> anyhow::Result<()> {
    let Line { room, date_us, account, name, seat, team, text } = line;
    sql.query(
        "INSERT INTO chat (room, date_us, account, name, seat, team, text)
         SELECT $1, $2, id, $4, $5, $6, $7 FROM accounts WHERE id = $3 ON CONFLICT DO NOTHING",
        values![*room, *date_us, &**account, name, seat.0, team.map(|it| u64::from(it.0)), text],
    )?;
    Ok(())
}

/// The last few before this date, oldest first.
pub(crate) fn before(
    sql: &mut dyn Sql,
    room: BattleId,
    date_us: u64,
    limit: u32,
) -> anyhow::Result<Vec<Line>> {
    let query = select!("WHERE room = $1 AND date_us < $2 ORDER BY date_us DESC LIMIT $3");
    Ok(sql.query(query, values![room, date_us, limit])?.iter().rev().map(read).collect())
}

/// The first few from this date on.
pub(super) fn since(
    sql: &mut dyn Sql,
    room: BattleId,
    date_us: u64,
    limit: u32,
) -> anyhow::Result<Vec<Line>> {
    let query = select!("WHERE room = $1 AND date_us >= $2 ORDER BY date_us LIMIT $3");
    Ok(sql.query(query, values![room, date_us, limit])?.iter().map(read).collect())
}
