//! A stranger's replay can be made to take any time or memory, so a gateway opens only modest ones.

use std::time::Duration;

use wego_content::gzip;
use wego_content::replay::{Header, PlayedRound};
use wego_sim::{Happening, Setup};

use super::{Failure, truth};

const UNPACKED_BYTES: usize = 2 << 20;
/// Each byte of a round's line can become an event.
const LINE_BYTES: usize = 256 << 10;
const ROUNDS: usize = 200;
const EVENTS: usize = 60_000;
const EVENTS_IN_A_ROUND: usize = 10_000;
const SOLDIERS: usize = 256;
/// A film's log repeats the names in each line.
const NAME_BYTES: usize = 256;
const CELLS: u32 = 256 * 256;
const SIGHT_RANGE: u32 = 48;
/// Clouds and live grenades, in the whole battle.
const HAZARDS: usize = 500;
const FIXTURES: usize = 4096;
const OBJECTIVES: usize = 32;
/// In all zones together.
const ZONE_CELLS: usize = 16_384;
/// Of a blast that can wear the terrain down.
const BREACH_RADIUS: u32 = 8;
/// For all of a round's plans.
const SEARCH_NODES: u64 = 3_200_000;
/// How often in a round any soldier can look at any other.
const GLANCES: u64 = 4_000_000;
/// For playing all rounds again. It is well within the work that a gateway allows at once.
pub(super) const TIME: Duration = Duration::from_millis(500);

pub(super) fn too_large() -> Failure {
    let text = "this replay is too large to watch here, so save it and open it in wego-play";
    Failure::new("too_large", text)
}

pub(super) fn unpack(file: &[u8]) -> Result<Vec<u8>, Failure> {
    let is_packed = |bytes: &[u8]| bytes.first() == Some(&0x1f);
    let unpacked = match is_packed(file) {
        true => gzip::unpack(file, UNPACKED_BYTES).map_err(|why| {
            Failure::new("bad_replay", format_args!("the replay cannot be unpacked: {why}"))
        })?,
        false => (file.len() <= UNPACKED_BYTES).then(|| file.to_vec()),
    };
    let fits = |text: &Vec<u8>| {
        // The reader would unpack once more what was packed twice.
        !is_packed(text) && text.split(|byte| *byte == b'\n').all(|line| line.len() <= LINE_BYTES)
    };
    unpacked.filter(fits).ok_or_else(too_large)
}

/// Whether one more round may be kept.
pub(super) fn has_room(rounds: &[PlayedRound], next: &PlayedRound) -> bool {
    let events: usize = rounds.iter().chain([next]).map(|round| round.events.len()).sum();
    rounds.len() < ROUNDS && events <= EVENTS && next.events.len() <= EVENTS_IN_A_ROUND
}

pub(super) fn check(header: &Header, rounds: &[PlayedRound]) -> Result<(), Failure> {
    let Header { setup, players, .. } = header;
    let (terrain, soldiers) = (setup.map.terrain(), || truth::everyone(setup, rounds));
    let mut names = soldiers().map(|him| &him.name).chain(players.iter().map(|him| &him.name));
    let facts = || rounds.iter().flat_map(|round| &round.events).map(|fact| &fact.what);
    let hazards = facts().filter(|what| matches!(what, Happening::Hazard { .. })).count();
    let mut classes = soldiers().filter_map(|him| him.class.as_ref());
    let is_modest = soldiers().count().max(players.len()) <= SOLDIERS
        && names.all(|name| name.len() <= NAME_BYTES)
        && u32::from(terrain.width()) * u32::from(terrain.height()) <= CELLS
        && classes.all(|it| {
            it.name.len() <= NAME_BYTES && u32::from(it.sight.unwrap_or(0)) <= SIGHT_RANGE
        })
        && hazards + setup.alterations.hazards.len() <= HAZARDS
        && setup.map.fixtures().len() + setup.alterations.fixtures.len() <= FIXTURES
        && setup.map.zones().iter().map(|zone| zone.cells.len() + zone.name.len()).sum::<usize>()
            <= ZONE_CELLS
        && setup.objectives.len() <= OBJECTIVES
        && setup.rules.sight.range <= SIGHT_RANGE;
    is_modest.then_some(()).ok_or_else(too_large)
}

/// Whether no single round can take long to play again. If not, only the truth is shown.
pub(super) fn is_quick(setup: &Setup, rounds: &[PlayedRound]) -> bool {
    let (rules, soldiers) = (&setup.rules, truth::everyone(setup, rounds).count() as u64);
    let plans = rounds.iter().map(|round| round.plans.len() as u64).max().unwrap_or(0);
    let looks = u64::from(rules.timeline.round_ms.0 / rules.movement.look_ms.0.max(1));
    let breaches_widely = rules.terrain != Default::default()
        && rules.catalog().grenades.values().any(|grenade| grenade.radius > BREACH_RADIUS);
    !breaches_widely
        && plans * u64::from(rules.movement.search_nodes) <= SEARCH_NODES
        && looks * soldiers * soldiers <= GLANCES
}
