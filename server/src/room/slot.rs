//! The place of one room on its worker. It opens the room, and keeps its panics in.

use std::panic::{AssertUnwindSafe, catch_unwind};

use wego_protocol::BattleId;
use wego_protocol::net::Moment;

use super::arena::Arena;
use super::location::Location;
use super::{Command, Lane, Output, Outputs, Room, RoomSettings, TravellerCommand};

pub(super) struct Slot {
    id: BattleId,
    /// `None` before it is opened, and after it has closed.
    room: Option<Box<dyn Room>>,
}

impl Slot {
    pub(super) fn new(id: BattleId) -> Self {
        Self { id, room: None }
    }

    pub(super) fn id(&self) -> BattleId {
        self.id
    }

    pub(super) fn is_empty(&self) -> bool {
        self.room.is_none()
    }

    pub(super) fn next_deadline(&self) -> Moment {
        self.room.as_ref().map_or(Moment::NEVER, |room| room.next_deadline())
    }

    /// Where this command is to be obeyed.
    pub(super) fn lane(&self, command: &Command) -> Lane {
        match command {
            Command::OpenArena(new) => new.lane(),
            Command::ResumeArena(stored) => stored.lane(),
            Command::OpenLocation(stored) => stored.lane(),
            Command::Forward(_) | Command::Abandon => Lane::Worker,
            Command::Log(_) => {
                self.room.as_ref().map_or(Lane::Worker, |it| it.lane().max(Lane::Spare))
            }
            _ => self.room.as_ref().map_or(Lane::Worker, |room| room.lane()),
        }
    }

    pub(super) fn obey(
        &mut self,
        now: Moment,
        command: Command,
        settings: RoomSettings,
        outputs: &mut Outputs,
    ) {
        let id = self.id;
        match command {
            Command::OpenArena(new) => {
                self.open(outputs, || Ok(Box::new(Arena::open(now, id, *new, settings)?)));
                self.serve(now, outputs, |_| {});
            }
            Command::ResumeArena(stored) => {
                self.open(outputs, || Ok(Box::new(Arena::resume(now, *stored, settings)?)));
                self.serve(now, outputs, |room| room.go_on(now));
            }
            Command::OpenLocation(stored) => {
                self.open(outputs, || Ok(Box::new(Location::open(now, *stored, settings))));
                self.serve(now, outputs, |room| room.go_on(now));
            }
            Command::Abandon => {
                self.room = None;
                outputs.push((id, Output::Abandoned));
            }
            Command::Forward(output) => outputs.push((id, output)),
            Command::Wake => self.serve(now, outputs, |_| {}),
            Command::AfterOutage { cut_off_until } => self.serve(now, outputs, |room| {
                room.core().settings.set_cut_off_until(cut_off_until);
                room.after_outage(now);
            }),
            // The location closed while he was on his way.
            Command::Traveller(_, TravellerCommand::Arrive(arrival)) if self.is_empty() => {
                outputs.push((id, Output::Released(arrival, None)))
            }
            // It says that a deadline has not really come.
            Command::MailClock(_) => self.serve(now, outputs, |room| room.obey(now, command)),
            #[cfg(test)]
            Command::Panic => self.serve(now, outputs, |_| panic!("a test asked for it")),
            command => {
                // A plan that comes after the deadline must find the round played.
                if self.next_deadline() <= now {
                    self.serve(now, outputs, |_| {});
                }
                self.serve(now, outputs, |room| room.obey(now, command));
            }
        }
    }

    /// Nothing is played here: a room can recover from a panic only once it exists.
    fn open(
        &mut self,
        outputs: &mut Outputs,
        make: impl FnOnce() -> anyhow::Result<Box<dyn Room>>,
    ) {
        let made = catch_unwind(AssertUnwindSafe(make));
        match made.unwrap_or_else(|_| Err(anyhow::anyhow!("it panicked"))) {
            Ok(room) => self.room = Some(room),
            Err(error) => self.give_up(outputs, format!("it could not open: {error:#}")),
        }
    }

    /// Does `work` and then what is due, and takes the room's outputs. A panic touches no other room.
    fn serve(&mut self, now: Moment, outputs: &mut Outputs, work: impl FnOnce(&mut dyn Room)) {
        let (id, Some(room)) = (self.id, &mut self.room) else { return };
        let served = catch_unwind(AssertUnwindSafe(|| {
            work(room.as_mut());
            if !room.core().outbox.ends_room() {
                room.advance(now);
            }
        }));
        if served.is_err() {
            tracing::error!(battle = %format_args!("{:016x}", id.0), "a room panicked");
            metrics::counter!(crate::metrics::PANICS).increment(1);
            if catch_unwind(AssertUnwindSafe(|| room.after_panic(now))).is_err() {
                return self.give_up(outputs, "it could not recover from a panic".into());
            }
        }
        let outbox = &mut room.core().outbox;
        let has_ended = outbox.ends_room();
        outputs.extend(outbox.drain().map(|output| (id, output)));
        if has_ended {
            self.room = None;
        }
    }

    fn give_up(&mut self, outputs: &mut Outputs, cause: String) {
        self.room = None;
        outputs.push((self.id, Output::Unfit(cause)));
    }
}
