//! A soldier as he will be if every order so far goes as planned.

use wego_protocol::limits::MAX_WAYPOINTS;
use wego_protocol::{Cell, Item, ItemId, PileId, Place, Pose, Reason, SeenSoldier, Standing, View};

use crate::soldiers::{Kit, Loadout, Route};
use crate::{Abilities, Rules};

#[derive(Clone, Debug)]
pub(crate) struct PlanCursor {
    pose: Pose,
    abilities: Abilities,
    health: u16,
    loadout: Loadout,
    /// Items that no longer lie where the view has them.
    taken: Vec<ItemId>,
    dropped: Vec<(PileId, Item)>,
    standing: Standing,
    waypoints: usize,
    closed: bool,
}

impl PlanCursor {
    pub(crate) fn new(seen: &SeenSoldier, abilities: Abilities, loadout: Loadout) -> Self {
        let (SeenSoldier { pose, health, .. }, closed) = (*seen, false);
        let (taken, dropped, standing) = Default::default();
        Self { pose, abilities, health, loadout, taken, dropped, standing, waypoints: 0, closed }
    }

    pub(crate) fn pose(&self) -> Pose {
        self.pose
    }

    pub(crate) fn abilities(&self) -> &Abilities {
        &self.abilities
    }

    pub(crate) fn kit(&mut self) -> Kit<'_> {
        self.loadout.kit()
    }

    /// Whether a last order has been given.
    pub(crate) fn is_closed(&self) -> bool {
        self.closed
    }

    /// The orders that carry on into later rounds.
    pub(crate) fn into_standing(self) -> Standing {
        self.standing
    }

    pub(crate) fn set_pose(&mut self, pose: Pose) {
        self.pose = pose;
    }

    pub(super) fn face(&mut self, rules: &Rules, cell: Cell) {
        self.pose.facing = rules.grid.facing_towards(self.pose.cell, cell, self.pose.facing);
    }

    pub(super) fn is_hurt(&self) -> bool {
        self.health < self.abilities.health
    }

    pub(super) fn heal(&mut self, amount: u16) {
        self.health = self.health.saturating_add(amount);
    }

    /// What he knows to be in a pile by now, sorted by id.
    pub(super) fn lying_in(&mut self, pile: PileId, view: &View) -> Vec<Item> {
        let kit = self.loadout.kit();
        let is_his = |item: &Item| kit.items().any(|(_, own)| own.id == item.id);
        let seen = view.items.iter().filter(|placed| placed.place == Place::Pile(pile));
        let left = seen.map(|placed| &placed.item);
        let left = left.filter(|item| !is_his(item) && !self.taken.contains(&item.id));
        let dropped = self.dropped.iter().filter(|(on, _)| *on == pile).map(|(_, item)| item);
        let mut items: Vec<Item> = left.chain(dropped).cloned().collect();
        items.sort_unstable_by_key(|item| item.id);
        items
    }

    pub(super) fn note_taken(&mut self, id: ItemId) {
        self.dropped.retain(|(_, item)| item.id != id);
        self.taken.push(id);
    }

    pub(super) fn note_dropped(&mut self, pile: PileId, item: Item) {
        self.taken.push(item.id);
        self.dropped.push((pile, item));
    }

    /// No order may follow.
    pub(super) fn close(&mut self) {
        self.closed = true;
    }

    pub(super) fn set_standing_watch(&mut self, standing: bool) {
        self.standing.watch = standing;
    }

    /// Whether the queue has room for another move.
    pub(super) fn admits_move(&self, waypoints: usize, long: bool) -> Result<(), Reason> {
        if self.waypoints + waypoints > MAX_WAYPOINTS {
            Err(Reason::TOO_LARGE)
        } else if long && self.standing.route.is_some() {
            Err(Reason::SECOND_LONG_ROUTE)
        } else {
            Ok(())
        }
    }

    pub(super) fn count_move(&mut self, waypoints: usize, route: &Route) {
        self.waypoints += waypoints;
        if route.is_long() {
            self.standing.route = route.long_route();
        }
    }
}
