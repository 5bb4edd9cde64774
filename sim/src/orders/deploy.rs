//! Saying where a soldier starts. The timeline's `deploying` puts him there.

use wego_protocol::{Order, Pose, Posture, Reason};

use super::{Cost, OrderKind, PlanCursor};
use crate::Rules;
use crate::knowledge::Known;
use crate::soldiers::Kit;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deploy(pub(crate) Pose);

impl OrderKind for Deploy {
    fn from_order(order: &Order) -> Option<Self> {
        let Order::Deploy { cell, facing, posture } = *order else { return None };
        Some(Self(Pose { cell, facing, posture }))
    }

    fn cost(self, _: &Rules, _: &Kit<'_>) -> Cost {
        Cost::FREE
    }

    fn plan(&mut self, cursor: &mut PlanCursor, known: Known<'_>) -> Result<u32, Reason> {
        let Pose { cell, facing, posture } = self.0;
        known.view.deployment.binary_search(&cell).or(Err(Reason::OUTSIDE_ZONE))?;
        let cannot_lie = posture == Posture::Prone && !known.rules.movement.prone;
        if cannot_lie || !known.rules.grid.facings().contains(&facing) {
            return Err(Reason::NOT_IN_RULES);
        }
        cursor.set_pose(self.0);
        cursor.close();
        Ok(1)
    }
}
