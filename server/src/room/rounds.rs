//! The round loop of every battle, in an arena or a location: planning, playing, playback.

use std::sync::Arc;

use metrics::counter;
use wego_content::hash::seed_hash;
use wego_content::replay::{Overflow, Recorder};
use wego_protocol::lobby::Report;
use wego_protocol::net::{Moment, PeerId};
use wego_protocol::{
    BattleId, ClientMessage, Ending, Outcome, Phase, Reason, Refusal, Scoreboard, Seat,
    ServerExtras, ServerMessage, Team,
};
use wego_sim::{Battle, Changes, Round, Seed, Setup};

use super::Output;
use super::battle_end::BattleEnd;
use super::core::{RoomCore, RoomKind};
use super::counts::{Stopwatch, count_ending, count_facts, count_objectives};
use super::last_result::LastResult;
use super::player::Player;
use super::readiness::Readiness;
use crate::metrics as names;
use crate::store::BattleResult;

/// How a battle ends after a panic.
pub(super) const ABORTED: Outcome = Outcome { ending: Ending::ABORTED, winner: None };

/// A room that gets to its deadline this late was held up, and so may plans that were sent in time.
const LATE_MS: u64 = 10;
/// How long those plans then get to reach it.
const CATCH_UP_MS: u64 = 250;
/// Planning that begins later than this after its foretold time gets a new deadline.
const AS_FORETOLD_MS: u64 = 50;
/// A client begins foretold planning by its own clock, so its plan may come this much too early.
const EARLY_MS: u64 = 500;

/// What an arena and a location each do their own way around a round.
pub(super) trait PlaysRounds {
    /// The rounds are `None` unless a battle is running.
    fn rounds_and_core(&mut self) -> (Option<&mut Rounds>, &mut RoomCore);
    /// Lets in whoever joins at this planning phase.
    fn before_planning(&mut self, _now: Moment) {}
    /// Commits the round, and ends the battle if the round has an outcome.
    fn after_round(&mut self, now: Moment, round: &Round);
}

/// Does what is due in a room's battle. It plays at most one round.
pub(super) fn advance(room: &mut impl PlaysRounds, now: Moment) {
    if let (Some(rounds), core) = room.rounds_and_core()
        && rounds.is_ending(Phase::PLANNING, now, core)
        && !rounds.waits_to_catch_up(now, core)
    {
        let battle = rounds.battle;
        // How late a match by mail is woken has a metric of its own.
        let due = if core.settings.is_by_mail { now } else { rounds.deadline };
        let stopwatch = Stopwatch::start(now, due, rounds.awaits_nobody(core));
        let round = rounds.play(now, core);
        room.after_round(now, &round);
        let (rounds, core) = room.rounds_and_core();
        core.outbox.push(stopwatch.stop(battle, round.number));
        rounds.into_iter().for_each(|rounds| rounds.begin_playback(now, core));
    }
    if let (Some(rounds), core) = room.rounds_and_core()
        && rounds.is_ending(Phase::PLAYBACK, now, core)
    {
        room.before_planning(now);
        if let (Some(rounds), core) = room.rounds_and_core() {
            let start = core.settings.counted_from(now);
            if start > now {
                core.players.all_mut().for_each(Player::owe_time);
            }
            rounds.end_playback(start, core);
        }
    }
    if let (Some(rounds), core) = room.rounds_and_core() {
        rounds.readiness.tell_changes(now, core);
        if let Some(overflow @ Overflow::Header) = rounds.recorder.overflow() {
            core.outbox.push(Output::Unfit(overflow.to_string()));
        }
    }
}

/// One battle's phases, plans and replay.
pub(super) struct Rounds {
    battle: BattleId,
    seed: Seed,
    stage: Stage,
    /// When the phase ends at the latest.
    deadline: Moment,
    /// Whether this planning phase has had its `CATCH_UP_MS`.
    has_caught_up: bool,
    /// During playback: the deadline that players were given for the planning that follows.
    foretold: Option<Moment>,
    readiness: Readiness,
    between: BetweenRounds,
    recorder: Recorder,
}

enum Stage {
    Running(Phase),
    Over(Box<BattleEnd>),
}

/// What a battle holds from one round to the next, beside its field. Rooms commit it.
#[derive(Clone, Default)]
pub(super) struct BetweenRounds {
    // These two go into the replay with the next round.
    pub(super) resigned: Vec<Seat>,
    pub(super) changes: Changes,
    /// For players who come back.
    pub(super) last_results: Vec<(Seat, LastResult)>,
}

impl Rounds {
    /// `setup` is what the room's field has just been made from. Planning is due at once.
    pub(super) fn start(now: Moment, battle: BattleId, setup: Setup, room: &RoomCore) -> Self {
        let id = format_args!("{:016x}", battle.0);
        match room.kind {
            RoomKind::Arena => {
                tracing::info!(battle = %id, mode = room.name, map = setup.map.name(), "battle started")
            }
            RoomKind::Location => {
                tracing::info!(battle = %id, location = room.name, "battle started")
            }
        }
        counter!(names::BATTLES_STARTED).increment(1);
        let players = room.players.all().filter(|player| player.team() != Team::NPCS);
        let players = players.map(|player| player.info().clone()).collect();
        let rounds = Self::resume(now, battle, setup.seed, BetweenRounds::default());
        Self { recorder: Recorder::new(battle, &room.name, players, setup), ..rounds }
    }

    /// For a battle whose replay so far is in the store.
    pub(super) fn resume(
        now: Moment,
        battle: BattleId,
        seed: Seed,
        between: BetweenRounds,
    ) -> Self {
        Self {
            battle,
            seed,
            stage: Stage::Running(Phase::PLAYBACK),
            deadline: now,
            has_caught_up: false,
            foretold: None,
            readiness: Readiness::new(),
            between,
            recorder: Recorder::default(),
        }
    }

    pub(super) fn battle(&self) -> BattleId {
        self.battle
    }

    /// What players are given at the start, so that the seed cannot be changed later.
    pub(super) fn seed_hash(&self) -> [u8; 32] {
        seed_hash(self.seed)
    }

    pub(super) fn is_running(&self) -> bool {
        matches!(self.stage, Stage::Running(_))
    }

    pub(super) fn is_planning(&self) -> bool {
        matches!(self.stage, Stage::Running(Phase::PLANNING))
    }

    /// When the phase ends at the latest.
    pub(super) fn deadline(&self) -> Moment {
        self.deadline
    }

    /// `None` while the battle runs.
    pub(super) fn ending(&self) -> Option<&BattleEnd> {
        if let Stage::Over(end) = &self.stage { Some(end) } else { None }
    }

    pub(super) fn between(&self) -> &BetweenRounds {
        &self.between
    }

    /// The lines of the replay that no commit has yet.
    pub(super) fn take_log(&mut self) -> Vec<u8> {
        self.recorder.take_unsaved()
    }

    pub(super) fn next_deadline(&self, room: &RoomCore) -> Moment {
        match self.stage {
            Stage::Running(_) if self.awaits_nobody(room) => Moment(0),
            Stage::Running(_) => self.deadline.min(self.readiness.next_deadline()),
            Stage::Over(_) => Moment::NEVER,
        }
    }

    /// Takes a plan or a change of readiness. A refused message changes nothing.
    pub(super) fn receive(
        &mut self,
        now: Moment,
        seat: Seat,
        message: &ClientMessage,
        room: &mut RoomCore,
    ) -> Result<(), Refusal> {
        let (ClientMessage::Plan { battle, round, ready, .. }
        | ClientMessage::Ready { battle, round, ready }) = *message
        else {
            return Err(Reason::UNKNOWN_KIND.into());
        };
        // Even one that comes too late shows that he is playing.
        room.players.get_mut(seat).into_iter().for_each(Player::note_activity);
        let is_about_to_plan = self.foretold.is_some() && self.deadline <= now + EARLY_MS;
        if (battle, round) != (self.battle, room.battle.round()) {
            return Err(Reason::WRONG_ROUND.into());
        } else if !self.is_planning() && !is_about_to_plan {
            return Err(Reason::NOT_PLANNING.into());
        }
        let player = room.players.get_mut(seat).ok_or(Reason::NOT_SEATED)?;
        if let ClientMessage::Plan { serial, ref plan, .. } = *message {
            player.submit(now, room.settings.search_nodes, &room.battle, serial, plan)?;
            room.outbox.send(player.peer(), &ServerMessage::PlanStands { round, serial });
        }
        if player.set_ready(ready) {
            self.readiness.note_change(now, room.kind);
        }
        Ok(())
    }

    /// Says whether he was still in the fight.
    pub(super) fn resign(&mut self, seat: Seat, room: &mut RoomCore) -> bool {
        let fighting = self.is_running() && room.battle.is_fighting(seat);
        if fighting {
            room.players.get_mut(seat).into_iter().for_each(Player::drop_plan);
            room.battle.resign(seat);
            self.between.resigned.push(seat);
        }
        fighting
    }

    /// For the replay: who came into the battle between rounds, and which corpses went.
    pub(super) fn note_changes(&mut self, changes: &Changes) {
        self.between.changes.arrivals.extend_from_slice(&changes.arrivals);
        self.between.changes.destroyed.extend_from_slice(&changes.destroyed);
        self.between.changes.last_round |= changes.last_round;
    }

    /// Tells a player who is back, and has been briefed, all that he needs to go on.
    pub(super) fn welcome_back(&mut self, seat: Seat, room: &mut RoomCore) {
        let Some(player) = room.players.get_mut(seat) else { return };
        player.note_activity();
        let (peer, plan) = (player.peer(), player.standing_plan(room.battle.round()));
        let last = self.between.last_results.iter().find(|(his, _)| *his == seat);
        // By mail, a recap takes its place.
        if let Some(message) =
            last.filter(|_| !room.settings.is_by_mail).and_then(|(_, result)| result.retold())
        {
            room.send(seat, &message);
        }
        match &self.stage {
            Stage::Running(phase) => {
                plan.iter().for_each(|plan| room.send(seat, plan));
                if let Some(peer) = peer {
                    room.outbox.push(Output::Send(peer, self.phase_message(*phase, room)));
                }
                self.readiness.tell(seat, room);
            }
            Stage::Over(end) => room.outbox.push(Output::Ended(end.clone(), Vec::from_iter(peer))),
        }
    }

    /// Planning starts over, with time for everyone to come back.
    pub(super) fn after_outage(&mut self, now: Moment, room: &mut RoomCore) {
        self.await_everyone(room.settings.deadline_after_outage(now), room);
    }

    /// Planning starts over with this deadline, and also waits for those who are away.
    pub(super) fn await_everyone(&mut self, deadline: Moment, room: &mut RoomCore) {
        if self.is_running() {
            room.players.all_mut().for_each(Player::owe_time);
            self.begin_planning(deadline, room);
        }
    }

    /// Ends the battle, and counts it.
    pub(super) fn end(&mut self, outcome: Outcome, room: &mut RoomCore) {
        self.end_with(outcome, Report::default(), room);
    }

    /// Likewise for an arena, whose players are told how each squad came out of it.
    pub(super) fn end_with(&mut self, outcome: Outcome, report: Report, room: &mut RoomCore) {
        count_ending(self.battle, outcome);
        if let Some(overflow) = self.recorder.overflow() {
            tracing::warn!(battle = %format_args!("{:016x}", self.battle.0), %overflow, "its replay will not verify");
        }
        self.tell_end(outcome, report, room);
    }

    /// Sends the outcome, the seed and the replay to those who are connected.
    pub(super) fn tell_end(&mut self, outcome: Outcome, report: Report, room: &mut RoomCore) {
        let (battle, seed, last_lines) = (self.battle, self.seed, self.recorder.finish(outcome));
        let scoreboard = scoreboard(outcome, room);
        let end = Box::new(BattleEnd { battle, outcome, report, scoreboard, seed, last_lines });
        room.outbox.push(Output::Ended(end.clone(), room.players.peers().collect()));
        (self.stage, self.foretold) = (Stage::Over(end), None);
    }

    /// The record of the battle, with the people who are in the room now.
    pub(super) fn result(
        &self,
        now: Moment,
        outcome: Outcome,
        room: &mut RoomCore,
    ) -> BattleResult {
        let people = room.players.people();
        let players =
            people.map(|player| (player.account().to_string(), player.team().0)).collect();
        let scoreboard = scoreboard(outcome, room);
        BattleResult {
            battle: self.battle,
            finished_ms: room.settings.date(now),
            place: room.name.clone(),
            outcome,
            players,
            scoreboard,
            details: None,
        }
    }

    fn is_ending(&self, phase: Phase, now: Moment, room: &RoomCore) -> bool {
        matches!(self.stage, Stage::Running(current) if current == phase)
            && (self.deadline <= now || self.awaits_nobody(room))
    }

    /// Puts the deadline off, once, if the room is late for it.
    fn waits_to_catch_up(&mut self, now: Moment, room: &RoomCore) -> bool {
        // A match by mail is woken only once its deadline has passed.
        let is_late = now - self.deadline > LATE_MS && !room.settings.is_by_mail;
        let waits = is_late && !self.has_caught_up && !self.awaits_nobody(room);
        if waits {
            (self.deadline, self.has_caught_up) = (now + CATCH_UP_MS, true);
        }
        waits
    }

    /// Whether the current phase has nobody left to wait for.
    fn awaits_nobody(&self, room: &RoomCore) -> bool {
        let people = || room.players.people();
        let is_fighting = |player: &Player| room.battle.is_fighting(player.seat());
        let is_awaited = |player: &&Player| room.settings.is_by_mail || player.is_awaited();
        if room.battle.is_conceded() {
            true
        } else if !people().any(is_fighting) {
            // Only computers are left. The pause for playback stays while anyone may be watching.
            matches!(self.stage, Stage::Running(Phase::PLANNING))
                || !people().any(Player::is_expected)
        } else {
            // With every player away or idle, rounds keep to the timer rather than racing by.
            matches!(self.stage, Stage::Running(Phase::PLANNING))
                && !people()
                    .filter(is_awaited)
                    .any(|player| !player.is_ready() && is_fighting(player))
                && people().filter(is_awaited).any(is_fighting)
        }
    }

    /// The time for planning counts from `start`.
    fn end_playback(&mut self, start: Moment, room: &mut RoomCore) {
        let is_on_time = (self.deadline..=self.deadline + AS_FORETOLD_MS).contains(&start);
        let afresh = start + room.settings.times.planning_ms.into();
        self.begin_planning(self.foretold.filter(|_| is_on_time).unwrap_or(afresh), room);
    }

    fn begin_planning(&mut self, deadline: Moment, room: &mut RoomCore) {
        let (starts_over, is_as_foretold) =
            (self.is_planning(), self.foretold.take() == Some(deadline));
        (self.stage, self.deadline) = (Stage::Running(Phase::PLANNING), deadline);
        self.has_caught_up = false;
        let output = if is_as_foretold { Output::Remind } else { Output::Send };
        self.tell_phase(Phase::PLANNING, output, room);
        if !starts_over && !room.settings.is_by_mail {
            let_computers_plan(room);
        }
    }

    fn play(&mut self, now: Moment, room: &mut RoomCore) -> Round {
        // A battle that is won by resignation must not be lost to the winner's own grenade.
        let conceded = room.battle.is_conceded();
        // Not earlier, since it may be woken many times in one round.
        if room.settings.is_by_mail {
            let_computers_plan(room);
        }
        if !self.awaits_nobody(room) {
            room.players.all_mut().for_each(Player::note_timeout);
        }
        let serials: Vec<u32> = room.players.all().map(Player::serial).collect();
        let plans = room.players.all_mut().filter_map(Player::hand_in).filter(|_| !conceded);
        let (resigned, changes) =
            (std::mem::take(&mut self.between.resigned), std::mem::take(&mut self.between.changes));
        let mut round = self.recorder.play(&mut room.battle, resigned, changes, plans.collect());
        count_facts(room.battle.rules(), &round.facts);
        count_objectives(&room.name, &round.facts);

        self.readiness = Readiness::new();
        self.between.last_results.clear();
        for (player, serial) in room.players.all().zip(serials) {
            let found = round.dispatches.binary_search_by_key(&player.team(), |told| told.team);
            if let Some(index) = found.ok().filter(|_| player.is_seated()) {
                let result =
                    LastResult::new(round.number, serial, now, &mut round.dispatches[index]);
                if let Some(peer) = player.peer() {
                    room.outbox.push(Output::Send(peer, result.message()));
                }
                self.between.last_results.push((player.seat(), result));
            }
        }
        round
    }

    fn begin_playback(&mut self, now: Moment, room: &mut RoomCore) {
        let times = room.settings.times;
        (self.stage, self.deadline) =
            (Stage::Running(Phase::PLAYBACK), now + times.playback_ms.into());
        if times.playback_ms > 0 {
            // In a location, those who join change the view before planning.
            self.foretold =
                (room.kind == RoomKind::Arena).then(|| self.deadline + times.planning_ms.into());
            self.tell_phase(Phase::PLAYBACK, Output::Send, room);
        }
    }

    fn tell_phase(
        &self,
        phase: Phase,
        output: fn(PeerId, Arc<[u8]>) -> Output,
        room: &mut RoomCore,
    ) {
        let message = self.phase_message(phase, room);
        room.players.peers().for_each(|peer| room.outbox.push(output(peer, message.clone())));
    }

    fn phase_message(&self, phase: Phase, room: &RoomCore) -> Arc<[u8]> {
        let (round, deadline) = (room.battle.round(), self.deadline.stamp());
        let mut extras = ServerExtras::default();
        extras.untimed = room.settings.is_untimed;
        extras.planning_ends = self.foretold.map(Moment::stamp);
        ServerMessage::Phase { round, phase, deadline }.encode_with(&extras).into()
    }
}

fn scoreboard(outcome: Outcome, room: &mut RoomCore) -> Scoreboard {
    // After an abort, the field may be what panicked.
    if outcome == ABORTED { Scoreboard::default() } else { room.battle.scoreboard() }
}

fn let_computers_plan(room: &mut RoomCore) {
    for player in room.players.all_mut() {
        if player.team() != Team::NPCS || is_red_npc(&room.battle, player.seat()) {
            player.plan_as_computer(&room.battle);
        }
    }
}

/// Only RED NPCs fight.
fn is_red_npc(battle: &Battle, seat: Seat) -> bool {
    let npc = super::location::soldier_in(seat);
    battle.seen_by(Team::NPCS, npc).is_some_and(|seen| seen.red)
}
