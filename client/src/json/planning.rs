//! The plan that is being made. Each change is sent at once, so that it stands even if he never says
//! that he is ready.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use wego_protocol::net::Entropy;
use wego_protocol::{Cell, Order, Plan, Refusal, SoldierId, Story};
use wego_sim::{Knowledge, Planner, Seed, Tactics};

use super::edits::{Click, Edits};
use super::routes::Manner;
use super::shapes::Queue;
use super::travel_orders::{TravelOrders, orders_in};
use super::written::Written;
use super::{Failure, orders, plan, red, routes};
use crate::{Battle, Client, Request};

pub(super) struct Planning {
    /// While travelling, it holds the orders that he is carrying out, and those that wait.
    planner: Planner,
    /// The planner's queues, once they have been asked for.
    described: OnceCell<Vec<Written<Queue>>>,
    queues: RefCell<plan::Queues>,
    edits: Edits,
    travel: TravelOrders,
    tactics: Tactics,
}

/// Where a change is made and sent.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) battle: &'a Battle,
    pub(super) client: &'a Client,
    /// Whether to refuse what could turn him RED.
    pub(super) careful: bool,
}

impl Planning {
    pub(super) fn new(knowledge: &Arc<Knowledge>) -> Self {
        Self {
            planner: Planner::new(knowledge.clone()),
            described: OnceCell::new(),
            queues: RefCell::default(),
            edits: Edits::default(),
            travel: TravelOrders::default(),
            tactics: Tactics::new(Seed(Entropy::system().bytes())),
        }
    }

    pub(super) fn planner(&self) -> &Planner {
        &self.planner
    }

    /// Goes on from a plan that was not made here, or from an empty one.
    pub(super) fn take_up(&mut self, planner: Planner) {
        if planner.plan() != self.planner.plan() || planner.plan().queues.is_empty() {
            self.edits = Edits::default();
        }
        self.travel = TravelOrders::default();
        self.replace(planner);
    }

    /// The state's `plan`.
    pub(super) fn describe(&self) -> Vec<Written<Queue>> {
        self.described.get_or_init(|| self.queues.borrow_mut().update(&self.planner)).clone()
    }

    fn replace(&mut self, planner: Planner) {
        let knows_the_same = std::ptr::eq(planner.knowledge(), self.planner.knowledge());
        if !knows_the_same {
            self.queues.take();
        }
        if !knows_the_same || planner.plan() != self.planner.plan() {
            self.described.take();
        }
        self.planner = planner;
    }

    /// The planner that a new order would go into.
    pub(super) fn draft(&self, battle: &Battle) -> Planner {
        match battle.is_travelling() {
            true => Planner::new(battle.knowledge().clone()),
            false => self.planner.clone(),
        }
    }

    /// Sends what has waited, once he has finished.
    pub(super) fn follow_traveller(&mut self, story: &Story, battle: &Battle, client: &Client) {
        let Some(next) = self.travel.follow(story, &self.planner, battle.knowledge()) else {
            return;
        };
        let orders = orders_in(&next);
        self.replace(next);
        if !orders.is_empty() && client.send(Request::Act(orders)).is_err() {
            self.take_up(Planner::new(battle.knowledge().clone()));
        }
    }

    /// While travelling, the new orders replace the old.
    pub(super) fn edit(
        &mut self,
        context: Context<'_>,
        change: impl FnOnce(&mut Planner) -> Result<(), Refusal>,
    ) -> Result<(), Failure> {
        self.change(context, (self.draft(context.battle), self.edits.clone()), None, change)
    }

    /// A traveller starts on it when he has finished what he is doing.
    pub(super) fn queue(
        &mut self,
        context: Context<'_>,
        soldiers: &[SoldierId],
        order: &Order,
    ) -> Result<(), Failure> {
        if !context.battle.is_travelling() || !TravelOrders::will_end(&self.planner) {
            return self.edit(context, |planner| orders::give(planner, soldiers, order));
        }
        let mut planner = self.planner.clone();
        orders::give(&mut planner, soldiers, order)?;
        self.heed(context, &planner)?;
        self.replace(planner);
        Ok(())
    }

    /// Sending the same soldiers to the same cell again replaces the first time, so that a double
    /// click is one change.
    pub(super) fn go(
        &mut self,
        context: Context<'_>,
        (soldiers, goal): (Vec<SoldierId>, Cell),
        manner: Manner,
    ) -> Result<(), Failure> {
        let (click, mut edits) = ((soldiers.clone(), goal), self.edits.clone());
        let from = match manner.gait.is_some() && edits.ends_with(&click) {
            true => edits.take_back((context.battle.knowledge(), &self.planner), &soldiers)?,
            false => self.draft(context.battle),
        };
        self.change(context, (from, edits), Some(click), |planner| {
            routes::go(planner, &soldiers, goal, manner)
        })
    }

    pub(super) fn take_back(
        &mut self,
        context: Context<'_>,
        soldiers: &[SoldierId],
    ) -> Result<(), Failure> {
        let mut edits = self.edits.clone();
        let from =
            edits.take_back((context.battle.knowledge(), &self.draft(context.battle)), soldiers)?;
        self.change(context, (from, edits), None, |_| Ok(()))
    }

    /// Replaces the plan with the computer's.
    pub(super) fn suggest(&mut self, context: Context<'_>) -> Result<(), Failure> {
        let knowledge = context.battle.knowledge().clone();
        let plan = match context.battle.is_travelling() {
            true => self.tactics.roam(knowledge.clone()),
            false => self.tactics.plan(knowledge.clone()),
        };
        self.edit(context, |planner| Planner::resume(knowledge, &plan).map(|new| *planner = new))
    }

    /// A refusal names the order, and changes nothing.
    pub(super) fn set(&mut self, context: Context<'_>, plan: &Plan) -> Result<(), Failure> {
        let mut new = Planner::new(context.battle.knowledge().clone());
        for queue in &plan.queues {
            for (index, order) in queue.orders.iter().enumerate() {
                new.push(queue.soldier, order.clone()).map_err(|Refusal { reason, .. }| {
                    let why = format_args!("soldier {}, order {index}: {reason}", queue.soldier);
                    Failure::new(reason.label(), why)
                })?;
            }
        }
        self.edit(context, |planner| {
            *planner = new;
            Ok(())
        })
    }

    fn heed(&self, context: Context<'_>, planner: &Planner) -> Result<(), Failure> {
        let cares = context.careful && context.battle.briefing().location;
        let warning = cares.then(|| red::warning(&self.planner, planner)).flatten();
        warning.map_or(Ok(()), |text| Err(Failure::new("would_turn_red", text)))
    }

    /// In battle, what a refusal leaves of a change is kept: some of a group may have their orders.
    fn change(
        &mut self,
        context: Context<'_>,
        (from, mut edits): (Planner, Edits),
        click: Option<Click>,
        change: impl FnOnce(&mut Planner) -> Result<(), Refusal>,
    ) -> Result<(), Failure> {
        let (Context { battle, client, .. }, mut planner) = (context, from.clone());
        let outcome = change(&mut planner);
        self.heed(context, &planner)?;
        if battle.is_travelling() {
            outcome?;
            planner = routes::around_people(planner, battle.knowledge());
            client.send(Request::Act(orders_in(&planner)))?;
            self.travel = TravelOrders::of(&planner);
        } else {
            let plan = planner.plan();
            if plan != self.planner.plan() {
                client.send(Request::Plan { round: battle.round(), plan, ready: false })?;
            }
            edits.note(&from, &planner, click);
            self.edits = edits;
        }
        self.replace(planner);
        Ok(outcome?)
    }
}
