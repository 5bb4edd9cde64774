//! Decides, after each round, whether the battle is over.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wego_protocol::{Ending, Outcome, Team};

use crate::field::Field;
use crate::objectives::Contest;
use crate::soldiers::{Identity, Red, Soldiers, Vitals};
use crate::{Fact, Happening};

/// Rounds in a row without damage. In an arena it is `None` until the first damage.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Quiet(pub(crate) Option<u32>);

impl Quiet {
    pub(crate) fn at_the_start(in_a_location: bool) -> Self {
        Self(in_a_location.then_some(0))
    }
}

pub(crate) fn run(field: &mut Field, round: u32, quiet: &mut Quiet) -> Option<Outcome> {
    let Field { setting, soldiers, contest, sides, clock, log, .. } = field;
    // Hurting oneself would keep a location in battle for ever.
    let counts = |by, victim| !setting.is_location() || Some(by) != victim;
    let hurts = |fact: &Fact| match fact.what {
        Happening::Struck { damage: 1.., by, .. } => counts(by, fact.soldier),
        _ => false,
    };
    quiet.0 =
        if log.facts().iter().any(hurts) { Some(0) } else { quiet.0.map(|rounds| rounds + 1) };
    let may_end_quietly = contest.as_ref().is_none_or(|contest| contest.may_end_quietly());
    let limit = if may_end_quietly && quiet.0 >= Some(setting.rules.arena.quiet_rounds) {
        Some(Ending::QUIET)
    } else {
        let is_last = round >= setting.rules.arena.round_cap || clock.is_last_round();
        is_last.then_some(Ending::ROUND_CAP)
    };
    match setting.is_location() {
        true => of_a_location(soldiers, setting.rules.location.ends_at_one_player, limit),
        false => of_an_arena(soldiers, contest.as_deref(), sides.len(), limit),
    }
}

/// `teams` is how many the battle began with.
fn of_an_arena(
    soldiers: &mut Soldiers,
    contest: Option<&Contest>,
    teams: usize,
    limit: Option<Ending>,
) -> Option<Outcome> {
    let mut strength: BTreeMap<Team, (u32, u32)> = BTreeMap::new();
    for (who, vitals) in soldiers.query_mut::<(&Identity, &Vitals)>() {
        if vitals.alive {
            let (living, health) = strength.entry(who.team).or_default();
            *living += 1;
            *health += u32::from(vitals.health);
        }
    }
    let standing =
        |team: Team| (contest.map_or(0, |it| it.score(team)), strength.get(&team).copied());
    // Holding out counts only if nobody else has got there in the same round.
    let achieved: Vec<(Team, Ending)> = contest.iter().flat_map(|it| it.achieved()).collect();
    let rank = |(team, ending): &(Team, Ending)| (*ending != Ending::SURVIVED, standing(*team));
    if let Some(&(_, ending)) = achieved.iter().rev().max_by_key(|it| rank(it)) {
        return Some(Outcome {
            ending,
            winner: sole_leader(achieved.iter().map(|it| (it.0, rank(it)))),
        });
    }
    let failed: Vec<(Team, Ending)> = contest.iter().flat_map(|it| it.failed()).collect();
    let left: Vec<Team> =
        strength.keys().copied().filter(|team| failed.iter().all(|(out, _)| out != team)).collect();
    // A team that started alone, as in a scenario, has beaten nobody.
    let ending = match teams.min(2) {
        least if left.len() >= least => limit?,
        least if strength.len() < least => Ending::LAST_TEAM,
        _ => failed.last()?.1,
    };
    Some(Outcome { ending, winner: sole_leader(left.iter().map(|team| (*team, standing(*team)))) })
}

/// The team with the highest rank, unless another has that too.
fn sole_leader<T: Ord>(ranks: impl Iterator<Item = (Team, T)> + Clone) -> Option<Team> {
    let best = ranks.clone().map(|(_, rank)| rank).max()?;
    let mut leaders = ranks.filter(|(_, rank)| *rank == best).map(|(team, _)| team);
    let first = leaders.next()?;
    leaders.all(|other| other == first).then_some(first)
}

fn of_a_location(
    soldiers: &mut Soldiers,
    ends_at_one_player: bool,
    limit: Option<Ending>,
) -> Option<Outcome> {
    let (mut players, mut any_red, mut red_npc) = (0, false, false);
    for (who, vitals, red) in soldiers.query_mut::<(&Identity, &Vitals, &Red)>() {
        players += u32::from(vitals.alive && who.team != Team::NPCS);
        any_red |= vitals.alive && red.0;
        red_npc |= vitals.alive && red.0 && who.team == Team::NPCS;
    }
    let ending = match (any_red, players, red_npc && !ends_at_one_player) {
        (false, ..) => Ending::NO_RED,
        (_, 0, _) | (_, 1, false) => Ending::NO_OPPONENT,
        _ => limit?,
    };
    Some(Outcome { ending, winner: None })
}
