//! The only door from the truth to a client: turns facts into each side's events and view.

mod narrator;
mod survey;

use wego_protocol::{EventKind, ItemKind, Millis, Pose, Presence, SeenSoldier, SoldierId};

use self::narrator::Narrator;
use crate::components::Actor;
use crate::field::{Field, Side, roll_call, side_index};
use crate::{Dispatch, Fact, Happening, Rules};

/// What can be seen of a soldier, as of the fact that is being told.
#[derive(Clone)]
pub(crate) struct Look {
    id: SoldierId,
    side: usize,
    pose: Pose,
    health: u16,
    weapon: Option<ItemKind>,
    armor: [Option<ItemKind>; 6],
    red: bool,
    /// His own side, and those that have him in sight.
    audience: Vec<usize>,
}

/// Every soldier's look before the timeline runs, sorted by id.
pub(crate) fn looks(field: &mut Field) -> Vec<Look> {
    roll_call(&mut field.world).iter().map(|actor| Look::of(actor, &field.sides)).collect()
}

pub(crate) fn run(field: &mut Field, mut looks: Vec<Look>) -> Vec<Dispatch> {
    let Field { rules, map, world, sides, piles, facts, locale, .. } = field;
    let mut narrators: Vec<_> = sides.iter().map(|side| Narrator::new(side.team)).collect();
    for fact in facts.iter() {
        tell(rules, fact, &mut looks, &mut narrators);
    }
    let actors = roll_call(world);
    let truth = survey::Truth {
        rules,
        terrain: map.terrain(),
        forgets: locale.is_some(),
        looks: actors.iter().map(|actor| Look::of(actor, sides)).collect(),
        actors,
        piles,
    };
    let dispatch = |(index, (side, narrator)): (usize, (&mut Side, Narrator))| {
        let view = truth.survey(index, side, &narrator);
        let update = view.update_since(&side.view);
        side.view = view;
        Dispatch { team: side.team, story: narrator.story, update }
    };
    sides.iter_mut().zip(narrators).enumerate().map(dispatch).collect()
}

impl Look {
    fn of(actor: &Actor<'_>, sides: &[Side]) -> Self {
        let (id, (weapon, armor)) = (actor.who.id, actor.kit.outfit());
        let side = side_index(sides, actor.who.team).unwrap_or(0);
        let watching =
            |index: &usize| *index == side || sides[*index].enemies_in_sight.contains(&id);
        let audience = (0..sides.len()).filter(watching).collect();
        Self {
            id,
            side,
            pose: *actor.pose,
            health: actor.vitals.health,
            weapon,
            armor,
            red: actor.red.0,
            audience,
        }
    }

    fn health_for(&self, rules: &Rules, side: usize) -> u16 {
        if side == self.side { self.health } else { rules.rough_health(self.health) }
    }

    fn as_seen(&self, rules: &Rules, side: usize, presence: Presence) -> SeenSoldier {
        let health = self.health_for(rules, side);
        SeenSoldier {
            id: self.id,
            presence,
            pose: self.pose,
            health,
            weapon: self.weapon,
            red: self.red,
        }
    }

    fn follow(&mut self, what: &Happening) {
        match *what {
            Happening::Turn { facing } => self.pose.facing = facing,
            Happening::Step { cell, .. } => self.pose.cell = cell,
            Happening::Posed { posture } => self.pose.posture = posture,
            Happening::Marked { red } => self.red = red,
            Happening::Struck { health, .. } | Happening::Healed { health } => self.health = health,
            Happening::Outfitted { weapon, armor } => (self.weapon, self.armor) = (weapon, armor),
            Happening::Died => (self.health, self.weapon, self.armor) = (0, None, [None; 6]),
            _ => {}
        }
    }
}

fn position(looks: &[Look], id: SoldierId) -> Option<usize> {
    looks.binary_search_by_key(&id, |look| look.id).ok()
}

fn tell(rules: &Rules, fact: &Fact, looks: &mut [Look], narrators: &mut [Narrator]) {
    let Some(subject) = fact.soldier.and_then(|id| position(looks, id)) else {
        return narrators.iter_mut().for_each(|narrator| tell_of_the_field(fact, narrator));
    };
    let (ms, look) = (fact.ms, &mut looks[subject]);
    let weapon_before = look.weapon;
    look.follow(&fact.what);
    if let Happening::Sighted { team } | Happening::Lost { team } = fact.what {
        let side = narrators.partition_point(|narrator| narrator.team < team);
        let sighted = matches!(fact.what, Happening::Sighted { .. });
        return tell_of_sight(rules, ms, look, (side, &mut narrators[side]), sighted);
    }
    let look = &looks[subject];
    for &side in &look.audience {
        let narrator = &mut narrators[side];
        let sees = |id: SoldierId| {
            position(looks, id).is_some_and(|other| looks[other].audience.contains(&side))
        };
        match fact.what {
            Happening::Turn { facing } => narrator.tell_beat(ms, look.id, facing, None),
            Happening::Step { facing, time, .. } => {
                narrator.tell_beat(ms, look.id, facing, Some(time))
            }
            Happening::Outfitted { weapon, .. } if weapon == weapon_before => {}
            _ => {
                if let Some(kind) = perceive(rules, &fact.what, look, side, sees) {
                    narrator.tell(ms, Some(look.id), kind);
                }
            }
        }
        if fact.what == Happening::Died {
            narrator.remember(look.as_seen(rules, side, Presence::Dead), look.armor);
        } else if fact.what == Happening::Left {
            narrator.remember(look.as_seen(rules, side, Presence::LastSeen), look.armor);
        }
    }
}

fn tell_of_sight(
    rules: &Rules,
    ms: Millis,
    look: &mut Look,
    (side, narrator): (usize, &mut Narrator),
    sighted: bool,
) {
    if sighted {
        look.audience.push(side);
        let (pose, health, weapon) = (look.pose, look.health_for(rules, side), look.weapon);
        narrator.tell(
            ms,
            Some(look.id),
            EventKind::Sighted { pose, health, weapon, red: look.red },
        );
    } else {
        look.audience.retain(|other| *other != side);
        narrator.tell(ms, Some(look.id), EventKind::Lost);
        narrator.remember(look.as_seen(rules, side, Presence::LastSeen), look.armor);
    }
}

fn tell_of_the_field(fact: &Fact, narrator: &mut Narrator) {
    let kind = match fact.what {
        Happening::Blast { item, cell, ref witnesses } if witnesses.contains(&narrator.team) => {
            EventKind::Blast { item, cell }
        }
        Happening::FoundObstacle { team, cell, ground } if team == narrator.team => {
            EventKind::FoundObstacle { cell, ground }
        }
        Happening::FoundPile { team, pile, cell, corpse } if team == narrator.team => {
            EventKind::FoundPile { pile, cell, corpse }
        }
        _ => return,
    };
    narrator.tell(fact.ms, None, kind);
}

/// What a side that sees the subject makes of a fact about him.
fn perceive(
    rules: &Rules,
    what: &Happening,
    subject: &Look,
    side: usize,
    sees: impl Fn(SoldierId) -> bool,
) -> Option<EventKind> {
    let (own, health) = (side == subject.side, subject.health_for(rules, side));
    Some(match *what {
        Happening::Posed { posture } => EventKind::Posed { posture },
        Happening::Shot { weapon, mode, overwatch, cell, target } => {
            let cell = (own || target.is_some_and(sees)).then_some(cell);
            EventKind::Shot { weapon, mode, overwatch, cell }
        }
        Happening::Struck { by, from, impact, zone, damage, .. } if sees(by) || impact.is_hit() => {
            let (by, at) = (sees(by).then_some(by), subject.pose);
            let direction = (own && by.is_none() && from != at.cell)
                .then(|| rules.grid.facing_towards(at.cell, from, at.facing));
            EventKind::Struck { by, direction, impact, zone, damage, health }
        }
        Happening::Died => EventKind::Died,
        Happening::Left => EventKind::Left,
        Happening::Marked { red } => EventKind::Marked { red },
        Happening::Threw { item } => EventKind::Threw { item },
        Happening::Healed { .. } => EventKind::Healed { health },
        Happening::Outfitted { weapon, .. } => EventKind::Armed { weapon },
        Happening::Blocked { cell, by } if own => {
            EventKind::Blocked { cell, by: sees(by).then_some(by) }
        }
        Happening::Did { deed } if own => EventKind::Did { deed },
        Happening::Skipped { order, reason } if own => EventKind::Skipped { order, reason },
        Happening::StoodDown { reason } if own => EventKind::StoodDown { reason },
        Happening::Finished if own => EventKind::Finished,
        _ => return None,
    })
}
