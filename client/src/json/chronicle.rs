//! The rounds of one battle that have been played, to be read and watched again.

use std::collections::VecDeque;

use wego_content::gzip;

use super::Failure;
use super::shapes::{Film, Log, LogLine, OneFilm};
use super::written::Written;

/// Past these limits, the oldest go first.
const MAX_LINES: usize = 4000;
const MAX_FILM_BYTES: usize = 32 << 20;

/// It is kept as packed text, since a gateway holds one for each of its players.
#[derive(Default)]
pub(super) struct Chronicle {
    passages: VecDeque<Passage>,
    films: VecDeque<(u32, Packed)>,
}

/// The lines of one film.
struct Passage {
    is_of_a_round: bool,
    count: usize,
    /// With commas between them.
    lines: Packed,
}

struct Packed {
    bytes: Box<[u8]>,
    /// That of the text.
    length: usize,
}

impl Packed {
    fn new(text: &str) -> Self {
        let mut bytes = Vec::new();
        gzip::pack(&mut bytes, text.as_bytes());
        Self { bytes: bytes.into(), length: text.len() }
    }

    fn text(&self) -> String {
        let bytes = gzip::unpack(&self.bytes, self.length).ok().flatten();
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()).expect("this process packed it")
    }
}

impl Chronicle {
    pub(super) fn add_lines(&mut self, lines: &[LogLine]) {
        let lines = &lines[lines.len().saturating_sub(MAX_LINES)..];
        let Some(first) = lines.first() else { return };
        let list = Written::new(&lines);
        self.passages.push_back(Passage {
            is_of_a_round: first.round.is_some(),
            count: lines.len(),
            lines: Packed::new(&list.text()[1..list.text().len() - 1]),
        });
        while self.passages.iter().map(|passage| passage.count).sum::<usize>() > MAX_LINES {
            self.passages.pop_front();
        }
    }

    pub(super) fn add_film(&mut self, round: u32, film: &Written<Film>) {
        self.films.push_back((round, Packed::new(film.text())));
        while self.films.iter().map(|(_, film)| film.length).sum::<usize>() > MAX_FILM_BYTES {
            self.films.pop_front();
        }
    }

    /// A location's next battle starts. What he saw while travelling since the last led up to it.
    pub(super) fn forget_battle(&mut self) {
        let last = self.passages.iter().rposition(|passage| passage.is_of_a_round);
        self.passages.drain(..last.map_or(0, |index| index + 1));
        self.films.clear();
    }

    pub(super) fn last_round(&self) -> Option<u32> {
        self.films.back().map(|(round, _)| *round)
    }

    pub(super) fn log(&self) -> Log {
        let passages: Vec<String> = self.passages.iter().map(|it| it.lines.text()).collect();
        Log { lines: Written::from_text(format!("[{}]", passages.join(","))) }
    }

    pub(super) fn recall(&self, round: u32) -> Result<OneFilm, Failure> {
        let kept = self.films.iter().find(|(number, _)| *number == round);
        let (_, film) = kept.ok_or(Failure::new("no_film", "that round is no longer kept"))?;
        Ok(OneFilm { film: Written::from_text(film.text()) })
    }
}
