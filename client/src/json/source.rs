//! Where a game's clients come from: each login has a new one.

use std::path::Path;
use std::sync::Arc;

use wego_protocol::Reason;
use wego_protocol::limits::{MAX_NAME_CHARS, is_plain_text};
use wego_protocol::net::PublicKey;

use super::Failure;
use super::connection::Connection;
use crate::pool::{Pool, Wake};
use crate::profile::Profile;
use crate::{Client, Identity, Options};

pub(super) enum Source {
    /// The game is the player's own, with a thread and a socket.
    Own { options: Box<Options>, is_key_fixed: bool },
    /// It runs for a player who is elsewhere, and knows the server by `site`.
    Hosted { pool: Arc<Pool>, secret: [u8; 32], is_bot: bool, site: String, wake: Wake },
}

fn cannot_connect(why: impl ToString) -> Failure {
    Failure::new("cannot_connect", why)
}

impl Source {
    /// Starts to connect. A profile keeps his name for the next time.
    pub(super) fn connect(
        &self,
        name: String,
        ticket: Option<String>,
    ) -> Result<(Client, Connection), Failure> {
        if !is_plain_text(&name, MAX_NAME_CHARS) {
            let why = format_args!("a name is 1 to {MAX_NAME_CHARS} plain characters");
            return Err(Failure::new(Reason::BAD_TEXT.label(), why));
        }
        match self {
            Self::Own { options, is_key_fixed } => {
                let his = Options { name: name.clone(), ticket, ..(**options).clone() };
                let client = Client::connect(his).map_err(cannot_connect)?;
                if let Some(folder) = &options.profile {
                    // A profile that cannot be written is no reason not to play.
                    Profile(folder.clone()).keep_name(&name).ok();
                }
                let first = (Some(options.server), options.server_name());
                Ok((client, Connection::new(first, *is_key_fixed)))
            }
            Self::Hosted { pool, secret, is_bot, site, wake } => {
                let identity = Identity { ticket, bot: *is_bot, ..Identity::guest(&name, *secret) };
                let client = pool.connect(identity, wake.clone());
                Ok((client, Connection::new((None, site.clone()), true)))
            }
        }
    }

    pub(super) fn is_hosted(&self) -> bool {
        matches!(self, Self::Hosted { .. })
    }

    pub(super) fn profile(&self) -> Option<&Path> {
        match self {
            Self::Own { options, .. } => options.profile.as_deref(),
            Self::Hosted { .. } => None,
        }
    }

    pub(super) fn trust(&mut self, key: PublicKey) -> Result<(), Failure> {
        match self {
            Self::Own { options, .. } => options.trust(key).map_err(cannot_connect),
            Self::Hosted { .. } => Err(cannot_connect("only the host can change the key")),
        }
    }
}
