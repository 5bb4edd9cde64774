//! Random battles with doors, weak walls, smoke, fuses, classes, deployment and objectives.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::json;
use wego_protocol::{
    Area, Class, FireMode, Fixture, FixtureKind, Ground, Hazard, ItemId, Strength,
};

use super::generate::*;
use super::*;
use crate::{Assignment, Happening, Knowledge, ScoresShown, Tactics};

/// From this seed on, the generator makes such battles. It is a multiple of 96.
pub(super) const FIRST_SEED: u64 = 96 << 20;

pub(super) fn has_it_all(rules: &Rules) -> bool {
    rules.movement.engage
}

/// High obstacles stay, since the tests of secrecy rely on a wall.
pub(super) fn rules(plain: &Rules, random: &mut Random) -> Arc<Rules> {
    let mut set = Ruleset::clone(plain);
    (set.movement.engage, set.soldier.first_aid, set.watch.choice) = (true, true, true);
    (set.watch.on_sight, set.watch.shots) = (random.one_in(2), random.of(&[1, 3]));
    let terrain = &mut set.terrain;
    (terrain.small, terrain.medium, terrain.weak_wall, terrain.door) = (20, 40, 60, 50);
    let catalog = toml::from_str(include_str!("../../../config/items.toml")).unwrap();
    Arc::new(Rules::new(set, catalog).unwrap())
}

/// What a patch has in such a battle.
#[derive(Default)]
pub(super) struct Extras {
    pub(super) doors: Vec<Cell>,
    pub(super) weak_walls: Vec<Cell>,
    zone: Vec<Cell>,
    deployment: Vec<(Team, Cell)>,
}

impl Extras {
    pub(super) fn new(
        rules: &Rules,
        random: &mut Random,
        recruits: &mut [Recruit],
        mut free: Vec<Cell>,
    ) -> Self {
        let mut take = |count: usize, random: &mut Random| -> Vec<Cell> {
            (0..count).map(|_| free.swap_remove(random.below(free.len() as u16).into())).collect()
        };
        let [doors, weak_walls, mut zone] = [7, 4, 6].map(|count| take(count, random));
        let mut deployment = Vec::new();
        for recruit in recruits {
            deployment
                .extend([recruit.pose.cell, take(1, random)[0]].map(|cell| (recruit.team, cell)));
            zone.extend(random.one_in(6).then_some(recruit.pose.cell));
            let gear = [
                &["shotgun", "knife", "rifle"][..],
                &["smoke"],
                &["charge", "medkit"],
                &["shells"],
            ];
            recruit.items.splice(0..0, gear.map(|names| rules.kind(random.of(names)).unwrap()));
            recruit.class = random.one_in(2).then(|| Class {
                name: "class".into(),
                health: Some(100 + random.below(50)),
                sight: Some(2 + random.below(12)),
                pace: Some(70 + random.below(70)),
                points: Some(9 + random.below(6)),
            });
        }
        zone.sort();
        Self { doors, weak_walls, zone, deployment }
    }

    pub(super) fn is_built(&self, cell: Cell) -> bool {
        self.doors.contains(&cell) || self.weak_walls.contains(&cell)
    }
}

fn zone_of(patch: &Patch) -> String {
    format!("zone-{}", patch.columns.start)
}

pub(super) fn furnish(map: Map, patches: &[&Patch]) -> Map {
    let all = |part: fn(&Extras) -> &Vec<Cell>| -> Vec<Cell> {
        patches.iter().flat_map(|patch| part(&patch.extras).clone()).collect()
    };
    let zoned = patches.iter().filter(|patch| !patch.extras.zone.is_empty());
    let zones = zoned.map(|patch| Area { name: zone_of(patch), cells: patch.extras.zone.clone() });
    map.with_fixtures(&all(|it| &it.doors), &all(|it| &it.weak_walls)).with_zones(zones.collect())
}

/// Every team plays for the last patch's zone, and team 2 in secret for any other's too.
pub(super) fn add_stakes(setup: &mut Setup, seed: u64, patches: &[&Patch]) {
    let mut random = Random::new(seed, 4);
    let hold = |team, patch: &Patch| {
        let settings = json!({ "zones": [zone_of(patch)] });
        Assignment::new(Team(team), "hold", settings.as_object().unwrap().clone())
    };
    let (shared, others) = patches.split_last().unwrap();
    let teams: BTreeSet<u32> = setup.soldiers.iter().map(|his| his.team.0).collect();
    setup.objectives.extend(teams.into_iter().map(|team| hold(team, shared)));
    setup
        .objectives
        .extend(others.iter().map(|patch| Assignment { secret: true, ..hold(2, patch) }));
    let shown = [ScoresShown::End, ScoresShown::Own, ScoresShown::All];
    setup.scores = random.of(&shown[..3 - others.len()]);
    if random.one_in(3) {
        for (team, cell) in patches.iter().flat_map(|patch| &patch.extras.deployment) {
            setup.deployment.allow(*team, [*cell]);
        }
    }
}

pub(super) fn random_order(
    knowledge: &Knowledge,
    (soldier, cell, in_patch): (SoldierId, Cell, impl Fn(Cell) -> bool),
    (mode, belt): (FireMode, &[ItemId]),
    random: &mut Random,
) -> Option<Order> {
    let (view, grid) = (knowledge.view(), knowledge.rules().grid);
    if knowledge.is_deploying() {
        let zone = Vec::from_iter(view.deployment.iter().copied().filter(|cell| in_patch(*cell)));
        let posture = random.of(&[Posture::Stand, Posture::Crouch]);
        return Some(Order::Deploy {
            cell: random.pick(&zone)?,
            facing: random.of(grid.facings()),
            posture,
        });
    }
    let (here, is_near) = (view.soldier(soldier)?.pose.cell, |a, b| grid.steps(a, b) <= 1);
    let doors =
        view.fixtures.iter().filter(|it| it.kind == FixtureKind::DOOR && is_near(here, it.cell));
    let comrades =
        knowledge.squad().filter(|his| his.id != soldier && is_near(here, his.pose.cell));
    Some(match random.below(10) {
        0..3 => {
            Order::Door { cell: random.pick(&Vec::from_iter(doors))?.cell, open: !random.one_in(3) }
        }
        3 | 4 => Order::Treat {
            item: random.pick(belt)?,
            target: random.pick(&Vec::from_iter(comrades))?.id,
        },
        5 => Order::Engage { mode },
        6 => Order::WatchIn { mode },
        _ => Order::Throw { item: random.pick(belt)?, cell },
    })
}

/// The door is open or damaged, or smoke hangs beside it, in one battle and not in the other. A case
/// counts if the watched side never saw that, and by the truth everyone did just the same.
#[test]
fn a_door_or_a_cloud_that_goes_unseen_changes_nothing() {
    let counted = RefCell::new([0; 3]);
    for_seeds(576, |number| {
        let seed = FIRST_SEED + number;
        let (rules, mut random) = (mixed_rules(seed), Random::new(seed, 1));
        let mut patch = Patch::new(&rules, &mut random, 0, &SEATS);
        patch.recruits.truncate(if number / 96 % 3 == 2 { 2 } else { 3 });
        let mut plain = assemble(&rules, seed, &[&patch], true);
        plain.deployment = Default::default();
        let (mut changed, kind) = (plain.clone(), (number / 96 % 3) as usize);
        let (cell, door) =
            (patch.extras.doors[0], Fixture::whole(patch.extras.doors[0], FixtureKind::DOOR));
        let smoke = Hazard {
            cell: patch.containers[0],
            item: rules.kind("smoke").unwrap(),
            smoke: true,
            ends: Millis(3000),
        };
        match kind {
            0 => changed.alterations.fixtures.push(Fixture { ground: Ground::Free, ..door }),
            1 => changed.alterations.fixtures.push(Fixture { wear: 7, ..door }),
            _ => changed.alterations.hazards.push((smoke, SoldierId(0))),
        }
        let probes = [
            Order::Door { cell, open: false },
            Order::Move {
                gait: wego_protocol::Gait::Walk,
                long: false,
                given: 0,
                waypoints: vec![cell],
            },
            Order::ShootCell { cell, mode: FireMode::Snap },
        ];
        let [(expected, first), (found, second)] = [&plain, &changed]
            .map(|setup| secrecy::told(setup, &probes, |battle| random_plans(battle, seed)));
        // Whether its edge was in sight from the start is worked out from the truth.
        let start = Battle::new(&changed).unwrap();
        let marks = if kind == 2 { start.terrain().smoke().to_vec() } else { vec![cell] };
        let eye = changed.soldiers[0].clone();
        let range = crate::Abilities::new(&rules, eye.stats, eye.class.as_ref()).sight;
        let could_see = marks.iter().any(|cell| {
            rules.faces(range, eye.pose, *cell)
                && start.terrain().is_clear(eye.pose.cell, *cell, Ground::High)
        });
        let concerns_the_side = |fact: &&crate::Fact| match fact.what {
            Happening::SawTerrain { team, .. } | Happening::FoundHazard { team, .. } => {
                team == Team(1)
            }
            _ => true,
        };
        let facts = |rounds: &[Round]| -> Vec<_> {
            rounds
                .iter()
                .flat_map(|round| &round.facts)
                .filter(concerns_the_side)
                .cloned()
                .collect()
        };
        let [before, after] = [&Battle::new(&plain).unwrap(), &start].map(|battle| {
            let view = battle.view(Team(1)).unwrap();
            (view.soldiers.clone(), view.piles.clone(), view.obstacles.clone())
        });
        if !could_see && before == after && facts(&first) == facts(&second) {
            assert_same(&expected, &found);
            counted.borrow_mut()[kind] += 1;
        }
    });
    assert!(counted.borrow().iter().all(|count| *count >= 8), "too few cases counted: {counted:?}");
}

#[test]
fn every_strength_plays_it_all_with_accepted_plans_and_within_its_budget() {
    let deeds = RefCell::new(BTreeSet::new());
    for_seeds(96, |number| {
        let seed = FIRST_SEED + number;
        let mut battle = Battle::new(&random_setup(seed)).unwrap();
        let strengths = [Strength::Easy, Strength::Normal, Strength::Hard];
        let mut commanders = SEATS.map(|seat| {
            let strength = strengths[(number as usize + seat.0 as usize) % 3];
            (seat, Tactics::new(Seed::from(seed + u64::from(seat.0))).with_strength(strength))
        });
        while battle.outcome().is_none() && battle.round() < 6 {
            let plans = commanders.each_mut().map(|(seat, tactics)| {
                let plan = tactics.plan(Arc::new(battle.knowledge(*seat).unwrap()));
                assert!(tactics.work_done() <= Tactics::budget(3));
                (*seat, plan)
            });
            let facts = play(&mut battle, &plans).facts;
            deeds.borrow_mut().extend(facts.iter().filter_map(|fact| match fact.what {
                Happening::Did { deed } => Some(deed.label()),
                Happening::Deployed { .. } => Some("deployed"),
                Happening::Posed { posture: Posture::Prone } => Some("prone"),
                _ => None,
            }));
        }
    });
    for deed in ["opened_door", "treated", "engaged", "deployed", "prone"] {
        assert!(deeds.borrow().contains(deed), "{deed} is not among {deeds:?}");
    }
}

#[test]
fn the_hardest_strength_backs_away_from_a_knife_and_the_normal_one_does_not() {
    let rules = rules(&super::rules(|_| {}), &mut Random::new(0, 0));
    let mut setup = setup(&rules, &["....................."; 5], 0);
    enlist(&mut setup, ANN, 1, (10, 2), Facing::E);
    let knife = setup.new_items(BOB.0, &[rules.kind("knife").unwrap()]).remove(0);
    enlist(&mut setup, BOB, 2, (13, 2), Facing::W).items =
        vec![(wego_protocol::Slot::Weapon(0), knife)];
    let knowledge = Arc::new(Battle::new(&setup).unwrap().knowledge(Seat(1)).unwrap());
    let [normal, hard] = [Strength::Normal, Strength::Hard].map(|strength| {
        let plan = Tactics::new(Seed::from(1)).with_strength(strength).plan(knowledge.clone());
        let end = Planner::resume(knowledge.clone(), &plan).unwrap().cursor(ANN).unwrap().pose.cell;
        rules.grid.steps(end, Cell::new(13, 2))
    });
    assert!(normal <= 3 && hard > 3, "{normal} and {hard} steps from him");
}
