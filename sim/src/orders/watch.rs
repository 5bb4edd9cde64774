//! Overwatch, up to starting it. The timeline's `aim` picks its target.

use wego_protocol::{Deed, FireMode, Millis, Order, Reason};

use super::{Cost, Effect, OrderKind, PlanCursor};
use crate::Rules;
use crate::knowledge::Known;
use crate::soldiers::{Activity, Kit, Vigil};
use crate::systems::timeline::Performer;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Watch {
    standing: bool,
    /// `None` for the ruleset's.
    mode: Option<FireMode>,
}

impl Watch {
    /// How he would keep it with the weapon in his hand, if the player chose `mode`.
    fn vigil(rules: &Rules, kit: &Kit<'_>, mode: Option<FireMode>) -> Vigil {
        let time = |mode: FireMode| kit.weapon(rules, mode).map(|(_, mode)| mode.ms);
        let usual = Some(rules.watch.mode).filter(|mode| time(*mode).is_ok());
        let mode = mode.or(usual).unwrap_or(FireMode::Snap);
        // A slower mode than snap adds the difference to his reaction.
        let slower = time(mode).unwrap_or_default() - time(FireMode::Snap).unwrap_or_default();
        let delay = rules.fire.reaction_ms + slower;
        Vigil { mode, shots_left: rules.watch.shots, delay, earliest: Millis(0) }
    }
}

impl OrderKind for Watch {
    const ATTACK: bool = true;
    const EFFECT: Effect = Effect::ByActivity;

    fn from_order(order: &Order) -> Option<Self> {
        match *order {
            Order::Watch { standing } => Some(Self { standing, mode: None }),
            Order::WatchIn { mode } => Some(Self { standing: false, mode: Some(mode) }),
            _ => None,
        }
    }

    /// The time is the least that must be left of the round. He watches for all the rest of it.
    fn cost(self, rules: &Rules, kit: &Kit<'_>) -> Cost {
        let Vigil { mode, delay, .. } = Self::vigil(rules, kit, self.mode);
        Cost::new(rules, delay, kit.weapon(rules, mode).map_or(0, |(_, mode)| mode.points))
    }

    fn plan(&mut self, cursor: &mut PlanCursor, known: Known<'_>) -> Result<u32, Reason> {
        if self.mode.is_some() && !known.rules.watch.choice {
            return Err(Reason::NOT_IN_RULES);
        }
        cursor.close();
        cursor.set_standing_watch(self.standing);
        let kit = cursor.kit();
        Ok(kit.can_fire(known.rules, Self::vigil(known.rules, &kit, self.mode).mode).is_ok().into())
    }

    fn start(self, soldier: &mut Performer<'_, '_>) -> Result<(), Reason> {
        let vigil = Self::vigil(soldier.rules(), soldier.kit(), self.mode);
        soldier.kit().can_fire(soldier.rules(), vigil.mode)?;
        let cost = self.cost(soldier.rules(), soldier.kit());
        soldier.affords(cost)?;
        soldier.pay(cost);
        soldier.set_activity(Activity::Watching { shot: None, vigil });
        soldier.record_deed(Deed::WATCHING);
        Ok(())
    }
}
