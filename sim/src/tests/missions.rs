//! The computer achieves each objective against enemies who do nothing, and does not stall.

use serde_json::{Value, json};
use wego_protocol::{Area, Ending, Slot};

use super::*;
use crate::{Assignment, Tactics};

/// Ann starts at the top left. Bob is her enemy, and stands where `bob` says.
fn mission(
    rows: &[&str],
    zone: Vec<Cell>,
    bob: (u16, u16),
    (kind, settings): (&str, Value),
) -> Setup {
    let mut setup = setup(&changing::rules(&rules(|_| {}), &mut Random::new(0, 0)), rows, 0);
    setup.map = Arc::new(
        Map::clone(&setup.map).with_zones(vec![Area { name: "zone".into(), cells: zone }]),
    );
    enlist(&mut setup, ANN, 1, (0, 0), Facing::E).name = "Ann".into();
    let his = enlist(&mut setup, BOB, 2, bob, Facing::E);
    (his.name, his.health) = ("Bob".into(), 1);
    setup.objectives.push(Assignment::new(Team(1), kind, settings.as_object().unwrap().clone()));
    setup
}

fn ending(setup: &Setup) -> Option<Ending> {
    let (mut battle, mut tactics) = (Battle::new(setup).unwrap(), Tactics::new(Seed::from(1)));
    while battle.outcome().is_none() && battle.round() < 20 {
        let (_, checked) = battle.plan_with(Seat(1), &mut tactics).unwrap();
        battle.resolve(vec![checked]);
    }
    battle.outcome().map(|outcome| outcome.ending)
}

fn cells(columns: std::ops::Range<u16>, rows: std::ops::Range<u16>) -> Vec<Cell> {
    columns.flat_map(|x| rows.clone().map(move |y| Cell::new(x, y))).collect()
}

#[test]
fn a_soldier_goes_past_an_ally_who_stands_on_the_nearest_cell_of_his_zone() {
    let rows = ["........#.", "........#."];
    let mut setup = mission(
        &rows,
        cells(5..8, 0..1),
        (9, 0),
        ("reach", json!({ "zone": "zone", "soldiers": 2 })),
    );
    enlist(&mut setup, CAL, 1, (5, 0), Facing::E).seat = Seat(3);
    assert_eq!(ending(&setup), Some(Ending::REACHED));
}

#[test]
fn a_squad_searches_on_once_it_is_where_its_target_was_said_to_be() {
    let rows = [
        "....................",
        "....................",
        "##################..",
        "....................",
    ];
    let objective = ("kill", json!({ "soldier": "Bob", "near": "zone" }));
    assert_eq!(
        ending(&mission(&rows, cells(3..20, 0..2), (0, 3), objective)),
        Some(Ending::TARGET_KILLED)
    );
}

#[test]
fn an_item_is_taken_from_the_enemy_who_had_it_from_the_start() {
    let objective = ("carry", json!({ "item": "intel", "zone": "zone" }));
    let mut setup = mission(&["......#."], cells(0..1, 0..1), (4, 0), objective);
    let intel = setup.rules.new_item(wego_protocol::ItemId(7), setup.rules.kind("intel").unwrap());
    setup.soldiers[1].items.push((Slot::Inventory, intel));
    enlist(&mut setup, CAL, 2, (7, 0), Facing::E);
    assert_eq!(ending(&setup), Some(Ending::CARRIED_OUT));
}

#[test]
fn an_escorted_soldier_follows_guards_who_have_entered_the_zone_elsewhere() {
    let (open, walled) = (".".repeat(12) + "#.", ".#".to_owned() + &".".repeat(10) + "#.");
    let rows = [vec![&*walled; 14], vec![&*open]].concat();
    let objective = ("escort", json!({ "soldier": "Ann", "zone": "zone" }));
    let mut setup = mission(&rows, cells(11..12, 0..15), (13, 0), objective);
    enlist(&mut setup, CAL, 1, (11, 14), Facing::E);
    assert_eq!(ending(&setup), Some(Ending::ESCORTED));
}
