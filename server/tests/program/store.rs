//! The database file, and what survives `kill -9`.

use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;
use wego_bots::Swarm;
use wego_client::{Notice, Request};
use wego_protocol::net::Entropy;

use crate::running::{Server, program, run, wait_for};
use crate::sdk::connect;

fn command(folder: &Path, arguments: &[&str]) -> (bool, String) {
    run(program()
        .args(["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data-dir"])
        .arg(folder)
        .args(arguments))
}

/// With one character in its world.
fn peopled() -> Server {
    let server = Server::start(&[]);
    let client = connect(server.udp, |_| {});
    client.send(Request::EnterWorld).unwrap();
    wait_for("the city", || client.battle());
    server
}

#[test]
fn a_second_server_and_a_damaged_newer_or_foreign_database_are_refused_untouched() {
    let server = peopled();
    assert!(command(server.folder.path(), &[]).1.contains("another server is using"));
    type Spoil = fn(&Path);
    let cases: [(Spoil, &str); 4] = [
        (
            |file| {
                Connection::open(file).unwrap().execute_batch("PRAGMA user_version = 99").unwrap()
            },
            "its schema is version 99, newer than",
        ),
        (
            |file| {
                Connection::open(file).unwrap().execute_batch("PRAGMA application_id = 1").unwrap()
            },
            "this is not a wego database",
        ),
        (
            |file| {
                std::fs::write(file, [&std::fs::read(file).unwrap()[..4096], &[7; 60_000]].concat())
                    .unwrap()
            },
            "the database is damaged",
        ),
        (|file| std::fs::write(file, "a shopping list").unwrap(), "the database is damaged"),
    ];
    for (spoil, cause) in cases {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("wego.db");
        assert!(command(server.folder.path(), &["backup", file.to_str().unwrap()]).0);
        spoil(&file);
        let before = std::fs::read(&file).unwrap();
        let (started, output) = command(folder.path(), &[]);
        assert!(
            !started && output.contains(cause) && std::fs::read(&file).unwrap() == before,
            "{output}"
        );
    }
}

#[test]
fn a_backup_of_a_live_store_is_whole_and_audit_finds_lost_and_doubled_items() {
    let (server, copy) = (peopled(), tempfile::tempdir().unwrap());
    let file = copy.path().join("wego.db");
    assert_eq!(
        [0, 1].map(|_| command(server.folder.path(), &["backup", file.to_str().unwrap()]).0),
        [true, false]
    );
    assert_eq!(
        command(copy.path(), &["audit"]),
        (true, "12 items with 3 holders: each is in exactly one place.\n".into())
    );
    let tampering = "INSERT INTO holders SELECT 'twin', kind, location, document FROM holders WHERE kind = 'character'; INSERT INTO items VALUES (5, 'rifle')";
    Connection::open(&file).unwrap().execute_batch(tampering).unwrap();
    let (clean, output) = command(copy.path(), &["audit"]);
    assert!(
        !clean
            && output.contains("item 5 (rifle) is nowhere")
            && output.contains("(pistol) is in 2 places"),
        "{output}"
    );
}

#[test]
fn a_failing_store_holds_results_back_and_play_goes_on_when_it_clears() {
    let server = Server::start(&["round.planning_ms=300"]);
    let client = connect(server.udp, |_| {});
    client.send(Request::quick_match("practice")).unwrap();
    let told = || {
        std::iter::from_fn(|| client.poll())
            .filter(|notice| matches!(notice, Notice::RoundPlayed { .. }))
            .count()
    };
    wait_for("a battle", || client.battle());

    let blocker = Connection::open(server.folder.path().join("wego.db")).unwrap();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    wait_for("/readyz to turn red", || server.get("/readyz").contains("503").then_some(()));
    told();
    let errors = server.metric("wego_store_errors_total");
    wait_for("more tries", || {
        (server.metric("wego_store_errors_total") > errors + 5).then_some(())
    });
    assert!(
        told() == 0
            && server.metric("wego_rounds_total")
                <= u64::from(client.battle().unwrap().round()) + 1
    );

    drop(blocker);
    wait_for("the result", || (told() > 0).then_some(()));
    assert!(server.get("/readyz").contains("200"));
}

/// Bots in the world and in arenas check that nothing that they were told is undone.
fn kill_under_load(kills: u32, players: u32) {
    let mut server = Server::start(&["round.planning_ms=3000"]);
    let swarms = [true, false].map(|world| {
        let mut swarm = Swarm::new(
            server.udp,
            if world { players } else { players / 5 },
            Duration::from_secs(u64::from(kills) * 6 + 5),
        );
        swarm.world = world;
        std::thread::spawn(move || wego_bots::run(&swarm).unwrap())
    });
    let mut dice = Entropy::seeded(1);
    for _ in 0..kills {
        std::thread::sleep(Duration::from_millis(2500 + dice.below(6000)));
        server.restart(|folder| {
            let (clean, output) = command(folder, &["audit"]);
            assert!(clean, "{output}");
        });
    }
    let [travellers, duellists] = swarms.map(|swarm| swarm.join().unwrap());
    let (clean, audit) = command(server.folder.path(), &["audit"]);
    println!("{travellers}{duellists}{audit}{} replays verify", server.verified_replays());
    assert!(
        clean
            && travellers.passed()
            && duellists.passed()
            && server.metric("wego_room_panics_total") == 0
    );
    assert!(
        travellers.reconnects >= players.into() && travellers.deaths > 0 && travellers.loots >= 10
    );
}

#[test]
#[ignore = "takes minutes"]
fn kill_9_under_fighting_and_looting_bots_loses_doubles_and_undoes_nothing() {
    kill_under_load(std::env::var("WEGO_KILLS").map_or(6, |kills| kills.parse().unwrap()), 200);
}

#[test]
fn bots_roam_the_world_and_find_themselves_back_in_it_after_kill_9() {
    let mut server =
        Server::start(&["steps.stand.run_ms=30", "round.planning_ms=3000", "arena.round_cap=4"]);
    let mut swarm = Swarm::new(server.udp, 12, Duration::from_secs(12));
    (swarm.world, swarm.think) = (true, Duration::from_millis(30));
    let bots = std::thread::spawn(move || wego_bots::run(&swarm).unwrap());
    wait_for("a battle", || (server.metric("wego_rounds_total") > 1).then_some(()));
    server.restart(|_| {});
    let report = bots.join().unwrap();
    assert!(report.passed() && report.reconnects > 0 && server.verified_replays() > 0, "{report}");
    assert!(
        command(server.folder.path(), &["audit"]).0 && server.metric("wego_room_panics_total") == 0
    );
}

/// The file never changes. It was taken with an arena and a location in battle.
#[test]
fn every_released_schema_still_opens() {
    let mut server =
        Server::start(&["round.planning_ms=1", "round.forfeit_ms=1", "net.timeout_ms=6000"]);
    server.restart(|folder| {
        ["wego.db", "wego.db-wal", "wego.db-shm"]
            .iter()
            .for_each(|name| drop(std::fs::remove_file(folder.join(name))));
        let mut packed =
            flate2::read::GzDecoder::new(&include_bytes!("../stores/schema-1.db.gz")[..]);
        std::io::copy(&mut packed, &mut std::fs::File::create(folder.join("wego.db")).unwrap())
            .unwrap();
    });
    wait_for("both battles to be played out", || {
        (server.metric("wego_replays_written_total") >= 2).then_some(())
    });
    assert!(
        command(server.folder.path(), &["audit"]).0 && server.metric("wego_room_panics_total") == 0
    );
}
