//! Makes an arena's commits.

use super::SavedArena;
use super::attendance::Attendance;
use super::gallery::Gallery;
use super::mail::Mail;
use super::progress;
use super::record::Record;
use crate::room::Output;
use crate::room::core::RoomCore;
use crate::room::recovery::Saved;
use crate::room::rounds::Rounds;
use crate::store::shared::summaries::Summary;
use crate::store::{BattleResult, Commit, CommitCounter};

pub(super) struct Saver {
    commits: CommitCounter,
    /// As its last commit had it.
    state: Box<str>,
    /// Whether the battle has changed since its progress was last written.
    has_progressed: bool,
    /// It goes with the next commit, and with no other.
    result: Option<Box<BattleResult>>,
}

/// The parts of an arena that a commit is made from.
pub(super) struct Parts<'a> {
    pub(super) core: &'a mut RoomCore,
    pub(super) rounds: &'a mut Rounds,
    pub(super) record: &'a Record,
    pub(super) attendance: &'a Attendance,
    pub(super) gallery: Option<&'a Gallery>,
    pub(super) mail: Option<&'a mut Mail>,
}

impl Saver {
    pub(super) fn new(commits: CommitCounter, has_progressed: bool) -> Self {
        Self { commits, state: Box::default(), has_progressed, result: None }
    }

    pub(super) fn note_progress(&mut self) {
        self.has_progressed = true;
    }

    pub(super) fn note_result(&mut self, result: BattleResult) {
        self.result = Some(Box::new(result));
    }

    /// With `hands_over`, this server gives the room up.
    pub(super) fn save(&mut self, state: SavedArena, hands_over: bool, parts: Parts<'_>) {
        let progress = match std::mem::take(&mut self.has_progressed) {
            true => {
                let battle =
                    parts.core.battle.progress().expect("an arena has only what it began with");
                progress::write(
                    parts.core.id,
                    battle,
                    parts.rounds.between(),
                    parts.record.tallies(),
                )
            }
            false => Vec::new(),
        };
        let state = Saved::Arena(Box::new(state)).to_json();
        let is_state_unchanged = *self.state == state && !self.changes_summary(&parts);
        if !is_state_unchanged {
            self.state = state.as_str().into();
        }
        let log = parts.rounds.take_log();
        let commit = Commit {
            is_state_unchanged,
            progress,
            log,
            hands_over,
            ..self.commits.next(Some(state))
        };
        self.commit(commit, parts);
    }

    /// Takes the room out of the store.
    pub(super) fn remove(&mut self, parts: Parts<'_>) {
        let removal = self.commits.next(None);
        self.commit(removal, parts);
    }

    /// Whether lists can show something new, though the state is as it was.
    fn changes_summary(&self, parts: &Parts<'_>) -> bool {
        parts.mail.is_some() || parts.gallery.is_some() && self.result.is_some()
    }

    fn commit(
        &mut self,
        mut commit: Commit,
        Parts { core, rounds, record, attendance, gallery, mail }: Parts<'_>,
    ) {
        commit.result = self.result.take().map(|result| *result);
        let is_running = rounds.is_running() && commit.result.is_none();
        let (people, mut turn) = (core.players.people(), None);
        if commit.sequence == 1 {
            let named = people.clone().map(|it| (it.account().to_string(), it.info().name.clone()));
            commit.accounts = named.collect();
        }
        match mail {
            Some(mail) => {
                let (its_turn, due, mut unsaved) = mail.take_unsaved(core, attendance, is_running);
                if commit.state.is_none() {
                    unsaved.concerns = people.map(|it| it.account().to_string()).collect();
                }
                (turn, commit.due, commit.mail) =
                    (Some(its_turn), Some(due), Some(Box::new(unsaved)));
            }
            None => {
                commit.seated =
                    people.filter(|it| it.is_seated()).map(|it| it.account().clone()).collect()
            }
        }
        if commit.state.is_some() && !commit.only_appends() {
            let watching = gallery.filter(|_| is_running).map(|it| it.describe(core));
            commit.listed = watching.is_some().then(|| core.name.clone());
            let summary = Summary {
                mode: core.name.clone(),
                map: core.battle.map().name().to_owned(),
                key: record.origin().key.clone(),
                seats: core
                    .players
                    .all()
                    .map(|it| (it.info().clone(), it.account().to_string()))
                    .collect(),
                watching,
                turn,
            };
            commit.summary = Some(serde_json::json!(summary).to_string());
        }
        let concerned = commit.mail.as_ref().map(|mail| mail.concerns.clone()).unwrap_or_default();
        core.outbox.commit(commit);
        if !concerned.is_empty() {
            core.outbox.push(Output::MailChanged(concerned));
        }
    }
}
