//! Who a player is. A refused login touches nothing but its own session.

use std::sync::Arc;

use wego_protocol::limits::{MAX_NAME_CHARS, is_plain_text};
use wego_protocol::net::{Moment, PeerId};
use wego_protocol::{ClientMessage, Credential, Farewell, ServerMessage};

use super::Hub;
use crate::replay::sha256;
use crate::store::Penalty;
use crate::ticket::MAX_SUBJECT_CHARS;

impl Hub {
    /// A session's first message must log it in.
    pub(super) fn log_in(&mut self, now: Moment, peer: PeerId, bytes: &[u8]) {
        if let Err(reason) = self.admit(now, peer, bytes) {
            self.dismiss(now, peer, reason);
        }
    }

    fn admit(&mut self, now: Moment, peer: PeerId, bytes: &[u8]) -> Result<(), Farewell> {
        let Ok(ClientMessage::Login { name, credential, instance, resume }) =
            ClientMessage::decode(bytes)
        else {
            return Err(Farewell::BAD_LOGIN);
        };
        let (account, name) = self.identify(name, &credential)?;
        self.visitors.entry(peer).and_modify(|visitor| visitor.dismissed = true);
        self.hold(now, account.clone(), move |hub, now, held| {
            match held {
                _ if !hub.visitors.contains_key(&peer) => {}
                Ok(()) => hub
                    .seat(now, peer, (account.clone(), name), (instance, resume))
                    .unwrap_or_else(|reason| hub.dismiss(now, peer, reason)),
                Err(keeper) => hub.redirect(now, peer, keeper.map(|member| member.address)),
            }
            hub.let_go(&account);
        });
        Ok(())
    }

    /// Once no other server has the account.
    fn seat(
        &mut self,
        now: Moment,
        peer: PeerId,
        (account, name): (Arc<str>, String),
        (instance, resume): (u64, bool),
    ) -> Result<(), Farewell> {
        if self.suffers(&account, Penalty::Ban) {
            return Err(Farewell::BANNED);
        }
        let earlier = self.lobby.connection_of(&account);
        // Otherwise two clients on one account would take it from each other for ever.
        if resume && earlier.is_some_and(|(_, known)| known != instance) {
            return Err(Farewell::REPLACED);
        }
        if let Some((earlier, _)) = earlier {
            self.dismiss(now, earlier, Farewell::REPLACED);
        }
        tracing::debug!(?peer, account = ?account, name = ?name, "logged in");
        metrics::counter!(crate::metrics::LOGINS).increment(1);
        self.login_deadlines.set(peer, Moment::NEVER);
        self.visitors.entry(peer).and_modify(|visitor| {
            (visitor.account, visitor.dismissed) = (Some(account.clone()), false)
        });
        self.lobby.messages.push((
            peer,
            ServerMessage::Welcome {
                account: account.to_string(),
                modes: self.config.modes.infos(),
            },
        ));
        let warning = self.config.settings.test_mode.map(|mode| mode.to_string());
        self.lobby
            .messages
            .extend(warning.map(|text| (peer, ServerMessage::Announcement { text })));
        if self.lobby.draining {
            self.lobby.messages.push((peer, ServerMessage::Draining { on: true }));
        }
        self.lobby.connect(account, name, peer, instance);
        Ok(())
    }

    /// His account and his name.
    fn identify(
        &self,
        name: String,
        credential: &Credential,
    ) -> Result<(Arc<str>, String), Farewell> {
        let (account, name) = match credential {
            Credential::Guest(_) if !self.config.settings.auth.guests => {
                return Err(Farewell::NO_GUESTS);
            }
            Credential::Guest(secret) => {
                let kind = if secret.starts_with(&Credential::BOT_MARK) { "bot" } else { "guest" };
                (format!("{kind}:{}", hex::encode(&sha256(secret)[..16])), name)
            }
            Credential::Ticket(ticket) => {
                let claims = self.config.keyring.verify(ticket, (self.date)());
                let claims = claims
                    .filter(|claims| is_plain_text(&claims.sub, MAX_SUBJECT_CHARS))
                    .ok_or(Farewell::BAD_TICKET)?;
                (
                    format!("{}{}", if claims.bot { "bot:user:" } else { "user:" }, claims.sub),
                    claims
                        .name
                        .map_or(name, |claimed| claimed.chars().take(MAX_NAME_CHARS).collect()),
                )
            }
        };
        is_plain_text(&name, MAX_NAME_CHARS)
            .then(|| (account.into(), name.trim().to_owned()))
            .ok_or(Farewell::BAD_LOGIN)
    }
}
