//! A gateway under a swarm of browsers. It has the measured core to itself.

use std::process::{Command, Stdio};
use std::thread::sleep;

use crate::load::{RAMP, WINDOW, measure};
use crate::process::{Process, Server, free_port, metrics, pinned, sibling, wait_for_port};
use crate::row;
use crate::swarm::Swarm;

pub fn load() -> anyhow::Result<()> {
    let players = std::env::var("PLAYERS").map_or(Ok(2000), |given| given.parse())?;
    // Unpinned, it stays on the load's core.
    let unpinned = Command::new(sibling("wego-server")?);
    let server = Server::start_by(unpinned, &[])?;
    let (page, probes, mut command) = (free_port()?, free_port()?, pinned(sibling("wego-play")?));
    let ports = [("server", server.port), ("listen", page), ("http", probes)];
    command.args(ports.map(|(flag, port)| format!("--{flag}=127.0.0.1:{port}")));
    let gateway = Process(command.arg("--exempt=127.0.0.1").stderr(Stdio::null()).spawn()?);
    wait_for_port(probes)?;
    let idle_kb = gateway.resident_kb()?;
    let (url, count) = (format!("--gateway=ws://127.0.0.1:{page}"), format!("--players={players}"));
    let bots =
        Swarm::start_at(&sibling("wego-bots")?, &server, &[&url, &count, "--script=standard"])?;
    sleep(RAMP);
    let totals = || {
        let ([rounds], cpu) =
            (server.metrics(["wego_rounds_total"])?, server.process.cpu_seconds()?);
        let [bytes, commands] =
            metrics(probes, ["wego_play_sent_bytes_total", "wego_play_command_seconds_count"])?;
        anyhow::Ok([rounds, cpu, bytes, commands])
    };
    let before = totals()?;
    let cost = measure(&gateway, (players, idle_kb), WINDOW, || Ok(totals()?[0]))?;
    let (after, report) = (totals()?, bots.report()?);
    let per_round = |index: usize| (after[index] - before[index]) / (after[0] - before[0]);

    let (us, servers_us) = (cost.us_per_round, per_round(1) * 1e6);
    let against =
        format!("{:.1}x the server's: {us:.0} and {servers_us:.0} µs a round", us / servers_us);
    row(&format!("a gateway's cores for {players} browsers"), cost.cores, "", Some(1.0), &against);
    row("its memory per browser", cost.kb_per_player, " KB", Some(200.0), "");
    let (p50, lag) = (report.number("/plan_latency_ms/p50")?, report.number("/swarm_lag_ms/p99")?);
    let from = format!("p50 {p50} ms; the swarm's own lag p99 {lag} ms");
    row(
        "a planning command's reply, p99",
        report.number("/plan_latency_ms/p99")?,
        " ms",
        Some(5.0),
        &from,
    );
    let from = format!("{:.1} commands", per_round(3) / 2.0);
    row("sent to a browser per round", per_round(2) / 2000.0, " KB", None, &from);
    Ok(())
}
