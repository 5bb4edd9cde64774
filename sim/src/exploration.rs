//! The terrain as one side knows it, and the list of found obstacles that its view has.

use std::collections::BTreeMap;

use wego_protocol::{Cell, Fixture, Ground, Pose, SoldierId};

use crate::{Map, Terrain};

/// A view lists no more, so that it fits in a message, and so does an update that replaces them all.
pub(crate) const MAX_LISTED_OBSTACLES: usize = 400_000;

/// It holds only the columns of the map in which the side has found something.
#[derive(Clone)]
pub(crate) struct Exploration {
    /// What every side is given.
    chart: Terrain,
    terrain: Terrain,
    /// How many cells of `terrain` differ from `chart`.
    found: usize,
    /// `terrain` and `found` as of the side's view, if it has found more since.
    told: Option<(Terrain, usize)>,
    /// The pose in which each comrade last looked for obstacles.
    looks: BTreeMap<SoldierId, Pose>,
}

impl Exploration {
    pub(crate) fn new(map: &Map) -> Self {
        let chart = map.known_terrain().clone();
        Self { terrain: chart.clone(), chart, found: 0, told: None, looks: BTreeMap::new() }
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// How many obstacles it has found.
    pub(crate) fn found(&self) -> usize {
        self.found
    }

    /// Whether it has found any that its view lacks.
    pub(crate) fn has_news(&self) -> bool {
        self.told.is_some()
    }

    /// Says whether that is news.
    pub(crate) fn learn(&mut self, cell: Cell, ground: Ground) -> bool {
        let (before, charted) = (self.terrain.ground(cell), self.chart.ground(cell));
        if before == ground || !self.terrain.contains(cell) {
            return false;
        }
        self.told.get_or_insert_with(|| (self.terrain.clone(), self.found));
        self.terrain.set(cell, ground);
        self.found = self.found + usize::from(before == charted) - usize::from(ground == charted);
        true
    }

    pub(crate) fn learn_fixture(&mut self, fixture: &Fixture) {
        self.learn(fixture.cell, fixture.ground);
        self.terrain.set_fixture(fixture);
    }

    pub(crate) fn note_told(&mut self) {
        self.told = None;
    }

    /// Says whether it is another pose than at his last look. Until the terrain changes, only
    /// then can he find any obstacle.
    pub(crate) fn note_look(&mut self, soldier: SoldierId, pose: Pose) -> bool {
        self.looks.insert(soldier, pose) != Some(pose)
    }

    pub(crate) fn forget_looks_unless(&mut self, is_comrade: impl Fn(SoldierId) -> bool) {
        self.looks.retain(|soldier, _| is_comrade(*soldier));
    }

    /// Every obstacle that it has found, sorted by cell.
    pub(crate) fn all(&self) -> Vec<(Cell, Ground)> {
        self.list_of(&self.terrain, self.found)
    }

    /// The obstacles as of the side's view, sorted by cell. Of too many, those nearest to `centre`.
    pub(crate) fn listed(&self, centre: Cell) -> Vec<(Cell, Ground)> {
        let mut list = match &self.told {
            Some((terrain, found)) => self.list_of(terrain, *found),
            None => self.all(),
        };
        if list.len() > MAX_LISTED_OBSTACLES {
            let remoteness = |cell: Cell| (self.chart.grid().span(centre, cell), cell);
            let mut ranks: Vec<_> = list.iter().map(|(cell, _)| remoteness(*cell)).collect();
            let first_left_out = *ranks.select_nth_unstable(MAX_LISTED_OBSTACLES).1;
            list.retain(|(cell, _)| remoteness(*cell) < first_left_out);
        }
        list
    }

    fn list_of(&self, terrain: &Terrain, found: usize) -> Vec<(Cell, Ground)> {
        let mut list = Vec::with_capacity(found);
        if found == 0 {
            return list;
        }
        terrain.visit_differences(&self.chart, terrain.whole(), |cell| {
            list.push((cell, terrain.ground(cell)))
        });
        list
    }
}
