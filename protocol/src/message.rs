//! The messages of a session.

use std::fmt;

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::ladder::{Leaderboard, PartyTag, PastBattle};
use crate::lobby::{Ban, Debrief, Guide, ModeTerms, Pick, Report, Roll, SidesGuide};
use crate::mail::{MailEntry, MailMatch};
use crate::watching::{ListedBattle, Vantage};
use crate::world::{Atlas, Company, Death};
use crate::{
    BattleId, KnownMap, Plan, Refusal, Scoreboard, Seat, ServerTime, Story, Team, View, ViewUpdate,
};

messages! {
    /// What a client sends. `Login` comes first.
    ///
    /// ```
    /// use wego_protocol::{ClientMessage, DecodeError};
    ///
    /// let message = ClientMessage::Chat { team_only: true, text: "Cover me".into() };
    /// let bytes = message.encode();
    /// assert_eq!(ClientMessage::decode(&bytes), Ok(message));
    /// assert_eq!(ClientMessage::decode(&bytes[..5]), Err(DecodeError::Malformed));
    /// ```
    pub enum ClientMessage {
        /// Says who the player is. `Welcome` answers it, or the session is closed.
        1, max 8192 => Login {
            /// What other players see, unless the ticket has a name.
            name: String,
            /// Decides which account he is.
            credential: Credential,
            /// A random number, drawn once per run of the client.
            instance: u64,
            /// The client is reconnecting by itself, so it must not replace another instance that
            /// has logged in since.
            resume: bool,
        } + {
            /// Asks for the `guide`.
            wants_guide: bool,
            /// The client begins a foretold planning phase by its own clock, so it need not be told.
            keeps_time: bool,
            /// A briefing may leave out rules that are those of the session's last briefing.
            keeps_rules: bool,
            /// He is offered only the modes that need no later one.
            edition: Edition,
        },
        /// Joins a mode's queue.
        2, max 8192 => QuickMatch {
            /// Empty for the server's default.
            mode: String,
            /// Empty for the mode's default.
            squad: String, } + {
 /// The side that he would rather be on. He may get another.
 team_wanted: Option<Team>,
            /// By mail: a random number, so that a request which is sent again makes one entry.
            quick_key: u64,
            /// As `Queued` gave it, for one of a party who has to ask again.
            party: Option<PartyTag>,
 },
 /// Opens a private room, which others join by its code.
        3, max 8192 => CreateRoom {
            /// Empty for the server's default.
            mode: String,
            /// Empty for the mode's default.
            squad: String,
        } + {
            /// As `quick_key`.
            room_key: u64,
        },
        /// Takes a seat in a private room.
        4, max 8192 => JoinRoom {
            /// The code that its owner was given.
            code: String,
            /// Empty for the mode's default.
            squad: String,
            /// `None` lets the server choose.
            team: Option<Team>,
        } + {
            /// The room does not start by itself until his `Choose` says that he is ready.
            choosing: bool,
        },
        /// Starts the sender's private room, with computer squads in its free seats.
        5, max 64 => StartRoom,
        /// Leaves a queue or a private room that has not started.
        6, max 64 => Cancel,
        /// Replaces the plan that stands. `PlanStands` or `Refused` answers it.
        7, max 24576 => Plan {
            /// The arena, or in a location the scene's fight.
            battle: BattleId,
            /// The round that is being planned.
            round: u32,
            /// Rises with each plan of a round, from 1.
            serial: u32,
            /// Whether the round need not wait for him any longer.
            ready: bool,
            /// Orders for any of his soldiers.
            plan: Plan,
        },
        /// Changes his readiness, and keeps his plan.
        8, max 64 => Ready {
            /// The arena, or in a location the scene's fight.
            battle: BattleId,
            /// The round that is being planned.
            round: u32,
            /// Whether the round need not wait for him any longer.
            ready: bool,
        },
        /// Gives up, and stays to watch.
        9, max 64 => Resign {
            /// As in the briefing.
            battle: BattleId,
        },
        /// Frees the seat. In a running battle it also resigns, but a match by mail is only put away.
        /// A spectator stops watching.
        10, max 64 => Leave {
            /// As in the briefing.
            battle: BattleId,
        },
        /// Speaks to the others in his arena or location.
        11, max 2048 => Chat {
            /// In an arena: whether only his team hears it.
            team_only: bool,
            /// Plain text of at most [`MAX_CHAT_CHARS`](crate::limits::MAX_CHAT_CHARS).
            text: String,
        },
        /// Puts his character where it was left, making one if he has none. `Leave` logs it out.
        12, max 64 => EnterWorld,
        /// While travelling: replaces what his soldier is doing.
        13, max 4096 => Act {
            /// The briefing's `battle`.
            location: BattleId,
            /// One queue, for his soldier.
            plan: Plan,
        },
        /// Says that he has seen the report of his death, so that it is not sent again.
        14, max 64 => DeathSeen,
        /// Starts a battle at once, with the computer in every other seat.
        15, max 8192 => PlayComputer {
            /// Empty for the server's default.
            mode: String,
            /// Empty for the mode's default.
            squad: String,
            /// Whether planning has its usual timer.
            timer: bool,
        } + {
            /// How well the computer plays. `None` leaves that to the mode.
            strength: Option<Strength>,
/// His side. With `None` it is the first that can have his squad.
team_played: Option<Team>,
            /// As `quick_key`.
            solo_key: u64,
        },
        /// Changes his team, squad or readiness in a private room. `Waiting` or `Refused` answers it.
        16, max 8192 => Choose {
            /// `None` keeps it.
            team: Option<Team>,
            /// Empty keeps it.
            squad: String,
            /// `None` keeps it.
            ready: Option<bool>,
        },
        /// Asks for another battle with the people of his last one. The first to ask gets a private
        /// room, which starts once all of them have asked.
        17, max 8192 => Rematch {
            /// The one that is over.
            battle: BattleId,
            /// Empty for the mode's default.
            squad: String,
        },
        /// Asks for `Matches`.
        18, max 64 => ListMatches,
        /// Switches to a match by mail, or to an entry that waits for one.
        19, max 64 => OpenMatch {
            /// From `Matches`. An entry's id also opens the match that it has led to.
            battle: BattleId,
            /// The round that he has on his screen, if he is only reconnecting.
            round: Option<u32>,
        },
        /// Takes all who are in the sender's private room into its mode's queue, on one team.
        20, max 64 => QueueParty,
        /// Asks for `Battles`.
        21, max 512 => ListBattles {
            /// Empty for all modes.
            mode: String,
            /// Only those that began earlier.
            before: Option<u64>,
        },
        /// Makes him a spectator. `Joined` or `Refused` answers it.
        22, max 64 => Watch {
            /// From `Battles`.
            battle: BattleId,
            /// Whose view. `None` is the whole field.
            team: Option<Team>,
        },
        /// Gives or takes back his leave to watch his side's view. It takes that of all its people.
        23, max 64 => AllowWatching {
            /// Whether he gives it.
            on: bool,
        },
        /// Asks for `History`.
        24, max 64 => ListHistory {
            /// Only those that ended before this one.
            before: Option<BattleId>,
        },
        /// Asks for `KeptReplay`.
        25, max 64 => FetchReplay {
            /// One of his history.
            battle: BattleId,
        },
        /// Asks for `Ranks`.
        26, max 512 => ListRanks {
            /// Empty for the first mode that is rated.
            mode: String,
            /// How many of the best to leave out.
            skip: u32,
        },
        /// Stops another player's chat from reaching him, or lets it again. `Muted` answers it.
        27, max 512 => Mute {
            /// The arena or location in which they met. It is not needed to lift a mute.
            battle: BattleId,
            /// What the other is called there.
            name: String,
            /// False lifts it.
            on: bool,
        },
        /// Tells the host of another player. `Reported` answers it.
        28, max 2048 => Report {
            /// The arena or location in which they met.
            battle: BattleId,
            /// What the other is called there.
            name: String,
            /// Plain text of at most [`MAX_CHAT_CHARS`](crate::limits::MAX_CHAT_CHARS).
            reason: String,
        },
        /// In a match by mail: says that a round has reached him, so that he has not missed it.
        29, max 64 => RoundSeen {
            /// As in the briefing.
            battle: BattleId,
            /// This one, and all before it.
            round: u32,
        },
    }
    /// The fields that kinds of [`ClientMessage`] have gained since their release. They count
    /// towards their kind's cap.
    pub struct ClientExtras;
}

messages! {
    /// What a server sends.
    pub enum ServerMessage {
        /// The login was accepted. `Idle`, `Waiting` or `Joined` follows.
        1 => Welcome {
            /// The id that the host knows him by.
            account: String,
            /// What can be played here.
            modes: Vec<ModeInfo>,
        } + {
            /// The same for people, if he asked for it.
            guide: Option<Guide>,
            /// With the guide: the modes that have sides, objectives, deployment or built squads.
            sides: Vec<SidesGuide>,
            /// From [`Edition::MAIL`] on: the modes that are not played on the server's usual terms.
            terms: Vec<ModeTerms>,
        },
        /// The player is in no queue and no room.
        2 => Idle,
        /// He is waiting for a quick match.
        3 => Queued {
            /// The mode whose queue he is in.
            mode: String,
        } + {
            /// When the computer takes the free seats, unless it never does.
            fills_at: Option<ServerTime>,
            /// By mail: the entry, which waits while he is away.
            queue_entry: Option<BattleId>,
            /// If he waits with friends.
            queued_with: Option<PartyTag>,
        },
        /// He is in a private room. It comes again whenever the room changes.
        4 => Waiting {
            /// The room as it is now.
            room: WaitingRoom,
        } + {
            /// What each of its members has chosen.
            picks: Vec<Pick>,
            /// In the room of a rematch: the names of those who may yet come.
            invited: Option<Vec<String>>,
            /// By mail: the entry, which waits while he is away.
            room_entry: Option<BattleId>,
        },
        /// The player has, or is back in, his seat.
        5 => Joined {
            /// The rules, the map and the players.
            briefing: Box<Briefing>,
            /// The next round to be played.
            round: u32,
            /// All that his side knows.
            view: View,
        } + {
            /// Whether the server knows the orders `Drop`, `Take`, `Heal` and `Merge`.
            gear_orders: bool,
            /// It is a match by mail. `Recap` takes the place of `LastRound`.
            by_mail: bool,
            /// He is a spectator, and his seat is [`Seat::NONE`].
            vantage: Option<Vantage>,
        },
        /// On coming back: the last round played. The view already holds its outcome.
        6 => LastRound {
            /// Its number.
            round: u32,
            /// What his side perceived of it.
            story: Story,
        },
        /// On coming back: the plan that stands.
        7 => StandingPlan {
            /// The round that is being planned.
            round: u32,
            /// His next plan needs a higher one.
            serial: u32,
            /// As he sent it.
            plan: Plan,
        },
        /// A phase has begun, or he has come back during one.
        8 => Phase {
            /// The next round to be played.
            round: u32,
            /// What the battle is waiting for.
            phase: Phase,
            /// When the phase ends at the latest.
            deadline: ServerTime,
        } + {
            /// Planning has no timer. Its deadline is when he forfeits, if he is still not ready.
            untimed: bool,
            /// Foretells that planning follows at this playback's deadline, and lasts until then.
            planning_ends: Option<ServerTime>,
        },
        /// A plan was accepted, and is played unless he replaces it.
        9 => PlanStands {
            /// The plan's round.
            round: u32,
            /// The plan's serial.
            serial: u32,
        },
        /// Who is ready.
        10 => Readiness {
            /// The next round to be played.
            round: u32,
            /// All who are ready, not only the latest.
            ready: Vec<Seat>,
        },
        /// A round's result.
        11 => RoundPlayed {
            /// Its number, from 1.
            round: u32,
            /// That of his plan which was played, or 0 if he had none.
            serial: u32,
            /// When planning ended.
            locked: ServerTime,
            /// What his side perceived.
            story: Story,
            /// Brings his view to the round's end.
            update: ViewUpdate,
        },
        /// The battle is over. The replay follows.
        12 => Ended {
            /// Why, and who won.
            outcome: Outcome,
            /// What every roll followed from. Its SHA-256 is the `seed_hash` that he was given.
            seed: [u8; 32],
        } + {
            /// In an arena: how each squad came out of it.
            report: Report,
            /// Each team's points, and the objective that ended the battle.
            scoreboard: Scoreboard,
        },
        /// A piece of the replay's file.
        13 => ReplayPart {
            /// Whether the file is now whole.
            last: bool,
            /// They follow those of the piece before.
            bytes: Vec<u8>,
        },
        /// A message of his had no effect.
        14 => Refused {
            /// That message's [kind](ClientMessage::kind).
            request: u8,
            /// A refused plan's serial, else 0.
            serial: u32,
            /// Why.
            refusal: Refusal,
        },
        /// Chat in an arena.
        15 => Chat {
            /// Who spoke.
            seat: Seat,
            /// Whether only the speaker's team hears it.
            team_only: bool,
            /// What he said.
            text: String,
        },
        /// In a location, after `Joined` and whenever a battle starts or ends.
        16 => Scene {
            /// The battle that plans must name, or `None` while travelling.
            fight: Option<Fight>,
            /// The next round to be played.
            round: u32,
            /// Replaces his view.
            view: View,
        },
        /// In a location: what happened while travelling, or between two rounds.
        17 => Passed {
            /// What he perceived.
            story: Story,
            /// Brings his view up to date.
            update: ViewUpdate,
        },
        /// Chat in a location. It has no seat, which would tell which soldier is the speaker's.
        18 => Said {
            /// Who spoke.
            name: String,
            /// What he said.
            text: String,
        },
        /// From the host, to everyone.
        19 => Announcement {
            /// What the host says.
            text: String,
        },
        /// The server has started or stopped draining.
        20 => Draining {
            /// While true, no battle starts, and the server may soon restart.
            on: bool,
        },
        /// He is to log in at another server of the same world, and ask again for what he wanted.
        21 => Redirect {
            /// `IP:PORT`. If it is empty, his room is moving to another server, and he is to try
            /// again in a moment.
            address: String,
        },
        /// The map of the world. It follows the `Scene` of each location.
        22 => Atlas {
            /// Its locations.
            atlas: Atlas,
        },
        /// Who is in his location, and who is awaited. It comes at most once a second.
        23 => Company {
            /// The players there.
            company: Company,
        },
        /// His last death, if he has yet to see it, and his corpses. It follows `Scene`, unless there
        /// is neither.
        24 => Death {
            /// How, and what he lost.
            death: Box<Death>,
        },
        /// He has come to a location that is in battle, and waits for its next planning phase. It
        /// comes again if the deadline changes. `Joined` ends the wait.
        25 => Joining {
            /// The location's name.
            place: String,
            /// The round that he will be the first to plan.
            round: u32,
            /// When he joins at the latest.
            deadline: ServerTime,
        },
        /// In an arena: who is away or out. It comes when that changes, and on coming back unless
        /// nobody is.
        26 => Roll {
            /// All of them, not only the latest.
            roll: Roll,
        },
        /// A battle of his ended while he was away, and its room is gone. `Idle` follows.
        27 => Missed {
            /// How it ended.
            debrief: Box<Debrief>,
        } + {
            /// Each team's points, and the objective that ended that battle.
            missed_scoreboard: Scoreboard,
        },
        /// Others from his last battle wait for him to ask for a `Rematch`.
        28 => RematchOffered {
            /// The one that is over.
            battle: BattleId,
            /// Their names. With none, the offer is withdrawn.
            by: Vec<String>,
        },
        /// His account is banned. The session is closed as `banned` once this has arrived.
        29 => Banned {
            /// Why, and until when.
            ban: Ban,
        },
        /// His matches by mail. It comes after a login, unless he has none, and whenever they change.
        30 => Matches {
            /// Those in which it is his turn come first, and then the most urgent.
            matches: Vec<MailMatch>,
            /// Oldest first.
            entries: Vec<MailEntry>,
        },
        /// A page of the battles that he may watch.
        31 => Battles {
            /// Newest first.
            battles: Vec<ListedBattle>,
        },
        /// Who of his side has given leave to watch it. It comes on coming back unless nobody has.
        32 => Watchable {
            /// Their seats.
            allowing: Vec<Seat>,
            /// Whether that is all of them, so that spectators are let in.
            open: bool,
        },
        /// A page of his past battles.
        33 => History {
            /// Newest first.
            battles: Vec<PastBattle>,
        },
        /// The replay of one of them.
        34 => KeptReplay {
            /// Whose it is.
            battle: BattleId,
            /// The whole file.
            bytes: Vec<u8>,
        },
        /// A page of a leaderboard.
        35 => Ranks {
            /// With his own rank.
            board: Leaderboard,
        },
        /// Those whom he has muted. It comes after a login, unless there are none.
        36 => Muted {
            /// What they were called then.
            names: Vec<String>,
        },
        /// His report is with the host.
        37 => Reported {
            /// Whom it is about.
            name: String,
        },
        /// On opening a match by mail: the rounds that he has missed, or else the last one. The view
        /// of `Joined` already holds their outcome.
        38 => Recap {
            /// What his side knew before the first of them.
            view: View,
            /// The bytes of each `RoundPlayed`, oldest first.
            results: Vec<Vec<u8>>,
            /// The first round that he has not seen.
            unseen_from: u32,
        },
    }

    /// The fields that kinds of [`ServerMessage`] have gained since their release.
    pub struct ServerExtras;
}

/// How much of the game a client can play. Each edition has all of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode, Serialize)]
pub struct Edition(pub u8);

impl Edition {
    /// That of a client which names none.
    pub const FIRST: Self = Self(0);
    /// It adds objectives, deployment, classes, terrain that changes, and more weapons and orders.
    pub const OBJECTIVES: Self = Self(1);
    /// It adds matches by mail, and queueing as a party.
    pub const MAIL: Self = Self(2);
    /// This version's.
    pub const LATEST: Self = Self::MAIL;
}

/// How well the computer plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// It is slow to act, and takes no cover.
    Easy,
    /// It takes cover, and fires at whom it sees.
    #[default]
    Normal,
    /// It weighs what each enemy can do to each place.
    Hard,
}

/// How a player proves who he is.
#[derive(Clone, PartialEq, Eq, Encode, Decode)]
pub enum Credential {
    /// A secret that the client derived for this server's key.
    Guest([u8; 32]),
    /// A JWT from the host's backend.
    Ticket(String),
}

impl Credential {
    /// A guest whose secret starts like this is a bot, whose account the host may purge.
    pub const BOT_MARK: [u8; 8] = *b"wego-bot";
}

// By hand, so that no log can show the secret.
impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Guest(_) => "Guest(..)",
            Self::Ticket(_) => "Ticket(..)",
        })
    }
}

/// A mode that the server offers.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct ModeInfo {
    /// What a request for a seat calls it.
    pub name: String,
    /// How many sides fight.
    pub teams: u8,
    /// Seats on each side.
    pub players_per_team: u8,
    /// Seats that quick match gives to the computer at once.
    pub computers: u8,
    /// The squads to choose from. The first is the default.
    pub squads: Vec<String>,
}

/// One of a room's players.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct PlayerInfo {
    /// His place in the room.
    pub seat: Seat,
    /// His side.
    pub team: Team,
    /// What others see him called.
    pub name: String,
    /// Whether the server plays this seat.
    pub computer: bool,
}

/// A private room that has not started.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct WaitingRoom {
    /// What others join it by.
    pub code: String,
    /// What will be played.
    pub mode: String,
    /// In order of arrival. The first owns the room.
    pub players: Vec<PlayerInfo>,
    /// The receiver's own.
    pub seat: Seat,
}

/// A battle in a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Fight {
    /// What plans name it by. It is not the location's id.
    pub battle: BattleId,
    /// The SHA-256 of the seed, which is shown when the battle ends.
    pub seed_hash: [u8; 32],
}

/// What stays the same for a player throughout a battle, or his stay in a location.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Briefing {
    /// The arena's or the location's id.
    pub battle: BattleId,
    /// Whether it is a location. Then `players` and `seed_hash` are blank.
    pub location: bool,
    /// The name of the mode, or of the location.
    pub mode: String,
    /// The receiver's own.
    pub seat: Seat,
    /// The receiver's side.
    pub team: Team,
    /// Everyone with a seat, the receiver included.
    pub players: Vec<PlayerInfo>,
    /// The SHA-256 of the seed, which is shown when the battle ends.
    pub seed_hash: [u8; 32],
    /// Forecasts are exact only if the client's simulation has this version too.
    pub sim_version: u32,
    /// The ruleset and the kinds of item. They are JSON, so that they can gain keys. On the wire
    /// they may be [left out](ClientExtras::keeps_rules).
    pub rules: String,
    /// The terrain that he knows from the start.
    pub map: KnownMap,
}

codes! {
    /// What a battle is waiting for.
    pub struct Phase {
        1 => PLAYBACK, "playback", "players are watching the last round";
        2 => PLANNING, "planning", "players are planning";
    }
}

codes! {
    /// Why a battle ended.
    pub struct Ending {
        1 => LAST_TEAM, "last_team", "at most one team is left";
        2 => QUIET, "quiet", "too many rounds passed without damage";
        3 => ROUND_CAP, "round_cap", "the round cap was reached";
        4 => ABORTED, "aborted", "the server could not go on with the battle";
        5 => NO_RED, "no_red", "nobody RED is left";
        6 => NO_OPPONENT, "no_opponent", "no player is left with anyone to fight";
        7 => NO_SHOW, "no_show", "a side never came to the match";
        8 => ABANDONED, "abandoned", "no person was left in the battle";
        9 => ELIMINATED, "eliminated", "a side has killed those that it had to";
        10 => HELD, "held", "a side has held its zones for long enough";
        11 => REACHED, "reached", "a side has reached its zone";
        12 => ESCORTED, "escorted", "a soldier was brought to safety";
        13 => TARGET_KILLED, "target_killed", "the soldier who mattered was killed";
        14 => CARRIED_OUT, "carried_out", "the item was carried out";
        15 => SURVIVED, "survived", "a side has held out";
        16 => OBJECTIVE, "objective", "an objective of the game's own decided it";
        17 => CANCELLED, "cancelled", "the host called the match off";
    }
}

/// How a battle ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Outcome {
    /// Why it ended.
    pub ending: Ending,
    /// `None` is a draw.
    pub winner: Option<Team>,
}
