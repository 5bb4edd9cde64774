//! Follows a battle's soldiers from round to round, and prints what happens to them.

use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use wego_protocol::{
    Cell, Fixture, FixtureKind, Ground, ItemKind, Millis, Outcome, Pose, Presence, SoldierId,
    Story, Team,
};
use wego_sim::{Fact, Happening, Knowledge, Map, Rules, Setup, Soldier, Terrain};

use super::{Format, SeenMove, Summary, UNPRINTED_EVENTS, sentence};
use crate::maps::draw;
use crate::names::fold;
use crate::printable;

pub(crate) struct Printer<W> {
    out: W,
    format: Format,
    rules: Arc<Rules>,
    map: Arc<Map>,
    /// Those that are not as the map has them, as the facts so far leave them.
    fixtures: Vec<Fixture>,
    /// In the order of the setup, and as the facts so far leave them.
    soldiers: Vec<SoldierState>,
}

#[derive(Clone)]
struct SoldierState {
    id: SoldierId,
    name: String,
    team: Team,
    pose: Pose,
    health: u16,
    /// When his last action of the round ended.
    finished: Millis,
    left: bool,
}

impl<W: Write> Printer<W> {
    pub(crate) fn new(out: W, format: Format, setup: &Setup) -> Self {
        let mut printer = Self {
            out,
            format,
            rules: setup.rules.clone(),
            map: setup.map.clone(),
            fixtures: setup.alterations.fixtures.clone(),
            soldiers: Vec::new(),
        };
        printer.add_soldiers(&setup.soldiers);
        printer
    }

    /// Adds soldiers who come on the field.
    pub(crate) fn add_soldiers(&mut self, soldiers: &[Soldier]) {
        for soldier in soldiers {
            let name = unique_name(soldier, self.soldiers.iter().map(|state| state.name.as_str()));
            let Soldier { id, team, pose, health, .. } = *soldier;
            self.soldiers.push(SoldierState {
                id,
                name,
                team,
                pose,
                health,
                finished: Millis(0),
                left: false,
            });
        }
    }

    pub(crate) fn names(&self) -> Vec<(String, SoldierId)> {
        self.soldiers.iter().map(|state| (state.name.clone(), state.id)).collect()
    }

    /// A line of the text format. JSON leaves it out.
    pub(crate) fn note(&mut self, text: std::fmt::Arguments<'_>) -> io::Result<()> {
        if self.format == Format::Json { Ok(()) } else { writeln!(self.out, "{text}") }
    }

    pub(crate) fn summary(
        &mut self,
        round: u32,
        ms: Millis,
        soldier: Option<SoldierId>,
        summary: Summary,
    ) -> io::Result<()> {
        self.event(round, timed(ms, soldier, summary))
    }

    /// `event` has `ms` and `event`. Ids and kinds of item in it are given their names.
    fn event(&mut self, round: u32, mut event: Value) -> io::Result<()> {
        if UNPRINTED_EVENTS.iter().any(|name| event["event"] == *name) {
            return Ok(());
        }
        let mut line = json!({ "round": round, "ms": event["ms"], "event": event["event"] });
        for (key, value) in
            event.as_object_mut().into_iter().flatten().filter(|(_, value)| !value.is_null())
        {
            if let ("fixture" | "hazard", Some(parts)) = (key.as_str(), value.as_object_mut()) {
                // Their keys stand beside the event's own.
                if let Some(item) = parts.get_mut("item") {
                    *item = self.item_name(item.take());
                }
                parts.iter_mut().for_each(|(key, part)| line[key] = part.take());
                continue;
            }
            line[key] = match key.as_str() {
                "soldier" | "by" | "target" | "pile" => self.soldier_name(value.take()),
                "weapon" | "item" | "armor" => self.item_name(value.take()),
                _ => value.take(),
            };
        }
        match self.format {
            Format::Json => writeln!(self.out, "{line}"),
            Format::Text => writeln!(
                self.out,
                "{:>7} ms  {}",
                line["ms"].to_string(),
                sentence::describe(&line)
            ),
        }
    }

    /// All that happened in a round.
    pub(crate) fn round(
        &mut self,
        round: u32,
        facts: &[Fact],
        outcome: Option<Outcome>,
    ) -> io::Result<()> {
        self.soldiers.iter_mut().for_each(|state| state.finished = Millis(0));
        for fact in facts {
            self.soldiers
                .iter_mut()
                .filter(|state| Some(state.id) == fact.soldier)
                .for_each(|state| state.follow(fact));
            if let Happening::TerrainChanged { fixture } = fact.what {
                self.fixtures.push(fixture);
            }
            self.event(round, json!(fact))?;
        }
        let present: Vec<SoldierState> =
            self.soldiers.iter().filter(|state| !state.left).cloned().collect();
        let (map, changes) = (self.map.clone(), self.fixtures.clone());
        self.close(round, outcome, &present, (map.terrain(), &[map.fixtures(), &changes].concat()))
    }

    /// What one team was sent of a round, and what it knows afterwards.
    pub(crate) fn round_as_seen(
        &mut self,
        round: u32,
        story: &Story,
        after: &Knowledge,
        outcome: Option<Outcome>,
    ) -> io::Result<()> {
        let mut lines: Vec<(Millis, Option<SoldierId>, Value)> = Vec::new();
        for event in &story.events {
            let beats = event.beats().map(|beat| {
                let (facing, step_time) = (beat.facing, beat.step_time);
                let seen = step_time
                    .map_or(SeenMove::Turn { facing }, |time| SeenMove::Step { facing, time });
                (beat.ms, event.soldier, timed(beat.ms, event.soldier, seen))
            });
            lines.extend(beats);
            lines.push((event.ms, event.soldier, json!(event)));
        }
        lines.sort_by_key(|(ms, ..)| *ms);
        let seen = |state: &SoldierState| {
            let seen = after
                .view()
                .soldier(state.id)
                .filter(|seen| seen.presence != Presence::LastSeen)?;
            // A side is not told when an enemy's last action ended, only what it saw of him.
            let own = state.team == after.team();
            let last = lines.iter().rfind(|(_, id, line)| {
                *id == Some(state.id) && (!own || line["event"] == "finished")
            });
            Some(SoldierState {
                pose: seen.pose,
                health: seen.health,
                finished: last.map_or(Millis(0), |(ms, ..)| *ms),
                ..state.clone()
            })
        };
        let states: Vec<SoldierState> = self.soldiers.iter().filter_map(seen).collect();
        lines.into_iter().try_for_each(|(.., line)| self.event(round, line))?;
        self.close(round, outcome, &states, (after.terrain(), &after.view().fixtures))
    }

    pub(crate) fn outcome(&mut self, round: u32, outcome: Outcome) -> io::Result<()> {
        let ms = self.rules.timeline.round_ms;
        self.summary(
            round,
            ms,
            None,
            Summary::Outcome { ending: outcome.ending, winner: outcome.winner },
        )
    }

    fn close(
        &mut self,
        round: u32,
        outcome: Option<Outcome>,
        states: &[SoldierState],
        (terrain, fixtures): (&Terrain, &[Fixture]),
    ) -> io::Result<()> {
        outcome.map(|outcome| self.outcome(round, outcome)).transpose()?;
        if self.format == Format::Json {
            return states.iter().try_for_each(|state| {
                let Pose { cell, facing, posture } = state.pose;
                let end = Summary::End { at: cell, facing, posture, alive: state.health > 0 };
                self.summary(round, state.finished, Some(state.id), end)
            });
        }
        let marked = || {
            states
                .iter()
                .zip(('A'..='Z').cycle())
                .map(|(state, mark)| (state, if state.health > 0 { mark } else { '+' }))
        };
        let marks: std::collections::BTreeMap<Cell, char> = marked()
            .filter(|(_, mark)| *mark == '+')
            .chain(marked().filter(|(_, mark)| *mark != '+'))
            .map(|(state, mark)| (state.pose.cell, mark))
            .collect();
        let fixtures: std::collections::BTreeMap<Cell, char> =
            fixtures.iter().map(|it| (it.cell, symbol_of(it))).collect();
        let symbol = |cell: Cell| {
            marks
                .get(&cell)
                .or(fixtures.get(&cell))
                .copied()
                .unwrap_or_else(|| Map::symbol(terrain.ground(cell)))
        };
        write!(
            self.out,
            "\n{}\n",
            draw(terrain.grid(), (terrain.width(), terrain.height()), symbol)
        )?;
        for (state, mark) in marked() {
            let SoldierState {
                name,
                team,
                pose: Pose { cell, facing, posture },
                health,
                finished,
                ..
            } = state;
            let condition = if *health > 0 {
                format!(
                    "facing {facing:?}, {}, health {health}",
                    format!("{posture:?}").to_lowercase()
                )
            } else {
                "dead".into()
            };
            writeln!(
                self.out,
                "{mark} {} (team {team}) at {cell}, {condition}; done at {finished} ms",
                printable(name)
            )?;
        }
        writeln!(self.out)
    }

    fn soldier_name(&self, id: Value) -> Value {
        let state = self.soldiers.iter().find(|state| id == state.id.0);
        state.map_or(id, |state| state.name.as_str().into())
    }

    fn item_name(&self, kind: Value) -> Value {
        match kind {
            Value::Array(kinds) => kinds.into_iter().map(|kind| self.item_name(kind)).collect(),
            _ => kind
                .as_u64()
                .and_then(|number| self.rules.name(ItemKind(number.try_into().ok()?)))
                .map_or(kind, Value::from),
        }
    }
}

impl SoldierState {
    fn follow(&mut self, fact: &Fact) {
        match fact.what {
            Happening::Turn { facing } => self.pose.facing = facing,
            Happening::Step { cell, .. } => self.pose.cell = cell,
            Happening::Posed { posture } => self.pose.posture = posture,
            Happening::Struck { health, .. } | Happening::Healed { health } => self.health = health,
            Happening::Deployed { pose } => self.pose = pose,
            Happening::Died => self.health = 0,
            Happening::Left => self.left = true,
            Happening::Finished => self.finished = fact.ms,
            _ => {}
        }
    }
}

fn symbol_of(fixture: &Fixture) -> char {
    match (fixture.kind, fixture.ground) {
        (FixtureKind::DOOR, Ground::Free) => '/',
        (FixtureKind::DOOR, _) => 'd',
        (FixtureKind::WEAK_WALL, _) => 'w',
        (_, ground) => Map::symbol(ground),
    }
}

fn timed(ms: Millis, soldier: Option<SoldierId>, event: impl Serialize) -> Value {
    #[derive(Serialize)]
    struct Timed<T> {
        ms: Millis,
        soldier: Option<SoldierId>,
        #[serde(flatten)]
        event: T,
    }
    json!(Timed { ms, soldier, event })
}

/// His name, with a number behind it if an earlier soldier has it too.
pub(crate) fn unique_name<'a>(soldier: &Soldier, earlier: impl Iterator<Item = &'a str>) -> String {
    let taken: std::collections::BTreeSet<String> = earlier.map(fold).collect();
    let numbered = (2..=taken.len() + 2)
        .map(|number| format!("{}-{number}", soldier.name.chars().take(26).collect::<String>()));
    [soldier.name.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(&fold(name)))
        .unwrap_or_default()
}
