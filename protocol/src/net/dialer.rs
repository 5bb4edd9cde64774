//! The client's end of one session.

use std::collections::VecDeque;

use snow::HandshakeState;

use super::cookie::Cookie;
use super::keys::handshake;
use super::outbox::back_off;
use super::packet::Packet;
use super::session::Session;
use super::{Moment, PublicKey, SessionId, Versions};
use crate::limits::MAX_CLIENT_MESSAGE;
use crate::{Farewell, ServerTime};

const KEEP_ALIVE_MS: u64 = 5000;
/// For a handshake, and for any acknowledgement.
const TIMEOUT_MS: u64 = 10_000;
// Shorter waits for the same three, for a client that has another server to turn to.
const HASTY_KEEP_ALIVE_MS: u64 = 1500;
const HASTY_CALL_MS: u64 = 1500;
const HASTY_TIMEOUT_MS: u64 = 5000;
/// Such a client also gives up on a server that has sent nothing at all for this long, and through
/// this many resends. At 30% loss each way, one exchange in 6,000 loses them all.
const HASTY_SILENCE_MS: u64 = 2500;
const HASTY_TRIES: u64 = 13;
const FIRST_RETRY_MS: u64 = 250;
const HASTY_RETRY_MS: u64 = HASTY_CALL_MS / 10;
/// How long a goodbye is repeated.
const GOODBYE_MS: u64 = 2000;
/// Anyone on the path can claim that a session is forgotten, so a live one ignores the claim.
const BELIEVE_AFTER_MS: u64 = 1000;
/// Two clocks drift apart by no more than a millisecond in this many.
const DRIFT_PERIOD_MS: u64 = 1000;

/// What a [`Dialer`] has to report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DialerEvent {
    /// The server has proved that it holds this key.
    Opened(PublicKey),
    /// One whole message, in the order in which the server sent them.
    Message(Vec<u8>),
    /// The session is over, for this reason. It is the last event.
    Closed(Farewell),
}

enum State {
    Calling(Call),
    Open(Box<Session>),
    Leaving(Box<Session>, Moment),
    Closed,
}

struct Call {
    /// Once there is a cookie: the agreed version, the handshake, and its first message.
    noise: Option<(u16, Box<HandshakeState>, [u8; 32])>,
    request: Vec<u8>,
    tries: u32,
    next: Moment,
    gives_up: Moment,
}

/// The client's end of one session. It does no I/O: give it packets and the time, and send what
/// [`flush`](Self::flush) returns.
pub struct Dialer {
    id: SessionId,
    versions: Versions,
    pinned: Option<PublicKey>,
    state: State,
    /// The key of a server that was refused for it.
    wrong_key: Option<PublicKey>,
    is_hasty: bool,
    /// How far the server's clock was ahead on the quickest packet, and when that arrived.
    ahead: Option<(u32, Moment)>,
    events: VecDeque<DialerEvent>,
    outgoing: Vec<Vec<u8>>,
}

fn next_ping(session: &Session, is_hasty: bool) -> Moment {
    match is_hasty {
        true => session.last_heard + HASTY_KEEP_ALIVE_MS,
        false => session.quiet_since() + KEEP_ALIVE_MS,
    }
}

fn gives_up(session: &Session, is_hasty: bool) -> Moment {
    let stalled = session.outbox.stalled_since();
    if !is_hasty {
        return stalled + TIMEOUT_MS;
    }
    let silence = HASTY_SILENCE_MS.max(HASTY_TRIES * session.outbox.round_trip().timeout_ms());
    (stalled + HASTY_TIMEOUT_MS).min(stalled.max(session.last_heard) + silence)
}

impl Dialer {
    /// Starts the handshake. `id` must be random. With a `pinned` key, any other server is refused.
    pub fn new(now: Moment, id: SessionId, versions: Versions, pinned: Option<PublicKey>) -> Self {
        let request = Packet::Hello { versions }.to_bytes(id);
        let state = State::Calling(Call {
            noise: None,
            request,
            tries: 0,
            next: now,
            gives_up: now + TIMEOUT_MS,
        });
        Self {
            id,
            versions,
            pinned,
            state,
            wrong_key: None,
            is_hasty: false,
            ahead: None,
            events: VecDeque::new(),
            outgoing: Vec::new(),
        }
    }

    /// Gives up on a silent server sooner, since there is another to turn to.
    pub fn hurry(&mut self, now: Moment) {
        self.is_hasty = true;
        match &mut self.state {
            State::Calling(call) => call.gives_up = call.gives_up.min(now + HASTY_CALL_MS),
            State::Open(session) => session.outbox.hurry(),
            State::Leaving(..) | State::Closed => {}
        }
    }

    /// The id that every packet of this session carries.
    pub fn id(&self) -> SessionId {
        self.id
    }

    /// After `wrong_key`: the key that the server proved to hold, in place of the pinned one.
    pub fn wrong_key(&self) -> Option<PublicKey> {
        self.wrong_key
    }

    /// Takes one laminar payload.
    pub fn receive(&mut self, now: Moment, packet: &[u8]) {
        let Some((_, packet)) = Packet::parse(packet).filter(|(id, _)| *id == self.id) else {
            return;
        };
        match (&self.state, packet) {
            (State::Calling(_), Packet::Cookie { version, cookie }) => {
                self.answer_cookie(now, version, cookie)
            }
            (State::Calling(_), Packet::Accept { noise }) => self.finish_handshake(now, &noise),
            (State::Calling(_), Packet::Refuse { reason, .. }) => self.end(reason),
            (State::Open(session), Packet::Refuse { reason: Farewell::FORGOTTEN, .. })
                if now - session.last_heard >= BELIEVE_AFTER_MS =>
            {
                self.end(Farewell::FORGOTTEN);
            }
            (State::Leaving(..), Packet::Refuse { .. }) => self.end(Farewell::QUIT),
            (_, Packet::Data { nonce, sealed }) => self.receive_data(now, nonce, sealed),
            _ => {}
        }
    }

    /// Queues a message. Says false, and drops it, if it is too large or the session is not open.
    pub fn send(&mut self, message: &[u8]) -> bool {
        match &mut self.state {
            State::Open(session) if message.len() <= MAX_CLIENT_MESSAGE => {
                session.outbox.push(message.into())
            }
            _ => return false,
        }
        true
    }

    /// The server leaves out a message that is due now, so its silence counts from here.
    pub fn note_skipped(&mut self, now: Moment) {
        if let State::Open(session) = &mut self.state {
            session.last_skipped = now;
        }
    }

    /// Whether the server has acknowledged all that was sent.
    pub fn is_drained(&self) -> bool {
        !matches!(&self.state, State::Open(session) if !session.outbox.is_idle())
    }

    /// Says goodbye, dropping whatever is unsent. `Closed` follows.
    pub fn close(&mut self, now: Moment) {
        match std::mem::replace(&mut self.state, State::Closed) {
            State::Open(mut session) => {
                session.close(now, Farewell::QUIT);
                self.state = State::Leaving(session, now + GOODBYE_MS);
            }
            State::Calling(_) => self.end(Farewell::QUIT),
            state => self.state = state,
        }
    }

    /// Takes the oldest event. Read them all after each `receive` and `flush`.
    pub fn next_event(&mut self) -> Option<DialerEvent> {
        self.events.pop_front()
    }

    /// Does what is due, and returns the packets to send. It may leave new events.
    pub fn flush(&mut self, now: Moment) -> std::vec::Drain<'_, Vec<u8>> {
        match &mut self.state {
            State::Calling(call) if call.gives_up <= now => self.end(Farewell::TIMED_OUT),
            State::Calling(call) if call.next <= now => {
                call.tries += 1;
                call.next = now
                    + if self.is_hasty {
                        HASTY_RETRY_MS
                    } else {
                        back_off(FIRST_RETRY_MS, call.tries)
                    };
                self.outgoing.push(call.request.clone());
            }
            State::Open(session) if gives_up(session, self.is_hasty) <= now => {
                self.end(Farewell::TIMED_OUT)
            }
            State::Leaving(_, until) if *until <= now => self.end(Farewell::QUIT),
            State::Open(session) | State::Leaving(session, _) => {
                if session.outbox.is_idle() && next_ping(session, self.is_hasty) <= now {
                    session.outbox.ping();
                }
                self.outgoing.extend(
                    std::iter::from_fn(|| session.next_packet(now)).map(|(packet, _)| packet),
                );
            }
            State::Calling(_) | State::Closed => {}
        }
        self.outgoing.drain(..)
    }

    /// When to call [`flush`](Self::flush) again, if nothing arrives and nothing is sent before.
    pub fn next_deadline(&self) -> Moment {
        match &self.state {
            _ if !self.events.is_empty() || !self.outgoing.is_empty() => Moment(0),
            State::Calling(call) => call.next.min(call.gives_up),
            State::Open(session) if session.outbox.is_idle() => {
                session.next_deadline().min(next_ping(session, self.is_hasty))
            }
            State::Open(session) => session.next_deadline().min(gives_up(session, self.is_hasty)),
            State::Leaving(session, until) => session.next_deadline().min(*until),
            State::Closed => Moment::NEVER,
        }
    }

    /// The smoothed round trip, once one has been measured.
    pub fn round_trip_ms(&self) -> Option<u64> {
        let State::Open(session) = &self.state else { return None };
        session.outbox.round_trip().least_ms.map(|_| session.outbox.round_trip().ms())
    }

    /// The moment on this end's clock at which the server's reads `time`, to within half a round
    /// trip. It holds however late the message with `time` was.
    pub fn local_time(&self, now: Moment, time: ServerTime) -> Moment {
        let one_way = match &self.state {
            State::Open(session) => session.outbox.round_trip().least_ms.unwrap_or(0) / 2,
            _ => 0,
        };
        let server_now =
            (now + one_way).stamp().0.wrapping_add(self.ahead.map_or(0, |(ahead, _)| ahead));
        Moment(now.0.saturating_add_signed((time.0.wrapping_sub(server_now) as i32).into()))
    }

    fn end(&mut self, reason: Farewell) {
        self.state = State::Closed;
        self.events.push_back(DialerEvent::Closed(reason));
    }

    fn answer_cookie(&mut self, now: Moment, version: u16, cookie: Cookie) {
        let (State::Calling(call), id, versions) = (&mut self.state, self.id, self.versions) else {
            return;
        };
        if call.noise.is_none() && (versions.oldest..=versions.newest).contains(&version) {
            // snow wants room for a tag even in a message that has none.
            let mut first = [0; 48];
            let started = handshake(None, id, versions, version).and_then(|mut state| {
                state.write_message(&[], &mut first).map(|_| Box::new(state))
            });
            call.noise = started
                .ok()
                .zip(first.first_chunk())
                .map(|(state, first)| (version, state, *first));
            (call.tries, call.next) = (0, now);
            // The server lives, and may have many key exchanges to do.
            if self.is_hasty && call.noise.is_some() {
                call.gives_up = now + HASTY_SILENCE_MS;
            }
        }
        if let Some((_, _, noise)) = call.noise.as_ref().filter(|(agreed, ..)| *agreed == version) {
            call.request = Packet::Init { versions, cookie, noise: *noise }.to_bytes(id);
        }
    }

    fn finish_handshake(&mut self, now: Moment, reply: &[u8]) {
        let State::Calling(call) = &mut self.state else { return };
        let genuine =
            call.noise.take_if(|(_, state, _)| state.read_message(reply, &mut [0; 96]).is_ok());
        let Some((_, state, _)) = genuine else { return };
        let key = state.get_remote_static().and_then(|key| key.try_into().ok()).map(PublicKey);
        match (key, state.into_stateless_transport_mode()) {
            (Some(key), Ok(cipher)) if self.pinned.is_none_or(|pinned| pinned == key) => {
                self.state = State::Open(Box::new(Session::new(now, self.id, cipher)));
                if self.is_hasty {
                    self.hurry(now);
                }
                self.events.push_back(DialerEvent::Opened(key));
            }
            _ => {
                self.wrong_key = key;
                self.end(Farewell::WRONG_KEY)
            }
        }
    }

    fn receive_data(&mut self, now: Moment, nonce: u64, sealed: &[u8]) {
        let leaving = matches!(self.state, State::Leaving(..));
        let (State::Open(session) | State::Leaving(session, _)) = &mut self.state else { return };
        let Some(arrival) = session.receive(now, nonce, sealed) else { return };
        if let Some(ahead) = arrival.clock.map(|clock| clock.wrapping_sub(now.stamp().0)) {
            // Delay only ever makes the server's clock look behind, so the furthest ahead is best.
            let better = |(best, since): (u32, Moment)| {
                i64::from(best.wrapping_sub(ahead) as i32)
                    <= ((now - since) / DRIFT_PERIOD_MS) as i64
            };
            if self.ahead.is_none_or(better) {
                self.ahead = Some((ahead, now));
            }
        }
        self.events.extend(arrival.messages.into_iter().map(DialerEvent::Message));
        if let Some(reason) = arrival.close.or(arrival.offence) {
            session.close(now, Farewell::QUIT);
            self.outgoing.extend(session.next_packet(now).map(|(packet, _)| packet));
            self.end(if leaving { Farewell::QUIT } else { reason });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::{Entropy, Listener, Path, ServerKey};

    const ONE_WAY_MS: u64 = 50;

    /// Runs a hasty dialer that has nothing to say, on a link that loses this share each way and
    /// everything from `dies` on. Returns when it gave up.
    fn gives_up_at(seed: u64, loss_percent: u64, dies: Moment) -> Moment {
        let defaults: toml::Table = include_str!("../../../config/server.toml").parse().unwrap();
        let (key, limits) = (ServerKey::from_secret([7; 32]), defaults["net"].clone().try_into());
        let mut dice = Entropy::seeded(seed);
        let mut listener = Listener::new(key, limits.unwrap(), Versions::CURRENT, dice.fork());
        let path = Path { remote: ([192, 0, 2, 1], 1000).into(), local: None };
        let (mut now, mut flying) = (Moment(0), VecDeque::<(Moment, bool, Vec<u8>)>::new());
        let mut dialer = Dialer::new(now, SessionId(seed), Versions::CURRENT, None);
        dialer.hurry(now);
        loop {
            let up = dialer.flush(now).map(|packet| (true, packet));
            for (inbound, packet) in up.chain(listener.flush(now).map(|sent| (false, sent.1))) {
                if now < dies && dice.below(100) >= loss_percent {
                    flying.push_back((now + ONE_WAY_MS, inbound, packet));
                }
            }
            if matches!(dialer.state, State::Closed) {
                return now;
            }
            dialer.events.clear();
            while listener.next_event().is_some() {}
            let arrival = flying.front().map_or(Moment::NEVER, |flight| flight.0);
            now = arrival.min(dialer.next_deadline()).min(listener.next_deadline()).max(now);
            match (arrival <= now).then(|| flying.pop_front()).flatten() {
                Some((_, true, packet)) => listener.receive(now, path, &packet),
                Some((_, false, packet)) => dialer.receive(now, &packet),
                None => {}
            }
        }
    }

    #[test]
    fn a_hasty_dialer_leaves_a_dead_server_within_four_seconds() {
        assert_eq!(gives_up_at(1, 0, Moment(0)), Moment(1500));
        for dies in (10_000..12_000).step_by(50).map(Moment) {
            assert!(gives_up_at(1, 0, dies) - dies <= 4000 + ONE_WAY_MS);
        }
    }

    #[test]
    fn a_hasty_dialer_seldom_leaves_a_living_server_at_thirty_percent_loss() {
        let dies = Moment(600_000);
        let left = (0..200).filter(|seed| gives_up_at(*seed, 30, dies) < dies).count();
        assert!(left <= 20, "{left} of 200 left within ten minutes");
    }
}
