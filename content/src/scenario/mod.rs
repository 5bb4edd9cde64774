//! Scenarios: a small battle and its orders in one TOML file, played with no network.

mod export;
mod item;
mod load;
mod play;
mod stakes;
mod written;

pub use export::export;

use std::io::Write;
use std::path::Path;

use wego_protocol::{Seat, SoldierId, Team};
use wego_sim::{Changes, Seed, Setup};

use crate::orders::Command;
use crate::transcript::Format;
use crate::{ConfigFiles, Document, Problem, Problems, Source};

/// A battle's start and the orders for each of its rounds. `docs/scenarios.md` gives the keys.
///
/// ```
/// use wego_content::Source;
/// use wego_content::scenario::{Options, Scenario};
/// use wego_content::transcript::Format;
///
/// let text = "map = '.....'\n[[soldier]]\nname = 'ann'\nat = [0, 0]\norders = ['run 4,0']";
/// let scenario = Scenario::load(&Source::new("dash", text.as_bytes())?, Options::default())?;
/// let mut printed = Vec::new();
/// scenario.play(None, Format::Text, &mut printed, |warning| eprintln!("{warning}"))?;
/// assert!(String::from_utf8(printed)?.contains("ann (team 1) at 4,0"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Scenario {
    setup: Setup,
    rounds: Vec<ScriptedRound>,
    /// About its files.
    warnings: Vec<Problem>,
}

/// What a scenario is loaded with, besides its own text.
#[derive(Default)]
#[non_exhaustive]
pub struct Options {
    /// Where its rulesets and items come from.
    pub files: ConfigFiles,
    /// Changes to the rules that beat the scenario's own, as for [`Game::load`](crate::game::Game::load).
    pub overrides: Vec<Document>,
    /// A seed to use in place of the scenario's.
    pub seed: Option<Seed>,
}

impl Scenario {
    /// Reads a scenario's file. Its `map_file` is looked for beside it.
    pub fn open(path: &Path, options: Options) -> Result<Self, Problems> {
        let (mut problems, folder) = (Problems::default(), path.parent().unwrap_or(Path::new("")));
        let scenario = problems
            .note(Source::read(path))
            .and_then(|source| load::load(&source, Some(folder), options, &mut problems));
        problems.or(scenario)
    }

    /// Reads a scenario that is in no folder, and so cannot have a `map_file`.
    pub fn load(source: &Source, options: Options) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let scenario = load::load(source, None, options, &mut problems);
        problems.or(scenario)
    }

    /// Its rules, map, seed and first soldiers.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Plays its rounds and prints them. With a `view`, only what that team is sent is printed.
    ///
    /// `warn` is told of doubts about the map, of refused orders, of plans over the search budget, and
    /// of rounds left out.
    pub fn play(
        &self,
        view: Option<Team>,
        format: Format,
        out: &mut impl Write,
        mut warn: impl FnMut(String),
    ) -> anyhow::Result<()> {
        self.warnings.iter().for_each(|warning| warn(warning.to_string()));
        play::play(self, view, format, out, warn)
    }
}

#[derive(Default)]
struct ScriptedRound {
    resigned: Vec<Seat>,
    changes: Changes,
    /// In the order of the file.
    orders: Vec<ScriptedOrder>,
}

struct ScriptedOrder {
    soldier: SoldierId,
    seat: Seat,
    text: String,
    command: Command,
}
