//! One player's game, driven by commands.

use std::path::Path;
use std::sync::Arc;

use wego_protocol::limits::{MAX_CHAT_CHARS, is_plain_text};
use wego_protocol::{BattleId, ClientMessage, Farewell, Reason, Refusal};

use super::battle::ShownBattle;
use super::changes::{Change, Told};
use super::command::Command;
use super::connection::{Connection, Loss};
use super::endings::{self, Endings};
use super::id::{HexId, Id};
use super::lobby::{Lobby, Offerings};
use super::reading::Message;
use super::reply::{self, Body, reply};
use super::roll::RollCall;
use super::shapes::{Event, Opponents, State};
use super::shelf::Shelf;
use super::source::Source;
use super::world::World;
use super::{Failure, ladder, settings};
use crate::player::Update;
use crate::{Battle, Client, Identity, Notice, Options, Request};

/// A [`Client`] with a planner. Its state changes only by its commands, and as its events are polled.
///
/// ```
/// use serde_json::{Value, json};
/// use wego_client::json::Game;
///
/// # let silent = std::net::UdpSocket::bind("127.0.0.1:0")?;
/// # let address = silent.local_addr()?;
/// let options = json!({ "server": address, "name": "Ann", "profile": "" });
/// let mut game = Game::open(&options.to_string())?;
/// // A request for a seat is kept until there is a connection.
/// let reply = game.command(r#"{"command": "quick_match", "mode": "duel"}"#);
/// let state: Value = serde_json::from_str(&reply)?;
/// assert_eq!(state["ok"], true);
/// assert_eq!(state["connection"]["state"], "connecting");
/// // Each frame:
/// while let Some(event) = game.poll() {
///     println!("{event}");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Game {
    client: Client,
    source: Source,
    logins: u32,
    /// `None` unless changes are sent.
    told: Option<Told>,
    connection: Connection,
    lobby: Lobby,
    world: World,
    battle: Option<ShownBattle>,
    roll: RollCall,
    endings: Endings,
    shelf: Shelf,
    /// The second event of a notice that has two.
    next_event: Option<Event>,
    /// He was sent to another server, which has not yet said where he is.
    redirected: bool,
    /// A bot is not sent them at its login.
    must_ask_for_matches: bool,
}

impl Game {
    /// Starts to connect. It waits only to look up a server's name.
    pub fn open(options: &str) -> Result<Self, Failure> {
        let (options, sends_changes) = settings::read(options)?;
        let (name, ticket) = (options.name.clone(), options.ticket.clone());
        let is_key_fixed = options.server_key.is_some();
        let options = Box::new(Options { ticket: None, ..options });
        Self::start(Source::Own { options, is_key_fixed }, name, ticket, sends_changes)
    }

    pub(super) fn start(
        source: Source,
        name: String,
        ticket: Option<String>,
        sends_changes: bool,
    ) -> Result<Self, Failure> {
        let (client, connection) = source.connect(name, ticket)?;
        Ok(Self {
            client,
            connection,
            shelf: Shelf::new(source.profile(), source.is_hosted()),
            source,
            logins: 1,
            told: sends_changes.then(Told::default),
            lobby: Lobby::new(),
            world: World::default(),
            battle: None,
            roll: RollCall::default(),
            endings: Endings::default(),
            next_event: None,
            redirected: false,
            must_ask_for_matches: false,
        })
    }

    /// The folder in which it keeps things, if it has one.
    pub fn profile(&self) -> Option<&Path> {
        self.source.profile()
    }

    /// How many logins it has been asked for: one, and each `reconnect`.
    pub fn logins(&self) -> u32 {
        self.logins
    }

    /// About how many events wait to be polled.
    pub fn backlog(&self) -> usize {
        self.client.unread()
    }

    /// Why its last session ended, unless it has logged in since.
    pub fn lost_by(&self) -> Option<Farewell> {
        self.connection.lost_by()
    }

    /// Whether his side knows of few soldiers on a small map, if any, so that planning is quick.
    pub fn is_small(&self) -> bool {
        self.battle.iter().map(|shown| shown.battle().knowledge()).all(|known| {
            let (width, height) = (known.terrain().width(), known.terrain().height());
            known.view().soldiers.len() <= 48 && u32::from(width) * u32::from(height) <= 128 * 128
        })
    }

    /// While this is false, `open_replay` is refused as `busy`.
    pub fn allow_replays(&mut self, is_allowed: bool) {
        self.shelf.may_open = is_allowed;
    }

    /// Whether a replay is open.
    pub fn has_replay(&self) -> bool {
        self.shelf.is_open()
    }

    /// A [`Host`](super::Host)'s game stays in a battle that is over until [`Self::confirm_ending`]
    /// or his next request. So if `ended` never reaches him, his next game is told again.
    pub fn has_unconfirmed_ending(&self) -> bool {
        self.client.has_unconfirmed_ending()
    }

    /// Says that he has had the event `ended`.
    pub fn confirm_ending(&self) {
        self.client.confirm_ending();
    }

    /// The next event, if there is one.
    pub fn poll(&mut self) -> Option<String> {
        let mut event = self.next_event.take();
        while event.is_none() {
            event = self.client.next_update().map(|update| self.event_for(update))?;
        }
        Some(reply::event(Body::of(&event), self.changes()))
    }

    /// Carries out a command at once, and returns its reply.
    pub fn command(&mut self, text: &str) -> String {
        let (id, outcome) = match Message::read(text) {
            Ok(message) => (message.id.clone(), self.answer(&message)),
            Err((id, failure)) => (id, Err(failure)),
        };
        reply(id, outcome, self.changes())
    }

    /// Since the last call. There are none unless changes are sent.
    pub(super) fn changes(&mut self) -> Vec<Change> {
        let state = self.told.is_some().then(|| self.state());
        self.told.as_mut().zip(state).map(|(told, state)| told.update(state)).unwrap_or_default()
    }

    fn answer(&mut self, message: &Message) -> Result<Body, Failure> {
        Ok(match self.carry_out(message)? {
            Some(answer) => answer,
            None if message.state.unwrap_or(self.told.is_none()) => Body::of(&self.state()),
            None => Body::empty(),
        })
    }

    /// Not every notice has an event.
    fn event_for(&mut self, Update { notice, battle, wants_seat }: Update) -> Option<Event> {
        self.world.note(&notice, &self.client);
        Some(match notice {
            Notice::Connected { account, modes, guide, sides, terms, .. } => {
                self.connection.note_login();
                self.must_ask_for_matches = self.client.identity().bot;

                self.lobby.connected(account, &modes, guide.as_deref(), (&sides, &terms))
            }
            Notice::Disconnected { reason, retrying, server, ban, new_key } => {
                self.endings.drop_offer();
                if !retrying {
                    self.lobby.stop_waiting();
                }
                self.connection.note_loss(Loss { reason, retrying, server, ban, new_key })
            }
            Notice::Queued { mode, fills_at, entry } => {
                self.drop_overtaken_visit();
                self.lobby.queued(mode, fills_at, entry)
            }
            Notice::Picks { picks, invited, entry } => {
                self.lobby.note_picks(picks, invited, entry);
                return None;
            }
            Notice::RematchOffered { battle, by } => self.endings.note_offer(battle, by),
            Notice::MissedScores(scores) => {
                self.endings.note_missed_scores(scores);
                return None;
            }
            Notice::Missed(debrief) => {
                let shown =
                    self.battle.take_if(|it| it.battle().briefing().battle == debrief.battle);
                self.endings.note_missed(&debrief, shown.as_ref().map(ShownBattle::battle))
            }
            Notice::Waiting(room) => {
                self.drop_overtaken_visit();
                self.endings.drop_offer();
                self.lobby.in_room(room)
            }
            Notice::Matches { matches, entries } => {
                self.lobby.note_mail(ladder::mail(matches, entries))
            }
            Notice::Battles(listed) => ladder::battles(listed),
            Notice::History(past) => ladder::history(past),
            Notice::Ranks(board) => ladder::leaderboard(board),
            Notice::KeptReplay { battle, replay } => Event::ReplayFetched {
                battle: HexId(battle),
                replay_file: self.shelf.keep_fetched(battle, &replay),
            },
            Notice::Muted(names) => self.lobby.note_muted(names),
            Notice::Reported(name) => Event::Reported { name },
            Notice::Draining { on } => self.lobby.note_draining(on),
            Notice::Atlas(atlas) => self.world.take_atlas(atlas),
            Notice::Company(company) => self.world.take_company(company),
            Notice::Death(death) => self.world.take_death(*death),
            Notice::Redirected => {
                self.redirected = true;
                self.endings.drop_offer();
                return None;
            }
            // He is idle on the new server only until the SDK has repeated his request.
            Notice::Idle if std::mem::take(&mut self.redirected) && wants_seat => return None,
            Notice::Idle => {
                let gone = self.battle.take_if(|shown| !shown.is_over());
                self.next_event = gone.and_then(|shown| self.endings.note_vanished(shown.battle()));
                self.lobby.stop_waiting();
                Event::Idle
            }
            Notice::Joined { briefing, same_simulation, .. } => {
                self.battle = Some(ShownBattle::new(battle?, self.battle.take()));
                self.redirected = false;
                self.roll.join(briefing.battle);
                self.endings.dismiss();
                self.endings.drop_offer();
                self.shelf.close();
                self.lobby.stop_waiting();
                Event::Joined { place: briefing.mode.clone(), same_simulation }
            }
            Notice::Refused { request, refusal: Refusal { reason, soldier, order } } => {
                self.battle.take_if(|_| reason == Reason::LOCATION_FULL && battle.is_none());
                // A refused chat line or question must not cost him what he can take back.
                let chat = ClientMessage::Chat { team_only: false, text: String::new() };
                if request != chat.kind() && request < ClientMessage::ListMatches.kind() {
                    self.battle.iter_mut().for_each(|shown| shown.restore_plan(&self.client));
                }
                let (text, soldier) = (why_refused(request, reason), soldier.map(Id::from));
                Event::Refused {
                    reason: reason.label(),
                    text,
                    soldier,
                    order,
                    question: ladder::question(request),
                }
            }
            Notice::Joining { place, .. } => Event::Joining { place },
            Notice::Said { name, text } => Event::Chat { name, text, team_only: false },
            Notice::Announcement { text } => Event::Announcement { text },
            notice => self.battle_event(notice, battle)?,
        })
    }

    /// As the SDK does, on hearing that he waits elsewhere. An ending stays on show.
    fn drop_overtaken_visit(&mut self) {
        self.battle.take_if(|shown| shown.battle().is_a_visit() && !shown.is_over());
    }

    /// The shown battle hears of each of these first.
    fn battle_event(&mut self, notice: Notice, after: Option<Arc<Battle>>) -> Option<Event> {
        // He may have put it away since.
        let is_shown = |it: &&mut ShownBattle| {
            after.iter().all(|after| after.briefing().battle == it.battle().briefing().battle)
        };
        let shown = self.battle.as_mut().filter(is_shown)?;
        match notice {
            Notice::Roll(ref roll) => {
                let roll = roll.clone();
                shown.update(notice, after, &self.client);
                Some(self.roll.update(roll, shown.battle()))
            }
            Notice::Ended {
                battle,
                outcome,
                seed,
                seed_matches,
                ref replay,
                ref debrief,
                ref scoreboard,
                while_away,
            } => {
                let briefing = shown.battle().briefing().clone();
                let mut ending = endings::describe(
                    (battle, &briefing.mode),
                    outcome,
                    debrief.as_deref(),
                    scoreboard,
                );
                (ending.seed, ending.seed_matches) =
                    (Some(hex::encode(seed.0)), Some(seed_matches));
                ending.while_away = while_away;
                let replay_file = self.shelf.keep(&mut ending, replay);
                shown.update(notice, after, &self.client);
                if !briefing.location {
                    let against = shown
                        .battle()
                        .vantage()
                        .is_none()
                        .then(|| self.endings.note_end(shown.battle()));
                    ending.rematch = against
                        .filter(|it| !shown.battle().is_by_mail() || *it == Opponents::Computer);
                    shown.end(ending.clone());
                }
                Some(Event::Ended { ending: Box::new(ending), replay_file })
            }
            notice => shown.update(notice, after, &self.client),
        }
    }

    /// Returns the answer to a question. Any other command is answered with the state.
    fn carry_out(&mut self, message: &Message) -> Result<Option<Body>, Failure> {
        let or_default = Option::<String>::unwrap_or_default;
        match message.as_a()? {
            Command::State => {}
            Command::Reconnect { name } => self.reconnect(name)?,
            Command::TrustKey { key } => {
                let met = self.connection.new_key().filter(|met| key.parse().ok() == Some(*met));
                let unmet = || {
                    Failure::new("wrong_key", "that is not the new key that the server has shown")
                };
                self.source.trust(met.ok_or_else(unmet)?)?;
                self.reconnect(None)?
            }
            Command::SetTicket { ticket } => self.client.set_ticket(ticket),
            Command::QuickMatch { mode, squad, team } => {
                let (mode, squad) = (or_default(mode), or_default(squad));
                self.ask_for_seat(match team.map(Id::team) {
                    Some(team) => Request::QuickMatchAs { mode, squad, team },
                    None => Request::QuickMatch { mode, squad },
                })?
            }
            Command::CreateRoom { mode, squad } => self.ask_for_seat(Request::CreateRoom {
                mode: or_default(mode),
                squad: or_default(squad),
            })?,
            Command::JoinRoom { code, squad, team, ready } => {
                // A server of the first release takes neither.
                let code = code.replace(|c: char| c.is_whitespace() || c == '-', "");
                let (squad, team) = (or_default(squad), team.map(Id::team));
                self.ask_for_seat(match ready {
                    Some(false) => Request::VisitRoom { code, squad, team },
                    _ => Request::JoinRoom { code, squad, team },
                })?
            }
            Command::Choose { team, squad, ready } => {
                let (squad, team) = (or_default(squad), team.map(Id::team));
                self.client.send(Request::Choose { team, squad: squad.clone(), ready })?;
                if !squad.is_empty() {
                    self.lobby.note_squad(squad);
                }
            }
            Command::PlayComputer { mode, squad, timer, team, strength } => {
                self.ask_for_seat(Request::PlayComputerAs {
                    mode: or_default(mode),
                    squad: or_default(squad),
                    timer: timer.unwrap_or(false),
                    team: team.map(Id::team),
                    strength,
                })?
            }
            Command::Rematch { squad } => {
                let request =
                    self.endings.rematch(squad.unwrap_or_else(|| self.lobby.squad().to_owned()));
                let none =
                    || Failure::new(Reason::NOT_SEATED.label(), "there is no battle to play again");
                self.ask_for_seat(request.ok_or_else(none)?)?;
                self.endings.drop_offer();
            }
            Command::Replays => return Ok(Some(Body::of(&self.shelf.list()?))),
            Command::OpenReplay { .. } if self.battle.as_ref().is_some_and(|it| !it.is_over()) => {
                return Err(Failure::new(
                    Reason::ALREADY_SEATED.label(),
                    "a replay cannot be watched during a battle or in the world",
                ));
            }
            Command::OpenReplay { battle, replay_file, path } => {
                self.shelf.open(battle, replay_file, path)?
            }
            Command::CloseReplay => self.shelf.close(),
            Command::EnterWorld => self.ask_for_seat(Request::EnterWorld)?,
            Command::Atlas => return Ok(Some(Body::of(&self.world.atlas()?))),
            Command::FatalRound => return Ok(Some(Body::of(&self.world.fatal_round()?))),
            Command::DismissDeath => self.world.dismiss_death(&self.client),
            Command::StartRoom => self.client.send(Request::StartRoom)?,
            Command::Cancel => self.client.send(Request::Cancel)?,
            Command::Resign => {
                self.client.send(Request::Resign)?;
                self.battle.iter().for_each(|shown| self.roll.resign(shown.battle()));
            }
            Command::Leave if self.endings.dismiss() => {}
            Command::Leave if self.lobby.put_entry_away() => self.client.send(Request::Leave)?,
            Command::Leave => {
                self.battle.take().ok_or(Reason::NOT_SEATED)?;
                // After a battle's end the SDK has left already.
                self.client.send(Request::Leave).ok();
            }
            Command::Chat { text, .. } if !is_plain_text(&text, MAX_CHAT_CHARS) => {
                return Err(Reason::BAD_TEXT.into());
            }
            Command::Chat { text, team_only } => {
                self.client.send(Request::Chat { team_only: team_only.unwrap_or(false), text })?
            }
            Command::Matches => {
                if self.must_ask_for_matches {
                    self.must_ask_for_matches = self.client.send(Request::ListMatches).is_err();
                }
                return Ok(Some(Body::of(self.lobby.mail())));
            }
            Command::OpenMatch { battle } => self.ask_for_seat(Request::OpenMatch(battle.0))?,
            Command::QueueParty => self.client.send(Request::QueueParty)?,
            Command::Battles { mode, before } => {
                self.client.send(Request::ListBattles { mode: or_default(mode), before })?
            }
            Command::Watch { battle, team } => {
                self.ask_for_seat(Request::Watch { battle: battle.0, team: team.map(Id::team) })?
            }
            Command::AllowWatching { on } => self.client.send(Request::AllowWatching(on))?,
            Command::History { battle } => {
                self.client.send(Request::ListHistory { before: battle.map(|it| it.0) })?
            }
            Command::FetchReplay { battle } => self.client.send(Request::FetchReplay(battle.0))?,
            Command::Leaderboard { mode, skip } => self
                .client
                .send(Request::ListRanks { mode: or_default(mode), skip: skip.unwrap_or(0) })?,
            Command::Mute { name, on, battle } => {
                let (on, battle) = (on.unwrap_or(true), self.where_they_met(battle));
                let battle = if on { battle? } else { battle.unwrap_or_default() };
                self.client.send(Request::Mute { battle, name, on })?
            }
            Command::Report { reason, .. } if !is_plain_text(&reason, MAX_CHAT_CHARS) => {
                return Err(Reason::BAD_TEXT.into());
            }
            Command::Report { name, reason, battle } => self.client.send(Request::Report {
                battle: self.where_they_met(battle)?,
                name,
                reason,
            })?,
            Command::ForTheBattle => {
                if let Some(viewer) = self.shelf.viewer() {
                    return viewer.answer(message).map(Some);
                }
                let command = message.as_a()?;
                let shown = self.battle.as_mut().ok_or(Reason::NOT_SEATED)?;
                return shown.carry_out(command, &self.client);
            }
        }
        Ok(None)
    }

    fn where_they_met(&self, given: Option<HexId>) -> Result<BattleId, Reason> {
        let shown = self.battle.as_ref().map(|shown| shown.battle().briefing().battle);
        given.map(|it| it.0).or(shown).or(self.endings.last_battle()).ok_or(Reason::NOT_SEATED)
    }

    fn reconnect(&mut self, new_name: Option<String>) -> Result<(), Failure> {
        let Identity { name, ticket, .. } = self.client.identity();
        let (client, connection) = self.source.connect(new_name.unwrap_or(name), ticket)?;
        std::mem::replace(&mut self.client, client).drop_without_waiting();
        (self.connection, self.lobby, self.logins) =
            (connection, self.lobby.afresh(), self.logins + 1);
        (self.world, self.battle, self.roll, self.endings) = Default::default();
        (self.next_event, self.redirected) = (None, false);
        self.shelf.close();
        Ok(())
    }

    fn ask_for_seat(&mut self, request: Request) -> Result<(), Reason> {
        self.client.send(request.clone())?;
        request.squad().into_iter().for_each(|squad| self.lobby.note_squad(squad.to_owned()));
        self.endings.note_request(&request);
        self.battle = None;
        self.lobby.put_entry_away();
        self.endings.dismiss();
        Ok(())
    }

    fn state(&self) -> State {
        let (client, Offerings { modes, squads, has_world }) =
            (&self.client, self.lobby.offerings());
        let (joining, company, death, corpses) = Default::default();
        let (matches, entries) = self.lobby.written_mail();
        let mut state = State {
            name: client.identity().name,
            account: self.lobby.account(),
            connection: self.connection.describe(),
            round_trip_ms: client.round_trip().map(|time| time.as_millis() as u64),
            modes,
            squads,
            has_world,
            draining: self.lobby.is_draining(),
            waiting: self.lobby.waiting(client),
            battle: self.battle.as_ref().map(|shown| shown.describe(client, &self.roll)),
            missed: self.endings.missed(),
            rematch: self.endings.offer(),
            replay: self.shelf.describe(),
            joining,
            company,
            death,
            corpses,
            matches,
            entries,
            muted: self.lobby.muted(),
        };
        self.world.describe(&mut state, self.battle.as_ref().map(ShownBattle::battle));
        state
    }
}

/// A reason's own text, unless that would mislead about this kind of request.
fn why_refused(request: u8, reason: Reason) -> String {
    let rematch = ClientMessage::Rematch { battle: BattleId(0), squad: String::new() }.kind();
    match reason {
        Reason::UNKNOWN_KIND if request == rematch => {
            "this server is too old for a rematch".to_owned()
        }
        Reason::UNKNOWN_ROOM if request == rematch => {
            "the server no longer knows who played, so make a room instead".to_owned()
        }
        Reason::UNKNOWN_KIND if request >= ClientMessage::ListMatches.kind() => {
            "this server is too old for that".to_owned()
        }
        Reason::TEAM_FULL if request == ClientMessage::QueueParty.kind() => {
            "a party must fit on one team".to_owned()
        }
        Reason::IN_BATTLE if request == rematch => "that battle is still being fought".to_owned(),
        _ => reason.to_string(),
    }
}
