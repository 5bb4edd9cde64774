//! A hill that moves from zone to zone. Nobody knows where it will go next.

use std::num::NonZero;

use serde::Deserialize;
use wego_protocol::{Area, Ending, Goal, Task};
use wego_sim::{Fact, Mistake, Objective, Situation, Tally, Verdict};

/// Its fields are the keys of its table in a mode.
#[derive(Deserialize)]
pub struct RovingHill {
    zones: Vec<String>,
    /// How many rounds it stays.
    stays: NonZero<u32>,
    to_win: u32,
}

impl RovingHill {
    /// The dice are keyed, so both teams get the same zone, and so does a replay.
    fn zone<'a>(&self, now: &Situation<'a>, round: u32) -> Option<&'a Area> {
        let stay = round.saturating_sub(1) / self.stays;
        now.map().zone(&self.zones[now.roll(stay, 0, self.zones.len() as u32) as usize])
    }
}

impl Objective for RovingHill {
    fn check(&self, start: &Situation<'_>) -> Result<(), Mistake> {
        if self.zones.is_empty() {
            return Err(Mistake::new("zones", "name at least one zone"));
        }
        self.zones.iter().try_for_each(|name| start.zone("zones", name).map(drop))
    }

    fn describe(&self, now: &Situation<'_>, _: &Tally) -> Goal {
        let mut goal = Goal::new(Task::HOLD, "Have the most soldiers on the hill");
        goal.areas.extend(self.zone(now, now.round() + 1).cloned());
        goal.to_win = Some(self.to_win);
        goal
    }

    fn judge(&self, now: &Situation<'_>, _: &[Fact], tally: &mut Tally) -> Verdict {
        let there = self.zone(now, now.round()).into_iter().flat_map(|zone| now.living_in(zone));
        let lead: i32 = there.map(|his| if his.team == now.team() { 1 } else { -1 }).sum();
        tally.score((lead > 0).into());
        Verdict::achieved_if(tally.points() >= self.to_win, Ending::OBJECTIVE)
    }
}
