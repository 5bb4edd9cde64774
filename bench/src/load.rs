//! A whole server under swarms.

use std::thread::sleep;
use std::time::Duration;

use anyhow::ensure;

use crate::plot::{self, Point};
use crate::process::{Process, Server, sibling};
use crate::swarm::{Report, Swarm};
use crate::{colyseus, row};

/// The standard script ramps for 30 s and holds for 180.
pub const RAMP: Duration = Duration::from_secs(32);
pub const WINDOW: Duration = Duration::from_secs(175);

/// What a server used while it held its load.
pub struct Cost {
    pub cores: f64,
    pub us_per_round: f64,
    pub kb_per_player: f64,
}

/// Watches a loaded server for a while. `idle_kb` is what it took before any player came.
pub fn measure(
    server: &Process,
    (players, idle_kb): (u32, f64),
    window: Duration,
    mut rounds: impl FnMut() -> anyhow::Result<f64>,
) -> anyhow::Result<Cost> {
    let (before, mut most_kb) = ((server.cpu_seconds()?, rounds()?), 0_f64);
    for _ in 0..10 {
        sleep(window / 10);
        most_kb = most_kb.max(server.resident_kb()?);
    }
    let (cpu, played) = (server.cpu_seconds()? - before.0, rounds()? - before.1);
    let expected = f64::from(players) / 2.0 * window.as_secs_f64() / 10.0;
    ensure!(played > expected * 0.8, "only {played} of about {expected} rounds were played");
    Ok(Cost {
        cores: cpu / window.as_secs_f64(),
        us_per_round: cpu * 1e6 / played,
        kb_per_player: (most_kb - idle_kb) / f64::from(players),
    })
}

/// One run of the standard load.
struct Run {
    cost: Cost,
    /// For each round: what was handed to the system to write, and what the disk wrote.
    written_kb: [f64; 2],
    /// For each round: received and sent.
    datagrams: [f64; 2],
    report: Report,
}

fn standard(players: u32) -> anyhow::Result<Run> {
    let server = Server::start(&["net.sessions=100000", "lobby.rooms=100000"])?;
    let idle_kb = server.process.resident_kb()?;
    let flags = ["--script=standard", &format!("--players={players}")];
    let bots = Swarm::start(&sibling("wego-bots")?, &server, &flags)?;
    sleep(RAMP);
    let totals = || {
        let counters =
            ["wego_rounds_total", "wego_datagrams_received_total", "wego_datagrams_sent_total"];
        let ([rounds, received, sent], [handed, written]) =
            (server.metrics(counters)?, server.process.written_bytes()?);
        anyhow::Ok([rounds, received, sent, handed / 1000.0, written / 1000.0])
    };
    let before = totals()?;
    let cost = measure(&server.process, (players, idle_kb), WINDOW, || Ok(totals()?[0]))?;
    let after = totals()?;
    let per_round = |index: usize| (after[index] - before[index]) / (after[0] - before[0]);
    let (datagrams, written_kb) = ([1, 2].map(per_round), [3, 4].map(per_round));
    Ok(Run { cost, written_kb, datagrams, report: bots.report()? })
}

/// Prints its rows, and returns its point on the plot.
fn latency(
    players: u32,
    run: &Run,
    [most_p50, most_p99]: [Option<f64>; 2],
) -> anyhow::Result<Point> {
    let (p50, p99) = (
        run.report.number("/result_latency_ms/p50")?,
        run.report.number("/result_latency_ms/p99")?,
    );
    let Cost { cores, us_per_round, .. } = run.cost;
    let load = format!("{cores:.2} cores, {us_per_round:.0} µs a round");
    row(&format!("lock to result p50, {players} players"), p50, " ms", most_p50, &load);
    let lag = format!("the swarm's own lag p99 {} ms", run.report.number("/swarm_lag_ms/p99")?);
    row(&format!("lock to result p99, {players} players"), p99, " ms", most_p99, &lag);
    Ok(Point { players, p50, p99 })
}

fn against_colyseus(players: u32, run: &Run, most_kb: f64) -> anyhow::Result<()> {
    let Run { cost: ours, written_kb: [handed, written], datagrams: [received, sent], report } =
        run;
    let sizes = (report.number("/median_plan_bytes")?, report.number("/median_result_bytes")?);
    let theirs = colyseus::standard(players, sizes)?;
    let row = |measure: &str, found, unit, most, from: String| {
        row(&format!("{measure}, {players} players"), found, unit, Some(most), &from)
    };
    let (us, their_us) = (ours.us_per_round, theirs.us_per_round);
    row(
        "CPU per round against Colyseus",
        us / their_us,
        "x",
        0.6,
        format!("{us:.0} and {their_us:.0} µs"),
    );
    row(
        "memory per player",
        ours.kb_per_player,
        " KB",
        most_kb,
        format!("Colyseus {:.0} KB", theirs.kb_per_player),
    );
    row(
        "written to the disk per round",
        *written,
        " KB",
        20.0,
        format!("{handed:.0} KB in the server's own writes"),
    );
    row(
        "datagrams per round",
        received + sent,
        "",
        15.0,
        format!("{received:.1} in, {sent:.1} out"),
    );
    Ok(())
}

/// It also leaves the plot of latency beside this program.
pub fn compare() -> anyhow::Result<()> {
    let mut points = Vec::new();
    for (players, most_kb, most_ms) in
        [(1000, 20.0, [Some(5.0), Some(20.0)]), (10_000, 14.0, [None, Some(50.0)])]
    {
        let run = standard(players)?;
        points.push(latency(players, &run, most_ms)?);
        against_colyseus(players, &run, most_kb)?;
    }
    for players in [5000, 15_000, 20_000] {
        points.push(latency(players, &standard(players)?, [None, Some(50.0)])?);
    }
    points.sort_by_key(|point| point.players);
    std::fs::write(sibling("latency.svg")?, plot::svg(&points))?;
    Ok(())
}

/// One run, with any number of players.
pub fn capacity() -> anyhow::Result<()> {
    let players = std::env::var("PLAYERS").map_or(Ok(20_000), |given| given.parse())?;
    latency(players, &standard(players)?, [None, Some(50.0)]).map(drop)
}

pub fn soak() -> anyhow::Result<()> {
    // Corpses take memory, and by default they would pile up for longer than the soak lasts.
    let config = tempfile::tempdir()?;
    let world = include_str!("../../config/world.toml");
    let brief = world.replace("corpse_minutes = 60", "corpse_minutes = 5");
    ensure!(brief != world, "the default world has changed");
    std::fs::write(config.path().join("world.toml"), brief)?;
    let flag = format!("--config={}", config.path().display());
    let server = Server::start_as(&sibling("wego-server")?, &[flag])?;
    let (bots, mut minutes) =
        (Swarm::start(&sibling("wego-bots")?, &server, &["--script=soak"])?, Vec::new());
    for _ in 0..30 {
        sleep(Duration::from_millis(59_900));
        minutes.push(server.process.resident_kb()? / 1024.0);
    }
    let [logins] = server.metrics(["wego_logins_total"])?;
    bots.report()?;
    let most = |range: std::ops::Range<usize>| minutes[range].iter().copied().fold(0.0, f64::max);
    let each: Vec<String> =
        minutes.iter().skip(4).step_by(5).map(|megabytes| format!("{megabytes:.1}")).collect();
    let from = format!("{logins} logins; MB every 5 minutes: {}", each.join(", "));
    row(
        "memory in a soak's last 10 minutes, against the 10 before",
        most(20..30) / most(10..20),
        "x",
        Some(1.05),
        &from,
    );
    Ok(())
}
