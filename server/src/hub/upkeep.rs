//! Has the store delete what is past its time, a little at once.

use metrics::gauge;
use wego_protocol::net::Moment;

use super::errands::{Errands, Finding, or_busy};
use super::lobby::Lobby;
use crate::settings::Settings;
use crate::store::shared::{mail, retention};
use crate::store::{Store, delete_unwanted_replays, past_damage};

const FIRST_MS: u64 = 30_000;
const EVERY_MS: u64 = 600_000;
/// Between two batches, so that commits come first.
const PAUSE_MS: u64 = 200;
const GUESTS_AT_ONCE: u32 = 100;

pub(super) struct Upkeep {
    /// `None` until the hub has first been given the time.
    next: Option<Moment>,
    /// The last guest who was looked at in this pass.
    after: String,
    /// Those who were found idle, and are deleted with the next batch unless they are here.
    idle: Vec<String>,
}

#[derive(Default)]
pub(super) struct Swept {
    has_more: bool,
    idle: Vec<String>,
}

impl Upkeep {
    pub(super) fn new() -> Self {
        Self { next: None, after: String::new(), idle: Vec::new() }
    }

    pub(super) fn next_deadline(&self) -> Moment {
        self.next.unwrap_or(Moment::NEVER)
    }

    /// `date` is in seconds since 1970.
    pub(super) fn wake(&mut self, now: Moment, date: u64, lobby: &mut Lobby, errands: &Errands) {
        if *self.next.get_or_insert(now + FIRST_MS) > now {
            return;
        }
        self.next = Some(Moment::NEVER);
        let (config, after) = (lobby.config().clone(), self.after.clone());
        let mut doomed = std::mem::take(&mut self.idle);
        doomed.retain(|account| lobby.accounts().get(account).is_none());
        errands.send(lobby, move |store| {
            Finding::Swept(
                or_busy(sweep(store, &config.settings, date, (&doomed, &after)).map(Ok))
                    .unwrap_or_default(),
            )
        });
    }

    pub(super) fn take(&mut self, now: Moment, Swept { has_more, idle }: Swept) {
        self.next = Some(now + if has_more || !idle.is_empty() { PAUSE_MS } else { EVERY_MS });
        (self.after, self.idle) = (idle.last().cloned().unwrap_or_default(), idle);
    }
}

fn sweep(
    store: &mut dyn Store,
    settings: &Settings,
    date: u64,
    (doomed, after): (&[String], &str),
) -> anyhow::Result<Swept> {
    if !doomed.is_empty() {
        past_damage(store, |store| store.delete_accounts(doomed))?;
    }
    let has_more = store.in_transaction(|sql| retention::sweep(sql, date, settings.retention))?
        | delete_unwanted_replays(store, &settings.data_dir)?;
    let idle = match u64::from(settings.retention.guests_days) * 86_400 {
        0 => Vec::new(),
        idle => store.idle_accounts(
            "guest:",
            date.saturating_sub(idle),
            false,
            after,
            GUESTS_AT_ONCE,
        )?,
    };
    if !has_more && idle.is_empty() {
        gauge!(crate::metrics::MAIL_MATCHES).set(store.with_sql(mail::count_all)? as f64);
    }
    Ok(Swept { has_more, idle })
}
