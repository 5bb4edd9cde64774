//! Swarm scripts. `docs/swarms.md` gives the keys.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use wego_client::protocol::mail::MAX_MATCHES;
use wego_content::{Document, Problems, Source};

use crate::Swarm;
use crate::bot::check_order;
use crate::swarm::{Behaviour, Leg, MAX_PLAYERS, Role, Thresholds};

const MAX_TIME: Duration = Duration::from_secs(30 * 86_400);
const MAX_ENTRIES: usize = 1000;

#[derive(Deserialize)]
struct Written {
    #[serde(default)]
    mode: String,
    think: Option<String>,
    finish: Option<bool>,
    seed: Option<u64>,
    #[serde(default)]
    network: Network,
    stages: Vec<WrittenStage>,
    #[serde(default)]
    mix: Vec<WrittenRole>,
    #[serde(default)]
    thresholds: Thresholds,
}

#[derive(Default, Deserialize)]
struct Network {
    loss: Option<String>,
    latency: Option<String>,
}

#[derive(Deserialize)]
struct WrittenStage {
    kind: Kind,
    players: Option<u32>,
    time: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Ramp,
    Hold,
    Spike,
}

#[derive(Deserialize)]
struct WrittenRole {
    behaviour: Behaviour,
    weight: Option<std::num::NonZeroU16>,
    mode: Option<String>,
    think: Option<String>,
    stay: Option<String>,
    away: Option<String>,
    matches: Option<usize>,
    #[serde(default)]
    orders: Vec<Vec<String>>,
}

pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(&text.trim().to_lowercase());
    time.ok()
        .filter(|time| *time <= MAX_TIME)
        .ok_or_else(|| "expected a time of up to 30 days, such as 250ms, 30s or 5m".into())
}

pub(crate) fn share(text: &str) -> Result<f64, String> {
    let share = match text.trim().strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.trim().parse(),
    };
    share
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "expected 0% to 100%, such as 10%".into())
}

/// Each script's name and text.
fn built_in() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    wego_config::FILES.iter().filter_map(|(path, text)| {
        Some((path.strip_prefix("swarms/")?.strip_suffix(".toml")?, *text))
    })
}

/// `name` is a file, or else one of the built-in scripts.
pub(crate) fn load(name: &Path, mut swarm: Swarm) -> Result<Swarm, Problems> {
    swarm.script = Some(name.display().to_string());
    let built_in = built_in()
        .find(|(known, _)| name.as_os_str().eq_ignore_ascii_case(known) && !name.is_file());
    let source = match built_in {
        Some((known, text)) => Source::new(&format!("{known} (built in)"), text),
        None => Source::read(name),
    };
    let mut problems = Problems::default();
    let read = problems.note(source).and_then(|source| read(&source, swarm, &mut problems));
    problems.or(read)
}

fn read(source: &Source, mut swarm: Swarm, problems: &mut Problems) -> Option<Swarm> {
    let mut document = Document::parse(source, problems)?;
    let written: Written = document.read(problems)?;
    let mut reader = Reader { document, problems };
    swarm.legs = reader.legs(&written.stages);
    swarm.players = swarm.legs.iter().map(|leg| leg.to).max().unwrap_or(0);
    swarm.duration = swarm.legs.iter().map(|leg| leg.time).sum();
    let plays =
        swarm.players > 0 && (Duration::from_millis(1)..=MAX_TIME).contains(&swarm.duration);
    reader.require(plays, "stages", "they must have some players, and take from 1 ms to 30 days");
    reader.require(written.mix.len() <= MAX_ENTRIES, "mix", "there can be at most 1,000 entries");
    swarm.mix = written
        .mix
        .into_iter()
        .take(MAX_ENTRIES)
        .enumerate()
        .map(|(index, role)| reader.role(index, role))
        .collect();
    swarm.think = reader.parse("think", written.think.as_ref(), duration).unwrap_or(swarm.think);
    swarm.loss = reader.parse("network.loss", written.network.loss.as_ref(), share).unwrap_or(0.0);
    swarm.latency = reader
        .parse("network.latency", written.network.latency.as_ref(), duration)
        .unwrap_or_default();
    (swarm.mode, swarm.thresholds) = (written.mode, written.thresholds);
    (swarm.finish, swarm.seed) =
        (written.finish.unwrap_or(true), written.seed.unwrap_or(swarm.seed));
    Some(swarm)
}

struct Reader<'a> {
    document: Document,
    problems: &'a mut Problems,
}

impl Reader<'_> {
    fn require(&mut self, holds: bool, key: &str, message: &str) {
        if !holds {
            self.problems.add(self.document.problem(key, message));
        }
    }

    fn parse<T>(
        &mut self,
        key: &str,
        text: Option<&String>,
        parse: fn(&str) -> Result<T, String>,
    ) -> Option<T> {
        self.problems.note(parse(text?).map_err(|why| self.document.problem(key, why)))
    }

    fn legs(&mut self, stages: &[WrittenStage]) -> Vec<Leg> {
        self.require(stages.len() <= MAX_ENTRIES, "stages", "there can be at most 1,000 stages");
        let (mut level, mut legs) = (0, Vec::new());
        for (index, stage) in stages.iter().take(MAX_ENTRIES).enumerate() {
            let (key, to) = (format!("stages.{index}.players"), stage.players.unwrap_or(level));
            self.require(
                stage.players.is_some() || stage.kind == Kind::Hold,
                &key,
                "a ramp or a spike needs this key",
            );
            self.require(to <= MAX_PLAYERS, &key, "one swarm has at most 100,000 players");
            let time = self.parse(&format!("stages.{index}.time"), Some(&stage.time), duration);
            let from = if stage.kind == Kind::Ramp { level } else { to };
            legs.push(Leg { from, to, time: time.unwrap_or(Duration::from_secs(1)) });
            level = if stage.kind == Kind::Spike { level } else { to };
        }
        legs
    }

    fn role(&mut self, index: usize, written: WrittenRole) -> Role {
        let (key, plain) =
            (|name: &str| format!("mix.{index}.{name}"), Role::new(written.behaviour));
        for (round, orders) in written.orders.iter().enumerate() {
            for (place, order) in orders.iter().enumerate() {
                self.parse(&key(&format!("orders.{round}.{place}")), Some(order), check_order);
            }
        }
        let stay = self.parse(&key("stay"), written.stay.as_ref(), duration);
        self.require(
            stay.is_none_or(|stay| stay.as_millis() >= 100),
            &key("stay"),
            "the least is 100ms",
        );
        let matches = written.matches.unwrap_or(plain.matches);
        self.require((1..=MAX_MATCHES).contains(&matches), &key("matches"), "expected 1 to 50");
        Role {
            weight: written.weight.map_or(1, |weight| weight.get().into()),
            mode: written.mode,
            matches,
            think: self.parse(&key("think"), written.think.as_ref(), duration),
            stay,
            away: self.parse(&key("away"), written.away.as_ref(), duration).unwrap_or(plain.away),
            orders: written.orders,
            ..plain
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::swarm::role_of;

    fn parse(text: &str) -> Result<Swarm, Problems> {
        let (source, mut problems) =
            (Source::new("s.toml", text.as_bytes()).unwrap(), Problems::default());
        let read = read(&source, blank(), &mut problems);
        problems.or(read)
    }

    fn blank() -> Swarm {
        Swarm::new(([127, 0, 0, 1], 1).into(), 1, Duration::ZERO)
    }

    #[test]
    fn every_built_in_script_loads() {
        assert_eq!(built_in().count(), 7);
        assert!(
            built_in()
                .all(|(name, _)| load(name.as_ref(), blank()).is_ok_and(|swarm| swarm.players > 1))
        );
    }

    #[test]
    fn stages_ramp_hold_and_spike_and_stretch_to_other_sizes() {
        let mut swarm = parse(
            "\u{feff}Stages = [\r\n{ kind = 'Ramp', players = 100, time = '10S' }, { kind = 'spike', players = 400, time = '5s' },
            { kind = 'hold', time = '5s' }, { kind = 'ramp', players = 0, time = '10s' }]",
        ).unwrap();
        let levels = |swarm: &Swarm, scale: u64| {
            [0, 5, 12, 17, 25, 30].map(|s| swarm.wanted_at(Duration::from_secs(s * scale)))
        };
        assert_eq!(levels(&swarm, 1), [0, 50, 400, 100, 50, 0]);
        (swarm.players, swarm.duration) = (40, Duration::from_secs(60));
        assert_eq!(levels(&swarm, 2), [0, 5, 40, 10, 5, 0]);
    }

    #[test]
    fn a_few_bots_already_have_the_mix() {
        let swarm = parse(
            "stages = [{ kind = 'hold', players = 1, time = '1s' }]
            mix = [{ behaviour = 'fighter', weight = 80 }, { behaviour = 'idler', weight = 20 }]",
        )
        .unwrap();
        let idlers = |count| {
            (0..count).filter(|bot| role_of(&swarm.mix, *bot).behaviour == Behaviour::Idler).count()
        };
        assert_eq!([idlers(10), idlers(1000)], [2, 200]);
    }

    #[test]
    fn every_mistake_has_its_line_and_key() {
        let text = "think = 'soon'\nthresholds.p99 = 1\n[[stages]]\nkind = 'ramp'\ntime = '1s'\n[[mix]]\nbehaviour = 'fighter'\norders = [['dance']]";
        let problems = parse(text).err().unwrap().to_string();
        for place in [
            "s.toml:1: think: expected a time",
            "s.toml:2: thresholds.p99:",
            "stages.0.players: a ramp",
            "s.toml:8: mix.0.orders.0.0: \"dance\" is no order",
        ] {
            assert!(problems.contains(place), "{place} in {problems}");
        }
    }
}
