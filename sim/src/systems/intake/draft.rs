//! One soldier's queue, checked order by order from a moving cursor.

use wego_protocol::limits::MAX_ORDERS;
use wego_protocol::{Cell, LongRoute, Order, Pose, Reason, Seat, SoldierId, Standing};

use crate::Abilities;
use crate::knowledge::Known;
use crate::orders::{AnyOrder, PlanCursor, moves};
use crate::soldiers::{Agenda, Kit, Loadout, Route, Work};

#[derive(Clone, Debug)]
pub(crate) struct Draft {
    soldier: SoldierId,
    cursor: PlanCursor,
    agenda: Agenda,
    orders: usize,
    /// Once an order could not be paid in full, later ones are checked but not carried out.
    out_of_points: bool,
}

impl Draft {
    pub(crate) fn new(known: Known<'_>, seat: Seat, soldier: SoldierId) -> Result<Self, Reason> {
        let Known { rules, view, .. } = known;
        let his = view.profile(soldier).is_some_and(|profile| profile.seat == seat);
        let (Some(comrade), Some(seen), true) = (view.comrade(soldier), view.soldier(soldier), his)
        else {
            return Err(Reason::NOT_YOURS);
        };
        let abilities = Abilities::new(rules, comrade.stats, view.class(soldier));
        let cursor = PlanCursor::new(seen, abilities, Loadout::in_view(view, soldier));
        Ok(Self {
            soldier,
            cursor,
            agenda: Agenda::new(rules, &abilities),
            orders: 0,
            out_of_points: false,
        })
    }

    /// The next leg of a long route, and a standing watch, for a soldier with no new order.
    pub(super) fn carried_over(
        known: Known<'_>,
        seat: Seat,
        soldier: SoldierId,
        standing: Standing,
        nodes: &mut u32,
    ) -> Result<Self, Reason> {
        let mut draft = Self::new(known, seat, soldier)?;
        if let Some(LongRoute { gait, waypoints }) = standing.route {
            draft.push(known, &Order::Move { gait, long: true, given: 0, waypoints }, nodes)?;
            if let Some((route, _)) = draft.agenda.route_mut() {
                route.mark_carried_over();
            }
        }
        if standing.watch {
            draft.push(known, &Order::Watch { standing: true }, nodes)?;
        }
        Ok(draft)
    }

    /// Has the first order start from another cell than the one where he counts now.
    pub(crate) fn start_at(&mut self, cell: Cell) {
        self.cursor.set_pose(Pose { cell, ..self.cursor.pose() });
    }

    /// Adds an order. A refused one changes nothing but `nodes`.
    pub(crate) fn push(
        &mut self,
        known: Known<'_>,
        order: &Order,
        nodes: &mut u32,
    ) -> Result<(), Reason> {
        if self.orders == MAX_ORDERS {
            return Err(Reason::TOO_LARGE);
        }
        if known.is_deploying() && (self.orders > 0 || !matches!(order, Order::Deploy { .. })) {
            return Err(Reason::DEPLOYING);
        }
        if self.cursor.is_closed() {
            return Err(Reason::AFTER_WATCH);
        }
        let (work, price) = self.plan(known, order, nodes)?;
        if !self.out_of_points {
            self.out_of_points = !self.agenda.add(self.orders as u8, work, price);
        }
        self.orders += 1;
        Ok(())
    }

    /// Moves the cursor past an order, and returns its work and its price in points.
    fn plan(
        &mut self,
        known: Known<'_>,
        order: &Order,
        nodes: &mut u32,
    ) -> Result<(Work, u32), Reason> {
        if let Order::Move { gait, long, given, ref waypoints } = *order {
            let mut route = Route::new(gait, long, given, self.cursor.pose().cell);
            let price = moves::plan(&mut route, waypoints, &mut self.cursor, known, nodes)?;
            return Ok((Work::Move(route), price));
        }
        let mut order = AnyOrder::from_order(order).ok_or(Reason::NOT_IN_RULES)?;
        if order.is_attack() && known.landmarks.city {
            return Err(Reason::PEACEFUL);
        }
        let points = order.cost(known.rules, &self.cursor.kit()).points;
        let times = order.plan(&mut self.cursor, known)?;
        Ok((Work::Other(order), points * times))
    }

    pub(crate) fn soldier(&self) -> SoldierId {
        self.soldier
    }

    /// How many orders it has taken.
    pub(crate) fn orders(&self) -> usize {
        self.orders
    }

    pub(crate) fn agenda(&self) -> &Agenda {
        &self.agenda
    }

    /// His pose at the cursor.
    pub(crate) fn pose(&self) -> Pose {
        self.cursor.pose()
    }

    pub(crate) fn abilities(&self) -> &Abilities {
        self.cursor.abilities()
    }

    /// What he carries at the cursor.
    pub(crate) fn kit(&mut self) -> Kit<'_> {
        self.cursor.kit()
    }

    /// What he does in this round, and what carries on after it.
    pub(crate) fn into_orders(self) -> (Agenda, Standing) {
        (self.agenda, self.cursor.into_standing())
    }
}
