//! A mistake in a file, a variable or a flag.

use std::fmt;

/// A file with more mistakes than this is probably the wrong file.
pub(super) const MAX_PER_FILE: usize = 50;
const MAX_CHARS: usize = 400;

/// One mistake, shown as `file:line: key: message`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// The file, or else the flag or variable that gave the value.
    pub file: String,
    /// Counted from 1. `None` if the mistake is on no one line.
    pub line: Option<usize>,
    /// A dotted key such as `round.planning_ms`. Empty if the mistake is under no key.
    pub key: String,
    /// What is wrong, in plain words.
    pub message: String,
}

impl Problem {
    /// A problem that is under no key.
    pub fn new(file: &str, line: Option<usize>, message: impl ToString) -> Self {
        Self { file: file.to_owned(), line, key: String::new(), message: message.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        if !self.key.is_empty() {
            write!(f, ": {}", printable(&self.key))?;
        }
        write!(f, ": {}", printable(&self.message))
    }
}

impl std::error::Error for Problem {}

/// The mistakes found so far, so that one run can report them all. It keeps 50 for each file.
#[derive(Debug, Default)]
pub struct Problems {
    mistakes: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl Problems {
    /// Notes a problem, unless its key has one already: a second would only follow from the first.
    pub fn add(&mut self, problem: Problem) {
        let in_file = || self.mistakes.iter().filter(|known| known.file == problem.file);
        let follows = |known: &Problem| {
            let below =
                problem.key.strip_prefix(&known.key).is_some_and(|rest| rest.starts_with('.'));
            *known == problem
                || !known.key.is_empty()
                    && (known.key == problem.key || below && known.line == problem.line)
        };
        if in_file().count() < MAX_PER_FILE && !in_file().any(follows) {
            self.mistakes.push(problem);
        }
    }

    /// Notes something that is probably not meant, but stops nothing.
    pub(crate) fn warn(&mut self, warning: &Problem) {
        let in_file = self.warnings.iter().filter(|known| known.file == warning.file);
        if in_file.count() < MAX_PER_FILE && !self.warnings.contains(warning) {
            self.warnings.push(warning.clone());
        }
    }

    /// The warnings so far, by file and line.
    #[cfg(feature = "game")]
    pub(crate) fn take_warnings(&mut self) -> Vec<Problem> {
        self.warnings.sort();
        std::mem::take(&mut self.warnings)
    }

    /// The value, or else `None` with its problem noted.
    pub fn note<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.add(problem)).ok()
    }

    /// The value, or else `None` with all its problems noted.
    pub fn note_all<T>(&mut self, result: Result<T, Self>) -> Option<T> {
        result.map_err(|all| all.mistakes.into_iter().for_each(|problem| self.add(problem))).ok()
    }

    /// Runs a check. If what it checks `is_optional`, a mistake leaves that out and is not noted.
    #[cfg(feature = "game")]
    pub(crate) fn unless_unfit<T>(
        &mut self,
        is_optional: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let mut apart = Self::default();
        let value = check(if is_optional { &mut apart } else { self });
        (apart.count() == 0).then_some(value)
    }

    /// The mistakes that have been noted.
    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.mistakes.iter()
    }

    /// How many have been noted.
    pub fn count(&self) -> usize {
        self.mistakes.len()
    }

    /// The value, if there is one and nothing was wrong.
    pub fn or<T>(mut self, value: Option<T>) -> Result<T, Self> {
        self.mistakes.sort();
        value.filter(|_| self.mistakes.is_empty()).ok_or(self)
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.mistakes.len();
        write!(f, "{count} mistake{}", if count == 1 { "" } else { "s" })?;
        self.mistakes.iter().try_for_each(|problem| write!(f, "\n{problem}"))
    }
}

impl std::error::Error for Problems {}

/// Text from a file, cut to length and with nothing in it that could steer a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars().take(MAX_CHARS) {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    if text.chars().nth(MAX_CHARS).is_some() {
        shown.push('…');
    }
    shown
}
