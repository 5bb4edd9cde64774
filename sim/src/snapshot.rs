//! A battle between two rounds, as it is stored.

use serde::{Deserialize, Serialize};
use wego_protocol::{Outcome, Presence, Seat, Team, View};

use crate::field::Side;
use crate::systems::ending::Quiet;
use crate::{Battle, Container, Setup, Soldier};

/// With the setup that the battle began from, it is all of the battle's state.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    pub soldiers: Vec<Soldier>,
    pub containers: Vec<Container>,
    pub memories: Vec<(Team, View)>,
    round: u32,
    quiet: Quiet,
    resigned: Vec<Seat>,
    outcome: Option<Outcome>,
}

impl Snapshot {
    /// A setup that starts from here, with the rules, map, seed and locale of `base`.
    pub fn into_setup(self, base: &Setup) -> Setup {
        let Self { soldiers, containers, memories, .. } = self;
        Setup {
            soldiers,
            containers,
            memories,
            locale: base.locale,
            ..Setup::new(base.rules.clone(), base.map.clone(), base.seed)
        }
    }
}

impl Battle {
    /// Taken while travelling, it has each soldier in the cell where he counts, and doing nothing.
    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot {
            soldiers: self.soldiers(),
            containers: self.field.piles.clone(),
            memories: self.field.sides.iter().map(|side| (side.team, side.memory())).collect(),
            round: self.round,
            quiet: self.quiet,
            resigned: self.resigned.clone(),
            outcome: self.outcome,
        }
    }

    /// Plays nothing again, so a change to the simulation cannot undo a result.
    pub fn restore(began_from: &Setup, snapshot: Snapshot) -> Self {
        let (round, quiet, resigned, outcome) =
            (snapshot.round, snapshot.quiet, snapshot.resigned.clone(), snapshot.outcome);
        Self { round, quiet, resigned, outcome, ..Self::start(&snapshot.into_setup(began_from)) }
    }
}

impl Side {
    /// The part of its view that looking around would not give back.
    fn memory(&self) -> View {
        let mut memory = View::default();
        let known = self.view.soldiers.iter().zip(&self.view.profiles);
        let gone = known.filter(|(seen, _)| seen.presence != Presence::InSight);
        (memory.soldiers, memory.profiles) =
            gone.map(|(seen, profile)| (*seen, profile.clone())).unzip();
        (memory.piles, memory.obstacles) = (self.view.piles.clone(), self.view.obstacles.clone());
        memory
    }

    pub(crate) fn recall(&mut self, memory: &View) {
        memory.obstacles.iter().for_each(|(cell, ground)| self.terrain.set(*cell, *ground));
        (self.view, self.piles) = (memory.clone(), memory.piles.clone());
    }
}
