//! Joins the store's mail clock to this server's steady one.

use wego_protocol::net::Moment;

/// After any outage, nobody's deadline is nearer than this, unless his whole timer is shorter.
pub(crate) const GRACE_MS: u64 = 60_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MailClock {
    /// What it would have read when the steady clock read zero.
    at_zero: i64,
    /// What it read when the last outage ended.
    pub(crate) outage_ended: u64,
    /// Until this time there may have been an outage that it does not know of yet.
    pub(crate) doubted_at: Option<Moment>,
}

impl MailClock {
    /// It read `played` at this moment.
    pub(crate) fn new(at: Moment, played: u64, outage_ended: u64) -> Self {
        Self { at_zero: played as i64 - at.0 as i64, outage_ended, doubted_at: None }
    }

    pub(crate) fn doubted_at(self, doubted_at: Option<Moment>) -> Self {
        Self { doubted_at, ..self }
    }

    pub(crate) fn reading(self, at: Moment) -> u64 {
        at.0.saturating_add_signed(self.at_zero)
    }

    pub(crate) fn moment_of(self, reading: u64) -> Moment {
        Moment(reading.saturating_add_signed(-self.at_zero))
    }
}
