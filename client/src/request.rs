//! What a game asks of the server.

use wego_protocol::{Order, Plan, Team};

/// An empty `mode` or `squad` means the server's default.
///
/// Requests for a seat, plans, readiness, resigning and leaving outlive a lost connection: they are
/// sent again until they take effect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    QuickMatch {
        mode: String,
        squad: String,
    },
    CreateRoom {
        mode: String,
        squad: String,
    },
    JoinRoom {
        code: String,
        squad: String,
        team: Option<Team>,
    },
    /// Starts his private room, with computer squads in its free seats.
    StartRoom,
    /// Leaves a queue or a private room. If the battle has started, it is refused and he stays.
    Cancel,
    /// Replaces his plan for the round.
    Plan {
        round: u32,
        plan: Plan,
        ready: bool,
    },
    Ready {
        round: u32,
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
    Chat {
        team_only: bool,
        text: String,
    },
}

impl Request {
    /// A quick match with the mode's default squad.
    pub fn quick_match(mode: &str) -> Self {
        Self::QuickMatch { mode: mode.to_owned(), squad: String::new() }
    }
}
