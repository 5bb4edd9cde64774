//! A replay's round as it really was, from what was recorded alone.

use std::collections::BTreeMap;

use wego_content::replay::PlayedRound;
use wego_protocol::{Fixture, Hazard, Presence, SeenSoldier, Slot, SoldierId, Team};
use wego_sim::{Happening, Setup, Soldier};

use super::shapes::{Film, Side};
use super::surroundings::Surroundings;
use super::{describe, film};

/// Those who were there at the start, and those who came in these rounds.
pub(super) fn everyone<'a>(
    setup: &'a Setup,
    rounds: &'a [PlayedRound],
) -> impl Iterator<Item = &'a Soldier> {
    let changes = rounds.iter().flat_map(|round| &round.changes);
    setup.soldiers.iter().chain(changes.flat_map(|changes| &changes.arrivals))
}

pub(super) fn film(setup: &Setup, rounds: &[PlayedRound], index: usize) -> Film {
    let (rules, present) = (&*setup.rules, present_at(setup, &rounds[..=index]));
    let teams = everyone(setup, rounds).map(|soldier| soldier.team);
    let first = teams.filter(|team| *team != Team::NPCS).min();
    let cast = everyone(setup, rounds).filter_map(|soldier| {
        let side = match soldier.team {
            Team::NPCS => Side::Npc,
            team if Some(team) == first => Side::Own,
            _ => Side::Enemy,
        };
        let who = (soldier.name.as_str(), soldier.team, soldier.seat);
        let mut figure =
            describe::figure(rules, present.get(&soldier.id)?, who, soldier.class.as_ref(), side);
        let squad = setup.soldiers.iter().filter(|other| other.seat == soldier.seat);
        let number = || 1 + squad.filter(|other| other.id < soldier.id).count();
        figure.number = setup.locale.is_none().then(number);
        Some(figure)
    });
    let Aftermath { fixtures, hazards, scores } = aftermath(setup, &rounds[..index]);
    let terrain = &setup.map.terrain().with_fixtures(&fixtures);
    let start = Surroundings { rules, terrain, fixtures: &fixtures, hazards: &hazards };
    film::of_facts(start, &scores, cast.collect(), &rounds[index].events)
}

/// What rounds leave behind them, apart from soldiers.
struct Aftermath {
    fixtures: Vec<Fixture>,
    hazards: Vec<Hazard>,
    scores: Vec<(Team, u32)>,
}

fn aftermath(setup: &Setup, rounds: &[PlayedRound]) -> Aftermath {
    let first = setup.map.fixtures().iter().chain(&setup.alterations.fixtures);
    let mut fixtures: BTreeMap<_, _> = first.map(|it| (it.cell, *it)).collect();
    let mut hazards: Vec<Hazard> = setup.alterations.hazards.iter().map(|(it, _)| *it).collect();
    let mut scores: BTreeMap<Team, u32> = setup.objectives.iter().map(|it| (it.team, 0)).collect();
    for round in rounds.iter().filter(|round| round.number > 0) {
        for fact in &round.events {
            match fact.what {
                Happening::TerrainChanged { fixture } => fixtures.extend([(fixture.cell, fixture)]),
                Happening::Hazard { hazard } => hazards.push(hazard),
                Happening::Scored { team, points, .. } => {
                    let score = scores.entry(team).or_default();
                    *score = score.saturating_add(points);
                }
                _ => {}
            }
        }
        hazards.iter_mut().for_each(|it| it.ends = it.ends - setup.rules.timeline.round_ms);
        hazards.retain(|hazard| hazard.ends.0 > 0);
    }
    let fixtures = fixtures.into_values().filter(|it| setup.map.terrain().contains(it.cell));
    Aftermath { fixtures: fixtures.collect(), hazards, scores: scores.into_iter().collect() }
}

fn as_seen(soldier: &Soldier) -> (SoldierId, SeenSoldier) {
    let held = soldier.items.iter().find(|(slot, _)| *slot == Slot::Weapon(soldier.hand));
    let (Soldier { id, pose, health, red, .. }, weapon) = (soldier, held.map(|(_, it)| it.kind));
    let presence = Presence::InSight;
    (*id, SeenSoldier { id: *id, presence, pose: *pose, health: *health, weapon, red: *red })
}

/// Who is there at the start of the last of these rounds.
fn present_at(setup: &Setup, rounds: &[PlayedRound]) -> BTreeMap<SoldierId, SeenSoldier> {
    let mut present: BTreeMap<_, _> = setup.soldiers.iter().map(as_seen).collect();
    for (number, round) in (1..).zip(rounds) {
        present.extend(round.changes.iter().flat_map(|changes| &changes.arrivals).map(as_seen));
        for fact in round.events.iter().filter(|_| number < rounds.len()) {
            let Some(seen) = fact.soldier.and_then(|id| present.get_mut(&id)) else { continue };
            match fact.what {
                Happening::Turn { facing } => seen.pose.facing = facing,
                Happening::Step { cell, .. } => seen.pose.cell = cell,
                Happening::Deployed { pose } => seen.pose = pose,
                Happening::Posed { posture } => seen.pose.posture = posture,
                Happening::Struck { health, .. } | Happening::Healed { health } => {
                    seen.health = health
                }
                Happening::Outfitted { weapon, .. } => seen.weapon = weapon,
                Happening::Marked { red } => seen.red = red,
                Happening::Died => seen.presence = Presence::Dead,
                Happening::Left => drop(fact.soldier.map(|id| present.remove(&id))),
                _ => {}
            }
        }
    }
    present
}
