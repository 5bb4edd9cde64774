//! The search for the most players that keep the thresholds.

use serde::{Deserialize, Serialize};

use crate::Report;

/// The search ends when the answer is known to one part in this many.
const PRECISION: u32 = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Capacity {
    /// 0 if no run passed.
    pub(crate) players: u32,
    pub(crate) limited_by: Limit,
    /// Each run's players, and whether it passed.
    pub(crate) trials: Vec<(u32, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Limit {
    Server,
    /// The server may hold more.
    Swarm,
    /// It reached `most`, or was interrupted.
    Search,
}

/// Doubles from `first` until a run fails, then halves the gap. Returns the report of the largest
/// run that passed, or else of the last.
pub(crate) fn search<E>(
    first: u32,
    most: u32,
    mut trial: impl FnMut(u32) -> Result<Report, E>,
) -> Result<Report, E> {
    let (mut players, mut best, mut failed) = (first.min(most), None, None);
    let mut found = Capacity { players: 0, limited_by: Limit::Search, trials: Vec::new() };
    loop {
        let report = trial(players)?;
        if !report.interrupted {
            found.trials.push((players, report.passed()));
            if report.passed() {
                (found.players, best) = (players, Some(report.clone()));
            } else {
                let limit = if report.swarm_was_bottleneck { Limit::Swarm } else { Limit::Server };
                (failed, found.limited_by) = (Some(players), limit);
            }
        }
        let held = found.players;
        players = match failed {
            Some(failed) if failed - held > (held / PRECISION).max(2) && !report.interrupted => {
                held.midpoint(failed)
            }
            None if held < most && !report.interrupted => (held * 2).min(most),
            _ => {
                found.limited_by =
                    if report.interrupted { Limit::Search } else { found.limited_by };
                return Ok(Report { capacity: Some(found), ..best.unwrap_or(report) });
            }
        };
    }
}

impl std::fmt::Display for Capacity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let players = self.players;
        match self.limited_by {
            Limit::Server => write!(f, "capacity: {players} players"),
            Limit::Swarm => write!(
                f,
                "capacity: at least {players} players; past that the swarm itself was the bottleneck"
            ),
            Limit::Search => {
                write!(f, "capacity: at least {players} players; the search went no further")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(first: u32, holds: u32, swarm_was_bottleneck: bool) -> (u32, Limit) {
        let trial = |players| {
            let report =
                Report { players, errors: u64::from(players > holds), ..Report::default() };
            Ok::<_, ()>(Report { swarm_was_bottleneck, ..report.judged() })
        };
        let found = search(first, 5000, trial).unwrap().capacity.unwrap();
        (found.players, found.limited_by)
    }

    #[test]
    fn it_ends_just_under_the_true_capacity_from_above_or_below() {
        for (first, holds) in [(10, 777), (4000, 777), (1, 3), (100, 4999)] {
            let (found, limit) = find(first, holds, false);
            assert!(
                found <= holds && holds - found <= (holds / 20).max(1) && limit == Limit::Server,
                "{found} for {holds}"
            );
        }
        assert_eq!(
            [find(8, 0, false), find(8, 9999, false)],
            [(0, Limit::Server), (5000, Limit::Search)]
        );
        assert_eq!(find(64, 64, true), (64, Limit::Swarm));
    }
}
