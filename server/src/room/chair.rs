//! One seat of a battle: who is in it, and what he wants of this round.

use std::sync::Arc;

use wego_protocol::net::{Allowance, Moment, PeerId, Rate};
use wego_protocol::{Plan, PlayerInfo, Reason, Refusal, ServerMessage};
use wego_sim::{Battle, CheckedPlan, Tactics};

use crate::replay::SeatPlan;

pub(super) struct Chair {
    pub(super) info: PlayerInfo,
    pub(super) account: Arc<str>,
    pub(super) occupant: Occupant,
    pub(super) plan: Option<StandingPlan>,
    pub(super) ready: bool,
    searching: Allowance,
}

pub(super) enum Occupant {
    Connected(PeerId),
    /// He forfeits at this time.
    Away(Moment),
    /// He is no longer expected, but may still come back.
    Lapsed,
    Left,
    Computer(Box<Tactics>),
}

pub(super) struct StandingPlan {
    pub(super) serial: u32,
    pub(super) plan: Plan,
    pub(super) checked: CheckedPlan,
}

impl Chair {
    pub(super) fn new(info: PlayerInfo, account: Arc<str>, occupant: Occupant) -> Self {
        Self { info, account, occupant, plan: None, ready: false, searching: Allowance::default() }
    }

    pub(super) fn peer(&self) -> Option<PeerId> {
        match self.occupant {
            Occupant::Connected(peer) => Some(peer),
            _ => None,
        }
    }

    /// Whether a person is there, or is expected back.
    pub(super) fn is_attended(&self) -> bool {
        matches!(self.occupant, Occupant::Connected(_) | Occupant::Away(_))
    }

    /// Whether a person still has this seat.
    pub(super) fn is_kept(&self) -> bool {
        !matches!(self.occupant, Occupant::Left | Occupant::Computer(_))
    }

    /// Whether planning waits for him. After an outage it is `patient` with those who are away.
    pub(super) fn is_awaited(&self, patient: bool) -> bool {
        if patient { self.is_attended() } else { self.peer().is_some() }
    }

    /// Of the plan that stands, or 0.
    pub(super) fn serial(&self) -> u32 {
        self.plan.as_ref().map_or(0, |standing| standing.serial)
    }

    pub(super) fn standing_plan(&self, round: u32) -> Option<ServerMessage> {
        self.plan.as_ref().map(|standing| ServerMessage::StandingPlan {
            round,
            serial: standing.serial,
            plan: standing.plan.clone(),
        })
    }

    pub(super) fn take_plan(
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
        self.plan = Some(StandingPlan { serial, plan: plan.clone(), checked });
        metrics::counter!(crate::metrics::PLANS).increment(1);
        Ok(())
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

    /// Gives up his plan to be played, and starts the next round afresh.
    pub(super) fn hand_in(&mut self) -> Option<(SeatPlan, CheckedPlan)> {
        (self.ready, self.searching) = (false, Allowance::default());
        self.plan.take().map(|standing| {
            (SeatPlan { seat: self.info.seat, plan: standing.plan }, standing.checked)
        })
    }

    pub(super) fn forfeits_at(&self) -> Moment {
        match self.occupant {
            Occupant::Away(deadline) => deadline,
            _ => Moment::NEVER,
        }
    }
}
