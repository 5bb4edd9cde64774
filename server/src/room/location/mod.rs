//! A location: travellers in real time, and battles when they break out.

mod arrivals;
mod characters;
mod conduct;
mod context;
mod deaths;
mod ground;
mod items;
mod npcs;
mod obituary;
mod piles;
mod population;
mod rest;
mod roll_call;
mod roster;
mod saver;
mod scenes;
mod stays;
mod stored;
mod travel;
mod truce;

pub(crate) use arrivals::{Arrival, Way};
pub(super) use context::soldier_in;
pub(crate) use stored::{SavedLocation, StoredLocation};

use std::sync::Arc;

use wego_content::replay::Recorder;
use wego_protocol::net::{Entropy, Moment, PeerId};
use wego_protocol::{
    BattleId, ClientMessage, Fight, Millis, Outcome, Queue, Reason, Refusal, Seat,
};
use wego_sim::{Battle, Changes, Locale, Round, Seed, Setup};

use self::arrivals::Arrivals;
use self::conduct::{Conduct, has_dragged};
use self::context::{Context, seat_of};
use self::population::Population;
use self::rest::Rest;
use self::roll_call::RollCall;
use self::saver::Saver;
use self::stays::Stays;
use self::stored::SavedBattle;
use self::travel::Travel;
use super::core::{RoomCore, RoomKind};
use super::counts::count_facts;
use super::output::{Outbox, refusal};
use super::player::Occupant;
use super::players::Players;
use super::rounds::{self, ABORTED, PlaysRounds, Rounds};
use super::{Command, Lane, Output, Room, RoomSettings, TravellerCommand};
use crate::settings::Config;
use crate::store::{BattleResult, Commit};

pub(super) struct Location {
    core: RoomCore,
    context: Context,
    stage: Stage,
    /// What the current stretch of travel, or the current battle, began from.
    setup: Setup,
    /// In the current battle, or else the last.
    conduct: Conduct,
    arrivals: Arrivals,
    stays: Stays,
    roll_call: RollCall,
    population: Population,
    saver: Saver,
    /// For ids, which even test mode must not repeat.
    ids: Entropy,
    dice: Entropy,
    rest: Rest,
}

enum Stage {
    /// Nothing is on the field. When someone comes after this time, it is set up from the last commit.
    Resting(Moment),
    Travel(Travel),
    Battle(Box<Rounds>),
}

impl Room for Location {
    fn obey(&mut self, now: Moment, command: Command) {
        match command {
            Command::Traveller(account, command) => self.obey_traveller(now, &account, command),
            Command::HandOver { at_once } if at_once || !self.is_in_battle() => self.hand_over(),
            Command::Close => self.close(now),
            Command::Reconfigure(config) => self.reconfigure(now, &config),
            Command::Save if matches!(self.stage, Stage::Travel(_)) => self.save(),
            _ => {}
        }
    }

    fn advance(&mut self, now: Moment) {
        if self.next_play() <= now {
            if matches!(self.stage, Stage::Resting(_)) {
                self.set_up_from_last_commit(now);
            }
            self.play_batch(now);
            rounds::advance(self, now);
        }
        let mut is_planning = false;
        if let Stage::Battle(rounds) = &self.stage {
            is_planning = rounds.is_planning();
            self.arrivals.tell_of_battle(rounds, &mut self.core);
        }
        self.roll_call.call(now, is_planning, &mut self.core);
    }

    /// An empty location has none.
    fn next_deadline(&self) -> Moment {
        self.next_play().min(self.roll_call.next_deadline())
    }

    fn after_outage(&mut self, now: Moment) {
        if let Stage::Battle(rounds) = &mut self.stage {
            self.conduct.go_on_from(self.core.settings.counted_from(now));
            rounds.after_outage(now, &mut self.core);
            self.roll_call.note_change();
        }
    }

    /// Goes back to the last commit, and has every player come in anew as he was then.
    fn after_panic(&mut self, now: Moment) {
        let rested = self.rest.after_panic(now);
        // Those who left since the last commit must still be given back to the hub.
        for output in self.core.outbox.take_uncommitted() {
            if let Output::Released(leaver, turned_away) = output {
                let character = self.saver.character(&leaver.account).cloned().or(leaver.character);
                let leaver = Arrival { character, way: Way::Forced, ..*leaver };
                self.core.outbox.release(leaver, turned_away);
            }
        }
        self.saver.forget_uncommitted();
        let result = self.abort(now, Stage::Resting(rested));
        self.release_everyone();
        self.core.outbox.commit(Commit { result, ..self.saver.commit_at_rest() });
    }

    fn lane(&self) -> Lane {
        let (players, people) =
            (self.core.players.all().count(), self.core.players.people().count());
        Lane::of(&self.context.map, players, self.is_in_battle() && players > people)
    }

    fn core(&mut self) -> &mut RoomCore {
        &mut self.core
    }
}

impl PlaysRounds for Location {
    fn rounds_and_core(&mut self) -> (Option<&mut Rounds>, &mut RoomCore) {
        match &mut self.stage {
            Stage::Battle(rounds) => (Some(rounds), &mut self.core),
            _ => (None, &mut self.core),
        }
    }

    fn before_planning(&mut self, now: Moment) {
        let date = self.core.settings.date(now);
        self.roll_call.note_change();
        self.conduct.begin_planning(self.core.settings.counted_from(now));
        let has_changes = !self.arrivals.is_empty() || self.population.has_expired_pile(date);
        if has_changes || self.is_last_round() {
            self.take_changes(now, Millis(0));
        }
    }

    fn after_round(&mut self, now: Moment, round: &Round) {
        let date = self.core.settings.date(now);
        self.roll_call.note_change();
        let lasted_before = self.conduct.lasted_ms();
        let planning_ms = self.conduct.note_round(now, round, &mut self.core);
        self.population.characters().hold_truces(self.conduct.lasted_ms() - lasted_before, date);
        let dragged = round.outcome.is_some_and(has_dragged);
        for culprit in self.conduct.culprits(&self.core.players) {
            self.population.characters().charge(culprit, planning_ms, dragged, date);
        }
        self.note_played(now, round);
        match round.outcome {
            Some(outcome) => self.end_battle(now, outcome),
            None => self.save(),
        }
    }
}

impl Location {
    pub(super) fn open(now: Moment, stored: StoredLocation, settings: RoomSettings) -> Self {
        let StoredLocation { saved, mut ids, dice, .. } = stored;
        let mut context = Context::new(stored.world, stored.config);
        let setup = context.empty_field();
        let mut saver = Saver::new(stored.commits, stored.holders, saved.roster());
        saver.bring_up_to_date(settings.date(now), &settings, &context);
        let mut location = Self {
            core: RoomCore {
                id: context.config.id,
                kind: RoomKind::Location,
                name: context.config.name.clone(),
                settings,
                battle: Battle::new(&setup).expect("an empty field is sound"),
                players: Players::default(),
                outbox: Outbox::default(),
            },
            context,
            stage: Stage::Resting(now),
            setup,
            conduct: Conduct::default(),
            arrivals: Arrivals::default(),
            stays: Stays::default(),
            roll_call: RollCall::default(),
            population: Population::new(&saver, &mut ids),
            saver,
            ids,
            dice,
            rest: Rest::new(now),
        };
        if let Some((battle, setup)) = saved.fight.zip(stored.battle_setup) {
            location.resume_battle(now, *battle, setup);
        }
        location
    }

    /// When a batch of travel, or a battle's next phase, is due.
    fn next_play(&self) -> Moment {
        match &self.stage {
            Stage::Battle(rounds) => rounds.next_deadline(&self.core),
            _ if self.is_deserted() && self.arrivals.is_empty() => Moment::NEVER,
            Stage::Resting(until) => *until,
            Stage::Travel(travel) => {
                let timers = self.population.next_due_date();
                let timers =
                    timers.map_or(Moment::NEVER, |date| self.core.settings.moment_of(date));
                let due = match self.arrivals.is_empty() {
                    true => timers.min(self.saver.next_deadline()),
                    false => Moment(0),
                };
                travel.next_deadline(self.core.battle.clock(), due)
            }
        }
    }

    fn is_in_battle(&self) -> bool {
        matches!(self.stage, Stage::Battle(_))
    }

    fn is_last_round(&self) -> bool {
        self.is_in_battle() && self.conduct.lasted_ms() >= self.context.world.battle_ms
    }

    fn is_deserted(&self) -> bool {
        self.core.players.people().next().is_none()
    }

    fn obey_traveller(&mut self, now: Moment, account: &str, command: TravellerCommand) {
        let outbox = &mut self.core.outbox;
        match (command, self.core.players.seat_of(account)) {
            (TravellerCommand::Arrive(arrival), _) => self.arrive(now, *arrival),
            (TravellerCommand::Connect(peer), Some(seat)) => self.connect(now, seat, peer),
            (TravellerCommand::Recall, Some(seat)) => self.set_leaving(seat, true),
            // If he is not among the arrivals either, the hub is about to hear that he has left.
            (TravellerCommand::Connect(Some(peer)), None) => self.arrivals.reconnect(account, peer),
            (TravellerCommand::Connect(None) | TravellerCommand::Recall, None) => {
                self.arrivals.release(account, outbox)
            }
            (TravellerCommand::Message(_, ClientMessage::DeathSeen), seat) => {
                seat.into_iter().for_each(|seat| self.note_death_seen(seat))
            }
            (TravellerCommand::Message(peer, message), seat) => {
                self.stays.note_activity(now, account);
                let seat = seat.ok_or(Reason::NOT_SEATED.into());
                if let Err(why) = seat.and_then(|seat| self.receive(now, seat, &message)) {
                    self.core.outbox.send([peer], &refusal(Ok(&message), why));
                }
            }
        }
    }

    fn arrive(&mut self, now: Moment, arrival: Arrival) {
        if matches!(self.stage, Stage::Resting(_)) {
            self.context.catch_up();
        }
        let stays = Some(&self.stays).filter(|_| !self.is_in_battle());
        let leaver = self.arrivals.add(now, arrival, stays, &mut self.core, &self.context);
        if let Some((seat, why)) = leaver {
            self.population.characters().displace(soldier_in(seat), why);
            self.call_off_orders(seat);
        }
    }

    fn connect(&mut self, now: Moment, seat: Seat, peer: Option<PeerId>) {
        if let Some(player) = self.core.players.get_mut(seat) {
            player.set_occupant(peer.map_or(Occupant::Absent, Occupant::Connected));
        }
        self.set_leaving(seat, peer.is_none());
        self.roll_call.note_change();
        if peer.is_some() {
            self.brief(now, seat);
            if let Stage::Battle(rounds) = &mut self.stage {
                rounds.welcome_back(seat, &mut self.core);
            }
        }
    }

    /// In battle, the next round commits it.
    fn note_death_seen(&mut self, seat: Seat) {
        if self.population.characters().note_death_seen(soldier_in(seat)) && !self.is_in_battle() {
            self.save();
        }
    }

    fn set_leaving(&mut self, seat: Seat, leaving: bool) {
        self.population.characters().set_leaving(soldier_in(seat), leaving);
        if leaving {
            self.call_off_orders(seat);
        }
    }

    fn call_off_orders(&mut self, seat: Seat) {
        if let Stage::Travel(travel) = &mut self.stage {
            travel.take_orders(seat, Queue { soldier: soldier_in(seat), orders: Vec::new() });
        }
    }

    /// A refused message changes nothing.
    fn receive(&mut self, now: Moment, seat: Seat, message: &ClientMessage) -> Result<(), Refusal> {
        use ClientMessage::{Act, Chat, Resign};
        match (message, &mut self.stage) {
            (Chat { team_only, text }, _) => {
                // It shows that an idler is back, so that he is awaited again.
                self.roll_call.note_change();
                self.core.chat(now, seat, *team_only, text.clone())
            }
            (Act { location, .. }, _) if *location != self.core.id => Err(Reason::NOT_SEATED)?,
            (Act { plan, .. }, _) if plan.queues.len() != 1 => Err(Reason::MALFORMED)?,
            (Act { plan, .. }, Stage::Travel(travel)) => {
                // New orders would keep one who must go from ever being done.
                if self.population.characters().going().all(|id| id != soldier_in(seat)) {
                    travel.take_orders(seat, plan.queues[0].clone())
                }
                // He has played on, which is all that an older client ever says.
                self.note_death_seen(seat);
            }
            (Act { .. }, _) => Err(Reason::IN_BATTLE)?,
            (Resign { .. }, _) => Err(Reason::NOT_IN_RULES)?,
            (_, Stage::Battle(rounds)) => {
                rounds.receive(now, seat, message, &mut self.core)?;
                self.conduct.note_message(seat, message);
                self.roll_call.note_change();
            }
            _ => Err(Reason::NOT_PLANNING)?,
        }
        Ok(())
    }

    /// Travellers come in anew, under the new rules. A battle keeps the old ones to its end.
    fn reconfigure(&mut self, now: Moment, config: &Config) {
        self.core.settings = self.core.settings.under(config);
        let world = config.game.world.clone().filter(|new| !Arc::ptr_eq(new, &self.context.world));
        let Some(world) = world else { return };
        self.context.reload(world);
        if matches!(self.stage, Stage::Travel(_)) {
            self.save();
            self.release_everyone();
            self.stage = Stage::Resting(now);
        }
    }

    /// Puts the NPCs, corpses and containers of the last commit on the field, under the rules in force.
    fn set_up_from_last_commit(&mut self, now: Moment) {
        let date = self.core.settings.date(now);
        self.setup = self.context.empty_field();
        self.saver.bring_up_to_date(date, &self.core.settings, &self.context);
        self.population = Population::new(&self.saver, &mut self.ids);
        let (piles, mut npcs) =
            self.population.place(&self.saver, &mut self.dice, &mut self.core, &self.context);
        let mut setup = self.setup.clone();
        setup.containers = piles;
        self.begin_travel(now, setup);
        self.population.fit_arrivals(&mut npcs, &mut self.core.battle, &self.context);
        self.play_changes(now, Millis(0), &npcs);
    }

    /// Each stretch of travel and each battle has new dice, so nothing that was rolled can come up again.
    fn begin(&mut self, mut setup: Setup, mut locale: Locale) {
        locale.forget_leavers = true;
        (setup.seed, setup.locale) = (Seed(self.dice.bytes()), Some(locale));
        self.population.fit(&mut setup, &self.context);
        self.core.battle = Battle::new(&setup).expect("a location's own state is sound");
        self.setup = setup;
    }

    /// The field as it is now, for what begins next.
    fn present_setup(&mut self) -> Setup {
        self.core.battle.snapshot().into_setup(&self.setup)
    }

    fn begin_travel(&mut self, now: Moment, setup: Setup) {
        let truce = self.saver.roster().truce_until().saturating_sub(self.core.settings.date(now));
        let truce = Millis(truce as u32);
        self.begin(setup, self.context.travelling(truce));
        self.stage = Stage::Travel(Travel::new(now, truce));
    }

    /// While travelling: plays up to now, and then takes the new orders.
    fn play_batch(&mut self, now: Moment) {
        let is_deserted = self.is_deserted();
        let Stage::Travel(travel) = &mut self.stage else { return };
        // With nobody there and no truce left, a fresh start disturbs nothing and empties the history.
        let is_unwatched =
            is_deserted && travel.has_lasted(self.context.world.truce_ms.into(), now);
        let mut until = travel.clock(now);
        if is_unwatched || travel.is_out_of_time(now) {
            travel.restart(now);
            until = Millis(0);
            let setup = self.present_setup();
            self.begin(setup, self.context.travelling(Millis(0)));
            self.send_scenes();
        }
        self.take_changes(now, until);
        if let Stage::Travel(travel) = &mut self.stage {
            travel.finish_batch(now, &mut self.core);
            if !self.population.leavers(&mut self.core.battle).is_empty() {
                travel.wake();
            }
        }
        if self.core.battle.is_alarmed() {
            self.start_battle(now);
        }
    }

    /// Lets people in and out, plays up to `until` if travelling, and commits if that is needed.
    fn take_changes(&mut self, now: Moment, until: Millis) {
        let (date, in_battle) = (self.core.settings.date(now), self.is_in_battle());
        let arrivals = self.arrivals.take(&self.core.players, in_battle);
        arrivals.iter().for_each(|arrival| self.saver.note_arrival(arrival));
        let mut changes = self.population.gather_changes(
            date,
            arrivals,
            in_battle,
            &mut self.dice,
            &mut self.core,
            &self.context,
        );
        changes.last_round = self.is_last_round();
        let passed = self.play_changes(now, until, &changes);
        if in_battle {
            self.conduct.enrol(self.core.players.people());
        }
        if !changes.arrivals.is_empty() {
            self.stays.update(now, &self.core.players, &self.context.world);
        }
        changes.arrivals.iter().for_each(|arrival| self.brief(now, seat_of(arrival.id)));
        if self.saver.must_save(now, &passed) || changes != Changes::default() {
            self.save();
        }
    }

    /// Plays up to `until` with these changes, and tells those who were already here what they saw.
    fn play_changes(&mut self, now: Moment, until: Millis, changes: &Changes) -> Round {
        match &mut self.stage {
            Stage::Travel(travel) => travel.record(until, changes),
            Stage::Battle(rounds) => rounds.note_changes(changes),
            Stage::Resting(_) => {}
        }
        let mut passed = self.core.battle.pass(until, changes);
        count_facts(self.core.battle.rules(), &passed.facts);
        scenes::tell_passed(&mut passed, changes, &mut self.core);
        if self.core.battle.is_alarmed() {
            self.conduct = Conduct::at_the_start(now, &passed, &self.core.players);
        }
        self.note_played(now, &passed);
        passed
    }

    fn note_played(&mut self, now: Moment, played: &Round) {
        let (date, in_battle) = (self.core.settings.date(now), self.is_in_battle());
        let Self { population, saver, core, context, .. } = self;
        population.note_played(date, played, in_battle, saver, core, context);
        if !played.departed.is_empty() {
            self.roll_call.note_change();
            self.stays.update(now, &core.players, &context.world);
            if core.players.people().next().is_none() {
                context.forget_ground();
            }
        }
    }

    fn start_battle(&mut self, now: Moment) {
        self.population.characters().call_off_displacements();
        let setup = self.present_setup();
        self.begin(setup, Locale::BATTLE);
        let rounds = Rounds::start(now, BattleId(self.ids.word()), self.setup.clone(), &self.core);
        self.stage = Stage::Battle(Box::new(rounds));
        self.send_scenes();
        self.save();
    }

    /// The battle keeps the rules and the map that it began with.
    fn resume_battle(&mut self, now: Moment, saved: SavedBattle, setup: Setup) {
        self.context.resume(&setup);
        let Self { population, saver, dice, core, context, .. } = self;
        population.resume(core.settings.date(now), &saved, saver, dice, core, context);
        let rounds = Rounds::resume(now, saved.id, setup.seed, saved.between_rounds());
        self.core.battle = Battle::restore(&setup, saved.snapshot);
        if rounds.between().changes.last_round {
            let mut changes = Changes::default();
            changes.last_round = true;
            self.core.battle.pass(Millis(0), &changes);
        }
        self.conduct = saved.conduct;
        // A battle that an earlier version stored names nobody.
        self.conduct.enrol(self.core.players.people());
        self.stays.update(now, &self.core.players, &self.context.world);
        (self.stage, self.setup) = (Stage::Battle(Box::new(rounds)), setup);
    }

    fn end_battle(&mut self, now: Moment, outcome: Outcome) {
        let Stage::Battle(mut rounds) = std::mem::replace(&mut self.stage, Stage::Resting(now))
        else {
            return;
        };
        rounds.end(outcome, &mut self.core);
        self.population.characters().end_red_marks();
        if has_dragged(outcome) {
            let settings = self.core.settings;
            let truce = settings.scaled(self.context.world.truce_ms.into());
            self.population.start_npc_truce(settings.date(now) + truce);
        }
        let result = Some(self.result(now, &rounds, outcome));
        let commit = Commit { result, clears_log: true, ..self.commit() };
        self.core.outbox.commit(commit);

        if self.context.is_outdated() {
            self.release_everyone();
            return self.set_up_from_last_commit(now);
        }
        let mut setup = self.present_setup();
        for soldier in &mut setup.soldiers {
            (soldier.red, soldier.standing) = Default::default();
        }
        self.begin_travel(now, setup);
        self.send_scenes();
    }

    fn result(&mut self, now: Moment, rounds: &Rounds, outcome: Outcome) -> BattleResult {
        BattleResult {
            players: self.conduct.accounts(),
            ..rounds.result(now, outcome, &mut self.core)
        }
    }

    /// Ends what a panic interrupted, and keeps a replay with the plans or orders that led to it.
    fn abort(&mut self, now: Moment, next: Stage) -> Option<BattleResult> {
        let interrupted = std::mem::replace(&mut self.stage, next);
        if let Stage::Battle(mut rounds) = interrupted {
            rounds.end(ABORTED, &mut self.core);
            return Some(self.result(now, &rounds, ABORTED));
        }
        let id = BattleId(self.ids.word());
        tracing::error!(location = self.core.name, replay = %format_args!("{:016x}", id.0), "travel was interrupted");
        let mut replay = Recorder::new(id, &self.core.name, Vec::new(), self.setup.clone());
        if let Stage::Travel(travel) = interrupted {
            travel.write_history(&mut replay);
        }
        self.core.outbox.push(Output::Replay(id, replay.finish(ABORTED).into()));
        None
    }

    /// Empties every seat. The hub sends the players back, as their characters were last committed.
    fn release_everyone(&mut self) {
        for player in std::mem::take(&mut self.core.players).people() {
            let character = self.saver.character(player.account()).cloned();
            self.core.outbox.release(characters::leaver(player, character, Way::Forced), None);
        }
        self.saver.forget_characters();
        self.roll_call.note_change();
    }

    fn commit(&mut self) -> Commit {
        let (battle, log) = match &mut self.stage {
            Stage::Battle(rounds) => {
                (Some(SavedBattle::of(rounds, &self.conduct, &mut self.core)), rounds.take_log())
            }
            _ => (None, Vec::new()),
        };
        Commit {
            log,
            ..self.population.commit(battle, &mut self.saver, &mut self.core, &self.context)
        }
    }

    fn save(&mut self) {
        let commit = self.commit();
        self.core.outbox.commit(commit);
    }

    fn hand_over(&mut self) {
        let commit = match self.stage {
            Stage::Resting(_) => self.saver.commit_at_rest(),
            _ => self.commit(),
        };
        self.core.outbox.commit(Commit { hands_over: true, ..commit });
        self.core.outbox.push(Output::Gone);
    }

    /// Its NPCs and piles stay in the store, in case it comes back.
    fn close(&mut self, now: Moment) {
        if !matches!(self.stage, Stage::Resting(_)) {
            self.save();
        }
        let result =
            self.is_in_battle().then(|| self.abort(now, Stage::Resting(Moment::NEVER))).flatten();
        self.core.outbox.commit(Commit { result, hands_over: true, ..self.saver.commit_at_rest() });
        self.release_everyone();
        self.arrivals.release_all(&mut self.core.outbox);
        self.core.outbox.push(Output::Closed);
    }

    fn fight(&self) -> Option<Fight> {
        let Stage::Battle(rounds) = &self.stage else { return None };
        Some(Fight { battle: rounds.battle(), seed_hash: rounds.seed_hash() })
    }

    fn brief(&mut self, now: Moment, seat: Seat) {
        scenes::brief(seat, self.fight(), &mut self.core, &self.context);
        self.roll_call.add_newcomer(seat);
        let his = self.population.characters().deaths(soldier_in(seat));
        if let Some(his) = his.filter(|deaths| !deaths.is_empty()) {
            let date = self.core.settings.date(now);
            self.core.send(seat, &deaths::message(his, date, &self.context.world));
        }
    }

    fn send_scenes(&mut self) {
        scenes::send_to_all(self.fight(), &mut self.core);
    }
}
