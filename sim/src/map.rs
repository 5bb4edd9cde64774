//! A battlefield: its true terrain, and the part of it that is known from the start.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_protocol::{Area, Cell, Fixture, FixtureKind, Ground, KnownMap, Landmarks};

use crate::geometry::{Grid, Terrain};

const SYMBOLS: [(char, Ground); 4] =
    [('.', Ground::Free), ('s', Ground::Small), ('m', Ground::Medium), ('#', Ground::High)];

/// A battlefield: its true terrain, and the part of it that is known from the start.
///
/// Copies share their cells, so a large map costs little for each location that uses it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Map {
    name: String,
    charted: bool,
    truth: Terrain,
    known: Terrain,
    /// Sorted by row and then by column. Empty if the map is not charted.
    hidden: Arc<[Cell]>,
    landmarks: Landmarks,
    /// Its doors and weak walls, sorted by cell.
    fixtures: Arc<[Fixture]>,
    /// Sorted by name.
    zones: Arc<[Area]>,
}

impl Map {
    /// On a map that is not `charted`, every obstacle is hidden.
    pub fn new(name: &str, truth: Terrain, charted: bool, hidden: &[Cell]) -> Self {
        let mut known = if charted { truth.clone() } else { truth.cleared() };
        let mut hidden = if charted { hidden.to_vec() } else { Vec::new() };
        hidden.retain(|cell| truth.contains(*cell) && !truth.is_free(*cell));
        hidden.sort_unstable_by_key(|cell| (cell.y, cell.x));
        hidden.dedup();
        hidden.iter().for_each(|cell| known.set(*cell, Ground::Free));
        Self {
            name: name.to_owned(),
            charted,
            truth,
            known,
            hidden: hidden.into(),
            landmarks: Landmarks::default(),
            fixtures: Arc::default(),
            zones: Arc::default(),
        }
    }

    /// Makes it a location's map.
    pub fn with_landmarks(self, landmarks: Landmarks) -> Self {
        Self { landmarks, ..self }
    }

    /// Makes doors and weak walls of some of its high obstacles. Other cells are passed over.
    pub fn with_fixtures(mut self, doors: &[Cell], weak_walls: &[Cell]) -> Self {
        let doors = doors.iter().map(|cell| Fixture::whole(*cell, FixtureKind::DOOR));
        let walls = weak_walls.iter().map(|cell| Fixture::whole(*cell, FixtureKind::WEAK_WALL));
        let is_high = |it: &Fixture| {
            self.truth.contains(it.cell) && self.truth.ground(it.cell) == Ground::High
        };
        let mut fixtures: Vec<Fixture> = doors.chain(walls).filter(is_high).collect();
        fixtures.sort_by_key(|fixture| fixture.cell);
        fixtures.dedup_by_key(|fixture| fixture.cell);
        for fixture in &fixtures {
            self.truth.set_fixture(fixture);
            if !self.known.is_free(fixture.cell) {
                self.known.set_fixture(fixture);
            }
        }
        Self { fixtures: fixtures.into(), ..self }
    }

    /// Names parts of it, for objectives. Cells that are off the map are left out.
    pub fn with_zones(self, mut zones: Vec<Area>) -> Self {
        for Area { cells, .. } in &mut zones {
            cells.retain(|cell| self.truth.contains(*cell));
            cells.sort_unstable();
            cells.dedup();
        }
        zones.sort_by(|a, b| a.name.cmp(&b.name));
        Self { zones: zones.into(), ..self }
    }

    /// Its doors and weak walls as they are at the start, sorted by cell.
    pub fn fixtures(&self) -> &[Fixture] {
        &self.fixtures
    }

    /// The cells of its fixtures of one kind.
    pub fn cells_of(&self, kind: FixtureKind) -> Vec<Cell> {
        self.fixtures.iter().filter(|it| it.kind == kind).map(|it| it.cell).collect()
    }

    /// Those of its fixtures that every side knows of from the start.
    pub(crate) fn known_fixtures(&self) -> Vec<Fixture> {
        self.fixtures.iter().filter(|it| !self.known.is_free(it.cell)).copied().collect()
    }

    /// Sorted by name.
    pub fn zones(&self) -> &[Area] {
        &self.zones
    }

    /// The zone with this name, in any letter case.
    pub fn zone(&self, name: &str) -> Option<&Area> {
        self.zones.iter().find(|zone| zone.name.to_lowercase() == name.trim().to_lowercase())
    }

    /// A location's exits, and whether it is a city. An arena has none.
    pub fn landmarks(&self) -> &Landmarks {
        &self.landmarks
    }

    /// The name that clients are told.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The true terrain at the start, with its hidden obstacles.
    pub fn terrain(&self) -> &Terrain {
        &self.truth
    }

    /// Whether sides know its obstacles from the start, apart from the hidden ones.
    pub fn is_charted(&self) -> bool {
        self.charted
    }

    /// The obstacles that a charted map does not show.
    pub fn hidden(&self) -> &[Cell] {
        &self.hidden
    }

    /// What every side is given at the start.
    pub fn known(&self) -> KnownMap {
        KnownMap {
            name: self.name.clone(),
            width: self.known.width(),
            height: self.known.height(),
            charted: self.charted,
            cells: self.known.cells().collect(),
            landmarks: self.landmarks.clone(),
        }
    }

    /// How text maps spell a kind of ground.
    pub fn symbol(ground: Ground) -> char {
        SYMBOLS[ground as usize].0
    }

    /// The kind of ground that a text map's symbol stands for, in either letter case.
    pub fn ground(symbol: char) -> Option<Ground> {
        SYMBOLS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&symbol)).map(|pair| pair.1)
    }

    /// The true terrain as a text map.
    pub fn rows(&self) -> Vec<String> {
        let mut symbols = self.truth.cells().map(Self::symbol);
        let row = |_| symbols.by_ref().take(self.truth.width().into()).collect();
        (0..self.truth.height()).map(row).collect()
    }

    /// A hash of its obstacles, and of which of them are hidden. It is the same on any machine, and
    /// is no signature.
    pub fn fingerprint(&self) -> u64 {
        let shape = [self.truth.width().into(), self.truth.height().into()];
        let words = shape.into_iter().chain(self.truth.words()).chain(self.known.words());
        let fixture = |it: &Fixture| {
            u64::from(it.cell.x) << 32 | u64::from(it.cell.y) << 8 | u64::from(it.kind.0)
        };
        let words = words.chain(self.fixtures.iter().map(fixture));
        words.fold(0, |hash, word| {
            let mixed = (hash ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(32)
        })
    }

    pub(crate) fn known_terrain(&self) -> &Terrain {
        &self.known
    }

    /// Whether there may be obstacles to find.
    pub(crate) fn has_secrets(&self) -> bool {
        !self.charted || !self.hidden.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
struct Written {
    name: String,
    grid: Grid,
    charted: bool,
    hidden: Vec<Cell>,
    rows: Vec<String>,
    #[serde(default)]
    landmarks: Landmarks,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    doors: Vec<Cell>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    weak_walls: Vec<Cell>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    zones: Vec<Area>,
}

impl From<Map> for Written {
    fn from(map: Map) -> Self {
        let (grid, hidden, rows) = (map.truth.grid(), map.hidden().to_vec(), map.rows());
        let [doors, weak_walls] =
            [FixtureKind::DOOR, FixtureKind::WEAK_WALL].map(|kind| map.cells_of(kind));
        let (zones, Map { name, charted, landmarks, .. }) = (map.zones.to_vec(), map);
        Self { name, grid, charted, hidden, rows, landmarks, doors, weak_walls, zones }
    }
}

impl TryFrom<Written> for Map {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let terrain = || {
            let width = written.rows.first()?.len();
            written.rows.iter().all(|row| row.len() == width).then_some(())?;
            let cells = written.rows.iter().flat_map(|row| row.chars()).map(Self::ground);
            let height = written.rows.len().try_into().ok()?;
            Terrain::new(
                written.grid,
                width.try_into().ok()?,
                height,
                cells.collect::<Option<_>>()?,
            )
        };
        let truth =
            terrain().ok_or("the map's rows are uneven, too large or hold an unknown symbol")?;
        Ok(Self::new(&written.name, truth, written.charted, &written.hidden)
            .with_landmarks(written.landmarks)
            .with_fixtures(&written.doors, &written.weak_walls)
            .with_zones(written.zones))
    }
}
