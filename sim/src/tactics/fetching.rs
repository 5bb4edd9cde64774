//! Finding the item that a side must carry out, and picking it up.

use wego_protocol::{Cell, Goal, ItemId, Order, Pile, PileId, Place, SeenSoldier, SoldierId};

use super::bearings::Bearings;
use super::mission::{Duty, Errand, Places, threatened};
use super::queue::OrderQueue;
use crate::Knowledge;

/// What a side has learned of where the item is not.
#[derive(Clone, Debug, Default)]
pub(super) struct Fetching {
    searched: Vec<PileId>,
    /// Whether it has gone from where it lay at first.
    is_moved: bool,
    last_carrier: Option<SoldierId>,
}

/// The best that a side knows of the item.
#[derive(Clone, Copy)]
pub(super) enum Lead<'a> {
    Carried(SoldierId),
    /// This soldier is to look into a pile.
    Lying(SoldierId, Fetch),
    /// It should still be where the goal says.
    AtItsSource,
    /// An enemy must have it.
    Gone(&'a Knowledge),
}

#[derive(Clone, Copy)]
pub(super) struct Fetch {
    pile: Pile,
    /// The item, if the side sees it lie there.
    item: Option<ItemId>,
    /// Where to take it.
    pub(super) then: Cell,
}

impl Fetching {
    pub(super) fn review<'a>(
        &mut self,
        knowledge: &'a Knowledge,
        goal: &Goal,
        bearings: Bearings,
    ) -> Lead<'a> {
        let (view, terrain) = (knowledge.view(), knowledge.terrain());
        let is_the_source = |pile: &Pile| {
            !pile.corpse && goal.source.as_ref().is_none_or(|area| area.cells.contains(&pile.cell))
        };
        let seen = view.items.iter().find(|placed| Some(placed.item.kind) == goal.item);
        let known_pile = match seen.map(|placed| placed.place) {
            Some(Place::Soldier(carrier, _)) => {
                (self.is_moved, self.last_carrier) = (true, Some(carrier));
                return Lead::Carried(carrier);
            }
            Some(Place::Pile(id)) => view.pile(id),
            None => None,
        };
        for pile in view.piles.iter().filter(|pile| pile.open && known_pile != Some(pile)) {
            if !self.searched.contains(&pile.id)
                && knowledge.squad().any(|his| terrain.touch(his.pose.cell, pile.cell))
            {
                self.searched.push(pile.id);
                self.is_moved |= is_the_source(pile) && goal.source.is_some();
            }
        }
        let could_have_it = |pile: &&Pile| {
            let was_a_comrade =
                view.profile(SoldierId(pile.id.0)).is_some_and(|his| his.team == knowledge.team());
            let was_the_carrier = self.last_carrier == Some(SoldierId(pile.id.0));
            !self.searched.contains(&pile.id)
                && if self.is_moved {
                    was_the_carrier || !was_a_comrade
                } else {
                    // With no source, an enemy may have had it from the start.
                    is_the_source(pile) || goal.source.is_none() && !was_a_comrade
                }
        };
        let piles = known_pile
            .into_iter()
            .chain(view.piles.iter().filter(|_| known_pile.is_none()).filter(could_have_it));
        let pairs = piles.flat_map(|pile| knowledge.squad().map(move |his| (pile, his)));
        let nearest = pairs.min_by_key(|(pile, his)| {
            let is_another = self.last_carrier != Some(SoldierId(pile.id.0));
            (
                is_another,
                !terrain.touch(his.pose.cell, pile.cell),
                terrain.grid().span(his.pose.cell, pile.cell),
            )
        });
        match nearest {
            Some((pile, his)) => {
                let (item, then) = (
                    seen.map(|placed| placed.item.id),
                    super::mission::middle(&goal.areas[0], bearings),
                );
                Lead::Lying(his.id, Fetch { pile: *pile, item, then })
            }
            None if self.is_moved => Lead::Gone(knowledge),
            None => Lead::AtItsSource,
        }
    }
}

impl<'a> Lead<'a> {
    pub(super) fn errand(
        self,
        his: &SeenSoldier,
        goal: &'a Goal,
        places: &mut Places<'a>,
    ) -> Option<Errand<'a>> {
        match self {
            Self::Carried(carrier) if carrier == his.id => {
                places.nearest_in(&goal.areas[0], his, Duty::Rush)
            }
            Self::Carried(_) => places.nearest_in(&goal.areas[0], his, Duty::Search),
            Self::Lying(fetcher, fetch) => {
                let duty = if fetcher == his.id { Duty::Fetch(fetch) } else { Duty::Search };
                Some(Errand { goal: fetch.pile.cell, duty })
            }
            Self::AtItsSource => places.nearest_in(goal.source.as_ref()?, his, Duty::Search),
            Self::Gone(knowledge) => places.nearest_in(threatened(knowledge)?, his, Duty::Search),
        }
    }
}

impl Fetch {
    pub(super) fn is_in_reach(&self, queue: &OrderQueue<'_>, from: Cell) -> bool {
        queue.knowledge().terrain().touch(from, self.pile.cell)
    }

    /// Says whether he should have it then. A corpse has too much on it to be emptied blindly.
    pub(super) fn take(self, queue: &mut OrderQueue<'_>) -> bool {
        let (Self { pile, item, .. }, here) = (self, queue.pose().cell);
        self.is_in_reach(queue, here)
            && (item.is_some() || !pile.corpse)
            && (pile.open || queue.give_if_it_fits(Order::Open { pile: pile.id }))
            && queue.give_if_it_fits(Order::Take { pile: pile.id, item })
    }
}
