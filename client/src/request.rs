//! What a game asks of the server.

use wego_protocol::{BattleId, Order, Plan, Strength, Team};

/// What a game asks of the server.
///
/// Requests for a seat, plans, readiness, resigning and leaving outlive a lost connection: they are
/// sent again until they take effect.
///
/// A `squad` is the name of one that the mode offers, or the text of a
/// [`BuiltSquad`](wego_protocol::BuiltSquad).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// Joins a mode's queue.
    QuickMatch {
        /// Empty for the server's default.
        mode: String,
        /// Empty for the mode's default.
        squad: String,
    },
    /// Like `QuickMatch`, for one who would rather be on one side. He may get another.
    QuickMatchAs {
        /// Empty for the server's default.
        mode: String,
        /// Empty for the side's default.
        squad: String,
        /// The side, counted from 1.
        team: Team,
    },
    /// Opens a private room. [`Notice::Waiting`](crate::Notice::Waiting) brings its code.
    CreateRoom {
        /// Empty for the server's default.
        mode: String,
        /// Empty for the mode's default.
        squad: String,
    },
    /// Takes a seat in a private room.
    JoinRoom {
        /// The code that its owner was given.
        code: String,
        /// Empty for the mode's default.
        squad: String,
        /// `None` lets the server choose.
        team: Option<Team>,
    },
    /// Like `JoinRoom`, but a full room does not start by itself until his `Choose` says that he
    /// is ready. A server of the first release does not wait for that.
    VisitRoom {
        /// The code that its owner was given.
        code: String,
        /// Empty for the mode's default.
        squad: String,
        /// `None` lets the server choose.
        team: Option<Team>,
    },
    /// Changes what he has chosen in a private room.
    Choose {
        /// `None` keeps it.
        team: Option<Team>,
        /// Empty keeps it.
        squad: String,
        /// `None` keeps it.
        ready: Option<bool>,
    },
    /// Starts a battle at once, with the computer in every other seat.
    PlayComputer {
        /// Empty for the server's default.
        mode: String,
        /// Empty for the mode's default.
        squad: String,
        /// Whether planning has its usual timer. On a server of the first release it always has.
        timer: bool,
    },
    /// Like `PlayComputer`, with a choice of side and of the computer's strength.
    PlayComputerAs {
        /// Empty for the server's default.
        mode: String,
        /// Empty for the side's default.
        squad: String,
        /// Whether planning has its usual timer.
        timer: bool,
        /// With `None`, the first side that can have his squad.
        team: Option<Team>,
        /// `None` leaves that to the mode.
        strength: Option<Strength>,
    },
    /// Asks for another battle with the people of his last one. He waits in a private room until
    /// all of them have asked.
    Rematch {
        /// The one that is over.
        battle: BattleId,
        /// Empty for the mode's default.
        squad: String,
    },
    /// Starts his private room, with computer squads in its free seats.
    StartRoom,
    /// Leaves a queue or a private room. If the battle has started, it is refused and he stays.
    Cancel,
    /// Replaces his plan for the round.
    Plan {
        /// The round that is being planned.
        round: u32,
        /// Usually from a [`Planner`](crate::Planner).
        plan: Plan,
        /// Whether the round need not wait for him any longer.
        ready: bool,
    },
    /// Changes his readiness, and keeps his plan.
    Ready {
        /// The round that is being planned.
        round: u32,
        /// Whether the round need not wait for him any longer.
        ready: bool,
    },
    /// Gives up, and stays to watch.
    Resign,
    /// Gives up, and frees the seat. In the world it logs out: `Idle` follows once his soldier is
    /// out of any battle.
    Leave,
    /// Puts his character back where it was left, making one if he has none.
    EnterWorld,
    /// While travelling: replaces what his soldier is doing. It is not sent again after a reconnect.
    Act(Vec<Order>),
    /// Says that he has seen the report of his death, so that it is not sent again.
    DeathSeen,
    /// Speaks to the others in his arena or location.
    Chat {
        /// In an arena: whether only his team hears it.
        team_only: bool,
        /// One line of plain text.
        text: String,
    },
}

impl Request {
    /// A quick match with the mode's default squad.
    pub fn quick_match(mode: &str) -> Self {
        Self::QuickMatch { mode: mode.to_owned(), squad: String::new() }
    }

    /// The squad that a request for a seat in an arena names.
    pub(crate) fn squad(&self) -> Option<&str> {
        match self {
            Self::QuickMatch { squad, .. }
            | Self::QuickMatchAs { squad, .. }
            | Self::PlayComputerAs { squad, .. }
            | Self::CreateRoom { squad, .. }
            | Self::JoinRoom { squad, .. }
            | Self::VisitRoom { squad, .. }
            | Self::PlayComputer { squad, .. }
            | Self::Rematch { squad, .. } => Some(squad),
            _ => None,
        }
    }
}
