//! Where each player is. Each has one place, so nobody is seated twice.

use std::collections::HashMap;
use std::sync::Arc;

use wego_content::game::Spectators;
use wego_protocol::net::PeerId;
use wego_protocol::{BattleId, Edition, Seat, ServerMessage};

use super::lineup::Lineup;
use super::names::Names;
use super::outbox::{ClusterRequest, Outbox};
use super::party::Code;
use crate::ticket::Privileges;

/// Those who are connected or have a place.
#[derive(Default)]
pub(in crate::hub) struct Accounts {
    known: HashMap<Arc<str>, Account>,
    names: Names,
    /// Visits that have ended since they were last taken.
    left: Vec<(Arc<str>, Visit)>,
}

pub(in crate::hub) struct Account {
    /// As others see it.
    pub(in crate::hub) name: String,
    pub(in crate::hub) peer: Option<PeerId>,
    /// The one that he last logged in with.
    pub(in crate::hub) client: Client,
    pub(in crate::hub) place: Place,
    /// The accounts whose chat he does not want.
    pub(in crate::hub) muted: Vec<String>,
    /// That of his last arena.
    lineup: Option<Arc<Lineup>>,
}

/// What a login has said and proved.
#[derive(Clone)]
pub(in crate::hub) struct Client {
    /// Tells one running client from another on the same account.
    pub(in crate::hub) instance: u64,
    pub(in crate::hub) edition: Edition,
    /// `None` for a guest.
    pub(in crate::hub) ticket: Option<Box<Privileges>>,
}

impl Client {
    pub(in crate::hub) fn may_watch(&self, allowed: Spectators) -> bool {
        allowed
            >= match &self.ticket {
                Some(ticket) if ticket.staff => Spectators::Staff,
                Some(_) => Spectators::SignedIn,
                None => Spectators::Anyone,
            }
    }

    pub(in crate::hub) fn rating_in(&self, mode: &str) -> Option<i32> {
        self.ticket.as_ref()?.rating_in(mode)
    }
}

/// A place that he has only while he is connected, and gives up by asking for any other.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::hub) enum Visit {
    /// The store is at work on the request with this number.
    Asking {
        number: u64,
        /// The one that he has before him meanwhile.
        entry: Option<BattleId>,
    },
    /// A place in a queue by mail, or a challenge.
    Entry(BattleId),
    /// He waits for this room to be read from the store.
    Waking(BattleId),
    Match(BattleId, Seat),
    Watching(BattleId),
}

impl Visit {
    /// Further changes to it need not wait for the store's answer to the last.
    pub(in crate::hub) fn entry(self) -> Option<BattleId> {
        match self {
            Self::Entry(id) => Some(id),
            Self::Asking { entry, .. } => entry,
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::hub) enum Place {
    Idle,
    Queue(Code),
    Party(Code),
    Visiting(Visit),
    Arena(BattleId, Seat),
    /// In a location or on his way to it. If `leaving`, he is idle once he is out of it.
    World {
        location: BattleId,
        leaving: bool,
    },
}

impl Place {
    /// The room whose messages he is sent.
    pub(in crate::hub) fn room(self) -> Option<BattleId> {
        match self {
            Self::Arena(room, _) | Self::World { location: room, leaving: false } => Some(room),
            Self::Visiting(Visit::Match(room, _)) => Some(room),
            _ => None,
        }
    }
}

impl Accounts {
    pub(in crate::hub) fn get(&self, account: &str) -> Option<&Account> {
        self.known.get(account)
    }

    /// In no fixed order.
    pub(in crate::hub) fn all(&self) -> impl Iterator<Item = (&Arc<str>, &Account)> {
        self.known.iter()
    }

    pub(in crate::hub) fn place_of(&self, account: &str) -> Place {
        self.get(account).map_or(Place::Idle, |known| known.place)
    }

    pub(in crate::hub) fn peer_of(&self, account: &str) -> Option<PeerId> {
        self.get(account)?.peer
    }

    /// One who is not known yet is held to it when he logs in.
    pub(in crate::hub) fn edition_of(&self, account: &str) -> Edition {
        self.get(account).map_or(Edition::LATEST, |known| known.client.edition)
    }

    pub(in crate::hub) fn name_of(&self, account: &str) -> Option<String> {
        self.get(account).map(|known| known.name.clone())
    }

    /// The one who goes by this name now.
    pub(in crate::hub) fn called(&self, name: &str) -> Option<&Arc<str>> {
        self.names.owner_of(name)
    }

    /// He keeps his place, unless it is a visit.
    pub(super) fn connect(
        &mut self,
        account: Arc<str>,
        name: String,
        peer: PeerId,
        client: Client,
    ) {
        if matches!(self.place_of(&account), Place::Visiting(_)) {
            self.set_place(&account, Place::Idle);
        }
        let place = self.place_of(&account);
        if matches!(place, Place::Idle | Place::Queue(_) | Place::Party(_)) {
            self.names.release(&account);
        }
        let name = self.names.take(&account, &name);
        let (lineup, muted) =
            self.known.remove(&account).map(|it| (it.lineup, it.muted)).unwrap_or_default();
        self.known
            .insert(account, Account { name, peer: Some(peer), client, place, muted, lineup });
    }

    /// Says false for a session that was taken over, and so no longer speaks for its account.
    pub(super) fn disconnect(&mut self, account: &str, peer: PeerId) -> bool {
        self.known
            .get_mut(account)
            .and_then(|known| known.peer.take_if(|his| *his == peer))
            .is_some()
    }

    /// Adds someone who is not connected, unless he is known already.
    pub(super) fn add_absent(&mut self, account: Arc<str>, name: String) {
        if !self.known.contains_key(&account) {
            let name = self.names.take(&account, &name);
            let absent = Account {
                name,
                peer: None,
                client: Client { instance: 0, edition: Edition::LATEST, ticket: None },
                place: Place::Idle,
                muted: Vec::new(),
                lineup: None,
            };
            self.known.insert(account, absent);
        }
    }

    pub(in crate::hub) fn set_place(&mut self, account: &str, place: Place) {
        let before =
            self.known.get_mut(account).map(|known| std::mem::replace(&mut known.place, place));
        if let Some(Place::Visiting(visit)) = before {
            self.left.push((account.into(), visit));
        }
    }

    pub(in crate::hub) fn set_muted(&mut self, account: &str, muted: Vec<String>) {
        self.known.get_mut(account).into_iter().for_each(|known| known.muted.clone_from(&muted));
    }

    pub(in crate::hub) fn take_ended_visits(&mut self) -> Vec<(Arc<str>, Visit)> {
        std::mem::take(&mut self.left)
    }

    pub(super) fn lineup_of(&self, account: &str) -> Option<&Arc<Lineup>> {
        self.get(account)?.lineup.as_ref()
    }

    /// Gives it to those of its people who are seated in its arena.
    pub(super) fn share_lineup(&mut self, lineup: Lineup) {
        let lineup = Arc::new(lineup);
        for (account, _) in &lineup.people {
            let seated = |known: &&mut Account| known.place.room() == Some(lineup.battle);
            if let Some(known) = self.known.get_mut(account).filter(seated) {
                known.lineup = Some(lineup.clone());
            }
        }
    }

    /// One who is not connected is forgotten.
    pub(super) fn make_idle(&mut self, account: &str, outbox: &mut Outbox) {
        if let Some(peer) = self.peer_of(account) {
            self.set_place(account, Place::Idle);
            outbox.send(Some(peer), ServerMessage::Idle);
        } else {
            self.remove(account);
            outbox.request(ClusterRequest::Release(account.into()));
        }
    }

    pub(super) fn remove(&mut self, account: &str) -> Option<Account> {
        self.names.release(account);
        let known = self.known.remove(account)?;
        if let Place::Visiting(visit) = known.place {
            self.left.push((account.into(), visit));
        }
        Some(known)
    }
}
