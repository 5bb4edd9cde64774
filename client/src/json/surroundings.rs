//! Doors, damaged obstacles, smoke and live grenades, as JSON.

use wego_protocol::{Cell, Fixture, FixtureKind, Hazard};
use wego_sim::{Knowledge, Rules, Terrain};

use super::describe::kind_name;
use super::shapes;

/// A field at one moment, without its soldiers.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub(super) rules: &'a Rules,
    pub(super) terrain: &'a Terrain,
    pub(super) fixtures: &'a [Fixture],
    pub(super) hazards: &'a [Hazard],
}

impl<'a> Surroundings<'a> {
    pub(super) fn known(knowledge: &'a Knowledge) -> Self {
        let (rules, terrain, view) = (knowledge.rules(), knowledge.terrain(), knowledge.view());
        Self { rules, terrain, fixtures: &view.fixtures, hazards: &view.hazards }
    }

    pub(super) fn all_fixtures(self) -> Vec<shapes::Fixture> {
        self.fixtures.iter().map(|fixture| self.fixture(*fixture)).collect()
    }

    pub(super) fn all_hazards(self) -> Vec<shapes::Hazard> {
        self.hazards.iter().map(|hazard| self.hazard(*hazard)).collect()
    }

    /// For an obstacle that is about to be damaged for the first time.
    pub(super) fn undamaged(self, cell: Cell) -> shapes::Fixture {
        let (kind, ground) = (FixtureKind::OBSTACLE, self.terrain.ground(cell));
        self.fixture(Fixture { cell, kind, ground, wear: 0 })
    }

    pub(super) fn fixture(self, fixture: Fixture) -> shapes::Fixture {
        let (Fixture { cell, kind, ground, wear }, strength) =
            (fixture, self.rules.terrain.of(&fixture));
        shapes::Fixture { cell, kind: kind.label(), ground, wear, strength }
    }

    pub(super) fn hazard(self, Hazard { cell, item, smoke, ends }: Hazard) -> shapes::Hazard {
        let fills = |grenade: &&wego_sim::Grenade| {
            smoke && grenade.smoke_ms.0 > 0 && self.terrain.contains(cell)
        };
        let grenade = self.rules.grenade(item).filter(fills);
        let cells =
            grenade.into_iter().flat_map(|it| self.terrain.cloud(cell, it.radius)).collect();
        shapes::Hazard { cell, item: kind_name(self.rules, item), smoke, ends, cells }
    }
}
