//! Mutes, reports, and what is deleted when.

use wego_client::{Notice, Request};
use wego_content::replay::Replay;
use wego_protocol::ladder::Fate;
use wego_protocol::{BattleId, Reason};

use super::stage::{Stage, TODAY};
use crate::store::shared::history::Details;
use crate::store::shared::{reports, retention};
use crate::store::{Archive, Records, Store, delete_unwanted_replays};

const MAIL: &str = "planning_ms = 3600000\nawait_absent = true\nrated = true";
const ANN: usize = 0;
const BOB: usize = 1;

fn duel(mode: &str, settings: &[&str]) -> (Stage, BattleId) {
    let mut stage = Stage::of_modes(
        &[("duel", "rated = true\nrating_window = 1000"), ("mail", MAIL)],
        settings,
    );
    let clients = ["Annabel", "Roberto"].map(|name| stage.join(name));
    let battle = meet(&mut stage, clients, mode);
    (stage, battle)
}

fn meet(stage: &mut Stage, clients: [usize; 2], mode: &str) -> BattleId {
    clients.into_iter().for_each(|client| stage.ask(client, Request::quick_match(mode)));
    stage.battle(clients[0]).briefing().battle
}

fn say(stage: &mut Stage, client: usize, text: &str) {
    stage.ask(client, Request::Chat { team_only: text.starts_with("team"), text: text.into() });
}

fn lines(stage: &mut Stage, client: usize) -> Vec<String> {
    stage.heard(client, |it| match it {
        Notice::Chat { text, .. } | Notice::Said { text, .. } => Some(text),
        _ => None,
    })
}

fn report(battle: BattleId, name: &str) -> Request {
    Request::Report { battle, name: name.into(), reason: "Rude'); DROP TABLE chat; --".into() }
}

#[test]
fn a_muted_player_is_not_heard_in_later_battles_either_until_it_is_lifted() {
    let (mut stage, battle) = duel("duel", &[]);
    let mute = |name: &str, on| Request::Mute { battle, name: name.into(), on };
    for name in ["Annabel", "Nobody", "Roberto"] {
        stage.ask(ANN, mute(name, true));
    }
    assert_eq!(stage.refusals(ANN), [Reason::UNKNOWN_PLAYER; 2]);
    say(&mut stage, BOB, "one");
    assert_eq!([lines(&mut stage, ANN).len(), lines(&mut stage, BOB).len()], [0, 1]);
    stage.ask(BOB, Request::Resign);
    stage.quit(ANN);
    stage.crash(1000);
    stage.run(20_000);

    let ann = stage.join("Annabel");
    meet(&mut stage, [ann, BOB], "duel");
    say(&mut stage, BOB, "two");
    stage.ask(ann, mute("Roberto", false));
    say(&mut stage, BOB, "three");
    assert_eq!(lines(&mut stage, ann), ["three"]);
}

#[test]
fn a_traveller_is_muted_and_reported_by_his_name() {
    let mut stage = Stage::new(&[]);
    let clients = ["Annabel", "Roberto"].map(|name| stage.join(name));
    clients.into_iter().for_each(|client| stage.ask(client, Request::EnterWorld));
    let battle = stage.battle(ANN).briefing().battle;
    stage.ask(ANN, Request::Mute { battle, name: "Roberto".into(), on: true });
    say(&mut stage, BOB, "Give me that");
    stage.quit(BOB);
    stage.ask(ANN, report(battle, "Roberto"));
    assert!(lines(&mut stage, ANN).is_empty());
    assert_eq!(stage.in_store(|sql| reports::page(sql, 0, 10))[0].chat[0].text, "Give me that");
}

#[test]
fn chat_by_mail_waits_for_those_who_may_hear_it() {
    let (mut stage, battle) = duel("mail", &[]);
    stage.quit(ANN);
    ["Good luck", "team secret"].into_iter().for_each(|text| say(&mut stage, BOB, text));
    let ann = stage.join("Annabel");
    stage.ask(ann, Request::OpenMatch(battle));
    stage.crash(1000);
    stage.run(30_000);
    assert_eq!(lines(&mut stage, ann), ["Good luck"]);
}

#[test]
fn a_report_has_the_chat_around_it_which_is_kept_as_long_as_the_report() {
    let (mut stage, battle) = duel(
        "duel",
        &["retention.chat_days=1", "retention.reports_days=10", "retention.results_days=20"],
    );
    say(&mut stage, BOB, "before");
    stage.ask(ANN, report(battle, "Roberto"));
    stage.run(2000);
    say(&mut stage, ANN, "after");
    stage.ask(BOB, Request::Resign);
    // Once for each player and battle, also after its end, and only from those who were in it.
    let cal = stage.join("cal");
    [(ANN, "Roberto"), (BOB, "Annabel"), (cal, "Roberto")]
        .into_iter()
        .for_each(|(by, of)| stage.ask(by, report(battle, of)));
    assert_eq!(stage.refusals(cal), [Reason::UNKNOWN_PLAYER]);
    let accounts = [ANN, BOB].map(|client| stage.account(client));
    let found = stage.in_store(|sql| reports::page(sql, 0, 10));
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| [&it.reporter, &it.accused])),
        [[&accounts[0], &accounts[1]], [&accounts[1], &accounts[0]]]
    );
    assert_eq!(Vec::from_iter(found[0].chat.iter().map(|it| &it.text)), ["before", "after"]);
    assert!(
        found[0].reason.starts_with("Rude')")
            && stage.in_store(|sql| reports::page(sql, found[1].cursor, 10)).is_empty()
    );

    meet(&mut stage, [ANN, BOB], "duel");
    say(&mut stage, BOB, "never reported");
    let (today, keeping) = (TODAY + stage.now.0 / 1000, stage.config.settings.retention);
    let left = [0, 2, 11, 21].map(|days| {
        stage.in_store(|sql| retention::sweep(sql, today + days * 86_400, keeping));
        ["chat", "reports", "results", "result_players"].map(|table| stage.count(table))
    });
    assert_eq!(left, [[3, 2, 1, 2], [2, 2, 1, 2], [0, 0, 1, 2], [0, 0, 0, 0]]);
}

#[test]
fn with_no_chat_kept_none_is_stored() {
    let (mut stage, _) = duel("duel", &["retention.chat_days=0"]);
    say(&mut stage, BOB, "hello");
    assert_eq!((lines(&mut stage, ANN).len(), stage.count("chat")), (1, 0));
}

#[test]
fn the_server_deletes_idle_guests_by_itself_but_not_one_who_is_here_or_has_a_match() {
    let (mut stage, _) = duel("duel", &["retention.guests_days=1"]);
    stage.ask(BOB, Request::Resign);
    let others = ["cal", "dan"].map(|name| stage.join(name));
    meet(&mut stage, others, "mail");
    [BOB, others[0], others[1]].into_iter().for_each(|client| stage.quit(client));
    stage.store.connection().execute("UPDATE accounts SET last_played = 0", []).unwrap();
    stage.run(700_000);
    assert_eq!([stage.count("accounts"), stage.count("accounts WHERE name = 'Roberto'")], [3, 0]);
}

/// The tables in which any value has this text.
fn tables_with(stage: &Stage, text: &str) -> Vec<String> {
    let connection = stage.store.connection();
    let mut tables =
        connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let tables: Vec<String> =
        tables.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    let has_it = |table: &String| {
        let mut all = connection.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let width = all.column_count();
        let has = |row: &rusqlite::Row<'_>| {
            Ok((0..width)
                .any(|it| row.get_ref_unwrap(it).as_str().is_ok_and(|value| value.contains(text))))
        };
        all.query_map([], has).unwrap().any(Result::unwrap)
    };
    tables.into_iter().filter(has_it).collect()
}

#[test]
fn deleting_an_account_removes_all_that_names_it_and_ends_its_matches() {
    let folder = tempfile::tempdir().unwrap();
    let (mut stage, live) = duel("duel", &[]);
    say(&mut stage, BOB, "hello");
    for (client, name) in [(ANN, "Roberto"), (BOB, "Annabel")] {
        stage.ask(client, Request::Mute { battle: live, name: name.into(), on: true });
        stage.ask(client, report(live, name));
    }
    stage.ask(ANN, Request::Resign);
    let by_mail = meet(&mut stage, [ANN, BOB], "mail");
    stage.ask(BOB, Request::quick_match("mail"));
    stage.ask(ANN, Request::Leave);
    let account = stage.account(BOB);
    stage.quit(BOB);
    let mut archive =
        Archive::open(&folder.path().join("replays"), stage.config.settings.replays).unwrap();
    [live, by_mail, BattleId(1)]
        .into_iter()
        .for_each(|battle| archive.save(battle, b"Roberto").unwrap());
    assert_eq!(tables_with(&stage, &account).len(), 11);

    assert_eq!(stage.store.delete_accounts(std::slice::from_ref(&account)).unwrap(), 1);
    stage.run(2000);
    assert_eq!([tables_with(&stage, &account), tables_with(&stage, "Roberto")], [[""; 0]; 2]);
    let Details { seats, rated, .. } =
        stage.store.result(by_mail).unwrap().unwrap().details.unwrap();
    assert!(!rated);
    assert_eq!(
        Vec::from_iter(seats.iter().map(|it| (&*it.name, it.fate))),
        [("Annabel", Fate::WON), ("Deleted player", Fate::RESIGNED)]
    );

    // It waits for her to see its end.
    let (log, replay) = (stage.store.log(by_mail).unwrap(), stage.replays.last().unwrap());
    for file in [&log[..], replay] {
        let text = wego_content::gzip::unpack(file, 1 << 20).unwrap().unwrap();
        let text = String::from_utf8(text).unwrap();
        assert!(text.contains("Annabel") && !text.contains("Roberto"));
    }
    wego_content::replay::verify(&mut Replay::read("", &replay[..]).unwrap()).unwrap();
    stage.ask(ANN, Request::OpenMatch(by_mail));
    delete_unwanted_replays(&mut stage.store, folder.path()).unwrap();
    assert_eq!(std::fs::read_dir(folder.path().join("replays")).unwrap().count(), 1);
    assert_eq!(
        [stage.count("logs"), stage.count("ratings"), stage.count("unwanted_replays")],
        [0, 1, 0]
    );
}

#[test]
fn a_match_that_is_open_learns_of_a_deletion_though_it_commits_first() {
    let (mut stage, battle) = duel("mail", &[]);
    let account = stage.account(BOB);
    stage.quit(BOB);
    stage.store.delete_accounts(std::slice::from_ref(&account)).unwrap();
    stage.ready(ANN, true);
    stage.run(5000);
    assert!(stage.store.result(battle).unwrap().is_some());
    assert_eq!([tables_with(&stage, &account), tables_with(&stage, "Roberto")], [[""; 0]; 2]);
}

#[test]
fn a_match_whose_end_only_a_deleted_player_has_not_seen_is_closed() {
    let (mut stage, battle) = duel("mail", &[]);
    let account = stage.account(BOB);
    stage.quit(BOB);
    stage.ask(ANN, Request::Resign);
    assert!(stage.store.is_running(battle).unwrap());
    stage.store.delete_accounts(&[account]).unwrap();
    stage.run(5000);
    assert!(!stage.store.is_running(battle).unwrap());
}

#[test]
fn neither_a_deleted_player_nor_a_name_that_only_looks_like_one_is_muted_or_reported() {
    let (mut stage, battle) = duel("duel", &[]);
    stage.store.delete_accounts(&[stage.account(BOB)]).unwrap();
    stage.ask(ANN, report(battle, "Roberto"));
    stage.ask(ANN, Request::Mute { battle, name: "Roberto".into(), on: true });
    assert_eq!(stage.refusals(ANN), [Reason::UNKNOWN_PLAYER; 2]);

    let mut stage = Stage::new(&[]);
    let clients = ["Annabel", "Roberto"].map(|name| stage.join(name));
    clients.into_iter().for_each(|client| stage.ask(client, Request::EnterWorld));
    stage.ask(ANN, report(stage.battle(ANN).briefing().battle, "Rob\n\nerto"));
    assert_eq!(stage.refusals(ANN), [Reason::UNKNOWN_PLAYER]);
}

#[test]
fn mutes_that_the_store_fails_to_give_at_a_login_are_fetched_later() {
    let (mut stage, battle) = duel("duel", &[]);
    stage.ask(ANN, Request::Mute { battle, name: "Roberto".into(), on: true });
    stage.quit(ANN);
    stage.crash(1000);
    stage.store.connection().execute_batch("ALTER TABLE mutes RENAME TO hidden").unwrap();
    let ann = stage.join("Annabel");
    stage.store.connection().execute_batch("ALTER TABLE hidden RENAME TO mutes").unwrap();
    stage.run(20_000);
    say(&mut stage, BOB, "one");
    assert_eq!([lines(&mut stage, ann).len(), lines(&mut stage, BOB).len()], [0, 1]);
}
