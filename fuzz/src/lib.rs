//! What several targets start from.

use std::sync::Arc;

use wego_protocol::net::Limits;
use wego_protocol::{Cell, Ground, Pose, Seat, SoldierId, Team};
use wego_sim::{Grid, Map, Recruit, Rules, Seed, Setup, Terrain};

pub fn limits() -> Limits {
    let defaults: toml::Table = include_str!("../../config/server.toml").parse().unwrap();
    defaults["net"].clone().try_into().unwrap()
}

/// Four soldiers whose ids, like their items', are small enough to be guessed.
pub fn setup() -> Setup {
    let ruleset = toml::from_str(include_str!("../../config/rulesets/timeline.toml")).unwrap();
    let rules =
        Rules::new(ruleset, toml::from_str(include_str!("../../config/items.toml")).unwrap())
            .unwrap();
    let items = ["rifle", "pistol", "rifle-rounds", "grenade", "medkit"]
        .map(|name| rules.kind(name).unwrap());
    let terrain = Terrain::new(Grid::Square, 6, 6, vec![Ground::Free; 36]).unwrap();
    let mut setup =
        Setup::new(Arc::new(rules), Arc::new(Map::new("", terrain, true, &[])), Seed::from(0));
    for number in 0..4 {
        let pose = Pose { cell: Cell::new(number as u16, 0), ..Pose::default() };
        let mut recruit =
            Recruit::new(SoldierId(number), "x", (Team(number / 3), Seat(number / 3)), pose);
        recruit.items = items.into();
        for (index, (_, item)) in (0..).zip(&mut setup.enlist(recruit).items) {
            item.id.0 = u64::from(number) * 5 + index;
        }
    }
    setup
}
