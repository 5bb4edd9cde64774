//! A move: a route that is laid when it is planned, and taken one step at a time.
//!
//! A step costs its [`Pace`]. Who gets a contested cell is the timeline's business. A move is never
//! durable: after a crash a traveller may stand a few cells back.

use wego_protocol::{Cell, Gait, Millis, Pose, Posture, Reason};

use super::{ChangePosture, Cost, PlanCursor, Swing, engage};
use crate::Rules;
use crate::geometry::Search;
use crate::knowledge::Known;
use crate::rules::Pace;
use crate::soldiers::{Activity, NextStep, Route};
use crate::systems::timeline::Performer;

/// The posture in which a soldier sets off, and what it costs him to get into it.
pub(crate) fn setting_off(rules: &Rules, posture: Posture, gait: Gait) -> (Posture, Cost) {
    if gait == Gait::Run && posture == Posture::Crouch && rules.movement.stand_to_run {
        (Posture::Stand, ChangePosture::cost_under(rules))
    } else {
        (posture, Cost::FREE)
    }
}

/// Lays `route` through the waypoints, and moves the cursor to its end. Returns its price in points.
pub(crate) fn plan(
    route: &mut Route,
    waypoints: &[Cell],
    cursor: &mut PlanCursor,
    known: Known<'_>,
    nodes: &mut u32,
) -> Result<u32, Reason> {
    waypoints.iter().try_for_each(|cell| known.check_on_map(*cell))?;
    if waypoints.is_empty() {
        return Err(Reason::MALFORMED);
    }
    cursor.admits_move(waypoints.len(), route.is_long())?;
    let (posture, rising) = setting_off(known.rules, cursor.pose().posture, route.gait());
    let pace = Pace::new(known.rules, posture, route.gait(), cursor.abilities());
    route.lay(&Search::new(known.rules, known.terrain, pace), cursor.pose(), waypoints, nodes)?;
    cursor.count_move(waypoints.len(), route);
    let Some(last) = route.steps().back() else { return Ok(0) };
    cursor.set_pose(Pose { cell: last.cell, facing: last.facing, posture });
    let doors = route.steps().iter().filter(|step| known.terrain.is_closed_door(step.cell)).count();
    let opening = Swing::cost_under(known.rules).points * doors as u32;
    Ok(rising.points + opening + pace.points * route.steps().len() as u32)
}

/// Starts on the next step of his route: he fights, stands up, turns, opens a door, or is about to
/// step.
pub(crate) fn start(gait: Gait, soldier: &mut Performer<'_, '_>) -> Result<(), Reason> {
    let (rules, pose) = (soldier.rules(), soldier.pose());
    let (posture, rising) = setting_off(rules, pose.posture, gait);
    let pace = Pace::new(rules, posture, gait, soldier.actor().abilities);
    let Some(next) = soldier.route_from_here(pace)?.steps().front().copied() else {
        soldier.close_order(Ok(()));
        return Ok(());
    };

    if engage::stop_to_fight(soldier).is_some() {
        return Ok(());
    }
    let step = Cost { time: pace.time(next.facing), points: pace.points };
    if posture != pose.posture {
        let time = rising.time + rules.turn_time(pose.facing, next.facing) + step.time;
        soldier.affords(Cost { time, points: rising.points + step.points })?;
        soldier.pay(rising);
        let (order, end) = (ChangePosture(posture).into(), soldier.now() + rising.time);
        soldier.set_activity(Activity::Busy { order, end });
    } else if soldier.turn_for(next.facing, step)? {
        if soldier.faces_a_closed_door(next.facing) {
            let opening = Swing::cost_under(rules);
            soldier.affords(Cost {
                time: opening.time + step.time,
                points: opening.points + step.points,
            })?;
            soldier.interject(Swing { cell: next.cell, open: true }.into(), opening);
            return Ok(());
        }
        soldier.check_for_obstacles(next.facing, next.cell)?;
        soldier.set_activity(Activity::AboutToStep(NextStep {
            cell: next.cell,
            time: step.time,
            points: step.points,
            next_look: soldier.now(),
            waited: Millis(0),
            held: None,
        }));
    }
    Ok(())
}
