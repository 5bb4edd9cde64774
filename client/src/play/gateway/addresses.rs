//! What each address has used. Its players share it, so that more connections buy nothing.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use ipnet::IpNet;

use super::meter::{Limit, Meter};
use super::visitor::is_listed;

/// The page is about a hundred files.
const REQUESTS: Limit = Limit { per_second: 200.0, burst: 8000.0 };
const LOGINS: Limit = Limit { per_second: 2.0, burst: 128.0 };
const BYTES: Limit = Limit { per_second: 500_000.0, burst: 8_000_000.0 };
/// In seconds that their commands take.
const WORK: Limit = Limit { per_second: 0.1, burst: 2.0 };
/// Slow jobs that ran in place. Until one is paid off, all of its jobs go to workers.
const STALLS: Limit = Limit { per_second: 1.0 / 60.0, burst: 1.0 };

pub(super) struct Addresses {
    exempt: Vec<IpNet>,
    known: Mutex<HashMap<IpNet, Arc<Address>>>,
}

pub(super) struct Address {
    pub(super) connections: Places,
    pub(super) players: Places,
    pub(super) viewers: Places,
    /// One of its commands runs at a time, since a command is charged only when it is done.
    pub(super) turn: tokio::sync::Mutex<()>,
    meters: Mutex<Meters>,
}

pub(super) struct Meters {
    pub(super) requests: Meter,
    pub(super) logins: Meter,
    pub(super) bytes: Meter,
    pub(super) work: Meter,
    pub(super) stalls: Meter,
}

/// How many of something are taken.
#[derive(Default)]
pub(super) struct Places(Arc<AtomicU32>);

/// Dropping it frees it.
pub(super) struct Place(Arc<AtomicU32>);

impl Places {
    pub(super) fn take(&self, limit: u32) -> Option<Place> {
        let (before, place) = (self.0.fetch_add(1, Ordering::Relaxed), Place(self.0.clone()));
        (before < limit).then_some(place)
    }

    pub(super) fn taken(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Address {
    fn new() -> Arc<Self> {
        let [requests, logins, bytes, work, stalls] =
            [REQUESTS, LOGINS, BYTES, WORK, STALLS].map(|limit| Meter::new(limit, Instant::now()));
        let (connections, players, viewers, turn) = Default::default();
        let meters = Mutex::new(Meters { requests, logins, bytes, work, stalls });
        Arc::new(Self { connections, players, viewers, turn, meters })
    }

    pub(super) fn meters(&self) -> MutexGuard<'_, Meters> {
        self.meters.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Addresses {
    pub(super) fn new(exempt: Vec<IpNet>) -> Self {
        Self { exempt, known: Mutex::default() }
    }

    /// An IPv6 address counts with its /48, which is what one household can be given. An exempt one
    /// starts afresh each time.
    pub(super) fn of(&self, ip: IpAddr) -> Arc<Address> {
        if is_listed(ip, &self.exempt) {
            return Address::new();
        }
        let network = IpNet::new(ip, 48).map_or(ip.into(), |network| network.trunc());
        self.known().entry(network).or_insert_with(Address::new).clone()
    }

    /// Forgets those that have nothing open and owe nothing.
    pub(super) fn sweep(&self, now: Instant) {
        self.known().retain(|_, address| {
            let Meters { requests, logins, bytes, work, stalls } = &*address.meters();
            Arc::strong_count(address) > 1
                || address.connections.taken() + address.players.taken() > 0
                || [requests, logins, bytes, work, stalls].iter().any(|meter| !meter.is_clear(now))
        });
    }

    fn known(&self) -> MutexGuard<'_, HashMap<IpNet, Arc<Address>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_household_shares_its_limits_until_it_has_paid_them_off() {
        let addresses = Addresses::new(vec!["10.0.0.0/8".parse().unwrap()]);
        let of = |ip: &str| addresses.of(ip.parse().unwrap());
        let held = of("2001:db8::1").players.take(1);
        let is_free = |ip| of(ip).players.take(1).is_some();
        assert_eq!(["2001:db8:0:ffff::2", "2001:db8:1::1"].map(is_free), [false, true]);
        assert!(!Arc::ptr_eq(&of("10.0.0.1"), &of("10.0.0.1")));

        drop(held);
        let now = Instant::now();
        of("2001:db8::1").meters().work.charge(now, 3.0);
        let known_after = |seconds| {
            addresses.sweep(now + Duration::from_secs(seconds));
            addresses.known().len()
        };
        assert_eq!([29, 31].map(known_after), [1, 0]);
    }
}
