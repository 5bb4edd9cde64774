//! Decides, after each round, whether the battle is over.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wego_protocol::{Ending, Outcome, Team};

use crate::components::{Identity, Red, Vitals};
use crate::field::Field;
use crate::{Fact, Happening};

/// Rounds in a row without damage. In an arena it is `None` until the first damage.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Quiet(Option<u32>);

impl Quiet {
    pub(crate) fn at_the_start(in_a_location: bool) -> Self {
        Self(in_a_location.then_some(0))
    }
}

pub(crate) fn run(field: &mut Field, round: u32, quiet: &mut Quiet) -> Option<Outcome> {
    // Hurting oneself would keep a location in battle for ever.
    let hurts = |fact: &Fact| matches!(fact.what, Happening::Struck { damage: 1.., by, .. } if field.locale.is_none() || Some(by) != fact.soldier);
    quiet.0 =
        if field.facts.iter().any(hurts) { Some(0) } else { quiet.0.map(|rounds| rounds + 1) };
    let limit = if quiet.0 >= Some(field.rules.arena.quiet_rounds) {
        Some(Ending::QUIET)
    } else {
        (round >= field.rules.arena.round_cap).then_some(Ending::ROUND_CAP)
    };
    if field.locale.is_some() { of_a_location(field, limit) } else { of_an_arena(field, limit) }
}

fn of_an_arena(field: &mut Field, limit: Option<Ending>) -> Option<Outcome> {
    let mut strength: BTreeMap<Team, (u32, u32)> = BTreeMap::new();
    for (who, vitals) in field.world.query_mut::<(&Identity, &Vitals)>() {
        if vitals.alive {
            let (soldiers, health) = strength.entry(who.team).or_default();
            *soldiers += 1;
            *health += u32::from(vitals.health);
        }
    }
    // A team that started alone, as in a scenario, has beaten nobody.
    let ending =
        (strength.len() < field.sides.len().min(2)).then_some(Ending::LAST_TEAM).or(limit)?;
    let best = strength.values().max();
    let mut leaders = strength.iter().filter(|(_, own)| Some(*own) == best).map(|(team, _)| *team);
    let winner = leaders.next().filter(|_| leaders.next().is_none());
    Some(Outcome { ending, winner })
}

fn of_a_location(field: &mut Field, limit: Option<Ending>) -> Option<Outcome> {
    let (mut players, mut any_red, mut red_npc) = (0, false, false);
    for (who, vitals, red) in field.world.query_mut::<(&Identity, &Vitals, &Red)>() {
        players += u32::from(vitals.alive && who.team != Team::NPCS);
        any_red |= vitals.alive && red.0;
        red_npc |= vitals.alive && red.0 && who.team == Team::NPCS;
    }
    let ending = match (any_red, players, red_npc) {
        (false, ..) => Ending::NO_RED,
        (_, 0, _) | (_, 1, false) => Ending::NO_OPPONENT,
        _ => limit?,
    };
    Some(Outcome { ending, winner: None })
}
