//! The rooms of one worker.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use wego_protocol::BattleId;
use wego_protocol::net::{Moment, Timers};

use super::arena::Room;
use super::site::Site;
use super::{Command, Output, Outputs, RoomSettings, Tenant};

/// Rooms served in one call, so that results leave before the next ones are worked out.
const ROOMS_PER_WAKE: usize = 16;

pub(crate) struct Shard {
    settings: RoomSettings,
    rooms: BTreeMap<BattleId, Box<dyn Tenant>>,
    timers: Timers<BattleId>,
    outputs: Outputs,
}

impl Shard {
    pub(crate) fn new(settings: RoomSettings) -> Self {
        Self { settings, rooms: BTreeMap::new(), timers: Timers::default(), outputs: Vec::new() }
    }

    pub(crate) fn obey(&mut self, now: Moment, id: BattleId, command: Command) {
        let settings = self.settings;
        match command {
            Command::Open(opening) => {
                self.open(now, id, || Ok(Box::new(Room::open(now, id, *opening, settings)?)))
            }
            Command::Resume(stored) => {
                self.open(now, id, || Ok(Box::new(Room::resume(now, *stored, settings))))
            }
            Command::OpenSite(start) => {
                self.open(now, id, || Ok(Box::new(Site::open(now, *start, settings))))
            }
            Command::Fetch(arrival) => self.outputs.push((id, Output::Fetched(arrival))),
            Command::Abandon => {
                self.rooms.remove(&id);
                self.timers.set(id, Moment::NEVER);
            }
            Command::Job(job) => self.outputs.push((id, Output::Job(Some(job)))),
            #[cfg(test)]
            Command::Panic => self.serve(now, id, |_| panic!("a test asked for it")),
            command => {
                // A plan that comes after the deadline must find the round played.
                if self.rooms.get(&id).is_some_and(|room| room.next_deadline() <= now) {
                    self.serve(now, id, |_| {});
                }
                self.serve(now, id, |room| room.obey(now, command));
            }
        }
    }

    pub(crate) fn wake(&mut self, now: Moment) {
        let due: Vec<BattleId> =
            std::iter::from_fn(|| self.timers.pop_due(now)).take(ROOMS_PER_WAKE).collect();
        due.into_iter().for_each(|id| self.serve(now, id, |_| {}));
    }

    /// After an outage, gives every battle's players their time back.
    pub(crate) fn reopen(&mut self, now: Moment) {
        self.rooms
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| self.serve(now, id, |room| room.reopen(now)));
    }

    pub(crate) fn next_deadline(&self) -> Moment {
        self.timers.next_deadline()
    }

    pub(crate) fn take_outputs(&mut self) -> Outputs {
        std::mem::take(&mut self.outputs)
    }

    fn open(
        &mut self,
        now: Moment,
        id: BattleId,
        make: impl FnOnce() -> anyhow::Result<Box<dyn Tenant>>,
    ) {
        match catch_unwind(AssertUnwindSafe(make)) {
            Ok(Ok(room)) => {
                self.rooms.insert(id, room);
                self.serve(now, id, |_| {});
            }
            failed => {
                let error = failed.ok().and_then(Result::err).map(|error| error.to_string());
                tracing::error!(battle = %format_args!("{:016x}", id.0), error, "a room could not open");
                self.outputs.push((id, Output::Closed));
            }
        }
    }

    /// A panic touches no other room.
    fn serve(&mut self, now: Moment, id: BattleId, work: impl FnOnce(&mut dyn Tenant)) {
        let Some(room) = self.rooms.get_mut(&id) else { return };
        let served = catch_unwind(AssertUnwindSafe(|| {
            work(room.as_mut());
            if !room.outputs().iter().any(|output| matches!(output, Output::Gone)) {
                room.advance(now);
            }
        }));
        if served.is_err() {
            tracing::error!(battle = %format_args!("{:016x}", id.0), "a room panicked");
            metrics::counter!(crate::metrics::PANICS).increment(1);
            room.recover(now);
        }
        let closed =
            room.outputs().iter().any(|output| matches!(output, Output::Closed | Output::Gone));
        self.outputs.extend(room.outputs().drain(..).map(|output| (id, output)));
        self.timers.set(id, room.next_deadline().max(now));
        if closed {
            self.obey(now, id, Command::Abandon);
        }
    }
}
