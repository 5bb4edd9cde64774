//! Carrying an item out.

use serde::Deserialize;
use wego_protocol::{Ending, Goal, Task};

use super::areas;
use crate::{Fact, Mistake, Objective, Situation, Soldier, Tally, Verdict};

/// One of the team must be in the zone with the item as a round ends.
#[derive(Deserialize)]
pub(super) struct Carry {
    item: String,
    zone: String,
    /// The zone in which players are told to look for it.
    from: Option<String>,
}

impl Objective for Carry {
    fn check(&self, start: &Situation<'_>) -> Result<(), Mistake> {
        start.zone("zone", &self.zone)?;
        self.from.iter().try_for_each(|name| start.zone("from", name).map(drop))?;
        let carried = start.soldiers().iter().flat_map(|his| &his.items).map(|(_, item)| item);
        let mut all = carried.chain(start.containers().iter().flat_map(|pile| &pile.items));
        let kind = start.rules().kind(&self.item);
        let why = || Mistake::new("item", format!("no soldier or container has a {:?}", self.item));
        all.any(|item| Some(item.kind) == kind).then_some(()).ok_or_else(why)
    }

    fn describe(&self, now: &Situation<'_>, _: &Tally) -> Goal {
        let item = now.rules().kind(&self.item);
        let title = item.and_then(|kind| now.rules().title(kind)).unwrap_or_default();
        let from = self.from.as_ref().map(|zone| format!(" from {zone}")).unwrap_or_default();
        let mut goal = Goal::new(Task::CARRY, format!("Carry the {title}{from} to {}", self.zone));
        (goal.areas, goal.item, goal.source) =
            (areas(now, [&self.zone]), item, areas(now, &self.from).pop());
        goal
    }

    fn judge(&self, now: &Situation<'_>, _: &[Fact], _: &mut Tally) -> Verdict {
        let kind = now.rules().kind(&self.item);
        let has_it = |his: &Soldier| {
            his.team == now.team() && his.items.iter().any(|(_, item)| Some(item.kind) == kind)
        };
        let is_out = now.map().zone(&self.zone).is_some_and(|zone| now.living_in(zone).any(has_it));
        Verdict::achieved_if(is_out, Ending::CARRIED_OUT)
    }
}
