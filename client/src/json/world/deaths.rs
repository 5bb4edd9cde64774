//! The report of his death, its film, and his corpses.

use std::sync::Arc;
use std::time::Instant;

use wego_protocol::world::{Blow, Corpse, Death, FatalRound, Killer, Loss, Report};
use wego_sim::Knowledge;

use super::chart::Chart;
use crate::json::shapes::{self, Footage, KillerKind, LostItems};
use crate::json::surroundings::Surroundings;
use crate::json::{describe, film, gear};

/// Each has the time at which it was told, from which its timers count.
#[derive(Default)]
pub(super) struct Deaths {
    report: Option<(Instant, Report)>,
    corpses: Vec<(Instant, Corpse)>,
}

impl Deaths {
    /// A report stays until it is dismissed, though the server drops it at his first order.
    pub(super) fn take(&mut self, Death { report, corpses }: Death, now: Instant) {
        self.report = report.map(|report| (now, report)).or(self.report.take());
        self.corpses = corpses.into_iter().map(|corpse| (now, corpse)).collect();
    }

    /// Says whether there was a report.
    pub(super) fn dismiss(&mut self) -> bool {
        self.report.take().is_some()
    }

    pub(super) fn report(&self, now: Instant, chart: &Chart) -> Option<shapes::Death> {
        let (told, report) = self.report.as_ref()?;
        let (passed, Blow { by, weapon, direction, zone }) =
            (ms_between(*told, now), report.blow.clone());
        let (kind, name) = match by {
            Killer::Unseen => (KillerKind::Unseen, None),
            Killer::Player(name) => (KillerKind::Player, Some(name)),
            Killer::Npc(name) => (KillerKind::Npc, Some(name)),
            Killer::Himself => (KillerKind::Own, None),
        };
        let lost = |Loss { kind, count, cartridges }| LostItems { kind, count, cartridges };
        Some(shapes::Death {
            killer: shapes::Killer { kind, name, weapon, direction, zone },
            away: report.away,
            ms_ago: report.ms_ago.saturating_add(passed),
            lost: report.lost.iter().cloned().map(lost).collect(),
            corpse: corpse(&report.corpse, passed, chart),
            has_film: report.round.is_some(),
        })
    }

    /// Those that still lie.
    pub(super) fn corpses(&self, now: Instant, chart: &Chart) -> Vec<shapes::Corpse> {
        let all = self.corpses.iter().map(|(told, his)| (his, ms_between(*told, now)));
        let lying = all.filter(|(his, passed)| his.ms_left > *passed);
        lying.map(|(his, passed)| corpse(his, passed, chart)).collect()
    }

    /// `None` if there is none, or it cannot be read.
    pub(super) fn fatal_round(&self) -> Option<Footage> {
        let FatalRound { rules, map, team, seat, footage } =
            self.report.as_ref()?.1.round.as_ref()?;
        let (view, story, update) = footage.read().ok()?;
        let rules = Arc::new(serde_json::from_str(rules).ok()?);
        let before = Knowledge::new(rules, map, (*team, *seat), view)?;
        let mut after = before.clone();
        // Nothing is planned from it, so it is worth showing even if it is out of step.
        after.apply(&story, &update).ok();
        Some(Footage {
            map: describe::map(&map.name, Surroundings::known(&after), after.landmarks()),

            piles: gear::piles(&before),
            film: film::of_a_side(&before, &story, &after),
        })
    }
}

fn corpse(corpse: &Corpse, passed_ms: u64, chart: &Chart) -> shapes::Corpse {
    shapes::Corpse {
        place: corpse.place.clone(),
        cell: corpse.cell,
        pile: corpse.pile.into(),
        ms_left: corpse.ms_left.saturating_sub(passed_ms),
        way: chart.way_to(&corpse.place),
    }
}

fn ms_between(earlier: Instant, later: Instant) -> u64 {
    later.saturating_duration_since(earlier).as_millis() as u64
}
