//! What a location does with its players' comings, goings and messages.

use wego_protocol::net::{Moment, PeerId};
use wego_protocol::{ClientMessage, Phase, Plan, Reason, Refusal, Seat, ServerMessage, SoldierId};

use super::{Site, Stage};
use crate::room::chair::Occupant;
use crate::room::last_result::LastResult;
use crate::room::{Errand, Output, refusal};

impl Site {
    pub(super) fn run_errand(&mut self, now: Moment, account: &str, errand: Errand) {
        let id = self
            .guests
            .iter()
            .find(|(_, guest)| *guest.chair.account == *account)
            .map(|(id, _)| *id);
        match (errand, id) {
            (Errand::Arrive(arrival), _) => self.receive(*arrival),
            (Errand::Connect(peer), Some(id)) => self.connect(id, peer),
            (Errand::Recall, Some(id)) => {
                self.guests.entry(id).and_modify(|guest| guest.leaving = true);
                self.stir();
            }
            (Errand::Recall, None) => {
                let waiting = self.waiting.extract_if(.., |arrival| *arrival.account == *account);
                self.outputs
                    .extend(waiting.map(|arrival| Output::Released(Box::new(arrival), None)));
            }
            (Errand::Connect(peer), None) => {
                // If he is not waiting either, he has been let go, and the lobby will see to him.
                let Some(index) =
                    self.waiting.iter().position(|arrival| *arrival.account == *account)
                else {
                    return;
                };
                self.waiting[index].peer = peer;
                if peer.is_none() {
                    self.outputs.push(Output::Released(Box::new(self.waiting.remove(index)), None));
                }
            }
            (Errand::Message(peer, message), id) => {
                if let Err(why) =
                    id.ok_or(Reason::NOT_SEATED.into()).and_then(|id| self.hear(now, id, &message))
                {
                    self.outputs
                        .push(Output::Send(peer, refusal(Ok(&message), why).encode().into()));
                }
            }
        }
    }

    /// Applies the travellers' orders, in the order that they arrived.
    pub(super) fn give_orders(&mut self, now: Moment) {
        for (id, plan) in self.orders.clone() {
            let (Some(guest), Some(queue)) = (self.guests.get_mut(&id), plan.queues.first()) else {
                continue;
            };
            let budget = self.battle.rules().movement.search_nodes;
            let search = |nodes: &mut u32| {
                self.battle.command(Seat(id.0), queue.soldier, &queue.orders, nodes)
            };
            if let Err(why) = guest.chair.search(now, self.settings.search_nodes, budget, search) {
                self.send(
                    id,
                    &refusal(
                        Ok(&ClientMessage::Act {
                            location: self.location.id,
                            plan: Plan::default(),
                        }),
                        why,
                    ),
                );
            }
        }
        self.orders.clear();
    }

    fn connect(&mut self, id: SoldierId, peer: Option<PeerId>) {
        self.guests.entry(id).and_modify(|guest| {
            (guest.chair.occupant, guest.leaving) =
                (peer.map_or(Occupant::Lapsed, Occupant::Connected), peer.is_none());
        });
        self.stir();
        self.brief(id);
        let (Stage::Fight(fight), Some(guest)) = (&self.stage, self.guests.get(&id)) else {
            return;
        };
        let round = self.battle.round();
        let last_round = fight.last_results.get(&id).and_then(LastResult::retold);
        let phase =
            ServerMessage::Phase { round, phase: fight.phase, deadline: fight.deadline.stamp() };
        last_round
            .into_iter()
            .chain(guest.chair.standing_plan(round))
            .chain([phase])
            .for_each(|message| self.send(id, &message));
    }

    fn stir(&mut self) {
        if let Stage::Travel(travel) = &mut self.stage {
            travel.astir = true;
        }
    }

    /// A refused message changes nothing.
    fn hear(&mut self, now: Moment, id: SoldierId, message: &ClientMessage) -> Result<(), Refusal> {
        let guest = self.guests.get_mut(&id).ok_or(Reason::NOT_SEATED)?;
        let check_round = |battle, round| match &self.stage {
            Stage::Fight(fight) if (fight.id, self.battle.round()) != (battle, round) => {
                Err(Reason::WRONG_ROUND)
            }
            Stage::Fight(fight) if fight.phase == Phase::PLANNING => Ok(()),
            _ => Err(Reason::NOT_PLANNING),
        };
        match *message {
            ClientMessage::Plan { battle, round, serial, ready, ref plan } => {
                check_round(battle, round)?;
                guest.chair.take_plan(
                    now,
                    self.settings.search_nodes,
                    &self.battle,
                    serial,
                    plan,
                )?;
                guest.chair.ready = ready;
                self.send(id, &ServerMessage::PlanStands { round, serial });
            }
            ClientMessage::Ready { battle, round, ready } => {
                guest.chair.ready = check_round(battle, round).map(|()| ready)?
            }
            ClientMessage::Act { location, ref plan } => match self.stage {
                _ if location != self.location.id => return Err(Reason::NOT_SEATED.into()),
                _ if plan.queues.len() != 1 => return Err(Reason::MALFORMED.into()),
                Stage::Travel(_) => {
                    self.orders.retain(|(other, _)| *other != id);
                    self.orders.push((id, plan.clone()));
                    self.stir();
                }
                _ => return Err(Reason::IN_BATTLE.into()),
            },
            ClientMessage::Chat { team_only, ref text } => {
                let line =
                    ServerMessage::Said { name: guest.chair.info.name.clone(), text: text.clone() };
                if team_only { self.send(id, &line) } else { self.announce(&line) }
            }
            _ => return Err(Reason::NOT_IN_RULES.into()),
        }
        Ok(())
    }
}
