//! Drives many bots over a few sockets, on one thread.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use mio::{Events, Poll, Token};
use wego_client::protocol::net::{Clock, Conditions, Entropy, Link, Moment, SessionId, Timers};

use crate::Report;
use crate::bot::Bot;
use crate::report::Tally;

/// Each socket costs laminar 1.5 MB. There are at least two, so that a bot can change its port.
const BOTS_PER_SOCKET: u32 = 256;
/// Bots join at this rate, which a server on default settings takes from one address.
const JOINS_PER_SECOND: u64 = 500;
/// Bots that act between two looks at the sockets, so that planning does not add to latency.
const BOTS_PER_TURN: usize = 8;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Swarm {
    pub server: SocketAddr,
    pub players: u32,
    /// How long new battles are started for. Running ones are then played to their end.
    pub duration: Duration,
    /// Empty for the server's default.
    pub mode: String,
    /// Whether bots roam the world rather than queue for arenas.
    pub world: bool,
    /// A bot takes from half of this to all of it over a plan.
    pub think: Duration,
    pub seed: u64,
    /// These two apply each way.
    pub loss: f64,
    pub latency: Duration,
}

impl Swarm {
    pub fn new(server: SocketAddr, players: u32, duration: Duration) -> Self {
        let think = Duration::from_millis(250);
        Self {
            server,
            players,
            duration,
            mode: String::new(),
            world: false,
            think,
            seed: 1,
            loss: 0.0,
            latency: Duration::ZERO,
        }
    }
}

/// Plays until every bot is done. It fails only if a socket cannot be opened.
pub fn run(swarm: &Swarm) -> io::Result<Report> {
    let (mut poll, mut events) = (Poll::new()?, Events::with_capacity(64));
    let mut choices = Entropy::seeded(swarm.seed);
    let connect = |index: u32| {
        let mut conditions = Conditions::default();
        (conditions.loss, conditions.latency, conditions.seed) =
            (swarm.loss, swarm.latency, choices.word());
        Link::connect(swarm.server, conditions, poll.registry(), Token(index as usize))
    };
    let links = (0..swarm.players.div_ceil(BOTS_PER_SOCKET).max(2))
        .map(connect)
        .collect::<Result<_, _>>()?;
    let (bots, sessions, timers) = Default::default();
    let mut driver = Driver {
        swarm,
        clock: Clock::start(),
        links,
        bots,
        sessions,
        timers,
        tally: Tally::new(swarm.players),
    };
    for number in 0..swarm.players {
        driver.timers.set(number, Moment(u64::from(number) * 1000 / JOINS_PER_SECOND));
    }
    while driver.timers.next_deadline() != Moment::NEVER {
        let waits = driver.links.iter().filter_map(Link::timeout);
        let timeout = waits.chain(driver.clock.until(driver.timers.next_deadline())).min();
        // A signal only ends the wait early.
        poll.poll(&mut events, timeout).ok();
        driver.turn(&mut choices);
    }
    Ok(driver.tally.finish(swarm.world))
}

struct Driver<'a> {
    swarm: &'a Swarm,
    clock: Clock,
    links: Vec<Link>,
    /// Each bot that has joined, and the link that it uses.
    bots: Vec<(Bot, usize)>,
    sessions: HashMap<SessionId, u32>,
    timers: Timers<u32>,
    tally: Tally,
}

impl Driver<'_> {
    fn turn(&mut self, choices: &mut Entropy) {
        let (now, mut addressed) = (self.clock.now(), Vec::new());
        for link in &mut self.links {
            link.poll(|packet| {
                if let Some(&number) =
                    SessionId::of(packet).and_then(|session| self.sessions.get(&session))
                {
                    self.bots[number as usize].0.player.receive(now, packet);
                    addressed.push(number);
                }
            });
        }
        addressed.dedup();
        addressed.into_iter().for_each(|number| self.serve(number));
        for _ in 0..BOTS_PER_TURN {
            let Some(number) = self.timers.pop_due(now) else { break };
            if number as usize == self.bots.len() {
                let bot = Bot::new(
                    now,
                    number,
                    choices.fork(),
                    Moment(self.swarm.duration.as_millis() as u64),
                );
                self.sessions.insert(bot.player.session(), number);
                self.bots.push((bot, number as usize % self.links.len()));
            }
            self.serve(number);
        }
    }

    fn serve(&mut self, number: u32) {
        let (bot, link) = &mut self.bots[number as usize];
        bot.act(self.clock.now(), self.swarm, &mut self.tally);
        let (session, now) = (bot.player.session(), self.clock.now());
        let packets = bot.player.flush(now);
        if bot.player.session() != session {
            self.sessions.remove(&session);
            self.sessions.insert(bot.player.session(), number);
            *link = (*link + 1) % self.links.len();
        }
        packets.into_iter().for_each(|packet| self.links[*link].send(packet));
        self.timers.set(number, bot.next_deadline());
    }
}
