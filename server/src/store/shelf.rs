//! The table `set_aside`, where damaged data waits for the host.

use wego_protocol::{BattleId, ItemId};

use super::{Commit, Contents, Holder, ItemChange, Participant, SetAside, Subject};

/// What has been read again, and can go back where it was.
pub(crate) enum Mended {
    /// No server has it until one takes it. `seated` are its players' accounts.
    Arena {
        id: BattleId,
        state: String,
        log: Vec<u8>,
        progress: Vec<u8>,
        seated: Vec<String>,
        /// If so it seats nobody, and is due at once.
        by_mail: bool,
    },
    /// An NPC or a pile names its location, which is then opened anew.
    Holder {
        key: String,
        holder: Holder,
        location: Option<BattleId>,
    },
    Parcel {
        account: String,
        key: String,
        change: ItemChange,
    },
    Result {
        cursor: u64,
        players: Vec<Participant>,
    },
}

/// The part of a [`Store`](super::Store) that keeps damage out of play. Each call is one transaction.
pub(crate) trait Shelf {
    /// Moves it into `set_aside`. A result's row stays, but is no longer read.
    fn set_aside(&mut self, subject: &Subject, cause: &str) -> anyhow::Result<()>;

    /// The key of a holder that cannot be written. Nothing is changed.
    fn refused_holder(&mut self, commits: &[&Commit]) -> anyhow::Result<Option<String>>;

    /// Oldest first.
    fn list_set_aside(&mut self) -> anyhow::Result<Vec<SetAside>>;

    fn count_set_aside(&mut self) -> anyhow::Result<u64>;

    fn contents(&mut self, number: u64) -> anyhow::Result<Contents>;

    /// Fails if something newer is in its place, or if it would disturb a battle.
    fn put_back(&mut self, number: u64, mended: &Mended) -> anyhow::Result<()>;

    /// A result stays, with no players, so that its cursor is not given out again.
    fn discard(&mut self, entry: &SetAside) -> anyhow::Result<()>;

    /// Takes items out of the ledger.
    fn write_off(&mut self, items: &[ItemId]) -> anyhow::Result<()>;
}

pub(super) const TAKEN: &str =
    "something newer is stored in its place, so it can only be discarded";
pub(super) const IN_BATTLE: &str = "its location is in battle; try again when that is over";
pub(super) const PLAYING: &str = "one of its players has another place now; try again later";
pub(super) const GONE: &str = "nothing is set aside under this number";
