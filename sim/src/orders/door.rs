//! Opening or closing a door.

use wego_protocol::{Cell, Deed, Order, Reason};

use super::{Cost, Need, OrderKind, PlanCursor};
use crate::Rules;
use crate::knowledge::Known;
use crate::soldiers::Kit;
use crate::systems::timeline::Performer;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Swing {
    pub(crate) cell: Cell,
    pub(crate) open: bool,
}

impl Swing {
    pub(crate) fn cost_under(rules: &Rules) -> Cost {
        Cost::new(rules, rules.doors.ms, rules.doors.points)
    }
}

impl OrderKind for Swing {
    fn from_order(order: &Order) -> Option<Self> {
        let Order::Door { cell, open } = *order else { return None };
        Some(Self { cell, open })
    }

    fn cost(self, rules: &Rules, _: &Kit<'_>) -> Cost {
        Self::cost_under(rules)
    }

    fn plan(&mut self, _: &mut PlanCursor, known: Known<'_>) -> Result<u32, Reason> {
        known.terrain.is_door(self.cell).then_some(1).ok_or(Reason::NO_DOOR)
    }

    fn check(self, soldier: &Performer<'_, '_>) -> Result<Need, Reason> {
        if soldier.is_door_open(self.cell)? == self.open {
            Ok(Need::Needless)
        } else if !self.open && soldier.is_doorway_taken(self.cell) {
            Err(Reason::DOORWAY_TAKEN)
        } else {
            Ok(Need::Needed)
        }
    }

    fn apply(self, soldier: &mut Performer<'_, '_>) -> Result<(), Reason> {
        if self.check(soldier)? == Need::Needed {
            soldier.swing_door(self.cell, self.open);
            soldier.record_deed(if self.open { Deed::OPENED_DOOR } else { Deed::CLOSED_DOOR });
        }
        Ok(())
    }
}
