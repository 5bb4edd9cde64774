//! The TOML file beside a map, which says what is an obstacle, a spawn or a container.

use serde::Deserialize;
use wego_formats::{Document, Problems};
use wego_protocol::{Cell, Ground};

use super::Sheet;

/// Without a legend, or where it is silent, layers mean what their names say.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Legend {
    pub(super) charted: Option<bool>,
    pub(super) small: Option<Mark>,
    pub(super) medium: Option<Mark>,
    pub(super) high: Option<Mark>,
    pub(super) hidden: Option<Mark>,
    /// One for each team.
    pub(super) spawn: Vec<Mark>,
    pub(super) container: Vec<WrittenContainer>,
}

/// Some cells of a map. With both `layers` and `tiles`, it is those tiles in those layers.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mark {
    layers: Vec<String>,
    tiles: Vec<u32>,
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
pub(super) struct WrittenContainer {
    pub(super) at: Cell,
    pub(super) items: Vec<String>,
}

pub(super) fn ground_layer(ground: Ground) -> String {
    format!("{ground:?}").to_lowercase()
}

pub(super) fn spawn_layer(team: usize) -> String {
    format!("spawn-{team}")
}

/// Layer names match whatever their letter case, and whether words are joined by space, - or _.
fn same_name(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
    plain(a) == plain(b)
}

impl Sheet {
    /// The filled cells of the layers with this name.
    pub(super) fn layer_cells(&self, name: &str) -> Vec<Cell> {
        let named = self.layers.iter().filter(|layer| same_name(&layer.name, name));
        named.flat_map(|layer| &layer.cells).map(|(cell, _)| *cell).collect()
    }

    pub(super) fn contains(&self, cell: Cell) -> bool {
        cell.x < self.width && cell.y < self.height
    }
}

impl Mark {
    pub(super) fn cells(
        &self,
        sheet: &Sheet,
        (document, key): (&Document, &str),
        problems: &mut Problems,
    ) -> Vec<Cell> {
        for (index, name) in self.layers.iter().enumerate() {
            if !sheet.layers.iter().any(|layer| same_name(&layer.name, name)) {
                let names: Vec<_> = sheet.layers.iter().map(|layer| layer.name.as_str()).collect();
                let message = format_args!("the map has no layer {name:?}; it has {names:?}");
                problems.add(document.problem(&format!("{key}.layers.{index}"), message));
            }
        }
        for (index, cell) in
            self.cells.iter().enumerate().filter(|(_, cell)| !sheet.contains(**cell))
        {
            problems.add(
                document.problem(
                    &format!("{key}.cells.{index}"),
                    format_args!("{cell} is off the map"),
                ),
            );
        }
        let mut tiles = self.tiles.clone();
        tiles.sort_unstable();
        let chosen = sheet.layers.iter().filter(|layer| match self.layers.is_empty() {
            true => !tiles.is_empty(),
            false => self.layers.iter().any(|name| same_name(&layer.name, name)),
        });
        let drawn = chosen
            .flat_map(|layer| &layer.cells)
            .filter(|(_, tile)| tiles.is_empty() || tiles.binary_search(tile).is_ok());
        drawn
            .map(|(cell, _)| *cell)
            .chain(self.cells.iter().copied().filter(|cell| sheet.contains(*cell)))
            .collect()
    }
}
