//! A soldier's gear as his plan leaves it, with all that he could do with it next.

use wego_protocol::{Item, Millis, Order, Reason, Slot, SoldierId};
use wego_sim::{Budget, Container, Cursor, PileKind, Planner, Rehearsal, Rules, Soldier, Spec};

use super::gear;
use super::order::JsonOrder;
use super::shapes::{Gear, GearAction, GearItem, GearPile, GearUse};

/// A queue's `gear`.
pub(super) fn as_planned(
    planner: &Planner,
    rehearsal: &Rehearsal,
    soldier: SoldierId,
) -> Option<Gear> {
    let (soldier, cursor) = (rehearsal.soldier(soldier)?, planner.cursor(soldier)?);
    let rules = planner.knowledge().rules();
    Some(Inventory { planner, rehearsal, rules, soldier, cursor }.describe())
}

struct Inventory<'a> {
    planner: &'a Planner,
    rehearsal: &'a Rehearsal,
    rules: &'a Rules,
    /// As the plan leaves him.
    soldier: &'a Soldier,
    cursor: &'a Cursor,
}

impl Inventory<'_> {
    fn describe(&self) -> Gear {
        let terrain = self.planner.knowledge().terrain();
        let near = |pile: &&Container| terrain.touch(self.soldier.pose.cell, pile.cell);
        let piles = self.rehearsal.piles.iter().filter(near).map(|pile| self.pile(pile));
        let items = self.soldier.items.iter().map(|(slot, item)| self.carried(item, *slot));
        let (hand, limit) = (self.soldier.hand, self.rules.soldier.inventory);
        Gear { items: items.collect(), hand, limit: limit.into(), piles: piles.collect() }
    }

    fn carried(&self, item: &Item, slot: Slot) -> GearItem {
        let (spec, on_belt) = (self.rules.spec(item.kind), matches!(slot, Slot::Belt(_)));
        let mut actions = Vec::new();
        match spec {
            Some(Spec::Medicine(_)) if on_belt => {
                let mut action = self.action(GearUse::Use, Order::Heal { item: item.id });
                let full = self.planner.knowledge().abilities(self.soldier.id).health;
                action.needless = Some(self.soldier.health >= full);
                actions.push(action);
            }
            Some(Spec::Grenade(_)) if on_belt => {
                let throw = Order::Throw { item: item.id, cell: self.soldier.pose.cell };
                actions.push(self.action(GearUse::Throw, throw));
            }
            _ => {}
        }
        let (merge, stow) =
            (Order::Merge { item: item.id }, |slot| Order::Stow { item: item.id, slot });
        let is_full = item.cartridges >= self.rules.new_item(item.id, item.kind).cartridges;
        if !is_full && self.rehearsal.allows(self.soldier.id, &merge).is_ok() {
            actions.push(self.action(GearUse::Merge, merge));
        }
        if slot != Slot::Inventory {
            actions.push(self.action(GearUse::Pack, stow(Slot::Inventory)));
        } else if let Some(slot) = self.best_slot(item) {
            actions.push(self.action(GearUse::Equip, stow(slot)));
        }
        actions.push(self.action(GearUse::Drop, Order::Drop { item: item.id }));
        GearItem { item: gear::item(self.rules, item, Some(slot)), actions }
    }

    /// A free slot before a taken one, the hand before the back, and a change before more of the same.
    fn best_slot(&self, item: &Item) -> Option<Slot> {
        gear::slots_for(self.rules, item.kind).into_iter().min_by_key(|slot| {
            let held = self.soldier.items.iter().find(|(taken, _)| taken == slot);
            let is_same = held.is_some_and(|(_, held)| held.kind == item.kind);
            (held.is_some(), *slot != Slot::Weapon(self.soldier.hand), is_same)
        })
    }

    fn pile(&self, pile: &Container) -> GearPile {
        let knowledge = self.planner.knowledge();
        let (view, terrain) = (knowledge.view(), knowledge.terrain());
        let mut comrades = view.comrades.iter().filter_map(|comrade| view.soldier(comrade.id));
        // One that the view lacks holds only what the plan drops.
        let is_known = view.pile(pile.id).is_none_or(|seen| {
            seen.open && comrades.any(|comrade| terrain.touch(comrade.pose.cell, pile.cell))
        });
        let take = |item| Order::Take { pile: pile.id, item };
        let lying = |item: &Item| GearItem {
            item: gear::item(self.rules, item, None),
            actions: vec![self.action(GearUse::Take, take(Some(item.id)))],
        };
        let action = match pile.open {
            false => Some(self.action(GearUse::Open, Order::Open { pile: pile.id })),
            true if is_known && pile.items.is_empty() => None,
            true => Some(self.action(GearUse::TakeAll, take(None))),
        };
        let whose = view.profile(SoldierId(pile.id.0)).filter(|_| pile.kind() == PileKind::Corpse);
        GearPile {
            id: pile.id.into(),
            kind: gear::pile_kind(pile.id, pile.corpse),
            name: whose.map(|profile| profile.name.clone()),
            open: pile.open,
            known: is_known,
            actions: Vec::from_iter(action),
            items: pile.items.iter().map(lying).collect(),
        }
    }

    fn action(&self, action: GearUse, order: Order) -> GearAction {
        let (ms, points) = self.cost(&order);
        let allowed = self.rehearsal.allows(self.soldier.id, &order).and(self.affords(ms, points));
        let refused = allowed.err().map(|why| why.to_string());
        GearAction { action, order: JsonOrder(order), ms, points, refused, needless: None }
    }

    /// For one item, and without any turn before it.
    fn cost(&self, order: &Order) -> (Millis, u32) {
        let (times, points) = (&self.rules.timeline, &self.rules.points);
        let (ms, points) = match order {
            Order::Heal { .. } => (times.medicine_ms, points.medicine),
            Order::Throw { .. } => (times.throw_ms, points.throw),
            _ => (times.handle_ms, points.handle),
        };
        (ms, if times.budget == Budget::Points { points } else { 0 })
    }

    fn affords(&self, ms: Millis, points: u32) -> Result<(), Reason> {
        match self.planner.orders(self.soldier.id).next_back() {
            _ if self.planner.knowledge().is_deploying() => Err(Reason::DEPLOYING),
            Some(Order::Watch { .. } | Order::WatchIn { .. } | Order::Exit) => {
                Err(Reason::AFTER_WATCH)
            }
            // What he carries on with from earlier rounds would give way to it.
            None => Ok(()),
            _ if self.cursor.points_left.is_some_and(|left| left < points) => {
                Err(Reason::OUT_OF_POINTS)
            }
            _ if self.cursor.time_left < ms => Err(Reason::OUT_OF_TIME),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::{Value, json};
    use wego_protocol::{Cell, Ground, ItemId, Pose, Seat, Team};
    use wego_sim::{Battle, Grid, Map, Recruit, Setup, Terrain};

    use super::*;

    const ANN: SoldierId = SoldierId(1);

    /// Ann has room for three items in her pack, and stands beside a closed container. Her items
    /// are numbered from 0, and each box holds 10 cartridges.
    fn planner(items: &[&str]) -> Planner {
        let mut ruleset: wego_sim::Ruleset =
            toml::from_str(include_str!("../../../config/rulesets/timeline.toml")).unwrap();
        ruleset.soldier.inventory = 3;
        let catalog = toml::from_str(include_str!("../../../config/items.toml")).unwrap();
        let rules = Arc::new(Rules::new(ruleset, catalog).unwrap());
        let terrain = Terrain::new(Grid::Square, 4, 1, vec![Ground::Free; 4]).unwrap();
        let map = Arc::new(Map::new("lane", terrain, true, &[]));
        let mut setup = Setup::new(rules.clone(), map, 1.into());
        setup.add_container(Cell::new(1, 0), &[rules.kind("vest").unwrap()]);
        let mut ann = Recruit::new(ANN, "Ann", (Team(1), Seat(1)), Pose::default());
        ann.items = items.iter().map(|name| rules.kind(name).unwrap()).collect();
        for (number, (_, item)) in (0..).zip(&mut setup.enlist(ann).items) {
            (item.id, item.cartridges) = (ItemId(number), item.cartridges.min(10));
        }
        Planner::new(Arc::new(Battle::new(&setup).unwrap().knowledge(Seat(1)).unwrap()))
    }

    fn shown(planner: &Planner) -> Value {
        json!(as_planned(planner, &planner.rehearsal(), ANN))
    }

    fn offer(planner: &Planner, item: &str, name: &str) -> Option<Value> {
        let gear = shown(planner);
        let item = gear["items"].as_array()?.iter().find(|each| each["id"] == item)?;
        item["actions"].as_array()?.iter().find(|each| each["action"] == name).cloned()
    }

    #[test]
    fn merging_two_boxes_makes_room_in_a_full_pack() {
        let mut planner = planner(&["rifle-rounds", "rifle-rounds", "pistol-rounds", "helmet"]);
        assert_eq!(offer(&planner, "3", "pack").unwrap()["refused"], "the inventory is full");
        assert_eq!(offer(&planner, "2", "merge"), None);
        let merge = offer(&planner, "0", "merge").unwrap();
        assert_eq!(merge["order"], json!({ "order": "merge", "item": "0" }));

        planner.push(ANN, Order::Merge { item: ItemId(0) }).unwrap();
        assert_eq!(shown(&planner)["items"][1]["cartridges"], 20);
        assert_eq!(offer(&planner, "1", "merge"), None);
        assert_eq!(offer(&planner, "3", "pack").unwrap()["refused"], Value::Null);
    }

    #[test]
    fn an_item_is_equipped_to_a_free_slot_or_else_the_hand_or_in_place_of_another_kind() {
        let mut planner =
            planner(&["rifle", "pistol", "carbine", "medkit", "grenade", "medkit", "medkit"]);
        let slot = |planner: &Planner, item| {
            offer(planner, item, "equip").unwrap()["order"]["slot"].take()
        };
        assert_eq!(slot(&planner, "6"), json!({ "belt": 1 }));
        planner.push(ANN, Order::Switch).unwrap();
        assert_eq!(slot(&planner, "2"), json!({ "weapon": 1 }));
        planner.push(ANN, Order::Drop { item: ItemId(0) }).unwrap();
        assert_eq!(slot(&planner, "2"), json!({ "weapon": 0 }));
    }

    #[test]
    fn a_container_that_the_plan_opens_can_be_emptied_unseen_and_is_left_behind_by_a_move() {
        let mut planner = planner(&[]);
        let pile = |planner: &Planner| shown(planner)["piles"][0].clone();
        assert_eq!(pile(&planner)["actions"][0]["action"], "open");
        planner.push(ANN, Order::Open { pile: wego_sim::container_id(Cell::new(1, 0)) }).unwrap();
        let opened = pile(&planner);
        assert_eq!((&opened["known"], &opened["items"]), (&json!(false), &json!([])));
        assert_eq!(opened["actions"][0]["action"], "take_all");
        planner.go(ANN, wego_protocol::Gait::Run, Cell::new(3, 0)).unwrap();
        assert_eq!(pile(&planner), Value::Null);
    }

    #[test]
    fn a_released_server_is_given_only_orders_that_it_knows() {
        let medicate = Order::Medicate { item: ItemId(1) };
        let [old, new] = [false, true].map(|knows| gear::improved(medicate.clone(), knows));
        assert_eq!((&old, &new), (&medicate, &Order::Heal { item: ItemId(1) }));
        assert_eq!(json!(JsonOrder(new)), json!(JsonOrder(old)));
    }
}
