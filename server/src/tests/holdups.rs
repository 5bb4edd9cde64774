//! Nobody can hold others up by being absent, idle or hard to tell apart.

use serde_json::json;
use wego_client::{Notice, Request};
use wego_content::replay::{Replay, verify};
use wego_protocol::{BattleId, Ending, Farewell, Outcome, Reason, Team};

use super::stage::Stage;
use crate::store::Records;

fn names(stage: &Stage, client: usize) -> Vec<(u32, &str)> {
    stage.battle(client).briefing().players.iter().map(|it| (it.team.0, &*it.name)).collect()
}

fn outcomes(stage: &mut Stage, client: usize) -> Vec<Outcome> {
    stage.heard(
        client,
        |it| if let Notice::Ended { outcome, .. } = it { Some(outcome) } else { None },
    )
}

fn stored_endings(stage: &mut Stage) -> Vec<String> {
    for replay in &stage.replays {
        verify(&mut Replay::read("replay", &replay[..]).unwrap()).unwrap();
    }
    stage.store.results(0, 100).unwrap().into_iter().map(|result| result.ending).collect()
}

fn quit(stage: &mut Stage, client: usize) {
    stage.clients[client].player.close();
    stage.run(200);
}

fn private_room(stage: &mut Stage, owner: usize, mode: &str) -> Request {
    Request::JoinRoom { code: stage.open_room(owner, mode), squad: String::new(), team: None }
}

/// Ann is connected, and Bob is not. Returns their accounts.
fn ann_and_absent_bob(stage: &mut Stage) -> Vec<String> {
    let account =
        |it| if let Notice::Connected { account, .. } = it { Some(account) } else { None };
    let clients = ["ann", "bob"].map(|name| stage.join(name));
    let accounts = clients.iter().flat_map(|client| stage.heard(*client, account)).collect();
    quit(stage, 1);
    accounts
}

fn arrange(stage: &mut Stage, id: u64, accounts: &[String]) -> bool {
    let players: Vec<_> = accounts.iter().map(|account| json!({ "account": account })).collect();
    let order = serde_json::from_value(json!({ "mode": "duel", "players": players })).unwrap();
    let is_made = stage.hub.arrange(stage.now, (BattleId(id), String::new()), &order).is_ok();
    stage.run(200);
    is_made
}

#[test]
fn an_arranged_match_waits_for_a_player_who_is_yet_to_come_also_across_a_restart() {
    let mut stage = Stage::new(&[]);
    let accounts = ann_and_absent_bob(&mut stage);
    assert!(arrange(&mut stage, 1, &accounts));
    stage.ready(0, true);
    stage.run(100_000);
    stage.crash(1000);
    stage.run(100_000);
    assert_eq!(stage.battle(0).round(), 1);

    let bob = stage.join("bob");
    let left_ms = stage.battle(bob).phase().unwrap().1 - stage.now;
    assert!((29_000..=30_000).contains(&left_ms), "{left_ms}");
    stage.ready(bob, true);
    assert_eq!(stage.battle(0).round(), 2);
}

#[test]
fn a_no_show_is_an_ending_of_its_own() {
    let mut stage = Stage::new(&[]);
    let accounts = ann_and_absent_bob(&mut stage);
    assert!(arrange(&mut stage, 1, &accounts));
    stage.run(121_000);
    assert_eq!(
        outcomes(&mut stage, 0),
        [Outcome { ending: Ending::NO_SHOW, winner: Some(Team(1)) }]
    );
    quit(&mut stage, 0);
    assert!(arrange(&mut stage, 2, &accounts));
    stage.run(121_000);
    assert_eq!(stored_endings(&mut stage), ["no_show", "no_show"]);
    assert_eq!(stage.store.result(BattleId(2)).unwrap().unwrap().winner, None);
}

#[test]
fn a_finished_match_whose_end_he_has_not_seen_does_not_block_his_next() {
    let mut stage = Stage::new(&[]);
    let accounts = ann_and_absent_bob(&mut stage);
    let bob = stage.join("bob");
    assert!(arrange(&mut stage, 1, &accounts));
    quit(&mut stage, bob);
    assert!(!arrange(&mut stage, 2, &accounts[1..]));
    stage.ask(0, Request::Resign);
    assert!(arrange(&mut stage, 2, &accounts));
    let bob = stage.join("bob");
    assert_eq!((stage.battle(bob).briefing().battle, stage.closed_rooms), (BattleId(2), 1));
}

#[test]
fn a_battle_that_no_person_sits_in_ends_unplayed() {
    let mut stage = Stage::new(&[]);
    let ann = stage.join("ann");
    private_room(&mut stage, ann, "melee");
    stage.ask(ann, Request::StartRoom);
    stage.ask(ann, Request::Leave);
    assert_eq!((stored_endings(&mut stage), stage.closed_rooms), (vec!["abandoned".into()], 1));
    assert_eq!(verify(&mut Replay::read("it", &stage.replays[0][..]).unwrap()).unwrap().0, 0);
}

#[test]
fn starts_are_limited_for_each_account_over_all_its_sessions() {
    let mut stage = Stage::new(&["limits.starts={per_second=1,burst=3}"]);
    stage.network.weather.delay_ms = 1;
    let mut started = 0;
    for _ in 0..10 {
        let ann = stage.join("ann");
        stage.clients[ann].player.send(Request::quick_match("practice")).unwrap();
        stage.run(20);
        match stage.clients[ann].player.send(Request::Leave) {
            Ok(()) => started += 1,
            Err(_) => assert_eq!(stage.refusals(ann), [Reason::TOO_FAST]),
        }
        stage.run(20);
    }
    assert_eq!(started, 3 + 2);
}

#[test]
fn whoever_lets_the_timer_run_out_twice_with_no_plan_is_not_waited_for_until_he_acts() {
    let mut stage = Stage::duel(&[]);
    let waits = |stage: &mut Stage| {
        let round = stage.battle(0).round();
        stage.ready(0, true);
        let waits = stage.battle(0).round() == round;
        stage.run(if waits { 30_000 } else { 0 });
        waits
    };
    assert_eq!([(); 4].map(|()| waits(&mut stage)), [true, true, false, false]);
    stage.ready(1, false);
    assert!(waits(&mut stage));
}

#[test]
fn a_private_room_passes_to_someone_who_is_there_when_its_owner_quits() {
    let mut stage = Stage::new(&[]);
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    let join = private_room(&mut stage, ann, "doubles");
    stage.ask(bob, join);
    quit(&mut stage, ann);
    stage.ask(bob, Request::StartRoom);
    let people = stage.battle(bob).briefing().players.iter().filter(|it| !it.computer);
    assert_eq!(people.count(), 1);
}

#[test]
fn a_friend_who_joins_the_room_of_an_absent_owner_waits_for_him_or_for_another() {
    for (third, expected) in [("ann", [(1, "ann"), (2, "bob")]), ("cal", [(1, "cal"), (2, "bob")])]
    {
        let mut stage = Stage::new(&[]);
        let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
        let join = private_room(&mut stage, ann, "duel");
        quit(&mut stage, ann);
        stage.ask(bob, join.clone());
        assert!(stage.clients[bob].player.battle().is_none());
        let client = stage.join(third);
        stage.clients[client].player.send(join).ok();
        stage.run(200);
        assert_eq!(names(&stage, bob), expected);
    }
}

#[test]
fn computers_that_can_fill_a_team_do_so_and_people_play_together() {
    let folder = tempfile::tempdir().unwrap();
    let modes = include_str!("../../../config/modes.toml");
    let modes = modes.replace("[modes.doubles]", "[modes.doubles]\ncomputers = 2");
    std::fs::write(folder.path().join("modes.toml"), modes).unwrap();
    let mut stage = Stage::with(super::config(Some(folder.path()), &[]), 1);
    for name in ["ann", "bob"] {
        let client = stage.join(name);
        stage.ask(client, Request::quick_match("doubles"));
    }
    assert_eq!(names(&stage, 0), [(1, "ann"), (2, "Computer"), (1, "bob"), (2, "Computer")]);
}

#[test]
fn a_name_that_shows_as_nothing_is_refused() {
    let mut stage = Stage::new(&[]);
    for name in ["\u{200b}", "\u{3164}", " \u{2800}\u{fe0f} \u{e0020}"] {
        let client = stage.join(name);
        assert_eq!(stage.farewells(client), [Farewell::BAD_LOGIN], "{name:?}");
    }
}

#[test]
fn players_whose_names_look_alike_are_told_apart_in_the_roster_and_in_chat() {
    let long = "A".repeat(32);
    let cyrillic = "\u{410}nn";
    for pair in [
        ["Ann", "Ann"],
        ["Ann", "ANN"],
        ["Ann", "A\u{200b}nn"],
        ["Ann", cyrillic],
        ["Ali", "AIi"],
        ["Zo\u{eb}", "ZOE\u{308}"],
        ["\u{d55c}", "\u{1112}\u{1161}\u{11ab}"],
        [&long, &long],
    ] {
        let mut stage = Stage::new(&[]);
        for (name, secret) in pair.into_iter().zip([[1; 32], [2; 32]]) {
            let client = stage.start(wego_client::Identity::guest(name, secret));
            stage.ask(client, Request::EnterWorld);
            stage.run(500);
        }
        (0..2).for_each(|it| stage.ask(it, Request::Chat { team_only: false, text: "hi".into() }));
        let said =
            stage.heard(0, |it| if let Notice::Said { name, .. } = it { Some(name) } else { None });
        let (shown, number) = said[1].split_once('#').unwrap();
        assert!(said[0] == pair[0] && pair[1].starts_with(shown) && number.len() == 4, "{said:?}");
        assert!(said[1].chars().count() <= 32);
    }
    let mut stage = Stage::new(&[]);
    let impostor = stage.join("computer");
    stage.ask(impostor, Request::quick_match("practice"));
    assert!(names(&stage, impostor)[0].1.starts_with("computer#"));
}
