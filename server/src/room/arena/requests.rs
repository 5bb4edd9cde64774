//! What a room does with its players' comings, goings and messages.

use wego_protocol::net::Moment;
use wego_protocol::{ClientMessage, Phase, Reason, Refusal, ServerMessage};

use super::{Room, Stage};
use crate::room::chair::Occupant;
use crate::room::{Command, refusal};

impl Room {
    pub(super) fn follow(&mut self, now: Moment, command: Command) {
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
                if matches!(self.stage, Stage::Running(_)) {
                    self.save();
                }
            }
            Command::Message(seat, message) => {
                if let Err(why) = self.hear(now, seat.0 as usize, &message) {
                    self.send(seat.0 as usize, &refusal(Ok(&message), why));
                }
            }
            _ => {}
        }
    }

    /// A refused message changes nothing.
    fn hear(&mut self, now: Moment, seat: usize, message: &ClientMessage) -> Result<(), Refusal> {
        match *message {
            ClientMessage::Plan { round, serial, ready, ref plan, .. } => {
                self.check_round(round)?;
                self.chairs[seat].take_plan(
                    now,
                    self.settings.search_nodes,
                    &self.battle,
                    serial,
                    plan,
                )?;
                self.send(seat, &ServerMessage::PlanStands { round, serial });
                self.set_ready(seat, ready);
            }
            ClientMessage::Ready { round, ready, .. } => {
                self.check_round(round)?;
                self.set_ready(seat, ready);
            }
            ClientMessage::Resign { .. } if self.resign(seat) => self.save(),
            ClientMessage::Resign { .. } => {}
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

    fn set_ready(&mut self, seat: usize, ready: bool) {
        // If this ends the planning, the result says so.
        if std::mem::replace(&mut self.chairs[seat].ready, ready) != ready
            && !self.needs_no_waiting()
        {
            self.announce(None, self.readiness().encode().into());
        }
    }
}
