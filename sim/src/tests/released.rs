//! What must stay as it was released: the written form of rules, and play outside arenas.
//! If a hash changes on purpose, raise `VERSION` with it.

use serde_json::Value;
use wego_protocol::Landmarks;

use super::generate::*;
use super::properties::bytes;
use super::*;
use crate::{Changes, Locale, Soldier, Tactics};

/// As the first release wrote them into a replay.
pub(super) const RELEASED_RULES: &str = include_str!("released-rules.json");

#[test]
fn released_rules_load_and_are_written_back_byte_for_byte() {
    let rules: Rules = serde_json::from_str(RELEASED_RULES).unwrap();
    assert_eq!(serde_json::to_string(&rules).unwrap(), RELEASED_RULES.trim_end());
    assert_eq!(
        serde_json::to_string(&crate::Catalog::default()).unwrap(),
        r#"{"weapons":{},"ammunition":{},"armor":{},"grenades":{},"medicine":{}}"#
    );
}

#[test]
fn every_released_key_is_required() {
    let whole: Value = serde_json::from_str(RELEASED_RULES).unwrap();
    let mut tables =
        ["weapons/rifle", "ammunition/rifle-rounds", "armor/vest", "grenades/grenade"].to_vec();
    tables.extend(["medicine/medkit", "weapons/rifle/modes/snap"]);
    let mut tables: Vec<String> = tables.iter().map(|item| format!("/items/{item}")).collect();
    tables.push("/ruleset".into());
    let mut tried = 0;
    while let Some(table) = tables.pop() {
        for (key, value) in whole.pointer(&table).unwrap().as_object().unwrap() {
            if value.is_object() && key != "modes" {
                tables.push(format!("{table}/{key}"));
            }
            let mut without = whole.clone();
            without.pointer_mut(&table).unwrap().as_object_mut().unwrap().remove(key);
            let error = serde_json::from_value::<Rules>(without).unwrap_err();
            assert_eq!(error.to_string(), format!("missing field `{key}`"));
            tried += 1;
        }
    }
    assert_eq!(tried, 102);
}

#[test]
fn rules_from_a_newer_server_load_without_what_is_new() {
    let mut newer: Value = serde_json::from_str(RELEASED_RULES).unwrap();
    newer["ruleset"]["future"] = serde_json::json!({ "ms": 500 });
    newer["ruleset"]["sight"]["future"] = 6.into();
    newer["items"]["future"] = serde_json::json!({ "can": { "rounds": 2 } });
    let rules: Rules = serde_json::from_value(newer).unwrap();
    assert_eq!(serde_json::to_string(&rules).unwrap(), RELEASED_RULES.trim_end());
}

#[derive(Default)]
struct Digest(u64);

impl Digest {
    fn add(&mut self, bytes: impl AsRef<[u8]>) {
        for byte in bytes.as_ref() {
            self.0 = (self.0 ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    fn add_json(&mut self, value: &impl serde::Serialize) {
        self.add(serde_json::to_vec(value).unwrap());
    }
}

/// A random location's life, with arrivals, exits and battles. `see` is shown each stretch of it.
pub(super) fn live_in_a_location(seed: u64, mut see: impl FnMut(&Round, &mut Battle)) {
    let mut random = Random::new(seed, 6);
    let mut setup = random_location(seed, Locale::travelling(Millis(random.below(900).into())));
    setup.soldiers[10].aggressive = random.one_in(4);
    let exits = setup.soldiers[..3].iter().map(|soldier| (soldier.pose.cell, "out".into()));
    let landmarks = Landmarks { city: random.one_in(4), exits: exits.collect() };
    setup.map = Arc::new((*setup.map).clone().with_landmarks(landmarks));
    let mut battle = Battle::new(&setup).unwrap();
    let mut away: Vec<Soldier> = Vec::new();
    for turn in 0..24 {
        let travelling = setup.locale != Some(Locale::BATTLE);
        let mut plans = Vec::new();
        for seat in (1..10).map(Seat) {
            let Some(knowledge) = battle.knowledge(seat).filter(|_| random.one_in(2)) else {
                continue;
            };
            let own = knowledge.squad().next().map(|seen| seen.id);
            let mut planner = random_planner(knowledge, seed * 100 + turn);
            own.map(|own| planner.push(own, Order::Exit));
            plans.push((seat, planner.plan()));
        }
        let mut round = if travelling {
            for (seat, plan) in &plans {
                for queue in &plan.queues {
                    battle.command(*seat, queue.soldier, &queue.orders, &mut 100_000).ok();
                }
            }
            battle.pass(battle.clock() + Millis(random.below(700).into()), &Changes::default())
        } else {
            play(&mut battle, &plans)
        };
        see(&round, &mut battle);
        away.append(&mut round.departed);
        if battle.is_alarmed() || round.outcome.is_some() {
            let next = if travelling { Locale::BATTLE } else { Locale::travelling(Millis(600)) };
            setup.locale = Some(next);
            setup = battle.snapshot().into_setup(&setup);
            battle = Battle::new(&setup).unwrap();
        } else if random.one_in(3) {
            let present: Vec<_> = battle.soldiers().iter().map(|soldier| soldier.id).collect();
            let piles: Vec<_> = battle.containers().iter().map(|pile| pile.id).collect();
            let changes = Changes {
                arrivals: Vec::from_iter(away.pop().map(|back| Soldier { health: 60, ..back })),
                leavers: Vec::from_iter(random.pick(&present)),
                pardoned: Vec::from_iter(random.pick(&present)),
                destroyed: Vec::from_iter(random.pick(&piles).filter(|_| random.one_in(2))),
                ..Changes::default()
            };
            let mut round = battle.pass(battle.clock(), &changes);
            see(&round, &mut battle);
            away.append(&mut round.departed);
        }
    }
}

#[test]
fn locations_play_and_are_stored_as_released() {
    let mut digest = Digest::default();
    for seed in 0..96 {
        live_in_a_location(seed, |round, battle| {
            digest.add(bytes(round));
            digest.add_json(&(&round.departed, battle.is_busy(), battle.snapshot()));
        });
    }
    assert_eq!((crate::VERSION, digest.0), (1, 13_110_322_870_850_979_970));
}

#[test]
fn forecasts_and_roaming_are_as_released() {
    let mut digest = Digest::default();
    for seed in 0..96 {
        let mut battle = Battle::new(&random_setup(seed)).unwrap();
        for round in 0..4 {
            let plans = SEATS.map(|seat| {
                let knowledge = Arc::new(battle.knowledge(seat).unwrap());
                let planner = random_planner((*knowledge).clone(), seed + round);
                for soldier in knowledge.squad() {
                    digest.add(format!("{:?}", planner.forecast(soldier.id)));
                }
                digest.add_json(&Tactics::new(Seed::from(seed + round)).roam(knowledge));
                (seat, planner.plan())
            });
            play(&mut battle, &plans);
        }
    }
    assert_eq!((crate::VERSION, digest.0), (1, 17_451_255_209_981_756_738));
}

/// Replays hold plans, so tactics may change. Reports of `balance` then do too.
#[test]
fn tactics_make_the_same_plans_everywhere() {
    let mut digest = Digest::default();
    for seed in 0..96 {
        let mut battle = Battle::new(&random_setup(seed)).unwrap();
        let mut commanders = SEATS.map(|seat| (seat, Tactics::new(Seed::from(seed))));
        for _ in 0..4 {
            let plans = commanders.each_mut().map(|(seat, tactics)| {
                (*seat, tactics.plan(Arc::new(battle.knowledge(*seat).unwrap())))
            });
            digest.add_json(&plans);
            play(&mut battle, &plans);
        }
    }
    assert_eq!(digest.0, 9_855_419_362_429_404_348);
}
