//! An arena that is packed, or stored as its progress, plays on as if it had not been.

use super::generate::*;
use super::*;
use crate::{BadProgress, Snapshot};

fn views(battle: &Battle) -> Vec<Option<wego_protocol::View>> {
    (0..10).map(|team| battle.copy_of_view(Team(team))).collect()
}

fn seats(battle: &Battle) -> (bool, Vec<(Option<Team>, bool)>) {
    let each = (0..10).map(Seat).map(|seat| (battle.team(seat), battle.is_fighting(seat)));
    (battle.is_conceded(), each.collect())
}

#[test]
fn a_packed_arena_checks_plans_without_unpacking_and_plays_the_same() {
    for_all_games(192, |seed| {
        let setup = random_setup(seed);
        let [mut plain, mut packed] = [(); 2].map(|()| Battle::new(&setup).unwrap());
        for turn in 0..4 {
            packed.pack();
            if turn == seed % 8 {
                plain.resign(setup.soldiers[0].seat);
                packed.resign(setup.soldiers[0].seat);
            }
            let plans = random_plans(&plain, seed);
            let checked = checked(&packed, &plans);
            assert_eq!(seats(&packed), seats(&plain));
            assert!(packed.is_packed());
            if seed % 2 == 0 {
                assert!(views(&packed) == views(&plain));
                packed.pack();
            }
            assert!(packed.resolve(checked) == play(&mut plain, &plans));
        }
    });
}

#[test]
fn an_arena_goes_on_from_its_progress_and_its_setup() {
    for_all_games(192, |seed| {
        let setup = random_setup(seed);
        let [mut plain, mut stored] = [(); 2].map(|()| Battle::new(&setup).unwrap());
        for turn in 0..4 {
            if turn == seed % 8 {
                plain.resign(setup.soldiers[0].seat);
                stored.resign(setup.soldiers[0].seat);
            }
            let snapshot = Snapshot::from_progress(&setup, &stored.progress().unwrap()).unwrap();
            stored = Battle::restore(&setup, snapshot);
            assert_eq!(stored.soldiers(), plain.soldiers());
            assert_eq!(stored.containers(), plain.containers());
            assert!(views(&stored) == views(&plain));
            let plans = random_plans(&plain, seed);
            assert!(play(&mut stored, &plans) == play(&mut plain, &plans));
        }
    });
}

#[test]
fn a_location_is_not_packed_and_has_no_progress() {
    let mut battle = Battle::new(&random_location(1, crate::Locale::BATTLE)).unwrap();
    battle.pack();
    assert!(!battle.is_packed() && battle.progress().is_none());
}

/// Ann shoots Bob dead with a third looking on.
fn skirmish() -> (Setup, Battle) {
    let mut setup = setup(&rules(|_| {}), &["......", "......"], 1);
    enlist(&mut setup, SoldierId(1), 1, (0, 0), Facing::E);
    enlist(&mut setup, SoldierId(2), 2, (2, 0), Facing::W).health = 1;
    enlist(&mut setup, SoldierId(3), 2, (5, 1), Facing::W);
    let mut battle = Battle::new(&setup).unwrap();
    let shot = Order::Shoot { target: SoldierId(2), mode: wego_protocol::FireMode::Burst };
    play(&mut battle, &[(Seat(1), single(SoldierId(1), shot))]);
    (setup, battle)
}

#[test]
fn progress_of_version_1_stays_readable() {
    const STORED: &str = "0104020104000000030204c0020a0440040002006400640a000000000814cc000004045205020009780c78008f0100009001000001040202000000010102040300020c78009001000002040102010104010108020202020000440002000000000000010104020202020202000003030000";
    let (setup, mut battle) = skirmish();
    assert_eq!(battle.containers().len(), 1);
    assert_eq!(hex::encode(battle.progress().unwrap()), STORED);
    let snapshot = Snapshot::from_progress(&setup, &hex::decode(STORED).unwrap()).unwrap();
    let mut restored = Battle::restore(&setup, snapshot);
    assert_eq!((restored.round(), restored.soldiers()), (2, battle.soldiers()));
    assert!(views(&restored) == views(&battle));
}

#[test]
fn progress_that_is_cut_short_later_or_another_battles_is_refused() {
    let (mut setup, mut battle) = skirmish();
    let bytes = battle.progress().unwrap();
    let error = |setup: &Setup, bytes: &[u8]| Snapshot::from_progress(setup, bytes).unwrap_err();
    assert!((0..bytes.len()).all(|length| error(&setup, &bytes[..length]) == BadProgress::Unfit));
    assert_eq!(error(&setup, &[&[3], &bytes[1..]].concat()), BadProgress::Version(3));
    setup.soldiers.pop();
    assert_eq!(error(&setup, &bytes), BadProgress::Unfit);
}
