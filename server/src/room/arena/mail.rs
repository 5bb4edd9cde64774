//! What a match by mail adds to an arena: a deadline that outlasts the server, plans that are
//! stored, and turns that are missed in place of connections that are lost.

use serde::{Deserialize, Serialize};
use wego_protocol::lobby::Departure;
use wego_protocol::net::Moment;
use wego_protocol::{BattleId, Plan, Seat};

use super::attendance::Attendance;
use super::backlog::Backlog;
use crate::room::core::RoomCore;
use crate::room::last_result::LastResult;
use crate::room::mail_clock::{GRACE_MS, MailClock};
use crate::room::player::Player;
use crate::store::shared::mail::{DUE_AT_ONCE, MailCommit};
use crate::store::shared::notices::Notice;
use crate::store::shared::summaries::Turn;

/// How long a match that is over waits for its players to see the end.
const ENDING_KEPT_MS: u64 = 14 * 86_400_000;
/// How long a worker takes to get through what has queued up during an outage.
const QUEUED_MS: u64 = 1000;

pub(super) struct Mail {
    clock: MailClock,
    /// The grace after an outage that the store's clock has yet to tell of. It is not saved, since
    /// that clock may have stood still, and the outage would then be given back twice.
    not_before: Moment,
    saved: SavedMail,
    /// What its next commit is to carry.
    unsaved: MailCommit,
    /// As its last commit had it.
    turn: Option<Turn>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedMail {
    /// By the mail clock: when the round is played, or once it is over, when the room closes.
    deadline: u64,
    /// One for each person.
    seats: Vec<MailSeat>,
}

#[derive(Clone, Serialize, Deserialize)]
struct MailSeat {
    seat: Seat,
    /// With its serial.
    plan: Option<(u32, Plan)>,
    ready: bool,
    /// Deadlines in a row that he has let pass with no plan.
    missed: u8,
    has_come: bool,

    backlog: Backlog,
}

/// What a new match by mail starts with.
pub(crate) struct NewMail {
    pub(crate) clock: MailClock,
    /// The entries that it uses up, each with its version.
    pub(crate) entries: Vec<(BattleId, u64)>,
    /// Each account, and the entry by which he came.
    pub(crate) seats: Vec<(String, BattleId)>,
}

impl Mail {
    pub(super) fn start(
        now: Moment,
        NewMail { clock, entries, seats }: NewMail,
        room: &RoomCore,
    ) -> Self {
        let seat = |player: &Player| {
            let view = room.battle.copy_of_view(player.team()).unwrap_or_default();
            let backlog = Backlog::new(room.battle.round(), &view);
            MailSeat {
                seat: player.seat(),
                plan: None,
                ready: false,
                missed: 0,
                has_come: false,

                backlog,
            }
        };
        let saved = SavedMail { deadline: 0, seats: room.players.people().map(seat).collect() };
        let unsaved = MailCommit { entries, seats, ..MailCommit::default() };
        let mut mail = Self { clock, not_before: Moment(0), saved, unsaved, turn: None };
        mail.begin_turn(now, room);
        mail
    }

    /// Gives the players their plans back.
    pub(super) fn resume(
        now: Moment,
        saved: SavedMail,
        clock: MailClock,
        attendance: &Attendance,
        room: &mut RoomCore,
    ) -> Self {
        for MailSeat { seat, plan, ready, .. } in &saved.seats {
            let Some(player) = room.players.get_mut(*seat) else { continue };
            // Only another version of the simulation can refuse it, and then it is his turn again.
            let stands =
                plan.iter().all(|(serial, plan)| player.restore_plan(&room.battle, *serial, plan));
            player.set_ready(*ready && stands);
        }
        let mut mail = Self {
            clock,
            not_before: Moment(0),
            saved,
            unsaved: MailCommit::default(),
            turn: None,
        };
        mail.turn = Some(mail.describe(room, attendance, room.battle.outcome().is_none()));
        mail.set_clock(clock, room);
        // The order to wake it may have waited out an outage, with the clock as it was before that.
        let just_ended = room.settings.last_outage.filter(|ended| now - *ended < QUEUED_MS);
        if let Some(ended) = clock.doubted_at.max(just_ended) {
            mail.after_outage(ended, room);
        }
        mail
    }

    pub(super) fn deadline(&self) -> Moment {
        self.clock.moment_of(self.saved.deadline).max(self.not_before)
    }

    /// As it is kept to, and as it is stored.
    pub(super) fn deadlines(&self) -> (Moment, u64) {
        (self.deadline(), self.saved.deadline)
    }

    pub(super) fn set_clock(&mut self, clock: MailClock, room: &RoomCore) {
        self.clock = clock;
        self.saved.deadline = self.saved.deadline.max(clock.outage_ended + grace(room));
    }

    pub(super) fn after_outage(&mut self, ended: Moment, room: &RoomCore) {
        self.not_before = room.settings.counted_from(ended) + grace(room);
    }

    /// He has it open. If he is only reconnecting, this is the round that he was planning.
    pub(super) fn welcome(&mut self, seat: Seat, round: Option<u32>, room: &mut RoomCore) {
        let Some(his) = self.seat_mut(seat) else { return };
        his.has_come = true;
        round
            .and_then(|round| round.checked_sub(1))
            .into_iter()
            .for_each(|seen| his.backlog.note_seen(seen));
        his.backlog.recap().into_iter().for_each(|recap| room.send(seat, &recap));
    }

    pub(super) fn note_seen(&mut self, seat: Seat, round: u32) {
        self.seat_mut(seat).into_iter().for_each(|his| his.backlog.note_seen(round));
    }

    pub(super) fn has_unseen_rounds(&self, seat: Seat) -> bool {
        self.saved.seats.iter().any(|his| his.seat == seat && his.backlog.has_unseen())
    }

    /// As the deadline passes. Returns those who have now missed too many turns.
    pub(super) fn count_missed_turns(
        &mut self,
        most: u8,
        room: &RoomCore,
    ) -> Vec<(Seat, Departure)> {
        let mut overdue = Vec::new();
        for his in &mut self.saved.seats {
            let has_done_nothing =
                |player: &Player| is_awaited(player, room) && player.plan().is_none();
            if room.players.get(his.seat).is_some_and(has_done_nothing) {
                his.missed = his.missed.saturating_add(1);
                let why = if his.has_come { Departure::AWAY } else { Departure::NO_SHOW };
                overdue.extend((his.missed >= most).then_some((his.seat, why)));
            }
        }
        overdue
    }

    pub(super) fn note_activity(&mut self, seat: Seat) {
        self.seat_mut(seat).into_iter().for_each(|his| his.missed = 0);
    }

    pub(super) fn note_results(&mut self, results: &[(Seat, LastResult)]) {
        for (seat, result) in results {
            self.seat_mut(*seat).into_iter().for_each(|his| his.backlog.add(result.clone()));
        }
    }

    pub(super) fn begin_turn(&mut self, now: Moment, room: &RoomCore) {
        let deadline = room.settings.counted_from(now) + room.settings.times.planning_ms.into();
        self.saved.deadline = self.clock.reading(deadline);
        let awaited = room.players.people().filter(|player| is_awaited(player, room));
        let date = room.settings.date(deadline) / 1000;
        self.unsaved.notices.extend(awaited.map(|player| notice(now, player, Some(date), room)));
    }

    pub(super) fn end(&mut self, now: Moment, room: &RoomCore) {
        self.saved.deadline = self.clock.reading(now + ENDING_KEPT_MS);
        let seated = room.players.people().filter(|player| player.is_seated());
        self.unsaved.notices.extend(seated.map(|player| notice(now, player, None, room)));
    }

    /// Its state, with the plans as they are now.
    pub(super) fn saved(&mut self, room: &RoomCore) -> SavedMail {
        for his in &mut self.saved.seats {
            let Some(player) = room.players.get(his.seat) else { continue };
            his.plan = player.plan().map(|plan| (player.serial(), plan.clone()));
            his.ready = player.is_ready();
        }
        self.saved.clone()
    }

    /// For its next commit: how it stands, when it must be woken, and what else is to be written.
    pub(super) fn take_unsaved(
        &mut self,
        room: &RoomCore,
        attendance: &Attendance,
        is_running: bool,
    ) -> (Turn, u64, MailCommit) {
        let (turn, mut unsaved) =
            (self.describe(room, attendance, is_running), std::mem::take(&mut self.unsaved));
        let people = room.players.people().filter(|player| !player.account().is_empty());
        unsaved.accounts = people.clone().count() as u32;
        if self.turn.replace(turn.clone()).as_ref() != Some(&turn) {
            unsaved.concerns = people.map(|player| player.account().to_string()).collect();
        }
        // With only computers left, it goes on as fast as it is woken.
        let due =
            if is_running && turn.awaited.is_empty() { DUE_AT_ONCE } else { self.saved.deadline };
        (turn, due, unsaved)
    }

    fn describe(&self, room: &RoomCore, attendance: &Attendance, is_running: bool) -> Turn {
        let seats = |counts: &dyn Fn(&Player) -> bool| {
            room.players.people().filter(|player| counts(player)).map(Player::seat).collect()
        };
        let is_out = |player: &Player| attendance.departure_of(player.seat()).is_some();
        Turn {
            round: room.battle.round(),
            deadline: is_running.then_some(self.saved.deadline),
            awaited: seats(&|player| is_running && is_awaited(player, room)),
            not_ready: seats(&|player| is_running && !is_out(player) && !player.is_ready()),
            done: seats(&|player| !player.is_seated()),
        }
    }

    fn seat_mut(&mut self, seat: Seat) -> Option<&mut MailSeat> {
        self.saved.seats.iter_mut().find(|his| his.seat == seat)
    }
}

fn grace(room: &RoomCore) -> u64 {
    GRACE_MS.min(room.settings.times.planning_ms.into())
}

fn is_awaited(player: &Player, room: &RoomCore) -> bool {
    !player.is_ready() && room.battle.is_fighting(player.seat())
}

fn notice(now: Moment, player: &Player, deadline: Option<u64>, room: &RoomCore) -> Notice {
    Notice {
        date: room.settings.date(now) / 1000,
        account: player.account().to_string(),
        battle: room.id,
        mode: room.name.clone(),
        // An ending is told with the last round that was played.
        round: room.battle.round().saturating_sub(deadline.is_none().into()),
        deadline,
    }
}
