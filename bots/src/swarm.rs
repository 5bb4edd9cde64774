//! What a swarm is to do.

use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wego_client::ServerNames;

use crate::tickets::Tickets;

pub(crate) const MAX_PLAYERS: u32 = 100_000;

/// What a swarm is to do. [`run`](crate::run) does it.
///
/// ```
/// use std::time::Duration;
/// use wego_bots::Swarm;
///
/// # let silent = std::net::UdpSocket::bind("127.0.0.1:0")?;
/// # let server = silent.local_addr()?;
/// let mut swarm = Swarm::new(server, 100, Duration::ZERO);
/// swarm.mode = "duel".into();
/// // With no time to play it starts no bot, and a swarm that never played does not pass.
/// let report = wego_bots::run(&swarm)?;
/// assert!(!report.passed() && report.battles_finished == 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Swarm {
    /// Bots are spread over them, and turn to the next when theirs fails.
    pub servers: Vec<SocketAddr>,
    /// The names that those addresses were found by. They are looked up again while bots dial.
    pub names: ServerNames,
    /// Bots at the peak.
    pub players: u32,
    /// How long new battles are started for.
    pub duration: Duration,
    /// Whether running battles are then played to their end. If not, bots resign.
    pub finish: bool,
    /// Empty for the server's default.
    pub mode: String,
    /// Without a script's mix: whether bots loot and fight in the world rather than in arenas.
    pub world: bool,
    /// A bot takes from half of this to all of it over a plan.
    pub think: Duration,
    /// What the bots' choices and the loss follow from.
    pub seed: u64,
    /// The share of datagrams that is lost each way, from 0 to 1.
    pub loss: f64,
    /// Added each way.
    pub latency: Duration,
    /// How many threads play. With 0 there is one for each core, if each then has 250 bots or more.
    pub threads: u32,
    /// They are stretched to `players` and `duration`. With none, all players come at once.
    pub(crate) legs: Vec<Leg>,
    /// The script's name, for reports.
    pub(crate) script: Option<String>,
    pub(crate) mix: Vec<Role>,
    pub(crate) thresholds: Thresholds,
    pub(crate) tickets: Option<Tickets>,
    /// With one, the bots play as browsers do, and `servers` is where it listens.
    pub(crate) gateway: Option<String>,
}

/// A stretch of time in which the number of players goes evenly from one level to another.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub(crate) from: u32,
    pub(crate) to: u32,
    pub(crate) time: Duration,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Behaviour {
    Fighter,
    Traveller,
    Looter,
    Idler,
    Dropper,
    Cheater,
    Correspondent,
    Spectator,
}

/// One part of the mix.
#[derive(Clone)]
pub(crate) struct Role {
    pub(crate) behaviour: Behaviour,
    pub(crate) weight: u32,
    /// In place of the swarm's.
    pub(crate) mode: Option<String>,
    pub(crate) think: Option<Duration>,
    /// After half of this to all of it, a bot makes way for a new one.
    pub(crate) stay: Option<Duration>,
    /// A dropper or a correspondent is gone for half of this to all of it.
    pub(crate) away: Duration,
    /// How many a correspondent plays at once.
    pub(crate) matches: usize,
    /// For each round in turn, and then from the start again. With none it uses the tactics.
    pub(crate) orders: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Thresholds {
    pub(crate) result_p99_ms: Option<u64>,
    pub(crate) plan_p99_ms: Option<u64>,
    pub(crate) max_errors: u64,
    pub(crate) max_desyncs: u64,
    pub(crate) max_reconnects: Option<u64>,
    pub(crate) min_rounds: Option<u64>,
    pub(crate) min_battles: Option<u64>,
    pub(crate) max_gap_ms: Option<u64>,
    pub(crate) min_players: Option<u64>,
    pub(crate) min_arrivals: Option<u64>,
    pub(crate) min_loots: Option<u64>,
    pub(crate) min_watched: Option<u64>,
}

impl Thresholds {
    /// Those of two swarms together, or `None` if they disagree. A threshold that earlier versions
    /// lack holds if either swarm has it.
    pub(crate) fn merge(&self, other: &Self) -> Option<Self> {
        let filled = |own: &Self, from: &Self| Self {
            max_gap_ms: own.max_gap_ms.or(from.max_gap_ms),
            // A search for capacity sets it anew for each run.
            min_players: own.min_players.max(from.min_players),
            min_arrivals: own.min_arrivals.or(from.min_arrivals),
            min_loots: own.min_loots.or(from.min_loots),
            min_watched: own.min_watched.or(from.min_watched),
            ..own.clone()
        };
        Some(filled(self, other)).filter(|merged| *merged == filled(other, self))
    }
}

impl Behaviour {
    pub(crate) fn is_in_world(self) -> bool {
        matches!(self, Self::Traveller | Self::Looter)
    }
}

impl Role {
    pub(crate) fn new(behaviour: Behaviour) -> Self {
        let (mode, think, stay, orders) = Default::default();
        Self {
            behaviour,
            weight: 1,
            mode,
            think,
            stay,
            away: Duration::from_secs(5),
            matches: 3,
            orders,
        }
    }
}

impl Swarm {
    /// A swarm whose bots all come at once, and fight in the server's default mode.
    pub fn new(server: SocketAddr, players: u32, duration: Duration) -> Self {
        let (mode, latency, legs, script, mix, thresholds, tickets) = Default::default();
        let (servers, think) = (vec![server], Duration::from_millis(250));
        Self {
            servers,
            names: ServerNames::default(),
            players,
            duration,
            finish: true,
            mode,
            world: false,
            think,
            seed: 1,
            loss: 0.0,
            latency,
            threads: 0,
            legs,
            script,
            mix,
            thresholds,
            tickets,
            gateway: None,
        }
    }

    /// Where the servers are now, in the order in which the bot with this number tries them.
    pub(crate) fn addresses_for(&self, number: u32) -> Vec<SocketAddr> {
        let mut servers = self.servers.clone();
        servers.rotate_left(number as usize % self.servers.len());
        self.names.addresses(&servers)
    }

    pub(crate) fn roles(&self) -> Vec<Role> {
        let plain = if self.world { Behaviour::Looter } else { Behaviour::Fighter };
        if self.mix.is_empty() { vec![Role::new(plain)] } else { self.mix.clone() }
    }

    /// A swarm that never gets to play must not pass.
    pub(crate) fn thresholds(&self) -> Thresholds {
        let mut thresholds = self.thresholds.clone();
        let fights = |role: &Role| {
            !role.behaviour.is_in_world()
                && !matches!(role.behaviour, Behaviour::Idler | Behaviour::Spectator)
        };
        if self.roles().iter().any(fights) {
            let least =
                if self.finish { &mut thresholds.min_battles } else { &mut thresholds.min_rounds };
            least.get_or_insert(1);
        }
        if self.roles().iter().any(|role| role.behaviour.is_in_world()) {
            thresholds.min_arrivals.get_or_insert(1);
        }
        if self.roles().iter().any(|role| role.behaviour == Behaviour::Spectator) {
            thresholds.min_watched.get_or_insert(1);
        }
        thresholds
    }

    pub(crate) fn wanted_at(&self, elapsed: Duration) -> u32 {
        if elapsed >= self.duration {
            return 0;
        }
        let Some(peak) = self.legs.iter().map(|leg| leg.to).max() else { return self.players };
        let written: f64 = self.legs.iter().map(|leg| leg.time.as_secs_f64()).sum();
        let mut at = elapsed.as_secs_f64() / self.duration.as_secs_f64() * written;
        for Leg { from, to, time } in &self.legs {
            if at < time.as_secs_f64() {
                let level = f64::from(*from)
                    + (f64::from(*to) - f64::from(*from)) * at / time.as_secs_f64();
                return (level * f64::from(self.players) / f64::from(peak)).ceil() as u32;
            }
            at -= time.as_secs_f64();
        }
        0
    }
}

/// The role of each bot by its number, such that the first few of them already have the mix.
pub(crate) fn role_of(roles: &[Role], number: u32) -> &Role {
    const GOLDEN: u32 = 0x9e37_79b9;
    let total: u64 = roles.iter().map(|role| u64::from(role.weight)).sum();
    let (lot, mut sum) = ((u64::from(number.wrapping_mul(GOLDEN)) * total) >> 32, 0);
    let reaches = |role: &&Role| {
        sum += u64::from(role.weight);
        sum > lot
    };
    roles.iter().find(reaches).unwrap_or(&roles[0])
}
