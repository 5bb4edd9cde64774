//! Statements that both databases take, so that the tables in `shared` are written for once.
//!
//! They are in PostgreSQL's words. A list is given as JSON, and read with `each_of`.

use anyhow::Context;
use wego_protocol::BattleId;

use super::Store;

pub(crate) trait Sql {
    fn query(&mut self, sql: &'static str, values: &[Value<'_>]) -> anyhow::Result<Vec<Row>>;

    /// In milliseconds since 1970. `None` if only one server uses it, whose own clock is as good.
    fn shared_date(&mut self) -> anyhow::Result<Option<u64>> {
        Ok(None)
    }

    /// Before a feed is read: gives cursors to so many of its rows, if they get none as they are written.
    fn number(&mut self, _: Feed, _count: u32) -> anyhow::Result<()> {
        Ok(())
    }

    /// Before rows of feeds are deleted: sees to it that their cursors are not given out again.
    fn keep_cursors(&mut self) -> anyhow::Result<()> {
        Ok(())
    }
}

/// A table that the backend reads from a cursor.
#[derive(Clone, Copy)]
pub(crate) enum Feed {
    Notices,
    Reports,
}

pub(crate) type Work<'a> = &'a mut dyn FnMut(&mut dyn Sql) -> anyhow::Result<()>;

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Whole(Option<i64>),
    Real(f64),
    Text(Option<&'a str>),
}

#[derive(Debug)]
pub(crate) enum Column {
    Null,
    Whole(i64),
    Real(f64),
    Text(String),
}

#[derive(Debug)]
pub(crate) struct Row(pub(super) Vec<Column>);

/// `values![a, b]` is a statement's `$1` and `$2`.
macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$($crate::store::sql::Value::from($value)),*] };
}
pub(super) use values;

macro_rules! value_from {
    ($($type:ty: $it:ident => $value:expr;)*) => {$(
        impl<'a> From<$type> for Value<'a> {
            fn from($it: $type) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    i64: it => Self::Whole(Some(it));
    u32: it => Self::Whole(Some(it.into()));
    u64: it => Self::Whole(Some(it.min(i64::MAX as u64) as i64));
    Option<u64>: it => it.map_or(Self::Whole(None), Self::from);
    BattleId: it => Self::Whole(Some(it.0 as i64));
    f64: it => Self::Real(it);
    &'a str: it => Self::Text(Some(it));
    &'a String: it => Self::Text(Some(it));
    Option<&'a str>: it => Self::Text(it);
}

/// The schemas fix each column's type, so one that holds anything else can only be null.
impl Row {
    pub(super) fn maybe_whole(&self, column: usize) -> Option<u64> {
        if let Column::Whole(number) = self.0[column] { Some(number as u64) } else { None }
    }

    pub(super) fn whole(&self, column: usize) -> u64 {
        self.maybe_whole(column).unwrap_or_default()
    }

    pub(super) fn battle(&self, column: usize) -> BattleId {
        BattleId(self.whole(column))
    }

    pub(super) fn real(&self, column: usize) -> f64 {
        if let Column::Real(number) = self.0[column] { number } else { 0.0 }
    }

    pub(super) fn maybe_text(&self, column: usize) -> Option<&str> {
        if let Column::Text(text) = &self.0[column] { Some(text) } else { None }
    }

    pub(super) fn text(&self, column: usize) -> String {
        self.maybe_text(column).unwrap_or_default().to_owned()
    }
}

/// A list for `each_of`.
pub(super) fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    serde_json::Value::from_iter(items.into_iter().map(|it| it.as_ref().to_owned())).to_string()
}

impl dyn Store + '_ {
    /// For work that does not mind whether its statements share a transaction.
    pub(crate) fn with_sql<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Sql) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        returning(work, |work| self.run_sql(false, work))
    }

    pub(crate) fn in_transaction<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Sql) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        returning(work, |work| self.run_sql(true, work))
    }
}

/// A trait object's methods cannot be generic, so the result goes round them.
fn returning<T>(
    work: impl FnOnce(&mut dyn Sql) -> anyhow::Result<T>,
    run: impl FnOnce(Work<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<T> {
    let (mut work, mut done) = (Some(work), None);
    run(&mut |sql| {
        done = work.take().map(|work| work(sql)).transpose()?;
        Ok(())
    })?;
    done.context("the store did not do the work")
}
