//! From a mode and its players' squads to the setup of a battle.

use std::sync::Arc;

use wego_protocol::limits::MAX_SQUAD;
use wego_protocol::{Area, Cell, Facing, Pose, Posture, Seat, Team};
use wego_sim::{Recruit, Seed, Setup, Terrain, scattered_id};

use super::{Mode, Squad};
use crate::maps::BattleMap;

/// What is left to chance before a battle.
#[derive(Clone)]
#[non_exhaustive]
pub struct Draw {
    /// One of the mode's.
    pub map: Arc<BattleMap>,
    /// By team: its place among the map's spawns.
    pub spawns: Vec<usize>,
    /// For each of the mode's containers: a number that picks its cell.
    loot: Vec<u64>,
}

impl Draw {
    /// `below` rolls a number under its bound. No seat is favoured, even on a lopsided map.
    pub fn new(mode: &Mode, mut below: impl FnMut(u64) -> u64) -> Self {
        let map = mode.maps[below(mode.maps.len() as u64) as usize].clone();
        let fixed: Vec<usize> = mode.sides.iter().filter_map(|side| side.spawn).collect();
        let open = (0..).filter(|spawn| !fixed.contains(spawn));
        let mut open: Vec<usize> = open.take(mode.sides.len() - fixed.len()).collect();
        for last in (1..open.len()).rev() {
            open.swap(last, below(last as u64 + 1) as usize);
        }
        let mut open = open.into_iter();
        let spawns =
            mode.sides.iter().filter_map(|side| side.spawn.or_else(|| open.next())).collect();
        Self { map, spawns, loot: mode.loot.iter().map(|_| below(u32::MAX.into())).collect() }
    }

    /// `squads` go by seat. Soldiers for whom the spawn has no room are left out.
    pub fn setup<'a>(
        &self,
        mode: &Mode,
        seed: Seed,
        squads: impl IntoIterator<Item = &'a Squad>,
    ) -> Setup {
        let (arena, terrain) = (&self.map, self.map.map.terrain());
        let cells_of = |spawn: usize| arena.spawns.get(spawn).map_or(&[][..], Vec::as_slice);
        let mut spawns: Vec<_> = self.spawns.iter().map(|spawn| cells_of(*spawn).iter()).collect();
        let mut setup = Setup::new(mode.rules.clone(), arena.map.clone(), seed);
        for (seat, squad) in (0..mode.seats() as u32).map(Seat).zip(squads) {
            let team = mode.team_of(seat);
            let placed = squad.members.iter().zip(&mut spawns[team.0 as usize - 1]);
            for (index, ((name, stats, items), &cell)) in placed.enumerate() {
                let pose = Pose {
                    cell,
                    facing: towards_the_middle(terrain, cell, arena.mirror_spawns),
                    posture: Posture::Stand,
                };
                let id = scattered_id(seed, (seat.0 as usize * MAX_SQUAD + index) as u16);
                let mut recruit = Recruit::new(id, name, (team, seat), pose);
                (recruit.stats, recruit.items) = (*stats, items.clone());
                recruit.class = squad.classes.get(index).cloned().flatten();
                setup.enlist(recruit);
            }
        }
        arena.containers.iter().for_each(|(cell, kinds)| setup.add_container(*cell, kinds));
        for ((zone, kinds), roll) in mode.loot.iter().zip(&self.loot) {
            let cells =
                arena.map.zone(zone).map(|zone| free_cells(&setup, zone)).unwrap_or_default();
            if let Some(cell) = cells.get(*roll as usize % cells.len().max(1)) {
                setup.add_container(*cell, kinds);
            }
        }
        for (team, spawn) in (1..).map(Team).zip(&self.spawns).filter(|_| mode.deployment) {
            let zone = arena.map.zone(&format!("deploy-{}", spawn + 1));
            let cells = zone.iter().flat_map(|zone| &zone.cells).chain(cells_of(*spawn));
            setup.deployment.allow(team, cells.copied());
        }
        setup.objectives = mode.sides.iter().flat_map(|side| side.objectives.clone()).collect();
        (setup.scores, setup.kinds) = (mode.scores, mode.kinds.clone());
        setup
    }
}

/// Those with no obstacle and no container.
fn free_cells(setup: &Setup, zone: &Area) -> Vec<Cell> {
    let is_free = |cell: &Cell| {
        setup.map.terrain().is_free(*cell) && setup.containers.iter().all(|it| it.cell != *cell)
    };
    zone.cells.iter().copied().filter(is_free).collect()
}

fn towards_the_middle(terrain: &Terrain, cell: Cell, is_mirrored: bool) -> Facing {
    if !is_mirrored {
        let middle = Cell::new(terrain.width() / 2, terrain.height() / 2);
        return terrain.grid().facing_towards(cell, middle, Facing::E);
    }
    // The true middle may lie between cells, so he faces the cell that is opposite his own.
    let opposite = Cell::new(terrain.width() - 1 - cell.x, terrain.height() - 1 - cell.y);
    let inwards = if opposite.x >= cell.x { Facing::E } else { Facing::W };
    terrain.grid().facing_towards(cell, opposite, inwards)
}
