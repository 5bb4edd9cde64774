//! Passes players between locations. Each is in one at most, and moves on only after its commit.

use std::sync::Arc;

use wego_protocol::net::PeerId;
use wego_protocol::{BattleId, ClientMessage, Plan, Reason};

use super::lobby::{Lobby, Place};
use crate::room::{Arrival, Command, Errand, Way, refusal};
use crate::store::Holder;

impl Lobby {
    pub(super) fn enter_world(&mut self, account: &Arc<str>) -> Result<(), Reason> {
        let site = self.config.world.as_ref().ok_or(Reason::NO_WORLD)?.location("").id;
        self.place(account, Place::World { site, leaving: false });
        self.commands.push((site, Command::Fetch(account.clone())));
        Ok(())
    }

    /// Tells his location that he is on this session, or that he has logged out.
    pub(super) fn tell_site(&mut self, account: &Arc<str>, site: BattleId, peer: Option<PeerId>) {
        self.place(account, Place::World { site, leaving: peer.is_none() });
        self.commands.push((site, Command::World(account.clone(), Errand::Connect(peer))));
    }

    pub(super) fn fetched(&mut self, account: Arc<str>, character: Option<Holder>) {
        self.send_on(
            Arrival { account, name: String::new(), peer: None, character, way: Way::Login },
            None,
        );
    }

    /// Takes a player whom a location has let go, or turned away, to where his character is.
    pub(super) fn send_on(&mut self, arrival: Arrival, turned_away: Option<Reason>) {
        let account = arrival.account.clone();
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
            return self.make_idle(&account);
        }
        let site = world
            .location(arrival.character.as_ref().map_or("", |character| &character.location))
            .id;
        let arrival = Arrival { name: known.name.clone(), peer, ..arrival };
        self.place(&account, Place::World { site, leaving: false });
        self.commands.push((site, Command::World(account, Errand::Arrive(Box::new(arrival)))));
    }

    fn place(&mut self, account: &Arc<str>, place: Place) {
        self.accounts.entry(account.clone()).and_modify(|known| known.place = place);
    }
}
