//! `wego-server replay`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Subcommand;
use wego_content::hash::seed_hash;
use wego_content::replay::{Replay, verify};
use wego_content::scenario::export;
use wego_content::transcript::{Format, print_replay};
use wego_content::{Problem, printable};
use wego_sim::ObjectiveKinds;

use crate::store::EXTENSION;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Plays replays again, and names the first difference in each
    Verify {
        /// Replays, or folders of them
        #[arg(required = true, value_name = "FILE")]
        paths: Vec<PathBuf>,
        /// Also check the seed against the hash that players were given at the start
        #[arg(long, value_name = "HEX")]
        seed_hash: Option<String>,
    },
    /// Prints a replay
    Show {
        file: PathBuf,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Prints a replay as a scenario for `simulate`
    Export {
        file: PathBuf,
        /// Write it to this file instead
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

/// The format that a `--json` flag asks for.
pub(super) fn format(json: bool) -> Format {
    if json { Format::Json } else { Format::Text }
}

impl Command {
    pub(super) fn run(self, kinds: &ObjectiveKinds, out: &mut impl Write) -> anyhow::Result<()> {
        match self {
            Self::Verify { paths, seed_hash } => {
                verify_all(&paths, seed_hash.as_deref(), kinds, out)
            }
            Self::Show { file, json } => print_replay(&mut Replay::open(&file)?, format(json), out),
            Self::Export { file, output } => {
                let scenario = export(&mut Replay::open(&file)?)?;
                match output {
                    Some(path) => std::fs::write(&path, scenario)
                        .with_context(|| format!("cannot write {}", path.display())),
                    None => Ok(out.write_all(scenario.as_bytes())?),
                }
            }
        }
    }
}

fn verify_all(
    paths: &[PathBuf],
    promised: Option<&str>,
    kinds: &ObjectiveKinds,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let mut files = Vec::new();
    for path in paths {
        match path.read_dir() {
            Ok(entries) => files.extend(
                entries
                    .flatten()
                    .map(|entry| entry.path())
                    .filter(|path| path.extension().is_some_and(|ending| ending == EXTENSION)),
            ),
            Err(_) => files.push(path.clone()),
        }
    }
    files.sort();
    anyhow::ensure!(!files.is_empty(), "there are no replays there");
    let mut failed = 0;
    for file in &files {
        match verify_one(file, promised, kinds) {
            Ok(verdict) => {
                writeln!(out, "{}: verified, {verdict}", printable(&file.display().to_string()))?
            }
            Err(problem) => {
                failed += 1;
                writeln!(out, "{problem}")?;
            }
        }
    }
    anyhow::ensure!(failed == 0, "{failed} of {} replays did not verify", files.len());
    Ok(())
}

fn verify_one(
    file: &Path,
    promised: Option<&str>,
    kinds: &ObjectiveKinds,
) -> Result<String, Problem> {
    let mut replay = Replay::open(file)?;
    replay.header.setup.kinds = kinds.clone();
    let hash = hex::encode(seed_hash(replay.header.setup.seed));
    if promised.is_some_and(|promised| !promised.trim().eq_ignore_ascii_case(&hash)) {
        return Err(replay.problem(format_args!("the seed's hash is {hash}, not the one given")));
    }
    let (rounds, outcome) = verify(&mut replay)?;
    let winner =
        outcome.winner.map_or_else(|| "no winner".to_owned(), |team| format!("won by team {team}"));
    Ok(format!("{rounds} rounds, {winner}"))
}
