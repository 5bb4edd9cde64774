//! What the targets in `fuzz/` call: each of our parsers, and what uses its result.

use std::io::sink;

use wego_formats::{Problems, Source};
use wego_sim::Grid;

use crate::config::Files;
use crate::maps::Layout;
use crate::replay::{Replay, verify};
use crate::scenario::{self, Scenario};
use crate::transcript::Transcript;

/// A map of any format, and after a zero byte its legend.
pub fn map(bytes: &[u8]) {
    let (mut parts, mut problems) = (bytes.splitn(2, |byte| *byte == 0), Problems::default());
    let map = Source::new("map", parts.next().unwrap_or_default());
    let legend = parts.next().map(|legend| Source::new("legend", legend));
    if let Some(layout) = Layout::load(map, legend, None, &mut problems)
        && let Ok(map) = layout.map("map", layout.sheet.grid.unwrap_or(Grid::Square))
    {
        layout.check_spawns(map.terrain(), &mut problems);
    }
    drop(problems.to_string());
}

pub fn scenario(bytes: &[u8]) {
    let Ok(source) = Source::new("scenario", bytes) else { return };
    match Scenario::load(&source, None, &Files::default(), Vec::new(), None) {
        Ok(loaded) => {
            let view = loaded
                .setup
                .soldiers
                .first()
                .map(|soldier| soldier.team)
                .filter(|_| bytes.len().is_multiple_of(2));
            let mut transcript =
                Transcript::new(sink(), bytes.len().is_multiple_of(3), &loaded.setup);
            scenario::play(&loaded, view, &mut transcript, drop)
                .expect("a scenario that loads can be played");
        }
        Err(problems) => drop(problems.to_string()),
    }
}

pub fn replay(bytes: &[u8]) {
    let open = || Replay::read("replay", bytes).ok();
    open().map(|mut replay| verify(&mut replay).is_ok());
    open().map(|mut replay| scenario::export(&mut replay).is_ok());
    open().map(|mut replay| crate::cli::show_replay(&mut replay, false, &mut sink()).is_ok());
}
