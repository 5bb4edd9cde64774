//! What comes of playing a round, or a stretch of travel.

use wego_protocol::{Outcome, Story, Team, View, ViewUpdate};

use crate::log::Log;
use crate::{Fact, Soldier};

/// A round that has been played, or what came of one call of [`Battle::pass`](crate::Battle::pass).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    /// Counted from 1. A deployment is round 0.
    pub number: u32,
    /// The truth, for replays. No client may see it while the battle runs.
    pub facts: Vec<Fact>,
    /// Sorted by team.
    pub dispatches: Vec<Dispatch>,
    /// In a location: those who have died or left, with what they keep.
    pub departed: Vec<Soldier>,
    /// How the battle ended, once it has.
    pub outcome: Option<Outcome>,
    durable_order_done: bool,
}

/// All that one team is told of a round.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    /// Whose players it is for.
    pub team: Team,
    /// The events that they perceived.
    pub story: Story,
    /// What turns their last view into the new one.
    pub update: ViewUpdate,
    /// In a location, for a side whose last soldier has just died or left: its view from before
    /// the story. The side is gone by now, so nothing else has it.
    pub last_view: Option<Box<View>>,
}

impl Round {
    /// Empties the log.
    pub(crate) fn new(
        number: u32,
        log: &mut Log,
        dispatches: Vec<Dispatch>,
        departed: Vec<Soldier>,
        outcome: Option<Outcome>,
    ) -> Self {
        let (facts, durable_order_done) = log.take();
        Self { number, facts, dispatches, departed, outcome, durable_order_done }
    }

    /// While travelling: whether the location must be committed before anybody is told of this.
    ///
    /// It must if a [durable fact](crate::Happening::is_durable) was recorded, or if an order took
    /// effect that does not exempt itself. Arrivals and other [`Changes`](crate::Changes) are the
    /// caller's to judge.
    pub fn must_commit(&self) -> bool {
        self.durable_order_done || self.facts.iter().any(|fact| fact.what.is_durable())
    }
}
