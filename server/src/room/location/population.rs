//! Everyone and everything on a location's field, and their comings and goings.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use wego_protocol::net::{Entropy, Moment};
use wego_protocol::{Deed, ItemId, PileId, SoldierId, Team};
use wego_sim::{Battle, Changes, Container, Happening, Round, Setup, Snapshot, Soldier};

use super::characters::{Character, Characters, Departure};
use super::context::{Context, seat_of, soldier_in};
use super::items::{InPlay, Items};
use super::npcs::Npcs;
use super::obituary::{self, Fall};
use super::piles::{self, Piles};
use super::saver::Saver;
use super::stored::{Holders, SavedBattle};
use super::{Arrival, deaths};
use crate::room::core::RoomCore;
use crate::room::player::Occupant;
use crate::store::{Commit, Holder, HolderKind};

/// 0 is the NPCs' team, and containers' ids are higher. A corpse has its soldier's.
const SOLDIER_IDS: Range<u32> = 1..1 << 30;
const REMEMBERED_LEAVERS: usize = 256;

pub(super) struct Population {
    ids: Entropy,
    characters: Characters,
    npcs: Npcs,
    piles: Piles,
    items: Items,
    /// The last players to have left, newest first. Others may still remember them.
    leavers: VecDeque<(SoldierId, Arc<str>)>,
}

impl Population {
    /// With the roster of the last commit. `place` or `resume` then brings in what it holds.
    pub(super) fn new(saved: &Saver, ids: &mut Entropy) -> Self {
        Self {
            ids: ids.fork(),
            characters: Characters::default(),
            npcs: Npcs::new(saved.roster().clone()),
            piles: Piles::default(),
            items: Items::new(ids.fork()),
            leavers: VecDeque::new(),
        }
    }

    /// For an empty field: the stored piles, and the arrival of the stored NPCs.
    pub(super) fn place(
        &mut self,
        saved: &Saver,
        dice: &mut Entropy,
        room: &mut RoomCore,
        context: &Context,
    ) -> (Vec<Container>, Changes) {
        let (mut piles, mut changes) = (Vec::new(), Changes::default());
        for holder in self.with_sound_ids(saved.holders()) {
            if holder.kind != HolderKind::Npc {
                piles.push(self.piles.load(&holder, &mut self.items, context));
            } else if let Some(npc) = self.npcs.load(&holder, &mut self.items, context) {
                room.players.insert(self.npcs.assign(npc.id, holder.post, dice));
                changes.arrivals.push(npc);
            }
        }
        piles::fill_new_containers(&mut piles, &mut self.items, context);
        (piles, changes)
    }

    /// For a stored battle. What its field does not have is out of play.
    pub(super) fn resume(
        &mut self,
        date: u64,
        battle: &SavedBattle,
        saved: &Saver,
        dice: &mut Entropy,
        room: &mut RoomCore,
        context: &Context,
    ) {
        let Snapshot { soldiers, containers, .. } = &battle.snapshot;
        let piles = containers.iter().map(|pile| (pile.id.0, held_by_pile(pile).collect()));
        let mut on_the_field: BTreeMap<u32, InPlay> =
            soldiers.iter().map(|his| (his.id.0, held_by(his).collect())).chain(piles).collect();
        for holder in saved.holders().values() {
            let Some(in_play) = on_the_field.remove(&holder.id) else {
                self.keep_out_of_play(holder, context);
                continue;
            };
            self.items.resume(holder, in_play);
            if holder.kind == HolderKind::Npc {
                room.players.insert(self.npcs.assign(SoldierId(holder.id), holder.post, dice));
            } else if holder.is_perishable() {
                self.piles.set_expiry(PileId(holder.id), holder.until.unwrap_or(0));
            }
        }
        for (seat, account, name) in battle.people.iter().cloned() {
            let load = |stored| Character::of(stored, date, &room.settings, &context.world);
            let character = saved.character(&account).map(load).unwrap_or_default();
            let (id, away) = (soldier_in(seat), Occupant::Away(Moment::NEVER));
            room.players.insert(self.characters.add(id, (account, name), away, character));
        }
    }

    /// Before a battle or a stretch of travel begins: keeps out of play what no field would take.
    pub(super) fn fit(&mut self, setup: &mut Setup, context: &Context) {
        let mut in_play = InPlay::new();
        for soldier in &mut setup.soldiers {
            soldier.truce = self.characters.is_under_truce(soldier.id);
            self.items.fit_soldier(soldier, &mut in_play, context);
        }
        self.piles.fit(setup);
        for pile in &mut setup.containers {
            self.items.fit_pile(pile, &mut in_play, context);
        }
    }

    /// Likewise for those who are about to come on the field.
    pub(super) fn fit_arrivals(
        &mut self,
        changes: &mut Changes,
        field: &mut Battle,
        context: &Context,
    ) {
        if changes.arrivals.is_empty() {
            return;
        }
        let mut in_play: InPlay = field.soldiers().iter().flat_map(held_by).collect();
        in_play.extend(field.containers().iter().flat_map(held_by_pile));
        for soldier in &mut changes.arrivals {
            self.items.fit_soldier(soldier, &mut in_play, context);
        }
    }

    pub(super) fn characters(&mut self) -> &mut Characters {
        &mut self.characters
    }

    /// Until this date, NPCs leave players alone.
    pub(super) fn start_npc_truce(&mut self, until: u64) {
        self.npcs.start_truce(until);
    }

    pub(super) fn has_expired_pile(&self, date: u64) -> bool {
        self.piles.next_expiry().is_some_and(|expiry| expiry <= date)
    }

    /// The date at which a pile next goes, a RED mark or a truce ends, or an NPC comes back.
    pub(super) fn next_due_date(&self) -> Option<u64> {
        let respawn = self.npcs.roster().next_respawn();
        [self.piles.next_expiry(), self.characters.next_due_date(), respawn]
            .into_iter()
            .flatten()
            .min()
    }

    /// While travelling: those who leave now. Each first finishes his step, or the time of his
    /// medicine, so that logging out and in saves none of it.
    pub(super) fn leavers(&self, field: &mut Battle) -> Vec<SoldierId> {
        let mut going: Vec<SoldierId> = self.characters.going().collect();
        if !going.is_empty() {
            let busy = field.due_times();
            going.retain(|id| busy.binary_search_by_key(id, |(id, _)| *id).is_err());
        }
        going
    }

    /// Seats the arrivals, and returns them with all else that is due. In battle nobody logs out,
    /// no RED mark or truce ends, and no NPC comes back.
    pub(super) fn gather_changes(
        &mut self,
        date: u64,
        arrivals: Vec<Arrival>,
        in_battle: bool,
        dice: &mut Entropy,
        room: &mut RoomCore,
        context: &Context,
    ) -> Changes {
        let mut changes = Changes::default();
        for arrival in arrivals {
            let id = self.new_id(room);
            let (soldier, player) =
                self.characters.admit(id, arrival, date, &room.settings, &mut self.items, context);
            changes.arrivals.push(soldier);
            room.players.insert(player);
        }
        if self.has_expired_pile(date) {
            let piles = room.battle.containers();
            changes.destroyed = self.piles.take_expired(date, piles, &mut self.items);
        }
        if !in_battle {
            changes.leavers = self.leavers(&mut room.battle);
            self.characters.add_due_changes(date, &mut changes);
            for post in self.npcs.take_vacant_posts(date) {
                let id = self.new_id(room);
                if let Some(npc) = self.npcs.spawn(id, post, &mut self.items, context) {
                    changes.arrivals.push(npc);
                    room.players.insert(self.npcs.assign(id, post, dice));
                }
            }
        }
        self.fit_arrivals(&mut changes, &mut room.battle, context);
        changes
    }

    /// Notes what was used up, and takes out those who have died or left, or found no cell. Players
    /// among them are given back to the hub.
    pub(super) fn note_played(
        &mut self,
        date: u64,
        played: &Round,
        in_battle: bool,
        saver: &mut Saver,
        room: &mut RoomCore,
        context: &Context,
    ) {
        self.items.destroy(played.facts.iter().filter_map(|fact| match fact.what {
            Happening::Spent { id, .. } => Some(id),
            _ => None,
        }));
        let settings = room.settings;
        let corpse_until = date + settings.scaled(context.world.corpse_ms);
        for fact in &played.facts {
            if let Happening::Dropped { pile, .. } = fact.what {
                self.piles.note_drop(pile, corpse_until, &mut self.items, context);
            }
            // A mark for a miss starts no battle, so none will end it.
            if let (Happening::Marked { red: true }, Some(soldier), false) =
                (&fact.what, fact.soldier, in_battle || room.battle.is_alarmed())
            {
                self.characters
                    .keep_red_until(soldier, date + settings.scaled(context.world.red_ms));
            }
        }
        self.note_emptied_corpses(date, played, room, context);
        for soldier in &played.departed {
            if soldier.health == 0 {
                self.piles.set_expiry(PileId(soldier.id.0), corpse_until);
            }
            let Some(player) = room.players.remove(seat_of(soldier.id)) else { continue };
            if player.info().computer {
                self.npcs.remove(soldier, date, &settings, &mut self.items, context);
                continue;
            }
            let found_no_cell = !played.facts.iter().any(|fact| {
                fact.soldier == Some(soldier.id)
                    && matches!(fact.what, Happening::Died | Happening::Left)
            });
            let red_until = date + settings.scaled(context.world.red_ms);
            let away = player.peer().is_none();
            let account = player.account();
            let fall = Fall { soldier, account, played, in_battle, away, date, corpse_until };
            let report = (soldier.health == 0).then(|| {
                let account_of = |id| self.account_of(id, room);
                let (report, mentions) =
                    obituary::write(fall, room.battle.containers(), account_of, context);
                saver.note_death(mentions);
                report
            });
            self.leavers.truncate(REMEMBERED_LEAVERS - 1);
            self.leavers.push_front((soldier.id, account.clone()));
            let departure = Departure { in_battle, found_no_cell, red_until, report };
            let (leaver, told) =
                self.characters.remove(soldier, &player, departure, &mut self.items, context);
            saver.note_departure(&leaver);
            room.outbox.release(leaver, told);
        }
    }

    fn account_of(&self, id: SoldierId, room: &RoomCore) -> Option<Arc<str>> {
        match room.players.get(seat_of(id)) {
            Some(player) => (!player.info().computer).then(|| player.account().clone()),
            None => self.leavers.iter().find(|(his, _)| *his == id).map(|(_, it)| it.clone()),
        }
    }

    /// Whoever has taken the last thing from his own corpse is no longer told where it lies.
    fn note_emptied_corpses(
        &mut self,
        date: u64,
        played: &Round,
        room: &mut RoomCore,
        context: &Context,
    ) {
        let lootings =
            played.facts.iter().filter(|it| it.what == Happening::Did { deed: Deed::LOOTED });
        for id in lootings.filter_map(|fact| fact.soldier) {
            let Some(looter) = room.battle.seen_by(Team(id.0), id) else { continue };
            // Of one that is out of his reach, he must not learn that it is empty.
            let emptied = room.battle.containers().iter().filter(|pile| {
                pile.items.is_empty() && context.map.terrain().touch(looter.pose.cell, pile.cell)
            });
            let his = emptied.filter(|pile| self.characters.forget_corpse(id, pile.id)).count();
            if let Some(left) = self.characters.deaths(id).filter(|_| his > 0) {
                room.send(seat_of(id), &deaths::message(left, date, &context.world));
            }
        }
    }

    /// The commit that holds all of them as they are now.
    pub(super) fn commit(
        &mut self,
        battle: Option<SavedBattle>,
        saver: &mut Saver,
        room: &mut RoomCore,
        context: &Context,
    ) -> Commit {
        let mut holders: Holders = self.npcs.stored_out_of_play(context).collect();
        for soldier in room.battle.soldiers() {
            holders.extend(self.npcs.stored(&soldier, &self.items, context).or_else(|| {
                let key = Holder::character_key(room.players.get(seat_of(soldier.id))?.account());
                Some((key, self.characters.stored(&soldier, &self.items, context)))
            }));
        }
        let emptied = self.piles.emptied(room.battle.containers(), &self.items);
        let piles = room.battle.containers().iter().chain(self.piles.out_of_play()).chain(&emptied);
        holders.extend(piles.map(|pile| self.piles.stored(pile, &self.items, context)));
        let mut commit = saver.commit(holders, self.npcs.roster().clone(), battle);
        self.items.enter_in_ledger(&mut commit);
        commit
    }

    /// For a stored holder that a stored battle does not have.
    fn keep_out_of_play(&mut self, holder: &Holder, context: &Context) {
        match holder.kind {
            HolderKind::Npc => self.npcs.keep_out_of_play(holder.clone()),
            HolderKind::Corpse | HolderKind::Container => {
                let pile = self.piles.load(holder, &mut self.items, context);
                self.piles.keep_out_of_play(pile);
            }
            HolderKind::Character => {}
        }
    }

    /// The stored piles and NPCs. One whose id is taken, or cannot be his, gets another.
    fn with_sound_ids(&mut self, saved: &Holders) -> Vec<Holder> {
        let others = saved.values().filter(|holder| holder.kind != HolderKind::Character);
        let mut holders: Vec<Holder> = others.cloned().collect();
        let mut taken = BTreeSet::new();
        for holder in &mut holders {
            let is_container = holder.kind == HolderKind::Container;
            while !(is_container || SOLDIER_IDS.contains(&holder.id)) || !taken.insert(holder.id) {
                holder.id = self.random_id();
            }
        }
        holders
    }

    fn new_id(&mut self, room: &RoomCore) -> SoldierId {
        loop {
            let id = SoldierId(self.random_id());
            let mut piles = room.battle.containers().iter().chain(self.piles.out_of_play());
            let is_taken = room.players.get(seat_of(id)).is_some()
                || self.npcs.is_out_of_play(id)
                || piles.any(|pile| pile.id.0 == id.0);
            if !is_taken {
                return id;
            }
        }
    }

    /// Random, so that it tells nothing of who else has come.
    fn random_id(&mut self) -> u32 {
        SOLDIER_IDS.start + self.ids.below(SOLDIER_IDS.len() as u64) as u32
    }
}

fn held_by(soldier: &Soldier) -> impl Iterator<Item = ItemId> {
    soldier.items.iter().map(|(_, item)| item.id)
}

fn held_by_pile(pile: &Container) -> impl Iterator<Item = ItemId> {
    pile.items.iter().map(|item| item.id)
}
