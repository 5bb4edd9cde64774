//! When the fault is the server's, no player pays for it.

use wego_client::{Notice, Request};
use wego_protocol::net::Moment;
use wego_protocol::{Farewell, Order};

use super::stage::Stage;
use crate::outages::{Interruptions, Outages};

/// So many players, in duels that have just begun planning.
fn duels(players: usize, settings: &[&str]) -> Stage {
    let mut stage = Stage::new(&[&["round.forfeit_ms=20000"], settings].concat());
    for number in 0..players {
        let client = stage.start(Stage::guest(&format!("p{number}")));
        stage.clients[client].player.send(Request::quick_match("duel")).unwrap();
    }
    stage.run(3000);
    stage
}

fn silence(stage: &mut Stage, clients: std::ops::Range<usize>, ms: u64) {
    let until = stage.now + ms;
    stage.clients[clients].iter_mut().for_each(|client| client.offline_until = until);
}

fn is_cut_off(stage: &Stage) -> bool {
    stage.hub.cut_off_until() > stage.now
}

/// The round that each is in, or 0 if his battle is gone.
fn rounds(stage: &Stage) -> Vec<u32> {
    stage.clients.iter().map(|it| it.player.battle().map_or(0, |battle| battle.round())).collect()
}

#[test]
fn when_most_players_go_silent_together_nobody_loses_a_turn_or_forfeits() {
    for silent in [40, 26] {
        let mut stage = duels(40, &[]);
        silence(&mut stage, 0..silent, 90_000);
        stage.run(6000);
        assert!(is_cut_off(&stage), "{silent}");
        stage.run(100_000);
        assert_eq!((is_cut_off(&stage), rounds(&stage)), (false, vec![1; 40]), "{silent}");
        stage.run(45_000);
        assert_eq!(rounds(&stage), [2; 40]);
    }
}

#[test]
fn players_who_are_cut_off_are_waited_for_only_for_the_stated_time() {
    let mut stage = duels(20, &["cut_off_ms=60000"]);
    silence(&mut stage, 0..20, 600_000);
    stage.run(75_000);
    assert_eq!((is_cut_off(&stage), stage.closed_rooms), (false, 0));
    stage.run(50_000);
    assert_eq!(stage.closed_rooms, 10);
}

#[test]
fn neither_a_minority_nor_one_address_with_many_sessions_can_stop_the_timers() {
    let mut minority = duels(50, &[]);
    silence(&mut minority, 0..24, 600_000);

    let mut one_address = duels(2, &[]);
    for number in 0..60 {
        let client = one_address.start(Stage::guest(&format!("puppet {number}")));
        one_address.clients[client].path.remote.set_ip([198, 51, 100, 7].into());
    }
    one_address.run(3000);
    silence(&mut one_address, 2..62, 600_000);

    let mut few = duels(18, &[]);
    silence(&mut few, 0..18, 600_000);
    for mut stage in [minority, one_address, few] {
        for _ in 0..20 {
            stage.run(1000);
            assert!(!is_cut_off(&stage));
        }
    }
}

#[test]
fn each_player_behind_a_listed_gateway_counts_when_that_is_cut_off() {
    let mut stage = duels(2, &["net.exempt=['198.51.100.7/32']"]);
    for number in 0..60 {
        let client = stage.start(Stage::guest(&format!("browser {number}")));
        stage.clients[client].path.remote.set_ip([198, 51, 100, 7].into());
    }
    stage.run(3000);
    silence(&mut stage, 2..62, 600_000);
    stage.run(6000);
    assert!(is_cut_off(&stage));
}

#[test]
fn a_plan_that_waited_out_a_short_freeze_across_the_deadline_is_played() {
    let mut stage = Stage::duel(&[]);
    let deadline = stage.battle(0).phase().unwrap().1;
    stage.run(deadline - stage.now - 500);
    let (round, plan) = (1, stage.plan(0, Order::Wait { time: wego_protocol::Millis(100) }));
    stage.clients[0].player.send(Request::Plan { round, plan, ready: false }).unwrap();
    stage.step(stage.now);
    // The worker wakes first, and the socket's thread then finds the plan.
    stage.now = deadline + 1000;
    stage.rooms.wake(stage.now);
    stage.run(1000);
    let played = stage.heard(0, |notice| match notice {
        Notice::RoundPlayed { as_planned, .. } => Some(as_planned),
        _ => None,
    });
    assert_eq!(played, [true]);
}

#[test]
fn a_store_call_that_outlasts_its_deadline_is_an_outage_and_so_is_a_freeze() {
    let (outages, mut worker) = (Outages::new(2000), Interruptions::new());
    outages.begin_call(Moment(0));
    outages.end_call(Moment(2000), None);
    assert!(!worker.take(Moment(2000), &outages));

    outages.begin_call(Moment(3000));
    assert_eq!([5000, 5001].map(|ms| outages.is_on(Moment(ms))), [false, true]);
    assert_eq!(outages.why_not_ready(Moment(9000)), Some("the store is failing"));
    outages.end_call(Moment(9000), None);
    assert_eq!([0, 1].map(|_| worker.take(Moment(9000), &outages)), [true, false]);
    assert!(!outages.is_on(Moment(9000)));

    assert_eq!(worker.next_wake(Moment(9000), Moment(60_000)), Moment(9500));
    assert!(worker.take(Moment(11_500), &outages));
    assert_eq!(worker.next_wake(Moment(11_500), Moment::NEVER), Moment::NEVER);
    assert!(!worker.take(Moment(99_000), &outages));
}

#[test]
fn a_fenced_server_turns_everyone_away_at_once_and_keeps_their_seats() {
    let mut stage = Stage::duel(&[]);
    stage.hub.set_fenced(stage.now, true);
    stage.run(100);
    assert_eq!(stage.farewells(0), [Farewell::BUSY]);
    stage.run(3000);
    assert!(stage.heard(0, |it| matches!(it, Notice::Connected { .. }).then_some(())).is_empty());
    stage.hub.set_fenced(stage.now, false);
    stage.run(5000);
    [0, 1].into_iter().for_each(|client| stage.ready(client, true));
    assert_eq!(rounds(&stage), [2, 2]);
}
