//! `wego-server balance`.

use std::fmt;
use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use wego_content::game::Game;
use wego_content::orders::keyword;
use wego_content::{ConfigFiles, Document};
use wego_protocol::Strength;

use super::key_and_value;
use crate::balance::{Comparison, Contenders, Report, Run, html, play_all, write_text};

/// The exit code for a gap over the threshold. 1 is for errors, and 2 for wrong flags.
pub(super) const UNBALANCED: u8 = 3;
const MAX_COMPARED: usize = 32;

/// A game, with the `KEY=VALUE` of `--vary` that made it.
type Variant = (Option<String>, Game);

#[derive(Args)]
pub(super) struct Arguments {
    /// The mode to play [default: the default mode]
    #[arg(long, value_name = "M")]
    mode: Option<String>,
    /// Play on this map only, whether or not the mode has it
    #[arg(long, value_name = "M")]
    map: Option<String>,
    /// Compare these squads: names, or built ones such as "scout+smoke;medic"
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "compared")]
    squads: Option<Vec<String>>,
    /// Compare these weapons, each in place of every soldier's first
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "compared")]
    weapons: Option<Vec<String>>,
    /// Compare these strengths of the computer: easy, normal or hard
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "compared")]
    strengths: Option<Vec<String>>,
    /// Have every seat play at this strength [default: the mode's]
    #[arg(long, value_name = "S", conflicts_with = "strengths", value_parser = strength)]
    strength: Option<Strength>,
    /// Play the battles once for each value of a setting, such as sight.range=12,24
    #[arg(long, value_name = "KEY=A,B", value_parser = key_and_value)]
    vary: Option<(String, String)>,
    /// How many to play, for each value of --vary
    #[arg(long, value_name = "N", default_value = "1000", value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    battles: u64,
    /// The same number gives the same report, on any machine
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Exit with 3 if two win rates differ by more percentage points than this
    #[arg(long, value_name = "POINTS", value_parser = percent)]
    max_gap: Option<f64>,
    /// Also write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write it as a page, with maps of where soldiers died
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Debug)]
pub(super) struct Unbalanced(String);

impl fmt::Display for Unbalanced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unbalanced {}

fn strength(text: &str) -> Result<Strength, String> {
    keyword(&text.to_lowercase(), "strength")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("expected a number from 0 to 100")
}

impl Arguments {
    pub(super) fn run(
        self,
        (files, overrides): (ConfigFiles, Vec<Document>),
        out: &mut impl Write,
    ) -> anyhow::Result<()> {
        // Every mistake shows before the first battle, and not after an hour of them.
        let (name, games) = self.games(&files, overrides)?;
        let (comparison, mut runs) = (self.comparison()?, Vec::new());
        for (setting, game) in &games {
            let mode = game.modes.get(&name)?;
            runs.push((
                setting,
                mode,
                Contenders::new(&comparison, (&game.modes, mode), self.strength)?,
            ));
        }
        for path in self.json.iter().chain(&self.html) {
            let opened = std::fs::File::options().append(true).create(true).open(path);
            opened.with_context(|| format!("cannot write {}", path.display()))?;
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} battles, {eta} left")?;
        let bar = ProgressBar::new(self.battles * runs.len() as u64).with_style(style);
        let runs = runs.into_iter().map(|(setting, mode, contenders)| {
            let threads = self.threads.map_or(cores, usize::from);
            let counts =
                play_all(mode, &contenders, (self.battles, self.seed), threads, || bar.inc(1))?;
            Ok(Run::new(setting.clone(), mode, &contenders, &counts))
        });
        let runs: anyhow::Result<_> = runs.collect();
        bar.finish_and_clear();
        self.hand_in(&Report::new(name, self.seed, runs?), out)
    }

    /// The mode's name, and a game for each value of `--vary`.
    fn games(
        &self,
        files: &ConfigFiles,
        mut overrides: Vec<Document>,
    ) -> anyhow::Result<(String, Vec<Variant>)> {
        let (game, wanted) =
            (Game::load(files, overrides.clone())?, self.mode.as_deref().unwrap_or(""));
        let modes = &game.modes;
        let name = modes.get(wanted).map(|mode| mode.info.name.clone()).map_err(|_| {
            let known: Vec<_> = modes.all().map(|mode| mode.info.name.as_str()).collect();
            anyhow!("there is no mode called {wanted:?}, only {}", known.join(", "))
        })?;
        if let Some(map) = &self.map {
            let maps = serde_json::json!([map]).to_string();
            overrides.push(Document::setting("--map", &format!("modes.{name}.maps"), &maps));
        }
        let Some((key, values)) = &self.vary else {
            let game = if self.map.is_some() { Game::load(files, overrides)? } else { game };
            return Ok((name, vec![(None, game)]));
        };
        anyhow::ensure!(
            values.split(',').count() <= MAX_COMPARED,
            "--vary takes at most {MAX_COMPARED} values"
        );
        let variant = |value: &str| {
            let overrides =
                [&overrides[..], &[Document::setting("--vary", key, value.trim())]].concat();
            Ok((Some(format!("{key}={}", value.trim())), Game::load(files, overrides)?))
        };
        Ok((name, values.split(',').map(variant).collect::<anyhow::Result<_>>()?))
    }

    fn comparison(&self) -> anyhow::Result<Comparison> {
        let names = [&self.squads, &self.weapons, &self.strengths].into_iter().flatten().flatten();
        anyhow::ensure!(names.count() <= MAX_COMPARED, "at most {MAX_COMPARED} can be compared");
        let squads = self.squads.clone().map(Comparison::Squads);
        let weapons = self.weapons.clone().map(Comparison::Weapons);
        Ok(squads
            .or(weapons)
            .or(self.strengths.clone().map(Comparison::Strengths))
            .unwrap_or(Comparison::Spawns))
    }

    fn hand_in(&self, report: &Report, out: &mut impl Write) -> anyhow::Result<()> {
        for (path, text) in
            [(&self.json, serde_json::to_string_pretty(report)? + "\n"), (&self.html, html(report))]
        {
            let Some(path) = path else { continue };
            std::fs::write(path, text)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        // The verdict must not depend on whether anybody reads the output to its end.
        let written = write_text(report, out);
        match self.max_gap.zip(report.widest_gap()) {
            Some((most, (gap, who))) if gap > most => Err(Unbalanced(format!(
                "the win rates of {who} differ by {gap:.1} points, which is over {most}"
            ))
            .into()),
            _ => Ok(written?),
        }
    }
}
