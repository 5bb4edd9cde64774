//! What can be seen of a soldier, and by whom, as of the fact that is being told.

use wego_protocol::{ItemKind, Pose, Presence, SeenSoldier, SoldierId};

use crate::sides::Sides;
use crate::soldiers::Actor;
use crate::{Abilities, Happening};

/// How each of them appears now. They must be sorted by id.
pub(super) fn of_all(actors: &[Actor<'_>], sides: &Sides) -> Vec<Appearance> {
    let mut all: Vec<_> = actors.iter().map(|actor| Appearance::of(actor, sides)).collect();
    let ids: Vec<SoldierId> = all.iter().map(Appearance::id).collect();
    for (index, side) in sides.iter().enumerate() {
        for enemy in side.enemies_in_sight().iter().filter_map(|id| ids.binary_search(id).ok()) {
            all[enemy].show_to(index);
        }
    }
    all
}

#[derive(Clone)]
pub(crate) struct Appearance {
    id: SoldierId,
    side: usize,
    pose: Pose,
    health: u16,
    full_health: u16,
    weapon: Option<ItemKind>,
    armor: [Option<ItemKind>; 6],
    red: bool,
    /// By side: whether it is his own, or has him in sight.
    audience: Vec<bool>,
}

impl Appearance {
    /// To his own side only.
    fn of(actor: &Actor<'_>, sides: &Sides) -> Self {
        let (id, (weapon, armor)) = (actor.who.id, actor.kit.outfit());
        let side = sides.index_of(actor.who.team).unwrap_or(0);
        let audience = (0..sides.len()).map(|index| index == side).collect();
        Self {
            id,
            side,
            pose: *actor.pose,
            health: actor.vitals.health,
            full_health: actor.abilities.health,
            weapon,
            armor,
            red: actor.red.0,
            audience,
        }
    }

    pub(super) fn id(&self) -> SoldierId {
        self.id
    }

    pub(super) fn pose(&self) -> Pose {
        self.pose
    }

    pub(super) fn weapon(&self) -> Option<ItemKind> {
        self.weapon
    }

    pub(super) fn armor(&self) -> [Option<ItemKind>; 6] {
        self.armor
    }

    pub(super) fn is_of(&self, side: usize) -> bool {
        self.side == side
    }

    pub(super) fn audience(&self) -> impl Iterator<Item = usize> {
        (0..self.audience.len()).filter(|side| self.audience[*side])
    }

    pub(super) fn is_seen_by(&self, side: usize) -> bool {
        self.audience[side]
    }

    pub(super) fn show_to(&mut self, side: usize) {
        self.audience[side] = true;
    }

    pub(super) fn hide_from(&mut self, side: usize) {
        self.audience[side] = false;
    }

    pub(super) fn health_for(&self, side: usize) -> u16 {
        if side == self.side {
            self.health
        } else {
            Abilities::rough_health(self.full_health, self.health)
        }
    }

    pub(super) fn as_seen(&self, side: usize, presence: Presence) -> SeenSoldier {
        let health = self.health_for(side);
        SeenSoldier {
            id: self.id,
            presence,
            pose: self.pose,
            health,
            weapon: self.weapon,
            red: self.red,
        }
    }

    /// Keeps up with a fact about him.
    pub(super) fn follow(&mut self, what: &Happening) {
        match *what {
            Happening::Turn { facing } => self.pose.facing = facing,
            Happening::Step { cell, .. } => self.pose.cell = cell,
            Happening::Posed { posture } => self.pose.posture = posture,
            Happening::Deployed { pose } => self.pose = pose,
            Happening::Marked { red } => self.red = red,
            Happening::Struck { health, .. } | Happening::Healed { health } => self.health = health,
            Happening::Outfitted { weapon, armor } => (self.weapon, self.armor) = (weapon, armor),
            Happening::Died => (self.health, self.weapon, self.armor) = (0, None, [None; 6]),
            _ => {}
        }
    }
}
