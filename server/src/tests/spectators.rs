//! Who may watch, and what they are shown when.

use wego_client::{Identity, Notice, Request};
use wego_protocol::watching::Vantage;
use wego_protocol::{BattleId, Presence, Reason, Standing, Team};

use super::stage::{Stage, TODAY};

const OPEN: &str = "spectators = 'anyone'\nrounds_late = 2";
const ANN: usize = 0;
const BOB: usize = 1;

fn duel(terms: &str, settings: &[&str]) -> (Stage, BattleId) {
    let mut stage = Stage::of_modes(&[("duel", terms)], settings);
    for name in ["ann", "bob"] {
        let client = stage.join(name);
        stage.ask(client, Request::quick_match("duel"));
    }
    let battle = stage.battle(ANN).briefing().battle;
    (stage, battle)
}

fn watch(stage: &mut Stage, name: &str, battle: BattleId, team: Option<u32>) -> usize {
    let client = stage.join(name);
    stage.ask(client, Request::Watch { battle, team: team.map(Team) });
    client
}

fn rounds_shown(stage: &mut Stage, client: usize) -> Vec<u32> {
    stage.heard(client, |notice| match notice {
        Notice::RoundPlayed { round, out_of_step, .. } => {
            out_of_step.map_or(Some(round), |how| panic!("{how}"))
        }
        _ => None,
    })
}

/// Where each side knows its own living soldiers to be.
fn truth(stage: &Stage) -> Vec<wego_protocol::SeenSoldier> {
    let mut all: Vec<_> =
        [ANN, BOB].iter().flat_map(|it| stage.battle(*it).knowledge().squad().copied()).collect();
    all.sort_by_key(|seen| seen.id);
    all
}

fn shown(stage: &Stage, client: usize) -> Vec<wego_protocol::SeenSoldier> {
    let view = stage.battle(client).knowledge().view();
    view.soldiers.iter().filter(|seen| seen.presence == Presence::InSight).copied().collect()
}

#[test]
fn the_whole_field_is_two_rounds_late_for_one_who_is_early_or_late_and_after_a_crash() {
    for terms in [
        OPEN,
        &format!(
            "{OPEN}\nruleset = 'close-quarters'\nmaps = ['depot']\nsquads = ['patrol']\ndeployment = true"
        ),
    ] {
        let (mut stage, battle) = duel(terms, &[]);
        let early = watch(&mut stage, "eve", battle, None);
        assert_eq!(stage.battle(early).vantage(), Some(Vantage::Field(2)));
        if stage.battle(ANN).round() == 0 {
            stage.fight_round(&[ANN, BOB]);
        }
        let mut after_round = vec![truth(&stage)];
        for round in 1..=5_usize {
            assert!(round > 2 || stage.battle(early).knowledge().view().profiles.is_empty());
            if round == 4 {
                stage.crash(1000);
                stage.run(30_000);
            }
            stage.fight_round(&[ANN, BOB]);
            after_round.push(truth(&stage));
            let late = watch(&mut stage, &format!("late {round}"), battle, None);
            let expected =
                round.checked_sub(2).map(|old| after_round[old].clone()).unwrap_or_default();
            assert_eq!([shown(&stage, early), shown(&stage, late)], [expected.clone(), expected]);
            let view = stage.battle(early).knowledge().view();
            assert!(view.items.is_empty() && view.comrades.is_empty() && view.piles.is_empty());
        }
        assert_eq!(rounds_shown(&mut stage, early).last(), Some(&3));

        stage.ask(BOB, Request::Resign);
        let ended = stage.clients[early]
            .notices
            .iter()
            .any(|it| matches!(it, Notice::Ended { seed_matches: true, .. }));
        assert!(ended && matches!(stage.clients[early].notices.last(), Some(Notice::Idle)));
        assert_eq!(
            (rounds_shown(&mut stage, early), stage.clients[early].player.battle().is_none()),
            (vec![4, 5, 6], true)
        );
    }
}

#[test]
fn a_sides_view_takes_its_leave_and_has_no_inventory_or_standing_order() {
    let (mut stage, battle) = duel(OPEN, &[]);
    let eve = watch(&mut stage, "eve", battle, Some(1));
    assert_eq!(stage.refusals(eve), [Reason::NO_LEAVE]);
    stage.ask(ANN, Request::AllowWatching(true));
    assert!(
        stage.battle(ANN).is_open_to_spectators() && !stage.battle(BOB).is_open_to_spectators()
    );
    stage.crash(1000);
    stage.run(30_000);

    stage.ask(eve, Request::ListBattles { mode: String::new(), before: None });
    let listed = stage
        .heard(eve, |it| if let Notice::Battles(all) = it { Some(all) } else { None })
        .remove(0);
    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| (it.battle, &it.open_sides[..]))),
        [(battle, &[Team(1)][..])]
    );
    stage.ask(eve, Request::Watch { battle, team: Some(Team(1)) });
    stage.submit(ANN, wego_protocol::Order::Watch { standing: true }, true);
    stage.ready(BOB, true);
    assert_eq!(rounds_shown(&mut stage, eve), [1]);
    let [hers, his] = [ANN, eve].map(|client| stage.battle(client).knowledge().view().clone());
    let has_orders = |view: &wego_protocol::View| {
        view.comrades.iter().any(|it| it.standing != Standing::default())
    };
    assert!(
        hers.soldiers == his.soldiers
            && has_orders(&hers)
            && !has_orders(&his)
            && his.items.is_empty()
    );

    stage.ask(ANN, Request::AllowWatching(false));
    assert_eq!(stage.refusals(eve), [Reason::NO_LEAVE]);
    stage.fight_round(&[ANN, BOB]);
    assert!(
        rounds_shown(&mut stage, eve).is_empty() && stage.clients[eve].player.battle().is_none()
    );
}

#[test]
fn a_spectator_neither_speaks_nor_hears_and_a_player_cannot_watch_his_own_match() {
    let (mut stage, battle) = duel(
        &format!("{OPEN}\nawait_absent = true\nplanning_ms = 3600000"),
        &["lobby.spectators=1"],
    );
    let eve = watch(&mut stage, "eve", battle, None);
    for client in [eve, ANN] {
        stage.ask(client, Request::Chat { team_only: false, text: "Left!".into() });
    }
    stage.ask(eve, Request::Resign);
    let lines = |stage: &Stage, client: usize| {
        stage.clients[client].notices.iter().filter(|it| matches!(it, Notice::Chat { .. })).count()
    };
    assert_eq!([lines(&stage, BOB), lines(&stage, eve)], [1, 0]);
    assert_eq!(stage.refusals(eve), [Reason::WATCHING; 2]);

    stage.ask(BOB, Request::Watch { battle, team: None });
    let fay = watch(&mut stage, "fay", battle, None);
    assert_eq!([stage.refusals(BOB), stage.refusals(fay)], [[Reason::OWN_BATTLE], [Reason::BUSY]]);

    // A spectator keeps a match by mail awake, and wakes it.
    stage.quit(ANN);
    assert!(stage.hub.is_running(battle));
    stage.ask(eve, Request::Leave);
    assert!(!stage.hub.is_running(battle));
    stage.ask(fay, Request::Watch { battle, team: None });
    assert_eq!(stage.battle(fay).briefing().battle, battle);
}

#[test]
fn the_mode_says_who_may_watch() {
    const SECRET: &str = "0123456789abcdef0123456789abcdef";
    let keys = format!("auth.keys=[{{ id = 'a', algorithm = 'HS256', secret = '{SECRET}' }}]");
    let ticket = |staff: bool| {
        let claims = serde_json::json!({ "sub": staff.to_string(), "aud": "wego", "exp": TODAY + 60, "staff": staff });
        jsonwebtoken::encode(
            &Default::default(),
            &claims,
            &jsonwebtoken::EncodingKey::from_secret(SECRET.as_bytes()),
        )
        .unwrap()
    };
    for (terms, admitted) in [
        ("nobody'", 0),
        ("staff'\nrounds_late = 1", 1),
        ("signed_in'\nrounds_late = 1", 2),
        ("Anyone'\nrounds_late = 1", 3),
    ] {
        let (mut stage, battle) = duel(&format!("spectators = '{terms}"), &[&keys]);
        for (rank, ticket) in
            [Some(ticket(true)), Some(ticket(false)), None].into_iter().enumerate()
        {
            let mut identity: Identity = Stage::guest(&format!("s{rank}"));
            identity.ticket = ticket;
            let client = stage.start(identity);
            stage.run(200);
            stage.ask(client, Request::ListBattles { mode: String::new(), before: None });
            stage.ask(client, Request::Watch { battle, team: None });
            let listed = stage.heard(client, |it| {
                if let Notice::Battles(all) = it { Some(all.len()) } else { None }
            });
            let may = rank < admitted;
            assert_eq!(
                (listed, stage.clients[client].player.battle().is_some()),
                (vec![usize::from(may)], may),
                "{terms}"
            );
        }
    }
}

#[test]
fn players_are_told_of_a_round_before_a_crowd_of_spectators_is() {
    let (mut stage, battle) = duel("spectators = 'anyone'\nrounds_late = 1", &[]);
    let crowd: Vec<usize> =
        (0..200).map(|number| stage.start(Stage::guest(&format!("s{number}")))).collect();
    crowd.iter().for_each(|it| {
        stage.clients[*it].player.send(Request::Watch { battle, team: None }).unwrap()
    });
    stage.run(2000);
    stage.fight_round(&[ANN, BOB]);
    stage.sent.clear();
    stage.fight_round(&[ANN, BOB]);
    assert!(crowd.iter().all(|client| rounds_shown(&mut stage, *client) == [1]));

    // In the pass of the socket's thread that has the players' results, and in each other.
    let is_a_spectators = |path: &&wego_protocol::net::Path| {
        [ANN, BOB].iter().all(|it| stage.clients[*it].path != **path)
    };
    let most = stage.sent.iter().map(|pass| pass.iter().filter(is_a_spectators).count()).max();
    assert!(most.is_some_and(|most| (1..=64).contains(&most)), "{most:?}");
}

#[test]
fn a_side_that_its_last_person_has_left_loses_its_spectators() {
    let terms = format!("{OPEN}\nplayers_per_team = 2\nfill_after_ms = 1000");
    let mut stage = Stage::of_modes(&[("duel", &terms)], &[]);
    for name in ["ann", "bob"] {
        let client = stage.join(name);
        stage.ask(client, Request::quick_match("duel"));
    }
    stage.run(2000);
    let [hers, his] = [ANN, BOB].map(|client| stage.battle(client).briefing().clone());
    assert_ne!(hers.team, his.team);
    stage.ask(ANN, Request::AllowWatching(true));
    let eve = watch(&mut stage, "eve", hers.battle, Some(hers.team.0));
    assert!(stage.clients[eve].player.battle().is_some());
    stage.ask(ANN, Request::Leave);
    stage.fight_round(&[BOB]);
    assert_eq!(stage.battle(BOB).round(), 2);
    assert!(
        rounds_shown(&mut stage, eve).is_empty() && stage.clients[eve].player.battle().is_none()
    );
}

#[test]
fn a_match_by_mail_that_is_over_cannot_be_watched() {
    let (mut stage, battle) =
        duel(&format!("{OPEN}\nawait_absent = true\nplanning_ms = 3600000"), &[]);
    stage.quit(BOB);
    stage.ask(ANN, Request::Resign);
    let eve = watch(&mut stage, "eve", battle, None);
    assert_eq!(stage.refusals(eve), [Reason::UNKNOWN_BATTLE]);
}

#[test]
fn the_spectators_of_a_player_who_leaves_a_duel_see_its_end() {
    let (mut stage, battle) = duel(OPEN, &[]);
    stage.ask(ANN, Request::AllowWatching(true));
    let eve = watch(&mut stage, "eve", battle, Some(1));
    stage.ask(ANN, Request::Leave);
    assert!(stage.clients[eve].notices.iter().any(|it| matches!(it, Notice::Ended { .. })));
}
