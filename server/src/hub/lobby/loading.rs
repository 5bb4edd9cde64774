//! Asks the store for the rooms that this server should have, and has not.

use std::collections::BTreeSet;
use std::sync::Arc;

use wego_protocol::BattleId;
use wego_protocol::net::Moment;

use super::outbox::Outbox;
use super::travellers::NO_ROOM;
use crate::room::{Command, Output};
use crate::settings::Config;

/// A room that fails as soon as it opens is tried no more often than this.
const LOOK_MS: u64 = 1000;

#[derive(Default)]
pub(super) struct Loading {
    underway: BTreeSet<BattleId>,
    /// For a server that is alone: whether a room may be missing.
    must_look: bool,
    /// While anything is set aside, the host can put an arena back at any time.
    set_aside: u64,
    next_look: Moment,
}

impl Loading {
    pub(super) fn underway(&self) -> &BTreeSet<BattleId> {
        &self.underway
    }

    pub(super) fn ask(&mut self, room: BattleId, config: &Arc<Config>, outbox: &mut Outbox) {
        if self.underway.insert(room) {
            outbox.command(room, Command::Forward(Output::Load(config.clone())));
        }
    }

    pub(super) fn note_answer(&mut self, room: BattleId) {
        self.underway.remove(&room);
    }

    pub(super) fn note_missing_room(&mut self) {
        self.must_look = true;
    }

    /// Says whether there is less than before.
    pub(super) fn note_set_aside(&mut self, count: u64) -> bool {
        self.must_look |= self.set_aside > 0;
        std::mem::replace(&mut self.set_aside, count) > count
    }

    pub(super) fn next_deadline(&self) -> Moment {
        if self.must_look || self.set_aside > 0 { self.next_look } else { Moment::NEVER }
    }

    /// Asks which arenas have no server.
    pub(super) fn look(&mut self, now: Moment, outbox: &mut Outbox) {
        (self.must_look, self.next_look) = (false, now + LOOK_MS);
        outbox.command(NO_ROOM, Command::Forward(Output::Orphans(Vec::new())));
    }
}
