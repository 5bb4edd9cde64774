//! Two battles that differ only behind a wall send a player the same bytes, whatever he does. So
//! they do a spectator.

use wego_client::{Request, Seed, Tactics};
use wego_protocol::{
    Cell, ClientMessage, FireMode, Gait, Order, Plan, Queue, ServerMessage, SoldierId, Team,
};

use super::stage::{Stage, config};

/// A long corridor. Spawns are at its two ends, out of each other's sight, and so is `secret`.
fn host(secret: bool) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let ends = format!("1111{0}#{0}2222\n", ".".repeat(60));
    let middle =
        format!("{}{}{}\n", ".".repeat(64), if secret { "m" } else { "." }, ".".repeat(64));
    let map = [ends.clone(), middle, ".".repeat(129) + "\n", ends].concat();
    let legend = if secret {
        "hidden = { cells = [[64, 1]] }\n[[container]]\nat = [64, 2]\nitems = ['medkit']"
    } else {
        ""
    };
    let modes = "default = 'duel'\n[modes.duel]\nruleset = 'timeline'\nteams = 2\nmaps = ['corridor']\nsquads = ['fireteam', 'standard']\nspectators = 'anyone'\nrounds_late = 2";
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    for (name, text) in
        [("maps/corridor.txt", map.as_str()), ("maps/corridor.toml", legend), ("modes.toml", modes)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Everything that the watched player decrypts, over two sessions.
fn decrypted(secret: bool, seed: u64) -> Vec<Vec<u8>> {
    let folder = host(secret);
    let mut stage = Stage::with(config(Some(folder.path()), &["sight.range=4"]), seed);
    let (rival, mut raw) = (stage.join("bob"), stage.join_raw(1));
    stage.ask(
        rival,
        Request::QuickMatch {
            mode: String::new(),
            squad: if secret { "standard" } else { "fireteam" }.into(),
        },
    );
    let replies =
        stage.say(raw, &ClientMessage::QuickMatch { mode: String::new(), squad: String::new() });
    let ServerMessage::Joined { briefing, view, .. } = &replies[1] else { panic!() };
    let (battle, mut tactics) = (briefing.battle, Tactics::new(Seed::from(1)));
    let go = |x, long| Order::Move {
        gait: Gait::Walk,
        long,
        given: 0,
        waypoints: vec![Cell::new(x, 1)],
    };
    let plan = |round, serial, soldier, order| ClientMessage::Plan {
        battle,
        round,
        serial,
        ready: false,
        plan: Plan { queues: vec![Queue { soldier, orders: vec![order] }] },
    };
    // The rival's sixth soldier exists in one of the battles only.
    let sixth = wego_sim::scattered_id(Seed(battle_seed(secret, seed)), 5);
    for round in 1..=2 {
        let own = view.comrades[0].id;
        stage.say(raw, &plan(round, 1, sixth, Order::Reload));
        stage.say(raw, &plan(round, 1, own, Order::Shoot { target: sixth, mode: FireMode::Snap }));
        stage.say(raw, &plan(round, 1, SoldierId(1), Order::Reload));
        stage.say(
            raw,
            &plan(round, 1, own, Order::Open { pile: wego_sim::container_id(Cell::new(64, 2)) }),
        );
        stage.say(
            raw,
            &if round == 1 {
                plan(round, 1, own, go(64, true))
            } else {
                plan(round, 1, view.comrades[1].id, go(64, false))
            },
        );
        raw = stage.join_raw(1);
        let theirs = if secret {
            tactics.plan(stage.battle(rival).knowledge().clone())
        } else {
            Plan::default()
        };
        stage.ask(rival, Request::Plan { round, plan: theirs, ready: true });
        stage.say(raw, &ClientMessage::Ready { battle, round, ready: true });
    }
    stage.join_raw(1);
    assert_eq!(stage.battle(rival).knowledge().view().comrade(sixth).is_some(), secret);
    stage.raws.into_iter().flat_map(|raw| raw.bytes).collect()
}

/// Found by playing the same opening and resigning.
fn battle_seed(secret: bool, seed: u64) -> [u8; 32] {
    let folder = host(secret);
    let mut stage = Stage::with(config(Some(folder.path()), &[]), seed);
    let (rival, raw) = (stage.join("bob"), stage.join_raw(1));
    stage.ask(rival, Request::quick_match(""));
    stage.say(raw, &ClientMessage::QuickMatch { mode: String::new(), squad: String::new() });
    stage.ask(rival, Request::Resign);
    wego_content::replay::Replay::read("", &stage.replays[0][..]).unwrap().header.setup.seed.0
}

#[test]
fn joining_reconnecting_refusals_and_long_routes_give_nothing_away() {
    for seed in 0..4 {
        let [plain, secret] = [false, true].map(|secret| decrypted(secret, seed));
        let kinds: std::collections::BTreeSet<u8> = plain.iter().map(|bytes| bytes[0]).collect();
        assert_eq!(Vec::from_iter(kinds), [1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 14]);
        assert_eq!(plain.len(), secret.len());
        for (plain, secret) in plain.iter().zip(&secret) {
            assert!(
                plain == secret,
                "{:?}\n{:?}",
                ServerMessage::decode(plain),
                ServerMessage::decode(secret)
            );
        }
    }
}

/// All that a spectator decrypts in four rounds. With `secret`, the map has a hidden obstacle and a
/// container, Bob's soldier carries more and keeps his watch, and he only walks in the last two.
fn watched(secret: bool, team: Option<Team>) -> Vec<Vec<u8>> {
    let folder = host(secret);
    let items = if secret { "'rifle', 'medkit', 'grenade'" } else { "'rifle'" };
    let squads = format!(
        "fireteam.soldiers = [{{ name = 'A', items = ['rifle'] }}]\nstandard.soldiers = [{{ name = 'B', items = [{items}] }}]"
    );
    std::fs::write(folder.path().join("squads.toml"), squads).unwrap();
    let mut stage = Stage::with(config(Some(folder.path()), &["sight.range=4"]), 1);
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    for (client, squad) in [(ann, "fireteam"), (bob, "standard")] {
        stage.ask(client, Request::QuickMatch { mode: String::new(), squad: squad.into() });
    }
    [ann, bob].into_iter().for_each(|client| stage.ask(client, Request::AllowWatching(true)));
    let (raw, battle) = (stage.join_raw(1), stage.battle(ann).briefing().battle);
    stage.say(raw, &ClientMessage::ListBattles { mode: String::new(), before: Some(0) });
    stage.say(raw, &ClientMessage::Watch { battle, team });
    for round in 1..=4 {
        // Those who watch Bob's own side are shown at once where he goes.
        let differs = secret && round >= 3 && team != Some(Team(2));
        let far = Order::Move {
            gait: if differs { Gait::Walk } else { Gait::Run },
            long: true,
            given: 0,
            waypoints: vec![Cell::new(63, 2)],
        };
        stage.submit(bob, if round < 3 { Order::Watch { standing: secret } } else { far }, true);
        stage.ask(bob, Request::Chat { team_only: true, text: secret.to_string() });
        stage.ready(ann, true);
    }
    // One who comes late.
    let late = stage.join_raw(2);
    stage.say(late, &ClientMessage::Watch { battle, team });
    stage.ask(bob, Request::Resign);

    let seed =
        wego_content::replay::Replay::read("", &stage.replays[0][..]).unwrap().header.setup.seed.0;
    let ended = ServerMessage::Ended {
        outcome: wego_protocol::Outcome { ending: wego_protocol::Ending::QUIET, winner: None },
        seed,
    }
    .kind();
    let early = stage.raws.into_iter().flat_map(|raw| {
        // What follows his last round before the end is no longer early.
        let is_early = |bytes: &Vec<u8>| match ServerMessage::decode(bytes).unwrap() {
            ServerMessage::RoundPlayed { round, .. } => round <= if team.is_some() { 4 } else { 2 },
            _ => bytes[0] != ended,
        };
        raw.bytes.into_iter().take_while(is_early)
    });
    early.inspect(|bytes| assert!(!bytes.windows(32).any(|it| it == seed))).collect()
}

#[test]
fn a_spectator_learns_of_no_seed_order_inventory_or_hidden_object_and_of_no_round_early() {
    for team in [None, Some(Team(1)), Some(Team(2))] {
        let [plain, secret] = [false, true].map(|secret| watched(secret, team));
        let results = plain.iter().filter(|bytes| {
            matches!(ServerMessage::decode(bytes), Ok(ServerMessage::RoundPlayed { .. }))
        });
        assert_eq!(results.count(), if team.is_some() { 4 } else { 2 });
        for (plain, secret) in plain.iter().zip(&secret) {
            assert!(
                plain == secret,
                "{team:?}\n{:?}\n{:?}",
                ServerMessage::decode(plain),
                ServerMessage::decode(secret)
            );
        }
        assert_eq!(plain.len(), secret.len());
    }
}
