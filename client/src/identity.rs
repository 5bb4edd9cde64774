//! Who the player is, and which server he trusts.

use ring::hmac;
use wego_protocol::net::PublicKey;
use wego_protocol::{Credential, Edition};

/// Who a [`Player`](crate::Player) is, and which server he trusts. It has no `Debug`, so that no
/// log can show its secrets.
#[derive(Clone)]
#[non_exhaustive]
pub struct Identity {
    /// What other players see. A ticket's `name` claim takes its place.
    pub name: String,
    /// Random, and kept: every guest account of this player follows from it.
    pub secret: [u8; 32],
    /// A JWT from the host's backend. Without one he is a guest.
    pub ticket: Option<String>,
    /// The key that the server must have. Without one, the first key that is met is pinned.
    pub server_key: Option<PublicKey>,
    /// Marks a guest account as one that the host may purge.
    pub bot: bool,
    /// How much of the game his client can show. He is offered no mode that needs more.
    pub edition: Edition,
}

impl Identity {
    /// A guest who trusts the first server that he meets. The same `secret` is the same guest.
    pub fn guest(name: &str, secret: [u8; 32]) -> Self {
        Self {
            name: name.to_owned(),
            secret,
            ticket: None,
            server_key: None,
            bot: false,
            edition: Edition::LATEST,
        }
    }

    /// Each server gets another guest secret, so none can log in as him anywhere else.
    pub(crate) fn credential(&self, server: PublicKey) -> Credential {
        if let Some(ticket) = &self.ticket {
            return Credential::Ticket(ticket.clone());
        }
        let key = hmac::Key::new(hmac::HMAC_SHA256, &self.secret);
        let mut secret = [0; 32];
        secret.copy_from_slice(
            hmac::sign(&key, &[b"wego guest".as_slice(), &server.0].concat()).as_ref(),
        );
        if self.bot {
            secret[..Credential::BOT_MARK.len()].copy_from_slice(&Credential::BOT_MARK);
        }
        Credential::Guest(secret)
    }
}
