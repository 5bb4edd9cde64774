//! Games for players who are elsewhere, as a gateway runs them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use wego_protocol::net::Entropy;

use super::reading::Message;
use super::reply::{Body, reply};
use super::settings::{self, NAMELESS};
use super::shapes::Opened;
use super::source::Source;
use super::{Failure, Game};
use crate::pool::Pool;

/// Runs any number of [`Game`]s on one thread, with one socket for each server. They keep nothing
/// on this machine and read none of its files. Their replies and events tell the state by `changes`.
///
/// Dropping it, after its games, waits up to a second for their goodbyes.
pub struct Host(Arc<Pool>);

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Opening {
    /// The first message to a gateway. With no `secret` he is a new guest.
    Open {
        name: Option<String>,
        secret: Option<String>,
        ticket: Option<String>,
        /// Marks a guest account as one that the host may purge.
        bot: Option<bool>,
    },
}

impl Host {
    /// It goes by the options `server`, `more_servers` and `server_key`, and waits to look up names.
    pub fn start(options: &str) -> Result<Self, Failure> {
        let pool = Pool::start(&settings::read(options)?.0);
        Ok(Self(Arc::new(pool.map_err(|why| Failure::new("cannot_connect", why))?)))
    }

    /// False if its thread has ended by a fault.
    pub fn is_running(&self) -> bool {
        self.0.is_running()
    }

    /// Takes a player's `open` command, and returns its reply, with his game unless it failed. The
    /// game calls its server `site`. `wake` is called from another thread when it may have events.
    pub fn open(
        &self,
        command: &str,
        site: &str,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> (String, Option<Game>) {
        let start = |message: &Message| {
            let Opening::Open { name, secret, ticket, bot } = message.as_a()?;
            let mut bytes = Entropy::system().bytes();
            if let Some(secret) = secret {
                let unfit = |_| Failure::malformed("secret: expected 64 hex digits");
                hex::decode_to_slice(secret, &mut bytes).map_err(unfit)?;
            }
            let (pool, site, wake) = (self.0.clone(), site.to_owned(), Arc::new(wake));
            let source =
                Source::Hosted { pool, secret: bytes, is_bot: bot == Some(true), site, wake };
            let game = Game::start(source, name.unwrap_or_else(|| NAMELESS.into()), ticket, true)?;
            Ok((game, Opened { secret: hex::encode(bytes) }))
        };
        let (id, started) = match Message::read(command) {
            Ok(message) => (message.id.clone(), start(&message)),
            Err((id, failure)) => (id, Err(failure)),
        };
        match started {
            Ok((mut game, opened)) => {
                (reply(id, Ok(Body::of(&opened)), game.changes()), Some(game))
            }
            Err(failure) => (reply(id, Err(failure), Vec::new()), None),
        }
    }
}
