//! A location's battle, from the hit that starts it until travelling resumes.

use std::collections::BTreeMap;
use std::sync::Arc;

use metrics::counter;
use wego_protocol::net::Moment;
use wego_protocol::{
    BattleId, Ending, Millis, Outcome, Phase, Seat, ServerMessage, SoldierId, Team,
};
use wego_sim::{Changes, Locale};

use super::{Site, Stage};
use crate::metrics as names;
use crate::replay::{Recorder, SeatPlan};
use crate::room::counts::{Stopwatch, count_ending};
use crate::room::last_result::LastResult;
use crate::room::{ABORTED, Finale, Output};
use crate::store::BattleResult;

pub(super) struct Fight {
    pub(super) id: BattleId,
    pub(super) phase: Phase,
    pub(super) deadline: Moment,
    /// After an outage, those who are away are waited for too.
    patient: bool,
    pub(super) recorder: Recorder,
    /// Since the last round.
    pub(super) changes: Changes,
    pub(super) last_results: BTreeMap<SoldierId, LastResult>,
}

impl Fight {
    pub(super) fn new(
        id: BattleId,
        recorder: Recorder,
        changes: Changes,
        last_results: BTreeMap<SoldierId, LastResult>,
    ) -> Self {
        Self {
            id,
            phase: Phase::PLAYBACK,
            deadline: Moment(0),
            patient: false,
            recorder,
            changes,
            last_results,
        }
    }

    pub(super) fn note(&mut self, changes: &Changes) {
        self.changes.arrivals.extend_from_slice(&changes.arrivals);
        self.changes.destroyed.extend_from_slice(&changes.destroyed);
    }
}

impl Site {
    pub(super) fn start_fight(&mut self, now: Moment) {
        let setup = self.battle.snapshot().into_setup(&self.setup);
        self.begin(setup, Locale::BATTLE);
        let (id, players) = (
            BattleId(self.entropy.word()),
            self.guests.values().map(|guest| guest.chair.info.clone()).collect(),
        );
        tracing::info!(battle = %format_args!("{:016x}", id.0), location = self.location.name, "battle started");
        counter!(names::BATTLES_STARTED).increment(1);
        let recorder = Recorder::new(id, &self.location.name, players, self.setup.clone());
        self.stage =
            Stage::Fight(Box::new(Fight::new(id, recorder, Changes::default(), BTreeMap::new())));
        self.announce_scene();
        self.save();
        self.open_planning(now);
    }

    pub(super) fn fight_deadline(&self, fight: &Fight) -> Moment {
        let awaited = self
            .guests
            .values()
            .map(|guest| &guest.chair)
            .filter(|chair| chair.is_awaited(fight.patient));
        // With every player away, rounds keep to the timer rather than racing by.
        let all_ready =
            awaited.clone().next().is_some() && awaited.clone().all(|chair| chair.ready);
        if fight.phase == Phase::PLANNING && all_ready { Moment(0) } else { fight.deadline }
    }

    pub(super) fn advance_fight(&mut self, now: Moment) {
        match &self.stage {
            Stage::Fight(fight) if fight.phase == Phase::PLANNING => self.play_round(now),
            _ => self.open_planning(now),
        }
    }

    /// After an outage, a round's planning starts over.
    pub(super) fn reopen_planning(&mut self, now: Moment) {
        if let Stage::Fight(fight) = &mut self.stage {
            fight.patient = true;
            self.enter(Phase::PLANNING, self.settings.after_outage(now));
        }
    }

    fn enter(&mut self, phase: Phase, deadline: Moment) {
        if let Stage::Fight(fight) = &mut self.stage {
            (fight.phase, fight.deadline) = (phase, deadline);
        }
        self.announce(&ServerMessage::Phase {
            round: self.battle.round(),
            phase,
            deadline: deadline.stamp(),
        });
    }

    /// Whoever has arrived joins now.
    fn open_planning(&mut self, now: Moment) {
        if !self.waiting.is_empty()
            || self.books.expiries.values().any(|until| *until <= self.date(now))
        {
            self.pass(now, Millis(0));
        }
        self.enter(Phase::PLANNING, now + self.settings.times.planning_ms.into());
    }

    /// Only RED NPCs fight.
    fn plan_for_npcs(&mut self) -> Vec<(SeatPlan, wego_sim::CheckedPlan)> {
        let battle = &self.battle;
        let is_red = |id: SoldierId| {
            battle.view(Team::NPCS).and_then(|view| view.soldier(id)).is_some_and(|seen| seen.red)
        };
        let plans = self.npcs.iter_mut().filter(|(id, _)| is_red(**id)).filter_map(|(id, npc)| {
            let (seat, mut nodes) = (Seat(id.0), battle.rules().movement.search_nodes);
            let plan = npc.tactics.plan(Arc::new(battle.knowledge(seat)?));
            battle
                .check(seat, &plan, &mut nodes)
                .ok()
                .map(|checked| (SeatPlan { seat, plan }, checked))
        });
        plans.collect()
    }

    fn play_round(&mut self, now: Moment) {
        let Stage::Fight(fight) = &self.stage else { return };
        let (battle, all_ready) = (fight.id, self.fight_deadline(fight) == Moment(0));
        let stopwatch = Stopwatch::start(now, fight.deadline, all_ready);
        let mut plans = self.plan_for_npcs();
        let serials: BTreeMap<SoldierId, u32> =
            self.guests.iter().map(|(id, guest)| (*id, guest.chair.serial())).collect();
        plans.extend(self.guests.values_mut().filter_map(|guest| guest.chair.hand_in()));
        let Stage::Fight(fight) = &mut self.stage else { return };
        let round = fight.recorder.play(
            &mut self.battle,
            Vec::new(),
            std::mem::take(&mut fight.changes),
            plans,
        );
        (fight.patient, fight.last_results) = (false, BTreeMap::new());
        for dispatch in &round.dispatches {
            let id = SoldierId(dispatch.team.0);
            if let Some(guest) = self.guests.get(&id) {
                let result = LastResult::new(round.number, serials[&id], now, dispatch);
                self.outputs
                    .extend(guest.chair.peer().map(|peer| Output::Send(peer, result.0.clone())));
                fight.last_results.insert(id, result);
            }
        }
        self.take_stock(now, &round);
        self.outputs.push(stopwatch.stop(battle, round.number));
        match (round.outcome, self.settings.times.playback_ms) {
            (Some(outcome), _) => self.end_fight(now, outcome),
            (None, pause) => {
                self.save();
                if pause == 0 {
                    self.open_planning(now)
                } else {
                    self.enter(Phase::PLAYBACK, now + pause.into())
                }
            }
        }
    }

    fn end_fight(&mut self, now: Moment, outcome: Outcome) {
        let Stage::Fight(fight) = std::mem::replace(&mut self.stage, Stage::Resting(now)) else {
            return;
        };
        self.books.result = Some(self.tell_the_end(*fight, outcome));
        self.guests.values_mut().for_each(|guest| guest.red_until = None);
        self.save();

        let truce = Millis(if matches!(outcome.ending, Ending::QUIET | Ending::ROUND_CAP) {
            self.world.truce_ms / self.settings.speed
        } else {
            0
        });
        if !Arc::ptr_eq(&self.setup.rules, &self.world.rules) {
            // It kept the rules and the map that it began with, which may not be today's.
            self.release_guests();
            return self.set_up_from_the_books(now, truce);
        }
        let mut setup = self.battle.snapshot().into_setup(&self.setup);
        setup
            .soldiers
            .iter_mut()
            .for_each(|soldier| (soldier.red, soldier.standing) = Default::default());
        self.begin_travel(now, setup, truce);
        self.announce_scene();
    }

    /// Keeps a replay of what a panic interrupted, with the plans or orders that led to it.
    pub(super) fn abort(&mut self, interrupted: Stage) -> Option<BattleResult> {
        if let Stage::Fight(fight) = interrupted {
            return Some(self.tell_the_end(*fight, ABORTED));
        }
        let id = BattleId(self.entropy.word());
        tracing::error!(location = self.location.name, replay = %format_args!("{:016x}", id.0), "travel was interrupted");
        let mut recorder = Recorder::new(id, &self.location.name, Vec::new(), self.setup.clone());
        self.trail.drain(..).for_each(|batch| recorder.travel(batch));
        self.outputs.push(Output::Replay(id, recorder.finish(ABORTED).into()));
        None
    }

    fn tell_the_end(&mut self, mut fight: Fight, outcome: Outcome) -> BattleResult {
        count_ending(fight.id, outcome);
        let finale = Finale::new(fight.id, &mut fight.recorder, outcome, self.setup.seed);
        self.outputs
            .push(finale.for_peers(self.guests.values().filter_map(|guest| guest.chair.peer())));
        let players =
            self.guests.iter().map(|(id, guest)| (guest.chair.account.to_string(), id.0)).collect();
        BattleResult { battle: fight.id, place: self.location.name.clone(), outcome, players }
    }
}
