//! The battle as an objective may look at it: the truth, in an order that is the same everywhere.

use wego_protocol::{Area, Millis, SoldierId, Team};

use crate::dice::{Dice, Purpose};
use crate::{Container, Map, Mistake, Rules, Seed, Soldier, Terrain};

/// The truth between two rounds, for one team's objective.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub(super) team: Team,
    pub(super) round: u32,
    pub(super) seed: Seed,
    pub(super) rules: &'a Rules,
    pub(super) map: &'a Map,
    pub(super) terrain: &'a Terrain,
    pub(super) soldiers: &'a [Soldier],
    pub(super) containers: &'a [Container],
}

impl<'a> Situation<'a> {
    /// Whose objective it is.
    pub fn team(&self) -> Team {
        self.team
    }

    /// How many rounds have been played. The deployment is not one of them.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The rules that are played by.
    pub fn rules(&self) -> &'a Rules {
        self.rules
    }

    /// The map as it was at the start.
    pub fn map(&self) -> &'a Map {
        self.map
    }

    /// The terrain as it is now, with its doors, breaches and smoke.
    pub fn terrain(&self) -> &'a Terrain {
        self.terrain
    }

    /// Every soldier, living or dead, sorted by id.
    pub fn soldiers(&self) -> &'a [Soldier] {
        self.soldiers
    }

    /// One of them.
    pub fn soldier(&self, id: SoldierId) -> Option<&'a Soldier> {
        self.soldiers.iter().find(|soldier| soldier.id == id)
    }

    /// Every corpse, container and pile on the ground, sorted by id.
    pub fn containers(&self) -> &'a [Container] {
        self.containers
    }

    /// The living soldiers of all teams who are in a zone, sorted by id.
    pub fn living_in(&self, zone: &'a Area) -> impl Iterator<Item = &'a Soldier> + use<'a> {
        let is_inside = |his: &&Soldier| zone.cells.binary_search(&his.pose.cell).is_ok();
        self.soldiers.iter().filter(|soldier| soldier.health > 0).filter(is_inside)
    }

    /// The map's zone with this name. If it has none, or nobody can stand in it, that is a mistake in
    /// the setting `key`.
    pub fn zone(&self, key: &str, name: &str) -> Result<&'a Area, Mistake> {
        let why = || format!("the map {:?} has no zone called {name:?}", self.map.name());
        let zone = self.map.zone(name).ok_or_else(|| Mistake::new(key, why()))?;
        let has_room = zone.cells.iter().any(|cell| self.terrain.is_passable(*cell));
        has_room
            .then_some(zone)
            .ok_or_else(|| Mistake::new(key, format!("the zone {name:?} has no free cell")))
    }

    /// A number from 0 up to `bound`, which it never reaches.
    ///
    /// It follows from the battle's seed, `round` and `key`, and from nothing else. So it can be
    /// asked for again, for any round, and two teams' objectives get the same.
    pub fn roll(&self, round: u32, key: u32, bound: u32) -> u32 {
        let dice = Dice { seed: self.seed, round };
        dice.rolls(Purpose::Objective, SoldierId(key), Millis(0), 0).below(bound)
    }
}
