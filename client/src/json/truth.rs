//! A replay's round as it really was, from what was recorded alone.

use std::collections::BTreeMap;

use wego_content::replay::PlayedRound;
use wego_protocol::{Presence, SeenSoldier, Slot, SoldierId, Team};
use wego_sim::{Happening, Setup, Soldier};

use super::shapes::{Film, Side};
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
        let mut figure = describe::figure(rules, present.get(&soldier.id)?, who, side);
        let squad = setup.soldiers.iter().filter(|other| other.seat == soldier.seat);
        let number = || 1 + squad.filter(|other| other.id < soldier.id).count();
        figure.number = setup.locale.is_none().then(number);
        Some(figure)
    });
    film::of_facts(rules, cast.collect(), &rounds[index].events)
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
