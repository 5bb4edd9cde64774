//! Two battles that differ only in what a side never perceives send it the same bytes.

use wego_protocol::{FireMode, Gait, Ground};

use super::generate::*;
use super::properties::wire_bytes;
use super::*;
use crate::Happening;

const WATCHED: Seat = Seat(1);

/// All that the watched side is sent, refusals of probing plans included.
pub(super) fn told(
    setup: &Setup,
    probes: &[Order],
    mut plans: impl FnMut(&Battle) -> Vec<(Seat, Plan)>,
) -> (Vec<String>, Vec<Round>) {
    let mut battle = Battle::new(setup).unwrap();
    let mut told = vec![format!("{:?} {:?}", battle.map().known(), battle.view(Team(1)))];
    let mut rounds = Vec::new();
    for _ in 0..3 {
        for own in battle.knowledge(WATCHED).unwrap().squad() {
            for probe in probes {
                let mut nodes = 10_000;
                let answer =
                    battle.check(WATCHED, &single(own.id, probe.clone()), &mut nodes).err();
                told.push(format!("{answer:?} {nodes}"));
            }
        }
        let plans = plans(&battle);
        let round = play(&mut battle, &plans);
        told.extend(round.dispatches[0].story.events.iter().map(|event| format!("{event:?}")));
        told.push(format!("{:?}", wire_bytes(&round.dispatches[0])));
        rounds.push(round);
    }
    (told, rounds)
}

fn probes(patch: &Patch) -> Vec<Order> {
    let shots = patch
        .recruits
        .iter()
        .map(|recruit| Order::Shoot { target: recruit.id, mode: FireMode::Snap });
    let moves = patch.hidden.iter().map(|cell| Order::Move {
        gait: Gait::Run,
        long: true,
        given: 0,
        waypoints: vec![*cell],
    });
    shots
        .chain(moves)
        .chain(patch.containers.iter().map(|cell| Order::Open { pile: crate::container_id(*cell) }))
        .collect()
}

/// An enemy's standing orders end on what his side sees, and then he visibly acts otherwise.
fn no_enemy_reacts(mut plans: Vec<(Seat, Plan)>) -> Vec<(Seat, Plan)> {
    let enemies = plans.iter_mut().filter(|(seat, _)| [Seat(2), Seat(3)].contains(seat));
    for order in enemies.flat_map(|(_, plan)| &mut plan.queues).flat_map(|queue| &mut queue.orders)
    {
        if let Order::Move { long: lasts, .. } | Order::Watch { standing: lasts } = order {
            *lasts = false;
        }
    }
    // One who finds his place taken may be put on the other side of the wall.
    for (_, plan) in plans.iter_mut().filter(|(seat, _)| [Seat(2), Seat(3)].contains(seat)) {
        plan.queues.retain(|queue| !matches!(queue.orders[..], [Order::Deploy { .. }]));
    }
    plans
}

#[test]
fn another_fight_behind_a_wall_changes_nothing() {
    for_all_games(192, |seed| {
        let rules = mixed_rules(seed);
        let shared = Patch::new(&rules, &mut Random::new(seed, 1), 0, &SEATS);
        let [first, second] = [2, 3].map(|stream| {
            let mut beyond =
                Patch::new(&rules, &mut Random::new(seed, stream), WIDTH + 2, &[Seat(2), Seat(3)]);
            beyond.hidden = beyond.ground.iter().map(|(cell, _)| *cell).collect();
            beyond.hidden.extend([&beyond.extras.doors[..], &beyond.extras.weak_walls].concat());
            beyond.recruits.truncate(4 * stream as usize - 3);
            beyond
        });
        let run = |beyond: &Patch| {
            told(
                &assemble(&rules, seed, &[beyond, &shared], seed % 5 > 0),
                &probes(&first),
                |battle| no_enemy_reacts(random_plans(battle, seed)),
            )
            .0
        };
        assert_same(&run(&first), &run(&second));
    });
}

/// The extra soldier, obstacle or item is on the same ground as everyone else. A case counts if, by
/// the truth, the watched side never had it in sight and all others did just the same.
#[test]
fn an_unnoticed_soldier_obstacle_or_item_changes_nothing() {
    let counted = std::cell::RefCell::new([0; 3]);
    for_seeds(960, |seed| {
        let (rules, mut random) = (mixed_rules(seed), Random::new(seed, 1));
        let mut patch = Patch::new(&rules, &mut random, 0, &SEATS);
        patch.recruits.truncate(4);
        let extra = patch.recruits.pop().unwrap();
        let plain = assemble(&rules, seed, &[&patch], true);
        let kind = (seed / 96 % 3) as usize;
        match kind {
            0 => patch.recruits.push(Recruit { team: Team(2), seat: Seat(2), ..extra.clone() }),
            1 => {
                (
                    patch.ground.push((extra.pose.cell, Ground::Small)),
                    patch.hidden.push(extra.pose.cell),
                )
                    .0
            }
            _ => {
                patch.recruits[1].items.push(rules.kind("rifle-rounds").unwrap());
                patch.recruits[1].stats.agility = 11 - patch.recruits[1].stats.agility;
            }
        }
        let probes = [
            Order::Shoot { target: extra.id, mode: FireMode::Snap },
            Order::Move {
                gait: Gait::Walk,
                long: false,
                given: 0,
                waypoints: vec![extra.pose.cell],
            },
        ];
        let (expected, first) = told(&plain, &probes, |battle| random_plans(battle, seed));
        let changed = assemble(&rules, seed, &[&patch], true);
        let (found, second) = told(&changed, &probes, |battle| random_plans(battle, seed));

        let start = Battle::new(&changed).unwrap();
        let at_first_sight = start.view(Team(1)).is_some_and(|view| {
            view.soldier(extra.id).is_some()
                || view.obstacles.iter().any(|(cell, _)| *cell == extra.pose.cell)
        });
        let concerns_the_side = |fact: &&crate::Fact| match fact.what {
            Happening::Sighted { team }
            | Happening::Lost { team }
            | Happening::FoundObstacle { team, .. }
            | Happening::FoundPile { team, .. } => team == Team(1),
            Happening::Blast { .. } => true,
            _ => fact.soldier != Some(extra.id),
        };
        let deeds = |rounds: &[Round]| {
            rounds
                .iter()
                .flat_map(|round| &round.facts)
                .filter(concerns_the_side)
                .cloned()
                .collect::<Vec<_>>()
        };
        let searchable = second.iter().flat_map(|round| &round.facts).any(|fact| {
            kind == 2 && fact.what == Happening::Died && fact.soldier == Some(patch.recruits[1].id)
        });
        if !at_first_sight && !searchable && deeds(&first) == deeds(&second) {
            assert_same(&expected, &found);
            counted.borrow_mut()[kind] += 1;
        }
    });
    assert!(
        counted.borrow().iter().all(|count| *count >= 15),
        "too few cases counted: {counted:?}"
    );
}

#[test]
fn a_shot_fired_out_of_sight_does_not_shift_the_shooters_later_rolls() {
    for_seeds(50, |seed| {
        let mut setup = setup(&rules(|_| {}), &["......#.."; 3], seed);
        enlist(&mut setup, ANN, 1, (0, 0), Facing::W);
        enlist(&mut setup, BOB, 2, (5, 0), Facing::W);
        let told = [
            Order::Wait { time: Millis(600) },
            Order::ShootCell { cell: Cell::new(3, 0), mode: FireMode::Burst },
        ]
        .map(|first| {
            let mut plan = single(BOB, first);
            plan.queues[0].orders.push(Order::Shoot { target: ANN, mode: FireMode::Burst });
            wire_bytes(&play(&mut Battle::new(&setup).unwrap(), &[(Seat(2), plan)]).dispatches[0])
        });
        assert_eq!(told[0], told[1]);
    });
}

#[test]
fn ids_never_collide_and_follow_no_order() {
    let ids: Vec<_> = (0..2000).map(|number| crate::scattered_id(Seed::from(7), number)).collect();
    assert_eq!(ids.iter().collect::<std::collections::BTreeSet<_>>().len(), ids.len());
    assert!((900..1100).contains(&ids.windows(2).filter(|pair| pair[0] < pair[1]).count()));
}

#[test]
fn a_side_keeps_where_it_last_saw_an_enemy() {
    let mut setup = setup(&rules(|_| {}), &[".....", "##.##", "....."], 0);
    enlist(&mut setup, ANN, 1, (2, 2), Facing::N);
    enlist(&mut setup, BOB, 2, (0, 0), Facing::E);
    let mut battle = Battle::new(&setup).unwrap();
    let run =
        Order::Move { gait: Gait::Run, long: false, given: 0, waypoints: vec![Cell::new(4, 0)] };
    play(&mut battle, &[(Seat(2), single(BOB, run))]);
    play(&mut battle, &[(Seat(2), single(BOB, Order::Pose { posture: Posture::Prone }))]);
    let seen = battle.view(Team(1)).unwrap().soldier(BOB).unwrap();
    let in_the_gap = Pose { cell: Cell::new(2, 0), facing: Facing::E, posture: Posture::Stand };
    assert_eq!((seen.presence, seen.pose), (wego_protocol::Presence::LastSeen, in_the_gap));
}
