//! A listener and dialers joined in memory, on a made-up clock.

use std::net::SocketAddr;
use std::sync::Arc;

use super::frame::{Ack, Frame};
use super::packet::Packet;
use super::*;
use crate::limits::{MAX_CLIENT_MESSAGE, MAX_SERVER_MESSAGE};
use crate::{Farewell, ServerTime};

fn limits() -> Limits {
    let defaults: toml::Table = include_str!("../../../config/server.toml").parse().unwrap();
    defaults["net"].clone().try_into().unwrap()
}

fn key() -> ServerKey {
    ServerKey::from_secret([7; 32])
}

fn path(address: &str) -> Path {
    Path { remote: address.parse::<SocketAddr>().unwrap(), local: None }
}

/// Says whether a packet gets through. The flag is true on the way to the server.
type Filter = Box<dyn FnMut(bool, &[u8]) -> bool>;

struct Pair {
    /// The client's clock. The server's is far ahead, and wraps round within seconds.
    now: Moment,
    listener: Listener,
    dialer: Dialer,
    path: Path,
    /// To the server, and back.
    delays: [u64; 2],
    passes: Filter,
    flying: Vec<(Moment, bool, Path, Vec<u8>)>,
    /// All that was sent, with its time and direction.
    tapped: Vec<(Moment, bool, Path, Vec<u8>)>,
    server_events: Vec<ListenerEvent>,
    client_events: Vec<DialerEvent>,
}

const SERVER_AHEAD: u64 = u32::MAX as u64 - 3000;

impl Pair {
    fn new(limits: Limits, id: u64) -> Self {
        Self {
            now: Moment(0),
            listener: Listener::new(key(), limits, Versions::CURRENT, Entropy::seeded(1)),
            dialer: Dialer::new(Moment(0), SessionId(id), Versions::CURRENT, None),
            path: path("192.0.2.1:1000"),
            delays: [50, 50],
            passes: Box::new(|_, _| true),
            flying: Vec::new(),
            tapped: Vec::new(),
            server_events: Vec::new(),
            client_events: Vec::new(),
        }
    }

    /// Its sequence numbers wrap round after a few segments.
    fn open() -> (Self, PeerId) {
        let mut pair = Self::new(limits(), 0xfffb);
        pair.run(400);
        let [ListenerEvent::Opened(peer)] = pair.server_events[..] else { panic!() };
        assert_eq!(pair.client_events, [DialerEvent::Opened(key().public())]);
        (pair.server_events, pair.client_events, pair.tapped) = Default::default();
        (pair, peer)
    }

    fn server_now(&self) -> Moment {
        self.now + SERVER_AHEAD
    }

    fn run(&mut self, ms: u64) {
        for _ in 0..ms {
            let (now, server_now) = (self.now, self.server_now());
            for (_, inbound, path, packet) in self.flying.extract_if(.., |flight| flight.0 <= now) {
                if inbound {
                    self.listener.receive(server_now, path, &packet);
                } else if path == self.path {
                    self.dialer.receive(now, &packet);
                }
            }
            let up = self.dialer.flush(now).map(|packet| (true, self.path, packet));
            for (inbound, path, packet) in up
                .chain(self.listener.flush(server_now).map(|(path, packet)| (false, path, packet)))
            {
                assert!(packet.len() + 5 <= MAX_DATAGRAM);
                self.tapped.push((now, inbound, path, packet.clone()));
                if (self.passes)(inbound, &packet) {
                    self.flying.push((
                        now + self.delays[usize::from(!inbound)],
                        inbound,
                        path,
                        packet,
                    ));
                }
            }
            self.server_events.extend(std::iter::from_fn(|| self.listener.next_event()));
            self.client_events.extend(std::iter::from_fn(|| self.dialer.next_event()));
            self.now = now + 1;
        }
    }

    fn lose(&mut self, percent: u64) {
        let mut dice = Entropy::seeded(percent);
        self.passes = Box::new(move |_, _| dice.below(100) >= percent);
    }

    fn send_down(&mut self, peer: PeerId, message: &[u8]) {
        self.listener.send(self.server_now(), peer, message.into());
    }

    fn times(&self, inbound: bool) -> Vec<u64> {
        self.tapped.iter().filter(|sent| sent.1 == inbound).map(|sent| sent.0.0).collect()
    }

    /// Starts another session on the same listener, and returns what its client is told first.
    fn redial(&mut self, from: &str, versions: Versions, pinned: Option<PublicKey>) -> DialerEvent {
        self.dialer = Dialer::new(self.now, SessionId(self.dialer.id().0 + 1), versions, pinned);
        (self.path, self.delays) = (path(from), [0, 0]);
        self.client_events.clear();
        while self.client_events.is_empty() {
            self.run(1);
        }
        self.client_events.remove(0)
    }
}

fn noise(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index * 31 + index / 251) as u8).collect()
}

#[test]
fn the_largest_messages_arrive_whole_in_order_and_paced_through_loss() {
    let (mut pair, peer) = Pair::open();
    pair.lose(5);
    let (down, up) = (noise(MAX_SERVER_MESSAGE), noise(MAX_CLIENT_MESSAGE));
    [&b"first"[..], &down, b"", b"last"].iter().for_each(|message| pair.send_down(peer, message));
    assert!(pair.dialer.send(&up) && !pair.dialer.send(&noise(MAX_CLIENT_MESSAGE + 1)));
    pair.run(120_000);
    assert!(
        pair.client_events
            == [&b"first"[..], &down, b"", b"last"]
                .map(|message| DialerEvent::Message(message.to_vec()))
    );
    assert!(pair.server_events == [ListenerEvent::Message(peer, up)]);
    assert!(pair.times(false).chunk_by(u64::eq).all(|burst| burst.len() <= 11));
}

#[test]
fn the_window_grows_on_a_clean_link_and_shrinks_under_loss() {
    let (mut pair, peer) = Pair::open();
    pair.send_down(peer, &noise(MAX_SERVER_MESSAGE));
    let mut sent_in_a_second = |loss| {
        pair.lose(loss);
        pair.run(1000);
        pair.tapped.clear();
        pair.run(1000);
        pair.times(false).len()
    };
    let (clean, lossy) = (sent_in_a_second(0), sent_in_a_second(20));
    assert!(clean > 1000 && lossy < clean / 10, "{clean} then {lossy}");
}

#[test]
fn a_lost_message_on_a_quiet_link_is_resent_with_back_off_up_to_a_second() {
    let (mut pair, peer) = Pair::open();
    pair.passes = Box::new(|inbound, _| inbound);
    pair.send_down(peer, b"result");
    pair.run(4500);
    let gaps: Vec<u64> = pair.times(false).windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(gaps.is_sorted() && gaps[0] < 400 && gaps.last() == Some(&1000), "{gaps:?}");
    pair.lose(0);
    pair.run(1100);
    assert_eq!(pair.client_events, [DialerEvent::Message(b"result".to_vec())]);
}

#[test]
fn losing_any_one_packet_of_a_whole_exchange_loses_and_doubles_nothing() {
    let exchange = |lost: usize| {
        let mut pair = Pair::new(limits(), 1);
        let mut count = 0;
        pair.passes = Box::new(move |_, _| {
            count += 1;
            count != lost
        });
        pair.run(1500);
        let ListenerEvent::Opened(peer) = pair.server_events[0] else { panic!() };
        pair.dialer.send(b"plan");
        pair.run(1500);
        pair.send_down(peer, b"result");
        pair.run(1500);
        pair.listener.close(pair.server_now(), peer, Farewell::KICKED);
        pair.run(16_000);
        assert_eq!(
            pair.server_events[1..],
            [
                ListenerEvent::Message(peer, b"plan".to_vec()),
                ListenerEvent::Closed(peer, Farewell::KICKED)
            ]
        );
        assert_eq!(
            pair.client_events[1..],
            [DialerEvent::Message(b"result".to_vec()), DialerEvent::Closed(Farewell::KICKED)]
        );
        assert!(pair.listener.is_empty());
        pair.tapped.len()
    };
    let packets = exchange(0);
    assert!((1..=packets).all(|lost| exchange(lost) > packets));
}

/// A request that is answered at once, and 3 s later a message of the server's own. Returns when
/// the answer arrived, and how many packets went up and down.
fn ask(pair: &mut Pair, peer: PeerId, lost: usize) -> (u64, [usize; 2]) {
    let (began, mut count) = (pair.now, 0);
    pair.passes = Box::new(move |_, _| {
        count += 1;
        count != lost
    });
    (pair.server_events, pair.client_events, pair.tapped) = Default::default();
    pair.dialer.send(b"plan");
    while pair.server_events.is_empty() {
        pair.run(1);
    }
    pair.send_down(peer, b"stands");
    while pair.client_events.is_empty() {
        pair.run(1);
    }
    let took = pair.now - began;
    pair.run(3000);
    pair.send_down(peer, b"result");
    pair.run(1500);
    let heard = [&b"stands"[..], b"result"].map(|it| DialerEvent::Message(it.to_vec()));
    assert_eq!(pair.client_events, heard);
    assert!(pair.listener.is_drained(peer));
    (took, [true, false].map(|inbound| pair.times(inbound).len()))
}

#[test]
fn an_answer_needs_no_acknowledgement_of_its_own_until_the_link_has_lost_something() {
    let (mut pair, peer) = Pair::open();
    assert_eq!(ask(&mut pair, peer, 0), (102, [2, 2]));
    let (took, _) = ask(&mut pair, peer, 2);
    assert!(took < 400, "a lost answer took {took} ms");
    assert_eq!(ask(&mut pair, peer, 0), (102, [3, 2]));
    for lost in 1..=4 {
        let (mut pair, peer) = Pair::open();
        assert!(ask(&mut pair, peer, lost).0 < 600);
    }
}

#[test]
fn a_peer_that_has_been_answered_can_be_pinged() {
    let (mut pair, peer) = Pair::open();
    pair.dialer.send(b"plan");
    pair.run(55);
    pair.send_down(peer, b"stands");
    pair.run(1000);
    assert!(!pair.listener.is_drained(peer));
    pair.listener.ping(peer);
    pair.run(200);
    assert!(pair.listener.is_drained(peer));
    assert_eq!(pair.listener.take_traffic().resends, 0);
}

#[test]
fn a_replayed_or_altered_packet_is_dropped_and_nothing_is_in_the_clear() {
    let (mut pair, peer) = Pair::open();
    pair.dialer.send(b"attack at dawn");
    pair.run(200);
    let original = pair.tapped[0].3.clone();
    assert!(!original.windows(6).any(|bytes| bytes == b"attack"));
    pair.listener.take_traffic();
    for index in 9..=original.len() {
        let mut packet = original.clone();
        packet.get_mut(index).into_iter().for_each(|byte| *byte ^= 1);
        pair.listener.receive(pair.server_now(), path("198.51.100.9:9"), &packet);
    }
    pair.tapped.clear();
    pair.run(200);
    assert_eq!(pair.server_events, [ListenerEvent::Message(peer, b"attack at dawn".to_vec())]);
    assert_eq!(
        (pair.listener.take_traffic().dropped as usize, pair.tapped.len()),
        (original.len() - 8, 0)
    );
}

#[test]
fn an_unproved_address_gets_no_state_no_key_exchange_and_no_larger_reply() {
    let mut honest = Pair::new(limits(), 1);
    honest.run(400);
    honest.dialer.send(b"");
    honest.run(1);
    let mut listener = Listener::new(key(), limits(), Versions::CURRENT, Entropy::seeded(1));
    let requests = honest.tapped.iter().filter(|sent| sent.1).map(|sent| sent.3.clone());
    let unsupported =
        Packet::Hello { versions: Versions { oldest: 9, newest: 9 } }.to_bytes(SessionId(1));
    let mut answered = 0;
    // The cookie in these is genuine, but for another address, or too old.
    for (request, (from, later)) in requests.chain([unsupported]).flat_map(|request| {
        [("192.0.2.1:1001", 0), ("192.0.2.1:1000", 32_000)].map(|case| (request.clone(), case))
    }) {
        for length in 0..=request.len() {
            let now = honest.server_now() + later;
            listener.receive(now, path(from), &request[..length]);
            let replied: usize = listener.flush(now).map(|(_, reply)| reply.len()).sum();
            assert!(replied <= length);
            answered += usize::from(replied > 0);
        }
    }
    assert!(answered >= 8 && listener.is_empty() && listener.take_traffic().handshakes == 0);
}

#[test]
fn a_session_moves_to_a_new_address_only_once_that_is_proved() {
    let (mut pair, peer) = Pair::open();
    pair.dialer.send(b"hello");
    let stolen = pair.dialer.flush(pair.now).next().unwrap();
    let victim = path("198.51.100.9:9");
    pair.listener.receive(pair.server_now(), victim, &stolen);
    pair.send_down(peer, &noise(20_000));
    pair.run(2000);
    let to_the_victim: usize =
        pair.tapped.iter().filter(|sent| sent.2 == victim).map(|sent| sent.3.len()).sum();
    assert!((1..=stolen.len()).contains(&to_the_victim));

    pair.path = path("[2001:db8::1]:5");
    pair.send_down(peer, b"still there?");
    pair.run(7000);
    assert!(
        pair.client_events == [noise(20_000), b"still there?".to_vec()].map(DialerEvent::Message)
    );
    assert_eq!(pair.listener.take_traffic().migrations, 1);
}

#[test]
fn a_quiet_session_lives_on_one_exchange_every_five_seconds_and_a_dead_one_ends() {
    let (mut pair, peer) = Pair::open();
    pair.run(60_000);
    assert_eq!(
        (pair.times(true).len(), pair.times(false).len(), pair.server_events.len()),
        (11, 11, 0)
    );
    pair.lose(100);
    pair.run(15_200);
    assert_eq!(pair.server_events, [ListenerEvent::Closed(peer, Farewell::TIMED_OUT)]);
    assert_eq!(pair.client_events, [DialerEvent::Closed(Farewell::TIMED_OUT)]);
}

#[test]
fn a_client_learns_at_once_that_a_restarted_server_has_forgotten_it() {
    let (mut pair, _) = Pair::open();
    pair.listener = Listener::new(key(), limits(), Versions::CURRENT, Entropy::seeded(2));
    pair.dialer.send(b"plan");
    pair.run(2000);
    assert_eq!(pair.client_events, [DialerEvent::Closed(Farewell::FORGOTTEN)]);
}

#[test]
fn a_client_that_does_not_read_is_dropped_at_the_backlog() {
    let (mut pair, peer) = Pair::open();
    let megabyte: Arc<[u8]> = noise(1_000_000).into();
    for sent in 1..=9 {
        pair.listener.send(pair.server_now(), peer, megabyte.clone());
        assert_eq!(
            pair.listener.next_event(),
            (sent == 9).then_some(ListenerEvent::Closed(peer, Farewell::BACKLOG))
        );
    }
    assert_eq!((pair.listener.backlog(peer), Arc::strong_count(&megabyte)), (0, 1));
    pair.run(200);
    assert_eq!(pair.client_events, [DialerEvent::Closed(Farewell::BACKLOG)]);
}

#[test]
fn a_message_over_the_limit_is_refused_by_its_length_alone() {
    let mut inbox = super::inbox::Inbox::new(0, 4, MAX_CLIENT_MESSAGE);
    assert_eq!(inbox.accept(0, &[0x81, 0x80, 0x04], &mut Vec::new()), Err(Farewell::BAD_STREAM));
}

#[test]
fn a_deadline_is_known_to_half_a_round_trip_however_late_its_message_is() {
    for delays in [[50, 50], [5, 195], [195, 5]] {
        let (mut pair, peer) = Pair::open();
        pair.delays = delays;
        pair.dialer.send(b"login");
        pair.run(500);
        let (deadline, truth): (ServerTime, _) =
            ((pair.server_now() + 30_000).stamp(), pair.now + 30_000);
        pair.lose(100);
        pair.send_down(peer, b"phase");
        pair.run(3000);
        pair.lose(0);
        pair.run(1300);
        assert_eq!(pair.client_events.len(), 1);
        let error = pair.dialer.local_time(pair.now, deadline).0.abs_diff(truth.0);
        assert!(error <= delays[0].abs_diff(delays[1]) / 2 + 1, "{error} ms off with {delays:?}");
    }
}

#[test]
fn versions_are_negotiated_and_a_pinned_key_is_enforced() {
    let (mut pair, from) = (Pair::new(limits(), 1), "192.0.2.1:1");
    let (opened, closed) = (DialerEvent::Opened(key().public()), DialerEvent::Closed);
    assert_eq!(pair.redial(from, Versions { oldest: 1, newest: 5 }, Some(key().public())), opened);
    assert_eq!(
        pair.redial(from, Versions { oldest: 2, newest: 5 }, None),
        closed(Farewell::WRONG_VERSION)
    );
    assert_eq!(
        pair.redial(from, Versions::CURRENT, Some(PublicKey([1; 32]))),
        closed(Farewell::WRONG_KEY)
    );
    pair.listener =
        Listener::new(key(), limits(), Versions { oldest: 1, newest: 3 }, Entropy::seeded(1));
    assert_eq!(pair.redial(from, Versions::CURRENT, None), opened);
    pair.listener.shut_down(pair.server_now());
    assert_eq!(pair.redial(from, Versions::CURRENT, None), closed(Farewell::SHUTTING_DOWN));
}

#[test]
fn a_handshake_fails_if_its_versions_were_altered_on_the_way() {
    let mut listener =
        Listener::new(key(), limits(), Versions { oldest: 1, newest: 2 }, Entropy::seeded(1));
    let mut dialer = Dialer::new(Moment(0), SessionId(1), Versions { oldest: 1, newest: 2 }, None);
    for now in (0..=10_000).step_by(100).map(Moment) {
        for packet in dialer.flush(now).collect::<Vec<_>>() {
            let (id, mut packet) = Packet::parse(&packet).unwrap();
            if let Packet::Hello { versions } | Packet::Init { versions, .. } = &mut packet {
                versions.newest = 1;
            }
            listener.receive(now, path("192.0.2.1:1"), &packet.to_bytes(id));
        }
        listener.flush(now).for_each(|(_, reply)| dialer.receive(now, &reply));
    }
    assert_eq!(dialer.next_event(), Some(DialerEvent::Closed(Farewell::TIMED_OUT)));
}

#[test]
fn sessions_and_handshakes_are_limited_in_all_and_per_address() {
    let try_all = |change: fn(&mut Limits), addresses: &[&str]| {
        let mut limits = limits();
        change(&mut limits);
        let mut pair = Pair::new(limits, 1);
        let answer = |from: &&str| match pair.redial(from, Versions::CURRENT, None) {
            DialerEvent::Closed(reason) => reason.label(),
            _ => "in",
        };
        addresses.iter().map(answer).collect::<Vec<_>>()
    };
    let (one, other) = ("192.0.2.1:1", "192.0.2.2:1");
    const ONCE: Rate = Rate { per_second: 1, burst: 1 };
    assert_eq!(try_all(|_| {}, &[one; 500]), ["in"; 500]);
    assert_eq!(try_all(|limits| limits.sessions = 1, &[one, other]), ["in", "full"]);
    assert_eq!(try_all(|limits| limits.handshakes = ONCE, &[one, other]), ["in", "busy"]);
    assert_eq!(
        try_all(|limits| limits.handshakes_per_address = ONCE, &[one, one, other]),
        ["in", "busy", "in"]
    );
    let strict = |limits: &mut Limits| {
        (limits.sessions_per_address, limits.exempt) = (1, vec!["198.51.100.0/24".parse().unwrap()])
    };
    assert_eq!(
        try_all(strict, &[one, "[::ffff:192.0.2.1]:2", other]),
        ["in", "address_full", "in"]
    );
    assert_eq!(
        try_all(strict, &["[2001:db8::1]:1", "[2001:db8::2]:1", "[2001:db8:0:1::1]:1"]),
        ["in", "address_full", "in"]
    );
    assert_eq!(
        try_all(
            strict,
            &[
                "127.0.0.1:1",
                "127.0.0.1:2",
                "[::1]:1",
                "[::1]:2",
                "198.51.100.1:1",
                "198.51.100.1:2"
            ]
        ),
        ["in"; 6]
    );
}

#[test]
fn key_exchanges_are_spread_over_flushes_and_repeated_requests_take_no_turn() {
    let mut listener = Listener::new(key(), limits(), Versions::CURRENT, Entropy::seeded(1));
    let (now, from) = (Moment(0), path("192.0.2.1:1"));
    let init = |id| {
        let mut dialer = Dialer::new(now, SessionId(id), Versions::CURRENT, None);
        dialer.flush(now).for_each(|hello| listener.receive(now, from, &hello));
        listener.flush(now).for_each(|(_, cookie)| dialer.receive(now, &cookie));
        dialer.flush(now).next().unwrap()
    };
    let inits: Vec<_> = (0..20).map(init).collect();
    inits.iter().for_each(|init| (0..500).for_each(|_| listener.receive(now, from, init)));
    assert_eq!([0; 4].map(|_| listener.flush(now).count()), [8, 8, 4, 0]);
}

#[test]
fn todays_packets_and_frames_keep_their_bytes() {
    let (id, versions) = (SessionId(0x0102_0304_0506_0708), Versions { oldest: 1, newest: 2 });
    let packets = [
        Packet::Hello { versions },
        Packet::Cookie { version: 1, cookie: [0xc0; 20] },
        Packet::Init { versions, cookie: [0xc0; 20], noise: [0xe0; 32] },
        Packet::Accept { noise: [0xa0; 96] },
        Packet::Refuse { reason: Farewell::FULL, versions },
        Packet::Data { nonce: 9, sealed: &[0xd0; 17] },
    ];
    let mut lines = Vec::new();
    for packet in packets {
        assert_eq!(Packet::parse(&packet.to_bytes(id)), Some((id, packet)));
        lines.push(hex::encode(Envelope::default().seal(packet.to_bytes(id))));
    }
    let ack = Some(Ack { clock: 1, next: 2, beyond: 0x0302 });
    let frame = Frame {
        is_answer: false,
        ack,
        echo: Some(4),
        challenge: Some(5),
        response: Some(6),
        close: Some(Farewell::QUIT),
        segment: Some((7, b"hi")),
    };
    assert_eq!(Frame::parse(&frame.to_bytes()), Some(frame));
    lines.push(hex::encode(frame.to_bytes()));
    lines.push(key().public().to_string());
    insta::assert_snapshot!(lines.join("\n"));
}
