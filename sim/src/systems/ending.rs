//! Decides, after each round, whether the battle is over.

use std::collections::BTreeMap;

use wego_protocol::{Ending, Outcome, Team};

use crate::Happening;
use crate::components::{Identity, Vitals};
use crate::field::Field;

/// Rounds in a row without damage. `None` until the first damage.
#[derive(Clone, Copy, Default)]
pub(crate) struct Quiet(Option<u32>);

pub(crate) fn run(field: &mut Field, round: u32, quiet: &mut Quiet) -> Option<Outcome> {
    let hurt =
        field.facts.iter().any(|fact| matches!(fact.what, Happening::Struck { damage: 1.., .. }));
    quiet.0 = if hurt { Some(0) } else { quiet.0.map(|rounds| rounds + 1) };

    let mut strength: BTreeMap<Team, (u32, u32)> = BTreeMap::new();
    for (who, vitals) in field.world.query_mut::<(&Identity, &Vitals)>() {
        if vitals.alive {
            let (soldiers, health) = strength.entry(who.team).or_default();
            *soldiers += 1;
            *health += u32::from(vitals.health);
        }
    }
    // A team that started alone, as in a scenario, has beaten nobody.
    let ending = if strength.len() < field.sides.len().min(2) {
        Ending::LAST_TEAM
    } else if quiet.0 >= Some(field.rules.arena.quiet_rounds) {
        Ending::QUIET
    } else if round >= field.rules.arena.round_cap {
        Ending::ROUND_CAP
    } else {
        return None;
    };
    let best = strength.values().max();
    let mut leaders = strength.iter().filter(|(_, own)| Some(*own) == best).map(|(team, _)| *team);
    let winner = leaders.next().filter(|_| leaders.next().is_none());
    Some(Outcome { ending, winner })
}
