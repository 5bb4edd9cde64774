//! A swarm that plays through a gateway, as browsers do.

mod browser;
mod tab;

use std::cell::Cell;
use std::io;
use std::net::ToSocketAddrs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, ensure};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::watch;
use tokio_tungstenite::tungstenite::http::Uri;
use wego_client::protocol::net::{Clock, Entropy, Moment};

use self::browser::Browser;
use crate::report::{Headcount, Tally};
use crate::swarm::Behaviour;
use crate::{Report, Swarm};

const TICK: Duration = Duration::from_millis(20);
/// That is 500 a second, which is within what a server takes.
const JOINS_PER_TICK: usize = 10;

/// Has the swarm play through the gateway at `url`.
pub(crate) fn aim(swarm: &mut Swarm, url: &str) -> anyhow::Result<()> {
    let expected = "expected ws://HOST:PORT; bots do not speak TLS";
    let url: Uri = url.parse().context(expected)?;
    let host = url.host().filter(|_| url.scheme_str() == Some("ws")).context(expected)?;
    let place = format!("{host}:{}", url.port_u16().unwrap_or(80));
    let address = place.to_socket_addrs().ok().and_then(|mut all| all.next());
    swarm.servers = vec![address.with_context(|| format!("cannot find {place}"))?];
    let path = Some(url.path()).filter(|path| *path != "/").unwrap_or("/v1/play");
    swarm.gateway = Some(format!("ws://{place}{path}"));
    let is_plain = |role: &crate::swarm::Role| {
        role.behaviour == Behaviour::Fighter && role.orders.is_empty() && role.stay.is_none()
    };
    ensure!(swarm.mix.iter().all(is_plain), "its bots are fighters, with no orders and no stay");
    ensure!(swarm.loss == 0.0 && swarm.latency.is_zero(), "its bots add no loss or latency");
    let limits = &mut swarm.thresholds;
    // A browser is not told when a round was locked, nor can it tell whom it waits for.
    (limits.result_p99_ms, limits.max_gap_ms) = (None, None);
    Ok(())
}

/// On one thread. `watch` is called every second.
pub(crate) fn run(
    swarm: &Swarm,
    stop: &AtomicBool,
    mut watch: impl FnMut(&Tally),
) -> io::Result<Report> {
    let (clock, mut tally, mut seeds) =
        (Clock::start(), Tally::new(swarm), Entropy::seeded(swarm.seed));
    let (roles, wanted) = (swarm.roles(), watch::Sender::new(0));
    // One that has failed is not replaced, since another would only fail in the same way.
    let is_taken = vec![Cell::new(false); swarm.players as usize];
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let (mut playing, mut next_second) = (FuturesUnordered::new(), Moment(1000));
        let mut ticks = tokio::time::interval(TICK);
        loop {
            let due = tokio::select! {
                Some(()) = playing.next() => continue,
                due = ticks.tick() => due,
            };
            tally.lag(due.elapsed().as_millis() as u64);
            let (now, running) = (clock.now(), playing.len() as u32);
            let level = swarm.wanted_at(Duration::from_millis(now.0));
            wanted.send_if_modified(|old| std::mem::replace(old, level) > level);
            let has_all_failed = level > 0 && is_taken.iter().take(level as usize).all(Cell::get);
            if stop.load(Ordering::Relaxed) {
                return tally.interrupted();
            } else if running == 0 && (has_all_failed || now.0 >= swarm.duration.as_millis() as u64)
            {
                return;
            }
            let vacant = (0..level).zip(&is_taken).filter(|(_, is_taken)| !is_taken.replace(true));
            for (number, is_taken) in vacant.take(JOINS_PER_TICK) {
                let role = crate::swarm::role_of(&roles, number);
                let browser = Browser::new(number, (swarm, role), seeds.fork(), tally.clone());
                let wanted = wanted.subscribe();
                playing.push(async move { is_taken.set(!browser.play(wanted).await) });
            }
            if next_second <= now {
                next_second = next_second + 1000;
                tally.close_second(Headcount { running, wanted: level, in_gap: 0 });
                watch(&tally);
            }
        }
    });
    Ok(tally.finish(clock.now()))
}
