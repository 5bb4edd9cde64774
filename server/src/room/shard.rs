//! The rooms of one worker.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use wego_protocol::BattleId;
use wego_protocol::net::{Moment, Timers};

use super::arena::{Room, Stage};
use super::{Command, Output, Outputs, RoomSettings};

/// Rooms served in one call, so that results leave before the next ones are worked out.
const ROOMS_PER_WAKE: usize = 16;

pub(crate) struct Shard {
    settings: RoomSettings,
    rooms: BTreeMap<BattleId, Box<Room>>,
    timers: Timers<BattleId>,
    outputs: Outputs,
}

impl Shard {
    pub(crate) fn new(settings: RoomSettings) -> Self {
        Self { settings, rooms: BTreeMap::new(), timers: Timers::default(), outputs: Vec::new() }
    }

    pub(crate) fn obey(&mut self, now: Moment, id: BattleId, command: Command) {
        let Command::Open(opening) = command else {
            // A plan that comes after the deadline must find the round played.
            let overdue = self.rooms.get(&id).is_some_and(|room| room.is_overdue(now));
            return self.serve(now, id, |room| {
                if overdue {
                    room.advance(now);
                }
                room.obey(now, command);
            });
        };
        match catch_unwind(AssertUnwindSafe(|| Room::open(now, id, *opening, self.settings))) {
            Ok(Ok(room)) => {
                self.rooms.insert(id, Box::new(room));
                self.serve(now, id, |_| {});
            }
            failed => {
                let error = failed.ok().and_then(Result::err).map(|error| error.to_string());
                tracing::error!(battle = %format_args!("{:016x}", id.0), error, "a battle could not start");
                self.outputs.push((id, Output::Closed));
            }
        }
    }

    pub(crate) fn wake(&mut self, now: Moment) {
        let due: Vec<BattleId> =
            std::iter::from_fn(|| self.timers.pop_due(now)).take(ROOMS_PER_WAKE).collect();
        due.into_iter().for_each(|id| self.serve(now, id, |_| {}));
    }

    pub(crate) fn next_deadline(&self) -> Moment {
        self.timers.next_deadline()
    }

    pub(crate) fn take_outputs(&mut self) -> Outputs {
        std::mem::take(&mut self.outputs)
    }

    /// A panic ends that room's battle, with a replay up to it, and touches no other.
    fn serve(&mut self, now: Moment, id: BattleId, work: impl FnOnce(&mut Room)) {
        let Some(room) = self.rooms.get_mut(&id) else { return };
        let served = catch_unwind(AssertUnwindSafe(|| {
            work(room);
            room.advance(now);
        }));
        if served.is_err() {
            tracing::error!(battle = %format_args!("{:016x}", id.0), "a room panicked, and its battle is aborted");
            room.abort(now);
        }
        self.outputs.extend(room.outputs.drain(..).map(|output| (id, output)));
        let deadline = room.next_deadline();
        self.timers.set(id, if deadline < now { now } else { deadline });
        if matches!(room.stage, Stage::Closed) {
            self.rooms.remove(&id);
        }
    }
}
