//! From a side's goals to an errand for each soldier.

use wego_protocol::{Area, Cell, Goal, Ground, SeenSoldier, Task};

use super::bearings::Bearings;
use super::fetching::{Fetch, Fetching};
use crate::Knowledge;

/// Of a larger area, only this many cells are looked at for one soldier.
const MAX_PLACES: usize = 256;

/// What one soldier is to do for his side's goals.
#[derive(Clone, Copy)]
pub(super) struct Errand<'a> {
    pub(super) goal: Cell,
    pub(super) duty: Duty<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Duty<'a> {
    /// He goes there, and after any enemy whom he meets.
    Search,
    /// He goes there and stays, within the area if there is one.
    Guard(Option<&'a Area>),
    /// He gets there whatever he meets.
    Rush,
    /// He keeps out of the fight.
    Hide,
    Fetch(Fetch),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Mission {
    fetching: Fetching,
    /// Whether the squad has been where it was told to look for an enemy.
    has_searched: bool,
}

impl Mission {
    /// One for each of the squad. With `None` he hunts for enemies. `whim` varies the places.
    pub(super) fn errands<'a>(
        &mut self,
        knowledge: &'a Knowledge,
        bearings: Bearings,
        whim: u64,
    ) -> Vec<Option<Errand<'a>>> {
        let (view, goals) = (knowledge.view(), &knowledge.view().goals);
        let own = |task: Task| {
            goals.iter().find(|goal| goal.team == knowledge.team() && goal.task == task)
        };
        let placed = |task: Task| own(task).filter(|goal| !goal.areas.is_empty());
        let carry =
            placed(Task::CARRY).map(|goal| (goal, self.fetching.review(knowledge, goal, bearings)));
        let lair = own(Task::KILL).and_then(|goal| goal.source.as_ref()).filter(|area| {
            self.has_searched |= knowledge.squad().any(|his| area.cells.contains(&his.pose.cell));
            !self.has_searched
        });
        let allies = view.comrades.iter().filter(|it| knowledge.squad().all(|own| own.id != it.id));
        let taken = allies.filter_map(|ally| Some(view.soldier(ally.id)?.pose.cell)).collect();
        let mut places = Places { knowledge, bearings, whim, taken };
        let errand = |his: &SeenSoldier| {
            let escort = own(Task::ESCORT);
            if let Some(goal) = escort.filter(|goal| goal.soldier == Some(his.id)) {
                return match (goal.areas.first(), placed(Task::SURVIVE)) {
                    (Some(area), _) => places
                        .nearest_in(area, his, Duty::Search)
                        .map(|errand| escorted(knowledge, (his, area), errand)),
                    (None, Some(refuge)) => places.post_in(&refuge.areas[0], his, Duty::Hide),
                    (None, None) => Some(Errand { goal: his.pose.cell, duty: Duty::Hide }),
                };
            }
            if let Some((goal, lead)) = carry {
                return lead.errand(his, goal, &mut places);
            }
            let area = match (placed(Task::REACH), placed(Task::ESCORT), placed(Task::HOLD)) {
                (Some(goal), ..) => return places.nearest_in(&goal.areas[0], his, Duty::Rush),
                (_, Some(goal), _) => return places.nearest_in(&goal.areas[0], his, Duty::Search),
                (.., Some(goal)) => zone_of(knowledge, goal, his, bearings),
                _ if own(Task::KILL).is_some() || own(Task::FIGHT).is_some() => {
                    return lair.and_then(|area| places.nearest_in(area, his, Duty::Search));
                }
                _ => placed(Task::SURVIVE)
                    .map(|goal| &goal.areas[0])
                    .or_else(|| threatened(knowledge)),
            };
            match area {
                Some(area) => places.post_in(area, his, Duty::Guard(Some(area))),
                None => own(Task::SURVIVE)
                    .map(|_| Errand { goal: his.pose.cell, duty: Duty::Guard(None) }),
            }
        };
        knowledge.squad().map(errand).collect()
    }
}

/// The place that an enemy's goal will bring him to.
pub(super) fn threatened(knowledge: &Knowledge) -> Option<&Area> {
    let mut theirs = knowledge.view().goals.iter().filter(|goal| goal.team != knowledge.team());
    theirs.find_map(|goal| goal.areas.first().filter(|_| goal.task != Task::SURVIVE))
}

/// A side takes the nearest zones, just enough of them to outscore the enemy.
fn zone_of<'a>(
    knowledge: &Knowledge,
    goal: &'a Goal,
    his: &SeenSoldier,
    bearings: Bearings,
) -> Option<&'a Area> {
    let (comrades, mut zones) = (&knowledge.view().comrades, Vec::from_iter(&goal.areas));
    zones.sort_by_key(|zone| bearings.turn(middle(zone, bearings)));
    zones.truncate(goal.areas.len() / 2 + 1);
    // The farthest is fought over most, so it gets the odd man.
    zones.reverse();
    let is_his = |zone: &&&Area| zone.cells.contains(&his.pose.cell);
    let is_alone = |zone: &&Area| {
        knowledge.squad().filter(|it| zone.cells.contains(&it.pose.cell)).count() == 1
    };
    let place = comrades.iter().position(|comrade| comrade.id == his.id)?;
    zones
        .iter()
        .find(is_his)
        .copied()
        .filter(is_alone)
        .or(zones.get(place % zones.len().max(1)).copied())
}

pub(super) fn middle(area: &Area, bearings: Bearings) -> Cell {
    let count = area.cells.len();
    let place = if bearings.is_turned() { count.saturating_sub(1) / 2 } else { count / 2 };
    area.cells.get(place).copied().unwrap_or_default()
}

/// Gives each soldier a cell of his own in an area.
pub(super) struct Places<'a> {
    knowledge: &'a Knowledge,
    bearings: Bearings,
    whim: u64,
    taken: Vec<Cell>,
}

impl<'a> Places<'a> {
    pub(super) fn nearest_in(
        &mut self,
        area: &Area,
        his: &SeenSoldier,
        duty: Duty<'a>,
    ) -> Option<Errand<'a>> {
        let grid = self.knowledge.rules().grid;
        self.best(area, his, duty, |cell, _| grid.span(his.pose.cell, cell))
    }

    /// One who is in the area stays where he is. Others get a cell with cover, apart from the rest.
    fn post_in(&mut self, area: &Area, his: &SeenSoldier, duty: Duty<'a>) -> Option<Errand<'a>> {
        let (terrain, whim, bearings) = (self.knowledge.terrain(), self.whim, self.bearings);
        let (grid, stays) = (terrain.grid(), !self.knowledge.is_deploying());
        self.best(area, his, duty, |cell, taken| {
            let around = grid.facings().iter().filter_map(|facing| grid.neighbour(cell, *facing));
            let shelter =
                around.filter(|at| terrain.ground(*at) > Ground::Free).count().min(3) as i64;
            let room = taken.iter().map(|other| grid.steps(cell, *other)).fold(3, u32::min);
            let noise = bearings.noise(whim, cell) % 6;
            if stays && cell == his.pose.cell {
                i64::MIN
            } else {
                noise as i64 - shelter - 3 * i64::from(room)
            }
        })
    }

    fn best(
        &mut self,
        area: &Area,
        his: &SeenSoldier,
        duty: Duty<'a>,
        cost: impl Fn(Cell, &[Cell]) -> i64,
    ) -> Option<Errand<'a>> {
        let (terrain, here) = (self.knowledge.terrain(), his.pose.cell);
        let some = area.cells.iter().copied().step_by(area.cells.len().div_ceil(MAX_PLACES).max(1));
        let cells = some.chain(Some(here).filter(|cell| area.cells.contains(cell)));
        let free = cells.filter(|cell| terrain.is_free(*cell) && !terrain.is_door(*cell));
        let goal = free.min_by_key(|cell| {
            (self.taken.contains(cell), cost(*cell, &self.taken), self.bearings.turn(*cell))
        })?;
        self.taken.push(goal);
        Some(Errand { goal, duty })
    }
}

/// He dashes the last stretch. Until then he leaves enemies to his guards, and stays behind them.
fn escorted<'a>(
    knowledge: &Knowledge,
    (his, area): (&SeenSoldier, &Area),
    errand: Errand<'a>,
) -> Errand<'a> {
    const DASH_STEPS: u32 = 8;
    let to_go = |who: &SeenSoldier| knowledge.rules().grid.steps(who.pose.cell, errand.goal);
    let guards = || knowledge.squad().filter(|other| other.id != his.id);
    if to_go(his) <= DASH_STEPS || guards().next().is_none() {
        Errand { duty: Duty::Rush, ..errand }
    } else if knowledge.enemies().next().is_some()
        || !guards()
            .any(|guard| to_go(guard) + 2 <= to_go(his) || area.cells.contains(&guard.pose.cell))
    {
        Errand { goal: his.pose.cell, duty: Duty::Hide }
    } else {
        errand
    }
}
