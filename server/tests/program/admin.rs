//! The admin API, mostly through its command line.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use wego_bots::Swarm;
use wego_client::protocol::{BattleId, Farewell, Reason};
use wego_client::{Notice, Request};

use crate::people::Person;
use crate::running::{Server, TOKEN, WITH_ADMIN, program, run, wait_for};

/// The status and the body.
pub(crate) fn call(server: &Server, token: &str, line: &str, body: &str) -> (u16, String) {
    let (mut stream, mut reply) =
        (TcpStream::connect(server.admin_address()).unwrap(), String::new());
    let head = format!(
        "{line} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {}",
        body.len()
    );
    write!(stream, "{head}\r\n\r\n{body}").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
}

fn audit(server: &Server) -> String {
    let (sound, lines) = run(program().arg("audit").arg("--data-dir").arg(server.folder.path()));
    assert!(sound, "{lines}");
    lines
}

#[test]
fn it_is_off_without_a_token_and_refuses_a_wrong_one() {
    assert!(!Server::start(&[]).log().contains("admin="));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("token");
    std::fs::write(&file, format!("\u{feff}{TOKEN}\r\n")).unwrap();
    let server = Server::start(&[&format!("admin.token_file={}", file.display())]);
    let statuses =
        ["", &TOKEN[1..], TOKEN].map(|token| call(&server, token, "PUT /v1/drain", "").0);
    assert_eq!((statuses, server.metric("wego_admin_denied_total")), ([401, 401, 200], 2));
    assert!(server.log().contains("path=\"/v1/drain\"") && !server.log().contains(TOKEN));
    let (started, why) = run(program().args(["check", "--set=admin.token=hunter2"]));
    assert!(
        !started && why.contains("admin.token: a token is 32") && !why.contains("hunter2"),
        "{why}"
    );
}

#[test]
fn every_described_route_exists() {
    let server = Server::start(&[WITH_ADMIN]);
    let (mut path, mut routes) = (String::new(), 0);
    for line in call(&server, TOKEN, "GET /openapi.yaml", "").1.lines() {
        if let Some(rest) = line.strip_prefix("  /") {
            path = format!(
                "/{}",
                rest.trim_end_matches(':').replace("{account}", "user:a").replace(['{', '}'], "")
            );
        } else if let Some(method @ ("get" | "put" | "post" | "delete")) =
            line.trim().strip_suffix(':')
        {
            let (_, body) = call(&server, TOKEN, &format!("{} {path}", method.to_uppercase()), "");
            assert!(!body.contains("no such route"), "{method} {path}");
            routes += 1;
        }
    }
    assert_eq!(routes, 32);
    assert!(call(&server, TOKEN, "POST /v1/status", "").1.contains("no such route"));
}

#[test]
fn a_bad_request_is_told_the_cause() {
    let server = Server::start(&[WITH_ADMIN]);
    let soldiers = |count: usize, item: &str| {
        json!({ "players": [{ "account": "user:a", "soldiers": vec![json!({ "name": "A", "items": [item] }); count] }] }).to_string()
    };
    for (line, body, cause) in [
        (
            "PUT /v1/matches/k",
            r#"{"players":[{"account":"user:a","sqad":"x"}]}"#,
            "players.0.sqad: unknown key",
        ),
        (
            "PUT /v1/matches/k",
            r#"{"players":[{"account":"user:a","team":"x"}]}"#,
            "players[0].team: invalid type",
        ),
        (
            "PUT /v1/matches/k",
            r#"{"players":[{"account":"user:a"},{"account":"user:a"}]}"#,
            "listed twice",
        ),
        ("PUT /v1/matches/k", r#"{"players":[{"account":"user:a","team":3}]}"#, "players[0].team"),
        ("PUT /v1/matches/k", r#"{"players":[{"account":"ann"}]}"#, "is no account"),
        (
            "PUT /v1/matches/k",
            &soldiers(1, "laser"),
            "players[0].soldiers[0].items: there is no item",
        ),
        ("PUT /v1/matches/k", &soldiers(13, "rifle"), "1 to 12 soldiers"),
        ("PUT /v1/accounts/user:a/ban", r#"{"until":1800000000000}"#, "not milliseconds"),
        ("PUT /v1/announcements/k", r#"{"text":"\u001b[2J"}"#, "plain characters"),
        ("GET /v1/results?after=-1", "", "after:"),
        ("PUT /v1/matches/k", r#"{"players":[{"account":"user:a"}],"map":"x"}"#, "map: "),
        ("PUT /v1/matches/k", r#"{"players":[{"account":"user:a"}],"spawns":[1,1]}"#, "spawns: "),
        ("PUT /v1/matches/k", r#"{"players":[{"account":"user:a"}],"rated":true}"#, "rated: "),
        ("DELETE /v1/battles/x", "", "16 hex digits"),
        ("GET /v1/notices?after=x", "", "after:"),
        ("GET /v1/players?limit=0", "", "limit:"),
        ("GET /v1/replays/..%2Fwego.db", "", "16 hex digits"),
        ("POST /v1/purge", "", "give bots"),
    ] {
        let (status, reply) = call(&server, TOKEN, line, body);
        assert!(status == 400 && reply.contains(cause), "{line} {body}: {status} {reply}");
    }
    assert_eq!(server.metric("wego_battles_started_total"), 0);
}

#[test]
fn a_match_is_made_once_for_given_players_and_its_result_and_replay_are_fetched() {
    let mut server = Server::start(&[WITH_ADMIN]);
    let (ann, mut bob) = (Person::new(&server, "ann"), Person::new(&server, "bob"));
    ann.ask(Request::quick_match("doubles"));
    ann.hears(|notice| matches!(notice, Notice::Queued { .. }).then_some(()));
    server.admin(&["kick", &bob.account]);
    assert_eq!(bob.farewell(), Farewell::KICKED);
    let own = json!([{ "name": "Solo", "agility": 9, "items": ["pistol"] }]);
    let lineup = json!({ "players": [
        { "account": ann.account, "squad": "raiders" },
        { "account": bob.account, "name": "Bob", "team": 1, "soldiers": own },
    ]});
    let create =
        |server: &Server| call(server, TOKEN, "PUT /v1/matches/final", &lineup.to_string());
    let (status, reply) = create(&server);
    assert_eq!((status, create(&server)), (201, (200, reply.clone())));
    assert!(server.try_admin(&["match", &ann.account]).1.contains("409 Conflict"));
    let battle =
        serde_json::from_str::<Value>(&reply).unwrap()["battle"].as_str().unwrap().to_owned();
    let rooms = server.admin(&["rooms"]);
    assert_eq!(rooms.iter().find(|room| room["kind"] == "arena").unwrap()["id"], *battle);
    assert_eq!(
        server.admin(&["players"]).iter().filter(|player| player["room"] == *battle).count(),
        2
    );

    bob.restart();
    let squads = [&ann, &bob].map(|person| {
        let known = person.joins().knowledge().clone();
        let first = known
            .squad()
            .filter_map(|own| known.view().profile(own.id))
            .map(|own| own.name.clone())
            .min();
        (known.team().0, known.squad().count(), first.unwrap())
    });
    assert_eq!(squads, [(2, 6, "Breacher".into()), (1, 1, "Solo".into())]);
    bob.ask(Request::Resign);
    let sent =
        ann.hears(
            |notice| if let Notice::Ended { replay, .. } = notice { Some(replay) } else { None },
        );
    let file = server.folder.path().join("fetched");
    server.admin(&["replay", &battle, file.to_str().unwrap()]);
    assert!(std::fs::read(file).unwrap() == sent);
    wait_for("the room to close", || (server.metric("wego_arenas") == 0).then_some(()));
    server.restart(|_| {});
    assert_eq!(create(&server), (200, reply));
    assert_eq!(server.admin(&["result", &battle])[0]["winner"], 2);
}

#[test]
fn matches_by_mail_are_looked_up_cancelled_and_rated_and_their_notices_and_reports_are_read() {
    let server = Server::start(&[WITH_ADMIN]);
    let (ann, bob) = (Person::new(&server, "ann"), Person::new(&server, "bob"));
    let one = |arguments: &[&str]| server.admin(arguments).remove(0);
    let column = |arguments: &[&str], key: &str| {
        Vec::from_iter(server.admin(arguments).iter().map(|line| line[key].clone()))
    };
    let start = |flags: &[&str]| {
        let reply = one(&[&["match", "--mode=mail", &ann.account, &bob.account], flags].concat());
        reply["battle"].as_str().unwrap().to_owned()
    };
    start(&["--key=off", "--map=yard", "--spawns=2,1", "--unrated"]);
    let found = one(&["battle", "--key=off"]);
    assert_eq!([&found["state"], &found["map"]], ["running", "yard"]);
    assert_eq!(one(&["matches", &ann.account])["matches"][0]["key"], "off");
    assert_eq!(column(&["notices"], "kind"), ["your_turn"; 2]);
    assert_eq!(column(&["notices", "--after=1"], "cursor"), [2]);
    for _ in 0..2 {
        assert_eq!(one(&["cancel", "--key=off"])["result"]["ending"], "cancelled");
    }

    let id = start(&[]);
    let battle = BattleId(u64::from_str_radix(&id, 16).unwrap());
    bob.ask(Request::OpenMatch(battle));
    bob.joins();
    bob.ask(Request::Chat { team_only: false, text: "hi".into() });
    bob.hears(|notice| matches!(notice, Notice::Chat { .. }).then_some(()));
    bob.ask(Request::Resign);
    wait_for("the result", || (one(&["battle", &id])["state"] == "finished").then_some(()));
    assert!(server.try_admin(&["cancel", &id]).1.contains("409 Conflict"));
    assert_eq!(column(&["history", &bob.account], "rated"), [true, false]);
    assert_eq!(column(&["leaderboard", "mail"], "name"), ["ann", "bob"]);
    assert_eq!(one(&["account", &ann.account])["ratings"][0]["wins"], 1);

    ann.ask(Request::Report { battle, name: "bob".into(), reason: "rude".into() });
    ann.hears(|notice| matches!(notice, Notice::Reported(_)).then_some(()));
    let report = one(&["reports"]);
    assert_eq!([&report["accused"], &report["chat"][0]["text"]], [&*bob.account, "hi"]);
}

#[test]
fn a_cursor_misses_no_result_and_bots_are_purged() {
    let server = Server::start(&[WITH_ADMIN, "arena.round_cap=2", "workers=3"]);
    let ann = Person::new(&server, "ann");
    ann.ask(Request::quick_match("practice"));
    ann.joins();
    let mut swarm = Swarm::new(server.udp, 20, Duration::from_secs(1));
    swarm.think = Duration::from_millis(20);
    let (swarm, mut seen, mut cursor) =
        (std::thread::spawn(move || wego_bots::run(&swarm).unwrap()), Vec::new(), 0);
    loop {
        let last_look = swarm.is_finished();
        let page = call(&server, TOKEN, &format!("GET /v1/results?after={cursor}&limit=3"), "").1;
        let page: Value = serde_json::from_str(&page).unwrap();
        seen.extend(
            page["results"].as_array().unwrap().iter().map(|result| result["battle"].to_string()),
        );
        if std::mem::replace(&mut cursor, page["next"].as_u64().unwrap()) == cursor && last_look {
            break;
        }
    }
    let distinct: std::collections::BTreeSet<_> = seen.iter().collect();
    let counts = [seen.len(), distinct.len(), server.admin(&["results"]).len()];
    assert_eq!(counts, [swarm.join().unwrap().battles_finished as usize; 3]);

    wait_for("the bots to go", || (server.metric("wego_sessions") == 1).then_some(()));
    let purge = |flag: &str| server.admin(&["purge", flag])[0]["deleted"].clone();
    assert_eq!([purge("--bots"), purge("--bots"), purge("--guests-idle-days=0")], [20, 0, 0]);
    server.admin(&["kick", &ann.account]);
    assert_eq!([purge("--guests-idle-days=1"), purge("--guests-idle-days=0")], [0, 1]);
}

#[test]
fn bans_and_mutes_hold_for_an_account_across_a_restart() {
    let mut server = Server::start(&[WITH_ADMIN]);
    let (mut ann, bob) = (Person::new(&server, "ann"), Person::new(&server, "bob"));
    server.admin(&["ban", &ann.account, "--reason=cheating"]);
    server.admin(&["mute", &bob.account, "--for=1h"]);
    assert_eq!(ann.farewell(), Farewell::BANNED);
    drop(bob);
    server.restart(|_| {});
    ann.restart();
    assert_eq!(ann.farewell(), Farewell::BANNED);
    let (bob, chat) =
        (Person::new(&server, "bob"), || Request::Chat { team_only: false, text: "hi".into() });
    bob.ask(Request::quick_match("practice"));
    bob.joins();
    bob.ask(chat());
    assert_eq!(bob.refusal(), Reason::MUTED);
    server.admin(&["unmute", &bob.account]);
    bob.ask(chat());
    bob.hears(|notice| matches!(notice, Notice::Chat { .. }).then_some(()));

    assert_eq!(
        call(&server, TOKEN, &format!("PUT /v1/accounts/{}/ban", ann.account), r#"{"until":1}"#).0,
        200
    );
    let ann = Person::new(&server, "ann");
    for (key, text) in [("--key=a", "one"), ("--key=a", "one"), ("--key=b", "two")] {
        server.admin(&["announce", key, text]);
    }
    let next = || {
        ann.hears(
            |notice| if let Notice::Announcement { text, .. } = notice { Some(text) } else { None },
        )
    };
    assert_eq!([next(), next()], ["one", "two"]);
}

#[test]
fn items_are_granted_once_and_bound_whether_he_is_in_the_world_or_not_and_go_with_his_account() {
    let server = Server::start(&[WITH_ADMIN]);
    let ann = Person::new(&server, "ann");
    let grant = |key: &str| {
        server.admin(&["grant", &ann.account, "marksman-rifle", "--reference=nft:7", key]).remove(0)
    };
    let first = grant("--key=1");
    assert_eq!((&first["state"], &grant("--key=1")), (&json!("applied"), &first));
    assert!(
        server.try_admin(&["grant", &ann.account, "pistol", "--key=1"]).1.contains("another grant")
    );
    let holds = |parcel: &Value, bound: bool| {
        wait_for("the item to reach him", || {
            let known = ann.client.battle()?.knowledge().clone();
            let items = &known.view().items;
            let his = items.iter().find(|placed| parcel["item"] == *placed.item.id.to_string())?;
            (his.item.bound == bound).then_some((items.len(), his.item.reference.clone()))
        })
    };
    ann.ask(Request::EnterWorld);
    let (count, reference) = holds(&first, false);
    assert!(count > 2 && reference.as_deref() == Some("nft:7"), "he also gets a newcomer's items");
    let second = grant("--key=2");
    assert_eq!(holds(&second, false).0, count + 1);
    server.admin(&["bind", &ann.account, second["item"].as_str().unwrap()]);
    assert_eq!(
        (holds(&second, true).0, &grant("--key=2")["state"]),
        (count + 1, &json!("applied"))
    );
    assert!(server.try_admin(&["bind", &ann.account, "5"]).1.contains("no such item"));

    let items = || audit(&server).split(' ').next().unwrap().parse::<usize>().unwrap();
    let before = items();
    assert_eq!(
        [0, 1].map(|_| server.admin(&["delete", &ann.account])[0]["deleted"].clone()),
        [1, 0]
    );
    assert_eq!((items(), ann.farewell()), (before - count - 1, Farewell::KICKED));
    assert!(server.try_admin(&["account", &ann.account]).1.contains("404"));
}

#[test]
fn grants_to_bots_who_travel_and_fight_lose_and_double_nothing() {
    let server = Server::start(&[WITH_ADMIN]);
    let mut swarm = Swarm::new(server.udp, 12, Duration::from_secs(4));
    (swarm.world, swarm.think) = (true, Duration::from_millis(20));
    let (swarm, mut granted) =
        (std::thread::spawn(move || wego_bots::run(&swarm).unwrap()), Vec::new());
    while granted.len() < 60 && !swarm.is_finished() {
        for player in server.admin(&["players"]) {
            let line = format!(
                "PUT /v1/accounts/{}/grants/{}",
                player["account"].as_str().unwrap(),
                granted.len()
            );
            assert_eq!(call(&server, TOKEN, &line, r#"{"kind":"boots","bound":true}"#).0, 200);
            granted.push(line);
        }
        std::thread::sleep(Duration::from_millis(300));
    }
    assert!(swarm.join().unwrap().passed() && granted.len() >= 12);
    audit(&server);
}

#[test]
fn slow_and_oversized_requests_hold_up_neither_a_scrape_nor_the_game() {
    let server = Server::start(&[WITH_ADMIN]);
    let head =
        format!("PUT /v1/drain HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: ");
    let open = |address, text: &str| {
        let mut stream = TcpStream::connect(address).unwrap();
        stream.write_all(text.as_bytes()).ok();
        stream
    };
    let status = |mut stream: TcpStream| {
        let mut start = [0; 12];
        stream
            .read_exact(&mut start)
            .map(|()| String::from_utf8_lossy(&start[9..]).into_owned())
            .unwrap()
    };
    let ports = [server.http, server.admin_address()];
    let slow: Vec<_> =
        (0..600).map(|number| open(ports[number % 2], &head[..10 + number % 50])).collect();
    let half_a_body = open(ports[1], &format!("{head}100\r\n\r\n{{"));
    assert_eq!(status(open(ports[1], &format!("{head}999999999\r\n\r\n"))), "413");
    assert_eq!(status(open(ports[0], &format!("GET /{}", "x".repeat((16 << 10) - 5)))), "431");
    let ann = Person::new(&server, "ann");
    ann.ask(Request::quick_match("practice"));
    ann.joins();
    assert_eq!(
        (server.metric("wego_arenas"), &server.admin(&["status"])[0]["draining"]),
        (1, &json!(false))
    );
    // It has been neither answered nor timed out, so none of the above waited for it.
    half_a_body.set_nonblocking(true).unwrap();
    assert_eq!(half_a_body.peek(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    drop(slow);
}

#[test]
fn a_mistake_in_a_match_file_is_named_by_its_own_line() {
    let server = Server::start(&[WITH_ADMIN]);
    let sound = r#"{
  "mode": "duel",
  "players": [
    { "account": "user:ann", "squad": "standard" },
    {
      "account": "user:bob",
      "team": 2,
      "soldiers": [
        { "name": "Solo",
          "items": ["rifle"] }
      ]
    }
  ]
}"#;
    let send = |text: &str| {
        let file = server.folder.path().join("final.json");
        std::fs::write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        server.try_admin(&["match", "--file", file.to_str().unwrap()])
    };
    let cases = [
        ("\"duel\"", "\"dual\"", "2: mode: "),
        ("\"standard\"", "\"none\"", "4: players[0].squad: "),
        ("\"user:bob\"", "\"bob\"", "6: players[1].account: \"bob\" is no account"),
        ("\"account\": \"user:bob\",", "", "5: players[1]: missing field `account`"),
        ("2,", "\"red\",", "7: players[1].team: invalid type"),
        ("2,", "9,", "7: players[1].team: "),
        ("2,", "2, \"team\": 1,", "7: players[1]: duplicate field `team`"),
        ("\"team\"", "\"taem\"", "7: players.1.taem: unknown key"),
        ("\"Solo\",", "\"Solo\", \"luck\": 1,", "9: players.1.soldiers.0.luck: unknown key"),
        ("\"rifle\"", "\"laser\"", "10: players[1].soldiers[0].items: there is no item"),
        ("2,", "2", "7: a comma is missing"),
        ("] }", "] },", "10: trailing comma"),
        ("\"duel\"", "\"duel", "2: a string is not closed"),
        ("\"duel\"", "\"duel”", "2: column 16 has curly quotes"),
        (" 2,", "\u{a0}2,", "7: column 14 has a no-break space"),
    ];
    for (right, wrong, expected) in cases {
        let (started, why) = send(&sound.replace(right, wrong));
        assert!(!started && why.contains(&format!("final.json:{expected}")), "{wrong}: {why}");
    }
    assert!(send(sound).0);
}
