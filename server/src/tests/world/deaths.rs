//! What a player is told of his death, then and later.

use wego_protocol::world::{Death, Killer, Loss, Report};
use wego_protocol::{EventKind, Facing, Presence};

use super::*;
use crate::store::Records;

const HOUR_MS: u64 = 3_600_000;
const SECOND_HIT_KILLS: [&str; 3] =
    ["items.weapons.rifle.damage=60", "fire.critical_damage=100", "fire.zones={head=0}"];

impl Stage {
    fn deaths(&mut self, client: usize) -> Vec<Death> {
        self.heard(client, |notice| match notice {
            Notice::Death(death) => Some(*death),
            _ => None,
        })
    }

    fn report(&mut self, client: usize) -> Report {
        self.deaths(client).pop().and_then(|death| death.report).expect("he was told of no death")
    }

    /// Logs him out and in, and returns what he is then told.
    fn deaths_on_return(&mut self, client: usize) -> Vec<Death> {
        self.ask(client, Request::Leave);
        self.clients[client].notices.clear();
        self.ask(client, Request::EnterWorld);
        self.deaths(client)
    }

    fn item_of_kind(&self, client: usize, name: &str) -> wego_protocol::ItemId {
        let (known, kind) = (self.known(client), self.known(client).rules().kind(name));
        known.view().items.iter().find(|held| Some(held.item.kind) == kind).unwrap().item.id
    }
}

/// Players 0 and 1 are in a battle in the field, and the next hit kills player 1.
fn duel() -> Stage {
    let mut stage = world(2, &SECOND_HIT_KILLS);
    (0..2).for_each(|client| stage.go_on(client, (2 + client as u16, 1)));
    stage.act(0, &[stage.shot_at(1)]);
    stage
}

#[test]
fn the_dead_learn_who_killed_them_what_they_lost_and_where_their_corpse_lies_for_how_long() {
    let (mut stage, pile) = murder(2);
    let Report { corpse, away, blow, lost, .. } = stage.report(1);
    assert_eq!((blow.by, blow.weapon.as_deref()), (Killer::Player("p0".into()), Some("rifle")));
    assert_eq!((&*corpse.place, corpse.cell, corpse.pile), ("field", Cell::new(3, 1), pile));
    assert!((HOUR_MS - 500..=HOUR_MS).contains(&corpse.ms_left) && !away);
    let loss = |kind: &str, cartridges| Loss { kind: kind.into(), count: 1, cartridges };
    let rules = stage.known(1).rules();
    let full =
        rules.new_item(wego_protocol::ItemId(0), rules.kind("rifle-rounds").unwrap()).cartridges;
    assert!(lost.len() == 2 && lost.contains(&loss("helmet", 0)));
    assert!(lost.contains(&loss("rifle-rounds", full.into())));
    assert_eq!(stage.deaths(0), []);
}

#[test]
fn one_who_dies_while_away_gets_the_report_and_the_round_when_he_is_back_even_after_a_crash() {
    let mut stage = duel();
    let (victim, shot, before) = (stage.me(1), stage.shot_at(1), stage.known(1).view().clone());
    stage.ask(1, Request::Leave);
    stage.fight(&[(0, &[shot])]);
    assert_eq!(stage.deaths(1), []);
    stage.crash(600_000);
    stage.run(10_000);
    stage.ask(1, Request::EnterWorld);

    let report = stage.report(1);
    assert!(report.away && (610_000..612_000).contains(&report.ms_ago));
    assert_eq!(report.corpse.ms_left + report.ms_ago, HOUR_MS);
    let round = report.round.unwrap();
    let (view, story, update) = round.footage.read().unwrap();
    assert_eq!(view, before, "it holds no more than he knew");
    let rules = Arc::new(serde_json::from_str(&round.rules).unwrap());
    let mut known = Knowledge::new(rules, &round.map, (round.team, round.seat), view).unwrap();
    assert_eq!((known.squad().count(), known.apply(&story, &update)), (1, Ok(())));
    assert_eq!(known.view().soldier(victim).unwrap().presence, Presence::Dead);
    assert_eq!(stage.audited(), 11);
}

#[test]
fn a_report_comes_at_each_login_until_he_has_seen_it_and_the_corpse_until_it_is_gone() {
    for seen in [Request::DeathSeen, Request::Act(vec![Order::Turn { facing: Facing::W }])] {
        let (mut stage, pile) = murder(2);
        assert!(matches!(&stage.deaths_on_return(1)[..], [Death { report: Some(_), .. }]));
        stage.ask(1, seen);
        stage.crash(1000);
        stage.run(10_000);
        let [Death { report: None, corpses }] = &stage.deaths(1)[..] else { panic!() };
        assert!(matches!(&corpses[..], [corpse] if corpse.pile == pile));
        stage.run(HOUR_MS);
        assert_eq!(stage.deaths_on_return(1), []);
    }
}

#[test]
fn a_report_outlasts_its_corpse() {
    let (mut stage, _) = murder(2);
    stage.run(HOUR_MS);
    let death = stage.deaths_on_return(1).pop().unwrap();
    assert_eq!((death.report.unwrap().corpse.ms_left, death.corpses), (0, vec![]));
}

#[test]
fn a_corpse_leaves_his_list_when_he_empties_it_but_not_when_another_does() {
    for (looter, listed) in [(1, 0), (0, 1)] {
        let (mut stage, pile) = murder(2);
        stage.go_on(1, (4, 1));
        stage.act(looter, &[Order::Loot { pile, item: None }]);
        assert_eq!(stage.deaths(1).pop().unwrap().corpses.len(), listed);
        assert_eq!(stage.deaths_on_return(1).len(), listed);
    }
}

#[test]
fn he_is_told_of_his_last_eight_corpses() {
    let (mut stage, first) = murder(2);
    for _ in 0..8 {
        stage.go_on(1, (3, 1));
        stage.act(0, &[stage.shot_at(1)]);
        stage.fight(&[(0, &[])]);
    }
    let Death { report, corpses } = stage.deaths(1).pop().unwrap();
    assert!(corpses.len() == 8 && corpses.iter().all(|corpse| corpse.pile != first));
    assert_eq!(corpses.last(), Some(&report.unwrap().corpse));
}

#[test]
fn of_a_killer_whom_he_did_not_see_he_learns_only_the_direction() {
    let mut stage = world(2, &["sight.cone_degrees=90"]);
    [(1, (6, 1)), (0, (1, 1))].into_iter().for_each(|(client, cell)| stage.go_on(client, cell));
    stage.act(0, &[Order::ShootCell { cell: Cell::new(6, 1), mode: FireMode::Snap }]);
    let report = stage.report(1);
    let blow = &report.blow;
    assert_eq!((&blow.by, &blow.weapon, blow.direction), (&Killer::Unseen, &None, Some(Facing::W)));
    let (view, story, _) = report.round.unwrap().footage.read().unwrap();
    assert_eq!(view.profiles.len(), 1);
    let died = story.events.iter().find(|event| event.kind == EventKind::Died).unwrap();
    assert!(died.ms.0 < 1000, "a traveller's film starts just before his death");
}

#[test]
fn an_npc_and_his_own_grenade_are_named_as_what_they_are() {
    let mut stage = world(1, &["items.weapons.pistol.damage=300"]);
    (0..2).for_each(|_| stage.go_on(0, (1, 1)));
    while stage.whereabouts(0).0 == "den" {
        stage.fight(&[(0, &[])]);
    }
    assert_eq!(stage.report(0).blow.by, Killer::Npc("Bandit".into()));

    let armed = WORLD.replace("'medkit'", "'grenade'");
    let config = configured(&[("world.toml", &armed)], &["items.grenades.grenade.damage=900"]);
    let mut stage = world_of(1, config);
    stage.go_on(0, (3, 1));
    stage.act(0, &[Order::Throw { item: stage.item_of_kind(0, "grenade"), cell: Cell::new(4, 1) }]);
    let blow = stage.report(0).blow;
    assert_eq!((blow.by, blow.weapon.as_deref()), (Killer::Himself, Some("grenade")));
}

#[test]
fn after_the_map_has_changed_the_report_comes_without_its_round() {
    let (mut stage, _) = murder(2);
    assert!(stage.report(1).round.is_some());
    stage.config = configured(&[("maps/strip.txt", "........\n........\n#.......\n")], &[]);
    stage.crash(1000);
    stage.run(10_000);
    let report = stage.report(1);
    assert_eq!((report.round, report.blow.by), (None, Killer::Player("p0".into())));
}

#[test]
fn a_deleted_account_is_taken_out_of_the_reports_that_name_it() {
    for (deleted, killer, has_round) in
        [(0, "Deleted player", false), (2, "p0", false), (3, "p0", true)]
    {
        let mut stage = world(3, &SECOND_HIT_KILLS);
        (0..3).for_each(|client| stage.go_on(client, (2 + client as u16, 1)));
        let stranger = stage.join("p3");
        stage.ask(stranger, Request::EnterWorld);
        stage.act(1, &[Order::Turn { facing: Facing::E }]);
        stage.act(1, &[Order::Turn { facing: Facing::W }]);
        stage.act(0, &[stage.shot_at(1)]);
        let shot = stage.shot_at(1);
        stage.ask(1, Request::Leave);
        stage.fight(&[(0, &[shot]), (2, &[])]);
        let account = stage.account(deleted);
        assert_eq!(stage.store.delete_accounts(std::slice::from_ref(&account)).unwrap(), 1);
        assert_eq!(stage.count(&format!("mentions WHERE account = '{account}'")), 0);

        stage.ask(1, Request::EnterWorld);
        let Report { blow, round, .. } = stage.report(1);
        assert_eq!((blow.by, round.is_some()), (Killer::Player(killer.into()), has_round));
    }
}
