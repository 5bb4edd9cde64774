//! One end of an established session: encryption, replay protection, acknowledgements, closing.

use snow::StatelessTransportState;

use super::frame::{Ack, Frame, MAX_FRAME};
use super::inbox::Inbox;
use super::outbox::{ACK_DELAY_MS, Outbox, back_off};
use super::packet::{MAX_PACKET, Packet};
use super::{Moment, SessionId};
use crate::Farewell;
use crate::limits::{MAX_CLIENT_MESSAGE, MAX_SERVER_MESSAGE};

/// Segments in flight. They bound what a receiver holds for a peer that leaves gaps.
const SERVER_WINDOW: usize = 128;
const CLIENT_WINDOW: usize = 32;
/// An echo that is older is nonsense, not a round trip.
const MAX_ROUND_TRIP_MS: u32 = 30_000;

pub(super) struct Session {
    id: SessionId,
    cipher: StatelessTransportState,
    next_nonce: u64,
    seen: SeenNonces,
    inbox: Inbox,
    pub(super) outbox: Outbox,
    pub(super) last_heard: Moment,
    /// When a message was last due that both ends had agreed to leave out.
    pub(super) last_skipped: Moment,
    ack_due: Moment,
    /// Whether the peer has sent a segment that no packet has acknowledged yet.
    owes_first_ack: bool,
    /// The peer's clock in its newest packet, and when that arrived.
    peer_clock: Option<(u32, Moment)>,
    response: Option<u64>,
    closing: Option<Closing>,
}

#[derive(Clone, Copy)]
struct Closing {
    reason: Farewell,
    tries: u32,
    next: Moment,
}

/// What an authentic packet held, besides acknowledgements.
#[derive(Default)]
pub(super) struct Arrival {
    /// No later packet of the peer's has arrived before it.
    pub(super) newest: bool,
    /// Packets that it has overtaken. Nearly always they are lost.
    pub(super) skipped: u64,
    pub(super) clock: Option<u32>,
    pub(super) response: Option<u64>,
    pub(super) close: Option<Farewell>,
    pub(super) messages: Vec<Vec<u8>>,
    /// How the peer broke the stream's rules.
    pub(super) offence: Option<Farewell>,
}

/// The 128 nonces up to the highest. Anything older is refused.
#[derive(Default)]
struct SeenNonces {
    after_highest: u64,
    bits: u128,
}

impl SeenNonces {
    fn is_fresh(&self, nonce: u64) -> bool {
        nonce >= self.after_highest || {
            let age = self.after_highest - 1 - nonce;
            age < 128 && self.bits >> age & 1 == 0
        }
    }

    fn insert(&mut self, nonce: u64) {
        if nonce >= self.after_highest {
            let jump = nonce - self.after_highest + 1;
            self.bits = if jump < 128 { self.bits << jump } else { 0 };
            self.after_highest = nonce + 1;
        }
        self.bits |= 1 << (self.after_highest - 1 - nonce);
    }
}

impl Session {
    pub(super) fn new(now: Moment, id: SessionId, cipher: StatelessTransportState) -> Self {
        // A random start makes wrapping round common, so that a fault in it cannot stay hidden.
        let first = id.0 as u16;
        let (inbox, outbox) = match cipher.is_initiator() {
            true => (
                Inbox::new(first, SERVER_WINDOW, MAX_SERVER_MESSAGE),
                Outbox::new(first, CLIENT_WINDOW),
            ),
            false => (
                Inbox::new(first, CLIENT_WINDOW, MAX_CLIENT_MESSAGE),
                Outbox::new(first, SERVER_WINDOW),
            ),
        };
        Self {
            id,
            cipher,
            next_nonce: 0,
            seen: SeenNonces::default(),
            inbox,
            outbox,
            last_heard: now,
            last_skipped: now,
            ack_due: Moment::NEVER,
            owes_first_ack: false,
            peer_clock: None,
            response: None,
            closing: None,
        }
    }

    /// `None` for a packet that is forged, damaged, replayed or too old.
    pub(super) fn receive(&mut self, now: Moment, nonce: u64, sealed: &[u8]) -> Option<Arrival> {
        let mut plain = [0; MAX_PACKET];
        self.seen.is_fresh(nonce).then_some(())?;
        let length = self.cipher.read_message(nonce, sealed, &mut plain).ok()?;
        let newest = nonce >= self.seen.after_highest;
        // The peer picks the nonce, so one packet must not count for much.
        let skipped = nonce.saturating_sub(self.seen.after_highest).min(128);
        self.seen.insert(nonce);
        self.last_heard = now;

        let Some(frame) = Frame::parse(&plain[..length]) else {
            return Some(Arrival { offence: Some(Farewell::BAD_STREAM), ..Arrival::default() });
        };
        let Frame { response, close, .. } = frame;
        let mut arrival = Arrival { newest, skipped, response, close, ..Arrival::default() };
        self.outbox.await_answer_ack(now);
        if let Some(ack) = frame.ack {
            self.outbox.acknowledge(now, ack);
            arrival.clock = Some(ack.clock);
            if newest {
                self.peer_clock = Some((ack.clock, now));
            }
        }
        if let Some(round_trip) = frame.echo.map(|echo| now.stamp().0.wrapping_sub(echo))
            && round_trip <= MAX_ROUND_TRIP_MS
        {
            self.outbox.measure_round_trip(round_trip.into());
        }
        if frame.challenge.is_some() {
            (self.response, self.ack_due) = (frame.challenge, now);
        }
        if let Some((sequence, data)) = frame.segment.filter(|_| self.closing.is_none()) {
            // The acknowledgement waits for a reply to carry it. A second segment, a ping, a gap or a
            // duplicate is acknowledged at once.
            match self.inbox.accept(sequence, data, &mut arrival.messages) {
                Ok(true) if frame.is_answer => {}
                Ok(true) if self.ack_due == Moment::NEVER && !data.is_empty() => {
                    (self.ack_due, self.owes_first_ack) = (now + ACK_DELAY_MS, true)
                }
                Ok(_) => self.ack_due = now,
                Err(offence) => arrival.offence = Some(offence),
            }
        }
        Some(arrival)
    }

    /// From when the peer's silence counts.
    pub(super) fn quiet_since(&self) -> Moment {
        self.last_heard.max(self.last_skipped)
    }

    /// From now on it only repeats the reason.
    pub(super) fn close(&mut self, now: Moment, reason: Farewell) {
        self.outbox.close();
        self.closing.get_or_insert(Closing { reason, tries: 0, next: now });
    }

    /// A packet that is due, and whether it is a resend.
    pub(super) fn next_packet(&mut self, now: Moment) -> Option<(Vec<u8>, bool)> {
        let (next, beyond) = self.inbox.received();
        let mut frame = Frame {
            ack: Some(Ack { clock: now.stamp().0, next, beyond }),
            echo: self
                .peer_clock
                .map(|(clock, arrived)| clock.wrapping_add((now - arrived) as u32)),
            response: self.response,
            ..Frame::default()
        };
        let (mut resend, may_answer) = (false, self.owes_first_ack && !self.cipher.is_initiator());
        if let Some(closing) = &mut self.closing {
            (closing.next <= now).then_some(())?;
            closing.tries += 1;
            closing.next = now + back_off(self.outbox.round_trip().timeout_ms(), closing.tries);
            frame.close = Some(closing.reason);
        } else if let Some(sent) = self.outbox.next_segment(now, may_answer) {
            frame.segment = Some((sent.sequence, sent.data));
            (frame.is_answer, resend) = (sent.is_answer, sent.is_resend);
        } else if self.ack_due > now {
            return None;
        }
        let plain = frame.to_bytes();
        (self.ack_due, self.owes_first_ack, self.response) = (Moment::NEVER, false, None);
        Some((self.seal(&plain), resend))
    }

    /// Asks whoever is at a new address to send `token` back. It is smaller than any packet that
    /// a client sends.
    pub(super) fn challenge(&mut self, token: u64) -> Vec<u8> {
        self.seal(&Frame { challenge: Some(token), ..Frame::default() }.to_bytes())
    }

    pub(super) fn next_deadline(&self) -> Moment {
        match self.closing {
            Some(closing) => closing.next,
            None => self.ack_due.min(self.outbox.next_deadline()),
        }
    }

    pub(super) fn seal(&mut self, plain: &[u8]) -> Vec<u8> {
        debug_assert!(plain.len() <= MAX_FRAME);
        let (nonce, mut sealed) = (self.next_nonce, [0; MAX_PACKET]);
        self.next_nonce += 1;
        let length = self.cipher.write_message(nonce, plain, &mut sealed).unwrap_or(0);
        Packet::Data { nonce, sealed: &sealed[..length] }.to_bytes(self.id)
    }
}
