//! Passes players between locations. Each is in one at most, and moves on only after its commit.

use std::sync::Arc;

use wego_protocol::net::PeerId;
use wego_protocol::{BattleId, ClientMessage, Plan, Reason};

use super::cluster::Outreach;
use super::lobby::{Lobby, Place};
use crate::room::{Arrival, Command, Errand, Way, refusal};

/// All work on characters that are in no location goes by this room, which does not exist, so that
/// it keeps its order.
pub(super) const PORTER: BattleId = BattleId(0);

impl Lobby {
    pub(super) fn enter_world(&mut self, account: &Arc<str>) -> Result<(), Reason> {
        self.config.world.as_ref().ok_or(Reason::NO_WORLD)?;
        self.place(account, Place::World { site: PORTER, leaving: false });
        let (account, name) = (account.clone(), String::new());
        self.fetch(Arrival { account, name, peer: None, character: None, way: Way::Login });
        Ok(())
    }

    /// Tells his location that he is on this session, or that he has logged out.
    pub(super) fn tell_site(&mut self, account: &Arc<str>, site: BattleId, peer: Option<PeerId>) {
        self.place(account, Place::World { site, leaving: peer.is_none() });
        self.commands.push((site, Command::World(account.clone(), Errand::Connect(peer))));
        if peer.is_some() && self.parcels_for.contains(account) {
            self.recall(account);
        }
    }

    /// Has his parcels delivered between two locations. Says false if he is not in the world.
    pub(super) fn recall(&mut self, account: &Arc<str>) -> bool {
        let Place::World { site, .. } = self.place_of(account) else { return false };
        self.parcels_for.insert(account.clone());
        self.commands.push((site, Command::World(account.clone(), Errand::Recall)));
        true
    }

    fn fetch(&mut self, arrival: Arrival) {
        if let Place::World { leaving, .. } = self.place_of(&arrival.account) {
            self.place(&arrival.account, Place::World { site: PORTER, leaving });
        }
        self.commands.push((PORTER, Command::Fetch(Box::new(arrival))));
    }

    /// Takes a player whom a location has let go, or turned away, to where his character is.
    pub(super) fn send_on(&mut self, arrival: Arrival, turned_away: Option<Reason>) {
        let account = arrival.account.clone();
        if turned_away.is_none() && self.parcels_for.remove(&account) {
            return self.fetch(arrival);
        }
        let (Some(known), Some(world)) = (self.accounts.get(&account), &self.config.world) else {
            return;
        };
        let (peer, stays_out) = (known.peer, turned_away.is_some() && arrival.way == Way::Login);
        if let Some((peer, reason)) = peer.zip(turned_away) {
            let request = if stays_out {
                ClientMessage::EnterWorld
            } else {
                ClientMessage::Act { location: BattleId(0), plan: Plan::default() }
            };
            self.messages.push((peer, refusal(Ok(&request), reason.into())));
        }
        if stays_out || !matches!(known.place, Place::World { leaving: false, .. }) {
            self.parcels_for.remove(&account);
            return self.make_idle(&account);
        }
        let site = world
            .location(arrival.character.as_ref().map_or("", |character| &character.location))
            .id;
        if !self.sites.contains(&site) {
            return self.reach_out(Outreach::ToSite(account, site));
        }
        let arrival = Arrival { name: known.name.clone(), peer, ..arrival };
        self.place(&account, Place::World { site, leaving: false });
        self.commands.push((site, Command::World(account, Errand::Arrive(Box::new(arrival)))));
    }

    fn place(&mut self, account: &Arc<str>, place: Place) {
        self.accounts.entry(account.clone()).and_modify(|known| known.place = place);
    }
}
