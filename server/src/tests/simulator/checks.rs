//! What must hold of the store, whatever has happened.

use std::collections::BTreeMap;

use wego_content::hash::id_from_name;
use wego_content::replay::{Replay, verify};
use wego_protocol::{BattleId, ItemId};

use super::database::Database;
use crate::room::{Output, Outputs, write_off_lost_items};
use crate::settings::Config;
use crate::store::{ChangeState, Holder, HolderKind, Store, audit};

#[derive(Default)]
pub(super) struct Checks {
    /// By key: where each character was last committed to be.
    whereabouts: BTreeMap<String, String>,
    /// Bound items, which never leave their owner, each with his account.
    grants: Vec<(String, ItemId)>,
    has_damage: bool,
    /// Whether the host has dealt with all of it, so that every item must be somewhere again.
    is_settled: bool,
    has_discarded: bool,
    replays: BTreeMap<BattleId, Vec<u8>>,
}

/// A character that a room has written: the room, his key, and his location.
pub(super) type Write = (BattleId, String, String);

pub(super) fn characters_in(batch: &Outputs) -> Vec<Write> {
    let mut writes = Vec::new();
    for (room, output) in batch {
        let Output::Commit(commit) = output else { continue };
        for (key, holder) in &commit.holders {
            let character = holder.as_ref().filter(|it| it.kind == HolderKind::Character);
            writes.extend(character.map(|it| (*room, key.clone(), it.location.clone())));
        }
    }
    writes
}

impl Checks {
    pub(super) fn note_damage(&mut self) {
        self.has_damage = true;
    }

    pub(super) fn has_damage(&self) -> bool {
        self.has_damage
    }

    /// Whether the store has been given this battle's replay.
    pub(super) fn has_ended(&self, battle: BattleId) -> bool {
        self.replays.contains_key(&battle)
    }

    pub(super) fn replay(&self, battle: BattleId) -> Option<&[u8]> {
        self.replays.get(&battle).map(Vec::as_slice)
    }

    pub(super) fn note_grant(&mut self, account: &str, item: ItemId) {
        self.grants.push((account.into(), item));
    }

    pub(super) fn note_discarded(&mut self, key: &str) {
        self.has_discarded = true;
        self.whereabouts.remove(key);
        self.grants.retain(|(account, _)| Holder::character_key(account) != key);
    }

    /// These may have been committed, by a server that may die before it finds out.
    pub(super) fn note_uncertain(&mut self, writes: Vec<Write>) {
        writes.iter().for_each(|(_, key, _)| drop(self.whereabouts.remove(key)));
    }

    /// Only the location that a character is in may write him, or the town if his is gone. Any
    /// other would roll him back.
    pub(super) fn note_committed(&mut self, writes: Vec<Write>, batch: &Outputs) {
        let is_lost = |room: BattleId| {
            batch.iter().any(|(other, output)| *other == room && matches!(output, Output::Gone))
        };
        for (room, key, location) in writes {
            // It may have been refused, or have handed its location over.
            if is_lost(room) {
                self.whereabouts.remove(&key);
                continue;
            }
            let is_it = |name: &&str| id_from_name(name) == room;
            let writer = ["town", "field", "den", "fort"].into_iter().find(is_it).unwrap();
            if let Some(before) = self.whereabouts.insert(key.clone(), location) {
                let may_be_gone = ["den", "fort"].contains(&&*before) && writer == "town";
                assert!(
                    before == writer || may_be_gone,
                    "{writer} wrote {key}, who is in {before}"
                );
            }
        }
    }

    /// Each must verify, as PostgreSQL gives it back if that keeps it.
    pub(super) fn note_replays(&mut self, store: &mut dyn Store, batch: &Outputs) {
        for (_, output) in batch {
            if let Output::Replay(battle, replay) = output {
                let stored = store.replay(*battle).unwrap().unwrap_or_else(|| replay.to_vec());
                verify(&mut Replay::read("replay", &stored[..]).unwrap()).unwrap();
                self.replays.insert(*battle, stored);
            }
        }
    }

    pub(super) fn audit(&self, database: &mut Database) {
        let census = database.store().census().unwrap();
        let found = audit(&census, &Default::default());
        let excused = if self.has_damage && !self.is_settled { found.nowhere.len() } else { 0 };
        assert_eq!(found.faults.len(), excused, "{:#?}", found.faults);
        for (account, item) in &self.grants {
            let change = database.store().item_change(account, &item.to_string()).unwrap().unwrap();
            let key = Holder::character_key(account);
            let his = census.holders.iter().find(|(other, _)| *other == key);
            let has_it = his.map(|(_, his)| his.items.iter().any(|held| held.id == *item));
            let is_owed = change.state == ChangeState::Applied && has_it.is_some();
            assert!(!is_owed || has_it == Some(true), "{key} has lost the granted item {item}");
        }
    }

    /// Once the host has dealt with all damage, nothing is excused. Only what he discarded is gone.
    pub(super) fn settle(&mut self, database: &mut Database, config: &Config) {
        if self.has_discarded {
            write_off_lost_items(database.store(), config).unwrap();
        }
        self.is_settled = true;
    }

    pub(super) fn is_undamaged(&self, database: &mut Database) -> bool {
        let store = database.store();
        store.census().unwrap().unreadable.is_empty() && store.count_set_aside().unwrap() == 0
    }
}
