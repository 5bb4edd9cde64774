//! The world, from a player's side and in the store.

mod changes;
mod company;
mod crowds;
mod deaths;
mod dragging;
mod ground;
mod locations;

use std::sync::Arc;

use tempfile::TempDir;
use wego_client::{Knowledge, Notice, Request};
use wego_content::replay::{Replay, verify};
use wego_protocol::net::Moment;
use wego_protocol::{
    Cell, Ending, FireMode, Gait, Order, PileId, Place, Plan, Queue, Reason, Seat, SoldierId, Team,
};

use super::stage::{Stage, config};
use crate::settings::Config;
use crate::store::{Store, audit};

/// town - field - den - fort, each a strip with an exit at either end. Every shot hits.
const WORLD: &str = "
ruleset = 'action-points'
start = 'town'
capacity = 3
corpse_minutes = 60
red_seconds = 300
truce_seconds = 30
basic_weapon = 'pistol'
start_items = ['rifle', 'rifle-rounds', 'medkit', 'helmet', 'helmet']
locations.town = { map = 'strip', hospital = [5, 0], exits = [{ to = 'field', cells = [[7, 0]] }] }
locations.field = { map = 'strip', exits = [{ to = 'town', cells = [[0, 0]] }, { to = 'den', cells = [[7, 0]] }] }
locations.den = { map = 'strip', exits = [{ to = 'field', cells = [[0, 0]] }, { to = 'fort', cells = [[7, 0]] }], npcs = [{ kind = 'bandit', at = [7, 2] }] }
locations.fort = { map = 'strip', hospital = [2, 2], exits = [{ to = 'den', cells = [[0, 0]] }] }
";
const SURE: [&str; 6] = [
    "movement.blocked=give-way",
    "fire.min_chance=100",
    "fire.max_chance=100",
    "fire.dodge_per_agility=0",
    "items.weapons.rifle.damage=300",
    "items.weapons.pistol.damage=0",
];

fn host(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    for (name, text) in
        [("world.toml", WORLD), ("maps/strip.txt", "........\n........\n........\n")]
            .iter()
            .chain(files)
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// With so many players in the town.
fn world(players: usize, settings: &[&str]) -> Stage {
    world_of(players, configured(&[], settings))
}

/// `files` take the place of those of the usual world.
fn configured(files: &[(&str, &str)], settings: &[&str]) -> Arc<Config> {
    config(Some(host(files).path()), &[&SURE, settings].concat())
}

fn world_of(players: usize, config: Arc<Config>) -> Stage {
    let mut stage = Stage::with(config, 1);
    for number in 0..players {
        stage.join(&format!("p{number}"));
        stage.ask(number, Request::EnterWorld);
    }
    stage
}

fn run(x: u16, y: u16) -> Order {
    Order::Move { gait: Gait::Run, long: false, given: 0, waypoints: vec![Cell::new(x, y)] }
}

impl Stage {
    fn known(&self, client: usize) -> &Knowledge {
        self.battle(client).knowledge()
    }

    fn me(&self, client: usize) -> SoldierId {
        self.known(client).squad().next().unwrap().id
    }

    fn whereabouts(&self, client: usize) -> (&'static str, Cell) {
        let place = ["town", "field", "den", "fort"]
            .into_iter()
            .find(|name| self.battle(client).briefing().mode == *name);
        (place.unwrap(), self.known(client).squad().next().unwrap().pose.cell)
    }

    fn carried(&self, client: usize) -> Vec<&str> {
        let own = self
            .known(client)
            .view()
            .items
            .iter()
            .filter(|placed| matches!(placed.place, Place::Soldier(..)));
        let mut names: Vec<_> =
            own.map(|placed| self.known(client).rules().name(placed.item.kind).unwrap()).collect();
        names.sort_unstable();
        names
    }

    fn act(&mut self, client: usize, orders: &[Order]) {
        self.ask(client, Request::Act(orders.to_vec()));
        self.run(4000);
    }

    /// Takes the exit on the right, and runs to a cell beyond.
    fn go_on(&mut self, client: usize, (x, y): (u16, u16)) {
        self.act(client, &[run(7, 0), Order::Exit]);
        if self.battle(client).is_travelling() {
            self.act(client, &[run(x, y)]);
        }
    }

    fn fight(&mut self, plans: &[(usize, &[Order])]) {
        for (client, orders) in plans {
            let plan =
                Plan { queues: vec![Queue { soldier: self.me(*client), orders: orders.to_vec() }] };
            self.ask(
                *client,
                Request::Plan { round: self.battle(*client).round(), plan, ready: true },
            );
        }
        self.run(300);
    }

    fn shot_at(&self, victim: usize) -> Order {
        Order::Shoot { target: self.me(victim), mode: FireMode::Snap }
    }

    fn endings(&mut self, client: usize) -> Vec<Ending> {
        self.heard(client, |notice| {
            if let Notice::Ended { outcome, seed_matches: true, .. } = notice {
                Some(outcome.ending)
            } else {
                None
            }
        })
    }

    /// How many items there are. Each must be in one place, and every replay must verify.
    fn audited(&mut self) -> usize {
        for replay in &self.replays {
            verify(&mut Replay::read("replay", &replay[..]).unwrap()).unwrap();
        }
        let audit = audit(&self.store.census().unwrap(), &self.config.game.catalog);
        assert_eq!(audit.faults, [""; 0]);
        audit.items
    }
}

/// Player 0 has killed player 1 in the field, and travels again. Any others stand by.
fn murder(players: usize) -> (Stage, PileId) {
    let mut stage = world(players, &[]);
    (0..players).for_each(|client| stage.go_on(client, (2 + client as u16, 1)));
    let corpse = PileId(stage.me(1).0);
    stage.act(0, &[stage.shot_at(1)]);
    while !stage.battle(0).is_travelling() {
        stage.fight(
            &(0..players)
                .filter(|client| *client != 1)
                .map(|client| (client, &[][..]))
                .collect::<Vec<_>>(),
        );
    }
    (stage, corpse)
}

#[test]
fn a_character_starts_in_the_city_travels_by_exits_and_is_where_it_was_left() {
    let mut stage = world(2, &[]);
    assert_eq!(
        [0, 1].map(|client| stage.whereabouts(client)),
        [("town", Cell::new(5, 0)), ("town", Cell::new(6, 0))]
    );
    stage.act(0, &[stage.shot_at(1)]);
    assert_eq!(stage.refusals(0), [Reason::PEACEFUL]);
    stage.go_on(0, (3, 2));
    let items =
        stage.known(0).view().items.iter().map(|placed| placed.item.clone()).collect::<Vec<_>>();
    stage.ask(0, Request::Leave);
    stage.ask(1, Request::Leave);
    assert!(matches!(stage.clients[0].notices.last(), Some(Notice::Idle)));
    assert_eq!(stage.rooms.next_deadline(), Moment::NEVER, "an empty world has nothing to do");
    stage.crash(1000);
    stage.run(10_000);
    stage.ask(0, Request::EnterWorld);
    assert_eq!(stage.whereabouts(0), ("field", Cell::new(3, 2)));
    assert!(
        stage.known(0).view().items.iter().map(|placed| &placed.item).eq(&items)
            && stage.audited() == 10
    );
}

#[test]
fn a_traveller_gets_a_batch_every_100_ms_at_most_and_his_steps_are_saved_within_five_seconds() {
    let mut stage = world(3, &[]);
    stage.clients[0].notices.clear();
    (0..3).for_each(|client| {
        stage.clients[client].player.send(Request::Act(vec![run(0, client as u16)])).unwrap()
    });
    let mut times = Vec::new();
    for _ in 0..5300 {
        stage.run(1);
        times.extend(
            stage
                .heard(0, |notice| matches!(notice, Notice::Passed { .. }).then_some(()))
                .iter()
                .map(|()| stage.now),
        );
    }
    assert!(times.len() > 8 && times.windows(2).all(|pair| pair[1] - pair[0] >= 100));
    stage.crash(1000);
    stage.run(10_000);
    assert_eq!(stage.whereabouts(0), ("town", Cell::new(0, 0)));
}

#[test]
fn a_full_location_turns_logins_away_and_travellers_back() {
    let mut stage = world(4, &[]);
    assert_eq!(stage.refusals(3), [Reason::LOCATION_FULL]);
    (0..3).for_each(|client| stage.go_on(client, (2 + client as u16, 1)));
    stage.ask(3, Request::EnterWorld);
    stage.act(3, &[run(7, 0), Order::Exit]);
    assert_eq!(
        (stage.refusals(3), stage.whereabouts(3), stage.audited()),
        (vec![Reason::LOCATION_FULL], ("town", Cell::new(7, 1)), 20)
    );
}

#[test]
fn the_dead_wake_healed_in_the_nearest_hospital_and_their_corpse_holds_the_rest() {
    let (mut stage, corpse) = murder(2);
    assert_eq!(
        (stage.endings(0), stage.whereabouts(1)),
        (vec![Ending::NO_OPPONENT], ("town", Cell::new(5, 0)))
    );
    assert!(stage.known(0).squad().all(|own| !own.red), "RED ends with the battle");
    assert_eq!(
        (stage.carried(1), stage.known(1).squad().next().unwrap().health),
        (vec!["helmet", "medkit", "rifle", "rifle-rounds"], 100)
    );
    stage.act(0, &[Order::Loot { pile: corpse, item: None }]);
    stage.crash(1000);
    stage.run(10_000);
    assert_eq!(
        stage.carried(0),
        ["helmet", "helmet", "helmet", "medkit", "rifle", "rifle-rounds", "rifle-rounds"]
    );
    assert_eq!(stage.audited(), 11);
}

#[test]
fn a_corpse_lasts_an_hour_even_if_the_server_is_down() {
    let (mut stage, corpse) = murder(2);
    stage.crash(3_500_000);
    stage.run(20_000);
    assert!(stage.known(0).view().pile(corpse).is_some() && stage.audited() == 11);
    stage.run(80_000);
    assert!(stage.known(0).view().pile(corpse).is_none() && stage.audited() == 9);
}

#[test]
fn an_item_has_one_owner_when_two_take_it_at_once_or_one_takes_it_and_drops_out_or_logs_in_twice() {
    for twist in 0..3 {
        let (mut stage, pile) = murder(3);
        let item = stage
            .known(0)
            .view()
            .items
            .iter()
            .find(|placed| placed.place == Place::Pile(pile))
            .unwrap()
            .item
            .id;
        for client in [2, 0] {
            stage.clients[client]
                .player
                .send(Request::Act(vec![Order::Loot { pile, item: Some(item) }]))
                .unwrap();
            stage.run(1);
        }
        stage.run(1000);
        match twist {
            1 => stage.clients[2].player.close(),
            2 => drop(stage.start(Stage::guest("p2"))),
            _ => {}
        }
        stage.run(3000);
        let holders = stage
            .store
            .census()
            .unwrap()
            .holders
            .into_iter()
            .filter(|(_, holder)| holder.items.iter().any(|held| held.id == item));
        assert!(
            matches!(&holders.collect::<Vec<_>>()[..], [(key, _)] if key.starts_with("character/"))
                && stage.audited() == 16
        );
    }
}

#[test]
fn a_player_who_dies_on_an_exit_goes_to_the_hospital_and_one_who_lives_stays_red_for_five_minutes()
{
    let mut stage = world(
        3,
        &["items.weapons.rifle.damage=60", "fire.critical_damage=100", "fire.zones={head=0}"],
    );
    [(1, 1), (0, 1), (5, 2)]
        .into_iter()
        .enumerate()
        .for_each(|(client, cell)| stage.go_on(client, cell));
    stage.act(0, &[stage.shot_at(1)]);
    assert!(
        stage
            .known(2)
            .inspect(stage.me(0))
            .is_some_and(|seen| seen.red && seen.name == "p0" && seen.weapon == Some("rifle"))
    );
    let ambush = [
        Order::Wait { time: wego_protocol::Millis(1000) },
        Order::ShootCell { cell: Cell::new(0, 0), mode: FireMode::Snap },
    ];
    stage.fight(&[(0, &ambush), (1, &[run(0, 0), Order::Exit]), (2, &[])]);
    assert_eq!(stage.whereabouts(1), ("town", Cell::new(5, 0)));
    stage.fight(&[(0, &[run(0, 0), Order::Exit]), (2, &[])]);
    assert_eq!(
        (stage.whereabouts(0), stage.endings(2)),
        (("town", Cell::new(7, 1)), vec![Ending::NO_RED])
    );
    let is_red = |stage: &Stage| stage.known(1).inspect(stage.me(0)).unwrap().red;
    stage.run(299_000);
    assert!(is_red(&stage) && stage.battle(0).is_travelling());
    stage.run(1000);
    assert!(!is_red(&stage) && stage.audited() == 16);
}

#[test]
fn a_latecomer_joins_at_the_next_planning_and_one_who_logs_out_stays_until_the_end() {
    let mut stage = world(3, &["items.weapons.rifle.damage=10"]);
    (0..2).for_each(|client| stage.go_on(client, (2 + client as u16, 1)));
    stage.act(0, &[stage.shot_at(1)]);
    let (deserter, shot) = (stage.me(1), stage.shot_at(1));
    stage.act(2, &[run(7, 0), Order::Exit]);
    stage.ask(1, Request::Leave);
    assert_eq!(stage.known(0).enemies().count(), 1);
    stage.fight(&[(0, &[shot])]);
    assert_eq!(
        (stage.known(0).enemies().count(), stage.whereabouts(2).0, stage.battle(2).round()),
        (2, "field", 2)
    );
    stage.ask(2, Request::Chat { team_only: false, text: "peace?".into() });
    assert!(
        matches!(stage.clients[0].notices.last(), Some(Notice::Said { name, .. }) if name == "p2")
    );
    for _ in 0..5 {
        assert!(
            stage.known(0).inspect(deserter).is_some()
                && !matches!(stage.clients[1].notices.last(), Some(Notice::Idle))
        );
        stage.fight(&[(0, &[]), (2, &[])]);
    }
    assert_eq!((stage.endings(0), stage.known(0).enemies().count()), (vec![Ending::QUIET], 1));
    assert!(matches!(stage.clients[1].notices.last(), Some(Notice::Idle)) && stage.audited() == 15);
    super::replays::assert_exports_faithfully(&stage.replays[0]);
}

#[test]
fn in_a_locations_battle_a_player_hears_of_the_readiness_of_those_in_his_sight_and_of_no_others() {
    let mut stage = world(3, &["items.weapons.rifle.damage=10", "sight.range=2"]);
    for (client, cell) in [(2, (7, 2)), (1, (3, 1)), (0, (2, 1))] {
        stage.go_on(client, cell);
    }
    stage.act(0, &[stage.shot_at(1)]);
    let seats = [0, 1, 2].map(|client| stage.battle(client).briefing().seat);
    let heard = |stage: &mut Stage, client: usize| {
        stage.run(500);
        stage.heard(client, |notice| match notice {
            Notice::Readiness { ready, .. } => Some(ready),
            _ => None,
        })
    };
    let nothing = Vec::<Vec<Seat>>::new;
    stage.ready(1, true);
    assert_eq!(
        [0, 1, 2].map(|client| heard(&mut stage, client)),
        [vec![vec![seats[1]]], vec![vec![seats[1]]], nothing()]
    );
    stage.ready(2, true);
    assert_eq!(
        [0, 1, 2].map(|client| heard(&mut stage, client)),
        [nothing(), nothing(), vec![vec![seats[2]]]]
    );
    let back = stage.join("p0");
    assert_eq!(heard(&mut stage, back), [[seats[1]]]);
    stage.ready(1, false);
    assert_eq!((heard(&mut stage, back), heard(&mut stage, 2)), (vec![vec![]], nothing()));
}

#[test]
fn an_aggressive_npc_fights_keeps_a_truce_after_a_quiet_end_leaves_a_corpse_and_comes_back() {
    let mut stage = world(1, &[]);
    (0..2).for_each(|_| stage.go_on(0, (1, 1)));
    (0..5).for_each(|_| stage.fight(&[(0, &[])]));
    let shot = |notice: &Notice| matches!(notice, Notice::RoundPlayed { story, .. } if story.events.iter().any(|event| matches!(event.kind, wego_protocol::EventKind::Shot { .. })));
    assert!(stage.clients[0].notices.iter().any(shot) && stage.endings(0) == [Ending::QUIET]);
    stage.run(29_000);
    assert!(stage.battle(0).is_travelling());
    stage.run(1000);
    let bandit = stage.known(0).enemies().next().unwrap().id;
    assert_eq!(stage.known(0).view().profile(bandit).unwrap().team, Team::NPCS);
    stage.fight(&[(0, &[Order::Shoot { target: bandit, mode: FireMode::Snap }])]);
    assert!(
        stage.endings(0) == [Ending::NO_RED]
            && stage.known(0).view().pile(PileId(bandit.0)).is_some()
    );
    stage.crash(170_000);
    stage.run(8000);
    assert!(stage.battle(0).is_travelling() && stage.audited() == 8);
    stage.run(3000);
    assert!(!stage.battle(0).is_travelling() && stage.audited() == 11);
}

#[test]
fn the_nearest_city_is_fewest_exits_away_and_it_repairs_and_arms() {
    let mut stage = world(1, &["items.weapons.pistol.damage=300"]);
    (0..2).for_each(|_| stage.go_on(0, (1, 1)));
    stage.fight(&[(0, &[Order::ShootCell { cell: Cell::new(2, 0), mode: FireMode::Snap }])]);
    while stage.whereabouts(0).0 == "den" {
        stage.fight(&[(0, &[])]);
    }
    assert_eq!(stage.whereabouts(0), ("fort", Cell::new(2, 2)));
    assert!(stage.known(0).view().items.iter().any(|placed| placed.item.durability == 400));

    let empty_handed =
        WORLD.replace("['rifle', 'rifle-rounds', 'medkit', 'helmet', 'helmet']", "[]");
    let mut stage =
        Stage::with(config(Some(host(&[("world.toml", &empty_handed)]).path()), &[]), 1);
    stage.join("ann");
    stage.ask(0, Request::EnterWorld);
    assert_eq!(stage.carried(0), ["pistol", "pistol-rounds"]);
}

#[test]
fn a_locations_battle_resumes_after_a_crash_under_the_rules_that_it_began_with() {
    let mut stage = world(2, &["items.weapons.rifle.damage=10"]);
    (0..2).for_each(|client| stage.go_on(client, (2 + client as u16, 1)));
    stage.act(0, &[stage.shot_at(1)]);
    stage.fight(&[(0, &[]), (1, &[]), (0, &[stage.shot_at(1)])]);
    let before = stage.known(1).view().clone();
    stage.config = config(Some(host(&[]).path()), &SURE);
    stage.crash(500_000);
    stage.run(20_000);
    assert_eq!((stage.battle(1).round(), stage.known(1).view()), (2, &before));
    stage.fight(&[(1, &[])]);
    assert!(
        (70..before.soldier(stage.me(1)).unwrap().health)
            .contains(&stage.known(1).squad().next().unwrap().health)
    );
    (0..5).for_each(|_| stage.fight(&[(0, &[]), (1, &[])]));
    stage.act(1, &[stage.shot_at(0)]);
    assert_eq!((stage.whereabouts(0).0, stage.replays.len(), stage.audited()), ("town", 1, 11));
}

#[test]
fn an_item_whose_kind_is_taken_out_is_kept_and_reported() {
    let (mut stage, _) = murder(2);
    let full = stage.config.clone();
    let without = |text: &str| {
        text.lines()
            .filter(|line| !line.starts_with("helmet ="))
            .collect::<Vec<_>>()
            .join("\n")
            .replace("\"helmet\"", "\"vest\"")
            .replace("'helmet'", "'vest'")
    };
    let files = [
        ("world.toml", WORLD),
        ("items.toml", include_str!("../../../../config/items.toml")),
        ("classes.toml", include_str!("../../../../config/classes.toml")),
        ("squads.toml", include_str!("../../../../config/squads.toml")),
        ("npcs.toml", include_str!("../../../../config/npcs.toml")),
    ];
    let files = files.map(|(name, text)| (name, without(text)));
    stage.config = config(
        Some(host(&files.each_ref().map(|(name, text)| (*name, text.as_str()))).path()),
        &[],
    );
    stage.crash(1000);
    stage.run(10_000);
    stage.act(0, &[run(0, 0), Order::Exit]);
    assert_eq!(
        (stage.carried(0), stage.whereabouts(0).0),
        (vec!["medkit", "rifle", "rifle-rounds"], "town")
    );
    assert_eq!(
        audit(&stage.store.census().unwrap(), &stage.config.game.catalog).unknown_kinds["helmet"],
        4
    );
    stage.config = full;
    stage.crash(1000);
    stage.run(10_000);
    assert_eq!((stage.carried(0).len(), stage.audited()), (5, 11));
}

#[test]
fn after_a_panic_a_location_travels_again_from_its_last_commit_and_rests_longer_each_time() {
    let mut stage = world(3, &["items.weapons.rifle.damage=10"]);
    (0..2).for_each(|client| stage.go_on(client, (2 + client as u16, 1)));
    stage.act(0, &[stage.shot_at(1)]);
    let (field, health) =
        (stage.battle(0).briefing().battle, stage.known(1).squad().next().unwrap().health);
    for rest in [1000, 2000, 4000] {
        stage.clients[1].notices.clear();
        stage.rooms.obey(stage.now, field, crate::room::Command::Panic);
        stage.run(rest - 50);
        assert_eq!(stage.endings(1), if rest == 1000 { vec![Ending::ABORTED] } else { vec![] });
        stage.run(200);
        assert!(matches!(
            stage.clients[1].notices[..],
            [Notice::Joined { .. }, Notice::Scene { fight: None, .. }, ..]
        ));
    }
    assert_eq!(
        (stage.whereabouts(1), stage.known(1).squad().next().unwrap().health),
        (("field", Cell::new(3, 1)), health)
    );
    assert_eq!((stage.farewells(2), stage.replays.len(), stage.audited()), (vec![], 3, 15));
}

#[test]
fn the_replay_of_a_panic_while_travelling_leads_to_the_same_state() {
    let mut stage = world(2, &[]);
    stage.act(1, &[run(2, 2), run(4, 1)]);
    stage.ask(0, Request::Act(vec![run(0, 1)]));
    stage.run(700);
    let seen = stage.known(0).view().soldiers.clone();
    stage.rooms.obey(stage.now, stage.battle(0).briefing().battle, crate::room::Command::Panic);
    let team = stage.known(0).team();
    stage.run(1);
    let mut replay = Replay::read("replay", &stage.replays[0][..]).unwrap();
    let mut battle = wego_sim::Battle::new(&replay.header.setup).unwrap();
    while let wego_content::replay::Entry::Travel(batch) = replay.next_entry().unwrap() {
        wego_content::replay::travel(&mut battle, &batch);
    }
    assert!(battle.view(team).unwrap().soldiers == seen && battle.is_busy());
}
