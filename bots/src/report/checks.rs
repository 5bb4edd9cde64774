//! A report's figures, held against its thresholds.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Latency, Report, measured_by_default, summary};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Check {
    pub(crate) name: String,
    pub(super) passed: bool,
    #[serde(default = "measured_by_default")]
    pub(super) measured: bool,
    pub(super) detail: String,
}

impl Check {
    fn new(name: &str, passed: bool, detail: String) -> Self {
        Self { name: name.to_owned(), passed, measured: true, detail }
    }

    fn not_measured(name: &str, why: &str) -> Self {
        Self { measured: false, ..Self::new(name, false, why.to_owned()) }
    }

    fn at_most(name: &str, value: u64, most: u64) -> Self {
        Self::new(name, value <= most, format!("{value}, of at most {most}"))
    }

    fn at_least(name: &str, value: u64, least: u64) -> Self {
        Self::new(name, value >= least, format!("{value}, of at least {least}"))
    }

    fn p99(name: &str, times: Latency, most: u64) -> Self {
        match times.measured {
            true => Self::at_most(name, times.p99, most),
            false => Self::not_measured(name, NOTHING),
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.detail)
    }
}

const NOTHING: &str = "nothing was measured";
const EARLIER_VERSION: &str = "an earlier version of wego-bots did not measure it";

/// One for each threshold. One whose figure was not measured fails.
pub(super) fn of(report: &Report) -> Vec<Check> {
    let limits = &report.thresholds;
    let at_least = |name, value, least: Option<u64>| Some(Check::at_least(name, value, least?));
    let checks = [
        Some(Check::at_most("errors", report.errors, limits.max_errors)),
        Some(desyncs(report)),
        limits.max_reconnects.map(|most| Check::at_most("reconnects", report.reconnects, most)),
        limits.max_gap_ms.map(|most| gap(report, most)),
        limits
            .result_p99_ms
            .map(|most| Check::p99("result_p99_ms", report.result_latency_ms, most)),
        limits.plan_p99_ms.map(|most| Check::p99("plan_p99_ms", report.plan_latency_ms, most)),
        limits.min_players.map(|least| match report.peak_players {
            Some(peak) => Check::at_least("players", peak.into(), least),
            None => Check::not_measured("players", EARLIER_VERSION),
        }),
        at_least("rounds", report.rounds, limits.min_rounds),
        at_least("battles", report.battles_finished, limits.min_battles),
        at_least("arrivals", report.arrivals, limits.min_arrivals),
        at_least("loots", report.loots, limits.min_loots),
        at_least("watched", report.rounds_watched, limits.min_watched),
        report
            .interrupted
            .then(|| Check::new("completed", false, "a signal cut the run short".into())),
    ];
    checks.into_iter().flatten().collect()
}

/// Every swarm has this threshold, even one of idlers, so with nothing to check it is skipped.
fn desyncs(report: &Report) -> Check {
    match report.has_checked_views() {
        true => Check::at_most("desyncs", report.desyncs, report.thresholds.max_desyncs),
        false => Check { passed: true, ..Check::not_measured("desyncs", summary::NO_VIEWS) },
    }
}

fn gap(report: &Report, most: u64) -> Check {
    if !report.has_measured_gaps() {
        let why = if report.has_earlier_version() { EARLIER_VERSION } else { NOTHING };
        return Check::not_measured("gap_ms", why);
    }
    let mut check = Check::at_most("gap_ms", report.longest_gap_ms, most);
    check.detail.extend(report.longest_gap_at.iter().map(|at| format!(" ({at})")));
    check.detail += &summary::unfinished_gaps(report);
    check
}
