//! What the admin API reads from the store, and writes to it. Times are seconds since 1970.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wego_protocol::{BattleId, Decider, ItemId, Scoreboard, Team};

use super::shared::history::Details;
use super::{Holder, StoredItem, Subject, read_document};

/// The part of a [`Store`](super::Store) that no room needs. Each call is one transaction.
pub(crate) trait Records {
    /// In the order that they were committed, from the one after `cursor`.
    fn results(&mut self, cursor: u64, limit: u32) -> anyhow::Result<Vec<FinishedBattle>>;

    fn result(&mut self, battle: BattleId) -> anyhow::Result<Option<FinishedBattle>>;

    /// Whether any server has this room.
    fn is_running(&mut self, battle: BattleId) -> anyhow::Result<bool>;

    /// Only a store that servers share keeps them.
    fn replay(&mut self, _: BattleId) -> anyhow::Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Likewise.
    fn delete_replays(&mut self, _: &[BattleId]) -> anyhow::Result<()> {
        Ok(())
    }

    fn account(&mut self, id: &str) -> anyhow::Result<Option<AccountRecord>>;

    /// Ids that start with `prefix`, sort after `after`, and have not played since `idle_since`.
    /// With `or_never`, also those that have only been granted something. Without, none that has a
    /// match by mail.
    fn idle_accounts(
        &mut self,
        prefix: &str,
        idle_since: u64,
        or_never: bool,
        after: &str,
        limit: u32,
    ) -> anyhow::Result<Vec<String>>;

    /// With all that names them, but for those that another server holds. Returns how many there
    /// were. Their replays are only noted as unwanted.
    fn delete_accounts(&mut self, ids: &[String]) -> anyhow::Result<usize>;

    fn sanctions(&mut self) -> anyhow::Result<Vec<(String, Penalty, Sanction)>>;

    /// `None` lifts it.
    fn set_sanction(
        &mut self,
        account: &str,
        penalty: Penalty,
        sanction: Option<&Sanction>,
    ) -> anyhow::Result<()>;

    /// Replaces any change of his under this key.
    fn put_item_change(
        &mut self,
        account: &str,
        key: &str,
        change: &ItemChange,
    ) -> anyhow::Result<()>;

    fn item_change(&mut self, account: &str, key: &str) -> anyhow::Result<Option<ItemChange>>;

    /// Oldest first.
    fn pending_item_changes(&mut self, account: &str) -> anyhow::Result<Vec<ItemChange>>;

    /// Applies his pending item changes and returns his character, which no location may hold now.
    /// It fails for a character who is set aside.
    fn fetch_character(&mut self, account: &str) -> anyhow::Result<Option<Holder>>;
}

#[derive(Serialize)]
pub(crate) struct FinishedBattle {
    /// 0 in a list that is not read by cursors.
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) cursor: u64,
    /// In hex.
    pub(crate) battle: String,
    pub(crate) finished: u64,
    pub(crate) place: String,
    pub(crate) ending: String,
    pub(crate) winner: Option<u32>,
    pub(crate) players: Vec<Participant>,
    #[serde(flatten)]
    pub(crate) scores: Option<Scores>,
    #[serde(flatten)]
    pub(crate) details: Option<Details>,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

/// A column of the result with this cursor that may be null.
pub(super) fn read_column<T: DeserializeOwned>(
    stored: Option<&[u8]>,
    cursor: u64,
) -> anyhow::Result<Option<T>> {
    stored.map(|bytes| read_document(bytes, || Subject::Result(cursor))).transpose()
}

/// What the result of a battle with objectives adds.
#[derive(Serialize)]
pub(crate) struct Scores {
    scores: Vec<Score>,
    decided_by: Option<Decider>,
}

#[derive(Serialize)]
struct Score {
    team: Team,
    points: u32,
}

impl From<Scoreboard> for Scores {
    fn from(Scoreboard { scores, decided_by }: Scoreboard) -> Self {
        let scores = scores.into_iter().map(|(team, points)| Score { team, points }).collect();
        Self { scores, decided_by }
    }
}

impl Scores {
    pub(crate) fn by_team(&self) -> Vec<(Team, u32)> {
        self.scores.iter().map(|score| (score.team, score.points)).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Participant {
    pub(crate) account: String,
    pub(crate) team: u32,
}

#[derive(Serialize)]
pub(crate) struct AccountRecord {
    pub(crate) name: String,
    pub(crate) created: u64,
    pub(crate) last_played: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Penalty {
    Ban,
    Mute,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sanction {
    /// `None` is for ever.
    pub(crate) until: Option<u64>,
    pub(crate) reason: String,
}

/// A change to a character's items. The table `parcels` holds them.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ItemChange {
    pub(crate) item: ItemId,
    /// The item, if this grants it.
    pub(crate) new: Option<StoredItem>,
    pub(crate) bound: bool,
    pub(crate) reference: Option<String>,
    pub(crate) state: ChangeState,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeState {
    Pending,
    Applied,
    /// The item to be bound was no longer his.
    Missed,
}

impl Penalty {
    pub(crate) const ALL: [Self; 2] = [Self::Ban, Self::Mute];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Ban => "ban",
            Self::Mute => "mute",
        }
    }
}

impl Sanction {
    pub(crate) fn holds_at(&self, date: u64) -> bool {
        self.until.is_none_or(|until| date < until)
    }
}

impl ItemChange {
    pub(super) fn apply(&mut self, character: &mut Holder) {
        character.items.extend(self.new.clone());
        self.state = match character.items.iter_mut().find(|held| held.id == self.item) {
            Some(item) => {
                (item.bound, item.reference) = (self.bound, self.reference.clone());
                ChangeState::Applied
            }
            None => ChangeState::Missed,
        };
    }
}
