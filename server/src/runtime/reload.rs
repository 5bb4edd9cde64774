//! Reading the configuration again, on a thread of its own: large maps take a while to load.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::{io, thread};

use crate::admin::{ReloadOutcome, ReloadRequest};
use crate::hub::HubHandle;
use crate::metrics as names;
use crate::settings::Config;

/// One reload answers all that wait. Past this many, a signal adds nothing and a call is refused.
const MAX_WAITING: usize = 64;

pub(super) fn queue() -> (SyncSender<ReloadRequest>, Receiver<ReloadRequest>) {
    sync_channel(MAX_WAITING)
}

pub(super) fn spawn(
    requests: Receiver<ReloadRequest>,
    hub: HubHandle,
    mut config: Arc<Config>,
) -> io::Result<()> {
    let run = move || {
        for first in &requests {
            let others = requests.try_iter().take(MAX_WAITING);
            let waiting: Vec<_> = std::iter::once(first).chain(others).collect();
            let Some(outcome) = reload(&hub, &mut config) else { continue };
            waiting.into_iter().for_each(|request| drop(request.send(outcome.clone())));
        }
    };
    thread::Builder::new().name("reload".into()).spawn(run).map(drop)
}

/// `None` if the hub has stopped.
fn reload(hub: &HubHandle, running: &mut Arc<Config>) -> Option<ReloadOutcome> {
    let (config, needs_restart) = match running.reload() {
        Ok((config, needs_restart)) => (Arc::new(config), needs_restart),
        Err(error) => {
            let error = format!("{error:#}");
            tracing::error!(error, "the reload was refused, so the old configuration stays");
            metrics::gauge!(names::RELOADED).set(0);
            return Some(Err(error));
        }
    };
    if !needs_restart.is_empty() {
        let keys = needs_restart.join(", ");
        tracing::warn!(keys, "these settings change only with a restart");
    }
    super::key_sets::follow(&config, Some(running));
    let (new, (done, applied)) = (config.clone(), channel());
    hub.submit(move |hub, now| {
        hub.reconfigure(new);
        hub.turn_away_old_clients(now);
        done.send(()).ok();
    });
    applied.recv().ok()?;
    tracing::info!(hash = config.hash(), "the configuration was reloaded");
    names::declare_config(&config);
    *running = config;
    Some(Ok(needs_restart))
}
