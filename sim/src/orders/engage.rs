//! Fighting on the move: a soldier who engages stops to fire at any enemy whom he sees.

use wego_protocol::{Deed, FireMode, Order, Reason};

use super::{Cost, Need, OrderKind, PlanCursor, Shoot};
use crate::Rules;
use crate::knowledge::Known;
use crate::soldiers::Kit;
use crate::systems::timeline::Performer;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Engage(FireMode);

impl OrderKind for Engage {
    const ATTACK: bool = true;
    const DURABLE: bool = false;

    fn from_order(order: &Order) -> Option<Self> {
        let Order::Engage { mode } = *order else { return None };
        Some(Self(mode))
    }

    /// Each shot is paid for by the move that it interrupts.
    fn cost(self, _: &Rules, _: &Kit<'_>) -> Cost {
        Cost::FREE
    }

    fn plan(&mut self, _: &mut PlanCursor, known: Known<'_>) -> Result<u32, Reason> {
        known.rules.movement.engage.then_some(1).ok_or(Reason::NOT_IN_RULES)
    }

    fn check(self, soldier: &Performer<'_, '_>) -> Result<Need, Reason> {
        soldier.kit().weapon(soldier.rules(), self.0).map(|_| Need::Needed)
    }

    fn apply(self, soldier: &mut Performer<'_, '_>) -> Result<(), Reason> {
        soldier.engage(self.0);
        Ok(())
    }
}

/// Puts a shot at the nearest enemy before his next step, if he engages and can take one now.
pub(super) fn stop_to_fight(soldier: &mut Performer<'_, '_>) -> Option<()> {
    let (mode, rules) = (soldier.actor().agenda.engages()?, soldier.rules());
    let (enemy, cell) = soldier.nearest_enemy_in_reach()?;
    let shot = Shoot::at(rules, (enemy, cell), mode);
    // A shot that could not start would be put in again for ever.
    let (facing, cost) = shot.prepare(soldier).ok()?;
    let time = rules.turn_time(soldier.pose().facing, facing) + cost.time;
    soldier.affords(Cost { time, ..cost }).ok()?;
    soldier.record_deed(Deed::ENGAGED);
    soldier.interject(shot.into(), cost);
    Some(())
}
