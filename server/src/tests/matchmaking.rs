//! Queues, private rooms and computer squads.

use std::collections::BTreeMap;

use wego_client::{Notice, Request, Seed, Tactics};
use wego_protocol::{Ending, Reason, Team, WaitingRoom};

use super::stage::{Stage, config};

fn seats(stage: &Stage, client: usize) -> Vec<(u32, String)> {
    stage
        .battle(client)
        .briefing()
        .players
        .iter()
        .map(|player| (player.team.0, player.name.clone()))
        .collect()
}

fn named(seats: &[(u32, &str)]) -> Vec<(u32, String)> {
    seats.iter().map(|(team, name)| (*team, (*name).to_owned())).collect()
}

fn room(stage: &mut Stage, client: usize) -> WaitingRoom {
    stage
        .heard(client, |notice| if let Notice::Waiting(room) = notice { Some(room) } else { None })
        .pop()
        .unwrap()
}

#[test]
fn a_quick_match_is_by_mode_and_can_be_cancelled() {
    let mut stage = Stage::new(&[]);
    let [ann, bob, cal, dan] = ["ann", "bob", "cal", "dan"].map(|name| stage.join(name));
    stage.ask(ann, Request::quick_match("duel"));
    stage.ask(ann, Request::Cancel);
    stage.ask(bob, Request::quick_match("chess"));
    stage.ask(bob, Request::QuickMatch { mode: "duel".into(), squad: "fireteam".into() });
    assert_eq!(stage.refusals(bob), [Reason::UNKNOWN_MODE, Reason::UNKNOWN_SQUAD]);
    stage.ask(bob, Request::quick_match("doubles"));
    stage.ask(cal, Request::quick_match(""));
    stage.ask(dan, Request::QuickMatch { mode: "DUEL".into(), squad: "raiders".into() });
    assert_eq!(seats(&stage, dan), named(&[(1, "cal"), (2, "dan")]));
    assert!(
        stage.battle(dan).knowledge().view().profiles.iter().any(|profile| profile.name == "Point")
    );
    assert!(
        stage.clients[ann].player.battle().is_none()
            && stage.clients[bob].player.battle().is_none()
    );
    stage.run(45_000);
    assert_eq!(
        seats(&stage, bob),
        named(&[(1, "bob"), (2, "Computer"), (1, "Computer"), (2, "Computer")])
    );
}

#[test]
fn no_race_of_queueing_and_cancelling_seats_a_player_twice() {
    let config = config(None, &[]);
    for seed in 0..20 {
        let mut stage = Stage::with(config.clone(), seed);
        (0..7).for_each(|number| assert_eq!(stage.join_raw(number), usize::from(number)));
        stage.network.weather.jitter_ms = 30;
        for _ in 0..100 {
            let mode = ["duel", "doubles"][stage.network.dice.below(2) as usize].into();
            let queue = wego_protocol::ClientMessage::QuickMatch { mode, squad: String::new() };
            let (raw, message) = (
                stage.network.dice.below(7) as usize,
                if stage.network.dice.below(2) == 0 {
                    queue
                } else {
                    wego_protocol::ClientMessage::Cancel
                },
            );
            stage.raws[raw].dialer.send(&message.encode());
            stage.run(3);
        }
        stage.run(3000);
        let mut battles = BTreeMap::new();
        for raw in &stage.raws {
            let joined = raw.bytes.iter().filter_map(|bytes| {
                match wego_protocol::ServerMessage::decode(bytes) {
                    Ok(wego_protocol::ServerMessage::Joined { briefing, .. }) => Some(briefing),
                    _ => None,
                }
            });
            let joined: Vec<_> = joined.collect();
            assert!(joined.len() <= 1);
            joined.iter().for_each(|briefing| {
                *battles.entry(briefing.battle).or_insert(briefing.players.len()) -= 1
            });
        }
        assert!(
            !battles.is_empty() && battles.values().all(|unclaimed| *unclaimed == 0),
            "seed {seed}"
        );
    }
}

#[test]
fn a_private_room_is_joined_by_code_and_started_by_its_owner() {
    let mut stage = Stage::new(&[]);
    let [ann, bob, cal] = ["ann", "bob", "cal"].map(|name| stage.join(name));
    stage.ask(ann, Request::CreateRoom { mode: "doubles".into(), squad: String::new() });
    let code = room(&mut stage, ann).code;
    let join =
        |code: &str, team| Request::JoinRoom { code: code.into(), squad: String::new(), team };
    stage.ask(bob, join(&format!(" {} ", code.to_lowercase()), Some(Team(1))));
    stage.ask(cal, join("111111", None));
    stage.ask(cal, join(&code, Some(Team(1))));
    assert_eq!(stage.refusals(cal), [Reason::UNKNOWN_ROOM, Reason::TEAM_FULL]);
    stage.ask(bob, Request::StartRoom);
    assert_eq!(stage.refusals(bob), [Reason::NOT_OWNER]);
    stage.ask(cal, join(&code, None));
    stage.ask(ann, Request::Cancel);
    assert_eq!(room(&mut stage, cal).players.len(), 2);
    stage.ask(bob, Request::StartRoom);
    assert_eq!(
        seats(&stage, cal),
        named(&[(1, "Computer"), (2, "cal"), (1, "bob"), (2, "Computer")])
    );
}

#[test]
fn private_rooms_are_limited_and_go_away_when_empty_or_old() {
    let mut stage = Stage::new(&["lobby.rooms=1", "lobby.waiting_ms=200000"]);
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    let create = Request::CreateRoom { mode: String::new(), squad: String::new() };
    stage.ask(ann, create.clone());
    stage.clients[ann].player.close();
    stage.run(100_000);
    stage.ask(bob, create.clone());
    assert_eq!(stage.refusals(bob), [Reason::BUSY]);
    stage.run(21_000);
    stage.ask(bob, create);
    room(&mut stage, bob);
    stage.run(200_000);
    assert!(matches!(stage.clients[bob].notices[..], [Notice::Idle]));
}

#[test]
fn eight_teams_fight_to_the_end_with_computer_squads() {
    let mut stage = Stage::new(&[]);
    let ann = stage.join("ann");
    stage.ask(ann, Request::CreateRoom { mode: "melee".into(), squad: String::new() });
    stage.ask(ann, Request::StartRoom);
    assert_eq!(
        seats(&stage, ann).iter().map(|(team, _)| *team).collect::<Vec<_>>(),
        [1, 2, 3, 4, 5, 6, 7, 8]
    );
    let mut tactics = Tactics::new(Seed::from(1));
    while let Some(battle) = stage.clients[ann].player.battle() {
        let plan = tactics.plan(battle.knowledge().clone());
        stage.ask(ann, Request::Plan { round: battle.round(), plan, ready: true });
        stage.run(500);
    }
    let outcomes = stage.heard(ann, |notice| {
        if let Notice::Ended { outcome, .. } = notice { Some(outcome) } else { None }
    });
    assert!(
        outcomes[0].winner.is_some()
            && outcomes[0].ending != Ending::ABORTED
            && stage.closed_rooms == 1
    );
}
