//! What a location last committed, and when it must commit again.

use std::collections::BTreeSet;

use wego_protocol::net::Moment;
use wego_sim::Round;

use super::Arrival;
use super::context::Context;
use super::roster::Roster;
use super::stored::{Holders, SavedBattle, SavedLocation};
use crate::room::RoomSettings;
use crate::room::recovery::Saved;
use crate::store::shared::mentions::Mentions;
use crate::store::{Commit, CommitCounter, Holder, HolderKind};

/// Steps while travelling are committed at most this late. All else is committed before it is told.
const LAZY_MS: u64 = 5000;

pub(super) struct Saver {
    commits: CommitCounter,
    /// Everything here that holds items, as the store has it.
    holders: Holders,
    /// The keys of those among them whose dates have been cut down, and are yet to be written.
    redated: BTreeSet<String>,
    roster: Roster,
    /// Characters that have left since the last commit.
    departures: Holders,
    /// The ids and names of the accounts that have come since the last commit.
    accounts: Vec<(String, String)>,
    /// Of the deaths since the last commit.
    mentions: Vec<Mentions>,
    next_lazy_save: Moment,
}

impl Saver {
    pub(super) fn new(commits: CommitCounter, holders: Holders, roster: Roster) -> Self {
        let (redated, departures, accounts, mentions) = Default::default();
        let next_lazy_save = Moment::NEVER;
        Self { commits, holders, redated, roster, departures, accounts, mentions, next_lazy_save }
    }

    /// Takes up the posts in force, and cuts each timer down to its full length, since a clock may
    /// have been wrong. It asks for no commit: the wrong clock may be this one.
    pub(super) fn bring_up_to_date(
        &mut self,
        date: u64,
        settings: &RoomSettings,
        context: &Context,
    ) {
        let npcs = self.holders.values().filter(|holder| holder.kind == HolderKind::Npc);
        self.roster.update(&npcs.map(|npc| npc.post).collect(), context);
        self.roster.limit_dates(date, settings, context);
        let latest = Some(date + settings.scaled(context.world.corpse_ms));
        for (key, holder) in &mut self.holders {
            if holder.is_perishable() && holder.until > latest {
                holder.until = latest;
                self.redated.insert(key.clone());
            }
        }
    }

    pub(super) fn holders(&self) -> &Holders {
        &self.holders
    }

    pub(super) fn roster(&self) -> &Roster {
        &self.roster
    }

    /// As the store has it.
    pub(super) fn character(&self, account: &str) -> Option<&Holder> {
        self.holders.get(&Holder::character_key(account))
    }

    pub(super) fn next_deadline(&self) -> Moment {
        self.next_lazy_save
    }

    pub(super) fn note_arrival(&mut self, arrival: &Arrival) {
        let key = Holder::character_key(&arrival.account);
        self.holders.extend(arrival.character.clone().map(|stored| (key, stored)));
        self.accounts.push((arrival.account.to_string(), arrival.name.clone()));
    }

    pub(super) fn note_departure(&mut self, leaver: &Arrival) {
        let key = Holder::character_key(&leaver.account);
        self.departures.extend(leaver.character.clone().map(|character| (key, character)));
    }

    pub(super) fn note_death(&mut self, mentions: Mentions) {
        self.mentions.push(mentions);
    }

    /// Once nobody is here, their characters are other rooms' to write.
    pub(super) fn forget_characters(&mut self) {
        self.holders.retain(|_, holder| holder.kind != HolderKind::Character);
    }

    pub(super) fn forget_uncommitted(&mut self) {
        (self.departures, self.accounts, self.mentions) = Default::default();
        self.next_lazy_save = Moment::NEVER;
    }

    /// Says whether what has just happened must be committed now. If it can wait, its time is set.
    pub(super) fn must_save(&mut self, now: Moment, passed: &Round) -> bool {
        if !passed.facts.is_empty() {
            self.next_lazy_save = self.next_lazy_save.min(now + LAZY_MS);
        }
        self.next_lazy_save <= now || passed.must_commit()
    }

    /// The commit that brings the store up to this state. It writes only the holders that differ.
    pub(super) fn commit(
        &mut self,
        present: Holders,
        roster: Roster,
        battle: Option<SavedBattle>,
    ) -> Commit {
        // A character that is gone from here lives on elsewhere.
        let gone = self.holders.iter().filter(|(key, holder)| {
            holder.kind != HolderKind::Character && !present.contains_key(*key)
        });
        let changed = present.iter().filter(|(key, holder)| {
            self.holders.get(*key) != Some(holder) || self.redated.contains(*key)
        });
        let written = self.departures.iter().chain(changed);
        let holders = gone
            .map(|(key, _)| (key.clone(), None))
            .chain(written.map(|(key, holder)| (key.clone(), Some(holder.clone()))))
            .collect();
        let saved = SavedLocation::new(&roster, battle);
        let seated = saved.fighters();
        let commit = self.commits.next(Some(Saved::Location(saved).to_json()));
        let accounts = std::mem::take(&mut self.accounts);
        let mentions = std::mem::take(&mut self.mentions);
        (self.holders, self.roster) = (present, roster);
        self.redated.clear();
        self.forget_uncommitted();
        Commit { holders, seated, accounts, mentions, ..commit }
    }

    /// A commit that leaves all holders as they are, and the location with no battle.
    pub(super) fn commit_at_rest(&mut self) -> Commit {
        let saved = SavedLocation::new(&self.roster, None);
        Commit { clears_log: true, ..self.commits.next(Some(Saved::Location(saved).to_json())) }
    }
}
