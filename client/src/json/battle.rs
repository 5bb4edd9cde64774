//! The arena or location that a game shows: its events, its commands and its state.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use wego_protocol::{FireMode, ItemId, Phase, Plan, Queue, Reason, Seat, SoldierId, Story};
use wego_sim::{Knowledge, Planner};

use super::battle_command::{BattleCommand, GivenQueue};
use super::chronicle::Chronicle;
use super::id::{HexId, Id};
use super::log::{self, Voice};
use super::order::JsonOrder;
use super::planning::{Context, Planning};
use super::reply::Body;
use super::roll::RollCall;
use super::routes::Manner;
use super::shapes::{self, Ending, Event, Film, OneFilm, PastEnding};
use super::surroundings::Surroundings;
use super::written::Written;
use super::{Failure, aiming, describe, film, gear, goals, ladder, orders};
use crate::{Battle, Client, Notice, Request};

/// The state's `soldiers` and `piles`.
type Field = (Written<Vec<shapes::Soldier>>, Written<Vec<shapes::Pile>>);

pub(super) struct ShownBattle {
    /// The player's own battle, as it was at the last event that was polled.
    battle: Arc<Battle>,
    /// As it was when the connection was lost, if one round has been played since.
    missed: Option<Arc<Battle>>,
    planning: Planning,
    chronicle: Chronicle,
    /// The plan has been edited since the last `plan_stands` event.
    edited: bool,
    /// What commands have said of his readiness since the last `readiness` event.
    said_ready: Option<bool>,
    /// That of an arena, which is shown until he leaves it.
    ending: Option<Ending>,
    /// Once it has been asked for, and until he knows more.
    field: OnceCell<Field>,
    /// How often his side has learnt of doors that moved, or of damage to the terrain.
    reshapings: usize,
}

impl ShownBattle {
    /// `earlier` is what was shown before he joined, or came back.
    pub(super) fn new(battle: Arc<Battle>, earlier: Option<Self>) -> Self {
        let mut shown = Self {
            missed: None,
            planning: Planning::new(battle.knowledge()),
            chronicle: Chronicle::default(),
            edited: false,
            said_ready: None,
            ending: None,
            field: OnceCell::new(),
            reshapings: 0,
            battle,
        };
        let (place, round) = (shown.battle.briefing().battle, shown.battle.round());
        if let Some(earlier) = earlier.filter(|earlier| earlier.battle.briefing().battle == place) {
            shown.said_ready = earlier.said_ready.filter(|_| earlier.battle.round() == round);
            shown.reshapings = earlier.reshapings;
            shown.note_terrain(&earlier.battle);
            shown.missed = Some(earlier.battle).filter(|then| then.round() + 1 == round);
            shown.chronicle = earlier.chronicle;
        }
        shown
    }

    pub(super) fn is_over(&self) -> bool {
        self.ending.is_some()
    }

    pub(super) fn end(&mut self, ending: Ending) {
        self.ending = Some(ending);
    }

    /// As of the last event that was polled.
    pub(super) fn battle(&self) -> &Battle {
        &self.battle
    }

    fn knowledge(&self) -> &Arc<Knowledge> {
        self.battle.knowledge()
    }

    /// Returns the answer to a question. Any other command is answered with the state.
    pub(super) fn carry_out(
        &mut self,
        command: BattleCommand,
        client: &Client,
    ) -> Result<Option<Body>, Failure> {
        let (knowledge, in_the_world) = (self.knowledge(), self.battle.briefing().location);
        // A new order would end what he carries on with, so he aims from where he stands.
        let halted = |soldier: Id| {
            let mut planner = self.planning.draft(&self.battle);
            orders::halt(&mut planner, soldier.soldier()).map(|()| planner)
        };
        Ok(Some(match command {
            BattleCommand::Map => Body::of(&self.map()),
            BattleCommand::Rules => Body::of(&describe::rules(knowledge.rules())),
            BattleCommand::Sight { from, each, range } => {
                let (rules, terrain) = (knowledge.rules(), knowledge.terrain());
                Body::of(&describe::sight(rules, terrain, (&from, range), each == Some(true)))
            }
            BattleCommand::Chances { soldier, mode, cells } => {
                let how = (in_the_world, cells != Some(false));
                Body::of(&aiming::chances(&halted(soldier)?, soldier.soldier(), mode, how)?)
            }
            BattleCommand::Throw { soldier, item, cell } => {
                let who = (soldier.soldier(), ItemId(item.0));
                Body::of(&aiming::throw(&halted(soldier)?, who, cell, in_the_world)?)
            }
            BattleCommand::Forecast => {
                Body::of(&OneFilm { film: Written::new(&film::of_a_plan(self.planning.planner())) })
            }
            BattleCommand::Log => Body::of(&self.chronicle.log()),
            BattleCommand::Recall { round } => Body::of(&self.chronicle.recall(round)?),
            BattleCommand::Ready { ready } => {
                return Ok(self.set_ready(client, ready).map(|()| None)?);
            }
            change => {
                let before = self.planning.planner().plan();
                let is_ready = matches!(change, BattleCommand::SetPlan { ready: Some(true), .. });
                let outcome = self.change_plan(change, client);
                if !self.battle.is_travelling() && self.planning.planner().plan() != before {
                    (self.edited, self.said_ready) = (true, Some(false));
                }
                outcome?;
                if is_ready && !self.battle.is_travelling() {
                    self.set_ready(client, true)?;
                }
                return Ok(None);
            }
        }))
    }

    fn change_plan(&mut self, command: BattleCommand, client: &Client) -> Result<(), Failure> {
        let (planning, battle) = (&mut self.planning, &*self.battle);
        let context = Context { battle, client, careful: command.is_careful() };
        let improved = |order: JsonOrder| gear::improved(order.0, battle.has_gear_orders());
        match command {
            BattleCommand::SetPlan { queues, .. } => {
                let queue = |GivenQueue { soldier, orders }| Queue {
                    soldier: soldier.soldier(),
                    orders: orders.into_iter().map(improved).collect(),
                };
                planning.set(context, &Plan { queues: queues.into_iter().map(queue).collect() })
            }
            BattleCommand::Order { soldiers, order, queue, .. } => {
                let (soldiers, order) = (ids(&soldiers), improved(order));
                match queue == Some(true) {
                    true => planning.queue(context, &soldiers, &order),
                    false => planning.edit(context, |it| orders::give(it, &soldiers, &order)),
                }
            }
            BattleCommand::Go { soldiers, cell, gait, long, engage } => {
                let manner = Manner { gait, long: long == Some(true), engage };
                planning.go(context, (ids(&soldiers), cell), manner)
            }
            BattleCommand::Face { soldiers, cell } => planning.edit(context, |planner| {
                orders::for_each(ids(&soldiers), |soldier| orders::face(planner, soldier, cell))
            }),
            BattleCommand::Interact { soldier, cell, mode, .. } => {
                planning.edit(context, |planner| {
                    let mode = mode.unwrap_or(FireMode::Single);
                    orders::interact(planner, (soldier.soldier(), cell), mode, battle)
                })
            }
            BattleCommand::Search { soldier, cell } => {
                planning.edit(context, |planner| orders::search(planner, soldier.soldier(), cell))
            }
            BattleCommand::TakeExit { soldier, cell } => {
                planning.edit(context, |planner| orders::leave_by(planner, soldier.soldier(), cell))
            }
            BattleCommand::Halt { soldiers } => planning.edit(context, |planner| {
                orders::for_each(ids(&soldiers), |soldier| orders::halt(planner, soldier))
            }),
            BattleCommand::Undo { soldiers } => planning.edit(context, |planner| {
                ids(&soldiers).into_iter().for_each(|soldier| drop(planner.undo(soldier)));
                Ok(())
            }),
            BattleCommand::TakeBack { soldiers } => planning.take_back(context, &ids(&soldiers)),
            BattleCommand::Suggest { .. } => planning.suggest(context),
            _ => Ok(()),
        }
    }

    /// Takes in a notice and the battle as it left it, and returns the notice's event.
    pub(super) fn update(
        &mut self,
        notice: Notice,
        after: Option<Arc<Battle>>,
        client: &Client,
    ) -> Option<Event> {
        let before = self.battle.clone();
        self.battle = after.unwrap_or_else(|| before.clone());
        if !Arc::ptr_eq(before.knowledge(), self.knowledge()) {
            self.field.take();
            self.note_terrain(&before);
        }
        Some(match notice {
            Notice::Phase { round, phase, .. } => {
                self.planning.take_up(self.battle.planner());
                Event::Phase { round, phase: phase.label() }
            }
            Notice::PlanStands { round } => {
                self.edited = false;
                Event::PlanStands { round }
            }
            Notice::Readiness { .. } => {
                self.said_ready = None;
                Event::Readiness
            }
            Notice::RoundPlayed { round, story, knowledge, .. } => {
                (self.edited, self.said_ready) = (false, None);
                self.clear_plan();
                let film = self.record(Some(round), before.knowledge(), &story, &knowledge);
                Event::RoundPlayed { round, film }
            }
            Notice::LastRound { round, story } => {
                let then = self.missed.take().filter(|then| then.round() == round)?;
                let film = self.record(Some(round), then.knowledge(), &story, before.knowledge());
                Event::RoundMissed { round, film }
            }
            Notice::Recap { round, .. } if self.chronicle.last_round() >= Some(round) => {
                return None;
            }
            Notice::Recap { round, before, story, after, missed } => {
                let film = self.record(Some(round), &before, &story, &after);
                missed.then_some(Event::RoundMissed { round, film })?
            }
            Notice::Watchable => Event::Watchable,
            Notice::Scene { fight, round, .. } => {
                self.said_ready.take_if(|_| fight.is_none() || round != before.round());
                self.clear_plan();
                let starts_over = self.chronicle.last_round() >= Some(round);
                if fight.is_some() && (before.is_travelling() || starts_over) {
                    self.chronicle.forget_battle();
                }
                Event::Scene { in_battle: fight.is_some() }
            }
            Notice::Passed { story, knowledge, .. } => {
                if self.battle.is_travelling() {
                    self.planning.follow_traveller(&story, &self.battle, client);
                }
                let film = self.record(None, before.knowledge(), &story, &knowledge);
                Event::Passed { film }
            }
            Notice::Chat { seat, team_only, text } => {
                let players = &self.battle.briefing().players;
                let speaker = players.iter().find(|player| player.seat == seat)?;
                Event::Chat { name: speaker.name.clone(), text, team_only }
            }
            _ => return None,
        })
    }

    fn note_terrain(&mut self, before: &Battle) {
        let is_new = before.knowledge().view().fixtures != self.knowledge().view().fixtures;
        self.reshapings += usize::from(is_new);
    }

    /// Makes a film with its log, and keeps them.
    fn record(
        &mut self,
        round: Option<u32>,
        before: &Knowledge,
        story: &Story,
        after: &Knowledge,
    ) -> Written<Film> {
        let (briefing, mut film) = (self.battle.briefing(), film::of_a_side(before, story, after));
        describe::name_players(&mut film.cast, &briefing.players);
        let voice = match briefing.location {
            _ if self.battle.vantage().is_some() => Voice::Onlooker,
            true => Voice::Traveller,
            false => Voice::Commander,
        };
        film.log = log::lines(after.rules(), &film, round, voice);
        film.piles = round.map(|_| gear::piles(before));
        self.chronicle.add_lines(&film.log);
        let film = Written::new(&film);
        // A deployment has nothing to watch again.
        if let Some(round @ 1..) = round {
            self.chronicle.add_film(round, &film);
        }
        film
    }

    /// After a refusal: goes back to the plan that the SDK still holds.
    pub(super) fn restore_plan(&mut self, client: &Client) {
        let held = client.battle();
        let plan = held.as_ref().and_then(Battle::plan);
        match plan.and_then(|plan| Planner::resume(self.knowledge().clone(), plan).ok()) {
            Some(planner) => self.planning.take_up(planner),
            None => self.clear_plan(),
        }
    }

    fn clear_plan(&mut self) {
        self.planning.take_up(Planner::new(self.knowledge().clone()));
    }

    fn set_ready(&mut self, client: &Client, ready: bool) -> Result<(), Reason> {
        client.send(Request::Ready { round: self.battle.round(), ready })?;
        self.said_ready = Some(ready);
        Ok(())
    }

    fn is_ready(&self, seat: Seat) -> bool {
        let said = self.said_ready.filter(|_| seat == self.battle.briefing().seat);
        said.unwrap_or_else(|| self.battle.ready().contains(&seat))
    }

    fn map(&self) -> shapes::GameMap {
        let (name, knowledge) = (&self.battle.briefing().map.name, self.knowledge());
        describe::map(name, Surroundings::known(knowledge), knowledge.landmarks())
    }

    fn field(&self) -> Field {
        let write = || {
            let mut soldiers = describe::soldiers(self.knowledge());
            describe::name_players(&mut soldiers, &self.battle.briefing().players);
            (Written::new(&soldiers), Written::new(&gear::piles(self.knowledge())))
        };
        self.field.get_or_init(write).clone()
    }

    /// The state's `battle`, without what the world adds to it.
    pub(super) fn describe(&self, client: &Client, roll: &RollCall) -> shapes::Battle {
        let (battle, briefing, knowledge) =
            (&*self.battle, self.battle.briefing(), self.knowledge());
        let players = briefing.players.iter().map(|player| {
            roll.player(player, player.computer || self.is_ready(player.seat), battle)
        });
        let running = battle.phase().filter(|_| !self.is_over());
        let timed = running.filter(|(phase, _)| battle.is_timed() || *phase != Phase::PLANNING);
        let (soldiers, piles) = self.field();
        shapes::Battle {
            id: HexId(briefing.battle),
            place: briefing.mode.clone(),
            location: briefing.location,
            seat: briefing.seat.into(),
            team: briefing.team.into(),
            players: players.collect(),
            round: battle.round(),
            phase: match running {
                _ if self.is_over() => "over",
                _ if battle.vantage().is_some() => "watching",
                _ if battle.is_travelling() => "travelling",
                Some((phase, _)) => phase.label(),
                None => Phase::PLAYBACK.label(),
            },
            ms_left: timed.map(|(_, deadline)| client.time_until(deadline).as_millis() as u64),
            timer: battle.is_timed(),
            ready: self.is_ready(briefing.seat),
            plan_stands: !self.edited,
            resigned: roll.has_resigned(battle),
            quiet_rounds_left: battle.quiet_rounds_left().filter(|_| !self.is_over()),
            ending: self.ending.clone().map(|ending| PastEnding { event: "ended", ending }),
            limits: describe::limits(knowledge.rules()),
            obstacles_found: knowledge.view().obstacles.len() + self.reshapings,
            soldiers,
            piles,
            plan: self.planning.describe(),
            same_simulation: battle.same_simulation(),
            gear_orders: battle.has_gear_orders(),
            last_film: self.chronicle.last_round(),
            joining: false,
            hospital: None,
            deployment: knowledge.view().deployment.clone(),
            goals: goals::known(knowledge),
            scores: goals::scores(&knowledge.view().scores),
            hazards: Surroundings::known(knowledge).all_hazards(),
            by_mail: battle.is_by_mail(),
            vantage: battle.vantage().map(ladder::vantage),
            allows_watching: battle.allows_watching(),
            open_to_spectators: battle.is_open_to_spectators(),
        }
    }
}

/// Each soldier once, in the order given.
fn ids(all: &[Id]) -> Vec<SoldierId> {
    let mut seen = BTreeSet::new();
    all.iter().map(|id| id.soldier()).filter(|id| seen.insert(*id)).collect()
}
