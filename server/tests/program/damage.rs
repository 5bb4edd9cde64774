//! Damaged rows, and what the host does about them.

use rusqlite::Connection;
use wego_client::Request;
use wego_client::protocol::Reason;

use crate::people::Person;
use crate::running::{Server, WITH_ADMIN, program, run, wait_for};

fn command(server: &Server, arguments: &[&str]) -> (bool, String) {
    run(program().arg("--data-dir").arg(server.folder.path()).args(arguments))
}

fn sql(server: &Server, sql: &str) {
    Connection::open(server.folder.path().join("wego.db")).unwrap().execute_batch(sql).unwrap();
}

fn wait_for_set_aside(server: &Server, count: u64) {
    wait_for("the count", || (server.metric("wego_set_aside") == count).then_some(()));
}

fn item_ids(battle: &wego_client::Battle) -> Vec<u64> {
    battle.knowledge().view().items.iter().map(|placed| placed.item.id.0).collect()
}

#[test]
fn a_damaged_character_is_reported_and_can_be_mended_or_discarded_while_the_server_runs() {
    let server = Server::start(&[WITH_ADMIN]);
    let ann = Person::new(&server, "ann");
    let spoil = || {
        ann.ask(Request::Leave);
        ann.hears(|notice| matches!(notice, wego_client::Notice::Idle).then_some(()));
        sql(&server, "UPDATE holders SET document = 'x' || document WHERE kind = 'character'");
        assert!(command(&server, &["audit"]).1.contains("is damaged: expected value at line 1"));
        ann.ask(Request::EnterWorld);
        assert_eq!(ann.refusal(), Reason::SET_ASIDE);
        wait_for_set_aside(&server, 1);
    };
    ann.ask(Request::EnterWorld);
    let items = item_ids(&ann.joins());
    spoil();
    let (is_clean, audit) = command(&server, &["audit"]);
    assert!(
        !is_clean && audit.contains(&format!("set aside: 1 character/{}", ann.account)),
        "{audit}"
    );
    assert!(
        server.log().contains("damaged data was set aside")
            && server.get("/readyz").contains("200")
    );
    assert_eq!(server.metric("wego_store_damage_total"), 1);

    assert!(command(&server, &["set-aside", "retry", "1"]).1.contains("still cannot be read"));
    let file = server.folder.path().join("mended.json");
    std::fs::write(
        &file,
        format!("\u{feff}{}\r\n", &command(&server, &["set-aside", "show", "1"]).1[1..]),
    )
    .unwrap();
    assert!(command(&server, &["set-aside", "retry", "1", "--file", file.to_str().unwrap()]).0);
    ann.ask(Request::EnterWorld);
    assert_eq!(item_ids(&ann.joins()), items);
    wait_for_set_aside(&server, 0);

    spoil();
    assert!(
        command(&server, &["set-aside", "discard", "2"]).1.contains("3 items that nothing holds")
    );
    ann.ask(Request::EnterWorld);
    assert!(item_ids(&ann.joins()).iter().all(|id| !items.contains(id)));
    assert!(command(&server, &["audit"]).0);
}

#[test]
fn an_unreadable_result_does_not_stop_the_reading_of_later_ones() {
    let server = Server::start(&[WITH_ADMIN]);
    sql(
        &server,
        "INSERT INTO results (number, battle, finished, place, ending, winner, players) VALUES (1, 1, 0, 'duel', 'quiet', NULL, 'x'), (2, 2, 0, 'duel', 'quiet', NULL, '[]')",
    );
    let cursors = || {
        server
            .admin(&["results"])
            .iter()
            .map(|it| it["cursor"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!([cursors(), cursors()], [[2], [2]]);
    assert!(command(&server, &["set-aside", "list"]).1.starts_with("1 result/1 since 20"));
    assert!(command(&server, &["set-aside", "discard", "1"]).0);
    assert_eq!(cursors(), [1, 2]);
}

#[test]
fn purge_takes_a_bot_that_has_only_a_grant() {
    let server = Server::start(&[WITH_ADMIN]);
    server.admin(&["grant", "bot:never-played", "boots"]);
    assert_eq!(server.admin(&["purge", "--bots"])[0]["deleted"], 1);
    assert!(command(&server, &["audit"]).1.starts_with("0 items"));
}
