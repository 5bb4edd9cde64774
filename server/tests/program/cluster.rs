//! Several servers on one PostgreSQL.

use std::time::{Duration, Instant};

use wego_client::protocol::Farewell;
use wego_client::{Notice, Options, Request};

use crate::cuts::crowd::{BRISK, Crowd};
use crate::database::Database;
use crate::people::Person;
use crate::running::{Server, WITH_ADMIN, program, run, wait_for};

pub(crate) const LOCATIONS: u64 = 7;

fn join(database: &Database, settings: &[&str]) -> Server {
    Server::start(&[&[&*format!("database={}", database.url()), WITH_ADMIN], settings].concat())
}

fn settled<const N: usize>(database: &Database, settings: &[&str]) -> [Server; N] {
    let servers = [(); N].map(|()| join(database, settings));
    wait_until_spread(&servers.each_ref());
    servers
}

pub(crate) fn wait_until_spread(servers: &[&Server]) {
    wait_for("the locations to be spread", || {
        let counts: Vec<u64> =
            servers.iter().map(|server| server.metric("wego_locations")).collect();
        let even = counts.iter().sum::<u64>() == LOCATIONS
            && counts.iter().max()? - counts.iter().min()? <= 1;
        (even
            && servers
                .iter()
                .all(|server| server.metric("wego_peers") as usize == servers.len() - 1))
        .then_some(())
    });
}

/// The same ticket is the same player on any server.
pub(crate) const KEYS: &str = "auth.keys=[{ id = 'k', algorithm = 'HS256', secret = 'a-secret-of-thirty-two-bytes-or-more' }]";

fn options(server: &Server, name: &str) -> Options {
    let mut options = Options::new(server.udp, name);
    (options.profile, options.ticket) =
        (None, Some(run(program().args(["ticket", name, "--set", KEYS])).1));
    options
}

pub(crate) fn person(server: &Server, name: &str) -> Person {
    Person::with(options(server, name))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn queues_codes_logins_and_the_admin_api_work_across_servers() {
    let database = Database::start();
    let [one, two] = settled(&database, &[KEYS]);
    let key = |server: &Server| server.log().split_once(" key=").unwrap().1[..64].to_owned();
    assert_eq!(key(&one), key(&two));

    let (ann, bob) = (person(&one, "ann"), person(&two, "bob"));
    [&ann, &bob].into_iter().for_each(|player| player.ask(Request::quick_match("duel")));
    let battle = ann.joins().briefing().battle;
    assert_eq!(bob.joins().briefing().battle, battle);
    // Wherever he logs in again, he takes over from himself and is back in his seat.
    let mut last = ann;
    for server in [&one, &two] {
        let again = person(server, "ann");
        assert_eq!(
            (again.joins().briefing().battle, last.farewell()),
            (battle, Farewell::REPLACED)
        );
        last = again;
    }

    let (cy, dee) = (person(&one, "cy"), person(&two, "dee"));
    cy.ask(Request::CreateRoom { mode: "duel".into(), squad: String::new() });
    let code =
        cy.hears(|notice| if let Notice::Waiting(room) = notice { Some(room.code) } else { None });
    wait_for("the code to be listed", || {
        (database.count("claims WHERE name LIKE 'code/%'") == 1).then_some(())
    });
    let join =
        |code: &str| Request::JoinRoom { code: code.into(), squad: String::new(), team: None };
    dee.ask(join("AAAAAA"));
    assert_eq!(dee.refusal(), wego_client::protocol::Reason::UNKNOWN_ROOM);
    dee.ask(join(&code));
    assert_eq!(cy.joins().briefing().battle, dee.joins().briefing().battle);

    let (eve, fay) = (person(&one, "eve"), person(&two, "fay"));
    assert_eq!(
        [one.admin(&["players"]).len(), two.admin(&["rooms"]).len()],
        [6, 2 + LOCATIONS as usize]
    );
    one.admin(&["announce", "hello"]);
    fay.hears(|notice| matches!(notice, Notice::Announcement { .. }).then_some(()));
    let made = one.admin(&["match", "--key=k", "user:eve", "user:fay"]);
    assert_eq!(two.admin(&["match", "--key=k", "user:eve", "user:fay"]), made);
    assert_eq!(eve.joins().briefing().battle, fay.joins().briefing().battle);
    assert!(two.try_admin(&["match", "user:eve"]).1.contains("409"));
    two.admin(&["ban", "user:eve"]);
    assert_eq!(eve.farewell(), Farewell::BANNED);
    let banned = wego_client::Client::connect(options(&two, "eve")).unwrap();
    let refused = wait_for("a refusal", || {
        if let Notice::Disconnected { reason, .. } = banned.poll()? { Some(reason) } else { None }
    });
    assert_eq!(refused, Farewell::BANNED);
    let sent =
        fay.hears(
            |notice| if let Notice::Ended { replay, .. } = notice { Some(replay) } else { None },
        );
    let file = two.folder.path().join("fetched");
    two.admin(&["replay", made[0]["battle"].as_str().unwrap(), file.to_str().unwrap()]);
    assert!(std::fs::read(file).unwrap() == sent && two.admin(&["results"]).len() == 1);

    fay.ask(Request::EnterWorld);
    let carried = fay.joins().knowledge().view().items.len();
    [&one, &two].into_iter().for_each(|server| drop(server.admin(&["grant", "user:fay", "boots"])));
    wait_for("both pairs", || {
        (fay.client.battle()?.knowledge().view().items.len() == carried + 2).then_some(())
    });
    drop((last, bob, cy, dee, fay));
    wait_for("the idle to be let go", || (database.count("claims") == 4).then_some(()));
    database.audit();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_draining_server_hands_its_locations_and_battles_over() {
    let database = Database::start();
    let [mut one, two] = settled(&database, &["drain_ms=1500", "cluster.lease_ms=600000"]);
    let mut options = Options::new(one.udp, "ann");
    (options.profile, options.more_servers) = (None, vec![two.udp]);
    let ann = Person::with(options);
    ann.ask(Request::quick_match("practice"));
    let battle = ann.joins().briefing().battle;
    one.signal("TERM");
    wait_for("the locations to go", || (two.metric("wego_locations") == LOCATIONS).then_some(()));
    assert_eq!(
        (one.exit_code(), ann.joins().briefing().battle, two.metric("wego_arenas")),
        (Some(0), battle, 1)
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_that_cannot_renew_sends_its_players_away_and_resumes_if_its_rooms_are_still_its_own() {
    let database = Database::start();
    let servers: [Server; 2] = settled(
        &database,
        &["cluster.lease_ms=2000", "round.planning_ms=200", "arena.round_cap=1000"],
    );
    let ann = Person::new(&servers[0], "ann");
    ann.ask(Request::quick_match("practice"));
    let battle = ann.joins().briefing().battle;
    let counts = |name| servers.each_ref().map(|server| server.metric(name));
    let taken_over = counts("wego_rooms_taken_over_total");
    database.control("stop");
    wait_for("both leases to run out", || {
        servers
            .iter()
            .all(|server| server.get("/readyz").contains("lease has run out"))
            .then_some(())
    });
    ann.hears(|notice| matches!(notice, Notice::Redirected).then_some(()));
    wait_for("the other server to send him on too", || {
        (counts("wego_redirects_total")[1] > 0).then_some(())
    });
    database.control("start");
    ann.joins();
    wait_until_spread(&servers.each_ref());
    assert_eq!(
        (counts("wego_leases_lost_total"), counts("wego_rooms_taken_over_total")),
        ([0, 0], taken_over)
    );
    assert_eq!(ann.client.battle().unwrap().briefing().battle, battle);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_player_who_comes_while_his_room_is_being_loaded_is_never_told_that_he_is_idle() {
    let database = Database::start();
    let [mut one, two] = settled(&database, &[KEYS]);
    let ann = person(&one, "ann");
    ann.ask(Request::quick_match("practice"));
    let battle = ann.joins().briefing().battle;
    one.kill();
    // The other server can take the room, but cannot read it.
    let mut lock = database.connect();
    lock.batch_execute("BEGIN; LOCK logs").unwrap();
    wait_for("the room to be taken", || {
        (database.count("rooms WHERE NOT location AND epoch = 2") == 1).then_some(())
    });
    let again = wego_client::Client::connect(options(&two, "ann")).unwrap();
    let mut lock = Some(lock);
    let resumed = wait_for("his seat", || match again.poll()? {
        Notice::Idle => panic!("he was told that he has no seat"),
        Notice::Joined { briefing, .. } => Some(briefing.battle),
        Notice::Redirected => lock.take().and(None),
        _ => None,
    });
    assert_eq!(resumed, battle);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_uses_tls_where_it_can_and_a_newer_schema_is_refused() {
    let database = Database::start();
    let _server = join(&database, &[]);
    assert_eq!(database.count("pg_stat_activity JOIN pg_stat_ssl USING (pid) WHERE application_name LIKE 'wego %' AND NOT ssl"), 0);
    database.connect().batch_execute("UPDATE wego SET version = 99").unwrap();
    let (_, said) = run(program().args(["key", "--database", &database.url()]));
    assert!(said.contains("schema is version 99, newer than"), "{said}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_fullest_log_has_neither_the_password_nor_the_servers_key() {
    let database = Database::start();
    let url = database.url().replace('@', ":hunter2@");
    let log = Server::start(&[&format!("database={url}"), "log=trace"]).log();
    let key: Vec<u8> =
        database.connect().query_one("SELECT server_key FROM wego", &[]).unwrap().get(0);
    assert!(log.contains("with parameters"), "the driver's lines are missing");
    assert!(!log.contains(&format!("{key:?}")) && !log.contains("hunter2"));
}

/// Has a player finish a battle, and returns the result.
fn resign(player: &Person, server: &Server) -> serde_json::Value {
    let before = server.admin(&["results"]).len();
    player.ask(Request::Resign);
    player.hears(|notice| matches!(notice, Notice::Idle).then_some(()));
    server.admin(&["results"]).remove(before)
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_finds_the_primary_behind_a_standby_and_follows_a_failover() {
    let primary = Database::start();
    let standby = primary.standby();
    primary.run("ALTER SYSTEM SET synchronous_standby_names = '*'");
    primary.reload();
    let url = format!("postgres://postgres@{},{}/postgres", standby.address(), primary.address());
    let server = Server::start(&[&format!("database={url}"), WITH_ADMIN]);
    let ann = Person::new(&server, "ann");
    ann.ask(Request::quick_match("practice"));
    ann.joins();
    wait_for("the standby to catch up", || (standby.count("accounts") == 1).then_some(()));
    standby.audit();
    primary.control("stop");
    server.wait_for_log("it is a standby");
    standby.run("SELECT pg_promote()");
    server.wait_for_log("the database can be reached again");
    server.wait_for_readiness("ok");
    assert_eq!(resign(&ann, &server)["players"][0]["account"], *ann.account);
    standby.audit();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_that_cannot_hold_every_name_is_refused_before_it_is_used() {
    let database = Database::start();
    let with = |encoding: &str| {
        let name = encoding.to_lowercase();
        database.run(&format!(
            "CREATE DATABASE {name} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"
        ));
        format!("postgres://postgres@{}/{name}", database.address())
    };
    for encoding in ["WIN1252", "LATIN1", "EUC_JP"] {
        let url = with(encoding);
        let ports = ["--set=listen=127.0.0.1:0", "--set=http=127.0.0.1:0"];
        let (served, said) = run(program().args(["--database", &url]).args(ports));
        assert!(!served && said.contains(encoding) && said.contains("createdb"), "{said}");
        let (_, said) = run(program().args(["audit", "--database", &url]));
        assert!(said.contains("holds no world yet"), "{said}");
    }
    let server = Server::start(&[&format!("database={}", with("SQL_ASCII")), WITH_ADMIN]);
    let player = Person::new(&server, "Жанна");
    player.ask(Request::quick_match("practice"));
    player.joins();
    resign(&player, &server);
    assert_eq!(server.admin(&["account", &player.account])[0]["record"]["name"], "Жанна");
}

fn play_and_take_over_behind_pgbouncer(mode: &str) -> Database {
    let database = Database::behind_pooler(mode);
    let setting = format!("database={}", database.pooler_url());
    let [mut one, two] = [(); 2].map(|()| Server::start(&[&setting, WITH_ADMIN, KEYS]));
    wait_until_spread(&[&one, &two]);
    let (ann, bob) = (person(&one, "ann"), person(&two, "bob"));
    two.admin(&["grant", &bob.account, "boots"]);
    bob.ask(Request::EnterWorld);
    ann.ask(Request::quick_match("practice"));
    let (battle, _) = (ann.joins().briefing().battle, bob.joins());
    one.kill();
    wait_until_spread(&[&two]);
    let ann = person(&two, "ann");
    assert_eq!(ann.joins().briefing().battle, battle);
    assert_eq!(resign(&ann, &two)["battle"], format!("{:016x}", battle.0));
    let (sound, said) = run(program().args(["audit", "--database", &database.pooler_url()]));
    assert!(sound, "{said}");
    assert!(!database.log().contains("ERROR"), "{}", database.log());

    // A statement that waits is still ended by the database, and not only given up on.
    let mut lock = database.connect();
    lock.batch_execute("BEGIN; LOCK servers").unwrap();
    wait_for("the limit", || database.log().contains("due to statement timeout").then_some(()));
    database
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn pgbouncer_works_in_session_mode() {
    play_and_take_over_behind_pgbouncer("session");
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn pgbouncer_works_in_transaction_mode_and_its_other_clients_inherit_nothing() {
    let database = play_and_take_over_behind_pgbouncer("transaction");
    let mut other = postgres::Client::connect(&database.pooler_url(), postgres::NoTls).unwrap();
    let left = "SELECT FROM pg_prepared_statements
        UNION ALL SELECT FROM pg_settings WHERE name LIKE '%timeout' AND source = 'session'";
    // Its backends take turns.
    for _ in 0..20 {
        assert_eq!(other.query_typed(left, &[]).unwrap().len(), 0);
    }
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn a_server_waits_for_a_database_that_is_down_behind_pgbouncer() {
    let database = Database::behind_pooler("transaction");
    let url = database.pooler_url();
    // PgBouncer holds a client in silence until it has once reached the database.
    assert!(run(program().args(["key", "--database", &url])).0);
    database.control("stop");
    let server = Server::starting(&[&format!("--database={url}?connect_timeout=2")]);
    server.wait_for_log("db error");
    database.control("start");
    server.wait_for_readiness("ok");
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn pgbouncer_in_statement_mode_is_refused() {
    let database = Database::behind_pooler("statement");
    let (done, said) = run(program().args(["key", "--database", &database.pooler_url()]));
    assert!(!done && said.contains("not allowed in statement pooling mode"), "{said}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_sqlite_world_moves_to_postgres_with_its_key_items_results_and_running_battles() {
    let (database, mut old) = (Database::start(), Server::start(&[WITH_ADMIN]));
    let [ann, bob, cy] = ["ann", "bob", "cy"].map(|name| Person::new(&old, name));
    [&ann, &cy].into_iter().for_each(|player| player.ask(Request::quick_match("practice")));
    bob.ask(Request::EnterWorld);
    let ids = |battle: wego_client::Battle| {
        battle.knowledge().view().items.iter().map(|placed| placed.item.id).collect::<Vec<_>>()
    };
    let (battle, carried) = (ann.joins().briefing().battle, ids(bob.joins()));
    cy.joins();
    cy.ask(Request::Resign);
    cy.hears(|notice| matches!(notice, Notice::Idle).then_some(()));
    old.admin(&["mute", &cy.account]);
    old.admin(&["grant", &cy.account, "boots"]);
    let (results, folder) = (old.admin(&["results"]), old.folder.path().to_owned());
    let move_it = || {
        run(program()
            .args(["move-store", "--database", &database.url(), "--data-dir"])
            .arg(&folder))
    };
    assert!(move_it().1.contains("another server is using") && old.terminate());
    let (moved, said) = move_it();
    assert!(
        moved
            && said.contains("1 results, 1 sanctions, 1 parcels, 1 replays")
            && move_it().1.contains("holds a world already"),
        "{said}"
    );
    assert_eq!(database.audit(), run(program().args(["audit", "--data-dir"]).arg(&folder)).1);
    let new = join(&database, &[&format!("listen={}", old.udp)]);
    assert_eq!(
        (ann.joins().briefing().battle, ids(bob.joins()), new.admin(&["results"])),
        (battle, carried, results)
    );
}

/// `WEGO_BOTS` sets how many roam the world. A tenth as many fight in arenas.
#[test]
#[ignore = "needs PostgreSQL, and takes minutes"]
fn play_goes_on_through_a_kill_a_freeze_and_a_restart_of_the_database() {
    let bots: u32 = std::env::var("WEGO_BOTS").map_or(60, |count| count.parse().unwrap());
    let database = Database::start();
    let [mut one, two, three] = settled(&database, &BRISK);
    let (started, crowd) = (Instant::now(), Crowd::start(&[&one, &two, &three], bots));
    let resumes = |what: &str, since: Instant, servers: &[&Server]| {
        crowd.wait_until_playing(&database, servers);
        println!("{what}: everyone was back after {:.1?}", since.elapsed());
    };
    let total = |name| [&one, &two, &three].map(|server| server.metric(name)).iter().sum::<u64>();
    crowd.wait_until_playing(&database, &[&one, &two, &three]);
    let for_logins = total("wego_redirects_total");
    wait_for("bots to cross between servers", || {
        (total("wego_redirects_total") > for_logins).then_some(())
    });
    std::thread::sleep(Duration::from_secs(16).saturating_sub(started.elapsed()));
    assert_eq!(total("wego_disconnects_total{reason=\"timed_out\"}"), 0, "goodbyes were lost");

    one.restart(|_| resumes("a kill", Instant::now(), &[&two, &three]));
    wait_until_spread(&[&one, &two, &three]);
    std::thread::sleep(Duration::from_secs(5));

    // Any write that the frozen server makes after waking is noted, with the name that it then had.
    let name: String = database
        .connect()
        .query_one("SELECT 'wego ' || id FROM servers WHERE address = $1", &[&two.udp.to_string()])
        .unwrap()
        .get(0);
    two.signal("STOP");
    resumes("a freeze", Instant::now(), &[&one, &three]);
    let mut watch = format!(
        "CREATE TABLE stale (what text); CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
         INSERT INTO stale SELECT TG_TABLE_NAME WHERE current_setting('application_name') = '{name}'; RETURN NULL; END $$;"
    );
    for table in
        ["rooms", "logs", "holders", "items", "results", "replays", "logged_replays", "claims"]
    {
        watch += &format!(
            "CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON {table} FOR EACH ROW EXECUTE FUNCTION note();"
        );
    }
    watch
        .split_inclusive("$$;")
        .flat_map(|part| {
            if part.contains("$$") { vec![part] } else { part.split_inclusive(';').collect() }
        })
        .for_each(|statement| database.connect().batch_execute(statement).unwrap());
    two.signal("CONT");
    wait_until_spread(&[&one, &two, &three]);
    assert_eq!(two.metric("wego_leases_lost_total"), 1);
    std::thread::sleep(Duration::from_secs(5));

    let stopped = Instant::now();
    database.control("stop");
    database.control("start");
    resumes("a crash of the database", stopped, &[&one, &two, &three]);
    assert!(crowd.finish().loots >= 10);
    println!("{}", database.audit());
    assert_eq!(database.count("stale"), 0);
}
