//! One seat of a room: who is in it, and what he wants of this round.

use std::sync::Arc;

use wego_content::replay::SeatPlan;
use wego_protocol::net::{Allowance, Moment, PeerId, Rate};
use wego_protocol::{Plan, PlayerInfo, Reason, Refusal, Seat, ServerMessage, Strength, Team};
use wego_sim::{Battle, CheckedPlan, Tactics};

/// After so many timers with no plan, a player is not waited for until he acts.
const MAX_MISSED_TIMERS: u8 = 2;

pub(super) struct Player {
    info: PlayerInfo,
    /// Empty for the computer.
    account: Arc<str>,
    occupant: Occupant,
    plan: Option<Box<StandingPlan>>,
    ready: bool,
    searching: Allowance,
    /// Whether this round waits for him even while he is away.
    is_owed_time: bool,
    /// Planning timers that he has let run out with no plan, since he last did anything.
    missed_timers: u8,
}

pub(super) enum Occupant {
    Connected(PeerId),
    /// He is expected back until this time.
    Away(Moment),
    /// He is no longer expected, but may still come back.
    Absent,
    Left,
    Computer(Box<Tactics>),
}

struct StandingPlan {
    serial: u32,
    plan: Plan,
    checked: CheckedPlan,
}

impl Player {
    pub(super) fn new(info: PlayerInfo, account: Arc<str>, occupant: Occupant) -> Self {
        let (plan, ready, searching, is_owed_time, missed_timers) = Default::default();
        Self { info, account, occupant, plan, ready, searching, is_owed_time, missed_timers }
    }

    pub(super) fn info(&self) -> &PlayerInfo {
        &self.info
    }

    pub(super) fn seat(&self) -> Seat {
        self.info.seat
    }

    pub(super) fn team(&self) -> Team {
        self.info.team
    }

    pub(super) fn account(&self) -> &Arc<str> {
        &self.account
    }

    pub(super) fn peer(&self) -> Option<PeerId> {
        match self.occupant {
            Occupant::Connected(peer) => Some(peer),
            _ => None,
        }
    }

    /// `None` for a person.
    pub(super) fn strength(&self) -> Option<Strength> {
        if let Occupant::Computer(tactics) = &self.occupant {
            Some(tactics.strength())
        } else {
            None
        }
    }

    pub(super) fn set_occupant(&mut self, occupant: Occupant) {
        self.occupant = occupant;
    }

    /// Whether a person is there, or is expected back.
    pub(super) fn is_expected(&self) -> bool {
        matches!(self.occupant, Occupant::Connected(_) | Occupant::Away(_))
    }

    /// `None` unless he is away.
    pub(super) fn expected_until(&self) -> Option<Moment> {
        match self.occupant {
            Occupant::Away(deadline) => Some(deadline),
            _ => None,
        }
    }

    /// Whether a person still has this seat.
    pub(super) fn is_seated(&self) -> bool {
        !matches!(self.occupant, Occupant::Left | Occupant::Computer(_))
    }

    /// Whether planning goes on until he is ready.
    pub(super) fn is_awaited(&self) -> bool {
        let is_there = self.peer().is_some() || self.is_owed_time && self.is_seated();
        is_there && self.missed_timers < MAX_MISSED_TIMERS
    }

    /// This round waits for him if he is expected now, even if his session ends meanwhile.
    pub(super) fn owe_time(&mut self) {
        self.is_owed_time |= self.is_expected();
    }

    /// The planning timer has run out.
    pub(super) fn note_timeout(&mut self) {
        if self.peer().is_some() && !self.ready && self.plan.is_none() {
            self.missed_timers = self.missed_timers.saturating_add(1);
        }
    }

    pub(super) fn note_activity(&mut self) {
        self.missed_timers = 0;
    }

    pub(super) fn is_ready(&self) -> bool {
        self.ready
    }

    /// Says whether that is a change.
    pub(super) fn set_ready(&mut self, ready: bool) -> bool {
        std::mem::replace(&mut self.ready, ready) != ready
    }

    /// Of the plan that stands, or 0.
    pub(super) fn serial(&self) -> u32 {
        self.plan.as_ref().map_or(0, |standing| standing.serial)
    }

    pub(super) fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref().map(|standing| &standing.plan)
    }

    /// For one that stood when the room was stored. Says whether it still does.
    pub(super) fn restore_plan(&mut self, battle: &Battle, serial: u32, plan: &Plan) -> bool {
        let checked =
            battle.check(self.info.seat, plan, &mut { battle.rules().movement.search_nodes });
        self.plan = checked
            .ok()
            .map(|checked| Box::new(StandingPlan { serial, plan: plan.clone(), checked }));
        self.plan.is_some()
    }

    pub(super) fn standing_plan(&self, round: u32) -> Option<ServerMessage> {
        self.plan.as_ref().map(|standing| ServerMessage::StandingPlan {
            round,
            serial: standing.serial,
            plan: standing.plan.clone(),
        })
    }

    /// Checks a plan, which then stands in place of his last.
    pub(super) fn submit(
        &mut self,
        now: Moment,
        rate: Rate,
        battle: &Battle,
        serial: u32,
        plan: &Plan,
    ) -> Result<(), Refusal> {
        let seat = self.info.seat;
        if serial <= self.serial() {
            return Err(Reason::STALE_PLAN.into());
        } else if !plan.queues.is_empty() && !battle.is_fighting(seat) {
            return Err(Reason::NOT_YOURS.into());
        }
        let checked = self.search(now, rate, battle.rules().movement.search_nodes, |nodes| {
            battle.check(seat, plan, nodes)
        })?;
        self.plan = Some(Box::new(StandingPlan { serial, plan: plan.clone(), checked }));
        metrics::counter!(crate::metrics::PLANS).increment(1);
        Ok(())
    }

    /// Does nothing for a person.
    pub(super) fn plan_as_computer(&mut self, battle: &Battle) {
        let seat = self.info.seat;
        if let Occupant::Computer(tactics) = &mut self.occupant {
            let planned = battle.plan_with(seat, tactics);
            self.plan =
                planned.map(|(plan, checked)| Box::new(StandingPlan { serial: 0, plan, checked }));
        }
    }

    /// Does work that searches for routes, within one plan's `budget` and his own allowance.
    pub(super) fn search<T>(
        &mut self,
        now: Moment,
        rate: Rate,
        budget: u32,
        work: impl FnOnce(&mut u32) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let rate = Rate { burst: rate.burst.max(budget), ..rate };
        let allowed = budget.min(self.searching.available(rate, now));
        let mut left = allowed;
        let done = work(&mut left);
        self.searching.take(rate, now, allowed - left);
        done.map_err(|refusal| match refusal.reason {
            Reason::SEARCH_BUDGET if allowed < budget => Reason::TOO_FAST.into(),
            _ => refusal,
        })
    }

    pub(super) fn drop_plan(&mut self) {
        self.plan = None;
    }

    /// Gives up his plan to be played, and starts the next round afresh.
    pub(super) fn hand_in(&mut self) -> Option<(SeatPlan, CheckedPlan)> {
        (self.ready, self.is_owed_time, self.searching) = Default::default();
        self.plan.take().map(|standing| {
            (SeatPlan { seat: self.info.seat, plan: standing.plan }, standing.checked)
        })
    }
}
