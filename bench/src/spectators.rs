//! What a crowd of spectators costs the players of the battle that it watches.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::ensure;

use crate::process::{Server, sibling};
use crate::row;
use crate::swarm::Swarm;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/spectators");

pub fn compare() -> anyhow::Result<()> {
    let [alone, watched] = [false, true].map(measure);
    let (alone, watched) = (alone?, watched?);
    for (index, name) in
        ["lock to result, p50", "lock to result, p99", "plan to acknowledgement, p99"]
            .iter()
            .enumerate()
    {
        let from = format!("{} and {} ms", watched[index], alone[index]);
        row(
            &format!("{name}: added by 1,000 spectators"),
            watched[index] - alone[index],
            " ms",
            None,
            &from,
        );
    }
    row(
        "spectators at the peak",
        watched[3],
        "",
        None,
        &format!("{} rounds shown to them", watched[4]),
    );
    Ok(())
}

/// Two bots play one duel after another, so that there is only ever one to watch.
fn measure(is_watched: bool) -> anyhow::Result<[f64; 5]> {
    // Their ratings drift apart, and must not keep them waiting.
    let server = Server::start(&["round.playback_ms=0", "modes.ranked.rating_window=10000"])?;
    let swarm = |name: &str| {
        Swarm::start(&sibling("wego-bots")?, &server, &[&format!("--script={FOLDER}/{name}.toml")])
    };
    let crowd = is_watched.then(|| swarm("crowd")).transpose()?;
    // The crowd shares a core with the players, and must not hold them up there.
    if let Some(crowd) = &crowd {
        let chrt = Command::new("chrt")
            .args(["--idle", "--all-tasks", "--pid", "0", &crowd.process.0.id().to_string()])
            .status()?;
        ensure!(chrt.success(), "chrt failed");
    }
    sleep(Duration::from_secs(5));
    let (players, mut peak) = (swarm("players")?, 0.0_f64);
    for _ in 0..120 {
        sleep(Duration::from_secs(1));
        peak = peak.max(server.metrics(["wego_spectators"])?[0]);
    }
    ensure!(!is_watched || peak == 1000.0, "only {peak} watched at once");
    let report = players.report()?;
    let shown = crowd.map_or(Ok(0.0), |crowd| crowd.report()?.number("/rounds_watched"))?;
    let [p50, p99, plans] =
        ["/result_latency_ms/p50", "/result_latency_ms/p99", "/plan_latency_ms/p99"]
            .map(|it| report.number(it));
    Ok([p50?, p99?, plans?, peak, shown])
}
