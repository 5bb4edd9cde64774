//! The loop of a pool's thread.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use mio::{Events, Poll};
use wego_protocol::net::{Clock, Conditions, Moment, SessionId, Timers};

use super::links::Links;
use super::{Wake, addresses_for};
use crate::ServerNames;
use crate::client::{LOOK_UP_POLL_MS, Shared, lock};

pub(super) enum Task {
    Add(u64, Arc<Mutex<Shared>>, Wake),
    /// The client has something to send, or has been dropped.
    Serve(u64),
    /// The thread ends once every client has said goodbye.
    Stop,
}

struct Member {
    shared: Arc<Mutex<Shared>>,
    wake: Wake,
    session: Option<SessionId>,
    /// Where that session is. A player who is sent on still owes it his goodbye.
    server: Option<SocketAddr>,
}

pub(super) struct Driver {
    poll: Poll,
    clock: Clock,
    links: Links,
    servers: Vec<SocketAddr>,
    names: ServerNames,
    members: HashMap<u64, Member>,
    sessions: HashMap<SessionId, u64>,
    timers: Timers<u64>,
}

impl Driver {
    pub(super) fn new(
        poll: Poll,
        clock: Clock,
        (servers, names): (Vec<SocketAddr>, ServerNames),
        conditions: Conditions,
    ) -> io::Result<Self> {
        let links = Links::new(poll.registry().try_clone()?, conditions);
        let (members, sessions, timers) = Default::default();
        Ok(Self { poll, clock, links, servers, names, members, sessions, timers })
    }

    pub(super) fn run(mut self, inbox: &Receiver<Task>) {
        let (mut events, mut is_stopping) = (Events::with_capacity(16), false);
        while !(is_stopping && self.members.is_empty()) {
            let timer = self.clock.until(self.timers.next_deadline());
            // A signal only ends the wait early.
            self.poll.poll(&mut events, timer.into_iter().chain(self.links.timeout()).min()).ok();
            let mut due = self.receive();
            for task in inbox.try_iter() {
                match task {
                    Task::Add(number, shared, wake) => {
                        let member = Member { shared, wake, session: None, server: None };
                        self.members.insert(number, member);
                        due.push(number);
                    }
                    Task::Serve(number) => due.push(number),
                    Task::Stop => is_stopping = true,
                }
            }
            let now = self.clock.now();
            due.extend(std::iter::from_fn(|| self.timers.pop_due(now)));
            due.sort_unstable();
            due.dedup();
            due.into_iter().for_each(|number| self.serve(number));
        }
        self.receive();
    }

    /// Returns the members that have had a packet.
    fn receive(&mut self) -> Vec<u64> {
        let (now, mut addressed) = (self.clock.now(), Vec::new());
        self.links.poll(now, |packet| {
            let number = SessionId::of(packet).and_then(|session| self.sessions.get(&session));
            if let Some((number, member)) = number.and_then(|it| self.members.get_key_value(it)) {
                lock(&member.shared).player.receive(now, packet);
                addressed.push(*number);
            }
        });
        addressed
    }

    fn serve(&mut self, number: u64) {
        let Some(member) = self.members.get_mut(&number) else { return };
        let (mut shared, now) = (lock(&member.shared), self.clock.now());
        let Shared { player, stop_at } = &mut *shared;
        let looks_up = player.is_dialling() && !self.names.is_empty();
        if looks_up {
            self.names.look_up_again();
            player.set_servers(now, addresses_for(number, &self.servers, &self.names));
        }
        let packets = player.flush(now);
        let (session, server, has_notices) =
            (player.session(), player.server(), player.unread() > 0);
        let is_done =
            *stop_at <= now || player.is_closed() && player.next_deadline() == Moment::NEVER;
        let look_up = if looks_up { now + LOOK_UP_POLL_MS } else { Moment::NEVER };
        self.timers.set(number, player.next_deadline().min(*stop_at).min(look_up));
        drop(shared);

        if let Some(old) = member.session.filter(|old| is_done || *old != session) {
            self.sessions.remove(&old);
        }
        if member.session.replace(session) != Some(session) && !is_done {
            self.sessions.insert(session, number);
            member.server = server;
            server.into_iter().for_each(|server| self.links.renew_if_stale(now, server));
        }
        member
            .server
            .into_iter()
            .zip([packets])
            .for_each(|(to, all)| self.links.send(now, to, all));
        if has_notices {
            (member.wake)();
        }
        if is_done {
            self.members.remove(&number);
            self.timers.set(number, Moment::NEVER);
        }
    }
}
