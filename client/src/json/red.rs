//! Whether a plan can turn a player RED, so that he can be asked first.

use std::collections::BTreeSet;

use wego_protocol::{Cell, ItemId, Order, SeenSoldier, SoldierId, Team};
use wego_sim::{Aim, Knowledge, Planner, Spec, Throwing};

/// Whether attacking him turns the player RED, in a location.
fn is_innocent(knowledge: &Knowledge, seen: &SeenSoldier) -> bool {
    let is_player = knowledge.view().profile(seen.id).is_some_and(|his| his.team != Team::NPCS);
    is_player && !seen.red && knowledge.squad().all(|own| !own.red)
}

/// Who a shot at a cell can be rolled against: whoever is in it, or else its neighbours.
fn exposed_at(knowledge: &Knowledge, cell: Cell) -> Vec<&SeenSoldier> {
    let steps = |seen: &SeenSoldier| knowledge.rules().grid.steps(seen.pose.cell, cell);
    let reach = u32::from(knowledge.enemies().all(|seen| steps(seen) > 0));
    knowledge.enemies().filter(|seen| steps(seen) <= reach).collect()
}

pub(super) fn throwing(knowledge: &Knowledge, item: ItemId, from: Cell) -> Option<Throwing<'_>> {
    let placed = knowledge.view().items.iter().find(|placed| placed.item.id == item)?;
    let Spec::Grenade(grenade) = knowledge.rules().spec(placed.item.kind)? else { return None };
    Some(Throwing::new(knowledge, grenade, from))
}

/// The players in sight who are not RED, and whom an order puts in danger.
pub(super) fn endangered(knowledge: &Knowledge, order: &Order) -> Vec<SoldierId> {
    let exposed = match *order {
        Order::Shoot { target, .. } => {
            let seen = knowledge.enemies().find(|seen| seen.id == target);
            match seen.filter(|_| knowledge.rules().fire.aim == Aim::Cell) {
                Some(seen) => exposed_at(knowledge, seen.pose.cell),
                None => seen.into_iter().collect(),
            }
        }
        Order::ShootCell { cell, .. } => exposed_at(knowledge, cell),
        Order::Throw { item, cell } => {
            let throw = throwing(knowledge, item, cell);
            let is_hurt = |at| throw.is_some_and(|throw| throw.damage(cell, at).is_some());
            knowledge.enemies().filter(|seen| is_hurt(seen.pose.cell)).collect()
        }
        _ => Vec::new(),
    };
    exposed.into_iter().filter(|seen| is_innocent(knowledge, seen)).map(|seen| seen.id).collect()
}

/// What to tell him, if `after` holds a risk that `before` did not.
pub(super) fn warning(before: &Planner, after: &Planner) -> Option<String> {
    let knowledge = after.knowledge();
    let orders = |planner: &Planner| -> Vec<Order> {
        planner.plan().queues.into_iter().flat_map(|queue| queue.orders).collect()
    };
    let victims = |planner: &Planner| -> BTreeSet<SoldierId> {
        orders(planner).iter().flat_map(|order| endangered(knowledge, order)).collect()
    };
    let watches = |planner| {
        orders(planner).iter().any(|it| {
            matches!(it, Order::Watch { .. } | Order::WatchIn { .. } | Order::Engage { .. })
        })
    };
    if let Some(victim) = victims(after).difference(&victims(before)).next() {
        let name = &knowledge.view().profile(*victim)?.name;
        return Some(format!("{name} is not RED, so attacking him turns you RED"));
    }
    (watches(after) && !watches(before) && knowledge.squad().all(|own| !own.red)).then(|| {
        "a watch fires at anyone who moves, and turns you RED if that is a player who is not".into()
    })
}
