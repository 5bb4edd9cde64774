//! Killing enemies.

use serde::Deserialize;
use wego_protocol::{Ending, Goal, Task, Team};

use super::{at_least_one, one, until};
use crate::{Fact, Happening, Mistake, Objective, Situation, Soldier, Tally, Verdict};

/// Each enemy who dies earns points, whoever killed him.
#[derive(Deserialize)]
pub(super) struct Eliminate {
    /// Only this team's soldiers count.
    enemy: Option<Team>,
    #[serde(default = "one")]
    points: u32,
    /// Without it, all of them must die.
    to_win: Option<u32>,
}

impl Eliminate {
    fn counts(&self, now: &Situation<'_>, soldier: &Soldier) -> bool {
        soldier.team != now.team() && self.enemy.is_none_or(|enemy| enemy == soldier.team)
    }
}

impl Objective for Eliminate {
    fn check(&self, start: &Situation<'_>) -> Result<(), Mistake> {
        if !start.soldiers().iter().any(|soldier| self.counts(start, soldier)) {
            return Err(Mistake::new("enemy", "there is no such other team"));
        }
        at_least_one("to_win", self.to_win.unwrap_or(1))
    }

    fn describe(&self, _: &Situation<'_>, _: &Tally) -> Goal {
        let whom = self.enemy.map_or("the enemy".into(), |team| format!("team {team}"));
        let mut goal = Goal::new(Task::FIGHT, format!("Eliminate {whom}{}", until(self.to_win)));
        goal.to_win = self.to_win;
        goal
    }

    fn judge(&self, now: &Situation<'_>, facts: &[Fact], tally: &mut Tally) -> Verdict {
        let deaths = facts.iter().filter(|fact| fact.what == Happening::Died);
        let dead = deaths.filter_map(|fact| now.soldier(fact.soldier?));
        tally.score(
            self.points.saturating_mul(dead.filter(|his| self.counts(now, his)).count() as u32),
        );
        let is_done = match self.to_win {
            Some(least) => tally.points() >= least,
            None => now.soldiers().iter().all(|his| his.health == 0 || !self.counts(now, his)),
        };
        Verdict::achieved_if(is_done, Ending::ELIMINATED)
    }

    fn allows_a_quiet_end(&self) -> bool {
        true
    }
}
