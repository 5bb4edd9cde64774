//! An arena: one battle between fixed teams, whose absent players forfeit.

mod attendance;
mod backlog;
mod gallery;
mod late_field;
mod mail;
mod progress;
mod record;
mod saver;
mod stored;

pub(crate) use mail::NewMail;
pub(crate) use record::Origin;
pub(super) use stored::SharedParts;
pub(crate) use stored::{SavedArena, StoredArena};

use std::sync::Arc;

use anyhow::Context;
use metrics::counter;
use wego_content::game::{Draw, Terms};
use wego_content::hash::{seed_hash, sha256};
use wego_content::replay::Header;
use wego_protocol::lobby::{Debrief, Departure, Report};
use wego_protocol::net::{Entropy, Moment, PeerId};
use wego_protocol::{
    BattleId, ClientMessage, Ending, Outcome, PlayerInfo, Reason, Refusal, Seat, Strength, Team,
};
use wego_sim::{Battle, Round, Seed, SetupError, Tactics};

use self::attendance::Attendance;
use self::gallery::Gallery;
use self::mail::Mail;
use self::record::Record;
use self::saver::{Parts, Saver};
use super::core::{Preamble, RoomCore, RoomKind};
use super::output::{Outbox, Showing};
use super::player::{Occupant, Player};
use super::rounds::{self, ABORTED, PlaysRounds, Rounds};
use super::{Command, Entrant, Lane, NewArena, Output, Room, RoomSettings};
use crate::metrics as names;
use crate::store::{BattleResult, CommitCounter};

pub(super) struct Arena {
    core: RoomCore,
    rounds: Rounds,
    terms: Terms,
    preamble: Preamble,
    saver: Saver,
    /// Once the battle is over: until when players who are away can come back for its end.
    closes_at: Moment,
    /// Players of an arranged match who have never been connected to it. Its first round waits.
    yet_to_come: Vec<Seat>,
    attendance: Attendance,
    record: Record,
    gallery: Option<Box<Gallery>>,
    mail: Option<Box<Mail>>,
    lane: Lane,
}

impl Room for Arena {
    fn obey(&mut self, now: Moment, command: Command) {
        match command {
            Command::Connect(seat, None) => self.note_absence(now, seat),
            Command::Connect(seat, Some(peer)) => self.connect(now, seat, peer, None),
            Command::Visit { seat, peer, round } => self.connect(now, seat, peer, round),
            Command::Expel(seat) => self.put_out(seat, Departure::KICKED),
            Command::Leave(seat) => self.leave(now, seat),
            Command::Cancel if self.rounds.is_running() => {
                self.call_off(now, Outcome { ending: Ending::CANCELLED, winner: None })
            }
            Command::Watch(peer, team) => {
                let admitted = match &mut self.gallery {
                    _ if !self.rounds.is_running() => Err(Reason::UNKNOWN_BATTLE),
                    Some(gallery) => gallery.admit(peer, team, &self.preamble, &mut self.core),
                    None => Err(Reason::NO_SPECTATORS),
                };
                admitted.unwrap_or_else(|why| self.core.outbox.show(Showing::Refuse(peer, why)));
            }
            Command::Log(log) => self
                .gallery
                .iter_mut()
                .for_each(|it| it.take_log(&log, &self.preamble, &mut self.core)),
            Command::MailClock(clock) => {
                self.move_deadline(|mail, core| mail.set_clock(clock, core))
            }
            Command::Sleep => {
                self.save_as(true);
                self.core.outbox.push(Output::Asleep);
            }
            Command::Message(seat, _, message) => {
                if let Err(why) = self.receive(now, seat, &message) {
                    self.core.refuse(seat, &message, why);
                }
            }
            _ => {}
        }
    }

    fn advance(&mut self, now: Moment) {
        if self.rounds.is_running() {
            let has_no_show = self.forfeit_the_overdue(now);
            if let Some(outcome) = self.early_end(has_no_show) {
                return self.call_off(now, outcome);
            }
            self.attendance.tell_changes(&mut self.core);
        }
        rounds::advance(self, now);
        let may_come = if self.mail.is_some() { Player::is_seated } else { Player::is_expected };
        if !self.rounds.is_running()
            && (self.closes_at <= now || !self.core.players.all().any(may_come))
        {
            self.close();
        } else {
            self.core.battle.pack();
        }
    }

    fn next_deadline(&self) -> Moment {
        if !self.rounds.is_running() {
            return self.closes_at;
        }
        let forfeits = self.core.players.all().filter_map(Player::expected_until);
        forfeits.fold(self.rounds.next_deadline(&self.core), Moment::min)
    }

    fn go_on(&mut self, now: Moment) {
        let Some(mail) = &self.mail else { return self.after_outage(now) };
        self.closes_at = mail.deadline();
        self.rounds.await_everyone(mail.deadline(), &mut self.core);
        let deleted = self.core.players.people().filter(|it| it.account().is_empty());
        for seat in deleted.map(Player::seat).collect::<Vec<_>>() {
            self.put_out(seat, Departure::LEFT);
            self.set_occupant(seat, Occupant::Left);
            self.save();
        }
    }

    /// Nobody forfeits for the time that was lost.
    fn after_outage(&mut self, now: Moment) {
        if self.mail.is_some() {
            return self.move_deadline(|mail, core| mail.after_outage(now, core));
        }
        let forfeit = self.forfeit_time(self.core.settings.missed_after_outage(now));
        for player in self.core.players.all_mut() {
            if player.expected_until().is_some() {
                player.set_occupant(Occupant::Away(forfeit));
            }
        }
        self.closes_at = forfeit;
        match self.yet_to_come.is_empty() {
            true => self.rounds.after_outage(now, &mut self.core),
            false => self.plan_from(forfeit),
        }
    }

    /// The battle ends with no winner, and the room is not kept.
    fn after_panic(&mut self, now: Moment) {
        if !self.rounds.is_running() {
            return self.close();
        }
        self.core.outbox.take_uncommitted();
        // It may be what panicked.
        self.gallery = None;
        self.call_off(now, ABORTED);
    }

    fn lane(&self) -> Lane {
        self.lane
    }

    fn core(&mut self) -> &mut RoomCore {
        &mut self.core
    }
}

impl PlaysRounds for Arena {
    fn rounds_and_core(&mut self) -> (Option<&mut Rounds>, &mut RoomCore) {
        (Some(&mut self.rounds).filter(|rounds| rounds.is_running()), &mut self.core)
    }

    fn after_round(&mut self, now: Moment, round: &Round) {
        self.record.count(&round.facts);
        self.saver.note_progress();
        if let Some(gallery) = &mut self.gallery {
            gallery.after_round(round, &self.preamble, &mut self.core);
        }
        if let Some(mail) = &mut self.mail {
            mail.note_results(&self.rounds.between().last_results);
        }
        let Some(outcome) = round.outcome else {
            self.mail.iter_mut().for_each(|mail| mail.begin_turn(now, &self.core));
            return self.save();
        };
        let report = self.conclude(now, outcome);
        // The ending puts the replay together from the log, so the last round goes there first.
        self.save();
        self.tell_end(outcome, report);
        self.core.outbox.push(Output::Over);
        self.closes_at = self.mail.as_ref().map_or(self.forfeit_time(now), |mail| mail.deadline());
    }
}

impl Arena {
    pub(super) fn open(
        now: Moment,
        id: BattleId,
        new: NewArena,
        settings: RoomSettings,
    ) -> Result<Self, SetupError> {
        let NewArena { mode, config, seed, spawn_seed, layout, entrants, timer, origin, mail } =
            new;
        let mut dice = Entropy::seeded(spawn_seed);
        let mut draw = Draw::new(&mode, |bound| dice.below(bound));
        draw.map = layout.map.unwrap_or(draw.map);
        draw.spawns = layout.spawns.unwrap_or(draw.spawns);
        let setup = draw.setup(&mode, seed, entrants.iter().map(|entrant| &*entrant.squad));
        let settings = settings.under(&config).on_terms(&mode.terms).with_timer(timer);
        let has_computers = entrants.iter().any(|entrant| entrant.info.computer);
        let lane = Lane::of(&setup.map, setup.soldiers.len(), has_computers);
        let forfeit = settings.counted_from(now) + settings.times.forfeit_ms.into();
        let player = |entrant: Entrant| {
            let occupant = match entrant.peer {
                Some(peer) => Occupant::Connected(peer),
                None if entrant.info.computer => {
                    computer(seed, entrant.info.seat, entrant.strength)
                }
                None if mail.is_some() => Occupant::Absent,
                None => Occupant::Away(forfeit),
            };
            Player::new(entrant.info, entrant.account, occupant)
        };
        let core = RoomCore {
            id,
            kind: RoomKind::Arena,
            name: mode.info.name.clone(),
            settings,
            battle: Battle::new(&setup)?,
            players: entrants.into_iter().map(player).collect(),
            outbox: Outbox::default(),
        };
        let absent = core.players.people().filter(|player| player.expected_until().is_some());
        let mut arena = Self {
            yet_to_come: absent.map(Player::seat).collect(),
            attendance: Attendance::default(),
            record: Record::new(origin, &setup, Vec::new()),
            gallery: Gallery::new(&mode.terms, &setup.kinds, Default::default()),
            mail: mail.map(|new| Box::new(Mail::start(now, new, &core))),
            lane,
            rounds: Rounds::start(now, id, setup, &core),
            core,
            terms: mode.terms,
            preamble: Preamble { rules: mode.rules_json.clone(), seed_hash: seed_hash(seed) },
            saver: Saver::new(CommitCounter::new(id), true),
            closes_at: Moment::NEVER,
        };
        let seats: Vec<Seat> = arena.core.players.people().map(Player::seat).collect();
        seats.into_iter().for_each(|seat| arena.core.brief(seat, &arena.preamble));
        if !arena.yet_to_come.is_empty() {
            arena.plan_from(forfeit);
        }
        arena.save();
        Ok(arena)
    }

    pub(super) fn resume(
        now: Moment,
        stored: StoredArena,
        settings: RoomSettings,
    ) -> anyhow::Result<Self> {
        let lane = stored.lane();
        let StoredArena { commits, saved, header, rules_json, snapshot, between, tallies, .. } =
            stored;
        let Header { mode, players, setup, .. } = header;
        let battle = Battle::restore(&setup, snapshot);
        // Its tactics remember nothing, and with one seed they would try the same thing each turn.
        let own_seed = match saved.is_by_mail() {
            true => Seed(sha256(&[&setup.seed.0[..], &battle.round().to_be_bytes()].concat())),
            false => setup.seed,
        };
        let player = |(info, (account, seated)): (PlayerInfo, (Arc<str>, bool))| {
            let occupant = match (info.computer, seated) {
                (true, _) => computer(own_seed, info.seat, saved.strength_of(info.seat)),
                (false, true) if saved.is_by_mail() => Occupant::Absent,
                (false, true) => Occupant::Away(now),
                (false, false) => Occupant::Left,
            };
            Player::new(info, account, occupant)
        };
        let mut core = RoomCore {
            id: commits.room,
            kind: RoomKind::Arena,
            name: mode,
            settings: settings.on_terms(&saved.terms).with_timer(!saved.is_untimed),
            players: players.into_iter().zip(saved.accounts().clone()).map(player).collect(),
            battle,
            outbox: Outbox::default(),
        };
        let mail = match saved.mail {
            Some(mail) => Some(Mail::resume(
                now,
                mail,
                stored.mail_clock.context("the mail clock is unknown")?,
                &saved.attendance,
                &mut core,
            )),
            None => None,
        };
        let mut arena = Self {
            core,
            rounds: Rounds::resume(now, commits.room, setup.seed, between),
            terms: saved.terms,
            preamble: Preamble { rules: rules_json, seed_hash: seed_hash(setup.seed) },
            saver: Saver::new(commits, stored.is_outdated),
            closes_at: Moment::NEVER,
            yet_to_come: saved.yet_to_come,
            attendance: *saved.attendance,
            record: Record::new(saved.origin, &setup, tallies),
            gallery: Gallery::new(&saved.terms, &setup.kinds, saved.allowing),
            mail: mail.map(Box::new),
            lane,
        };
        if let Some(outcome) = arena.core.battle.outcome() {
            let report = arena.attendance.report(&mut arena.core);
            arena.rounds.tell_end(outcome, report, &mut arena.core);
            arena.core.outbox.push(Output::Over);
        }
        Ok(arena)
    }

    /// `round` is the one that he was planning, if he is only reconnecting to a match by mail.
    fn connect(&mut self, now: Moment, seat: Seat, peer: PeerId, round: Option<u32>) {
        if self.yet_to_come.contains(&seat) && self.rounds.is_running() {
            self.yet_to_come.retain(|other| *other != seat);
            if self.yet_to_come.is_empty() {
                self.plan_from(self.core.settings.counted_from(now));
            }
            self.save();
        }
        self.set_occupant(seat, Occupant::Connected(peer));
        self.core.brief(seat, &self.preamble);
        self.mail.iter_mut().for_each(|mail| mail.welcome(seat, round, &mut self.core));
        self.rounds.welcome_back(seat, &mut self.core);
        if self.rounds.is_running() {
            self.attendance.welcome_back(seat, &mut self.core);
            self.gallery.iter().for_each(|gallery| gallery.welcome_back(seat, &mut self.core));
        }
    }

    fn note_absence(&mut self, now: Moment, seat: Seat) {
        // The visit in which he left for good ends after that.
        if self.core.players.get(seat).is_none_or(|player| !player.is_seated()) {
            return;
        }
        let away = Occupant::Away(self.forfeit_time(now));
        self.set_occupant(seat, if self.mail.is_some() { Occupant::Absent } else { away });
    }

    fn leave(&mut self, now: Moment, seat: Seat) {
        // His last plan may have ended the match, and he has yet to see how.
        let has_more_to_see =
            |mail: &Mail| self.rounds.is_running() || mail.has_unseen_rounds(seat);
        if self.mail.as_deref().is_some_and(has_more_to_see)
            && self.attendance.departure_of(seat).is_none()
        {
            return self.note_absence(now, seat);
        }
        self.put_out(seat, Departure::LEFT);
        self.set_occupant(seat, Occupant::Left);
        self.yet_to_come.retain(|other| *other != seat);
        // A finished room that stays for someone else must not keep him from other servers.
        let stays = self.core.players.all().any(Player::is_expected);
        if self.rounds.is_running()
            || self.mail.is_some()
            || stays && self.core.settings.shares_store
        {
            self.save();
        }
    }

    fn receive(&mut self, now: Moment, seat: Seat, message: &ClientMessage) -> Result<(), Refusal> {
        match *message {
            ClientMessage::Resign { .. } => self.put_out(seat, Departure::RESIGNED),
            ClientMessage::Chat { team_only, ref text } => {
                self.core.chat(now, seat, team_only, text.clone())
            }
            ClientMessage::RoundSeen { round, .. } => {
                self.mail.iter_mut().for_each(|mail| mail.note_seen(seat, round))
            }
            ClientMessage::AllowWatching { on } => {
                let gallery = self.gallery.as_mut().ok_or(Reason::NO_SPECTATORS)?;
                if gallery.set_leave(seat, on, &mut self.core) {
                    self.save();
                }
            }
            _ => {
                self.rounds.receive(now, seat, message, &mut self.core)?;
                // He hears that his plan stands only once this has gone through.
                if let Some(mail) = &mut self.mail {
                    mail.note_activity(seat);
                    self.save();
                }
            }
        }
        Ok(())
    }

    /// Resigns him, and notes why. It is committed whether or not he had soldiers left, since the
    /// others are told of it either way.
    fn put_out(&mut self, seat: Seat, why: Departure) {
        if self.rounds.is_running() && self.attendance.departure_of(seat).is_none() {
            let gave_up = self.rounds.resign(seat, &mut self.core);
            self.attendance.note_departure((seat, why), gave_up, &mut self.core);
            self.saver.note_progress();
            self.save();
        }
    }

    fn move_deadline(&mut self, change: impl FnOnce(&mut Mail, &RoomCore)) {
        let Some(mail) = &mut self.mail else { return };
        let before = mail.deadlines();
        change(mail, &self.core);
        if mail.deadlines() != before {
            self.closes_at = mail.deadline();
            self.rounds.await_everyone(mail.deadline(), &mut self.core);
            self.save();
        }
    }

    fn set_occupant(&mut self, seat: Seat, occupant: Occupant) {
        if let Some(player) = self.core.players.get_mut(seat) {
            player.set_occupant(occupant);
        }
    }

    /// When a player forfeits who has been away since this time.
    fn forfeit_time(&self, away_since: Moment) -> Moment {
        let settings = &self.core.settings;
        settings.counted_from(away_since) + settings.times.forfeit_ms.into()
    }

    /// Planning starts over, and ends a whole phase after this time.
    fn plan_from(&mut self, start: Moment) {
        let deadline = start + self.core.settings.times.planning_ms.into();
        self.rounds.await_everyone(deadline, &mut self.core);
    }

    /// Says whether any of them never came.
    fn forfeit_the_overdue(&mut self, now: Moment) -> bool {
        let invited = self.yet_to_come.len();
        let is_overdue = |player: &&Player| player.expected_until().is_some_and(|time| time <= now);
        let overdue = self.core.players.all().filter(is_overdue).map(Player::seat);
        for seat in overdue.collect::<Vec<_>>() {
            self.set_occupant(seat, Occupant::Absent);
            let has_come = !self.yet_to_come.contains(&seat);
            self.yet_to_come.retain(|other| *other != seat);
            self.forfeit(seat, if has_come { Departure::AWAY } else { Departure::NO_SHOW });
        }
        // Playing the round would let him hold the room for as long again, up to the round cap.
        let is_idle = self.rounds.is_planning() && self.rounds.deadline() <= now;
        if self.core.settings.is_untimed && is_idle {
            let people: Vec<Seat> = self.core.players.people().map(Player::seat).collect();
            people.into_iter().for_each(|seat| self.forfeit(seat, Departure::IDLE));
        }
        if let Some(mail) = self.mail.as_mut().filter(|_| is_idle) {
            for (seat, why) in mail.count_missed_turns(self.terms.missed_turns, &self.core) {
                self.forfeit(seat, why);
            }
        }
        self.yet_to_come.len() < invited
    }

    fn forfeit(&mut self, seat: Seat, why: Departure) {
        counter!(names::FORFEITS).increment(self.core.battle.is_fighting(seat).into());
        self.put_out(seat, why);
    }

    /// How a battle ends that is not to be played out.
    fn early_end(&self, has_no_show: bool) -> Option<Outcome> {
        let RoomCore { players, battle, .. } = &self.core;
        let is_deserted = match self.mail {
            Some(_) => players.people().all(|it| self.attendance.departure_of(it.seat()).is_some()),
            None => !players.all().any(Player::is_expected),
        };
        if has_no_show && (is_deserted || battle.is_conceded()) {
            let fighting = players.all().filter(|player| battle.is_fighting(player.seat()));
            let winner: Option<Team> = fighting.map(Player::team).next();
            Some(Outcome { ending: Ending::NO_SHOW, winner: winner.filter(|_| !is_deserted) })
        } else {
            let abandoned = Outcome { ending: Ending::ABANDONED, winner: None };
            (is_deserted && !battle.is_conceded()).then_some(abandoned)
        }
    }

    /// Ends the battle between two rounds. The room is not kept.
    fn call_off(&mut self, now: Moment, outcome: Outcome) {
        let report = self.conclude(now, outcome);
        self.tell_end(outcome, report);
        self.close();
    }

    /// Has the next commit carry the result.
    fn conclude(&mut self, now: Moment, outcome: Outcome) -> Report {
        let report = match outcome {
            // The field may be what panicked.
            ABORTED => Report::default(),
            _ => self.attendance.report(&mut self.core),
        };
        let details = Some(self.record.details(outcome, &report, &self.core));
        self.saver.note_result(BattleResult {
            details,
            ..self.rounds.result(now, outcome, &mut self.core)
        });
        self.mail.iter_mut().for_each(|mail| mail.end(now, &self.core));
        report
    }

    fn tell_end(&mut self, outcome: Outcome, report: Report) {
        self.rounds.end_with(outcome, report, &mut self.core);
        if let Some((gallery, end)) = self.gallery.as_mut().zip(self.rounds.ending()) {
            gallery.end(end, &self.preamble, &mut self.core);
        }
    }

    /// For those who were away at the end and have not come back, or were put out by the host.
    fn leave_word(&mut self) {
        let Some(end) = self.rounds.ending().filter(|_| self.mail.is_none()) else { return };
        let RoomCore { id, name, players, outbox, .. } = &mut self.core;
        let has_missed_it = |player: &&Player| match player.is_seated() {
            true => player.peer().is_none(),
            false => self.attendance.departure_of(player.seat()) == Some(Departure::KICKED),
        };
        for player in players.people().filter(has_missed_it) {
            let debrief = Debrief {
                battle: *id,
                mode: name.clone(),
                seat: player.seat(),
                players: players.all().map(|player| player.info().clone()).collect(),
                outcome: end.outcome,
                report: end.report.clone(),
            };
            outbox.push(Output::Missed(
                player.account().clone(),
                Box::new((debrief, end.scoreboard.clone())),
            ));
        }
    }

    fn save(&mut self) {
        self.save_as(false);
    }

    fn save_as(&mut self, hands_over: bool) {
        let (terms, origin) = (self.terms, self.record.origin());
        let mut state =
            SavedArena::of(&self.core, (terms, origin), &self.yet_to_come, &self.attendance);
        state.allowing = self.gallery.as_ref().map(|it| it.allowing().clone()).unwrap_or_default();
        state.mail = self.mail.as_mut().map(|mail| mail.saved(&self.core));
        let (saver, parts) = self.saver_and_parts();
        saver.save(state, hands_over, parts);
    }

    fn close(&mut self) {
        let (saver, parts) = self.saver_and_parts();
        saver.remove(parts);
        self.leave_word();
        self.core.outbox.push(Output::Closed);
    }

    fn saver_and_parts(&mut self) -> (&mut Saver, Parts<'_>) {
        let Self { saver, core, rounds, record, attendance, gallery, mail, .. } = self;
        (
            saver,
            Parts {
                core,
                rounds,
                record,
                attendance,
                gallery: gallery.as_deref(),
                mail: mail.as_deref_mut(),
            },
        )
    }
}

fn computer(seed: Seed, seat: Seat, strength: Strength) -> Occupant {
    let own_seed = sha256(&[b"tactics", seed.0.as_slice(), &seat.0.to_be_bytes()].concat());
    Occupant::Computer(Box::new(Tactics::new(Seed(own_seed)).with_strength(strength)))
}
