//! Compares wego with its peers. `bench/run` builds and starts it.

mod colyseus;
mod echo;
mod gateway;
mod load;
mod mail;
mod plot;
mod process;
mod release;
mod sessions;
mod spectators;
mod swarm;

use std::hint::black_box;
use std::time::Instant;

use wego_sim::Battle;

fn main() -> anyhow::Result<()> {
    let parts: Vec<String> = std::env::args().skip(1).collect();
    if let [mode, port] = &parts[..]
        && mode == echo::BARE
    {
        return echo::serve_bare(port.parse()?);
    }
    println!("| measure | found | target | met | from |\n| --- | --- | --- | --- | --- |");
    parts.iter().try_for_each(|part| match part.as_str() {
        "load" => load::compare(),
        "soak" => load::soak(),
        "capacity" => load::capacity(),
        "gateway" => gateway::load(),
        "crowd" => release::crowd(),
        "swarm" => release::swarm(),
        "sessions" => sessions::compare(),
        "echo" => echo::compare(),
        "rounds" => rounds(),
"mail" => mail::compare(),
"spectators" => spectators::compare(),
        _ => anyhow::bail!(
            "the parts are load, crowd, swarm, sessions, echo, rounds, gateway, mail, spectators, soak and capacity, not {part:?}"
        ),
    })
}

/// Prints one line of the table. `most` is its target, if it has one.
fn row(measure: &str, found: f64, unit: &str, most: Option<f64>, from: &str) {
    let (target, met) = most.map_or((String::new(), ""), |most| {
        (format!("{most}{unit}"), if found <= most { "yes" } else { "**no**" })
    });
    let decimals = if found < 10.0 { 2 } else { 0 };
    println!("| {measure} | {found:.decimals$}{unit} | {target} | {met} | {from} |");
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The first six rounds take both sides from their ends of the map into the thick of the fight.
fn rounds() -> anyhow::Result<()> {
    let [few, many] = [20, 200].map(|soldiers| {
        let battles = (1..=9).map(|seed| {
            let setup = wego_bench::setup(soldiers, seed);
            let rounds = wego_bench::plans(&setup, 6);
            let once = |_| {
                let (mut battle, started) =
                    (Battle::new(&setup).expect("the setup is sound"), Instant::now());
                rounds
                    .iter()
                    .for_each(|round| drop(black_box(wego_bench::play(&mut battle, round))));
                started.elapsed().as_secs_f64() * 1e6 / rounds.len() as f64
            };
            median((0..5).map(once).collect())
        });
        median(battles.collect())
    });
    row(
        "a round with 200 soldiers, against 20",
        many / few,
        "x",
        Some(25.0),
        &format!("{many:.0} and {few:.0} µs"),
    );
    Ok(())
}
