//! Doors, damage, smoke and live grenades, as one side last saw them.

use wego_protocol::{Fixture, Hazard, Millis};

use super::{Scenery, plain, unlike};
use crate::{Map, Terrain};

/// Both lists are sorted.
#[derive(Clone, Default)]
pub(crate) struct SceneryMemory {
    fixtures: Vec<Fixture>,
    hazards: Vec<Hazard>,
}

impl SceneryMemory {
    pub(crate) fn new(map: &Map) -> Self {
        Self { fixtures: map.known_fixtures(), hazards: Vec::new() }
    }

    pub(crate) fn fixtures(&self) -> &[Fixture] {
        &self.fixtures
    }

    /// Those that the map does not give back.
    pub(crate) fn learned_fixtures(&self, map: &Map) -> Vec<Fixture> {
        unlike(&self.fixtures, &map.known_fixtures())
    }

    pub(crate) fn hazards(&self) -> &[Hazard] {
        &self.hazards
    }

    /// Whether seeing this would tell it nothing. `known` is the side's terrain.
    pub(crate) fn has(&self, fixture: &Fixture, known: &Terrain) -> bool {
        let found = self.fixtures.binary_search_by_key(&fixture.cell, |it| it.cell);
        *fixture == found.map_or_else(|_| plain(known, fixture.cell), |index| self.fixtures[index])
    }

    pub(crate) fn note_fixture(&mut self, fixture: Fixture) {
        match self.fixtures.binary_search_by_key(&fixture.cell, |it| it.cell) {
            Ok(index) => self.fixtures[index] = fixture,
            Err(index) => self.fixtures.insert(index, fixture),
        }
    }

    pub(crate) fn note_hazard(&mut self, hazard: Hazard) {
        if let Err(index) = self.hazards.binary_search(&hazard) {
            self.hazards.insert(index, hazard);
        }
    }

    /// It knows when each hazard ends, so it need not see that.
    pub(crate) fn forget_ended(&mut self, scenery: &Scenery) {
        self.hazards.retain(|known| scenery.hazards().any(|hazard| hazard == *known));
    }

    /// After a round of this length: times count from the start of the next.
    pub(crate) fn age(&mut self, round: Millis) {
        self.hazards.iter_mut().for_each(|hazard| hazard.ends = hazard.ends - round);
    }
}
