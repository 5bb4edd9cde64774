//! An arena: one battle between fixed teams, whose absent players forfeit.

mod attendance;

mod progress;
mod stored;

pub(super) use stored::SharedParts;
pub(crate) use stored::{SavedArena, StoredArena};

use std::sync::Arc;

use metrics::counter;
use wego_content::game::Draw;
use wego_content::hash::sha256;
use wego_content::replay::Header;
use wego_protocol::lobby::{Debrief, Departure, Report};
use wego_protocol::net::{Entropy, Moment, PeerId};
use wego_protocol::{
    BattleId, ClientMessage, Ending, Outcome, PlayerInfo, Refusal, Seat, Strength, Team,
};
use wego_sim::{Battle, Round, Seed, SetupError, Tactics};

use self::attendance::Attendance;

use super::core::{RoomCore, RoomKind};
use super::output::Outbox;
use super::player::{Occupant, Player};
use super::recovery::Saved;
use super::rounds::{self, ABORTED, PlaysRounds, Rounds};
use super::{Command, Entrant, Lane, NewArena, Output, Room, RoomSettings};
use crate::metrics as names;
use crate::store::{Commit, CommitCounter};

pub(super) struct Arena {
    core: RoomCore,
    rounds: Rounds,
    rules_json: Arc<str>,
    commits: CommitCounter,
    /// As its last commit had it.
    saved_state: Box<str>,
    /// Once the battle is over: until when players who are away can come back for its end.
    closes_at: Moment,
    /// Players of an arranged match who have never been connected to it. Its first round waits.
    yet_to_come: Vec<Seat>,
    attendance: Attendance,
    lane: Lane,
}

impl Room for Arena {
    fn obey(&mut self, now: Moment, command: Command) {
        match command {
            Command::Connect(seat, peer) => self.connect(now, seat, peer),
            Command::Expel(seat) => self.put_out(seat, Departure::KICKED),
            Command::Leave(seat) => {
                self.put_out(seat, Departure::LEFT);
                self.set_occupant(seat, Occupant::Left);
                self.yet_to_come.retain(|other| *other != seat);
                // A finished room that stays for someone else must not keep him from other servers.
                let stays = self.core.players.all().any(Player::is_expected);
                if self.rounds.is_running() || stays && self.core.settings.shares_store {
                    self.save();
                }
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
                return self.call_off(outcome);
            }
            self.attendance.tell_changes(&mut self.core);
        }
        rounds::advance(self, now);
        let is_anyone_expected = self.core.players.all().any(Player::is_expected);
        if !self.rounds.is_running() && (self.closes_at <= now || !is_anyone_expected) {
            self.close(None);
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

    /// Nobody forfeits for the time that was lost.
    fn after_outage(&mut self, now: Moment) {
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
    fn after_panic(&mut self, _: Moment) {
        if !self.rounds.is_running() {
            return self.close(None);
        }
        self.core.outbox.take_uncommitted();
        self.call_off(ABORTED);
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
        self.save();
        if let Some(outcome) = round.outcome {
            self.end(outcome);
            self.core.outbox.push(Output::Over);
            self.closes_at = self.forfeit_time(now);
        }
    }
}

impl Arena {
    pub(super) fn open(
        now: Moment,
        id: BattleId,
        new: NewArena,
        settings: RoomSettings,
    ) -> Result<Self, SetupError> {
        let NewArena { mode, config, seed, spawn_seed, entrants, timer } = new;
        let mut dice = Entropy::seeded(spawn_seed);
        let squads = entrants.iter().map(|entrant| &*entrant.squad);
        let setup = Draw::new(&mode, |bound| dice.below(bound)).setup(&mode, seed, squads);
        let settings = settings.under(&config).with_timer(timer);
        let has_computers = entrants.iter().any(|entrant| entrant.info.computer);
        let lane = Lane::of(&setup.map, setup.soldiers.len(), has_computers);
        let forfeit = settings.counted_from(now) + settings.times.forfeit_ms.into();
        let player = |entrant: Entrant| {
            let occupant = match entrant.peer {
                Some(peer) => Occupant::Connected(peer),
                None if entrant.info.computer => {
                    computer(seed, entrant.info.seat, entrant.strength)
                }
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
        let absent = core.players.people().filter(|player| player.peer().is_none());
        let mut arena = Self {
            yet_to_come: absent.map(Player::seat).collect(),
            attendance: Attendance::default(),
            lane,
            rounds: Rounds::start(now, id, setup, &core),
            core,
            rules_json: mode.rules_json.clone(),
            commits: CommitCounter::new(id),
            saved_state: Box::default(),
            closes_at: Moment::NEVER,
        };
        let seats: Vec<Seat> = arena.core.players.people().map(Player::seat).collect();
        seats.into_iter().for_each(|seat| arena.brief(seat));
        if !arena.yet_to_come.is_empty() {
            arena.plan_from(forfeit);
        }
        arena.save();
        Ok(arena)
    }

    pub(super) fn resume(now: Moment, stored: StoredArena, settings: RoomSettings) -> Self {
        let lane = stored.lane();
        let StoredArena { commits, saved, header, rules_json, snapshot, between } = stored;
        let Header { mode, players, setup, .. } = header;
        let (accounts, settings) =
            (saved.accounts().clone(), settings.with_timer(!saved.is_untimed));
        let player = |(info, (account, seated)): (PlayerInfo, (Arc<str>, bool))| {
            let occupant = match (info.computer, seated) {
                (true, _) => computer(setup.seed, info.seat, saved.strength_of(info.seat)),
                (false, true) => Occupant::Away(now),
                (false, false) => Occupant::Left,
            };
            Player::new(info, account, occupant)
        };
        let mut arena = Self {
            core: RoomCore {
                id: commits.room,
                kind: RoomKind::Arena,
                name: mode,
                settings,
                battle: Battle::restore(&setup, snapshot),
                players: players.into_iter().zip(accounts).map(player).collect(),
                outbox: Outbox::default(),
            },
            rounds: Rounds::resume(now, commits.room, setup.seed, between),
            rules_json,
            commits,
            saved_state: Box::default(),
            closes_at: Moment::NEVER,
            yet_to_come: saved.yet_to_come,
            attendance: *saved.attendance,
            lane,
        };
        if let Some(outcome) = arena.core.battle.outcome() {
            let report = arena.attendance.report(&mut arena.core);
            arena.rounds.tell_end(outcome, report, &mut arena.core);
            arena.core.outbox.push(Output::Over);
        }
        arena
    }

    fn connect(&mut self, now: Moment, seat: Seat, peer: Option<PeerId>) {
        let Some(peer) = peer else {
            return self.set_occupant(seat, Occupant::Away(self.forfeit_time(now)));
        };
        if self.yet_to_come.contains(&seat) && self.rounds.is_running() {
            self.yet_to_come.retain(|other| *other != seat);
            if self.yet_to_come.is_empty() {
                self.plan_from(self.core.settings.counted_from(now));
            }
            self.save();
        }
        self.set_occupant(seat, Occupant::Connected(peer));
        self.brief(seat);
        self.rounds.welcome_back(seat, &mut self.core);
        if self.rounds.is_running() {
            self.attendance.welcome_back(seat, &mut self.core);
        }
    }

    fn receive(&mut self, now: Moment, seat: Seat, message: &ClientMessage) -> Result<(), Refusal> {
        match message {
            ClientMessage::Resign { .. } => self.put_out(seat, Departure::RESIGNED),
            ClientMessage::Chat { team_only, text } => {
                self.core.chat(seat, *team_only, text.clone())
            }
            _ => self.rounds.receive(now, seat, message, &mut self.core)?,
        }
        Ok(())
    }

    /// Resigns him, and notes why. It is committed whether or not he had soldiers left, since the
    /// others are told of it either way.
    fn put_out(&mut self, seat: Seat, why: Departure) {
        if self.rounds.is_running() && self.attendance.departure_of(seat).is_none() {
            let gave_up = self.rounds.resign(seat, &mut self.core);
            self.attendance.note_departure((seat, why), gave_up, &mut self.core);
            self.save();
        }
    }

    fn brief(&mut self, seat: Seat) {
        self.core.brief(seat, &self.rules_json, self.rounds.seed_hash());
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
        self.yet_to_come.len() < invited
    }

    fn forfeit(&mut self, seat: Seat, why: Departure) {
        counter!(names::FORFEITS).increment(self.core.battle.is_fighting(seat).into());
        self.put_out(seat, why);
    }

    /// How a battle ends that is not to be played out.
    fn early_end(&self, has_no_show: bool) -> Option<Outcome> {
        let RoomCore { players, battle, .. } = &self.core;
        let is_deserted = !players.all().any(Player::is_expected);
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
    fn call_off(&mut self, outcome: Outcome) {
        self.end(outcome);
        self.close(Some(outcome));
    }

    fn end(&mut self, outcome: Outcome) {
        let report = match outcome {
            // The field may be what panicked.
            ABORTED => Report::default(),
            _ => self.attendance.report(&mut self.core),
        };
        self.rounds.end_with(outcome, report, &mut self.core);
    }

    /// For those who were away at the end and have not come back, or were put out by the host.
    fn leave_word(&mut self) {
        let Some(end) = self.rounds.ending() else { return };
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
        let Self { core, rounds, yet_to_come, attendance, .. } = self;
        // After the end only who is seated changes. A resumed room may have been stored the old way.
        let (progress, outcome) = if rounds.is_running() || self.saved_state.is_empty() {
            let battle = core.battle.progress().expect("an arena has only what it began with");
            (progress::write(core.id, battle, rounds.between()), core.battle.outcome())
        } else {
            (Vec::new(), None)
        };
        let state = Saved::Arena(SavedArena::of(core, yet_to_come, attendance)).to_json();
        let is_state_unchanged = *self.saved_state == state;
        if !is_state_unchanged {
            self.saved_state = state.as_str().into();
        }
        let commit = Commit {
            is_state_unchanged,
            progress,
            log: rounds.take_log(),
            ..self.commits.next(Some(state))
        };
        self.commit(commit, outcome);
    }

    /// Takes the room out of the store. `outcome` is for a battle whose result is not there yet.
    fn close(&mut self, outcome: Option<Outcome>) {
        let removal = self.commits.next(None);
        self.commit(removal, outcome);
        self.leave_word();
        self.core.outbox.push(Output::Closed);
    }

    fn commit(&mut self, mut commit: Commit, outcome: Option<Outcome>) {
        commit.result = outcome.map(|outcome| self.rounds.result(outcome, &mut self.core));
        let people = self.core.players.people();
        let seated = people.clone().filter(|player| player.is_seated());
        commit.seated = seated.map(|player| player.account().clone()).collect();
        if commit.sequence == 1 {
            commit.accounts = people
                .map(|player| (player.account().to_string(), player.info().name.clone()))
                .collect();
        }

        self.core.outbox.commit(commit);
    }
}

fn computer(seed: Seed, seat: Seat, strength: Strength) -> Occupant {
    let own_seed = sha256(&[b"tactics", seed.0.as_slice(), &seat.0.to_be_bytes()].concat());
    Occupant::Computer(Box::new(Tactics::new(Seed(own_seed)).with_strength(strength)))
}
