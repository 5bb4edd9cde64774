//! The millisecond that is being played, with all that no phase can change.

use wego_protocol::{Cell, Millis, Pose, Posture};

use crate::dice::Dice;
use crate::field::Setting;
use crate::soldiers::Actor;
use crate::{Locale, Map, Rules, Terrain};

pub(super) struct Tick<'a> {
    pub(super) rules: &'a Rules,
    pub(super) map: &'a Map,
    /// The true one, as it was when the scenery last settled.
    pub(super) terrain: Terrain,
    pub(super) locale: Option<Locale>,
    pub(super) dice: Option<Dice>,
    pub(super) now: Millis,
    /// The round's last millisecond.
    pub(super) end: Millis,
}

impl<'a> Tick<'a> {
    pub(super) fn new(
        setting: &'a Setting,
        terrain: &Terrain,
        dice: Option<Dice>,
        now: Millis,
    ) -> Self {
        let Setting { rules, map, locale } = setting;
        let (terrain, end) = (terrain.clone(), rules.timeline.round_ms);
        Self { rules, map, terrain, locale: *locale, dice, now, end }
    }

    pub(super) fn move_to(&mut self, now: Millis) {
        self.now = now;
    }

    pub(super) fn set_terrain(&mut self, terrain: &Terrain) {
        self.terrain.clone_from(terrain);
    }

    /// Whether something that starts now ends within the round.
    pub(super) fn fits(&self, time: Millis) -> bool {
        self.now + time <= self.end
    }

    /// Whether `observer` would see somebody in this posture on a cell.
    pub(super) fn sees_cell(&self, observer: &Actor<'_>, cell: Cell, posture: Posture) -> bool {
        let seen = Pose { cell, posture, ..Pose::default() };
        observer.vitals.alive
            && self.rules.sees_within(observer.abilities.sight, &self.terrain, *observer.pose, seen)
    }
}
