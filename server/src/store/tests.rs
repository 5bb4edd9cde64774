//! One suite for every store. `WEGO_POSTGRES` names a PostgreSQL in which tests may make databases.

use std::time::Duration;

use wego_protocol::{BattleId, Ending, ItemId, Outcome, Slot};

use super::*;
use crate::settings::{Config, Overrides};

type Successor = Box<dyn FnMut() -> (Box<dyn Store>, Vec<StoredRoom>)>;

/// A store, and a way to start another server on it once the first has died.
struct Rig {
    store: Box<dyn Store>,
    successor: Successor,
}

impl Rig {
    fn new(mut successor: Successor) -> Self {
        Self { store: successor().0, successor }
    }

    /// Returns the old store, and the rooms that the new one takes over.
    fn restart(&mut self) -> (Box<dyn Store>, Vec<StoredRoom>) {
        let (new, rooms) = (self.successor)();
        (std::mem::replace(&mut self.store, new), rooms)
    }

    fn commit(&mut self, commits: &[&Commit]) -> Vec<BattleId> {
        self.store.commit(commits, &[]).unwrap()
    }

    fn faults(&mut self) -> (usize, Vec<String>) {
        let found = audit(&self.store.census().unwrap(), &Default::default());
        (found.items, found.faults)
    }
}

fn on_sqlite() -> Rig {
    let folder = tempfile::tempdir().unwrap();
    Rig::new(Box::new(move || {
        // The first server's lock would keep a second out.
        std::fs::remove_file(folder.path().join("lock")).ok();
        let mut store = Sqlite::open(folder.path()).unwrap();
        let rooms = store.claim_rooms().unwrap();
        (Box::new(store), rooms)
    }))
}

pub(crate) const LEASE: Duration = Duration::from_secs(60);

pub(crate) fn new_database() -> String {
    let (server, name) = (
        std::env::var("WEGO_POSTGRES").unwrap(),
        format!("t{}", wego_protocol::net::Entropy::system().word()),
    );
    let mut client =
        ::postgres::Client::connect(&format!("{server}/postgres"), ::postgres::NoTls).unwrap();
    client.batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
    Postgres::prepare(&format!("{server}/{name}")).unwrap();
    format!("{server}/{name}")
}

pub(crate) fn member(id: i64) -> Member {
    let address = ([127, 0, 0, 1], id as u16).into();
    Member { id, address, admin: None, draining: false, hosts_locations: true }
}

fn joined(url: &str, id: i64) -> Postgres {
    let mut store = Postgres::for_server(url, id, LEASE).unwrap();
    store.membership().join(&member(id), LEASE).unwrap();
    store
}

fn take_orphans(store: &mut Postgres) -> Vec<StoredRoom> {
    let orphans = store.orphaned_rooms(100).unwrap();
    store.take_rooms(&orphans).unwrap()
}

fn on_postgres() -> Rig {
    let (url, mut id) = (new_database(), 0);
    Rig::new(Box::new(move || {
        id += 1;
        let mut store = joined(&url, id);
        store.membership().remove_expired().unwrap();
        let rooms = take_orphans(&mut store);
        // Its lease is over at once, so that the next one may take its place.
        store.membership().renew(Duration::ZERO, false).unwrap();
        (Box::new(store), rooms)
    }))
}

macro_rules! suite {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn sqlite() {
                super::$name(super::on_sqlite());
            }

            #[test]
            #[ignore = "needs PostgreSQL"]
            fn postgres() {
                super::$name(super::on_postgres());
            }
        }
    )*};
}

suite!(
    a_commit_counts_once_and_a_stale_room_fails_alone,
    a_log_is_kept_in_order_until_it_is_cleared_or_its_room_goes,
    commits_that_only_append_count_once_and_the_last_progress_holds,
    a_group_leaves_holders_and_the_ledger_as_its_commits_would_one_by_one,
    results_are_read_by_a_cursor_once_each,
    an_ending_of_a_later_version_keeps_its_number,
    item_changes_are_applied_once_and_go_with_their_account,
    sanctions_are_replaced_and_lifted_and_idle_accounts_are_listed,
    only_errors_that_come_from_the_data_are_permanent,
    what_is_set_aside_is_kept_whole_and_can_be_put_back_once,
    a_bot_with_only_a_grant_is_listed_for_a_purge,
    the_head_of_a_log_can_be_rewritten_and_its_replay_saved_again,
    a_report_of_a_death_loses_the_name_of_a_deleted_killer,
);

fn item(id: u64) -> StoredItem {
    let rules =
        Config::load(None, &Overrides::default()).unwrap().game.world.unwrap().rules.clone();
    StoredItem::new(
        &rules,
        Slot::Inventory,
        &rules.new_item(ItemId(id), rules.kind("rifle").unwrap()),
    )
}

fn state(text: &str) -> Option<String> {
    Some(text.into())
}

fn a_commit_counts_once_and_a_stale_room_fails_alone(mut rig: Rig) {
    let (mut old, mut new) =
        (CommitCounter::new(BattleId(u64::MAX)), CommitCounter::new(BattleId(2)));
    let first = Commit { log: vec![1], ..old.next(state("first")) };
    assert_eq!([rig.commit(&[&first, &first]), rig.commit(&[&first])], [[], []]);
    let (mut former, mut rooms) = rig.restart();
    let late = Commit { made: vec![(ItemId(1), "rifle".into())], ..old.next(state("stale")) };
    assert_eq!(former.commit(&[&late], &[]).unwrap(), [old.room]);
    assert_eq!(rig.commit(&[&late, &new.next(state("other"))]), [old.room]);
    assert_eq!((&*rooms[0].state, rig.faults().0), ("first", 0));
    assert_eq!(rig.commit(&[&rooms[0].commits.next(state("second"))]), []);
    let found: Vec<_> = rig.restart().1.into_iter().map(|room| (room.state, room.log)).collect();
    assert_eq!(found, [("other".into(), vec![]), ("second".into(), vec![1])]);
}

fn a_log_is_kept_in_order_until_it_is_cleared_or_its_room_goes(mut rig: Rig) {
    let mut counter = CommitCounter::new(BattleId(1));
    let mut line =
        |byte, clears_log| Commit { log: vec![byte], clears_log, ..counter.next(state("s")) };
    rig.commit(&[&line(1, false), &line(2, false)]);
    rig.commit(&[&line(3, false)]);
    assert_eq!(rig.store.log(BattleId(1)).unwrap(), [1, 2, 3]);
    rig.commit(&[&line(4, false), &line(5, true), &line(6, false)]);
    assert_eq!(
        (rig.store.log(BattleId(1)).unwrap(), rig.store.is_running(BattleId(1)).unwrap()),
        (vec![5, 6], true)
    );
    rig.commit(&[&line(7, false), &counter.next(None)]);
    assert_eq!(
        (rig.store.log(BattleId(1)).unwrap(), rig.store.is_running(BattleId(1)).unwrap()),
        (vec![], false)
    );
}

fn commits_that_only_append_count_once_and_the_last_progress_holds(mut rig: Rig) {
    let round = |counter: &mut CommitCounter, byte, is_state_unchanged| Commit {
        log: vec![byte],
        progress: vec![byte; 2],
        is_state_unchanged,
        ..counter.next(state(&byte.to_string()))
    };
    let counter = &mut CommitCounter::new(BattleId(1));
    let [first, second, third] = [1, 2, 3].map(|byte| round(counter, byte, byte > 1));
    rig.commit(&[&first, &second]);
    rig.commit(&[&first, &second, &third]);
    rig.commit(&[&third]);
    let (mut former, mut rooms) = rig.restart();
    assert_eq!(former.commit(&[&round(counter, 9, true)], &[]).unwrap(), [counter.room]);
    let mut taken = rooms.remove(0);
    assert_eq!((&*taken.state, taken.log, taken.progress), ("1", vec![1, 2, 3], vec![3; 2]));

    // Its next commit must not take the number of one that the room's own row never had.
    rig.commit(&[&round(&mut taken.commits, 4, false)]);
    let taken = rig.restart().1.remove(0);
    assert_eq!((&*taken.state, taken.log, taken.progress), ("4", vec![1, 2, 3, 4], vec![4; 2]));

    let (mut counter, large) = (taken.commits, |byte| vec![byte; SMALL_PROGRESS_BYTES + 1]);
    let [fifth, sixth] =
        [5, 6].map(|byte| Commit { progress: large(byte), ..round(&mut counter, byte, true) });
    rig.commit(&[&fifth, &sixth]);
    rig.commit(&[&fifth, &sixth]);
    let taken = rig.restart().1.remove(0);
    assert!((taken.log, taken.progress) == (vec![1, 2, 3, 4, 5, 6], large(6)));
}

fn a_group_leaves_holders_and_the_ledger_as_its_commits_would_one_by_one(mut rig: Rig) {
    let mut counter = CommitCounter::new(BattleId(1));
    let holder =
        |kind, items| Some(Holder { kind, location: "field".into(), items, ..Holder::default() });
    let (ann, made) = (
        Holder::character_key("user:o'brien\"; --"),
        [1, 2].map(|id| (ItemId(id), "rifle".into())).into(),
    );
    let holders = vec![
        ("pile".into(), holder(HolderKind::Corpse, vec![item(1), item(2)])),
        ("npc".into(), holder(HolderKind::Npc, vec![])),
    ];
    let first = Commit { holders, made, ..counter.next(state("s")) };
    let holders = vec![("pile".into(), None), (ann, holder(HolderKind::Character, vec![item(1)]))];
    rig.commit(&[
        &first,
        &Commit { holders, destroyed: vec![ItemId(2)], ..counter.next(state("s")) },
    ]);
    assert_eq!(rig.faults(), (1, vec![]));
    assert_eq!(
        rig.store.holders_in("field").unwrap().into_iter().map(|(key, _)| key).collect::<Vec<_>>(),
        ["npc"]
    );
    assert_eq!(
        rig.store.character("user:o'brien\"; --").unwrap(),
        holder(HolderKind::Character, vec![item(1)])
    );
}

fn finished(battle: u64) -> Commit {
    let (outcome, players) =
        (Outcome { ending: Ending::QUIET, winner: None }, vec![("user:a".into(), 1)]);
    let result = Some(BattleResult {
        details: None,
        finished_ms: crate::clock::unix_ms(),
        battle: BattleId(battle),
        place: "duel".into(),
        outcome,
        players,
        scoreboard: Default::default(),
    });
    let accounts = vec![("user:a".into(), "A".into())];
    Commit { result, accounts, ..CommitCounter::new(BattleId(battle)).next(None) }
}

fn results_are_read_by_a_cursor_once_each(mut rig: Rig) {
    let (mut cursor, mut seen) = (0, Vec::new());
    for battle in [9, 7, 9, 8] {
        rig.commit(&[&finished(battle)]);
        for result in rig.store.results(cursor, 2).unwrap() {
            cursor = result.cursor;
            seen.push(result.battle.trim_start_matches('0').to_owned());
        }
    }
    assert_eq!(seen, ["9", "7", "8"]);
    let last = serde_json::json!(rig.store.result(BattleId(8)).unwrap());
    assert_eq!(
        (&last["cursor"], &last["players"][0]["account"]),
        (&cursor.into(), &"user:a".into())
    );
    assert!(rig.store.result(BattleId(1)).unwrap().is_none());
}

fn an_ending_of_a_later_version_keeps_its_number(mut rig: Rig) {
    let mut later = finished(1);
    later.result.as_mut().unwrap().outcome.ending = Ending(200);
    rig.commit(&[&later, &finished(2)]);
    let endings = [1, 2].map(|id| rig.store.result(BattleId(id)).unwrap().unwrap().ending);
    assert_eq!(endings, ["unknown_200", "quiet"]);
}

fn item_changes_are_applied_once_and_go_with_their_account(mut rig: Rig) {
    let change = |id, new, bound| ItemChange {
        item: ItemId(id),
        new,
        bound,
        reference: None,
        state: ChangeState::Pending,
    };
    let posted = [
        ("grant", change(1, Some(item(1)), false)),
        ("bind", change(1, None, true)),
        ("other", change(2, None, true)),
    ];
    posted
        .iter()
        .for_each(|(key, change)| rig.store.put_item_change("user:a", key, change).unwrap());
    let [first, again] = [0, 1].map(|_| rig.store.fetch_character("user:a").unwrap().unwrap());
    assert!(first == again && first.newcomer && first.items.len() == 1 && first.items[0].bound);
    let states =
        posted.map(|(key, _)| rig.store.item_change("user:a", key).unwrap().unwrap().state);
    assert!(
        states == [ChangeState::Applied, ChangeState::Applied, ChangeState::Missed]
            && rig.faults() == (1, vec![])
    );
    assert_eq!([0, 1].map(|_| rig.store.delete_accounts(&["user:a".into()]).unwrap()), [1, 0]);
    assert!(rig.faults() == (0, vec![]) && rig.store.fetch_character("user:a").unwrap().is_none());
}

fn sanctions_are_replaced_and_lifted_and_idle_accounts_are_listed(mut rig: Rig) {
    for (penalty, until) in [
        (Penalty::Ban, Some(None)),
        (Penalty::Mute, Some(None)),
        (Penalty::Ban, Some(Some(5))),
        (Penalty::Mute, None),
    ] {
        let sanction = until.map(|until| Sanction { until, reason: "why".into() });
        rig.store.set_sanction("user:a", penalty, sanction.as_ref()).unwrap();
    }
    let sanctions = rig.store.sanctions().unwrap();
    assert!(matches!(&sanctions[..], [(_, Penalty::Ban, Sanction { until: Some(5), .. })]));
    let accounts =
        ["bot:b", "guest:a", "bot:a", "bot:é", "bot:a"].map(|id| (id.into(), "Name".into())).into();
    rig.commit(&[&Commit { accounts, ..CommitCounter::new(BattleId(1)).next(None) }]);
    let mut idle = |since, after| rig.store.idle_accounts("bot:", since, false, after, 2).unwrap();
    assert_eq!(
        [idle(1 << 40, ""), idle(1 << 40, "bot:b"), idle(5, "")],
        [vec!["bot:a", "bot:b"], vec!["bot:é"], vec![]]
    );
    assert_eq!(rig.store.account("guest:a").unwrap().unwrap().name, "Name");
}

fn only_errors_that_come_from_the_data_are_permanent(mut rig: Rig) {
    let holder = Holder { items: vec![item(1)], ..Holder::default() };
    let holders = vec![(Holder::character_key("ann"), Some(holder))];
    rig.commit(&[&Commit { holders, ..CommitCounter::new(BattleId(1)).next(None) }]);
    let unreadable = rig.store.character("ann").unwrap_err();
    assert!(is_permanent(&unreadable) && unreadable.to_string().contains("character/ann"));

    // The ledger has this id already.
    let (new, state) = (Some(item(2)), ChangeState::Pending);
    let change = ItemChange { item: ItemId(2), new, bound: false, reference: None, state };
    ["a", "b"].iter().for_each(|key| rig.store.put_item_change("bob", key, &change).unwrap());
    assert!(is_permanent(&rig.store.fetch_character("bob").unwrap_err()));

    let unreachable = Postgres::read("postgres://nobody@127.0.0.1:1/none").err().unwrap();
    let mut full = Sqlite::in_memory();
    full.connection().execute_batch("PRAGMA max_page_count = 1").unwrap();
    let large = CommitCounter::new(BattleId(1)).next(Some("x".repeat(100_000)));
    assert!(
        !is_permanent(&unreachable) && !is_permanent(&full.commit(&[&large], &[]).unwrap_err())
    );
}

fn what_is_set_aside_is_kept_whole_and_can_be_put_back_once(mut rig: Rig) {
    let (id, mut commits) = (BattleId(1), CommitCounter::new(BattleId(1)));
    let holder = Holder { location: "town".into(), items: vec![item(1)], ..Holder::default() };
    let key = Holder::character_key("ann");
    let holders = vec![(key.clone(), Some(holder.clone()))];
    rig.commit(&[&Commit {
        holders,
        log: b"log".into(),
        progress: b"far".into(),
        ..commits.next(state("state"))
    }]);
    for subject in [Subject::Room(id), Subject::Holder(key.clone()), Subject::Room(id)] {
        rig.store.set_aside(&subject, "why").unwrap();
    }
    let [room, character] = &rig.store.list_set_aside().unwrap()[..] else { panic!() };
    let Contents { document, log, progress } = rig.store.contents(room.number).unwrap();
    assert_eq!((&*document, &*log, &*room.cause), (&b"state"[..], &b"log"[..], "why"));
    assert!(rig.store.take_rooms(&[id]).unwrap().is_empty());
    assert!(is_permanent(&rig.store.fetch_character("ann").unwrap_err()));

    let arena = Mended::Arena {
        by_mail: false,
        id,
        state: "mended".into(),
        log,
        progress,
        seated: vec!["bob".into()],
    };
    rig.store.put_back(room.number, &arena).unwrap();
    assert!(rig.store.put_back(room.number, &arena).is_err());
    assert_eq!(rig.store.orphaned_rooms(10).unwrap(), [id]);
    let taken = rig.store.take_rooms(&[id]).unwrap().remove(0);
    assert_eq!((&*taken.state, &*taken.log), ("mended", &b"log"[..]));
    assert_eq!(taken.progress, b"far");
    let mended = Mended::Holder { key, holder: holder.clone(), location: None };
    rig.store.put_back(character.number, &mended).unwrap();
    assert_eq!(rig.store.fetch_character("ann").unwrap(), Some(holder));
    assert_eq!((rig.faults(), rig.store.count_set_aside().unwrap()), ((1, vec![]), 0));
}

fn a_bot_with_only_a_grant_is_listed_for_a_purge(mut rig: Rig) {
    let (new, state) = (Some(item(1)), ChangeState::Pending);
    let change = ItemChange { item: ItemId(1), new, bound: false, reference: None, state };
    rig.store.put_item_change("bot:a", "key", &change).unwrap();
    rig.store.fetch_character("bot:a").unwrap();
    let mut listed = |or_never| rig.store.idle_accounts("bot:", 1 << 40, or_never, "", 9).unwrap();
    assert_eq!([false, true].map(&mut listed), [vec![], vec!["bot:a".to_owned()]]);
    assert_eq!(rig.store.delete_accounts(&["bot:a".into()]).unwrap(), 1);
    assert_eq!(rig.faults(), (0, vec![]));
}

fn the_head_of_a_log_can_be_rewritten_and_its_replay_saved_again(mut rig: Rig) {
    let id = BattleId(1);
    let mut counter = CommitCounter::new(id);
    let [first, second] =
        ["ann ", "round "].map(|line| Commit { log: line.into(), ..counter.next(state("s")) });
    rig.store.commit(&[&first, &second], &[(id, id, b"ann round end")]).unwrap();
    rig.store.rewrite_log_head(id, &|head| Ok([b"not ", &head[3..]].concat())).unwrap();
    assert_eq!(rig.store.log(id).unwrap(), b"not  round ");
    assert_eq!(rig.store.replay(id).unwrap(), None);
    rig.store.commit(&[], &[(id, id, b"not  round end")]).unwrap();
    assert!(rig.store.replay(id).unwrap().is_none_or(|it| it == b"not  round end"));
}

fn a_report_of_a_death_loses_the_name_of_a_deleted_killer(mut rig: Rig) {
    use wego_protocol::world::{Blow, Killer};
    let corpse = StoredCorpse {
        location: "field".into(),
        cell: Default::default(),
        pile: wego_protocol::PileId(1),
        until: 0,
    };
    let victim = |killer: &str, footage| {
        let blow = Blow { by: Killer::Player(killer.into()), ..Blow::default() };
        let report = StoredReport {
            corpse: corpse.clone(),
            date: 0,
            away: true,
            blow,
            lost: vec![],
            footage,
            setting: 0,
        };
        let deaths = Deaths { corpses: vec![], report: Some(report.into()) };
        Holder { deaths, items: vec![item(1)], ..Holder::newcomer() }
    };
    let (killer, seen) = (Some("user:k".into()), vec!["user:k".into()]);
    rig.commit(&[&Commit {
        holders: vec![(Holder::character_key("user:v"), Some(victim("Kim", Some("AA==".into()))))],
        accounts: vec![("user:k".into(), "Kim".into())],
        mentions: vec![Mentions { victim: "user:v".into(), killer, seen }],
        ..CommitCounter::new(BattleId(1)).next(state("s"))
    }]);
    rig.store.delete_accounts(&["user:k".into()]).unwrap();
    assert!(rig.store.character("user:v").unwrap() == Some(victim("Deleted player", None)));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_account_has_one_server_and_follows_its_seat_to_the_next() {
    let url = new_database();
    let (mut one, mut two) = (joined(&url, 1), joined(&url, 2));
    let claim = |store: &mut Postgres, name: &str| match store
        .membership()
        .answer([Question::Claim(name.into())].iter(), Duration::ZERO)
        .unwrap()[0]
    {
        Owner::Us(..) => "us".to_owned(),
        Owner::Peer(ref peer) => peer.id.to_string(),
        _ => "wait".into(),
    };
    assert_eq!([claim(&mut one, "idle"), claim(&mut two, "idle")], ["us", "1"]);
    let accounts = vec![("idle".into(), "I".into()), ("seated".into(), "S".into())];
    one.commit(
        &[&Commit {
            seated: vec!["seated".into()],
            accounts,
            ..CommitCounter::new(BattleId(1)).next(state("s"))
        }],
        &[],
    )
    .unwrap();
    assert_eq!(
        (
            two.delete_accounts(&["idle".into(), "seated".into()]).unwrap(),
            two.membership().remove_expired().unwrap().len()
        ),
        (0, 0)
    );
    one.membership().renew(Duration::ZERO, false).unwrap();
    assert_eq!([claim(&mut two, "idle"), claim(&mut two, "seated")], ["wait", "wait"]);
    assert!(
        two.membership().remove_expired().unwrap().len() == 1
            && !one.membership().renew(LEASE, false).unwrap()
    );
    assert_eq!([claim(&mut two, "idle"), claim(&mut two, "seated")], ["us", "wait"]);
    assert_eq!(take_orphans(&mut two).len(), 1);
    assert_eq!(claim(&mut joined(&url, 3), "seated"), "2");
    // Not even a room or a replay that nobody has heard of gets through.
    assert_eq!(
        one.commit(&[&finished(5)], &[(BattleId(6), BattleId(6), b"replay")]).unwrap(),
        [BattleId(5), BattleId(6)]
    );
    assert!(two.results(0, 9).unwrap().is_empty() && two.replay(BattleId(6)).unwrap().is_none());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_oldest_replays_go_first() {
    let mut store = joined(&new_database(), 1);
    let (file, ids) = (vec![0; 400 << 10], [4, 3, 2, 1].map(BattleId));
    // Those of arenas and of a location share the limits.
    for battle in ids {
        let room = if battle.0 % 2 == 0 { battle } else { BattleId(9) };
        store.commit(&[], &[(room, battle, &file[..])]).unwrap();
    }
    let mut kept = |keep, megabytes| {
        store.trim_replays(crate::settings::Retention { keep, megabytes }).unwrap();
        ids.map(|id| store.replay(id).unwrap().is_some())
    };
    assert_eq!([kept(3, 9), kept(3, 1)], [[false, true, true, true], [false, false, true, true]]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_trim_that_leaves_some_for_later_says_so() {
    let (mut store, file) = (joined(&new_database(), 1), vec![0; 35 << 20]);
    let ids = [1, 2, 3].map(BattleId);
    for battle in ids {
        store.commit(&[], &[(BattleId(9), battle, &file[..])]).unwrap();
    }
    let mut trim = || {
        let more = store.trim_replays(crate::settings::Retention { keep: 0, megabytes: 9 });
        (more.unwrap(), ids.map(|id| store.replay(id).unwrap().is_some()))
    };
    assert_eq!([trim(), trim()], [(true, [false, false, true]), (false, [false; 3])]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_arenas_log_stays_as_its_replay_and_goes_with_it() {
    let url = new_database();
    let (mut store, id) = (joined(&url, 1), BattleId(1));
    let mut client = ::postgres::Client::connect(&url, ::postgres::NoTls).unwrap();
    let mut text = |sql: &str| -> Option<String> { client.query_one(sql, &[]).unwrap().get(0) };
    let logs = "SELECT encode(string_agg(bytes, '' ORDER BY sequence), 'escape') FROM logs";
    let trim = |store: &mut Postgres| {
        store.trim_replays(crate::settings::Retention { keep: 0, megabytes: 9 }).unwrap();
    };
    for closes_at_once in [true, false] {
        let mut counter = CommitCounter::new(id);
        let [first, second] = ["head ", "round "].map(|line| Commit {
            log: line.into(),
            progress: vec![1],
            ..counter.next(state("s"))
        });
        let (removal, replay) = (counter.next(None), [(id, id, &b"head round end"[..])]);
        store.commit(&[&first], &[]).unwrap();
        if closes_at_once {
            store.commit(&[&second, &removal], &replay).unwrap();
        } else {
            store.commit(&[&second], &replay).unwrap();
            trim(&mut store);
            assert_eq!(store.log(id).unwrap(), b"head round ");
            store.commit(&[&removal], &[]).unwrap();
        }
        assert_eq!(store.replay(id).unwrap().unwrap(), b"head round end");
        assert_eq!(text("SELECT encode(last_lines, 'escape') FROM logged_replays").unwrap(), "end");
        assert_eq!(text(logs).unwrap(), "head round ");

        text("DELETE FROM logs WHERE sequence = 2 RETURNING ''");
        assert!(store.replay(id).unwrap_err().to_string().contains("is damaged"));
        trim(&mut store);
        assert_eq!((store.replay(id).unwrap(), text(logs)), (None, None));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_long_log_is_read_whole() {
    let (mut store, mut counter) = (joined(&new_database(), 1), CommitCounter::new(BattleId(1)));
    let lines = [vec![1; 700_000], vec![2; 700_000]];
    for log in lines.clone() {
        store.commit(&[&Commit { log, ..counter.next(state("s")) }], &[]).unwrap();
    }
    assert!(store.log(BattleId(1)).unwrap() == lines.concat());
}
