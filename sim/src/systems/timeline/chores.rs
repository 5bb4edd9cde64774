//! Actions that take their time and then have their effect.

use wego_protocol::{Deed, Item, ItemId, Millis, PileId, Reason, Slot};

use super::Timeline;
use crate::components::{Activity, Chore};
use crate::{Happening, Rules};

impl Chore {
    /// Its time, and its price in points.
    pub(super) fn cost(self, rules: &Rules) -> (Millis, u32) {
        let (times, points) = (&rules.timeline, &rules.points);
        let (time, points) = match self {
            Self::Wait(time) => return (time, rules.wait_price(time)),
            Self::Pose(_) => (times.posture_ms, points.posture),
            Self::Reload => (times.reload_ms, points.reload),
            Self::Switch => (times.switch_ms, points.switch),
            Self::Stow(..) | Self::Open(_) | Self::Loot(..) => (times.handle_ms, points.handle),
        };
        (time, rules.price(points))
    }
}

impl Timeline<'_> {
    pub(super) fn start_chore(&mut self, soldier: usize, chore: Chore) -> Result<(), Reason> {
        let (rules, actor) = (self.rules, &self.actors[soldier]);
        let needless = match chore {
            Chore::Pose(posture) => posture == actor.pose.posture,
            Chore::Wait(time) => time == Millis(0),
            Chore::Reload => actor.kit.can_reload(rules).map(|()| false)?,
            Chore::Switch => actor.kit.can_switch().map(|()| false)?,
            Chore::Stow(item, slot) => actor.kit.can_stow(rules, item, slot).map(|()| false)?,
            Chore::Open(pile) => self.piles[self.within_reach(soldier, pile)?].open,
            Chore::Loot(pile, item) => self.next_loot(soldier, pile, item).map(|_| false)?,
        };
        if needless {
            self.close_order(soldier, Ok(()));
            return Ok(());
        }
        let (time, points) = chore.cost(rules);
        self.affords(soldier, time, points)?;
        self.begin(soldier);
        self.actors[soldier].agenda.pay(points);
        *self.actors[soldier].activity = Activity::Busy { chore, end: self.now + time };
        Ok(())
    }

    pub(super) fn end_chore(&mut self, soldier: usize, chore: Chore) {
        let before = self.actors[soldier].kit.outfit();
        let outcome = self.take_effect(soldier, chore);
        let (weapon, armor) = self.actors[soldier].kit.outfit();
        if (weapon, armor) != before {
            self.record(soldier, Happening::Outfitted { weapon, armor });
        }
        let more_to_take = match chore {
            Chore::Loot(pile, None) => {
                self.next_loot(soldier, pile, None) != Err(Reason::ITEM_GONE)
            }
            _ => false,
        };
        let actor = &mut self.actors[soldier];
        *actor.activity = Activity::Idle;
        // A stagger, or standing up to run, is no order of its own.
        let ordered =
            actor.agenda.tasks.front().is_some_and(|task| task.begun && task.journey().is_none());
        if ordered && !more_to_take {
            self.close_order(soldier, outcome);
        }
    }

    pub(super) fn spend(&mut self, soldier: usize, items: impl IntoIterator<Item = Item>) {
        for item in items {
            self.record(soldier, Happening::Spent { id: item.id, item: item.kind });
        }
    }

    fn take_effect(&mut self, soldier: usize, chore: Chore) -> Result<(), Reason> {
        let actor = &mut self.actors[soldier];
        match chore {
            Chore::Wait(_) => {}
            Chore::Pose(posture) => {
                actor.pose.posture = posture;
                self.sight.moved(soldier);
                self.record(soldier, Happening::Posed { posture });
            }
            Chore::Reload => {
                let emptied = actor.kit.reload(self.rules);
                self.record_deed(soldier, Deed::RELOADED);
                self.spend(soldier, emptied);
            }
            Chore::Switch => actor.kit.switch(),
            Chore::Stow(item, slot) => {
                actor.kit.stow(item, slot);
                self.record_deed(soldier, Deed::STOWED);
            }
            Chore::Open(pile) => {
                let index = self.within_reach(soldier, pile)?;
                self.piles[index].open = true;
                let known = &mut self.sides[self.sight.side_of(soldier)].piles;
                known
                    .iter_mut()
                    .filter(|known| known.id == pile)
                    .for_each(|known| known.open = true);
                self.record_deed(soldier, Deed::OPENED);
            }
            Chore::Loot(pile, item) => {
                let (pile, position) = self.next_loot(soldier, pile, item)?;
                let item = self.piles[pile].items.remove(position);
                self.actors[soldier].kit.put(item, Slot::Inventory);
                self.record_deed(soldier, Deed::LOOTED);
            }
        }
        Ok(())
    }

    fn within_reach(&self, soldier: usize, pile: PileId) -> Result<usize, Reason> {
        let index =
            self.piles.binary_search_by_key(&pile, |pile| pile.id).or(Err(Reason::ITEM_GONE))?;
        let near = self.map.terrain().touch(self.actors[soldier].pose.cell, self.piles[index].cell);
        near.then_some(index).ok_or(Reason::OUT_OF_RANGE)
    }

    /// The pile's position, and the item's in it.
    fn next_loot(
        &self,
        soldier: usize,
        pile: PileId,
        only: Option<ItemId>,
    ) -> Result<(usize, usize), Reason> {
        let index = self.within_reach(soldier, pile)?;
        let pile = &self.piles[index];
        if !pile.open {
            return Err(Reason::CLOSED);
        }
        // By id, which is the order that a side knows a pile's items in.
        let wanted =
            pile.items.iter().enumerate().filter(|(_, item)| only.is_none_or(|id| id == item.id));
        let (position, _) = wanted.min_by_key(|(_, item)| item.id).ok_or(Reason::ITEM_GONE)?;
        self.actors[soldier].kit.room_for_one(self.rules).map(|()| (index, position))
    }
}
