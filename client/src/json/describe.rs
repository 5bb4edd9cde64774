//! What a side knows, as JSON. Ids are strings, and kinds of item go by name.

use serde_json::json;
use wego_protocol::{
    Cell, Class, ItemKind, Landmarks, PlayerInfo, Pose, Posture, Presence, Seat, SeenSoldier, Team,
};
use wego_sim::{Abilities, Budget, Knowledge, Map, Rules, Terrain};

use super::gear;
use super::routes::cells_around;
use super::shapes::{self, Exit, GameMap, GameRules, Limits, Side, Sight, Soldier, WeaponMode};
use super::surroundings::Surroundings;

pub(super) fn map(name: &str, field: Surroundings<'_>, landmarks: &Landmarks) -> GameMap {
    let Surroundings { rules, terrain, .. } = field;
    let row =
        |y| (0..terrain.width()).map(|x| Map::symbol(terrain.ground(Cell::new(x, y)))).collect();
    let exits = landmarks.exits.iter().map(|(cell, to)| Exit { cell: *cell, to: to.clone() });
    GameMap {
        name: name.to_owned(),
        grid: terrain.grid(),
        width: terrain.width(),
        height: terrain.height(),
        rows: (0..terrain.height()).map(row).collect(),
        exits: exits.collect(),
        fixtures: field.all_fixtures(),
        city: landmarks.city,
        full_health: rules.soldier.health,
        sight_range: rules.sight.range,
        cone_degrees: rules.sight.cone_degrees,
        items: gear::catalog(rules),
    }
}

pub(super) fn rules(rules: &Rules) -> GameRules {
    let ruleset = json!(rules)["ruleset"].as_object_mut().map(std::mem::take);
    GameRules { ruleset: ruleset.unwrap_or_default(), items: gear::catalog(rules) }
}

/// A cell as row times width plus column.
pub(super) fn index_of(terrain: &Terrain, cell: Cell) -> u32 {
    u32::from(cell.y) * u32::from(terrain.width()) + u32::from(cell.x)
}

/// The cells where one of `eyes` would see a standing soldier, and with `each`, those of every eye.
pub(super) fn sight(
    rules: &Rules,
    terrain: &Terrain,
    (eyes, range): (&[Pose], Option<u8>),
    each: bool,
) -> Sight {
    const MAX_EYES: usize = 96;
    const MAX_RANGE: u8 = 128;
    let range = range.map_or(rules.sight.range, |range| range.min(MAX_RANGE).into());
    let seen_from = |eye: &Pose| -> Vec<u32> {
        let near = cells_around(terrain, eye.cell, range as u16);
        let standing = |cell| Pose { cell, posture: Posture::Stand, ..*eye };
        near.filter(|cell| {
            terrain.contains(eye.cell) && rules.sees_within(range, terrain, *eye, standing(*cell))
        })
        .map(|cell| index_of(terrain, cell))
        .collect()
    };
    let cones: Vec<_> = eyes.iter().take(MAX_EYES).map(seen_from).collect();
    let mut cells = cones.concat();
    cells.sort_unstable();
    cells.dedup();
    Sight { cells, each: each.then_some(cones) }
}

/// Adds to each soldier who commands him.
pub(super) fn name_players(soldiers: &mut [Soldier], players: &[PlayerInfo]) {
    for soldier in soldiers {
        let player = players.iter().find(|player| soldier.seat == player.seat.into());
        soldier.player = player.map(|player| player.name.clone());
    }
}

pub(super) fn kind_name(rules: &Rules, kind: impl Into<Option<ItemKind>>) -> Option<String> {
    rules.name(kind.into()?).map(str::to_owned)
}

/// A soldier as anyone who sees him would describe him.
pub(super) fn figure(
    rules: &Rules,
    seen: &SeenSoldier,
    (name, team, seat): (&str, Team, Seat),
    class: Option<&Class>,
    side: Side,
) -> Soldier {
    let describe = |class: &Class| {
        let Abilities { health, sight, pace, .. } =
            Abilities::new(rules, Default::default(), Some(class));
        shapes::SoldierClass {
            name: class.name.clone(),
            full_health: health,
            sight_range: sight,
            pace,
        }
    };
    let (number, player, armor, stats, standing, items) = Default::default();
    Soldier {
        id: seen.id.into(),
        name: name.to_owned(),
        team: team.into(),
        seat: seat.into(),
        side,
        presence: match seen.presence {
            Presence::InSight => shapes::Presence::InSight,
            Presence::LastSeen => shapes::Presence::LastSeen,
            Presence::Dead => shapes::Presence::Dead,
        },
        pose: seen.pose,
        health: seen.health,
        red: seen.red,
        weapon: kind_name(rules, seen.weapon),
        class: class.map(describe),
        number,
        player,
        armor,
        stats,
        standing,
        items,
    }
}

pub(super) fn soldiers(knowledge: &Knowledge) -> Vec<Soldier> {
    knowledge.view().soldiers.iter().filter_map(|seen| soldier(knowledge, seen)).collect()
}

pub(super) fn soldier(knowledge: &Knowledge, seen: &SeenSoldier) -> Option<Soldier> {
    let (view, rules) = (knowledge.view(), knowledge.rules());
    let profile = view.profile(seen.id)?;
    let side = match profile.team {
        _ if profile.seat == knowledge.seat() => Side::Own,
        team if team == knowledge.team() => Side::Ally,
        Team::NPCS => Side::Npc,
        _ => Side::Enemy,
    };
    let who = (profile.name.as_str(), profile.team, profile.seat);
    let mut soldier = figure(rules, seen, who, view.class(seen.id), side);
    soldier.armor =
        Some(profile.armor.iter().flatten().map(|kind| kind_name(rules, *kind)).collect());
    if side == Side::Own {
        // The dead stay among the profiles, so nobody's number changes.
        let squad = view.profiles.iter().filter(|other| other.seat == profile.seat);
        soldier.number = Some(squad.filter(|other| other.id <= seen.id).count());
    }
    if let Some(comrade) = view.comrade(seen.id).filter(|_| seen.presence == Presence::InSight) {
        (soldier.stats, soldier.standing) = (Some(comrade.stats), Some(comrade.standing.clone()));
        soldier.items = Some(gear::carried(rules, &view.items, seen.id));
    }
    Some(soldier)
}

pub(super) fn weapon(rules: &Rules, kind: ItemKind) -> Option<shapes::Weapon> {
    let weapon = rules.weapon(kind)?;
    let modes = weapon.modes.iter();
    let modes =
        modes.map(|(name, mode)| WeaponMode { mode: *name, ms: mode.ms, points: mode.points });
    let (kind, magazine) = (kind_name(rules, kind)?, weapon.magazine);
    Some(shapes::Weapon { kind, magazine, modes: modes.collect() })
}

pub(super) fn limits(rules: &Rules) -> Limits {
    const POSTURES: &[Posture] = &[Posture::Stand, Posture::Crouch, Posture::Prone];
    Limits {
        round_ms: rules.timeline.round_ms,
        points: (rules.timeline.budget == Budget::Points).then_some(rules.points.round),
        postures: &POSTURES[..2 + usize::from(rules.movement.prone)],
        engage: rules.movement.engage,
        first_aid: rules.soldier.first_aid,
        watch_choice: rules.watch.choice,
        watch_on_sight: rules.watch.on_sight,
        watch_shots: rules.watch.shots,
    }
}
