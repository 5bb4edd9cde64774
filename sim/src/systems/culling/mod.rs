//! The only door from the truth to a client: turns facts into each side's events and view.

mod appearance;
mod narrator;
mod onlooker;
mod survey;

pub use onlooker::Onlooker;

use wego_protocol::{Deed, EventKind, Millis, Presence, SeenSoldier, SoldierId, Team};

use self::appearance::Appearance;
use self::narrator::Narrator;
use self::survey::Survey;
use crate::field::Field;
use crate::sides::{Side, Sides};
use crate::soldiers::Soldiers;
use crate::{Dispatch, Fact, Happening, Rules};

/// How every soldier appears before the timeline runs, sorted by id.
pub(crate) fn appearances(soldiers: &mut Soldiers, sides: &Sides) -> Vec<Appearance> {
    appearance::of_all(&soldiers.by_id(), sides)
}

/// Goes through the log, starting from how soldiers appeared before it.
pub(crate) fn run(field: &mut Field, mut appearances: Vec<Appearance>) -> Vec<Dispatch> {
    let Field { setting, soldiers, objects, scenery, contest, deployment, sides, log, .. } = field;
    let mut narrators: Vec<_> = sides.iter().map(|side| Narrator::new(side.team())).collect();
    let mut is_after_a_fuse = false;
    for fact in log.facts() {
        match fact.what {
            Happening::FuseBurnt { .. } => is_after_a_fuse = true,
            Happening::Shot { .. } | Happening::Threw { .. } => is_after_a_fuse = false,
            Happening::Scored { team, points, ref objective } => {
                let may_know = |side: Team| {
                    contest.as_ref().is_some_and(|it| it.shows_points((team, objective), side))
                };
                let told = narrators.iter_mut().filter(|narrator| may_know(narrator.team()));
                told.for_each(|narrator| {
                    narrator.tell(fact.ms, None, EventKind::Scored { team, points })
                });
            }
            _ => {}
        }
        tell(&setting.rules, (fact, is_after_a_fuse), &mut appearances, &mut narrators);
    }
    let goals =
        contest.as_ref().map(|it| it.goals((setting, scenery.terrain()), soldiers, objects));
    let survey = Survey::new(setting, scenery.terrain(), soldiers, objects, sides);
    let dispatch = |(index, (side, narrator)): (usize, (&mut Side, Narrator))| {
        let mut new = survey.view_of(index, side, &narrator);
        if let Some((contest, goals)) = contest.as_ref().zip(goals.as_ref()) {
            (new.view.goals, new.view.scores) = contest.as_told_to(side.team(), goals);
        }
        let zone = deployment.zone(side.team()).iter().copied();
        new.view.deployment = zone.filter(|cell| side.terrain().is_free(*cell)).collect();
        let is_gone = setting.is_location() && new.view.comrades.is_empty();
        let last_view = is_gone.then(|| Box::new(side.copy_of_whole_view()));
        let update = side.replace_view(new);
        Dispatch { team: side.team(), story: narrator.into_story(), update, last_view }
    };
    sides.iter_mut().zip(narrators).enumerate().map(dispatch).collect()
}

fn position(appearances: &[Appearance], id: SoldierId) -> Option<usize> {
    appearances.binary_search_by_key(&id, |soldier| soldier.id()).ok()
}

/// The wounds that come after a fuse do not tell who threw the grenade.
fn tell(
    rules: &Rules,
    (fact, is_after_a_fuse): (&Fact, bool),
    appearances: &mut [Appearance],
    narrators: &mut [Narrator],
) {
    let Some(subject) = fact.soldier.and_then(|id| position(appearances, id)) else {
        return tell_of_the_field(fact, narrators);
    };
    let (ms, soldier) = (fact.ms, &mut appearances[subject]);
    let weapon_before = soldier.weapon();
    soldier.follow(&fact.what);
    if let Happening::Sighted { team } | Happening::Lost { team } = fact.what {
        let side = narrators.partition_point(|narrator| narrator.team() < team);
        let sighted = matches!(fact.what, Happening::Sighted { .. });
        return tell_of_sight(ms, soldier, (side, &mut narrators[side]), sighted);
    }
    let soldier = &appearances[subject];
    for side in soldier.audience() {
        let narrator = &mut narrators[side];
        let is_unowned = is_after_a_fuse && matches!(fact.what, Happening::Struck { .. });
        let sees = |id: SoldierId| {
            !is_unowned
                && position(appearances, id)
                    .is_some_and(|other| appearances[other].is_seen_by(side))
        };
        match fact.what {
            Happening::Turn { facing } => narrator.tell_beat(ms, soldier.id(), facing, None),
            Happening::Step { facing, time, .. } => {
                narrator.tell_beat(ms, soldier.id(), facing, Some(time))
            }
            Happening::Outfitted { weapon, .. } if weapon == weapon_before => {}
            _ => {
                if let Some(kind) = perceive(rules, &fact.what, soldier, side, sees) {
                    narrator.tell(ms, Some(soldier.id()), kind);
                }
            }
        }
        if fact.what == Happening::Died {
            narrator.remember(soldier.as_seen(side, Presence::Dead), soldier.armor());
        } else if fact.what == Happening::Left {
            narrator.remember(soldier.as_seen(side, Presence::LastSeen), soldier.armor());
        }
    }
}

fn tell_of_sight(
    ms: Millis,
    soldier: &mut Appearance,
    (side, narrator): (usize, &mut Narrator),
    sighted: bool,
) {
    if sighted {
        soldier.show_to(side);
        let SeenSoldier { pose, health, weapon, red, .. } =
            soldier.as_seen(side, Presence::InSight);
        narrator.tell(ms, Some(soldier.id()), EventKind::Sighted { pose, health, weapon, red });
    } else {
        soldier.hide_from(side);
        narrator.tell(ms, Some(soldier.id()), EventKind::Lost);
        narrator.remember(soldier.as_seen(side, Presence::LastSeen), soldier.armor());
    }
}

fn tell_of_the_field(fact: &Fact, narrators: &mut [Narrator]) {
    let mut tell_team = |team: Team, tell: &dyn Fn(&mut Narrator)| {
        if let Ok(side) = narrators.binary_search_by_key(&team, Narrator::team) {
            tell(&mut narrators[side]);
        }
    };
    match fact.what {
        Happening::Blast { item, cell, ref witnesses } => {
            let told = narrators.iter_mut().filter(|narrator| witnesses.contains(&narrator.team()));
            told.for_each(|narrator| narrator.tell(fact.ms, None, EventKind::Blast { item, cell }));
        }
        Happening::FoundObstacle { team, cell, ground } => {
            tell_team(team, &|narrator| narrator.tell_of_obstacle(fact.ms, cell, ground));
        }
        Happening::SawTerrain { team, fixture } => tell_team(team, &|narrator| {
            narrator.tell(fact.ms, None, EventKind::TerrainChanged { fixture })
        }),
        Happening::FoundHazard { team, hazard } => tell_team(team, &|narrator| {
            narrator.tell(fact.ms, None, EventKind::FoundHazard { hazard })
        }),
        Happening::FoundPile { team, pile, cell, corpse } => tell_team(team, &|narrator| {
            narrator.tell(fact.ms, None, EventKind::FoundPile { pile, cell, corpse })
        }),
        _ => {}
    }
}

/// What a side that sees the subject makes of a fact about him.
fn perceive(
    rules: &Rules,
    what: &Happening,
    subject: &Appearance,
    side: usize,
    sees: impl Fn(SoldierId) -> bool,
) -> Option<EventKind> {
    let (own, health) = (subject.is_of(side), subject.health_for(side));
    Some(match *what {
        Happening::Posed { posture } => EventKind::Posed { posture },
        Happening::Shot { weapon, mode, overwatch, cell, target } => {
            let cell = (own || target.is_some_and(sees)).then_some(cell);
            EventKind::Shot { weapon, mode, overwatch, cell }
        }
        Happening::Struck { by, from, impact, zone, damage, .. } if sees(by) || impact.is_hit() => {
            let (by, at) = (sees(by).then_some(by), subject.pose());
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
        Happening::Deployed { pose } if own => EventKind::Deployed { pose },
        Happening::Did { deed } if own => EventKind::Did { deed },
        Happening::Dropped { .. } if own => EventKind::Did { deed: Deed::DROPPED },
        Happening::Skipped { order, reason } if own => EventKind::Skipped { order, reason },
        Happening::StoodDown { reason } if own => EventKind::StoodDown { reason },
        Happening::Finished if own => EventKind::Finished,
        _ => return None,
    })
}
