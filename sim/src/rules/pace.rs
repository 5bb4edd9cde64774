//! What a step costs.

use wego_protocol::{Facing, Gait, Millis, Posture};

use super::{Abilities, Rules};
use crate::geometry::Grid;

/// What a step costs one soldier in one posture and gait.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    straight: Millis,
    diagonal: Millis,
    pub(crate) points: u32,
}

impl Pace {
    /// Each time is rounded once, half up.
    pub(crate) fn new(rules: &Rules, posture: Posture, gait: Gait, abilities: &Abilities) -> Self {
        let step = rules.steps.of(posture);
        let base = u64::from(if gait == Gait::Run { step.run_ms.0 } else { step.walk_ms.0 });
        // Average lies four points above the least Endurance and five below the most.
        let reach = i64::from(rules.movement.endurance_percent);
        let from_average = i64::from(abilities.stats.endurance.clamp(1, 10)) - 5;
        let per_2000 = 2000 - from_average * reach * if from_average > 0 { 4 } else { 5 };
        let time = |permille: u32| {
            let exact = base * per_2000 as u64 * u64::from(permille);
            let whole = 20_000 * u64::from(abilities.pace);
            Millis(((exact + whole / 2) / whole) as u32)
        };
        let straight = time(1000);
        let diagonal = match rules.grid {
            Grid::Square => time(rules.movement.diagonal_permille),
            Grid::Hex => straight,
        };
        Self { straight, diagonal, points: rules.price(step.points) }
    }

    pub(crate) fn time(self, facing: Facing) -> Millis {
        match facing {
            Facing::E | Facing::S | Facing::W | Facing::N => self.straight,
            _ => self.diagonal,
        }
    }
}
