//! One battle's room: its phases, and what its players are told.

mod deploy;
mod requests;
mod saving;

pub(crate) use saving::{SavedArena, StoredArena};

use std::sync::Arc;

use metrics::counter;
use wego_protocol::net::Moment;
use wego_protocol::{BattleId, Briefing, Outcome, Phase, Seat, ServerMessage, Team};
use wego_sim::{Battle, Changes, Seed, SetupError, Tactics};

use self::deploy::deploy;
use super::chair::{Chair, Occupant, StandingPlan};
use super::counts::{Stopwatch, count_ending, count_facts};
use super::last_result::LastResult;
use super::{ABORTED, Command, Entrant, Finale, Opening, Output, RoomSettings, Tenant};
use crate::metrics as names;
use crate::replay::{Recorder, seed_hash, sha256};
use crate::store::Journal;

pub(super) struct Room {
    journal: Journal,
    mode: String,
    rules_json: Arc<str>,
    settings: RoomSettings,
    seed: Seed,
    battle: Battle,
    chairs: Vec<Chair>,
    stage: Stage,
    /// When the stage ends at the latest.
    deadline: Moment,
    /// After an outage, those who are away are waited for too.
    patient: bool,
    /// Who has resigned since the last round.
    resigned: Vec<Seat>,
    /// For players who come back.
    last_results: Vec<(Seat, LastResult)>,
    recorder: Recorder,
    outputs: Vec<Output>,
}

enum Stage {
    Running(Phase),
    /// It waits for players who are away.
    Over(Box<Finale>),
    Closed,
}

impl Tenant for Room {
    fn obey(&mut self, now: Moment, command: Command) {
        self.follow(now, command);
    }

    fn advance(&mut self, now: Moment) {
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
            Stage::Running(Phase::PLAYBACK) if is_due(self) => {
                self.open_planning(now + self.settings.times.planning_ms.into())
            }
            Stage::Over(_)
                if self.deadline <= now || !self.chairs.iter().any(Chair::is_attended) =>
            {
                self.close()
            }
            _ => {}
        }
    }

    fn next_deadline(&self) -> Moment {
        match self.stage {
            Stage::Running(_) if self.needs_no_waiting() => Moment(0),
            Stage::Running(_) => {
                self.chairs.iter().map(Chair::forfeits_at).fold(self.deadline, Moment::min)
            }
            Stage::Over(_) => self.deadline,
            Stage::Closed => Moment::NEVER,
        }
    }

    /// Planning starts over, and nobody forfeits for the time that was lost.
    fn reopen(&mut self, now: Moment) {
        let forfeit = self.settings.after_outage(now) + self.settings.times.forfeit_ms.into();
        for chair in
            self.chairs.iter_mut().filter(|chair| matches!(chair.occupant, Occupant::Away(_)))
        {
            chair.occupant = Occupant::Away(forfeit);
        }
        self.patient = true;
        match self.stage {
            Stage::Running(_) => self.open_planning(self.settings.after_outage(now)),
            _ => self.deadline = forfeit,
        }
    }

    /// The battle ends with no winner, and the room is not kept.
    fn recover(&mut self, now: Moment) {
        if !matches!(self.stage, Stage::Running(_)) {
            return self.close();
        }
        // What was not committed is not told.
        let committed = self.outputs.iter().rposition(|output| matches!(output, Output::Commit(_)));
        self.outputs.truncate(committed.map_or(0, |last| last + 1));
        count_ending(self.journal.room, ABORTED);
        self.end(now, ABORTED);
        self.commit(None, Some(ABORTED));
        self.stage = Stage::Closed;
        self.outputs.push(Output::Closed);
    }

    fn outputs(&mut self) -> &mut Vec<Output> {
        &mut self.outputs
    }
}

fn computer(seed: Seed, seat: Seat) -> Occupant {
    let own_seed = sha256(&[b"tactics", seed.0.as_slice(), &seat.0.to_be_bytes()].concat());
    Occupant::Computer(Box::new(Tactics::new(Seed(own_seed))))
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
        let Opening { mode, config, seed, entrants, .. } = opening;
        let settings = settings.under(&config);
        let chair = |entrant: Entrant| {
            let occupant = match entrant.peer {
                Some(peer) => Occupant::Connected(peer),
                None if entrant.info.computer => computer(seed, entrant.info.seat),
                None => Occupant::Away(now + settings.times.forfeit_ms.into()),
            };
            Chair::new(entrant.info, entrant.account, occupant)
        };
        let chairs: Vec<Chair> = entrants.into_iter().map(chair).collect();
        tracing::info!(battle = %format_args!("{:016x}", id.0), mode = mode.info.name, map = setup.map.name(), "battle started");
        counter!(names::BATTLES_STARTED).increment(1);
        let mut room = Self {
            journal: Journal::new(id),
            mode: mode.info.name.clone(),
            rules_json: mode.rules_json.clone(),
            settings,
            seed,
            battle,
            recorder: Recorder::new(
                id,
                &mode.info.name,
                chairs.iter().map(|chair| chair.info.clone()).collect(),
                setup,
            ),
            chairs,
            stage: Stage::Running(Phase::PLAYBACK),
            deadline: now,
            patient: false,
            resigned: Vec::new(),
            last_results: Vec::new(),
            outputs: Vec::new(),
        };
        (0..room.chairs.len()).for_each(|seat| room.brief(seat));
        room.save();
        Ok(room)
    }

    /// Says whether he was still in the fight.
    fn resign(&mut self, seat: usize) -> bool {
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
    fn welcome_back(&mut self, seat: usize) {
        self.brief(seat);
        let (chair, round) = (&self.chairs[seat], self.battle.round());
        let last = self.last_results.iter().find(|(his, _)| *his == chair.info.seat);
        let mut messages: Vec<_> =
            last.and_then(|(_, result)| result.retold()).into_iter().collect();
        if let Stage::Running(phase) = self.stage {
            messages.extend(chair.standing_plan(round));
            messages.extend([
                ServerMessage::Phase { round, phase, deadline: self.deadline.stamp() },
                self.readiness(),
            ]);
        }
        messages.iter().for_each(|message| self.send(seat, message));
        if let Stage::Over(finale) = &self.stage {
            self.outputs.push(finale.for_peers(self.chairs[seat].peer()));
        }
    }

    /// Only what players have said themselves: who is not waited for would tell who is dead.
    fn readiness(&self) -> ServerMessage {
        let ready = self
            .chairs
            .iter()
            .filter(|chair| chair.ready || chair.info.computer)
            .map(|chair| chair.info.seat);
        ServerMessage::Readiness { round: self.battle.round(), ready: ready.collect() }
    }

    fn send(&mut self, seat: usize, message: &ServerMessage) {
        self.outputs.extend(
            self.chairs[seat].peer().map(|peer| Output::Send(peer, message.encode().into())),
        );
    }

    /// To one team, or to everyone.
    fn announce(&mut self, team: Option<Team>, message: Arc<[u8]>) {
        let hearers =
            self.chairs.iter().filter(|chair| team.is_none_or(|team| team == chair.info.team));
        self.outputs.extend(
            hearers.filter_map(Chair::peer).map(|peer| Output::Send(peer, message.clone())),
        );
    }

    /// Whether the current phase has nobody left to wait for.
    fn needs_no_waiting(&self) -> bool {
        if self.battle.is_conceded() || !self.chairs.iter().any(Chair::is_attended) {
            return true;
        }
        let fighting = || {
            self.chairs
                .iter()
                .filter(|chair| !chair.info.computer && self.battle.is_fighting(chair.info.seat))
        };
        let mut present = fighting().filter(|chair| chair.is_awaited(self.patient)).peekable();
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
            battle: self.journal.room,
            location: false,
            mode: self.mode.clone(),
            seat: chair.info.seat,
            team: chair.info.team,
            players: self.chairs.iter().map(|chair| chair.info.clone()).collect(),
            seed_hash: seed_hash(self.seed),
            sim_version: wego_sim::VERSION,
            rules: self.rules_json.to_string(),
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

    fn open_planning(&mut self, deadline: Moment) {
        self.enter(Phase::PLANNING, deadline);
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
        let stopwatch = Stopwatch::start(now, self.deadline, self.needs_no_waiting());
        // A battle that is won by resignation must not be lost to the winner's own grenade.
        let conceded = self.battle.is_conceded();
        let serials: Vec<u32> = self.chairs.iter().map(Chair::serial).collect();
        let plans =
            self.chairs.iter_mut().filter_map(Chair::hand_in).filter(|_| !conceded).collect();
        let round = self.recorder.play(
            &mut self.battle,
            std::mem::take(&mut self.resigned),
            Changes::default(),
            plans,
        );
        (self.patient, self.last_results) = (false, Vec::new());
        for (chair, serial) in self.chairs.iter().zip(serials) {
            let dispatch =
                round.dispatches.iter().find(|dispatch| dispatch.team == chair.info.team);
            if let Some(dispatch) = dispatch.filter(|_| chair.is_kept()) {
                let result = LastResult::new(round.number, serial, now, dispatch);
                self.outputs.extend(chair.peer().map(|peer| Output::Send(peer, result.0.clone())));
                self.last_results.push((chair.info.seat, result));
            }
        }
        self.save();
        count_facts(self.battle.rules(), &round.facts);
        self.outputs.push(stopwatch.stop(self.journal.room, round.number));

        match (round.outcome, self.settings.times.playback_ms) {
            (Some(outcome), _) => {
                count_ending(self.journal.room, outcome);
                self.end(now, outcome);
            }
            (None, 0) => (self.stage, self.deadline) = (Stage::Running(Phase::PLAYBACK), now),
            (None, pause) => self.enter(Phase::PLAYBACK, now + pause.into()),
        }
    }

    fn end(&mut self, now: Moment, outcome: Outcome) {
        let finale = Finale::new(self.journal.room, &mut self.recorder, outcome, self.seed);
        self.outputs.push(finale.for_peers(self.chairs.iter().filter_map(Chair::peer)));
        (self.stage, self.deadline) =
            (Stage::Over(Box::new(finale)), now + self.settings.times.forfeit_ms.into());
    }

    fn close(&mut self) {
        self.stage = Stage::Closed;
        self.commit(None, None);
        self.outputs.push(Output::Closed);
    }
}
