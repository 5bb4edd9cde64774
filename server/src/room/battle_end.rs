//! The end of a battle, and the messages that tell of it.

use std::sync::Arc;

use wego_protocol::lobby::Report;
use wego_protocol::net::PeerId;
use wego_protocol::{BattleId, Outcome, Scoreboard, ServerExtras, ServerMessage};
use wego_sim::Seed;

use super::Output;

const REPLAY_PART_BYTES: usize = 256 << 10;

/// A room keeps only the last lines of its replay in memory. The rest is in the store, as its log.
#[derive(Clone)]
pub(crate) struct BattleEnd {
    pub(super) battle: BattleId,
    pub(super) outcome: Outcome,
    pub(super) report: Report,
    pub(super) scoreboard: Scoreboard,
    pub(super) seed: Seed,
    pub(super) last_lines: Vec<u8>,
}

impl BattleEnd {
    /// The whole replay for the store, and the ending and the replay for each of `peers`.
    pub(super) fn outputs(&self, mut log: Vec<u8>, peers: &[PeerId]) -> Vec<Output> {
        log.extend_from_slice(&self.last_lines);
        let count = log.len().div_ceil(REPLAY_PART_BYTES);
        let parts = (1..).zip(log.chunks(REPLAY_PART_BYTES)).map(|(number, part)| {
            ServerMessage::ReplayPart { last: number == count, bytes: part.to_vec() }
        });
        let messages = self.messages(parts);
        let sends = peers
            .iter()
            .flat_map(|peer| messages.iter().map(|message| Output::Send(*peer, message.clone())));
        [Output::Replay(self.battle, log.into())].into_iter().chain(sends).collect()
    }

    /// They get an empty replay, since a thousand copies would hold up other battles.
    pub(super) fn for_spectators(&self) -> Vec<Arc<[u8]>> {
        self.messages([ServerMessage::ReplayPart { last: true, bytes: Vec::new() }])
    }

    fn messages(&self, replay: impl IntoIterator<Item = ServerMessage>) -> Vec<Arc<[u8]>> {
        let ended = ServerMessage::Ended { outcome: self.outcome, seed: self.seed.0 };
        let mut extras = ServerExtras::default();
        (extras.report, extras.scoreboard) = (self.report.clone(), self.scoreboard.clone());
        [ended].into_iter().chain(replay).map(|it| it.encode_with(&extras).into()).collect()
    }
}
