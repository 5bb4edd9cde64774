//! What every room has, whether or not rounds are being played in it.

use std::sync::Arc;

use wego_protocol::net::Moment;
use wego_protocol::{
    BattleId, Briefing, ClientMessage, Refusal, Seat, ServerExtras, ServerMessage, Team, View,
};
use wego_sim::Battle;

use super::output::{Briefings, Chat, Outbox, Output, refusal};
use super::player::Player;
use super::players::Players;
use super::settings::RoomSettings;
use crate::store::shared::chat::Line;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RoomKind {
    /// Its players know of each other from the start.
    Arena,
    /// A player knows only of those whom he has seen.
    Location,
}

/// What every briefing of a room has.
pub(super) struct Preamble {
    /// As JSON.
    pub(super) rules: Arc<str>,
    /// It is given at the start, so that the seed cannot be changed later. A location's is blank.
    pub(super) seed_hash: [u8; 32],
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
    pub(super) fn brief(&mut self, seat: Seat, preamble: &Preamble) {
        let Some(player) = self.players.get(seat) else { return };
        let Some(peer) = player.peer() else { return };
        let Some(view) = self.battle.copy_of_view(player.team()) else { return };
        let mut extras = ServerExtras::default();
        extras.by_mail = self.settings.is_by_mail;
        let briefings =
            self.briefings((seat, player.team()), (self.battle.round(), view), preamble, extras);
        self.outbox.push(Output::Brief(peer, Box::new(briefings)));
    }

    pub(super) fn briefings(
        &self,
        (seat, team): (Seat, Team),
        (round, view): (u32, View),
        Preamble { rules, seed_hash }: &Preamble,
        mut extras: ServerExtras,
    ) -> Briefings {
        let players = match self.kind {
            RoomKind::Arena => self.players.all().map(|player| player.info().clone()).collect(),
            RoomKind::Location => Vec::new(),
        };
        let briefing = Box::new(Briefing {
            battle: self.id,
            location: self.kind == RoomKind::Location,
            mode: self.name.clone(),
            seat,
            team,
            players,
            seed_hash: *seed_hash,
            sim_version: wego_sim::VERSION,
            rules: String::new(),
            map: self.battle.map().known(),
        });
        extras.gear_orders = true;
        let mut joined = ServerMessage::Joined { briefing, round, view };
        let without_rules = joined.encode_with(&extras).into();
        if let ServerMessage::Joined { briefing, .. } = &mut joined {
            briefing.rules = rules.to_string();
        }
        Briefings { rules: rules.clone(), whole: joined.encode_with(&extras).into(), without_rules }
    }

    pub(super) fn chat(&mut self, now: Moment, seat: Seat, team_only: bool, text: String) {
        self.players.get_mut(seat).into_iter().for_each(Player::note_activity);
        let Some(speaker) = self.players.get(seat) else { return };
        let line = Line {
            room: self.id,
            date_us: self.settings.date(now) * 1000,
            account: speaker.account().clone(),
            name: speaker.info().name.clone(),
            seat,
            team: team_only.then_some(speaker.team()),
            text: text.clone(),
        };
        let message = match self.kind {
            RoomKind::Arena => ServerMessage::Chat { seat, team_only, text },
            RoomKind::Location => ServerMessage::Said { name: line.name.clone(), text },
        };
        let listeners =
            self.players.all().filter(|player| !team_only || player.team() == speaker.team());
        let (message, listeners) =
            (message.encode().into(), listeners.filter_map(Player::peer).collect());
        self.outbox.chat(Chat { line, is_stored: self.settings.stores_chat, message, listeners });
    }
}
