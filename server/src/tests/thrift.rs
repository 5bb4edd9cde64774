//! What a client can do without: a foretold phase, and rules that it has.

use wego_client::{Notice, Request};
use wego_protocol::{ClientMessage, Phase, Reason, ServerMessage};

use super::rounds::raw_duel;
use super::stage::Stage;

const PAUSE: &str = "round.playback_ms=5000";

fn watching(settings: &[&str]) -> Stage {
    let mut stage = Stage::duel(settings);
    (0..2).for_each(|client| stage.ready(client, true));
    stage.clients.iter_mut().for_each(|client| client.notices.clear());
    stage
}

fn phases(stage: &mut Stage) -> Vec<(Phase, u64)> {
    let now = stage.now;
    stage.heard(0, |notice| match notice {
        Notice::Phase { phase, deadline, .. } => Some((phase, (deadline - now + 50) / 100)),
        _ => None,
    })
}

#[test]
fn foretold_planning_begins_without_a_datagram_and_keeps_the_session() {
    let mut stage = watching(&[PAUSE, "net.timeout_ms=8000"]);
    let sent = stage.network.sent;
    stage.run(9500);
    assert_eq!(stage.network.sent, sent);
    assert_eq!(phases(&mut stage), [(Phase::PLANNING, 253)]);
    stage.run(25_200);
    assert_eq!((stage.battle(0).round(), stage.farewells(0)), (2, vec![]));
    stage.run(200);
    assert_eq!(stage.battle(0).round(), 3);
}

#[test]
fn planning_that_is_not_as_foretold_is_told() {
    let mut stage = watching(&[PAUSE]);
    stage.rooms.after_outage(stage.now, stage.now);
    stage.run(6000);
    assert_eq!(phases(&mut stage), [(Phase::PLANNING, 390)]);

    let mut late = watching(&[PAUSE]);
    late.now = late.now + 6000;
    late.run(1000);
    assert_eq!(phases(&mut late), [(Phase::PLANNING, 278), (Phase::PLANNING, 290)]);
}

#[test]
fn another_client_is_told_of_the_phase_and_may_be_a_little_early() {
    let mut stage = Stage::new(&[PAUSE]);
    let (battle, _) = raw_duel(&mut stage);
    let ready = |round| ClientMessage::Ready { battle, round, ready: true };
    stage.ready(0, true);
    stage.say(0, &ready(1));
    stage.run(4200);
    let replies = stage.say(0, &ready(2));
    assert!(
        matches!(replies[..], [ServerMessage::Refused { refusal, .. }] if refusal.reason == Reason::NOT_PLANNING)
    );
    stage.run(200);
    assert!(matches!(stage.say(0, &ready(2))[..], [ServerMessage::Readiness { .. }]));
    stage.run(500);
    let last = ServerMessage::decode(stage.raws[0].bytes.last().unwrap());
    assert!(matches!(last, Ok(ServerMessage::Phase { round: 2, phase: Phase::PLANNING, .. })));
}

#[test]
fn rules_travel_only_when_they_are_not_those_of_the_last_briefing() {
    let mut stage = Stage::new(&[]);
    let ann = stage.join("ann");
    let briefings = ["practice", "practice", "hex-duel", "practice"].map(|mode| {
        let sent = stage.network.sent;
        let (mode, squad) = (mode.into(), String::new());
        stage.ask(ann, Request::PlayComputer { mode, squad, timer: true });
        let briefed = (stage.battle(ann).briefing().rules.clone(), stage.network.sent - sent);
        stage.ask(ann, Request::Leave);
        briefed
    });
    let [first, again, other, back] = briefings;
    assert!(again.0 == first.0 && other.0 != first.0 && back.0 == first.0);
    assert!(again.1 + 2 < first.1 && back.1 > again.1 + 2, "{} {} {}", first.1, again.1, back.1);
}
