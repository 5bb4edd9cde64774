//! The options that a game is opened with.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Failure;
use super::reading::Message;
use crate::profile::Profile;
use crate::{Options, ServerNames};

pub(super) const NAMELESS: &str = "Player";

/// What a game is opened with.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Options")]
pub(super) struct WrittenOptions {
    /// `HOST:PORT`. By default it is `127.0.0.1:7777`.
    server: Option<String>,
    /// Others of the same world.
    #[serde(default)]
    more_servers: Vec<String>,
    /// Without one he has the name in his profile.
    name: Option<String>,
    /// A JWT from the host's backend. Without one he is a guest.
    ticket: Option<String>,
    /// The key that the server must have, in hex.
    server_key: Option<String>,
    /// The folder for his guest account and replays. If it is empty, nothing is kept.
    profile: Option<PathBuf>,
    /// Whether replies and events tell the state by `changes`.
    changes: Option<bool>,
    /// With 0, he is offered only modes without objectives, deployment, classes or doors.
    edition: Option<u8>,
}

/// With whether changes are wanted. It waits to look up the servers' names.
pub(super) fn read(text: &str) -> Result<(Options, bool), Failure> {
    let written: WrittenOptions = Message::read(text).map_err(|(_, failure)| failure)?.as_a()?;
    let mut names = ServerNames::default();
    let mut resolve = |name: &str| {
        names.add(name).map_err(|_| {
            Failure::malformed(format_args!("server: {name:?} is no HOST:PORT that can be found"))
        })
    };
    let server = resolve(written.server.as_deref().unwrap_or("127.0.0.1:7777"))?;
    let mut options = Options::new(server, NAMELESS);
    options.more_servers =
        written.more_servers.iter().map(|name| resolve(name)).collect::<Result<_, _>>()?;
    options.names = names;
    let key = written.server_key.map(|key| key.parse()).transpose();
    options.server_key =
        key.map_err(|why| Failure::malformed(format_args!("server_key: {why}")))?;
    options.ticket = written.ticket;
    options.edition = written.edition.map_or(options.edition, wego_protocol::Edition);
    if let Some(folder) = written.profile {
        options.profile = Some(folder).filter(|folder| !folder.as_os_str().is_empty());
    }
    let kept = || Profile(options.profile.clone()?).name();
    options.name = written.name.or_else(kept).unwrap_or_else(|| NAMELESS.to_owned());
    Ok((options, written.changes == Some(true)))
}
