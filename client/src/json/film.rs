//! Makes films: where everyone starts, and single events.

use std::collections::BTreeMap;

use wego_protocol::{Deed, EventKind, Presence, Reason, SeenSoldier, Story, Team};
use wego_sim::{Fact, Happening, Knowledge, Planner};

use super::describe::{self, kind_name, soldiers};
use super::id::Id;
use super::shapes::{self, Film, FilmEvent, Happened, Soldier};
use super::surroundings::Surroundings;
use super::{actions, goals};

/// A side's story, with each stretch of movement unrolled into turns and steps.
pub(super) fn of_a_side(before: &Knowledge, story: &Story, after: &Knowledge) -> Film {
    let (rules, now) = (after.rules(), Surroundings::known(after));
    let mut cells: BTreeMap<_, _> =
        before.view().soldiers.iter().map(|seen| (seen.id, seen.pose.cell)).collect();
    let mut events = Vec::with_capacity(2 * story.events.len());
    for event in &story.events {
        let soldier = event.soldier.map(Id::from);
        if let (EventKind::Sighted { pose, .. }, Some(soldier)) = (&event.kind, event.soldier) {
            cells.insert(soldier, pose.cell);
        }
        let what = perceived(now, &event.kind);
        events.extend(what.map(|what| FilmEvent { ms: event.ms, soldier, what }));
        let Some(cell) = event.soldier.and_then(|id| cells.get_mut(&id)) else { continue };
        for beat in event.beats() {
            let facing = beat.facing;
            let what = beat.step_time.map_or(Happened::Turn { facing }, |time| {
                *cell = rules.grid.neighbour(*cell, facing).unwrap_or(*cell);
                Happened::Step { cell: *cell, facing, time, run: false }
            });
            events.push(FilmEvent { ms: beat.ms, soldier, what });
        }
    }
    let mut cast = soldiers(before);
    let newcomers =
        after.view().soldiers.iter().filter(|seen| before.view().soldier(seen.id).is_none());
    cast.extend(newcomers.filter_map(|seen| describe::soldier(after, seen)).map(unseen));
    // One who came into sight and left by an exit is in neither view.
    for event in &story.events {
        if let (EventKind::Sighted { pose, health, weapon, red }, Some(soldier)) =
            (&event.kind, event.soldier)
            && cast.iter().all(|known| known.id != soldier.into())
        {
            let (pose, health, weapon, red) = (*pose, *health, *weapon, *red);
            let presence = Presence::LastSeen;
            let seen = SeenSoldier { id: soldier, presence, pose, health, weapon, red };
            cast.extend(describe::soldier(after, &seen).map(unseen));
        }
    }
    let start = Surroundings { rules, ..Surroundings::known(before) };
    Film { goals: goals::known(before), ..assemble(start, &before.view().scores, cast, events) }
}

fn unseen(soldier: Soldier) -> Soldier {
    Soldier { presence: shapes::Presence::Unseen, ..soldier }
}

/// The squad carrying out its plan, while nobody else does anything.
pub(super) fn of_a_plan(planner: &Planner) -> Film {
    let knowledge = planner.knowledge();
    let (start, scores) = (Surroundings::known(knowledge), &knowledge.view().scores);
    of_facts(start, scores, soldiers(knowledge), &planner.rehearsal().facts)
}

/// Everyone in the cast stays in sight.
pub(super) fn of_facts(
    start: Surroundings<'_>,
    scores: &[(Team, u32)],
    cast: Vec<Soldier>,
    facts: &[Fact],
) -> Film {
    let event = |fact: &Fact| {
        let what = as_it_was(start, &fact.what)?;
        Some(FilmEvent { ms: fact.ms, soldier: fact.soldier.map(Id::from), what })
    };
    assemble(start, scores, cast, facts.iter().filter_map(event).collect())
}

fn assemble(
    start: Surroundings<'_>,
    scores: &[(Team, u32)],
    cast: Vec<Soldier>,
    mut events: Vec<FilmEvent>,
) -> Film {
    events.sort_by_key(|event| event.ms);
    actions::mark_runs(start.rules, &cast, &mut events);
    let actions = actions::of(start.rules, &cast, &events);
    let mut fixtures: BTreeMap<_, _> =
        start.all_fixtures().into_iter().map(|it| (it.cell, it)).collect();
    for event in &events {
        if let Happened::TerrainChanged { fixture } = &event.what {
            fixtures.entry(fixture.cell).or_insert_with(|| start.undamaged(fixture.cell));
        }
    }
    let (fixtures, hazards, scores) =
        (fixtures.into_values().collect(), start.all_hazards(), goals::scores(scores));
    Film {
        cast,
        events,
        actions,
        log: Vec::new(),
        piles: None,
        fixtures,
        hazards,
        scores,
        goals: Vec::new(),
    }
}

fn did(deed: Deed) -> Happened {
    Happened::Did { deed: deed.label(), text: deed.to_string() }
}

fn skipped(order: u8, reason: Reason) -> Happened {
    Happened::Skipped { order, reason: reason.label(), text: reason.to_string() }
}

fn stood_down(reason: Reason) -> Happened {
    Happened::StoodDown { reason: reason.label(), text: reason.to_string() }
}

/// `None` for movement.
fn perceived(field: Surroundings<'_>, kind: &EventKind) -> Option<Happened> {
    let rules = field.rules;
    Some(match *kind {
        EventKind::Sighted { pose, health, weapon, red } => {
            Happened::Sighted { pose, health, weapon: kind_name(rules, weapon), red }
        }
        EventKind::Lost => Happened::Lost,
        EventKind::Posed { posture } => Happened::Posed { posture },
        EventKind::Shot { weapon, mode, overwatch, cell } => {
            Happened::Shot { weapon: kind_name(rules, weapon), mode, overwatch, cell, target: None }
        }
        EventKind::Struck { by, direction, impact, zone, damage, health } => {
            let by = by.map(Id::from);
            Happened::Struck { by, direction, from: None, impact, zone, damage, health }
        }
        EventKind::Died => Happened::Died,
        EventKind::Threw { item } => Happened::Threw { item: kind_name(rules, item) },
        EventKind::Blast { item, cell } => {
            Happened::Blast { item: kind_name(rules, item), cell, witnesses: None }
        }
        EventKind::Healed { health } => Happened::Healed { health },
        EventKind::Armed { weapon } => Happened::Armed { weapon: kind_name(rules, weapon) },
        EventKind::Blocked { cell, by } => Happened::Blocked { cell, by: by.map(Id::from) },
        EventKind::Did { deed } => did(deed),
        EventKind::Skipped { order, reason } => skipped(order, reason),
        EventKind::StoodDown { reason } => stood_down(reason),
        EventKind::Finished => Happened::Finished,
        EventKind::FoundObstacle { cell, ground } => {
            Happened::FoundObstacle { team: None, cell, ground }
        }
        EventKind::FoundPile { pile, cell, corpse } => {
            Happened::FoundPile { team: None, pile: pile.into(), cell, corpse }
        }
        EventKind::Marked { red } => Happened::Marked { red },
        EventKind::Left => Happened::Left,
        EventKind::TerrainChanged { fixture } => {
            Happened::TerrainChanged { fixture: field.fixture(fixture) }
        }
        EventKind::FoundHazard { hazard } => Happened::FoundHazard { hazard: field.hazard(hazard) },
        EventKind::Deployed { pose } => Happened::Deployed { pose },
        EventKind::Scored { team, points } => Happened::Scored { team: team.into(), points },
        _ => return None,
    })
}

/// `None` for who saw whom.
fn as_it_was(field: Surroundings<'_>, what: &Happening) -> Option<Happened> {
    let rules = field.rules;
    Some(match *what {
        Happening::Turn { facing } => Happened::Turn { facing },
        Happening::Step { cell, facing, time } => Happened::Step { cell, facing, time, run: false },
        Happening::Posed { posture } => Happened::Posed { posture },
        Happening::Shot { weapon, mode, overwatch, cell, target } => {
            let (weapon, target) = (kind_name(rules, weapon), target.map(Id::from));
            Happened::Shot { weapon, mode, overwatch, cell: Some(cell), target }
        }
        Happening::Struck { by, from, impact, zone, damage, health } => {
            let (by, from) = (Some(by.into()), Some(from));
            Happened::Struck { by, direction: None, from, impact, zone, damage, health }
        }
        Happening::Died => Happened::Died,
        Happening::Left => Happened::Left,
        Happening::Marked { red } => Happened::Marked { red },
        Happening::Threw { item } => Happened::Threw { item: kind_name(rules, item) },
        Happening::Blast { item, cell, ref witnesses } => Happened::Blast {
            item: kind_name(rules, item),
            cell,
            witnesses: Some(witnesses.clone()),
        },
        Happening::Healed { health } => Happened::Healed { health },
        Happening::Outfitted { weapon, armor } => {
            Happened::Outfitted { weapon: kind_name(rules, weapon), armor }
        }
        Happening::Spent { id, item } => {
            Happened::Spent { id: id.into(), item: kind_name(rules, item) }
        }
        Happening::Blocked { cell, by } => Happened::Blocked { cell, by: Some(by.into()) },
        Happening::Did { deed } => did(deed),
        Happening::Done { order } => Happened::Done { order },
        Happening::Skipped { order, reason } => skipped(order, reason),
        Happening::StoodDown { reason } => stood_down(reason),
        Happening::Finished => Happened::Finished,
        Happening::TerrainChanged { fixture } => {
            Happened::TerrainChanged { fixture: field.fixture(fixture) }
        }
        Happening::Hazard { hazard } => Happened::FoundHazard { hazard: field.hazard(hazard) },
        Happening::Deployed { pose } => Happened::Deployed { pose },
        Happening::Scored { team, points, .. } => Happened::Scored { team: team.into(), points },
        Happening::FoundObstacle { team, cell, ground } => {
            Happened::FoundObstacle { team: Some(team.into()), cell, ground }
        }
        Happening::FoundPile { team, pile, cell, corpse } => {
            Happened::FoundPile { team: Some(team.into()), pile: pile.into(), cell, corpse }
        }
        Happening::Dropped { id, item, pile, cell } => Happened::Dropped {
            id: id.into(),
            item: kind_name(rules, item),
            pile: pile.into(),
            cell,
        },
        _ => return None,
    })
}
