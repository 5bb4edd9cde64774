//! Cuts messages into segments, and sends each until it is acknowledged: paced, and with back-off.

use std::collections::VecDeque;
use std::sync::Arc;

use super::frame::{Ack, MAX_SEGMENT};
use super::{Allowance, Moment, Rate};
use crate::wire::write_length;

/// The longest that a receiver delays an acknowledgement.
pub(super) const ACK_DELAY_MS: u64 = 20;
const MAX_BACK_OFF_MS: u64 = 1000;
/// Windows are in segments. The minimum keeps a lossy but uncongested link moving.
const MIN_WINDOW: usize = 4;
const FIRST_WINDOW: usize = 10;
const BURST: u32 = 10;
const HASTY_BACK_OFF_MS: u64 = 200;
/// After a loss, this many segments ask for an acknowledgement even if they are answers. Two ends
/// that both resend get through a bad link sooner.
const WARY_SENDS: u64 = 64;

/// The wait after attempt number `tries`: half as long again each time.
pub(super) fn back_off(first_ms: u64, tries: u32) -> u64 {
    (1..tries.min(16)).fold(first_ms, |wait, _| wait * 3 / 2).min(MAX_BACK_OFF_MS)
}

/// The round trip, smoothed as in RFC 6298.
#[derive(Clone, Copy)]
pub(super) struct RoundTrip {
    /// These two are in eighths of a millisecond.
    smoothed: u64,
    variation: u64,
    pub(super) least_ms: Option<u64>,
}

impl RoundTrip {
    fn measure(&mut self, ms: u64) {
        let sample = ms * 8;
        (self.smoothed, self.variation) = match self.least_ms {
            None => (sample, sample / 4),
            Some(_) => (
                (7 * self.smoothed + sample) / 8,
                (3 * self.variation + self.smoothed.abs_diff(sample)) / 4,
            ),
        };
        self.least_ms = Some(self.least_ms.map_or(ms, |least| least.min(ms)));
    }

    pub(super) fn ms(self) -> u64 {
        self.smoothed / 8
    }

    pub(super) fn timeout_ms(self) -> u64 {
        self.ms() + (self.variation / 2).max(10) + ACK_DELAY_MS
    }
}

struct Segment {
    data: Vec<u8>,
    sent: Moment,
    /// How many sends the session had made when this one was last sent.
    turn: u64,
    tries: u32,
    acknowledged: bool,
}

pub(super) struct Sending<'a> {
    pub(super) sequence: u16,
    pub(super) data: &'a [u8],
    pub(super) is_resend: bool,
    pub(super) is_answer: bool,
}

pub(super) struct Outbox {
    queue: VecDeque<Arc<[u8]>>,
    /// How much of the first message is in segments, once its length is.
    offset: Option<usize>,
    backlog: usize,
    ping: bool,
    /// Segments from number `base` on, up to the last one sent.
    flight: VecDeque<Segment>,
    base: u16,
    max_flight: usize,
    /// The congestion window, where its doubling stops, and the progress towards its next rise.
    window: usize,
    threshold: usize,
    credit: usize,
    turns: u64,
    newest_acknowledged: u64,
    /// Losses among sendings up to this one have already halved the window.
    recovery: u64,
    pacer: Allowance,
    round_trip: RoundTrip,
    /// When the peer last acknowledged something, or was first asked to.
    progress: Moment,
    /// Whether it resends without backing off far, to learn sooner that the peer is gone.
    is_hasty: bool,
    /// Whether all that is in flight is one answer, and no packet has gone either way since.
    has_answered: bool,
}

impl Outbox {
    pub(super) fn new(first: u16, max_flight: usize) -> Self {
        Self {
            queue: VecDeque::new(),
            offset: None,
            backlog: 0,
            ping: false,
            flight: VecDeque::new(),
            base: first,
            max_flight,
            window: FIRST_WINDOW,
            threshold: max_flight,
            credit: 0,
            turns: 0,
            newest_acknowledged: 0,
            recovery: 0,
            pacer: Allowance::default(),
            round_trip: RoundTrip { smoothed: 200 * 8, variation: 20 * 8, least_ms: None },
            is_hasty: false,
            has_answered: false,
            progress: Moment(0),
        }
    }

    pub(super) fn round_trip(&self) -> RoundTrip {
        self.round_trip
    }

    pub(super) fn measure_round_trip(&mut self, ms: u64) {
        self.round_trip.measure(ms);
    }

    /// Drops all that waits, and sends nothing more.
    pub(super) fn close(&mut self) {
        *self = Self { round_trip: self.round_trip, ..Self::new(0, 0) };
    }

    pub(super) fn push(&mut self, message: Arc<[u8]>) {
        self.backlog += Self::weight(&message);
        self.queue.push_back(message);
    }

    pub(super) fn hurry(&mut self) {
        self.is_hasty = true;
    }

    /// Asks for an acknowledgement with an empty segment.
    pub(super) fn ping(&mut self) {
        self.ping = true;
    }

    /// Bytes of messages that wait for their turn.
    pub(super) fn backlog(&self) -> usize {
        self.backlog
    }

    pub(super) fn is_idle(&self) -> bool {
        self.flight.is_empty() && self.queue.is_empty() && !self.ping
    }

    /// Since when it has waited for any acknowledgement.
    pub(super) fn stalled_since(&self) -> Moment {
        if self.awaits_ack() { self.progress } else { Moment::NEVER }
    }

    pub(super) fn awaits_ack(&self) -> bool {
        !self.flight.is_empty() && !self.has_answered
    }

    /// The peer has spoken, so an answer that it does not acknowledge may be lost.
    pub(super) fn await_answer_ack(&mut self, now: Moment) {
        if std::mem::take(&mut self.has_answered) {
            self.progress = now;
        }
    }

    pub(super) fn acknowledge(&mut self, now: Moment, ack: Ack) {
        // Negative for an acknowledgement that a later one has overtaken.
        let missing = i32::from(ack.next.wrapping_sub(self.base) as i16);
        for (index, segment) in (0..).zip(&mut self.flight) {
            let arrived = index < missing
                || ack.beyond.checked_shr((index - missing) as u32).unwrap_or(0) & 1 == 1;
            if arrived && !std::mem::replace(&mut segment.acknowledged, true) {
                self.newest_acknowledged = self.newest_acknowledged.max(segment.turn);
                self.credit += if self.window < self.threshold { self.window } else { 1 };
                if self.credit >= self.window {
                    (self.window, self.credit) = ((self.window + 1).min(self.max_flight), 0);
                }
                self.progress = now;
            }
        }
        while self.flight.front().is_some_and(|segment| segment.acknowledged) {
            self.flight.pop_front();
            self.base = self.base.wrapping_add(1);
        }
        if self.is_idle() && self.flight.capacity() > FIRST_WINDOW {
            (self.flight, self.queue) = Default::default();
        }
    }

    /// A segment that may go now. `may_answer` says that its packet is the first to acknowledge
    /// one of the peer's.
    pub(super) fn next_segment(&mut self, now: Moment, may_answer: bool) -> Option<Sending<'_>> {
        let overdue = self.resend_times().find(|(_, due)| *due <= now).map(|(index, _)| index);
        if overdue.is_none() && !self.has_room_for_more() || !self.pacer.take(self.pace(), now, 1) {
            return None;
        }
        if self.has_answered {
            // It will be acknowledged with this one.
            self.flight.iter_mut().for_each(|answer| answer.sent = now);
            self.await_answer_ack(now);
        }
        let is_calm = self.recovery == 0 || self.turns - self.recovery >= WARY_SENDS;
        let may_answer = may_answer && is_calm && self.flight.is_empty() && !self.ping;
        let index = overdue.unwrap_or_else(|| self.cut_segment(now));
        self.has_answered = may_answer && self.queue.is_empty();
        self.turns += 1;
        let segment = &mut self.flight[index];
        if segment.turn > self.recovery {
            self.window = (self.window / 2).max(MIN_WINDOW);
            (self.threshold, self.recovery) = (self.window, self.turns);
        }
        (segment.sent, segment.turn, segment.tries) = (now, self.turns, segment.tries + 1);
        Some(Sending {
            sequence: self.base.wrapping_add(index as u16),
            data: &segment.data,
            is_resend: overdue.is_some(),
            is_answer: self.has_answered,
        })
    }

    pub(super) fn next_deadline(&self) -> Moment {
        let resend = self.resend_times().map(|(_, due)| due).min().unwrap_or(Moment::NEVER);
        let wanted = if self.has_room_for_more() { Moment(0) } else { resend };
        wanted.max(self.pacer.ready_at(self.pace()))
    }

    /// Tiny messages count for their bookkeeping too.
    fn weight(message: &[u8]) -> usize {
        message.len() + 32
    }

    fn unacknowledged(&self) -> impl Iterator<Item = (usize, &Segment)> {
        self.flight.iter().enumerate().filter(|(_, segment)| !segment.acknowledged)
    }

    fn resend_times(&self) -> impl Iterator<Item = (usize, Moment)> {
        let awaited = if self.has_answered { 0 } else { self.window };
        self.unacknowledged().take(awaited).map(|(index, segment)| {
            let first = self.round_trip.timeout_ms();
            let longest = if self.is_hasty { first.max(HASTY_BACK_OFF_MS) } else { u64::MAX };
            let timeout = back_off(first, segment.tries).min(longest);
            // One that a later sending has overtaken is lost, unless it was merely reordered.
            let overtaken = segment.turn < self.newest_acknowledged;
            (
                index,
                segment.sent
                    + if overtaken {
                        timeout.min(self.round_trip.ms() * 5 / 4 + 2)
                    } else {
                        timeout
                    },
            )
        })
    }

    fn has_room_for_more(&self) -> bool {
        (self.ping || !self.queue.is_empty())
            && self.flight.len() < self.max_flight
            && self.unacknowledged().count() < self.window
    }

    /// A window and a half for each round trip.
    fn pace(&self) -> Rate {
        Rate {
            per_second: (self.window as u64 * 1500 / self.round_trip.ms().max(1)).max(1) as u32,
            burst: BURST,
        }
    }

    fn cut_segment(&mut self, now: Moment) -> usize {
        const LONGEST_LENGTH: usize = 4;
        let mut data = Vec::with_capacity(self.backlog.min(MAX_SEGMENT));
        while let Some(message) =
            self.queue.front().filter(|_| data.len() + LONGEST_LENGTH < MAX_SEGMENT)
        {
            let start = self.offset.unwrap_or_else(|| {
                write_length(&mut data, message.len());
                0
            });
            let end = message.len().min(start + MAX_SEGMENT - data.len());
            data.extend_from_slice(&message[start..end]);
            self.offset = (end < message.len()).then_some(end);
            if self.offset.is_none() {
                self.backlog -= Self::weight(message);
                self.queue.pop_front();
            }
        }
        if self.flight.is_empty() {
            self.progress = now;
        }
        self.ping = false;
        self.flight.push_back(Segment { data, sent: now, turn: 0, tries: 0, acknowledged: false });
        self.flight.len() - 1
    }
}
