//! The state that the systems work on. A battle has the true one; a forecast makes its own.

use std::sync::Arc;

use hecs::{EntityBuilder, World};
use wego_protocol::{Millis, Pile, Pose, SoldierId, Standing, Stats, Team, View};

use crate::components::{Activity, Actor, Agenda, Identity, Rank, Vitals};
use crate::dice::Dice;
use crate::kit::Loadout;
use crate::{Container, Fact, Map, Rules, Terrain};

pub(crate) struct Field {
    pub(crate) rules: Arc<Rules>,
    pub(crate) map: Arc<Map>,
    pub(crate) world: World,
    /// Sorted by team.
    pub(crate) sides: Vec<Side>,
    /// Sorted by id.
    pub(crate) piles: Vec<Container>,
    /// A forecast has none, so its shots do nothing.
    pub(crate) dice: Option<Dice>,
    /// The last millisecond of this round that has been played.
    pub(crate) clock: Option<Millis>,
    pub(crate) facts: Vec<Fact>,
}

/// What one team knows.
pub(crate) struct Side {
    pub(crate) team: Team,
    /// As of the last round's end.
    pub(crate) view: View,
    // The rest is kept up to the millisecond.
    pub(crate) terrain: Terrain,
    pub(crate) enemies_in_sight: Vec<SoldierId>,
    /// Sorted by id.
    pub(crate) piles: Vec<Pile>,
}

impl Field {
    pub(crate) fn new(rules: Arc<Rules>, map: Arc<Map>) -> Self {
        let (sides, piles, facts) = Default::default();
        Self { rules, map, world: World::new(), sides, piles, dice: None, clock: None, facts }
    }

    pub(crate) fn spawn(
        &mut self,
        who: Identity,
        pose: Pose,
        health: u16,
        stats: Stats,
        loadout: Loadout,
    ) {
        if let Err(index) = side_index(&self.sides, who.team) {
            let terrain = self.map.known_terrain().clone();
            let (view, enemies_in_sight, piles) = Default::default();
            self.sides
                .insert(index, Side { team: who.team, view, terrain, enemies_in_sight, piles });
        }
        let mut soldier = EntityBuilder::new();
        soldier.add_bundle((who, pose, Vitals { health, alive: true }, stats)).add_bundle(loadout);
        soldier.add_bundle((
            Rank::default(),
            Standing::default(),
            Agenda::default(),
            Activity::Idle,
        ));
        self.world.spawn(soldier.build());
    }

    pub(crate) fn side(&self, team: Team) -> Option<&Side> {
        side_index(&self.sides, team).ok().map(|index| &self.sides[index])
    }
}

pub(crate) fn side_index(sides: &[Side], team: Team) -> Result<usize, usize> {
    sides.binary_search_by_key(&team, |side| side.team)
}

/// Every soldier, living or dead, sorted by id.
pub(crate) fn roll_call(world: &mut World) -> Vec<Actor<'_>> {
    let mut actors: Vec<Actor<'_>> = world.query_mut::<Actor<'_>>().into_iter().collect();
    actors.sort_unstable_by_key(|actor| actor.who.id);
    actors
}
