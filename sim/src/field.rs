//! The state that the systems work on. A battle has the true one; a forecast makes its own.

use std::sync::Arc;

use hecs::{EntityBuilder, World};
use wego_protocol::{Millis, Pile, SoldierId, Team, View};

use crate::components::{Activity, Actor, Agenda, Identity, Rank, Red, Vitals};
use crate::dice::Dice;
use crate::kit::Loadout;
use crate::systems::intake::Known;
use crate::{Container, Fact, Locale, Map, Rules, Soldier, Terrain};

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
    /// `None` in an arena.
    pub(crate) locale: Option<Locale>,
    /// While travelling: something has started a battle, and time stands still.
    pub(crate) alarm: bool,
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
        Self {
            rules,
            map,
            world: World::new(),
            sides,
            piles,
            dice: None,
            clock: None,
            facts,
            locale: None,
            alarm: false,
        }
    }

    pub(crate) fn spawn(&mut self, soldier: &Soldier, phantom: bool) {
        let Soldier { id, team, seat, pose, health, stats, aggressive, .. } = *soldier;
        let who =
            Identity { id, team, seat, name: soldier.name.as_str().into(), phantom, aggressive };
        if let Err(index) = side_index(&self.sides, who.team) {
            let terrain = self.map.known_terrain().clone();
            let (view, enemies_in_sight, piles) = Default::default();
            self.sides
                .insert(index, Side { team: who.team, view, terrain, enemies_in_sight, piles });
        }
        let vitals = Vitals { health, alive: health > 0, leaving: false };
        let mut entity = EntityBuilder::new();
        entity.add_bundle((who, pose, vitals, stats, Red(soldier.red), soldier.standing.clone()));
        entity.add_bundle(Loadout::new(soldier.items.iter().cloned(), soldier.hand));
        entity.add_bundle((Rank::default(), Agenda::default(), Activity::Idle));
        self.world.spawn(entity.build());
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

impl Actor<'_> {
    pub(crate) fn to_soldier(&self) -> Soldier {
        let Identity { id, team, seat, aggressive, .. } = *self.who;
        Soldier {
            id,
            name: self.who.name.to_string(),
            team,
            seat,
            pose: *self.pose,
            health: self.vitals.health,
            stats: *self.stats,
            items: self.kit.items().map(|(slot, item)| (slot, item.clone())).collect(),
            hand: self.kit.weapons.hand,
            standing: self.standing.clone(),
            red: self.red.0,
            aggressive,
        }
    }
}

impl Side {
    pub(crate) fn known<'a>(&'a self, rules: &'a Rules, map: &'a Map) -> Known<'a> {
        Known {
            rules,
            terrain: &self.terrain,
            landmarks: map.landmarks(),
            view: &self.view,
            team: self.team,
        }
    }
}
