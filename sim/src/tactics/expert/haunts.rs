//! Where enemies are likely to fight from in the next round.

use std::collections::BTreeMap;

use wego_protocol::{Cell, Pose, Posture, SeenSoldier, SoldierId};

use crate::Knowledge;
use crate::tactics::work::Work;

/// How far from an enemy places are looked for, and how many are kept.
const REACH: u16 = 3;
const KEPT: usize = 3;

#[derive(Default)]
pub(super) struct Haunts(BTreeMap<SoldierId, Vec<Pose>>);

impl Haunts {
    /// Looks for those of the enemies that have none yet, as far as the work goes.
    pub(super) fn find(&mut self, knowledge: &Knowledge, enemies: &[SeenSoldier], work: &mut Work) {
        for enemy in enemies {
            self.0.entry(enemy.id).or_insert_with(|| best_places(knowledge, enemy.pose, work));
        }
    }

    /// The likeliest first.
    pub(super) fn of(&self, enemy: &SeenSoldier) -> &[Pose] {
        self.0.get(&enemy.id).map_or(&[], Vec::as_slice)
    }
}

/// He is taken to want cover, a short way, and a line to the nearest of the squad.
fn best_places(knowledge: &Knowledge, enemy: Pose, work: &mut Work) -> Vec<Pose> {
    let (terrain, grid) = (knowledge.terrain(), knowledge.terrain().grid());
    let squad = knowledge.squad().map(|seen| seen.pose);
    let Some(own) = squad.min_by_key(|own| grid.span(own.cell, enemy.cell)) else {
        return Vec::new();
    };
    let weigh = |cell: Cell| {
        let [standing, low] =
            [Posture::Stand, Posture::Crouch].map(|posture| Pose { cell, posture, ..enemy });
        let steps = grid.steps(cell, own.cell);
        (work.spend_on_lines(3, steps) && terrain.has_line(standing, own)).then_some(())?;
        let drawback = 7 * i64::from(grid.steps(cell, enemy.cell)) + 2 * i64::from(steps)
            - 20 * terrain.cover(own.cell, cell) as i64;
        Some((drawback, if terrain.has_line(low, own) { low } else { standing }))
    };
    let (columns, rows) = terrain.around(enemy.cell, REACH);
    let cells = rows.flat_map(|y| columns.clone().map(move |x| Cell::new(x, y)));
    let mut places: Vec<_> =
        cells.filter(|cell| terrain.is_free(*cell)).filter_map(weigh).collect();
    places.sort_by_key(|(drawback, _)| *drawback);
    places.into_iter().take(KEPT).map(|(_, pose)| pose).collect()
}
