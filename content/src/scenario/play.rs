//! Plays a scenario's rounds through the planner, as its players' clients would.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::sync::Arc;

use anyhow::Context;
use wego_protocol::{Item, ItemId, Millis, Order, PileId, Reason, Seat, Slot, SoldierId, Team};
use wego_sim::{Battle, PileKind, Planner, ground_under};

use super::{Scenario, ScriptedOrder};
use crate::orders::Pick;
use crate::printable;
use crate::transcript::{Format, Printer, Summary};

pub(super) fn play(
    scenario: &Scenario,
    view: Option<Team>,
    format: Format,
    out: &mut impl Write,
    mut warn: impl FnMut(String),
) -> anyhow::Result<()> {
    let mut printer = Printer::new(out, format, &scenario.setup);
    let mut battle = Battle::new(&scenario.setup)?;
    let viewer = view.map(|team| {
        let member = scenario.setup.soldiers.iter().find(|soldier| soldier.team == team);
        member
            .map(|soldier| soldier.seat)
            .with_context(|| format!("the scenario has no team {team}"))
    });
    let viewer = viewer.transpose()?;
    for (number, script) in (battle.round()..).zip(&scenario.rounds) {
        if battle.outcome().is_some() {
            warn(format!("the battle is over, so round {number} is not played"));
            break;
        }
        printer.note(format_args!("Round {number}"))?;
        script.resigned.iter().for_each(|seat| battle.resign(*seat));
        if !script.changes.arrivals.is_empty() {
            printer.add_soldiers(&script.changes.arrivals);
            battle.pass(Millis(0), &script.changes);
        }
        let is_drop = |it: &ScriptedOrder| matches!(it.command.order, Order::Drop { .. });
        let mut planning =
            Planning { has_drops: script.orders.iter().any(is_drop), ..Planning::default() };
        for scripted in &script.orders {
            let Err(reason) = planning.give(&mut battle, scripted) else { continue };
            if view.is_none_or(|team| battle.team(scripted.seat) == Some(team)) {
                warn(format!(
                    "round {number}: \"{}\" is refused: {reason}",
                    printable(&scripted.text)
                ));
                let refused = Summary::Refused { text: scripted.text.clone(), reason };
                printer.summary(number, Millis(0), Some(scripted.soldier), refused)?;
            }
        }
        let mut plans = Vec::new();
        for (seat, planner) in planning.planners {
            let (nodes, budget) = (planner.search_nodes(), battle.rules().movement.search_nodes);
            if nodes > budget {
                warn(format!(
                    "round {number}: a plan searches {nodes} nodes; a server would refuse more than {budget}"
                ));
            }
            plans.push(battle.check(seat, &planner.plan(), &mut { u32::MAX })?);
        }
        let round = battle.resolve(plans);
        let seen = viewer.and_then(|seat| battle.knowledge(seat));
        match (round.dispatches.iter().find(|dispatch| Some(dispatch.team) == view), seen) {
            (Some(dispatch), Some(after)) => {
                printer.round_as_seen(number, &dispatch.story, &after, round.outcome)?
            }
            _ if view.is_some() => warn(format!("round {number}: that team is no longer there")),
            _ => printer.round(number, &round.facts, round.outcome)?,
        }
    }
    Ok(())
}

#[derive(Default)]
struct Planning {
    planners: BTreeMap<Seat, Planner>,
    /// Items that an earlier order of this round uses up, or takes from a pile.
    used: BTreeSet<(Seat, ItemId)>,
    looted: Vec<(SoldierId, Item)>,
    dropped: Vec<Item>,
    last_heal: BTreeMap<SoldierId, ItemId>,
    /// Whether anybody is told to drop something in this round.
    has_drops: bool,
}

impl Planning {
    fn give(&mut self, battle: &mut Battle, scripted: &ScriptedOrder) -> Result<(), Reason> {
        let mut order = scripted.command.order.clone();
        if let Order::Loot { pile, .. } | Order::Take { pile, .. } = &mut order {
            *pile = self.pile_meant(battle, *pile);
        }
        if let Some(pick) = scripted.command.item {
            self.pick_item(battle, scripted, pick, &mut order);
        }
        let planner = match self.planners.entry(scripted.seat) {
            std::collections::btree_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::btree_map::Entry::Vacant(new) => {
                let knowledge = battle.knowledge(scripted.seat).ok_or(Reason::NOT_SEATED)?;
                new.insert(Planner::new(Arc::new(knowledge)).without_search_budget())
            }
        };
        let given = match scripted.command.numbered {
            true => planner.push_as_given(scripted.soldier, order),
            false => planner.push(scripted.soldier, order),
        };
        given.map_err(|refusal| refusal.reason)
    }

    /// A cell with no container stands for what has been dropped on it, or is about to be.
    fn pile_meant(&self, battle: &Battle, named: PileId) -> PileId {
        let exists = |id: PileId| battle.containers().iter().any(|pile| pile.id == id);
        let ground = ground_under(named).filter(|ground| self.has_drops || exists(*ground));
        ground.filter(|_| !exists(named)).unwrap_or(named)
    }

    /// If no item fits, the order keeps its placeholder id, and the timeline skips it.
    fn pick_item(
        &mut self,
        battle: &mut Battle,
        scripted: &ScriptedOrder,
        pick: Pick,
        order: &mut Order,
    ) {
        let rules = battle.rules().clone();
        let fits =
            |item: &Item| pick.fits(&rules, item) && !self.used.contains(&(scripted.seat, item.id));
        let his = battle
            .soldiers()
            .into_iter()
            .filter(|soldier| soldier.id == scripted.soldier)
            .flat_map(|soldier| soldier.items);
        let looted = self
            .looted
            .iter()
            .filter(|(owner, _)| *owner == scripted.soldier)
            .map(|(_, item)| (Slot::Inventory, item.clone()));
        let mut own = his.chain(looted).filter(|(_, item)| fits(item));
        match order {
            Order::Throw { item, .. } | Order::Medicate { item } | Order::Treat { item, .. } => {
                *item = own.next().map_or(*item, |(_, found)| found.id);
                self.used.insert((scripted.seat, *item));
            }
            Order::Heal { item } => {
                // It may be skipped, so the last medicine can be named again.
                let unused = own.next().map(|(_, found)| found.id);
                *item = unused.or(self.last_heal.get(&scripted.soldier).copied()).unwrap_or(*item);
                self.used.insert((scripted.seat, *item));
                self.last_heal.insert(scripted.soldier, *item);
            }
            Order::Merge { item } => {
                let emptiest = own.map(|(_, boxed)| boxed).min_by_key(|boxed| boxed.cartridges);
                *item = emptiest.map_or(*item, |found| found.id);
                self.used.insert((scripted.seat, *item));
            }
            Order::Drop { item } => {
                let spare = own.min_by_key(|(slot, item)| (item.bound, *slot != Slot::Inventory));
                if let Some((_, found)) = spare {
                    *item = found.id;
                    self.used.insert((scripted.seat, found.id));
                    self.dropped.push(found);
                }
            }
            Order::Stow { item, slot } => {
                // Of several that fit, prefer one that goes into or out of the inventory.
                let crosses = |from: Slot| (from == Slot::Inventory) != (*slot == Slot::Inventory);
                *item = own
                    .filter(|(from, _)| from != slot)
                    .min_by_key(|(from, _)| !crosses(*from))
                    .map_or(*item, |(_, found)| found.id);
            }
            Order::Loot { pile, item } | Order::Take { pile, item } => {
                let inside = battle
                    .containers()
                    .iter()
                    .filter(|known| known.id == *pile)
                    .flat_map(|known| &known.items);
                let untaken = |item: &&Item| {
                    fits(item)
                        && self
                            .looted
                            .iter()
                            .all(|(owner, taken)| (*owner, taken.id) != (scripted.soldier, item.id))
                };
                let is_ground = PileKind::of(*pile, false) == PileKind::Ground;
                let dropped = self.dropped.iter().filter(|it| is_ground && pick.fits(&rules, it));
                if let Some(found) = inside.filter(untaken).chain(dropped).next().cloned() {
                    *item = Some(found.id);
                    self.dropped.retain(|other| other.id != found.id);
                    self.used.remove(&(scripted.seat, found.id));
                    self.looted.push((scripted.soldier, found));
                }
            }
            _ => {}
        }
    }
}
