//! One bot: it finds a battle or a location, plays its role, and checks what it is told.

mod correspondent;
mod fight;
mod looter;
mod memory;
mod orders;
mod spectator;
mod visitor;

pub(crate) use orders::check_order;

use std::fmt::Display;
use std::net::SocketAddr;
use std::time::Duration;

use wego_client::protocol::net::{Entropy, Moment};
use wego_client::protocol::{BattleId, ClientMessage, EventKind, Farewell, Reason};
use wego_client::{Identity, Notice, OutOfStep, Player, Request, Seed, Tactics};

use self::correspondent::Correspondent;
use self::fight::{Fight, TOO_LATE};
use self::looter::Looter;
use self::memory::Memory;
use self::spectator::Spectator;
use self::visitor::{Situation, Step, Visitor};
use crate::Swarm;
use crate::gaps::{Gap, GapWatch, Owed, Silences};
use crate::report::Tally;
use crate::swarm::{Behaviour, Role};

/// How long a bot waits for news past when it was due, or for a connection.
const PATIENCE_MS: u64 = 60_000;
/// A server that has never answered is given less.
const FIRST_PATIENCE_MS: u64 = 25_000;
/// A traveller who is not told within this that his orders are done gives new ones.
const ORDERS_LAPSE_MS: u64 = 30_000;
/// How long it waits before it asks again for what it could not have just then.
const RETRY_MS: u64 = 500;
/// A dropper goes after one in so many of its plans.
const DROP_ODDS: u64 = 3;
/// Why a traveller may be kept out of the world, or taken out of it, by no fault.
const NOT_JUST_NOW: [Reason; 3] = [Reason::TOO_FAST, Reason::LOCATION_FULL, Reason::IDLE];

pub(crate) struct Bot<'a> {
    player: Player,
    /// Whether it gave up, rather than left when its time came.
    failed: bool,
    swarm: &'a Swarm,
    role: &'a Role,
    choices: Entropy,
    /// When it stops asking for battles.
    retires_at: Moment,
    state: State,
    /// What it has been told of the world.
    memory: Memory,
    tactics: Tactics,
    looter: Option<Looter>,
    visitor: Option<Box<dyn Visitor>>,
    /// How many batches of travelling orders it has given.
    trips: usize,
    /// Whether its next login counts as a reconnect.
    was_online: bool,
    /// Whether the server of its last seat runs the bots' version of the simulation.
    same_simulation: bool,
    gives_up: Moment,
    /// Whether it is among the players who have got in and not left.
    admitted: bool,
    /// `None` while its client is not running.
    gaps: Option<GapWatch>,
    /// While its client is not running: when it is started again.
    returns_at: Option<Moment>,
}

enum State {
    /// The server has yet to say that it is idle, or has seated it.
    Unplaced,
    Idling,
    Queueing,
    /// It was refused a place for now, and asks again at this time.
    Retrying(Moment),
    /// It gives its next orders at this time.
    Travelling(Moment),
    Fighting(Box<Fight>),
    /// Its visitor is woken at this time.
    Visiting(Moment),
    Done,
}

impl<'a> Bot<'a> {
    pub(crate) fn new(
        now: Moment,
        number: u32,
        swarm: &'a Swarm,
        role: &'a Role,
        mut choices: Entropy,
    ) -> Self {
        // Who it is must differ from run to run, or two swarms would take each other's seats.
        let mut identity = Identity::guest(&format!("bot-{number}"), Entropy::system().bytes());
        let subject = hex::encode(Entropy::system().bytes::<12>());
        (identity.bot, identity.ticket) =
            (true, swarm.tickets.as_ref().and_then(|tickets| tickets.issue(number, &subject)));
        let servers = swarm.addresses_for(number);
        let mode = role.mode.as_ref().unwrap_or(&swarm.mode);
        let visitor: Option<Box<dyn Visitor>> = match role.behaviour {
            Behaviour::Spectator => Some(Box::new(Spectator::new(mode, choices.fork()))),
            Behaviour::Correspondent => {
                Some(Box::new(Correspondent::new(mode, role.matches, swarm.finish, choices.fork())))
            }
            _ => None,
        };
        Self {
            player: Player::new(now, identity, Entropy::system())
                .with_servers(now, servers)
                .by_name(!swarm.names.is_empty()),
            failed: false,
            swarm,
            role,
            retires_at: role.stay.map_or(Moment::NEVER, |stay| now + up_to(stay, &mut choices)),
            state: State::Unplaced,
            memory: Memory::default(),
            tactics: Tactics::new(Seed(choices.bytes())),
            looter: (role.behaviour == Behaviour::Looter).then(Looter::default),
            visitor,
            choices,
            trips: 0,
            was_online: false,
            same_simulation: true,
            gives_up: now + FIRST_PATIENCE_MS,
            returns_at: None,
            admitted: false,
            gaps: Some(GapWatch::new(now)),
        }
    }

    /// It leaves once its battle is over, or at once if the swarm does not finish battles.
    pub(crate) fn retire(&mut self, now: Moment) {
        self.retires_at = self.retires_at.min(now);
    }

    pub(crate) fn set_servers(&mut self, now: Moment, servers: Vec<SocketAddr>) {
        self.player.set_servers(now, servers);
    }

    pub(crate) fn receive(&mut self, now: Moment, packet: &[u8]) {
        self.gaps.iter_mut().for_each(GapWatch::note_packet);
        self.player.receive(now, packet);
    }

    /// The packets to send.
    pub(crate) fn flush(&mut self, now: Moment) -> Vec<Vec<u8>> {
        if self.is_away() { Vec::new() } else { self.player.flush(now) }
    }

    /// Closes its session at once, and returns the last packets.
    pub(crate) fn say_goodbye(&mut self, now: Moment, tally: &mut Tally) -> Vec<Vec<u8>> {
        self.quit(now, tally);
        self.player.flush(now)
    }

    pub(crate) fn player(&self) -> &Player {
        &self.player
    }

    pub(crate) fn has_quit(&self) -> bool {
        matches!(self.state, State::Done)
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.failed
    }

    pub(crate) fn open_gap(&self, now: Moment) -> Option<Gap> {
        self.gaps.as_ref()?.open_gap(now)
    }

    /// Whether it neither sends nor receives just now.
    pub(crate) fn is_away(&self) -> bool {
        self.returns_at.is_some()
    }

    pub(crate) fn next_deadline(&self) -> Moment {
        let own = match &self.state {
            State::Unplaced => self.gives_up,
            State::Idling | State::Queueing => self.retires_at,
            State::Retrying(next) | State::Travelling(next) => self.retires_at.min(*next),
            State::Fighting(fight) if self.swarm.finish => fight.plans_at().min(self.gives_up),
            State::Fighting(fight) => fight.plans_at().min(self.gives_up).min(self.retires_at),
            State::Visiting(Moment::NEVER) => self.retires_at,
            State::Visiting(next) => *next,
            State::Done => Moment::NEVER,
        };
        self.returns_at.unwrap_or(own.min(self.player.next_deadline()))
    }

    /// Reads its notices, and does what is due. With `may_plan` off it leaves planning for later.
    pub(crate) fn act(
        &mut self,
        now: Moment,
        may_plan: bool,
        silences: &mut Silences,
        tally: &mut Tally,
    ) {
        if self.returns_at.take_if(|at| *at <= now).is_some() {
            self.player = Player::new(now, self.player.identity().clone(), Entropy::system())
                .with_servers(now, self.swarm.addresses_for(0))
                .by_name(!self.swarm.names.is_empty());
            (self.gives_up, self.gaps) = (now + PATIENCE_MS, Some(GapWatch::new(now)));
        }
        // Gaps come first, so that a bot which leaves on some news has not been left waiting for it.
        let notices: Vec<Notice> = std::iter::from_fn(|| self.player.next_notice()).collect();
        if let Some(gaps) = &mut self.gaps {
            for notice in &notices {
                gaps.note_notice(now, notice, self.player.server(), silences);
            }
            if let Some(gap) = gaps.settle(now, silences) {
                tally.gap(gap, || self.place());
            }
        }
        for notice in notices {
            if !self.is_away() {
                self.handle(now, notice, tally);
            }
        }
        let retiring = self.retires_at <= now;
        match &self.state {
            _ if self.is_away() => {}
            State::Queueing if retiring => {
                self.await_place(now);
                self.send(now, Request::Cancel, tally);
            }
            State::Idling | State::Retrying(_) | State::Travelling(_) if retiring => {
                self.quit(now, tally)
            }
            State::Retrying(next) if *next <= now => self.ask_for_place(now, tally),
            State::Fighting(_) if retiring && !self.swarm.finish => {
                self.player.send(Request::Leave).ok();
                self.quit(now, tally);
            }
            State::Travelling(next) if *next <= now && may_plan => {
                self.give_travel_orders(now, tally)
            }
            State::Fighting(fight) if fight.plans_at() <= now && may_plan => self.plan(now, tally),
            State::Visiting(next)
                if *next <= now && may_plan || *next == Moment::NEVER && retiring =>
            {
                self.visit(now, tally, |visitor, at| Some(visitor.wake(at)))
            }
            State::Unplaced | State::Fighting(_) if self.gives_up <= now => {
                self.fail(now, "the server does not answer", tally)
            }
            _ => {}
        }
    }

    /// Its name and where it is, for reports.
    pub(crate) fn place(&self) -> String {
        let name = &self.player.identity().name;
        match (&self.state, self.player.battle()) {
            (State::Fighting(fight), _) => fight.place(),
            (_, Some(location)) => format!("{name}, in {}", location.briefing().mode),
            _ => name.clone(),
        }
    }

    fn error(&self, what: impl Display, tally: &mut Tally) {
        tally.error(format!("{}: {what}", self.place()));
    }

    fn desync(&self, what: impl Display, tally: &mut Tally) {
        tally.desync(format!("{}: {what}", self.place()));
    }

    fn fail(&mut self, now: Moment, what: impl Display, tally: &mut Tally) {
        self.error(what, tally);
        self.failed = true;
        self.quit(now, tally);
    }

    fn quit(&mut self, now: Moment, tally: &mut Tally) {
        self.stop_client(now, tally);
        self.set_admitted(false, tally);
        self.state = State::Done;
        self.player.close();
    }

    /// A gap that it is in counts, though it never ends.
    fn stop_client(&mut self, now: Moment, tally: &mut Tally) {
        if let Some(gap) = self.gaps.take().and_then(|gaps| gaps.open_gap(now)) {
            tally.unfinished_gap(gap, || self.place());
        }
    }

    fn await_place(&mut self, now: Moment) {
        (self.state, self.gives_up) = (State::Unplaced, now + PATIENCE_MS);
    }

    fn ask_for_place(&mut self, now: Moment, tally: &mut Tally) {
        if self.role.behaviour.is_in_world() {
            self.await_place(now);
            // After a reconnect the SDK has asked already.
            self.try_send(now, Request::EnterWorld).ok();
        } else {
            self.state = State::Queueing;
            let mode = self.role.mode.as_ref().unwrap_or(&self.swarm.mode);
            self.send(now, Request::quick_match(mode), tally);
        }
    }

    /// Spread out, so that those who were refused together do not all ask together.
    fn retry_later(&mut self, now: Moment) {
        self.state = State::Retrying(now + RETRY_MS + self.choices.below(RETRY_MS));
    }

    fn try_send(&mut self, now: Moment, request: Request) -> Result<(), Reason> {
        let owed = Owed::after(&request);
        self.player.send(request)?;
        self.gaps.iter_mut().for_each(|gaps| gaps.expect(now, owed));
        Ok(())
    }

    fn send(&mut self, now: Moment, request: Request, tally: &mut Tally) {
        if let Err(reason) = self.try_send(now, request) {
            self.error(format_args!("cannot send: {reason}"), tally);
        }
    }

    /// When it will have thought.
    fn think(&mut self, now: Moment) -> Moment {
        now + up_to(self.role.think.unwrap_or(self.swarm.think), &mut self.choices)
    }

    fn join(&mut self, now: Moment, battle: BattleId, round: u32, tally: &mut Tally) {
        self.gives_up = now + PATIENCE_MS;
        tally.round(battle, round.saturating_sub(1));
        match &mut self.state {
            State::Fighting(fight) if fight.battle() == battle => {
                fight.rejoin(round, &mut self.choices, tally)
            }
            state => {
                let seed = Seed(self.choices.bytes());
                *state = State::Fighting(Box::new(Fight::new(&self.player, battle, round, seed)));
            }
        }
    }

    fn plan(&mut self, now: Moment, tally: &mut Tally) {
        let State::Fighting(fight) = &mut self.state else { return };
        let knowledge = self.player.battle().map(|battle| battle.knowledge().clone());
        // Once its time is up it only fights, so that the battle ends.
        let looter = self.looter.as_mut().filter(|_| now < self.retires_at);
        match fight.plan(knowledge, self.role, looter, &mut self.choices, tally) {
            Ok(Some(request)) => self.send(now, request, tally),
            Ok(None) => {}
            Err(why) => self.fail(now, why, tally),
        }
    }

    fn give_travel_orders(&mut self, now: Moment, tally: &mut Tally) {
        self.state = State::Travelling(now + ORDERS_LAPSE_MS);
        let Some(knowledge) = self.player.battle().map(|location| location.knowledge().clone())
        else {
            return;
        };
        let plan = match &self.role.orders[..] {
            [] => Ok((self.looter.as_mut())
                .and_then(|looter| looter.plan_travel(&knowledge, &mut self.choices))
                .unwrap_or_else(|| self.tactics.travel(knowledge))),
            all => orders::fixed_plan(&knowledge, &all[self.trips % all.len()]),
        };
        self.trips += 1;
        match plan.map(|mut plan| plan.queues.pop()) {
            // Without a connection there will be a new scene, and new orders.
            Ok(Some(queue)) => drop(self.try_send(now, Request::Act(queue.orders))),
            Ok(None) => self.state = State::Travelling(self.think(now) + RETRY_MS),
            Err(why) => self.fail(now, why, tally),
        }
    }

    fn handle(&mut self, now: Moment, notice: Notice, tally: &mut Tally) {
        let in_world = self.role.behaviour.is_in_world();
        if in_world && let Err(undone) = self.memory.check(&notice, tally) {
            self.desync(undone, tally);
        }
        if let Notice::Joined { briefing, same_simulation, .. } = &notice {
            self.same_simulation = *same_simulation;
            tally.simulation(briefing.sim_version, *same_simulation);
        }
        self.count(&notice, tally);
        match notice {
            _ if self.has_quit() => {}
            Notice::Redirected => {
                tally.redirect();
                self.was_online = false;
            }
            Notice::Connected { .. } => {
                if std::mem::replace(&mut self.was_online, true) {
                    tally.reconnect();
                }
                self.gives_up = self.gives_up.max(now + PATIENCE_MS);
            }
            Notice::Disconnected { reason, retrying: false, .. } => {
                self.fail(now, format_args!("disconnected: {reason}"), tally)
            }
            // It would get in later, but a full server has failed to hold the swarm.
            Notice::Disconnected {
                reason: reason @ (Farewell::FULL | Farewell::ADDRESS_FULL),
                ..
            } => self.fail(now, format_args!("turned away: {reason}"), tally),
            Notice::Refused { refusal, .. } if refusal.reason == Reason::SET_ASIDE => {
                self.fail(now, format_args!("refused: {refusal}"), tally)
            }
            notice if self.visitor.is_some() => {
                self.visit(now, tally, |visitor, at| visitor.hear(notice, at))
            }
            notice if in_world => self.handle_in_world(now, notice, tally),
            notice => self.handle_in_lobby(now, notice, tally),
        }
    }

    fn visit(
        &mut self,
        now: Moment,
        tally: &mut Tally,
        consult: impl FnOnce(&mut dyn Visitor, Situation<'_>) -> Option<Step>,
    ) {
        let at =
            Situation { now, player: &self.player, is_retiring: self.retires_at <= now, tally };
        match self.visitor.as_deref_mut().and_then(|visitor| consult(visitor, at)) {
            // Without a connection it will hear anew where it is.
            Some(Step::Ask(request)) => {
                self.await_place(now);
                self.try_send(now, request).ok();
            }
            Some(Step::Think) => self.state = State::Visiting(self.think(now)),
            Some(Step::Pause) => {
                self.state = State::Visiting(now + 2 * RETRY_MS + self.choices.below(RETRY_MS))
            }
            Some(Step::Stay) => self.state = State::Visiting(Moment::NEVER),
            Some(Step::GoAway) => {
                self.was_online = false;
                self.await_place(now);
                self.go_away(now, tally);
            }
            Some(Step::Quit) => self.quit(now, tally),
            Some(Step::Desync(how)) => self.desync(how, tally),
            Some(Step::Fail(why)) => self.fail(now, why, tally),
            None => {}
        }
    }

    fn go_away(&mut self, now: Moment, tally: &mut Tally) {
        self.returns_at = Some(now + up_to(self.role.away, &mut self.choices));
        self.stop_client(now, tally);
    }

    fn count(&mut self, notice: &Notice, tally: &mut Tally) {
        match notice {
            Notice::Refused { refusal, .. } if refusal.reason == Reason::TOO_FAST => {
                tally.too_fast()
            }
            _ if self.has_quit() => {}
            Notice::Connected { .. } if !self.role.behaviour.is_in_world() => {
                self.set_admitted(true, tally)
            }
            Notice::Joined { .. } => self.set_admitted(true, tally),
            _ => {}
        }
    }

    fn set_admitted(&mut self, admitted: bool, tally: &mut Tally) {
        match (std::mem::replace(&mut self.admitted, admitted), admitted) {
            (false, true) => tally.player_came(),
            (true, false) => tally.player_left(),
            _ => {}
        }
    }

    fn handle_in_world(&mut self, now: Moment, notice: Notice, tally: &mut Tally) {
        let travelling = matches!(self.state, State::Travelling(_));
        match notice {
            Notice::Idle if self.retires_at <= now => self.quit(now, tally),
            Notice::Idle if matches!(self.state, State::Retrying(_)) => {}
            Notice::Idle => self.ask_for_place(now, tally),
            Notice::Refused { refusal, request, .. }
                if request == ClientMessage::EnterWorld.kind()
                    && NOT_JUST_NOW.contains(&refusal.reason) =>
            {
                self.set_admitted(false, tally);
                self.retry_later(now);
            }
            Notice::Scene { fight: Some(battle), round, .. } => {
                self.join(now, battle, round, tally)
            }
            Notice::Scene { .. } => self.state = State::Travelling(self.think(now)),
            Notice::Passed { out_of_step: Some(how), .. }
                if is_desync(how, self.same_simulation) =>
            {
                self.desync(how, tally)
            }
            Notice::Passed { story, .. }
                if travelling
                    && story.events.iter().any(|event| event.kind == EventKind::Finished) =>
            {
                self.state = State::Travelling(self.think(now));
            }
            // The world moved on while its orders were on their way.
            Notice::Refused { refusal, .. }
                if travelling && refusal.reason != Reason::MALFORMED =>
            {
                self.state = State::Travelling(self.think(now) + RETRY_MS);
            }
            Notice::Refused { refusal, .. }
                if [Reason::IN_BATTLE, Reason::NOT_SEATED, Reason::LOCATION_FULL, Reason::IDLE]
                    .contains(&refusal.reason) => {}
            notice => self.handle_in_battle(now, notice, tally),
        }
    }

    fn handle_in_lobby(&mut self, now: Moment, notice: Notice, tally: &mut Tally) {
        match notice {
            Notice::Idle => {
                if matches!(self.state, State::Fighting(_)) {
                    self.error("the battle vanished", tally);
                }
                if self.retires_at <= now {
                    self.quit(now, tally);
                } else if self.role.behaviour == Behaviour::Idler {
                    self.state = State::Idling;
                } else if !matches!(self.state, State::Queueing | State::Retrying(_)) {
                    self.ask_for_place(now, tally);
                }
            }
            Notice::Refused { refusal, .. }
                if refusal.reason == Reason::TOO_FAST
                    && !matches!(self.state, State::Fighting(_)) =>
            {
                self.retry_later(now);
            }
            Notice::Joined { briefing, round, .. } => self.join(now, briefing.battle, round, tally),
            // Its match was made just as it cancelled.
            Notice::Refused { refusal, .. }
                if refusal.reason == Reason::ALREADY_SEATED && self.retires_at <= now => {}
            notice => self.handle_in_battle(now, notice, tally),
        }
    }

    fn handle_in_battle(&mut self, now: Moment, notice: Notice, tally: &mut Tally) {
        let State::Fighting(fight) = &mut self.state else {
            // Its last plan may have arrived just after the battle's end.
            if let Notice::Refused { refusal, .. } = notice
                && !TOO_LATE.contains(&refusal.reason)
            {
                self.fail(now, format_args!("refused: {refusal}"), tally);
            }
            return;
        };
        match notice {
            Notice::Phase { phase, deadline, .. } => {
                let think = self.role.think.unwrap_or(self.swarm.think);
                fight.begin_phase(phase, now + up_to(think, &mut self.choices), tally);
                self.gives_up = deadline + PATIENCE_MS;
            }
            Notice::LastRound { round, story, .. } => fight.last_round(round, &story),
            Notice::Refused { refusal, .. } => fight.refused(now, refusal, tally),
            Notice::PlanStands { .. } => {
                let may_drop =
                    fight.plan_stands(now, tally) && self.role.behaviour == Behaviour::Dropper;
                if may_drop && self.choices.below(DROP_ODDS) == 0 {
                    self.go_away(now, tally);
                }
            }
            Notice::RoundPlayed {
                round, story, locked, as_planned, bytes, out_of_step, ..
            } => {
                tally.result(now - locked, bytes);
                let desync = out_of_step.filter(|how| is_desync(*how, self.same_simulation));
                fight.round_played(round, &story, as_planned, desync, tally);
            }
            Notice::Ended { battle, outcome, seed_matches, .. } => {
                tally.ended(battle, outcome);
                fight.check_ending(outcome, seed_matches, tally);
                self.await_place(now);
            }
            _ => {}
        }
    }
}

/// Another simulation may tell events that this one cannot follow. Its views must still agree.
fn is_desync(how: OutOfStep, same_simulation: bool) -> bool {
    same_simulation || !matches!(how, OutOfStep::Events(_))
}

/// Milliseconds, from half of `most` to all of it.
pub(crate) fn up_to(most: Duration, choices: &mut Entropy) -> u64 {
    let ms = most.as_millis() as u64;
    ms / 2 + choices.below(ms / 2 + 1)
}
