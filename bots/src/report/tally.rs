//! Counts what the bots see, and makes the report of it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use metrics::{Histogram, histogram};
use wego_client::protocol::net::{Entropy, Moment};
use wego_client::protocol::{BattleId, Outcome};

use super::samples::{BattleSeen, Counts, Point};
use super::{MAX_LISTED_FAILURES, Report, Run};
use crate::gaps::{Gap, LONG_GAP_MS};
use crate::{Swarm, metrics as names};

/// Less lag than this is the system's scheduling, not a swarm that cannot keep up.
const NOTABLE_LAG_MS: u64 = 20;

/// The bots at the end of a second.
#[derive(Clone, Copy, Default)]
pub(crate) struct Headcount {
    pub(crate) running: u32,
    pub(crate) wanted: u32,
    /// Those who have been in a gap for `LONG_GAP_MS` or more.
    pub(crate) in_gap: u32,
}

impl Headcount {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            running: self.running + other.running,
            wanted: self.wanted + other.wanted,
            in_gap: self.in_gap + other.in_gap,
        }
    }
}

/// A handle on the counts, which all of a swarm's threads share.
#[derive(Clone)]
pub(crate) struct Tally(Arc<Mutex<Totals>>);

struct Totals {
    report: Report,
    /// For the progress line.
    last_second: Point,
    /// Bots that have got in and not left.
    admitted: u32,
    /// The date of the current second, and its samples so far.
    second: (u64, Point),
    lag_ms: Counts,
    /// The counts that the metrics already have, so that only their rise is added.
    published: [u64; 6],
    /// For results, plans, lag and gaps.
    histograms: [Histogram; 4],
}

impl Tally {
    pub(crate) fn new(swarm: &Swarm) -> Self {
        let mut report =
            Report { players: swarm.players, thresholds: swarm.thresholds(), ..Report::default() };
        report.samples.runs.push(hex::encode(Entropy::system().bytes::<8>()));
        report.runs.push(Run::starting_now(swarm));
        let date = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
        Self(Arc::new(Mutex::new(Totals {
            report,
            last_second: Point::default(),
            admitted: 0,
            second: (date, Point::default()),
            lag_ms: Counts::default(),
            published: [0; 6],
            histograms: [names::RESULT_LATENCY, names::PLAN_LATENCY, names::LAG, names::GAP]
                .map(|name| histogram!(name)),
        })))
    }

    /// Shows the report so far, and the last second that was closed.
    pub(crate) fn read<T>(&self, read: impl FnOnce(&Report, &Point) -> T) -> T {
        let totals = self.totals();
        read(&totals.report, &totals.last_second)
    }

    pub(crate) fn player_came(&mut self) {
        let totals = &mut *self.totals();
        totals.admitted += 1;
        totals.second.1.admitted = totals.second.1.admitted.max(totals.admitted);
    }

    pub(crate) fn player_left(&mut self) {
        self.totals().admitted -= 1;
    }

    pub(crate) fn too_fast(&mut self) {
        self.totals().report.too_fast += 1;
    }

    pub(crate) fn lost_plan(&mut self, what: String) {
        self.totals().report.lost_plans += 1;
        self.error(what);
    }

    pub(crate) fn illegal_plan_refused(&mut self) {
        self.totals().report.illegal_plans_refused += 1;
    }

    pub(crate) fn reconnect(&mut self) {
        self.totals().report.reconnects += 1;
    }

    pub(crate) fn redirect(&mut self) {
        self.totals().report.redirects += 1;
    }

    /// `place` names the bot, and where it is.
    pub(crate) fn gap(&mut self, gap: Gap, place: impl FnOnce() -> String) {
        self.totals().report.gaps +=
            u64::from(gap.ms >= LONG_GAP_MS && gap.reported_ms < LONG_GAP_MS);
        self.totals().histograms[3].record(gap.ms as f64 / 1000.0);
        self.gap_so_far(gap, place);
    }

    /// A gap can be the longest before it has ended.
    pub(crate) fn gap_so_far(&mut self, gap: Gap, place: impl FnOnce() -> String) {
        let report = &mut self.totals().report;
        if gap.ms > report.longest_gap_ms || report.longest_gap_at.is_none() {
            report.longest_gap_ms = gap.ms;
            report.longest_gap_at = Some(format!("{}, from {} s", place(), gap.since.0 / 1000));
        }
    }

    /// Its bot has left in the middle of it.
    pub(crate) fn unfinished_gap(&mut self, gap: Gap, place: impl FnOnce() -> String) {
        self.totals().report.unfinished_gaps += u64::from(gap.ms >= LONG_GAP_MS);
        self.gap(gap, place);
    }

    /// `same` is whether the bots run this version too.
    pub(crate) fn simulation(&mut self, version: u32, same: bool) {
        let totals = &mut *self.totals();
        totals.report.server_sim_versions.insert(version);
        totals.report.other_sim_versions.extend((!same).then_some(version));
    }

    pub(crate) fn arrival(&mut self) {
        self.totals().report.arrivals += 1;
    }

    pub(crate) fn loot(&mut self) {
        self.totals().report.loots += 1;
    }

    pub(crate) fn container_opened(&mut self) {
        self.totals().report.container_openings += 1;
    }

    pub(crate) fn turn_by_mail(&mut self) {
        self.totals().report.turns_by_mail += 1;
    }

    pub(crate) fn round_watched(&mut self) {
        self.totals().report.rounds_watched += 1;
    }

    pub(crate) fn death(&mut self) {
        self.totals().report.deaths += 1;
    }

    pub(crate) fn interrupted(&mut self) {
        self.totals().report.interrupted = true;
    }

    pub(crate) fn error(&mut self, what: String) {
        let totals = &mut *self.totals();
        totals.report.errors += 1;
        totals.list(what);
    }

    pub(crate) fn desync(&mut self, what: String) {
        let totals = &mut *self.totals();
        totals.report.desyncs += 1;
        totals.list(what);
    }

    /// Counts the battle's rounds up to this one.
    pub(crate) fn round(&mut self, battle: BattleId, round: u32) {
        let totals = &mut *self.totals();
        let seen = totals.battle(battle);
        let new = round.saturating_sub(seen.rounds);
        seen.rounds += new;
        totals.report.rounds += u64::from(new);
    }

    pub(crate) fn ended(&mut self, battle: BattleId, outcome: Outcome) {
        let totals = &mut *self.totals();
        let seen = totals.battle(battle);
        seen.won = outcome.winner.is_some();
        totals.report.battles_finished += u64::from(seen.ending.replace(outcome.ending).is_none());
    }

    pub(crate) fn result(&mut self, ms: u64, bytes: usize) {
        let totals = &mut *self.totals();
        totals.second.1.result_ms.record(ms);
        totals.report.samples.result_bytes.record(bytes as u64);
        totals.histograms[0].record(ms as f64 / 1000.0);
    }

    pub(crate) fn plan(&mut self, ms: u64) {
        let totals = &mut *self.totals();
        totals.report.plans += 1;
        totals.second.1.plan_ms.record(ms);
        totals.histograms[1].record(ms as f64 / 1000.0);
    }

    /// A browser's copy of the state has been held against the whole.
    pub(crate) fn state_checked(&mut self) {
        self.totals().report.states_checked += 1;
    }

    pub(crate) fn plan_size(&mut self, bytes: usize) {
        self.totals().report.samples.plan_bytes.record(bytes as u64);
    }

    pub(crate) fn lag(&mut self, ms: u64) {
        let totals = &mut *self.totals();
        totals.lag_ms.record(ms);
        totals.histograms[2].record(ms as f64 / 1000.0);
    }

    pub(crate) fn close_second(&mut self, Headcount { running, wanted, in_gap }: Headcount) {
        let totals = &mut *self.totals();
        let next = Point { admitted: totals.admitted, ..Point::default() };
        let point = Point {
            players: running,
            wanted,
            in_gap,
            ..std::mem::replace(&mut totals.second.1, next)
        };
        let samples = &mut totals.report.samples;
        samples.result_ms.add(&point.result_ms);
        samples.plan_ms.add(&point.plan_ms);
        samples.timeline.record(totals.second.0, &point);
        (totals.second.0, totals.last_second) = (totals.second.0 + 1, point);
        let counts = names::counts(&totals.report);
        let before = std::mem::replace(&mut totals.published, counts);
        names::publish(
            [running, wanted, in_gap],
            std::array::from_fn(|index| counts[index] - before[index]),
        );
    }

    pub(crate) fn finish(mut self, end: Moment) -> Report {
        self.close_second(Headcount::default());
        let totals = &mut *self.totals();
        let (lag, plans) = (totals.lag_ms.summary(), totals.report.samples.plan_ms.summary());
        let swarm_was_bottleneck = lag.p99 >= NOTABLE_LAG_MS && lag.p99 * 2 >= plans.p99;
        Report {
            seconds: end.0.div_ceil(1000),
            swarm_lag_ms: lag,
            swarm_was_bottleneck,
            ..std::mem::take(&mut totals.report)
        }
        .judged()
    }

    fn totals(&self) -> MutexGuard<'_, Totals> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Totals {
    fn battle(&mut self, battle: BattleId) -> &mut BattleSeen {
        self.report.samples.battles.entry(format!("{:016x}", battle.0)).or_default()
    }

    fn list(&mut self, what: String) {
        self.second.1.failures += 1;
        if self.report.failures.len() < MAX_LISTED_FAILURES {
            self.report.failures.push(what);
        }
    }
}
