//! The `wego-bots` command.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Context;
use clap::{Args, Parser, Subcommand};
use wego_client::ServerNames;
use wego_content::Source;

use crate::progress::Progress;
use crate::script::{self, duration, share};
use crate::swarm::MAX_PLAYERS;
use crate::tickets::Tickets;
use crate::{Report, Swarm, browsers, capacity, metrics, threads};

/// Plays on a wego server. Exits with 0 if every check held, 1 if one did not, and 2 on a mistake.
#[derive(Parser)]
#[command(name = "wego-bots", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(flatten)]
    run: Run,
    #[command(flatten)]
    files: Files,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Makes one report of the JSON reports of swarms that ran together
    Merge {
        #[arg(required = true, value_name = "JSON")]
        reports: Vec<PathBuf>,
    },
    /// Reports every mistake in a script
    Check { script: PathBuf },
}

/// Flags beat the script.
#[derive(Args)]
struct Run {
    /// Repeat it for the servers of one world
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7777")]
    server: Vec<String>,
    /// Play as browsers do, through the gateway at this ws://HOST:PORT
    #[arg(long, value_name = "URL", conflicts_with_all = ["server", "world", "loss", "latency", "threads"])]
    gateway: Option<String>,
    /// A file, or one of smoke, standard, soak, spike, bad-network and world
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// At the peak. A script's stages are scaled to it [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_PLAYERS)))]
    players: Option<u32>,
    /// How long to start new battles for. A script's stages are scaled to it [default: 30s]
    #[arg(long, value_parser = duration)]
    duration: Option<Duration>,
    /// The mode to queue for [default: the server's]
    #[arg(long)]
    mode: Option<String>,
    /// Roam the world, fighting and looting, rather than queue for arenas
    #[arg(long, conflicts_with_all = ["mode", "script"])]
    world: bool,
    /// The longest that a bot takes over a plan [default: 250ms]
    #[arg(long, value_parser = duration)]
    think: Option<Duration>,
    /// Seeds the bots' choices and the loss [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The share of datagrams to lose, each way
    #[arg(long, value_parser = share)]
    loss: Option<f64>,
    /// The delay to add, each way
    #[arg(long, value_parser = duration)]
    latency: Option<Duration>,
    /// How many threads play [default: one for each core, with at least 250 bots each]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(threads::MAX_THREADS)))]
    threads: Option<u32>,
    /// Fail if a bot waits longer for what the server owes it
    #[arg(long, value_name = "TIME", value_parser = duration)]
    max_gap: Option<Duration>,
    /// Fail if the bots loot fewer items
    #[arg(long, value_name = "N")]
    min_loots: Option<u64>,
    /// Log in with these tickets, one a line
    #[arg(long, value_name = "FILE")]
    tickets: Option<PathBuf>,
    /// Log in with tickets signed by the HS256 secret in this file
    #[arg(long, value_name = "FILE", conflicts_with = "tickets")]
    ticket_secret: Option<PathBuf>,
    #[arg(long, value_name = "AUD", default_value = "wego", requires = "ticket_secret")]
    ticket_audience: String,
    /// For a server that has an auth.issuer
    #[arg(long, value_name = "ISS", requires = "ticket_secret")]
    ticket_issuer: Option<String>,
    /// Serve Prometheus metrics here
    #[arg(long, value_name = "ADDR", value_parser = address)]
    metrics: Option<SocketAddr>,
    /// Run again and again, from --players, to find the most that keep the thresholds
    #[arg(long)]
    find_capacity: bool,
}

#[derive(Args)]
struct Files {
    /// Also write the report here, as JSON
    #[arg(long, global = true, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Likewise, as JUnit XML
    #[arg(long, global = true, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Likewise, as a page with plots
    #[arg(long, global = true, value_name = "FILE")]
    html: Option<PathBuf>,
}

fn address(text: &str) -> anyhow::Result<SocketAddr> {
    text.to_socket_addrs().context("expected HOST:PORT")?.next().context("the name has no address")
}

/// Runs `wego-bots`, and returns its exit code. Setting `stop` cuts the run short.
pub fn command(
    arguments: impl IntoIterator<Item = OsString>,
    stop: &AtomicBool,
    out: &mut impl Write,
) -> u8 {
    match Arguments::parse_from(arguments).carry_out(stop, out) {
        Ok(passed) => u8::from(!passed),
        Err(error) => {
            eprintln!("error: {error:#}");
            2
        }
    }
}

impl Arguments {
    fn carry_out(self, stop: &AtomicBool, out: &mut impl Write) -> anyhow::Result<bool> {
        let report = match &self.command {
            Some(Command::Check { script }) => {
                let swarm = script::load(script, self.run.swarm()?)?;
                writeln!(
                    out,
                    "No mistakes. Up to {} players for {}.",
                    swarm.players,
                    humantime::format_duration(swarm.duration)
                )?;
                return Ok(true);
            }
            Some(Command::Merge { reports }) => merge(reports)?,
            None => {
                let swarm = self.run.swarm()?;
                // Before the run, so that a bad path does not cost its results.
                self.files.write(None)?;
                self.run.play(swarm, stop, out)?
            }
        };
        self.files.write(Some(&report))?;
        write!(out, "{report}")?;
        Ok(report.passed())
    }
}

fn merge(files: &[PathBuf]) -> anyhow::Result<Report> {
    let add = |merged: Option<Report>, file: &PathBuf| {
        let text = Source::read(file)?.text;
        let report =
            serde_json::from_str::<Report>(&text).context("this is no report of wego-bots");
        let both = report.and_then(|report| match merged {
            Some(merged) => merged.merge(report),
            None => Ok(report.judged()),
        });
        both.map(Some).with_context(|| file.display().to_string())
    };
    files.iter().try_fold(None, add)?.context("there is nothing to merge")
}

impl Files {
    /// Writes the report to each file that was asked for. With no report, it only creates them,
    /// so that a bad path is found before the run.
    fn write(&self, report: Option<&Report>) -> anyhow::Result<()> {
        let json = |report: &Report| format!("{}\n", serde_json::json!(report));
        let forms: [fn(&Report) -> String; 3] = [json, crate::report::junit, crate::report::html];
        for (path, form) in [&self.json, &self.junit, &self.html].into_iter().zip(forms) {
            let Some(path) = path else { continue };
            let written = File::create(path).and_then(|mut file| {
                file.write_all(report.map(form).unwrap_or_default().as_bytes())
            });
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

impl Run {
    fn swarm(&self) -> anyhow::Result<Swarm> {
        let mut names = ServerNames::default();
        let find = |server: &String| {
            names
                .add(server)
                .with_context(|| format!("--server: cannot find {server:?} as HOST:PORT"))
        };
        let servers = self.server.iter().map(find).collect::<anyhow::Result<Vec<_>>>()?;
        let mut swarm = Swarm::new(servers[0], 2, Duration::from_secs(30));
        if let Some(name) = &self.script {
            swarm = script::load(name, swarm)?;
        }
        macro_rules! take {
            ($($flag:ident),*) => {$(swarm.$flag = self.$flag.clone().unwrap_or(swarm.$flag);)*};
        }
        take!(players, duration, mode, think, seed, loss, latency, threads);
        (swarm.servers, swarm.names, swarm.world) = (servers, names, self.world);
        if let Some(url) = &self.gateway {
            browsers::aim(&mut swarm, url).context("--gateway")?;
        }
        let limits = &mut swarm.thresholds;
        limits.max_gap_ms = self.max_gap.map(|gap| gap.as_millis() as u64).or(limits.max_gap_ms);
        limits.min_loots = self.min_loots.or(limits.min_loots);
        swarm.tickets = match (&self.tickets, &self.ticket_secret) {
            (Some(file), _) => Some(Tickets::listed(file)?),
            (_, Some(file)) => Some(Tickets::signed(
                file,
                self.ticket_audience.clone(),
                self.ticket_issuer.clone(),
            )?),
            _ => None,
        };
        swarm.tickets.iter().try_for_each(|tickets| tickets.check_enough_for(swarm.players))?;
        Ok(swarm)
    }

    fn play(
        &self,
        mut swarm: Swarm,
        stop: &AtomicBool,
        out: &mut impl Write,
    ) -> anyhow::Result<Report> {
        self.metrics.into_iter().try_for_each(metrics::serve)?;
        let once = |swarm: &Swarm| {
            let mut progress = Progress::new(swarm);
            threads::run_watched(swarm, stop, |tally| progress.show(tally))
                .context("cannot open a socket")
        };
        if !self.find_capacity {
            return once(&swarm);
        }
        let most = match &swarm.tickets {
            Some(Tickets::Listed(all)) => all.len().min(MAX_PLAYERS as usize) as u32,
            _ => MAX_PLAYERS,
        };
        capacity::search(swarm.players, most, |players| {
            swarm.players = players;
            swarm.thresholds.min_players = Some(capacity::must_get_in(players));
            let report = once(&swarm)?;
            writeln!(out, "{}", capacity::describe_trial(&report))?;
            Ok(report)
        })
    }
}
