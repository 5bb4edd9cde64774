//! Shots as they land: whom they are rolled against, and how the rolls go.

use wego_protocol::{Cell, FireMode, Impact, Pose, Reason};

use super::wounds::{self, Blow, Harm, Shock, roll_zone};
use super::{Lineup, Occupancy, RedMarks, Schedule, Tick, blasts};
use crate::Happening;
use crate::dice::Purpose;
use crate::log::Log;
use crate::orders::{Shoot, Target};
use crate::rules::chance;
use crate::scenery::Scenery;
use crate::soldiers::{Activity, Actor, Vigil};

/// Fuses that burn down go first, and then each soldier's shot or throw.
pub(super) fn land_shots(
    tick: &Tick<'_>,
    lineup: &mut Lineup<'_>,
    cells: &mut Occupancy<'_>,
    schedule: &mut Schedule,
    red: &mut RedMarks,
    scenery: &mut Scenery,
    log: &mut Log,
) {
    let mut inflict =
        |Harm { blows, shock }, lineup: &mut Lineup<'_>, schedule: &mut Schedule, log: &mut Log| {
            for blow in blows {
                red.judge(tick, lineup, &blow);
                schedule.wake(blow.victim);
                wounds::strike(tick.rules, &mut lineup[blow.victim], &blow, log);
            }
            if let Some((victim, shock)) = shock {
                wounds::shake(tick.rules, &mut lineup[victim], victim, shock, cells, log);
            }
        };
    if scenery.next_due().is_some_and(|due| due <= tick.now) {
        for (hazard, by) in scenery.take_hazards(|hazard| hazard.ends <= tick.now) {
            if !hazard.smoke {
                log.record(None, Happening::FuseBurnt { item: hazard.item, by });
                let harm =
                    blasts::go_off(tick, lineup, scenery, log, by, (hazard.item, hazard.cell));
                inflict(harm, lineup, schedule, log);
            }
        }
    }
    schedule.each_active(|schedule, soldier| {
        let activity = *lineup[soldier].activity;
        let harm = match activity {
            Activity::Aiming { target, mode, lands } if lands == tick.now => {
                shoot(tick, lineup, scenery, log, soldier, (target, mode), false)
            }
            Activity::Watching { shot: Some((id, lands)), vigil } if lands == tick.now => {
                shoot(tick, lineup, scenery, log, soldier, (Target::Soldier(id), vigil.mode), true)
            }
            Activity::Throwing { item, cell, lands } if lands == tick.now => {
                blasts::throw(tick, lineup, scenery, log, soldier, item, cell)
            }
            _ => return,
        };
        let outcome = harm.map(|harm| inflict(harm, lineup, schedule, log));
        let actor = &mut lineup[soldier];
        if outcome.is_err() || watch_on(tick, actor, activity).is_none() {
            actor.close_order(outcome, log);
        }
    });
}

/// Keeps a watcher watching who has just fired, if he has another shot and the points for it.
fn watch_on(tick: &Tick<'_>, actor: &mut Actor<'_>, was: Activity) -> Option<()> {
    let Activity::Watching { vigil: vigil @ Vigil { shots_left: 2.., .. }, .. } = was else {
        return None;
    };
    let cost = Shoot::cost_in(actor.kit.can_fire(tick.rules, vigil.mode).ok()?.1, tick.rules);
    actor.agenda.affords(cost.points).then(|| actor.agenda.pay(cost.points))?;
    let vigil = Vigil { shots_left: vigil.shots_left - 1, earliest: tick.now + cost.time, ..vigil };
    *actor.activity = Activity::Watching { shot: None, vigil };
    Some(())
}

fn shoot(
    tick: &Tick<'_>,
    lineup: &mut Lineup<'_>,
    scenery: &mut Scenery,
    log: &mut Log,
    shooter: usize,
    (target, mode): (Target, FireMode),
    overwatch: bool,
) -> Result<Harm, Reason> {
    let rules = tick.rules;
    let (cell, target, victim) = match target {
        Target::Soldier(id) => {
            let victim = lineup.find(id).ok_or(Reason::TARGET_LOST)?;
            (lineup[victim].pose.cell, Some(id), Some(victim))
        }
        Target::Cell(cell) => (cell, None, exposed_at(tick, lineup, shooter, cell)),
    };
    let actor = &mut lineup[shooter];
    let (by, own) = (actor.who.id, *actor.pose);
    let (weapon, spec) = actor.kit.can_fire(rules, mode)?;
    let kind = actor.kit.in_hand().ok_or(Reason::NO_WEAPON)?.kind;
    actor.kit.fire(spec);
    actor.record(Happening::Shot { weapon: kind, mode, overwatch, cell, target }, log);

    let breach = u32::from(weapon.breach.unwrap_or(weapon.damage));
    if rules.terrain.anything_gives_way()
        && tick.terrain.has_line(own, Pose { cell, ..Pose::default() })
    {
        scenery.wear(rules, cell, breach * u32::from(weapon.rolls(spec)));
    }
    let victim = victim.filter(|it| weapon.reaches(rules.grid, own.cell, lineup[*it].pose.cell));
    let (Some(dice), Some(victim)) = (tick.dice, victim) else { return Ok(Harm::default()) };
    let (his, stats) = (*lineup[victim].pose, lineup[victim].abilities.stats);
    let share = if his.cell == cell { 100 } else { rules.fire.stray };
    let on_target = chance::to_hit(rules, &tick.terrain, (weapon, spec), own, his) * share / 100;
    let roll = |cartridge: u16| {
        let mut rolls = dice.rolls(Purpose::Shot, by, tick.now, cartridge.into());
        let impact = if !rolls.passes(on_target) {
            Impact::Miss
        } else if rolls.passes(chance::to_dodge(rules, stats, his.posture)) {
            Impact::Dodge
        } else if rolls.passes(spec.critical * 100) {
            Impact::Critical
        } else {
            Impact::Hit
        };
        let zone = impact.is_hit().then(|| roll_zone(rules, &mut rolls));
        let strength = if impact == Impact::Critical { rules.fire.critical_damage } else { 100 };
        Blow { victim, by, from: own.cell, impact, zone, damage: weapon.damage, strength }
    };
    let blows: Vec<Blow> = (0..weapon.rolls(spec)).map(roll).collect();
    // Damage to the cover of one whom he does not see would give that one away.
    let sees = || rules.sees_within(lineup[shooter].abilities.sight, &tick.terrain, own, his);
    if rules.terrain.anything_gives_way()
        && (target.is_some() || his.cell == cell && sees())
        && let (_, Some(cover)) = tick.terrain.cover_and_cell(own.cell, his.cell)
    {
        let misses = blows.iter().filter(|blow| blow.impact == Impact::Miss).count();
        scenery.wear(rules, cover, breach * misses as u32);
    }
    let shock = match mode {
        _ if !blows.iter().any(|blow| blow.impact.is_hit()) => None,
        _ if overwatch => Some((victim, Shock::Pinned)),
        FireMode::Aimed => Some((victim, Shock::Staggered)),
        _ => None,
    };
    Ok(Harm { blows, shock })
}

/// Whom a shot at a cell is rolled against: its occupant, or else a neighbour.
fn exposed_at(tick: &Tick<'_>, lineup: &Lineup<'_>, shooter: usize, cell: Cell) -> Option<usize> {
    let own = *lineup[shooter].pose;
    let living = || lineup.all().filter(|other| *other != shooter && lineup[*other].vitals.alive);
    let steps = |other: &usize| tick.rules.grid.steps(lineup[*other].pose.cell, cell);
    let in_line = |other: &usize| tick.terrain.has_line(own, *lineup[*other].pose);
    match living().find(|other| steps(other) == 0) {
        Some(occupant) => Some(occupant).filter(in_line),
        None => living().filter(|other| steps(other) == 1).find(in_line),
    }
}
