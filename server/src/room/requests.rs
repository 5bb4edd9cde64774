//! What a room does with its players' comings, goings and messages.

use wego_protocol::net::Moment;
use wego_protocol::{ClientMessage, Phase, Plan, Reason, Refusal, ServerMessage};

use super::arena::{Room, Stage};
use super::chair::{Occupant, StandingPlan};
use super::{Command, refusal};

impl Room {
    pub(super) fn obey(&mut self, now: Moment, command: Command) {
        match command {
            Command::Connect(seat, Some(peer)) => {
                self.chairs[seat.0 as usize].occupant = Occupant::Connected(peer);
                self.welcome_back(seat.0 as usize);
            }
            Command::Connect(seat, None) => {
                self.chairs[seat.0 as usize].occupant =
                    Occupant::Away(now + self.settings.times.forfeit_ms.into());
            }
            Command::Leave(seat) => {
                self.resign(seat.0 as usize);
                self.chairs[seat.0 as usize].occupant = Occupant::Left;
            }
            Command::Message(seat, message) => {
                if let Err(why) = self.hear(now, seat.0 as usize, &message) {
                    self.send(seat.0 as usize, &refusal(Ok(&message), why));
                }
            }
            Command::Abort => self.abort(now),
            Command::Open(_) => {}
        }
    }

    /// A refused message changes nothing.
    fn hear(&mut self, now: Moment, seat: usize, message: &ClientMessage) -> Result<(), Refusal> {
        match *message {
            ClientMessage::Plan { round, serial, ready, ref plan, .. } => {
                self.check_round(round)?;
                self.take_plan(now, seat, serial, plan)?;
                self.send(seat, &ServerMessage::PlanStands { round, serial });
                self.set_ready(seat, ready);
            }
            ClientMessage::Ready { round, ready, .. } => {
                self.check_round(round)?;
                self.set_ready(seat, ready);
            }
            ClientMessage::Resign { .. } => drop(self.resign(seat)),
            ClientMessage::Chat { team_only, ref text } => {
                let speaker = &self.chairs[seat].info;
                let line =
                    ServerMessage::Chat { seat: speaker.seat, team_only, text: text.clone() };
                self.announce(team_only.then_some(speaker.team), line.encode().into());
            }
            _ => return Err(Reason::UNKNOWN_KIND.into()),
        }
        Ok(())
    }

    fn check_round(&self, round: u32) -> Result<(), Reason> {
        match self.stage {
            _ if round != self.battle.round() => Err(Reason::WRONG_ROUND),
            Stage::Running(Phase::PLANNING) => Ok(()),
            _ => Err(Reason::NOT_PLANNING),
        }
    }

    fn take_plan(
        &mut self,
        now: Moment,
        seat: usize,
        serial: u32,
        plan: &Plan,
    ) -> Result<(), Refusal> {
        let (chair, rate) = (&mut self.chairs[seat], self.settings.search_nodes);
        if serial <= chair.plan.as_ref().map_or(0, |standing| standing.serial) {
            return Err(Reason::STALE_PLAN.into());
        } else if !plan.queues.is_empty() && !self.battle.is_fighting(chair.info.seat) {
            return Err(Reason::NOT_YOURS.into());
        }
        let budget = self.battle.rules().movement.search_nodes;
        let rate = wego_protocol::net::Rate { burst: rate.burst.max(budget), ..rate };
        let allowed = budget.min(chair.searching.available(rate, now));
        let mut left = allowed;
        let checked = self.battle.check(chair.info.seat, plan, &mut left);
        chair.searching.take(rate, now, allowed - left);
        let checked = checked.map_err(|refusal| match refusal.reason {
            Reason::SEARCH_BUDGET if allowed < budget => Reason::TOO_FAST.into(),
            _ => refusal,
        })?;
        chair.plan = Some(StandingPlan { serial, plan: plan.clone(), checked });
        metrics::counter!(crate::metrics::PLANS).increment(1);
        Ok(())
    }

    fn set_ready(&mut self, seat: usize, ready: bool) {
        // If this ends the planning, the result says so.
        if std::mem::replace(&mut self.chairs[seat].ready, ready) != ready
            && !self.needs_no_waiting()
        {
            self.announce(None, self.readiness().encode().into());
        }
    }
}
