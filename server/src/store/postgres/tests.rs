//! What only PostgreSQL has. The rest is in the suite for every store.

use std::net::TcpListener;

use wego_protocol::BattleId;

use super::link::Session;
use super::{Postgres, results};
use crate::store::Records;
use crate::store::tests::new_database;

const UNREAD: i64 = 30_000;

/// Of the table and of its indexes.
fn rows_read<T>(store: &mut Postgres, work: impl FnOnce(&mut Session) -> anyhow::Result<T>) -> i64 {
    let sql = "SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class
        WHERE relname LIKE '%results%'";
    let counted = store.link.transaction(|session| {
        let before: i64 = session.query(sql, &[])?[0].get(0);
        work(session)?;
        Ok(session.query(sql, &[])?[0].get::<_, i64>(0) - before)
    });
    counted.unwrap()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_page_of_results_costs_the_same_however_many_there_are_and_whatever_the_statistics_say() {
    let mut store = Postgres::prepare(&new_database()).unwrap();
    let run = |store: &mut Postgres, sql| store.link.with(|session| session.run(sql)).unwrap();
    let fill = format!(
        "INSERT INTO results SELECT NULL, -n, n, 'duel', 'quiet', NULL, '[]'
         FROM generate_series(1, {UNREAD}) AS n"
    );
    run(&mut store, &fill);
    let mut cursor = 0;
    let all_read = "UPDATE results SET number = finished WHERE number IS NULL";
    for change in ["", "ANALYZE results", all_read, "ANALYZE results"] {
        run(&mut store, change);
        // The first page after a change passes over the index entries that it left dead.
        store.results(cursor, 100).unwrap();
        // From its sixth run, a prepared statement may get another plan.
        for _ in 0..7 {
            let read = rows_read(&mut store, |session| results::page(session, cursor, 100));
            assert!((100..1000).contains(&read), "{read} rows were read after {change:?}");
            let page = store.results(cursor, 100).unwrap();
            assert!(page.iter().map(|it| it.finished).eq(cursor + 1..=cursor + 100));
            cursor = page[99].cursor;
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_result_that_is_fetched_from_behind_many_unread_has_its_cursor_and_is_listed_once() {
    let mut store = Postgres::prepare(&new_database()).unwrap();
    let fill = "INSERT INTO results SELECT NULL, n, n, 'duel', 'quiet', NULL, '[]'
        FROM generate_series(1, 12000) AS n";
    store.link.query(fill, &[]).unwrap();
    let newest = store.result(BattleId(12000)).unwrap().unwrap();
    let mut listed = store.results(0, 1000).unwrap();
    while listed.len() < 12000 {
        listed.extend(store.results(listed.last().unwrap().cursor, 1000).unwrap());
    }
    assert!(listed.iter().map(|it| it.cursor).eq(1..=12000));
    assert_eq!(listed[newest.cursor as usize - 1].battle, newest.battle);
}

#[test]
fn a_database_that_is_not_there_or_hangs_up_or_is_silent_may_come_up() {
    let may_come_up = |address, options: &str| {
        let url = format!("postgres://wego@{address}/wego?connect_timeout=1&{options}");
        Postgres::may_come_up(&Postgres::prepare(&url).err().unwrap())
    };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    // Docker's proxy for a published port hangs up until the database listens.
    std::thread::scope(|scope| {
        scope.spawn(|| drop(listener.accept()));
        assert!(may_come_up(address, "sslmode=disable"));
    });
    assert!(may_come_up(address, ""));
    drop(listener);
    assert!(may_come_up(address, ""));
    assert!(!may_come_up(address, "sslmode=sometimes"));
    assert!(!may_come_up(address, "sslrootcert=no-such-file"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_silent_host_is_passed_over_and_not_waited_for_again_while_the_next_one_works() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = new_database().replace('@', &format!("@{},", silent.local_addr().unwrap()));
    let mut store = Postgres::read(&format!("{url}?connect_timeout=2")).unwrap();
    // An error ends the connection.
    store.link.query("SELECT 1 / 0", &[]).unwrap_err();
    store.link.query("SELECT 1", &[]).unwrap();
    silent.set_nonblocking(true).unwrap();
    assert_eq!(silent.incoming().map_while(Result::ok).count(), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_that_is_full_or_read_only_may_come_up_and_one_that_refuses_will_not() {
    let url = new_database();
    let name = url.rsplit('/').next().unwrap();
    let may_come_up = |url: &str| Postgres::may_come_up(&Postgres::prepare(url).err().unwrap());
    let mut store = Postgres::prepare(&url).unwrap();
    let mut run = |sql: &str| store.link.with(|session| session.run(sql)).unwrap();
    run(&format!("CREATE USER {name} CONNECTION LIMIT 0"));
    assert!(may_come_up(&format!("{url}?user={name}")));
    assert!(may_come_up(&format!("{url}?options=-c%20default_transaction_read_only%3Don")));
    for wrong in ["user=nobody", "dbname=none", "sslmode=verify-full", "channel_binding=require"] {
        assert!(!may_come_up(&format!("{url}?{wrong}")), "{wrong}");
    }
    run("UPDATE wego SET version = 99");
    assert!(!may_come_up(&url));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_result_that_a_released_server_writes_is_in_its_players_history() {
    let mut store = Postgres::prepare(&new_database()).unwrap();
    let write = r#"INSERT INTO accounts (id, name, created, last_played) VALUES ('user:a', 'A', 1, 1);
        INSERT INTO results VALUES (NULL, 7, 9, 'duel', 'quiet', NULL, '[["user:a",1],["user:gone",2]]')"#;
    store.link.with(|session| session.run(write)).unwrap();
    let rows = store.link.query("SELECT account FROM result_players", &[]).unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.get::<_, &str>(0))), ["user:a"]);
}
