//! The hub's part in a world that several servers share.
//!
//! An account is in one server's lobby at most: that of the server which has claimed it in the
//! database. A player who needs another server is released, and then sent there.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::Arc;

use wego_protocol::BattleId;
use wego_protocol::net::{Moment, PeerId};

use super::lobby::{ClusterRequest, Lobby};
use super::login::Login;
use super::sanctions::Sanctions;
use super::sessions::Sessions;
use crate::store::{Member, Owner, Question};

#[derive(Default)]
pub(super) struct Cluster {
    /// `None` on a server that is alone.
    own_address: Option<SocketAddr>,
    peers: Peers,
    inquiries: Vec<Inquiry>,
    /// Accounts that must stay claimed even if they are not in the lobby.
    holds: HashMap<Arc<str>, Hold>,
    /// Players who have been sent to any other server.
    sent_away: usize,
}

#[derive(Default)]
struct Hold {
    /// How many logins and admin requests need it.
    count: u32,
    /// Whether the claim has come through.
    is_ours: bool,
}

/// The other servers as of a moment ago.
#[derive(Default)]
pub(crate) struct Peers {
    pub(crate) members: Vec<Member>,
    /// Where their locations are.
    pub(crate) locations: BTreeMap<BattleId, SocketAddr>,
    /// Whether the lease of one of them is about to run out.
    pub(crate) is_any_dying: bool,
}

/// A question for the database. The hub is given it back with its answer.
pub(crate) struct Inquiry {
    pub(crate) question: Question,
    purpose: Purpose,
}

enum Purpose {
    Nothing,
    Hold(Arc<str>, Waiter),
    /// Once his account is released, he is sent to this server.
    Redirect(PeerId, Option<SocketAddr>),
    /// This account asks for a private room.
    FindRoom(Arc<str>),
    /// This mode's queue is short of players.
    FindQueue(String),
}

/// If an account could not be claimed: the server that has it, or `None` if it is changing hands.
pub(crate) type ClaimResult = Result<(), Option<Member>>;

/// What waits for an account to be claimed.
pub(super) enum Waiter {
    Login(Login),
    Admin(Box<dyn FnOnce(ClaimResult) + Send>),
}

impl Cluster {
    pub(super) fn join(&mut self, own_address: SocketAddr) {
        self.own_address = Some(own_address);
    }

    pub(super) fn own_address(&self) -> Option<SocketAddr> {
        self.own_address
    }

    pub(super) fn members(&self) -> &[Member] {
        &self.peers.members
    }

    pub(super) fn set_peers(&mut self, peers: Peers) {
        metrics::gauge!(crate::metrics::PEERS).set(peers.members.len() as f64);
        self.peers = peers;
    }

    /// One of the other servers that are not draining. `turn` spreads players over them.
    pub(super) fn serving_peer(&self, turn: usize) -> Option<SocketAddr> {
        let serving: Vec<_> = self.members().iter().filter(|peer| !peer.draining).collect();
        serving.get(turn % serving.len().max(1)).map(|peer| peer.address)
    }

    /// Another one each time.
    pub(super) fn any_serving_peer(&mut self) -> Option<SocketAddr> {
        self.sent_away += 1;
        self.serving_peer(self.sent_away)
    }

    pub(super) fn take_inquiries(&mut self) -> Vec<Inquiry> {
        std::mem::take(&mut self.inquiries)
    }

    /// Claims an account until `let_go` is called, which must follow whether or not that works.
    /// Gives the waiter back if the account is this server's already.
    pub(super) fn hold(
        &mut self,
        account: Arc<str>,
        waiter: Waiter,
        lobby: &Lobby,
    ) -> Option<Waiter> {
        let hold = self.holds.entry(account.clone()).or_default();
        hold.count += 1;
        hold.is_ours |= self.own_address.is_none() || lobby.accounts().peer_of(&account).is_some();
        if hold.is_ours {
            return Some(waiter);
        }
        self.ask(Question::Claim(account.to_string()), Purpose::Hold(account, waiter));
        None
    }

    pub(super) fn let_go(&mut self, account: &Arc<str>, lobby: &Lobby, sanctions: &mut Sanctions) {
        let Some(hold) = self.holds.get_mut(account) else { return };
        hold.count -= 1;
        if hold.count == 0 && self.holds.remove(account).is_some_and(|hold| hold.is_ours) {
            self.release(account, Purpose::Nothing, lobby, sanctions);
        }
    }

    /// Does what the lobby needs done beyond this server.
    pub(super) fn carry_out(
        &mut self,
        now: Moment,
        request: ClusterRequest,
        lobby: &mut Lobby,
        sessions: &mut Sessions,
        sanctions: &mut Sanctions,
    ) {
        match request {
            ClusterRequest::Release(account) => {
                self.release(&account, Purpose::Nothing, lobby, sanctions);
            }
            ClusterRequest::Redirect { account, peer, to } => {
                sessions.ignore(peer);
                if !self.release(&account, Purpose::Redirect(peer, to), lobby, sanctions) {
                    sessions.redirect(now, peer, to);
                }
            }
            ClusterRequest::FindLocation(account, location) => {
                lobby.send_away(&account, self.peers.locations.get(&location).copied())
            }
            ClusterRequest::FindRoom(account, listing) => {
                self.ask(Question::Look(listing), Purpose::FindRoom(account))
            }
            ClusterRequest::FindQueue { mode, listing } => {
                self.ask(Question::Claim(listing), Purpose::FindQueue(mode))
            }
            ClusterRequest::List(listing) => self.ask(Question::Claim(listing), Purpose::Nothing),
            ClusterRequest::Unlist(listing) => {
                self.ask(Question::Release(listing), Purpose::Nothing)
            }
        }
    }

    /// Returns what was waiting for an account, with what came of the claim.
    pub(super) fn take_answer(
        &mut self,
        now: Moment,
        (inquiry, owner): (Inquiry, Owner),
        lobby: &mut Lobby,
        sessions: &mut Sessions,
        sanctions: &mut Sanctions,
    ) -> Option<(Waiter, ClaimResult)> {
        match (inquiry.purpose, owner) {
            // The room is this server's, but the lobby does not know of his seat yet.
            (Purpose::Hold(_, waiter), Owner::Us(_, Some(room))) if lobby.is_loading(room) => {
                return Some((waiter, Err(None)));
            }
            (Purpose::Hold(account, waiter), Owner::Us(stored, _)) => {
                // What was set here since an earlier answer is newer than this one.
                if let Some(hold) = self.holds.get_mut(&account).filter(|hold| !hold.is_ours) {
                    hold.is_ours = true;
                    sanctions.replace(&account, stored);
                }
                return Some((waiter, Ok(())));
            }
            (Purpose::Hold(_, waiter), Owner::Peer(peer)) => {
                return Some((waiter, Err(Some(peer))));
            }
            (Purpose::Hold(_, waiter), _) => return Some((waiter, Err(None))),
            (Purpose::Redirect(peer, to), _) => sessions.redirect(now, peer, to),
            (Purpose::FindRoom(account), Owner::Peer(peer)) => {
                lobby.room_was_found(&account, Some(peer.address))
            }
            (Purpose::FindRoom(account), _) => lobby.room_was_found(&account, None),
            // The first server whose queue is short of players gets those of the others.
            (Purpose::FindQueue(mode), Owner::Us(..)) => lobby.queue_was_listed(&mode),
            (Purpose::FindQueue(mode), Owner::Peer(peer)) if !peer.draining => {
                lobby.send_queued_away(Some(&mode), peer.address)
            }
            (Purpose::FindQueue(_) | Purpose::Nothing, _) => {}
        }
        None
    }

    /// Gives up the claim on an account unless it is still needed. Says whether it did.
    fn release(
        &mut self,
        account: &Arc<str>,
        then: Purpose,
        lobby: &Lobby,
        sanctions: &mut Sanctions,
    ) -> bool {
        let is_needed = lobby.accounts().get(account).is_some() || self.holds.contains_key(account);
        let releases = self.own_address.is_some() && !is_needed;
        if releases {
            // The next claim brings them back from the database.
            sanctions.replace(account, Vec::new());
            self.ask(Question::Release(account.to_string()), then);
        }
        releases
    }

    /// A server that is alone has nobody to ask.
    fn ask(&mut self, question: Question, purpose: Purpose) {
        if self.own_address.is_some() {
            self.inquiries.push(Inquiry { question, purpose });
        }
    }
}
