//! Running battles. Rooms do no I/O: commands and the time go in, and outputs come out.

mod arena;
mod chair;
mod counts;
mod last_result;
mod recovery;
mod shard;
mod site;

pub(crate) use recovery::{describe, recover, reopen};
pub(crate) use shard::Shard;
pub(crate) use site::{Arrival, Way};

use std::sync::Arc;
use std::time::Instant;

use wego_protocol::net::{Moment, PeerId, Rate};
use wego_protocol::{
    BattleId, ClientMessage, Ending, Outcome, PlayerInfo, Reason, Refusal, Seat, ServerMessage,
};
use wego_sim::Seed;

use crate::config::{Config, Mode, RoundTimes, Settings, Squad};
use crate::replay::Recorder;
use crate::store::{Commit, Job};

const REPLAY_PART_BYTES: usize = 256 << 10;
const ABORTED: Outcome = Outcome { ending: Ending::ABORTED, winner: None };

/// A room as its worker sees it: an arena, or a location.
trait Tenant: Send {
    fn obey(&mut self, now: Moment, command: Command);
    /// Does what is due. It plays at most one round, so that no room can hold up the others.
    fn advance(&mut self, now: Moment);
    fn next_deadline(&self) -> Moment;
    /// After an outage.
    fn reopen(&mut self, now: Moment);
    /// After a panic in any of the above.
    fn recover(&mut self, now: Moment);
    fn outputs(&mut self) -> &mut Vec<Output>;
}

/// What the lobby tells a room.
pub(crate) enum Command {
    Open(Box<Opening>),
    /// The player is back on this session, or is gone with `None`.
    Connect(Seat, Option<PeerId>),
    Leave(Seat),
    Message(Seat, ClientMessage),
    Resume(Box<arena::StoredArena>),
    OpenSite(Box<site::SiteStart>),
    /// Asks the store for a traveller's character.
    Fetch(Box<Arrival>),
    /// Passes through the room's worker, so that it follows what the room has committed.
    Job(Job),
    /// For a location: the configuration has been reloaded.
    Reconfigure(Arc<Config>),
    /// For a location: commits the steps that could otherwise wait.
    Save,
    /// For a location: commits, and gives itself up to another server. Unless `at_once`, only if it
    /// has no battle.
    HandOver {
        at_once: bool,
    },
    /// Another server has the room, so nothing more of it counts.
    Abandon,
    /// For a location, about an account.
    World(Arc<str>, Errand),
    #[cfg(test)]
    Panic,
}

pub(crate) enum Errand {
    Arrive(Box<Arrival>),
    /// He is back on this session, or has logged out with `None`.
    Connect(Option<PeerId>),
    Message(PeerId, ClientMessage),
    /// Lets him go for a moment, as soon as there is no battle, so that his parcels can reach him.
    Recall,
}

pub(crate) struct Opening {
    pub(crate) mode: Arc<Mode>,
    /// Its round times and limits are taken from this.
    pub(crate) config: Arc<Config>,
    pub(crate) seed: Seed,
    /// Picks the map and who starts where.
    pub(crate) lot: u64,
    /// In the order of their seats, from 0.
    pub(crate) entrants: Vec<Entrant>,
}

pub(crate) struct Entrant {
    pub(crate) info: PlayerInfo,
    /// Empty for the computer.
    pub(crate) account: Arc<str>,
    pub(crate) squad: Arc<Squad>,
    pub(crate) peer: Option<PeerId>,
}

/// Nothing of a batch is sent before its commits and replays are saved.
pub(crate) enum Output {
    Send(PeerId, Arc<[u8]>),
    Commit(Box<Commit>),
    Replay(BattleId, Arc<[u8]>),
    /// The store turns it into a `Replay`, and the `Send`s of it.
    Finale(Box<Finale>),
    /// The store fills in the character.
    Fetched(Box<Arrival>),
    /// `None` once it has run.
    Job(Option<Job>),
    /// Follows the results of a round whose planning ended at this time.
    Played(Instant),
    /// A location has let a player go, or has turned him away for this reason.
    Released(Box<Arrival>, Option<Reason>),
    Closed,
    /// It has been handed over, or taken over. Its players must find it anew.
    Gone,
}

/// The end of a battle. A room keeps none of its replay in memory but for the last lines.
#[derive(Clone)]
pub(crate) struct Finale {
    battle: BattleId,
    outcome: Outcome,
    seed: Seed,
    /// What follows the room's log.
    tail: Vec<u8>,
    /// Who is to be told.
    peers: Vec<PeerId>,
}

/// Commands and outputs travel with the battle that they concern.
pub(crate) type Commands = Vec<(BattleId, Command)>;
pub(crate) type Outputs = Vec<(BattleId, Output)>;

#[derive(Clone, Copy)]
pub(crate) struct RoomSettings {
    pub(crate) times: RoundTimes,
    pub(crate) search_nodes: Rate,
    /// How long a client can take to notice that its server has restarted, and to come back.
    return_ms: u32,
    /// Milliseconds since 1970 when the steady clock read zero. Corpses and RED marks go by it.
    date_at_zero: u64,
    /// What the world's timers are divided by.
    speed: u32,
}

impl RoomSettings {
    pub(crate) fn of(settings: &Settings, date_at_zero: u64) -> Self {
        Self {
            times: settings.round,
            search_nodes: settings.limits.search_nodes,
            return_ms: settings.net.timeout_ms,
            date_at_zero,
            speed: settings.speed(),
        }
    }

    fn under(self, config: &Config) -> Self {
        Self::of(&config.settings, self.date_at_zero)
    }

    /// The deadline that gives everyone a whole planning phase once he is back.
    fn after_outage(&self, now: Moment) -> Moment {
        now + self.return_ms.into() + self.times.planning_ms.into()
    }
}

/// The reply to a refused message, counted as it is made.
pub(crate) fn refusal(request: Result<&ClientMessage, u8>, refusal: Refusal) -> ServerMessage {
    metrics::counter!(crate::metrics::REFUSALS, "reason" => refusal.reason.label()).increment(1);
    let serial = match request {
        Ok(ClientMessage::Plan { serial, .. }) => *serial,
        _ => 0,
    };
    ServerMessage::Refused {
        request: request.map_or_else(|kind| kind, ClientMessage::kind),
        serial,
        refusal,
    }
}

impl Finale {
    fn new(battle: BattleId, recorder: &mut Recorder, outcome: Outcome, seed: Seed) -> Self {
        Self { battle, outcome, seed, tail: recorder.finish(outcome), peers: Vec::new() }
    }

    fn for_peers(&self, peers: impl IntoIterator<Item = PeerId>) -> Output {
        Output::Finale(Box::new(Self { peers: peers.into_iter().collect(), ..self.clone() }))
    }

    /// `log` is all that its room has committed of the battle.
    pub(crate) fn unfold(&self, mut log: Vec<u8>) -> Vec<Output> {
        log.extend_from_slice(&self.tail);
        let count = log.len().div_ceil(REPLAY_PART_BYTES);
        let parts = (1..).zip(log.chunks(REPLAY_PART_BYTES)).map(|(number, part)| {
            ServerMessage::ReplayPart { last: number == count, bytes: part.to_vec() }
        });
        let messages = [ServerMessage::Ended { outcome: self.outcome, seed: self.seed.0 }]
            .into_iter()
            .chain(parts);
        let messages: Vec<Arc<[u8]>> = messages.map(|message| message.encode().into()).collect();
        let sends = self
            .peers
            .iter()
            .flat_map(|peer| messages.iter().map(|message| Output::Send(*peer, message.clone())));
        [Output::Replay(self.battle, log.into())].into_iter().chain(sends).collect()
    }
}

impl Output {
    /// Whether it has to go by the store's thread.
    pub(crate) fn needs_store(&self) -> bool {
        matches!(
            self,
            Self::Commit(_) | Self::Replay(..) | Self::Finale(_) | Self::Fetched(_) | Self::Job(_)
        )
    }
}
