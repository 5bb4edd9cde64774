//! Properties over random battles, and what takes statistics or the planner to show.
//! The rules' examples are scenario files in the server's tests.

mod changing;
mod discoveries;
mod fire;
mod gear;
mod generate;
mod geometry;
mod locations;
mod missions;
mod planner;
mod progress;
mod properties;
mod released;
mod secrecy;
mod tactics;
mod traffic;

use std::sync::Arc;

use wego_protocol::{Cell, Facing, Millis, Order, Plan, Pose, Posture, Seat, SoldierId, Team};

use crate::dice::{Dice, Purpose, Rolls};
use crate::{Battle, Map, Planner, Recruit, Round, Rules, Ruleset, Seed, Setup, Terrain};

const ANN: SoldierId = SoldierId(1);
const BOB: SoldierId = SoldierId(2);
const CAL: SoldierId = SoldierId(3);

fn rules(change: impl FnOnce(&mut Ruleset)) -> Arc<Rules> {
    let mut ruleset =
        toml::from_str(include_str!("../../../config/rulesets/timeline.toml")).unwrap();
    change(&mut ruleset);
    // Golden digests have the numbers of the kinds, so they go by the released items.
    let released: Rules = serde_json::from_str(released::RELEASED_RULES).unwrap();
    Arc::new(Rules::new(ruleset, released.catalog().clone()).unwrap())
}

fn setup(rules: &Arc<Rules>, rows: &[&str], seed: u64) -> Setup {
    let cells = rows.concat().chars().map(|symbol| Map::ground(symbol).unwrap()).collect();
    let terrain = Terrain::new(rules.grid, rows[0].len() as u16, rows.len() as u16, cells).unwrap();
    Setup::new(rules.clone(), Arc::new(Map::new("test", terrain, true, &[])), Seed::from(seed))
}

/// With a rifle, and commanded from the seat that has his team's number.
fn enlist(
    setup: &mut Setup,
    id: SoldierId,
    team: u32,
    (x, y): (u16, u16),
    facing: Facing,
) -> &mut crate::Soldier {
    let pose = Pose { cell: Cell::new(x, y), facing, posture: Posture::Stand };
    let mut recruit = Recruit::new(id, "soldier", (Team(team), Seat(team)), pose);
    recruit.items = ["rifle", "rifle-rounds"].map(|name| setup.rules.kind(name).unwrap()).into();
    setup.enlist(recruit)
}

fn planner(battle: &Battle, seat: u32) -> Planner {
    Planner::new(Arc::new(battle.knowledge(Seat(seat)).unwrap()))
}

fn single(soldier: SoldierId, order: Order) -> Plan {
    Plan { queues: vec![wego_protocol::Queue { soldier, orders: vec![order] }] }
}

fn checked(battle: &Battle, plans: &[(Seat, Plan)]) -> Vec<crate::CheckedPlan> {
    plans.iter().map(|(seat, plan)| battle.check(*seat, plan, &mut { u32::MAX }).unwrap()).collect()
}

fn play(battle: &mut Battle, plans: &[(Seat, Plan)]) -> Round {
    battle.resolve(checked(battle, plans))
}

/// Shows only the first difference, and what led up to it.
fn assert_same<T: PartialEq + std::fmt::Debug>(left: &[T], right: &[T]) {
    let common = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let lead = &left[common.saturating_sub(5)..common];
    assert_eq!(left.get(common), right.get(common), "after {lead:?}");
}

struct Random(Rolls);

impl Random {
    fn new(seed: u64, stream: u32) -> Self {
        Self(Dice { seed: Seed::from(seed), round: u32::MAX }.rolls(
            Purpose::Tactics,
            SoldierId(stream),
            Millis(0),
            0,
        ))
    }

    fn below(&mut self, bound: u16) -> u16 {
        self.0.below(bound.into()) as u16
    }

    fn one_in(&mut self, count: u16) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(usize::from(self.below(choices.len() as u16))).cloned()
    }

    fn of<T: Clone>(&mut self, choices: &[T]) -> T {
        self.pick(choices).unwrap()
    }
}

/// Runs a property for each seed, and names the one that fails.
fn for_seeds(count: u64, property: impl Fn(u64)) {
    for_each_seed(0..count, property);
}

/// Likewise, and for half as many battles again with all that `changing` adds.
fn for_all_games(count: u64, property: impl Fn(u64)) {
    let changing = changing::FIRST_SEED..changing::FIRST_SEED + (count / 2).max(96);
    for_each_seed((0..count).chain(changing), property);
}

fn for_each_seed(seeds: impl Iterator<Item = u64>, property: impl Fn(u64)) {
    for seed in seeds {
        let held = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| property(seed)));
        assert!(held.is_ok(), "the property fails for seed {seed}");
    }
}
