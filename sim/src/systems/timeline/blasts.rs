//! Grenades, as they come down and go off.

use wego_protocol::{Cell, Hazard, Impact, ItemId, ItemKind, Millis, Posture, Reason, SoldierId};

use super::wounds::{Blow, Harm, roll_zone};
use super::{Lineup, Tick};
use crate::Happening;
use crate::dice::Purpose;
use crate::log::Log;
use crate::scenery::Scenery;

pub(super) fn throw(
    tick: &Tick<'_>,
    lineup: &mut Lineup<'_>,
    scenery: &mut Scenery,
    log: &mut Log,
    thrower: usize,
    item: ItemId,
    aim: Cell,
) -> Result<Harm, Reason> {
    let actor = &mut lineup[thrower];
    let grenade = actor.kit.grenade(tick.rules, item)?;
    let thrown = actor.kit.take(item).ok_or(Reason::ITEM_GONE)?;
    let (by, item, cell) = (actor.who.id, thrown.kind, tick.terrain.landing(actor.pose.cell, aim));
    actor.record(Happening::Threw { item }, log);
    actor.spend(thrown, log);
    if grenade.fuse_ms == Millis(0) || !scenery.has_room_for_a_hazard() {
        return Ok(go_off(tick, lineup, scenery, log, by, (item, cell)));
    }
    leave(Hazard { cell, item, smoke: false, ends: tick.now + grenade.fuse_ms }, by, scenery, log);
    Ok(Harm::default())
}

pub(super) fn go_off(
    tick: &Tick<'_>,
    lineup: &Lineup<'_>,
    scenery: &mut Scenery,
    log: &mut Log,
    by: SoldierId,
    (item, cell): (ItemKind, Cell),
) -> Harm {
    let (rules, mut harm) = (tick.rules, Harm::default());
    let Some(grenade) = rules.grenade(item) else { return harm };
    let seeing = lineup.actors().iter().filter(|other| tick.sees_cell(other, cell, Posture::Stand));
    let mut witnesses: Vec<_> = seeing.map(|other| other.who.team).collect();
    witnesses.sort_unstable();
    witnesses.dedup();
    log.record(None, Happening::Blast { item, cell, witnesses });
    let strength_at = |at: Cell| rules.blast(&tick.terrain, grenade, cell, at);
    if rules.terrain.anything_gives_way() {
        let breach = u32::from(grenade.breach.unwrap_or(grenade.damage));
        for at in tick.terrain.blast_area(cell, grenade.radius) {
            scenery.wear(rules, at, breach * strength_at(at).unwrap_or(0) / 100);
        }
    }
    let has_smoke = grenade.smoke_ms > Millis(0);
    if has_smoke && scenery.has_room_for_a_hazard() {
        leave(
            Hazard { cell, item, smoke: true, ends: tick.now + grenade.smoke_ms },
            by,
            scenery,
            log,
        );
    }
    // Smoke alone is no attack on anybody.
    let Some(dice) = tick.dice.filter(|_| grenade.damage > 0 || !has_smoke) else { return harm };
    for (victim, actor) in lineup.actors().iter().enumerate() {
        if actor.vitals.alive
            && let Some(strength) = strength_at(actor.pose.cell)
        {
            let mut rolls = dice.rolls(Purpose::Blast, by, tick.now, actor.who.id.0);
            let (zone, damage) = (Some(roll_zone(rules, &mut rolls)), grenade.damage);
            harm.blows.push(Blow {
                victim,
                by,
                from: cell,
                impact: Impact::Hit,
                zone,
                damage,
                strength,
            });
        }
    }
    harm
}

fn leave(hazard: Hazard, by: SoldierId, scenery: &mut Scenery, log: &mut Log) {
    scenery.add_hazard(hazard, by);
    log.record(None, Happening::Hazard { hazard });
}
