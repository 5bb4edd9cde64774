//! Matches by mail.

use wego_client::{Notice, Request};
use wego_protocol::ladder::Fate;
use wego_protocol::mail::{MAX_MATCHES, MailEntry, MailMatch};
use wego_protocol::net::Moment;
use wego_protocol::{
    BattleId, ClientExtras, ClientMessage, Credential, Edition, Order, Posture, Reason,
};

use super::stage::Stage;
use crate::store::Records;
use crate::store::shared::notices;

const MINUTE: u64 = 60_000;
const HOUR: u64 = 60 * MINUTE;
const MAIL: &str = "planning_ms = 3600000\nawait_absent = true\nrated = true";
const CROUCH: Order = Order::Pose { posture: Posture::Crouch };

fn stage() -> Stage {
    let doubles =
        format!("{MAIL}\nplayers_per_team = 2\nmaps = ['crossing']\nsquads = ['fireteam']");
    let limits = ["limits.starts.burst=200", "limits.queries.burst=200"];
    Stage::of_modes(&[("duel", ""), ("mail", MAIL), ("doubles", &doubles)], &limits)
}

fn lists(stage: &mut Stage, client: usize) -> (Vec<MailMatch>, Vec<MailEntry>) {
    stage.ask(client, Request::ListMatches);
    let pick = |notice| {
        if let Notice::Matches { matches, entries, .. } = notice {
            Some((matches, entries))
        } else {
            None
        }
    };
    stage.heard(client, pick).pop().unwrap()
}

/// Ann and Bob have a match, and both are away.
fn started() -> (Stage, BattleId) {
    let mut stage = stage();
    let clients = ["ann", "bob"].map(|name| stage.join(name));
    clients.into_iter().for_each(|client| stage.ask(client, Request::quick_match("mail")));
    let battle = stage.battle(clients[0]).briefing().battle;
    clients.into_iter().for_each(|client| stage.quit(client));
    (stage, battle)
}

fn open(stage: &mut Stage, name: &str, battle: BattleId) -> usize {
    let client = stage.join(name);
    stage.ask(client, Request::OpenMatch(battle));
    client
}

fn take_turn(stage: &mut Stage, name: &str, battle: BattleId) {
    let client = open(stage, name, battle);
    stage.ready(client, true);
    stage.quit(client);
}

/// The round, and the deadline as a date.
fn standing(stage: &mut Stage) -> (u32, u64) {
    let client = stage.join("ann");
    let (matches, _) = lists(stage, client);
    stage.quit(client);
    (matches[0].round, matches[0].deadline.unwrap())
}

fn missed_rounds(stage: &mut Stage, client: usize) -> Vec<(u32, bool)> {
    stage.heard(client, |it| {
        if let Notice::Recap { round, missed, .. } = it { Some((round, missed)) } else { None }
    })
}

#[test]
fn an_entry_waits_for_one_who_is_away_and_the_round_waits_for_him_too() {
    let mut stage = stage();
    let ann = stage.join("ann");
    stage.ask(ann, Request::quick_match("mail"));
    stage.quit(ann);
    stage.crash(1000);

    let bob = stage.join("bob");
    stage.ask(bob, Request::quick_match("mail"));
    assert!(stage.battle(bob).is_by_mail());
    stage.submit(bob, CROUCH, true);
    stage.run(10 * MINUTE);
    assert_eq!(stage.battle(bob).round(), 1);

    // Her list is there by the time that she is told that she is idle.
    let ann = stage.join("ann");
    let told = std::mem::take(&mut stage.clients[ann].notices);
    let [Notice::Connected { .. }, Notice::Matches { matches, entries, .. }, Notice::Idle] =
        &told[..]
    else {
        panic!("{told:?}")
    };
    assert!(entries.is_empty() && matches[0].your_turn && matches[0].not_ready.is_empty());
    assert!(!lists(&mut stage, bob).0[0].your_turn);
    stage.ask(ann, Request::OpenMatch(matches[0].battle));
    stage.ready(ann, true);
    assert_eq!([ann, bob].map(|client| stage.battle(client).round()), [2, 2]);
}

#[test]
fn a_waiting_match_is_in_the_store_only_and_an_acknowledged_plan_outlasts_a_crash() {
    let (mut stage, battle) = started();
    assert!(!stage.hub.is_running(battle));
    let ann = open(&mut stage, "ann", battle);
    let plan = stage.plan(ann, CROUCH);
    stage.submit(ann, CROUCH, true);
    assert_eq!(
        stage.heard(ann, |it| matches!(it, Notice::PlanStands { .. }).then_some(())).len(),
        1
    );
    // Her client is gone too, so it cannot send the plan again.
    stage.clients.remove(ann);
    stage.crash(1000);
    assert!(!stage.hub.is_running(battle));

    let ann = open(&mut stage, "ann", battle);
    assert_eq!(stage.battle(ann).plan(), Some(&plan));
    stage.quit(ann);
    take_turn(&mut stage, "bob", battle);
    let ann = open(&mut stage, "ann", battle);
    let known = stage.battle(ann).knowledge();
    assert_eq!(known.view().soldier(plan.queues[0].soldier).unwrap().pose.posture, Posture::Crouch);
}

#[test]
fn a_plan_that_was_made_without_a_connection_is_sent_on_coming_back() {
    let (mut stage, battle) = started();
    let ann = open(&mut stage, "ann", battle);
    let plan = stage.plan(ann, CROUCH);
    stage.clients[ann].player.send(Request::Plan { round: 1, plan, ready: true }).unwrap();
    stage.crash(20_000);
    stage.run(20_000);
    assert!(stage.heard(ann, |it| matches!(it, Notice::Idle).then_some(())).len() <= 1);
    assert_eq!(stage.battle(ann).briefing().battle, battle);
    assert!(!lists(&mut stage, ann).0[0].your_turn);
}

#[test]
fn a_deadline_is_a_date_that_only_an_outage_moves() {
    let (mut stage, _) = started();
    let (_, deadline) = standing(&mut stage);
    stage.run(10 * MINUTE);
    stage.crash(20_000);
    assert!(standing(&mut stage).1.abs_diff(deadline) <= 1);

    stage.crash(5 * HOUR);
    stage.run(MINUTE);
    let (round, moved) = standing(&mut stage);
    assert!(
        round == 1 && (5 * 3600..5 * 3600 + 7).contains(&(moved - deadline)),
        "{}",
        moved - deadline
    );

    // A short outage that takes in the deadline leaves a minute.
    let left = |stage: &Stage| moved * 1000 - super::stage::TODAY * 1000 - stage.now.0;
    stage.run(left(&stage) - 5000);
    stage.crash(20_000);
    stage.run(50_000);
    assert_eq!(standing(&mut stage).0, 1);
    stage.run(15_000);
    assert_eq!(standing(&mut stage).0, 2);
}

#[test]
fn he_is_shown_the_rounds_that_he_missed_and_forfeits_only_after_three_in_a_row() {
    let (mut stage, battle) = started();
    for _ in 0..2 {
        take_turn(&mut stage, "bob", battle);
        stage.run(HOUR);
    }
    let ann = open(&mut stage, "ann", battle);
    assert_eq!(missed_rounds(&mut stage, ann), [(1, true), (2, true)]);
    stage.submit(ann, CROUCH, false);
    stage.quit(ann);
    let ann = open(&mut stage, "ann", battle);
    assert_eq!(missed_rounds(&mut stage, ann), [(2, false)]);
    let account = stage.account(ann);
    stage.quit(ann);

    for round in 3..=6 {
        assert_eq!(standing(&mut stage).0, round);
        take_turn(&mut stage, "bob", battle);
        stage.run(HOUR);
    }
    let seats = stage.store.result(battle).unwrap().unwrap().details.unwrap().seats;
    assert_eq!(Vec::from_iter(seats.iter().map(|it| it.fate)), [Fate::FORFEITED, Fate::WON]);
    let mut hers = stage.in_store(|sql| notices::page(sql, 0, 100));
    hers.retain(|notice| notice.account == account);
    let told = Vec::from_iter(hers.iter().map(|it| format!("{} {}", it.kind, it.round)));
    assert_eq!(
        told.join(", "),
        "your_turn 1, your_turn 2, your_turn 3, your_turn 4, your_turn 5, your_turn 6, ended 6"
    );

    // It waits until both have seen its end.
    for (name, rooms) in [("ann", 1), ("bob", 0)] {
        let client = open(&mut stage, name, battle);
        assert_eq!(
            stage
                .heard(client, |it| matches!(it, Notice::Ended { seed_matches: true, .. })
                    .then_some(()))
                .len(),
            1
        );
        assert_eq!(lists(&mut stage, client).0, []);
        assert_eq!(stage.count("rooms WHERE due IS NOT NULL"), rooms);
    }
    assert_eq!(stage.count("mail_seats"), 0);
}

#[test]
fn he_has_fifty_beside_his_live_one_and_switches_between_them() {
    let mut stage = stage();
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    for _ in 0..=MAX_MATCHES {
        stage.ask(ann, Request::quick_match("mail"));
    }
    assert_eq!(stage.refusals(ann), [Reason::TOO_MANY_MATCHES]);
    (0..3).for_each(|_| stage.ask(bob, Request::quick_match("mail")));
    let (matches, entries) = lists(&mut stage, ann);
    assert_eq!([matches.len(), entries.len()], [3, 47]);
    for MailMatch { battle, .. } in &matches {
        stage.ask(ann, Request::OpenMatch(*battle));
        assert_eq!(stage.battle(ann).briefing().battle, *battle);
    }
    stage.ask(ann, Request::Leave);
    stage.ask(ann, Request::OpenMatch(entries[0].id));
    stage.ask(ann, Request::Cancel);

    [ann, bob].into_iter().for_each(|client| stage.ask(client, Request::quick_match("duel")));
    assert!(!stage.battle(ann).is_by_mail());
    assert_eq!(
        stage.clients[ann].player.send(Request::OpenMatch(matches[0].battle)),
        Err(Reason::ALREADY_SEATED)
    );
    let (matches, entries) = lists(&mut stage, ann);
    assert_eq!([matches.iter().filter(|it| it.your_turn).count(), entries.len()], [3, 46]);

    let cal = open(&mut stage, "cal", matches[0].battle);
    assert_eq!(stage.refusals(cal), [Reason::UNKNOWN_BATTLE]);
}

#[test]
fn a_challenge_waits_for_its_answer_and_is_not_rated() {
    let mut stage = stage();
    let ann = stage.join("ann");
    stage.ask(ann, Request::CreateRoom { mode: "mail".into(), squad: "raiders".into() });
    let code = stage.room_code(ann).to_lowercase();
    stage.quit(ann);
    stage.crash(HOUR);
    let bob = stage.join("bob");
    stage.ask(bob, Request::VisitRoom { code: code.clone(), squad: String::new(), team: None });
    let cal = stage.join("cal");
    stage.ask(cal, Request::JoinRoom { code, squad: String::new(), team: None });
    assert_eq!(stage.refusals(cal), [Reason::TEAM_FULL]);
    stage.ask(bob, Request::Choose { team: None, squad: String::new(), ready: Some(true) });
    let battle = stage.battle(bob).briefing().battle;
    stage.ask(bob, Request::Resign);
    let details = stage.store.result(battle).unwrap().unwrap().details.unwrap();
    assert_eq!(
        Vec::from_iter(details.seats.iter().map(|it| (&*it.squad, it.fate))),
        [("raiders", Fate::WON), ("standard", Fate::RESIGNED)]
    );
    assert!(!details.rated && stage.count("ratings") == 0);
}

#[test]
fn friends_queue_by_mail_as_one_team_and_the_computer_plays_by_mail_too() {
    let mut stage = stage();
    let [ann, bob, cal, dan] = ["ann", "bob", "cal", "dan"].map(|name| stage.join(name));
    stage.ask(cal, Request::quick_match("doubles"));
    stage.ask(ann, Request::CreateRoom { mode: "doubles".into(), squad: String::new() });
    let code = stage.room_code(ann);
    stage.ask(bob, Request::JoinRoom { code, squad: String::new(), team: None });
    stage.ask(bob, Request::QueueParty);
    assert_eq!(stage.refusals(bob), [Reason::NOT_OWNER]);
    stage.ask(ann, Request::QueueParty);
    stage.ask(dan, Request::quick_match("doubles"));
    let teams = [ann, bob, cal, dan].map(|client| stage.battle(client).briefing().team.0);
    assert_eq!(teams, [1, 1, 2, 2]);

    stage.ask(
        ann,
        Request::PlayComputer { mode: "mail".into(), squad: String::new(), timer: false },
    );
    stage.ready(ann, true);
    assert_eq!((stage.battle(ann).round(), lists(&mut stage, ann).0.len()), (2, 2));
}

#[test]
fn a_request_that_is_sent_again_makes_one_entry_and_an_older_client_is_not_offered_mail() {
    let mut stage = stage();
    let (raw, mut extras) = (stage.connect_raw(), ClientExtras::default());
    (extras.edition, extras.quick_key) = (Edition::MAIL, 7);
    let login = ClientMessage::Login {
        name: "raw".into(),
        credential: Credential::Guest([1; 32]),
        instance: 0,
        resume: false,
    };
    stage.say_bytes(raw, &login.encode_with(&extras));
    let request = ClientMessage::QuickMatch { mode: "mail".into(), squad: String::new() };
    for name in ["ann", "bob"] {
        stage.say_bytes(raw, &request.encode_with(&extras));
        stage.say_bytes(raw, &request.encode_with(&extras));
        let client = stage.join(name);
        stage.ask(client, Request::quick_match("mail"));
    }
    assert_eq!([stage.count("rooms WHERE due IS NOT NULL"), stage.count("entries")], [1, 1]);

    let old = stage.join_raw(2);
    let replies = format!("{:?}", stage.say(old, &request));
    assert!(
        replies.contains("unknown_mode")
            && !String::from_utf8_lossy(&stage.raws[old].bytes[0]).contains("mail")
    );
}

#[test]
fn a_live_mode_has_its_own_timers_also_after_a_restart() {
    let mut stage =
        Stage::of_modes(&[("slow", "planning_ms = 1209600000\nforfeit_ms = 600000")], &[]);
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    [ann, bob].into_iter().for_each(|client| stage.ask(client, Request::quick_match("slow")));
    stage.crash(1000);
    stage.run(30_000);
    let hours_left = (stage.battle(ann).phase().unwrap().1 - stage.now + MINUTE) / HOUR;
    assert_eq!(hours_left, 14 * 24);
    stage.quit(bob);
    stage.run(9 * MINUTE);
    assert!(stage.clients[ann].player.battle().is_some());
    stage.run(2 * MINUTE);
    assert!(stage.clients[ann].player.battle().is_none());
}

#[test]
fn requests_that_do_not_wait_for_the_store_all_count() {
    let mut stage = stage();
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    stage.ask_at_once(ann, [Request::quick_match("mail"), Request::Cancel]);
    assert_eq!(lists(&mut stage, ann).1, []);
    let raw = stage.join_raw(1);
    let queue = |mode: &str| ClientMessage::QuickMatch { mode: mode.into(), squad: String::new() };
    for message in [queue("mail"), ClientMessage::Cancel] {
        assert!(stage.raws[raw].dialer.send(&message.encode()));
    }
    stage.say(raw, &queue("duel"));
    assert_eq!(stage.count("entries"), 0);

    stage.ask(bob, Request::CreateRoom { mode: "mail".into(), squad: String::new() });
    let choose = |squad: &str| Request::Choose { team: None, squad: squad.into(), ready: None };
    stage.ask_at_once(bob, [choose("nonsense"), choose("standard"), Request::StartRoom]);
    assert_eq!(stage.refusals(bob), [Reason::UNKNOWN_SQUAD]);
    assert!(stage.battle(bob).is_by_mail());
}

#[test]
fn one_who_goes_with_the_plan_that_ends_the_match_is_still_shown_its_end() {
    let mut stage = Stage::of_modes(&[("mail", MAIL)], &["arena.round_cap=1"]);
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    [ann, bob].into_iter().for_each(|client| stage.ask(client, Request::quick_match("mail")));
    stage.ready(ann, true);
    let plan = Request::Plan { round: 1, plan: stage.plan(bob, CROUCH), ready: true };
    stage.ask_at_once(bob, [plan, Request::Leave]);
    assert_eq!([ann, bob].map(|client| lists(&mut stage, client).0.len()), [0, 1]);
}

#[test]
fn a_match_that_is_awake_when_an_account_is_deleted_ends_once_it_is_put_away() {
    let (mut stage, battle) = started();
    let ann = stage.join("ann");
    let account = stage.account(ann);
    stage.quit(ann);
    let bob = open(&mut stage, "bob", battle);
    stage.store.delete_accounts(&[account]).unwrap();
    stage.quit(bob);
    stage.run(5000);
    assert!(stage.store.result(battle).unwrap().is_some());
}

#[test]
fn one_who_goes_as_the_other_resigns_is_still_shown_the_end() {
    let (mut stage, battle) = started();
    let [ann, bob] = ["ann", "bob"].map(|name| open(&mut stage, name, battle));
    stage.clients[ann].player.send(Request::Resign).unwrap();
    stage.ask(bob, Request::Leave);
    assert!(stage.store.result(battle).unwrap().is_some());
    assert_eq!([ann, bob].map(|client| lists(&mut stage, client).0.len()), [0, 1]);
}

#[test]
fn a_match_is_not_put_away_while_a_plan_waits_for_the_connection() {
    let (mut stage, battle) = started();
    let ann = open(&mut stage, "ann", battle);
    stage.clients[ann].offline_until = stage.now + 30_000;
    stage.run(25_000);
    stage.submit(ann, CROUCH, true);
    for request in [Request::Leave, Request::quick_match("mail")] {
        assert_eq!(stage.clients[ann].player.send(request), Err(Reason::OFFLINE));
    }
    stage.run(30_000);
    stage.ask(ann, Request::Leave);
    assert!(!lists(&mut stage, ann).0[0].your_turn);
}

#[test]
fn what_he_has_before_him_opens_again_by_its_entry_or_its_code() {
    let mut stage = stage();
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    stage.ask(ann, Request::quick_match("mail"));
    let entry = lists(&mut stage, ann).1[0].id;
    stage.ask(bob, Request::quick_match("mail"));
    stage.ask(ann, Request::OpenMatch(entry));
    assert_eq!(stage.battle(ann).briefing().battle, stage.battle(bob).briefing().battle);

    stage.ask(ann, Request::CreateRoom { mode: "mail".into(), squad: String::new() });
    let code = stage.room_code(ann);
    stage.ask(ann, Request::JoinRoom { code: code.clone(), squad: String::new(), team: None });
    assert_eq!(stage.room_code(ann), code);
}

#[test]
fn a_match_that_opens_just_as_he_asks_for_another_is_put_away() {
    let mut crossed = 0;
    for delay in 0..8 {
        let mut stage = stage();
        stage.network.weather.delay_ms = 20;
        let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
        stage.ask(ann, Request::quick_match("mail"));
        stage.clients[bob].player.send(Request::quick_match("mail")).unwrap();
        stage.run(5 * delay);
        stage.ask(ann, Request::quick_match("mail"));
        assert!(stage.clients[ann].player.battle().is_none(), "after {delay}");
        crossed += stage.heard(ann, |it| matches!(it, Notice::Joined { .. }).then_some(())).len();
    }
    assert!(crossed > 0);
}

#[test]
fn a_network_that_stays_broken_holds_the_clock_until_somebody_is_back() {
    let (mut stage, _) = started();
    let (_, deadline) = standing(&mut stage);
    let crowd: Vec<usize> = (0..20).map(|number| stage.join(&format!("p{number}"))).collect();
    stage.network.weather.loss = 1000;
    stage.run(MINUTE);
    crowd.into_iter().for_each(|client| stage.quit(client));
    stage.run(5 * HOUR);
    stage.network.weather.loss = 0;
    stage.join("cal");
    stage.run(5000);
    let (round, moved) = standing(&mut stage);
    assert!(round == 1 && (moved - deadline).abs_diff(5 * 3600 + 64) < 20, "{}", moved - deadline);
}

#[test]
fn a_match_that_is_open_while_the_store_is_away_is_given_that_time_once() {
    let (mut stage, battle) = started();
    let (_, deadline) = standing(&mut stage);
    open(&mut stage, "bob", battle);
    stage.now = stage.now + 72 * HOUR;
    stage.rooms.after_outage(stage.now, Moment(0));
    stage.run(MINUTE);
    let (round, moved) = standing(&mut stage);
    assert!(round == 1 && (moved - deadline).abs_diff(72 * 3600) < 10, "{}", moved - deadline);
}

#[test]
fn a_flood_of_finished_matches_hides_no_running_one() {
    let (mut stage, battle) = started();
    let copies =
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 2000)";
    let first = i64::MIN;
    let flood = format!(
        "{copies} INSERT INTO mail_seats SELECT account, {first} + n, 0, 1 FROM copies, mail_seats;
         {copies} INSERT INTO rooms SELECT {first} + n, 0, 1, 1, '', 1e15, NULL, NULL FROM copies"
    );
    stage.store.connection().execute_batch(&flood).unwrap();
    let ann = open(&mut stage, "ann", battle);
    assert_eq!(stage.battle(ann).briefing().battle, battle);
    stage.ask(ann, Request::Resign);
    assert_eq!(stage.count("mail_seats WHERE NOT is_over"), 0);
}

#[test]
fn many_changes_at_once_have_his_list_read_twice() {
    let (mut stage, battle) = started();
    let [ann, bob] = ["ann", "bob"].map(|name| open(&mut stage, name, battle));
    stage.clients[bob].notices.clear();
    stage
        .ask_at_once(ann, (1..=21).map(|count| Request::Ready { round: 1, ready: count % 2 == 1 }));
    let told = stage.heard(bob, |it| {
        if let Notice::Matches { matches, .. } = it { Some(matches) } else { None }
    });
    assert!(told.len() <= 2 && told.last().unwrap()[0].not_ready.is_empty(), "{told:?}");
}

#[test]
fn nobody_is_shown_as_waiting_for_one_who_has_resigned() {
    let mut stage = stage();
    let clients = ["ann", "bob", "cal", "dan"].map(|name| stage.join(name));
    clients.into_iter().for_each(|client| stage.ask(client, Request::quick_match("doubles")));
    let seat = stage.battle(clients[1]).briefing().seat;
    stage.ask(clients[1], Request::Resign);
    clients[2..].iter().for_each(|client| stage.ready(*client, true));
    stage.ready(clients[0], true);
    let listed = lists(&mut stage, clients[0]).0.remove(0);
    assert!(listed.round == 2 && listed.not_ready.len() == 2 && !listed.not_ready.contains(&seat));
}

#[test]
fn an_outage_that_a_worker_learns_of_late_holds_up_no_deadline() {
    let (mut stage, battle) = started();
    stage.run(HOUR - 10_000);
    stage.rooms.after_outage(stage.now, Moment(0));
    stage.run(15_000);
    assert!(standing(&mut stage).0 == 2 && !stage.hub.is_running(battle));
}

#[test]
fn sessions_that_outlast_a_broken_network_start_the_clock_again() {
    let mut stage =
        Stage::of_modes(&[("mail", MAIL)], &["cut_off_ms=1000", "net.timeout_ms=30000"]);
    let crowd: Vec<usize> = (0..20).map(|number| stage.join(&format!("p{number}"))).collect();
    stage.network.weather.loss = 1000;
    stage.run(6000);
    stage.network.weather.loss = 0;
    crowd[..2].iter().for_each(|client| stage.ask(*client, Request::quick_match("mail")));
    stage.run(10_000);
    assert!(crowd.iter().all(|client| stage.farewells(*client).is_empty()));
    assert!(stage.battle(0).is_by_mail());
}
