//! Plays a run's battles on several threads. Each follows from its number alone.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, anyhow};
use wego_content::game::{Draw, Mode};
use wego_content::hash::sha256;
use wego_protocol::net::Entropy;
use wego_protocol::{Seat, Team};
use wego_sim::{Battle, Seed, Tactics};

use super::Contenders;
use super::counts::{Counts, Onlooker};

/// By the name of the map.
pub(super) type ByMap = BTreeMap<String, Counts>;

/// `played` is called after each battle, from any thread.
pub(crate) fn play_all(
    mode: &Mode,
    contenders: &Contenders,
    (battles, seed): (u64, u64),
    threads: usize,
    played: impl Fn() + Sync,
) -> anyhow::Result<ByMap> {
    let next = AtomicU64::new(0);
    let work = || {
        let mut counts = ByMap::new();
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            if number >= battles {
                return Ok(counts);
            }
            play(mode, contenders, (seed, number), &mut counts)
                .with_context(|| format!("battle {number}"))?;
            played();
        }
    };
    std::thread::scope(|scope| {
        let (workers, mut all): (Vec<_>, _) =
            ((0..threads).map(|_| scope.spawn(work)).collect(), ByMap::new());
        for worker in workers {
            let counts: anyhow::Result<ByMap> =
                worker.join().map_err(|_| anyhow!("a battle panicked"))?;
            counts?.into_iter().for_each(|(map, counts)| all.entry(map).or_default().add(&counts));
        }
        Ok(all)
    })
}

fn play(
    mode: &Mode,
    contenders: &Contenders,
    (seed, number): (u64, u64),
    all: &mut ByMap,
) -> anyhow::Result<()> {
    let key = sha256(&[seed.to_le_bytes(), number.to_le_bytes()].concat());
    let mut dice =
        Entropy::seeded(key.iter().take(8).fold(0, |word, byte| word << 8 | u64::from(*byte)));
    let (draw, seats) =
        (Draw::new(mode, |bound| dice.below(bound)), (0..mode.seats() as u32).map(Seat));
    let squads = seats.clone().map(|seat| &**contenders.squad(mode, number, seat));
    let setup = draw.setup(mode, Seed(dice.bytes()), squads);
    let commander = |seat| {
        (
            seat,
            Tactics::new(Seed(dice.bytes())).with_strength(contenders.strength(mode, number, seat)),
        )
    };
    let (mut battle, mut commanders): (_, Vec<_>) =
        (Battle::new(&setup)?, seats.map(commander).collect());
    let teams = (1..)
        .map(Team)
        .zip(&draw.spawns)
        .map(|(team, spawn)| (*spawn, contenders.of(number, team)));
    let mut onlooker =
        Onlooker::new(&setup, teams.collect(), all.entry(setup.map.name().to_owned()).or_default());
    loop {
        let planned =
            commanders.iter_mut().filter_map(|(seat, tactics)| battle.plan_with(*seat, tactics));
        let (plans, checked): (Vec<_>, _) = planned.unzip();
        let round = battle.resolve(checked);
        onlooker.watch(&plans, &round);
        if round.outcome.is_some() {
            return Ok(());
        }
    }
}
