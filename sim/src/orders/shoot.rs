//! A shot at a soldier or at a cell, up to taking aim. The timeline's `fire` lands it.

use wego_protocol::{
    Cell, Deed, Facing, FireMode, Millis, Order, Pose, Posture, Presence, Reason, SoldierId,
};

use super::{Cost, Effect, OrderKind, PlanCursor, turn};
use crate::knowledge::Known;
use crate::soldiers::{Activity, Kit};
use crate::systems::timeline::Performer;
use crate::{Aim, Mode, Rules};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Soldier(SoldierId),
    Cell(Cell),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shoot {
    pub(crate) target: Target,
    mode: FireMode,
}

impl Shoot {
    /// At an enemy on a cell, aimed as the rules have it.
    pub(super) fn at(rules: &Rules, (enemy, cell): (SoldierId, Cell), mode: FireMode) -> Self {
        let target =
            if rules.fire.aim == Aim::Cell { Target::Cell(cell) } else { Target::Soldier(enemy) };
        Self { target, mode }
    }

    /// Where he must face for it, and what it costs, if he can take it from where he is.
    pub(super) fn prepare(self, soldier: &Performer<'_, '_>) -> Result<(Facing, Cost), Reason> {
        let (rules, pose) = (soldier.rules(), soldier.pose());
        let (weapon, mode) = soldier.kit().can_fire(rules, self.mode)?;
        let cell = self.aim_point(soldier)?;
        weapon.reaches(rules.grid, pose.cell, cell).then_some(()).ok_or(Reason::OUT_OF_RANGE)?;
        Ok((rules.grid.facing_towards(pose.cell, cell, pose.facing), Self::cost_in(mode, rules)))
    }

    pub(crate) fn cost_in(mode: &Mode, rules: &Rules) -> Cost {
        Cost::new(rules, mode.ms, mode.points)
    }

    /// A cell is judged by the terrain that his side knows, or a skipped shot would scout for free.
    fn aim_point(self, soldier: &Performer<'_, '_>) -> Result<Cell, Reason> {
        match self.target {
            Target::Soldier(id) => soldier.line_of_fire_to(id),
            Target::Cell(cell) => {
                let (pose, known) = (soldier.pose(), soldier.known_terrain());
                let standing_there = Pose { cell, posture: Posture::Stand, ..pose };
                soldier
                    .rules()
                    .reaches(known, (pose, soldier.actor().abilities.sight), standing_there)
                    .map(|()| cell)
            }
        }
    }
}

impl OrderKind for Shoot {
    const ATTACK: bool = true;
    const EFFECT: Effect = Effect::ByActivity;

    fn from_order(order: &Order) -> Option<Self> {
        match *order {
            Order::Shoot { target, mode } => Some(Self { target: Target::Soldier(target), mode }),
            Order::ShootCell { cell, mode } => Some(Self { target: Target::Cell(cell), mode }),
            _ => None,
        }
    }

    fn cost(self, rules: &Rules, kit: &Kit<'_>) -> Cost {
        kit.weapon(rules, self.mode).map_or(Cost::FREE, |(_, mode)| Self::cost_in(mode, rules))
    }

    fn plan(&mut self, cursor: &mut PlanCursor, known: Known<'_>) -> Result<u32, Reason> {
        let cell = match self.target {
            Target::Cell(cell) => known.check_on_map(cell).map(|()| cell)?,
            Target::Soldier(id) => {
                let is_enemy = known.view.profile(id).is_some_and(|his| his.team != known.team);
                let seen = known.view.soldier(id).filter(|his| his.presence == Presence::InSight);
                seen.filter(|_| is_enemy).ok_or(Reason::TARGET_UNSEEN)?.pose.cell
            }
        };
        if known.rules.fire.aim == Aim::Cell {
            self.target = Target::Cell(cell);
        }
        let Ok((_, mode)) = cursor.kit().can_fire(known.rules, self.mode) else { return Ok(0) };
        cursor.kit().fire(mode);
        cursor.face(known.rules, cell);
        Ok(1)
    }

    fn estimate(
        self,
        rules: &Rules,
        kit: &Kit<'_>,
        pose: &mut Pose,
        locate: impl Fn(SoldierId) -> Option<Cell>,
    ) -> Millis {
        let cell = match self.target {
            Target::Cell(cell) => Some(cell),
            Target::Soldier(id) => locate(id),
        };
        match cell.filter(|_| kit.weapon(rules, self.mode).is_ok()) {
            Some(cell) => turn::towards(rules, pose, cell) + self.cost(rules, kit).time,
            None => Millis(0),
        }
    }

    fn start(self, soldier: &mut Performer<'_, '_>) -> Result<(), Reason> {
        let (facing, cost) = self.prepare(soldier)?;
        // He pays for one turn. After it he follows his target for free.
        if soldier.begin() || soldier.turn_for(facing, cost)? {
            let (Self { target, mode }, lands) = (self, soldier.now() + cost.time);
            soldier.face(facing);
            soldier.pay(cost);
            soldier.set_activity(Activity::Aiming { target, mode, lands });
            soldier.record_deed(Deed::AIMING);
        }
        Ok(())
    }
}
