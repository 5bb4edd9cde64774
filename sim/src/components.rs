//! A soldier's components, apart from his kit.

use std::collections::VecDeque;

use hecs::Query;
use wego_protocol::{
    Cell, Facing, FireMode, Gait, ItemId, LongRoute, Millis, PileId, Pose, Posture, Reason, Seat,
    Slot, SoldierId, Standing, Stats, Team,
};

use crate::geometry::Search;
use crate::kit::Kit;

pub(crate) struct Identity {
    pub(crate) id: SoldierId,
    pub(crate) team: Team,
    pub(crate) seat: Seat,
    pub(crate) name: Box<str>,
    /// In a forecast, another player's soldier: he can be seen and shot at, but holds no cell.
    pub(crate) phantom: bool,
    /// An NPC who turns RED on noticing a player.
    pub(crate) aggressive: bool,
}

pub(crate) struct Vitals {
    pub(crate) health: u16,
    /// Stays true at zero health until that millisecond's shots have all landed.
    pub(crate) alive: bool,
    /// He leaves the location as soon as he may. Once he has, he is not `alive` here.
    pub(crate) leaving: bool,
}

/// Whether he can be attacked in a location without turning RED.
pub(crate) struct Red(pub(crate) bool);

/// A soldier's place in this round's order. The lower goes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(pub(crate) u64);

/// What a soldier has yet to do in this round.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    pub(crate) tasks: VecDeque<Task>,
    /// Points that his plan left unspent.
    pub(crate) spare_points: u32,
    /// Search nodes left for detours.
    pub(crate) nodes: u32,
    /// Stagger that he has yet to sit out.
    pub(crate) delay: Millis,
    /// Whether the end of his last action is yet to be reported.
    pub(crate) under_way: bool,
}

/// An order, checked and priced.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    /// The order's position in its queue.
    pub(crate) order: u8,
    pub(crate) work: Work,
    /// Points set aside for it.
    pub(crate) paid: u32,
    /// Whether its first turn or step has been made.
    pub(crate) begun: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    Move(Journey),
    Turn(Facing),
    Shoot(Target, FireMode),
    Watch,
    Throw(ItemId, Cell),
    Medicate(ItemId),
    Chore(Chore),
    Exit,
}

/// An action that takes its time and then has its effect.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Chore {
    Pose(Posture),
    Wait(Millis),
    Reload,
    Switch,
    Stow(ItemId, Slot),
    Open(PileId),
    Loot(PileId, Option<ItemId>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Soldier(SoldierId),
    Cell(Cell),
}

#[derive(Clone, Debug)]
pub(crate) struct Journey {
    pub(crate) gait: Gait,
    pub(crate) long: bool,
    /// Of one player's moves, the lower has the right of way. Carried-over routes have 0.
    pub(crate) given: u32,
    /// Where the rest of the route starts.
    pub(crate) from: Cell,
    pub(crate) route: VecDeque<Stride>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub(crate) cell: Cell,
    pub(crate) facing: Facing,
    pub(crate) waypoint: bool,
}

impl Journey {
    /// Searches the route from `start` through the waypoints.
    pub(crate) fn lay(
        &mut self,
        search: &Search<'_>,
        start: Pose,
        waypoints: &[Cell],
        nodes: &mut u32,
    ) -> Result<(), Reason> {
        let mut route = VecDeque::new();
        let mut at = (start.cell, start.facing);
        for &goal in waypoints {
            for (cell, facing) in search.route(at, goal, nodes)? {
                route.push_back(Stride { cell, facing, waypoint: cell == goal });
                at = (cell, facing);
            }
        }
        (self.from, self.route) = (start.cell, route);
        Ok(())
    }

    /// What is left of it for later rounds.
    pub(crate) fn long_route(&self) -> Option<LongRoute> {
        (!self.route.is_empty()).then(|| LongRoute { gait: self.gait, waypoints: self.waypoints() })
    }

    pub(crate) fn waypoints(&self) -> Vec<Cell> {
        self.route.iter().filter(|stride| stride.waypoint).map(|stride| stride.cell).collect()
    }

    pub(crate) fn passes(&self, cell: Cell) -> bool {
        self.route.iter().any(|stride| stride.cell == cell)
    }
}

/// What a soldier is doing in this millisecond.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Activity {
    #[default]
    Idle,
    /// `next` is when his facing changes again.
    Turning {
        to: Facing,
        next: Millis,
    },
    /// He faces his next cell, and has not claimed it.
    Wanting(Want),
    Stepping(Step),
    Busy {
        chore: Chore,
        end: Millis,
    },
    Aiming {
        target: Target,
        mode: FireMode,
        lands: Millis,
    },
    Throwing {
        item: ItemId,
        cell: Cell,
        lands: Millis,
    },
    /// `quarry` has drawn his shot, which lands at that time.
    Watching {
        quarry: Option<(SoldierId, Millis)>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Want {
    pub(crate) cell: Cell,
    pub(crate) step_time: Millis,
    pub(crate) next_look: Millis,
    /// How much of his patience he has used.
    pub(crate) waited: Millis,
    pub(crate) held: Option<Held>,
}

/// Why a soldier stayed where he is at his last look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Held {
    Blocked,
    Yielding,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) from: Cell,
    pub(crate) to: Cell,
    pub(crate) start: Millis,
    pub(crate) time: Millis,
    /// Part of a swap, which nothing but death breaks off.
    pub(crate) swapping: bool,
}

impl Step {
    pub(crate) fn halfway(self) -> Millis {
        self.start + Millis(self.time.0 / 2)
    }

    pub(crate) fn end(self) -> Millis {
        self.start + self.time
    }
}

/// All of one soldier, as the systems borrow him.
#[derive(Query)]
pub(crate) struct Actor<'a> {
    pub(crate) who: &'a Identity,
    pub(crate) stats: &'a Stats,
    pub(crate) rank: &'a Rank,
    pub(crate) pose: &'a mut Pose,
    pub(crate) vitals: &'a mut Vitals,
    pub(crate) red: &'a mut Red,
    pub(crate) kit: Kit<'a>,
    pub(crate) standing: &'a mut Standing,
    pub(crate) agenda: &'a mut Agenda,
    pub(crate) activity: &'a mut Activity,
}

impl Agenda {
    /// The move that he is on, if he is on one.
    pub(crate) fn journey(&self) -> Option<&Journey> {
        self.tasks.front()?.journey()
    }

    pub(crate) fn journey_mut(&mut self) -> Option<&mut Journey> {
        match &mut self.tasks.front_mut()?.work {
            Work::Move(journey) => Some(journey),
            _ => None,
        }
    }

    pub(crate) fn journeys(&self) -> impl Iterator<Item = &Journey> {
        self.tasks.iter().filter_map(Task::journey)
    }

    pub(crate) fn affords(&self, points: u32) -> bool {
        self.tasks.front().map_or(0, |task| task.paid) + self.spare_points >= points
    }

    /// Pays from what the current task set aside, then from the spare points.
    pub(crate) fn pay(&mut self, points: u32) {
        let Some(task) = self.tasks.front_mut() else { return };
        self.spare_points = self.spare_points.saturating_sub(points.saturating_sub(task.paid));
        task.paid = task.paid.saturating_sub(points);
    }
}

impl Task {
    pub(crate) fn journey(&self) -> Option<&Journey> {
        match &self.work {
            Work::Move(journey) => Some(journey),
            _ => None,
        }
    }
}
