//! A side's view at the end of a round.

use wego_protocol::{Comrade, EventKind, Place, PlacedItem, Presence, Profile, View};

use super::Look;
use super::narrator::Narrator;
use crate::components::Actor;
use crate::field::Side;
use crate::knowledge::note_corpse;
use crate::{Container, Rules, Terrain};

pub(super) struct Truth<'a> {
    pub(super) rules: &'a Rules,
    pub(super) terrain: &'a Terrain,
    /// These two are sorted by id.
    pub(super) actors: Vec<Actor<'a>>,
    pub(super) looks: Vec<Look>,
    pub(super) piles: &'a [Container],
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
        for known in &mut side.piles {
            let near = own().any(|actor| self.terrain.touch(actor.pose.cell, known.cell));
            if let Some(pile) =
                self.piles.iter().find(|pile| near && pile.id == known.id && pile.open)
            {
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

    fn add_soldiers(&self, view: &mut View, side: usize, earlier: &View, narrator: &Narrator) {
        for (actor, look) in self.actors.iter().zip(&self.looks) {
            let id = look.id;
            let in_sight = actor.vitals.alive && look.audience.contains(&side);
            let now =
                in_sight.then(|| (look.as_seen(self.rules, side, Presence::InSight), look.armor));
            let in_this_round = || narrator.last_looks.get(&id).copied();
            let before = || Some((*earlier.soldier(id)?, earlier.profile(id)?.armor));
            if let Some((seen, armor)) = now.or_else(in_this_round).or_else(before) {
                let (team, seat, name) =
                    (actor.who.team, actor.who.seat, actor.who.name.to_string());
                view.profiles.push(Profile { id, team, seat, name, armor });
                view.soldiers.push(seen);
            }
        }
    }
}
