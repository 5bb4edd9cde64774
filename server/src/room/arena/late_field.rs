//! The whole field of an arena, some rounds late.

use std::collections::VecDeque;

use wego_content::replay::{Entry, Replay};
use wego_protocol::{ServerMessage, ServerTime, View};
use wego_sim::{Fact, ObjectiveKinds, Onlooker};

/// Each round's number and facts.
pub(super) type Unshown = VecDeque<(u32, Vec<Fact>)>;

pub(super) struct LateField {
    onlooker: Onlooker,
    rounds_late: u32,
    /// The next round to be shown.
    round: u32,
    /// Whether where everyone started is old enough to be shown.
    has_begun: bool,
    unshown: Unshown,
}

impl LateField {
    /// Follows what the store has of the battle, and then `later` rounds. It plays nothing again.
    pub(super) fn from_log(
        log: &[u8],
        kinds: &ObjectiveKinds,
        rounds_late: u8,
        later: Unshown,
    ) -> anyhow::Result<Self> {
        let mut replay = Replay::read("its log", log)?;
        replay.header.setup.kinds = kinds.clone();
        let mut field = Self {
            onlooker: Onlooker::new(&replay.header.setup)?,
            rounds_late: rounds_late.into(),
            round: replay.header.setup.deployment.is_empty().into(),
            has_begun: false,
            unshown: Unshown::new(),
        };
        // A running battle's replay is cut short, which reads as an error.
        let logged = std::iter::from_fn(|| match replay.next_entry() {
            Ok(Entry::Round(round)) => Some((round.number, round.events)),
            _ => None,
        });
        for (number, facts) in logged.chain(later) {
            if number >= field.round + field.unshown.len() as u32 {
                field.add(number, facts);
                field.begin(false);
                while field.next_result(false).is_some() {}
            }
        }
        Ok(field)
    }

    /// What one who comes now is given: the next round to be shown, and the view before it.
    pub(super) fn scene(&self) -> (u32, View) {
        (self.round, if self.has_begun { self.onlooker.view().clone() } else { View::default() })
    }

    pub(super) fn add(&mut self, round: u32, facts: Vec<Fact>) {
        self.unshown.push_back((round, facts));
    }

    /// Says whether the start has just come to be shown, so that `scene` is another.
    pub(super) fn begin(&mut self, is_over: bool) -> bool {
        let begins = !self.has_begun && (is_over || self.is_old_enough(0));
        self.has_begun |= begins;
        begins
    }

    /// The next round that may be shown. Once the battle is over, all may.
    pub(super) fn next_result(&mut self, is_over: bool) -> Option<ServerMessage> {
        if !is_over && !self.is_old_enough(self.round) {
            return None;
        }
        let ((round, facts), before) = (self.unshown.pop_front()?, self.onlooker.view().clone());
        let story = self.onlooker.follow(round, &facts);
        let update = self.onlooker.view().update_since(&before);
        self.round = round + 1;
        Some(ServerMessage::RoundPlayed { round, serial: 0, locked: ServerTime(0), story, update })
    }

    fn is_old_enough(&self, round: u32) -> bool {
        self.unshown.back().is_some_and(|(last, _)| *last >= round + self.rounds_late)
    }
}
