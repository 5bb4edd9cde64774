//! Who may start a session.

use std::collections::HashMap;
use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::{Allowance, Moment, Rate};
use crate::Farewell;

/// The limits that a [`Listener`](super::Listener) enforces. `config/server.toml` has the defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Sessions at once, over all addresses.
    pub sessions: u32,
    /// Sessions at once from one address. An IPv6 address counts with its whole /64.
    pub sessions_per_address: u32,
    /// New sessions, over all addresses.
    pub handshakes: Rate,
    /// New sessions from one address.
    pub handshakes_per_address: Rate,
    /// Networks that the limits per address spare, as they spare loopback.
    pub exempt: Vec<IpNet>,
    /// Bytes that may wait for one client.
    pub backlog_bytes: u32,
    /// How long a client may be silent, or acknowledge nothing.
    pub timeout_ms: u32,
}

#[derive(Default)]
struct Address {
    sessions: u32,
    handshakes: Allowance,
}

pub(super) struct Admission {
    pub(super) limits: Limits,
    sessions: u32,
    handshakes: Allowance,
    addresses: HashMap<IpAddr, Address>,
    /// The size at which idle addresses are next swept out.
    sweep_at: usize,
}

impl Admission {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            sessions: 0,
            handshakes: Allowance::default(),
            addresses: HashMap::new(),
            sweep_at: 0,
        }
    }

    /// Counts a session from a proved address, until it is released.
    pub(super) fn admit(&mut self, now: Moment, from: IpAddr) -> Result<(), Farewell> {
        let Limits { handshakes, handshakes_per_address, .. } = self.limits;
        if self.sessions >= self.limits.sessions {
            return Err(Farewell::FULL);
        } else if self.handshakes.available(handshakes, now) == 0 {
            return Err(Farewell::BUSY);
        }
        if let Some(key) = self.key(from) {
            if self.addresses.len() >= self.sweep_at {
                self.addresses.retain(|_, address| {
                    address.sessions > 0
                        || address.handshakes.available(handshakes_per_address, now)
                            < handshakes_per_address.burst
                });
                self.sweep_at = self.addresses.len() * 2 + 64;
            }
            let address = self.addresses.entry(key).or_default();
            if address.sessions >= self.limits.sessions_per_address {
                return Err(Farewell::ADDRESS_FULL);
            } else if !address.handshakes.take(handshakes_per_address, now, 1) {
                return Err(Farewell::BUSY);
            }
            address.sessions += 1;
        }
        self.handshakes.take(handshakes, now, 1);
        self.sessions += 1;
        Ok(())
    }

    pub(super) fn release(&mut self, from: IpAddr) {
        self.sessions -= 1;
        if let Some(address) = self.key(from).and_then(|key| self.addresses.get_mut(&key)) {
            address.sessions -= 1;
        }
    }

    pub(super) fn is_exempt(&self, from: IpAddr) -> bool {
        self.limits.exempt.iter().any(|network| network.contains(&from.to_canonical()))
    }

    /// What an address counts under, unless it is exempt.
    fn key(&self, from: IpAddr) -> Option<IpAddr> {
        let from = from.to_canonical();
        let exempt = from.is_loopback() || self.is_exempt(from);
        (!exempt).then(|| match from {
            IpAddr::V4(_) => from,
            IpAddr::V6(ip) => IpAddr::V6((ip.to_bits() >> 64 << 64).into()),
        })
    }
}
