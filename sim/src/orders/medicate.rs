//! Using medicine from the belt, on himself or on a comrade.

use wego_protocol::{Deed, ItemId, Order, Reason, SoldierId};

use super::{Cost, Effect, Need, OrderKind, PlanCursor};
use crate::Rules;
use crate::knowledge::Known;
use crate::soldiers::Kit;
use crate::systems::timeline::Performer;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Medicate {
    item: ItemId,
    only_if_hurt: bool,
}

impl OrderKind for Medicate {
    const EFFECT: Effect = Effect::AtStart;

    fn from_order(order: &Order) -> Option<Self> {
        match *order {
            Order::Medicate { item } => Some(Self { item, only_if_hurt: false }),
            Order::Heal { item } => Some(Self { item, only_if_hurt: true }),
            _ => None,
        }
    }

    fn cost(self, rules: &Rules, _: &Kit<'_>) -> Cost {
        Cost::new(rules, rules.timeline.medicine_ms, rules.points.medicine)
    }

    /// Its points are set aside even if he is not hurt, since he may be by then.
    fn plan(&mut self, cursor: &mut PlanCursor, known: Known<'_>) -> Result<u32, Reason> {
        let Ok(medicine) = cursor.kit().medicine(known.rules, self.item) else { return Ok(0) };
        if !self.only_if_hurt || cursor.is_hurt() {
            cursor.kit().take(self.item);
            cursor.heal(medicine.heals);
        }
        Ok(1)
    }

    fn check(self, soldier: &Performer<'_, '_>) -> Result<Need, Reason> {
        soldier.kit().medicine(soldier.rules(), self.item)?;
        let is_hurt = soldier.is_hurt(soldier.actor());
        if is_hurt || !self.only_if_hurt { Ok(Need::Needed) } else { Err(Reason::UNHURT) }
    }

    fn apply(self, soldier: &mut Performer<'_, '_>) -> Result<(), Reason> {
        let medicine = soldier.kit().medicine(soldier.rules(), self.item)?;
        let used = soldier.kit_mut().take(self.item);
        soldier.heal(medicine.heals);
        soldier.spend(used);
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Treat {
    item: ItemId,
    patient: SoldierId,
}

impl OrderKind for Treat {
    const EFFECT: Effect = Effect::AtStart;

    fn from_order(order: &Order) -> Option<Self> {
        let Order::Treat { item, target } = *order else { return None };
        Some(Self { item, patient: target })
    }

    fn cost(self, rules: &Rules, _: &Kit<'_>) -> Cost {
        Cost::new(rules, rules.timeline.medicine_ms, rules.points.medicine)
    }

    fn plan(&mut self, cursor: &mut PlanCursor, known: Known<'_>) -> Result<u32, Reason> {
        known.rules.soldier.first_aid.then_some(()).ok_or(Reason::NOT_IN_RULES)?;
        known.view.comrade(self.patient).ok_or(Reason::NO_COMRADE)?;
        let mut kit = cursor.kit();
        Ok(kit.medicine(known.rules, self.item).map(|_| kit.take(self.item)).is_ok().into())
    }

    fn check(self, soldier: &Performer<'_, '_>) -> Result<Need, Reason> {
        soldier.kit().medicine(soldier.rules(), self.item)?;
        let patient = soldier.comrade_in_reach(self.patient)?;
        if soldier.is_hurt(patient) { Ok(Need::Needed) } else { Err(Reason::UNHURT) }
    }

    fn apply(self, soldier: &mut Performer<'_, '_>) -> Result<(), Reason> {
        let medicine = soldier.kit().medicine(soldier.rules(), self.item)?;
        let used = soldier.kit_mut().take(self.item);
        soldier.record_deed(Deed::TREATED);
        soldier.heal_comrade(self.patient, medicine.heals);
        soldier.spend(used);
        Ok(())
    }
}
