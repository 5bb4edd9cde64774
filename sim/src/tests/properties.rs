//! What holds in every battle, under every mix of settings.

use std::collections::{BTreeMap, BTreeSet};

use wego_protocol::{ItemId, Presence, ServerMessage, ServerTime};

use super::generate::*;
use super::*;
use crate::systems::timeline;
use crate::{Happening, Tactics};

/// Plays three random rounds, and shows each to `check` with the battle after it.
fn each_round(seed: u64, mut check: impl FnMut(&Round, &mut Battle)) {
    let mut battle = Battle::new(&random_setup(seed)).unwrap();
    for _ in 0..3 {
        let plans = random_plans(&battle, seed);
        let round = play(&mut battle, &plans);
        check(&round, &mut battle);
    }
}

pub(super) fn wire_bytes(dispatch: &crate::Dispatch) -> Vec<u8> {
    let (story, update) = (dispatch.story.clone(), dispatch.update.clone());
    ServerMessage::RoundPlayed { round: 1, serial: 1, locked: ServerTime(0), story, update }
        .encode()
}

pub(super) fn bytes(round: &Round) -> Vec<u8> {
    serde_json::to_vec(&round.facts)
        .unwrap()
        .into_iter()
        .chain(round.dispatches.iter().flat_map(wire_bytes))
        .collect()
}

#[test]
fn a_cell_never_holds_two_soldiers_and_nobody_is_in_an_obstacle() {
    for_all_games(384, |seed| {
        let setup = random_setup(seed);
        let mut terrain = setup.map.terrain().clone();
        let mut cells: BTreeMap<_, _> =
            setup.soldiers.iter().map(|soldier| (soldier.id, soldier.pose.cell)).collect();
        each_round(seed, |round, _| {
            for moment in round.facts.chunk_by(|a, b| a.ms == b.ms) {
                for fact in moment {
                    if let Happening::Step { cell, facing, .. } = fact.what {
                        let from = cells.insert(fact.soldier.unwrap(), cell).unwrap();
                        assert_eq!(terrain.grid().neighbour(from, facing), Some(cell));
                        assert!(terrain.is_free(cell));
                        // A door beside a diagonal step may close while it is under way.
                        assert!(terrain.has_doors() || terrain.step(from, facing).is_some());
                    } else if let Happening::Deployed { pose } = fact.what {
                        cells.insert(fact.soldier.unwrap(), pose.cell);
                    } else if let Happening::TerrainChanged { fixture } = &fact.what {
                        terrain.set_fixture(fixture);
                    }
                }
                assert!(cells.values().all(|cell| terrain.is_free(*cell)));
                assert_eq!(
                    cells.values().collect::<BTreeSet<_>>().len(),
                    cells.len(),
                    "at {} ms",
                    moment[0].ms
                );
                cells.retain(|id, _| {
                    !moment
                        .iter()
                        .any(|fact| fact.soldier == Some(*id) && fact.what == Happening::Died)
                });
            }
        });
    });
}

#[test]
fn the_order_of_plans_queues_and_soldiers_changes_no_byte() {
    for_all_games(192, |seed| {
        let mut setup = random_setup(seed);
        let mut first = Battle::new(&setup).unwrap();
        setup.soldiers.reverse();
        setup.containers.reverse();
        let mut second = Battle::new(&setup).unwrap();
        for turn in 1..=3 {
            let mut plans = random_plans(&first, seed);
            let expected = play(&mut first, &plans);
            plans.rotate_left(turn);
            plans.iter_mut().for_each(|(_, plan)| plan.queues.reverse());
            assert!(bytes(&play(&mut second, &plans)) == bytes(&expected));
        }
    });
}

#[test]
fn jumping_equals_stepping_each_millisecond() {
    for_all_games(96, |seed| {
        let [mut jumping, mut stepping] = [0, 1].map(|_| Battle::new(&random_setup(seed)).unwrap());
        for _ in 0..2 {
            let plans = random_plans(&jumping, seed);
            let each_millisecond = |field: &mut _, dice| {
                (0..=5000).for_each(|ms| timeline::advance(field, dice, Millis(ms)))
            };
            let stepped = stepping.resolve_with(checked(&stepping, &plans), each_millisecond);
            let jumped = play(&mut jumping, &plans);
            assert_same(&jumped.facts, &stepped.facts);
            assert!(jumped == stepped);
        }
    });
}

#[test]
fn every_item_is_in_exactly_one_place_or_was_used_up() {
    let all = |battle: &mut Battle| {
        let carried = battle
            .soldiers()
            .into_iter()
            .flat_map(|soldier| soldier.items)
            .map(|(_, item)| item.id);
        carried
            .chain(battle.containers().iter().flat_map(|pile| &pile.items).map(|item| item.id))
            .collect::<Vec<ItemId>>()
    };
    for_all_games(384, |seed| {
        let (mut issued, mut spent) =
            (all(&mut Battle::new(&random_setup(seed)).unwrap()), Vec::new());
        issued.sort();
        each_round(seed, |round, battle| {
            spent.extend(round.facts.iter().filter_map(|fact| match fact.what {
                Happening::Spent { id, .. } => Some(id),
                _ => None,
            }));
            let mut found = [all(battle), spent.clone()].concat();
            found.sort();
            assert_eq!(found, issued);
        });
    });
}

#[test]
fn a_client_stays_in_step_and_sees_exactly_whom_its_side_can() {
    for_all_games(384, |seed| {
        let start = Battle::new(&random_setup(seed)).unwrap();
        let mut clients = SEATS.map(|seat| start.knowledge(seat).unwrap());
        each_round(seed, |round, battle| {
            let living: Vec<_> =
                battle.soldiers().into_iter().filter(|soldier| soldier.health > 0).collect();
            for client in &mut clients {
                let dispatch = round
                    .dispatches
                    .iter()
                    .find(|dispatch| dispatch.team == client.team())
                    .unwrap();
                let Ok(ServerMessage::RoundPlayed { story, update, .. }) =
                    ServerMessage::decode(&wire_bytes(dispatch))
                else {
                    panic!()
                };
                assert_eq!(client.apply(&story, &update), Ok(()));
                assert_eq!(client.terrain(), battle.knowledge(client.seat()).unwrap().terrain());
                for soldier in &living {
                    let mut eyes = living.iter().filter(|eye| eye.team == client.team());
                    let visible = eyes.any(|eye| {
                        let (rules, class) = (battle.rules(), eye.class.as_ref());
                        let range = crate::Abilities::new(rules, eye.stats, class).sight;
                        rules.sees_within(range, battle.terrain(), eye.pose, soldier.pose)
                    });
                    let shown = client
                        .view()
                        .soldier(soldier.id)
                        .filter(|seen| seen.presence == Presence::InSight);
                    assert_eq!(shown.map(|seen| seen.pose), visible.then_some(soldier.pose));
                }
            }
        });
    });
}

#[test]
fn a_client_notices_a_missing_event_and_a_wrong_view() {
    let mut setup = setup(&rules(|_| {}), &["...."], 0);
    enlist(&mut setup, ANN, 1, (0, 0), Facing::E);
    let mut battle = Battle::new(&setup).unwrap();
    let client = battle.knowledge(Seat(1)).unwrap();
    let turned = play(&mut battle, &[(Seat(1), single(ANN, Order::Turn { facing: Facing::S }))])
        .dispatches
        .remove(0);
    let quiet = play(&mut battle, &[]).dispatches.remove(0);
    assert_eq!(
        client.clone().apply(&quiet.story, &turned.update),
        Err(crate::OutOfStep::Events(ANN))
    );
    assert_eq!(client.clone().apply(&quiet.story, &quiet.update), Err(crate::OutOfStep::View));
}

#[test]
fn random_battles_reach_every_kind_of_event_and_deed() {
    let mut seen = BTreeSet::new();
    let mut note = |round: &Round| {
        let lines = round.facts.iter().map(|fact| serde_json::to_value(fact).unwrap());
        seen.extend(lines.map(|line| line.get("deed").unwrap_or(&line["event"]).to_string()));
    };
    let seeds = (0..192).chain((0..96).map(|seed| super::changing::FIRST_SEED + seed));
    seeds.for_each(|seed| each_round(seed, |round, _| note(round)));
    // The golden digest pins those plans, so later orders have plans of their own.
    (0..32).for_each(|seed| note(&super::gear::rummaging_round(seed)));
    assert_eq!(seen.len(), 27 + wego_protocol::Deed::ALL.len(), "{seen:?}");
}

/// If this changes on purpose, raise `VERSION` with it.
#[test]
fn the_same_start_seed_and_plans_give_the_same_bytes_everywhere() {
    let digest = || {
        let mut hash = 0_u64;
        for seed in 0..96 {
            each_round(seed, |round, _| {
                hash = bytes(round).iter().fold(hash, |hash, byte| {
                    (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)
                })
            });
        }
        hash
    };
    let threads = [0, 1].map(|_| std::thread::spawn(digest));
    assert_eq!(
        (crate::VERSION, threads.map(|thread| thread.join().unwrap())),
        (1, [13_256_305_801_324_498_506; 2])
    );
}

#[test]
fn tactics_make_only_plans_that_are_accepted_and_win_battles() {
    let decided = std::cell::Cell::new(0);
    for_seeds(96, |seed| {
        let mut battle = Battle::new(&random_setup(seed)).unwrap();
        let mut commanders =
            SEATS.map(|seat| (seat, Tactics::new(Seed::from(seed + u64::from(seat.0)))));
        while battle.outcome().is_none() {
            let plans = commanders.each_mut().map(|(seat, tactics)| {
                (*seat, tactics.plan(Arc::new(battle.knowledge(*seat).unwrap())))
            });
            play(&mut battle, &plans);
        }
        decided.set(
            decided.get()
                + u32::from(battle.outcome().unwrap().ending == wego_protocol::Ending::LAST_TEAM),
        );
    });
    assert!(decided.get() > 60, "only {} of 96 battles were fought out", decided.get());
}
