//! A plan and its forecast, as JSON.

use wego_protocol::{Gait, Millis, Order, Pose, Reason, SoldierId};
use wego_sim::{Budget, Container, Forecast, Planner, Rehearsal, Soldier};

use super::describe::weapon;
use super::inventory;
use super::order::JsonOrder;
use super::shapes::{Action, Carried, Queue, Wait};
use super::written::Written;

/// The state's `plan`, as it was last written. Most changes leave most of its queues as they were.
#[derive(Default)]
pub(super) struct Queues {
    each: Vec<(Basis, Written<Queue>)>,
    piles: Vec<Container>,
}

/// With the side's knowledge and the piles, it is all that a soldier's queue follows from.
#[derive(PartialEq)]
struct Basis {
    orders: Vec<Order>,
    forecast: Forecast,
    afterwards: Soldier,
}

impl Queues {
    /// One for each soldier of the squad. The planner must know the same as the last one did.
    pub(super) fn update(&mut self, planner: &Planner) -> Vec<Written<Queue>> {
        let (rehearsal, mut old) = (planner.rehearsal(), std::mem::take(&mut self.each));
        old.retain(|_| self.piles == rehearsal.piles);
        let write = |soldier: SoldierId| {
            let basis = Basis {
                orders: planner.orders(soldier).cloned().collect(),
                forecast: planner.forecast(soldier)?.clone(),
                afterwards: rehearsal.soldier(soldier)?.clone(),
            };
            let written = match old.iter().find(|(old, _)| *old == basis) {
                Some((_, written)) => written.clone(),
                None => Written::new(&queue(planner, &basis.forecast, &rehearsal)?),
            };
            Some((basis, written))
        };
        self.each = planner.knowledge().squad().map(|seen| seen.id).filter_map(write).collect();
        self.piles = rehearsal.piles;
        self.each.iter().map(|(_, written)| written.clone()).collect()
    }
}

fn queue(planner: &Planner, forecast: &Forecast, rehearsal: &Rehearsal) -> Option<Queue> {
    let (soldier, cursor) = (forecast.soldier, forecast.cursor);
    let waits = forecast.waits.iter();
    Some(Queue {
        soldier: soldier.into(),
        end: forecast.end,
        points_left: cursor.points_left,
        pose: cursor.pose,
        cartridges: cursor.cartridges,
        weapon: cursor.weapon.and_then(|kind| weapon(planner.knowledge().rules(), kind)),
        actions: actions(planner, forecast),
        carried: carried(planner, forecast),
        steps: forecast.steps.iter().map(|(cell, _)| *cell).collect(),
        waits: waits.map(|it| Wait { cell: it.cell, start: it.start, end: it.end }).collect(),
        gear: inventory::as_planned(planner, rehearsal, soldier)?,
    })
}

/// Each order with what it really takes, which for a move is the steps that he gets to make.
fn actions(planner: &Planner, forecast: &Forecast) -> Vec<Action> {
    let (soldier, rules) = (forecast.soldier, planner.knowledge().rules());
    let (mut start, mut before) = (Millis(0), start_pose(planner, soldier));
    let action = |(index, order): (usize, &Order)| {
        let foreseen = forecast.actions.iter().find(|action| usize::from(action.order) == index);
        let carries_on = matches!(order, Order::Move { long: true, .. });
        // An order with no forecast is past the last point, unless it carries on next round.
        let skipped = foreseen
            .map_or((!carries_on).then_some(Reason::OUT_OF_POINTS), |action| action.skipped);
        let last_step = forecast.steps.last().filter(|_| carries_on).map(|(_, end)| *end);
        let end = foreseen.map(|action| action.end).or(last_step).unwrap_or(start).max(start);
        let pose = foreseen.map_or(forecast.cursor.pose, |action| action.pose);
        let steps =
            forecast.steps.iter().filter(|(_, at)| start < *at && *at <= end).count() as u32;
        let points = match order {
            Order::Move { .. } if rules.timeline.budget == Budget::Points => {
                let rising = u32::from(pose.posture != before.posture) * rules.points.posture;
                rising + steps * rules.steps.of(pose.posture).points
            }
            _ if skipped == Some(Reason::OUT_OF_POINTS) && end == start => 0,
            _ => foreseen.map_or(0, |action| action.points),
        };
        let (order, route) = (JsonOrder(order.clone()), planner.route(soldier, index));
        let skipped = skipped.map(|why| why.to_string());
        let action = Action { order, start, end, points, pose, route, steps, skipped };
        (start, before) = (end, pose);
        action
    };
    planner.orders(soldier).enumerate().map(action).collect()
}

fn start_pose(planner: &Planner, soldier: SoldierId) -> Pose {
    planner.knowledge().view().soldier(soldier).map(|seen| seen.pose).unwrap_or_default()
}

/// The route and the watch that he carries on with, as long as he has no new order.
fn carried(planner: &Planner, forecast: &Forecast) -> Option<Carried> {
    let soldier = forecast.soldier;
    let standing = &planner.knowledge().view().comrade(soldier)?.standing;
    if *standing == Default::default() || planner.orders(soldier).next().is_some() {
        return None;
    }
    let gait: Option<Gait> = standing.route.as_ref().map(|route| route.gait);
    let route = standing.route.clone().and_then(|route| {
        let (mut alone, gait, waypoints) = (planner.clone(), route.gait, route.waypoints);
        alone.push(soldier, Order::Move { gait, long: true, given: 0, waypoints }).ok()?;
        alone.route(soldier, 0)
    });
    let (route, steps) = (route.unwrap_or_default(), forecast.steps.len());
    Some(Carried { route, steps, gait, watch: standing.watch })
}
