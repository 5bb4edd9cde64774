//! Modes with sides, objectives, deployment and built squads.

use wego_client::{Notice, Request, Seed, Tactics, Verdict};
use wego_content::replay::{Replay, verify};
use wego_protocol::{ClientMessage, Order, Reason, Scoreboard, ServerMessage, Strength, Team};

use super::stage::Stage;

const NEW_MODES: [&str; 4] = ["hold", "extract", "assault", "co-op"];

fn play(mode: &str, squad: &str, team: Option<u32>, strength: Option<Strength>) -> Request {
    let (mode, squad, team) = (mode.into(), squad.into(), team.map(Team));
    Request::PlayComputerAs { mode, squad, timer: false, team, strength }
}

fn started(request: Request) -> Stage {
    let mut stage = Stage::new(&[]);
    let ann = stage.join("ann");
    stage.ask(ann, request);
    stage
}

fn names(stage: &Stage, client: usize) -> Vec<String> {
    let knowledge = stage.battle(client).knowledge();
    let name =
        |seen: &wego_protocol::SeenSoldier| knowledge.view().profile(seen.id).unwrap().name.clone();
    let mut names: Vec<String> = knowledge.squad().map(name).collect();
    names.sort();
    names
}

/// The server is killed before rounds 0 and 3.
fn play_to_the_end(stage: &mut Stage) -> (Scoreboard, String) {
    let mut tactics = Tactics::new(Seed::from(1));
    while let Some(round) = stage.clients[0].player.battle().map(|battle| battle.round()) {
        if round % 3 == 0 && round <= 3 {
            let before = stage.battle(0).knowledge().view().clone();
            stage.crash(500);
            stage.run(30_000);
            assert_eq!(
                (stage.battle(0).round(), stage.battle(0).knowledge().view()),
                (round, &before)
            );
        }
        let plan = tactics.plan(stage.battle(0).knowledge().clone());
        stage.ask(0, Request::Plan { round, plan, ready: true });
        stage.run(300);
    }
    let mut endings = stage.heard(0, |notice| match notice {
        Notice::RoundPlayed { out_of_step: Some(how), .. } => panic!("{how}"),
        Notice::Ended { scoreboard, debrief, .. } => {
            let words = Verdict::of(&debrief.unwrap()).with_scoreboard(&scoreboard).to_string();
            Some((scoreboard, words))
        }
        _ => None,
    });
    endings.pop().unwrap()
}

#[test]
fn each_mode_is_played_to_its_end_across_restarts_and_its_replay_verifies() {
    for mode in NEW_MODES {
        let mut stage = started(play(mode, "", None, Some(Strength::Hard)));
        assert!(stage.battle(0).round() == 0 && stage.battle(0).knowledge().is_deploying());
        let (scoreboard, words) = play_to_the_end(&mut stage);
        assert_eq!(scoreboard.scores.len(), 2, "{mode}");
        if let Some(decider) = scoreboard.decided_by {
            assert!(words.contains(&decider.text), "{words}");
        }
        let (rounds, _) = verify(&mut Replay::read(mode, &stage.replays[0][..]).unwrap()).unwrap();
        assert!(rounds >= 2, "{mode}");
    }
}

#[test]
fn a_client_of_the_first_edition_is_neither_offered_nor_let_into_a_later_mode() {
    let mut stage = Stage::new(&[]);
    let (ann, raw) = (stage.join("ann"), stage.join_raw(1));
    let Ok(ServerMessage::Welcome { modes, .. }) = ServerMessage::decode(&stage.raws[raw].bytes[0])
    else {
        panic!()
    };
    let is_new = |mode: &&wego_protocol::ModeInfo| NEW_MODES.contains(&mode.name.as_str());
    assert!(modes.len() > 4 && modes.iter().filter(is_new).count() == 0);
    stage.ask(ann, Request::CreateRoom { mode: "hold".into(), squad: String::new() });
    let code = stage.heard(ann, |notice| match notice {
        Notice::Connected { modes, .. } => {
            (modes.iter().filter(is_new).count() != 4).then(|| panic!())
        }
        Notice::Waiting(room) => Some(room.code),
        _ => None,
    });
    for request in [
        ClientMessage::QuickMatch { mode: "hold".into(), squad: String::new() },
        ClientMessage::JoinRoom { code: code[0].clone(), squad: String::new(), team: None },
    ] {
        assert!(
            matches!(stage.say(raw, &request)[..], [ServerMessage::Refused { .. }]),
            "{request:?}"
        );
    }
}

#[test]
fn each_side_has_its_own_squads_and_a_player_gets_the_one_that_he_asks_for() {
    let has_the_commander =
        |stage: &Stage, client| names(stage, client).contains(&"Commander".into());
    assert!(has_the_commander(&started(play("assault", "", Some(2), None)), 0));
    assert!(has_the_commander(&started(play("assault", "garrison", None, None)), 0));
    assert!(!has_the_commander(&started(play("assault", "", None, None)), 0));
    assert_eq!(
        started(play("assault", "garrison", Some(1), None)).refusals(0),
        [Reason::UNKNOWN_SQUAD]
    );
    assert_eq!(started(play("co-op", "", Some(2), None)).refusals(0).len(), 1);

    let mut stage = Stage::new(&[]);
    for (name, team) in [("ann", 2), ("bob", 1)] {
        let (client, mode, squad) = (stage.join(name), "assault".into(), String::new());
        stage.ask(client, Request::QuickMatchAs { mode, squad, team: Team(team) });
    }
    assert!(has_the_commander(&stage, 0) && !has_the_commander(&stage, 1));
}

#[test]
fn a_built_squad_is_checked_by_the_server() {
    let stage = started(play("hold", " Scout + smoke; heavy;scout ", None, None));
    assert_eq!(names(&stage, 0).len(), 3);
    let knowledge = stage.battle(0).knowledge();
    let mut health: Vec<_> = knowledge.squad().map(|seen| seen.health).collect();
    health.sort();
    assert_eq!(health, [80, 80, 140]);
    let smoke = knowledge.rules().kind("smoke");
    assert_eq!(knowledge.view().items.iter().filter(|it| Some(it.item.kind) == smoke).count(), 1);

    let six = ["rifleman"; 6].join(";");
    assert_eq!(started(play("hold", &six, None, None)).refusals(0), []);
    for (mode, squad, reason) in [
        ("hold", six + "+knife", Reason::OVER_BUDGET),
        ("hold", "officer;scout".into(), Reason::NOT_FOR_SALE),
        ("hold", "scout+intel".into(), Reason::NOT_FOR_SALE),
        ("co-op", ["prowler"; 5].join(";"), Reason::TOO_LARGE),
        ("duel", "scout;medic".into(), Reason::UNKNOWN_SQUAD),
    ] {
        assert_eq!(started(play(mode, &squad, None, None)).refusals(0), [reason], "{squad}");
    }
}

#[test]
fn a_deployment_takes_only_places_within_the_zone() {
    let mut stage = started(play("hold", "", None, None));
    let deploy =
        |cell| Order::Deploy { cell, facing: Default::default(), posture: Default::default() };
    let cell = *stage.battle(0).knowledge().view().deployment.last().unwrap();
    stage.submit(0, Order::Reload, false);
    stage.submit(0, deploy(wego_protocol::Cell::new(20, 10)), false);
    assert_eq!(stage.refusals(0), [Reason::DEPLOYING, Reason::OUTSIDE_ZONE]);
    stage.submit(0, deploy(cell), true);
    assert_eq!(stage.battle(0).knowledge().squad().next().unwrap().pose.cell, cell);
    stage.submit(0, deploy(cell), false);
    assert_eq!(stage.refusals(0), [Reason::OUTSIDE_ZONE]);
}

#[test]
fn every_default_soldier_carries_rounds_for_each_of_his_weapons() {
    let stage = Stage::new(&[]);
    let mut checked = 0;
    for mode in stage.config.game.modes.all() {
        for (name, _, items) in mode.squads.iter().flat_map(|squad| &squad.members) {
            let weapons = items.iter().filter_map(|kind| mode.rules.weapon(*kind));
            for weapon in weapons.filter(|weapon| !weapon.is_melee()) {
                assert!(items.contains(&mode.rules.kind(&weapon.ammunition).unwrap()), "{}", name);
                checked += 1;
            }
        }
    }
    assert!(checked > 50);
}

#[test]
fn a_battle_that_is_called_off_during_its_deployment_has_had_no_rounds() {
    let mut stage = started(play("hold", "", None, None));
    stage.clients[0].offline_until = stage.now + 140_000;
    stage.run(170_000);
    let rounds = stage.heard(0, |notice| match notice {
        Notice::Missed(debrief) => Some(debrief.report.rounds),
        _ => None,
    });
    assert_eq!(rounds, [0]);
}

#[test]
fn a_reload_that_makes_the_world_too_new_for_a_client_turns_him_away() {
    let mut stage = Stage::new(&[]);
    let (ann, raw) = (stage.join("ann"), stage.join_raw(1));
    stage.ask(ann, Request::EnterWorld);
    stage.say(raw, &ClientMessage::EnterWorld);
    stage.hub.reconfigure(super::stage::config(None, &["watch.on_sight=true"]));
    stage.hub.turn_away_old_clients(stage.now);
    stage.run(500);
    assert_eq!(
        (stage.raws[raw].closed, stage.farewells(ann)),
        (Some(wego_protocol::Farewell::WRONG_VERSION), vec![])
    );
}

#[test]
fn a_game_can_ask_for_the_first_editions_modes_only() {
    let (mut stage, mut identity) = (Stage::new(&[]), Stage::guest("ann"));
    identity.edition = wego_protocol::Edition::FIRST;
    let ann = stage.start(identity);
    stage.run(200);
    stage.ask(ann, play("hold", "", None, None));
    assert_eq!(stage.refusals(ann), [Reason::UNKNOWN_MODE]);
}
