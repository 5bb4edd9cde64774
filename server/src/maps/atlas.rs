//! Every map of a configuration.

use std::collections::BTreeMap;
use std::sync::Arc;

use wego_formats::{Problem, Problems};
use wego_protocol::{Cell, ItemKind};
use wego_sim::{Catalog, Grid, Map};

use super::Layout;
use super::tiled::is_tile_set;
use crate::config::Files;

const ENDINGS: [&str; 5] = ["txt", "map", "tmx", "tmj", "json"];

/// A map that is ready for battles.
#[derive(serde::Serialize)]
pub(crate) struct Arena {
    pub(crate) map: Arc<Map>,
    pub(crate) spawns: Vec<Vec<Cell>>,
    pub(crate) containers: Vec<(Cell, Vec<ItemKind>)>,
}

pub(crate) struct Atlas {
    /// `None` for a map whose problems have been noted.
    layouts: BTreeMap<String, Option<Layout>>,
    arenas: Vec<(String, Grid, Arc<Arena>)>,
}

impl Atlas {
    pub(crate) fn load(files: &Files, catalog: Option<&Catalog>, problems: &mut Problems) -> Self {
        let listed = files.list("maps");
        let names = listed
            .iter()
            .filter_map(|file| file.rsplit_once('.'))
            .filter(|(_, ending)| ENDINGS.contains(ending));
        let mut layouts = BTreeMap::new();
        for (name, _) in names {
            if layouts.contains_key(name) {
                continue;
            }
            let (candidates, legend) = (
                ENDINGS.map(|ending| format!("maps/{name}.{ending}")),
                format!("maps/{name}.toml"),
            );
            let mut hosts = candidates
                .iter()
                .filter_map(|file| files.hosts(file))
                .filter(|source| !source.as_ref().is_ok_and(is_tile_set));
            // A host's own map does not take the legend of the built-in one that it replaces.
            let (map, legend) = match hosts.next() {
                Some(map) => (Some(map), files.hosts(&legend)),
                None => (
                    candidates.iter().find_map(|file| Files::built_in(file)),
                    files.hosts(&legend).or_else(|| Files::built_in(&legend)),
                ),
            };
            let Some(map) = map else { continue };
            if let Some(Ok(twin)) = hosts.next() {
                problems.add(Problem::new(
                    &twin.name,
                    None,
                    format_args!("another map file is called {name:?} too"),
                ));
            }
            layouts.insert(name.to_owned(), Layout::load(map, legend, catalog, problems));
        }
        Self { layouts, arenas: Vec::new() }
    }

    /// A map with room for `teams` teams of `soldiers`. It fails with what is wrong with asking for
    /// it; what is wrong with the map itself goes to `problems`.
    pub(crate) fn arena(
        &mut self,
        name: &str,
        grid: Grid,
        (teams, soldiers): (usize, usize),
        problems: &mut Problems,
    ) -> Result<Option<Arc<Arena>>, String> {
        let Some(layout) =
            self.layouts.get(name).ok_or_else(|| format!("there is no map called {name:?}"))?
        else {
            return Ok(None);
        };
        let known = self.arenas.iter().find(|(known, on, _)| known == name && *on == grid);
        let arena = match known {
            Some((.., arena)) => arena.clone(),
            None => {
                let map = Arc::new(layout.map(name, grid)?);
                layout.check_spawns(map.terrain(), problems);
                let arena = Arc::new(Arena {
                    map,
                    spawns: layout.spawns.clone(),
                    containers: layout.containers.clone(),
                });
                self.arenas.push((name.to_owned(), grid, arena.clone()));
                arena
            }
        };
        let room = |team: usize| arena.spawns.get(team).map_or(0, Vec::len);
        match (0..teams).find(|team| room(*team) < soldiers.max(1)) {
            Some(team) => Err(format!(
                "{name:?} has {} spawn cells for team {}, which needs {soldiers}",
                room(team),
                team + 1
            )),
            None => Ok(Some(arena)),
        }
    }

    /// Checks the spawns of the maps that no mode uses.
    pub(crate) fn check_unused(&self, problems: &mut Problems) {
        let unused = self
            .layouts
            .iter()
            .filter(|(name, _)| self.arenas.iter().all(|(used, ..)| used != *name));
        for (name, layout) in unused.filter_map(|(name, layout)| Some((name, layout.as_ref()?))) {
            if let Ok(map) = layout.map(name, layout.sheet.grid.unwrap_or(Grid::Square)) {
                layout.check_spawns(map.terrain(), problems);
            }
        }
    }
}
