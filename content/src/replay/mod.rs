//! A replay is gzipped lines of JSON: a header, a line for each round, and the outcome.

mod facts;
mod limits;
mod obstacles;
#[cfg(test)]
mod tests;
mod verify;

pub use limits::{MAX_HEADER_BYTES, Overflow};
pub use verify::{play, travel, verify};

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wego_protocol::{BattleId, Millis, Outcome, Plan, PlayerInfo, Queue, Seat};
use wego_sim::{Battle, Changes, CheckedPlan, Fact, Round, Setup};

use self::limits::Limits;
use crate::{Problem, gzip};

const FORMAT: &str = "wego-replay";
const VERSION: u32 = 1;
/// Room for most lines, so that their buffer seldom grows.
const USUAL_LINE_BYTES: usize = 24 << 10;

/// A replay's first line: all that the battle started from.
#[derive(Serialize, Deserialize)]
pub struct Header {
    format: String,
    version: u32,
    /// The [`wego_sim::VERSION`] that played it. No other version can verify it.
    pub sim_version: u32,
    /// The battle's id in hex, as in the file's name.
    pub battle: String,
    /// The name of the battle's mode.
    pub mode: String,
    /// Who sat in each seat at the start.
    pub players: Vec<PlayerInfo>,
    /// The rules, map, seed and soldiers.
    pub setup: Setup,
}

/// A line after the header.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    /// A round of battle.
    Round(PlayedRound),
    /// Only in the replay of a panic while travelling.
    Travel(TravelBatch),
    /// How the battle ended. It is the last line.
    Outcome(Outcome),
}

/// What a travelling location was given in one batch.
#[derive(Serialize, Deserialize)]
pub struct TravelBatch {
    /// The moment that time was advanced to.
    pub until: Millis,
    /// Who arrived and which corpses went.
    pub changes: Changes,
    /// The orders given at that moment.
    pub orders: Vec<Queue>,
}

/// What went into a round, and what came of it.
#[derive(Serialize, Deserialize)]
pub struct PlayedRound {
    /// Counted from 1. A deployment is round 0.
    pub number: u32,
    /// Those who resigned since the round before.
    pub resigned: Vec<Seat>,
    /// In a location: who arrived and which corpses went, before this round's planning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// One for each seat that planned.
    pub plans: Vec<SeatPlan>,
    /// All that happened, whoever saw it.
    #[serde(with = "facts")]
    pub events: Vec<Fact>,
}

/// One player's plan for a round.
#[derive(Serialize, Deserialize)]
pub struct SeatPlan {
    /// Whose plan it is.
    pub seat: Seat,
    /// His orders, as he gave them.
    pub plan: Plan,
}

/// A replay in the making. Each line is a gzip member of its own, so that a running battle keeps
/// no compressor in memory.
#[derive(Default)]
pub struct Recorder {
    /// What `take_unsaved` has not returned yet.
    bytes: Vec<u8>,
    /// The round that is being played. If that panics, the replay ends with its plans.
    attempt: Option<PlayedRound>,
    limits: Limits,
    /// How many bytes it has recorded, unpacked.
    written: u64,
    overflow: Option<Overflow>,
}

impl Recorder {
    /// Starts a replay with its header.
    pub fn new(battle: BattleId, mode: &str, players: Vec<PlayerInfo>, setup: Setup) -> Self {
        Self::default().with_header(battle, mode, players, setup)
    }

    fn with_header(
        mut self,
        battle: BattleId,
        mode: &str,
        players: Vec<PlayerInfo>,
        setup: Setup,
    ) -> Self {
        let (format, battle, mode) =
            (FORMAT.to_owned(), format!("{:016x}", battle.0), mode.to_owned());
        let length = self.write_line(&Header {
            format,
            version: VERSION,
            sim_version: wego_sim::VERSION,
            battle,
            mode,
            players,
            setup,
        });
        self.overflow = (length > self.limits.header_bytes).then_some(Overflow::Header);
        self
    }

    /// Whether anything that it has recorded is too large to be read back. Asking costs nothing.
    ///
    /// One that carries on a stored replay knows only of the lines that it has added.
    pub fn overflow(&self) -> Option<Overflow> {
        self.overflow
    }

    /// Plays a round, and records it with what happened since the one before.
    pub fn play(
        &mut self,
        battle: &mut Battle,
        resigned: Vec<Seat>,
        changes: Changes,
        plans: Vec<(SeatPlan, CheckedPlan)>,
    ) -> Round {
        let (plans, checked) = plans.into_iter().unzip();
        let changes = (changes != Changes::default()).then_some(changes);
        self.attempt = Some(PlayedRound {
            number: battle.round(),
            resigned,
            changes,
            plans,
            events: Vec::new(),
        });
        let mut round = battle.resolve(checked);
        if let Some(played) = self.attempt.take() {
            let entry =
                Entry::Round(PlayedRound { events: std::mem::take(&mut round.facts), ..played });
            self.add(&entry);
            if let Entry::Round(played) = entry {
                round.facts = played.events;
            }
        }
        round
    }

    /// Records a batch of travel that ended in a panic.
    pub fn travel(&mut self, batch: TravelBatch) {
        self.add(&Entry::Travel(batch));
    }

    /// The bytes recorded since the last call. Joined in order and followed by those of
    /// [`finish`](Self::finish), they are the replay's file.
    pub fn take_unsaved(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }

    /// Records the outcome, and returns the last bytes.
    pub fn finish(&mut self, outcome: Outcome) -> Vec<u8> {
        if let Some(attempt) = self.attempt.take() {
            self.add(&Entry::Round(attempt));
        }
        self.add(&Entry::Outcome(outcome));
        self.take_unsaved()
    }

    fn add(&mut self, entry: &Entry) {
        let length = self.write_line(entry);
        let events = if let Entry::Round(round) = entry { round.events.len() } else { 0 };
        if length > self.limits.line_bytes
            || self.written > self.limits.file_bytes
            || events > limits::MAX_EVENTS
        {
            self.overflow.get_or_insert(Overflow::Rounds);
        }
    }

    /// Returns its length.
    fn write_line(&mut self, entry: &impl Serialize) -> u64 {
        let mut line = Vec::with_capacity(USUAL_LINE_BYTES);
        serde_json::to_writer(&mut line, entry).expect("replay entries have only string keys");
        line.push(b'\n');
        gzip::pack(&mut self.bytes, &line);
        self.written += line.len() as u64;
        line.len() as u64
    }
}

/// A replay that is being read, packed or not.
pub struct Replay<'a> {
    /// What the battle started from.
    pub header: Header,
    lines: Lines<'a>,
}

struct Lines<'a> {
    file: String,
    number: usize,
    reader: Box<dyn BufRead + 'a>,
    limits: Limits,
    /// How many bytes have been read, unpacked.
    read: u64,
}

impl<'a> Replay<'a> {
    /// Opens a file, and reads its header.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let name = path.display().to_string();
        let file = File::open(path)
            .map_err(|error| Problem::new(&name, None, format_args!("cannot be read: {error}")))?;
        Self::read(&name, BufReader::new(file))
    }

    /// Reads the header from `input`. `file` is what problems call it.
    pub fn read(file: &str, input: impl BufRead + 'a) -> Result<Self, Problem> {
        Self::read_boxed(file, Box::new(input), Limits::default())
    }

    /// Not generic, so that the header's large deserializer is compiled once and not by each caller.
    fn read_boxed(
        file: &str,
        mut input: Box<dyn BufRead + 'a>,
        limits: Limits,
    ) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Label {
            format: String,
            version: u32,
        }
        let reader: Box<dyn BufRead> = match input.fill_buf() {
            Ok([0x1f, 0x8b, ..]) => Box::new(BufReader::new(MultiGzDecoder::new(input))),
            _ => input,
        };
        let mut lines = Lines { file: file.to_owned(), number: 0, reader, limits, read: 0 };
        let first =
            lines.next(limits.header_bytes)?.ok_or_else(|| lines.problem("the file is empty"))?;
        match serde_json::from_str::<Label>(&first).ok().filter(|label| label.format == FORMAT) {
            None => Err(lines.problem("this is no wego replay")),
            Some(Label { version: VERSION, .. }) => {
                Ok(Self { header: lines.parse(&first)?, lines })
            }
            Some(Label { version, .. }) => Err(lines.problem(format_args!(
                "its format is version {version}, and this build reads {VERSION}"
            ))),
        }
    }

    /// Reads the next line. Stop at the outcome: asking for more is an error.
    pub fn next_entry(&mut self) -> Result<Entry, Problem> {
        let line = self
            .lines
            .next(self.lines.limits.line_bytes)?
            .ok_or_else(|| self.problem("the replay is cut short: it has no outcome"))?;
        let entry = self.lines.parse(&line)?;
        // Reading on also checks the last member's checksum.
        if matches!(entry, Entry::Outcome(_))
            && self.lines.next(self.lines.limits.line_bytes)?.is_some()
        {
            return Err(self.problem("there is more after the outcome"));
        }
        Ok(entry)
    }

    /// A problem on the line that was read last.
    pub fn problem(&self, message: impl ToString) -> Problem {
        self.lines.problem(message)
    }
}

impl Lines<'_> {
    fn problem(&self, message: impl ToString) -> Problem {
        Problem::new(&self.file, Some(self.number), message)
    }

    /// The next line that is not blank.
    fn next(&mut self, max_bytes: u64) -> Result<Option<String>, Problem> {
        const MAX_BLANK_LINES: usize = 1000;
        const BYTE_ORDER_MARK: char = '\u{feff}';
        for _ in 0..MAX_BLANK_LINES {
            self.number += 1;
            let mut bytes = Vec::new();
            let read = (&mut self.reader).take(max_bytes + 1).read_until(b'\n', &mut bytes);
            let size =
                read.map_err(|error| self.problem(format_args!("the file is damaged: {error}")))?;
            self.read += size as u64;
            let too_long = |what: &str, limit: u64| {
                Err(self.problem(format_args!("{what} is longer than {} MB", limit >> 20)))
            };
            if size == 0 {
                return Ok(None);
            } else if size as u64 > max_bytes {
                return too_long("a line", max_bytes);
            } else if self.read > self.limits.file_bytes {
                return too_long("the unpacked file", self.limits.file_bytes);
            } else if !bytes.trim_ascii().is_empty() {
                let mut text = String::from_utf8(bytes)
                    .map_err(|_| self.problem("this is not UTF-8 text; save it as UTF-8"))?;
                if text.starts_with(BYTE_ORDER_MARK) {
                    text.remove(0);
                }
                return Ok(Some(text));
            }
        }
        Err(self.problem("there are too many blank lines"))
    }

    fn parse<T: DeserializeOwned>(&self, line: &str) -> Result<T, Problem> {
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(line)).map_err(
            |error| Problem { key: error.path().to_string(), ..self.problem(error.inner()) },
        )
    }
}
