//! Matches by mail, spectators and ratings, on one server and across two.

use serde_json::json;
use wego_client::protocol::{BattleId, Ending, Order, Phase, Plan, Posture, Queue};
use wego_client::{Notice, Request};

use crate::cluster::{KEYS, person};
use crate::database::Database;
use crate::people::Person;
use crate::running::{Server, WITH_ADMIN, bots, program, run, wait_for};

const SETTINGS: [&str; 4] = [KEYS, WITH_ADMIN, "mail.look_ms=100", "cluster.lease_ms=2000"];

/// The plan that stands for him.
fn plans_round(person: &Person, wanted: u32) -> Option<Plan> {
    person.hears(|notice| match notice {
        Notice::Phase { phase: Phase::PLANNING, round, plan, .. } if round == wanted => Some(plan),
        _ => None,
    })
}

fn crouch(person: &Person) -> Plan {
    let battle = person.client.battle().unwrap();
    let soldier = battle.knowledge().squad().next().unwrap().id;
    let plan = Plan {
        queues: vec![Queue { soldier, orders: vec![Order::Pose { posture: Posture::Crouch }] }],
    };
    person.ask(Request::Plan { round: battle.round(), plan: plan.clone(), ready: true });
    plan
}

fn open(server: &Server, name: &str, battle: BattleId) -> Person {
    let person = person(server, name);
    person.ask(Request::OpenMatch(battle));
    person
}

/// Ann uses the first server, which crashes, and everyone else the last.
fn play_by_mail(servers: &mut [Server]) {
    let (first, last) = (0, servers.len() - 1);
    let ann = person(&servers[first], "ann");
    ann.ask(Request::quick_match("mail"));
    ann.hears(|notice| if let Notice::Queued { entry, .. } = notice { entry } else { None });
    drop(ann);
    let bob = person(&servers[last], "bob");
    bob.ask(Request::quick_match("mail"));
    let battle = bob.joins().briefing().battle;
    drop(bob);
    wait_for("the match to sleep", || {
        servers.iter().all(|it| it.metric("wego_mail_awake") == 0).then_some(())
    });

    let ann = open(&servers[first], "ann", battle);
    assert_eq!(plans_round(&ann, 1), None);
    let plan = crouch(&ann);
    ann.hears(|notice| matches!(notice, Notice::PlanStands { .. }).then_some(()));
    servers[first].kill();
    drop(ann);
    servers[first].restart(|_| {});
    let ann = open(&servers[first], "ann", battle);
    assert_eq!(plans_round(&ann, 1), Some(plan));

    let (bob, eve) = (open(&servers[last], "bob", battle), person(&servers[last], "eve"));
    eve.ask(Request::ListBattles { mode: String::new(), before: None });
    let listed = eve
        .hears(|notice| if let Notice::Battles(battles) = notice { Some(battles) } else { None });
    eve.ask(Request::Watch { battle: listed[0].battle, team: None });
    eve.joins();
    plans_round(&bob, 1);
    crouch(&bob);
    for round in 2..=3 {
        [&ann, &bob]
            .into_iter()
            .for_each(|player| drop((plans_round(player, round), crouch(player))));
    }
    assert_eq!(
        eve.hears(|it| if let Notice::RoundPlayed { round, .. } = it { Some(round) } else { None }),
        1
    );

    bob.ask(Request::Chat { team_only: false, text: "rude".into() });
    ann.hears(|notice| matches!(notice, Notice::Chat { .. }).then_some(()));
    ann.ask(Request::Report { battle, name: "bob".into(), reason: "see chat".into() });
    ann.hears(|notice| matches!(notice, Notice::Reported(_)).then_some(()));
    bob.ask(Request::Resign);
    for watcher in [&ann, &eve] {
        assert!(watcher.hears(|it| if let Notice::Ended { seed_matches, .. } = it {
            Some(seed_matches)
        } else {
            None
        }));
    }

    let (one, other) = (&servers[first], &servers[last]);
    let ranks = other.admin(&["leaderboard", "mail"]);
    assert_eq!(
        Vec::from_iter(ranks.iter().map(|it| json!([it["account"], it["battles"]]))),
        [json!(["user:ann", 1]), json!(["user:bob", 1])]
    );
    assert_eq!(one.admin(&["reports"])[0]["chat"][0]["text"], "rude");
    assert_eq!(other.admin(&["history", "user:bob"]).len(), 1);
    let notices = other.admin(&["notices"]);
    let hers = notices.iter().filter(|it| it["account"] == "user:ann");
    assert_eq!(
        Vec::from_iter(hers.map(|it| it["kind"].as_str().unwrap())),
        ["your_turn", "your_turn", "your_turn", "your_turn", "ended"]
    );
    ann.ask(Request::FetchReplay(battle));
    assert!(ann.hears(|it| if let Notice::KeptReplay { replay, .. } = it {
        Some(replay.len() > 100)
    } else {
        None
    }));

    // One that is asleep, and one that is open on whichever server has her.
    for key in ["asleep", "open"] {
        let made =
            one.admin(&["match", "--mode=mail", &format!("--key={key}"), "user:ann", "user:cal"]);
        if key == "open" {
            ann.ask(Request::OpenMatch(BattleId(
                u64::from_str_radix(made[0]["battle"].as_str().unwrap(), 16).unwrap(),
            )));
            ann.joins();
        }
        other.admin(&["cancel", &format!("--key={key}")]);
    }
    assert_eq!(
        ann.hears(|it| if let Notice::Ended { outcome, .. } = it {
            Some(outcome.ending)
        } else {
            None
        }),
        Ending::CANCELLED
    );

    // An order that gives no names leaves those who are away their own.
    let dan = person(other, "dan");
    dan.ask(Request::PlayComputer { mode: "mail".into(), squad: String::new(), timer: true });
    dan.joins();
    drop(dan);
    wait_for("him to be gone", || {
        (!json!(other.admin(&["players"])).to_string().contains("user:dan")).then_some(())
    });
    other.admin(&["match", "--mode=mail", "user:dan", "user:cal"]);
    let his = json!(other.admin(&["matches", "user:dan"])).to_string();
    assert_eq!(his.matches(r#""name":"dan""#).count(), 2, "{his}");

    // A ban takes him out of the queue, and keeps him from matches wherever they are made.
    bob.ask(Request::quick_match("mail"));
    bob.hears(|notice| if let Notice::Queued { entry, .. } = notice { entry } else { None });
    one.admin(&["ban", "user:bob"]);
    assert!(
        other.try_admin(&["match", "--mode=mail", "user:ann", "user:bob"]).1.contains("banned")
    );
    ann.ask(Request::quick_match("mail"));
    ann.hears(|notice| if let Notice::Queued { entry, .. } = notice { entry } else { None });
    assert!(!json!(other.admin(&["matches", "user:bob"])).to_string().contains("since"));

    one.admin(&["delete", "user:bob"]);
    assert!(one.admin(&["reports"]).is_empty());
    let all = json!([
        other.admin(&["results"]),
        other.admin(&["notices"]),
        other.admin(&["leaderboard", "mail"])
    ]);
    assert!(!all.to_string().contains("bob"), "{all}");
}

fn swarm_plays(servers: &[Server]) {
    let addresses = servers.iter().map(|server| format!("--server={}", server.udp));
    let flags =
        ["--script=ladder", "--players=12", "--duration=12s", "--max-gap=20s"].map(String::from);
    let flags = Vec::from_iter(addresses.chain(flags));
    let (code, said) = bots(&Vec::from_iter(flags.iter().map(String::as_str)));
    assert!(
        code == 0
            && said.contains("turns were taken by mail")
            && said.contains("spectators were shown"),
        "{said}"
    );
}

#[test]
fn a_match_by_mail_is_played_watched_and_rated_through_a_crash() {
    play_by_mail(&mut [Server::start(&SETTINGS)]);
}

#[test]
fn bots_play_by_mail_and_watch() {
    swarm_plays(&[Server::start(&SETTINGS)]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn all_of_that_works_across_servers() {
    let database = Database::start();
    let url = format!("database={}", database.url());
    let mut servers = [(); 2].map(|()| Server::start(&[&SETTINGS[..], &[&url]].concat()));
    play_by_mail(&mut servers);
    swarm_plays(&servers);
}

#[test]
fn terms_that_make_no_sense_are_refused_by_their_line_and_key() {
    let folder = tempfile::tempdir().unwrap();
    let check = |terms: &str| {
        let mode = "default = 'm'\n[modes.m]\nruleset = 'timeline'\nteams = 2\nmaps = ['yard']\nsquads = ['standard']";
        std::fs::write(folder.path().join("modes.toml"), format!("{mode}\n{terms}")).unwrap();
        run(program().arg("check").arg(folder.path()))
    };
    assert!(check("planning_ms = 1209600000\nawait_absent = true\nSpectators = 'Signed_In'").0);
    for terms in [
        "planning_ms = 1209600001",
        "await_absent = true",
        "forfeit_ms = 5\nplanning_ms = 5\nawait_absent = true",
        "missed_turns = 0",
        "rating_window = 0",
        "widen_ms = 0",
        "spectators = 'all'",
        "rounds_late = 0\nspectators = 'anyone'",
        "rounds_late = 2",
    ] {
        let ((passed, said), key) = (check(terms), terms.split(' ').next().unwrap());
        assert!(!passed && said.contains(&format!("modes.toml:7: modes.m.{key}")), "{said}");
    }
}
