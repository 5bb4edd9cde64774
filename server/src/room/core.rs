//! What every room has, whether or not rounds are being played in it.

use std::sync::Arc;

use wego_protocol::{
    BattleId, Briefing, ClientMessage, Refusal, Seat, ServerExtras, ServerMessage,
};
use wego_sim::Battle;

use super::output::{Briefings, Outbox, Output, refusal};
use super::player::Player;
use super::players::Players;
use super::settings::RoomSettings;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RoomKind {
    /// Its players know of each other from the start.
    Arena,
    /// A player knows only of those whom he has seen.
    Location,
}

/// The parts that a room and its round loop both work on.
pub(super) struct RoomCore {
    pub(super) id: BattleId,
    pub(super) kind: RoomKind,
    /// An arena's mode, or a location's name.
    pub(super) name: String,
    pub(super) settings: RoomSettings,
    pub(super) battle: Battle,
    pub(super) players: Players,
    pub(super) outbox: Outbox,
}

impl RoomCore {
    /// Nothing is sent to a player who is not connected.
    pub(super) fn send(&mut self, seat: Seat, message: &ServerMessage) {
        self.outbox.send(self.players.get(seat).and_then(Player::peer), message);
    }

    pub(super) fn send_to_all(&mut self, message: &ServerMessage) {
        self.outbox.send(self.players.peers(), message);
    }

    pub(super) fn refuse(&mut self, seat: Seat, request: &ClientMessage, why: Refusal) {
        self.send(seat, &refusal(Ok(request), why));
    }

    /// Tells a player who has come, or come back, where he is and what he sees.
    pub(super) fn brief(&mut self, seat: Seat, rules: &Arc<str>, seed_hash: [u8; 32]) {
        let Some(player) = self.players.get(seat) else { return };
        let Some(peer) = player.peer() else { return };
        let Some(view) = self.battle.copy_of_view(player.team()) else { return };
        let players = match self.kind {
            RoomKind::Arena => self.players.all().map(|player| player.info().clone()).collect(),
            RoomKind::Location => Vec::new(),
        };
        let briefing = Box::new(Briefing {
            battle: self.id,
            location: self.kind == RoomKind::Location,
            mode: self.name.clone(),
            seat,
            team: player.team(),
            players,
            seed_hash,
            sim_version: wego_sim::VERSION,
            rules: String::new(),
            map: self.battle.map().known(),
        });
        let mut extras = ServerExtras::default();
        extras.gear_orders = true;
        let mut joined = ServerMessage::Joined { briefing, round: self.battle.round(), view };
        let without_rules = joined.encode_with(&extras).into();
        if let ServerMessage::Joined { briefing, .. } = &mut joined {
            briefing.rules = rules.to_string();
        }
        let (rules, whole) = (rules.clone(), joined.encode_with(&extras).into());
        self.outbox.push(Output::Brief(peer, Box::new(Briefings { rules, whole, without_rules })));
    }

    pub(super) fn chat(&mut self, seat: Seat, team_only: bool, text: String) {
        self.players.get_mut(seat).into_iter().for_each(Player::note_activity);
        let Some(speaker) = self.players.get(seat) else { return };
        let line = match self.kind {
            RoomKind::Arena => ServerMessage::Chat { seat, team_only, text },
            RoomKind::Location => ServerMessage::Said { name: speaker.info().name.clone(), text },
        };
        let listeners =
            self.players.all().filter(|player| !team_only || player.team() == speaker.team());
        self.outbox.send(listeners.filter_map(Player::peer), &line);
    }
}
