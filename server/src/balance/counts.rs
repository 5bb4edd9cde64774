//! What battles add up to. It is all sums of whole numbers, so the order of battles does not matter.

use std::collections::BTreeMap;

use wego_protocol::{Cell, ItemKind, Order, Plan, SoldierId, Team};
use wego_sim::{Fact, Happening, Round, Setup};

/// A weapon or a grenade, and how it was used: a fire mode, `watch` or `blast`.
pub(super) type Means = (ItemKind, &'static str);

/// What is counted. Spawns and contenders go by their places, from 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Count {
    Battles,
    Draws,
    Lasting(u32),
    EndedBy(&'static str),
    Played(Who),
    Won(Who),
    ShotsPlanned(Who),
    ShotsFired(Who),
    Attacks(Means),
    Hits(Means),
    Damage(Means),
    Kills(Means),
    /// By the spawn of the one who died.
    Deaths(usize, Cell),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Who {
    Spawn(usize),
    Side(usize),
    Contender(usize),
}

#[derive(Default)]
pub(crate) struct Counts(BTreeMap<Count, u64>);

impl Counts {
    pub(super) fn add(&mut self, other: &Self) {
        other.all().for_each(|(count, number)| self.raise(count, number));
    }

    pub(super) fn of(&self, count: Count) -> u64 {
        self.0.get(&count).copied().unwrap_or(0)
    }

    /// In the order of `Count`.
    pub(super) fn all(&self) -> impl Iterator<Item = (Count, u64)> {
        self.0.iter().map(|(count, number)| (*count, *number))
    }

    fn raise(&mut self, count: Count, by: u64) {
        *self.0.entry(count).or_default() += by;
    }
}

/// Follows one battle, and counts.
pub(super) struct Onlooker<'a> {
    /// By team: its spawn and its contender.
    teams: Vec<(usize, usize)>,
    /// Each one's team, cell and health.
    soldiers: BTreeMap<SoldierId, (Team, Cell, u16)>,
    counts: &'a mut Counts,
}

impl<'a> Onlooker<'a> {
    pub(super) fn new(setup: &Setup, teams: Vec<(usize, usize)>, counts: &'a mut Counts) -> Self {
        let soldiers =
            setup.soldiers.iter().map(|his| (his.id, (his.team, his.pose.cell, his.health)));
        Self { teams, soldiers: soldiers.collect(), counts }
    }

    pub(super) fn watch(&mut self, plans: &[Plan], round: &Round) {
        self.count_shots(plans, &round.facts);
        // Wounds follow the attack that made them.
        let mut means = None;
        round.facts.iter().for_each(|fact| self.follow(fact, &mut means));
        let Some(outcome) = round.outcome else { return };
        for count in
            [Count::Battles, Count::Lasting(round.number), Count::EndedBy(outcome.ending.label())]
        {
            self.counts.raise(count, 1);
        }
        self.counts.raise(Count::Draws, outcome.winner.is_none().into());
        let teams = (1..=self.teams.len() as u32).map(Team);
        // With more teams than contenders, one plays several, and has still played one battle.
        let mut played: Vec<Who> = teams.flat_map(|team| self.who(team)).collect();
        played.sort_unstable();
        played.dedup();
        played.into_iter().for_each(|who| self.counts.raise(Count::Played(who), 1));
        for who in outcome.winner.map(|team| self.who(team)).into_iter().flatten() {
            self.counts.raise(Count::Won(who), 1);
        }
    }

    fn who(&self, team: Team) -> [Who; 3] {
        let side = team.0 as usize - 1;
        let (spawn, contender) = self.teams[side];
        [Who::Spawn(spawn), Who::Side(side), Who::Contender(contender)]
    }

    fn count_shots(&mut self, plans: &[Plan], facts: &[Fact]) {
        for queue in plans.iter().flat_map(|plan| &plan.queues) {
            let is_shot =
                |order: &Order| matches!(order, Order::Shoot { .. } | Order::ShootCell { .. });
            let his = facts.iter().filter(|fact| fact.soldier == Some(queue.soldier));
            let is_fired = |fact: &&Fact| matches!(fact.what, Happening::Done { order } if queue.orders.get(usize::from(order)).is_some_and(is_shot));
            let (planned, fired) = (
                queue.orders.iter().filter(|it| is_shot(it)).count(),
                his.filter(is_fired).count(),
            );
            for who in self.who(self.soldiers[&queue.soldier].0) {
                self.counts.raise(Count::ShotsPlanned(who), planned as u64);
                self.counts.raise(Count::ShotsFired(who), fired as u64);
            }
        }
    }

    fn follow(&mut self, fact: &Fact, means: &mut Option<Means>) {
        let attack = match fact.what {
            Happening::Shot { weapon, overwatch: true, .. } => Some((weapon, "watch")),
            Happening::Shot { weapon, mode, .. } => {
                Some((weapon, ["snap", "single", "burst", "aimed"][mode as usize]))
            }
            Happening::Blast { item, .. } => Some((item, "blast")),
            _ => None,
        };
        attack.into_iter().for_each(|attack| self.counts.raise(Count::Attacks(attack), 1));
        *means = attack.or(*means);
        let Some((team, at, left)) = fact.soldier.and_then(|id| self.soldiers.get_mut(&id)) else {
            return;
        };
        match (&fact.what, *means) {
            (Happening::Step { cell, .. }, _) => *at = *cell,
            (Happening::Deployed { pose }, _) => *at = pose.cell,
            (Happening::Healed { health }, _) => *left = *health,
            (Happening::Died, _) => {
                self.counts.raise(Count::Deaths(self.teams[team.0 as usize - 1].0, *at), 1)
            }
            (Happening::Struck { impact, health, .. }, Some(means)) => {
                self.counts.raise(Count::Hits(means), impact.is_hit().into());
                self.counts.raise(Count::Damage(means), (*left - *health).into());
                self.counts.raise(Count::Kills(means), (*left > 0 && *health == 0).into());
                *left = *health;
            }
            _ => {}
        }
    }
}
