//! Plays a squad from one side's view alone. Computer squads and bots both use it.

mod fight;
mod roam;
mod search;
mod turn;

use std::sync::Arc;

use wego_protocol::{Millis, PileId, Plan, SoldierId};

use self::search::Scouting;
use self::turn::Turn;
use crate::dice::{Dice, Purpose};
use crate::{Knowledge, Planner, Seed};

/// A commander for one battle. The same seed and knowledge give the same plans.
#[derive(Clone, Debug)]
pub struct Tactics {
    seed: Seed,
    round: u32,
    scouting: Scouting,
    /// Corpses and containers that it has been to.
    searched: Vec<PileId>,
}

impl Tactics {
    pub fn new(seed: Seed) -> Self {
        Self { seed, round: 0, scouting: Scouting::default(), searched: Vec::new() }
    }

    /// Call once a round: it keeps track of where it has searched.
    pub fn plan(&mut self, knowledge: Arc<Knowledge>) -> Plan {
        self.round += 1;
        let dice = Dice { seed: self.seed, round: self.round };
        let mut rolls = dice.rolls(Purpose::Tactics, SoldierId(0), Millis(0), 0);
        self.scouting.update(&knowledge, self.round, &mut rolls);
        let mut planner = Planner::new(knowledge.clone());
        let mut claimed: Vec<_> = knowledge.in_sight().map(|seen| seen.pose.cell).collect();
        for soldier in knowledge.squad() {
            let Some(mut turn) = Turn::new(&knowledge, &mut planner, soldier.id, &mut claimed)
            else {
                continue;
            };
            turn.tend(soldier.health);
            if knowledge.enemies().next().is_some() {
                turn.fight(&mut rolls);
            } else if let Some(goal) = self.scouting.goal() {
                turn.top_up();
                if !turn.advance(goal, &mut rolls) {
                    self.scouting.give_up(self.round);
                }
            }
            turn.watch();
        }
        planner.plan()
    }
}
