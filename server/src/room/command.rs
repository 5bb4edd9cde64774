//! What the hub tells rooms.

use std::sync::Arc;

use wego_content::game::{Mode, Squad};
use wego_content::maps::BattleMap;
use wego_protocol::net::{Moment, PeerId};
use wego_protocol::{BattleId, ClientMessage, PlayerInfo, Seat, Strength, Team};
use wego_sim::Seed;

use super::arena::{NewMail, Origin, StoredArena};
use super::location::{Arrival, StoredLocation};
use super::{Lane, MailClock, Output};
use crate::settings::Config;

/// Each with the id of its room.
pub(crate) type Commands = Vec<(BattleId, Command)>;

pub(crate) enum Command {
    OpenArena(Box<NewArena>),
    ResumeArena(Box<StoredArena>),
    OpenLocation(Box<StoredLocation>),
    /// Another server has the room, so it is dropped without a commit.
    Abandon,

    /// It only passes through a worker, so that it reaches the store after the room's commits.
    Forward(Output),

    // These two come from the room's own worker.
    /// Its deadline has come.
    Wake,
    AfterOutage {
        cut_off_until: Moment,
    },

    // For an arena, whose players are known by seat.
    /// The player is back on this session, or is gone with `None`.
    Connect(Seat, Option<PeerId>),
    Leave(Seat),
    /// The host has put him out. `Leave` follows.
    Expel(Seat),
    Message(Seat, PeerId, ClientMessage),
    /// The host calls the match off.
    Cancel,
    /// This session wants a side's view, or with `None` the whole field.
    Watch(PeerId, Option<Team>),
    /// What it asked of the store.
    Log(Vec<u8>),

    // For a match by mail.
    /// He has opened it. If he is only reconnecting, `round` is the one that he was planning.
    Visit {
        seat: Seat,
        peer: PeerId,
        round: Option<u32>,
    },
    MailClock(MailClock),
    /// Nobody has it open, so it commits and is dropped.
    Sleep,

    // For a location, whose players are known by account.
    Traveller(Arc<str>, TravellerCommand),
    /// The configuration has been reloaded.
    Reconfigure(Arc<Config>),
    /// Commits the steps that could otherwise wait.
    Save,
    /// Commits, and gives the location up to another server. Unless `at_once`, only if it has no
    /// battle.
    HandOver {
        at_once: bool,
    },
    /// It has been taken out of the world. Its battle is called off, and everyone is sent on.
    Close,

    #[cfg(test)]
    Panic,
}

impl Command {
    /// What a player has sent, and on which session.
    pub(super) fn as_message(&self) -> Option<(PeerId, &ClientMessage)> {
        match self {
            Self::Message(_, peer, message)
            | Self::Traveller(_, TravellerCommand::Message(peer, message)) => {
                Some((*peer, message))
            }
            _ => None,
        }
    }
}

pub(crate) enum TravellerCommand {
    Arrive(Box<Arrival>),
    /// He is back on this session, or has logged out with `None`.
    Connect(Option<PeerId>),
    Message(PeerId, ClientMessage),
    /// Takes him out for a moment, as soon as there is no battle, so that the store can apply
    /// changes to his items.
    Recall,
}

pub(crate) struct NewArena {
    pub(crate) mode: Arc<Mode>,
    /// Its round times and limits are taken from this.
    pub(crate) config: Arc<Config>,
    pub(crate) seed: Seed,
    /// Picks the map and who starts where.
    pub(crate) spawn_seed: u64,
    /// In the order of their seats, from 0.
    pub(crate) entrants: Vec<Entrant>,
    /// Whether planning has a timer.
    pub(crate) timer: bool,
    pub(crate) layout: Layout,
    pub(crate) origin: Origin,
    pub(crate) mail: Option<NewMail>,
}

/// What a backend has chosen. The rest is drawn.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub(crate) map: Option<Arc<BattleMap>>,
    /// By team: its place among the map's spawns.
    pub(crate) spawns: Option<Vec<usize>>,
}

impl NewArena {
    /// By its largest map, since the one to be played on is not drawn yet.
    pub(super) fn lane(&self) -> Lane {
        let soldiers = self.entrants.iter().map(|entrant| entrant.squad.members.len()).sum();
        let has_computers = self.entrants.iter().any(|entrant| entrant.info.computer);
        let lanes = self.mode.maps.iter().map(|it| Lane::of(&it.map, soldiers, has_computers));
        lanes.max().unwrap_or(Lane::Worker)
    }
}

pub(crate) struct Entrant {
    pub(crate) info: PlayerInfo,
    /// Empty for the computer.
    pub(crate) account: Arc<str>,
    pub(crate) squad: Arc<Squad>,
    pub(crate) peer: Option<PeerId>,
    /// How well the computer plays, if it has the seat.
    pub(crate) strength: Strength,
}
