//! Holding out.

use serde::Deserialize;
use wego_protocol::{Ending, Goal, Task};

use super::areas;
use crate::{Fact, Mistake, Objective, Situation, Tally, Verdict};

/// One of the team must be alive after so many rounds.
#[derive(Deserialize)]
pub(super) struct Survive {
    rounds: u32,
    /// Where it had best stay. It is only advice, for players and the computer.
    zone: Option<String>,
}

impl Objective for Survive {
    fn check(&self, start: &Situation<'_>) -> Result<(), Mistake> {
        self.zone.iter().try_for_each(|name| start.zone("zone", name).map(drop))?;
        let cap = start.rules().arena.round_cap;
        let why = || Mistake::new("rounds", format!("it must be from 1 to the round cap, {cap}"));
        (1..=cap).contains(&self.rounds).then_some(()).ok_or_else(why)
    }

    fn describe(&self, now: &Situation<'_>, _: &Tally) -> Goal {
        let mut goal =
            Goal::new(Task::SURVIVE, format!("Hold out until the end of round {}", self.rounds));
        (goal.areas, goal.last_round) = (areas(now, &self.zone), Some(self.rounds));
        goal
    }

    fn judge(&self, now: &Situation<'_>, _: &[Fact], _: &mut Tally) -> Verdict {
        let lives = now.soldiers().iter().any(|his| his.team == now.team() && his.health > 0);
        Verdict::achieved_if(lives && now.round() >= self.rounds, Ending::SURVIVED)
    }
}
