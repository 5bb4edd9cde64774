//! An arena battle, round by round.

use std::collections::BTreeSet;
use std::sync::Arc;

use wego_protocol::{Millis, Outcome, Plan, Reason, Refusal, Seat, Story, Team, View, ViewUpdate};

use crate::components::{Identity, Vitals};
use crate::dice::Dice;
use crate::field::{Field, roll_call};
use crate::kit::Loadout;
use crate::systems::intake::{CheckedPlan, Known};
use crate::systems::{culling, ending, intake, shuffle, timeline};
use crate::{Container, Fact, Knowledge, Map, Rules, Seed, Setup, SetupError, Soldier};

/// The true state of a battle.
pub struct Battle {
    field: Field,
    seed: Seed,
    round: u32,
    teams: Vec<(Seat, Team)>,
    resigned: Vec<Seat>,
    quiet: ending::Quiet,
    outcome: Option<Outcome>,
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
        let mut field = Field::new(setup.rules.clone(), setup.map.clone());
        for soldier in &setup.soldiers {
            let Soldier { id, team, seat, pose, health, stats, .. } = *soldier;
            let who =
                Identity { id, team, seat, name: soldier.name.as_str().into(), phantom: false };
            field.spawn(who, pose, health, stats, Loadout::new(soldier.items.iter().cloned(), 0));
        }
        field.piles.clone_from(&setup.containers);
        field.piles.sort_by_key(|pile| pile.id);

        // Everybody has a first look around.
        let looks = culling::looks(&mut field);
        timeline::advance(&mut field, Millis(0));
        culling::run(&mut field, looks);
        field.facts = Vec::new();

        let teams: BTreeSet<_> =
            setup.soldiers.iter().map(|soldier| (soldier.seat, soldier.team)).collect();
        let (teams, resigned, quiet) =
            (teams.into_iter().collect(), Vec::new(), Default::default());
        Ok(Self { field, seed: setup.seed, round: 1, teams, resigned, quiet, outcome: None })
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
        Round { number, facts: std::mem::take(&mut field.facts), dispatches, outcome: self.outcome }
    }

    /// Checks a plan for the next round against what its side knows, and lays its routes.
    ///
    /// Searching takes from `nodes`. A server starts it at the rules' `movement.search_nodes`.
    pub fn check(&self, seat: Seat, plan: &Plan, nodes: &mut u32) -> Result<CheckedPlan, Refusal> {
        let side =
            self.team(seat).and_then(|team| self.field.side(team)).ok_or(Reason::NOT_SEATED)?;
        let known = Known {
            rules: &self.field.rules,
            terrain: &side.terrain,
            view: &side.view,
            team: side.team,
        };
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
        let mut teams =
            self.teams.iter().filter(|(seat, _)| self.is_fighting(*seat)).map(|(_, team)| team);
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
        self.teams.iter().find(|(known, _)| *known == seat).map(|(_, team)| *team)
    }

    pub fn view(&self, team: Team) -> Option<&View> {
        self.field.side(team).map(|side| &side.view)
    }

    /// What a player's client knows at this point.
    pub fn knowledge(&self, seat: Seat) -> Option<Knowledge> {
        let side = self.field.side(self.team(seat)?)?;
        let (rules, terrain, view) =
            (self.field.rules.clone(), side.terrain.clone(), side.view.clone());
        Some(Knowledge { rules, terrain, view, team: side.team, seat })
    }

    /// The truth about every soldier, living or dead, sorted by id.
    pub fn soldiers(&mut self) -> Vec<Soldier> {
        let actors = roll_call(&mut self.field.world);
        let soldiers = actors.iter().map(|actor| Soldier {
            id: actor.who.id,
            name: actor.who.name.to_string(),
            team: actor.who.team,
            seat: actor.who.seat,
            pose: *actor.pose,
            health: actor.vitals.health,
            stats: *actor.stats,
            items: actor.kit.items().map(|(slot, item)| (slot, item.clone())).collect(),
        });
        soldiers.collect()
    }

    /// The truth about every container and corpse, sorted by id.
    pub fn containers(&self) -> &[Container] {
        &self.field.piles
    }
}
