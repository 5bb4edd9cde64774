//! Takes soldiers off the field: the dead, and those who leave a location.

use wego_protocol::{Item, Pile, PileId, Slot, Standing, Team};

use super::{Lineup, Occupancy, Schedule, Sight, Tick};
use crate::log::Log;
use crate::objects::Objects;
use crate::scenery::Scenery;
use crate::soldiers::{Activity, Actor};
use crate::{Container, Happening};

/// Leaves a corpse for each soldier who has no health left. Returns them with their corpses.
pub(super) fn bury(
    tick: &Tick<'_>,
    lineup: &mut Lineup<'_>,
    cells: &mut Occupancy<'_>,
    sight: &mut Sight,
    schedule: &Schedule,
    objects: &mut Objects,
    log: &mut Log,
) -> Vec<(usize, Pile)> {
    let mut corpses = Vec::new();
    for &soldier in schedule.active() {
        let actor = &mut lineup[soldier];
        if actor.vitals.alive && actor.vitals.health == 0 {
            let (id, cell, items) = (PileId(actor.who.id.0), actor.pose.cell, strip(tick, actor));
            take_off_the_field(actor, soldier, Happening::Died, cells, sight, log);
            objects.add(Container { id, cell, corpse: true, open: true, items });
            corpses.push((soldier, Pile { id, cell, corpse: true, open: true }));
        }
    }
    if !corpses.is_empty() {
        cells.renew_claims(lineup);
    }
    corpses
}

/// They go at once while travelling, and in battle at the end of the round.
pub(super) fn let_leavers_go(
    (tick, scenery): (&Tick<'_>, &Scenery),
    lineup: &mut Lineup<'_>,
    cells: &mut Occupancy<'_>,
    sight: &mut Sight,
    schedule: &mut Schedule,
    log: &mut Log,
) {
    if !tick.locale.is_some_and(|locale| locale.travelling || tick.now == tick.end) {
        return;
    }
    for soldier in lineup.all() {
        let actor = &mut lineup[soldier];
        // A traveller could otherwise be gone before his grenade turns him RED.
        let is_held =
            || tick.locale.is_some_and(|it| it.travelling) && scenery.has_a_fuse_of(actor.who.id);
        if actor.vitals.leaving && actor.vitals.alive && !is_held() {
            schedule.wake(soldier);
            take_off_the_field(actor, soldier, Happening::Left, cells, sight, log);
        }
    }
}

/// Takes what stays on his corpse. A location's player keeps his slots and what is bound to him.
fn strip(tick: &Tick<'_>, actor: &mut Actor<'_>) -> Vec<Item> {
    let lives_on = tick.locale.is_some() && actor.who.team != Team::NPCS;
    let dropped = actor
        .kit
        .items()
        .filter(|(slot, item)| !lives_on || *slot == Slot::Inventory && !item.bound);
    let dropped: Vec<_> = dropped.map(|(_, item)| item.id).collect();
    dropped.into_iter().filter_map(|item| actor.kit.take(item)).collect()
}

fn take_off_the_field(
    actor: &mut Actor<'_>,
    soldier: usize,
    how: Happening,
    cells: &mut Occupancy<'_>,
    sight: &mut Sight,
    log: &mut Log,
) {
    (actor.vitals.alive, *actor.standing) = (false, Standing::default());
    if let Activity::Stepping(step) = std::mem::take(actor.activity) {
        cells.release(step.to, soldier);
    }
    cells.release(actor.pose.cell, soldier);
    sight.moved(soldier);
    if std::mem::take(actor.agenda).is_under_way() {
        actor.record(Happening::Finished, log);
    }
    actor.record(how, log);
}
