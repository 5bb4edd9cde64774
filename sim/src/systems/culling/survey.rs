//! A side's view at the end of a round.

use wego_protocol::{
    Cell, Comrade, EventKind, ItemKind, Pile, Place, PlacedItem, Pose, Posture, Presence, Profile,
    Seat, SeenSoldier, Team, View,
};

use super::{Appearance, Narrator, appearance};
use crate::field::Setting;
use crate::knowledge::note_corpse;
use crate::objects::Objects;
use crate::sides::{NewView, Side, Sides};
use crate::soldiers::{Actor, Soldiers};
use crate::{Rules, Terrain};

const MAX_REMEMBERED: usize = 64;

/// The truth at the end of a round, from which each side's view is drawn.
pub(super) struct Survey<'a> {
    rules: &'a Rules,
    terrain: &'a Terrain,
    /// These two are sorted by id.
    actors: Vec<Actor<'a>>,
    appearances: Vec<Appearance>,
    objects: &'a Objects,
    /// Soldiers keep coming to a location, so its sides cannot remember them all.
    forgets: bool,
    forgets_leavers: bool,
}

/// A soldier who goes into a view.
struct KnownSoldier<'a> {
    seen: SeenSoldier,
    who: (Team, Seat, &'a str),
    armor: [Option<ItemKind>; 6],
    /// Whether the side has seen him since its last view.
    is_fresh: bool,
    /// Whether he is surely the soldier who had his id in that view.
    is_as_before: bool,
}

impl KnownSoldier<'_> {
    fn profile(&self) -> Profile {
        let (team, seat, name) = self.who;
        Profile { id: self.seen.id, team, seat, name: name.to_owned(), armor: self.armor }
    }

    fn has_profile(&self, Profile { id, team, seat, name, armor }: &Profile) -> bool {
        (self.seen.id, self.armor) == (*id, *armor)
            && (self.is_as_before || self.who == (*team, *seat, name))
    }
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        setting: &'a Setting,
        terrain: &'a Terrain,
        soldiers: &'a mut Soldiers,
        objects: &'a Objects,
        sides: &Sides,
    ) -> Self {
        let actors = soldiers.by_id();
        Self {
            rules: &setting.rules,
            terrain,
            appearances: appearance::of_all(&actors, sides),
            actors,
            objects,
            forgets: setting.is_location(),
            forgets_leavers: setting.locale.is_some_and(|locale| locale.forget_leavers),
        }
    }

    /// `index` is the side's position among the sides. The side adds the obstacles itself.
    pub(super) fn view_of(&self, index: usize, side: &Side, narrator: &Narrator) -> NewView {
        let (mut view, earlier) = (View::default(), side.view());
        let known = self.known_soldiers(index, earlier, narrator);
        view.soldiers = known.iter().map(|soldier| soldier.seen).collect();
        let are_as_before = known.len() == earlier.profiles.len()
            && known.iter().zip(&earlier.profiles).all(|(now, then)| now.has_profile(then));
        let profiles = (!are_as_before).then(|| known.iter().map(KnownSoldier::profile).collect());
        for event in narrator.events() {
            if let EventKind::FoundPile { pile, cell, corpse: true } = event.kind {
                note_corpse(&mut view.soldiers, pile, cell);
            } else if event.kind == EventKind::Left && self.forgets_leavers {
                // His profile stays until the next view, for those who show these events.
                view.soldiers.retain(|seen| Some(seen.id) != event.soldier);
            }
        }

        let is_own = |actor: &&Actor<'_>| actor.who.team == side.team() && actor.vitals.alive;
        let own: Vec<_> = self.actors.iter().filter(is_own).collect();
        view.items.reserve(side.view().items.len());
        for actor in &own {
            let (id, hand, standing) = (actor.who.id, actor.kit.hand(), actor.standing.clone());
            view.comrades.push(Comrade { id, stats: actor.abilities.stats, hand, standing });
            let carried = actor.kit.items();
            view.items.extend(carried.map(|(slot, item)| PlacedItem {
                item: item.clone(),
                place: Place::Soldier(id, slot),
            }));
        }
        self.add_piles(&mut view, side.piles(), &own);
        view.items.sort_unstable_by_key(|placed| placed.item.id);
        for actor in &self.actors {
            if let Some(class) =
                actor.who.class.as_deref().filter(|_| view.soldier(actor.who.id).is_some())
            {
                view.classes.push((actor.who.id, class.clone()));
            }
        }
        // One who has left unseen is remembered as he was.
        for (id, class) in &earlier.classes {
            if view.soldier(*id).is_some()
                && let Err(place) = view.classes.binary_search_by_key(id, |(id, _)| *id)
            {
                view.classes.insert(place, (*id, class.clone()));
            }
        }
        view.fixtures = side.scenery().fixtures().to_vec();
        view.hazards = side.scenery().hazards().to_vec();
        NewView { view, profiles }
    }

    /// Contents show while a comrade is next to an open pile.
    fn add_piles(&self, view: &mut View, known: &[Pile], comrades: &[&Actor<'_>]) {
        let in_view = |cell: Cell| {
            let lying = Pose { cell, posture: Posture::Prone, ..Pose::default() };
            comrades.iter().any(|actor| {
                self.rules.sees_within(actor.abilities.sight, self.terrain, *actor.pose, lying)
            })
        };
        view.piles = known.to_vec();
        // A side learns that a pile is gone only by seeing the place.
        view.piles.retain(|pile| self.objects.contains(pile.id) || !in_view(pile.cell));
        for pile in &mut view.piles {
            if comrades.iter().any(|actor| self.terrain.touch(actor.pose.cell, pile.cell))
                && let Some(items) = self.objects.items_if_open(pile.id)
            {
                pile.open = true;
                let place = Place::Pile(pile.id);
                view.items
                    .extend(items.iter().map(|item| PlacedItem { item: item.clone(), place }));
            }
        }
    }

    /// Sorted by id.
    fn known_soldiers<'b>(
        &'b self,
        side: usize,
        earlier: &'b View,
        narrator: &Narrator,
    ) -> Vec<KnownSoldier<'b>> {
        // They stay as they were last seen, whether or not they are still there.
        let mut profiles = earlier.profiles.iter().peekable();
        let mut remembered = |seen: &SeenSoldier| {
            while profiles.next_if(|profile| profile.id < seen.id).is_some() {}
            let Profile { team, seat, name, armor, .. } =
                profiles.next_if(|his| his.id == seen.id)?;
            let who = (*team, *seat, name.as_str());
            Some(KnownSoldier {
                seen: *seen,
                who,
                armor: *armor,
                is_fresh: false,
                is_as_before: true,
            })
        };
        let mut known = Vec::with_capacity(self.actors.len());
        let mut older = earlier.soldiers.iter().peekable();
        for (actor, appearance) in self.actors.iter().zip(&self.appearances) {
            let id = appearance.id();
            let in_sight = actor.vitals.alive && appearance.is_seen_by(side);
            let now =
                in_sight.then(|| (appearance.as_seen(side, Presence::InSight), appearance.armor()));
            let Some((seen, armor)) = now.or_else(|| narrator.last_seen(id)) else { continue };
            while let Some(before) = older.next_if(|before| before.id < id) {
                known.extend(remembered(before));
            }
            // A location gives an id anew only after a view that has its last holder out of sight.
            let before = older.next_if(|before| before.id == id);
            let is_as_before = before.is_some_and(|before| before.presence == Presence::InSight);
            let who = (actor.who.team, actor.who.seat, &*actor.who.name);
            known.push(KnownSoldier { seen, who, armor, is_fresh: true, is_as_before });
        }
        known.extend(older.filter_map(remembered));
        if self.forgets && known.iter().filter(|it| !it.is_fresh).count() > MAX_REMEMBERED {
            known.retain(|soldier| soldier.is_fresh);
        }
        known
    }
}
