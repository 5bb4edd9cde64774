//! The hub's part in a world that several servers share.
//!
//! An account is in one server's lobby at most: that of the server which has claimed it in the
//! database. A player who needs another server is released, and then sent there.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::Arc;

use metrics::{counter, gauge};
use wego_protocol::net::{Moment, PeerId};
use wego_protocol::{BattleId, ClientMessage, Reason, ServerMessage};

use super::Hub;
use super::lobby::Place;
use super::matchmaking::{Code, code_name};
use crate::metrics as names;
use crate::room::{Command, refusal};
use crate::store::{Keeper, Member, Penalty, Question};

#[derive(Default)]
pub(super) struct Cluster {
    own_address: Option<SocketAddr>,
    survey: Survey,
    inquiries: Vec<Inquiry>,
    /// Accounts that must stay claimed even if they are not in the lobby: for how many reasons,
    /// and whether the claim has come through.
    holds: HashMap<Arc<str>, (u32, bool)>,
}

/// A question for the database, and what to do with its answer.
pub(crate) type Inquiry = (Question, Box<dyn FnOnce(&mut Hub, Moment, Keeper) + Send>);

/// The other servers as of a moment ago.
#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) peers: Vec<Member>,
    /// Where their locations are.
    pub(crate) sites: BTreeMap<BattleId, SocketAddr>,
}

/// What the lobby needs done beyond this server.
pub(super) enum Outreach {
    /// He is neither connected nor in a room.
    Forgotten(Arc<str>),
    /// His character is in a location that this server does not have.
    ToSite(Arc<str>, BattleId),
    FindRoom(Arc<str>, Code),
    /// This mode's queue is short of players.
    Lonely(String),
    List(String),
    Unlist(String),
}

impl Hub {
    /// From now on it asks the database who has what. Call it before anyone connects.
    pub(crate) fn join_cluster(&mut self, own_address: SocketAddr) {
        (self.lobby.outreach, self.cluster.own_address) = (Some(Vec::new()), Some(own_address));
    }

    pub(crate) fn own_address(&self) -> Option<SocketAddr> {
        self.cluster.own_address
    }

    pub(crate) fn take_inquiries(&mut self) -> Vec<Inquiry> {
        std::mem::take(&mut self.cluster.inquiries)
    }

    pub(crate) fn peers(&self) -> &[Member] {
        &self.cluster.survey.peers
    }

    pub(crate) fn take_survey(&mut self, now: Moment, survey: Survey) {
        gauge!(names::PEERS).set(survey.peers.len() as f64);
        self.cluster.survey = survey;
        if let Some(refuge) = self.refuge() {
            let queues = self.lobby.parties.values().filter(|party| !party.private);
            let queued: Vec<_> = queues
                .flat_map(|party| &party.members)
                .map(|member| member.account.clone())
                .collect();
            queued.iter().for_each(|account| self.send_away(now, account, Some(refuge)));
        }
    }

    /// Asks a location to give itself up, which it does at once on a draining server.
    pub(crate) fn hand_over(&mut self, site: BattleId) {
        self.lobby.commands.push((site, Command::HandOver { at_once: self.lobby.draining }));
    }

    /// While this server drains: one that does not.
    pub(super) fn refuge(&self) -> Option<SocketAddr> {
        let serving: Vec<_> =
            self.peers().iter().filter(|peer| self.lobby.draining && !peer.draining).collect();
        serving.get(self.visitors.len() % serving.len().max(1)).map(|peer| peer.address)
    }

    fn ask(
        &mut self,
        question: Question,
        then: impl FnOnce(&mut Self, Moment, Keeper) + Send + 'static,
    ) {
        self.cluster.inquiries.push((question, Box::new(then)));
    }

    /// Claims an account until `let_go` is called, which must follow either way. If that fails,
    /// `then` gets the server that has it, or `None` if it is changing hands.
    pub(crate) fn hold(
        &mut self,
        now: Moment,
        account: Arc<str>,
        then: impl FnOnce(&mut Self, Moment, Result<(), Option<Member>>) + Send + 'static,
    ) {
        let is_here = self.lobby.outreach.is_none()
            || self.lobby.accounts.get(&account).is_some_and(|known| known.peer.is_some());
        let (count, is_ours) = self.cluster.holds.entry(account.clone()).or_default();
        (*count, *is_ours) = (*count + 1, *is_ours || is_here);
        if *is_ours {
            return then(self, now, Ok(()));
        }
        self.ask(Question::Claim(account.to_string()), move |hub, now, keeper| match keeper {
            Keeper::Us(sanctions) => {
                // What was set here since an earlier answer is newer than this one.
                if hub
                    .cluster
                    .holds
                    .get_mut(&account)
                    .is_some_and(|(_, is_ours)| !std::mem::replace(is_ours, true))
                {
                    hub.forget_sanctions(&account);
                    hub.sanctions.extend(
                        sanctions
                            .into_iter()
                            .map(|(penalty, sanction)| ((penalty, account.clone()), sanction)),
                    );
                }
                then(hub, now, Ok(()))
            }
            Keeper::Peer(member) => then(hub, now, Err(Some(member))),
            Keeper::Unsettled | Keeper::Nobody => then(hub, now, Err(None)),
        });
    }

    pub(crate) fn let_go(&mut self, account: &Arc<str>) {
        if let Some((count, _)) = self.cluster.holds.get_mut(account) {
            *count -= 1;
            if *count == 0
                && self.cluster.holds.remove(account).is_some_and(|(_, was_ours)| was_ours)
            {
                self.lobby.reach_out(Outreach::Forgotten(account.clone()));
            }
        }
    }

    fn forget_sanctions(&mut self, account: &Arc<str>) {
        Penalty::ALL
            .into_iter()
            .for_each(|penalty| drop(self.sanctions.remove(&(penalty, account.clone()))));
    }

    /// Gives up the claim on an account unless it is still needed. `then` follows in either case.
    fn release(
        &mut self,
        now: Moment,
        account: &Arc<str>,
        then: impl FnOnce(&mut Self, Moment) + Send + 'static,
    ) {
        if self.lobby.accounts.contains_key(account) || self.cluster.holds.contains_key(account) {
            return then(self, now);
        }
        self.forget_sanctions(account);
        self.ask(Question::Release(account.to_string()), |hub, now, _| then(hub, now));
    }

    /// With no address he is to try again in a moment. He ends the session, or it times out.
    pub(super) fn redirect(&mut self, now: Moment, peer: PeerId, to: Option<SocketAddr>) {
        if self.visitors.contains_key(&peer) {
            counter!(names::REDIRECTS).increment(1);
            self.login_deadlines.set(peer, now + self.config.settings.net.timeout_ms.into());
            let address = to.map(|address| address.to_string()).unwrap_or_default();
            self.lobby.messages.push((peer, ServerMessage::Redirect { address }));
        }
    }

    /// Takes him out of this server's lobby, and sends him to another's.
    pub(super) fn send_away(&mut self, now: Moment, account: &Arc<str>, to: Option<SocketAddr>) {
        let Some(known) = self.lobby.accounts.remove(account) else { return };
        if let Place::Party(code) = known.place {
            self.lobby.leave_party(code, account);
        }
        self.lobby.parcels_for.remove(account);
        if let Some(visitor) = known.peer.and_then(|peer| self.visitors.get_mut(&peer)) {
            (visitor.account, visitor.dismissed) = (None, true);
        }
        self.release(now, account, move |hub, now| {
            known.peer.into_iter().for_each(|peer| hub.redirect(now, peer, to))
        });
    }

    /// For a match that another server is making. Says false if he has a seat or is in the world.
    pub(crate) fn lend(&mut self, now: Moment, account: &Arc<str>, to: SocketAddr) -> bool {
        let is_free = matches!(self.lobby.place_of(account), Place::Idle | Place::Party(_));
        if is_free {
            self.send_away(now, account, Some(to));
        }
        is_free
    }

    /// The room's players must ask where it has gone.
    pub(super) fn lose_room(&mut self, now: Moment, room: BattleId) {
        self.lobby.commands.push((room, Command::Abandon));
        let is_in_it = |place: Place| matches!(place, Place::Seated(his, _) | Place::World { site: his, .. } if his == room);
        let candidates: Vec<Arc<str>> =
            match (self.lobby.battles.remove(&room), self.lobby.sites.remove(&room)) {
                (Some(roster), _) => roster.accounts,
                (None, true) => self.lobby.accounts.keys().cloned().collect(),
                (None, false) => Vec::new(),
            };
        for account in candidates {
            if is_in_it(self.lobby.place_of(&account)) {
                self.send_away(now, &account, None);
            }
        }
        self.lobby.count_rooms();
    }

    pub(super) fn follow_outreach(&mut self, now: Moment) {
        while let Some(batch) =
            self.lobby.outreach.as_mut().map(std::mem::take).filter(|batch| !batch.is_empty())
        {
            for outreach in batch {
                match outreach {
                    Outreach::Forgotten(account) => self.release(now, &account, |_, _| {}),
                    Outreach::ToSite(account, site) => {
                        self.send_away(now, &account, self.cluster.survey.sites.get(&site).copied())
                    }
                    Outreach::FindRoom(account, code) => self
                        .ask(Question::Look(code_name(code)), move |hub, now, keeper| {
                            hub.found_room(now, &account, keeper)
                        }),
                    Outreach::Lonely(mode) => self
                        .ask(Question::Claim(format!("queue/{mode}")), move |hub, now, keeper| {
                            hub.found_queue(now, &mode, keeper)
                        }),
                    Outreach::List(name) => self.ask(Question::Claim(name), |_, _, _| {}),
                    Outreach::Unlist(name) => self.ask(Question::Release(name), |_, _, _| {}),
                }
            }
        }
    }

    fn found_room(&mut self, now: Moment, account: &Arc<str>, keeper: Keeper) {
        match (keeper, self.lobby.connection_of(account)) {
            _ if self.lobby.place_of(account) != Place::Idle => {}
            (Keeper::Peer(member), _) => self.send_away(now, account, Some(member.address)),
            (_, connection) => {
                let request = ClientMessage::JoinRoom {
                    code: String::new(),
                    squad: String::new(),
                    team: None,
                };
                self.lobby.messages.extend(
                    connection.map(|(peer, _)| {
                        (peer, refusal(Ok(&request), Reason::UNKNOWN_ROOM.into()))
                    }),
                );
            }
        }
    }

    /// The first server whose queue is short of players gets those of the others.
    fn found_queue(&mut self, now: Moment, mode: &str, keeper: Keeper) {
        let name = format!("queue/{mode}");
        let queue =
            self.lobby.quick_matches.get(mode).and_then(|code| self.lobby.parties.get_mut(code));
        match (keeper, queue) {
            (Keeper::Us(_), Some(queue)) => queue.listed_as = Some(name),
            (Keeper::Us(_), None) => self.lobby.reach_out(Outreach::Unlist(name)),
            (Keeper::Peer(member), Some(queue)) if !member.draining => {
                let queued: Vec<_> =
                    queue.members.iter().map(|member| member.account.clone()).collect();
                queued
                    .iter()
                    .for_each(|account| self.send_away(now, account, Some(member.address)));
            }
            _ => {}
        }
    }
}
