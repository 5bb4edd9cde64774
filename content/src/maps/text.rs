//! Maps drawn as text: one symbol for each cell.

use wego_protocol::Ground;
use wego_sim::Map;

use super::MapFile;
use super::file::filled_lines;
use super::legend::{DOOR_LAYER, WEAK_WALL_LAYER, ground_layer, spawn_layer};
use crate::{Problem, Source};

pub(super) fn parse(source: &Source, lines_before: usize) -> Result<MapFile, Problem> {
    let rows: Vec<_> = filled_lines(source).map(|(line, row)| (line + lines_before, row)).collect();
    MapFile::from_rows(source, &rows, |symbol| match (Map::ground(symbol), symbol.to_digit(10)) {
        (Some(Ground::Free), _) => Ok(None),
        (Some(ground), _) => Ok(Some(ground_layer(ground))),
        (None, Some(team @ 1..=8)) => Ok(Some(spawn_layer(team as usize))),
        _ if symbol.eq_ignore_ascii_case(&'d') => Ok(Some(DOOR_LAYER.into())),
        _ if symbol.eq_ignore_ascii_case(&'w') => Ok(Some(WEAK_WALL_LAYER.into())),
        _ => Err(". s m # d w and 1 to 8"),
    })
}
