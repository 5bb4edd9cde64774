//! `world.toml` and `npcs.toml`: the locations, and who lives in them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::num::NonZeroU16;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_protocol::limits::{MAX_NAME_CHARS, is_plain_text};
use wego_protocol::world::Atlas;
use wego_protocol::{BattleId, Cell, Edition, ItemId, ItemKind, Landmarks, Slot, Stats};
use wego_sim::{Container, Map, Rules};

use super::classes::Shop;
use super::squads::Member;
use super::{WrittenSoldier, atlas};
use crate::hash::id_from_name;
use crate::maps::{BattleMap, MapSet};
use crate::rules::CheckedRules;
use crate::{ConfigFiles, Document, Problems, names};

const MAX_LOCATIONS: usize = 1024;
const MAX_CAPACITY: u16 = 500;
const MAX_NPCS: usize = 256;

/// The locations that players travel between, and what holds in all of them.
#[derive(Serialize)]
#[non_exhaustive]
pub struct World {
    /// What battles in any location are played by.
    pub rules: Arc<Rules>,
    /// How many players a location holds.
    pub capacity: usize,
    /// How long a corpse lies before it goes.
    pub corpse_ms: u64,
    /// How long a player stays RED after he leaves by an exit.
    pub red_ms: u64,
    /// How long NPCs leave players alone after a battle that ended quietly.
    pub truce_ms: u32,
    /// After how long a battle plays its last round.
    pub battle_ms: u64,
    /// How long those who made a battle drag can start no other.
    pub drag_truce_ms: u64,
    /// How long a traveller on his way to an exit waits before he changes places with one in his way.
    pub make_way_ms: u32,
    /// After doing nothing for this long, a player gives up his place if another needs it.
    pub idle_ms: u64,
    /// After staying for this long, so does one who is active.
    pub stay_ms: u64,
    /// What cities give to a player who has no weapon.
    pub basic_weapon: ItemKind,
    /// What a new player starts with.
    pub start_items: Vec<ItemKind>,
    start: String,
    /// By name, in lower case.
    pub locations: BTreeMap<String, Arc<Location>>,
    /// What players are told of the locations.
    #[serde(skip)]
    pub atlas: Atlas,
}

/// One place in the world.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Location {
    /// Its key in `world.toml`, in lower case.
    pub name: String,
    /// Its room's id, which follows from its name.
    pub id: BattleId,
    /// Its terrain, with its exits and whether it is a city.
    #[serde(serialize_with = "crate::maps::serialize_in_brief")]
    pub map: Arc<Map>,
    /// Where each container stands, and what it starts with.
    pub containers: Vec<(Cell, Vec<ItemKind>)>,
    /// The nearest city, and its hospital.
    pub hospital: (String, Cell),
    /// Its NPCs, each with the cell that he appears on.
    pub posts: Vec<(Cell, Arc<Npc>)>,
}

/// A kind of NPC, from `npcs.toml`.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Npc {
    /// Its key in `npcs.toml`, in lower case.
    pub kind: String,
    /// What players see him as.
    pub name: String,
    /// His agility and endurance.
    pub stats: Stats,
    /// What he carries when he appears.
    pub items: Vec<ItemKind>,
    /// `None` for the ruleset's full health.
    pub health: Option<u16>,
    /// Whether he attacks players unprovoked.
    pub aggressive: bool,
    /// How long after his death he appears again.
    pub respawn_ms: u64,
}

#[derive(Deserialize)]
struct WrittenWorld {
    ruleset: String,
    start: String,
    capacity: u16,
    corpse_minutes: u32,
    red_seconds: u32,
    truce_seconds: u16,
    battle_minutes: Option<NonZeroU16>,
    drag_truce_minutes: Option<u16>,
    make_way_ms: Option<u16>,
    idle_seconds: Option<NonZeroU16>,
    stay_minutes: Option<NonZeroU16>,
    basic_weapon: String,
    start_items: Vec<String>,
    locations: BTreeMap<String, WrittenLocation>,
}

#[derive(Deserialize)]
struct WrittenLocation {
    map: String,
    hospital: Option<Cell>,
    #[serde(default)]
    exits: Vec<WrittenExit>,
    #[serde(default)]
    npcs: Vec<WrittenPost>,
}

#[derive(Deserialize)]
struct WrittenExit {
    to: String,
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct WrittenPost {
    kind: String,
    at: Cell,
}

#[derive(Deserialize)]
struct WrittenNpc {
    name: String,
    agility: Option<u8>,
    endurance: Option<u8>,
    items: Vec<String>,
    health: Option<NonZeroU16>,
    aggressive: bool,
    respawn_seconds: u32,
}

impl World {
    /// The least that a client must know to enter it.
    pub fn edition(&self) -> Edition {
        let places = || self.locations.values();
        let of_npcs = places().flat_map(|place| &place.posts).flat_map(|(_, npc)| &npc.items);
        let lying = places().flat_map(|place| &place.containers).flat_map(|(_, items)| items);
        let items = of_npcs.chain(lying).chain(&self.start_items).chain([&self.basic_weapon]);
        match places().all(|place| place.map.fixtures().is_empty()) {
            true => self.rules.edition(items.copied()),
            false => Edition::OBJECTIVES,
        }
    }

    /// The location with this name, or the starting one if the world no longer has it.
    pub fn location(&self, name: &str) -> &Arc<Location> {
        names::find(&self.locations, name).map_or_else(|| &self.locations[&self.start], |it| it.1)
    }

    /// `None` if the file is empty, or has mistakes.
    pub(super) fn load(
        files: &ConfigFiles,
        checked: &CheckedRules,
        maps: &mut MapSet,
        problems: &mut Problems,
    ) -> Option<Self> {
        let mut document = files
            .document("world.toml", problems)
            .filter(|document| !document.names().is_empty())?;
        let npcs = load_npcs(files, checked, problems);
        let mistakes_before = problems.count();
        let mut written: WrittenWorld = document.read(problems)?;
        // If a table could not be read, correct exits that lead to it would be reported too.
        let check_links = problems.count() == mistakes_before;
        // From here on a location is spelt as its own key is, from which its stored id follows.
        let keys = written.locations.keys().take(MAX_LOCATIONS).map(|name| (name.clone(), ()));
        let keys: BTreeMap<_, _> = keys.collect();
        let key_of = |name: &str| {
            names::find(&keys, name).map_or_else(|| name.to_lowercase(), |(key, ())| key.clone())
        };
        written
            .locations
            .values_mut()
            .flat_map(|location| &mut location.exits)
            .for_each(|exit| exit.to = key_of(&exit.to));
        let (start, ruleset) = (key_of(&written.start), checked.ruleset(&written.ruleset));
        let items = checked.items.as_ref()?;
        let checks = [
            (
                ruleset.is_some(),
                "ruleset",
                format!("there is no ruleset called {:?}", written.ruleset),
            ),
            (
                written.locations.get(&start).is_some_and(|city| city.hospital.is_some())
                    || !check_links,
                "start",
                format!("there is no city called {start:?}"),
            ),
            (
                (1..=MAX_CAPACITY).contains(&written.capacity),
                "capacity",
                format!("a location holds 1 to {MAX_CAPACITY} players"),
            ),
            (
                written.locations.len() <= MAX_LOCATIONS,
                "locations",
                format!("a world has at most {MAX_LOCATIONS} locations"),
            ),
            (
                items.catalog.weapons.contains_key(&written.basic_weapon.to_lowercase())
                    || items.was_left_out(&written.basic_weapon),
                "basic_weapon",
                format!("there is no weapon called {:?}", written.basic_weapon),
            ),
        ];
        checks
            .into_iter()
            .filter(|(holds, ..)| !holds)
            .for_each(|(_, key, message)| problems.add(document.problem(key, message)));
        let start_items = items.kinds(&written.start_items, (&document, "start_items"), problems);

        let (grid, rules) = ruleset?;
        if rules.as_ref().is_some_and(|rules| !fit_on_a_corpse(&start_items, rules)) {
            let message = format_args!(
                "a character carries at most {} items outside his slots",
                Container::MAX_ITEMS
            );
            problems.add(document.problem("start_items", message));
        }
        let mut locations = BTreeMap::new();
        for (name, location) in written.locations.iter().take(MAX_LOCATIONS) {
            let found = maps.get(&location.map.to_lowercase(), *grid, problems);
            let mut complain = |key: &str, message: String| {
                problems.add(document.problem(&format!("locations.{name}.{key}"), message))
            };
            let hospital = written.nearest_hospital(name);
            if hospital.is_none() && check_links {
                complain("", "there is no way from here to a hospital".into());
            }
            let found = found.map_err(|message| complain("map", message)).ok().flatten();
            let posts = location.check(
                name,
                check_links.then_some(&written),
                npcs.as_ref(),
                found.as_deref(),
                &mut complain,
            );
            let (Some(found), Some(hospital)) = (found, hospital) else { continue };
            let exits = location
                .exits
                .iter()
                .flat_map(|exit| exit.cells.iter().map(|cell| (*cell, exit.to.clone())))
                .collect();
            let map = Arc::new(
                (*found.map)
                    .clone()
                    .with_landmarks(Landmarks { city: location.hospital.is_some(), exits }),
            );
            let id = id_from_name(name);
            locations.insert(
                name.clone(),
                Arc::new(Location {
                    name: name.clone(),
                    id,
                    map,
                    containers: found.containers.clone(),
                    hospital,
                    posts,
                }),
            );
        }
        Some(Self {
            rules: rules.clone()?,
            capacity: written.capacity.into(),
            corpse_ms: u64::from(written.corpse_minutes) * 60_000,
            red_ms: u64::from(written.red_seconds) * 1000,
            truce_ms: u32::from(written.truce_seconds) * 1000,
            battle_ms: u64::from(written.battle_minutes.map_or(10, u16::from)) * 60_000,
            drag_truce_ms: u64::from(written.drag_truce_minutes.unwrap_or(10)) * 60_000,
            make_way_ms: written.make_way_ms.unwrap_or(1000).into(),
            idle_ms: u64::from(written.idle_seconds.map_or(120, u16::from)) * 1000,
            stay_ms: u64::from(written.stay_minutes.map_or(10, u16::from)) * 60_000,
            basic_weapon: items.catalog.kind(&written.basic_weapon)?,
            start_items,
            atlas: atlas::draw(&locations, &start),
            start,
            locations,
        })
    }
}

impl Location {
    /// Where someone from `origin` comes in: at the exit that leads back, or else in the middle.
    pub fn entrance(&self, origin: &str) -> Cell {
        let back: Vec<Cell> = self
            .map
            .landmarks()
            .exits
            .iter()
            .filter(|(_, to)| to == origin)
            .map(|(cell, _)| *cell)
            .collect();
        let terrain = self.map.terrain();
        back.get(back.len() / 2)
            .copied()
            .unwrap_or(Cell::new(terrain.width() / 2, terrain.height() / 2))
    }
}

impl WrittenWorld {
    /// Fewest exits away. In a tie, the exit listed first wins.
    fn nearest_hospital(&self, from: &str) -> Option<(String, Cell)> {
        let (mut open, mut seen) = (VecDeque::from([from]), BTreeSet::from([from]));
        while let Some(name) = open.pop_front() {
            let Some(location) = self.locations.get(name) else { continue };
            if let Some(hospital) = location.hospital {
                return Some((name.to_owned(), hospital));
            }
            let onward = location
                .exits
                .iter()
                .filter(|exit| !exit.cells.is_empty())
                .map(|exit| exit.to.as_str());
            open.extend(onward.filter(|to| seen.insert(to)));
        }
        None
    }
}

impl WrittenLocation {
    /// Returns its NPCs' posts. What needs a `world`, `npcs` or `map` that is `None` is skipped.
    fn check(
        &self,
        name: &str,
        world: Option<&WrittenWorld>,
        npcs: Option<&BTreeMap<String, Arc<Npc>>>,
        map: Option<&BattleMap>,
        complain: &mut impl FnMut(&str, String),
    ) -> Vec<(Cell, Arc<Npc>)> {
        if !is_plain_text(name, MAX_NAME_CHARS) || self.npcs.len() > MAX_NPCS {
            complain(
                "",
                format!(
                    "a location has a name of 1 to {MAX_NAME_CHARS} plain characters, and at most {MAX_NPCS} NPCs"
                ),
            );
        }
        let mut cells: Vec<(String, Cell)> =
            self.hospital.map(|cell| ("hospital".into(), cell)).into_iter().collect();
        for (index, exit) in self.exits.iter().enumerate() {
            if world.is_some_and(|world| !world.locations.contains_key(&exit.to)) {
                complain(
                    &format!("exits.{index}.to"),
                    format!("this exit leads nowhere: there is no location called {:?}", exit.to),
                );
            }
            cells.extend(
                exit.cells
                    .iter()
                    .enumerate()
                    .map(|(number, cell)| (format!("exits.{index}.cells.{number}"), *cell)),
            );
        }
        let mut posts = Vec::new();
        for (index, post) in self.npcs.iter().enumerate() {
            cells.push((format!("npcs.{index}.at"), post.at));
            match npcs.map(|npcs| names::find(npcs, &post.kind)) {
                Some(None) => complain(
                    &format!("npcs.{index}.kind"),
                    format!("there is no NPC called {:?}", post.kind),
                ),
                found => posts.extend(found.flatten().map(|(_, npc)| (post.at, npc.clone()))),
            }
        }
        let Some(map) = map else { return posts };
        let terrain = map.map.terrain();
        let free = cells.iter().map(|(_, cell)| *cell).filter(|cell| terrain.is_free(*cell));
        let is_with_the_rest = map.regions().main_one(&Vec::from_iter(free));
        for (key, cell) in cells {
            if !terrain.is_free(cell) {
                complain(&key, format!("{cell} is inside an obstacle, or off the map"));
            } else if !is_with_the_rest(cell) {
                complain(&key, format!("{cell} is cut off from the rest"));
            }
        }
        posts
    }
}

/// Whether a corpse can hold what a character with these items drops. He may start with more than
/// his inventory takes.
fn fit_on_a_corpse(kinds: &[ItemKind], rules: &Rules) -> bool {
    let packed = rules.pack(kinds.iter().map(|kind| (None, rules.new_item(ItemId(0), *kind))));
    packed.iter().filter(|(slot, _)| *slot == Slot::Inventory).count() <= Container::MAX_ITEMS
}

/// `None` unless every NPC could be read.
fn load_npcs(
    files: &ConfigFiles,
    checked: &CheckedRules,
    problems: &mut Problems,
) -> Option<BTreeMap<String, Arc<Npc>>> {
    let mut document: Document = files.document("npcs.toml", problems)?;
    let written: BTreeMap<String, WrittenNpc> = document.read(problems)?;
    let load = |(kind, npc): (String, WrittenNpc)| {
        let WrittenNpc { name, agility, endurance, items, health, aggressive, respawn_seconds } =
            npc;
        let Member { name, stats, items, .. } =
            WrittenSoldier { name, class: None, agility, endurance, items }.check(
                checked,
                &Shop::default(),
                (&document, &kind),
                problems,
            );
        (
            kind.clone(),
            Arc::new(Npc {
                kind,
                name,
                stats,
                items,
                health: health.map(u16::from),
                aggressive,
                respawn_ms: u64::from(respawn_seconds) * 1000,
            }),
        )
    };
    let npcs = written.into_iter().map(load).collect();
    document.was_fully_read("").then_some(npcs)
}
