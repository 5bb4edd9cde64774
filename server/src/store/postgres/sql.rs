//! The statements that both databases take, in PostgreSQL.

use tokio_postgres::types::{ToSql, Type};

use super::link::Session;
use crate::store::sql::{Column, Feed, Row, Sql, Value};

pub(super) struct Translator<'a>(pub(super) &'a mut Session);

/// Locking the feed's row of `cursors` keeps others from numbering until this transaction ends.
macro_rules! numbering {
    ($table:literal) => {
        [
            concat!(
                "SELECT 1 FROM cursors WHERE feed = '",
                $table,
                "' AND $1::bigint > 0 FOR UPDATE"
            ),
            concat!(
                "WITH new AS (SELECT id, row_number() OVER (ORDER BY id) AS place
                   FROM (SELECT id FROM ",
                $table,
                " WHERE number IS NULL ORDER BY id LIMIT $1) AS unread),
                 before AS (UPDATE cursors SET last = last + (SELECT count(*) FROM new)
                   WHERE feed = '",
                $table,
                "' RETURNING last - (SELECT count(*) FROM new) AS last)
                 UPDATE ",
                $table,
                " SET number = before.last + place FROM new, before WHERE ",
                $table,
                ".id = new.id"
            ),
        ]
    };
}

impl Sql for Translator<'_> {
    fn query(&mut self, sql: &'static str, values: &[Value<'_>]) -> anyhow::Result<Vec<Row>> {
        let values = values.iter().map(|value| -> &(dyn ToSql + Sync) {
            match value {
                Value::Whole(number) => number,
                Value::Real(number) => number,
                Value::Text(text) => text,
            }
        });
        let rows = self.0.query(sql, &values.collect::<Vec<_>>())?;
        let read = |row: &tokio_postgres::Row| {
            (0..row.len()).map(|index| column(row, index)).collect::<Result<_, _>>()
        };
        Ok(rows.iter().map(|row| read(row).map(Row)).collect::<Result<_, _>>()?)
    }

    fn shared_date(&mut self) -> anyhow::Result<Option<u64>> {
        let sql = "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint";
        Ok(self.query(sql, &[])?[0].maybe_whole(0))
    }

    fn number(&mut self, feed: Feed, count: u32) -> anyhow::Result<()> {
        let statements = match feed {
            Feed::Notices => numbering!("notices"),
            Feed::Reports => numbering!("reports"),
        };
        statements.into_iter().try_for_each(|sql| self.query(sql, &[count.into()]).map(drop))
    }

    /// Results are numbered on from the highest that there is, as the first release does it.
    fn keep_cursors(&mut self) -> anyhow::Result<()> {
        super::results::lock_numbering(self.0)?;
        let sql = "UPDATE cursors SET last = greatest(last, (SELECT max(number) FROM results)) WHERE feed = 'results'";
        self.query(sql, &[]).map(drop)
    }
}

fn column(row: &tokio_postgres::Row, index: usize) -> Result<Column, tokio_postgres::Error> {
    let found = match *row.columns()[index].type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(index)?.map(Column::Whole),
        Type::INT4 => row.try_get::<_, Option<i32>>(index)?.map(|it| Column::Whole(it.into())),
        Type::FLOAT8 => row.try_get::<_, Option<f64>>(index)?.map(Column::Real),
        _ => row.try_get::<_, Option<String>>(index)?.map(Column::Text),
    };
    Ok(found.unwrap_or(Column::Null))
}
