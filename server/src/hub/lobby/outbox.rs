//! What the lobby has to say to clients, to rooms and to other servers.

use std::net::SocketAddr;
use std::sync::Arc;

use wego_protocol::net::PeerId;
use wego_protocol::{BattleId, ServerExtras, ServerMessage};

use crate::room::{Command, Commands};

/// What the lobby needs done beyond this server. A *listing* is the name under which servers find
/// each other's private rooms and queues.
pub(in crate::hub) enum ClusterRequest {
    /// He is neither connected nor in a room.
    Release(Arc<str>),
    /// He is out of the lobby, and must go to another server, or try again if none is named.
    Redirect {
        account: Arc<str>,
        peer: PeerId,
        to: Option<SocketAddr>,
    },
    /// His character is in a location that this server does not have.
    FindLocation(Arc<str>, BattleId),
    /// He asks for a private room with this listing, which this server does not have.
    FindRoom(Arc<str>, String),
    /// This mode's queue is short of players.
    FindQueue {
        mode: String,
        listing: String,
    },
    List(String),
    Unlist(String),
}

#[derive(Default)]
pub(in crate::hub) struct Outbox {
    messages: Vec<(PeerId, ServerMessage, ServerExtras)>,
    commands: Commands,
    requests: Vec<ClusterRequest>,
    /// Each account, with the mode in which the queue needs his rating.
    unrated: Vec<(Arc<str>, String)>,
}

impl Outbox {
    /// Nothing is sent to a player who is not connected.
    pub(in crate::hub) fn send(&mut self, to: Option<PeerId>, message: ServerMessage) {
        self.send_with(to, message, ServerExtras::default());
    }

    pub(in crate::hub) fn send_with(
        &mut self,
        to: Option<PeerId>,
        message: ServerMessage,
        extras: ServerExtras,
    ) {
        self.messages.extend(to.map(|peer| (peer, message, extras)));
    }

    pub(in crate::hub) fn command(&mut self, room: BattleId, command: Command) {
        self.commands.push((room, command));
    }

    pub(super) fn request(&mut self, request: ClusterRequest) {
        self.requests.push(request);
    }

    pub(in crate::hub) fn take_messages(
        &mut self,
    ) -> impl Iterator<Item = (PeerId, ServerMessage, ServerExtras)> {
        self.messages.drain(..)
    }

    pub(super) fn ask_for_rating(&mut self, account: &Arc<str>, mode: &str) {
        self.unrated.push((account.clone(), mode.to_owned()));
    }

    pub(in crate::hub) fn take_unrated(&mut self) -> Vec<(Arc<str>, String)> {
        std::mem::take(&mut self.unrated)
    }

    pub(in crate::hub) fn take_commands(&mut self) -> Commands {
        std::mem::take(&mut self.commands)
    }

    pub(in crate::hub) fn take_requests(&mut self) -> Vec<ClusterRequest> {
        std::mem::take(&mut self.requests)
    }
}
