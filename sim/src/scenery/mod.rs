//! The terrain as it is now. Doors, damaged obstacles, smoke and live grenades are hecs entities.

mod memory;

pub(crate) use memory::SceneryMemory;

use hecs::{Entity, Satisfies, World};
use serde::{Deserialize, Serialize};
use wego_protocol::{Cell, Fixture, FixtureKind, Ground, Hazard, ItemKind, Millis, SoldierId};

use crate::{Map, Rules, Terrain};

/// Clouds and live grenades on one field. Each that comes or goes has all smoke worked out anew.
pub(crate) const MAX_HAZARDS: usize = 256;

/// How a field differs from its map, as plain values for setups, snapshots and stores.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Alterations {
    /// The fixtures that are not as the map has them, sorted by cell.
    pub fixtures: Vec<Fixture>,
    /// Smoke and live grenades, each with who threw it. Sorted.
    pub hazards: Vec<(Hazard, SoldierId)>,
}

// A fixture has a `Cell`, a `FixtureKind`, a `Ground` and `Wear`. A hazard has a `Cell`, an
// `ItemKind`, `Ends` and a `Thrower`, and is `Smoke` once it has gone off.
struct Wear(u16);
struct Ends(Millis);
struct Thrower(SoldierId);
struct Smoke;

type FixtureQuery<'a> = (&'a Cell, &'a FixtureKind, &'a Ground, &'a Wear);
type HazardQuery<'a> = (&'a Cell, &'a ItemKind, Satisfies<&'a Smoke>, &'a Ends, &'a Thrower);

/// A change shows in its terrain and its lists once it has [settled](Self::settle). So all that
/// happens in one phase of a millisecond meets the same terrain.
pub(crate) struct Scenery {
    terrain: Terrain,
    /// `None` on a field where nothing has ever changed, so that it costs nothing there.
    world: Option<Box<World>>,
    /// Sorted by cell.
    by_cell: Vec<(Cell, Entity)>,
    fixtures: Vec<Fixture>,
    hazards: Vec<(Hazard, SoldierId)>,
    is_unsettled: bool,
}

impl Scenery {
    pub(crate) fn new(rules: &Rules, map: &Map, alterations: &Alterations) -> Self {
        let (world, by_cell, fixtures, hazards, is_unsettled) = Default::default();
        let terrain = map.terrain().clone();
        let mut scenery = Self { terrain, world, by_cell, fixtures, hazards, is_unsettled };
        map.fixtures().iter().chain(&alterations.fixtures).for_each(|it| scenery.put(*it));
        alterations.hazards.iter().for_each(|(hazard, by)| scenery.add_hazard(*hazard, *by));
        scenery.settle(rules);
        scenery
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Sorted by cell.
    pub(crate) fn fixtures(&self) -> &[Fixture] {
        &self.fixtures
    }

    /// Sorted.
    pub(crate) fn hazards(&self) -> impl Iterator<Item = Hazard> {
        self.hazards.iter().map(|(hazard, _)| *hazard)
    }

    pub(crate) fn has_room_for_a_hazard(&mut self) -> bool {
        self.world.as_mut().is_none_or(|it| it.query_mut::<&Ends>().into_iter().len() < MAX_HAZARDS)
    }

    pub(crate) fn has_a_fuse_of(&self, thrower: SoldierId) -> bool {
        self.hazards.iter().any(|(hazard, by)| !hazard.smoke && *by == thrower)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.world.is_none()
    }

    /// When a fuse next burns down, or smoke clears.
    pub(crate) fn next_due(&self) -> Option<Millis> {
        self.hazards().map(|hazard| hazard.ends).min()
    }

    /// `elapsed` is taken off the hazards' times.
    pub(crate) fn alterations(&self, map: &Map, elapsed: Millis) -> Alterations {
        let earlier =
            |(it, by): &(Hazard, SoldierId)| (Hazard { ends: it.ends - elapsed, ..*it }, *by);
        Alterations {
            fixtures: unlike(&self.fixtures, map.fixtures()),
            hazards: self.hazards.iter().map(earlier).collect(),
        }
    }

    /// Opens or closes the door on a cell.
    pub(crate) fn swing(&mut self, cell: Cell, open: bool) {
        let ground = if open { Ground::Free } else { Ground::High };
        self.put(Fixture { ground, ..self.fixture(cell) });
    }

    /// Damages what stands on a cell. What is left over from one level goes on to the next.
    pub(crate) fn wear(&mut self, rules: &Rules, cell: Cell, damage: u32) {
        let before = self.fixture(cell);
        let (mut fixture, mut wear) = (before, u32::from(before.wear) + damage);
        if damage == 0 || rules.terrain.of(&before) == 0 {
            return;
        }
        loop {
            let strength = u32::from(rules.terrain.of(&fixture));
            if strength == 0 || wear < strength {
                return self.put(Fixture { wear: wear.min(strength) as u16, ..fixture });
            }
            let ground = match (fixture.kind, fixture.ground) {
                (FixtureKind::OBSTACLE, Ground::High) => Ground::Medium,
                (FixtureKind::OBSTACLE, Ground::Medium) => Ground::Small,
                _ => Ground::Free,
            };
            (fixture.kind, fixture.ground, wear) = (FixtureKind::OBSTACLE, ground, wear - strength);
        }
    }

    pub(crate) fn add_hazard(&mut self, hazard: Hazard, by: SoldierId) {
        let (Hazard { cell, item, smoke, ends }, world) =
            (hazard, self.world.get_or_insert_default());
        match smoke {
            true => world.spawn((cell, item, Ends(ends), Thrower(by), Smoke)),
            false => world.spawn((cell, item, Ends(ends), Thrower(by))),
        };
        self.is_unsettled = true;
    }

    /// Takes away the hazards that pass a test, and returns them sorted.
    pub(crate) fn take_hazards(
        &mut self,
        wanted: impl Fn(&Hazard) -> bool,
    ) -> Vec<(Hazard, SoldierId)> {
        let Some(world) = &mut self.world else { return Vec::new() };
        let all = world.query_mut::<(Entity, HazardQuery<'_>)>().into_iter();
        let all = all.map(|(entity, parts)| (entity, to_hazard(parts)));
        let (entities, mut taken): (Vec<_>, Vec<_>) = all.filter(|(_, (it, _))| wanted(it)).unzip();
        entities.into_iter().for_each(|entity| world.despawn(entity).unwrap_or_default());
        self.is_unsettled |= !taken.is_empty();
        taken.sort_unstable();
        taken
    }

    /// After a round of this length: times count from the start of the next.
    pub(crate) fn age(&mut self, round: Millis) {
        let Some(world) = &mut self.world else { return };
        world.query_mut::<&mut Ends>().into_iter().for_each(|ends| ends.0 = ends.0 - round);
        self.hazards.iter_mut().for_each(|(hazard, _)| hazard.ends = hazard.ends - round);
    }

    /// Brings its terrain and its lists up to date. If anything had changed, it returns the fixtures
    /// that did.
    pub(crate) fn settle(&mut self, rules: &Rules) -> Option<Vec<Fixture>> {
        std::mem::take(&mut self.is_unsettled).then_some(())?;
        let (world, before) = (self.world.as_mut()?, std::mem::take(&mut self.fixtures));
        self.fixtures = world.query_mut::<FixtureQuery<'_>>().into_iter().map(to_fixture).collect();
        self.fixtures.sort_unstable_by_key(|fixture| fixture.cell);
        self.hazards = world.query_mut::<HazardQuery<'_>>().into_iter().map(to_hazard).collect();
        self.hazards.sort_unstable();
        let changed = unlike(&self.fixtures, &before);
        changed.iter().for_each(|fixture| self.terrain.set_fixture(fixture));
        self.terrain.set_smoke(clouds(rules, self.hazards.iter().map(|(hazard, _)| hazard)));
        Some(changed)
    }

    /// What stands on a cell, settled or not.
    fn fixture(&self, cell: Cell) -> Fixture {
        let found = self.by_cell.binary_search_by_key(&cell, |(cell, _)| *cell).ok();
        let read = |(world, index): (&World, usize)| {
            world.query_one::<FixtureQuery<'_>>(self.by_cell[index].1).get().ok().map(to_fixture)
        };
        self.world
            .as_deref()
            .zip(found)
            .and_then(read)
            .unwrap_or_else(|| plain(&self.terrain, cell))
    }

    fn put(&mut self, Fixture { cell, kind, ground, wear }: Fixture) {
        if !self.terrain.contains(cell) {
            return;
        }
        let (world, parts) = (self.world.get_or_insert_default(), (cell, kind, ground, Wear(wear)));
        match self.by_cell.binary_search_by_key(&cell, |(cell, _)| *cell) {
            Ok(index) => world.insert(self.by_cell[index].1, parts).unwrap_or_default(),
            Err(index) => self.by_cell.insert(index, (cell, world.spawn(parts))),
        }
        self.is_unsettled = true;
    }
}

fn to_fixture((cell, kind, ground, wear): FixtureQuery<'_>) -> Fixture {
    Fixture { cell: *cell, kind: *kind, ground: *ground, wear: wear.0 }
}

fn to_hazard(
    (cell, item, smoke, ends, by): (&Cell, &ItemKind, bool, &Ends, &Thrower),
) -> (Hazard, SoldierId) {
    (Hazard { cell: *cell, item: *item, smoke, ends: ends.0 }, by.0)
}

/// What stands on a cell that has no fixture.
fn plain(terrain: &Terrain, cell: Cell) -> Fixture {
    Fixture { cell, kind: FixtureKind::OBSTACLE, ground: terrain.ground(cell), wear: 0 }
}

/// Those of `fixtures` that `usual`, which is sorted by cell, does not have.
fn unlike(fixtures: &[Fixture], usual: &[Fixture]) -> Vec<Fixture> {
    let is_usual = |fixture: &Fixture| {
        usual
            .binary_search_by_key(&fixture.cell, |it| it.cell)
            .is_ok_and(|at| usual[at] == *fixture)
    };
    fixtures.iter().filter(|fixture| !is_usual(fixture)).copied().collect()
}

/// The centre and the radius of those hazards that are smoke.
pub(crate) fn clouds<'a>(
    rules: &Rules,
    hazards: impl Iterator<Item = &'a Hazard>,
) -> impl Iterator<Item = (Cell, u32)> {
    hazards.filter(|it| it.smoke).filter_map(|it| Some((it.cell, rules.grenade(it.item)?.radius)))
}
