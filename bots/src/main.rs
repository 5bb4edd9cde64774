//! The `wego-bots` command.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::Parser;
use wego_bots::Swarm;

/// Plays battles on a wego server. Exits with 0 only if every check held.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7777", value_parser = address)]
    server: SocketAddr,
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    players: u32,
    /// How long to start new battles for. Running ones are then played to their end
    #[arg(long, default_value = "30s", value_parser = duration)]
    duration: Duration,
    /// The mode to queue for [default: the server's]
    #[arg(long)]
    mode: Option<String>,
    /// Roam the world, fighting and looting, rather than queue for arenas
    #[arg(long, conflicts_with = "mode")]
    world: bool,
    /// The longest that a bot takes over a plan
    #[arg(long, default_value = "250ms", value_parser = duration)]
    think: Duration,
    /// Seeds the bots' choices and the loss
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The share of datagrams to lose, each way
    #[arg(long, default_value = "0%", value_parser = share)]
    loss: f64,
    /// The delay to add, each way
    #[arg(long, default_value = "0ms", value_parser = duration)]
    latency: Duration,
    /// Also write the report here, as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

fn address(text: &str) -> anyhow::Result<SocketAddr> {
    text.to_socket_addrs().context("expected HOST:PORT")?.next().context("the name has no address")
}

fn duration(text: &str) -> anyhow::Result<Duration> {
    let duration = humantime::parse_duration(&text.to_lowercase())?;
    anyhow::ensure!(duration.as_secs() <= 30 * 86_400, "the most is 30 days");
    Ok(duration)
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    share.ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected 0% to 100%, such as 10%")
}

fn run(arguments: Arguments) -> anyhow::Result<bool> {
    let mut swarm = Swarm::new(arguments.server, arguments.players, arguments.duration);
    (swarm.mode, swarm.think, swarm.seed) =
        (arguments.mode.unwrap_or_default(), arguments.think, arguments.seed);
    (swarm.loss, swarm.latency, swarm.world) = (arguments.loss, arguments.latency, arguments.world);
    // Before the run, so that a bad path does not cost its results.
    let create = |path: &PathBuf| {
        std::fs::File::create(path).with_context(|| format!("cannot write {}", path.display()))
    };
    let json = arguments.json.as_ref().map(create).transpose()?;
    let report = wego_bots::run(&swarm).context("cannot open a socket")?;
    print!("{report}");
    if let Some(file) = json {
        serde_json::to_writer_pretty(file, &report).context("cannot write the report")?;
    }
    Ok(report.passed())
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
