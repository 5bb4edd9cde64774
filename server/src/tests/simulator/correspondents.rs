//! Players by mail, who look in a few times a day and remember what they were promised.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;

use wego_client::{Notice, Player, Request};
use wego_protocol::net::{Entropy, Moment, Path};
use wego_protocol::{BattleId, Order, Phase, Plan, Queue, Reason, Seat};

use crate::tests::Stage;
use crate::tests::network::{Flight, Network};

const HOUR_MS: u64 = 3_600_000;
const MATCHES: usize = 3;
/// He gives a visit up after this long.
const PATIENCE_MS: u64 = 120_000;

/// What he knows of one match.
#[derive(Default)]
pub(super) struct Memory {
    pub(super) seat: Seat,
    /// By round: the plan that he was told stands. One that he sent in its place may stand instead.
    pub(super) plans: BTreeMap<u32, Vec<Plan>>,
    pub(super) rounds_seen: BTreeSet<u32>,
    pub(super) has_seen_end: bool,
}

pub(super) struct Correspondent {
    number: u8,
    servers: Vec<SocketAddr>,
    dice: Entropy,
    path: Path,
    visit: Option<Visit>,
    next_visit: Moment,
    pub(super) wants_more: bool,
    pub(super) account: String,
    pub(super) matches: BTreeMap<BattleId, Memory>,
    /// How often he has asked for a match, and the entries that he was told of.
    pub(super) requests: usize,
    pub(super) entries: BTreeSet<BattleId>,
}

struct Visit {
    player: Player,
    ends: Moment,
    to_open: Vec<BattleId>,
    /// The match that his notices are about.
    shown: Option<BattleId>,
    /// How many matches and entries he has.
    running: usize,
    has_begun: bool,
    has_mail: bool,
}

impl Correspondent {
    pub(super) fn new(
        now: Moment,
        number: u8,
        servers: Vec<SocketAddr>,
        mut dice: Entropy,
    ) -> Self {
        let (account, matches, requests, entries) = Default::default();
        let path = Path { remote: ([192, 0, 2, number], 1).into(), local: None };
        let next_visit = now + dice.below(HOUR_MS);
        Self {
            number,
            servers,
            dice,
            path,
            visit: None,
            next_visit,
            wants_more: true,
            account,
            matches,
            requests,
            entries,
        }
    }

    pub(super) fn is_here(&self) -> bool {
        self.visit.is_some()
    }

    /// So that players also meet, on whichever servers they come to.
    pub(super) fn come_along(&mut self, now: Moment) {
        if self.next_visit - now < 3 * HOUR_MS {
            self.next_visit = self.next_visit.min(now + self.dice.below(300));
        }
    }

    pub(super) fn next_deadline(&self) -> Moment {
        match &self.visit {
            None => self.next_visit,
            Some(visit) if visit.has_mail => Moment(0),
            Some(visit) => visit.player.next_deadline().min(visit.ends),
        }
    }

    pub(super) fn receive(&mut self, now: Moment, flight: &Flight) {
        if let Some(visit) = self.visit.as_mut().filter(|_| flight.path == self.path) {
            visit.player.receive(now, &flight.packet);
            visit.has_mail = true;
        }
    }

    pub(super) fn step(&mut self, now: Moment, network: &mut Network) {
        let mut visit = self.visit.take().unwrap_or_else(|| self.begin_visit(now));
        while let Some(notice) = visit.player.next_notice() {
            if let Notice::Joined { briefing, .. } = &notice {
                visit.shown = Some(briefing.battle);
                self.matches.entry(briefing.battle).or_default().seat = briefing.seat;
            }
            self.hear(notice, &mut visit);
        }
        let session = visit.player.session();
        let packets = visit.player.flush(now);
        if visit.player.session() != session {
            self.turn_to(visit.player.server());
        }
        packets.iter().for_each(|packet| network.send(now, true, self.path, packet));
        visit.has_mail = false;
        if visit.player.is_closed() || visit.ends <= now {
            // Now and then he is away for days.
            let hours = if self.dice.below(25) == 0 { 100 } else { 16 };
            self.next_visit = now + self.dice.below(hours * HOUR_MS);
        } else {
            self.visit = Some(visit);
        }
    }

    fn begin_visit(&mut self, now: Moment) -> Visit {
        self.servers.rotate_left(1);
        let player = Player::new(now, Stage::guest(&format!("p{}", self.number)), self.dice.fork());
        self.turn_to(self.servers.first().copied());
        let (player, ends) = (player.with_servers(now, self.servers.clone()), now + PATIENCE_MS);
        Visit {
            player,
            ends,
            to_open: Vec::new(),
            shown: None,
            running: 0,
            has_begun: false,
            has_mail: false,
        }
    }

    fn turn_to(&mut self, server: Option<SocketAddr>) {
        self.path.remote.set_port(self.path.remote.port() % 60_000 + 1);
        self.path.local = server.map(|server| server.ip());
    }

    fn hear(&mut self, notice: Notice, visit: &mut Visit) {
        // The player can be ahead of the notice.
        let battle =
            visit.player.battle().filter(|it| Some(it.briefing().battle) == visit.shown).cloned();
        let mut memory = visit.shown.and_then(|shown| self.matches.get_mut(&shown));
        if let Notice::Recap { round, .. } | Notice::RoundPlayed { round, .. } = &notice {
            memory.iter_mut().for_each(|memory| memory.rounds_seen.extend([*round]));
        }
        let is_done = match (notice, battle.as_ref().zip(memory)) {
            (Notice::Connected { account, .. }, _) => {
                self.account = account;
                false
            }
            (Notice::Matches { matches, entries, .. }, _) if !visit.has_begun => {
                visit.running =
                    entries.len() + matches.iter().filter(|it| it.deadline.is_some()).count();
                visit.to_open = matches
                    .iter()
                    .filter(|it| it.your_turn || it.deadline.is_none())
                    .map(|it| it.battle)
                    .collect();
                false
            }
            (Notice::Idle, _) => !std::mem::replace(&mut visit.has_begun, true),
            (Notice::Queued { entry, .. }, _) => self.entries.insert(entry.unwrap()),
            (
                Notice::Phase { phase: Phase::PLANNING, round, knowledge, plan, .. },
                Some((battle, memory)),
            ) if round == battle.round() => {
                let promised = memory.plans.get_mut(&round);
                assert!(
                    promised.iter().all(|plans| plan.as_ref().is_some_and(|it| plans.contains(it))),
                    "a plan is lost"
                );
                let facings = knowledge.terrain().grid().facings();
                let mut turn = || Order::Turn {
                    facing: facings[self.dice.below(facings.len() as u64) as usize],
                };
                let queue = |it: &wego_protocol::SeenSoldier| Queue {
                    soldier: it.id,
                    orders: vec![turn(), turn()],
                };
                let plan = Plan { queues: knowledge.squad().map(queue).collect() };
                promised.into_iter().for_each(|plans| plans.push(plan.clone()));
                let request = match self.dice.below(30) {
                    0 => Request::Resign,
                    roll => Request::Plan { round, plan, ready: roll > 6 },
                };
                visit.player.send(request).ok();
                false
            }
            (Notice::PlanStands { round, .. }, Some((battle, memory)))
                if round == battle.round() =>
            {
                let earlier = memory.plans.entry(round).or_default();
                earlier.extend(battle.plan().cloned());
                true
            }
            (Notice::PlanStands { .. }, _) => true,
            (Notice::Ended { battle, seed_matches, .. }, _) => {
                assert!(seed_matches);
                self.matches.entry(battle).and_modify(|memory| memory.has_seen_end = true);
                true
            }
            (Notice::Refused { refusal, .. }, _) => {
                let may_be = [
                    Reason::BUSY,
                    Reason::WRONG_ROUND,
                    Reason::NOT_PLANNING,
                    Reason::UNKNOWN_BATTLE,
                    Reason::NOT_SEATED,
                ];
                assert!(may_be.contains(&refusal.reason), "{refusal}");
                false
            }
            _ => false,
        };
        if is_done {
            self.go_on(visit);
        }
    }

    fn go_on(&mut self, visit: &mut Visit) {
        if let Some(battle) = visit.to_open.pop() {
            visit.player.send(Request::OpenMatch(battle)).ok();
        } else if visit.running < MATCHES && self.wants_more {
            visit.running += 1;
            self.requests += usize::from(visit.player.send(Request::quick_match("mail")).is_ok());
        } else {
            visit.player.close();
        }
    }
}
