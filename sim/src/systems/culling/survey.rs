//! A side's view at the end of a round.

use wego_protocol::{
    Comrade, EventKind, PileId, Place, PlacedItem, Pose, Posture, Presence, Profile, View,
};

use super::Look;
use super::narrator::Narrator;
use crate::components::Actor;
use crate::field::Side;
use crate::knowledge::note_corpse;
use crate::{Container, Rules, Terrain};

const MAX_REMEMBERED: usize = 64;

pub(super) struct Truth<'a> {
    pub(super) rules: &'a Rules,
    pub(super) terrain: &'a Terrain,
    /// These two are sorted by id.
    pub(super) actors: Vec<Actor<'a>>,
    pub(super) looks: Vec<Look>,
    pub(super) piles: &'a [Container],
    /// A location sees no end of soldiers, so its sides cannot remember them all.
    pub(super) forgets: bool,
}

impl Truth<'_> {
    pub(super) fn survey(&self, index: usize, side: &mut Side, narrator: &Narrator) -> View {
        let mut view = View::default();
        self.add_soldiers(&mut view, index, &side.view, narrator);
        view.obstacles.clone_from(&side.view.obstacles);
        for event in &narrator.story.events {
            match event.kind {
                EventKind::FoundObstacle { cell, ground } => view.obstacles.push((cell, ground)),
                EventKind::FoundPile { pile, cell, corpse: true } => {
                    note_corpse(&mut view.soldiers, pile, cell)
                }
                _ => {}
            }
        }
        view.obstacles.sort();

        let own =
            || self.actors.iter().filter(|actor| actor.who.team == side.team && actor.vitals.alive);
        for actor in own() {
            let (id, hand, standing) =
                (actor.who.id, actor.kit.weapons.hand, actor.standing.clone());
            view.comrades.push(Comrade { id, stats: *actor.stats, hand, standing });
            let carried = actor.kit.items();
            view.items.extend(carried.map(|(slot, item)| PlacedItem {
                item: item.clone(),
                place: Place::Soldier(id, slot),
            }));
        }
        // A side learns that a corpse is gone only by seeing the place.
        side.piles.retain(|known| {
            let lying = Pose { cell: known.cell, posture: Posture::Prone, ..Pose::default() };
            self.pile(known.id).is_some()
                || !own().any(|actor| self.rules.sees(self.terrain, *actor.pose, lying))
        });
        for known in &mut side.piles {
            let near = own().any(|actor| self.terrain.touch(actor.pose.cell, known.cell));
            if let Some(pile) = self.pile(known.id).filter(|pile| near && pile.open) {
                known.open = true;
                let place = Place::Pile(pile.id);
                view.items
                    .extend(pile.items.iter().map(|item| PlacedItem { item: item.clone(), place }));
            }
        }
        view.items.sort_unstable_by_key(|placed| placed.item.id);
        view.piles.clone_from(&side.piles);
        view
    }

    fn pile(&self, id: PileId) -> Option<&Container> {
        self.piles.binary_search_by_key(&id, |pile| pile.id).ok().map(|index| &self.piles[index])
    }

    fn add_soldiers(&self, view: &mut View, side: usize, earlier: &View, narrator: &Narrator) {
        for (actor, look) in self.actors.iter().zip(&self.looks) {
            let id = look.id;
            let in_sight = actor.vitals.alive && look.audience.contains(&side);
            let now =
                in_sight.then(|| (look.as_seen(self.rules, side, Presence::InSight), look.armor));
            if let Some((seen, armor)) = now.or_else(|| narrator.last_looks.get(&id).copied()) {
                let (team, seat, name) =
                    (actor.who.team, actor.who.seat, actor.who.name.to_string());
                view.profiles.push(Profile { id, team, seat, name, armor });
                view.soldiers.push(seen);
            }
        }
        // The rest stay as they were last seen, whether or not they are still there.
        let older = earlier.soldiers.iter().zip(&earlier.profiles);
        let older: Vec<_> = older.filter(|(seen, _)| view.soldier(seen.id).is_none()).collect();
        if !self.forgets || older.len() <= MAX_REMEMBERED {
            view.soldiers.extend(older.iter().map(|(seen, _)| **seen));
            view.profiles.extend(older.iter().map(|(_, profile)| (*profile).clone()));
            view.soldiers.sort_by_key(|seen| seen.id);
            view.profiles.sort_by_key(|profile| profile.id);
        }
    }
}
