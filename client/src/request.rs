//! What a game asks of the server.

use wego_protocol::{BattleId, ClientMessage, Order, Plan, Strength, Team};

/// What a game asks of the server.
///
/// Requests for a seat, plans, readiness, resigning and leaving outlive a lost connection: they are
/// sent again until they take effect.
///
/// A `squad` is the name of one that the mode offers, or the text of a
/// [`BuiltSquad`](wego_protocol::BuiltSquad).
///
/// In a mode by mail, a request for a seat makes an entry that waits while he is away. While he has
/// an entry or a match by mail before him, or watches, any request for a seat puts that away.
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
    /// out of any battle. A match by mail, or an entry, is only put away.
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
    /// Asks for [`Notice::Matches`](crate::Notice::Matches). Only a bot needs to: others are sent them.
    ListMatches,
    /// Switches to one of his matches by mail, or to one of his entries.
    OpenMatch(BattleId),
    /// Takes all who are in his private room into its mode's queue, on one team.
    QueueParty,
    /// Asks for [`Notice::Battles`](crate::Notice::Battles).
    ListBattles {
        /// Empty for all modes.
        mode: String,
        /// The `began` of the last on the page before.
        before: Option<u64>,
    },
    /// Makes him a spectator, until he leaves.
    Watch {
        /// From `Battles`.
        battle: BattleId,
        /// Whose view. `None` is the whole field.
        team: Option<Team>,
    },
    /// Gives or takes back his leave to watch his side's view.
    AllowWatching(bool),
    /// Asks for [`Notice::History`](crate::Notice::History).
    ListHistory {
        /// The last on the page before.
        before: Option<BattleId>,
    },
    /// Asks for [`Notice::KeptReplay`](crate::Notice::KeptReplay), for a battle of his history.
    FetchReplay(BattleId),
    /// Asks for [`Notice::Ranks`](crate::Notice::Ranks).
    ListRanks {
        /// Empty for the first mode that is rated.
        mode: String,
        /// How many of the best to leave out.
        skip: u32,
    },
    /// Stops another player's chat from reaching him, in every battle from now on.
    Mute {
        /// The arena or location in which they met.
        battle: BattleId,
        /// What the other is called there.
        name: String,
        /// False lifts it.
        on: bool,
    },
    /// Tells the host of another player.
    Report {
        /// The arena or location in which they met.
        battle: BattleId,
        /// What the other is called there.
        name: String,
        /// One line of plain text.
        reason: String,
    },
}

impl Request {
    /// A quick match with the mode's default squad.
    pub fn quick_match(mode: &str) -> Self {
        Self::QuickMatch { mode: mode.to_owned(), squad: String::new() }
    }

    /// The message of one that is sent once, as it is, wherever he is.
    pub(crate) fn into_plain_message(self) -> Option<ClientMessage> {
        Some(match self {
            Self::Choose { team, squad, ready } => ClientMessage::Choose { team, squad, ready },
            Self::StartRoom => ClientMessage::StartRoom,
            Self::QueueParty => ClientMessage::QueueParty,
            Self::DeathSeen => ClientMessage::DeathSeen,
            Self::Chat { team_only, text } => ClientMessage::Chat { team_only, text },
            Self::ListMatches => ClientMessage::ListMatches,
            Self::ListBattles { mode, before } => ClientMessage::ListBattles { mode, before },
            Self::AllowWatching(on) => ClientMessage::AllowWatching { on },
            Self::ListHistory { before } => ClientMessage::ListHistory { before },
            Self::FetchReplay(battle) => ClientMessage::FetchReplay { battle },
            Self::ListRanks { mode, skip } => ClientMessage::ListRanks { mode, skip },
            Self::Mute { battle, name, on } => ClientMessage::Mute { battle, name, on },
            Self::Report { battle, name, reason } => ClientMessage::Report { battle, name, reason },
            _ => return None,
        })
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
