//! What an arena commits, and how it is resumed from that.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_protocol::net::Moment;
use wego_protocol::{Outcome, Phase, Seat};
use wego_sim::{Battle, Snapshot};

use super::{Room, Stage, computer};
use crate::replay::{Header, Recorder, Replay};
use crate::room::chair::{Chair, Occupant};
use crate::room::last_result::LastResult;
use crate::room::recovery::Saved;
use crate::room::{Output, RoomSettings, Tenant};
use crate::store::{BattleResult, Journal};

/// Its rules, map, seed and players are at the head of its log.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedArena {
    snapshot: Snapshot,
    /// By seat: the account, and whether it still has the seat.
    accounts: Vec<(Arc<str>, bool)>,
    resigned: Vec<Seat>,
    #[serde(default)]
    last_results: Vec<(Seat, LastResult)>,
}

pub(crate) struct StoredArena {
    journal: Journal,
    saved: SavedArena,
    header: Header,
}

impl StoredArena {
    pub(in crate::room) fn new(
        journal: Journal,
        saved: SavedArena,
        log: &[u8],
    ) -> anyhow::Result<Self> {
        let header =
            Replay::read(&format!("the stored battle {:016x}", journal.room.0), log)?.header;
        Ok(Self { journal, saved, header })
    }

    pub(crate) fn mode(&self) -> &str {
        &self.header.mode
    }

    /// The accounts that have a seat in it.
    pub(crate) fn seats(&self) -> Vec<(Arc<str>, Seat)> {
        self.saved.seats()
    }
}

impl SavedArena {
    pub(in crate::room) fn seats(&self) -> Vec<(Arc<str>, Seat)> {
        let seated = self.accounts.iter().zip(0..).filter(|((_, seated), _)| *seated);
        seated.map(|((account, _), seat)| (account.clone(), Seat(seat))).collect()
    }
}

impl Room {
    pub(in crate::room) fn resume(
        now: Moment,
        stored: StoredArena,
        settings: RoomSettings,
    ) -> Self {
        let StoredArena { journal, saved, header: Header { mode, players, setup, .. } } = stored;
        let chair = |(info, (account, seated)): (wego_protocol::PlayerInfo, (Arc<str>, bool))| {
            let occupant = match (info.computer, seated) {
                (true, _) => computer(setup.seed, info.seat),
                (false, true) => Occupant::Away(now),
                (false, false) => Occupant::Left,
            };
            Chair::new(info, account, occupant)
        };
        let mut room = Self {
            journal,
            mode,
            rules_json: serde_json::json!(setup.rules).to_string().into(),
            settings,
            seed: setup.seed,
            battle: Battle::restore(&setup, saved.snapshot),
            chairs: players.into_iter().zip(saved.accounts).map(chair).collect(),
            stage: Stage::Running(Phase::PLAYBACK),
            deadline: now,
            patient: true,
            resigned: saved.resigned,
            last_results: saved.last_results,
            recorder: Recorder::default(),
            outputs: Vec::new(),
        };
        if let Some(outcome) = room.battle.outcome() {
            room.end(now, outcome);
        }
        room.reopen(now);
        room
    }

    pub(super) fn save(&mut self) {
        let accounts =
            self.chairs.iter().map(|chair| (chair.account.clone(), chair.is_kept())).collect();
        let (snapshot, resigned, last_results) =
            (self.battle.snapshot(), self.resigned.clone(), self.last_results.clone());
        self.commit(
            Some(Saved::Arena(SavedArena { snapshot, accounts, resigned, last_results }).to_json()),
            self.battle.outcome(),
        );
    }

    pub(super) fn commit(&mut self, state: Option<String>, outcome: Option<Outcome>) {
        let people = || self.chairs.iter().filter(|chair| !chair.info.computer);
        let mut commit = self.journal.next(state);
        if commit.state.is_some() {
            commit.log = self.recorder.take_unsaved();
        }
        commit.seated = self
            .chairs
            .iter()
            .filter(|chair| chair.is_kept())
            .map(|chair| chair.account.clone())
            .collect();
        if commit.sequence == 1 {
            commit.accounts = people()
                .map(|chair| (chair.account.to_string(), chair.info.name.clone()))
                .collect();
        }
        let players =
            || people().map(|chair| (chair.account.to_string(), chair.info.team.0)).collect();
        commit.result = outcome.map(|outcome| BattleResult {
            battle: commit.room,
            place: self.mode.clone(),
            outcome,
            players: players(),
        });
        self.outputs.push(Output::Commit(Box::new(commit)));
    }
}
