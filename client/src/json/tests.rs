//! What is made of a film, and of changes to a plan.

use std::sync::Arc;

use serde_json::{Value, json};
use wego_protocol::*;
use wego_sim::{Battle, Grid, Knowledge, Map, Planner, Recruit, Rules, Setup, Terrain};

use super::chronicle::Chronicle;
use super::edits::Edits;
use super::log::{self, Voice};
use super::shapes::{Film, FilmEvent, Happened};
use super::travel_orders::{TravelOrders, orders_in};
use super::written::Written;
use super::{describe, film, orders, plan, routes};

const ASH: SoldierId = SoldierId(1);
const BIRCH: SoldierId = SoldierId(2);

fn rules() -> Rules {
    let ruleset = toml::from_str(include_str!("../../../config/rulesets/timeline.toml"));
    let items = toml::from_str(include_str!("../../../config/items.toml"));
    Rules::new(ruleset.unwrap(), items.unwrap()).unwrap()
}

/// Ash and Birch stand on 0,0 and 0,2 of an open field and face east. An enemy stands on 5,0.
fn knowledge() -> Arc<Knowledge> {
    let terrain = Terrain::new(Grid::Square, 30, 5, vec![Ground::Free; 150]).unwrap();
    let (rules, map) = (Arc::new(rules()), Arc::new(Map::new("field", terrain, true, &[])));
    let mut setup = Setup::new(rules.clone(), map, 1.into());
    for (id, name, side, x, y) in [(1, "Ash", 1, 0, 0), (2, "Birch", 1, 0, 2), (3, "Fox", 2, 5, 0)]
    {
        let pose = Pose { cell: Cell::new(x, y), facing: Facing::E, posture: Posture::Stand };
        let mut recruit = Recruit::new(SoldierId(id), name, (Team(side), Seat(side)), pose);
        let items = ["rifle", "pistol", "rifle-rounds", "grenade"];
        recruit.items = items.map(|name| rules.kind(name).unwrap()).into();
        setup.enlist(recruit);
    }
    Arc::new(Battle::new(&setup).unwrap().knowledge(Seat(1)).unwrap())
}

fn planned(orders: &[Order]) -> Planner {
    let mut planner = Planner::new(knowledge());
    orders.iter().for_each(|order| planner.push(ASH, order.clone()).unwrap());
    planner
}

fn moving(gait: Gait, long: bool, x: u16, y: u16) -> Order {
    Order::Move { gait, long, given: 0, waypoints: vec![Cell::new(x, y)] }
}

fn spans(actions: &Value) -> Vec<(u64, u64)> {
    let time = |action: &Value, key: &str| action[key].as_u64().unwrap();
    actions.as_array().unwrap().iter().map(|it| (time(it, "start"), time(it, "end"))).collect()
}

/// Everyone is called Lead, and Ann commands the first side.
fn film_of(events: Vec<(u32, Happened)>) -> Film {
    let mut cast = describe::soldiers(&knowledge());
    for (soldier, player) in cast.iter_mut().zip(["ann", "ann", "bob"]) {
        (soldier.name, soldier.player) = ("Lead".into(), Some(player.into()));
    }
    let event = |(id, what)| FilmEvent { ms: Millis(9), soldier: Some(SoldierId(id).into()), what };
    let empty =
        film::of_facts(super::surroundings::Surroundings::known(&knowledge()), &[], cast, &[]);
    Film { events: events.into_iter().map(event).collect(), ..empty }
}

#[test]
fn a_film_has_each_action_from_its_start_to_its_end() {
    let film = json!(film::of_a_plan(&planned(&[
        Order::Shoot { target: SoldierId(3), mode: FireMode::Single },
        Order::Reload,
        Order::Switch,
        Order::Pose { posture: Posture::Crouch },
        Order::Watch { standing: false },
    ])));
    let names: Vec<_> =
        film["actions"].as_array().unwrap().iter().map(|it| &it["action"]).collect();
    assert_eq!(names, ["aim", "reload", "switch", "pose", "watch"]);
    let times = [(0, 600), (600, 2100), (2100, 2800), (2800, 3200), (3200, 5000)];
    assert_eq!(spans(&film["actions"]), times);
    assert_eq!(film["actions"][0]["cell"], json!([5, 0]));
}

#[test]
fn a_step_says_whether_it_is_at_a_run_also_on_a_diagonal() {
    let film = json!(film::of_a_plan(&planned(&[
        moving(Gait::Run, false, 1, 1),
        moving(Gait::Walk, false, 2, 1),
        Order::Pose { posture: Posture::Crouch },
        moving(Gait::Run, false, 3, 2),
    ])));
    let runs = film["events"].as_array().unwrap().iter().filter_map(|it| it["run"].as_bool());
    assert_eq!(runs.collect::<Vec<_>>(), [true, false, true]);
}

#[test]
fn a_long_move_and_the_watch_after_it_each_show_their_own_cost() {
    let mut planner = Planner::new(knowledge());
    planner.push(BIRCH, moving(Gait::Walk, true, 29, 2)).unwrap();
    planner.push(BIRCH, Order::Watch { standing: true }).unwrap();
    let actions = &json!(plan::Queues::default().update(&planner))[1]["actions"];
    assert_eq!((spans(actions), &actions[0]["steps"]), (vec![(0, 5000), (5000, 5000)], &json!(10)));
}

#[test]
fn a_queue_that_is_kept_from_the_last_change_is_what_it_would_be_afresh() {
    let (mut planner, mut kept) = (Planner::new(knowledge()), plan::Queues::default());
    let pistol = planner.rehearsal().soldier(ASH).unwrap().items[1].1.id;
    // Ash's orders make Birch wait, and then put a pile within his reach.
    for (soldier, order) in [
        (BIRCH, moving(Gait::Walk, false, 1, 0)),
        (ASH, moving(Gait::Run, false, 1, 0)),
        (ASH, Order::Drop { item: pistol }),
        (ASH, Order::Watch { standing: false }),
    ] {
        planner.push(soldier, order).unwrap();
        assert_eq!(json!(kept.update(&planner)), json!(plan::Queues::default().update(&planner)));
    }
    assert_eq!(json!(kept.update(&planner))[1]["gear"]["piles"][0]["kind"], "ground");
}

#[test]
fn the_log_says_who_hit_whom_where_and_for_how_much_in_each_voice() {
    let struck = |by: Option<u32>, soldier: u32, impact| {
        let (zone, direction) = (Some(Zone::Head), by.is_none().then_some(Facing::NE));
        let by = by.map(|by| SoldierId(by).into());
        (
            soldier,
            Happened::Struck { by, direction, from: None, impact, zone, damage: 26, health: 1 },
        )
    };
    let miss = struck(Some(1), 3, Impact::Miss);
    let (hit, unseen) = (struck(Some(3), 1, Impact::Hit), struck(None, 1, Impact::Critical));
    let film = film_of(vec![miss.clone(), hit, miss, unseen]);
    let told =
        |voice| log::lines(&rules(), &film, Some(1), voice).into_iter().map(|line| line.text);
    let to_a_commander = [
        "Enemy Lead hit your Lead in the head for 26.",
        "Your Lead missed enemy Lead 2 times.",
        "Someone unseen to the north-east hit your Lead in the head for 26, a critical hit.",
    ];
    assert_eq!(told(Voice::Commander).collect::<Vec<_>>(), to_a_commander);
    assert_eq!(told(Voice::Traveller).next().unwrap(), "Lead hit you in the head for 26.");
    assert_eq!(
        told(Voice::Onlooker).next().unwrap(),
        "bob's Lead hit ann's Lead in the head for 26."
    );
}

#[test]
fn a_locations_next_battle_keeps_only_what_led_up_to_it() {
    let film = film_of(vec![(1, Happened::Died)]);
    let mut chronicle = Chronicle::default();
    for round in [None, Some(1), None] {
        chronicle.add_lines(&log::lines(&rules(), &film, round, Voice::Traveller));
    }
    chronicle.add_film(1, &Written::new(&film));
    assert_eq!(json!(chronicle.recall(1).unwrap())["film"], json!(film));
    assert_eq!(json!(chronicle.log())["lines"].as_array().unwrap().len(), 3);
    chronicle.forget_battle();
    assert_eq!(json!(chronicle.log())["lines"].as_array().unwrap().len(), 1);
    assert!(chronicle.recall(1).is_err());
}

#[test]
fn taking_back_a_groups_change_spares_one_who_has_had_orders_since() {
    let (knowledge, mut edits) = (knowledge(), Edits::default());
    let mut planner = Planner::new(knowledge.clone());
    for soldiers in [&[ASH, BIRCH][..], &[BIRCH]] {
        let before = planner.clone();
        orders::give(&mut planner, soldiers, &Order::Switch).unwrap();
        edits.note(&before, &planner, None);
    }
    for (soldier, left) in [(ASH, [0, 2]), (BIRCH, [0, 1]), (BIRCH, [0, 0])] {
        planner = edits.take_back((&knowledge, &planner), &[soldier]).unwrap();
        assert_eq!([ASH, BIRCH].map(|his| planner.orders(his).count()), left);
    }
}

#[test]
fn a_plan_that_came_from_the_server_is_taken_back_by_the_waypoint() {
    let mut planner = planned(&[moving(Gait::Walk, false, 1, 1)]);
    routes::go(
        &mut planner,
        &[ASH],
        Cell::new(3, 1),
        routes::Manner { gait: None, long: false, engage: None },
    )
    .unwrap();
    let shorter = Edits::default().take_back((&knowledge(), &planner), &[ASH]).unwrap();
    assert_eq!(orders_in(&shorter), [moving(Gait::Walk, false, 1, 1)]);
}

#[test]
fn a_traveller_does_what_waited_once_he_has_finished_and_tries_a_taken_way_again_three_times() {
    let story = |kinds: &[EventKind]| {
        let event =
            |kind: &EventKind| Event { ms: Millis(0), soldier: Some(ASH), kind: kind.clone() };
        Story { events: kinds.iter().map(event).collect() }
    };
    let (knowledge, mut travel) = (knowledge(), TravelOrders::of(&planned(&[Order::Reload])));
    let both = planned(&[Order::Reload, Order::Switch]);
    assert!(travel.follow(&story(&[]), &both, &knowledge).is_none());
    let next = travel.follow(&story(&[EventKind::Finished]), &both, &knowledge).unwrap();
    assert_eq!(orders_in(&next), [Order::Switch]);

    let mut walk = planned(&[moving(Gait::Walk, false, 9, 0)]);
    let stale = story(&[EventKind::Finished]);
    assert!(TravelOrders::of(&walk).follow(&stale, &walk, &knowledge).is_none());
    let taken = EventKind::Skipped { order: 0, reason: Reason::WAY_TAKEN };
    let (mut travel, blocked) = (TravelOrders::of(&walk), story(&[taken, EventKind::Finished]));
    for _ in 0..3 {
        walk = travel.follow(&blocked, &walk, &knowledge).unwrap();
        let route = walk.route(ASH, 0).unwrap();
        assert!(!route.contains(&Cell::new(5, 0)) && route.last() == Some(&Cell::new(9, 0)));
    }
    assert_eq!(orders_in(&travel.follow(&blocked, &walk, &knowledge).unwrap()), []);
}

#[test]
fn a_run_after_a_walk_that_is_to_carry_on_leaves_that_a_walk() {
    let sent = |first: u16| {
        let mut planner = planned(&[moving(Gait::Walk, true, first, 1)]);
        routes::go(
            &mut planner,
            &[ASH],
            Cell::new(29, 1),
            routes::Manner { gait: Some(Gait::Run), long: true, engage: None },
        )
        .unwrap();
        let kind = |order| match order {
            Order::Move { gait, long, .. } => Some((gait, long)),
            _ => None,
        };
        orders_in(&planner).into_iter().filter_map(kind).collect::<Vec<_>>()
    };
    assert_eq!(sent(2), [(Gait::Walk, false), (Gait::Run, true)]);
    assert_eq!(sent(20), [(Gait::Walk, true)]);
}
