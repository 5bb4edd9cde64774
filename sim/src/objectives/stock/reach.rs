//! Getting into a zone.

use serde::Deserialize;
use wego_protocol::{Ending, Goal, Task};

use super::{areas, one};
use crate::{Fact, Mistake, Objective, Situation, Tally, Verdict};

/// So many of the team must be in the zone as a round ends, or all who are left of it.
#[derive(Deserialize)]
pub(super) struct Reach {
    zone: String,
    #[serde(default = "one")]
    soldiers: u32,
}

impl Objective for Reach {
    fn check(&self, start: &Situation<'_>) -> Result<(), Mistake> {
        let room = start.zone("zone", &self.zone)?.cells.len();
        let fits = (1..=room).contains(&(self.soldiers as usize));
        fits.then_some(())
            .ok_or_else(|| Mistake::new("soldiers", format!("the zone holds 1 to {room}")))
    }

    fn describe(&self, now: &Situation<'_>, _: &Tally) -> Goal {
        let who = if self.soldiers == 1 {
            "a soldier".into()
        } else {
            format!("{} soldiers", self.soldiers)
        };
        let mut goal = Goal::new(Task::REACH, format!("Get {who} to {}", self.zone));
        goal.areas = areas(now, [&self.zone]);
        goal
    }

    fn judge(&self, now: &Situation<'_>, _: &[Fact], _: &mut Tally) -> Verdict {
        let inside = now.map().zone(&self.zone).into_iter().flat_map(|zone| now.living_in(zone));
        let there = inside.filter(|his| his.team == now.team()).count();
        let left = now.soldiers().iter().filter(|his| his.team == now.team() && his.health > 0);
        let needed = left.count().clamp(1, self.soldiers.max(1) as usize);
        Verdict::achieved_if(there >= needed, Ending::REACHED)
    }
}
