//! Bots against the real server.

use std::time::Duration;

use wego_bots::{Report, Swarm};

use crate::running::{Server, program, run, wait_for};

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
