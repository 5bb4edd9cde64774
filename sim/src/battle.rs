//! A battle, round by round. `location` adds what a location needs.

use std::sync::Arc;

use wego_protocol::{
    Millis, Outcome, Plan, Reason, Refusal, Seat, Standing, Story, Team, View, ViewUpdate,
};

use crate::components::{Actor, Identity, Vitals};
use crate::dice::Dice;
use crate::field::{Field, roll_call};
use crate::systems::intake::CheckedPlan;
use crate::systems::{culling, ending, intake, shuffle, timeline};
use crate::{Container, Fact, Knowledge, Map, Rules, Seed, Setup, SetupError, Soldier};

/// The true state of a battle, or of a location while its players travel.
pub struct Battle {
    pub(crate) field: Field,
    pub(crate) seed: Seed,
    pub(crate) round: u32,
    pub(crate) resigned: Vec<Seat>,
    pub(crate) quiet: ending::Quiet,
    pub(crate) outcome: Option<Outcome>,
    /// How many commands have arrived while travelling.
    pub(crate) commands: u64,
}

/// A round that has been played.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    pub number: u32,
    /// The truth, for replays. No client may see it while the battle runs.
    pub facts: Vec<Fact>,
    /// Sorted by team.
    pub dispatches: Vec<Dispatch>,
    /// In a location: those who have died or left, with what they keep.
    pub departed: Vec<Soldier>,
    pub outcome: Option<Outcome>,
}

/// All that one team is told of a round.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    pub team: Team,
    pub story: Story,
    pub update: ViewUpdate,
}

impl Battle {
    pub fn new(setup: &Setup) -> Result<Self, SetupError> {
        setup.check()?;
        Ok(Self::start(setup))
    }

    pub(crate) fn start(setup: &Setup) -> Self {
        let travelling = setup.locale.is_some_and(|locale| locale.travelling);
        let rules =
            if travelling { Arc::new(setup.rules.for_travel()) } else { setup.rules.clone() };
        let mut field = Field::new(rules, setup.map.clone());
        setup.soldiers.iter().for_each(|soldier| field.spawn(soldier, false));
        (field.locale, field.piles) = (setup.locale, setup.containers.clone());
        field.piles.sort_by_key(|pile| pile.id);
        field.dice = Some(Dice { seed: setup.seed, round: 0 });
        for (team, memory) in &setup.memories {
            field
                .sides
                .iter_mut()
                .filter(|side| side.team == *team)
                .for_each(|side| side.recall(memory));
        }

        // Everybody has a first look around, which ends nobody's standing orders.
        let looks = culling::looks(&mut field);
        timeline::advance(&mut field, Millis(0));
        for (who, standing) in field.world.query_mut::<(&Identity, &mut Standing)>() {
            let his = setup.soldiers.iter().find(|soldier| soldier.id == who.id);
            *standing = his.map(|soldier| soldier.standing.clone()).unwrap_or_default();
        }
        culling::run(&mut field, looks);
        field.facts = Vec::new();

        let quiet = ending::Quiet::at_the_start(setup.locale.is_some());
        Self {
            field,
            seed: setup.seed,
            round: 1,
            resigned: Vec::new(),
            quiet,
            outcome: None,
            commands: 0,
        }
    }

    /// Plays the next round. The order of the plans does not matter; give one per seat at most.
    pub fn resolve(&mut self, plans: Vec<CheckedPlan>) -> Round {
        self.resolve_with(plans, |field| timeline::advance(field, Millis(u32::MAX)))
    }

    pub(crate) fn resolve_with(
        &mut self,
        plans: Vec<CheckedPlan>,
        play: impl FnOnce(&mut Field),
    ) -> Round {
        let (field, number) = (&mut self.field, self.round);
        let drafts =
            plans.into_iter().filter(|plan| plan.round == number).flat_map(|plan| plan.drafts);
        let looks = culling::looks(field);

        intake::run(field, drafts, &self.resigned);
        shuffle::run(field, Dice { seed: self.seed, round: number });
        play(field);
        let dispatches = culling::run(field, looks);
        let outcome = ending::run(field, number, &mut self.quiet);

        (self.round, self.outcome) = (number + 1, self.outcome.or(outcome));
        self.wrap_up(number, dispatches)
    }

    pub(crate) fn wrap_up(&mut self, number: u32, dispatches: Vec<Dispatch>) -> Round {
        let departed = self.field.see_off();
        Round {
            number,
            facts: std::mem::take(&mut self.field.facts),
            dispatches,
            departed,
            outcome: self.outcome,
        }
    }

    /// Checks a plan for the next round against what its side knows, and lays its routes.
    ///
    /// Searching takes from `nodes`. A server starts it at the rules' `movement.search_nodes`.
    pub fn check(&self, seat: Seat, plan: &Plan, nodes: &mut u32) -> Result<CheckedPlan, Refusal> {
        let side =
            self.team(seat).and_then(|team| self.field.side(team)).ok_or(Reason::NOT_SEATED)?;
        let known = side.known(&self.field.rules, &self.field.map);
        Ok(CheckedPlan { round: self.round, drafts: intake::check(known, seat, plan, nodes)? })
    }

    /// The player's soldiers fall at the start of the next round.
    pub fn resign(&mut self, seat: Seat) {
        if !self.resigned.contains(&seat) {
            self.resigned.push(seat);
        }
    }

    /// Whether a player has a living soldier and has not resigned.
    pub fn is_fighting(&self, seat: Seat) -> bool {
        let mut soldiers = self.field.world.query::<(&Identity, &Vitals)>();
        !self.resigned.contains(&seat)
            && soldiers.iter().any(|(who, vitals)| who.seat == seat && vitals.alive)
    }

    /// Whether resignations have left at most one team, so that the next round ends the battle.
    pub fn is_conceded(&self) -> bool {
        let mut soldiers = self.field.world.query::<(&Identity, &Vitals)>();
        let fighting = soldiers
            .iter()
            .filter(|(who, vitals)| vitals.alive && !self.resigned.contains(&who.seat));
        let mut teams = fighting.map(|(who, _)| who.team);
        let first = teams.next();
        !self.resigned.is_empty() && teams.all(|team| Some(team) == first)
    }

    /// The number of the next round to be played, from 1.
    pub fn round(&self) -> u32 {
        self.round
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    pub fn rules(&self) -> &Arc<Rules> {
        &self.field.rules
    }

    pub fn map(&self) -> &Arc<Map> {
        &self.field.map
    }

    pub fn team(&self, seat: Seat) -> Option<Team> {
        self.field
            .world
            .query::<&Identity>()
            .iter()
            .find(|who| who.seat == seat)
            .map(|who| who.team)
    }

    pub fn view(&self, team: Team) -> Option<&View> {
        self.field.side(team).map(|side| &side.view)
    }

    /// What a player's client knows at this point.
    pub fn knowledge(&self, seat: Seat) -> Option<Knowledge> {
        let side = self.field.side(self.team(seat)?)?;
        let (rules, terrain, view) =
            (self.field.rules.clone(), side.terrain.clone(), side.view.clone());
        Some(Knowledge {
            rules,
            terrain,
            landmarks: self.field.map.landmarks().clone(),
            view,
            team: side.team,
            seat,
        })
    }

    /// The truth about every soldier, living or dead, sorted by id.
    pub fn soldiers(&mut self) -> Vec<Soldier> {
        roll_call(&mut self.field.world).iter().map(Actor::to_soldier).collect()
    }

    /// The truth about every container and corpse, sorted by id.
    pub fn containers(&self) -> &[Container] {
        &self.field.piles
    }
}
