//! The cursor, undo, and forecasts against results.

use wego_protocol::limits::MAX_ORDERS;
use wego_protocol::{FireMode, Gait, Reason};

use super::generate::*;
use super::*;
use crate::Happening;

fn duel() -> Battle {
    let mut setup = setup(&rules(|_| {}), &["............"; 5], 0);
    enlist(&mut setup, ANN, 1, (0, 2), Facing::E);
    enlist(&mut setup, CAL, 1, (2, 1), Facing::S);
    enlist(&mut setup, BOB, 2, (11, 2), Facing::W);
    Battle::new(&setup).unwrap()
}

#[test]
fn the_cursor_follows_the_queue_and_undo_takes_orders_from_the_end() {
    let mut planner = planner(&duel(), 1);
    let mut cursors = vec![*planner.cursor(ANN).unwrap()];
    let run =
        Order::Move { gait: Gait::Run, long: false, given: 0, waypoints: vec![Cell::new(7, 2)] };
    let orders = [
        run,
        Order::Pose { posture: Posture::Crouch },
        Order::Shoot { target: BOB, mode: FireMode::Aimed },
    ];
    for order in &orders {
        planner.push(ANN, order.clone()).unwrap();
        cursors.push(*planner.cursor(ANN).unwrap());
    }
    let last = cursors[3];
    assert_eq!(
        (last.pose.cell, last.pose.posture, last.cartridges, last.time_left),
        (Cell::new(7, 2), Posture::Crouch, 11, Millis(269))
    );
    let spans: Vec<_> = planner
        .forecast(ANN)
        .unwrap()
        .actions
        .iter()
        .map(|action| (action.start.0, action.end.0))
        .collect();
    assert_eq!(spans, [(0, 2331), (2331, 2731), (2731, 4731)]);
    for (order, before) in orders.into_iter().zip(cursors).rev() {
        assert_eq!(planner.undo(ANN), Some(order));
        assert_eq!(planner.cursor(ANN), Some(&before));
    }
    assert_eq!((planner.undo(ANN), planner.plan()), (None, Plan::default()));
}

#[test]
fn the_planner_shows_a_wait_and_the_route_that_is_run() {
    let mut battle = duel();
    let mut planner = planner(&battle, 1);
    planner.go(ANN, Gait::Walk, Cell::new(4, 2)).unwrap();
    planner.go(CAL, Gait::Walk, Cell::new(2, 4)).unwrap();
    planner.add_waypoint(ANN, Cell::new(7, 0)).unwrap();
    let wait = planner.forecast(CAL).unwrap().waits[0];
    assert_eq!((wait.cell, wait.start, wait.end), (Cell::new(2, 1), Millis(0), Millis(1350)));
    let facts = play(&mut battle, &[(Seat(1), planner.plan())]).facts;
    let run = facts.iter().filter_map(|fact| match fact.what {
        Happening::Step { cell, .. } if fact.soldier == Some(ANN) => Some(cell),
        _ => None,
    });
    assert_eq!(Some(run.collect()), planner.route(ANN, 0));
}

#[test]
fn limits_are_the_same_in_the_planner_and_on_the_server() {
    let mut setup =
        setup(&rules(|rules| rules.movement.search_nodes = 100), &[".".repeat(80).as_str()], 0);
    enlist(&mut setup, ANN, 1, (0, 0), Facing::E);
    enlist(&mut setup, BOB, 2, (3, 0), Facing::E);
    let battle = Battle::new(&setup).unwrap();
    let go = |x| Order::Move {
        gait: Gait::Run,
        long: false,
        given: 0,
        waypoints: vec![Cell::new(x, 0)],
    };
    let cases = [
        (ANN, vec![go(79), go(0)], Reason::SEARCH_BUDGET),
        (ANN, vec![Order::Reload; MAX_ORDERS + 1], Reason::TOO_LARGE),
        (ANN, vec![go(80)], Reason::OFF_MAP),
        (ANN, vec![Order::Shoot { target: ANN, mode: FireMode::Snap }], Reason::TARGET_UNSEEN),
        (BOB, vec![Order::Reload], Reason::NOT_YOURS),
        (CAL, vec![Order::Reload], Reason::NOT_YOURS),
    ];
    for (soldier, orders, reason) in cases {
        let plan = Plan { queues: vec![wego_protocol::Queue { soldier, orders }] };
        let on_the_server = battle.check(Seat(1), &plan, &mut 100).unwrap_err();
        assert_eq!(on_the_server.reason, reason);
        assert_eq!(
            Planner::resume(Arc::new(battle.knowledge(Seat(1)).unwrap()), &plan).unwrap_err(),
            on_the_server
        );
    }
}

#[test]
fn a_squad_has_at_most_twelve() {
    let mut setup = setup(&rules(|_| {}), &["............."], 0);
    for x in 0..13 {
        assert!(Battle::new(&setup).is_ok());
        enlist(&mut setup, SoldierId(x.into()), 1, (x, 0), Facing::E);
    }
    assert!(matches!(Battle::new(&setup), Err(crate::SetupError::Soldier { index: 12, .. })));
}

#[test]
fn a_forecast_equals_the_result_to_the_millisecond() {
    let [waits, reshapings] = [0; 2].map(std::cell::Cell::new);
    for_all_games(576, |seed| {
        let rules = mixed_rules(seed);
        let mut patch = Patch::new(&rules, &mut Random::new(seed, 1), 0, &[Seat(1)]);
        (patch.hidden, patch.containers) = Default::default();
        let setup = assemble(&rules, seed, &[&patch], true);
        let mut battle = Battle::new(&setup).unwrap();
        for round in 0..3 {
            let planner = random_planner(battle.knowledge(Seat(1)).unwrap(), seed + round * 1000);
            let truth = battle.snapshot().into_setup(&setup);
            let knows_all = truth
                .alterations
                .fixtures
                .iter()
                .all(|it| planner.knowledge().view().fixtures.contains(it))
                && planner.knowledge().view().hazards.len() == truth.alterations.hazards.len()
                && planner.knowledge().terrain() == battle.terrain();
            let facts = play(&mut battle, &[(Seat(1), planner.plan())]).facts;
            // From a hit on, a roll has had its say. So it has if a miss wears cover down.
            let is_dicey = |fact: &crate::Fact| match fact.what {
                Happening::Struck { damage, .. } => {
                    damage > 0 || rules.terrain.anything_gives_way()
                }
                _ => false,
            };
            if facts.iter().any(is_dicey) || !battle.containers().is_empty() || !knows_all {
                continue;
            }
            for soldier in battle.soldiers() {
                let forecast = planner.forecast(soldier.id).unwrap();
                let (mut steps, mut actions, mut end) = (Vec::new(), Vec::new(), Millis(0));
                for fact in facts.iter().filter(|fact| fact.soldier == Some(soldier.id)) {
                    match fact.what {
                        Happening::Step { cell, time, .. } => {
                            steps.push((cell, fact.ms + time - Millis(time.0 / 2)))
                        }
                        Happening::Done { order } => actions.push((order, fact.ms, None)),
                        Happening::Skipped { order, reason } => {
                            actions.push((order, fact.ms, Some(reason)))
                        }
                        Happening::Finished => end = fact.ms,
                        _ => {}
                    }
                }
                assert_eq!(
                    (&forecast.steps, forecast.end, forecast.cursor.pose),
                    (&steps, end, soldier.pose),
                    "{:?}\n{forecast:?}",
                    Vec::from_iter(planner.orders(soldier.id))
                );
                assert_eq!(
                    forecast
                        .actions
                        .iter()
                        .map(|action| (action.order, action.end, action.skipped))
                        .collect::<Vec<_>>(),
                    actions
                );
                waits.set(waits.get() + forecast.waits.len());
            }
            let changes =
                facts.iter().filter(|it| matches!(it.what, Happening::TerrainChanged { .. }));
            reshapings.set(reshapings.get() + changes.count());
        }
    });
    assert!(waits.get() > 1000, "only {} waits were compared", waits.get());
    assert!(reshapings.get() > 200, "only {} changes to the terrain", reshapings.get());
}

#[test]
fn under_action_points_the_cursor_counts_points_and_shows_where_they_run_out() {
    let rules = rules(|rules| {
        (rules.timeline.budget, rules.timeline.round_ms) = (crate::Budget::Points, Millis(12_000))
    });
    let mut setup = setup(&rules, &["...................."], 0);
    enlist(&mut setup, ANN, 1, (0, 0), Facing::E);
    let mut planner = planner(&Battle::new(&setup).unwrap(), 1);
    planner.go(ANN, Gait::Run, Cell::new(3, 0)).unwrap();
    planner.push(ANN, Order::ShootCell { cell: Cell::new(9, 0), mode: FireMode::Single }).unwrap();
    assert_eq!(planner.cursor(ANN).unwrap().points_left, Some(5));
    planner.go(ANN, Gait::Run, Cell::new(19, 0)).unwrap();
    let forecast = planner.forecast(ANN).unwrap();
    let costs: Vec<_> =
        forecast.actions.iter().map(|action| (action.points, action.skipped)).collect();
    assert_eq!(costs, [(3, None), (4, None), (5, Some(Reason::OUT_OF_POINTS))]);
    assert_eq!(
        (forecast.cursor.pose.cell, forecast.cursor.points_left),
        (Cell::new(8, 0), Some(0))
    );
}
