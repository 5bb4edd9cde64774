//! A server whose store has a million waiting matches by mail, against one with a hundred.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use wego_client::protocol::{BattleId, Phase};
use wego_client::{Client, Notice, Options, Request, Seed, Tactics};

use crate::process::{Server, pinned, sibling};
use crate::{median, row};

const MILLION: u32 = 1_000_000;
/// These are really played, by two pairs of players. The rest are copies of one of them.
const PLAYED: u32 = 100;
const ROUNDS: u32 = 2;

struct Figures {
    start_ms: f64,
    resident_kb: f64,
    open_ms: Vec<f64>,
}

pub fn compare() -> anyhow::Result<()> {
    let store = Store::new()?;
    let server = store.serve()?;
    let played = [["ann", "bob"], ["cal", "dan"]].map(|names| play(&server, names));
    let [first, second] = played;
    let played = [("ann", first?), ("cal", second?)];
    stop(server)?;
    let few = measure(&store, &played, PLAYED)?;
    let bytes = store.fill(played[0].1[0])?;
    let many = measure(&store, &played, MILLION)?;

    let slowest = |it: &Figures| it.open_ms.iter().copied().fold(0.0, f64::max);
    let typical = |it: &Figures| median(it.open_ms.clone());
    let both = |name: &str, figure: &dyn Fn(&Figures) -> f64, unit: &str, most| {
        let from = format!("{:.2}x that with {PLAYED}", figure(&many) / figure(&few));
        row(&format!("a million matches by mail: {name}"), figure(&many), unit, most, &from);
    };
    both("memory", &|it| it.resident_kb / 1024.0, " MB", None);
    both("start-up", &|it| it.start_ms, " ms", Some(5000.0));
    both("opening one, median", &typical, " ms", Some(50.0));
    both("opening one, slowest", &slowest, " ms", Some(50.0));
    row("the store, for each", bytes / f64::from(MILLION) / 1024.0, " KB", None, "");
    Ok(())
}

fn measure(store: &Store, played: &[(&str, Vec<BattleId>)], count: u32) -> anyhow::Result<Figures> {
    store.empty_cache()?;
    let started = Instant::now();
    let server = store.serve()?;
    drop(log_in(&server, "first")?);
    let (start_ms, mut open_ms) = (started.elapsed().as_secs_f64() * 1000.0, Vec::new());
    for (name, battles) in played {
        let client = log_in(&server, name)?;
        for battle in battles {
            sleep(Duration::from_millis(200));
            let asked = Instant::now();
            open(&client, Request::OpenMatch(*battle))?;
            open_ms.push(asked.elapsed().as_secs_f64() * 1000.0);
        }
    }
    // By then it has also counted them all, for its gauge.
    sleep(Duration::from_secs(45).saturating_sub(started.elapsed()));
    let (resident_kb, [counted]) =
        (server.process.resident_kb()?, server.metrics(["wego_mail_matches"])?);
    ensure!(counted as u32 == count, "the server counts {counted} matches");
    stop(server).map(|()| Figures { start_ms, resident_kb, open_ms })
}

/// Each match is left in its third round, with the second player's plan made.
fn play(server: &Server, names: [&str; 2]) -> anyhow::Result<Vec<BattleId>> {
    let clients = [log_in(server, names[0])?, log_in(server, names[1])?];
    let plan = |client: &Client| {
        let battle = client.battle().context("he is in no match")?;
        let plan = Tactics::new(Seed([1; 32])).plan(battle.knowledge().clone());
        client.send(Request::Plan { round: battle.round(), plan, ready: true })?;
        anyhow::Ok(battle.briefing().battle)
    };
    let one = |_| {
        clients[0].send(Request::quick_match("mail"))?;
        open(&clients[1], Request::quick_match("mail"))?;
        wait_for(&clients[0], is_planning)?;
        for _ in 0..ROUNDS {
            clients.iter().try_for_each(|client| plan(client).map(drop))?;
            clients.iter().try_for_each(|client| wait_for(client, is_planning))?;
        }
        let battle = plan(&clients[1])?;
        wait_for(&clients[1], |notice| matches!(notice, Notice::PlanStands { .. })).map(|()| battle)
    };
    (0..PLAYED / 2).map(one).collect()
}

fn is_planning(notice: &Notice) -> bool {
    matches!(notice, Notice::Phase { phase: Phase::PLANNING, .. })
}

fn open(client: &Client, request: Request) -> anyhow::Result<()> {
    client.send(request)?;
    wait_for(client, is_planning)
}

fn log_in(server: &Server, name: &str) -> anyhow::Result<Client> {
    let mut options = Options::new(([127, 0, 0, 1], server.port).into(), name);
    options.profile = Some(server.folder.join(name));
    let client = Client::connect(options)?;
    wait_for(&client, |notice| matches!(notice, Notice::Idle)).map(|()| client)
}

fn wait_for(client: &Client, is_it: impl Fn(&Notice) -> bool) -> anyhow::Result<()> {
    let started = Instant::now();
    while started.elapsed() < Duration::from_secs(60) {
        match client.poll() {
            Some(Notice::Refused { refusal, .. }) => bail!("refused: {refusal}"),
            Some(notice) if is_it(&notice) => return Ok(()),
            Some(_) => {}
            None => sleep(Duration::from_micros(100)),
        }
    }
    bail!("the server does not answer")
}

fn stop(mut server: Server) -> anyhow::Result<()> {
    run(Command::new("kill").arg(server.process.0.id().to_string()))?;
    Ok(server.process.0.wait().map(drop)?)
}

fn run(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

struct Store {
    folder: PathBuf,
    /// That of a PostgreSQL, in place of SQLite.
    url: Option<String>,
}

impl Store {
    fn new() -> anyhow::Result<Self> {
        let url = std::env::var("WEGO_POSTGRES").ok().map(|server| format!("{server}/postgres"));
        Ok(Self { folder: tempfile::tempdir_in(sibling("runs")?)?.keep(), url })
    }

    fn file(&self) -> PathBuf {
        self.folder.join("wego.db")
    }

    fn serve(&self) -> anyhow::Result<Server> {
        let settings = ["limits.starts.burst=200", "drain_ms=0", "round.playback_ms=0"];
        let flags = settings.iter().map(|setting| format!("--set={setting}"));
        let flags: Vec<String> =
            flags.chain(self.url.iter().map(|url| format!("--database={url}"))).collect();
        Server::start_in(self.folder.clone(), pinned(sibling("wego-server")?), &flags)
    }

    fn query(&self, sql: &str) -> anyhow::Result<String> {
        match &self.url {
            Some(url) => run(Command::new("psql").args([url, "-Atc", sql])),
            None => run(Command::new("sqlite3").arg(self.file()).arg(sql)),
        }
    }

    /// Adds copies of a match, with ids that lie evenly among the real ones and 20 to an account.
    /// Returns the store's size in bytes.
    fn fill(&self, model: BattleId) -> anyhow::Result<f64> {
        let (model, step) = (model.0 as i64, i64::MAX / i64::from(MILLION / 2));
        let copies = format!(
            "WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < {} - 1),
                  copies AS (SELECT n, (n - {}) * {step} + 1 AS copy FROM numbers)",
            MILLION - PLAYED,
            MILLION / 2 - 1,
        );
        let no_journal = if self.url.is_some() { "" } else { "PRAGMA journal_mode = OFF;" };
        self.query(&format!(
            "{no_journal}
             {copies} INSERT INTO rooms (id, opened, epoch, sequence, state, due, summary, listed)
             SELECT copy, opened - n, epoch, sequence, state, due + n, summary, listed FROM copies CROSS JOIN rooms WHERE id = {model};
             {copies} INSERT INTO logs (room, sequence, bytes, progress)
             SELECT copy, sequence, bytes, progress FROM copies CROSS JOIN logs WHERE room = {model};
             {copies} INSERT INTO mail_seats
             SELECT account || (n / 20), copy, copy, 0 FROM copies CROSS JOIN mail_seats WHERE id = {model};"
        ))?;
        if self.url.is_none() {
            return Ok(self.file().metadata()?.len() as f64);
        }
        self.query("VACUUM ANALYZE")?;
        self.query("CHECKPOINT")?;
        Ok(self.query("SELECT pg_database_size(current_database())")?.trim().parse()?)
    }

    /// So that a match is read from the disk, as it would be after a day. PostgreSQL keeps its own buffers.
    fn empty_cache(&self) -> anyhow::Result<()> {
        let database = std::env::var_os("PGDATA").filter(|_| self.url.is_some());
        let folder = database.as_ref().map_or(&*self.folder, Path::new);
        run(&mut Command::new("sync"))?;
        let forget =
            ["-type", "f", "-exec", "dd", "if={}", "iflag=nocache", "count=0", "status=none", ";"];
        run(Command::new("find").arg(folder).args(forget)).map(drop)
    }
}
