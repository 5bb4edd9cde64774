//! The server's end of every session.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use super::admission::{Admission, Limits};
use super::cookie::CookieJar;
use super::keys::handshake;
use super::packet::Packet;
use super::session::Session;
use super::{Entropy, Moment, ServerKey, SessionId, Timers, Versions};
use crate::Farewell;
use crate::limits::MAX_SERVER_MESSAGE;

/// A key exchange takes 0.2 ms, so many at once would delay the open sessions.
const HANDSHAKES_PER_FLUSH: usize = 8;

/// Both ends of a datagram. Replies leave from the address that was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path {
    /// The client's address.
    pub remote: SocketAddr,
    /// The server's address that the client sent to, if the socket reports it.
    pub local: Option<IpAddr>,
}

/// A session's name inside the server. Unlike a [`SessionId`], it is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(u64);

/// What a [`Listener`] has to report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ListenerEvent {
    /// A handshake has succeeded.
    Opened(PeerId),
    /// One whole message, in the order in which the peer sent them.
    Message(PeerId, Vec<u8>),
    /// Follows each `Opened` once, whichever end closed.
    Closed(PeerId, Farewell),
    /// A handshake was turned away.
    Refused(Farewell),
}

/// Counts since they were last taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Packets that were malformed, forged, replayed or for no session.
    pub dropped: u64,
    /// Gaps among the packets that clients sent.
    pub missed: u64,
    /// Segments that were sent again.
    pub resends: u64,
    /// Sessions that were opened.
    pub handshakes: u64,
    /// Sessions that moved to a new address.
    pub migrations: u64,
}

/// A handshake from a proved address, which waits for its key exchange.
#[derive(Clone, Copy)]
struct Handshake {
    id: SessionId,
    path: Path,
    offered: Versions,
    version: u16,
    noise: [u8; 32],
}

struct Peer {
    id: SessionId,
    session: Session,
    path: Path,
    /// The address against whose limit of sessions it is counted.
    origin: IpAddr,
    /// Its handshake and our reply, kept until its first packet in case the reply was lost.
    greeting: Option<([u8; 32], Vec<u8>)>,
    /// A new address, and the token that will prove it.
    moving: Option<(Path, u64)>,
    /// Once closed, it stays until this time to repeat why.
    lingers_until: Option<Moment>,
    /// Its entry in `expiries`, which may be earlier than it now expires.
    expiry_check: Moment,
    dirty: bool,
}

/// The server's end of every session. It does no I/O: give it packets and the time, and send what
/// [`flush`](Self::flush) returns.
pub struct Listener {
    key: ServerKey,
    versions: Versions,
    entropy: Entropy,
    cookies: CookieJar,
    admission: Admission,
    handshakes: VecDeque<Handshake>,
    peers: HashMap<PeerId, Box<Peer>>,
    /// `None` while its handshake is queued.
    by_id: HashMap<SessionId, Option<PeerId>>,
    last_peer: u64,
    /// For acknowledgements and resends. Few sessions have one at a time.
    timers: Timers<PeerId>,
    /// Each packet puts an expiry off, so an entry is only moved once it has come due.
    expiries: Timers<PeerId>,
    dirty: Vec<PeerId>,
    events: VecDeque<ListenerEvent>,
    outgoing: Vec<(Path, Vec<u8>)>,
    traffic: Traffic,
    shutting_down: bool,
}

impl Listener {
    /// A listener with no session yet. `entropy` makes its cookies and challenges.
    pub fn new(key: ServerKey, limits: Limits, versions: Versions, mut entropy: Entropy) -> Self {
        Self {
            key,
            versions,
            cookies: CookieJar::new(entropy.bytes()),
            entropy,
            admission: Admission::new(limits),
            handshakes: VecDeque::new(),
            peers: HashMap::new(),
            by_id: HashMap::new(),
            last_peer: 0,
            timers: Timers::default(),
            expiries: Timers::default(),
            dirty: Vec::new(),
            events: VecDeque::new(),
            outgoing: Vec::new(),
            traffic: Traffic::default(),
            shutting_down: false,
        }
    }

    /// Takes one laminar payload. Call [`flush`](Self::flush) after a batch of them.
    pub fn receive(&mut self, now: Moment, path: Path, packet: &[u8]) {
        match Packet::parse(packet) {
            Some((id, Packet::Data { nonce, sealed })) => {
                match self.by_id.get(&id).copied().flatten() {
                    Some(peer) => self.receive_data(now, peer, path, (nonce, sealed), packet.len()),
                    None => {
                        self.traffic.dropped += 1;
                        self.reply(
                            path,
                            id,
                            Packet::Refuse { reason: Farewell::FORGOTTEN, versions: self.versions },
                        );
                    }
                }
            }
            Some((id, Packet::Hello { versions })) => self.greet(now, path, id, versions),
            Some((id, Packet::Init { versions, cookie, noise })) => {
                match self.versions.agree(versions) {
                    Some(version) if self.cookies.accepts(&cookie, now, path.remote, id) => {
                        let pending = Handshake { id, path, offered: versions, version, noise };
                        if let Err(reason) = self.enqueue(now, pending) {
                            self.refuse(path, id, reason);
                        }
                    }
                    _ => self.greet(now, path, id, versions),
                }
            }
            _ => self.traffic.dropped += 1,
        }
    }

    /// Queues a message. A peer that falls too far behind is closed instead.
    pub fn send(&mut self, now: Moment, peer: PeerId, message: Arc<[u8]>) {
        let Some(known) = self.peers.get_mut(&peer).filter(|known| known.lingers_until.is_none())
        else {
            return;
        };
        if message.len() > MAX_SERVER_MESSAGE {
            return self.close(now, peer, Farewell::BAD_STREAM);
        }
        known.session.outbox.push(message);
        if known.session.outbox.backlog() > self.admission.limits.backlog_bytes as usize {
            self.close(now, peer, Farewell::BACKLOG);
        }
        self.touch(peer);
    }

    /// A message is left out that the peer would have acknowledged, so its silence counts from here.
    pub fn note_skipped(&mut self, now: Moment, peer: PeerId) {
        if let Some(known) = self.peers.get_mut(&peer) {
            known.session.last_skipped = now;
        }
    }

    /// Bytes that wait to be sent to a peer.
    pub fn backlog(&self, peer: PeerId) -> usize {
        self.peers.get(&peer).map_or(0, |known| known.session.outbox.backlog())
    }

    /// Whether a peer has acknowledged all that was sent to it, or is gone. For a prompt answer to
    /// its own message, that waits for its next packet, unless it is [pinged](Self::ping).
    pub fn is_drained(&self, peer: PeerId) -> bool {
        self.peers.get(&peer).is_none_or(|known| known.session.outbox.is_idle())
    }

    /// The smoothed round trip, once one has been measured.
    pub fn round_trip_ms(&self, peer: PeerId) -> Option<u64> {
        let round_trip = self.peers.get(&peer)?.session.outbox.round_trip();
        round_trip.least_ms.map(|_| round_trip.ms())
    }

    /// Where a peer's last packet came from, and when.
    pub fn last_heard(&self, peer: PeerId) -> Option<(SocketAddr, Moment)> {
        self.peers.get(&peer).map(|known| (known.path.remote, known.session.last_heard))
    }

    /// Whether an address is in one of the networks that the limits list as exempt.
    pub fn is_exempt(&self, address: std::net::IpAddr) -> bool {
        self.admission.is_exempt(address)
    }

    /// Asks a peer for a sign of life, unless it already owes an acknowledgement.
    pub fn ping(&mut self, peer: PeerId) {
        if let Some(known) = self.peers.get_mut(&peer).filter(|it| !it.session.outbox.awaits_ack())
        {
            known.session.outbox.ping();
            self.touch(peer);
        }
    }

    /// Ends a session, and repeats the reason until the client has heard it.
    pub fn close(&mut self, now: Moment, peer: PeerId, reason: Farewell) {
        if let Some(known) = self.peers.get_mut(&peer).filter(|known| known.lingers_until.is_none())
        {
            known.session.close(now, reason);
            known.lingers_until = Some(now + u64::from(self.admission.limits.timeout_ms));
            self.events.push_back(ListenerEvent::Closed(peer, reason));
            self.touch(peer);
        }
    }

    /// Closes every session, and turns newcomers away.
    pub fn shut_down(&mut self, now: Moment) {
        self.shutting_down = true;
        let mut peers: Vec<PeerId> = self.peers.keys().copied().collect();
        peers.sort_unstable();
        peers.into_iter().for_each(|peer| self.close(now, peer, Farewell::SHUTTING_DOWN));
    }

    /// Whether no session is left, not even one that is closing.
    pub fn is_empty(&self) -> bool {
        self.peers.is_empty()
    }

    /// Takes the oldest event. Read them all after each `receive` and `flush`.
    pub fn next_event(&mut self) -> Option<ListenerEvent> {
        self.events.pop_front()
    }

    /// Returns the counts, and starts them again from 0.
    pub fn take_traffic(&mut self) -> Traffic {
        std::mem::take(&mut self.traffic)
    }

    /// Does what is due, and returns the packets to send. It may leave new events.
    pub fn flush(&mut self, now: Moment) -> std::vec::Drain<'_, (Path, Vec<u8>)> {
        for _ in 0..HANDSHAKES_PER_FLUSH {
            let Some(pending) = self.handshakes.pop_front() else { break };
            if let Err(reason) = self.accept(now, pending) {
                self.by_id.remove(&pending.id);
                self.admission.release(pending.path.remote.ip());
                self.refuse(pending.path, pending.id, reason);
            }
        }
        while let Some(peer) = self.timers.pop_due(now).or_else(|| self.expiries.pop_due(now)) {
            self.touch(peer);
        }
        while let Some(peer) = self.dirty.pop() {
            self.serve(now, peer);
        }
        self.outgoing.drain(..)
    }

    /// When to call [`flush`](Self::flush) again, if nothing arrives before.
    pub fn next_deadline(&self) -> Moment {
        let has_work =
            !(self.handshakes.is_empty() && self.dirty.is_empty() && self.events.is_empty());
        let timers = self.timers.next_deadline().min(self.expiries.next_deadline());
        if has_work { Moment(0) } else { timers }
    }

    fn greet(&mut self, now: Moment, path: Path, id: SessionId, offered: Versions) {
        match self.versions.agree(offered) {
            Some(version) => self.reply(
                path,
                id,
                Packet::Cookie { version, cookie: self.cookies.issue(now, path.remote, id) },
            ),
            None => self.refuse(path, id, Farewell::WRONG_VERSION),
        }
    }

    fn refuse(&mut self, path: Path, id: SessionId, reason: Farewell) {
        self.events.push_back(ListenerEvent::Refused(reason));
        self.reply(path, id, Packet::Refuse { reason, versions: self.versions });
    }

    fn reply(&mut self, path: Path, id: SessionId, packet: Packet<'_>) {
        self.outgoing.push((path, packet.to_bytes(id)));
    }

    /// Limits apply before the queue, so that one address cannot fill it for everybody.
    fn enqueue(&mut self, now: Moment, pending: Handshake) -> Result<(), Farewell> {
        let Handshake { id, path, noise, .. } = pending;
        match self.by_id.get(&id) {
            Some(peer) => {
                let greeting = peer.and_then(|peer| self.peers.get(&peer)?.greeting.as_ref());
                let repeated = greeting.filter(|(first, _)| *first == noise);
                self.outgoing.extend(repeated.map(|(_, reply)| (path, reply.clone())));
            }
            None if self.shutting_down => return Err(Farewell::SHUTTING_DOWN),
            None => {
                self.admission.admit(now, path.remote.ip())?;
                self.by_id.insert(id, None);
                self.handshakes.push_back(pending);
            }
        }
        Ok(())
    }

    fn accept(&mut self, now: Moment, pending: Handshake) -> Result<(), Farewell> {
        let Handshake { id, path, noise, .. } = pending;
        if self.shutting_down {
            return Err(Farewell::SHUTTING_DOWN);
        }
        let (session, reply) = self.exchange_keys(now, pending).or(Err(Farewell::BAD_STREAM))?;
        let origin = path.remote.ip();
        self.outgoing.push((path, reply.clone()));
        self.last_peer += 1;
        let (peer, greeting) = (PeerId(self.last_peer), Some((noise, reply)));
        let known = Peer {
            id,
            session,
            path,
            origin,
            greeting,
            moving: None,
            lingers_until: None,
            expiry_check: now,
            dirty: false,
        };
        self.peers.insert(peer, Box::new(known));
        self.by_id.insert(id, Some(peer));
        self.events.push_back(ListenerEvent::Opened(peer));
        self.traffic.handshakes += 1;
        self.touch(peer);
        Ok(())
    }

    fn exchange_keys(
        &self,
        now: Moment,
        pending: Handshake,
    ) -> Result<(Session, Vec<u8>), snow::Error> {
        let mut state = handshake(Some(&self.key), pending.id, pending.offered, pending.version)?;
        let mut noise = [0; 96];
        state.read_message(&pending.noise, &mut [])?;
        state.write_message(&[], &mut noise)?;
        let session = Session::new(now, pending.id, state.into_stateless_transport_mode()?);
        Ok((session, Packet::Accept { noise }.to_bytes(pending.id)))
    }

    fn receive_data(
        &mut self,
        now: Moment,
        peer: PeerId,
        path: Path,
        (nonce, sealed): (u64, &[u8]),
        size: usize,
    ) {
        let Some(known) = self.peers.get_mut(&peer) else { return };
        let Some(arrival) = known.session.receive(now, nonce, sealed) else {
            return self.traffic.dropped += 1;
        };
        known.greeting = None;
        self.traffic.missed += arrival.skipped;
        if known.moving.is_some_and(|(to, token)| to == path && arrival.response == Some(token)) {
            (known.path, known.moving) = (path, None);
            self.traffic.migrations += 1;
        } else if path != known.path && arrival.newest {
            // Until the new address is proved, it gets nothing but a challenge for each packet.
            let token = known
                .moving
                .filter(|(to, _)| *to == path)
                .map_or_else(|| self.entropy.word(), |(_, token)| token);
            known.moving = Some((path, token));
            let challenge = known.session.challenge(token);
            self.outgoing.extend((challenge.len() <= size).then_some((path, challenge)));
        }
        self.events.extend(
            arrival.messages.into_iter().map(|message| ListenerEvent::Message(peer, message)),
        );
        if arrival.close.is_some() {
            self.close(now, peer, Farewell::QUIT);
            self.serve(now, peer);
            self.forget(peer);
        } else if let Some(offence) = arrival.offence {
            self.close(now, peer, offence);
        }
        self.touch(peer);
    }

    fn touch(&mut self, peer: PeerId) {
        if self.peers.get_mut(&peer).is_some_and(|known| !std::mem::replace(&mut known.dirty, true))
        {
            self.dirty.push(peer);
        }
    }

    fn serve(&mut self, now: Moment, peer: PeerId) {
        let Some(known) = self.peers.get_mut(&peer) else { return };
        known.dirty = false;
        while let Some((packet, resend)) = known.session.next_packet(now) {
            self.outgoing.push((known.path, packet));
            self.traffic.resends += u64::from(resend);
        }
        let waiting_since = known.session.quiet_since().min(known.session.outbox.stalled_since());
        let expiry = known
            .lingers_until
            .unwrap_or(waiting_since + u64::from(self.admission.limits.timeout_ms));
        if expiry > now {
            self.timers.set(peer, known.session.next_deadline());
            if known.expiry_check <= now || expiry < known.expiry_check {
                known.expiry_check = expiry;
                self.expiries.set(peer, expiry);
            }
        } else {
            // A client that comes back is told that it is forgotten.
            self.close(now, peer, Farewell::TIMED_OUT);
            self.forget(peer);
        }
    }

    fn forget(&mut self, peer: PeerId) {
        if let Some(known) = self.peers.remove(&peer) {
            self.by_id.remove(&known.id);
            self.timers.set(peer, Moment::NEVER);
            self.expiries.set(peer, Moment::NEVER);
            self.admission.release(known.origin);
        }
    }
}
