//! The lobby moves players between being idle, a party, an arena and the world.

mod accounts;
mod arenas;
mod lineup;
mod loading;
mod matchmaking;
mod missed;
mod names;
mod outbox;
pub(crate) mod pairing;
mod party;
mod queues;
mod seating;
mod travellers;

pub(super) use accounts::{Client, Place, Visit};
pub(super) use arenas::Arrangement;
pub(super) use names::Names;
pub(super) use outbox::ClusterRequest;
pub(super) use party::{Choice, MailCode, NameOf, Party, check_party, check_wish};
pub(super) use travellers::NO_ROOM;

use std::net::SocketAddr;
use std::sync::Arc;

use metrics::gauge;
use wego_protocol::lobby::Debrief;
use wego_protocol::net::{Entropy, Moment, PeerId};
use wego_protocol::{
    BattleId, ClientExtras, ClientMessage, Edition, Reason, Scoreboard, ServerExtras, ServerMessage,
};

use self::accounts::Accounts;
use self::arenas::{Arenas, Roster};
use self::lineup::Lineup;
use self::loading::Loading;
use self::matchmaking::Matchmaking;
use self::missed::Missed;
use self::outbox::Outbox;
use self::party::Code;
use self::queues::Queues;
use self::seating::Seating;
use self::travellers::Travellers;
use crate::metrics::{ARENAS, LOCATIONS, MAIL_AWAKE, QUEUED, ROOMS};
use crate::room::{Arrival, Command, Commands, NewMail, StoredArena, refusal};
use crate::settings::Config;

pub(super) struct Lobby {
    config: Arc<Config>,
    /// For ids, which even test mode must not repeat.
    ids: Entropy,
    /// Whether other servers may have the room or the queue that a player wants.
    in_cluster: bool,
    accounts: Accounts,
    matchmaking: Matchmaking,
    queues: Queues,
    arenas: Arenas,
    missed: Missed,
    travellers: Travellers,
    loading: Loading,
    outbox: Outbox,
}

/// Whether it asks for a seat in a new arena, live or by mail.
pub(super) fn asks_for_battle(message: &ClientMessage) -> bool {
    use ClientMessage::{CreateRoom, JoinRoom, PlayComputer, QuickMatch, Rematch};
    matches!(
        message,
        QuickMatch { .. }
            | CreateRoom { .. }
            | JoinRoom { .. }
            | PlayComputer { .. }
            | Rematch { .. }
    )
}

impl Lobby {
    pub(super) fn new(config: Arc<Config>, mut entropy: Entropy) -> Self {
        Self {
            arenas: Arenas::new(config.settings.dice(0, &mut entropy)),
            matchmaking: Matchmaking::new(entropy.fork()),
            queues: Queues::new(entropy.fork(), config.settings.speed()),
            config,
            ids: entropy,
            in_cluster: false,
            accounts: Accounts::default(),
            missed: Missed::default(),
            travellers: Travellers::default(),
            loading: Loading::default(),
            outbox: Outbox::default(),
        }
    }

    pub(super) fn config(&self) -> &Arc<Config> {
        &self.config
    }

    pub(super) fn accounts(&self) -> &Accounts {
        &self.accounts
    }

    pub(super) fn accounts_mut(&mut self) -> &mut Accounts {
        &mut self.accounts
    }

    pub(super) fn queues(&self) -> &Queues {
        &self.queues
    }

    pub(super) fn matchmaking(&self) -> &Matchmaking {
        &self.matchmaking
    }

    pub(super) fn arenas(&self) -> &Arenas {
        &self.arenas
    }

    pub(super) fn travellers(&self) -> &Travellers {
        &self.travellers
    }

    pub(super) fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    /// Whether another battle or private room would be over the limit.
    pub(super) fn is_full(&self) -> bool {
        self.room_count() >= self.config.settings.lobby.rooms as usize
    }

    pub(super) fn next_deadline(&self) -> Moment {
        let look = if self.in_cluster { Moment::NEVER } else { self.loading.next_deadline() };
        let queues = self.queues.next_deadline(self.matchmaking.is_draining());
        self.matchmaking.next_deadline().min(queues).min(look)
    }

    /// Whether he can be given a seat in a new battle.
    pub(super) fn is_free(&self, account: &str) -> bool {
        match self.accounts.place_of(account) {
            Place::Idle | Place::Queue(_) | Place::Party(_) | Place::Visiting(_) => true,
            Place::Arena(battle, _) => self.arenas.is_over(battle),
            Place::World { .. } => false,
        }
    }

    /// The least that a client must know to go on from where he is.
    pub(super) fn edition_needed(&self, account: &str) -> Edition {
        let needed = match self.accounts.place_of(account) {
            Place::Idle | Place::Queue(_) | Place::Visiting(_) => None,
            Place::Party(code) => {
                self.matchmaking.private_room(code).map(|room| room.mode().edition)
            }
            Place::Arena(battle, _) => {
                self.arenas.rosters().get(&battle).map(|roster| roster.edition)
            }
            Place::World { .. } => self.config.game.world.as_ref().map(|world| world.edition()),
        };
        needed.unwrap_or_default()
    }

    pub(super) fn is_loading(&self, room: BattleId) -> bool {
        self.loading.underway().contains(&room)
    }

    /// Those that are open or being loaded.
    pub(super) fn room_ids(&self) -> Vec<BattleId> {
        let open = self.arenas.rosters().keys().chain(self.travellers.locations());
        open.chain(self.loading.underway()).copied().collect()
    }

    pub(super) fn wake(&mut self, now: Moment) {
        if !self.in_cluster && self.loading.next_deadline() <= now {
            self.loading.look(now, &mut self.outbox);
            self.load(self.config.location_ids().collect());
        }
        if self.matchmaking.next_deadline() <= now {
            self.matchmaking.wake(now, &mut self.accounts, &mut self.outbox);
            self.open_battles_and_count();
        }
        self.pair(now);
    }

    pub(super) fn set_rating(&mut self, now: Moment, account: &Arc<str>, mode: &str, rating: i32) {
        self.queues.set_rating(now, mode, account, rating);
    }

    pub(super) fn join_cluster(&mut self) {
        self.in_cluster = true;
    }

    pub(super) fn reconfigure(&mut self, config: Arc<Config>) {
        self.matchmaking.reload(&config.game.modes);
        for account in self.queues.reload(&config.game.modes) {
            self.send_away(&account, None);
        }
        self.travellers.reconfigure(&config, &mut self.outbox);
        self.config = config;
        if !self.in_cluster {
            self.load(self.config.location_ids().collect());
        }
        self.open_battles_and_count();
    }

    pub(super) fn set_draining(&mut self, on: bool) {
        self.matchmaking.set_draining(on, &mut self.accounts, &mut self.outbox);
        self.open_battles_and_count();
    }

    pub(super) fn tell_locations(&mut self, command: impl Fn() -> Command) {
        self.travellers.locations().iter().for_each(|id| self.outbox.command(*id, command()));
    }

    pub(super) fn tell_everyone(&mut self, message: &ServerMessage) {
        let mut peers: Vec<_> = self.accounts.all().filter_map(|(_, known)| known.peer).collect();
        peers.sort_unstable();
        peers.into_iter().for_each(|peer| self.outbox.send(Some(peer), message.clone()));
    }

    /// `place_anew` must follow.
    pub(super) fn connect(
        &mut self,
        account: &Arc<str>,
        name: String,
        peer: PeerId,
        client: Client,
    ) {
        self.accounts.connect(account.clone(), name, peer, client);
        if let Some(debrief) = self.missed.take(account) {
            self.tell_missed(Some(peer), *debrief);
        }
    }

    /// Tells one who has logged in where he is.
    pub(super) fn place_anew(&mut self, account: &Arc<str>) {
        self.note_connection(account, self.accounts.peer_of(account), Moment::NEVER);
    }

    /// Says whether he can ask for another place. A visit, or a battle that is over, is given up for it.
    pub(super) fn make_way(&mut self, account: &str) -> bool {
        match self.accounts.place_of(account) {
            Place::Visiting(_) => self.accounts.set_place(account, Place::Idle),
            Place::Arena(battle, _) if self.arenas.is_over(battle) => self.unseat(account),
            _ => {}
        }
        self.accounts.place_of(account) == Place::Idle
    }

    pub(super) fn make_idle(&mut self, account: &str) {
        self.accounts.make_idle(account, &mut self.outbox);
    }

    pub(super) fn disconnect(&mut self, now: Moment, account: &Arc<str>, peer: PeerId) {
        if self.accounts.disconnect(account, peer) {
            self.note_connection(account, None, now + self.config.settings.round.forfeit_ms.into());
        }
    }

    /// Takes a message that is not for a room.
    pub(super) fn receive(
        &mut self,
        now: Moment,
        account: &Arc<str>,
        message: &ClientMessage,
        extras: &ClientExtras,
    ) -> Result<(), Reason> {
        use ClientMessage::{
            Cancel, Choose, CreateRoom, EnterWorld, JoinRoom, Leave, PlayComputer, QueueParty,
            QuickMatch, Rematch, StartRoom,
        };
        let wants_seat = asks_for_battle(message) || *message == EnterWorld;
        if wants_seat {
            self.make_way(account);
        }
        let (accounts, outbox) = (&mut self.accounts, &mut self.outbox);
        match (message, accounts.place_of(account)) {
            (QuickMatch { mode, squad }, Place::Idle) => {
                self.seat(now, account, |it| it.quick_match(mode, squad, extras))?
            }
            (CreateRoom { mode, squad }, Place::Idle) => {
                self.seat(now, account, |it| it.create_room(mode, squad))?
            }
            (JoinRoom { code, squad, team }, Place::Idle) => {
                self.seat(now, account, |it| it.join_room(code, squad, *team, !extras.choosing))?
            }
            (PlayComputer { mode, squad, timer }, Place::Idle) => {
                self.seat(now, account, |it| it.play_computer(mode, squad, *timer, extras))?
            }
            (Rematch { battle, .. }, Place::Idle) if self.arenas.is_running(*battle) => {
                return Err(Reason::IN_BATTLE);
            }
            (Rematch { battle, squad }, Place::Idle) => {
                self.seat(now, account, |it| it.rematch(*battle, squad))?
            }
            (Choose { team, squad, ready }, Place::Party(code)) => {
                self.seat(now, account, |it| it.choose(code, *team, squad, *ready))?
            }
            (Choose { .. }, _) => return Err(Reason::NOT_SEATED),
            (EnterWorld, Place::Idle)
                if self
                    .config
                    .game
                    .world
                    .as_ref()
                    .is_none_or(|world| world.edition() > accounts.edition_of(account)) =>
            {
                return Err(Reason::NO_WORLD);
            }
            (EnterWorld, Place::Idle) => self.travellers.enter(account, accounts, outbox),
            (EnterWorld, Place::World { leaving: true, .. }) => {
                self.travellers.connect(account, accounts.peer_of(account), accounts, outbox)
            }
            (Leave { .. } | Cancel, Place::World { .. }) => {
                self.travellers.connect(account, None, accounts, outbox)
            }
            _ if wants_seat => return Err(Reason::ALREADY_SEATED),
            (Cancel, Place::Arena(..)) => return Err(Reason::ALREADY_SEATED),
            (StartRoom, Place::Party(code)) => self.seat(now, account, |it| it.start_room(code))?,
            (QueueParty, Place::Party(code)) => {
                self.seat(now, account, |it| it.queue_party(code))?
            }
            (StartRoom | QueueParty, _) => return Err(Reason::NOT_OWNER),
            (Cancel, Place::Queue(_) | Place::Party(_)) => self.unseat(account),
            (Leave { battle }, Place::Arena(his, _)) if *battle == his => self.unseat(account),
            (Cancel, Place::Idle) => accounts.make_idle(account, outbox),
            // Its room closed first, and he has been told that he is idle.
            (Leave { .. }, Place::Idle) => {}
            (Leave { .. }, _) => return Err(Reason::NOT_SEATED),
            _ => return Err(Reason::MALFORMED),
        }
        Ok(())
    }

    /// Takes him out of his party or his arena. A location lets him go only when he has logged out.
    pub(super) fn unseat(&mut self, account: &str) {
        match self.accounts.place_of(account) {
            Place::Queue(code) => self.leave_queue(code, account),
            Place::Visiting(_) => self.make_idle(account),
            Place::Party(code) => self.leave_party(code, account),
            Place::Arena(battle, seat) => {
                self.outbox.command(battle, Command::Leave(seat));
                self.accounts.make_idle(account, &mut self.outbox);
            }
            Place::Idle | Place::World { .. } => {}
        }
    }

    /// Likewise, by the host's will.
    pub(super) fn expel(&mut self, account: &str) {
        if let Place::Arena(battle, seat) = self.accounts.place_of(account) {
            self.outbox.command(battle, Command::Expel(seat));
        }
        self.unseat(account);
    }

    /// Opens a battle for players who are free, whether or not they are connected. `names` are for
    /// those who are not.
    pub(super) fn open_arranged(
        &mut self,
        battle: BattleId,
        (party, arrangement): (&Party, Arrangement),
        names: impl Iterator<Item = (Arc<str>, String)>,
    ) {
        for (account, name) in names {
            // Not by `unseat`, which would let an absent player go to other servers.
            match self.accounts.place_of(&account) {
                Place::Arena(over, seat) => self.outbox.command(over, Command::Leave(seat)),
                _ => self.unseat(&account),
            }
            self.accounts.add_absent(account, name);
        }
        self.arenas.open(
            battle,
            (party, arrangement),
            &self.config,
            &mut self.accounts,
            &mut self.outbox,
        );
        self.open_battles_and_count();
    }

    /// It goes into the store at once, and its players open it from there.
    pub(super) fn start_by_mail(
        &mut self,
        battle: BattleId,
        (party, arrangement): (&Party, Arrangement),
        name_of: NameOf<'_>,
        mail: NewMail,
    ) {
        let mut new = self.arenas.prepare(party, arrangement, &self.config, name_of);
        new.mail = Some(mail);
        self.outbox.command(battle, Command::OpenArena(Box::new(new)));
        self.outbox.command(battle, Command::Sleep);
    }

    /// For a match by mail that nobody has open.
    pub(super) fn put_to_sleep(&mut self, battle: BattleId) {
        self.outbox.command(battle, Command::Sleep);
        self.close_arena(battle);
    }

    /// Opens a match by mail that was read from the store. It keeps nobody's place.
    pub(super) fn wake_by_mail(&mut self, battle: BattleId, stored: Box<StoredArena>) {
        let (mode, saved) = (&stored.header.mode, &stored.saved);
        self.arenas.add(battle, Roster::new(mode, &saved.terms, saved.people(), Edition::MAIL));
        self.outbox.command(battle, Command::ResumeArena(stored));
        self.open_battles_and_count();
    }

    pub(super) fn close_arena(&mut self, battle: BattleId) {
        for account in self.arenas.remove(battle, &self.accounts) {
            self.accounts.make_idle(&account, &mut self.outbox);
        }
        self.open_battles_and_count();
    }

    pub(super) fn note_battle_over(&mut self, battle: BattleId) {
        self.arenas.note_over(battle);
    }

    /// He is told at his next login, or now if he came back just too late for the room.
    pub(super) fn note_missed(&mut self, account: Arc<str>, debrief: Box<(Debrief, Scoreboard)>) {
        match self.accounts.peer_of(&account) {
            None => self.missed.keep(account, debrief),
            peer if self.accounts.place_of(&account).room() == Some(debrief.0.battle) => {
                self.tell_missed(peer, *debrief)
            }
            Some(_) => {}
        }
    }

    fn tell_missed(&mut self, peer: Option<PeerId>, (debrief, scoreboard): (Debrief, Scoreboard)) {
        let mut extras = ServerExtras::default();
        extras.missed_scoreboard = scoreboard;
        self.outbox.send_with(peer, ServerMessage::Missed { debrief: Box::new(debrief) }, extras);
    }

    pub(super) fn release_unless_needed(&mut self, accounts: Vec<String>) {
        accounts.into_iter().for_each(|id| self.outbox.request(ClusterRequest::Release(id.into())));
    }

    /// Says whether there is less than before.
    pub(super) fn note_set_aside(&mut self, count: u64) -> bool {
        self.loading.note_set_aside(count)
    }

    /// Asks the store for those of these rooms that are not open here.
    pub(super) fn load(&mut self, rooms: Vec<BattleId>) {
        for room in rooms {
            let is_open = self.arenas.rosters().contains_key(&room)
                || self.travellers.locations().contains(&room);
            if !is_open {
                self.loading.ask(room, &self.config, &mut self.outbox);
            }
        }
    }

    pub(super) fn take_loaded(&mut self, room: BattleId, commands: Commands) {
        self.loading.note_answer(room);
        if self.in_cluster && !commands.is_empty() {
            tracing::debug!(battle = %format_args!("{:016x}", room.0), "a room was taken over");
            metrics::counter!(crate::metrics::ADOPTED).increment(1);
        }
        self.restore(commands);
        match (self.config.location(room), self.travellers.locations().contains(&room)) {
            (Some(_), false) => self.loading.note_missing_room(),
            // There may have been a reload while it was loading.
            (Some(_), true) => self.outbox.command(room, Command::Reconfigure(self.config.clone())),
            (None, true) => self.reconfigure(self.config.clone()),
            (None, false) => {}
        }
    }

    /// Opens the rooms that were read back from the store, and keeps their players' seats.
    pub(super) fn restore(&mut self, rooms: Commands) {
        for (room, command) in rooms {
            let mut seated: Vec<(Arc<str>, String, Place)> = Vec::new();
            let mut lineup = Lineup { battle: room, mode: String::new(), people: Vec::new() };
            if let Command::ResumeArena(arena) = &command {
                lineup.mode.clone_from(&arena.header.mode);
                for (account, seat) in arena.saved.seats() {
                    let info = &arena.header.players[seat.0 as usize];
                    lineup.people.push((account.clone(), info.team));
                    seated.push((account, info.name.clone(), Place::Arena(room, seat)));
                }
                self.arenas.add(
                    room,
                    Roster::new(
                        &arena.header.mode,
                        &arena.saved.terms,
                        arena.saved.people(),
                        arena.header.setup.edition(),
                    ),
                );
            } else if let Command::OpenLocation(location) = &command {
                let place = Place::World { location: room, leaving: true };
                seated.extend(location.saved.fighter_names().map(|(id, name)| (id, name, place)));
                self.travellers.add_location(room);
            }
            self.outbox.command(room, command);
            for (account, name, place) in seated {
                self.accounts.add_absent(account.clone(), name);
                self.restore_seat(&account, place);
            }
            self.accounts.share_lineup(lineup);
        }
        self.open_battles_and_count();
    }

    /// Takes a traveller whom this room has let go, unless he was sent away from it before.
    pub(super) fn send_on(
        &mut self,
        from: BattleId,
        arrival: Arrival,
        turned_away: Option<Reason>,
    ) {
        let place = self.accounts.place_of(&arrival.account);
        if matches!(place, Place::World { location, .. } if location == from) {
            let Self { travellers, config, accounts, outbox, .. } = self;
            travellers.send_on(
                arrival,
                turned_away,
                config.game.world.as_deref(),
                accounts,
                outbox,
            );
        }
    }

    pub(super) fn recall(&mut self, account: &Arc<str>) -> bool {
        self.travellers.recall(account, &self.accounts, &mut self.outbox)
    }

    /// Takes him out of this lobby, for that of another server. With no address he is to try again.
    pub(super) fn send_away(&mut self, account: &Arc<str>, to: Option<SocketAddr>) {
        let Some(known) = self.accounts.remove(account) else { return };
        match known.place {
            Place::Queue(code) => self.leave_queue(code, account),
            Place::Party(code) => self.leave_party(code, account),
            _ => {}
        }
        self.travellers.forget(account);
        self.outbox.request(match known.peer {
            Some(peer) => ClusterRequest::Redirect { account: account.clone(), peer, to },
            None => ClusterRequest::Release(account.clone()),
        });
    }

    /// Those in one mode's open queue, or with `None` all who wait for a quick match.
    pub(super) fn send_queued_away(&mut self, mode: Option<&str>, to: SocketAddr) {
        let is_meant =
            |queue: &&queues::Queue| mode.is_none_or(|mode| mode == queue.mode.info.name);
        let mut queued: Vec<_> =
            self.queues.all().filter(is_meant).flat_map(|it| it.accounts()).collect();
        queued.extend(mode.is_none().then(|| self.matchmaking.held_back()).into_iter().flatten());
        queued.iter().for_each(|account| self.send_away(account, Some(to)));
    }

    /// Another server has the room now, or it was set aside. Its players must ask for it anew.
    pub(super) fn lose_room(&mut self, room: BattleId) {
        self.outbox.command(room, Command::Abandon);
        self.loading.note_missing_room();
        let mut players = self.arenas.remove(room, &self.accounts);
        players.extend(self.travellers.remove_location(room, &self.accounts));
        players.iter().for_each(|account| self.send_away(account, None));
        self.open_battles_and_count();
    }

    /// The private room that he asked for is on the server at this address, or on none.
    pub(super) fn room_was_found(&mut self, account: &Arc<str>, at: Option<SocketAddr>) {
        if self.accounts.place_of(account) != Place::Idle {
            return;
        }
        if at.is_some() {
            self.send_away(account, at);
        } else if let Some(peer) = self.accounts.peer_of(account) {
            let (code, squad) = Default::default();
            let request = ClientMessage::JoinRoom { code, squad, team: None };
            self.outbox.send(Some(peer), refusal(Ok(&request), Reason::UNKNOWN_ROOM.into()));
        }
    }

    pub(super) fn queue_was_listed(&mut self, mode: &str) {
        self.queues.note_listed(mode, &mut self.outbox);
    }

    /// He is on this session now, or on none. A private room keeps his place until the given time.
    fn note_connection(&mut self, account: &Arc<str>, peer: Option<PeerId>, kept_until: Moment) {
        let (accounts, outbox) = (&mut self.accounts, &mut self.outbox);
        match accounts.place_of(account) {
            Place::Queue(code) => self.leave_queue(code, account),
            Place::Idle | Place::Visiting(_) => {
                let last = accounts.lineup_of(account).map(|lineup| lineup.battle);
                accounts.make_idle(account, outbox);
                last.into_iter()
                    .for_each(|it| self.matchmaking.recount_invited(it, accounts, outbox));
            }
            Place::Arena(battle, seat) => outbox.command(battle, Command::Connect(seat, peer)),
            Place::World { .. } => self.travellers.connect(account, peer, accounts, outbox),
            Place::Party(code) => {
                self.matchmaking.keep_place(code, account, kept_until, accounts, outbox);
                self.open_battles_and_count();
            }
        }
    }

    /// Hands a request to a `Seating`, and opens the battle that it may have completed.
    fn seat(
        &mut self,
        now: Moment,
        account: &Arc<str>,
        request: impl FnOnce(Seating<'_>) -> Result<(), Reason>,
    ) -> Result<(), Reason> {
        let (is_full, in_cluster) = (self.is_full(), self.in_cluster);
        let Self { config, accounts, matchmaking, queues, outbox, .. } = self;
        request(Seating {
            now,
            account,
            config,
            is_full,
            in_cluster,
            accounts,
            matchmaking,
            queues,
            outbox,
        })?;
        self.pair(now);
        self.open_battles_and_count();
        Ok(())
    }

    /// A queue keeps no place: a client asks again.
    fn leave_queue(&mut self, code: Code, account: &str) {
        self.queues.leave(code, account, &mut self.outbox);
        self.make_idle(account);
        self.open_battles_and_count();
    }

    fn pair(&mut self, now: Moment) {
        if self.queues.next_deadline(self.matchmaking.is_draining()) <= now {
            self.queues
                .wake(now, &mut self.outbox)
                .into_iter()
                .for_each(|party| self.open_battle(&party));
            self.open_battles_and_count();
        }
    }

    fn leave_party(&mut self, code: Code, account: &str) {
        self.matchmaking.leave(code, account, &mut self.accounts, &mut self.outbox);
        self.open_battles_and_count();
    }

    /// His leaving an older arena may not have been committed, so he can have two stored seats.
    /// Arenas come newest first, and a location's battle counts over any arena.
    fn restore_seat(&mut self, account: &Arc<str>, place: Place) {
        match (self.accounts.place_of(account), place) {
            (
                Place::Arena(..) | Place::Queue(_) | Place::Party(_) | Place::World { .. },
                Place::Arena(older, seat),
            ) => {
                return self.outbox.command(older, Command::Leave(seat));
            }
            (Place::Arena(older, seat), _) => self.outbox.command(older, Command::Leave(seat)),
            (Place::Queue(code), _) => self.leave_queue(code, account),
            (Place::Party(code), _) => self.leave_party(code, account),
            _ => {}
        }
        self.accounts.set_place(account, place);
        if let Some(peer) = self.accounts.peer_of(account) {
            self.note_connection(account, Some(peer), Moment::NEVER);
        }
    }

    fn room_count(&self) -> usize {
        self.arenas.rosters().len() + self.matchmaking.room_count()
    }

    fn open_battle(&mut self, party: &Party) {
        let (battle, accounts, outbox) =
            (BattleId(self.ids.word()), &mut self.accounts, &mut self.outbox);
        let earlier = party.members().filter_map(|(account, _)| accounts.lineup_of(account));
        let earlier: Vec<BattleId> = earlier.map(|lineup| lineup.battle).collect();
        self.arenas.open(battle, (party, Arrangement::of(party)), &self.config, accounts, outbox);
        earlier.into_iter().for_each(|it| self.matchmaking.recount_invited(it, accounts, outbox));
    }

    /// After parties or rooms have changed: opens the battles that are due, and sets the gauges.
    fn open_battles_and_count(&mut self) {
        self.matchmaking.take_started().into_iter().for_each(|party| self.open_battle(&party));
        gauge!(QUEUED).set((self.queues.players() + self.matchmaking.held_back().len()) as f64);
        gauge!(MAIL_AWAKE).set(self.arenas.count_by_mail() as f64);
        gauge!(LOCATIONS).set(self.travellers.locations().len() as f64);
        gauge!(ARENAS).set(self.arenas.rosters().len() as f64);
        gauge!(ROOMS).set(self.room_count() as f64);
    }
}
