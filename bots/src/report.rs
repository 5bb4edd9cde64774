//! What a swarm saw.

use std::collections::BTreeMap;
use std::fmt;

use hdrhistogram::Histogram;
use serde::Serialize;
use wego_client::protocol::{BattleId, Outcome};

const MAX_LISTED_FAILURES: usize = 20;

/// Rounds and battles count once, however many bots were in them.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub players: u32,
    pub rounds: u64,
    pub battles_finished: u64,
    pub battles_won: u64,
    /// Finished battles, by why they ended.
    pub endings: BTreeMap<&'static str, u64>,
    /// Plans that the server acknowledged.
    pub plans: u64,
    /// Plans that were sent and not played. Each is an error too.
    pub lost_plans: u64,
    pub reconnects: u64,
    /// These three are of the world: comings to a location, items taken, and bots' deaths.
    pub arrivals: u64,
    pub loots: u64,
    pub deaths: u64,
    pub errors: u64,
    pub desyncs: u64,
    /// From the end of planning on the server to the result reaching a bot.
    pub result_latency_ms: Latency,
    /// The first few errors and desyncs.
    pub failures: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Latency {
    pub p50: u64,
    pub p99: u64,
    pub max: u64,
}

impl Report {
    pub fn passed(&self) -> bool {
        self.errors == 0 && self.desyncs == 0
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            players,
            rounds,
            battles_finished,
            battles_won,
            plans,
            lost_plans,
            reconnects,
            ..
        } = self;
        let Latency { p50, p99, max } = self.result_latency_ms;
        writeln!(
            f,
            "{players} players finished {battles_finished} battles ({battles_won} won) in {rounds} rounds"
        )?;
        writeln!(f, "{plans} plans acknowledged, {lost_plans} lost; {reconnects} reconnects")?;
        if self.arrivals > 0 {
            writeln!(
                f,
                "{} arrivals, {} items looted, {} deaths",
                self.arrivals, self.loots, self.deaths
            )?;
        }
        writeln!(f, "lock to result: p50 {p50} ms, p99 {p99} ms, max {max} ms")?;
        self.failures.iter().try_for_each(|failure| writeln!(f, "  {failure}"))?;
        let verdict = if self.passed() { "PASS" } else { "FAIL" };
        writeln!(f, "{verdict}: {} errors, {} desyncs", self.errors, self.desyncs)
    }
}

/// A report in the making.
pub(crate) struct Tally {
    pub(crate) report: Report,
    /// For each battle: the last round counted, and whether its end has been.
    battles: BTreeMap<BattleId, (u32, bool)>,
    latency: Histogram<u64>,
}

impl Tally {
    pub(crate) fn new(players: u32) -> Self {
        let latency = Histogram::new(3).expect("three significant digits are allowed");
        Self { report: Report { players, ..Report::default() }, battles: BTreeMap::new(), latency }
    }

    pub(crate) fn error(&mut self, what: String) {
        self.report.errors += 1;
        self.list(what);
    }

    pub(crate) fn desync(&mut self, what: String) {
        self.report.desyncs += 1;
        self.list(what);
    }

    /// Counts the battle's rounds up to this one.
    pub(crate) fn round(&mut self, battle: BattleId, round: u32) {
        let (counted, _) = self.battles.entry(battle).or_default();
        self.report.rounds += u64::from(round.saturating_sub(*counted));
        *counted = round.max(*counted);
    }

    pub(crate) fn latency(&mut self, ms: u64) {
        // It grows to hold any value.
        self.latency.record(ms).ok();
    }

    pub(crate) fn ended(&mut self, battle: BattleId, outcome: Outcome) {
        if !std::mem::replace(&mut self.battles.entry(battle).or_default().1, true) {
            self.report.battles_finished += 1;
            self.report.battles_won += u64::from(outcome.winner.is_some());
            *self.report.endings.entry(outcome.ending.label()).or_default() += 1;
        }
    }

    pub(crate) fn finish(mut self, world: bool) -> Report {
        if self.report.battles_finished == 0 && !world {
            self.error("no battle was finished".into());
        }
        let [p50, p99] = [0.5, 0.99].map(|quantile| self.latency.value_at_quantile(quantile));
        Report { result_latency_ms: Latency { p50, p99, max: self.latency.max() }, ..self.report }
    }

    fn list(&mut self, what: String) {
        if self.report.failures.len() < MAX_LISTED_FAILURES {
            self.report.failures.push(what);
        }
    }
}
