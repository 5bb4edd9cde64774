//! Has what was done to the terrain take effect: doors, breaches and smoke.

use super::{Lineup, Schedule, Sight, Tick, aim};
use crate::Happening;
use crate::log::Log;
use crate::scenery::Scenery;
use crate::sides::Side;
use crate::soldiers::Activity;

pub(super) fn run(
    tick: &mut Tick<'_>,
    lineup: &mut Lineup<'_>,
    sight: &mut Sight,
    schedule: &mut Schedule,
    sides: &mut [Side],
    scenery: &mut Scenery,
    log: &mut Log,
) {
    let Some(changed) = scenery.settle(tick.rules) else { return };
    changed.into_iter().for_each(|fixture| log.record(None, Happening::TerrainChanged { fixture }));
    tick.set_terrain(scenery.terrain());
    sides.iter_mut().for_each(|side| side.look_again(scenery));
    for soldier in lineup.all() {
        sight.turned(soldier);
        // A door may have closed in front of one who was waiting for its cell.
        let actor = &mut lineup[soldier];
        if actor.activity.next_step().is_some()
            && tick.terrain.step(actor.pose.cell, actor.pose.facing).is_none()
        {
            *actor.activity = Activity::Idle;
            schedule.wake(soldier);
        } else if aim::is_free(actor.activity) {
            // He may now see an enemy who is already in mid-step.
            schedule.wake(soldier);
        }
    }
}
