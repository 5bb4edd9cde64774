//! Work that the hub has the store's thread do, and what comes back of it.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use wego_protocol::net::PeerId;
use wego_protocol::{Reason, ServerMessage};

use super::desk::{Greeting, Mutes};
use super::lobby::{Lobby, NO_ROOM};
use super::mail::{Answer, Look};
use super::upkeep::Swept;
use super::visits::Sighting;
use crate::room::{Command, Output};
use crate::store::Store;

pub(super) enum Finding {
    /// For a session, with the kind of the request that it answers.
    Reply(PeerId, u8, Result<Box<ServerMessage>, Reason>),
    /// An account's, in a mode.
    Rating(Arc<str>, String, i32),
    Greeting(Box<Greeting>),
    /// Whom he has muted now.
    Mutes(Arc<str>, Result<Mutes, Reason>),
    Overview(Box<Answer>),
    Sighting(Box<Sighting>),
    /// `None` if the store failed.
    Look(Option<Box<Look>>),
    Swept(Swept),
}

/// Each errand gives one finding, and players' errands are held to `limits.queries`.
pub(super) struct Errands {
    done: Sender<Finding>,
    findings: Receiver<Finding>,
}

impl Errands {
    pub(super) fn new() -> Self {
        let (done, findings) = channel();
        Self { done, findings }
    }

    /// Errands are done in the order in which they are sent.
    pub(super) fn send(
        &self,
        lobby: &mut Lobby,
        work: impl FnOnce(&mut dyn Store) -> Finding + Send + 'static,
    ) {
        let done = self.done.clone();
        let job = Box::new(move |store: &mut dyn Store| drop(done.send(work(store))));
        lobby.outbox().command(NO_ROOM, Command::Forward(Output::Job(Some(job))));
    }

    pub(super) fn next_finding(&self) -> Option<Finding> {
        self.findings.try_recv().ok()
    }
}

/// The player is told to try again, and the host why.
pub(super) fn or_busy<T>(done: anyhow::Result<Result<T, Reason>>) -> Result<T, Reason> {
    done.unwrap_or_else(|error| {
        tracing::warn!(error = format!("{error:#}"), "the store could not do a request");
        Err(Reason::BUSY)
    })
}
