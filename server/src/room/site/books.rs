//! What a location commits, and how it is set up again from that.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_protocol::net::{Entropy, Moment};
use wego_protocol::{BattleId, Deed, ItemId, Millis, PileId, Pose, Seat, Slot, SoldierId, Team};
use wego_sim::{
    Battle, Changes, Container, Happening, Recruit, Round, Seed, Setup, Snapshot, Soldier,
    container_id,
};

use super::fight::Fight;
use super::people::Guest;
use super::{Arrival, Site, Stage, Way};
use crate::config::{Location, World};
use crate::replay::{Recorder, Replay};
use crate::room::chair::Occupant;
use crate::room::last_result::LastResult;
use crate::room::recovery::Saved;
use crate::room::{Output, RoomSettings};
use crate::store::{BattleResult, Holder, HolderKind, Journal, StoredItem};

/// Steps while travelling are committed at most this late. All else is committed before it is told.
const LAZY_MS: u64 = 5000;

pub(super) struct Books {
    journal: Journal,
    /// Everything here that holds items, as last committed, by key.
    pub(super) saved: BTreeMap<String, Holder>,
    saved_respawns: BTreeMap<usize, u64>,
    /// By their holder's id: items of kinds that the rules no longer have. They are only kept.
    pub(super) strays: BTreeMap<u32, Vec<StoredItem>>,
    /// These two hold dates: when each corpse goes, and when each post's NPC comes back.
    pub(super) expiries: BTreeMap<PileId, u64>,
    pub(super) respawns: BTreeMap<usize, u64>,
    // The rest is yet to be committed.
    pub(super) departures: BTreeMap<String, Holder>,
    pub(super) made: Vec<(ItemId, String)>,
    pub(super) destroyed: Vec<ItemId>,
    pub(super) accounts: Vec<(String, String)>,
    pub(super) result: Option<BattleResult>,
    pub(super) next_lazy_save: Moment,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedSite {
    respawns: BTreeMap<usize, u64>,
    fight: Option<SavedFight>,
}

#[derive(Serialize, Deserialize)]
struct SavedFight {
    id: BattleId,
    snapshot: Snapshot,
    /// Each one's soldier, account and name.
    guests: Vec<(SoldierId, Arc<str>, String)>,
    changes: Changes,
    #[serde(default)]
    last_results: BTreeMap<SoldierId, LastResult>,
}

impl SavedSite {
    /// The accounts whose soldiers are in its battle.
    pub(crate) fn fighters(&self) -> Vec<Arc<str>> {
        self.fight
            .iter()
            .flat_map(|fight| &fight.guests)
            .map(|(_, account, _)| account.clone())
            .collect()
    }
}

pub(crate) struct SiteStart {
    world: Arc<World>,
    location: Arc<Location>,
    journal: Journal,
    pub(crate) saved: SavedSite,
    /// What a running battle began from.
    setup: Option<Setup>,
    holders: BTreeMap<String, Holder>,
    entropy: Entropy,
    dice: Entropy,
}

impl SiteStart {
    pub(in crate::room) fn new(
        (world, location): (Arc<World>, Arc<Location>),
        journal: Journal,
        saved: SavedSite,
        log: &[u8],
        holders: BTreeMap<String, Holder>,
        (entropy, dice): (Entropy, Entropy),
    ) -> anyhow::Result<Self> {
        let setup = saved
            .fight
            .as_ref()
            .map(|_| Replay::read(&location.name, log).map(|replay| replay.header.setup))
            .transpose()?;
        Ok(Self { world, location, journal, saved, setup, holders, entropy, dice })
    }
}

impl Books {
    fn new(
        journal: Journal,
        saved: BTreeMap<String, Holder>,
        respawns: BTreeMap<usize, u64>,
    ) -> Self {
        let corpses = saved.values().filter(|holder| holder.kind == HolderKind::Corpse);
        let expiries =
            corpses.map(|corpse| (PileId(corpse.id), corpse.until.unwrap_or(0))).collect();
        let (strays, departures, made, destroyed, accounts, result) = Default::default();
        let (saved_respawns, next_lazy_save) = (respawns.clone(), Moment::NEVER);
        Self {
            journal,
            saved,
            saved_respawns,
            strays,
            expiries,
            respawns,
            departures,
            made,
            destroyed,
            accounts,
            result,
            next_lazy_save,
        }
    }
}

impl Site {
    pub(in crate::room) fn open(now: Moment, start: SiteStart, settings: RoomSettings) -> Self {
        let SiteStart {
            world,
            location,
            journal,
            saved,
            setup: began_from,
            holders,
            entropy,
            dice,
        } = start;
        let setup = Setup::new(world.rules.clone(), location.map.clone(), Seed::from(0));
        let (battle, books) = (
            Battle::new(&setup).expect("an empty field is sound"),
            Books::new(journal, holders, saved.respawns),
        );
        let (guests, npcs, waiting, orders, trail, outputs) = Default::default();
        let (stage, back_off) = (Stage::Resting(now), (1000, now));
        let mut site = Self {
            world,
            location,
            settings,
            entropy,
            dice,
            setup,
            battle,
            stage,
            guests,
            npcs,
            waiting,
            orders,
            trail,
            books,
            back_off,
            outputs,
        };
        if let Some((fight, setup)) = saved.fight.zip(began_from) {
            site.resume_fight(now, fight, setup);
        }
        site
    }

    /// The battle keeps the rules and the map that it began with.
    fn resume_fight(&mut self, now: Moment, saved: SavedFight, setup: Setup) {
        (self.battle, self.setup) = (Battle::restore(&setup, saved.snapshot), setup);
        for holder in self.books.saved.values().cloned().collect::<Vec<_>>() {
            self.books.strays.insert(holder.id, holder.unpack(&self.setup.rules).1);
            if holder.kind == HolderKind::Npc {
                self.settle_npc(SoldierId(holder.id), holder.post);
            }
        }
        for (id, account, name) in saved.guests {
            let red_until = self
                .books
                .saved
                .get(&Holder::character_key(&account))
                .and_then(|character| character.until);
            self.guests.insert(
                id,
                Guest::new(id, account, name, Occupant::Away(Moment::NEVER), red_until),
            );
        }
        self.stage = Stage::Fight(Box::new(Fight::new(
            saved.id,
            Recorder::default(),
            saved.changes,
            saved.last_results,
        )));
        self.reopen_planning(now);
    }

    /// Puts the NPCs, corpses and containers of the last commit on the field, under today's rules.
    pub(super) fn set_up_from_the_books(&mut self, now: Moment, truce: Millis) {
        self.setup = Setup::new(self.world.rules.clone(), self.location.map.clone(), Seed::from(0));
        self.npcs.clear();
        let (mut setup, mut changes) = (self.setup.clone(), Changes::default());
        for holder in self
            .books
            .saved
            .values()
            .filter(|holder| holder.kind != HolderKind::Character)
            .cloned()
            .collect::<Vec<_>>()
        {
            if holder.kind == HolderKind::Npc {
                let kind = self.location.posts.get(holder.post).map(|(_, kind)| kind.clone());
                let mut soldier = self.soldier_of(
                    SoldierId(holder.id),
                    kind.as_ref().map_or("Stranger", |kind| &kind.name),
                    &holder,
                );
                (soldier.team, soldier.aggressive) =
                    (Team::NPCS, kind.is_some_and(|kind| kind.aggressive));
                self.settle_npc(soldier.id, holder.post);
                changes.arrivals.push(soldier);
                continue;
            }
            let ((items, strays), terrain) = (holder.unpack(&setup.rules), setup.map.terrain());
            let cell = wego_protocol::Cell::new(
                holder.pose.cell.x.min(terrain.width() - 1),
                holder.pose.cell.y.min(terrain.height() - 1),
            );
            let mut pile = Container::closed(
                PileId(holder.id),
                cell,
                items.into_iter().map(|(_, item)| item).collect(),
            );
            (pile.corpse, pile.open) = (holder.kind == HolderKind::Corpse, holder.open);
            self.books.strays.insert(holder.id, strays);
            setup.containers.push(pile);
        }
        for (cell, kinds) in &self.location.clone().containers {
            if setup.containers.iter().all(|pile| pile.id != container_id(*cell)) {
                setup.containers.push(Container::closed(
                    container_id(*cell),
                    *cell,
                    self.make(kinds),
                ));
            }
        }
        self.begin_travel(now, setup, truce);
        self.leave_trail(Millis(0), &changes);
        let placed = self.battle.pass(Millis(0), &changes);
        self.take_stock(now, &placed);
    }

    /// Drops all that was not committed, and has every guest come in anew as he was then.
    pub(super) fn fall_back(&mut self, interrupted: Stage) {
        // What came before a commit stands. Those let go after it are let go as they were then.
        let mut told = std::mem::take(&mut self.outputs);
        let committed = told
            .iter()
            .rposition(|output| matches!(output, Output::Commit(_)))
            .map_or(0, |last| last + 1);
        for output in told.split_off(committed) {
            if let Output::Released(arrival, refusal) = output {
                let character = self
                    .books
                    .saved
                    .get(&Holder::character_key(&arrival.account))
                    .cloned()
                    .or(arrival.character);
                told.push(Output::Released(
                    Box::new(Arrival { character, way: Way::Forced, ..*arrival }),
                    refusal,
                ));
            }
        }
        self.outputs = told;
        self.books = Books::new(
            self.books.journal,
            std::mem::take(&mut self.books.saved),
            self.books.saved_respawns.clone(),
        );
        let result = self.abort(interrupted);
        self.release_guests();
        self.commit_as_resting(result);
    }

    fn commit_as_resting(&mut self, result: Option<BattleResult>) {
        let state =
            Saved::Location(SavedSite { respawns: self.books.respawns.clone(), fight: None });
        let commit = self.books.journal.next(Some(state.to_json()));
        self.outputs.push(Output::Commit(Box::new(crate::store::Commit {
            clears_log: true,
            result,
            ..commit
        })));
    }

    /// They wait to be let in again, as their characters were last committed.
    pub(super) fn release_guests(&mut self) {
        self.orders.clear();
        for guest in std::mem::take(&mut self.guests).into_values() {
            let (account, name) = (guest.chair.account, guest.chair.info.name);
            let character = self.books.saved.remove(&Holder::character_key(&account));
            self.outputs.push(Output::Released(
                Box::new(Arrival { account, name, peer: None, character, way: Way::Forced }),
                None,
            ));
        }
        self.books.saved.retain(|_, holder| holder.kind != HolderKind::Character);
    }

    pub(super) fn save_if_needed(&mut self, now: Moment, round: &Round, changed: bool) {
        let lasts = |what: &Happening| match what {
            Happening::Did { deed } => {
                [Deed::RELOADED, Deed::STOWED, Deed::OPENED, Deed::LOOTED].contains(deed)
            }
            Happening::Turn { .. }
            | Happening::Step { .. }
            | Happening::Posed { .. }
            | Happening::Sighted { .. }
            | Happening::Lost { .. } => false,
            Happening::Blocked { .. }
            | Happening::Done { .. }
            | Happening::Skipped { .. }
            | Happening::Finished => false,
            _ => true,
        };
        if changed
            || self.books.next_lazy_save <= now
            || round.facts.iter().any(|fact| lasts(&fact.what))
        {
            self.save();
        } else if !round.facts.is_empty() {
            self.books.next_lazy_save = self.books.next_lazy_save.min(now + LAZY_MS);
        }
    }

    pub(super) fn save(&mut self) {
        let present = self.present_holders();
        let departures = std::mem::take(&mut self.books.departures);
        let gone = self.books.saved.iter().filter(|(key, holder)| {
            holder.kind != HolderKind::Character && !present.contains_key(*key)
        });
        let mut holders: Vec<_> = gone.map(|(key, _)| (key.clone(), None)).collect();
        let changed =
            present.iter().filter(|(key, holder)| self.books.saved.get(*key) != Some(holder));
        holders.extend(
            departures
                .iter()
                .chain(changed)
                .map(|(key, holder)| (key.clone(), Some(holder.clone()))),
        );

        let (mut log, mut fight) = (Vec::new(), None);
        if let Stage::Fight(running) = &mut self.stage {
            let guests = self
                .guests
                .iter()
                .map(|(id, guest)| {
                    (*id, guest.chair.account.clone(), guest.chair.info.name.clone())
                })
                .collect();
            let (changes, last_results) = (running.changes.clone(), running.last_results.clone());
            fight = Some(SavedFight {
                id: running.id,
                snapshot: self.battle.snapshot(),
                guests,
                changes,
                last_results,
            });
            log = running.recorder.take_unsaved();
        }
        let books = &mut self.books;
        let saved = SavedSite { respawns: books.respawns.clone(), fight };
        let seated = saved.fighters();
        let mut commit = books.journal.next(Some(Saved::Location(saved).to_json()));
        commit.seated = seated;
        (commit.holders, commit.log, commit.clears_log, commit.result) =
            (holders, log, books.result.is_some(), books.result.take());
        (commit.made, commit.destroyed) =
            (std::mem::take(&mut books.made), std::mem::take(&mut books.destroyed));
        commit.accounts = std::mem::take(&mut books.accounts);
        (books.saved, books.saved_respawns, books.next_lazy_save) =
            (present, books.respawns.clone(), Moment::NEVER);
        self.outputs.push(Output::Commit(Box::new(commit)));
    }

    pub(super) fn hand_over(&mut self) {
        if matches!(self.stage, Stage::Resting(_)) {
            // Nothing is on the field, so the last commit stands as it is.
            self.commit_as_resting(None);
        } else {
            self.save();
        }
        if let Some(Output::Commit(commit)) = self.outputs.last_mut() {
            commit.hands_over = true;
        }
        self.outputs.push(Output::Gone);
    }

    fn present_holders(&mut self) -> BTreeMap<String, Holder> {
        let mut present = BTreeMap::new();
        let key = |kind: &str, id: u32| format!("{kind}/{}/{id}", self.location.name);
        for soldier in self.battle.soldiers() {
            present.extend(match (self.guests.get(&soldier.id), self.npcs.get(&soldier.id)) {
                (Some(guest), _) => {
                    let character = Holder {
                        until: guest.red_until,
                        ..self.holder_of(&soldier, HolderKind::Character)
                    };
                    Some((Holder::character_key(&guest.chair.account), character))
                }
                (None, npc) => npc.map(|npc| {
                    (
                        key("npc", soldier.id.0),
                        Holder { post: npc.post, ..self.holder_of(&soldier, HolderKind::Npc) },
                    )
                }),
            });
        }
        for pile in self.battle.containers() {
            let holder = Holder {
                kind: if pile.corpse { HolderKind::Corpse } else { HolderKind::Container },
                location: self.location.name.clone(),
                id: pile.id.0,
                pose: Pose { cell: pile.cell, ..Pose::default() },
                open: pile.open,
                until: self.books.expiries.get(&pile.id).copied(),
                items: self
                    .stored(pile.id.0, pile.items.iter().map(|item| (Slot::Inventory, item))),
                ..Holder::default()
            };
            present.insert(key("pile", pile.id.0), holder);
        }
        present
    }

    pub(super) fn holder_of(&self, soldier: &Soldier, kind: HolderKind) -> Holder {
        let Soldier { id, pose, health, stats, hand, .. } = *soldier;
        let items = self.stored(id.0, soldier.items.iter().map(|(slot, item)| (*slot, item)));
        Holder {
            kind,
            location: self.location.name.clone(),
            id: id.0,
            pose,
            health,
            stats,
            hand,
            items,
            ..Holder::default()
        }
    }

    pub(super) fn soldier_of(&mut self, id: SoldierId, name: &str, holder: &Holder) -> Soldier {
        let (items, strays) = holder.unpack(&self.setup.rules);
        self.books.strays.extend((!strays.is_empty()).then_some((id.0, strays)));
        let mut soldier =
            Soldier::unequipped(Recruit::new(id, name, (Team(id.0), Seat(id.0)), holder.pose));
        (soldier.health, soldier.stats, soldier.hand, soldier.items) =
            (holder.health, holder.stats, holder.hand, items);
        soldier
    }

    fn stored<'a>(
        &self,
        holder: u32,
        items: impl Iterator<Item = (Slot, &'a wego_protocol::Item)>,
    ) -> Vec<StoredItem> {
        let strays = self.books.strays.get(&holder).into_iter().flatten().cloned();
        items
            .map(|(slot, item)| StoredItem::new(&self.setup.rules, slot, item))
            .chain(strays)
            .collect()
    }
}
