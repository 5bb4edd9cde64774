//! Logs, at a rate that no stranger can raise.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{EnvFilter, Layer, fmt};
use wego_protocol::net::{Allowance, Clock, Rate};

const RATE: Rate = Rate { per_second: 20, burst: 500 };

/// Errors, warnings and the rest each have their own allowance, so chatter cannot hide a fault.
struct Throttle {
    clock: Clock,
    allowances: Mutex<[Allowance; 3]>,
}

impl<S: Subscriber> Layer<S> for Throttle {
    fn event_enabled(&self, event: &Event<'_>, _: Context<'_, S>) -> bool {
        let class = [Level::ERROR, Level::WARN]
            .iter()
            .position(|level| level == event.metadata().level())
            .unwrap_or(2);
        let allowed = self.allowances.lock().unwrap_or_else(PoisonError::into_inner)[class].take(
            RATE,
            self.clock.now(),
            1,
        );
        if !allowed {
            metrics::counter!(crate::metrics::MUTED_LOGS).increment(1);
        }
        allowed
    }
}

pub(super) fn install(filter: &str, clock: Clock) {
    let lines = fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .log_internal_errors(false);
    let throttle = Throttle { clock, allowances: Mutex::default() };
    tracing_subscriber::registry().with(EnvFilter::new(filter)).with(throttle).with(lines).init();
}
