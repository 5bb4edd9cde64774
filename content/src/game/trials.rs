//! Starts a mode's battles as players could, so that whatever `check` passes runs.

use std::sync::Arc;

use wego_protocol::Seat;
use wego_sim::{Battle, Seed, SetupError};

use super::guide::Blurb;
use super::squads::Member;
use super::{Draw, Mode, Side, Squad};
use crate::names;

/// On each map.
const MAX_LINEUPS: usize = 256;

/// Each with its key within the mode. `keys` has the key of each of a setup's objectives.
pub(super) fn mistakes(mode: &Mode, keys: &[String]) -> Vec<(String, String)> {
    let (lineups, mut found) = (lineups(mode), Vec::new());
    for (index, map) in mode.maps.iter().enumerate() {
        let mut draw = Draw::new(mode, |_| 0);
        draw.map = map.clone();
        let failure = lineups.iter().find_map(|(squads, note)| {
            let setup = draw.setup(mode, Seed::from(0), squads.iter().map(Arc::as_ref));
            Some((Battle::new(&setup).err()?, note))
        });
        found.extend(failure.map(|(error, note)| match error {
            SetupError::Objective { index, mistake } => {
                (format!("{}.{}", keys[index], mistake.key), mistake.message + note)
            }
            other => (format!("maps.{index}"), other.to_string() + note),
        }));
    }
    found
}

pub(super) fn try_squads(mode: &Mode, squads: &[Arc<Squad>]) -> Result<(), String> {
    let mut sizes = vec![0; mode.sides.len()];
    for (seat, squad) in (0..).map(Seat).zip(squads) {
        sizes[mode.team_of(seat).0 as usize - 1] += squad.members.len();
    }
    let mut draw = Draw::new(mode, |_| 0);
    let drawn: Vec<usize> = mode
        .sides
        .iter()
        .zip(&draw.spawns)
        .filter(|(side, _)| side.spawn.is_none())
        .map(|(_, spawn)| *spawn)
        .collect();
    for map in &mode.maps {
        for (side, size) in mode.sides.iter().zip(&sizes) {
            let spawns = side.spawn.as_ref().map_or(&drawn[..], std::slice::from_ref);
            if spawns.iter().any(|spawn| map.check_room(*spawn, *size).is_err()) {
                return Err("a team has more soldiers than a map has spawns".into());
            }
        }
        if mode.sides.iter().any(|side| !side.objectives.is_empty()) {
            draw.map = map.clone();
            let setup = draw.setup(mode, Seed::from(0), squads.iter().map(Arc::as_ref));
            Battle::new(&setup).map_err(|error| error.to_string())?;
        }
    }
    Ok(())
}

/// Squads by seat, for each mix of the sides' choices. With each, what to add to a mistake that only
/// it shows. Those with the fewest changes come first.
fn lineups(mode: &Mode) -> Vec<(Vec<Arc<Squad>>, String)> {
    let seats = || (0..mode.seats() as u32).map(Seat);
    let mut lineups =
        vec![(Vec::from_iter(seats().map(|seat| mode.computer_squad(seat))), Vec::new())];
    for (team, side) in (1..).zip(&mode.sides).filter(|(_, side)| side.players > 0) {
        let is_his = |seat: Seat| mode.team_of(seat).0 == team && !mode.is_the_computers(seat);
        let mut mixed = Vec::new();
        for (squad, what) in other_choices(mode, side) {
            for (squads, notes) in &lineups {
                let squads =
                    seats().zip(squads).map(|(seat, its)| if is_his(seat) { &squad } else { its });
                let notes = [&notes[..], &[format!("team {team} has {what}")]].concat();
                mixed.push((squads.cloned().collect(), notes));
            }
        }
        lineups.append(&mut mixed);
        lineups.sort_by_key(|(_, notes)| notes.len());
        lineups.truncate(MAX_LINEUPS);
    }
    let note = |notes: Vec<String>| {
        if notes.is_empty() { String::new() } else { format!(", if {}", notes.join(" and ")) }
    };
    lineups.into_iter().map(|(squads, notes)| (squads, note(notes))).collect()
}

/// A built squad need have no soldier or item that an objective names. It may also have a namesake
/// of such a soldier, since those who are hired go by their class.
fn other_choices(mode: &Mode, side: &Side) -> Vec<(Arc<Squad>, String)> {
    let named = side.squads.iter().skip(1);
    let named =
        named.filter_map(|name| Some((mode.squad(name).ok()?, format!("the squad {name:?}"))));
    let settings =
        || mode.sides.iter().flat_map(|side| &side.objectives).flat_map(|it| it.settings.values());
    let classes = mode.shop.classes.values().map(|it| it.class.name.as_str());
    let namesakes = classes.filter(|name| {
        settings().filter_map(|it| it.as_str()).any(|it| names::same(it.trim(), name))
    });
    let built = |name: &str| {
        let (stats, items, class) = Default::default();
        let squad =
            Squad::new(vec![Member { name: name.into(), stats, items, class }], Blurb::default());
        (Arc::new(squad), "a squad that a player has built".to_owned())
    };
    named.chain(["-"].into_iter().chain(namesakes).filter(|_| side.budget > 0).map(built)).collect()
}
