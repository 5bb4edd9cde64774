//! What outlives the process. Documents are JSON, versioned with the schema. An arena's progress
//! has a version of its own.

mod archive;
mod audit;
mod backup;
mod damage;
pub(crate) mod data_dir;
mod deaths;
mod holder;
mod key;
mod postgres;
mod records;
mod restore;
pub(crate) mod shared;
mod shelf;
mod sql;
mod sqlite;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use archive::{Archive, EXTENSION, delete_unwanted_replays};
pub(crate) use audit::audit;
pub(crate) use backup::{FullBackup, copy_database};
pub(crate) use damage::{
    Contents, Damaged, SetAside, Subject, is_permanent, past_damage, set_aside,
};
pub(crate) use deaths::{Deaths, StoredCorpse, StoredReport};
pub(crate) use holder::{Holder, HolderKind, StoredItem};
pub(crate) use key::{KeyRecord, key_text, parse_key};
pub(crate) use postgres::{
    LEASE_OF_THE_LIVING, LocationOwner, Member, Owner, Postgres, Question, import,
};
pub(crate) use records::{
    AccountRecord, ChangeState, FinishedBattle, ItemChange, Participant, Penalty, Records,
    Sanction, Scores,
};
pub(crate) use restore::restore;
pub(crate) use shared::history::BattleResult;
pub(crate) use shelf::{Mended, Shelf};
pub(crate) use sql::Sql;
pub(crate) use sqlite::Sqlite;

use std::sync::Arc;

use serde::de::DeserializeOwned;
use wego_protocol::{BattleId, ItemId};

use self::shared::mail::MailCommit;
use self::shared::mentions::Mentions;

const SMALL_PROGRESS_BYTES: usize = 16 << 10;

/// All that the server asks of a database.
pub(crate) trait Store: Records + Shelf + Send {
    /// Makes all of them durable, or none. Returns the rooms that another owner has taken over,
    /// whose commits were left out.
    ///
    /// A store that servers share also keeps the replays of the rooms that are not stale.
    fn commit(
        &mut self,
        commits: &[&Commit],
        replays: &[NewReplay<'_>],
    ) -> anyhow::Result<Vec<BattleId>>;

    /// Upkeep that nobody waits for. A server calls it after each batch.
    fn tidy(&mut self) {}

    /// Takes those of the rooms that no other server has, and returns them newest first. After an
    /// error it can be tried again.
    fn take_rooms(&mut self, ids: &[BattleId]) -> anyhow::Result<Vec<StoredRoom>>;

    /// Rooms that no server has, and that players wait for. Newest first.
    fn orphaned_rooms(&mut self, limit: u32) -> anyhow::Result<Vec<BattleId>>;

    /// Which server has a room, where that can be another.
    fn owner(&mut self, _: BattleId) -> anyhow::Result<Owner> {
        Ok(Owner::Nobody)
    }

    /// Has these accounts' servers told that their matches by mail have changed, if those are others.
    fn nudge(&mut self, _accounts: &[String]) -> anyhow::Result<()> {
        Ok(())
    }

    /// The accounts that this server has been told of since it last asked.
    fn take_nudges(&mut self) -> anyhow::Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Call it by `with_sql` or `in_transaction`.
    fn run_sql(&mut self, as_one: bool, work: sql::Work<'_>) -> anyhow::Result<()>;

    /// A room's replay so far.
    fn log(&mut self, room: BattleId) -> anyhow::Result<Vec<u8>>;

    /// Changes the first row of a room's log. The room must then save any replay that it has again.
    fn rewrite_log_head(&mut self, room: BattleId, rewrite: Rewrite<'_>) -> anyhow::Result<()>;

    /// A location's NPCs, corpses and containers, with their keys.
    fn holders_in(&mut self, location: &str) -> anyhow::Result<Vec<(String, Holder)>>;

    fn character(&mut self, account: &str) -> anyhow::Result<Option<Holder>>;

    /// As of one moment.
    fn census(&mut self) -> anyhow::Result<Census>;
}

/// Work for the store's thread. It runs after the commits that were queued before it.
pub(crate) type Job = Box<dyn FnOnce(&mut dyn Store) + Send>;

pub(crate) type Rewrite<'a> = &'a dyn Fn(&[u8]) -> anyhow::Result<Vec<u8>>;

/// The room that it comes from, its battle, and the file.
pub(crate) type NewReplay<'a> = (BattleId, BattleId, &'a [u8]);

/// One step of one room.
#[derive(Default)]
pub(crate) struct Commit {
    pub(crate) room: BattleId,
    pub(crate) epoch: u32,
    pub(crate) sequence: u32,
    /// `None` removes the room.
    pub(crate) state: Option<String>,
    /// Whether `state` and `seated` are those of its last commit. If it has `progress`, the room's
    /// row is then left alone, and the commit only appends.
    pub(crate) is_state_unchanged: bool,
    /// More of the running battle's replay, which holds its plans and events.
    pub(crate) log: Vec<u8>,
    /// The part of an arena's state that each round changes. It goes with the log.
    pub(crate) progress: Vec<u8>,
    /// Whether the log so far is done with.
    pub(crate) clears_log: bool,
    /// By key. `None` removes one.
    pub(crate) holders: Vec<(String, Option<Holder>)>,
    pub(crate) mentions: Vec<Mentions>,
    /// Items that came into the world, with their kinds, and items that went out of it.
    pub(crate) made: Vec<(ItemId, String)>,
    pub(crate) destroyed: Vec<ItemId>,
    /// Ids and names.
    pub(crate) accounts: Vec<(String, String)>,
    pub(crate) result: Option<BattleResult>,
    /// The accounts that can be nowhere else until it lets them go.
    pub(crate) seated: Vec<Arc<str>>,
    /// Whether its owner gives it up, for another server to take.
    pub(crate) hands_over: bool,
    // These three go with `state`, and are an arena's.
    pub(crate) summary: Option<String>,
    /// Its mode, while it can be watched.
    pub(crate) listed: Option<String>,
    /// For a match by mail: when it must be woken, by the mail clock.
    pub(crate) due: Option<u64>,
    pub(crate) mail: Option<Box<MailCommit>>,
}

pub(crate) struct StoredRoom {
    pub(crate) commits: CommitCounter,
    /// Empty for a location that has never committed.
    pub(crate) state: String,
    pub(crate) log: Vec<u8>,
    /// That of the log's last row.
    pub(crate) progress: Vec<u8>,
    /// In a store that servers share: the accounts that were claimed with it.
    pub(crate) claimed: Vec<String>,
}

pub(crate) struct Census {
    /// The ledger: every item that exists, and its kind.
    pub(crate) items: Vec<(ItemId, String)>,
    pub(crate) holders: Vec<(String, Holder)>,
    /// Holders that cannot be read, and have not been set aside yet.
    pub(crate) unreadable: Vec<Damaged>,
}

impl Census {
    fn new(
        items: Vec<(ItemId, String)>,
        rows: Vec<anyhow::Result<(String, Holder)>>,
    ) -> anyhow::Result<Self> {
        let mut census = Self { items, holders: Vec::new(), unreadable: Vec::new() };
        for row in rows {
            match row {
                Ok(holder) => census.holders.push(holder),
                Err(error) => census.unreadable.push(error.downcast()?),
            }
        }
        Ok(census)
    }
}

/// Reads a stored document, whose subject is named if it is damaged.
fn read_document<T: DeserializeOwned>(
    document: &[u8],
    subject: impl FnOnce() -> Subject,
) -> anyhow::Result<T> {
    serde_json::from_slice(document).map_err(|error| subject().damaged(error))
}

impl StoredRoom {
    /// For a room that the store does not have.
    pub(crate) fn blank(id: BattleId) -> Self {
        Self {
            commits: CommitCounter::new(id),
            state: String::new(),
            log: Vec::new(),
            progress: Vec::new(),
            claimed: Vec::new(),
        }
    }
}

/// Numbers a room's commits.
#[derive(Clone, Copy)]
pub(crate) struct CommitCounter {
    pub(crate) room: BattleId,
    epoch: u32,
    sequence: u32,
}

impl Commit {
    pub(crate) fn size(&self) -> usize {
        self.state.as_ref().map_or(0, String::len) + self.log.len() + self.progress.len()
    }

    /// Whether it starts a match from entries, which another server may do at the same time.
    pub(crate) fn takes_entries(&self) -> bool {
        self.mail.as_ref().is_some_and(|mail| !mail.entries.is_empty())
    }

    fn adds_to_log(&self) -> bool {
        !(self.log.is_empty() && self.progress.is_empty())
    }

    /// Small progress is left in earlier rows until they are deleted, since clearing it costs a write.
    fn clears_earlier_progress(&self) -> bool {
        self.progress.len() > SMALL_PROGRESS_BYTES
    }

    /// Whether it leaves the room's row alone. Its sequence number is then only in the log.
    pub(crate) fn only_appends(&self) -> bool {
        self.is_state_unchanged && self.state.is_some() && !self.progress.is_empty()
    }

    /// Whether it is newer than the commit that last wrote the room's row. If not, it is being tried
    /// again after an error that came when it had already gone through. One that only appends can
    /// safely be written twice.
    fn follows(&self, sequence: u32) -> bool {
        self.sequence.wrapping_sub(sequence).cast_signed() > 0
    }
}

impl CommitCounter {
    pub(crate) fn new(room: BattleId) -> Self {
        Self { room, epoch: 1, sequence: 0 }
    }

    pub(crate) fn next(&mut self, state: Option<String>) -> Commit {
        self.sequence = self.sequence.wrapping_add(1);
        Commit {
            room: self.room,
            epoch: self.epoch,
            sequence: self.sequence,
            state,
            ..Commit::default()
        }
    }
}
