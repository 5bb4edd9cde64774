//! Turns what a player points at into orders.

use wego_protocol::{
    Cell, FireMode, Gait, Ground, ItemId, Order, Pose, Reason, Refusal, Slot, SoldierId,
};
use wego_sim::{Happening, Planner, Spec};

use super::routes::run_next_to;
use super::{deploying, gear};
use crate::Battle;

/// Calls `give` for every part, even after a refusal, and returns the first refusal.
pub(super) fn for_each<T>(
    parts: impl IntoIterator<Item = T>,
    give: impl FnMut(T) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let outcomes: Vec<_> = parts.into_iter().map(give).collect();
    outcomes.into_iter().collect()
}

pub(super) fn give(
    planner: &mut Planner,
    soldiers: &[SoldierId],
    order: &Order,
) -> Result<(), Refusal> {
    for_each(soldiers, |soldier| match planner.knowledge().is_deploying() {
        true => deploying::give(planner, *soldier, order),
        false => planner.push(*soldier, order.clone()),
    })
}

/// Where his next order starts. A first one ends the route that he was carrying on with.
pub(super) fn pose_at_cursor(planner: &Planner, soldier: SoldierId) -> Result<Pose, Reason> {
    let pose = planner.cursor(soldier).ok_or(Reason::NOT_YOURS)?.pose;
    let start = planner.knowledge().view().soldier(soldier).map_or(pose, |seen| seen.pose);
    Ok(if planner.orders(soldier).next().is_some() { pose } else { start })
}

/// Ends the route and the watch that he carries on with, by a turn that takes no time.
pub(super) fn halt(planner: &mut Planner, soldier: SoldierId) -> Result<(), Refusal> {
    let facing = pose_at_cursor(planner, soldier)?.facing;
    let comrade = planner.knowledge().view().comrade(soldier);
    if comrade.is_some_and(|his| his.standing != Default::default())
        && planner.orders(soldier).next().is_none()
    {
        planner.push(soldier, Order::Turn { facing })?;
    }
    Ok(())
}

pub(super) fn face(planner: &mut Planner, soldier: SoldierId, cell: Cell) -> Result<(), Refusal> {
    let pose = pose_at_cursor(planner, soldier)?;
    let facing = planner.knowledge().rules().grid.facing_towards(pose.cell, cell, pose.facing);
    give(planner, &[soldier], &Order::Turn { facing })
}

/// Does what fits a cell: shoots or treats who is on it, loots it, opens or closes it, leaves by it,
/// runs to it or looks at it.
/// In the world, someone who is not RED is not shot for standing on a pile or an exit.
pub(super) fn interact(
    planner: &mut Planner,
    (soldier, cell): (SoldierId, Cell),
    mode: FireMode,
    battle: &Battle,
) -> Result<(), Refusal> {
    let knowledge = planner.knowledge();
    if knowledge.is_deploying() {
        return deploying::go(planner, &[soldier], cell);
    }
    let piles: Vec<_> =
        knowledge.view().piles.iter().filter(|pile| pile.cell == cell).copied().collect();
    let (is_exit, is_free) =
        (knowledge.landmarks().exit(cell).is_some(), knowledge.terrain().is_free(cell));
    let has_another_use = battle.briefing().location && (is_exit || !piles.is_empty());
    let there = knowledge.enemies().find(|seen| seen.pose.cell == cell);
    let target = there.filter(|seen| seen.red || !has_another_use).map(|seen| seen.id);
    let mut done = planner.clone();
    if let Some(target) = target {
        done.push(soldier, Order::Shoot { target, mode })?;
    } else if let Some(target) = patient_on(planner, soldier, cell)
        && let Some(item) = medicine_of(planner, soldier)
    {
        done = run_next_to(done, soldier, cell)?;
        done.push(soldier, Order::Treat { item, target })?;
    } else if !piles.is_empty() {
        done = run_next_to(done, soldier, cell)?;
        for pile in piles {
            if !pile.open {
                done.push(soldier, Order::Open { pile: pile.id })?;
            }
            let loot = Order::Loot { pile: pile.id, item: None };
            done.push(soldier, gear::improved(loot, battle.has_gear_orders()))?;
        }
    } else if knowledge.terrain().is_door(cell) {
        done = run_next_to(done, soldier, cell)?;
        let open = !open_after_the_plan(&done, cell).unwrap_or(is_free);
        done.push(soldier, Order::Door { cell, open })?;
    } else if is_exit {
        leave_by(&mut done, soldier, cell)?;
    } else if is_free {
        done.go(soldier, Gait::Run, cell)?;
    } else {
        face(&mut done, soldier, cell)?;
    }
    *planner = done;
    Ok(())
}

/// `None` if the plan does not move that door.
fn open_after_the_plan(planner: &Planner, door: Cell) -> Option<bool> {
    planner.rehearsal().facts.iter().rev().find_map(|fact| match fact.what {
        Happening::TerrainChanged { fixture } if fixture.cell == door => {
            Some(fixture.ground == Ground::Free)
        }
        _ => None,
    })
}

/// The wounded comrade who is on a cell, if the rules have first aid.
fn patient_on(planner: &Planner, medic: SoldierId, cell: Cell) -> Option<SoldierId> {
    let knowledge = planner.knowledge();
    let view = knowledge.view();
    let mut comrades = view.comrades.iter().filter_map(|comrade| view.soldier(comrade.id));
    let there =
        comrades.find(|seen| seen.pose.cell == cell && seen.id != medic && seen.health > 0)?;
    let is_hurt = there.health < knowledge.abilities(there.id).health;
    (knowledge.rules().soldier.first_aid && is_hurt).then_some(there.id)
}

/// The first that his plan leaves on his belt.
fn medicine_of(planner: &Planner, soldier: SoldierId) -> Option<ItemId> {
    let (rehearsal, rules) = (planner.rehearsal(), planner.knowledge().rules());
    let mut belt =
        rehearsal.soldier(soldier)?.items.iter().filter(|(slot, _)| matches!(slot, Slot::Belt(_)));
    belt.find(|(_, item)| matches!(rules.spec(item.kind), Some(Spec::Medicine(_))))
        .map(|(_, item)| item.id)
}

/// Runs to an exit and takes it, whoever or whatever is on it.
pub(super) fn leave_by(
    planner: &mut Planner,
    soldier: SoldierId,
    cell: Cell,
) -> Result<(), Refusal> {
    planner.knowledge().landmarks().exit(cell).ok_or(Reason::NO_EXIT)?;
    let mut done = planner.clone();
    done.go(soldier, Gait::Run, cell)?;
    done.push(soldier, Order::Exit)?;
    *planner = done;
    Ok(())
}

/// Goes next to a cell, and opens what lies there, so that he can choose what to take.
pub(super) fn search(planner: &mut Planner, soldier: SoldierId, cell: Cell) -> Result<(), Refusal> {
    let piles = planner.knowledge().view().piles.iter();
    let there: Vec<_> = piles.filter(|pile| pile.cell == cell).map(|pile| pile.id).collect();
    let mut done = run_next_to(planner.clone(), soldier, cell)?;
    there.into_iter().try_for_each(|pile| done.push(soldier, Order::Open { pile }))?;
    *planner = done;
    Ok(())
}
