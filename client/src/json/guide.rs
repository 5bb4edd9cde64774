//! Modes and squads, described for people. Where the host has given no words, they are made up
//! from the facts.

use std::collections::BTreeMap;

use wego_protocol::lobby::{
    self, ClassGuide, Guide, ModeTerms, SideGuide, SidesGuide, SoldierGuide, SquadGuide,
};
use wego_protocol::{ModeInfo, Team};
use wego_sim::Grid;

use super::shapes::{HireClass, Mode, ModeSide, Recruit, Squad, Supply, Ware};

/// "Old town" for `old-town`.
pub(super) fn title_of(name: &str) -> String {
    let words = name.replace(['-', '_'], " ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn given_or(given: Option<&String>, made_up: impl FnOnce() -> String) -> String {
    given.filter(|text| !text.is_empty()).cloned().unwrap_or_else(made_up)
}

/// The state's `modes`.
pub(super) fn modes(
    infos: &[ModeInfo],
    guide: Option<&Guide>,
    (more, terms): (&[SidesGuide], &[ModeTerms]),
) -> Vec<Mode> {
    let describe = |info: &ModeInfo| {
        let told = guide.and_then(|guide| guide.modes.iter().find(|it| it.name == info.name));
        let terms = terms.iter().find(|it| it.mode == info.name);
        let more = more.iter().find(|it| it.mode == info.name).cloned();
        let (deployment, all_sides, classes, shop) =
            more.map(|it| (it.deployment, it.sides, it.classes, it.shop)).unwrap_or_default();
        Mode {
            name: info.name.clone(),
            title: given_or(told.map(|it| &it.title), || title_of(&info.name)),
            description: given_or(told.map(|it| &it.description), || sides(info)),
            teams: info.teams,
            players_per_team: info.players_per_team,
            computers: info.computers,
            squads: info.squads.clone(),
            grid: told.map(|it| if it.hexes { Grid::Hex } else { Grid::Square }),
            round_ms: told.map(|it| it.round_ms),
            points: told.and_then(|it| it.points),
            maps: told.map(|it| it.maps.clone()).unwrap_or_default(),
            deployment,
            sides: (1..).map(Team).zip(all_sides).map(side).collect(),
            classes: classes.into_iter().map(class).collect(),
            shop: shop.into_iter().map(ware).collect(),
            planning_ms: terms.map(|it| it.planning_ms),
            by_mail: terms.is_some_and(|it| it.by_mail),
            rated: terms.is_some_and(|it| it.rated),
            spectators: terms.is_some_and(|it| it.spectators),
        }
    };
    infos.iter().map(describe).collect()
}

fn side((team, side): (Team, SideGuide)) -> ModeSide {
    let SideGuide { title, players, computers, strength, squads, budget, max_soldiers, objectives } =
        side;
    let (team, title) = (team.into(), Some(title).filter(|title| !title.is_empty()));
    ModeSide { team, title, players, computers, strength, squads, budget, max_soldiers, objectives }
}

fn class(class: ClassGuide) -> HireClass {
    let ClassGuide { name, title, description, cost, health, sight, pace, stats, items } = class;
    HireClass { name, title, description, cost, health, sight, pace, stats, items }
}

fn ware(lobby::Ware { name, title, table, cost }: lobby::Ware) -> Ware {
    Ware { name, title, table, cost }
}

fn sides(info: &ModeInfo) -> String {
    match (info.teams, info.players_per_team) {
        (2, 1) => "One squad against another.".to_owned(),
        (teams, 1) => format!("{teams} squads, each against all the others."),
        (teams, size) => format!("{teams} teams of {size} players, who share what they see."),
    }
}

/// The state's `squads`, by name.
pub(super) fn squads(infos: &[ModeInfo], guide: Option<&Guide>) -> BTreeMap<String, Squad> {
    let mut all = BTreeMap::new();
    for name in infos.iter().flat_map(|info| &info.squads) {
        let told = || guide?.squads.iter().find(|squad| squad.name == *name);
        all.entry(name.clone()).or_insert_with(|| squad(name, told()));
    }
    all
}

fn squad(name: &str, told: Option<&SquadGuide>) -> Squad {
    let soldiers = told.map_or(&[][..], |squad| &squad.soldiers);
    Squad {
        title: given_or(told.map(|it| &it.title), || title_of(name)),
        description: given_or(told.map(|it| &it.description), || armament(soldiers)),
        soldiers: soldiers.iter().cloned().map(soldier).collect(),
    }
}

fn armament(soldiers: &[SoldierGuide]) -> String {
    let mut weapons: Vec<String> = Vec::new();
    for weapon in soldiers.iter().filter_map(|soldier| soldier.weapons.first()) {
        if !weapons.contains(&weapon.to_lowercase()) {
            weapons.push(weapon.to_lowercase());
        }
    }
    let arms = match &weapons[..] {
        [] => "no weapon".to_owned(),
        [one] => one.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    };
    match soldiers.len() {
        0 => String::new(),
        1 => format!("One soldier, armed with {arms}."),
        count => format!("{count} soldiers, armed with {arms}."),
    }
}

fn soldier(SoldierGuide { name, stats, weapons, gear }: SoldierGuide) -> Recruit {
    let gear = gear.into_iter().map(|(title, count)| Supply { title, count }).collect();
    Recruit { name, stats, weapons, gear }
}
