//! Notices when players cannot reach this server, which is then its own fault and not theirs.
//!
//! Each second it pings a few sessions. If most of those are silent, it pings all.

use std::collections::HashSet;
use std::net::IpAddr;

use metrics::gauge;
use wego_protocol::net::{Listener, Moment, PeerId};

use crate::metrics as names;

/// It takes this many sessions, and unless nobody at all is heard, this many silent addresses.
/// One person can open many sessions, but cannot silence those of others.
const MANY: usize = 20;
const SAMPLE: usize = 8;
const ANSWER_MS: u64 = 1000;
/// A client that is connected says something at least this often, except while it watches a round.
const QUIET_MS: u64 = 6000;

pub(super) struct Reach {
    state: State,
    next_look: Moment,
    /// It stays as it is once it has passed, so that only a real return gives players more time.
    cut_off_until: Moment,
    /// Moves the sample on.
    turn: usize,
    /// Since when nobody at all has been heard, if that began with being cut off.
    deserted_since: Option<Moment>,
}

enum State {
    /// These have been asked at this time.
    Sampling(Vec<PeerId>, Moment),
    /// All have been asked, since the sample was silent from this time.
    Suspicious(Moment),
    /// It ends at `cut_off_until`, or once `needed` addresses have been heard since `since`.
    CutOff { since: Moment, needed: usize },
}

/// An IPv6 address counts with its /48, which is what one household can be given.
fn source(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(ip) => IpAddr::V6((ip.to_bits() >> 80 << 80).into()),
        ip => ip,
    }
}

/// How many sources these sessions have, and how many of them have been heard since this time.
fn count_sources(listener: &Listener, peers: &[PeerId], since: Moment) -> (usize, usize) {
    let (mut all, mut heard) = (HashSet::new(), HashSet::new());
    for (peer, (from, at)) in peers.iter().filter_map(|it| Some((it, listener.last_heard(*it)?))) {
        // A gateway speaks for many people, so each session of an exempt network counts.
        let source = (source(from.ip()), listener.is_exempt(from.ip()).then_some(peer));
        all.insert(source);
        heard.extend((at >= since).then_some(source));
    }
    (all.len(), heard.len())
}

impl Reach {
    pub(super) fn new() -> Self {
        let state = State::Sampling(Vec::new(), Moment(0));
        Self {
            state,
            next_look: Moment(0),
            cut_off_until: Moment(0),
            turn: 0,
            deserted_since: None,
        }
    }

    /// In the past, unless players cannot reach this server.
    pub(super) fn cut_off_until(&self) -> Moment {
        self.cut_off_until
    }

    /// Unlike the wait of live rooms, this lasts for as long as nobody at all comes back.
    pub(super) fn is_unreached(&self, now: Moment) -> bool {
        self.deserted_since.is_some() || self.cut_off_until > now
    }

    pub(super) fn note_login(&mut self) {
        self.deserted_since = None;
    }

    pub(super) fn next_deadline(&self, sessions: usize) -> Moment {
        let is_calm = matches!(&self.state, State::Sampling(asked, _) if asked.is_empty());
        let may_be_back = self.deserted_since.is_some() && sessions > 0;
        if is_calm && sessions < MANY && !may_be_back { Moment::NEVER } else { self.next_look }
    }

    /// `peers` are the sessions that are logged in. `wait_ms` is how long players are waited for.
    pub(super) fn look(
        &mut self,
        now: Moment,
        listener: &mut Listener,
        peers: &[PeerId],
        wait_ms: u32,
    ) {
        self.next_look = now + ANSWER_MS;
        self.deserted_since.take_if(|since| count_sources(listener, peers, *since).1 > 0);
        match self.state {
            State::Sampling(ref asked, since) => {
                let is_silent =
                    |peer: &&PeerId| listener.last_heard(**peer).is_some_and(|(_, at)| at < since);
                if asked.iter().filter(is_silent).count() * 2 > SAMPLE {
                    peers.iter().for_each(|peer| listener.ping(*peer));
                    return self.state = State::Suspicious(since);
                }
            }
            State::Suspicious(since) => {
                let (all, heard) = count_sources(listener, peers, since);
                let are_most_silent = all - heard >= MANY && heard * 2 < all;
                if peers.len() >= MANY && (are_most_silent || heard == 0) {
                    let sessions = peers.len();
                    tracing::error!(
                        sessions,
                        heard,
                        "players cannot reach this server, so rooms wait for them"
                    );
                    gauge!(names::CUT_OFF).set(1);
                    let needed = if are_most_silent { all.div_ceil(2) } else { 1 };
                    self.cut_off_until = now + wait_ms.into();
                    self.deserted_since = (heard == 0).then_some(since);
                    return self.state = State::CutOff { since, needed };
                }
            }
            State::CutOff { since, needed } => {
                let recently = since.max(Moment(now - Moment(QUIET_MS)));
                if count_sources(listener, peers, recently).1 >= needed {
                    tracing::info!("players can reach this server again");
                    self.cut_off_until = Moment(0);
                } else if self.cut_off_until <= now {
                    tracing::warn!("the players have not come back, so rooms wait no longer");
                } else {
                    return;
                }
                gauge!(names::CUT_OFF).set(0);
            }
        }
        self.sample(now, listener, peers);
    }

    fn sample(&mut self, now: Moment, listener: &mut Listener, peers: &[PeerId]) {
        self.turn += 1;
        let step = peers.len() / SAMPLE;
        let picks = (0..SAMPLE).filter(|_| peers.len() >= MANY);
        let asked: Vec<_> =
            picks.map(|pick| peers[(self.turn + pick * step) % peers.len()]).collect();
        asked.iter().for_each(|peer| listener.ping(*peer));
        self.state = State::Sampling(asked, now);
    }
}
