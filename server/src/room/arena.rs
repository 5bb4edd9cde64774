//! One battle's room: its phases, and what its players are told.

use std::sync::Arc;
use std::time::Instant;

use metrics::{counter, histogram};
use wego_protocol::net::{Allowance, Moment};
use wego_protocol::{BattleId, Briefing, Ending, Outcome, Phase, Seat, ServerMessage, Team};
use wego_sim::{Battle, Seed, SetupError, Tactics};

use super::chair::{Chair, Occupant, StandingPlan};
use super::deploy::deploy;
use super::{Opening, Output, RoomSettings};
use crate::config::Mode;
use crate::metrics as names;
use crate::replay::{PlayedRound, Recorder, SeatPlan, seed_hash, sha256};

const REPLAY_PART_BYTES: usize = 256 << 10;

pub(super) struct Room {
    id: BattleId,
    mode: Arc<Mode>,
    pub(super) settings: RoomSettings,
    seed: Seed,
    pub(super) battle: Battle,
    pub(super) chairs: Vec<Chair>,
    pub(super) stage: Stage,
    /// When the stage ends at the latest.
    deadline: Moment,
    /// Who has resigned since the last round.
    resigned: Vec<Seat>,
    /// Each team's `LastRound` message, for players who come back.
    last_round: Vec<(Team, Arc<[u8]>)>,
    recorder: Recorder,
    pub(super) outputs: Vec<Output>,
}

pub(super) enum Stage {
    Running(Phase),
    /// The messages that tell of the end. They wait for players who are away.
    Over(Vec<Arc<[u8]>>),
    Closed,
}

impl Room {
    pub(super) fn open(
        now: Moment,
        id: BattleId,
        opening: Opening,
        settings: RoomSettings,
    ) -> Result<Self, SetupError> {
        let setup = deploy(&opening);
        let battle = Battle::new(&setup)?;
        let Opening { mode, seed, entrants, .. } = opening;
        let chair = |entrant: super::Entrant| {
            let occupant = match entrant.peer {
                Some(peer) => Occupant::Connected(peer),
                None if entrant.info.computer => {
                    let own_seed = sha256(
                        &[b"tactics", seed.0.as_slice(), &entrant.info.seat.0.to_be_bytes()]
                            .concat(),
                    );
                    Occupant::Computer(Box::new(Tactics::new(Seed(own_seed))))
                }
                None => Occupant::Away(now + settings.times.forfeit_ms.into()),
            };
            Chair::new(entrant.info, occupant)
        };
        let chairs: Vec<Chair> = entrants.into_iter().map(chair).collect();
        tracing::info!(battle = %format_args!("{:016x}", id.0), mode = mode.info.name, map = setup.map.name(), "battle started");
        counter!(names::BATTLES_STARTED).increment(1);
        let recorder = Recorder::new(
            id,
            &mode.info.name,
            chairs.iter().map(|chair| chair.info.clone()).collect(),
            setup,
        );
        let (stage, resigned, last_round, outputs) =
            (Stage::Running(Phase::PLAYBACK), Vec::new(), Vec::new(), Vec::new());
        let mut room = Self {
            id,
            mode,
            settings,
            seed,
            battle,
            chairs,
            stage,
            deadline: now,
            resigned,
            last_round,
            recorder,
            outputs,
        };
        (0..room.chairs.len()).for_each(|seat| room.brief(seat));
        Ok(room)
    }

    pub(super) fn next_deadline(&self) -> Moment {
        match self.stage {
            Stage::Running(_) if self.needs_no_waiting() => Moment(0),
            Stage::Running(_) => {
                self.chairs.iter().map(Chair::forfeits_at).fold(self.deadline, Moment::min)
            }
            Stage::Over(_) => self.deadline,
            Stage::Closed => Moment::NEVER,
        }
    }

    pub(super) fn is_overdue(&self, now: Moment) -> bool {
        self.deadline <= now
    }

    /// Does what is due. It plays at most one round, so that no room can hold up the others.
    pub(super) fn advance(&mut self, now: Moment) {
        for seat in 0..self.chairs.len() {
            if matches!(self.stage, Stage::Running(_)) && self.chairs[seat].forfeits_at() <= now {
                self.chairs[seat].occupant = Occupant::Lapsed;
                counter!(names::FORFEITS).increment(self.resign(seat).into());
            }
        }
        let is_due = |room: &Self| room.deadline <= now || room.needs_no_waiting();
        if matches!(self.stage, Stage::Running(Phase::PLANNING)) && is_due(self) {
            self.play_round(now);
        }
        match self.stage {
            Stage::Running(Phase::PLAYBACK) if is_due(self) => self.open_planning(now),
            Stage::Over(_)
                if self.deadline <= now || !self.chairs.iter().any(Chair::is_attended) =>
            {
                self.close()
            }
            _ => {}
        }
    }

    /// Ends a battle that cannot go on, with no winner.
    pub(super) fn abort(&mut self, now: Moment) {
        if matches!(self.stage, Stage::Running(_)) {
            self.end(now, Outcome { ending: Ending::ABORTED, winner: None });
        }
    }

    /// Says whether he was still in the fight.
    pub(super) fn resign(&mut self, seat: usize) -> bool {
        let chair = &mut self.chairs[seat];
        let fighting =
            matches!(self.stage, Stage::Running(_)) && self.battle.is_fighting(chair.info.seat);
        if fighting {
            chair.plan = None;
            self.battle.resign(chair.info.seat);
            self.resigned.push(chair.info.seat);
        }
        fighting
    }

    /// Tells a player who is back all that he needs to go on.
    pub(super) fn welcome_back(&mut self, seat: usize) {
        self.brief(seat);
        let (chair, round) = (&self.chairs[seat], self.battle.round());
        let last_round = self.last_round.iter().filter(|(team, _)| *team == chair.info.team);
        let mut messages: Vec<Arc<[u8]>> = last_round.map(|(_, message)| message.clone()).collect();
        match &self.stage {
            Stage::Running(phase) => {
                let standing = chair.plan.as_ref().map(|StandingPlan { serial, plan, .. }| {
                    ServerMessage::StandingPlan { round, serial: *serial, plan: plan.clone() }
                });
                let phase =
                    ServerMessage::Phase { round, phase: *phase, deadline: self.deadline.stamp() };
                messages.extend(
                    standing
                        .into_iter()
                        .chain([phase, self.readiness()])
                        .map(|message| message.encode().into()),
                );
            }
            Stage::Over(farewell) => messages.extend_from_slice(farewell),
            Stage::Closed => {}
        }
        self.outputs.extend(chair.peer().into_iter().flat_map(|peer| {
            messages.iter().map(move |message| Output::Send(peer, message.clone()))
        }));
    }

    /// Only what players have said themselves: who is not waited for would tell who is dead.
    pub(super) fn readiness(&self) -> ServerMessage {
        let ready = self
            .chairs
            .iter()
            .filter(|chair| chair.ready || chair.info.computer)
            .map(|chair| chair.info.seat);
        ServerMessage::Readiness { round: self.battle.round(), ready: ready.collect() }
    }

    pub(super) fn send(&mut self, seat: usize, message: &ServerMessage) {
        self.outputs.extend(
            self.chairs[seat].peer().map(|peer| Output::Send(peer, message.encode().into())),
        );
    }

    /// To one team, or to everyone.
    pub(super) fn announce(&mut self, team: Option<Team>, message: Arc<[u8]>) {
        let hearers =
            self.chairs.iter().filter(|chair| team.is_none_or(|team| team == chair.info.team));
        self.outputs.extend(
            hearers.filter_map(Chair::peer).map(|peer| Output::Send(peer, message.clone())),
        );
    }

    /// Whether the current phase has nobody left to wait for.
    pub(super) fn needs_no_waiting(&self) -> bool {
        if self.battle.is_conceded() || !self.chairs.iter().any(Chair::is_attended) {
            return true;
        }
        let fighting = || {
            self.chairs
                .iter()
                .filter(|chair| !chair.info.computer && self.battle.is_fighting(chair.info.seat))
        };
        let mut present = fighting().filter(|chair| chair.peer().is_some()).peekable();
        // With every player away, rounds keep to the timer rather than racing by.
        matches!(self.stage, Stage::Running(Phase::PLANNING))
            && (present.peek().is_some() || fighting().next().is_none())
            && present.all(|chair| chair.ready)
    }

    fn brief(&mut self, seat: usize) {
        let chair = &self.chairs[seat];
        let Some(view) = self.battle.view(chair.info.team).filter(|_| chair.peer().is_some())
        else {
            return;
        };
        let briefing = Box::new(Briefing {
            battle: self.id,
            mode: self.mode.info.name.clone(),
            seat: chair.info.seat,
            team: chair.info.team,
            players: self.chairs.iter().map(|chair| chair.info.clone()).collect(),
            seed_hash: seed_hash(self.seed),
            sim_version: wego_sim::VERSION,
            rules: self.mode.rules_json.clone(),
            map: self.battle.map().known(),
        });
        self.send(
            seat,
            &ServerMessage::Joined { briefing, round: self.battle.round(), view: view.clone() },
        );
    }

    fn enter(&mut self, phase: Phase, deadline: Moment) {
        (self.stage, self.deadline) = (Stage::Running(phase), deadline);
        self.announce(
            None,
            ServerMessage::Phase { round: self.battle.round(), phase, deadline: deadline.stamp() }
                .encode()
                .into(),
        );
    }

    fn open_planning(&mut self, now: Moment) {
        self.enter(Phase::PLANNING, now + self.settings.times.planning_ms.into());
        for chair in &mut self.chairs {
            let (seat, battle) = (chair.info.seat, &self.battle);
            if let Occupant::Computer(tactics) = &mut chair.occupant
                && let Some(knowledge) = battle.knowledge(seat)
            {
                let plan = tactics.plan(Arc::new(knowledge));
                let checked =
                    battle.check(seat, &plan, &mut { battle.rules().movement.search_nodes });
                chair.plan = checked.ok().map(|checked| StandingPlan { serial: 0, plan, checked });
            }
        }
    }

    fn play_round(&mut self, now: Moment) {
        // Only measured: nothing depends on it.
        let started = Instant::now();
        // A battle that is won by resignation must not be lost to the winner's own grenade.
        let conceded = self.battle.is_conceded();
        let (mut serials, mut plans, mut checked) = (Vec::new(), Vec::new(), Vec::new());
        for chair in &mut self.chairs {
            (chair.ready, chair.searching) = (false, Allowance::default());
            serials.push(chair.plan.as_ref().map_or(0, |standing| standing.serial));
            if let Some(standing) = chair.plan.take().filter(|_| !conceded) {
                plans.push(SeatPlan { seat: chair.info.seat, plan: standing.plan });
                checked.push(standing.checked);
            }
        }
        let round = self.battle.resolve(checked);
        let number = round.number;
        self.last_round.clear();
        for dispatch in round.dispatches {
            for (seat, serial) in serials.iter().copied().enumerate() {
                if self.chairs[seat].info.team == dispatch.team
                    && self.chairs[seat].peer().is_some()
                {
                    let (story, update) = (dispatch.story.clone(), dispatch.update.clone());
                    self.send(
                        seat,
                        &ServerMessage::RoundPlayed {
                            round: number,
                            serial,
                            locked: now.stamp(),
                            story,
                            update,
                        },
                    );
                }
            }
            self.last_round.push((
                dispatch.team,
                ServerMessage::LastRound { round: number, story: dispatch.story }.encode().into(),
            ));
        }
        self.recorder.round(PlayedRound {
            number,
            resigned: std::mem::take(&mut self.resigned),
            plans,
            events: round.facts,
        });
        counter!(names::ROUNDS).increment(1);
        histogram!(names::RESOLVE).record(started.elapsed());

        match (round.outcome, self.settings.times.playback_ms) {
            (Some(outcome), _) => self.end(now, outcome),
            (None, 0) => (self.stage, self.deadline) = (Stage::Running(Phase::PLAYBACK), now),
            (None, pause) => self.enter(Phase::PLAYBACK, now + pause.into()),
        }
    }

    fn end(&mut self, now: Moment, outcome: Outcome) {
        let (battle, rounds) = (format_args!("{:016x}", self.id.0), self.battle.round() - 1);
        tracing::info!(%battle, rounds, ending = outcome.ending.label(), winner = outcome.winner.map(|team| team.0), "battle ended");
        counter!(names::BATTLES_FINISHED, "ending" => outcome.ending.label()).increment(1);
        let replay = self.recorder.finish(outcome);
        let count = replay.len().div_ceil(REPLAY_PART_BYTES);
        let parts = (1..).zip(replay.chunks(REPLAY_PART_BYTES)).map(|(number, part)| {
            ServerMessage::ReplayPart { last: number == count, bytes: part.to_vec() }
        });
        let ended = ServerMessage::Ended { outcome, seed: self.seed.0 };
        let farewell: Vec<Arc<[u8]>> =
            [ended].into_iter().chain(parts).map(|message| message.encode().into()).collect();
        self.outputs.push(Output::Replay(replay.into()));
        farewell.iter().for_each(|message| self.announce(None, message.clone()));
        (self.stage, self.deadline) =
            (Stage::Over(farewell), now + self.settings.times.forfeit_ms.into());
    }

    fn close(&mut self) {
        self.stage = Stage::Closed;
        self.outputs.push(Output::Closed);
    }
}
