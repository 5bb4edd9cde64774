//! From a scenario's file to a setup and scripted rounds.

use std::path::Path;
use std::sync::Arc;

use wego_protocol::{Area, Cell, Landmarks, PileId, Pose, Seat, SoldierId, Team};
use wego_sim::{
    Battle, Container, Locale, PileKind, Recruit, Rules, Seed, Setup, SetupError, container_id,
    ground_pile_id,
};

use super::item::WrittenItem;
use super::written::{Written, WrittenSoldier};
use super::{Options, Scenario, ScriptedOrder, ScriptedRound, stakes};
use crate::maps::{Layout, MapFile};
use crate::orders::{Names, keyword};
use crate::rules::{Items, RuleFiles};
use crate::{ConfigFiles, Document, Problem, Problems, Source, names};

/// The highest round cap, and a deployment.
const MAX_ROUNDS: usize = 1001;
const MAX_SOLDIERS: usize = 1024;
const DEFAULT_ITEMS: [&str; 2] = ["rifle", "rifle-rounds"];

struct Loader<'a> {
    document: &'a Document,
    problems: &'a mut Problems,
}

/// `folder` is where a `map_file` is looked for.
pub(super) fn load(
    source: &Source,
    folder: Option<&Path>,
    Options { files, overrides, seed }: Options,
    problems: &mut Problems,
) -> Option<Scenario> {
    let mut document = Document::parse(source, problems)?;
    let (rules, items) = (document.take("rules"), document.take("items"));
    let written: Written = document.read(problems)?;
    let mut loader = Loader { document: &document, problems };
    let rules = loader.rules(&written, &files, (rules, items), overrides);
    document.was_fully_read("map_file").then_some(())?;
    let layout = loader.layout(&written, source, folder, rules.as_deref());
    let written_seed =
        loader.checked("seed", written.seed.as_deref().unwrap_or("0").trim().parse());
    // Orders name other soldiers, so they can be checked only if all were read.
    document.was_fully_read("soldier").then_some(())?;
    let mut setup = loader.setup(&written, rules?, &layout?, seed.or(written_seed)?)?;
    stakes::read(&written, &mut setup, &document, loader.problems);
    setup.kinds = files.objectives().clone();
    let mut rounds = loader.rounds(&written, &setup);
    loader.hold_back_latecomers(&written, &mut setup, &mut rounds);
    loader.try_start(&setup);
    Some(Scenario { setup, rounds, warnings: problems.take_warnings() })
}

fn seat(team: u16, player: Option<u16>) -> Seat {
    Seat(u32::from(team) << 16 | u32::from(player.unwrap_or(1)))
}

/// An id from the name alone, so that adding a soldier changes nobody else's rolls.
fn id_of(soldier: &WrittenSoldier) -> SoldierId {
    let hash = soldier
        .name
        .to_lowercase()
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    SoldierId(soldier.id.unwrap_or(hash >> 2))
}

impl Loader<'_> {
    fn checked<T>(&mut self, key: &str, result: Result<T, impl ToString>) -> Option<T> {
        self.problems.note(result.map_err(|message| self.document.problem(key, message)))
    }

    fn fail<T>(&mut self, key: &str, message: impl ToString) -> Option<T> {
        self.checked(key, Err(message))
    }

    fn rules(
        &mut self,
        written: &Written,
        files: &ConfigFiles,
        (rules, items): (Option<Document>, Option<Document>),
        overrides: Vec<Document>,
    ) -> Option<Arc<Rules>> {
        let mut rule_files = RuleFiles::load(files, self.problems);
        let name = written.ruleset.as_deref().unwrap_or("timeline").trim().to_lowercase();
        let Some(ruleset) = rule_files.ruleset(&name) else {
            return self.fail("ruleset", format_args!("there is no ruleset called {name:?}"));
        };
        rules.into_iter().for_each(|rules| ruleset.overlay(rules));
        if let Some(items) = items {
            rule_files.change_items(items, written.inherit_items != Some(false));
        }
        overrides.into_iter().for_each(|over| rule_files.overlay(over, self.problems));
        rule_files.check_one(&name, self.problems)
    }

    fn layout(
        &mut self,
        written: &Written,
        source: &Source,
        folder: Option<&Path>,
        rules: Option<&Rules>,
    ) -> Option<Layout> {
        let items = rules.map(|rules| Items::from(rules.catalog().clone()));
        let mut layout = match (&written.map, &written.map_file, folder) {
            (Some(text), None, _) => {
                let key_line = self.document.problem("map", "").line.unwrap_or(1);
                // TOML drops a line break that follows the opening quotes.
                let starts_below = source
                    .text
                    .lines()
                    .nth(key_line - 1)
                    .is_some_and(|line| line.ends_with("\"\"\"") || line.ends_with("'''"));
                let rows = MapFile::parse_inline(
                    &Source { name: source.name.clone(), text: text.clone() },
                    key_line + usize::from(starts_below),
                );
                let rows = self.problems.note(rows.map_err(|problem| Problem {
                    key: "map".into(),
                    line: problem.line.or(Some(key_line)),
                    ..problem
                }))?;
                Layout::new(rows, Document::empty(""), items.as_ref(), self.problems)?
            }
            (None, Some(file), Some(folder))
                if names::find_file(folder, file.as_ref()).exists() =>
            {
                Layout::open(&folder.join(file), items.as_ref(), self.problems)?
            }
            (None, Some(file), _) => {
                return self.fail(
                    "map_file",
                    format_args!("there is no file {file:?} beside the scenario"),
                );
            }
            _ => return self.fail("map", "give either a map or a map_file"),
        };
        for (index, cell) in written.hidden.iter().enumerate() {
            let (width, Cell { x, y }) = (layout.file.width, *cell);
            let ground = layout
                .ground
                .get(usize::from(y) * usize::from(width) + usize::from(x))
                .filter(|_| x < width);
            if ground.is_none_or(|ground| *ground == wego_protocol::Ground::Free) {
                self.fail::<()>(
                    &format!("hidden.{index}"),
                    format_args!("there is no obstacle on {cell}"),
                );
            }
        }
        for (name, cells) in &written.zones {
            if let Some(cell) =
                cells.iter().find(|it| it.x >= layout.file.width || it.y >= layout.file.height)
            {
                self.fail::<()>(&format!("zones.{name}"), format_args!("{cell} is off the map"));
            }
            layout.zones.retain(|zone| zone.name != *name);
            layout.zones.push(Area { name: name.clone(), cells: cells.clone() });
        }
        layout.hide(&written.hidden, written.charted);
        Some(layout)
    }

    fn setup(
        &mut self,
        written: &Written,
        rules: Arc<Rules>,
        layout: &Layout,
        seed: Seed,
    ) -> Option<Setup> {
        if !(1..=MAX_SOLDIERS).contains(&written.soldier.len()) {
            return self.fail(
                "soldier",
                format_args!("a scenario needs 1 to {MAX_SOLDIERS} [[soldier]] tables"),
            );
        }
        let map = self.checked("map_file", layout.map("scenario", rules.grid))?;
        let city =
            match written.location.as_deref().map(|kind| kind.trim().to_lowercase()).as_deref() {
                Some("city") => true,
                None | Some("wild") => false,
                Some(_) => return self.fail("location", "expected `wild` or `city`"),
            };
        let exits = written
            .exits
            .iter()
            .filter(|_| written.location.is_some())
            .map(|cell| (*cell, String::new()))
            .collect();
        let mut setup =
            Setup::new(rules, Arc::new(map.with_landmarks(Landmarks { city, exits })), seed);
        setup.locale = written.location.as_ref().map(|_| Locale::BATTLE);
        for (index, soldier) in written.soldier.iter().enumerate() {
            if written.soldier[..index].iter().any(|other| names::same(&other.name, &soldier.name))
            {
                self.fail::<()>(&format!("soldier.{index}.name"), "another soldier has this name");
            }
            self.enlist(&mut setup, &format!("soldier.{index}"), soldier);
        }
        for (index, container) in written.container.iter().enumerate() {
            let key = format!("container.{index}.items");
            let id = match (container.corpse, container.ground) {
                (Some(soldier), _) => PileId(soldier),
                (None, Some(true)) => ground_pile_id(container.at),
                (None, _) => container_id(container.at),
            };
            let described = self.items(&setup.rules, &key, &container.items);
            let mut items =
                setup.new_items(id.0, &described.iter().map(|item| item.kind).collect::<Vec<_>>());
            items.iter_mut().zip(&described).for_each(|(item, described)| described.apply(item));
            let mut added = Container::closed(id, container.at, items);
            added.corpse = container.corpse.is_some();
            added.open = added.kind() == PileKind::Ground || container.open.unwrap_or(added.corpse);
            setup.containers.push(added);
        }
        for (cell, kinds) in &layout.containers {
            setup.add_container(*cell, kinds);
        }
        Some(setup)
    }

    fn hold_back_latecomers(
        &mut self,
        written: &Written,
        setup: &mut Setup,
        rounds: &mut [ScriptedRound],
    ) {
        for (index, soldier) in written.soldier.iter().enumerate().rev() {
            let Some(number) = soldier.arrives else { continue };
            match rounds
                .get_mut(usize::from(number).wrapping_sub(1))
                .filter(|_| setup.locale.is_some())
            {
                Some(round) => round.changes.arrivals.insert(0, setup.soldiers.remove(index)),
                None => self
                    .fail(
                        &format!("soldier.{index}.arrives"),
                        "there is no such round, or this is no location",
                    )
                    .unwrap_or_default(),
            }
        }
    }

    fn try_start(&mut self, setup: &Setup) {
        match Battle::new(setup) {
            Ok(_) => Some(()),
            Err(SetupError::Soldier { index, problem }) => {
                self.fail(&format!("soldier.{index}"), problem)
            }
            Err(SetupError::Container { index, problem }) => {
                self.fail(&format!("container.{index}"), problem)
            }
            Err(SetupError::Objective { index, mistake }) => {
                self.fail(&format!("objective.{index}.{}", mistake.key), mistake.message)
            }
            Err(error) => self.fail("", error),
        };
    }

    fn enlist(&mut self, setup: &mut Setup, key: &str, written: &WrittenSoldier) {
        let facing =
            keyword(&written.facing.as_deref().unwrap_or("E").trim().to_uppercase(), "facing");
        let posture = keyword(
            &written.posture.as_deref().unwrap_or("stand").trim().to_lowercase(),
            "posture",
        );
        let pose = Pose {
            cell: written.at,
            facing: self.checked(&format!("{key}.facing"), facing).unwrap_or_default(),
            posture: self.checked(&format!("{key}.posture"), posture).unwrap_or_default(),
        };
        let usual = || {
            DEFAULT_ITEMS
                .into_iter()
                .filter(|name| setup.rules.kind(name).is_some())
                .map(str::to_owned)
                .collect()
        };
        let described = self.items(
            &setup.rules,
            &format!("{key}.items"),
            &written.items.clone().unwrap_or_else(usual),
        );
        let team = written.team.unwrap_or(1);
        let mut recruit = Recruit::new(
            id_of(written),
            &written.name,
            (Team(team.into()), seat(team, written.player)),
            pose,
        );
        recruit.stats.agility = written.agility.unwrap_or(recruit.stats.agility);
        recruit.stats.endurance = written.endurance.unwrap_or(recruit.stats.endurance);
        recruit.items = described.iter().map(|item| item.kind).collect();
        recruit.class.clone_from(&written.class);
        let soldier = setup.enlist(recruit);
        (soldier.red, soldier.aggressive) =
            (written.red.unwrap_or(false), written.aggressive.unwrap_or(false));
        soldier.hand = u8::from(written.hand == Some(2));
        soldier.health = written.health.unwrap_or(soldier.health);
        for ((slot, item), described) in soldier.items.iter_mut().zip(&described) {
            described.apply(item);
            *slot = described.slot.unwrap_or(*slot);
        }
    }

    fn items(&mut self, rules: &Rules, key: &str, texts: &[String]) -> Vec<WrittenItem> {
        let parse = |(index, text): (usize, &String)| {
            self.checked(&format!("{key}.{index}"), WrittenItem::parse(rules, text))
        };
        texts.iter().enumerate().filter_map(parse).collect()
    }

    fn rounds(&mut self, written: &Written, setup: &Setup) -> Vec<ScriptedRound> {
        let soldiers: Vec<_> =
            setup.soldiers.iter().map(|soldier| (soldier.name.clone(), soldier.id)).collect();
        let names = Names { rules: Some(&setup.rules), soldiers: &soldiers };
        let mut rounds = vec![ScriptedRound::default()];
        for (index, (written, soldier)) in written.soldier.iter().zip(&setup.soldiers).enumerate() {
            let lists: Vec<(String, &Vec<String>)> = match (&written.orders, &written.rounds) {
                (Some(orders), None) => vec![("orders".into(), orders)],
                (None, Some(lists)) if lists.len() <= MAX_ROUNDS => {
                    (0..).map(|round| format!("rounds.{round}")).zip(lists).collect()
                }
                (None, None) => Vec::new(),
                _ => self
                    .fail(
                        &format!("soldier.{index}.rounds"),
                        format_args!("give either orders, or up to {MAX_ROUNDS} rounds"),
                    )
                    .unwrap_or_default(),
            };
            rounds.resize_with(rounds.len().max(lists.len()), ScriptedRound::default);
            for ((key, texts), round) in lists.into_iter().zip(&mut rounds) {
                for (position, text) in texts.iter().enumerate() {
                    let command = self
                        .checked(&format!("soldier.{index}.{key}.{position}"), names.parse(text));
                    round.orders.extend(command.map(|command| ScriptedOrder {
                        soldier: soldier.id,
                        seat: soldier.seat,
                        text: text.clone(),
                        command,
                    }));
                }
            }
        }
        for (index, resignation) in written.resign.iter().enumerate() {
            let (round, seat) =
                (usize::from(resignation.round), seat(resignation.team, resignation.player));
            if (1..=MAX_ROUNDS).contains(&round)
                && setup.soldiers.iter().any(|soldier| soldier.seat == seat)
            {
                rounds.resize_with(rounds.len().max(round), ScriptedRound::default);
                rounds[round - 1].resigned.push(seat);
            } else {
                self.fail::<()>(&format!("resign.{index}"), "there is no such player or round");
            }
        }
        rounds
    }
}
