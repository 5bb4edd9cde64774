//! How one objective stands.

use std::collections::BTreeMap;

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};
use wego_protocol::Ending;

/// What an objective makes of a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing is decided.
    #[default]
    Open,
    /// Its team wins, and the battle ends for this reason.
    Achieved(Ending),
    /// Its team can no longer win. If that leaves one team, the battle ends for this reason.
    Failed(Ending),
}

impl Verdict {
    /// `Achieved` if something holds, and else `Open`.
    pub fn achieved_if(holds: bool, ending: Ending) -> Self {
        if holds { Self::Achieved(ending) } else { Self::Open }
    }
}

/// All that an objective keeps from round to round.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Tally {
    points: u32,
    notes: BTreeMap<String, i64>,
    verdict: Verdict,
}

impl Tally {
    /// What the objective has earned. A team's score is the sum over its objectives.
    pub fn points(&self) -> u32 {
        self.points
    }

    /// Adds to its points.
    pub fn score(&mut self, points: u32) {
        self.points = self.points.saturating_add(points);
    }

    /// A number that was [noted](Self::note), or 0.
    pub fn noted(&self, name: &str) -> i64 {
        self.notes.get(name).copied().unwrap_or(0)
    }

    /// Keeps a number for later rounds. Players are not told of it.
    pub fn note(&mut self, name: &str, value: i64) {
        self.notes.insert(name.to_owned(), value);
    }

    pub(super) fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub(super) fn set_verdict(&mut self, verdict: Verdict) {
        self.verdict = verdict;
    }
}
