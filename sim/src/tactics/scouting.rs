//! Where a squad looks for an enemy that it cannot see.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wego_protocol::{Cell, Pose, Presence, SoldierId};

use super::bearings::Bearings;
use super::patrol::{Patrol, middle};
use super::sectors::Sectors;
use super::work::Work;
use crate::Knowledge;
use crate::dice::Rolls;

/// A place is searched once a soldier has a line to it from this near.
const CLOSE: u16 = 6;
/// After this many rounds, a place is as good as never searched.
const FRESH_ROUNDS: u32 = 12;
/// How many steps a round of being left alone makes up for.
const STEPS_PER_ROUND: i64 = 6;
/// Chance makes a place seem nearer by fewer steps than this.
const NOISE: u64 = 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Scouting {
    sectors: Option<Sectors>,
    /// The round in which each spot was last searched, if that is recent.
    searched_in: BTreeMap<Cell, u32>,
    /// Last sightings that have been followed up.
    cold: BTreeMap<SoldierId, Cell>,
    patrol: Patrol,
    goal: Option<Cell>,
    /// The enemy who was last seen at `goal`.
    trail: Option<SoldierId>,
}

impl Scouting {
    pub(super) fn goal(&self) -> Option<Cell> {
        self.goal
    }

    pub(super) fn give_up(&mut self, round: u32) {
        let Some(goal) = self.goal.take() else { return };
        self.cold.extend(self.trail.take().map(|id| (id, goal)));
        self.searched_in.insert(goal, round);
    }

    pub(super) fn update(
        &mut self,
        knowledge: &Knowledge,
        bearings: Bearings,
        round: u32,
        rolls: &mut Rolls,
        work: &mut Work,
    ) {
        let (terrain, grid) = (knowledge.terrain(), knowledge.rules().grid);
        let squad: Vec<Pose> = knowledge.squad().map(|seen| seen.pose).collect();
        let Some(leader) = squad.first().map(|pose| pose.cell) else { return };
        let searched = |cell: Cell| {
            let near = |own: &Pose| {
                grid.steps(own.cell, cell) <= CLOSE.into()
                    && terrain.has_line(*own, Pose { cell, ..*own })
            };
            !terrain.is_free(cell) || squad.iter().any(near)
        };
        let known = self.sectors.take().filter(|sectors| sectors.are_of(terrain));
        let sectors = self.sectors.insert(known.unwrap_or_else(|| {
            let sectors = Sectors::new(terrain, bearings);
            self.goal = first_goal(&sectors, knowledge, leader, work);
            self.patrol = Patrol::heading_for(self.goal.unwrap_or(leader));
            sectors
        }));
        self.searched_in.retain(|_, last| round - *last < FRESH_ROUNDS);
        let near = squad.iter().flat_map(|own| sectors.spots_near(own.cell, CLOSE));
        let near = near.filter(|spot| work.spend(1) && searched(*spot));
        self.searched_in.extend(near.map(|spot| (spot, round)));

        let view = knowledge.view();
        let lost = view.soldiers.iter().filter(|seen| seen.presence == Presence::LastSeen);
        self.cold.retain(|id, _| view.soldier(*id).is_some());
        self.cold.extend(
            lost.clone()
                .filter(|seen| searched(seen.pose.cell))
                .map(|seen| (seen.id, seen.pose.cell)),
        );
        let warm = lost.filter(|seen| self.cold.get(&seen.id) != Some(&seen.pose.cell));
        if let Some(seen) = warm.min_by_key(|seen| grid.steps(leader, seen.pose.cell)) {
            (self.goal, self.trail) = (Some(seen.pose.cell), Some(seen.id));
            self.patrol = Patrol::heading_for(seen.pose.cell);
        } else if self.trail.take().is_some() || self.goal.is_none_or(searched) {
            let whim = rolls.word();
            let appeal_after = |rounds: u32| i64::from(rounds.min(FRESH_ROUNDS)) * STEPS_PER_ROUND;
            let appeal = |centre: Cell, spot: Cell, sector| {
                let last = match terrain.is_free(spot) {
                    true => self.searched_in.get(&spot).copied().unwrap_or(0),
                    false => round,
                };
                let noise = whim.rotate_left(u32::from(spot.x) * 7 + u32::from(spot.y)) % NOISE;
                let steps = i64::from(grid.steps(centre, spot));
                (appeal_after(round - last) - steps + noise as i64, sector)
            };
            let ceiling = appeal_after(round) + NOISE as i64;
            let post = self.patrol.post(terrain, round, whim as u32);
            self.goal = post.into_iter().chain([leader]).find_map(|centre| {
                let appeal = |spot, sector| appeal(centre, spot, sector);
                work.with_at_most(work.left() / 2, |work| {
                    sectors.best(centre, ceiling, work, appeal)
                })
            });
        }
    }
}

/// The enemy most likely starts across the map. If all is rock there, the middle is next best.
fn first_goal(
    sectors: &Sectors,
    knowledge: &Knowledge,
    leader: Cell,
    work: &mut Work,
) -> Option<Cell> {
    let (terrain, grid) = (knowledge.terrain(), knowledge.rules().grid);
    let (right, bottom) = (terrain.width() - 1, terrain.height() - 1);
    let across = Cell::new(right.saturating_sub(leader.x), bottom.saturating_sub(leader.y));
    [across, middle(terrain)].into_iter().find_map(|place| {
        let nearness = |spot, sector| (-i64::from(grid.steps(spot, place)), Reverse(sector));
        work.with_at_most(work.left() / 2, |work| sectors.best(place, 0, work, nearness))
    })
}
