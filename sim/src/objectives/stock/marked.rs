//! Objectives about one soldier, who is known by his name: escorting him, and killing him.

use serde::Deserialize;
use wego_protocol::{Ending, Goal, Task};

use super::areas;
use crate::{Fact, Mistake, Objective, Situation, Soldier, Tally, Verdict};

/// The team loses if he dies, and wins if a round ends with him in the zone.
#[derive(Deserialize)]
pub(super) struct Escort {
    soldier: String,
    zone: Option<String>,
}

impl Objective for Escort {
    fn check(&self, start: &Situation<'_>) -> Result<(), Mistake> {
        self.zone.iter().try_for_each(|name| start.zone("zone", name).map(drop))?;
        find(start, &self.soldier, true).map(drop)
    }

    fn describe(&self, now: &Situation<'_>, _: &Tally) -> Goal {
        let text = match &self.zone {
            Some(zone) => format!("Bring {} to {zone} alive", self.soldier),
            None => format!("Keep {} alive", self.soldier),
        };
        let mut goal = Goal::new(Task::ESCORT, text);
        goal.soldier = find(now, &self.soldier, true).ok().map(|his| his.id);
        goal.areas = areas(now, &self.zone);
        goal
    }

    fn judge(&self, now: &Situation<'_>, _: &[Fact], _: &mut Tally) -> Verdict {
        let Some(his) = find(now, &self.soldier, true).ok().filter(|his| his.health > 0) else {
            return Verdict::Failed(Ending::TARGET_KILLED);
        };
        let zone = self.zone.as_ref().and_then(|name| now.map().zone(name));
        Verdict::achieved_if(
            zone.is_some_and(|zone| zone.cells.contains(&his.pose.cell)),
            Ending::ESCORTED,
        )
    }
}

/// The team wins when this enemy dies, whoever killed him.
#[derive(Deserialize)]
pub(super) struct Kill {
    soldier: String,
    /// The zone in which players are told to look for him.
    near: Option<String>,
}

impl Objective for Kill {
    fn check(&self, start: &Situation<'_>) -> Result<(), Mistake> {
        self.near.iter().try_for_each(|name| start.zone("near", name).map(drop))?;
        find(start, &self.soldier, false).map(drop)
    }

    fn describe(&self, now: &Situation<'_>, _: &Tally) -> Goal {
        let mut goal = Goal::new(Task::KILL, format!("Kill {}", self.soldier));
        goal.soldier = find(now, &self.soldier, false).ok().map(|his| his.id);
        goal.source = areas(now, &self.near).pop();
        goal
    }

    fn judge(&self, now: &Situation<'_>, _: &[Fact], _: &mut Tally) -> Verdict {
        let is_dead = find(now, &self.soldier, false).is_ok_and(|his| his.health == 0);
        Verdict::achieved_if(is_dead, Ending::TARGET_KILLED)
    }
}

/// The one soldier with this name, among the team's own or else among its enemies.
fn find<'a>(now: &Situation<'a>, name: &str, own: bool) -> Result<&'a Soldier, Mistake> {
    let is_meant = |his: &&Soldier| {
        (his.team == now.team()) == own && his.name.to_lowercase() == name.trim().to_lowercase()
    };
    let whose = if own { "this side" } else { "its enemies" };
    match now.soldiers().iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [soldier] => Ok(soldier),
        ref all => Err(Mistake::new(
            "soldier",
            format!("one soldier of {whose} must be called {name:?}, and {} are", all.len()),
        )),
    }
}
