//! What a player is told of modes and queues, and what he can choose in a private room.

use wego_client::{Identity, Notice, Request};
use wego_protocol::lobby::Pick;
use wego_protocol::{Reason, Seat, Team};

use super::stage::Stage;

fn picks(stage: &mut Stage, client: usize) -> Vec<(Seat, String, bool)> {
    let told = stage
        .heard(client, |it| if let Notice::Picks { picks, .. } = it { Some(picks) } else { None });
    let last = told.into_iter().next_back().unwrap();
    last.into_iter().map(|Pick { seat, squad, ready, .. }| (seat, squad, ready)).collect()
}

fn choose(team: Option<u32>, squad: &str, ready: Option<bool>) -> Request {
    Request::Choose { team: team.map(Team), squad: squad.into(), ready }
}

#[test]
fn modes_and_squads_are_described_to_people_and_not_to_bots() {
    let mut stage = Stage::new(&[]);
    let mut bot: Identity = Stage::guest("bot");
    bot.bot = true;
    let clients = [stage.start(bot), stage.join("ann")];
    let [bots, guide] = clients.map(|client| {
        stage
            .heard(client, |it| if let Notice::Connected { guide, .. } = it { guide } else { None })
            .pop()
    });
    let guide = guide.unwrap();
    let hexes = guide.modes.iter().find(|mode| mode.name == "hex-duel").unwrap();
    assert_eq!(
        (&*hexes.title, hexes.hexes, hexes.points, bots),
        ("Hex duel", true, Some(12), None)
    );
    let point = &guide.squads.iter().find(|squad| squad.name == "raiders").unwrap().soldiers[0];
    assert_eq!((&*point.name, point.weapons.len(), point.stats.agility), ("Point", 1, 9));
    assert_eq!(point.gear.iter().map(|(_, count)| *count).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn the_queue_says_when_the_computer_fills_in() {
    let mut stage = Stage::new(&[]);
    let clients = ["ann", "bob"].map(|name| stage.join(name));
    let opened = stage.now;
    for client in clients {
        stage.ask(client, Request::quick_match("doubles"));
        let told = stage.heard(client, |it| {
            if let Notice::Queued { fills_at, .. } = it { fills_at } else { None }
        });
        assert!((told[0] - opened).abs_diff(45_000) < 100, "{}", told[0] - opened);
        stage.run(10_000);
    }
}

#[test]
fn a_full_room_waits_for_a_visitor_who_picks_his_squad_and_a_code_may_have_spaces() {
    let mut stage = Stage::new(&[]);
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    let code = stage.open_room(ann, "duel");
    let code = format!("{} {}", &code[..3], &code[3..]);
    stage.ask(bob, Request::VisitRoom { code, squad: String::new(), team: None });
    stage.ask(bob, choose(None, "raiders", None));
    assert_eq!(
        picks(&mut stage, ann),
        [(Seat(0), "standard".into(), true), (Seat(1), "raiders".into(), false)]
    );
    stage.ask(bob, choose(None, "", Some(true)));
    assert!(stage.battle(bob).knowledge().view().profiles.iter().any(|it| it.name == "Point"));
}

#[test]
fn a_member_changes_team_and_a_refused_choice_changes_nothing() {
    let mut stage = Stage::new(&[]);
    let [ann, bob, cal] = ["ann", "bob", "cal"].map(|name| stage.join(name));
    stage.ask(cal, choose(Some(1), "", None));
    let code = stage.open_room(ann, "doubles");
    let join = || Request::JoinRoom { code: code.clone(), squad: String::new(), team: None };
    stage.ask(bob, join());
    stage.ask(bob, choose(Some(1), "", None));
    stage.ask(cal, join());
    for refused in [
        choose(Some(1), "", Some(false)),
        choose(Some(9), "", None),
        choose(None, "raiders", Some(false)),
    ] {
        stage.ask(cal, refused);
    }
    assert_eq!(
        stage.refusals(cal),
        [Reason::NOT_SEATED, Reason::TEAM_FULL, Reason::TEAM_FULL, Reason::UNKNOWN_SQUAD]
    );
    assert!(picks(&mut stage, ann).iter().all(|(.., ready)| *ready));
    stage.ask(ann, Request::StartRoom);
    assert_eq!([ann, bob, cal].map(|client| stage.battle(client).briefing().team.0), [1, 1, 2]);
}
