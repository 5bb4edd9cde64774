//! Limits how much of something is used, also where its cost is known only afterwards.

use std::time::{Duration, Instant};

/// How much may be used on average, and how much at once.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub(super) per_second: f64,
    pub(super) burst: f64,
}

pub(super) struct Meter {
    limit: Limit,
    /// When all that has been used is paid off.
    clear_at: Instant,
}

impl Meter {
    pub(super) fn new(limit: Limit, now: Instant) -> Self {
        Self { limit, clear_at: now }
    }

    pub(super) fn has_room(&self, now: Instant) -> bool {
        self.clear_at.duration_since(now).as_secs_f64() * self.limit.per_second < self.limit.burst
    }

    /// It can go past the limit, which then takes longer to pay off.
    pub(super) fn charge(&mut self, now: Instant, amount: f64) {
        self.clear_at =
            self.clear_at.max(now) + Duration::from_secs_f64(amount / self.limit.per_second);
    }

    /// Charges it only if there is room, and says whether there was.
    pub(super) fn take(&mut self, now: Instant, amount: f64) -> bool {
        self.has_room(now).then(|| self.charge(now, amount)).is_some()
    }

    pub(super) fn is_clear(&self, now: Instant) -> bool {
        self.clear_at <= now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cost_past_the_burst_is_paid_off_in_full() {
        let now = Instant::now();
        let mut meter = Meter::new(Limit { per_second: 2.0, burst: 4.0 }, now);
        assert_eq!((0..9).filter(|_| meter.take(now, 1.0)).count(), 4);
        meter.charge(now, 20.0);
        let has_room_after = |ms| meter.has_room(now + Duration::from_millis(ms));
        assert_eq!([9999, 10_001].map(has_room_after), [false, true]);
    }
}
