//! The rounds that a player of a match by mail has yet to see, or else the last one.

use serde::{Deserialize, Serialize};
use wego_protocol::{ServerMessage, View};

use crate::room::last_result::{Base64, LastResult};

// Past either of these the oldest rounds go, though he has not seen them.
const MAX_ROUNDS: usize = 64;
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Backlog {
    /// The number of the first of `results`.
    first: u32,
    /// From before that round, as it is sent.
    view: Base64,
    results: Vec<LastResult>,
    unseen_from: u32,
}

impl Backlog {
    /// `view` is from before this round.
    pub(super) fn new(round: u32, view: &View) -> Self {
        Self {
            first: round,
            view: Base64(view.pack().into()),
            results: Vec::new(),
            unseen_from: round,
        }
    }

    pub(super) fn add(&mut self, result: LastResult) {
        self.results.push(result);
        self.trim();
    }

    pub(super) fn note_seen(&mut self, round: u32) {
        let played_until = self.first + self.results.len() as u32;
        self.unseen_from = self.unseen_from.max(round.saturating_add(1).min(played_until));
        self.trim();
    }

    pub(super) fn has_unseen(&self) -> bool {
        self.unseen_from < self.first + self.results.len() as u32
    }

    /// `None` before the first round has been played.
    pub(super) fn recap(&self) -> Option<ServerMessage> {
        let view = View::unpack(&self.view.0).ok().filter(|_| !self.results.is_empty())?;
        let results = self.results.iter().map(|result| result.message().to_vec()).collect();
        Some(ServerMessage::Recap { view, results, unseen_from: self.unseen_from })
    }

    fn trim(&mut self) {
        let bytes =
            |results: &[LastResult]| results.iter().map(|it| it.message().len()).sum::<usize>();
        while self.results.len() > 1
            && (self.first < self.unseen_from
                || self.results.len() > MAX_ROUNDS
                || bytes(&self.results) > MAX_BYTES)
        {
            let oldest = ServerMessage::decode(&self.results.remove(0).message());
            if let (Ok(ServerMessage::RoundPlayed { update, .. }), Ok(mut view)) =
                (oldest, View::unpack(&self.view.0))
                && view.apply(&update)
            {
                self.view = Base64(view.pack().into());
            }
            self.first += 1;
        }
    }
}
