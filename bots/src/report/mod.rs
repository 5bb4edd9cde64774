//! What a swarm saw, and whether that passes.

mod checks;
mod html;
mod junit;
mod run;
mod samples;
mod summary;
mod tally;
#[cfg(test)]
mod tests;

pub(crate) use html::html;
pub(crate) use junit::junit;
pub(crate) use samples::{Counts, Point};
pub(crate) use tally::{Headcount, Tally};

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use wego_content::printable;

use self::checks::Check;
use self::run::Run;
use self::samples::Samples;
use crate::capacity::Capacity;
use crate::swarm::Thresholds;

const MAX_LISTED_FAILURES: usize = 20;

/// What a swarm saw. Rounds and battles count once, however many bots were in them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The bots that were wanted at the peak.
    pub players: u32,
    /// The most that had got in and not left: logged in or, for travellers, come to a location.
    /// `None` if that was not measured.
    #[serde(default)]
    pub peak_players: Option<u32>,
    /// How long the run took.
    pub seconds: u64,
    /// Rounds that were played.
    pub rounds: u64,
    /// Battles that a bot saw to their end.
    pub battles_finished: u64,
    /// Those of them that were no draw.
    pub battles_won: u64,
    /// Finished battles, by why they ended.
    pub endings: BTreeMap<String, u64>,
    /// Plans that the server acknowledged.
    pub plans: u64,
    /// Plans that were sent and not played. Each is an error too.
    pub lost_plans: u64,
    /// Cheaters' plans that were refused for the right reason.
    pub illegal_plans_refused: u64,
    /// Logins after a bot's first, apart from those that follow a redirect.
    pub reconnects: u64,
    /// Times that a bot was sent on to another server, or asked to wait for one.
    pub redirects: u64,
    /// Requests that were refused as too fast. Bots make them again.
    #[serde(default)]
    pub too_fast: u64,
    /// The longest that a bot waited for what the server owed it: a login, an answer, a result, news
    /// of its soldier, or its place after an outage. Timers, queues and opponents do not count.
    pub longest_gap_ms: u64,
    /// Whose gap that was, and when in the run it began.
    #[serde(default)]
    pub longest_gap_at: Option<String>,
    /// Gaps of a second or more.
    #[serde(default)]
    pub gaps: u64,
    /// Those of them that had not ended when their bots left.
    #[serde(default)]
    pub unfinished_gaps: u64,
    /// In the world: times that a bot came to a location.
    pub arrivals: u64,
    /// In the world: items that bots took.
    pub loots: u64,
    /// In the world: times that a bot opened a container. Several can open one together.
    #[serde(default)]
    pub container_openings: u64,
    /// In the world: times that a bot died.
    pub deaths: u64,
    /// Those of the plans that correspondents made.
    #[serde(default)]
    pub turns_by_mail: u64,
    /// Rounds that spectators were shown, each counted for every one of them.
    #[serde(default)]
    pub rounds_watched: u64,
    /// Unexpected refusals, lost plans and other failures.
    pub errors: u64,
    /// Results that disagreed with what a bot knew.
    pub desyncs: u64,
    /// Through a gateway: times that a bot held the state which it had built from changes against the whole.
    #[serde(default)]
    pub states_checked: u64,
    /// The versions of the simulation that servers ran, other than the bots' own. In their battles,
    /// events that do not account for a right view are not desyncs.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub other_sim_versions: BTreeSet<u32>,
    /// Every version of the simulation that servers ran.
    #[serde(default)]
    pub server_sim_versions: BTreeSet<u32>,
    /// From the end of planning on the server to the result reaching a bot.
    pub result_latency_ms: Latency,
    /// From when a bot meant to send its plan to its acknowledgement. Through a gateway: from each
    /// command that changes the plan to its reply.
    pub plan_latency_ms: Latency,
    /// How late the swarm let its bots act. Of merged swarms, the worst.
    pub swarm_lag_ms: Latency,
    /// Whether the swarm's own lag explains much of the latencies.
    pub swarm_was_bottleneck: bool,
    /// The size of the median message that told of a round.
    pub median_result_bytes: u64,
    /// The size of the median message that carried a plan.
    pub median_plan_bytes: u64,
    /// Whether a signal cut the run short.
    pub interrupted: bool,
    /// The first few errors and desyncs.
    pub failures: Vec<String>,
    /// The keys of the figures that were not measured, or only in part. Their values say nothing.
    #[serde(default)]
    pub not_measured: Vec<String>,
    #[serde(default)]
    pub(crate) runs: Vec<Run>,
    pub(crate) checks: Vec<Check>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) capacity: Option<Capacity>,
    pub(crate) thresholds: Thresholds,
    pub(crate) samples: Samples,
}

/// A summary of times, in milliseconds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Latency {
    /// The median.
    pub p50: u64,
    /// The 99th percentile.
    pub p99: u64,
    /// The longest.
    pub max: u64,
    /// If false there were no times, and the other fields are 0.
    #[serde(default = "measured_by_default")]
    pub measured: bool,
}

/// Earlier versions did not say, and their figures are taken at their word.
fn measured_by_default() -> bool {
    true
}

impl Report {
    /// Whether every threshold held.
    pub fn passed(&self) -> bool {
        self.checks.iter().all(|check| check.passed)
    }

    pub(crate) fn unmet(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| !check.passed)
    }

    /// Works out all that follows from the samples, and holds it against the thresholds.
    pub(crate) fn judged(mut self) -> Self {
        let samples = &self.samples;
        self.rounds = samples.battles.values().map(|seen| u64::from(seen.rounds)).sum();
        self.battles_won = samples.battles.values().filter(|seen| seen.won).count() as u64;
        self.endings.clear();
        for ending in samples.battles.values().filter_map(|seen| seen.ending) {
            *self.endings.entry(ending.label().to_owned()).or_default() += 1;
        }
        self.battles_finished = self.endings.values().sum();
        (self.result_latency_ms, self.plan_latency_ms) =
            (samples.result_ms.summary(), samples.plan_ms.summary());
        (self.median_result_bytes, self.median_plan_bytes) =
            (samples.result_bytes.summary().p50, samples.plan_bytes.summary().p50);

        let peak = samples.timeline.points.values().map(|point| point.admitted).max();
        self.peak_players = peak.filter(|_| !self.has_earlier_version());
        self.not_measured = self.keys_not_measured();
        self.checks = checks::of(&self);
        self
    }

    fn keys_not_measured(&self) -> Vec<String> {
        let (samples, earlier) = (&self.samples, self.has_earlier_version());
        let keys = [
            ("peak_players", self.peak_players.is_none()),
            ("result_latency_ms", !self.result_latency_ms.measured),
            ("plan_latency_ms", !self.plan_latency_ms.measured),
            ("swarm_lag_ms", !self.swarm_lag_ms.measured),
            ("median_result_bytes", samples.result_bytes.is_empty()),
            ("median_plan_bytes", samples.plan_bytes.is_empty()),
            ("desyncs", !self.has_checked_views()),
            ("longest_gap_ms", !self.has_measured_gaps()),
            ("gaps", !self.has_measured_gaps()),
            ("unfinished_gaps", !self.has_measured_gaps()),
            ("container_openings", earlier),
            ("too_fast", earlier),
            ("capacity.players", self.capacity.as_ref().is_some_and(|found| found.players == 0)),
        ];
        keys.into_iter().filter(|(_, lacking)| *lacking).map(|(key, _)| key.to_owned()).collect()
    }

    /// Whether a version of `wego-bots` that recorded less made any part of it.
    fn has_earlier_version(&self) -> bool {
        self.runs.len() < self.samples.runs.len()
    }

    fn has_measured_gaps(&self) -> bool {
        self.longest_gap_at.is_some() && !self.has_earlier_version()
    }

    fn has_checked_views(&self) -> bool {
        self.result_latency_ms.measured
            || self.arrivals > 0
            || self.rounds_watched > 0
            || self.turns_by_mail > 0
            || self.states_checked > 0
            || self.desyncs > 0
    }

    /// The report of both as one swarm. The thresholds hold for the whole.
    pub(crate) fn merge(mut self, other: Self) -> anyhow::Result<Self> {
        anyhow::ensure!(
            other.samples.runs.iter().all(|run| !self.samples.runs.contains(run)),
            "this run is among them already"
        );
        self.thresholds = (self.thresholds.merge(&other.thresholds))
            .context("its thresholds differ from those of the others")?;
        macro_rules! add {
            ($($count:ident),*) => {$(self.$count = self.$count.saturating_add(other.$count);)*};
        }
        add!(
            players,
            plans,
            lost_plans,
            illegal_plans_refused,
            reconnects,
            redirects,
            too_fast,
            gaps,
            unfinished_gaps,
            arrivals,
            loots,
            container_openings,
            turns_by_mail,
            rounds_watched,
            deaths,
            states_checked,
            errors,
            desyncs
        );
        self.swarm_lag_ms = self.swarm_lag_ms.worst(other.swarm_lag_ms);
        self.swarm_was_bottleneck |= other.swarm_was_bottleneck;
        (self.longest_gap_ms, self.longest_gap_at) = (self.longest_gap_ms, self.longest_gap_at)
            .max((other.longest_gap_ms, other.longest_gap_at));
        self.runs.extend(other.runs);
        self.server_sim_versions.extend(other.server_sim_versions);
        self.other_sim_versions.extend(other.other_sim_versions);
        self.interrupted |= other.interrupted;
        (self.seconds, self.capacity) = (self.seconds.max(other.seconds), None);
        self.failures.extend(other.failures);
        self.failures.truncate(MAX_LISTED_FAILURES);
        self.samples.merge(other.samples);
        Ok(self.judged())
    }

    fn verdict(&self) -> &'static str {
        if self.passed() { "PASS" } else { "FAIL" }
    }
}

impl Latency {
    fn worst(self, other: Self) -> Self {
        Self {
            p50: self.p50.max(other.p50),
            p99: self.p99.max(other.p99),
            max: self.max.max(other.max),
            measured: self.measured || other.measured,
        }
    }
}

impl fmt::Display for Latency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.measured {
            true => write!(f, "p50 {} ms, p99 {} ms, max {} ms", self.p50, self.p99, self.max),
            false => f.write_str("not measured"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        summary::lines(self).iter().try_for_each(|line| writeln!(f, "{}", printable(line)))?;
        self.failures.iter().try_for_each(|failure| writeln!(f, "  {}", printable(failure)))?;
        self.unmet()
            .try_for_each(|check| writeln!(f, "not met: {}", printable(&check.to_string())))?;
        writeln!(f, "{}: {} errors, {} desyncs", self.verdict(), self.errors, self.desyncs)
    }
}

/// For HTML and XML, in text and in attributes.
fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
