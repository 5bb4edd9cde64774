//! Whether players can be told anything just now.

use std::sync::atomic::{AtomicU64, Ordering};

use wego_protocol::net::{Clock, Moment};

pub(super) struct Outages {
    clock: Clock,
    /// Counts the starts and ends of the store's failures, so it is odd during one.
    failures: AtomicU64,
    /// Until when the lease is sure to hold, on this server's clock.
    lease: AtomicU64,
    lapses: AtomicU64,
}

impl Outages {
    pub(super) fn new(clock: Clock) -> Self {
        Self { clock, failures: 0.into(), lease: Moment::NEVER.0.into(), lapses: 0.into() }
    }

    pub(super) fn is_on(&self) -> bool {
        self.is_failing() || self.is_fenced()
    }

    pub(super) fn is_failing(&self) -> bool {
        self.failures.load(Ordering::Relaxed) % 2 == 1
    }

    /// Another server may have its rooms by now, so it must send nothing.
    pub(super) fn is_fenced(&self) -> bool {
        self.clock.now().0 >= self.lease.load(Ordering::Acquire)
    }

    /// It changes with each outage.
    pub(super) fn count(&self) -> u64 {
        self.failures.load(Ordering::Relaxed) + self.lapses.load(Ordering::Relaxed)
    }

    /// Says whether that is a change.
    pub(super) fn set_failing(&self, failing: bool) -> bool {
        let changes = self.is_failing() != failing;
        self.failures.fetch_add(changes.into(), Ordering::Relaxed);
        changes
    }

    /// Says whether it had lapsed.
    pub(super) fn extend_lease(&self, until: Moment) -> bool {
        let lapsed = self.is_fenced();
        self.lapses.fetch_add(lapsed.into(), Ordering::Relaxed);
        self.lease.store(until.0, Ordering::Release);
        lapsed
    }
}
