//! `modes.toml` and `squads.toml`: what players can queue for, with everything that it needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_formats::{Document, Problems};
use wego_protocol::limits::{MAX_NAME_CHARS, MAX_SQUAD, is_plain_text};
use wego_protocol::{ItemKind, ModeInfo, Reason, Stats};
use wego_sim::{Catalog, Grid, Rules};

use super::game::Checked;
use super::{Files, item_kinds};
use crate::maps::{Arena, Atlas};

const MAX_TEAMS: u8 = 8;
const MAX_PLAYERS_PER_TEAM: u8 = 8;
const MAX_MODES: usize = 256;

#[derive(Serialize)]
pub(crate) struct Modes {
    default: String,
    all: BTreeMap<String, Arc<Mode>>,
}

#[derive(Serialize)]
pub(crate) struct Mode {
    pub(crate) info: ModeInfo,
    pub(crate) fill_after_ms: Option<u32>,
    #[serde(skip)]
    pub(crate) rules: Arc<Rules>,
    /// `rules`, as clients are sent them.
    pub(crate) rules_json: Arc<str>,
    pub(crate) arenas: Vec<Arc<Arena>>,
    /// In the order of `info.squads`.
    pub(crate) squads: Vec<Arc<Squad>>,
}

#[derive(Serialize)]
pub(crate) struct Squad {
    pub(crate) members: Vec<(String, Stats, Vec<ItemKind>)>,
}

#[derive(Deserialize)]
struct ModesFile {
    default: String,
    modes: BTreeMap<String, WrittenMode>,
}

#[derive(Deserialize)]
struct WrittenMode {
    ruleset: String,
    teams: u8,
    players_per_team: Option<u8>,
    #[serde(default)]
    computers: u8,
    fill_after_ms: Option<u32>,
    maps: Vec<String>,
    squads: Vec<String>,
}

#[derive(Deserialize)]
struct WrittenSquad {
    soldiers: Vec<WrittenSoldier>,
}

#[derive(Deserialize)]
pub(crate) struct WrittenSoldier {
    pub(super) name: String,
    pub(super) agility: Option<u8>,
    pub(super) endurance: Option<u8>,
    pub(super) items: Vec<String>,
}

impl Mode {
    pub(crate) fn seats(&self) -> usize {
        usize::from(self.info.teams) * usize::from(self.info.players_per_team)
    }

    /// An empty name is the default squad.
    pub(crate) fn squad(&self, name: &str) -> Result<Arc<Squad>, Reason> {
        let index = self
            .info
            .squads
            .iter()
            .position(|known| name.is_empty() || *known == name.to_lowercase());
        index.map(|index| self.squads[index].clone()).ok_or(Reason::UNKNOWN_SQUAD)
    }
}

impl Squad {
    /// One that a backend has put together for a single match.
    pub(crate) fn custom(soldiers: &[WrittenSoldier], rules: &Rules) -> Result<Self, String> {
        if !(1..=MAX_SQUAD).contains(&soldiers.len()) {
            return Err(format!("soldiers: a squad has 1 to {MAX_SQUAD} soldiers"));
        }
        let member = |(index, soldier): (usize, &WrittenSoldier)| {
            let kind = |name: &String| {
                rules.kind(name).ok_or_else(|| {
                    format!("soldiers[{index}].items: there is no item called {name:?}")
                })
            };
            let items = soldier.items.iter().map(kind).collect::<Result<Vec<_>, _>>()?;
            let (stats, mut faults) = soldier.review(rules.can_carry(&items));
            match faults.next() {
                Some((field, why)) => Err(format!("soldiers[{index}].{field}: {why}")),
                None => Ok((soldier.name.clone(), stats, items)),
            }
        };
        Ok(Self { members: soldiers.iter().enumerate().map(member).collect::<Result<_, _>>()? })
    }
}

impl Modes {
    /// An empty name is the default mode.
    pub(crate) fn get(&self, name: &str) -> Result<&Arc<Mode>, Reason> {
        let name = if name.is_empty() { &self.default } else { name };
        self.all.get(&name.to_lowercase()).ok_or(Reason::UNKNOWN_MODE)
    }

    /// The default comes first.
    pub(crate) fn infos(&self) -> Vec<ModeInfo> {
        let mut infos: Vec<_> = self.all.values().map(|mode| mode.info.clone()).collect();
        infos.sort_by_key(|info| info.name != self.default);
        infos
    }

    pub(super) fn load(
        files: &Files,
        checked: &Checked,
        atlas: &mut Atlas,
        problems: &mut Problems,
    ) -> Option<Self> {
        let squads = load_squads(files, checked, problems);

        let mut document = files.either("modes.toml", problems)?;
        let written: ModesFile = document.read(problems)?;
        let default = written.default.to_lowercase();
        if !written.modes.contains_key(&default) {
            problems.add(
                document.problem("default", format_args!("there is no mode called {default:?}")),
            );
        }
        if written.modes.len() > MAX_MODES {
            problems.add(
                document.problem("modes", format_args!("there can be at most {MAX_MODES} modes")),
            );
        }
        let mut all = BTreeMap::new();
        for (name, mode) in written.modes {
            let parts =
                Parts { document: &document, checked, squads: squads.as_ref(), name: &name };
            if let Some(mode) = parts.assemble(mode, atlas, problems) {
                all.insert(name, Arc::new(mode));
            }
        }

        Some(Self { default, all })
    }
}

/// What one mode is put together from.
struct Parts<'a> {
    document: &'a Document,
    checked: &'a Checked,
    /// `None` if their file could not be read at all.
    squads: Option<&'a BTreeMap<String, Arc<Squad>>>,
    name: &'a str,
}

impl Parts<'_> {
    fn require(&self, holds: bool, key: &str, message: impl ToString, problems: &mut Problems) {
        if !holds {
            problems.add(self.document.problem(&format!("modes.{}.{key}", self.name), message));
        }
    }

    fn assemble(
        &self,
        written: WrittenMode,
        atlas: &mut Atlas,
        problems: &mut Problems,
    ) -> Option<Mode> {
        let WrittenMode { teams, computers, fill_after_ms, .. } = written;
        let players_per_team = written.players_per_team.unwrap_or(1);
        let seats = u32::from(teams) * u32::from(players_per_team);
        let lower = |names: &[String]| {
            names.iter().map(|name| name.trim().to_lowercase()).collect::<Vec<_>>()
        };
        let (maps, squad_names) = (lower(&written.maps), lower(&written.squads));
        let ruleset = self.checked.rulesets.get(&written.ruleset.trim().to_lowercase());
        let checks = [
            (
                is_plain_text(self.name, MAX_NAME_CHARS),
                "",
                format!("a name is 1 to {MAX_NAME_CHARS} plain characters"),
            ),
            (
                (2..=MAX_TEAMS).contains(&teams),
                "teams",
                format!("a mode has 2 to {MAX_TEAMS} teams"),
            ),
            (
                (1..=MAX_PLAYERS_PER_TEAM).contains(&players_per_team),
                "players_per_team",
                format!("a team has 1 to {MAX_PLAYERS_PER_TEAM} players"),
            ),
            (
                computers == 0 || u32::from(computers) < seats,
                "computers",
                "at least one seat must be a player's".into(),
            ),
            (!maps.is_empty(), "maps", "a mode needs a map".into()),
            (!squad_names.is_empty(), "squads", "a mode needs a squad".into()),
            (
                ruleset.is_some(),
                "ruleset",
                format!("there is no ruleset called {:?}", written.ruleset),
            ),
        ];
        checks
            .into_iter()
            .for_each(|(holds, key, message)| self.require(holds, key, message, problems));

        let mut squads = Vec::new();
        for (index, name) in squad_names.iter().enumerate() {
            let known = self.squads.is_none_or(|squads| squads.contains_key(name));
            self.require(
                known,
                &format!("squads.{index}"),
                format_args!("there is no squad called {name:?}"),
                problems,
            );
            squads.extend(self.squads.and_then(|squads| squads.get(name)).cloned());
        }
        let largest = squads.iter().map(|squad| squad.members.len()).max().unwrap_or(0);
        let grid = ruleset.map_or(Grid::Square, |(grid, _)| *grid);
        let mut arenas = Vec::new();
        for (index, name) in maps.iter().enumerate() {
            let needs =
                (usize::from(teams.min(MAX_TEAMS)), largest * usize::from(players_per_team));
            match atlas.arena(name, grid, needs, problems) {
                Ok(arena) => arenas.extend(arena),
                Err(message) => self.require(false, &format!("maps.{index}"), message, problems),
            }
        }
        let rules = ruleset?.1.clone()?;
        let info = ModeInfo {
            name: self.name.to_owned(),
            teams,
            players_per_team,
            computers,
            squads: squad_names,
        };
        Some(Mode {
            info,
            fill_after_ms,
            rules_json: serde_json::to_string(&rules).ok()?.into(),
            rules,
            arenas,
            squads,
        })
    }
}

fn load_squads(
    files: &Files,
    checked: &Checked,
    problems: &mut Problems,
) -> Option<BTreeMap<String, Arc<Squad>>> {
    let mut document = files.either("squads.toml", problems)?;
    let written: BTreeMap<String, WrittenSquad> = document.read(problems)?;
    let load = |(name, squad): (String, WrittenSquad)| {
        if !(1..=MAX_SQUAD).contains(&squad.soldiers.len()) {
            problems.add(document.problem(
                &format!("{name}.soldiers"),
                format_args!("a squad has 1 to {MAX_SQUAD} soldiers"),
            ));
        }
        let member = |(index, soldier): (usize, WrittenSoldier)| {
            soldier.check(checked, (&document, &format!("{name}.soldiers.{index}")), problems)
        };
        let members = squad.soldiers.into_iter().enumerate().map(member).collect();
        (name, Arc::new(Squad { members }))
    };
    Some(written.into_iter().map(load).collect())
}

impl WrittenSoldier {
    /// His stats, and each field that is unfit with the reason. `fits` says whether his items do.
    fn review(&self, fits: bool) -> (Stats, impl Iterator<Item = (&'static str, &'static str)>) {
        let average = Stats::default();
        let stats = Stats {
            agility: self.agility.unwrap_or(average.agility),
            endurance: self.endurance.unwrap_or(average.endurance),
        };
        let checks = [
            (
                is_plain_text(&self.name, MAX_NAME_CHARS),
                "name",
                "a name is 1 to 32 plain characters",
            ),
            ((1..=10).contains(&stats.agility), "agility", "stats run from 1 to 10"),
            ((1..=10).contains(&stats.endurance), "endurance", "stats run from 1 to 10"),
            (fits, "items", "this is more than his slots and inventory hold"),
        ];
        (stats, checks.into_iter().filter(|(holds, ..)| !holds).map(|(_, field, why)| (field, why)))
    }

    pub(super) fn check(
        self,
        checked: &Checked,
        (document, key): (&Document, &str),
        problems: &mut Problems,
    ) -> (String, Stats, Vec<ItemKind>) {
        let kinds = |catalog: &Catalog| {
            item_kinds(catalog, &self.items, (document, &format!("{key}.items")), problems)
        };
        let items = checked.catalog.as_ref().map(kinds).unwrap_or_default();
        let mut all_rules = checked.rulesets.values().filter_map(|(_, rules)| rules.as_ref());
        let (stats, faults) = self.review(all_rules.all(|rules| rules.can_carry(&items)));
        faults.for_each(|(field, why)| {
            problems.add(document.problem(&format!("{key}.{field}"), why))
        });
        (self.name, stats, items)
    }
}
