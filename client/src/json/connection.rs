//! Whether a game is connected, and if not, why and what the player can do about it.

use std::net::SocketAddr;

use wego_protocol::Farewell;
use wego_protocol::lobby::Ban;
use wego_protocol::net::PublicKey;

use super::shapes::{self, ConnectionState, Event};

pub(super) struct Connection {
    /// The first server, and its name as it was given. With no address, all go by that name.
    first: (Option<SocketAddr>, String),
    /// The game was opened with the key that the server must have.
    is_key_fixed: bool,
    has_been_online: bool,
    /// The key that he is being asked whether to trust.
    new_key: Option<PublicKey>,
    /// Why the last session ended, until he is logged in again.
    lost_by: Option<Farewell>,
    described: shapes::Connection,
}

/// What a `Disconnected` notice says.
pub(super) struct Loss {
    pub(super) reason: Farewell,
    pub(super) retrying: bool,
    pub(super) server: Option<SocketAddr>,
    pub(super) ban: Option<Ban>,
    pub(super) new_key: Option<PublicKey>,
}

impl Connection {
    pub(super) fn new(first: (Option<SocketAddr>, String), is_key_fixed: bool) -> Self {
        let (state, server) = (ConnectionState::Connecting, first.1.clone());
        let described = shapes::Connection { state, server, loss: None };
        Self {
            first,
            is_key_fixed,
            has_been_online: false,
            new_key: None,
            lost_by: None,
            described,
        }
    }

    pub(super) fn lost_by(&self) -> Option<Farewell> {
        self.lost_by
    }

    pub(super) fn new_key(&self) -> Option<PublicKey> {
        self.new_key
    }

    pub(super) fn describe(&self) -> shapes::Connection {
        self.described.clone()
    }

    pub(super) fn note_login(&mut self) {
        (self.has_been_online, self.new_key, self.lost_by) = (true, None, None);
        let (state, server) = (ConnectionState::Online, self.first.1.clone());
        self.described = shapes::Connection { state, server, loss: None };
    }

    pub(super) fn note_loss(&mut self, loss: Loss) -> Event {
        let Loss { reason, retrying, server, ban, new_key } = loss;
        let other = server.filter(|address| self.first.0.is_some_and(|first| first != *address));
        let server = other.map_or_else(|| self.first.1.clone(), |address| address.to_string());
        (self.new_key, self.lost_by) = (new_key.filter(|_| !self.is_key_fixed), Some(reason));
        let loss = shapes::Loss {
            reason: reason.label(),
            text: reason.to_string(),
            summary: self.summary(reason, &server),
            advice: self.advice(reason, retrying, ban.as_ref()),
            ban: ban.map(|Ban { reason, until }| shapes::Ban { reason, until }),
            new_key: self.new_key.map(|key| hex::encode(key.0)),
        };
        let state = if retrying { ConnectionState::Retrying } else { ConnectionState::Closed };
        self.described =
            shapes::Connection { state, server: server.clone(), loss: Some(loss.clone()) };
        Event::Disconnected { loss: Box::new(loss), server, retrying }
    }

    fn summary(&self, reason: Farewell, server: &str) -> String {
        match reason {
            Farewell::TIMED_OUT if !self.has_been_online => {
                format!("No server answers at {server}.")
            }
            Farewell::TIMED_OUT | Farewell::FORGOTTEN | Farewell::BACKLOG => {
                format!("The connection to {server} was lost.")
            }
            Farewell::SHUTTING_DOWN => format!("The server at {server} is shutting down."),
            Farewell::FULL | Farewell::BUSY => {
                format!("The server at {server} has no room just now.")
            }
            Farewell::ADDRESS_FULL => {
                format!("Too many players from your network are on {server}.")
            }
            Farewell::WRONG_VERSION => {
                format!("The server at {server} runs another version of the game.")
            }
            Farewell::WRONG_KEY => format!("The server at {server} has another key than before."),
            Farewell::BAD_TICKET => format!("The server at {server} did not accept your ticket."),
            Farewell::NO_GUESTS => format!("The server at {server} admits no guests."),
            Farewell::BAD_LOGIN => format!("The server at {server} did not accept your name."),
            Farewell::REPLACED => format!("You have logged in to {server} from somewhere else."),
            Farewell::KICKED => format!("You were kicked from {server}."),
            Farewell::BANNED => format!("You are banned from {server}."),
            _ => format!("The connection to {server} has ended: {reason}."),
        }
    }

    fn advice(&self, reason: Farewell, retrying: bool, ban: Option<&Ban>) -> &'static str {
        let is_hosted = self.first.0.is_none();
        match reason {
            // What lies between a gateway and its servers is not his to mend.
            _ if is_hosted && retrying => "Wait a moment. The game reconnects by itself.",
            Farewell::WRONG_KEY | Farewell::WRONG_VERSION if is_hosted => "Tell the host.",
            Farewell::REPLACED if is_hosted => {
                "The game is open in another tab or on another device. Reconnect to play here instead."
            }
            Farewell::TIMED_OUT if !self.has_been_online => {
                "Check the address, that the server is running, and that no firewall blocks UDP to its port."
            }
            Farewell::TIMED_OUT if retrying => "Check your network. The game reconnects by itself.",
            Farewell::WRONG_KEY if self.is_key_fixed => {
                "Ask the host for the server's key, and start the game again with that one."
            }
            Farewell::WRONG_KEY => {
                "The host may have replaced it, or somebody may be posing as the server. Trust the new key only if the host confirms it."
            }
            _ if retrying => "Wait a moment. The game reconnects by itself.",
            Farewell::WRONG_VERSION => "Get the version of the game that the host runs.",
            Farewell::BAD_TICKET | Farewell::NO_GUESTS => {
                "Sign in with the host for a new ticket, and start the game with it."
            }
            Farewell::BAD_LOGIN => "Choose another name, and reconnect.",
            Farewell::REPLACED => {
                "Reconnect to play here instead. A second player needs a profile of his own."
            }
            Farewell::BANNED if ban.is_some_and(|ban| ban.until.is_some()) => {
                "Come back when the ban has ended, or ask the host to lift it."
            }
            Farewell::BANNED => "Ask the host to lift the ban.",
            _ => "Reconnect to go on.",
        }
    }
}
