//! What rooms tell the metrics and the log about their battles.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use metrics::{counter, histogram};
use wego_protocol::net::Moment;
use wego_protocol::{BattleId, ItemKind, Outcome, SoldierId};
use wego_sim::{Fact, Happening, Rules};

use super::Output;
use crate::metrics as names;

/// Times one round. Nothing but the metrics depends on it.
pub(super) struct Stopwatch {
    started: Instant,
    /// How long the round had been due when it was started.
    late: Duration,
}

impl Stopwatch {
    /// `all_ready` says that nobody was left to wait for.
    pub(super) fn start(now: Moment, deadline: Moment, all_ready: bool) -> Self {
        if !all_ready {
            counter!(names::TIMEOUTS).increment(1);
        }
        Self { started: Instant::now(), late: Duration::from_millis(now - deadline) }
    }

    /// Returns the output that times the rest of the results' way.
    pub(super) fn stop(self, battle: BattleId, round: u32) -> Output {
        tracing::debug!(battle = %format_args!("{:016x}", battle.0), round, "round played");
        // A deployment is no round of battle.
        if round > 0 {
            counter!(names::ROUNDS).increment(1);
            histogram!(names::RESOLVE).record(self.started.elapsed());
        }
        Output::Played(self.started.checked_sub(self.late).unwrap_or(self.started))
    }
}

pub(super) fn count_facts(rules: &Rules, facts: &[Fact]) {
    // Attacks and hits by weapon. A counter with a label is too costly to look up for each.
    let mut counts: BTreeMap<ItemKind, [u64; 2]> = BTreeMap::new();
    // What each attacker used last. An attack comes before its wounds, in the same millisecond.
    let mut used: Vec<(Option<SoldierId>, ItemKind)> = Vec::new();
    for fact in facts {
        match fact.what {
            Happening::Shot { weapon, .. } | Happening::Threw { item: weapon } => {
                counts.entry(weapon).or_default()[0] += 1;
                used.push((fact.soldier, weapon));
            }
            Happening::FuseBurnt { item, by } => used.push((Some(by), item)),
            Happening::Struck { by, impact, .. } if impact.is_hit() => {
                let his = used.iter().rfind(|(attacker, _)| *attacker == Some(by));
                his.into_iter().for_each(|(_, weapon)| counts.entry(*weapon).or_default()[1] += 1);
            }
            Happening::Died => counter!(names::DEATHS).increment(1),
            Happening::Marked { red: true } => counter!(names::REDS).increment(1),
            _ => {}
        }
    }
    for (weapon, counts) in counts {
        let weapon = rules.name(weapon).unwrap_or_default();
        for (name, count) in [names::ATTACKS, names::HITS].into_iter().zip(counts) {
            if count > 0 {
                counter!(name, "weapon" => weapon.to_owned()).increment(count);
            }
        }
    }
}

pub(super) fn count_objectives(mode: &str, facts: &[Fact]) {
    // They are judged last.
    for fact in facts.iter().rev().take_while(|fact| fact.what.is_of_an_objective()) {
        match &fact.what {
            Happening::Scored { team, points, .. } => {
                names::points(mode, *team).increment((*points).into())
            }
            Happening::Decided { team, objective, achieved } => {
                names::objectives(mode, *team, objective, *achieved).increment(1)
            }
            _ => {}
        }
    }
}

pub(super) fn count_ending(battle: BattleId, outcome: Outcome) {
    let (ending, winner) = (outcome.ending.label(), outcome.winner.map(|team| team.0));
    tracing::info!(battle = %format_args!("{:016x}", battle.0), ending, winner, "battle ended");
    counter!(names::BATTLES_FINISHED, "ending" => ending).increment(1);
}
