//! Gaps: the time in which a player waits for something that the server owes him already.
//!
//! A timer, a queue, an opponent or a battle in the location ahead are lawful waits, and no gaps.

use std::net::SocketAddr;

use wego_client::protocol::net::Moment;
use wego_client::protocol::{Farewell, Seat};
use wego_client::{Notice, Request};

/// A client that has heard nothing for so long asks for a sign of life.
const KEEP_ALIVE_MS: u64 = 5000;
/// Every request has its short wait. Reports count the gaps that are at least this long.
pub(crate) const LONG_GAP_MS: u64 = 1000;

/// A gap that has ended, or whose bot has left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gap {
    pub(crate) since: Moment,
    pub(crate) ms: u64,
    /// How much of it was reported before a redirect showed that it goes on.
    pub(crate) reported_ms: u64,
}

/// What a server owes at once for a request.
#[derive(Clone, Copy)]
pub(crate) enum Owed {
    /// Only the acknowledgement, since what comes of the request can lawfully take long.
    Packet,
    Answer,
}

impl Owed {
    pub(crate) fn after(request: &Request) -> Self {
        match request {
            Request::EnterWorld | Request::Act(_) | Request::Resign => Self::Packet,
            _ => Self::Answer,
        }
    }
}

/// When the swarm last heard each server. One quiet bot could be seconds out about when it went.
#[derive(Default)]
pub(crate) struct Silences(Vec<Silence>);

struct Silence {
    server: SocketAddr,
    heard: Moment,
    /// When the server was last heard before its latest outage.
    began: Moment,
}

impl Silences {
    fn of(&mut self, server: SocketAddr) -> &mut Silence {
        let index = self.0.iter().position(|known| known.server == server).unwrap_or_else(|| {
            self.0.push(Silence { server, heard: Moment(0), began: Moment(0) });
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    /// A newcomer can find a restarted server before any other bot has missed it.
    fn log_in(&mut self, server: SocketAddr, now: Moment) {
        let silence = self.of(server);
        if now - silence.heard >= LONG_GAP_MS {
            silence.began = silence.heard;
        }
    }

    /// When the outage began that cost a bot his session. He last heard the server at `heard`.
    fn outage(&mut self, server: SocketAddr, heard: Moment) -> Moment {
        let silence = self.of(server);
        if silence.began < heard {
            silence.began = silence.heard;
        }
        silence.began
    }
}

/// Finds the gaps of one client, from its start to its end.
pub(crate) struct GapWatch {
    /// The server that it is logged in to.
    server: Option<SocketAddr>,
    /// Whether a server has told it where it is, in this session.
    placed: bool,
    /// A spectator is owed a round only some rounds after it was played.
    is_watching: bool,
    heard: Moment,
    has_packet: bool,
    /// A foretold phase begins with no packet, and puts the keep-alive off as one would.
    phase_began: Moment,
    /// When each of these was or will be due: any packet, an answer, and the end of the phase.
    packet_due: Moment,
    answer_due: Moment,
    phase_due: Moment,
    /// While travelling: when the location's clock read zero, going by the quickest news.
    location_clock: Option<i64>,
    /// The start of the gap that it is in.
    since: Moment,
    /// The gap that ended with its login, which goes on if it is only sent to another server.
    login: Option<Gap>,
    reported_ms: u64,
}

impl GapWatch {
    /// Waiting for the login is its first gap.
    pub(crate) fn new(now: Moment) -> Self {
        Self {
            server: None,
            placed: false,
            is_watching: false,
            heard: now,
            has_packet: false,
            phase_began: now,
            packet_due: Moment::NEVER,
            answer_due: Moment::NEVER,
            phase_due: Moment::NEVER,
            location_clock: None,
            since: now,
            login: None,
            reported_ms: 0,
        }
    }

    pub(crate) fn note_packet(&mut self) {
        self.has_packet = true;
    }

    pub(crate) fn expect(&mut self, now: Moment, owed: Owed) {
        let due = match owed {
            Owed::Packet => &mut self.packet_due,
            Owed::Answer => &mut self.answer_due,
        };
        *due = now.min(*due);
    }

    /// `server` is the one that the client is dialling.
    pub(crate) fn note_notice(
        &mut self,
        now: Moment,
        notice: &Notice,
        server: Option<SocketAddr>,
        silences: &mut Silences,
    ) {
        self.since = self.open_since(now);
        if let Notice::Joined { briefing, .. } = notice {
            self.is_watching = briefing.seat == Seat::NONE;
        }
        match notice {
            Notice::RoundPlayed { .. } | Notice::Phase { .. } if self.is_watching => {}
            Notice::Connected { .. } => {
                self.server = server;
                server.into_iter().for_each(|server| silences.log_in(server, now));
            }
            Notice::Disconnected { reason, .. } => {
                let unannounced = [Farewell::FORGOTTEN, Farewell::TIMED_OUT].contains(reason);
                let server = self.server.filter(|_| unannounced);
                self.lose_place(server.map_or(now, |server| silences.outage(server, self.heard)));
            }
            Notice::Redirected => self.follow_redirect(now),
            Notice::Idle => {
                self.login = self.open_gap(now).filter(|_| !self.placed);
                self.take_place();
            }
            Notice::Joined { .. } | Notice::Queued { .. } | Notice::Waiting(_) => {
                self.login = None;
                self.take_place();
            }
            Notice::Scene { fight, .. } => {
                self.take_place();
                self.location_clock = fight.is_none().then_some(i64::MAX);
            }
            Notice::Phase { deadline, .. } => (self.phase_began, self.phase_due) = (now, *deadline),
            Notice::PlanStands { .. }
            | Notice::Refused { .. }
            | Notice::Matches { .. }
            | Notice::Battles(_) => self.answer_due = Moment::NEVER,
            Notice::RoundPlayed { locked, .. } => {
                self.since = self.since.min(*locked);
                (self.answer_due, self.phase_due) = (Moment::NEVER, Moment::NEVER);
            }
            Notice::Passed { story, knowledge, .. } => {
                let own = knowledge.squad().next().map(|seen| seen.id);
                let events = story.events.iter().filter(|event| event.soldier == own);
                let times = events.filter(|_| own.is_some()).map(|event| i64::from(event.ms.0));
                self.note_travel(now, times);
            }
            _ => {}
        }
    }

    /// Call it after the notices that have come. It returns a gap that they have ended.
    pub(crate) fn settle(&mut self, now: Moment, silences: &mut Silences) -> Option<Gap> {
        self.since = self.open_since(now);
        // The packet which says that the session is forgotten is no sign of life, so this comes last.
        if let Some(server) = self.server.filter(|_| self.has_packet) {
            (self.heard, self.packet_due) = (now, Moment::NEVER);
            silences.of(server).heard = now;
        }
        self.has_packet = false;
        let ended = self.open_gap(now).filter(|_| self.placed && self.due() >= now)?;
        (self.since, self.reported_ms) = (Moment::NEVER, 0);
        Some(ended)
    }

    /// The gap that it is in, as long as it has been so far.
    pub(crate) fn open_gap(&self, now: Moment) -> Option<Gap> {
        let since = self.open_since(now);
        (since <= now).then(|| Gap { since, ms: now - since, reported_ms: self.reported_ms })
    }

    fn open_since(&self, now: Moment) -> Moment {
        if self.due() < now { self.since.min(self.due()) } else { self.since }
    }

    fn due(&self) -> Moment {
        let sign_of_life = self.packet_due.min(self.heard.max(self.phase_began) + KEEP_ALIVE_MS);
        if self.placed {
            sign_of_life.min(self.answer_due).min(self.phase_due)
        } else {
            Moment::NEVER
        }
    }

    fn take_place(&mut self) {
        (self.placed, self.location_clock) = (true, None);
        (self.answer_due, self.phase_due) = (Moment::NEVER, Moment::NEVER);
    }

    fn lose_place(&mut self, when: Moment) {
        (self.server, self.placed, self.login) = (None, false, None);
        self.since = self.since.min(when);
    }

    fn follow_redirect(&mut self, now: Moment) {
        let settled = self.login.filter(|login| login.since != self.since);
        let earlier_ms = settled.map_or(0, |login| login.ms);
        self.reported_ms = self.reported_ms.max(earlier_ms);
        self.lose_place(Moment(self.since.min(now).0.saturating_sub(earlier_ms)));
    }

    /// A traveller waits from when a thing happens to him until he is told of it.
    fn note_travel(&mut self, now: Moment, times: impl Iterator<Item = i64> + Clone) {
        if let Some(zero) = &mut self.location_clock
            && let Some((first, last)) = times.clone().min().zip(times.max())
        {
            *zero = (*zero).min(now.0 as i64 - last);
            self.since = self.since.min(Moment((*zero + first).max(0) as u64));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lengths of the gaps that end, each with the part that was reported before.
    fn gaps(notices: &[(u64, Notice)]) -> Vec<(u64, u64)> {
        let (mut watch, mut silences) = (GapWatch::new(Moment(0)), Silences::default());
        let ended = notices.iter().filter_map(|(ms, notice)| {
            watch.note_notice(Moment(*ms), notice, None, &mut silences);
            watch.settle(Moment(*ms), &mut silences)
        });
        ended.map(|gap| (gap.ms, gap.reported_ms)).collect()
    }

    #[test]
    fn a_player_who_is_sent_from_server_to_server_has_one_gap() {
        let notices = [(700, Notice::Idle), (900, Notice::Redirected), (1500, Notice::Idle)];
        assert_eq!(gaps(&notices), [(700, 0), (1300, 700)]);
    }

    #[test]
    fn an_outage_begins_when_any_bot_last_heard_the_server() {
        let (mut silences, server) = (Silences::default(), ([127, 0, 0, 1], 1).into());
        silences.of(server).heard = Moment(4000);
        assert_eq!(silences.outage(server, Moment(100)), Moment(4000));
        // Those who notice later find the server heard again.
        silences.of(server).heard = Moment(9000);
        assert_eq!(silences.outage(server, Moment(3000)), Moment(4000));
        silences.log_in(server, Moment(20_000));
        silences.of(server).heard = Moment(20_000);
        assert_eq!(silences.outage(server, Moment(8000)), Moment(9000));
    }
}
