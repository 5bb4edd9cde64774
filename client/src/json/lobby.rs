//! What a game has been told outside any battle: the modes, and what it waits for.

use std::collections::BTreeMap;

use wego_protocol::lobby::{Guide, ModeTerms, Pick, SidesGuide};
use wego_protocol::net::Moment;
use wego_protocol::{BattleId, ModeInfo, WaitingRoom};

use super::guide;
use super::id::HexId;
use super::shapes::{Event, MailEntry, MailMatch, MailMatches, Member, Mode, Squad, Waiting};
use super::written::Written;
use crate::Client;

/// The SDK passes these on as notices, and does not keep them. A method that takes in a notice
/// returns its event.
pub(super) struct Lobby {
    offer: Offerings,
    account: Option<String>,
    waiting: Option<Waiting>,
    fills_at: Option<Moment>,
    /// For the private room that is about to be told of.
    picks: (Vec<Pick>, Option<Vec<String>>, Option<BattleId>),
    /// The one that he last asked for. Empty for the default.
    squad: String,
    draining: bool,
    mail: Mailbox,
    muted: Vec<String>,
}

/// His matches by mail, with each list as the state has it.
struct Mailbox {
    lists: MailMatches,
    written: (Written<Vec<MailMatch>>, Written<Vec<MailEntry>>),
}

impl Mailbox {
    fn new(lists: MailMatches) -> Self {
        Self { written: (Written::new(&lists.matches), Written::new(&lists.entries)), lists }
    }
}

/// What the server offers.
#[derive(Clone)]
pub(super) struct Offerings {
    pub(super) modes: Written<Vec<Mode>>,
    pub(super) squads: Written<BTreeMap<String, Squad>>,
    /// `None` unless the server has said.
    pub(super) has_world: Option<bool>,
}

impl Offerings {
    fn new(modes: &[ModeInfo], told: Option<&Guide>, more: (&[SidesGuide], &[ModeTerms])) -> Self {
        Self {
            modes: Written::new(&guide::modes(modes, told, more)),
            squads: Written::new(&guide::squads(modes, told)),
            has_world: told.map(|guide| guide.has_world),
        }
    }
}

impl Lobby {
    pub(super) fn new() -> Self {
        let (account, waiting, fills_at, picks, squad, draining, muted) = Default::default();
        Self {
            offer: Offerings::new(&[], None, (&[], &[])),
            mail: Mailbox::new(MailMatches::default()),
            account,
            waiting,
            fills_at,
            picks,
            squad,
            draining,
            muted,
        }
    }

    /// For a new login. What is offered stays, so that a screen need not go blank meanwhile.
    pub(super) fn afresh(&self) -> Self {
        Self { offer: self.offer.clone(), ..Self::new() }
    }

    pub(super) fn connected(
        &mut self,
        account: String,
        modes: &[ModeInfo],
        told: Option<&Guide>,
        more: (&[SidesGuide], &[ModeTerms]),
    ) -> Event {
        self.offer = Offerings::new(modes, told, more);
        (self.account, self.draining) = (Some(account.clone()), false);
        // They are sent again unless they are empty.
        (self.mail, self.muted) = (Mailbox::new(MailMatches::default()), Vec::new());
        Event::Connected { account }
    }

    pub(super) fn note_mail(&mut self, lists: MailMatches) -> Event {
        self.mail = Mailbox::new(lists);
        Event::Matches
    }

    pub(super) fn mail(&self) -> &MailMatches {
        &self.mail.lists
    }

    pub(super) fn written_mail(&self) -> (Written<Vec<MailMatch>>, Written<Vec<MailEntry>>) {
        self.mail.written.clone()
    }

    pub(super) fn note_muted(&mut self, names: Vec<String>) -> Event {
        self.muted = names;
        Event::Muted
    }

    pub(super) fn muted(&self) -> Vec<String> {
        self.muted.clone()
    }

    pub(super) fn queued(
        &mut self,
        mode: String,
        fills_at: Option<Moment>,
        entry: Option<BattleId>,
    ) -> Event {
        let (code, players, owner, invited, fills_in_ms) = Default::default();
        self.waiting = Some(Waiting {
            mode,
            code,
            players,
            owner,
            invited,
            fills_in_ms,
            entry: entry.map(HexId),
        });
        self.fills_at = fills_at;
        Event::Waiting
    }

    pub(super) fn note_picks(
        &mut self,
        picks: Vec<Pick>,
        invited: Option<Vec<String>>,
        entry: Option<BattleId>,
    ) {
        self.picks = (picks, invited, entry);
    }

    pub(super) fn in_room(
        &mut self,
        WaitingRoom { code, mode, players, seat }: WaitingRoom,
    ) -> Event {
        let (picks, invited, entry) = std::mem::take(&mut self.picks);
        let pick_of = |seat| picks.iter().find(|pick| pick.seat == seat);
        let owner = players.first().is_some_and(|first| first.seat == seat);
        let players = players.into_iter().map(|player| {
            let pick = pick_of(player.seat);
            Member {
                name: player.name,
                team: player.team.into(),
                own: player.seat == seat,
                squad: pick.map(|pick| pick.squad.clone()),
                ready: pick.is_none_or(|pick| pick.ready),
                away: pick.is_some_and(|pick| pick.away),
            }
        });
        let (code, players) = (Some(code), players.collect());
        self.waiting = Some(Waiting {
            mode,
            code,
            players,
            owner,
            invited,
            fills_in_ms: None,
            entry: entry.map(HexId),
        });
        self.fills_at = None;
        // The server does not repeat a built squad.
        if let Some(own) = pick_of(seat).filter(|own| !own.squad.is_empty()) {
            self.squad.clone_from(&own.squad);
        }
        Event::Waiting
    }

    pub(super) fn note_draining(&mut self, on: bool) -> Event {
        self.draining = on;
        Event::Draining { on }
    }

    /// Says whether he had an entry by mail before him.
    pub(super) fn put_entry_away(&mut self) -> bool {
        self.waiting.take_if(|waiting| waiting.entry.is_some()).is_some()
    }

    pub(super) fn stop_waiting(&mut self) {
        self.waiting = None;
    }

    pub(super) fn squad(&self) -> &str {
        &self.squad
    }

    pub(super) fn note_squad(&mut self, squad: String) {
        self.squad = squad;
    }

    pub(super) fn offerings(&self) -> Offerings {
        self.offer.clone()
    }

    pub(super) fn account(&self) -> Option<String> {
        self.account.clone()
    }

    pub(super) fn is_draining(&self) -> bool {
        self.draining
    }

    pub(super) fn waiting(&self, client: &Client) -> Option<Waiting> {
        let fills_in_ms = self.fills_at.map(|at| client.time_until(at).as_millis() as u64);
        self.waiting.clone().map(|waiting| Waiting { fills_in_ms, ..waiting })
    }
}
