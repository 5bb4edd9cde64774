//! Fairness in races, and squads at doors.

use wego_protocol::Gait;

use super::*;

#[test]
fn each_seat_wins_half_of_ten_thousand_mirrored_races_for_one_cell() {
    let mut setup = setup(&rules(|_| {}), &["..."], 0);
    enlist(&mut setup, ANN, 1, (0, 0), Facing::E);
    enlist(&mut setup, BOB, 2, (2, 0), Facing::W);
    let run =
        Order::Move { gait: Gait::Run, long: false, given: 0, waypoints: vec![Cell::new(1, 0)] };
    let plans = [(Seat(1), single(ANN, run.clone())), (Seat(2), single(BOB, run))];
    let wins = (0..10_000).filter(|seed| {
        setup.seed = Seed::from(*seed);
        let mut battle = Battle::new(&setup).unwrap();
        play(&mut battle, &plans);
        let moved: Vec<_> =
            battle.soldiers().iter().map(|soldier| soldier.pose.cell.x == 1).collect();
        assert_ne!(moved[0], moved[1]);
        moved[0]
    });
    let wins = wins.count();
    println!("seat 1 won {wins} of 10,000");
    assert!((4800..=5200).contains(&wins));
}

#[test]
fn the_order_is_drawn_anew_each_round() {
    let mut setup = setup(&rules(|_| {}), &["..."], 3);
    enlist(&mut setup, ANN, 1, (0, 0), Facing::E);
    enlist(&mut setup, BOB, 2, (2, 0), Facing::W);
    let mut battle = Battle::new(&setup).unwrap();
    let first = (0..50).filter(|_| {
        let pause = |id: SoldierId| (Seat(id.0), single(id, Order::Wait { time: Millis(1) }));
        play(&mut battle, &[pause(ANN), pause(BOB)]).facts[0].soldier == Some(ANN)
    });
    assert!((15..=35).contains(&first.count()));
}

#[test]
fn a_squad_gets_through_a_door_in_whatever_order_it_was_told_to() {
    for_seeds(600, |seed| {
        let mut random = Random::new(seed, 0);
        let rules = rules(|rules| {
            rules.grid = random.of(&[crate::Grid::Square, crate::Grid::Square, crate::Grid::Hex]);
            rules.timeline.round_ms = Millis(random.of(&[5000, 12_000, 120_000]));
            rules.timeline.budget = random.of(&[crate::Budget::Time, crate::Budget::Points]);
            // Giving up, the third choice, is a host's way of saying that they need not get through.
            rules.movement.blocked =
                random.of(&[crate::Blocked::GiveWay, crate::Blocked::NextOrder]);
        });
        let (door, wall) = (random.below(9), "#".repeat(1 + usize::from(random.below(3))));
        let rows: Vec<String> = (0..9)
            .map(|y| {
                format!(
                    "....{}.........",
                    if y == door { wall.replace('#', ".") } else { wall.clone() }
                )
            })
            .collect();
        let mut setup = setup(&rules, &rows.iter().map(String::as_str).collect::<Vec<_>>(), seed);
        let mut starts: Vec<_> = (0..9).flat_map(|y| (0..4).map(move |x| (x, y))).collect();
        // Goals leave gaps, so that those who have arrived wall nobody out.
        let mut goals: Vec<_> =
            (0..5).flat_map(|y| (0..3).map(move |x| Cell::new(9 + 2 * x, 2 * y))).collect();
        let mut orders = Vec::new();
        for number in 0..2 + random.below(11) {
            let start = starts.swap_remove(random.below(starts.len() as u16).into());
            let soldier = enlist(
                &mut setup,
                SoldierId(u32::from(random.below(1000)) * 16 + u32::from(number)),
                1,
                start,
                random.of(rules.grid.facings()),
            );
            soldier.stats.endurance = 1 + random.below(10) as u8;
            orders.push((soldier.id, goals.swap_remove(random.below(goals.len() as u16).into())));
        }
        let mut battle = Battle::new(&setup).unwrap();
        let mut planner = planner(&battle, 1);
        for (soldier, goal) in &orders {
            let order = Order::Move {
                gait: random.of(&[Gait::Walk, Gait::Run]),
                long: true,
                given: 0,
                waypoints: vec![*goal],
            };
            planner.push(*soldier, order).unwrap();
        }
        play(&mut battle, &[(Seat(1), planner.plan())]);
        let on_points = rules.timeline.budget == crate::Budget::Points;
        for _ in 1..if on_points { 24 } else { 120_000 / rules.timeline.round_ms.0 } {
            play(&mut battle, &[]);
        }
        orders.sort();
        assert_eq!(
            battle
                .soldiers()
                .iter()
                .map(|soldier| (soldier.id, soldier.pose.cell))
                .collect::<Vec<_>>(),
            orders
        );
    });
}
