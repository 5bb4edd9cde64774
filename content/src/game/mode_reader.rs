//! One mode's table, put together with all that it names, and checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use wego_protocol::limits::{MAX_NAME_CHARS, MAX_SQUAD, is_plain_text};
use wego_protocol::{Edition, ItemKind, ModeInfo, Strength, Team};
use wego_sim::{Assignment, Grid, ObjectiveKinds, ScoresShown};

use super::classes::{MAX_COST, Shop};
use super::guide::Blurb;
use super::{Mode, Side, Spectators, Squad, Terms, trials};
use crate::maps::{BattleMap, MapSet};
use crate::objectives::WrittenObjective;
use crate::rules::CheckedRules;
use crate::{Document, Problems, names};

const MAX_TEAMS: usize = 8;
const MAX_PLAYERS_PER_TEAM: usize = 8;
/// Of one side, with those that the mode gives to all.
const MAX_OBJECTIVES: usize = 16;
const MAX_LOOT: usize = 64;
const USUAL_MAX_SOLDIERS: u8 = 6;

#[derive(Deserialize)]
pub(super) struct WrittenMode {
    title: Option<String>,
    description: Option<String>,
    ruleset: String,
    teams: Option<u8>,
    players_per_team: Option<u8>,
    #[serde(default)]
    computers: u8,
    fill_after_ms: Option<u32>,
    maps: Vec<String>,
    #[serde(default)]
    deployment: bool,
    #[serde(default)]
    scores: ScoresShown,
    #[serde(default)]
    loot: Vec<WrittenLoot>,
    classes: Option<Vec<String>>,
    shop: Option<Vec<String>>,
    #[serde(default)]
    sides: Vec<WrittenSide>,
    planning_ms: Option<u32>,
    playback_ms: Option<u32>,
    forfeit_ms: Option<u32>,
    #[serde(default)]
    await_absent: bool,
    missed_turns: Option<u8>,
    #[serde(default)]
    rated: bool,
    rating_window: Option<u32>,
    widen_ms: Option<u32>,
    #[serde(default)]
    spectators: Spectators,
    rounds_late: Option<u8>,
    // The rest holds for each side that does not say otherwise. Objectives add up.
    #[serde(default)]
    squads: Vec<String>,
    strength: Option<Strength>,
    budget: Option<u32>,
    max_soldiers: Option<u8>,
    #[serde(default)]
    objectives: Vec<WrittenObjective>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenSide {
    title: Option<String>,
    players: Option<u8>,
    computers: u8,
    spawn: Option<u8>,
    squads: Option<Vec<String>>,
    strength: Option<Strength>,
    budget: Option<u32>,
    max_soldiers: Option<u8>,
    objectives: Vec<WrittenObjective>,
}

#[derive(Deserialize)]
struct WrittenLoot {
    zone: String,
    items: Vec<String>,
}

impl WrittenMode {
    /// Whether the first release could have had it.
    pub(super) fn is_plain(&self) -> bool {
        self.objectives.is_empty()
            && self.sides.iter().all(|side| side.objectives.is_empty())
            && self.terms().are_usual()
    }

    fn terms(&self) -> Terms {
        let usual = Terms::default();
        Terms {
            planning_ms: self.planning_ms,
            playback_ms: self.playback_ms,
            forfeit_ms: self.forfeit_ms,
            await_absent: self.await_absent,
            missed_turns: self.missed_turns.unwrap_or(usual.missed_turns),
            rated: self.rated,
            rating_window: self.rating_window.unwrap_or(usual.rating_window),
            widen_ms: self.widen_ms.unwrap_or(usual.widen_ms),
            spectators: self.spectators,
            rounds_late: self.rounds_late,
        }
    }

    /// The key of each objective, in the order that a setup has them.
    fn objective_keys(&self, teams: usize) -> Vec<String> {
        let of_side = |side: usize| {
            let own = self.sides.get(side).map_or(0, |it| it.objectives.len());
            let shared = (0..self.objectives.len()).map(|index| format!("objectives.{index}"));
            shared.chain((0..own).map(move |index| format!("sides.{side}.objectives.{index}")))
        };
        (0..teams).flat_map(of_side).collect()
    }
}

/// What one mode is put together from.
pub(super) struct ModeReader<'a> {
    pub(super) document: &'a Document,
    pub(super) checked: &'a CheckedRules,
    /// `None` if some could not be read.
    pub(super) squads: Option<&'a BTreeMap<String, Arc<Squad>>>,
    pub(super) shop: &'a Arc<Shop>,
    pub(super) kinds: &'a ObjectiveKinds,
    pub(super) name: &'a str,
}

impl ModeReader<'_> {
    pub(super) fn read(
        &self,
        written: WrittenMode,
        maps: &mut MapSet,
        problems: &mut Problems,
    ) -> Option<Mode> {
        let known_mistakes = problems.count();
        let is_named = is_plain_text(self.name, MAX_NAME_CHARS);
        self.require(
            is_named,
            "",
            format_args!("a name is 1 to {MAX_NAME_CHARS} plain characters"),
            problems,
        );
        let ruleset = self.checked.ruleset(written.ruleset.trim());
        let why = format!("there is no ruleset called {:?}", written.ruleset);
        self.require(ruleset.is_some(), "ruleset", why, problems);
        let sides = self.sides(&written, problems);
        let mut squad_names: Vec<String> = Vec::new();
        for name in sides.iter().flat_map(|side| &side.squads) {
            squad_names.extend((!squad_names.contains(name)).then(|| name.clone()));
        }
        let squads: Vec<_> =
            squad_names.iter().filter_map(|name| self.squad(name).cloned()).collect();
        let grid = ruleset.map_or(Grid::Square, |(grid, _)| *grid);
        let maps = self.maps(&written, (&sides, grid), maps, problems);
        let (shop, loot) =
            (self.shop(&written, &sides, problems), self.loot(&written, &maps, problems));
        let words = (written.title.clone(), written.description.clone());
        let blurb = Blurb::check(words, (self.document, &self.key("")), problems);
        let rules = ruleset?.1.clone()?;
        let info = ModeInfo {
            name: self.name.to_owned(),
            teams: sides.len() as u8,
            players_per_team: sides.iter().map(Side::seats).max().unwrap_or(0) as u8,
            computers: sides
                .iter()
                .fold(written.computers, |sum, side| sum.saturating_add(side.computers)),
            squads: squad_names,
        };
        let mut mode = Mode {
            info,
            fill_after_ms: written.fill_after_ms,
            rules_json: serde_json::to_string(&rules).ok()?.into(),
            rules,
            maps,
            squads,
            sides,
            edition: Edition::FIRST,
            terms: written.terms(),
            deployment: written.deployment,
            scores: written.scores,
            loot,
            shop,
            all_classes: self.shop.clone(),
            kinds: self.kinds.clone(),
            blurb,
        };
        mode.edition = edition(&mode);
        for (key, why) in mode.terms.mistakes(mode.info.computers > 0) {
            self.require(false, key, why, problems);
        }
        let is_whole = problems.count() == known_mistakes
            && mode.squads.len() == mode.info.squads.len()
            && mode.maps.len() == written.maps.len()
            && self.document.was_fully_read(&self.key(""));
        if is_whole && mode.edition > Edition::FIRST {
            for (key, why) in trials::mistakes(&mode, &written.objective_keys(mode.sides.len())) {
                self.require(false, &key, why, problems);
            }
        }
        Some(mode)
    }

    fn key(&self, key: &str) -> String {
        format!("modes.{}.{key}", self.name).trim_end_matches('.').to_owned()
    }

    fn require(&self, holds: bool, key: &str, message: impl ToString, problems: &mut Problems) {
        if !holds && self.document.was_fully_read(&self.key(key)) {
            problems.add(self.document.problem(&self.key(key), message));
        }
    }

    fn squad(&self, name: &str) -> Option<&Arc<Squad>> {
        names::find(self.squads?, name).map(|(_, squad)| squad)
    }

    fn sides(&self, written: &WrittenMode, problems: &mut Problems) -> Vec<Side> {
        let (listed, plain) = (written.sides.len(), WrittenSide::default());
        let teams = written.teams.map_or(listed, usize::from);
        let key = if listed > 0 && written.teams.is_none() { "sides" } else { "teams" };
        self.require(
            (2..=MAX_TEAMS).contains(&teams),
            key,
            format_args!("a mode has 2 to {MAX_TEAMS} teams"),
            problems,
        );
        let agree =
            listed == 0 || listed == teams || !self.document.was_fully_read(&self.key("sides"));
        self.require(agree, "teams", format_args!("the mode lists {listed} sides"), problems);
        let side = |index: usize| {
            self.side(written, (index, written.sides.get(index).unwrap_or(&plain)), problems)
        };
        let sides: Vec<Side> = (0..teams.clamp(1, MAX_TEAMS)).map(side).collect();
        let for_people: usize = sides.iter().map(|side| usize::from(side.players)).sum();
        let has_computer_sides = sides.iter().any(|side| side.computers > 0);
        let has_a_person = usize::from(written.computers) < for_people
            || written.computers == 0 && !has_computer_sides;
        self.require(has_a_person, "computers", "at least one seat must be a player's", problems);
        self.require(
            written.computers == 0 || listed == 0,
            "computers",
            "with sides, each side has its own computers",
            problems,
        );
        for (index, side) in sides.iter().enumerate() {
            let is_taken = side.spawn.is_some()
                && sides[..index].iter().any(|other| other.spawn == side.spawn);
            self.require(
                !is_taken,
                &format!("sides.{index}.spawn"),
                "another side has this spawn",
                problems,
            );
        }
        sides
    }

    fn side(
        &self,
        mode: &WrittenMode,
        (index, own): (usize, &WrittenSide),
        problems: &mut Problems,
    ) -> Side {
        // Where a key that either may have was written.
        let key = |is_own: bool, key: &str| {
            if is_own { format!("sides.{index}.{key}") } else { key.to_owned() }
        };
        let usual_players = if own.computers > 0 { 0 } else { mode.players_per_team.unwrap_or(1) };
        let squads = own.squads.as_ref().unwrap_or(&mode.squads);
        let side = Side {
            title: Blurb::check(
                (own.title.clone(), None),
                (self.document, &self.key(&key(true, ""))),
                problems,
            )
            .title,
            players: own.players.unwrap_or(usual_players),
            computers: own.computers,
            strength: own.strength.or(mode.strength).unwrap_or_default(),
            spawn: own.spawn.map(|number| usize::from(number).saturating_sub(1)),
            squads: squads.iter().map(|name| name.trim().to_lowercase()).collect(),
            budget: own.budget.or(mode.budget).unwrap_or(0),
            max_soldiers: own.max_soldiers.or(mode.max_soldiers).unwrap_or(USUAL_MAX_SOLDIERS),
            objectives: self.objectives(mode, (index, own), problems),
        };
        let has_own_seats = own.players.is_some() || own.computers > 0;
        let seats_key =
            if has_own_seats { key(true, "players") } else { "players_per_team".into() };
        let squads_key = key(own.squads.is_some(), "squads");
        let checks = [
            (
                (1..=MAX_PLAYERS_PER_TEAM).contains(&side.seats()),
                seats_key,
                format!("a team has 1 to {MAX_PLAYERS_PER_TEAM} players"),
            ),
            (own.spawn != Some(0), key(true, "spawn"), "spawns count from 1".into()),
            (!squads.is_empty(), squads_key.clone(), "a mode needs a squad".into()),
            (
                side.budget <= MAX_COST,
                key(own.budget.is_some(), "budget"),
                format!("a budget is at most {MAX_COST}"),
            ),
            (
                (1..=MAX_SQUAD).contains(&side.max_soldiers.into()),
                key(own.max_soldiers.is_some(), "max_soldiers"),
                format!("a squad has 1 to {MAX_SQUAD} soldiers"),
            ),
            (
                side.objectives.len() <= MAX_OBJECTIVES,
                key(!own.objectives.is_empty(), "objectives"),
                format!("a side has at most {MAX_OBJECTIVES} objectives"),
            ),
        ];
        checks.into_iter().for_each(|(holds, key, why)| self.require(holds, &key, why, problems));
        for (index, name) in side.squads.iter().enumerate() {
            let exists = self.squad(name).is_some() || self.squads.is_none();
            self.require(
                exists,
                &format!("{squads_key}.{index}"),
                format_args!("there is no squad called {name:?}"),
                problems,
            );
        }
        side
    }

    fn objectives(
        &self,
        mode: &WrittenMode,
        (side, own): (usize, &WrittenSide),
        problems: &mut Problems,
    ) -> Vec<Assignment> {
        let mut all = Vec::new();
        for (key, list) in [
            ("objectives".into(), &mode.objectives),
            (format!("sides.{side}.objectives"), &own.objectives),
        ] {
            for (index, written) in list.iter().enumerate() {
                let place = (self.document, &*self.key(&format!("{key}.{index}")));
                all.extend(written.assign(Team(side as u32 + 1), place, problems));
            }
        }
        all
    }

    fn maps(
        &self,
        written: &WrittenMode,
        (sides, grid): (&[Side], Grid),
        maps: &mut MapSet,
        problems: &mut Problems,
    ) -> Vec<Arc<BattleMap>> {
        self.require(!written.maps.is_empty(), "maps", "a mode needs a map", problems);
        let needs = |side: &Side| {
            let sizes = side.squads.iter().filter_map(|name| Some(self.squad(name)?.members.len()));
            let built = if side.budget > 0 { side.max_soldiers.into() } else { 0 };
            sizes.fold(built, usize::max) * side.seats()
        };
        // A side whose spawn is drawn must fit on each that it can get.
        let (drawn, fixed): (Vec<&Side>, Vec<&Side>) =
            sides.iter().partition(|side| side.spawn.is_none());
        let most = drawn.iter().map(|side| needs(side)).max().unwrap_or(0);
        let open = (0..).filter(|spawn| fixed.iter().all(|side| side.spawn != Some(*spawn)));
        let mut rooms: Vec<(usize, usize)> =
            open.take(drawn.len()).map(|spawn| (spawn, most)).collect();
        rooms.extend(fixed.iter().filter_map(|side| Some((side.spawn?, needs(side)))));
        let mut playable = Vec::new();
        for (index, name) in written.maps.iter().enumerate() {
            let with_room = maps.get(&name.trim().to_lowercase(), grid, problems).and_then(|map| {
                for (spawn, soldiers) in &rooms {
                    map.iter().try_for_each(|map| map.check_room(*spawn, *soldiers))?;
                }
                Ok(map)
            });
            match with_room {
                Ok(map) => playable.extend(map),
                Err(message) => self.require(false, &format!("maps.{index}"), message, problems),
            }
        }
        playable
    }

    /// The classes and items that the mode lists, or else all that have a price.
    fn shop(&self, written: &WrittenMode, sides: &[Side], problems: &mut Problems) -> Shop {
        if sides.iter().all(|side| side.budget == 0) {
            return Shop::default();
        }
        let mut shop = Shop::clone(self.shop);
        shop.classes.retain(|_, class| class.cost.is_some());
        self.narrow(&mut shop.classes, ("classes", &written.classes), problems);
        self.narrow(&mut shop.prices, ("shop", &written.shop), problems);
        self.require(
            !shop.classes.is_empty(),
            "classes",
            "a budget needs a class that has a cost in classes.toml",
            problems,
        );
        shop
    }

    fn narrow<T>(
        &self,
        all: &mut BTreeMap<String, T>,
        (key, listed): (&str, &Option<Vec<String>>),
        problems: &mut Problems,
    ) {
        let Some(listed) = listed else { return };
        for (index, name) in listed.iter().enumerate() {
            let why = format!("{name:?} has no price in classes.toml");
            self.require(
                names::find(all, name.trim()).is_some(),
                &format!("{key}.{index}"),
                why,
                problems,
            );
        }
        all.retain(|known, _| listed.iter().any(|name| names::same(known, name.trim())));
    }

    fn loot(
        &self,
        written: &WrittenMode,
        maps: &[Arc<BattleMap>],
        problems: &mut Problems,
    ) -> Vec<(String, Vec<ItemKind>)> {
        self.require(
            written.loot.len() <= MAX_LOOT,
            "loot",
            format_args!("a mode has at most {MAX_LOOT} of these"),
            problems,
        );
        let read = |(index, WrittenLoot { zone, items }): (usize, &WrittenLoot)| {
            for arena in maps {
                let cells = arena.map.zone(zone).map_or(&[][..], |zone| &zone.cells);
                let room = cells.iter().filter(|cell| {
                    arena.map.terrain().is_free(**cell)
                        && arena.containers.iter().all(|(at, _)| at != *cell)
                });
                let why = format!(
                    "the map {:?} has no zone {zone:?} with a free cell for this",
                    arena.map.name()
                );
                // Zones may overlap, so each container before it may have taken a cell.
                self.require(room.count() > index, &format!("loot.{index}.zone"), why, problems);
            }
            let place = (self.document, &*self.key(&format!("loot.{index}.items")));
            let kinds =
                self.checked.items.as_ref().map(|known| known.kinds(items, place, problems));
            (zone.clone(), kinds.unwrap_or_default())
        };
        written.loot.iter().take(MAX_LOOT).enumerate().map(read).collect()
    }
}

fn edition(mode: &Mode) -> Edition {
    let is_plain = !mode.deployment
        && mode.sides.iter().all(|side| side.objectives.is_empty() && side.budget == 0)
        && mode
            .sides
            .iter()
            .all(|side| side.seats() == mode.sides[0].seats() && side.squads == mode.info.squads)
        && mode.squads.iter().all(|squad| squad.edition(&mode.rules) == Edition::FIRST)
        && mode.maps.iter().all(|arena| arena.map.fixtures().is_empty());

    let lying = mode.maps.iter().flat_map(|arena| &arena.containers).flat_map(|(_, items)| items);
    let items = lying.chain(mode.loot.iter().flat_map(|(_, items)| items));
    match is_plain {
        _ if mode.terms.await_absent => Edition::MAIL,
        true => mode.rules.edition(items.copied()),
        false => Edition::OBJECTIVES,
    }
}
