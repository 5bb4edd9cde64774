//! What a hit does to the one who takes it: damage, stagger and pinning.

use wego_protocol::{Cell, Deed, Gait, Impact, Reason, SoldierId, Zone};

use super::Occupancy;
use crate::dice::Rolls;
use crate::log::Log;
use crate::soldiers::{Activity, Actor};
use crate::{Happening, Rules};

/// One roll against a soldier, hit or not.
pub(super) struct Blow {
    pub(super) victim: usize,
    pub(super) by: SoldierId,
    pub(super) from: Cell,
    pub(super) impact: Impact,
    /// `None` unless it hit.
    pub(super) zone: Option<Zone>,
    pub(super) damage: u16,
    /// Percent of `damage`.
    pub(super) strength: u32,
}

/// What one shot or grenade does to others.
#[derive(Default)]
pub(super) struct Harm {
    pub(super) blows: Vec<Blow>,
    pub(super) shock: Option<(usize, Shock)>,
}

/// What a hit does to his movement.
pub(super) enum Shock {
    /// By an aimed shot: if he is running, he loses time.
    Staggered,
    /// By overwatch: he loses his moves.
    Pinned,
}

pub(super) fn roll_zone(rules: &Rules, rolls: &mut Rolls) -> Zone {
    Zone::ALL[rolls.weighted(&rules.fire.zones.weights())]
}

pub(super) fn strike(rules: &Rules, actor: &mut Actor<'_>, blow: &Blow, log: &mut Log) {
    let Blow { by, from, impact, zone, .. } = *blow;
    let damage = zone.map_or(0, |zone| {
        let through = 100 - actor.kit.absorb(rules, zone);
        let exact = u64::from(blow.damage) * u64::from(blow.strength * through);
        u16::try_from((exact + 5000) / 10_000).unwrap_or(u16::MAX)
    });
    let health = actor.vitals.health.saturating_sub(damage);
    actor.vitals.health = health;
    actor.record(Happening::Struck { by, from, impact, zone, damage, health }, log);
    if damage > 0 {
        actor.stand_down(Reason::HURT, log);
    }
}

pub(super) fn shake(
    rules: &Rules,
    actor: &mut Actor<'_>,
    soldier: usize,
    shock: Shock,
    cells: &mut Occupancy<'_>,
    log: &mut Log,
) {
    match shock {
        Shock::Staggered if is_running(actor) => {
            actor.agenda.add_delay(rules.movement.stagger_ms);
            halt(actor, soldier, cells);
            actor.record_deed(Deed::STAGGERED, log);
        }
        Shock::Staggered => {}
        Shock::Pinned => {
            if matches!(actor.activity, Activity::Turning { .. }) && actor.agenda.route().is_some()
            {
                *actor.activity = Activity::Idle;
            }
            halt(actor, soldier, cells);
            actor.drop_moves(Reason::PINNED, log);
        }
    }
}

fn is_running(actor: &Actor<'_>) -> bool {
    let begun = actor.agenda.current().filter(|task| task.begun);
    begun.and_then(|task| task.route()).is_some_and(|route| {
        route.gait() == Gait::Run && (actor.activity.is_stepping() || !route.steps().is_empty())
    })
}

/// Stops him in the cell where he counts. Past halfway, or in a swap, he finishes the step.
fn halt(actor: &mut Actor<'_>, soldier: usize, cells: &mut Occupancy<'_>) {
    match *actor.activity {
        Activity::AboutToStep(_) => *actor.activity = Activity::Idle,
        Activity::Stepping(step) if !step.swapping && actor.pose.cell != step.to => {
            *actor.activity = Activity::Idle;
            cells.release(step.to, soldier);
        }
        _ => {}
    }
}
