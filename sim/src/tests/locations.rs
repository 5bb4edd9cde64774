//! Travelling, RED, and what carries over. Location battles are among the scenario files.

use wego_protocol::{EventKind, FireMode, Gait, Landmarks, Presence, Reason};

use super::generate::*;
use super::*;
use crate::{Changes, Happening, Locale, Soldier};

/// Every shot hits, or none does. The cell at the right end is an exit.
fn place(hits: bool, city: bool, truce: u32) -> Setup {
    let chance = if hits { 100 } else { 0 };
    let rules = rules(|rules| {
        (rules.fire.min_chance, rules.fire.max_chance, rules.fire.dodge_per_agility) =
            (chance, chance, 0);
        (rules.timeline.budget, rules.sight.range) = (crate::Budget::Points, 8);
    });
    let mut setup = setup(&rules, &[".".repeat(30).as_str(); 2], 0);
    let landmarks = Landmarks { city, exits: vec![(Cell::new(29, 0), "beyond".into())] };
    (setup.map, setup.locale) = (
        Arc::new((*setup.map).clone().with_landmarks(landmarks)),
        Some(Locale::travelling(Millis(truce))),
    );
    enlist(&mut setup, ANN, 1, (0, 0), Facing::E);
    setup
}

fn run(x: u16, y: u16) -> Order {
    Order::Move { gait: Gait::Run, long: false, given: 0, waypoints: vec![Cell::new(x, y)] }
}

fn command(battle: &mut Battle, soldier: SoldierId, orders: &[Order]) -> Result<(), Reason> {
    battle.command(Seat(soldier.0), soldier, orders, &mut 10_000).map_err(|refusal| refusal.reason)
}

fn pass(battle: &mut Battle, until: u32) -> Round {
    battle.pass(Millis(until), &Changes::default())
}

fn state(battle: &mut Battle, id: SoldierId) -> Soldier {
    battle.soldiers().into_iter().find(|soldier| soldier.id == id).unwrap()
}

const SHOOT_BOB: Order = Order::Shoot { target: BOB, mode: FireMode::Single };

#[test]
fn travelling_takes_the_same_times_with_no_points_and_an_exit_is_taken_at_once() {
    let mut battle = Battle::new(&place(true, false, 0)).unwrap();
    assert_eq!(command(&mut battle, ANN, &[run(28, 0), Order::Exit]), Err(Reason::NO_EXIT));
    command(&mut battle, ANN, &[run(29, 0), Order::Exit]).unwrap();
    assert!(pass(&mut battle, 29 * 333).departed.is_empty() && battle.is_busy());
    let departed = pass(&mut battle, 29 * 333 + 1).departed;
    assert_eq!(
        (departed[0].pose.cell, departed[0].health, battle.soldiers().len()),
        (Cell::new(29, 0), 100, 0)
    );
}

#[test]
fn a_new_command_waits_for_the_step_and_the_first_command_wins_a_cell() {
    let mut setup = place(true, false, 0);
    enlist(&mut setup, BOB, 2, (2, 0), Facing::W);
    for (first, second) in [(ANN, BOB), (BOB, ANN)] {
        let mut battle = Battle::new(&setup).unwrap();
        [first, second].iter().for_each(|id| command(&mut battle, *id, &[run(1, 0)]).unwrap());
        pass(&mut battle, 100);
        command(&mut battle, second, &[]).unwrap();
        command(&mut battle, first, &[run(1, 1)]).unwrap();
        let steps = pass(&mut battle, 2000)
            .facts
            .into_iter()
            .filter(|fact| matches!(fact.what, Happening::Step { .. }));
        assert_eq!(
            steps.map(|fact| (fact.soldier.unwrap(), fact.ms.0)).collect::<Vec<_>>(),
            [(first, 167), (first, 660)]
        );
        assert!(!battle.is_busy());
    }
}

#[test]
fn a_hit_starts_a_battle_with_everyone_where_he_counts_and_a_miss_starts_nothing() {
    for (hits, bob_is_red) in [(true, false), (true, true), (false, false)] {
        let mut setup = place(hits, false, 0);
        enlist(&mut setup, BOB, 2, (3, 0), Facing::W).red = bob_is_red;
        enlist(&mut setup, CAL, 3, (10, 1), Facing::E).items[0].1.cartridges = 0;
        let mut battle = Battle::new(&setup).unwrap();
        assert!(!battle.is_alarmed(), "a RED's presence starts nothing");
        command(&mut battle, ANN, &[SHOOT_BOB]).unwrap();
        command(&mut battle, BOB, &[Order::Shoot { target: ANN, mode: FireMode::Aimed }]).unwrap();
        command(&mut battle, CAL, &[run(20, 1), Order::Reload]).unwrap();
        pass(&mut battle, 9000);
        assert_eq!((battle.is_alarmed(), state(&mut battle, ANN).red), (hits, hits && !bob_is_red));
        if hits {
            let mut fight = battle.snapshot().into_setup(&setup);
            fight.locale = Some(Locale::BATTLE);
            let mut fight = Battle::new(&fight).unwrap();
            assert_eq!(
                (battle.clock(), command(&mut battle, ANN, &[])),
                (Millis(601), Err(Reason::IN_BATTLE))
            );
            assert_eq!(
                (state(&mut fight, CAL).pose.cell.x, state(&mut fight, BOB).items[0].1.cartridges),
                (12, 12)
            );
            assert!(play(&mut fight, &[]).facts.is_empty());
        }
    }
}

#[test]
fn a_host_can_have_a_travellers_miss_on_a_player_mark_him_red() {
    for (marks, bob_is_red) in [(false, false), (true, false), (true, true)] {
        let mut setup = place(false, false, 0);
        let mut set = Ruleset::clone(&setup.rules);
        set.location.miss_marks_red = marks;
        setup.rules = Arc::new(Rules::new(set, setup.rules.catalog().clone()).unwrap());
        enlist(&mut setup, BOB, 2, (3, 0), Facing::W).red = bob_is_red;
        let mut battle = Battle::new(&setup).unwrap();
        command(&mut battle, ANN, &[SHOOT_BOB]).unwrap();
        pass(&mut battle, 9000);
        assert_eq!(state(&mut battle, ANN).red, marks && !bob_is_red);
    }
}

#[test]
fn a_traveller_cannot_leave_before_his_grenade_has_gone_off() {
    let mut setup = place(true, false, 0);
    let catalog = toml::from_str(include_str!("../../../config/items.toml")).unwrap();
    setup.rules = Arc::new(Rules::new(Ruleset::clone(&setup.rules), catalog).unwrap());
    let charge =
        setup.rules.new_item(wego_protocol::ItemId(7), setup.rules.kind("charge").unwrap());
    let exit = setup.map.landmarks().exits[0].0;
    (setup.soldiers[0].pose.cell, setup.soldiers[0].items) =
        (exit, vec![(wego_protocol::Slot::Belt(0), charge)]);
    let cell = Cell::new(exit.x.abs_diff(4), exit.y);
    enlist(&mut setup, BOB, 2, (cell.x, cell.y), Facing::W);
    let mut battle = Battle::new(&setup).unwrap();
    command(
        &mut battle,
        ANN,
        &[Order::Throw { item: wego_protocol::ItemId(7), cell }, Order::Exit],
    )
    .unwrap();
    let facts = pass(&mut battle, 9000).facts;
    assert!(battle.is_alarmed());
    assert!(
        facts
            .iter()
            .any(|it| it.soldier == Some(ANN) && it.what == Happening::Marked { red: true })
    );
}

#[test]
fn an_aggressive_npc_starts_a_battle_on_noticing_a_player_but_not_in_a_truce_or_a_city() {
    for (aggressive, city, truce, starts) in [
        (true, false, 0, Some(1166)),
        (true, false, 30_000, Some(30_000)),
        (false, false, 0, None),
        (true, true, 0, None),
    ] {
        let mut setup = place(true, city, truce);
        enlist(&mut setup, BOB, 0, (12, 0), Facing::W).aggressive = aggressive;
        let mut battle = Battle::new(&setup).unwrap();
        command(&mut battle, ANN, &[run(6, 0)]).unwrap();
        pass(&mut battle, 60_000);
        assert_eq!(battle.is_alarmed().then_some(battle.clock().0), starts);
        let knowledge = battle.knowledge(Seat(1)).unwrap();
        let seen = knowledge.inspect(BOB).unwrap();
        assert_eq!(
            (seen.npc, seen.red, seen.health, seen.weapon),
            (true, starts.is_some(), 100, Some("rifle"))
        );
        assert_eq!(command(&mut battle, ANN, &[SHOOT_BOB]) == Err(Reason::PEACEFUL), city);
    }
}

#[test]
fn the_dead_keep_their_slots_and_bound_items_and_leave_the_rest() {
    let mut setup = place(true, false, 0);
    let medkit =
        setup.rules.new_item(wego_protocol::ItemId(7), setup.rules.kind("medkit").unwrap());
    let bob = enlist(&mut setup, BOB, 2, (1, 0), Facing::W);
    bob.health = 1;
    bob.items.push((wego_protocol::Slot::Inventory, wego_protocol::Item { bound: true, ..medkit }));
    let (had, mut battle) = (bob.items.clone(), Battle::new(&setup).unwrap());
    command(&mut battle, ANN, &[SHOOT_BOB]).unwrap();
    let departed = pass(&mut battle, 1000).departed;
    assert_eq!(
        (departed[0].health, &departed[0].items),
        (0, &vec![had[0].clone(), had[2].clone()])
    );
    assert_eq!(battle.containers()[0].items, [had[1].1.clone()]);
}

#[test]
fn an_arrival_takes_the_nearest_free_cell_and_nobody_learns_of_unseen_comings_and_goings() {
    let mut setup = place(true, false, 0);
    let newcomer = enlist(&mut setup, CAL, 3, (0, 0), Facing::E).clone();
    setup.soldiers.pop();
    enlist(&mut setup, BOB, 2, (8, 0), Facing::E);
    let told = [false, true].map(|secretly| {
        let mut battle = Battle::new(&setup).unwrap();
        command(&mut battle, BOB, &[run(20, 0)]).unwrap();
        pass(&mut battle, 5000);
        let mut changes = Changes::default();
        if secretly {
            let mut far = newcomer.clone();
            far.pose.cell = Cell::new(20, 0);
            (changes.arrivals, changes.leavers) = (vec![far], vec![BOB]);
        }
        let passed = battle.pass(Millis(6000), &changes);
        assert_eq!(
            battle.view(Team(1)).unwrap().soldier(BOB).unwrap().presence,
            Presence::LastSeen
        );
        passed.dispatches[0].clone()
    });
    assert_eq!(told[0], told[1]);

    let mut battle = Battle::new(&setup).unwrap();
    let passed = battle.pass(
        Millis(1),
        &Changes { arrivals: vec![newcomer], leavers: vec![BOB], ..Changes::default() },
    );
    assert_eq!(state(&mut battle, CAL).pose.cell, Cell::new(1, 0));
    assert!(
        passed.dispatches[0]
            .story
            .events
            .iter()
            .any(|event| event.soldier == Some(BOB) && event.kind == EventKind::Left)
    );
}

#[test]
fn whoever_is_seen_to_leave_is_forgotten_also_by_a_restored_side() {
    for locale in [Locale::travelling(Millis(0)), Locale::BATTLE] {
        let mut setup = place(true, false, 0);
        setup.locale = Some(Locale { forget_leavers: true, ..locale });
        // Cal sees Bob at the start, and loses him before he leaves.
        enlist(&mut setup, BOB, 2, (20, 0), Facing::E);
        enlist(&mut setup, CAL, 3, (15, 1), Facing::E);
        setup.soldiers[0].pose = Pose { cell: Cell::new(26, 1), ..setup.soldiers[0].pose };
        let mut battle = Battle::new(&setup).unwrap();
        let mut ann = battle.knowledge(Seat(1)).unwrap();
        let orders = vec![run(29, 0), Order::Exit];
        let round = if locale.travelling {
            command(&mut battle, BOB, &orders).unwrap();
            pass(&mut battle, 5000)
        } else {
            let queues = vec![wego_protocol::Queue { soldier: BOB, orders }];
            play(&mut battle, &[(Seat(2), Plan { queues })])
        };
        assert_eq!(ann.apply(&round.dispatches[0].story, &round.dispatches[0].update), Ok(()));
        assert!(ann.view().soldier(BOB).is_none() && ann.view().profile(BOB).is_some());

        let restored = Battle::restore(&setup, battle.snapshot());
        pass(&mut battle, 6000);
        for battle in [&battle, &restored] {
            let presence = |team| battle.seen_by(Team(team), BOB).map(|seen| seen.presence);
            assert_eq!([1, 3].map(presence), [None, Some(Presence::LastSeen)]);
            assert!(battle.view(Team(1)).unwrap().profile(BOB).is_none());
        }
    }
}

#[test]
fn travellers_never_share_a_cell_lose_no_item_and_stay_in_step_under_every_mix_of_settings() {
    for_all_games(192, |seed| {
        let travelling = Locale {
            make_way: (seed % 2 == 0).then_some(Millis(seed as u32)),
            ..Locale::travelling(Millis(0))
        };
        let mut setup = random_location(seed, travelling);
        // With every third cell an exit, many a move leads to one.
        let terrain = setup.map.terrain();
        let cells =
            (0..terrain.height()).flat_map(|y| (0..terrain.width()).map(move |x| Cell::new(x, y)));
        let exits = cells.step_by(3).map(|cell| (cell, "out".into())).collect();
        setup.map = Arc::new((*setup.map).clone().with_landmarks(Landmarks { city: false, exits }));
        let count = |battle: &mut Battle| {
            battle.soldiers().iter().map(|soldier| soldier.items.len()).sum::<usize>()
                + battle.containers().iter().map(|pile| pile.items.len()).sum::<usize>()
        };
        let (mut battle, mut random) = (Battle::new(&setup).unwrap(), Random::new(seed, 5));
        let mut items = count(&mut battle);
        for turn in 0..30 {
            let mut clients: Vec<_> =
                (1..10).filter_map(|seat| battle.knowledge(Seat(seat))).collect();
            let passed = if setup.locale == Some(Locale::BATTLE) {
                play(
                    &mut battle,
                    &clients
                        .iter()
                        .map(|client| {
                            (client.seat(), random_planner(client.clone(), seed + turn).plan())
                        })
                        .collect::<Vec<_>>(),
                )
            } else {
                for client in clients.iter().filter(|_| random.one_in(3)) {
                    for queue in random_planner(client.clone(), seed + turn).plan().queues {
                        battle
                            .command(client.seat(), queue.soldier, &queue.orders, &mut 100_000)
                            .unwrap();
                    }
                }
                let until = battle.clock().0 + u32::from(random.below(400));
                pass(&mut battle, until)
            };
            for client in &mut clients {
                let dispatch = passed
                    .dispatches
                    .iter()
                    .find(|dispatch| dispatch.team == client.team())
                    .unwrap();
                assert_eq!(client.apply(&dispatch.story, &dispatch.update), Ok(()));
            }
            items -= passed
                .facts
                .iter()
                .filter(|fact| matches!(fact.what, Happening::Spent { .. }))
                .count();
            items -= passed.departed.iter().map(|soldier| soldier.items.len()).sum::<usize>();
            assert_eq!(count(&mut battle), items);
            if battle.is_alarmed() || passed.outcome.is_some() {
                setup.locale = Some(if battle.is_alarmed() { Locale::BATTLE } else { travelling });
                setup = battle.snapshot().into_setup(&setup);
                battle = Battle::new(&setup).unwrap();
            }
            let cells: Vec<_> = battle.soldiers().iter().map(|soldier| soldier.pose.cell).collect();
            assert_eq!(cells.iter().collect::<std::collections::BTreeSet<_>>().len(), cells.len());
        }
    });
}

#[test]
fn a_restored_battle_has_the_same_views_and_goes_on_the_same() {
    for_all_games(384, |seed| {
        let setup = if seed % 192 < 96 {
            random_setup(seed)
        } else {
            random_location(seed, Locale::BATTLE)
        };
        let mut battle = Battle::new(&setup).unwrap();
        for _ in 0..4 {
            let stored = serde_json::to_string(&battle.snapshot()).unwrap();
            let mut restored = Battle::restore(&setup, serde_json::from_str(&stored).unwrap());
            (0..10).for_each(|team| assert_eq!(restored.view(Team(team)), battle.view(Team(team))));
            let plans = random_plans(&battle, seed);
            assert!(play(&mut restored, &plans) == play(&mut battle, &plans));
        }
    });
}

#[test]
fn only_what_changes_more_than_where_soldiers_are_must_be_committed() {
    let (mut committed, mut spared) = (0, 0);
    for seed in 0..96 {
        super::released::live_in_a_location(seed, |round, _| {
            let lasting = [
                "reloaded",
                "stowed",
                "opened",
                "looted",
                "shot",
                "struck",
                "died",
                "left",
                "marked",
                "threw",
                "blast",
                "healed",
                "outfitted",
                "spent",
                "stood_down",
                "found_obstacle",
                "found_pile",
            ];
            let lasts = round.facts.iter().any(|fact| {
                let line = serde_json::to_value(fact).unwrap();
                lasting.contains(&line.get("deed").unwrap_or(&line["event"]).as_str().unwrap())
            });
            assert_eq!(round.must_commit(), lasts, "seed {seed}: {:?}", round.facts);
            committed += u32::from(lasts);
            spared += u32::from(!lasts && !round.facts.is_empty());
        });
    }
    assert!(committed > 100 && spared > 100, "{committed} committed, {spared} spared");
}

#[test]
fn a_new_deed_is_durable_and_so_is_an_order_that_records_no_fact() {
    assert!(Happening::Did { deed: wego_protocol::Deed(200) }.is_durable());

    let mut battle = Battle::new(&place(true, false, 0)).unwrap();
    let (item, slot) = (state(&mut battle, ANN).items[0].1.id, wego_protocol::Slot::Weapon(1));
    command(&mut battle, ANN, &[Order::Stow { item, slot }, Order::Wait { time: Millis(9) }])
        .unwrap();
    assert!(!pass(&mut battle, 1000).must_commit());
    let mut stowed = pass(&mut battle, 1001);
    stowed.facts.clear();
    assert!(stowed.must_commit());
    let waited = pass(&mut battle, 2000);
    assert!(!waited.facts.is_empty() && !waited.must_commit());
}

#[test]
fn no_number_of_new_commands_saves_the_time_of_medicine() {
    let mut setup = place(true, false, 0);
    let medkit =
        setup.rules.new_item(wego_protocol::ItemId(7), setup.rules.kind("medkit").unwrap());
    setup.soldiers[0].items.push((wego_protocol::Slot::Belt(0), medkit.clone()));
    setup.locale.as_mut().unwrap().whole_pauses = true;
    let crouch = [Order::Pose { posture: Posture::Crouch }];
    for commands in 1..4 {
        let mut battle = Battle::new(&setup).unwrap();
        command(&mut battle, ANN, &[Order::Medicate { item: medkit.id }]).unwrap();
        for number in 1..=commands {
            pass(&mut battle, number * 100);
            command(&mut battle, ANN, &crouch).unwrap();
        }
        let facts = pass(&mut battle, 2000).facts;
        let posed = facts.iter().find(|fact| matches!(fact.what, Happening::Posed { .. }));
        assert_eq!(posed.unwrap().ms, Millis(1 + 500 + 400), "after {commands}");
    }
}

/// A corridor with an exit at its end. Ann is at its start, and three others stand on the exit and
/// before it.
fn blockade(blocked: crate::Blocked) -> Setup {
    let mut setup = setup(&rules(|rules| rules.movement.blocked = blocked), &["......"], 0);
    let landmarks = Landmarks { city: true, exits: vec![(Cell::new(5, 0), "beyond".into())] };
    setup.map = Arc::new((*setup.map).clone().with_landmarks(landmarks));
    setup.locale = Some(Locale { make_way: Some(Millis(1000)), ..Locale::travelling(Millis(0)) });
    for (number, x) in [(1, 0), (2, 3), (3, 4), (4, 5)] {
        enlist(&mut setup, SoldierId(number), number, (x, 0), Facing::E);
    }
    setup
}

#[test]
fn a_traveller_on_his_way_to_an_exit_gets_past_those_who_stand_still_or_fidget() {
    use crate::Blocked::{GiveUp, GiveWay, NextOrder};
    let to_and_fro = |a, b| [run(a, 0), run(b, 0)].into_iter().cycle().take(60).collect::<Vec<_>>();
    let turns = [Facing::N, Facing::S].map(|facing| Order::Turn { facing });
    let turns: Vec<_> = turns.into_iter().cycle().take(60).collect();
    let blockers = [[vec![], vec![]], [turns.clone(), turns], [to_and_fro(4, 3), to_and_fro(3, 4)]];
    for blocked in [GiveWay, GiveUp, NextOrder] {
        for [bobs, cals] in &blockers {
            let mut battle = Battle::new(&blockade(blocked)).unwrap();
            let mut bob = battle.knowledge(Seat(2)).unwrap();
            command(&mut battle, BOB, bobs).unwrap();
            command(&mut battle, CAL, cals).unwrap();
            command(&mut battle, ANN, &[run(5, 0), Order::Exit]).unwrap();
            let passed = pass(&mut battle, 7000);
            let left: Vec<_> = passed.departed.iter().map(|soldier| soldier.id).collect();
            assert_eq!(left, [ANN], "{blocked:?}, {:?}", bobs.first());
            let told = passed.dispatches.iter().find(|told| told.team == Team(2)).unwrap();
            assert_eq!(bob.apply(&told.story, &told.update), Ok(()));
        }
    }
}

#[test]
fn a_whole_crowd_gets_through_a_doorway_that_idlers_stand_in() {
    let rows = ["....####", "........", "....####"];
    let mut setup =
        setup(&rules(|rules| rules.movement.blocked = crate::Blocked::NextOrder), &rows, 0);
    let landmarks = Landmarks { city: true, exits: vec![(Cell::new(7, 1), "beyond".into())] };
    setup.map = Arc::new((*setup.map).clone().with_landmarks(landmarks));
    setup.locale = blockade(crate::Blocked::NextOrder).locale;
    let crowd = (0..4).flat_map(|x| (0..3).map(move |y| (x, y)));
    for (number, cell) in (1..).zip(crowd.chain((4..8).map(|x| (x, 1)))) {
        enlist(&mut setup, SoldierId(number), number, cell, Facing::E);
    }
    let mut battle = Battle::new(&setup).unwrap();
    for number in 1..=12 {
        command(&mut battle, SoldierId(number), &[run(7, 1), Order::Exit]).unwrap();
    }
    assert_eq!(pass(&mut battle, 60_000).departed.len(), 12);
}

#[test]
fn nobody_makes_way_before_the_time_is_up_for_another_goal_or_in_battle() {
    let mut setup = blockade(crate::Blocked::NextOrder);
    for (goal, until) in [(5, 666 + 1000), (4, 60_000)] {
        let mut battle = Battle::new(&setup).unwrap();
        command(&mut battle, ANN, &[run(goal, 0)]).unwrap();
        pass(&mut battle, until);
        assert_eq!(state(&mut battle, BOB).pose, setup.soldiers[1].pose);
    }
    setup.locale.as_mut().unwrap().travelling = false;
    let mut battle = Battle::new(&setup).unwrap();
    play(&mut battle, &[(Seat(1), single(ANN, run(5, 0)))]);
    assert_eq!(state(&mut battle, ANN).pose.cell, Cell::new(2, 0));
}

#[test]
fn a_truce_keeps_a_traveller_from_attacking_and_from_rousing_an_npc_until_it_ends() {
    let mut setup = place(true, false, 0);
    setup.soldiers[0].truce = true;
    enlist(&mut setup, BOB, 0, (4, 0), Facing::W).aggressive = true;
    let mut battle = Battle::new(&setup).unwrap();
    for attack in [SHOOT_BOB, Order::Watch { standing: false }] {
        assert_eq!(command(&mut battle, ANN, &[run(1, 0), attack]), Err(Reason::TRUCE));
    }
    pass(&mut battle, 1000);
    assert!(!battle.is_alarmed());
    battle.pass(Millis(1001), &Changes { truces_ended: vec![ANN], ..Changes::default() });
    assert!(battle.is_alarmed());
}
