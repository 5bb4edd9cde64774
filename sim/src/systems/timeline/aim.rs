//! Whom shooters and watchers have in their sights, until the shot lands.

use wego_protocol::Reason;

use super::{Lineup, Schedule, Sight, Tick};
use crate::log::Log;
use crate::orders::{AnyOrder, Shoot, Target};
use crate::soldiers::Activity;

/// Shooters follow their targets, or call off the shot if they have lost them. `changed` lists, in
/// order, those who have just moved or turned.
pub(super) fn follow_targets(
    tick: &Tick<'_>,
    lineup: &mut Lineup<'_>,
    sight: &mut Sight,
    schedule: &mut Schedule,
    log: &mut Log,
    changed: &[usize],
) {
    let is_changed = |soldier: usize| changed.binary_search(&soldier).is_ok();
    for soldier in lineup.all() {
        let actor = &lineup[soldier];
        let (id, aiming) = match *actor.activity {
            Activity::Aiming { target: Target::Soldier(id), .. } => (id, true),
            Activity::Turning { .. } => match actor.agenda.order() {
                Some(AnyOrder::Shoot(Shoot { target: Target::Soldier(id), .. })) => (id, false),
                _ => continue,
            },
            Activity::Watching { shot: Some((id, _)), vigil } => {
                if lineup.find(id).is_none_or(|target| !sight.covers(tick, lineup, soldier, target))
                {
                    *lineup[soldier].activity = Activity::Watching { shot: None, vigil };
                    schedule.wake(soldier);
                }
                continue;
            }
            _ => continue,
        };
        // If neither of them has changed, the line between them need not be traced again.
        let as_before = |target: usize| !is_changed(target) && sight.side_sees(soldier, target);
        if !schedule.is_active(soldier)
            && !is_changed(soldier)
            && lineup.find(id).is_some_and(as_before)
        {
            continue;
        }
        match sight.shootable(tick, lineup, soldier, id) {
            Ok(target) if aiming => {
                let (own, cell) = (*actor.pose, lineup[target].pose.cell);
                let facing = tick.rules.grid.facing_towards(own.cell, cell, own.facing);
                if lineup[soldier].face(facing, log) {
                    sight.turned(soldier);
                }
            }
            Ok(_) => {}
            Err(_) => {
                lineup[soldier].close_order(Err(Reason::TARGET_LOST), log);
                schedule.wake(soldier);
            }
        }
    }
}

/// Each watcher who is not yet firing picks the first enemy who is in mid-step before him, or under
/// `watch.on_sight` the nearest enemy before him.
pub(super) fn trigger_watches(
    tick: &Tick<'_>,
    lineup: &mut Lineup<'_>,
    sight: &Sight,
    schedule: &mut Schedule,
) {
    if !tick.fits(tick.rules.fire.reaction_ms) {
        return;
    }
    if tick.rules.watch.on_sight {
        for watcher in lineup.all() {
            let is_covered = |other: usize| sight.covers(tick, lineup, watcher, other);
            if is_free(lineup[watcher].activity)
                && let Some(target) = sight.nearest(tick, lineup, watcher, is_covered)
            {
                open_fire(tick, lineup, schedule, watcher, target);
            }
        }
        return;
    }
    let active = || schedule.active().iter().copied();
    let steppers: Vec<_> = active().filter(|other| lineup[*other].activity.is_stepping()).collect();
    let onlookers = steppers.iter().flat_map(|stepper| sight.observers_of(*stepper));
    let watchers = active().chain(onlookers).filter(|other| is_free(lineup[*other].activity));
    for watcher in watchers.collect::<Vec<_>>() {
        if !is_free(lineup[watcher].activity) {
            continue;
        }
        let draws_fire = |other: &usize| {
            lineup[*other].activity.is_stepping() && sight.covers(tick, lineup, watcher, *other)
        };
        // One who is not active was watching before, and has passed over all who are not active.
        let target = match schedule.is_active(watcher) {
            true => lineup.all().find(draws_fire),
            false => steppers.iter().copied().find(draws_fire),
        };
        if let Some(target) = target {
            open_fire(tick, lineup, schedule, watcher, target);
        }
    }
}

pub(super) fn is_free(activity: &Activity) -> bool {
    matches!(activity, Activity::Watching { shot: None, .. })
}

fn open_fire(
    tick: &Tick<'_>,
    lineup: &mut Lineup<'_>,
    schedule: &mut Schedule,
    watcher: usize,
    target: usize,
) {
    let Activity::Watching { vigil, .. } = *lineup[watcher].activity else { return };
    let lands = vigil.earliest.max(tick.now + vigil.delay);
    if lands <= tick.end {
        let shot = Some((lineup[target].who.id, lands));
        *lineup[watcher].activity = Activity::Watching { shot, vigil };
        schedule.wake(watcher);
    }
}
