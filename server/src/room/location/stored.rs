//! A location as the store has it. Its characters, NPCs and piles are rows of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_content::game::{Location as LocationConfig, World};
use wego_content::replay::{Header, Recorder};
use wego_protocol::net::Entropy;
use wego_protocol::{BattleId, ItemId, Seat, Team};
use wego_sim::{Changes, Setup, Snapshot};

use super::conduct::Conduct;
use super::context::soldier_in;
use super::roster::{Post, Roster};
use crate::room::core::RoomCore;
use crate::room::counts::count_ending;
use crate::room::last_result::LastResult;
use crate::room::recovery::Saved;
use crate::room::rounds::{ABORTED, BetweenRounds, Rounds};
use crate::room::{Lane, Output};
use crate::store::{BattleResult, Commit, CommitCounter, Holder};

/// By their keys in the store.
pub(super) type Holders = BTreeMap<String, Holder>;

/// What each commit holds.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedLocation {
    // These three are the roster.
    #[serde(default)]
    posts: BTreeMap<usize, Post>,
    respawns: BTreeMap<usize, u64>,
    #[serde(default)]
    truce_until: u64,
    pub(super) fight: Option<Box<SavedBattle>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedBattle {
    pub(super) id: BattleId,
    pub(super) snapshot: Snapshot,
    /// Each one's seat, account and name.
    #[serde(rename = "guests")]
    pub(super) people: Vec<(Seat, Arc<str>, String)>,
    changes: Changes,
    #[serde(default)]
    last_results: BTreeMap<Seat, LastResult>,
    #[serde(default)]
    pub(super) conduct: Conduct,
}

impl SavedLocation {
    pub(super) fn new(roster: &Roster, fight: Option<SavedBattle>) -> Self {
        let (posts, respawns, truce_until) = roster.to_parts();
        Self { posts, respawns, truce_until, fight: fight.map(Box::new) }
    }

    pub(super) fn roster(&self) -> Roster {
        Roster::from_parts((self.posts.clone(), self.respawns.clone(), self.truce_until))
    }

    pub(crate) fn has_battle(&self) -> bool {
        self.fight.is_some()
    }

    /// The accounts whose soldiers are in its battle.
    pub(crate) fn fighters(&self) -> Vec<Arc<str>> {
        let people = self.fight.iter().flat_map(|battle| &battle.people);
        people.map(|(_, account, _)| account.clone()).collect()
    }

    /// Their accounts and names.
    pub(crate) fn fighter_names(&self) -> impl Iterator<Item = (Arc<str>, String)> {
        let people = self.fight.iter().flat_map(|battle| &battle.people);
        people.map(|(_, account, name)| (account.clone(), name.clone()))
    }

    /// Whether the store still has everyone and everything on its battle's field. A character who
    /// has played elsewhere meanwhile would be rolled back, and what is set aside would be doubled.
    pub(in crate::room) fn agrees_with(&self, holders: &Holders, battle: &Header) -> bool {
        let Some(SavedBattle { people, snapshot, .. }) = self.fight.as_deref() else { return true };
        let stored: BTreeSet<u32> = holders.values().map(|holder| holder.id).collect();
        let npcs = snapshot.soldiers.iter().filter(|it| it.team == Team::NPCS && it.health > 0);
        let piles = snapshot.containers.iter().filter(|pile| !pile.items.is_empty());
        let mut others = npcs.map(|npc| npc.id.0).chain(piles.map(|pile| pile.id.0));
        others.all(|id| stored.contains(&id))
            && people.iter().all(|(seat, account, _)| {
                let stored = holders.get(&Holder::character_key(account));
                let soldier = snapshot.soldiers.iter().find(|it| it.id == soldier_in(*seat));
                stored.zip(soldier).is_some_and(|(stored, soldier)| {
                    let is_his = |id: ItemId| stored.items.iter().any(|item| item.id == id);
                    (&stored.location, stored.id) == (&battle.mode, soldier.id.0)
                        && soldier.items.iter().all(|(_, item)| is_his(item.id))
                })
            })
    }

    /// Ends its battle, if it has one, without opening it. Returns the replay and the commit.
    pub(in crate::room) fn call_off_battle(
        &mut self,
        battle: Option<Header>,
        mut log: Vec<u8>,
        commits: &mut CommitCounter,
        hands_over: bool,
    ) -> Vec<Output> {
        let (mut outputs, mut result) = (Vec::new(), None);
        if let Some((fight, header)) = self.fight.take().zip(battle) {
            count_ending(fight.id, ABORTED);
            log.extend(Recorder::default().finish(ABORTED));
            outputs.push(Output::Replay(fight.id, log.into()));
            // A battle that an earlier version stored knows only who is in it now.
            let present = fight.people.iter().map(|(seat, id, _)| (id.to_string(), seat.0));
            let players: BTreeMap<_, _> = present.chain(fight.conduct.accounts()).collect();
            let players = players.into_iter().collect();
            let (battle, place) = (fight.id, header.mode);
            result = Some(BattleResult {
                battle,
                place,
                outcome: ABORTED,
                players,
                scoreboard: Default::default(),
                finished_ms: crate::clock::unix_ms(),
                details: None,
            });
        }
        let commit = commits.next(Some(Saved::Location(Self::new(&self.roster(), None)).to_json()));
        let commit = Commit { result, clears_log: true, hands_over, ..commit };
        outputs.push(Output::Commit(Box::new(commit)));
        outputs
    }
}

impl SavedBattle {
    pub(super) fn of(rounds: &Rounds, conduct: &Conduct, room: &mut RoomCore) -> Self {
        let people = room.players.people();
        Self {
            id: rounds.battle(),
            people: people
                .map(|player| (player.seat(), player.account().clone(), player.info().name.clone()))
                .collect(),
            snapshot: room.battle.snapshot(),
            changes: rounds.between().changes.clone(),
            last_results: rounds.between().last_results.iter().cloned().collect(),
            conduct: conduct.clone(),
        }
    }

    pub(super) fn between_rounds(&self) -> BetweenRounds {
        BetweenRounds {
            changes: self.changes.clone(),
            last_results: self.last_results.clone().into_iter().collect(),
            ..BetweenRounds::default()
        }
    }
}

/// All that is needed to open a location.
pub(crate) struct StoredLocation {
    pub(in crate::room) world: Arc<World>,
    pub(in crate::room) config: Arc<LocationConfig>,
    pub(in crate::room) commits: CommitCounter,
    pub(crate) saved: SavedLocation,
    /// What its running battle began from.
    pub(in crate::room) battle_setup: Option<Setup>,
    pub(in crate::room) holders: Holders,
    /// For ids, which even test mode must not repeat.
    pub(in crate::room) ids: Entropy,
    pub(in crate::room) dice: Entropy,
}

impl StoredLocation {
    pub(in crate::room) fn lane(&self) -> Lane {
        let map = self.battle_setup.as_ref().map_or(&self.config.map, |battle| &battle.map);
        Lane::of(map, self.holders.len(), self.saved.has_battle())
    }
}
