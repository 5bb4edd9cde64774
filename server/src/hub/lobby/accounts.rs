//! Where each player is. Each has one place, so nobody is seated twice.

use std::collections::HashMap;
use std::sync::Arc;

use wego_protocol::net::PeerId;
use wego_protocol::{BattleId, Edition, Seat, ServerMessage};

use super::lineup::Lineup;
use super::names::Names;
use super::outbox::{ClusterRequest, Outbox};
use super::party::Code;

/// Those who are connected or have a place.
#[derive(Default)]
pub(in crate::hub) struct Accounts {
    known: HashMap<Arc<str>, Account>,
    names: Names,
}

pub(in crate::hub) struct Account {
    /// As others see it.
    pub(in crate::hub) name: String,
    pub(in crate::hub) peer: Option<PeerId>,
    /// Of the client that he last logged in with.
    pub(in crate::hub) instance: u64,
    /// Of that client.
    pub(in crate::hub) edition: Edition,
    pub(in crate::hub) place: Place,
    /// That of his last arena.
    lineup: Option<Arc<Lineup>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::hub) enum Place {
    Idle,
    Party(Code),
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
        self.get(account).map_or(Edition::LATEST, |known| known.edition)
    }

    /// He keeps his place.
    pub(super) fn connect(
        &mut self,
        account: Arc<str>,
        name: String,
        peer: PeerId,
        (instance, edition): (u64, Edition),
    ) {
        let place = self.place_of(&account);
        if matches!(place, Place::Idle | Place::Party(_)) {
            self.names.release(&account);
        }
        let name = self.names.take(&account, &name);
        let lineup = self.lineup_of(&account).cloned();
        self.known
            .insert(account, Account { name, peer: Some(peer), instance, edition, place, lineup });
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
                instance: 0,
                edition: Edition::LATEST,
                place: Place::Idle,
                lineup: None,
            };
            self.known.insert(account, absent);
        }
    }

    pub(super) fn set_place(&mut self, account: &str, place: Place) {
        if let Some(known) = self.known.get_mut(account) {
            known.place = place;
        }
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
        self.known.remove(account)
    }
}
