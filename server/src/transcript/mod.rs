//! Prints rounds: as a timeline and a map for people, or as one JSON object a line.

mod picture;
mod sentence;

pub(crate) use picture::draw;

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::{Value, json};
use wego_protocol::{
    Cell, EventKind, ItemKind, Millis, Outcome, Pose, Presence, SoldierId, Story, Team,
};
use wego_sim::{Fact, Happening, Knowledge, Map, Rules, Setup, Soldier, Terrain};

pub(crate) struct Transcript<W> {
    out: W,
    json: bool,
    rules: Arc<Rules>,
    map: Arc<Map>,
    /// In the order of the setup, and as the facts so far leave them.
    soldiers: Vec<Figure>,
}

#[derive(Clone)]
struct Figure {
    id: SoldierId,
    name: String,
    team: Team,
    pose: Pose,
    health: u16,
    /// When his last action of the round ended.
    finished: Millis,
    left: bool,
}

impl<W: Write> Transcript<W> {
    pub(crate) fn new(out: W, json: bool, setup: &Setup) -> Self {
        let mut transcript = Self {
            out,
            json,
            rules: setup.rules.clone(),
            map: setup.map.clone(),
            soldiers: Vec::new(),
        };
        transcript.introduce(&setup.soldiers);
        transcript
    }

    /// Adds soldiers who come on the field.
    pub(crate) fn introduce(&mut self, soldiers: &[Soldier]) {
        for soldier in soldiers {
            let name =
                unique_name(soldier, self.soldiers.iter().map(|figure| figure.name.as_str()));
            let Soldier { id, team, pose, health, .. } = *soldier;
            self.soldiers.push(Figure {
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
        self.soldiers.iter().map(|figure| (figure.name.clone(), figure.id)).collect()
    }

    /// A line that only people get.
    pub(crate) fn remark(&mut self, text: std::fmt::Arguments<'_>) -> io::Result<()> {
        if self.json { Ok(()) } else { writeln!(self.out, "{text}") }
    }

    /// `event` has `ms` and `event`. Ids and kinds of item in it are given their names.
    pub(crate) fn event(&mut self, round: u32, mut event: Value) -> io::Result<()> {
        let mut line = json!({ "round": round, "ms": event["ms"], "event": event["event"] });
        for (key, value) in
            event.as_object_mut().into_iter().flatten().filter(|(_, value)| !value.is_null())
        {
            line[key] = match key.as_str() {
                "soldier" | "by" | "target" | "pile" => self.soldier_name(value.take()),
                "weapon" | "item" | "armor" => self.item_name(value.take()),
                _ => value.take(),
            };
        }
        match self.json {
            true => writeln!(self.out, "{line}"),
            false => writeln!(
                self.out,
                "{:>7} ms  {}",
                line["ms"].to_string(),
                sentence::describe(&line)
            ),
        }
    }

    /// All that happened in a round.
    pub(crate) fn truth(
        &mut self,
        round: u32,
        facts: &[Fact],
        outcome: Option<Outcome>,
    ) -> io::Result<()> {
        self.soldiers.iter_mut().for_each(|figure| figure.finished = Millis(0));
        for fact in facts {
            self.soldiers
                .iter_mut()
                .filter(|figure| Some(figure.id) == fact.soldier)
                .for_each(|figure| figure.follow(fact));
            if !matches!(fact.what, Happening::Done { .. } | Happening::Finished) {
                self.event(round, json!(fact))?;
            }
        }
        let present: Vec<Figure> =
            self.soldiers.iter().filter(|figure| !figure.left).cloned().collect();
        self.close(round, outcome, &present, &self.map.terrain().clone())
    }

    /// What one team was sent of a round, and what it knows afterwards.
    pub(crate) fn story(
        &mut self,
        round: u32,
        story: &Story,
        after: &Knowledge,
        outcome: Option<Outcome>,
    ) -> io::Result<()> {
        let mut lines: Vec<(Millis, Option<SoldierId>, Value)> = Vec::new();
        for event in &story.events {
            let beats = event.beats().map(|beat| {
                let kind = if beat.step_time.is_some() { "step" } else { "turn" };
                let line = json!({ "ms": beat.ms, "event": kind, "soldier": event.soldier, "facing": beat.facing, "time": beat.step_time });
                (beat.ms, event.soldier, line)
            });
            lines.extend(beats);
            if !matches!(event.kind, EventKind::Moved { .. }) {
                lines.push((event.ms, event.soldier, json!(event)));
            }
        }
        lines.sort_by_key(|(ms, ..)| *ms);
        let seen = |figure: &Figure| {
            let seen = after
                .view()
                .soldier(figure.id)
                .filter(|seen| seen.presence != Presence::LastSeen)?;
            // A side is not told when an enemy's last action ended, only what it saw of him.
            let own = figure.team == after.team();
            let last = lines.iter().rfind(|(_, id, line)| {
                *id == Some(figure.id) && (!own || line["event"] == "finished")
            });
            Some(Figure {
                pose: seen.pose,
                health: seen.health,
                finished: last.map_or(Millis(0), |(ms, ..)| *ms),
                ..figure.clone()
            })
        };
        let figures: Vec<Figure> = self.soldiers.iter().filter_map(seen).collect();
        lines.retain(|(.., line)| line["event"] != "finished");
        lines.into_iter().try_for_each(|(.., line)| self.event(round, line))?;
        self.close(round, outcome, &figures, after.terrain())
    }

    pub(crate) fn outcome(&mut self, round: u32, outcome: Outcome) -> io::Result<()> {
        let ms = self.rules.timeline.round_ms;
        self.event(round, json!({ "ms": ms, "event": "outcome", "ending": outcome.ending, "winner": outcome.winner }))
    }

    fn close(
        &mut self,
        round: u32,
        outcome: Option<Outcome>,
        figures: &[Figure],
        terrain: &Terrain,
    ) -> io::Result<()> {
        outcome.map(|outcome| self.outcome(round, outcome)).transpose()?;
        if self.json {
            return figures.iter().try_for_each(|figure| {
                let Pose { cell, facing, posture } = figure.pose;
                let (ms, id, alive) = (figure.finished, figure.id, figure.health > 0);
                self.event(round, json!({ "ms": ms, "event": "end", "soldier": id, "at": cell, "facing": facing, "posture": posture, "alive": alive }))
            });
        }
        let marked = || {
            figures
                .iter()
                .zip(('A'..='Z').cycle())
                .map(|(figure, mark)| (figure, if figure.health > 0 { mark } else { '+' }))
        };
        let marks: std::collections::BTreeMap<Cell, char> = marked()
            .filter(|(_, mark)| *mark == '+')
            .chain(marked().filter(|(_, mark)| *mark != '+'))
            .map(|(figure, mark)| (figure.pose.cell, mark))
            .collect();
        let symbol = |cell: Cell| {
            marks.get(&cell).copied().unwrap_or_else(|| Map::symbol(terrain.ground(cell)))
        };
        write!(
            self.out,
            "\n{}\n",
            draw(terrain.grid(), (terrain.width(), terrain.height()), symbol)
        )?;
        for (figure, mark) in marked() {
            let Figure {
                name, team, pose: Pose { cell, facing, posture }, health, finished, ..
            } = figure;
            let state = if *health > 0 {
                format!(
                    "facing {facing:?}, {}, health {health}",
                    format!("{posture:?}").to_lowercase()
                )
            } else {
                "dead".into()
            };
            writeln!(
                self.out,
                "{mark} {} (team {team}) at {cell}, {state}; done at {finished} ms",
                wego_formats::printable(name)
            )?;
        }
        writeln!(self.out)
    }

    fn soldier_name(&self, id: Value) -> Value {
        let figure = self.soldiers.iter().find(|figure| id == figure.id.0);
        figure.map_or(id, |figure| figure.name.as_str().into())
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

impl Figure {
    fn follow(&mut self, fact: &Fact) {
        match fact.what {
            Happening::Turn { facing } => self.pose.facing = facing,
            Happening::Step { cell, .. } => self.pose.cell = cell,
            Happening::Posed { posture } => self.pose.posture = posture,
            Happening::Struck { health, .. } | Happening::Healed { health } => self.health = health,
            Happening::Died => self.health = 0,
            Happening::Left => self.left = true,
            Happening::Finished => self.finished = fact.ms,
            _ => {}
        }
    }
}

/// His name, with a number behind it if an earlier soldier has it too.
pub(crate) fn unique_name<'a>(soldier: &Soldier, earlier: impl Iterator<Item = &'a str>) -> String {
    let taken: std::collections::BTreeSet<String> = earlier.map(str::to_lowercase).collect();
    let numbered = (2..=taken.len() + 2)
        .map(|number| format!("{}-{number}", soldier.name.chars().take(26).collect::<String>()));
    [soldier.name.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(&name.to_lowercase()))
        .unwrap_or_default()
}
