//! The command line.

mod admin;
mod backup;
mod balance;
mod key;
mod replay;
mod set_aside;
mod store;
mod target;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use wego_content::scenario::{Options, Scenario};
use wego_content::{ConfigFiles, Document, Problems, maps};
use wego_protocol::Team;
use wego_protocol::limits::{MAX_NAME_CHARS, is_plain_text, is_player_name};
use wego_sim::{ObjectiveKinds, Seed};

use self::target::Target;
use crate::clock::unix_seconds;
use crate::runtime;
use crate::settings::{Config, Overrides, Settings, TestMode};
use crate::ticket::MAX_SUBJECT_CHARS;

/// A dedicated server for tactics games with simultaneous turns. With no command, it serves.
#[derive(Parser)]
#[command(name = "wego-server", version)]
struct Arguments {
    #[command(flatten)]
    settings: SettingFlags,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args)]
struct SettingFlags {
    /// The settings file. Rulesets, items, squads, modes and maps are looked for beside it
    #[arg(long, global = true, value_name = "FILE", env = "WEGO_CONFIG")]
    config: Option<PathBuf>,
    /// Changes one setting, such as round.playback_ms=0 or timeline.round_ms=4000
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
    /// The UDP address for players [default: [::]:7777]
    #[arg(long, global = true, value_name = "ADDR")]
    listen: Option<String>,
    /// The address for /metrics, /healthz and /readyz [default: 127.0.0.1:9100]
    #[arg(long, global = true, value_name = "ADDR")]
    http: Option<String>,
    /// Where the store, the key and replays are kept [default: data]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<String>,
    /// A PostgreSQL that servers share, in place of SQLite
    #[arg(long, global = true, value_name = "postgres://…")]
    database: Option<String>,
    /// FOR TESTS ONLY: every battle's seed follows from this number
    #[arg(long, value_name = "N")]
    test_seed: Option<u64>,
    /// FOR TESTS ONLY: the game's timers run this many times as fast
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    test_speed: Option<u32>,
}

#[derive(Subcommand)]
enum Command {
    /// Reports every mistake in the configuration
    Check {
        /// The settings file or its folder, in place of --config
        path: Option<PathBuf>,
    },
    /// Plays a scenario's rounds with no network
    Simulate {
        file: PathBuf,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
        /// Print only what this team is sent
        #[arg(long, value_name = "TEAM")]
        view: Option<u32>,
        /// Use this seed in place of the scenario's
        #[arg(long, value_name = "N")]
        seed: Option<Seed>,
    },
    /// Plays the computer against itself with no network, and says who wins how often
    Balance(balance::Arguments),
    /// Draws a map as text, and lists its layers
    Map { file: PathBuf },
    /// Verifies, prints or exports replays
    #[command(subcommand)]
    Replay(replay::Command),
    /// Prints a ticket that logs a player in
    Ticket {
        /// His id in your backend
        subject: String,
        /// What other players see, whatever his client says
        #[arg(long)]
        name: Option<String>,
        #[arg(long, default_value = "1h", value_parser = humantime::parse_duration)]
        lifetime: Duration,
        /// Which of auth.keys signs it [default: the first that can]
        #[arg(long, value_name = "ID")]
        key: Option<String>,
    },
    /// Prints the public key that clients pin, making it if there is none
    Key {
        /// Make it the key that the store belongs with, though guests lose their accounts
        #[arg(long)]
        accept: bool,
    },
    /// Checks that every item of the world is in exactly one place. A server may be running
    Audit,
    /// Lists, retries or discards damaged data that was taken out of play. A server may be running
    #[command(subcommand)]
    SetAside(set_aside::Command),
    /// Copies the store as of one moment. A server may be running
    Backup(backup::Backup),
    /// Puts a backup into the data directory, whole or not at all. The server must be stopped
    Restore(backup::Restore),
    /// Copies the world in --data-dir to the empty PostgreSQL at --database
    MoveStore,
    /// Writes the default configuration into a folder, for editing
    Init { folder: PathBuf },
    /// Looks at a running server and steers it, through its admin API
    Admin(admin::Arguments),
    /// Exits with 0 if a running server answers /healthz. It finds the server by its data directory
    Health {
        /// Ask /readyz instead
        #[arg(long)]
        ready: bool,
    },
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text
        .split_once('=')
        .filter(|(key, _)| !key.trim().is_empty())
        .ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// Runs the `wego-server` command with the process's arguments.
pub fn main() -> ExitCode {
    main_with(ObjectiveKinds::default())
}

/// Likewise for a studio's own program, whose modes and scenarios can name these kinds of objective.
pub fn main_with(objectives: ObjectiveKinds) -> ExitCode {
    let mut out = BufWriter::new(io::stdout());
    let result = run(Arguments::parse(), objectives, &mut out);
    match result.and(out.flush().map_err(Into::into)) {
        Ok(()) => ExitCode::SUCCESS,
        // As when the output goes to `head`.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            if error.is::<balance::Unbalanced>() {
                ExitCode::from(balance::UNBALANCED)
            } else {
                ExitCode::FAILURE
            }
        }
    }
}

impl SettingFlags {
    fn overrides(&self) -> Overrides {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        self.laid_over(Overrides::from_variables(
            variables.filter(|(name, _)| name != "WEGO_CONFIG"),
        ))
    }

    fn laid_over(&self, mut overrides: Overrides) -> Overrides {
        self.set.iter().for_each(|(key, value)| overrides.set("--set", key, value));
        for (flag, key, value) in [
            ("--listen", "listen", &self.listen),
            ("--http", "http", &self.http),
            ("--data-dir", "data_dir", &self.data_dir),
            ("--database", "database", &self.database),
        ] {
            value.iter().for_each(|value| {
                overrides.set(flag, key, &serde_json::Value::from(value.as_str()).to_string())
            });
        }
        if self.test_seed.is_some() || self.test_speed.is_some() {
            overrides.test_mode =
                Some(TestMode { seed: self.test_seed, speed: self.test_speed.unwrap_or(1) });
        }
        overrides
    }
}

/// The files and the changes to the rules, for a command that plays with no server.
fn game_files(
    path: Option<&Path>,
    overrides: &Overrides,
) -> Result<(ConfigFiles, Vec<Document>), Problems> {
    // Variables that are meant for a server do not stop it, but a mistyped flag does.
    let (mut rules, others) = overrides.split();
    rules.extend(others.into_iter().filter(|setting| setting.is_from("--set")));
    let files = ConfigFiles::new(path).with_objectives(overrides.objectives.clone());
    let mut problems = Problems::default();
    files.check_presence(&mut problems);
    problems.or(Some((files, rules)))
}

fn run(
    arguments: Arguments,
    objectives: ObjectiveKinds,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let (path, mut overrides) =
        (arguments.settings.config.as_deref(), arguments.settings.overrides());
    overrides.objectives = objectives;
    let flags = arguments.settings.laid_over(Overrides::default());
    let target = Target { config: path, overrides: &overrides, flags };
    if arguments.command.is_some() {
        runtime::let_signals_end_process_1()?;
    }
    match arguments.command {
        None => runtime::serve(path, &overrides)?,
        Some(Command::Check { path: given }) => {
            let config = Config::load(given.as_deref().or(path), &overrides)?;
            if !config.settings.database.is_empty() {
                crate::store::Postgres::check(&config.settings.database)?;
            }
            config.game.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
            let modes = config.game.modes.infos();
            let names: Vec<_> = modes.iter().map(|mode| mode.name.as_str()).collect();
            writeln!(out, "No mistakes. Modes: {}.", names.join(", "))?;
        }
        Some(Command::Simulate { file, json, view, seed }) => {
            let mut options = Options::default();
            (options.files, options.overrides) = game_files(path, &overrides)?;
            options.seed = seed;
            Scenario::open(&file, options)?.play(
                view.map(Team),
                replay::format(json),
                out,
                |warning| eprintln!("warning: {warning}"),
            )?;
        }
        Some(Command::Map { file }) => maps::describe(&file, out)?,
        Some(Command::Replay(command)) => command.run(&overrides.objectives, out)?,
        Some(Command::Balance(command)) => command.run(game_files(path, &overrides)?, out)?,
        Some(Command::Ticket { subject, name, lifetime, key }) => {
            anyhow::ensure!(
                is_plain_text(&subject, MAX_SUBJECT_CHARS),
                "a subject is 1 to {MAX_SUBJECT_CHARS} plain characters"
            );
            anyhow::ensure!(
                name.iter().all(|name| is_player_name(name)),
                "a name is 1 to {MAX_NAME_CHARS} plain characters"
            );
            let expires = unix_seconds().saturating_add(lifetime.as_secs());
            writeln!(
                out,
                "{}",
                Config::load(path, &overrides)?.keyring.mint(
                    &subject,
                    name.as_deref(),
                    expires,
                    key.as_deref()
                )?
            )?;
        }
        Some(Command::MoveStore) => store::move_store(&Settings::alone(path, &overrides)?, out)?,
        Some(Command::Init { folder }) => {
            let count = ConfigFiles::write_defaults(&folder)?;
            writeln!(
                out,
                "Wrote {count} files. Serve them with: wego-server --config {}",
                folder.display()
            )?;
        }
        Some(Command::Admin(command)) => command.run(&target, out)?,
        Some(Command::Health { ready }) => admin::health(&target, ready, out)?,
        Some(Command::Audit) => store::print_audit(&Config::load(path, &overrides)?, out)?,
        Some(Command::SetAside(command)) => command.run(&Config::load(path, &overrides)?, out)?,
        Some(Command::Backup(command)) => command.run(&target.store()?, out)?,
        Some(Command::Restore(command)) => command.run(&target.store()?, out)?,
        Some(Command::Key { accept }) => key::print(&target.key()?, accept, out)?,
    }
    Ok(())
}
