//! What a side learns from what its soldiers see: enemies, obstacles, changes, smoke and piles.

use wego_protocol::{Cell, Ground, Hazard, Pile, Pose, Posture, Reason};

use super::sight::Sighting;
use super::{Lineup, Sight, Tick};
use crate::log::{Bookmark, Log};
use crate::objects::Objects;
use crate::scenery::Scenery;
use crate::sides::Side;
use crate::soldiers::Actor;
use crate::{Happening, PileKind};

/// Tells his side of the obstacles and piles that he is the first to see.
pub(super) fn discover(
    tick: &Tick<'_>,
    observer: &Actor<'_>,
    side: &mut Side,
    objects: &mut Objects,
    scenery: &Scenery,
    log: &mut Log,
) {
    if !scenery.is_empty() {
        look_at_scenery(tick, observer, side, scenery, log);
    }
    if tick.map.has_secrets() && side.note_look(observer.who.id, *observer.pose) {
        find_obstacles(tick, observer, side, log);
    }
    // A side mostly knows every pile, and then no query is needed.
    if objects.pile_ids().all(|id| side.knows_pile(id)) {
        return;
    }
    for pile in objects.piles_where(|pile| spots(tick, observer, side, pile)) {
        side.find_pile(pile, log);
    }
}

fn look_at_scenery(
    tick: &Tick<'_>,
    observer: &Actor<'_>,
    side: &mut Side,
    scenery: &Scenery,
    log: &mut Log,
) {
    if side.scenery().fixtures() != scenery.fixtures() {
        for fixture in scenery.fixtures() {
            if !side.knows_fixture(fixture)
                && tick.sees_cell(observer, fixture.cell, Posture::Stand)
            {
                side.see_fixture(*fixture, log);
            }
        }
    }
    for hazard in scenery.hazards() {
        if !side.scenery().hazards().contains(&hazard) && spots_hazard(tick, observer, hazard) {
            side.find_hazard(hazard, log);
        }
    }
}

/// A cloud is seen from any edge, and from inside. A grenade lies on the ground.
fn spots_hazard(tick: &Tick<'_>, observer: &Actor<'_>, hazard: Hazard) -> bool {
    if !hazard.smoke {
        return tick.sees_cell(observer, hazard.cell, Posture::Prone);
    }
    let (Pose { cell: here, .. }, terrain) = (*observer.pose, &tick.terrain);
    let is_in_smoke = terrain.smoke().binary_search(&here).is_ok();
    let is_seen = |cell: Cell| {
        tick.rules.faces(observer.abilities.sight, *observer.pose, cell)
            && terrain.is_clear(here, cell, Ground::High)
            && (tick.rules.grid.steps(here, cell) <= 1
                || !is_in_smoke && !terrain.has_smoke_between(here, cell))
    };
    let radius = tick.rules.grenade(hazard.item).map_or(0, |grenade| grenade.radius);
    observer.vitals.alive && terrain.cloud(hazard.cell, radius).any(is_seen)
}

fn find_obstacles(tick: &Tick<'_>, observer: &Actor<'_>, side: &mut Side, log: &mut Log) {
    let near = tick.terrain.around(observer.pose.cell, observer.abilities.sight as u16);
    let mut found = Vec::new();
    let mut look_at = |cell| {
        if side.terrain().is_free(cell) && tick.sees_cell(observer, cell, Posture::Stand) {
            found.push(cell);
        }
    };
    // A short list is quicker to go through than all the columns in range.
    if tick.map.is_charted() && tick.map.hidden().len() <= 2 * near.0.len() {
        let is_near = |cell: &&Cell| near.0.contains(&cell.x) && near.1.contains(&cell.y);
        tick.map.hidden().iter().filter(is_near).for_each(|cell| look_at(*cell));
    } else {
        tick.terrain.visit_differences(side.terrain(), near, look_at);
    }
    // Replays have them row by row.
    found.sort_unstable_by_key(|cell| (cell.y, cell.x));
    found.into_iter().for_each(|cell| side.find_obstacle(cell, tick.terrain.ground(cell), log));
}

/// A corpse is found by each side that saw the soldier die, and by anyone who sees it lie.
pub(super) fn spot_corpse(
    tick: &Tick<'_>,
    lineup: &Lineup<'_>,
    sight: &Sight,
    sides: &mut [Side],
    log: &mut Log,
    dead: usize,
    corpse: Pile,
) {
    for (index, side) in sides.iter_mut().enumerate() {
        if sight.is_seen_by(dead, index) {
            side.find_pile(corpse, log);
        }
    }
    for observer in lineup.all() {
        let side = &mut sides[sight.side_of(observer)];
        if spots(tick, &lineup[observer], side, &corpse) {
            side.find_pile(corpse, log);
        }
    }
}

/// Tells each side which enemies have come into its sight, and, at `before`, which have left it.
pub(super) fn report_enemies(
    lineup: &mut Lineup<'_>,
    sight: &mut Sight,
    sides: &mut [Side],
    log: &mut Log,
    before: Bookmark,
) {
    let mut losses = Vec::new();
    for Sighting { target, side, seen } in sight.take_sightings() {
        let (enemy, team) = (&lineup[target], sides[side].team());
        if !seen {
            sides[side].lose_enemy(enemy.who.id);
            if enemy.vitals.alive {
                losses.push((enemy.who.id, Happening::Lost { team }));
            }
            continue;
        }
        enemy.record(Happening::Sighted { team }, log);
        if sides[side].sight_enemy(enemy.who.id) {
            for soldier in lineup.all().filter(|soldier| sight.side_of(*soldier) == side) {
                lineup[soldier].stand_down(Reason::ENEMY_SIGHTED, log);
            }
        }
    }
    log.record_at(before, losses);
}

/// Whether he sees a pile that his side does not know of.
fn spots(tick: &Tick<'_>, observer: &Actor<'_>, side: &Side, pile: &Pile) -> bool {
    let stands = PileKind::of(pile.id, pile.corpse) == PileKind::Container;
    let height = if stands { Posture::Stand } else { Posture::Prone };
    !side.knows_pile(pile.id) && tick.sees_cell(observer, pile.cell, height)
}
