//! TOML as a tree in which every value remembers where it was written. Keys are lower case.

mod error;
mod reader;
#[cfg(test)]
mod tests;

pub(crate) use error::{Fault, ReadError};

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use self::reader::Reader;
use crate::problem::MAX_PER_FILE;
use crate::{Problem, Problems, Source, names, strays};

const MAX_TOML_BYTES: usize = 8 << 20;

/// A TOML table or value.
#[derive(Clone, Debug)]
pub struct Document {
    file: Arc<str>,
    line: Option<usize>,
    /// The dotted key that it was written under.
    key: String,
    body: Body,
    /// The value that this one was laid over.
    beneath: Option<Box<Document>>,
    /// The names of the entries that `read` took out of it for their mistakes.
    left_out: Vec<String>,
}

#[derive(Clone, Debug)]
enum Body {
    Leaf(Value),
    List(Vec<Document>),
    Table(Vec<(String, Document)>),
}

impl Document {
    /// `None` if the source is not TOML, with each line's first mistake noted.
    pub fn parse(source: &Source, problems: &mut Problems) -> Option<Self> {
        if source.text.len() > MAX_TOML_BYTES {
            problems.add(Problem::new(
                &source.name,
                None,
                format_args!("is larger than {} MB", MAX_TOML_BYTES >> 20),
            ));
            return None;
        }
        let line_of = source.line_finder();
        let (table, errors) = DeTable::parse_recoverable(&source.text);
        let mut lines = Vec::new();
        for error in &errors {
            // Its own rendering quotes the line, which may hold a secret.
            let line = error.span().map(|span| line_of(span.start));
            if !lines.contains(&line) && lines.len() < MAX_PER_FILE {
                let text = line.and_then(|line| source.text.lines().nth(line - 1));
                let stray = text.and_then(strays::in_syntax);
                let cause = stray.as_deref().unwrap_or(error.message());
                problems.add(Problem::new(&source.name, line, cause));
                lines.push(line);
            }
        }
        let mut root = Self::empty(&source.name);
        root.body = root.table(errors.is_empty().then_some(table.get_ref())?, &line_of, problems);
        Some(root)
    }

    /// A table with nothing in it, as if read from `file`.
    pub fn empty(file: &str) -> Self {
        Self::new(file.into(), None, String::new())
    }

    fn new(file: Arc<str>, line: Option<usize>, key: String) -> Self {
        Self { file, line, key, body: Body::Table(Vec::new()), beneath: None, left_out: Vec::new() }
    }

    /// One setting from a flag or a variable. A value that is not TOML is taken as a string.
    pub fn setting(origin: &str, key: &str, text: &str) -> Self {
        let root = Self::empty(origin);
        let key = key.trim().to_lowercase();
        let mut leaf = Self { key: key.clone(), body: Body::Leaf(text.into()), ..root.clone() };
        if let Ok(value) = DeValue::parse(text.trim()) {
            leaf.body = leaf.convert(&value, &|_| 0, &mut Problems::default());
        }
        let wrap = |inner: Self, name: &str| {
            let key = inner.key.rsplit_once('.').map_or("", |(outer, _)| outer).to_owned();
            Self { key, body: Body::Table(vec![(name.to_owned(), inner)]), ..root.clone() }
        };
        key.rsplit('.').take(16).fold(leaf, wrap)
    }

    /// Lays another document over this one: tables merge, and so do the entries of a list that a table
    /// names by their places. Anything else is replaced.
    pub fn overlay(&mut self, over: Self) {
        match (&mut self.body, over.body) {
            (Body::Table(own), Body::Table(entries)) => {
                for (name, entry) in entries {
                    match own.iter_mut().find(|(known, _)| *known == name) {
                        Some((_, known)) => known.overlay(entry),
                        None => own.push((name, entry)),
                    }
                }
            }
            (Body::List(own), Body::Table(entries)) if are_places(&entries, own.len()) => {
                for (place, entry) in entries {
                    own[place.parse::<usize>().unwrap_or(0)].overlay(entry);
                }
            }
            (_, body) => {
                let beneath = std::mem::replace(self, Self { body, ..over });
                self.beneath = Some(Box::new(beneath));
            }
        }
    }

    /// Reads it into a type. Every unknown key and wrong value is noted, and one missing key for
    /// each table.
    ///
    /// serde stops at its first error, so the entry at fault is left out and the rest is read again.
    /// A value that the entry was laid over takes its place, and a table that cannot do without it
    /// is left out in turn. So with problems noted, the result is fit only for further checks.
    pub fn read<T: DeserializeOwned>(&mut self, problems: &mut Problems) -> Option<T> {
        let mut mistakes = 0;
        while mistakes < MAX_PER_FILE {
            let unknown_keys = RefCell::default();
            let result = T::deserialize(Reader { document: self, unknown_keys: &unknown_keys });
            unknown_keys.take().into_iter().for_each(|problem| problems.add(problem));
            let error = match result {
                Ok(value) => return Some(value),
                Err(error) => error,
            };
            let culprit = self.descend(&error.path)?;
            // What is wrong only because an entry was left out is no new mistake.
            let (key, is_new) = match error.fault {
                Fault::Missing(key) => (key, culprit.was_fully_read(key)),
                _ => ("", culprit.was_fully_read("")),
            };
            if is_new {
                problems.add(culprit.problem(key, &error));
                mistakes += 1;
            }
            let (position, around) = error.path.split_last()?;
            self.descend(around)?.leave_out(*position);
        }
        None
    }

    /// False if [`read`](Self::read) left out the value at a dotted key, or one of its own entries.
    /// A check that finds something lacking there would only repeat a mistake that is known.
    pub fn was_fully_read(&self, key: &str) -> bool {
        let (name, rest) = key.split_once('.').unwrap_or((key, ""));
        match self.child(name) {
            _ if key.is_empty() => self.left_out.is_empty(),
            Some(inner) => inner.was_fully_read(rest),
            None => self.left_out.iter().all(|gone| gone != name),
        }
    }

    /// Takes an entry out of a table.
    pub fn take(&mut self, name: &str) -> Option<Self> {
        let Body::Table(entries) = &mut self.body else { return None };
        let index = entries.iter().position(|(known, _)| known == name)?;
        Some(entries.remove(index).1)
    }

    /// Takes an entry out of a table, as a table that has only this entry.
    #[cfg(feature = "game")]
    pub(crate) fn take_with_its_key(&mut self, name: &str) -> Option<Self> {
        let body = Body::Table(vec![(name.to_owned(), self.take(name)?)]);
        Some(Self { body, ..self.clone() })
    }

    /// Lets an entry be written as one table or as a list of them. Messages keep its key as it is.
    #[cfg(feature = "game")]
    pub(crate) fn make_list_of_tables(&mut self, name: &str) {
        let Body::Table(entries) = &mut self.body else { return };
        let Some((_, entry)) = entries.iter_mut().find(|(known, _)| known == name) else { return };
        let is_table = |item: &Self| matches!(item.body, Body::Table(_));
        if !matches!(&entry.body, Body::List(items) if items.iter().all(is_table)) {
            entry.body = Body::List(vec![entry.clone()]);
        }
    }

    /// The keys of a table's own entries, in the order written.
    pub fn names(&self) -> Vec<String> {
        match &self.body {
            Body::Table(entries) => entries.iter().map(|(name, _)| name.clone()).collect(),
            _ => Vec::new(),
        }
    }

    /// The dotted keys of everything in it that is not a table.
    pub fn leaves(&self) -> Vec<String> {
        match &self.body {
            Body::Table(entries) => entries.iter().flat_map(|(_, entry)| entry.leaves()).collect(),
            _ => vec![self.key.clone()],
        }
    }

    /// Whether it came from this file, flag or variable.
    pub fn is_from(&self, origin: &str) -> bool {
        *self.file == *origin
    }

    /// A problem with the value at a dotted key, placed at the nearest thing that was written.
    pub fn problem(&self, key: &str, message: impl ToString) -> Problem {
        self.problem_at(
            &key.split('.').filter(|name| !name.is_empty()).collect::<Vec<_>>(),
            message,
        )
    }

    fn problem_at(&self, path: &[impl AsRef<str>], message: impl ToString) -> Problem {
        if let Some((first, rest)) = path.split_first()
            && let Some(inner) = self.child(first.as_ref())
        {
            return inner.problem_at(rest, message);
        }
        let key = path.iter().fold(self.key.clone(), |key, name| join(&key, name.as_ref()));
        let stray = if path.is_empty() { self.stray() } else { None };
        let message = message.to_string() + &stray.unwrap_or_default();
        Problem { key, ..Problem::new(&self.file, self.line, message) }
    }

    /// What cannot be seen in its own name or value, and so may be why it is wrong.
    fn stray(&self) -> Option<String> {
        let in_name = strays::in_text(self.key.rsplit('.').next()?);
        in_name.map(|what| format!("; the key has {what}")).or_else(|| match &self.body {
            Body::Leaf(Value::String(text)) => {
                strays::in_text(text).map(|what| format!("; the value has {what}"))
            }
            _ => None,
        })
    }

    fn descend(&mut self, positions: &[usize]) -> Option<&mut Self> {
        positions.iter().try_fold(self, |outer, position| match &mut outer.body {
            Body::Leaf(_) => None,
            Body::List(items) => items.get_mut(*position),
            Body::Table(entries) => entries.get_mut(*position).map(|(_, entry)| entry),
        })
    }

    fn leave_out(&mut self, position: usize) {
        match &mut self.body {
            Body::Leaf(_) => {}
            Body::List(items) => {
                items.remove(position);
                self.left_out.push(position.to_string());
            }
            Body::Table(entries) => match entries[position].1.beneath.take() {
                Some(beneath) => entries[position].1 = *beneath,
                None => self.left_out.push(entries.remove(position).0),
            },
        }
    }

    fn child(&self, name: &str) -> Option<&Self> {
        match &self.body {
            Body::Leaf(_) => None,
            Body::List(items) => items.get(name.parse::<usize>().ok()?),
            Body::Table(entries) => {
                entries.iter().find(|(known, _)| known == name).map(|(_, entry)| entry)
            }
        }
    }

    fn inner(
        &self,
        name: &str,
        at: usize,
        value: &Spanned<DeValue<'_>>,
        line_of: &dyn Fn(usize) -> usize,
        problems: &mut Problems,
    ) -> Self {
        let line = Some(line_of(at)).filter(|line| *line > 0);
        let mut inner = Self::new(self.file.clone(), line, join(&self.key, name));
        inner.body = inner.convert(value, line_of, problems);
        inner
    }

    fn table(
        &self,
        table: &DeTable<'_>,
        line_of: &dyn Fn(usize) -> usize,
        problems: &mut Problems,
    ) -> Body {
        let (mut entries, mut written, mut folded) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for (key, value) in table {
            let name = key.get_ref().to_lowercase();
            let entry = self.inner(&name, key.span().start, value, line_of, problems);
            if written.insert(name.clone()) {
                // Each may have something stored under it, so both stay.
                if !folded.insert(names::fold(&name)) {
                    let twice = "this key is given twice, in two of Unicode's spellings";
                    problems.warn(&entry.problem("", twice));
                }
                entries.push((name, entry));
            } else {
                problems
                    .add(entry.problem("", "this key is given twice; letter case does not count"));
            }
        }
        Body::Table(entries)
    }

    fn convert(
        &self,
        value: &Spanned<DeValue<'_>>,
        line_of: &dyn Fn(usize) -> usize,
        problems: &mut Problems,
    ) -> Body {
        Body::Leaf(match value.get_ref() {
            DeValue::Table(table) => return self.table(table, line_of, problems),
            DeValue::Array(items) => {
                let item = |(index, item): (usize, &Spanned<DeValue<'_>>)| {
                    self.inner(&index.to_string(), item.span().start, item, line_of, problems)
                };
                return Body::List(items.iter().enumerate().map(item).collect());
            }
            DeValue::String(text) => text.as_ref().into(),
            DeValue::Boolean(flag) => (*flag).into(),
            DeValue::Datetime(date) => date.to_string().into(),
            DeValue::Float(number) => number
                .as_str()
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
                .map_or_else(|| number.as_str().into(), Value::from),
            DeValue::Integer(number) => {
                let (digits, radix) = (number.as_str(), number.radix());
                let signed = i64::from_str_radix(digits, radix).map(Value::from);
                signed
                    .or(u64::from_str_radix(digits, radix).map(Value::from))
                    .unwrap_or_else(|_| digits.into())
            }
        })
    }
}

/// Whether each entry is named by a place in a list of this length.
fn are_places(entries: &[(String, Document)], length: usize) -> bool {
    !entries.is_empty()
        && entries.iter().all(|(name, _)| name.parse().is_ok_and(|at: usize| at < length))
}

fn join(outer: &str, name: &str) -> String {
    if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") }
}
