//! Takes players to their matches by mail, and spectators to battles. A match by mail is awake for as
//! long as anyone visits it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Instant;

use metrics::{counter, histogram};
use wego_content::hash::id_from_name;
use wego_protocol::net::{Entropy, Moment};
use wego_protocol::{
    BattleId, ClientExtras, ClientMessage, Edition, Reason, Seat, ServerMessage, Team,
};

use super::audiences::Audiences;
use super::errands::{Errands, Finding, or_busy};
use super::lobby::{Choice, Lobby, MailCode, Place, Visit};
use super::mail::{Answer, Asked, Change, Lookout, Opened, Overview, Posting, Question};
use crate::metrics as names;
use crate::room::{Command, Commands, Output, refusal};
use crate::store::Owner;
use crate::store::shared::summaries;

pub(super) struct Visits {
    entropy: Entropy,
    /// How many requests have gone to the store.
    asked: u64,
    /// By number: those that were cancelled meanwhile. An entry that comes of one is withdrawn.
    cancelled: BTreeMap<u64, Posting>,
    /// For each match by mail that is being read: who waits for it.
    waking: BTreeMap<BattleId, BTreeMap<Arc<str>, Wish>>,
    /// Those that are being read so that the host can call them off.
    to_cancel: BTreeSet<BattleId>,
    /// Rooms that may have lost their last visitor.
    unvisited: BTreeSet<BattleId>,
    /// The accounts whose lists are being read, each with whether his has changed again since.
    refreshing: HashMap<Arc<str>, bool>,
}

enum Wish {
    Play { seat: Seat, round: Option<u32>, chat: Vec<ServerMessage>, asked_at: Instant },
    Watch(Option<Team>),
}

/// Where a battle is that someone wants to watch.
pub(super) struct Sighting {
    account: Arc<str>,
    number: u64,
    battle: BattleId,
    team: Option<Team>,
    /// With whether it is by mail.
    found: Result<(Owner, bool), Reason>,
}

/// The parts of the hub that a visit needs.
pub(super) struct Grounds<'a> {
    pub(super) now: Moment,
    pub(super) lobby: &'a mut Lobby,
    pub(super) lookout: &'a mut Lookout,
    pub(super) audiences: &'a mut Audiences,
    pub(super) errands: &'a Errands,
}

impl Visits {
    pub(super) fn new(entropy: Entropy) -> Self {
        let (asked, cancelled, waking, to_cancel, unvisited, refreshing) = Default::default();
        Self { entropy, asked, cancelled, waking, to_cancel, unvisited, refreshing }
    }

    /// Returns `None` for a message that is not about a visit.
    pub(super) fn receive(
        &mut self,
        account: &Arc<str>,
        (message, extras): (&ClientMessage, &ClientExtras),
        at: &mut Grounds<'_>,
    ) -> Option<Result<(), Reason>> {
        use ClientMessage::{Cancel, Leave, ListMatches, OpenMatch, Watch};
        let visit = match at.lobby.accounts().place_of(account) {
            Place::Visiting(visit) => Some(visit),
            _ => None,
        };
        if let Some(change) = visit.and_then(Visit::entry).and_then(|id| change_to(id, message)) {
            return Some(self.post(account, message.kind(), change, at));
        }
        let change = match (message, visit) {
            (ListMatches, _) => {
                self.refresh(account, at);
                return Some(Ok(()));
            }
            (Watch { battle, team }, _) => return Some(self.watch(account, *battle, *team, at)),
            (OpenMatch { battle, round }, _) => {
                return Some(self.ask(
                    account,
                    message.kind(),
                    Question::Open(*battle, *round),
                    at,
                ));
            }
            (Cancel, Some(Visit::Asking { number, .. })) => {
                self.cancelled.extend(posting(account, at).map(|posting| (number, posting)));
                return Some(Ok(()));
            }
            (Cancel, Some(Visit::Match(..) | Visit::Waking(_))) => {
                return Some(Err(Reason::ALREADY_SEATED));
            }
            (Leave { battle }, Some(Visit::Match(his, _) | Visit::Watching(his)))
                if *battle != his =>
            {
                return Some(Err(Reason::NOT_SEATED));
            }
            (Leave { .. } | Cancel, Some(visit)) => {
                if let Visit::Match(battle, seat) = visit {
                    at.lobby.outbox().command(battle, Command::Leave(seat));
                }
                at.lobby.make_idle(account);
                return Some(Ok(()));
            }
            _ => self.new_entry(account, message, extras, at.lobby)?,
        };
        Some(self.post(account, message.kind(), change, at))
    }

    pub(super) fn take_answer(&mut self, answer: Answer, at: &mut Grounds<'_>) {
        let Answer {
            asked: Asked { account, request, at: asked_at },
            overview,
            refusal: refused,
            opened,
            posted_to,
        } = answer;
        if let Some(others) = posted_to {
            at.lookout.look_by(at.now);
            self.tell_changed(&others, at);
        }
        if request.is_none() && self.refreshing.remove(&account) == Some(true) {
            self.refresh(&account, at);
        }
        overview.into_iter().for_each(|overview| tell_list(&account, &overview, at));
        let (peer, kind) = (at.lobby.accounts().peer_of(&account), request.map(|(_, kind)| kind));
        let cancelled = request.and_then(|(number, _)| self.cancelled.remove(&number));
        let opened = match (cancelled, opened) {
            (Some(posting), Some((id, Opened::Entry(_)))) => {
                let withdrawal = Question::Post(posting, Change::Withdraw(id));
                let request = request.map(|(number, _)| (number, ClientMessage::Cancel.kind()));
                return send_question(&account, request, withdrawal, at);
            }
            (_, opened) => opened,
        };
        match (at.lobby.accounts().place_of(&account), request, &opened) {
            (Place::Visiting(Visit::Asking { number, .. }), Some((its, _)), _) if number == its => {
            }
            (Place::Visiting(Visit::Entry(his)), None, Some((id, _))) if his == *id => {}
            // A later change to the entry is under way, whose answer will show it.
            (Place::Visiting(Visit::Asking { entry: Some(his), .. }), _, Some((id, _)))
                if his == *id =>
            {
                let refused =
                    refused.zip(kind).map(|(reason, kind)| refusal(Err(kind), reason.into()));
                return refused.into_iter().for_each(|it| at.lobby.outbox().send(peer, it));
            }
            _ => return,
        }

        let is_opening =
            kind == Some(ClientMessage::OpenMatch { battle: BattleId(0), round: None }.kind());
        let refused = match (refused, &opened) {
            // He has lost nothing, so he is to ask again.
            (Some(Reason::BUSY), _) if is_opening => return at.lobby.send_away(&account, None),
            (None, Some((_, Opened::Nothing))) if is_opening => Some(Reason::UNKNOWN_BATTLE),
            (refused, _) => refused,
        };
        if let Some((reason, kind)) = refused.zip(kind) {
            at.lobby.outbox().send(peer, refusal(Err(kind), reason.into()));
        }
        match opened {
            Some((id, Opened::Entry(told))) => {
                at.lobby.accounts_mut().set_place(&account, Place::Visiting(Visit::Entry(id)));
                at.lobby.outbox().send_with(peer, told.0, told.1);
            }
            Some((_, Opened::Match { battle, seat, round, owner, chat })) => self.go_to(
                &account,
                (battle, owner, true),
                Wish::Play { seat, round, chat, asked_at },
                at,
            ),
            _ => at.lobby.make_idle(&account),
        }
    }

    pub(super) fn take_sighting(
        &mut self,
        Sighting { account, number, battle, team, found }: Sighting,
        at: &mut Grounds<'_>,
    ) {
        let is_cancelled = self.cancelled.remove(&number).is_some();
        if at.lobby.accounts().place_of(&account)
            == Place::Visiting(Visit::Asking { number, entry: None })
        {
            match found {
                _ if is_cancelled => at.lobby.make_idle(&account),
                Ok((owner, by_mail)) => {
                    self.go_to(&account, (battle, owner, by_mail), Wish::Watch(team), at)
                }
                Err(why) => turn_away(&account, battle, why, at.lobby),
            }
        }
    }

    /// Opens the match by mail among a room's commands, and lets in those who wait. Returns the rest.
    pub(super) fn take_loaded(
        &mut self,
        room: BattleId,
        commands: Commands,
        at: &mut Grounds<'_>,
    ) -> Commands {
        let mut rest = Vec::new();
        for (id, command) in commands {
            match command {
                Command::ResumeArena(mut stored) if stored.saved.is_by_mail() => {
                    counter!(names::MAIL_WAKES).increment(1);
                    stored.mail_clock = at.lookout.clock(at.now, at.lobby.config());
                    at.lobby.wake_by_mail(id, stored);
                }
                command => rest.push((id, command)),
            }
        }
        let is_open = at.lobby.arenas().rosters().contains_key(&room);
        if self.to_cancel.remove(&room) && is_open {
            at.lobby.outbox().command(room, Command::Cancel);
        }
        for (account, wish) in self.waking.remove(&room).unwrap_or_default() {
            match at.lobby.accounts().place_of(&account) == Place::Visiting(Visit::Waking(room)) {
                true if is_open => enter(&account, room, wish, at),
                // Another server came first, or it has closed.
                true => at.lobby.send_away(&account, None),
                false => {}
            }
        }
        self.unvisited.insert(room);
        rest
    }

    /// A match by mail is woken for it.
    pub(super) fn cancel(&mut self, battle: BattleId, by_mail: bool, at: &mut Grounds<'_>) {
        if at.lobby.arenas().rosters().contains_key(&battle) {
            at.lobby.outbox().command(battle, Command::Cancel);
        } else if by_mail && at.lookout.clock(at.now, at.lobby.config()).is_some() {
            self.to_cancel.insert(battle);
            at.lobby.load(vec![battle]);
        }
    }

    /// Tells rooms who has gone, and puts the matches by mail to sleep that nobody visits.
    pub(super) fn settle(&mut self, at: &mut Grounds<'_>) {
        for (account, visit) in at.lobby.accounts_mut().take_ended_visits() {
            let place = at.lobby.accounts().place_of(&account);
            match visit {
                _ if place == Place::Visiting(visit) => {}
                Visit::Match(battle, seat) => {
                    at.lobby.outbox().command(battle, Command::Connect(seat, None));
                    self.unvisited.insert(battle);
                }
                Visit::Watching(battle) => {
                    at.audiences.remove(battle, &account);
                    self.unvisited.insert(battle);
                }
                Visit::Asking { .. } | Visit::Entry(_) | Visit::Waking(_) => {}
            }
        }
        for battle in std::mem::take(&mut self.unvisited) {
            let by_mail = at.lobby.arenas().rosters().get(&battle).is_some_and(|it| it.by_mail);
            if by_mail
                && at.audiences.size(battle) == 0
                && players_in(battle, at.lobby).next().is_none()
            {
                at.lobby.put_to_sleep(battle);
            }
        }
    }

    /// Sends each of these who is here his list anew.
    pub(super) fn tell_changed(&mut self, accounts: &[String], at: &mut Grounds<'_>) {
        for account in accounts {
            let known = at.lobby.accounts().get(account);
            if known.is_some_and(|it| it.peer.is_some() && it.client.edition >= Edition::MAIL) {
                self.refresh(&account.as_str().into(), at);
            }
        }
    }

    /// One read at a time for each account, however fast others change his matches.
    fn refresh(&mut self, account: &Arc<str>, at: &mut Grounds<'_>) {
        if *self.refreshing.entry(account.clone()).and_modify(|again| *again = true).or_default() {
            return;
        }
        let entry = match at.lobby.accounts().place_of(account) {
            Place::Visiting(Visit::Entry(id)) => Some(id),
            _ => None,
        };
        send_question(account, None, Question::List(entry), at);
    }

    /// What a request for a seat comes to in a mode by mail.
    fn new_entry(
        &mut self,
        account: &str,
        message: &ClientMessage,
        extras: &ClientExtras,
        lobby: &Lobby,
    ) -> Option<Change> {
        let edition = lobby.accounts().edition_of(account);
        let by_mail = |name: &str| {
            lobby
                .config()
                .game
                .modes
                .offered(name, edition)
                .ok()
                .filter(|it| it.terms.await_absent)
                .cloned()
        };
        let choice = |squad: &String, team: Option<Team>| Choice {
            team,
            squad: Some(squad.clone()),
            ready: None,
        };
        let mut id = |key: u64| {
            id_from_name(&format!(
                "entry/{account}/{}",
                if key == 0 { self.entropy.word() } else { key }
            ))
        };
        Some(match message {
            ClientMessage::QuickMatch { mode, squad } => {
                let mode = by_mail(mode)?;
                Change::Queue(id(extras.quick_key), mode, choice(squad, extras.team_wanted))
            }
            ClientMessage::PlayComputer { mode, squad, .. } => {
                let mode = by_mail(mode)?;
                Change::Solo(
                    id(extras.solo_key),
                    mode,
                    choice(squad, extras.team_played),
                    extras.strength,
                )
            }
            ClientMessage::CreateRoom { mode, squad } => {
                let (mode, id) = (by_mail(mode)?, id(extras.room_key));
                Change::Challenge(
                    id,
                    mode,
                    choice(squad, None),
                    MailCode::random(&mut self.entropy).to_string(),
                )
            }
            ClientMessage::JoinRoom { code, squad, team } => {
                let choice = Choice { ready: Some(!extras.choosing), ..choice(squad, *team) };
                Change::Join(MailCode::parse(code)?.to_string(), choice)
            }
            _ => return None,
        })
    }

    fn post(
        &mut self,
        account: &Arc<str>,
        kind: u8,
        change: Change,
        at: &mut Grounds<'_>,
    ) -> Result<(), Reason> {
        let posting = posting(account, at).ok_or(Reason::NOT_SEATED)?;
        self.ask(account, kind, Question::Post(posting, change), at)
    }

    fn ask(
        &mut self,
        account: &Arc<str>,
        kind: u8,
        question: Question,
        at: &mut Grounds<'_>,
    ) -> Result<(), Reason> {
        let entry = match &question {
            Question::Post(_, change) => change.of_own_entry(),
            _ => None,
        };
        let number = self.begin(account, entry, at.lobby)?;
        send_question(account, Some((number, kind)), question, at);
        Ok(())
    }

    /// Returns the number of the request, for which he gives up his place.
    fn begin(
        &mut self,
        account: &str,
        entry: Option<BattleId>,
        lobby: &mut Lobby,
    ) -> Result<u64, Reason> {
        if !lobby.make_way(account) {
            return Err(Reason::ALREADY_SEATED);
        }
        self.asked += 1;
        lobby
            .accounts_mut()
            .set_place(account, Place::Visiting(Visit::Asking { number: self.asked, entry }));
        Ok(self.asked)
    }

    fn watch(
        &mut self,
        account: &Arc<str>,
        battle: BattleId,
        team: Option<Team>,
        at: &mut Grounds<'_>,
    ) -> Result<(), Reason> {
        let (account, number) = (account.clone(), self.begin(account, None, at.lobby)?);
        if at.lobby.arenas().rosters().contains_key(&battle) {
            enter(&account, battle, Wish::Watch(team), at);
            return Ok(());
        }
        at.errands.send(at.lobby, move |store| {
            let mut find = || {
                Ok(match store.with_sql(|sql| summaries::find(sql, battle))? {
                    None => Err(Reason::UNKNOWN_BATTLE),
                    Some(summary) if summary.is_over_by_mail() => Err(Reason::UNKNOWN_BATTLE),
                    Some(summary) if summary.watching.is_none() => Err(Reason::NO_SPECTATORS),
                    Some(summary) => Ok((store.owner(battle)?, summary.turn.is_some())),
                })
            };
            Finding::Sighting(Box::new(Sighting {
                found: or_busy(find()),
                account,
                number,
                battle,
                team,
            }))
        });
        Ok(())
    }

    fn go_to(
        &mut self,
        account: &Arc<str>,
        (battle, owner, by_mail): (BattleId, Owner, bool),
        wish: Wish,
        at: &mut Grounds<'_>,
    ) {
        let can_wake = by_mail && at.lookout.clock(at.now, at.lobby.config()).is_some();
        match owner {
            _ if at.lobby.arenas().rosters().contains_key(&battle) => {
                enter(account, battle, wish, at)
            }
            Owner::Peer(peer) => at.lobby.send_away(account, Some(peer.address)),
            Owner::Nobody if can_wake => {
                at.lobby.accounts_mut().set_place(account, Place::Visiting(Visit::Waking(battle)));
                self.waking.entry(battle).or_default().insert(account.clone(), wish);
                at.lobby.load(vec![battle]);
            }
            _ => at.lobby.send_away(account, None),
        }
    }
}

/// What a message comes to for one who has this entry before him.
fn change_to(entry: BattleId, message: &ClientMessage) -> Option<Change> {
    Some(match message {
        ClientMessage::Choose { team, squad, ready } => {
            let squad = (!squad.is_empty()).then(|| squad.clone());
            Change::Choose(entry, Choice { team: *team, squad, ready: *ready })
        }
        ClientMessage::StartRoom => Change::Start(entry),
        ClientMessage::QueueParty => Change::QueueParty(entry),
        ClientMessage::Cancel => Change::Withdraw(entry),
        _ => return None,
    })
}

fn posting(account: &Arc<str>, at: &Grounds<'_>) -> Option<Posting> {
    let known = at.lobby.accounts().get(account)?;
    let (name, client) = (known.name.clone(), known.client.clone());
    Some(Posting { account: account.clone(), name, client, date_ms: at.lookout.date_ms(at.now) })
}

/// The match then goes to sleep. Their clients ask for it again, and so have it read anew.
pub(super) fn send_visitors_away(battle: BattleId, at: &mut Grounds<'_>) {
    if at.lobby.arenas().rosters().contains_key(&battle) {
        let mut visitors = at.audiences.accounts(battle);
        visitors.extend(players_in(battle, at.lobby).cloned());
        visitors.iter().for_each(|account| at.lobby.send_away(account, None));
    }
}

/// Those who have it open on this server.
fn players_in(battle: BattleId, lobby: &Lobby) -> impl Iterator<Item = &Arc<str>> {
    let seated = lobby.arenas().rosters().get(&battle).into_iter().flat_map(|it| &it.accounts);
    seated.filter(move |account| lobby.accounts().place_of(account).room() == Some(battle))
}

pub(super) fn tell_list(account: &str, overview: &Overview, at: &mut Grounds<'_>) {
    let (matches, entries) = overview.listed(account, at.lookout.dates());
    let peer = at.lobby.accounts().peer_of(account);
    at.lobby.outbox().send(peer, ServerMessage::Matches { matches, entries });
}

fn send_question(
    account: &Arc<str>,
    request: Option<(u64, u8)>,
    question: Question,
    at: &mut Grounds<'_>,
) {
    let (config, asked) = (
        at.lobby.config().clone(),
        Asked { account: account.clone(), request, at: Instant::now() },
    );
    at.errands.send(at.lobby, move |store| {
        Finding::Overview(Box::new(question.answer(store, &config.game.modes, asked)))
    });
}

/// The room is open on this server.
fn enter(account: &Arc<str>, battle: BattleId, wish: Wish, at: &mut Grounds<'_>) {
    let Some(peer) = at.lobby.accounts().peer_of(account) else { return };
    let visit = match wish {
        Wish::Play { seat, round, chat, asked_at } => {
            histogram!(names::MAIL_OPEN).record(asked_at.elapsed());
            let outbox = at.lobby.outbox();
            outbox.command(battle, Command::Visit { seat, peer, round });
            for line in chat {
                outbox.command(battle, Command::Forward(Output::Send(peer, line.encode().into())));
            }
            Visit::Match(battle, seat)
        }
        Wish::Watch(team) => {
            if let Err(why) = check_spectator(account, battle, at) {
                return turn_away(account, battle, why, at.lobby);
            }
            at.audiences.add(battle, account, peer, team);
            at.lobby.outbox().command(battle, Command::Watch(peer, team));
            Visit::Watching(battle)
        }
    };
    at.lobby.accounts_mut().set_place(account, Place::Visiting(visit));
}

fn check_spectator(account: &Arc<str>, battle: BattleId, at: &Grounds<'_>) -> Result<(), Reason> {
    let roster = at.lobby.arenas().rosters().get(&battle).ok_or(Reason::UNKNOWN_BATTLE)?;
    let client = &at.lobby.accounts().get(account).ok_or(Reason::NOT_SEATED)?.client;
    if roster.accounts.contains(account) {
        Err(Reason::OWN_BATTLE)
    } else if !client.may_watch(roster.spectators) {
        Err(Reason::NO_SPECTATORS)
    } else if client.edition < roster.edition {
        Err(Reason::OLD_CLIENT)
    } else if at.audiences.size(battle) >= at.lobby.config().settings.lobby.spectators as usize {
        Err(Reason::BUSY)
    } else {
        Ok(())
    }
}

fn turn_away(account: &str, battle: BattleId, why: Reason, lobby: &mut Lobby) {
    let (peer, request) =
        (lobby.accounts().peer_of(account), ClientMessage::Watch { battle, team: None });
    lobby.outbox().send(peer, refusal(Ok(&request), why.into()));
    lobby.make_idle(account);
}
