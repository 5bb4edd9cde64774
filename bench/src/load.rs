//! A whole server under swarms.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::process::{Process, Server, sibling};
use crate::{colyseus, row};

/// The standard script ramps for 30 s and holds for 180.
const RAMP: Duration = Duration::from_secs(32);
const WINDOW: Duration = Duration::from_secs(175);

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

fn swarm(server: &Server, flags: &[&str]) -> anyhow::Result<Process> {
    let mut command = Command::new(sibling("wego-bots")?);
    command
        .arg(format!("--server=127.0.0.1:{}", server.port))
        .arg("--json")
        .arg(server.folder.path().join("report.json"));
    Ok(Process(command.args(flags).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?))
}

fn report(server: &Server, mut swarm: Process) -> anyhow::Result<Value> {
    swarm.0.wait()?;
    let report: Value =
        serde_json::from_slice(&std::fs::read(server.folder.path().join("report.json"))?)?;
    ensure!(
        report["errors"] == 0 && report["desyncs"] == 0,
        "the swarm failed: {}",
        report["failures"]
    );
    Ok(report)
}

/// Also returns the bots' report.
fn standard(players: u32) -> anyhow::Result<(Cost, Value)> {
    let server = Server::start(&["net.sessions=100000", "lobby.rooms=100000"])?;
    let idle_kb = server.process.resident_kb()?;
    let bots = swarm(&server, &["--script=standard", &format!("--players={players}")])?;
    sleep(RAMP);
    let cost = measure(&server.process, (players, idle_kb), WINDOW, || {
        Ok(server.metrics(["wego_rounds_total"])?[0])
    })?;
    let report = report(&server, bots)?;
    let blame = if report["swarm_was_bottleneck"] == true {
        "the swarm was the bottleneck"
    } else {
        "as bots saw it"
    };
    let from = format!(
        "{blame}; p50 {} ms; the swarm's own lag p99 {} ms",
        report["result_latency_ms"]["p50"], report["swarm_lag_ms"]["p99"]
    );
    row(
        &format!("lock to result p99, {players} players"),
        number(&report["result_latency_ms"]["p99"])?,
        " ms",
        Some(50.0),
        &from,
    );
    Ok((cost, report))
}

fn number(value: &Value) -> anyhow::Result<f64> {
    value.as_f64().context("the report lacks a figure")
}

pub fn compare() -> anyhow::Result<()> {
    let mut costs = Vec::new();
    for (players, most) in [(1000, 1.0), (10_000, 1.5)] {
        let (ours, report) = standard(players)?;
        let sizes =
            (number(&report["median_plan_bytes"])?, number(&report["median_result_bytes"])?);
        let theirs = colyseus::standard(players, sizes)?;
        let from = format!("{:.0} and {:.0} µs", ours.us_per_round, theirs.us_per_round);
        row(
            &format!("CPU per round against Colyseus, {players} players"),
            ours.us_per_round / theirs.us_per_round,
            "x",
            Some(most),
            &from,
        );
        let from = format!("Colyseus {:.0} KB", theirs.kb_per_player);
        row(
            &format!("memory per player, {players} players"),
            ours.kb_per_player,
            " KB",
            Some(32.0),
            &from,
        );
        if players == 10_000 {
            row(
                "CPU, 10000 players",
                ours.cores,
                " cores",
                Some(0.5),
                &format!("Colyseus {:.2}", theirs.cores),
            );
            row(
                "a result's median payload",
                sizes.1,
                " bytes",
                Some(600.0),
                &format!("a plan's is {}", sizes.0),
            );
        }
        costs.push(ours);
    }
    let [few, many] = &costs[..] else { unreachable!() };
    row(
        "CPU per round, 10000 players against 1000",
        many.us_per_round / few.us_per_round,
        "x",
        Some(1.3),
        "",
    );
    row(
        "memory per player, 10000 players against 1000",
        many.kb_per_player / few.kb_per_player,
        "x",
        Some(1.3),
        "",
    );
    row(
        "players on a whole core",
        10_000.0 / many.cores,
        "",
        None,
        "extrapolated; `capacity` plays more of them",
    );
    Ok(())
}

/// As many players as one core of load can drive.
pub fn capacity() -> anyhow::Result<()> {
    let players = std::env::var("PLAYERS").map_or(Ok(20_000), |given| given.parse())?;
    let (cost, _) = standard(players)?;
    row(
        &format!("CPU, {players} players"),
        cost.cores,
        " cores",
        Some(1.0),
        &format!("{:.0} µs a round", cost.us_per_round),
    );
    Ok(())
}

pub fn soak() -> anyhow::Result<()> {
    let server = Server::start(&[])?;
    let (bots, mut minutes) = (swarm(&server, &["--script=soak"])?, Vec::new());
    for _ in 0..30 {
        sleep(Duration::from_millis(59_900));
        minutes.push(server.process.resident_kb()? / 1024.0);
    }
    let [logins] = server.metrics(["wego_logins_total"])?;
    report(&server, bots)?;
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
