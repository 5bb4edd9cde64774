//! Round 0: puts each soldier where his player wants him, before anybody has looked around.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wego_protocol::{Cell, Pose, Team};

use crate::Happening;
use crate::field::Field;
use crate::orders::{AnyOrder, Deploy};
use crate::soldiers::Actor;

/// Where each team may put its soldiers before the first round. With none, there is no deployment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Deployment(Vec<(Team, Vec<Cell>)>);

impl Deployment {
    /// Adds to a team's zone.
    pub fn allow(&mut self, team: Team, cells: impl IntoIterator<Item = Cell>) {
        let all: BTreeSet<Cell> = self.zone(team).iter().copied().chain(cells).collect();
        self.0.retain(|(other, _)| *other != team);
        self.0.push((team, all.into_iter().collect()));
        self.0.sort_by_key(|(team, _)| *team);
    }

    /// A team's cells.
    pub fn zone(&self, team: Team) -> &[Cell] {
        self.0.iter().find(|(other, _)| *other == team).map_or(&[], |(_, cells)| cells)
    }

    /// Each team with its cells.
    pub fn zones(&self) -> &[(Team, Vec<Cell>)] {
        &self.0
    }

    /// Whether there is no deployment.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// One with no order stays. Of two who want one cell, the second gets the nearest free one.
pub(super) fn run(field: &mut Field) {
    let Field { setting, soldiers, scenery, deployment, log, .. } = field;
    let (zones, mut actors) = (std::mem::take(deployment), soldiers.by_id());
    // The shuffle orders the players and not their soldiers, so that a forecast can do without it.
    let mut places = BTreeMap::new();
    for actor in &actors {
        places.entry(actor.who.seat).or_insert(*actor.rank);
    }
    actors.sort_by_key(|actor| (places[&actor.who.seat], actor.who.id));
    let staying = actors.iter().filter(|actor| wanted(actor).is_none() && !actor.who.phantom);
    let mut taken: BTreeSet<Cell> = staying.map(|actor| actor.pose.cell).collect();
    for actor in &mut actors {
        let Some(pose) = wanted(actor) else { continue };
        let zone = zones.zone(actor.who.team).iter().copied();
        let free = zone.filter(|cell| scenery.terrain().is_free(*cell) && !taken.contains(cell));
        let nearest = free.min_by_key(|cell| (setting.rules.grid.span(pose.cell, *cell), *cell));
        *actor.pose = Pose { cell: nearest.unwrap_or(actor.pose.cell), ..pose };
        taken.insert(actor.pose.cell);
        actor.record(Happening::Deployed { pose: *actor.pose }, log);
    }
}

fn wanted(actor: &Actor<'_>) -> Option<Pose> {
    let AnyOrder::Deploy(Deploy(pose)) = actor.agenda.order()? else { return None };
    Some(pose)
}
