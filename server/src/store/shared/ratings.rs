//! Each account's rating in each rated mode, and the leaderboards.

use std::collections::BTreeMap;

use serde::Serialize;
use wego_protocol::Team;
use wego_protocol::ladder::Fate;

use super::history::{RatingChange, SeatResult};
use crate::rating::{Rating, rate};
use crate::store::sql::{Row, Sql, list, values};

/// Counting further down would hold up commits.
pub(crate) const MAX_PLACE: u32 = 10_000;

#[derive(Debug, Serialize)]
pub(crate) struct Standing {
    /// `None` past `MAX_PLACE`.
    pub(crate) place: Option<u32>,
    pub(crate) account: String,
    pub(crate) mode: String,
    pub(crate) name: String,
    pub(crate) rating: i32,
    pub(crate) uncertainty: u32,
    pub(crate) battles: u32,
    pub(crate) wins: u32,
}

/// Selects what `standing` takes.
macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT account, rating, uncertainty, mode, battles, wins, (SELECT name FROM accounts WHERE id = account) FROM ",
            $rest
        )
    };
}

const OWN: &str = select!("ratings WHERE account = $1 AND mode = $2");

fn rating(row: &Row) -> Rating {
    Rating { value: row.real(1), uncertainty: row.real(2) }
}

fn standing(row: &Row, place: Option<u32>) -> Standing {
    Standing {
        place,
        account: row.text(0),
        mode: row.text(3),
        name: row.text(6),
        rating: rating(row).shown(),
        uncertainty: rating(row).uncertainty.round() as u32,
        battles: row.whole(4) as u32,
        wins: row.whole(5) as u32,
    }
}

/// Changes the ratings of a battle's players, and notes that in their seats.
pub(super) fn apply(
    sql: &mut dyn Sql,
    mode: &str,
    winner: Option<Team>,
    seats: &mut [SeatResult],
) -> anyhow::Result<()> {
    // Writing the rows locks them.
    let Rating { value, uncertainty } = Rating::NEWCOMER;
    let rows = sql.query(
        "INSERT INTO ratings SELECT value, $2, $3, $4, 1, 0 FROM each_of($1) WHERE true ORDER BY value
         ON CONFLICT (account, mode) DO UPDATE SET battles = ratings.battles + 1 RETURNING account, rating, uncertainty",
        values![&list(seats.iter().flat_map(|seat| &seat.account)), mode, value, uncertainty],
    )?;
    let before = |seat: &SeatResult| {
        let his = rows.iter().find(|row| row.maybe_text(0) == seat.account.as_deref());
        his.map_or(Rating::NEWCOMER, rating)
    };
    let mut teams: BTreeMap<Team, Vec<&mut SeatResult>> = BTreeMap::new();
    seats.iter_mut().for_each(|seat| teams.entry(seat.team).or_default().push(seat));
    let ranked = teams.iter().map(|(team, seats)| {
        let is_first = Some(*team) == winner || seats.iter().any(|seat| seat.fate == Fate::DREW);
        (seats.iter().map(|seat| before(seat)).collect(), if is_first { 1 } else { 2 })
    });
    let after = rate(&ranked.collect::<Vec<_>>());
    for (seat, new) in teams.into_values().flatten().zip(after.into_iter().flatten()) {
        let Some(account) = &seat.account else { continue };
        sql.query(
            "UPDATE ratings SET rating = $3, uncertainty = $4, wins = wins + $5 WHERE account = $1 AND mode = $2",
            values![account, mode, new.value, new.uncertainty, u32::from(seat.fate == Fate::WON)],
        )?;
        seat.rating = Some(RatingChange { before: before(seat).shown(), after: new.shown() });
    }
    Ok(())
}

pub(crate) fn of(sql: &mut dyn Sql, account: &str, mode: &str) -> anyhow::Result<Rating> {
    let rows = sql.query(OWN, values![account, mode])?;
    Ok(rows.first().map_or(Rating::NEWCOMER, rating))
}

/// In each mode in which he has played a rated battle.
pub(crate) fn standings_of(sql: &mut dyn Sql, account: &str) -> anyhow::Result<Vec<Standing>> {
    let rows = sql.query(select!("ratings WHERE account = $1 ORDER BY mode"), values![account])?;
    rows.iter().map(|row| with_place(sql, row)).collect()
}

pub(crate) fn standing_in(
    sql: &mut dyn Sql,
    account: &str,
    mode: &str,
) -> anyhow::Result<Option<Standing>> {
    sql.query(OWN, values![account, mode])?.first().map(|row| with_place(sql, row)).transpose()
}

fn with_place(sql: &mut dyn Sql, row: &Row) -> anyhow::Result<Standing> {
    let count = "SELECT count(*) FROM (SELECT 1 FROM ratings WHERE mode = $1 AND rating >= $2
                 AND (rating > $2 OR account < $3) LIMIT $4) AS better";
    let better = sql.query(count, values![&row.text(3), row.real(1), &row.text(0), MAX_PLACE])?;
    let place = better[0].whole(0) as u32 + 1;
    Ok(standing(row, (place <= MAX_PLACE).then_some(place)))
}

/// Best first.
pub(crate) fn page(
    sql: &mut dyn Sql,
    mode: &str,
    skip: u32,
    limit: u32,
) -> anyhow::Result<Vec<Standing>> {
    let skip = skip.min(MAX_PLACE);
    // With no inner query, PostgreSQL would look up the name of each row that it skips.
    let query = select!("(SELECT * FROM ratings WHERE mode = $1 ORDER BY rating DESC, account LIMIT $2 OFFSET $3) AS page
         ORDER BY rating DESC, account");
    let rows = sql.query(query, values![mode, limit.min(MAX_PLACE - skip), skip])?;
    Ok((skip + 1..).zip(&rows).map(|(place, row)| standing(row, Some(place))).collect())
}
