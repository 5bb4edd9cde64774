//! Bots against the real server.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use wego_bots::{Report, Swarm};
use wego_client::Request;

use crate::people::Person;
use crate::running::{Server, bots, program, run, wait_for};

fn play(settings: &[&str], players: u32, seconds: u64, change: impl FnOnce(&mut Swarm)) -> Report {
    let server = Server::start(settings);
    let mut swarm = Swarm::new(server.udp, players, Duration::from_secs(seconds));
    swarm.think = Duration::from_millis(20);
    change(&mut swarm);
    let report = wego_bots::run(&swarm).unwrap();
    println!("{report}");
    assert!(report.passed() && report.lost_plans == 0 && report.battles_won > 0);
    let counted = [
        "wego_rounds_total",
        "wego_round_resolve_seconds_count",
        "wego_battles_finished_total",
        "wego_plans_total",
    ]
    .map(|name| server.metric(name));
    assert_eq!(counted, [report.rounds, report.rounds, report.battles_finished, report.plans]);
    assert_eq!(server.verified_replays(), report.battles_finished);
    wait_for("every room and session to go", || {
        (server.metric("wego_rooms") + server.metric("wego_sessions") == 0).then_some(())
    });
    report
}

#[test]
fn bots_win_battles_and_the_metrics_and_replays_agree() {
    let report = play(&["workers=3"], 21, 2, |_| {});
    assert!(report.endings["last_team"] * 2 > report.battles_finished);
}

#[test]
fn bots_play_each_mode_with_objectives() {
    for mode in ["hold", "extract", "assault", "co-op"] {
        play(&[], 4, 1, |swarm| swarm.mode = mode.into());
    }
}

#[test]
fn a_swarm_on_several_threads_counts_each_bot_round_and_battle_once() {
    let report = serde_json::json!(play(&[], 20, 3, |swarm| swarm.threads = 3));
    let points = report["samples"]["timeline"]["points"].as_object().unwrap();
    let most = |key| points.values().filter_map(|point| point[key].as_u64()).max();
    assert_eq!(["players", "wanted", "admitted"].map(most), [Some(20); 3]);
}

#[test]
fn teams_of_bots_finish_their_battles_through_loss() {
    play(&["arena.round_cap=8"], 12, 3, |swarm| {
        (swarm.loss, swarm.latency, swarm.mode) = (0.1, Duration::from_millis(5), "doubles".into())
    });
}

#[test]
fn a_swarm_that_is_refused_does_not_pass() {
    let server = Server::start(&[]);
    let mut swarm = Swarm::new(server.udp, 1, Duration::from_secs(5));
    swarm.mode = "chess".into();
    let report = wego_bots::run(&swarm).unwrap();
    assert!(!report.passed() && report.failures[0] == "bot-0: refused: there is no such mode");
    assert_eq!(server.metric("wego_refusals_total{reason=\"unknown_mode\"}"), 1);
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_bots_lose_no_plan_at_thirty_percent_loss_each_way() {
    play(&[], 100, 20, |swarm| (swarm.loss, swarm.latency) = (0.3, Duration::from_millis(100)));
}

#[test]
fn battles_under_action_points_mostly_end_by_a_kill() {
    let report = play(&[], 40, 2, |swarm| swarm.mode = "hex-duel".into());
    assert!(report.endings["last_team"] * 2 > report.battles_finished, "{:?}", report.endings);
}

#[test]
#[ignore = "takes minutes"]
fn a_battle_of_a_hundred_players_in_one_location_runs_to_its_end() {
    let world = "ruleset = 'action-points'\nstart = 'gate'\ncapacity = 200\ncorpse_minutes = 60\nred_seconds = 300\ntruce_seconds = 30
        basic_weapon = 'pistol'\nstart_items = ['pistol', 'pistol-rounds', 'medkit']
        locations.gate = { map = 'meadow', hospital = [1, 15], exits = [{ to = 'pit', cells = EDGE }] }
        locations.pit = { map = 'meadow', exits = [{ to = 'gate', cells = [[31, 31]] }] }";
    let world =
        world.replace("EDGE", &format!("{:?}", (0..32).map(|row| [0, row]).collect::<Vec<_>>()));
    let host = tempfile::tempdir().unwrap();
    std::fs::write(host.path().join("world.toml"), world).unwrap();
    // Weak pistols and long pauses, so that players arrive faster than they fall.
    let server = Server::with_config(
        host.path(),
        &["round.playback_ms=1500", "items.weapons.pistol.damage=6"],
    );
    let mut swarm = Swarm::new(server.udp, 180, Duration::from_secs(20));
    swarm.world = true;
    let report = wego_bots::run(&swarm).unwrap();
    let mut largest = 0;
    for replay in server.folder.path().join("replays").read_dir().unwrap() {
        let lines = run(program().args(["replay", "show", "--json"]).arg(replay.unwrap().path())).1;
        let standing = lines
            .lines()
            .filter(|line| line.contains("\"alive\":true"))
            .map(|line| line.split(',').next());
        largest = standing
            .collect::<Vec<_>>()
            .chunk_by(Option::eq)
            .map(<[_]>::len)
            .fold(largest, usize::max);
    }
    println!("{report}{largest} players in one round; endings: {:?}", report.endings);
    assert!(
        report.passed()
            && largest >= 100
            && server.verified_replays() >= report.battles_finished.max(1)
    );
}

const OUTAGE: Duration = Duration::from_secs(4);

/// One bot of each behaviour, each in a swarm of its own, so that none covers for another. All are
/// in when `fault` strikes. Each swarm must fail by its gap.
fn gaps_through(behaviours: &[&str], time: &str, fault: impl FnOnce(&mut Server)) -> Vec<Value> {
    let mut server = Server::start(&[]);
    let start = |behaviour: &&str| {
        let path = server.folder.path().join(behaviour);
        let script = format!(
            "mode = 'practice'\nfinish = false\nmix = [{{ behaviour = '{behaviour}' }}]
            stages = [{{ kind = 'hold', players = 1, time = '{time}' }}]"
        );
        std::fs::write(&path, script).unwrap();
        let (address, path) = (format!("--server={}", server.udp), path.display().to_string());
        std::thread::spawn(move || {
            let json = format!("{path}.json");
            let (code, summary) =
                bots(&[&address, "--script", &path, "--json", &json, "--max-gap=3s"]);
            assert!(code == 1 && summary.contains("not met: gap_ms"), "{path}: {summary}");
            serde_json::from_slice(&std::fs::read(json).unwrap()).unwrap()
        })
    };
    let swarms: Vec<_> = behaviours.iter().map(start).collect();
    wait_for("the logins", || {
        (server.metric("wego_logins_total") >= behaviours.len() as u64).then_some(())
    });
    // A fault in the middle of a login would be the same gap for all of them.
    std::thread::sleep(Duration::from_secs(1));
    fault(&mut server);
    swarms.into_iter().map(|swarm| swarm.join().unwrap()).collect()
}

#[test]
fn a_killed_server_is_a_gap_from_before_the_client_notices() {
    let kill = |server: &mut Server| server.restart(|_| std::thread::sleep(OUTAGE));
    gaps_through(&["fighter", "traveller", "idler"], "10s", kill);
}

#[test]
#[cfg_attr(windows, ignore = "sends a signal")]
fn a_frozen_server_is_a_gap_though_no_session_is_lost() {
    let freeze = |server: &mut Server| {
        server.signal("STOP");
        std::thread::sleep(OUTAGE * 2 + Duration::from_millis(500));
        server.signal("CONT");
    };
    for report in gaps_through(&["fighter", "traveller", "idler"], "10s", freeze) {
        assert_eq!(report["reconnects"], 0);
    }
}

#[test]
#[cfg_attr(windows, ignore = "sends a signal")]
fn a_gap_that_is_open_when_the_run_ends_counts() {
    for report in gaps_through(&["traveller", "idler"], "12s", |server| server.signal("KILL")) {
        assert_eq!(report["unfinished_gaps"], 1);
    }
}

#[test]
fn waiting_for_a_timer_a_queue_or_an_opponent_is_no_gap() {
    let server = Server::start(&["round.planning_ms=6000", "round.playback_ms=6000"]);
    let never_plans = Person::new(&server, "ann");
    never_plans.ask(Request::quick_match(""));
    // One meets her, and the other stays in the queue.
    let mut swarm = Swarm::new(server.udp, 2, Duration::from_secs(14));
    swarm.finish = false;
    wait_for("her to queue", || (server.metric("wego_queued_players") == 1).then_some(()));
    let report = wego_bots::run(&swarm).unwrap();
    assert!(report.passed() && report.longest_gap_ms < 5000, "{report}");
}

/// A city beside a small field with a chest. Whoever comes there is seen by an NPC who cannot be
/// killed in time, so nobody travels there: all looting is done in battle.
fn small_world(folder: &Path, limits: &str) {
    let world = "ruleset = 'action-points'\nstart = 'gate'\nLIMITS\ncorpse_minutes = 60\nred_seconds = 300
        truce_seconds = 30\nbasic_weapon = 'pistol'\nstart_items = ['pistol', 'pistol-rounds']
        locations.gate = { map = 'gate', hospital = [1, 3], exits = [{ to = 'pit', cells = EDGE }] }
        locations.pit = { map = 'pit', exits = [{ to = 'gate', cells = [[11, 7]] }], npcs = [{ kind = 'statue', at = [0, 0] }] }";
    let edge = format!("{:?}", (0..8).map(|row| [0, row]).collect::<Vec<_>>());
    let field = "............\n".repeat(8);
    std::fs::create_dir(folder.join("maps")).unwrap();
    for (name, text) in [
        ("world.toml", &*world.replace("EDGE", &edge).replace("LIMITS", limits)),
        (
            "npcs.toml",
            "statue = { name = 'Statue', aggressive = true, health = 10000, respawn_seconds = 1, items = [] }",
        ),
        ("maps/gate.txt", &field),
        ("maps/pit.txt", &field),
        ("maps/pit.toml", "container = [{ at = [9, 6], items = ['boots', 'boots', 'boots'] }]"),
    ] {
        std::fs::write(folder.join(name), text).unwrap();
    }
}

#[test]
fn looters_empty_containers_and_corpses_in_battle_and_the_audit_finds_every_item_once() {
    let host = tempfile::tempdir().unwrap();
    small_world(host.path(), "capacity = 200");
    let server = Server::with_config(
        host.path(),
        &["steps.stand.run_ms=30", "arena.round_cap=500", "arena.quiet_rounds=500"],
    );
    let address = format!("--server={}", server.udp);
    let script = server.folder.path().join("looters.toml");
    let text = "think = '20ms'\nfinish = false\nmix = [{ behaviour = 'looter' }]
        stages = [{ kind = 'hold', players = 12, time = '1s' }]";
    std::fs::write(&script, text).unwrap();
    let store = rusqlite::Connection::open(server.folder.path().join("wego.db")).unwrap();
    let holders = |condition: &str| -> i64 {
        let query = format!("SELECT count(*) FROM holders WHERE {condition}");
        store.query_row(&query, [], |row| row.get(0)).unwrap()
    };
    // How much fits in a run depends on the machine.
    let passed = ["4s", "8s", "16s", "32s", "64s"].into_iter().any(|time| {
        let script = format!("--script={}", script.display());
        let (code, summary) = bots(&[&address, &script, "--min-loots=30", "--duration", time]);
        println!("{summary}");
        assert!(summary.contains(": 0 errors, 0 desyncs"));
        code == 0 && holders("kind = 'container' AND document LIKE '%boots%'") == 0
    });
    assert!(passed);

    assert!(holders("document LIKE '%boots%'") > 0);
    assert!(holders("document LIKE '%pistol-rounds%pistol-rounds%'") > 0, "each was given one box");
    let (clean, audit) = run(program().args(["audit", "--data-dir"]).arg(server.folder.path()));
    assert!(clean, "{audit}");
}

#[test]
fn travellers_who_take_turns_in_a_full_location_are_not_all_counted_as_in_it() {
    let host = tempfile::tempdir().unwrap();
    small_world(host.path(), "capacity = 2\nidle_seconds = 1");
    let server = Server::with_config(host.path(), &[]);
    let script = server.folder.path().join("idle.toml");
    let text = "finish = false\nmix = [{ behaviour = 'traveller', orders = [['wait 5000']] }]
        stages = [{ kind = 'hold', players = 6, time = '6s' }]\nthresholds.min_players = 6";
    std::fs::write(&script, text).unwrap();
    let (code, summary) =
        bots(&[&format!("--server={}", server.udp), &format!("--script={}", script.display())]);
    assert!(code == 1 && summary.contains("not met: players"), "{summary}");
    assert!(summary.contains(": 0 errors, 0 desyncs"), "{summary}");
}
