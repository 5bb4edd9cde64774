//! The map's layout and ways, and a death's timers.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;
use wego_protocol::Facing::{self, E, N, S, W};
use wego_protocol::world::{Blow, Corpse, Exit, FatalRound, Footage, Location, Report};
use wego_protocol::{Cell, Ground, KnownMap, Landmarks, PileId, Seat, Team};

use super::layout::lay_out;
use super::*;

/// Locations are named by their positions, as `0000`.
fn atlas(count: u16, exits_of: impl Fn(u16) -> Vec<(u16, Facing)>) -> Atlas {
    let location = |at| Location {
        name: format!("{at:04}"),
        hospital: (at == 0).then_some(Cell::new(5, 0)),
        exits: exits_of(at).into_iter().map(|(to, side)| Exit { to, side }).collect(),
    };
    Atlas { locations: (0..count).map(location).collect(), start: 0 }
}

/// A row of four, with a loop below it that is longer on one side.
fn loop_below_a_row() -> Atlas {
    let exits: [&[(u16, Facing)]; 6] = [
        &[(1, E)],
        &[(0, W), (2, E), (4, S)],
        &[(1, W), (3, E)],
        &[(2, W), (5, S)],
        &[(1, N), (5, E)],
        &[(4, W), (3, N)],
    ];
    atlas(6, |at| exits[usize::from(at)].to_vec())
}

fn death(round: Option<FatalRound>) -> Death {
    let (place, cell) = ("0003".to_owned(), Cell::new(1, 2));
    let corpse = Corpse { place, cell, pile: PileId(7), ms_left: 60_000 };
    let (blow, lost) = (Blow::default(), Vec::new());
    let report = Report { corpse: corpse.clone(), ms_ago: 5, away: true, blow, lost, round };
    Death { report: Some(report), corpses: vec![corpse] }
}

fn way(exits_away: Option<u32>, via: Option<&str>) -> serde_json::Value {
    json!({ "exits_away": exits_away, "via": via })
}

#[test]
fn each_place_lies_on_the_side_where_its_exit_is() {
    assert_eq!(lay_out(&loop_below_a_row()), [[0, 0], [1, 0], [2, 0], [3, 0], [1, 1], [3, 1]]);
}

#[test]
fn in_the_largest_worlds_no_two_places_share_a_spot() {
    let star = atlas(1024, |at| match at {
        0 => (1..1024).map(|to| (to, E)).collect(),
        _ => vec![(0, E)],
    });
    let islands = atlas(1024, |_| Vec::new());
    let one_way_ring = atlas(1024, |at| vec![((at + 1) % 1024, S)]);
    for world in [star, islands, one_way_ring] {
        let spots = BTreeSet::from_iter(lay_out(&world));
        assert_eq!(spots.len(), 1024);
        assert!(spots.iter().flatten().all(|at| (0..1100).contains(at)));
    }
}

#[test]
fn the_way_to_a_place_takes_the_fewest_exits_and_none_backwards() {
    let chart = Chart::new(loop_below_a_row(), "0004");
    assert_eq!(json!(chart.way_to("0004")), way(Some(0), None));
    assert_eq!(json!(chart.way_to("0003")), way(Some(2), Some("0005")));
    assert_eq!(json!(chart.way_to("gone")), way(None, None));
    let downhill = atlas(2, |at| if at == 0 { vec![(1, E)] } else { vec![] });
    assert_eq!(json!(Chart::new(downhill, "0001").way_to("0000")), way(None, None));
}

#[test]
fn an_exit_that_leads_out_of_the_atlas_is_left_out() {
    let broken = Atlas { start: 9, ..atlas(1, |_| vec![(9, E)]) };
    let described = Chart::new(broken, "0000").describe().unwrap();
    assert!(described.places[0].exits.is_empty());
}

#[test]
fn a_corpse_counts_down_and_goes_while_the_report_stays_until_it_is_dismissed() {
    let (mut deaths, told) = (Deaths::default(), Instant::now());
    let (chart, after) =
        (Chart::new(loop_below_a_row(), "0000"), |ms| told + Duration::from_millis(ms));
    deaths.take(death(None), told);
    deaths.take(Death { report: None, ..death(None) }, told);
    assert_eq!(
        json!(deaths.corpses(after(1000), &chart)),
        json!([
            { "place": "0003", "cell": [1, 2], "pile": "7", "ms_left": 59_000, "exits_away": 3, "via": "0001" }
        ])
    );
    assert!(deaths.corpses(after(60_000), &chart).is_empty());
    let report = deaths.report(after(70_000), &chart).unwrap();
    assert_eq!((report.ms_ago, report.corpse.ms_left), (70_005, 0));
    assert!(deaths.dismiss() && deaths.report(told, &chart).is_none());
}

#[test]
fn a_fatal_round_that_cannot_be_read_is_an_error() {
    let (name, cells, landmarks) = (String::new(), vec![Ground::Free], Landmarks::default());
    let map = KnownMap { name, width: 1, height: 1, charted: true, cells, landmarks };
    let (rules, footage) = (String::new(), Footage(vec![200]));
    let mut world = World::default();
    world.take_death(death(Some(FatalRound { rules, map, team: Team(7), seat: Seat(7), footage })));
    assert!(world.fatal_round().unwrap_err().to_json().contains("no_film"));
}
