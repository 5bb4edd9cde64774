//! Holding zones for points.

use serde::Deserialize;
use wego_protocol::{Area, Ending, Goal, Task};

use super::{areas, at_least_one, one, until};
use crate::{Fact, Mistake, Objective, Situation, Tally, Verdict};

const MAX_ZONES: usize = 16;

/// A team holds a zone if, as a round ends, it has a soldier in it and no other team has.
#[derive(Deserialize)]
pub(super) struct Hold {
    zones: Vec<String>,
    /// For each zone and round.
    #[serde(default = "one")]
    points: u32,
    to_win: Option<u32>,
}

impl Objective for Hold {
    fn check(&self, start: &Situation<'_>) -> Result<(), Mistake> {
        if !(1..=MAX_ZONES).contains(&self.zones.len()) {
            return Err(Mistake::new("zones", format!("name 1 to {MAX_ZONES} zones")));
        }
        let mut named = Vec::new();
        for (index, name) in self.zones.iter().enumerate() {
            let key = format!("zones.{index}");
            let zone = &start.zone(&key, name)?.name;
            if named.contains(&zone) {
                return Err(Mistake::new(key, "this zone is named twice"));
            }
            named.push(zone);
        }
        at_least_one("points", self.points).and(at_least_one("to_win", self.to_win.unwrap_or(1)))
    }

    fn describe(&self, now: &Situation<'_>, _: &Tally) -> Goal {
        let mut goal =
            Goal::new(Task::HOLD, format!("Hold {}{}", self.zones.join(", "), until(self.to_win)));
        (goal.areas, goal.to_win) = (areas(now, &self.zones), self.to_win);
        goal
    }

    fn judge(&self, now: &Situation<'_>, _: &[Fact], tally: &mut Tally) -> Verdict {
        let is_held = |zone: &&Area| {
            let mut teams = now.living_in(zone).map(|soldier| soldier.team).peekable();
            teams.peek().is_some() && teams.all(|team| team == now.team())
        };
        let held = self.zones.iter().filter_map(|name| now.map().zone(name)).filter(is_held);
        tally.score(self.points.saturating_mul(held.count() as u32));
        Verdict::achieved_if(self.to_win.is_some_and(|least| tally.points() >= least), Ending::HELD)
    }
}
