//! A replay, as films of the full truth and of each side's view.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;
use wego_content::replay::{Entry, Header, PlayedRound, Replay, play};
use wego_protocol::{Outcome, Pose, Seat, Team};
use wego_sim::{Battle, Soldier};

use super::id::{HexId, Id};
use super::log::Voice;
use super::reading::Message;
use super::reply::{Body, reply};
use super::shapes::{self, Footage, GameMap, Log, ReplayEnding, ReplayTeam, ViewerState};
use super::surroundings::Surroundings;
use super::written::Written;
use super::{Failure, describe, film, gear, goals, log, modest, truth};

/// The most rounds that a battle can have, with its deployment.
const MAX_ROUNDS: usize = 1001;
const TOO_SLOW: &str = "the battle takes too long to play again here";

/// Shows a replay. The truth is shown as it was recorded. A side's view takes playing the battle
/// again, so it is offered only if this build's simulation gives the recorded events.
pub struct Viewer {
    header: Header,
    rounds: Vec<PlayedRound>,
    outcome: Outcome,
    is_a_strangers: bool,
    /// Why no side's view is offered.
    difference: Option<String>,
    /// The battle as of the start of the round that was last asked for.
    battle: Option<Battle>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum ViewerCommand {
    State,
    Rules,
    /// Asks for a round of the open replay, as a team saw it or as it really was.
    Film {
        round: u32,
        team: Option<Id>,
    },
    Log {
        /// In a replay: whose log it is, if not the truth's.
        team: Option<Id>,
    },
    Sight {
        from: Vec<Pose>,
        each: Option<bool>,
        range: Option<u8>,
    },
}

fn bad_replay(problem: impl ToString) -> Failure {
    Failure::new("bad_replay", problem)
}

impl Viewer {
    /// Reads a replay's file, and plays it through once to see whether this build agrees with it.
    pub fn open(file: &Path) -> Result<Self, Failure> {
        Ok(Self::read(Replay::open(file).map_err(bad_replay)?, false)?.tried())
    }

    pub(super) fn of_bytes(file: &[u8], is_a_strangers: bool) -> Result<Self, Failure> {
        let unpacked = is_a_strangers.then(|| modest::unpack(file)).transpose()?;
        let replay = Replay::read("the replay", unpacked.as_deref().unwrap_or(file));
        let mut viewer = Self::read(replay.map_err(bad_replay)?, is_a_strangers)?;
        if is_a_strangers {
            modest::check(&viewer.header, &viewer.rounds)?;
            if !modest::is_quick(&viewer.header.setup, &viewer.rounds) {
                viewer.difference = Some(TOO_SLOW.into());
                return Ok(viewer);
            }
        }
        Ok(viewer.tried())
    }

    fn read(mut replay: Replay<'_>, is_a_strangers: bool) -> Result<Self, Failure> {
        let mut rounds = Vec::new();
        let outcome = loop {
            match replay.next_entry().map_err(bad_replay)? {
                Entry::Round(_) if rounds.len() == MAX_ROUNDS => {
                    return Err(bad_replay(replay.problem("it has too many rounds")));
                }
                Entry::Round(round) if is_a_strangers && !modest::has_room(&rounds, &round) => {
                    return Err(modest::too_large());
                }
                Entry::Round(round) => rounds.push(round),
                Entry::Travel(_) => {}
                Entry::Outcome(outcome) => break outcome,
            }
        };
        if rounds.len() <= usize::from(!replay.header.setup.deployment.is_empty()) {
            return Err(bad_replay(replay.problem("it has no round to show")));
        }
        let header = replay.header;
        Ok(Self { header, rounds, outcome, is_a_strangers, difference: None, battle: None })
    }

    fn tried(mut self) -> Self {
        let started = Instant::now();
        let tried = (1..=self.rounds.len()).try_for_each(|played| {
            self.battle_after(played)?;
            self.check_time(started)
        });
        Self { difference: tried.err().map(|failure| failure.to_string()), ..self }
    }

    fn check_time(&self, started: Instant) -> Result<(), Failure> {
        match self.is_a_strangers && started.elapsed() > modest::TIME {
            true => Err(bad_replay(TOO_SLOW)),
            false => Ok(()),
        }
    }

    /// Carries out a command at once, and returns its reply.
    pub fn command(&mut self, text: &str) -> String {
        match Message::read(text) {
            Ok(message) => reply(message.id.clone(), self.answer(&message), Vec::new()),
            Err((id, failure)) => reply(id, Err(failure), Vec::new()),
        }
    }

    pub(super) fn answer(&mut self, message: &Message) -> Result<Body, Failure> {
        let (setup, last) = (&self.header.setup, self.last_round() as u32);
        Ok(match message.as_a()? {
            ViewerCommand::State => Body::of(&ViewerState { replay: self.describe() }),
            ViewerCommand::Rules => Body::of(&describe::rules(&setup.rules)),
            ViewerCommand::Sight { from, each, range } => {
                let each = each == Some(true);
                Body::of(&describe::sight(&setup.rules, setup.map.terrain(), (&from, range), each))
            }
            ViewerCommand::Film { round, .. } if !(1..=last).contains(&round) => {
                return Err(Failure::malformed("there is no such round"));
            }
            ViewerCommand::Film { round, team } => Body::of(&self.footage(round, team)?),
            ViewerCommand::Log { team } => {
                let (mut lines, started) = (Vec::new(), Instant::now());
                for round in 1..=last {
                    self.check_time(started)?;
                    lines.append(&mut self.footage(round, team)?.film.log);
                }
                Body::of(&Log { lines: Written::new(&lines) })
            }
        })
    }

    pub(super) fn describe(&self) -> shapes::Replay {
        let Header { battle, mode, players, setup, .. } = &self.header;
        let name_of =
            |soldier: &Soldier| match players.iter().find(|player| player.seat == soldier.seat) {
                _ if soldier.team == Team::NPCS => "NPCs".to_owned(),
                player => player.map_or(&soldier.name, |player| &player.name).clone(),
            };
        let mut names: BTreeMap<Team, BTreeMap<Seat, String>> = BTreeMap::new();
        for soldier in self.everyone() {
            names.entry(soldier.team).or_default().insert(soldier.seat, name_of(soldier));
        }
        let team = |(team, names): (Team, BTreeMap<Seat, String>)| {
            let mut names: Vec<String> = names.into_values().collect();
            names.dedup();
            ReplayTeam { team: team.into(), name: names.join(" and ") }
        };
        let teams: Vec<ReplayTeam> = names.into_iter().map(team).collect();
        let Outcome { ending, winner } = self.outcome;
        shapes::Replay {
            battle: HexId::try_from(battle.clone()).ok(),
            place: mode.clone(),
            rounds: self.last_round(),
            round_ms: setup.rules.timeline.round_ms,
            sides: if self.difference.is_none() { teams.clone() } else { Vec::new() },
            teams,
            no_sides: self.difference.clone(),
            ending: ReplayEnding { text: ending.to_string(), winner: winner.map(Id::from) },
        }
    }

    /// A round as a team saw it, or with none as it really was.
    fn footage(&mut self, round: u32, team: Option<Id>) -> Result<Footage, Failure> {
        let index = self.index_of(round);
        let mut shown = match (team, &self.difference) {
            (None, _) => self.truth(index)?,
            (Some(_), Some(why)) if self.is_a_strangers => return Err(bad_replay(why)),
            (Some(team), _) => self.view(index, team.team())?,
        };
        let (film, Header { setup, players, .. }) = (&mut shown.film, &self.header);
        if setup.locale.is_none() {
            describe::name_players(&mut film.cast, players);
        }
        film.log = log::lines(&setup.rules, film, Some(round), Voice::Onlooker);
        Ok(shown)
    }

    /// A round's place in `rounds`. A deployment comes first, and has no film.
    fn index_of(&self, round: u32) -> usize {
        round as usize + usize::from(!self.header.setup.deployment.is_empty()) - 1
    }

    fn last_round(&self) -> usize {
        self.rounds.len() - self.index_of(1)
    }

    fn everyone(&self) -> impl Iterator<Item = &Soldier> {
        truth::everyone(&self.header.setup, &self.rounds)
    }

    fn as_mapped(&self) -> Surroundings<'_> {
        let (rules, map) = (&self.header.setup.rules, &self.header.setup.map);
        Surroundings { rules, terrain: map.terrain(), fixtures: map.fixtures(), hazards: &[] }
    }

    fn true_map(&self) -> GameMap {
        let map = &self.header.setup.map;
        describe::map(map.name(), self.as_mapped(), map.landmarks())
    }

    /// The battle after so many rounds.
    fn battle_after(&mut self, played: usize) -> Result<&mut Battle, Failure> {
        let mut battle =
            match self.battle.take().filter(|battle| self.index_of(battle.round()) <= played) {
                Some(battle) => battle,
                None => Battle::new(&self.header.setup).map_err(bad_replay)?,
            };
        for round in &self.rounds[self.index_of(battle.round())..played] {
            play(&mut battle, round).map_err(|_| {
                bad_replay("this build does not play the battle as it was recorded")
            })?;
        }
        Ok(self.battle.insert(battle))
    }

    fn view(&mut self, index: usize, team: Team) -> Result<Footage, Failure> {
        let seat = self.everyone().find(|soldier| soldier.team == team).map(|soldier| soldier.seat);
        let seat = seat.ok_or_else(|| Failure::malformed("there is no such team"))?;
        // Arrivals come before the round, so they are let in on a copy to see how it starts.
        let (setup, changes) = (self.header.setup.clone(), self.rounds[index].changes.clone());
        let battle = self.battle_after(index)?;
        let before = match changes {
            None => battle.knowledge(seat),
            Some(changes) => {
                let mut copy = Battle::restore(&setup, battle.snapshot());
                copy.pass(Default::default(), &changes);
                copy.knowledge(seat)
            }
        };
        let (Some(before), Some(battle)) = (before, &mut self.battle) else {
            let film = film::of_facts(self.as_mapped(), &[], Vec::new(), &[]);
            return Ok(Footage { map: self.true_map(), piles: Vec::new(), film });
        };
        let round = play(battle, &self.rounds[index]).map_err(bad_replay)?;
        let (mut after, dispatch) =
            (before.clone(), round.dispatches.iter().find(|dispatch| dispatch.team == team));
        let dispatch = dispatch.ok_or_else(|| bad_replay("the side was told nothing"))?;
        after.apply(&dispatch.story, &dispatch.update).ok();
        Ok(Footage {
            map: describe::map(setup.map.name(), Surroundings::known(&after), after.landmarks()),

            piles: gear::piles(&before),
            film: film::of_a_side(&before, &dispatch.story, &after),
        })
    }

    fn truth(&mut self, index: usize) -> Result<Footage, Failure> {
        let goals = self.all_goals(index)?;
        let setup = &self.header.setup;
        let piles = setup.containers.iter();
        Ok(Footage {
            map: self.true_map(),
            piles: piles.map(|it| gear::empty_pile(it.id, it.cell, it.corpse, it.open)).collect(),
            film: shapes::Film { goals, ..truth::film(setup, &self.rounds, index) },
        })
    }

    /// Each team's own. They are not recorded, so there are none unless the battle can be played again.
    fn all_goals(&mut self, index: usize) -> Result<Vec<shapes::Goal>, Failure> {
        if self.header.setup.objectives.is_empty() || self.difference.is_some() {
            return Ok(Vec::new());
        }
        let seats: BTreeMap<Team, Seat> = self.everyone().map(|his| (his.team, his.seat)).collect();
        let battle = self.battle_after(index)?;
        let of_a_team = |(team, seat): (Team, Seat)| {
            let known = battle.knowledge(seat).map(|knowledge| goals::known(&knowledge));
            known.into_iter().flatten().filter(move |goal| goal.team == team.into())
        };
        Ok(seats.into_iter().flat_map(of_a_team).collect())
    }
}
