//! A plan played out in full, for showing it before it is sent.

use std::sync::Arc;

use wego_protocol::{Cell, Item, ItemId, Order, PileId, Place, PlacedItem, Reason, SoldierId};

use crate::field::Field;
use crate::soldiers::Loadout;
use crate::{Container, Fact, Knowledge, Rules, Soldier, ground_pile_id};

/// The round as it goes if nobody but this player's squad does anything, and no shot hits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rehearsal {
    /// In order of time.
    pub facts: Vec<Fact>,
    /// What the squad carries afterwards.
    pub items: Vec<PlacedItem>,
    /// The piles that the side knows of afterwards, with what it knows them to hold. Sorted by id.
    pub piles: Vec<Container>,
    squad: Vec<Soldier>,
    rules: Arc<Rules>,
}

pub(super) fn read(knowledge: &Knowledge, field: &mut Field) -> Rehearsal {
    let actors = field.soldiers.by_id();
    let own = actors.iter().filter(|actor| actor.who.seat == knowledge.seat());
    let squad: Vec<Soldier> = own.map(|actor| actor.to_soldier()).collect();
    let items = squad.iter().flat_map(|soldier| {
        let place = |slot| Place::Soldier(soldier.id, slot);
        let carried = soldier.items.iter().cloned();
        carried.map(move |(slot, item)| PlacedItem { item, place: place(slot) })
    });
    Rehearsal {
        facts: field.log.facts().to_vec(),
        items: items.collect(),
        piles: field.objects.containers().to_vec(),
        squad,
        rules: knowledge.shared_rules(),
    }
}

impl Rehearsal {
    /// One of the squad, as he is afterwards.
    pub fn soldier(&self, id: SoldierId) -> Option<&Soldier> {
        self.squad.iter().find(|soldier| soldier.id == id)
    }

    /// Whether what he then has would let him carry out one more order about an item. Time, points,
    /// range and health are not looked at.
    pub fn allows(&self, soldier: SoldierId, order: &Order) -> Result<(), Reason> {
        let (soldier, rules) = (self.soldier(soldier).ok_or(Reason::NOT_YOURS)?, &*self.rules);
        let mut loadout = Loadout::new(soldier.items.iter().cloned(), soldier.hand);
        let kit = loadout.kit();
        match *order {
            Order::Stow { item, slot } => kit.can_stow(rules, item, slot),
            Order::Merge { item } => kit.can_merge(rules, item),
            Order::Throw { item, .. } => kit.grenade(rules, item).map(drop),
            Order::Medicate { item } | Order::Heal { item } | Order::Treat { item, .. } => {
                kit.medicine(rules, item).map(drop)
            }
            Order::Drop { item } => kit.can_drop(item).and(self.room_on(soldier.pose.cell)),
            Order::Loot { .. } => kit.room_for_one(rules),
            Order::Take { pile, item: None } => {
                let mut inside = self.inside(pile).iter();
                let takes_any = inside.any(|item| kit.can_take_in(rules, item).is_ok());
                if takes_any { Ok(()) } else { kit.room_for_one(rules) }
            }
            Order::Take { pile, item: Some(item) } => {
                kit.can_take_in(rules, self.lying(pile, item).ok_or(Reason::ITEM_GONE)?)
            }
            _ => Ok(()),
        }
    }

    fn inside(&self, id: PileId) -> &[Item] {
        let found = self.piles.binary_search_by_key(&id, |pile| pile.id);
        found.map_or(&[], |index| &self.piles[index].items)
    }

    fn lying(&self, pile: PileId, id: ItemId) -> Option<&Item> {
        self.inside(pile).iter().find(|item| item.id == id)
    }

    fn room_on(&self, cell: Cell) -> Result<(), Reason> {
        Container::room_on_the_ground(self.inside(ground_pile_id(cell)).len())
    }
}
