//! Who comes to a location, and where those who leave it go.

use std::sync::Arc;

use wego_protocol::net::{Moment, PeerId};
use wego_protocol::{
    Cell, Item, ItemId, ItemKind, PileId, PlayerInfo, Pose, Reason, Seat, SoldierId, Team,
};
use wego_sim::{Changes, Happening, Recruit, Round, Seed, Soldier, Tactics};

use super::{Site, Stage};
use crate::room::Output;
use crate::room::chair::{Chair, Occupant};
use crate::room::counts::count_facts;
use crate::store::{Holder, HolderKind};

/// A player on his way to the location that his character names.
pub(crate) struct Arrival {
    pub(crate) account: Arc<str>,
    pub(crate) name: String,
    pub(crate) peer: Option<PeerId>,
    /// `None` if he has yet to be given one.
    pub(crate) character: Option<Holder>,
    pub(crate) way: Way,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Way {
    Login,
    /// By the exit on this cell of that location.
    Exit(String, Cell),
    /// He has nowhere else to go, so he is let in even if the location is full.
    Forced,
}

/// A player's soldier is his own team and seat, under one number.
pub(super) struct Guest {
    pub(super) chair: Chair,
    pub(super) red_until: Option<u64>,
    /// He has logged out or been recalled, and is let go as soon as there is no battle.
    pub(super) leaving: bool,
}

pub(super) struct Resident {
    pub(super) post: usize,
    pub(super) tactics: Tactics,
}

impl Guest {
    pub(super) fn new(
        id: SoldierId,
        account: Arc<str>,
        name: String,
        occupant: Occupant,
        red_until: Option<u64>,
    ) -> Self {
        let info = PlayerInfo { seat: Seat(id.0), team: Team(id.0), name, computer: false };
        let leaving = !matches!(occupant, Occupant::Connected(_));
        Self { chair: Chair::new(info, account, occupant), red_until, leaving }
    }
}

impl Site {
    pub(super) fn receive(&mut self, mut arrival: Arrival) {
        if arrival.way == Way::Forced
            || self.guests.len() + self.waiting.len() < self.world.capacity
        {
            return self.waiting.push(arrival);
        }
        if let (Way::Exit(origin, cell), Some(character)) = (&arrival.way, &mut arrival.character) {
            (character.location, character.pose.cell, arrival.way) =
                (origin.clone(), *cell, Way::Forced);
        }
        self.outputs.push(Output::Released(Box::new(arrival), Some(Reason::LOCATION_FULL)));
    }

    /// When a corpse, a RED mark or a dead NPC next needs seeing to.
    pub(super) fn next_due_date(&self) -> Moment {
        let marks = self.guests.values().filter_map(|guest| guest.red_until);
        let dates = marks
            .chain(self.books.expiries.values().copied())
            .chain(self.books.respawns.values().copied());
        dates
            .min()
            .map_or(Moment::NEVER, |date| Moment(date.saturating_sub(self.settings.date_at_zero)))
    }

    pub(super) fn gather_changes(&mut self, now: Moment) -> Changes {
        let (date, mut changes) = (self.date(now), Changes::default());
        for arrival in std::mem::take(&mut self.waiting) {
            changes.arrivals.push(self.welcome(date, arrival));
        }
        changes.destroyed = self
            .books
            .expiries
            .iter()
            .filter(|(_, until)| **until <= date)
            .map(|(id, _)| *id)
            .collect();
        changes.destroyed.iter().for_each(|id| self.destroy(*id));
        if !matches!(self.stage, Stage::Travel(_)) {
            return changes;
        }
        for (id, guest) in &mut self.guests {
            changes.leavers.extend(guest.leaving.then_some(*id));
            changes.pardoned.extend(guest.red_until.take_if(|until| *until <= date).map(|_| *id));
        }
        self.books.respawns.retain(|_, due| *due > date);
        for post in 0..self.location.posts.len() {
            if !self.books.respawns.contains_key(&post)
                && self.npcs.values().all(|npc| npc.post != post)
            {
                changes.arrivals.push(self.spawn_npc(post));
            }
        }
        changes
    }

    /// Notes what was used up, and sees off the dead and the leavers.
    pub(super) fn take_stock(&mut self, now: Moment, round: &Round) {
        count_facts(self.battle.rules(), &round.facts);
        let date = self.date(now);
        let spent = round.facts.iter().filter_map(|fact| {
            if let Happening::Spent { id, .. } = fact.what { Some(id) } else { None }
        });
        self.books.destroyed.extend(spent);
        for soldier in &round.departed {
            if soldier.health == 0 {
                self.books
                    .expiries
                    .insert(PileId(soldier.id.0), self.after(date, self.world.corpse_ms));
            }
            if let Some(npc) = self.npcs.remove(&soldier.id) {
                let pause = self.location.posts.get(npc.post).map(|(_, kind)| kind.respawn_ms);
                let respawn = pause.map(|pause| (npc.post, self.after(date, pause)));
                self.books.respawns.extend(respawn);
                // One who found no free cell was never there.
                self.books.destroyed.extend(soldier.items.iter().map(|(_, item)| item.id));
            } else if let Some(guest) = self.guests.remove(&soldier.id) {
                self.see_off(date, soldier, guest);
            }
        }
    }

    fn see_off(&mut self, date: u64, soldier: &Soldier, guest: Guest) {
        let mut character = Holder {
            until: guest.red_until.filter(|_| soldier.red),
            ..self.holder_of(soldier, HolderKind::Character)
        };
        self.books.strays.remove(&soldier.id.0);
        let (here, in_battle) = (soldier.pose.cell, matches!(self.stage, Stage::Fight(_)));
        let exit = self.setup.map.landmarks().exit(here).filter(|_| in_battle || !guest.leaving);
        let way = match exit {
            _ if soldier.health == 0 => {
                let (city, hospital) = self.location.hospital.clone();
                (character.location, character.pose) =
                    (city, Pose { cell: hospital, ..Pose::default() });
                (character.health, character.until) = (self.world.rules.soldier.health, None);
                Way::Forced
            }
            Some(to) => {
                let next = self.world.location(to);
                (character.location, character.pose.cell) =
                    (next.name.clone(), next.entrance(&self.location.name));
                if soldier.red && (in_battle || character.until.is_none()) {
                    character.until = Some(self.after(date, self.world.red_ms));
                }
                Way::Exit(self.location.name.clone(), here)
            }
            None if guest.chair.peer().is_some() => Way::Forced,
            None => Way::Login,
        };
        let Chair { account, info, .. } = guest.chair;
        self.books.departures.insert(Holder::character_key(&account), character.clone());
        let arrival =
            Arrival { account, name: info.name, peer: None, character: Some(character), way };
        self.outputs.push(Output::Released(Box::new(arrival), None));
    }

    fn welcome(&mut self, date: u64, arrival: Arrival) -> Soldier {
        let Arrival { account, name, peer, character, .. } = arrival;
        let id = self.new_id();
        self.books
            .saved
            .extend(character.clone().map(|stored| (Holder::character_key(&account), stored)));
        let mut character = character.unwrap_or_else(Holder::newcomer);
        if character.location != self.location.name {
            character.pose.cell = self.location.hospital.1;
        }
        let mut soldier = self.soldier_of(id, &name, &character);
        let red_until = character.until.filter(|until| *until > date);
        soldier.red = red_until.is_some();
        if character.newcomer {
            self.give(&mut soldier, &self.world.start_items.clone());
        }
        if self.setup.map.landmarks().city {
            self.care_for(&mut soldier);
        }
        self.books.accounts.push((account.to_string(), name.clone()));
        self.guests.insert(
            id,
            Guest::new(
                id,
                account,
                name,
                peer.map_or(Occupant::Lapsed, Occupant::Connected),
                red_until,
            ),
        );
        soldier
    }

    /// A city heals, repairs, and gives a weapon and ammunition to whoever has none.
    fn care_for(&mut self, soldier: &mut Soldier) {
        let rules = self.setup.rules.clone();
        soldier.health = rules.soldier.health;
        soldier
            .items
            .iter_mut()
            .for_each(|(_, item)| item.durability = rules.new_item(item.id, item.kind).durability);
        let weapons = |soldier: &Soldier| {
            soldier.items.iter().filter_map(|(_, item)| rules.weapon(item.kind)).collect::<Vec<_>>()
        };
        if weapons(soldier).is_empty() {
            self.give(soldier, &[self.world.basic_weapon]);
        }
        let calibres: Vec<ItemKind> =
            weapons(soldier).iter().filter_map(|weapon| rules.kind(&weapon.ammunition)).collect();
        if !soldier.items.iter().any(|(_, item)| calibres.contains(&item.kind)) {
            self.give(soldier, &calibres[..calibres.len().min(1)]);
        }
    }

    fn spawn_npc(&mut self, post: usize) -> Soldier {
        let ((cell, npc), id) = (self.location.posts[post].clone(), self.new_id());
        let mut soldier = Soldier::unequipped(Recruit::new(
            id,
            &npc.name,
            (Team::NPCS, Seat(id.0)),
            Pose { cell, ..Pose::default() },
        ));
        (soldier.stats, soldier.health, soldier.aggressive) =
            (npc.stats, npc.health.unwrap_or(u16::MAX), npc.aggressive);
        self.give(&mut soldier, &npc.items);
        self.settle_npc(id, post);
        soldier
    }

    pub(super) fn settle_npc(&mut self, id: SoldierId, post: usize) {
        self.npcs.insert(id, Resident { post, tactics: Tactics::new(Seed(self.dice.bytes())) });
    }

    fn give(&mut self, soldier: &mut Soldier, kinds: &[ItemKind]) {
        let own =
            std::mem::take(&mut soldier.items).into_iter().map(|(slot, item)| (Some(slot), item));
        let new = self.make(kinds).into_iter().map(|item| (None, item));
        soldier.items = self.setup.rules.pack(own.chain(new));
    }

    /// New items, entered in the ledger. `kinds` are numbered by the world's current rules.
    pub(super) fn make(&mut self, kinds: &[ItemKind]) -> Vec<Item> {
        let names = kinds.iter().filter_map(|kind| self.world.rules.name(*kind));
        let made = names.filter_map(|name| {
            let item = self
                .setup
                .rules
                .new_item(ItemId(self.entropy.word() >> 1), self.setup.rules.kind(name)?);
            self.books.made.push((item.id, name.to_owned()));
            Some(item)
        });
        made.collect()
    }

    fn destroy(&mut self, corpse: PileId) {
        self.books.expiries.remove(&corpse);
        let inside = self
            .battle
            .containers()
            .iter()
            .filter(|pile| pile.id == corpse)
            .flat_map(|pile| &pile.items);
        let strays = self.books.strays.remove(&corpse.0).unwrap_or_default();
        self.books
            .destroyed
            .extend(inside.map(|item| item.id).chain(strays.iter().map(|item| item.id)));
    }

    /// Random, so that it tells nothing of who else has come.
    fn new_id(&mut self) -> SoldierId {
        loop {
            let id = SoldierId(1 + self.entropy.below((1 << 30) - 1) as u32);
            if !self.guests.contains_key(&id)
                && !self.npcs.contains_key(&id)
                && !self.books.expiries.contains_key(&PileId(id.0))
            {
                return id;
            }
        }
    }
}
