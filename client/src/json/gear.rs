//! Items, and the piles that they lie in, as JSON.

use std::collections::BTreeMap;

use serde_json::json;
use wego_protocol::{
    Cell, Item, ItemKind, Order, Pile, PileId, Place, PlacedItem, Slot, SoldierId,
};
use wego_sim::{Knowledge, PileKind, Rules, Spec};

use super::describe::kind_name;
use super::shapes::{self, ItemClass};

/// What people call a kind of item.
pub(super) fn title(rules: &Rules, kind: ItemKind) -> String {
    rules.title(kind).unwrap_or_else(|| "Unknown item".to_owned())
}

/// Every kind of item, by name: its title, its class, and the keys that its file gives it.
pub(super) fn catalog(rules: &Rules) -> BTreeMap<String, shapes::ItemKind> {
    let describe = |kind: ItemKind| {
        let mut entry = match rules.spec(kind)? {
            // A weapon may spell its ammunition's name in another case.
            Spec::Weapon(weapon) => {
                let mut entry = json!(weapon);
                let calibre = rules.kind(&weapon.ammunition).and_then(|kind| rules.name(kind));
                entry["ammunition"] = calibre.into();
                entry
            }
            Spec::Ammunition(boxed) => json!(boxed),
            Spec::Armor(armor) => json!(armor),
            Spec::Grenade(grenade) => json!(grenade),
            Spec::Medicine(medicine) => json!(medicine),
            _ => json!({}),
        };
        let numbers = std::mem::take(entry.as_object_mut()?);
        let (title, class) = (title(rules, kind), class(rules, kind));
        Some((kind_name(rules, kind)?, shapes::ItemKind { title, class, numbers }))
    };
    (0..=u16::MAX).map(ItemKind).map_while(describe).collect()
}

/// Has looting merge ammunition, and medicine wait for a wound, if the server can.
pub(super) fn improved(order: Order, has_gear_orders: bool) -> Order {
    match order {
        Order::Loot { pile, item } if has_gear_orders => Order::Take { pile, item },
        Order::Medicate { item } if has_gear_orders => Order::Heal { item },
        other => other,
    }
}

/// An [`improved`] order by the name that it was given under.
pub(super) fn as_released(order: &Order) -> Order {
    match *order {
        Order::Take { pile, item } => Order::Loot { pile, item },
        Order::Heal { item } => Order::Medicate { item },
        _ => order.clone(),
    }
}

/// Those of `items` that a soldier carries.
pub(super) fn carried(
    rules: &Rules,
    items: &[PlacedItem],
    soldier: SoldierId,
) -> Vec<shapes::Item> {
    let his = items.iter().filter_map(|placed| match placed.place {
        Place::Soldier(holder, slot) if holder == soldier => {
            Some(item(rules, &placed.item, Some(slot)))
        }
        _ => None,
    });
    his.collect()
}

pub(super) fn piles(knowledge: &Knowledge) -> Vec<shapes::Pile> {
    let view = knowledge.view();
    let describe = |&Pile { id, cell, corpse, open }: &Pile| {
        let inside = view.items.iter().filter(|placed| placed.place == Place::Pile(id));
        let items = inside.map(|placed| item(knowledge.rules(), &placed.item, None)).collect();
        shapes::Pile { items, ..empty_pile(id, cell, corpse, open) }
    };
    view.piles.iter().map(describe).collect()
}

pub(super) fn empty_pile(id: PileId, cell: Cell, corpse: bool, open: bool) -> shapes::Pile {
    shapes::Pile {
        id: id.into(),
        cell,
        kind: pile_kind(id, corpse),
        corpse,
        open,
        items: Vec::new(),
    }
}

pub(super) fn pile_kind(id: PileId, corpse: bool) -> shapes::PileKind {
    match PileKind::of(id, corpse) {
        PileKind::Corpse => shapes::PileKind::Corpse,
        PileKind::Ground => shapes::PileKind::Ground,
        _ => shapes::PileKind::Container,
    }
}

pub(super) fn item(rules: &Rules, item: &Item, slot: Option<Slot>) -> shapes::Item {
    shapes::Item {
        id: item.id.into(),
        kind: kind_name(rules, item.kind),
        class: class(rules, item.kind),
        slot,
        fits: slots_for(rules, item.kind),
        cartridges: item.cartridges,
        durability: item.durability,
        bound: item.bound,
        reference: item.reference.clone(),
    }
}

/// The slots in which a kind of item is ready for use.
pub(super) fn slots_for(rules: &Rules, kind: ItemKind) -> Vec<Slot> {
    match rules.spec(kind) {
        Some(Spec::Weapon(_)) => (0..2).map(Slot::Weapon).collect(),
        Some(Spec::Armor(armor)) => vec![Slot::Armor(armor.zone)],
        Some(Spec::Grenade(_) | Spec::Medicine(_)) => (0..3).map(Slot::Belt).collect(),
        _ => Vec::new(),
    }
}

fn class(rules: &Rules, kind: ItemKind) -> ItemClass {
    match rules.spec(kind) {
        Some(Spec::Weapon(_)) => ItemClass::Weapon,
        Some(Spec::Armor(_)) => ItemClass::Armor,
        Some(Spec::Grenade(_)) => ItemClass::Grenade,
        Some(Spec::Medicine(_)) => ItemClass::Medicine,
        Some(Spec::Ammunition(_)) => ItemClass::Ammunition,
        _ => ItemClass::Other,
    }
}
