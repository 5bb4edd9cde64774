//! What a game is told.

use std::net::SocketAddr;
use std::sync::Arc;

use wego_protocol::ladder::{Leaderboard, PastBattle};
use wego_protocol::lobby::{Ban, Debrief, Guide, ModeTerms, Pick, Roll, SidesGuide};
use wego_protocol::mail::{MailEntry, MailMatch};
use wego_protocol::net::{Moment, PublicKey};
use wego_protocol::watching::ListedBattle;
use wego_protocol::world::{Atlas, Company, Death};
use wego_protocol::{
    BattleId, Briefing, Farewell, ModeInfo, Outcome, Phase, Plan, Refusal, Scoreboard, Seat,
    ServerMessage, Story, WaitingRoom,
};
use wego_sim::{Knowledge, OutOfStep, Seed};

/// What a game is told. Moments are on the clock that drives the [`Player`](crate::Player).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Notice {
    /// He is logged in. `Idle`, `Waiting` or `Joined` follows.
    #[non_exhaustive]
    Connected {
        /// The id that the host knows him by.
        account: String,
        /// What can be played here.
        modes: Vec<ModeInfo>,
        /// The same for people. A bot, or a player on a server of the first release, has none.
        guide: Option<Arc<Guide>>,
        /// With the guide: the modes that have sides, objectives, deployment or built squads.
        sides: Vec<SidesGuide>,
        /// The modes that are by mail or rated, can be watched, or have their own pace.
        terms: Vec<ModeTerms>,
        /// The key that the server has proved to hold.
        server_key: PublicKey,
    },
    /// The session has ended.
    #[non_exhaustive]
    Disconnected {
        /// Why.
        reason: Farewell,
        /// Whether the SDK will connect again. If not, no notice follows.
        retrying: bool,
        /// The server that he was at, if the player has addresses.
        server: Option<SocketAddr>,
        /// With `banned`: why and until when, if the server has said.
        ban: Option<Ban>,
        /// With `wrong_key`: the key that the server has. See [`Options::trust`](crate::Options::trust).
        new_key: Option<PublicKey>,
    },
    /// He is on his way to another server of the same world. `Connected` follows.
    Redirected,
    /// He is in no queue and no room.
    Idle,
    /// He is waiting for a quick match.
    #[non_exhaustive]
    Queued {
        /// The mode whose queue he is in.
        mode: String,
        /// When the computer takes the free seats, if it does and the server has said.
        fills_at: Option<Moment>,
        /// By mail: the entry, which waits while he is away.
        entry: Option<BattleId>,
    },
    /// More about the private room, just before each `Waiting`. A server of the first release
    /// does not say.
    #[non_exhaustive]
    Picks {
        /// What each member has chosen.
        picks: Vec<Pick>,
        /// In the room of a rematch: the names of those who may yet come.
        invited: Option<Vec<String>>,
        /// By mail: the entry, which waits while he is away.
        entry: Option<BattleId>,
    },
    /// He is in a private room. It comes again whenever the room changes.
    Waiting(WaitingRoom),
    /// He has his seat, is back in it, or has come to a location.
    #[non_exhaustive]
    Joined {
        /// The players, the map and his seat.
        briefing: Arc<Briefing>,
        /// The next round to be played.
        round: u32,
        /// All that his side knows.
        knowledge: Arc<Knowledge>,
        /// If false, tell the player: see [`Battle::same_simulation`](crate::Battle::same_simulation).
        same_simulation: bool,
    },
    /// After `Joined`, on coming back: the last round, which `knowledge` already includes.
    #[non_exhaustive]
    LastRound {
        /// Its number.
        round: u32,
        /// What his side perceived of it.
        story: Story,
    },
    /// A phase has begun, or he has come back during one.
    #[non_exhaustive]
    Phase {
        /// The next round to be played.
        round: u32,
        /// What the battle is waiting for.
        phase: Phase,
        /// When the phase ends at the latest.
        deadline: Moment,
        /// What to plan from.
        knowledge: Arc<Knowledge>,
        /// The plan that he has already made for this round, if he is coming back.
        plan: Option<Plan>,
    },
    /// The server holds his latest plan.
    #[non_exhaustive]
    PlanStands {
        /// The plan's round.
        round: u32,
    },
    /// Who is ready.
    #[non_exhaustive]
    Readiness {
        /// The next round to be played.
        round: u32,
        /// All who are ready, not only the latest.
        ready: Vec<Seat>,
    },
    /// In an arena: who is away or out has changed.
    Roll(Roll),
    /// A round's result.
    #[non_exhaustive]
    RoundPlayed {
        /// Its number, from 1. A deployment is round 0.
        round: u32,
        /// What his side perceived.
        story: Story,
        /// What his side knows at the round's end.
        knowledge: Arc<Knowledge>,
        /// When planning ended.
        locked: Moment,
        /// Whether the last plan that he made for the round is the one that was played.
        as_planned: bool,
        /// The size of the message that told of it.
        bytes: usize,
        /// Set if the result disagrees with what he knew, by a fault or because the server runs
        /// another simulation. A wrong view is fetched afresh.
        out_of_step: Option<OutOfStep>,
    },
    /// In a location, after `Joined` and whenever a battle starts or ends.
    #[non_exhaustive]
    Scene {
        /// `None` while he is travelling, and gives orders by
        /// [`Request::Act`](crate::Request::Act).
        fight: Option<BattleId>,
        /// The next round to be played.
        round: u32,
        /// Replaces what he knew.
        knowledge: Arc<Knowledge>,
    },
    /// In a location: what happened while travelling, or between two rounds.
    #[non_exhaustive]
    Passed {
        /// What he perceived.
        story: Story,
        /// What he knows after it.
        knowledge: Arc<Knowledge>,
        /// As in `RoundPlayed`.
        out_of_step: Option<OutOfStep>,
    },
    /// The map of the world.
    Atlas(Atlas),
    /// Who is in his location, and who is awaited. It comes at most once a second.
    Company(Company),
    /// His last death, if he has yet to see it, and his corpses. It follows `Scene`, unless there
    /// is neither.
    Death(Box<Death>),
    /// He has come to a location that is in battle, and waits for its next planning phase.
    /// `Joined` ends the wait.
    #[non_exhaustive]
    Joining {
        /// The location's name.
        place: String,
        /// The round that he will be the first to plan.
        round: u32,
        /// When he joins at the latest.
        deadline: Moment,
    },
    /// Chat in a location.
    #[non_exhaustive]
    Said {
        /// Who spoke.
        name: String,
        /// What he said.
        text: String,
    },
    /// From the host, to everyone.
    #[non_exhaustive]
    Announcement {
        /// What the host says.
        text: String,
    },
    /// The server has started or stopped draining.
    #[non_exhaustive]
    Draining {
        /// While true, no battle starts, and the server may soon restart. The SDK comes back by
        /// itself.
        on: bool,
    },
    /// The battle is over. In an arena, the SDK has given up his seat.
    #[non_exhaustive]
    Ended {
        /// The arena, or the location's fight.
        battle: BattleId,
        /// Why it ended, and who won.
        outcome: Outcome,
        /// What every roll followed from.
        seed: Seed,
        /// Whether `seed` is the one whose hash he was given at the start.
        seed_matches: bool,
        /// A file for `wego-server replay`. Only the server's version of the simulation can verify
        /// it.
        replay: Vec<u8>,
        /// In an arena: how each squad came out of it. [`Verdict`](crate::Verdict) reads it.
        debrief: Option<Box<Debrief>>,
        /// Each team's points, and the objective that ended it.
        scoreboard: Scoreboard,
        /// Whether it was over already when he came back to it.
        while_away: bool,
    },
    /// Just before `Missed`, if that battle had objectives.
    MissedScores(Scoreboard),
    /// A battle of his ended while he was away, and its room is gone. `Idle` follows.
    Missed(Box<Debrief>),
    /// Others from his last battle wait for his [`Request::Rematch`](crate::Request::Rematch).
    #[non_exhaustive]
    RematchOffered {
        /// The one that is over.
        battle: BattleId,
        /// Their names. With none, the offer is withdrawn.
        by: Vec<String>,
    },
    /// A request of his had no effect.
    #[non_exhaustive]
    Refused {
        /// The [kind](wego_protocol::ClientMessage::kind) of the refused message.
        request: u8,
        /// Why.
        refusal: Refusal,
    },
    /// Chat in an arena.
    #[non_exhaustive]
    Chat {
        /// Who spoke.
        seat: Seat,
        /// Whether only the speaker's team hears it.
        team_only: bool,
        /// What he said.
        text: String,
    },
    /// After `Joined` in a match by mail: one for each round that he has missed, oldest first, or
    /// else for the last. The battle's own knowledge already includes them.
    #[non_exhaustive]
    Recap {
        /// Its number.
        round: u32,
        /// What his side knew before it.
        before: Arc<Knowledge>,
        /// What his side perceived.
        story: Story,
        /// What his side knew after it.
        after: Arc<Knowledge>,
        /// False if it has reached him before.
        missed: bool,
    },
    /// His matches by mail. It comes after `Connected` unless he has none, and whenever they change.
    #[non_exhaustive]
    Matches {
        /// Those in which it is his turn come first, and then the most urgent.
        matches: Vec<MailMatch>,
        /// Places in queues, and challenges, that wait for others.
        entries: Vec<MailEntry>,
    },
    /// A page of the battles that he may watch, newest first.
    Battles(Vec<ListedBattle>),
    /// Who of his side has given leave to watch it has changed. See [`Battle::allows_watching`](crate::Battle::allows_watching).
    Watchable,
    /// A page of his past battles, newest first.
    History(Vec<PastBattle>),
    /// The replay that he asked for.
    #[non_exhaustive]
    KeptReplay {
        /// Whose it is.
        battle: BattleId,
        /// A file for `wego-server replay`.
        replay: Vec<u8>,
    },
    /// A page of a leaderboard.
    Ranks(Leaderboard),
    /// The names of all whom he has muted. It comes after `Connected` unless there are none.
    Muted(Vec<String>),
    /// His report of the player with this name is with the host.
    Reported(String),
}

impl Notice {
    /// For a message that changes nothing in the SDK. Any other is given back.
    pub(crate) fn passing_on(message: ServerMessage) -> Result<Self, Box<ServerMessage>> {
        Ok(match message {
            ServerMessage::Announcement { text } => Self::Announcement { text },
            ServerMessage::Draining { on } => Self::Draining { on },
            ServerMessage::Atlas { atlas } => Self::Atlas(atlas),
            ServerMessage::Company { company } => Self::Company(company),
            ServerMessage::Death { death } => Self::Death(death),
            ServerMessage::RematchOffered { battle, by } => Self::RematchOffered { battle, by },
            ServerMessage::Matches { matches, entries } => Self::Matches { matches, entries },
            ServerMessage::Battles { battles } => Self::Battles(battles),
            ServerMessage::History { battles } => Self::History(battles),
            ServerMessage::KeptReplay { battle, bytes } => {
                Self::KeptReplay { battle, replay: bytes }
            }
            ServerMessage::Ranks { board } => Self::Ranks(board),
            ServerMessage::Muted { names } => Self::Muted(names),
            ServerMessage::Reported { name } => Self::Reported(name),
            other => return Err(Box::new(other)),
        })
    }
}
