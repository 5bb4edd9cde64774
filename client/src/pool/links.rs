//! A pool's sockets: one for each server that its clients have turned to.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use mio::{Registry, Token};
use wego_protocol::net::{Conditions, Link, Moment};

/// A firewall may have stopped forwarding a port that has heard nothing for this long. One with
/// a live session hears something sooner.
const STALE_MS: u64 = 12_000;
/// A socket that nobody has sent on for this long is closed.
const UNUSED_MS: u64 = 60_000;

pub(super) struct Links {
    by_server: HashMap<SocketAddr, Used>,
    registry: Registry,
    conditions: Conditions,
}

struct Used {
    link: Link,
    /// Or when it was opened.
    heard: Moment,
    sent: Moment,
}

impl Links {
    pub(super) fn new(registry: Registry, conditions: Conditions) -> Self {
        Self { by_server: HashMap::new(), registry, conditions }
    }

    /// If no socket can be opened, the packets are lost like any others.
    pub(super) fn send(&mut self, now: Moment, server: SocketAddr, packets: Vec<Vec<u8>>) {
        if !packets.is_empty() && !self.by_server.contains_key(&server) {
            self.by_server.retain(|_, used| now - used.sent < UNUSED_MS);
            let link = Link::connect(server, self.conditions, &self.registry, Token(0));
            self.by_server.extend(link.map(|link| (server, Used { link, heard: now, sent: now })));
        }
        if let Some(used) = self.by_server.get_mut(&server) {
            used.sent = now;
            packets.into_iter().for_each(|packet| used.link.send(packet));
        }
    }

    /// For a client that starts a new session. Those still on the old port move to the new one.
    pub(super) fn renew_if_stale(&mut self, now: Moment, server: SocketAddr) {
        if self.by_server.get(&server).is_some_and(|used| now - used.heard > STALE_MS) {
            self.by_server.remove(&server);
        }
    }

    /// Sends what is queued, and hands over each packet that has arrived.
    pub(super) fn poll(&mut self, now: Moment, mut receive: impl FnMut(&[u8])) {
        for Used { link, heard, .. } in self.by_server.values_mut() {
            link.poll(|packet| {
                *heard = now;
                receive(packet);
            });
        }
    }

    pub(super) fn timeout(&self) -> Option<Duration> {
        self.by_server.values().filter_map(|used| used.link.timeout()).min()
    }
}
