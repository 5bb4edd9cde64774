//! A map file read through its legend: ground, doors, spawns, zones and containers.

use std::collections::BTreeSet;
use std::path::Path;

use wego_protocol::limits::{MAX_NAME_CHARS, is_plain_text};
use wego_protocol::{Area, Cell, Ground, ItemKind};
use wego_sim::{Grid, Map, Terrain};

use super::MapFile;
use super::legend::{DOOR_LAYER, Legend, WEAK_WALL_LAYER, ground_layer, spawn_layer};
use super::regions::Regions;
use super::selection::Selection;
use crate::rules::Items;
use crate::{Document, Problem, Problems, Source, names};

const MAX_SPAWNS: usize = 8;
const MAX_CONTAINERS: usize = 1024;
const MAX_CONTAINER_ITEMS: usize = 200;
/// Doors and weak walls together. Every view lists them.
const MAX_FIXTURES: usize = 4096;
const MAX_ZONES: usize = 64;
const MAX_ZONE_CELLS: usize = 4096;

pub(crate) struct Layout {
    pub(crate) file: MapFile,
    legend: Document,
    pub(crate) ground: Vec<Ground>,
    charted: bool,
    hidden: Vec<Cell>,
    pub(crate) doors: Vec<Cell>,
    pub(crate) weak_walls: Vec<Cell>,
    pub(crate) zones: Vec<Area>,
    /// For each team, in the order that soldiers take them.
    pub(crate) spawns: Vec<Vec<Cell>>,
    spawns_in_legend: bool,
    pub(crate) mirror_spawns: bool,
    pub(crate) containers: Vec<(Cell, Vec<ItemKind>)>,
}

impl Layout {
    /// Reads a map file, with the legend beside it if there is one.
    pub(crate) fn open(
        path: &Path,
        items: Option<&Items>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let beside = |path: &Path| names::find_file(Path::new(""), path);
        let path = &beside(path);
        let legend = Some(beside(&path.with_extension("toml")));
        let legend = legend.filter(|legend| legend != path && legend.exists());
        Self::load(
            Source::read(path),
            path.parent(),
            legend.as_deref().map(Source::read),
            items,
            problems,
        )
    }

    /// `folder` is where the files that the map refers to are looked for.
    pub(crate) fn load(
        map: Result<Source, Problem>,
        folder: Option<&Path>,
        legend: Option<Result<Source, Problem>>,
        items: Option<&Items>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let file = problems.note(map.and_then(|source| MapFile::parse(&source, folder)));
        let legend = match legend {
            Some(source) => Document::parse(&problems.note(source)?, problems)?,
            None => Document::empty(""),
        };
        Self::new(file?, legend, items, problems)
    }

    pub(crate) fn new(
        file: MapFile,
        mut document: Document,
        items: Option<&Items>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let legend = Legend::read(&mut document, problems)?;
        let mut selected = |selections: Option<&[Selection]>, key: &str, first: usize| {
            let Some(selections) = selections else {
                return Selection::by_default(key, &file, problems);
            };
            let cells = |(index, selection): (usize, &Selection)| {
                selection.cells(&file, (&document, &format!("{key}.{index}")), problems)
            };
            (first..).zip(selections).flat_map(cells).collect()
        };
        let mut ground = vec![Ground::Free; usize::from(file.width) * usize::from(file.height)];
        for (kind, selections) in [
            (Ground::Small, &legend.small),
            (Ground::Medium, &legend.medium),
            (Ground::High, &legend.high),
        ] {
            for cell in selected(selections.as_deref(), &ground_layer(kind), 0) {
                ground[file.index(cell)] = kind;
            }
        }
        let fixtures = [(&legend.doors, DOOR_LAYER), (&legend.weak_walls, WEAK_WALL_LAYER)];
        // A Tiled map's layer of that name may be mere decoration, so only its legend can make doors.
        let [doors, weak_walls] = fixtures.map(|(selections, key)| match (selections, file.grid) {
            (None, Some(_)) => Vec::new(),
            _ => selected(selections.as_deref(), key, 0),
        });
        doors.iter().chain(&weak_walls).for_each(|cell| ground[file.index(*cell)] = Ground::High);
        file.padding.iter().for_each(|cell| ground[file.index(*cell)] = Ground::High);
        let hidden = selected(legend.hidden.as_deref(), "hidden", 0);
        let spawns_in_legend = !legend.spawn.is_empty();
        let mut spawns: Vec<Vec<Cell>> = match spawns_in_legend {
            true => (0..legend.spawn.len().min(MAX_SPAWNS))
                .map(|team| selected(Some(&legend.spawn[team..=team]), "spawn", team))
                .collect(),
            false => (1..=MAX_SPAWNS).map(|team| selected(None, &spawn_layer(team), 0)).collect(),
        };
        while !spawns_in_legend && spawns.last().is_some_and(Vec::is_empty) {
            spawns.pop();
        }
        for cells in &mut spawns {
            // From the middle of the map outwards.
            let from_middle = |at: u16, side: u16| (2 * i32::from(at) + 1 - i32::from(side)).pow(2);
            cells.sort_by_key(|cell| {
                let opposite = Cell::new(file.width - 1 - cell.x, file.height - 1 - cell.y);
                (
                    from_middle(cell.x, file.width) + from_middle(cell.y, file.height),
                    if legend.mirror_spawns { opposite.min(*cell) } else { *cell },
                )
            });
        }
        if legend.spawn.len() > MAX_SPAWNS {
            problems.add(
                document.problem(
                    "spawn",
                    format_args!("a map has spawns for at most {MAX_SPAWNS} teams"),
                ),
            );
        }
        if let Some(cell) = doors.iter().chain(&weak_walls).nth(MAX_FIXTURES) {
            problems.add(file.problem_at(
                *cell,
                format_args!("a map has at most {MAX_FIXTURES} doors and weak walls"),
            ));
        }
        let zones = zones(&legend, (&file, spawns.len()), &document, problems);
        let containers = containers(&legend, &file, &document, items, problems);
        let charted = legend.charted.unwrap_or(true);
        // Without all of its legend, the map would seem to have other mistakes.
        Legend::is_whole(&document).then_some(Self {
            file,
            legend: document,
            ground,
            charted,
            hidden,
            doors,
            weak_walls,
            zones,
            spawns,
            spawns_in_legend,
            mirror_spawns: legend.mirror_spawns,
            containers,
        })
    }

    /// Adds obstacles that are found only by sight, and says whether all the others are known.
    pub(crate) fn hide(&mut self, cells: &[Cell], charted: Option<bool>) {
        self.hidden.extend(cells);
        self.charted = charted.unwrap_or(self.charted);
    }

    /// Fails if the map was drawn for another grid.
    pub(crate) fn map(&self, name: &str, grid: Grid) -> Result<Map, String> {
        let word = |grid| if grid == Grid::Hex { "hexes" } else { "squares" };
        let terrain = Terrain::new(grid, self.file.width, self.file.height, self.ground.clone());
        match (self.file.grid, terrain) {
            (Some(drawn), _) if drawn != grid => {
                Err(format!("the map has {}, and the ruleset has {}", word(drawn), word(grid)))
            }
            (_, Some(terrain)) => Ok(Map::new(name, terrain, self.charted, &self.hidden)
                .with_fixtures(&self.doors, &self.weak_walls)
                .with_zones(self.zones.clone())),
            (_, None) => Err("the map has no cells".into()),
        }
    }

    /// Finds spawns that are in an obstacle, shared between teams, or cut off from the others.
    pub(crate) fn check_spawns(&self, terrain: &Terrain, problems: &mut Problems) {
        if self.spawns.is_empty() {
            return;
        }
        let regions = Regions::of(terrain);
        let all = || {
            self.spawns
                .iter()
                .enumerate()
                .flat_map(|(team, cells)| cells.iter().map(move |cell| (team, *cell)))
        };
        let free = all().map(|(_, cell)| cell).filter(|cell| terrain.is_free(*cell));
        let is_with_the_rest = regions.main_one(&Vec::from_iter(free));
        let mut taken = BTreeSet::new();
        for (team, cell) in all() {
            let fault = if !terrain.is_free(cell) {
                "is inside an obstacle"
            } else if !taken.insert(cell) {
                "is another team's spawn too"
            } else if !is_with_the_rest(cell) {
                "is cut off from the other spawns"
            } else {
                continue;
            };
            let message = format!("the spawn at {cell} {fault}");
            problems.add(match self.spawns_in_legend {
                true => self.legend.problem(&format!("spawn.{team}"), message),
                false => {
                    Problem { key: spawn_layer(team + 1), ..self.file.problem_at(cell, message) }
                }
            });
        }
    }
}

fn zones(
    legend: &Legend,
    (file, spawns): (&MapFile, usize),
    document: &Document,
    problems: &mut Problems,
) -> Vec<Area> {
    let mut zones = Vec::new();
    for (index, (name, selection)) in legend.zones.iter().enumerate().take(MAX_ZONES + 1) {
        let key = format!("zones.{name}");
        let known_mistakes = problems.count();
        let cells = selection.cells(file, (document, &key), problems);
        let is_understood = problems.count() == known_mistakes && document.was_fully_read(&key);
        let is_a_spawns = (1..=spawns).any(|spawn| names::same(name, &format!("deploy-{spawn}")));
        let fault = if index == MAX_ZONES {
            format!("a map has at most {MAX_ZONES} zones")
        } else if !is_plain_text(name, MAX_NAME_CHARS) {
            format!("a name is 1 to {MAX_NAME_CHARS} plain characters")
        } else if name.to_lowercase().starts_with("deploy") && !is_a_spawns {
            format!(
                "a zone for deployment is called deploy-N, with a spawn's number from 1 to {spawns}"
            )
        } else if is_understood && !(1..=MAX_ZONE_CELLS).contains(&cells.len()) {
            format!(
                "a zone has 1 to {MAX_ZONE_CELLS} cells, given as cells, boxes or layers, and this one has {}",
                cells.len()
            )
        } else {
            zones.push(Area { name: name.clone(), cells });
            continue;
        };
        problems.add(document.problem(&key, fault));
    }
    zones
}

fn containers(
    legend: &Legend,
    file: &MapFile,
    document: &Document,
    items: Option<&Items>,
    problems: &mut Problems,
) -> Vec<(Cell, Vec<ItemKind>)> {
    let mut containers: Vec<(Cell, Vec<ItemKind>)> = Vec::new();
    for (index, container) in legend.container.iter().enumerate() {
        let (key, cell) = (format!("container.{index}"), container.at);
        let fault = if index == MAX_CONTAINERS || container.items.len() > MAX_CONTAINER_ITEMS {
            format!(
                "a map holds at most {MAX_CONTAINERS} containers of {MAX_CONTAINER_ITEMS} items"
            )
        } else if !file.contains(cell) {
            format!("{cell} is off the map")
        } else if containers.iter().any(|(other, _)| *other == cell) {
            format!("another container is on {cell}")
        } else {
            let kinds = |items: &Items| {
                items.kinds(&container.items, (document, &format!("{key}.items")), problems)
            };
            containers.push((cell, items.map(kinds).unwrap_or_default()));
            continue;
        };
        problems.add(document.problem(&key, fault));
        if index == MAX_CONTAINERS {
            break;
        }
    }
    containers
}
