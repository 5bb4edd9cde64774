//! Throwing a grenade, up to letting go of it. The timeline's `fire` sets it off.

use wego_protocol::{Cell, ItemId, Millis, Order, Pose, Reason, SoldierId};

use super::{Cost, Effect, OrderKind, PlanCursor, turn};
use crate::Rules;
use crate::knowledge::Known;
use crate::soldiers::{Activity, Kit};
use crate::systems::timeline::Performer;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Throw {
    item: ItemId,
    cell: Cell,
}

impl OrderKind for Throw {
    const ATTACK: bool = true;
    const EFFECT: Effect = Effect::ByActivity;

    fn from_order(order: &Order) -> Option<Self> {
        let Order::Throw { item, cell } = *order else { return None };
        Some(Self { item, cell })
    }

    fn cost(self, rules: &Rules, _: &Kit<'_>) -> Cost {
        Cost::new(rules, rules.timeline.throw_ms, rules.points.throw)
    }

    fn plan(&mut self, cursor: &mut PlanCursor, known: Known<'_>) -> Result<u32, Reason> {
        known.check_on_map(self.cell)?;
        if cursor.kit().grenade(known.rules, self.item).is_err() {
            return Ok(0);
        }
        cursor.kit().take(self.item);
        cursor.face(known.rules, self.cell);
        Ok(1)
    }

    fn estimate(
        self,
        rules: &Rules,
        kit: &Kit<'_>,
        pose: &mut Pose,
        _: impl Fn(SoldierId) -> Option<Cell>,
    ) -> Millis {
        turn::towards(rules, pose, self.cell) + self.cost(rules, kit).time
    }

    fn start(self, soldier: &mut Performer<'_, '_>) -> Result<(), Reason> {
        let Self { item, cell } = self;
        let (rules, pose, known) = (soldier.rules(), soldier.pose(), soldier.known_terrain());
        rules.can_throw(known, &soldier.kit().grenade(rules, item)?, pose.cell, cell)?;
        let cost = self.cost(rules, soldier.kit());
        let facing = rules.grid.facing_towards(pose.cell, cell, pose.facing);
        if soldier.begin() || soldier.turn_for(facing, cost)? {
            let lands = soldier.now() + cost.time;
            soldier.pay(cost);
            soldier.set_activity(Activity::Throwing { item, cell, lands });
        }
        Ok(())
    }
}
