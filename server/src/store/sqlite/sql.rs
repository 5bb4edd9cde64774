//! The statements that both databases take, in SQLite.

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::store::sql::{Column, Row, Sql, Value};

pub(super) struct Translator<'a>(pub(super) &'a Connection);

impl Sql for Translator<'_> {
    fn query(&mut self, sql: &'static str, values: &[Value<'_>]) -> anyhow::Result<Vec<Row>> {
        // There is one writer, so no row needs a lock.
        let sql = sql.replace('$', "?").replace("each_of(", "json_each(").replace("FOR UPDATE", "");
        let mut statement = self.0.prepare_cached(&sql)?;
        for (place, value) in (1..).zip(values) {
            match value {
                Value::Whole(number) => statement.raw_bind_parameter(place, number),
                Value::Real(number) => statement.raw_bind_parameter(place, number),
                Value::Text(text) => statement.raw_bind_parameter(place, text),
            }?;
        }
        let width = statement.column_count();
        let rows = statement.raw_query().mapped(|row| {
            (0..width)
                .map(|index| row.get_ref(index).map(column))
                .collect::<Result<_, _>>()
                .map(Row)
        });
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

fn column(value: ValueRef<'_>) -> Column {
    match value {
        ValueRef::Null => Column::Null,
        ValueRef::Integer(number) => Column::Whole(number),
        ValueRef::Real(number) => Column::Real(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Column::Text(String::from_utf8_lossy(bytes).into_owned())
        }
    }
}
