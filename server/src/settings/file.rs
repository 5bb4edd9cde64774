//! `server.toml`.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tracing_subscriber::EnvFilter;
use wego_content::{ConfigFiles, Document, Problems};
use wego_protocol::limits::{MAX_CLIENT_MESSAGE, MAX_SERVER_MESSAGE};
use wego_protocol::net::{Entropy, Limits, Rate};

use super::secrets::{Admin, secret};
use super::{Overrides, TestMode};
use crate::ticket::{Auth, Keyring};

const DAY_MS: u32 = 86_400_000;
const MAX_DAYS: u32 = 36_500;

#[derive(Clone, Deserialize)]
pub(crate) struct Settings {
    pub(crate) listen: SocketAddr,
    pub(crate) http: SocketAddr,
    pub(crate) data_dir: PathBuf,
    /// Empty means the key file in `data_dir`.
    pub(crate) key_file: PathBuf,
    /// PostgreSQL's URL, given here or in `database_file`. Empty for SQLite.
    pub(crate) database: String,
    database_file: PathBuf,
    pub(crate) database_wait_ms: u32,
    pub(crate) cluster: Cluster,
    pub(crate) agones: Agones,
    pub(crate) workers: u32,
    pub(crate) log: String,
    pub(crate) log_format: LogFormat,
    pub(crate) drain_ms: u32,
    pub(crate) store_deadline_ms: u32,
    pub(crate) cut_off_ms: u32,
    pub(crate) admin: Admin,
    pub(crate) gather: Gather,
    pub(crate) round: RoundTimes,
    pub(crate) lobby: LobbyLimits,
    pub(crate) net: Limits,
    pub(crate) limits: SessionLimits,
    pub(crate) replays: Retention,
    pub(crate) retention: Keeping,
    pub(crate) mail: Mail,
    pub(crate) auth: Auth,
    #[serde(skip)]
    pub(crate) test_mode: Option<TestMode>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, PartialEq, Deserialize)]
pub(crate) struct Cluster {
    pub(crate) advertise: String,
    pub(crate) admin_advertise: String,
    pub(crate) lease_ms: u32,
    pub(crate) locations: bool,
}

impl Cluster {
    pub(crate) fn lease(&self) -> Duration {
        Duration::from_millis(self.lease_ms.into())
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(crate) struct Agones {
    pub(crate) idle_ms: u32,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(crate) struct Gather {
    pub(crate) socket_ms: u32,
    pub(crate) store_ms: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RoundTimes {
    pub(crate) planning_ms: u32,
    pub(crate) playback_ms: u32,
    pub(crate) forfeit_ms: u32,
    pub(crate) untimed_ms: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct LobbyLimits {
    pub(crate) rooms: u32,
    pub(crate) waiting_ms: u32,
    pub(crate) spectators: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SessionLimits {
    pub(crate) messages: Rate,
    pub(crate) excess: Rate,
    pub(crate) chat: Rate,
    pub(crate) room_codes: Rate,
    pub(crate) search_nodes: Rate,
    pub(crate) starts: Rate,
    pub(crate) queries: Rate,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(crate) struct Retention {
    pub(crate) keep: u32,
    pub(crate) megabytes: u32,
}

/// For how long the store keeps things.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Keeping {
    /// With 0, for ever.
    pub(crate) results_days: u32,
    /// Since his last battle. With 0, for ever.
    pub(crate) guests_days: u32,
    /// With 0, none is stored.
    pub(crate) chat_days: u32,
    pub(crate) reports_days: u32,
    pub(crate) notices_days: u32,
    pub(crate) entries_days: u32,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(crate) struct Mail {
    pub(crate) look_ms: u32,
}

impl Settings {
    pub(super) fn load(
        files: &ConfigFiles,
        overrides: Vec<Document>,
        problems: &mut Problems,
    ) -> Option<(Self, Keyring)> {
        let mut document = files.settings(problems);
        overrides.into_iter().for_each(|over| document.overlay(over));
        let mut settings: Self = document.read(problems)?;
        settings.admin.load(files, &document, problems);
        let database = secret(
            ("database", &settings.database),
            &settings.database_file,
            files,
            &document,
            |url| {
                (url.starts_with("postgres://")
                    || url.starts_with("postgresql://")
                    || url.contains('='))
                .then_some(())
                .ok_or("expected postgres://USER@HOST/NAME".into())
            },
        );
        settings.database = problems.note(database).unwrap_or_default();
        if !settings.key_file.as_os_str().is_empty() {
            settings.key_file = files.resolve(&settings.key_file);
        }
        settings.check(&document, problems);
        let keyring = Keyring::load(&settings.auth, files, &document, problems);
        Some((settings, keyring))
    }

    /// Loads the settings without the game, so that a bad edit of a map does not stop the commands
    /// that talk to a running server.
    pub(crate) fn alone(path: Option<&Path>, overrides: &Overrides) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let loaded = Self::load(&ConfigFiles::new(path), overrides.split().1, &mut problems);
        problems.or(loaded.map(|(settings, _)| settings)).map_err(super::with_owners)
    }

    /// For a server that runs on, though its files have been spoilt. What cannot be read is left
    /// out, and only a mistake in a flag is an error.
    pub(crate) fn despite_mistakes(
        path: Option<&Path>,
        overrides: &Overrides,
    ) -> Result<Self, Problems> {
        let (files, mut problems) =
            (ConfigFiles::new(path).skipping_bad_lines(), Problems::default());
        match Self::load(&files, overrides.split().1, &mut problems) {
            Some((settings, _)) if !problems.iter().any(|it| it.file.starts_with("--")) => {
                Ok(settings)
            }
            _ => Err(problems),
        }
    }

    pub(super) fn apply_test_mode(&mut self, test_mode: Option<TestMode>) {
        self.test_mode = test_mode;
        let (speed, RoundTimes { planning_ms, playback_ms, forfeit_ms, untimed_ms }) =
            (self.speed(), &mut self.round);
        for timer in [planning_ms, playback_ms, forfeit_ms, untimed_ms, &mut self.lobby.waiting_ms]
        {
            *timer = timer.div_ceil(speed);
        }
        for rate in [&mut self.limits.starts, &mut self.limits.queries] {
            rate.per_second = rate.per_second.saturating_mul(speed);
        }
    }

    /// What the timers of modes and of the world must be divided by in test mode. The timers of
    /// `round` and `lobby` are divided already.
    pub(crate) fn speed(&self) -> u32 {
        self.test_mode.map_or(1, |mode| mode.speed)
    }

    /// Where battles' seeds come from. With a test seed, each `stream` gives other seeds.
    pub(crate) fn dice(&self, stream: u64, entropy: &mut Entropy) -> Entropy {
        self.test_mode
            .and_then(|mode| mode.seed)
            .map_or_else(|| entropy.fork(), |seed| Entropy::seeded(seed ^ stream))
    }

    /// Copies from `running` each setting that only a restart can change. Returns those that differed.
    pub(super) fn keep_fixed(&mut self, running: &Self) -> Vec<&'static str> {
        let mut differed = Vec::new();
        macro_rules! keep {
            ($($key:ident),*) => {$(
                if self.$key != running.$key {
                    self.$key.clone_from(&running.$key);
                    differed.push(stringify!($key));
                }
            )*};
        }
        keep!(
            listen,
            http,
            data_dir,
            key_file,
            workers,
            log,
            log_format,
            admin,
            database,
            database_wait_ms,
            cluster,
            agones,
            gather,
            net,
            replays,
            mail,
            store_deadline_ms
        );
        differed
    }

    fn check(&self, document: &Document, problems: &mut Problems) {
        let mut bound = |key: &str, value: u32, range: RangeInclusive<u32>| {
            if !range.contains(&value) {
                problems.add(document.problem(
                    key,
                    format_args!("{value} is outside {} to {}", range.start(), range.end()),
                ));
            }
        };
        let Self { round, lobby, net, limits, .. } = self;
        bound("workers", self.workers, 0..=256);
        bound("gather.socket_ms", self.gather.socket_ms, 0..=10);
        bound("gather.store_ms", self.gather.store_ms, 0..=1000);
        bound("cluster.lease_ms", self.cluster.lease_ms, 2000..=600_000);
        bound("agones.idle_ms", self.agones.idle_ms, 1000..=DAY_MS);
        bound("database_wait_ms", self.database_wait_ms, 0..=DAY_MS);
        bound("drain_ms", self.drain_ms, 0..=DAY_MS);
        bound("store_deadline_ms", self.store_deadline_ms, 100..=600_000);
        bound("cut_off_ms", self.cut_off_ms, 0..=DAY_MS);
        bound("round.planning_ms", round.planning_ms, 1..=DAY_MS);
        bound("round.playback_ms", round.playback_ms, 0..=DAY_MS);
        bound("round.forfeit_ms", round.forfeit_ms, 1..=DAY_MS);
        bound("round.untimed_ms", round.untimed_ms, 1..=DAY_MS);
        bound("lobby.waiting_ms", lobby.waiting_ms, 1..=DAY_MS);
        bound("net.backlog_bytes", net.backlog_bytes, MAX_SERVER_MESSAGE as u32 + 1024..=1 << 30);
        // Clients send a keep-alive after 5 s.
        bound("net.timeout_ms", net.timeout_ms, 6000..=DAY_MS);
        bound(
            "limits.messages.burst",
            limits.messages.burst,
            (MAX_CLIENT_MESSAGE >> 10) as u32 + 1..=u32::MAX,
        );
        bound("auth.leeway_seconds", self.auth.leeway_seconds, 0..=3600);
        bound("auth.refresh_ms", self.auth.refresh_ms, 1000..=DAY_MS);
        bound("mail.look_ms", self.mail.look_ms, 100..=600_000);
        bound("retention.results_days", self.retention.results_days, 0..=MAX_DAYS);
        bound("retention.guests_days", self.retention.guests_days, 0..=MAX_DAYS);
        bound("retention.chat_days", self.retention.chat_days, 0..=MAX_DAYS);
        bound("retention.reports_days", self.retention.reports_days, 1..=MAX_DAYS);
        bound("retention.notices_days", self.retention.notices_days, 1..=MAX_DAYS);
        bound("retention.entries_days", self.retention.entries_days, 1..=MAX_DAYS);
        let rates = [
            ("net.handshakes", net.handshakes),
            ("net.handshakes_per_address", net.handshakes_per_address),
            ("limits.messages", limits.messages),
            ("limits.search_nodes", limits.search_nodes),
            ("limits.starts", limits.starts),
            ("limits.queries", limits.queries),
        ];
        for (key, rate) in rates {
            bound(&format!("{key}.per_second"), rate.per_second, 1..=u32::MAX);
            bound(&format!("{key}.burst"), rate.burst, 1..=u32::MAX);
        }
        if let Err(error) = EnvFilter::try_new(&self.log) {
            problems.add(document.problem("log", error));
        }
    }
}
