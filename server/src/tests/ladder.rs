//! Results, ratings, and queues that go by them.

use serde_json::json;
use wego_client::{Notice, Request};
use wego_content::replay::{Entry, Replay};
use wego_protocol::ladder::{Fate, Leaderboard, PastBattle};
use wego_protocol::{BattleId, Ending, Reason};
use wego_sim::Happening;

use super::stage::{Stage, TODAY, config, host_of_modes};
use crate::store::shared::history::Details;
use crate::store::{Archive, Records};

const RATED: &str = "rated = true\nrating_window = 50\nwiden_ms = 5000";
const DOUBLES: &str =
    "rated = true\nplayers_per_team = 2\nmaps = ['crossing']\nsquads = ['fireteam']";
const SECRET: &str = "0123456789abcdef0123456789abcdef";

fn stage(settings: &[&str]) -> Stage {
    let keys = format!("auth.keys=[{{ id = 'a', algorithm = 'HS256', secret = '{SECRET}' }}]");
    Stage::of_modes(
        &[("duel", RATED), ("doubles", DOUBLES), ("plain", "")],
        &[settings, &[&keys]].concat(),
    )
}

fn join_rated(stage: &mut Stage, name: &str, rating: serde_json::Value) -> usize {
    let claims = json!({ "sub": name, "aud": "wego", "exp": TODAY + 60, "rating": rating });
    let key = jsonwebtoken::EncodingKey::from_secret(SECRET.as_bytes());
    let mut identity = Stage::guest(name);
    identity.ticket = jsonwebtoken::encode(&Default::default(), &claims, &key).ok();
    let client = stage.start(identity);
    stage.run(200);
    client
}

fn queue(stage: &mut Stage, clients: &[usize], mode: &str) {
    clients.iter().for_each(|client| stage.ask(*client, Request::quick_match(mode)));
}

fn details(stage: &mut Stage, battle: BattleId) -> Details {
    stage.store.result(battle).unwrap().unwrap().details.unwrap()
}

fn history(stage: &mut Stage, client: usize, before: Option<BattleId>) -> Vec<PastBattle> {
    stage.ask(client, Request::ListHistory { before });
    stage.heard(client, |it| if let Notice::History(all) = it { Some(all) } else { None }).remove(0)
}

fn board(stage: &mut Stage, client: usize) -> Leaderboard {
    stage.ask(client, Request::ListRanks { mode: "DUEL".into(), skip: 0 });
    stage
        .heard(client, |it| if let Notice::Ranks(board) = it { Some(board) } else { None })
        .remove(0)
}

fn opponent(stage: &Stage, client: usize) -> Option<String> {
    let briefing = stage.clients[client].player.battle()?.briefing();
    briefing.players.iter().find(|it| it.seat != briefing.seat).map(|it| it.name.clone())
}

#[test]
fn a_result_has_the_kills_and_damage_of_the_replay_though_the_server_crashed() {
    let mut stage = stage(&[]);
    let clients = ["ann", "bob"].map(|name| stage.join(name));
    queue(&mut stage, &clients, "duel");
    let (battle, mut rounds) = (stage.battle(0).briefing().battle, 0);
    while stage.clients[0].player.battle().is_some() {
        stage.fight_round(&clients);
        rounds += 1;
        stage.crash(100);
        stage.run(20_000);
    }

    let bytes = stage.replays[0].clone();
    let (mut replay, mut expected) = (Replay::read("", &bytes[..]).unwrap(), [(0, 0); 2]);
    let soldiers = replay.header.setup.soldiers.clone();
    let seat_of = |id| soldiers.iter().find(|it| Some(it.id) == id).unwrap().seat.0 as usize;
    let mut alive: Vec<_> = soldiers.iter().map(|it| Some(it.id)).collect();
    while let Entry::Round(round) = replay.next_entry().unwrap() {
        for fact in round.events {
            if let Happening::Struck { by, damage, health, .. } = fact.what
                && alive.contains(&fact.soldier)
            {
                alive.retain(|id| *id != fact.soldier || health > 0);
                if seat_of(Some(by)) != seat_of(fact.soldier) {
                    expected[seat_of(Some(by))].0 += u32::from(health == 0);
                    expected[seat_of(Some(by))].1 += u32::from(damage);
                }
            }
        }
    }
    let details = details(&mut stage, battle);
    assert_eq!(Vec::from_iter(details.seats.iter().map(|it| (it.kills, it.damage))), expected);
    assert!(expected.iter().any(|(kills, _)| *kills > 0));
    assert_eq!((&*details.map, details.rounds, details.rated), ("yard", rounds, true));
    assert_eq!(details.seats.iter().map(|it| it.survivors as usize).sum::<usize>(), alive.len());
    assert_eq!(stage.count("ratings WHERE battles = 1"), 2);
}

#[test]
fn ratings_follow_results_and_each_sees_his_own_history_and_replays() {
    let folder = tempfile::tempdir().unwrap();
    let mut stage = stage(&[&format!("data_dir='{}'", folder.path().display())]);
    let [ann, bob, cal] = ["ann", "bob", "cal"].map(|name| stage.join(name));
    for mode in ["duel", "plain", "duel"] {
        queue(&mut stage, &[ann, bob], mode);
        while stage.clients[ann].player.battle().is_none() {
            stage.run(1000);
        }
        stage.ask(bob, Request::Resign);
    }
    let past = history(&mut stage, bob, None);
    let his = |battle: &PastBattle| battle.seats[battle.seat.unwrap().0 as usize].clone();
    let (last, first) = (his(&past[0]).rating.unwrap(), his(&past[2]).rating.unwrap());
    assert!(first.0 == 1500 && first.1 < 1500 && last.0 == first.1 && last.1 < last.0);
    assert_eq!((his(&past[1]).rating, his(&past[1]).fate), (None, Fate::RESIGNED));
    assert_eq!(history(&mut stage, bob, Some(past[0].battle)), past[1..]);
    assert!(history(&mut stage, cal, None).is_empty());

    let Leaderboard { ranks, own, .. } = board(&mut stage, bob);
    let rows = Vec::from_iter(
        ranks.iter().map(|it| (it.place, &*it.name, it.rating, it.battles, it.wins)),
    );
    assert_eq!(rows, [(Some(1), "ann", 3000 - last.1, 2, 2), (Some(2), "bob", last.1, 2, 0)]);
    assert_eq!((own.as_ref(), board(&mut stage, cal).own), (ranks.last(), None));

    let mut archive =
        Archive::open(&folder.path().join("replays"), stage.config.settings.replays).unwrap();
    archive.save(past[2].battle, &stage.replays[0]).unwrap();
    for (client, battle) in [(cal, 2), (bob, 1), (ann, 2)] {
        stage.ask(client, Request::FetchReplay(past[battle].battle));
    }
    assert_eq!(
        [stage.refusals(cal), stage.refusals(bob)],
        [[Reason::UNKNOWN_BATTLE], [Reason::NO_REPLAY]]
    );
    let fetched = stage.heard(ann, |it| {
        if let Notice::KeptReplay { replay, .. } = it { Some(replay) } else { None }
    });
    assert_eq!(fetched, [stage.replays[0].to_vec()]);
}

#[test]
fn the_nearest_rating_is_paired_and_a_far_one_once_the_window_has_widened() {
    let mut stage = stage(&[]);
    let ratings = [json!(1000), json!({ "duel": 2000.4, "doubles": 1 }), json!(1040), json!(1700)];
    let clients: Vec<usize> = ratings
        .into_iter()
        .enumerate()
        .map(|(it, rating)| join_rated(&mut stage, &format!("p{it}"), rating))
        .collect();
    queue(&mut stage, &clients, "duel");
    let opponents = |stage: &Stage| {
        Vec::from_iter([0, 1].map(|client| opponent(stage, client).unwrap_or_default()))
    };
    assert_eq!(opponents(&stage), ["p2", ""]);
    // 300 apart takes five times the first window again.
    stage.run(23_000);
    assert_eq!(opponents(&stage)[1], "");
    stage.run(3000);
    assert_eq!(opponents(&stage)[1], "p3");
}

/// In a private room for doubles.
fn gather(stage: &mut Stage, owner: usize, friends: &[usize]) {
    let code = stage.open_room(owner, "doubles");
    for friend in friends {
        stage.ask(
            *friend,
            Request::JoinRoom { code: code.clone(), squad: String::new(), team: None },
        );
    }
}

#[test]
fn a_party_stays_on_one_team_through_a_restart_and_the_rest_are_balanced() {
    let mut stage = stage(&[]);
    let [ann, bob, cal, dan] = ["ann", "bob", "cal", "dan"].map(|name| stage.join(name));
    gather(&mut stage, ann, &[bob, cal]);
    stage.ask(ann, Request::QueueParty);
    assert_eq!(stage.refusals(ann), [Reason::TEAM_FULL]);
    stage.ask(cal, Request::Cancel);
    stage.ask(ann, Request::QueueParty);
    stage.crash(1000);
    stage.run(20_000);
    queue(&mut stage, &[cal, dan], "doubles");
    let teams =
        |stage: &Stage, clients: [usize; 4]| clients.map(|it| stage.battle(it).briefing().team.0);
    assert_eq!(teams(&stage, [ann, bob, cal, dan]), [1, 1, 2, 2]);

    let strangers =
        [1540, 1530, 1520, 1500].map(|it| join_rated(&mut stage, &format!("r{it}"), json!(it)));
    queue(&mut stage, &strangers, "doubles");
    assert_eq!(teams(&stage, strangers), [1, 2, 2, 1]);
}

#[test]
fn one_who_leaves_a_room_as_it_is_queued_can_ask_for_another_seat() {
    let mut stage = stage(&[]);
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    gather(&mut stage, ann, &[bob]);
    stage.clients[ann].player.send(Request::QueueParty).unwrap();
    stage.ask(bob, Request::Cancel);
    assert!(stage.clients[bob].notices.iter().any(|it| matches!(it, Notice::Queued { .. })));
    assert_eq!(stage.clients[bob].player.send(Request::quick_match("doubles")), Ok(()));
}

#[test]
fn an_arranged_match_has_its_map_spawns_key_and_fates_and_can_be_called_off() {
    let mut stage = Stage::of_modes(&[("duel", "rated = true\nmaps = ['yard', 'crossing']")], &[]);
    let ann = stage.join("ann");
    let account = stage.account(ann);
    let arrange = |stage: &mut Stage, id: u64, mut order: serde_json::Value| {
        order["players"] = json!([{ "account": account }, { "account": "user:bob" }]);
        let made = stage.hub.arrange(
            stage.now,
            (BattleId(id), format!("key {id}")),
            &serde_json::from_value(order).unwrap(),
        );
        stage.run(200);
        made.map_err(
            |(crate::hub::Objection::Invalid(why) | crate::hub::Objection::Conflict(why))| why,
        )
    };
    let refusals = [json!({ "map": "moon" }), json!({ "spawns": [1, 1] })]
        .map(|it| arrange(&mut stage, 9, it).unwrap_err());
    assert_eq!(
        refusals,
        ["map: this mode is played on yard, crossing", "spawns: give each team one of 1, 2"]
    );

    let mut columns = Vec::new();
    for (id, spawns) in [(1, [1, 2]), (2, [2, 1]), (3, [1, 2])] {
        arrange(&mut stage, id, json!({ "map": "Crossing", "spawns": spawns })).unwrap();
        columns.push(stage.battle(ann).knowledge().squad().map(|it| it.pose.cell.x).max());
        if id < 3 {
            stage.hub.cancel(stage.now, BattleId(id), false);
        }
        stage.run(130_000);
    }
    assert!(columns[0] == columns[2] && columns[0] != columns[1]);
    for (id, ending, fates) in [
        (1, Ending::CANCELLED, [Fate::UNDECIDED; 2]),
        (3, Ending::NO_SHOW, [Fate::WON, Fate::NEVER_CAME]),
    ] {
        assert_eq!(stage.store.result(BattleId(id)).unwrap().unwrap().ending, ending.label());
        let Details { map, key, rated, seats, .. } = details(&mut stage, BattleId(id));
        assert_eq!((&*map, key, rated), ("crossing", Some(format!("key {id}")), false));
        assert_eq!(Vec::from_iter(seats.iter().map(|it| it.fate)), fates);
    }
    for replay in &stage.replays {
        wego_content::replay::verify(&mut Replay::read("", &replay[..]).unwrap()).unwrap();
    }
}

#[test]
fn a_party_that_has_waited_long_still_waits_a_moment_for_one_who_drops_out() {
    let mut stage = stage(&[]);
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    gather(&mut stage, ann, &[bob]);
    stage.ask(ann, Request::QueueParty);
    stage.run(20_000);
    let others = ["cal", "dan", "eve"].map(|name| stage.join(name));
    stage.quit(bob);
    queue(&mut stage, &others, "doubles");
    assert!(stage.clients[ann].player.battle().is_none());
    stage.run(6000);
    assert!(stage.clients[ann].player.battle().is_some());
}

#[test]
fn a_rated_queue_takes_up_a_reload_that_changes_its_squads() {
    let host = |squads: &str| {
        let folder = host_of_modes(&[("duel", &format!("rated = true\nsquads = {squads}"))]);
        config(Some(folder.path()), &[])
    };
    let mut stage = Stage::with(host("['standard']"), 1);
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    stage.ask(ann, Request::quick_match("duel"));
    stage.hub.reconfigure(host("['fireteam']"));
    stage.run(3000);
    stage.ask(bob, Request::QuickMatch { mode: "duel".into(), squad: "fireteam".into() });
    assert_eq!(stage.battle(ann).briefing().battle, stage.battle(bob).briefing().battle);
}
