//! A battle's objectives: judging them, and who may know how they stand.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map as Settings, Value};
use wego_protocol::{Decider, Ending, Goal, Outcome, Scoreboard, Team};

use super::{Objective, Situation, Tally, Verdict};
use crate::field::Setting;
use crate::log::Log;
use crate::objects::Objects;
use crate::soldiers::{Actor, Soldiers, is_default};
use crate::{Happening, Mistake, Seed, Setup, SetupError, Soldier, Terrain};

/// A goal's number is one byte.
const MAX_OBJECTIVES: usize = 128;

/// One team's objective, as data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assignment {
    /// Whose it is.
    pub team: Team,
    /// The name of one of the setup's [kinds](crate::ObjectiveKinds).
    pub kind: String,
    /// What that kind is read from.
    #[serde(default)]
    pub settings: Settings<String, Value>,
    /// Whether other teams are not told of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secret: bool,
    /// What players are told in place of the kind's own sentence.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<String>,
}

impl Assignment {
    /// One that is public.
    pub fn new(team: Team, kind: &str, settings: Settings<String, Value>) -> Self {
        Self { team, kind: kind.to_owned(), settings, secret: false, text: None }
    }
}

/// Who is told of points while the battle runs. Points can give an unseen enemy away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ScoresShown {
    /// Nobody, until it is over.
    #[default]
    End,
    /// Each team is told of its own.
    Own,
    /// Everybody is told of all.
    All,
}

#[derive(Clone)]
struct Entry {
    assignment: Assignment,
    objective: Arc<dyn Objective>,
    tally: Tally,
}

#[derive(Clone)]
pub(crate) struct Contest {
    entries: Vec<Entry>,
    /// Sorted.
    teams: Vec<Team>,
    shown: ScoresShown,
    seed: Seed,
    /// How many have been played.
    rounds: u32,
}

/// What a contest needs of the field, beside its entities.
type Ground<'a> = (&'a Setting, &'a Terrain);

impl Contest {
    /// `None` if the setup has no objectives. `rounds` have been played.
    pub(crate) fn new(setup: &Setup, rounds: u32) -> Result<Option<Box<Self>>, SetupError> {
        if setup.objectives.is_empty() {
            return Ok(None);
        } else if setup.objectives.len() > MAX_OBJECTIVES || setup.locale.is_some() {
            let why =
                format!("an arena has at most {MAX_OBJECTIVES} objectives, and a location none");
            return Err(SetupError::Battle(why));
        }
        let entry = |(index, assignment): (usize, &Assignment)| {
            let objective = setup
                .kinds
                .make(assignment)
                .map_err(|mistake| SetupError::Objective { index, mistake })?;
            let tally = setup.tallies.get(index).cloned().unwrap_or_default();
            Ok(Entry { assignment: assignment.clone(), objective, tally })
        };
        let entries = setup.objectives.iter().enumerate().map(entry).collect::<Result<_, _>>()?;
        let mut teams: Vec<Team> = setup.soldiers.iter().map(|soldier| soldier.team).collect();
        teams.sort_unstable();
        teams.dedup();
        Ok(Some(Box::new(Self { entries, teams, shown: setup.scores, seed: setup.seed, rounds })))
    }

    /// Whether each objective fits the battle that it was made for.
    pub(crate) fn check(&self, setup: &Setup) -> Result<(), SetupError> {
        let (mut soldiers, mut containers) = (setup.soldiers.clone(), setup.containers.clone());
        soldiers.sort_unstable_by_key(|soldier| soldier.id);
        containers.sort_unstable_by_key(|container| container.id);
        self.entries.iter().enumerate().try_for_each(
            |(index, Entry { assignment, objective, .. })| {
                let start = Situation {
                    team: assignment.team,
                    round: self.rounds,
                    seed: self.seed,
                    rules: &setup.rules,
                    map: &setup.map,
                    terrain: setup.map.terrain(),
                    soldiers: &soldiers,
                    containers: &containers,
                };
                let checked = match self.teams.contains(&assignment.team) {
                    true => objective.check(&start),
                    false => {
                        Err(Mistake::new("", format!("team {} has no soldiers", assignment.team)))
                    }
                };
                checked.map_err(|mistake| SetupError::Objective { index, mistake })
            },
        )
    }

    /// A team that has failed an objective, or had nobody left as the round began, is judged no more.
    pub(crate) fn judge(
        &mut self,
        ground: Ground<'_>,
        soldiers: &mut Soldiers,
        objects: &Objects,
        round: u32,
        log: &mut Log,
    ) {
        self.rounds = round;
        let (soldiers, out): (_, Vec<Team>) =
            (truth(soldiers), self.failed().map(|it| it.0).collect());
        let (now, mut news) = (self.situation(ground, &soldiers, objects), Vec::new());
        let deaths = log.facts().iter().filter(|fact| fact.what == Happening::Died);
        let fallen: Vec<_> = deaths.filter_map(|fact| fact.soldier).collect();
        let took_part = |his: &Soldier| his.health > 0 || fallen.contains(&his.id);
        for Entry { assignment, objective, tally } in &mut self.entries {
            let (team, before, kind) = (assignment.team, tally.points(), &assignment.kind);
            if out.contains(&team) || !soldiers.iter().any(|his| his.team == team && took_part(his))
            {
                continue;
            }
            let verdict = objective.judge(&Situation { team, ..now }, log.facts(), tally);
            tally.set_verdict(verdict);
            if let Some(points @ 1..) = tally.points().checked_sub(before) {
                news.push(Happening::Scored { team, objective: kind.clone(), points });
            }
            if verdict != Verdict::Open {
                let achieved = matches!(verdict, Verdict::Achieved(_));
                news.push(Happening::Decided { team, objective: kind.clone(), achieved });
            }
        }
        news.into_iter().for_each(|what| log.record(None, what));
    }

    /// One for each objective, with nothing left out.
    pub(crate) fn goals(
        &self,
        ground: Ground<'_>,
        soldiers: &mut Soldiers,
        objects: &Objects,
    ) -> Vec<Goal> {
        let soldiers = truth(soldiers);
        let now = self.situation(ground, &soldiers, objects);
        let goal = |Entry { assignment, objective, tally }: &Entry| {
            let mut goal = objective.describe(&Situation { team: assignment.team, ..now }, tally);
            (goal.team, goal.kind) = (assignment.team, assignment.kind.clone());
            goal.text = assignment.text.clone().unwrap_or(goal.text);
            goal.points = Some(tally.points());
            goal
        };
        self.entries.iter().map(goal).collect()
    }

    /// What a side may know of those [goals](Self::goals), and of the scores.
    pub(crate) fn as_told_to(&self, side: Team, goals: &[Goal]) -> (Vec<Goal>, Vec<(Team, u32)>) {
        let all = self.entries.iter().zip(goals);
        let known = all.filter(|(entry, goal)| !entry.assignment.secret || goal.team == side);
        let as_told = |((_, goal), number): ((_, &Goal), u8)| {
            let mut told = goal.clone();
            (told.number, told.points) =
                (number, goal.points.filter(|_| self.shows_score(goal.team, side)));
            told
        };
        let shown = self.teams.iter().filter(|team| self.shows_score(**team, side));
        let counts = |entry: &Entry| {
            self.shows_points((entry.assignment.team, &entry.assignment.kind), side)
        };
        (
            known.zip(0..).map(as_told).collect(),
            shown.map(|team| (*team, self.sum(*team, counts))).collect(),
        )
    }

    /// Whether a side is told of what one kind of a team's objectives earns.
    pub(crate) fn shows_points(&self, (of, kind): (Team, &str), to: Team) -> bool {
        let is_secret =
            |Entry { assignment: it, .. }: &Entry| it.secret && it.team == of && it.kind == kind;
        self.shows_score(of, to) && (of == to || !self.entries.iter().any(is_secret))
    }

    fn shows_score(&self, of: Team, to: Team) -> bool {
        self.shown == ScoresShown::All || self.shown == ScoresShown::Own && of == to
    }

    pub(crate) fn score(&self, team: Team) -> u32 {
        self.sum(team, |_| true)
    }

    fn sum(&self, team: Team, counts: impl Fn(&Entry) -> bool) -> u32 {
        let its =
            self.entries.iter().filter(|entry| entry.assignment.team == team && counts(entry));
        its.fold(0, |sum, entry| entry.tally.points().saturating_add(sum))
    }

    /// Those that have achieved an objective and failed none.
    pub(crate) fn achieved(&self) -> impl Iterator<Item = (Team, Ending)> {
        self.entries.iter().filter_map(|entry| {
            match (entry.assignment.team, entry.tally.verdict()) {
                (team, Verdict::Achieved(ending)) if self.failed().all(|it| it.0 != team) => {
                    Some((team, ending))
                }
                _ => None,
            }
        })
    }

    pub(crate) fn failed(&self) -> impl Iterator<Item = (Team, Ending)> {
        self.entries.iter().filter_map(|entry| match entry.tally.verdict() {
            Verdict::Failed(ending) => Some((entry.assignment.team, ending)),
            _ => None,
        })
    }

    pub(crate) fn may_end_quietly(&self) -> bool {
        self.entries.iter().all(|entry| entry.objective.allows_a_quiet_end())
    }

    pub(crate) fn tallies(&self) -> Vec<Tally> {
        self.entries.iter().map(|entry| entry.tally.clone()).collect()
    }

    pub(crate) fn scoreboard(&self, goals: &[Goal], outcome: Option<Outcome>) -> Scoreboard {
        let decider = |achieved: bool| {
            let Outcome { ending, winner } = outcome?;
            let verdict =
                if achieved { Verdict::Achieved(ending) } else { Verdict::Failed(ending) };
            let decided = |(entry, goal): &(&Entry, &Goal)| {
                entry.tally.verdict() == verdict
                    && winner.is_none_or(|it| (it == goal.team) == achieved)
            };
            let (_, goal) = self.entries.iter().zip(goals).find(decided)?;
            Some(Decider {
                team: goal.team,
                kind: goal.kind.clone(),
                text: goal.text.clone(),
                achieved,
            })
        };
        Scoreboard { scores: self.scores(), decided_by: decider(true).or_else(|| decider(false)) }
    }

    fn scores(&self) -> Vec<(Team, u32)> {
        self.teams.iter().map(|team| (*team, self.score(*team))).collect()
    }

    fn situation<'a>(
        &self,
        (setting, terrain): Ground<'a>,
        soldiers: &'a [Soldier],
        objects: &'a Objects,
    ) -> Situation<'a> {
        let (Setting { rules, map, .. }, containers) = (setting, objects.containers());
        Situation {
            team: Team(0),
            round: self.rounds,
            seed: self.seed,
            rules,
            map,
            terrain,
            soldiers,
            containers,
        }
    }
}

fn truth(soldiers: &mut Soldiers) -> Vec<Soldier> {
    soldiers.by_id().iter().map(Actor::to_soldier).collect()
}
