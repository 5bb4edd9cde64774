//! Limits how often one account asks for something, over all of its sessions.

use std::collections::HashMap;
use std::sync::Arc;

use wego_protocol::net::{Allowance, Moment, Rate};

#[derive(Default)]
pub(super) struct Allowances {
    allowances: HashMap<Arc<str>, Allowance>,
    /// The size at which those who have their whole allowance are next forgotten.
    sweep_at: usize,
}

impl Allowances {
    pub(super) fn take(&mut self, now: Moment, rate: Rate, account: &Arc<str>) -> bool {
        if self.allowances.len() >= self.sweep_at {
            self.allowances.retain(|_, allowance| allowance.available(rate, now) < rate.burst);
            self.sweep_at = self.allowances.len() * 2 + 64;
        }
        self.allowances.entry(account.clone()).or_default().take(rate, now, 1)
    }
}
