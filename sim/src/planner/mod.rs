//! Builds a plan order by order, with the same checks and routes as the server.

mod forecast;
mod rehearsal;
mod throws;

pub use forecast::{Action, Cursor, Forecast, Wait};
pub use rehearsal::Rehearsal;
pub use throws::Throwing;

use std::sync::{Arc, OnceLock};

use wego_protocol::limits::MAX_WAYPOINTS;
use wego_protocol::{
    Cell, FireMode, Gait, Order, Plan, Pose, Posture, Queue, Reason, Refusal, SoldierId,
};

use crate::Knowledge;
use crate::rules::chance;
use crate::systems::intake::Draft;

/// One player's plan for one round, in the making.
///
/// ```
/// # use std::sync::Arc;
/// # use wego_protocol::*;
/// # use wego_sim::*;
/// # let rules = Arc::new(Rules::new(
/// #     toml::from_str(include_str!("../../../config/rulesets/timeline.toml"))?,
/// #     toml::from_str(include_str!("../../../config/items.toml"))?,
/// # )?);
/// # let terrain = Terrain::new(Grid::Square, 9, 1, vec![Ground::Free; 9]).unwrap();
/// # let mut setup = Setup::new(rules, Arc::new(Map::new("lane", terrain, true, &[])), 1.into());
/// # let ann = SoldierId(1);
/// # let pose = Pose { cell: Cell::new(0, 0), facing: Facing::E, posture: Posture::Stand };
/// # setup.enlist(Recruit::new(ann, "ann", (Team(1), Seat(1)), pose));
/// # let knowledge = Battle::new(&setup)?.knowledge(Seat(1)).unwrap();
/// // Ann stands on 0,0 and faces east.
/// let mut planner = Planner::new(Arc::new(knowledge));
/// planner.go(ann, Gait::Run, Cell::new(7, 0))?;
/// planner.push(ann, Order::Pose { posture: Posture::Crouch })?;
///
/// let forecast = planner.forecast(ann).unwrap();
/// assert_eq!(forecast.end, Millis(7 * 333 + 400));
/// assert_eq!(forecast.cursor.pose.cell, Cell::new(7, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Planner {
    knowledge: Arc<Knowledge>,
    /// In the order given, over all soldiers. Copies of a planner share them.
    entries: Vec<Arc<Entry>>,
    budget: u32,
    forecasts: OnceLock<Arc<[Forecast]>>,
}

#[derive(Debug)]
struct Entry {
    order: Order,
    /// Its soldier's queue, up to and including this order.
    draft: Draft,
    nodes: u32,
}

/// The chance that one cartridge hits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chance {
    /// Rounded to the nearest whole.
    pub percent: u8,
    /// Always true: the target may dodge, move, or have cover that the player does not know of.
    pub approximate: bool,
}

impl Planner {
    /// An empty plan.
    pub fn new(knowledge: Arc<Knowledge>) -> Self {
        let budget = knowledge.rules().movement.search_nodes;
        Self { knowledge, entries: Vec::new(), budget, forecasts: OnceLock::new() }
    }

    /// Takes up a plan that was made earlier, such as the one that stands on the server.
    pub fn resume(knowledge: Arc<Knowledge>, plan: &Plan) -> Result<Self, Refusal> {
        let mut planner = Self::new(knowledge);
        for Queue { soldier, orders } in &plan.queues {
            orders.iter().try_for_each(|order| planner.push_as_given(*soldier, order.clone()))?;
        }
        Ok(planner)
    }

    /// Lifts the budget of search nodes. A server refuses a plan that is over it.
    pub fn without_search_budget(self) -> Self {
        Self { budget: u32::MAX, ..self }
    }

    /// What it plans from.
    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// Adds an order to a soldier's queue. A move is numbered as given after all moves so far.
    pub fn push(&mut self, soldier: SoldierId, mut order: Order) -> Result<(), Refusal> {
        if let Order::Move { given, .. } = &mut order {
            let numbers = self.entries.iter().filter_map(|entry| match entry.order {
                Order::Move { given, .. } => Some(given),
                _ => None,
            });
            *given = numbers.max().map_or(0, |last| last.saturating_add(1));
        }
        self.push_as_given(soldier, order)
    }

    /// Adds a move from the cursor to `goal`.
    pub fn go(&mut self, soldier: SoldierId, gait: Gait, goal: Cell) -> Result<(), Refusal> {
        self.push(soldier, Order::Move { gait, long: false, given: 0, waypoints: vec![goal] })
    }

    /// Carries his last order, which must be a move, on to `goal`. Its old goal becomes a waypoint.
    pub fn add_waypoint(&mut self, soldier: SoldierId, goal: Cell) -> Result<(), Refusal> {
        let mut longer = self.clone();
        match longer.undo(soldier) {
            Some(Order::Move { gait, long, given, mut waypoints })
                if waypoints.len() < MAX_WAYPOINTS =>
            {
                waypoints.push(goal);
                longer.push_as_given(soldier, Order::Move { gait, long, given, waypoints })?;
                *self = longer;
                Ok(())
            }
            Some(Order::Move { .. }) => Err(Reason::TOO_LARGE.into()),
            _ => Err(Reason::NO_ROUTE.into()),
        }
    }

    /// Takes back a soldier's last order.
    pub fn undo(&mut self, soldier: SoldierId) -> Option<Order> {
        let last = self.entries.iter().rposition(|entry| entry.draft.soldier() == soldier)?;
        self.forecasts.take();
        Some(self.entries.remove(last).order.clone())
    }

    /// A soldier's queue, first order first.
    pub fn orders(&self, soldier: SoldierId) -> impl DoubleEndedIterator<Item = &Order> {
        self.entries_of(soldier).map(|entry| &entry.order)
    }

    /// The cells of the route that his order number `order` will take, if it is a move.
    pub fn route(&self, soldier: SoldierId, order: usize) -> Option<Vec<Cell>> {
        let task = self.entries_of(soldier).nth(order)?.draft.agenda().tasks().get(order)?;
        Some(task.route()?.steps().iter().map(|step| step.cell).collect())
    }

    /// What the plan's routes took of the budget.
    pub fn search_nodes(&self) -> u32 {
        self.entries.iter().fold(0, |sum, entry| entry.nodes.saturating_add(sum))
    }

    /// The plan, to be sent. It leaves out soldiers with no orders.
    pub fn plan(&self) -> Plan {
        let queues = self.knowledge.squad().map(|seen| Queue {
            soldier: seen.id,
            orders: self.orders(seen.id).cloned().collect(),
        });
        Plan { queues: queues.filter(|queue| !queue.orders.is_empty()).collect() }
    }

    /// How the round goes for a soldier if nobody but this player's squad does anything.
    pub fn forecast(&self, soldier: SoldierId) -> Option<&Forecast> {
        let forecasts = self.forecasts.get_or_init(|| {
            let drafts = self.drafts();
            forecast::read(&self.knowledge, &drafts, &mut forecast::play(&self.knowledge, &drafts))
        });
        forecasts.iter().find(|forecast| forecast.soldier == soldier)
    }

    /// The whole of what the forecasts are read from. It is played anew on each call.
    pub fn rehearsal(&self) -> Rehearsal {
        let drafts = self.drafts();
        let mut field = forecast::play(&self.knowledge, &drafts);
        self.forecasts.get_or_init(|| forecast::read(&self.knowledge, &drafts, &mut field));
        rehearsal::read(&self.knowledge, &mut field)
    }

    fn drafts(&self) -> Vec<Draft> {
        self.knowledge.squad().filter_map(|seen| self.draft(seen.id).ok()).collect()
    }

    /// Where his queue leaves him.
    pub fn cursor(&self, soldier: SoldierId) -> Option<&Cursor> {
        self.forecast(soldier).map(|forecast| &forecast.cursor)
    }

    /// The chance of a shot from the cursor at an enemy in sight.
    pub fn chance(
        &self,
        soldier: SoldierId,
        target: SoldierId,
        mode: FireMode,
    ) -> Result<Chance, Reason> {
        let enemy =
            self.knowledge.enemies().find(|seen| seen.id == target).ok_or(Reason::TARGET_UNSEEN)?;
        self.chance_at_pose(soldier, enemy.pose, mode)
    }

    /// The chance of a shot from the cursor at whoever is on a cell, or at someone standing there.
    pub fn chance_at(
        &self,
        soldier: SoldierId,
        cell: Cell,
        mode: FireMode,
    ) -> Result<Chance, Reason> {
        let there =
            self.knowledge.in_sight().find(|seen| seen.pose.cell == cell && seen.id != soldier);
        let pose = there
            .map_or(Pose { cell, posture: Posture::Stand, ..Pose::default() }, |seen| seen.pose);
        let cursor = self.cursor(soldier).ok_or(Reason::NOT_YOURS)?;
        let shooter = (cursor.pose, self.knowledge.abilities(soldier).sight);
        self.knowledge.rules().reaches(self.knowledge.terrain(), shooter, pose)?;
        self.chance_at_pose(soldier, pose, mode)
    }

    fn chance_at_pose(
        &self,
        soldier: SoldierId,
        target: Pose,
        mode: FireMode,
    ) -> Result<Chance, Reason> {
        let (rules, terrain) = (self.knowledge.rules(), self.knowledge.terrain());
        let cursor = self.cursor(soldier).ok_or(Reason::NOT_YOURS)?;
        let weapon = cursor.weapon.and_then(|kind| rules.weapon(kind)).ok_or(Reason::NO_WEAPON)?;
        let mode = weapon.modes.get(&mode).ok_or(Reason::NO_SUCH_MODE)?;
        if !terrain.has_line(cursor.pose, target) {
            return Err(Reason::NO_LINE);
        } else if !weapon.reaches(rules.grid, cursor.pose.cell, target.cell) {
            return Err(Reason::OUT_OF_RANGE);
        }
        let chance = chance::to_hit(rules, terrain, (weapon, mode), cursor.pose, target);
        Ok(Chance { percent: ((chance + 50) / 100) as u8, approximate: true })
    }

    /// A soldier's queue so far.
    fn draft(&self, soldier: SoldierId) -> Result<Draft, Reason> {
        match self.entries_of(soldier).next_back() {
            Some(entry) => Ok(entry.draft.clone()),
            None => Draft::new(self.knowledge.known(), self.knowledge.seat(), soldier),
        }
    }

    fn entries_of(&self, soldier: SoldierId) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().map(Arc::as_ref).filter(move |entry| entry.draft.soldier() == soldier)
    }

    /// Adds an order, and leaves a move's `given` as it is.
    pub fn push_as_given(&mut self, soldier: SoldierId, order: Order) -> Result<(), Refusal> {
        let refuse = |order, reason| Refusal { reason, soldier: Some(soldier), order };
        let mut draft = self.draft(soldier).map_err(|reason| refuse(None, reason))?;
        let allowed = self.budget.saturating_sub(self.search_nodes());
        let (mut left, position) = (allowed, Some(draft.orders() as u8));
        let pushed = draft.push(self.knowledge.known(), &order, &mut left);
        pushed.map_err(|reason| refuse(position, reason))?;
        self.entries.push(Arc::new(Entry { order, draft, nodes: allowed - left }));
        self.forecasts.take();
        Ok(())
    }
}
