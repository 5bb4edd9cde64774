//! What rooms put out, for the store and the hub.

use std::sync::Arc;
use std::time::Instant;

use wego_protocol::lobby::Debrief;
use wego_protocol::net::PeerId;
use wego_protocol::{BattleId, ClientMessage, Reason, Refusal, Scoreboard, ServerMessage, Team};

use super::battle_end::BattleEnd;
use super::{Arrival, Commands};
use crate::settings::Config;
use crate::store::shared::chat::Line;
use crate::store::{Commit, Job};

/// Each with the id of its room. Nothing of a batch is sent before its commits and replays are saved.
pub(crate) type Outputs = Vec<(BattleId, Output)>;

pub(crate) enum Output {
    Send(PeerId, Arc<[u8]>),
    /// A `Phase` that was foretold. A client that keeps time does without it.
    Remind(PeerId, Arc<[u8]>),
    Brief(PeerId, Box<Briefings>),
    Chat(Box<Chat>),
    Show(Box<Showing>),
    /// The store fills in the room's log, and the hub hands it back.
    Log(Option<Vec<u8>>),
    /// These accounts' matches by mail are no longer as they were listed.
    MailChanged(Vec<String>),
    /// A match by mail is in the store alone.
    Asleep,
    Commit(Box<Commit>),
    Replay(BattleId, Arc<[u8]>),
    /// The store turns it into a `Replay`, and the `Send`s of that to these sessions.
    Ended(Box<BattleEnd>, Vec<PeerId>),
    /// Follows the results of a round whose planning ended at this time.
    Played(Instant),
    /// A player is out of a location, or was turned away from it for this reason.
    Released(Box<Arrival>, Option<Reason>),
    /// An arena's battle has ended. The room stays for those who have yet to see the end.
    Over,
    /// An arena is closing, and this account has not seen its end.
    Missed(Arc<str>, Box<(Debrief, Scoreboard)>),
    Closed,
    /// The room has been handed over, taken over or set aside. Its players must find it anew.
    Gone,
    /// The room cannot go on, for this cause. The store sets it aside.
    Unfit(String),
    /// The last output of a room that its worker was told to drop.
    Abandoned,

    // The hub asks these of the store.
    /// The store fills in the character.
    Fetched(Box<Arrival>),
    /// `None` once it has run.
    Job(Option<Job>),
    /// The store takes the room for this server, and turns this into `Loaded`.
    Load(Arc<Config>),
    /// The commands that open the room. There are none if it is not to be had.
    Loaded(Commands),
    /// Accounts that came with a room. Any that it has not seated must be let go.
    Claimed(Vec<String>),
    /// The store fills in the rooms that no server has.
    Orphans(Vec<BattleId>),
    /// How many things are set aside, whenever that may have changed.
    SetAside(u64),
}

/// A player's `Joined`, in two forms. His session knows whether he has the rules already.
#[derive(Clone)]
pub(crate) struct Briefings {
    pub(crate) rules: Arc<str>,
    pub(crate) whole: Arc<[u8]>,
    pub(crate) without_rules: Arc<[u8]>,
}

/// The hub leaves out the listeners who have muted the speaker.
pub(crate) struct Chat {
    pub(crate) line: Line,
    pub(crate) is_stored: bool,
    pub(crate) message: Arc<[u8]>,
    pub(crate) listeners: Vec<PeerId>,
}

/// For an arena's spectators. Each watches a team's view, or with `None` the whole field.
pub(crate) enum Showing {
    Admit(PeerId, Option<Team>, Briefings),
    Refuse(PeerId, Reason),
    /// Those of the whole field have had an empty one so far.
    Begin(Briefings),
    Tell(Option<Team>, Arc<[u8]>),
    /// The side has taken its leave back.
    Dismiss(Team),
    /// The last messages for all of them.
    End(Vec<Arc<[u8]>>),
}

impl Output {
    /// Whether it has to go by the store's thread.
    pub(crate) fn needs_store(&self) -> bool {
        use Output::{Chat, Commit, Ended, Log, Replay, Unfit};
        matches!(self, Commit(_) | Replay(..) | Ended(..) | Unfit(_) | Log(_))
            || matches!(self, Chat(chat) if chat.is_stored)
            || !self.is_from_its_room()
    }

    /// The others only bear a room's id to keep their place among its outputs.
    pub(super) fn is_from_its_room(&self) -> bool {
        use Output::{Abandoned, Claimed, Fetched, Job, Load, Loaded, Orphans, SetAside};
        !matches!(
            self,
            Abandoned
                | Claimed(_)
                | Fetched(_)
                | Job(_)
                | Load(_)
                | Loaded(_)
                | Orphans(_)
                | SetAside(_)
        )
    }
}

/// One room's outputs since its worker last took them.
#[derive(Default)]
pub(super) struct Outbox {
    outputs: Vec<Output>,
    /// The date of its last line of chat.
    last_line_us: u64,
}

impl Outbox {
    pub(super) fn push(&mut self, output: Output) {
        self.outputs.push(output);
    }

    pub(super) fn send(&mut self, to: impl IntoIterator<Item = PeerId>, message: &ServerMessage) {
        let mut encoded: Option<Arc<[u8]>> = None;
        for peer in to {
            let bytes = encoded.get_or_insert_with(|| message.encode().into());
            self.outputs.push(Output::Send(peer, bytes.clone()));
        }
    }

    /// No two lines of a room get the same date.
    pub(super) fn chat(&mut self, mut chat: Chat) {
        self.last_line_us = chat.line.date_us.max(self.last_line_us + 1);
        chat.line.date_us = self.last_line_us;
        self.outputs.push(Output::Chat(Box::new(chat)));
    }

    pub(super) fn show(&mut self, showing: Showing) {
        self.outputs.push(Output::Show(Box::new(showing)));
    }

    pub(super) fn commit(&mut self, commit: Commit) {
        self.outputs.push(Output::Commit(Box::new(commit)));
    }

    pub(super) fn release(&mut self, arrival: Arrival, turned_away: Option<Reason>) {
        self.outputs.push(Output::Released(Box::new(arrival), turned_away));
    }

    /// Takes back all that follows the last commit, which must not be told after a panic.
    pub(super) fn take_uncommitted(&mut self) -> Vec<Output> {
        let last_commit =
            self.outputs.iter().rposition(|output| matches!(output, Output::Commit(_)));
        self.outputs.split_off(last_commit.map_or(0, |last| last + 1))
    }

    /// Whether the room has said that it is over, asleep, or another server's.
    pub(super) fn ends_room(&self) -> bool {
        self.outputs
            .iter()
            .any(|output| matches!(output, Output::Closed | Output::Gone | Output::Asleep))
    }

    /// It keeps no room for more, since most rooms wait most of the time.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = Output> {
        std::mem::take(&mut self.outputs).into_iter()
    }
}

/// The reply to a refused message, counted as it is made. One that is not at hand is given by its kind.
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
