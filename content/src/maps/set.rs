//! Every map of a configuration.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use wego_protocol::{Cell, ItemKind};
use wego_sim::{Grid, Map};

use super::Layout;
use super::regions::Regions;
use super::tiled::is_part_of_a_map;
use crate::ConfigFiles;
use crate::files::MAP_ENDINGS as ENDINGS;
use crate::rules::Items;
use crate::{Problem, Problems, names};

/// A map that is ready for battles.
#[derive(serde::Serialize)]
#[non_exhaustive]
pub struct BattleMap {
    /// The terrain, on the grid of the ruleset that asked for it.
    pub map: Arc<Map>,
    /// For each team, the cells that its soldiers start on, in the order that they take them.
    pub spawns: Vec<Vec<Cell>>,
    /// Where each container stands, and what is in it.
    pub containers: Vec<(Cell, Vec<ItemKind>)>,
    /// Whether opposite spawns fill and face as each other's image through the middle of the map.
    pub mirror_spawns: bool,
    #[serde(skip)]
    regions: OnceLock<Regions>,
}

impl BattleMap {
    /// They are worked out once, however many locations use the map.
    pub(crate) fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::of(self.map.terrain()))
    }

    /// Fails unless a spawn, counted from 0, has a cell for each of so many soldiers.
    pub(crate) fn check_room(&self, spawn: usize, soldiers: usize) -> Result<(), String> {
        let (name, room) = (self.map.name(), self.spawns.get(spawn).map_or(0, Vec::len));
        let why = || {
            format!(
                "{name:?} has {room} spawn cells for team {}, which needs {soldiers}",
                spawn + 1
            )
        };
        (room >= soldiers.max(1)).then_some(()).ok_or_else(why)
    }
}

pub(crate) struct MapSet {
    /// `None` for a map whose problems have been noted.
    layouts: BTreeMap<String, Option<Layout>>,
    /// Each map that has been asked for, on each grid.
    built: Vec<(String, Grid, Arc<BattleMap>)>,
}

impl MapSet {
    pub(crate) fn load(
        files: &ConfigFiles,
        items: Option<&Items>,
        problems: &mut Problems,
    ) -> Self {
        let listed = files.list("maps");
        let maps = listed
            .iter()
            .filter_map(|file| file.rsplit_once('.'))
            .filter(|(_, ending)| ENDINGS.contains(ending));
        let folder = names::find_file(&files.resolve("".as_ref()), "maps".as_ref());
        let mut layouts = BTreeMap::new();
        for (name, _) in maps {
            if layouts.contains_key(name) {
                continue;
            }
            let (candidates, legend) = (
                ENDINGS.map(|ending| format!("maps/{name}.{ending}")),
                format!("maps/{name}.toml"),
            );
            let mut hosts = candidates
                .iter()
                .filter_map(|file| files.hosts_file(file))
                .filter(|source| !source.as_ref().is_ok_and(is_part_of_a_map));
            // A host's own map does not take the legend of the built-in one that it replaces.
            let (map, legend) = match hosts.next() {
                Some(map) => (Some(map), files.hosts_file(&legend)),
                None => (
                    candidates.iter().find_map(|file| ConfigFiles::built_in(file)),
                    files.hosts_file(&legend).or_else(|| ConfigFiles::built_in(&legend)),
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
            layouts
                .insert(name.to_owned(), Layout::load(map, Some(&folder), legend, items, problems));
        }
        Self { layouts, built: Vec::new() }
    }

    /// Fails if there is no such map for this grid; the caller reports that where the map was named.
    /// `Ok(None)` means that the map's own files have mistakes, which are in `problems`.
    pub(crate) fn get(
        &mut self,
        name: &str,
        grid: Grid,
        problems: &mut Problems,
    ) -> Result<Option<Arc<BattleMap>>, String> {
        let (key, layout) = names::find(&self.layouts, name)
            .ok_or_else(|| format!("there is no map called {name:?}"))?;
        let Some(layout) = layout else { return Ok(None) };
        if let Some((.., map)) =
            self.built.iter().find(|(known, on, _)| known == key && *on == grid)
        {
            return Ok(Some(map.clone()));
        }
        let map = Arc::new(layout.map(name, grid)?);
        layout.check_spawns(map.terrain(), problems);
        let (spawns, containers) = (layout.spawns.clone(), layout.containers.clone());
        let map = Arc::new(BattleMap {
            map,
            spawns,
            containers,
            mirror_spawns: layout.mirror_spawns,
            regions: OnceLock::new(),
        });
        self.built.push((key.clone(), grid, map.clone()));
        Ok(Some(map))
    }

    /// Checks the spawns of the maps that no mode uses.
    pub(crate) fn check_unused(&self, problems: &mut Problems) {
        let unused = self
            .layouts
            .iter()
            .filter(|(name, _)| self.built.iter().all(|(used, ..)| used != *name));
        for (name, layout) in unused.filter_map(|(name, layout)| Some((name, layout.as_ref()?))) {
            if let Ok(map) = layout.map(name, layout.file.grid.unwrap_or(Grid::Square)) {
                layout.check_spawns(map.terrain(), problems);
            }
        }
    }
}
