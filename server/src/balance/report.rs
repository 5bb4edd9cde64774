//! From counts to rates and intervals. Its JSON is what `--json` writes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use wego_content::game::Mode;
use wego_protocol::Cell;
use wego_sim::Map;

use super::Contenders;
use super::battles::ByMap;
use super::counts::{Count, Counts, Who};

/// How many standard deviations hold 95% of a normal distribution.
const Z: f64 = 1.96;

#[derive(Serialize)]
pub(crate) struct Report {
    pub(super) mode: String,
    pub(super) seed: u64,
    /// These three are sums over all runs.
    pub(super) battles: u64,
    wins_by_spawn: Vec<u64>,
    draws: u64,
    pub(super) runs: Vec<Run>,
}

/// The battles that were played with one value of the setting that is varied.
#[derive(Serialize)]
pub(crate) struct Run {
    /// As `KEY=VALUE`.
    pub(super) setting: Option<String>,
    pub(super) battles: u64,
    pub(super) draws: u64,
    pub(super) spawns: Vec<Record>,
    pub(super) sides: Vec<Record>,
    pub(super) contenders: Vec<Record>,
    pub(super) rounds: Lengths,
    pub(super) endings: BTreeMap<&'static str, u64>,
    /// The most first.
    pub(super) damage: Vec<Damage>,
    pub(super) maps: Vec<OnMap>,
}

/// How a spawn, a side or a contender fared. Rates are shares of 1.
#[derive(Serialize)]
pub(super) struct Record {
    pub(super) name: String,
    pub(super) battles: u64,
    pub(super) wins: u64,
    pub(super) rate: f64,
    /// Wilson's, at 95%.
    pub(super) interval: [f64; 2],
    pub(super) shots_planned: u64,
    pub(super) shots_fired: u64,
}

#[derive(Serialize)]
pub(super) struct Lengths {
    pub(super) mean: f64,
    pub(super) median: u32,
    pub(super) p90: u32,
    pub(super) max: u32,
    /// How many battles lasted each number of rounds.
    pub(super) battles: BTreeMap<u32, u64>,
}

#[derive(Serialize)]
pub(super) struct Damage {
    pub(super) weapon: String,
    pub(super) mode: &'static str,
    pub(super) attacks: u64,
    pub(super) hits: u64,
    /// Health that was really taken.
    pub(super) damage: u64,
    pub(super) share: f64,
    pub(super) kills: u64,
}

#[derive(Serialize)]
pub(super) struct OnMap {
    pub(super) name: String,
    pub(super) battles: u64,
    pub(super) spawns: Vec<Record>,
    pub(super) deaths: Vec<Deaths>,
    #[serde(skip)]
    pub(super) map: Arc<Map>,
}

#[derive(Serialize)]
pub(super) struct Deaths {
    /// That of those who died, from 1.
    pub(super) spawn: usize,
    pub(super) cell: Cell,
    pub(super) count: u64,
}

impl Report {
    pub(crate) fn new(mode: String, seed: u64, runs: Vec<Run>) -> Self {
        let spawns = runs.iter().map(|run| run.spawns.len()).max().unwrap_or(0);
        let wins = |spawn| {
            runs.iter().filter_map(|run| run.spawns.get(spawn)).map(|it: &Record| it.wins).sum()
        };
        let (battles, draws) =
            runs.iter().fold((0, 0), |sum, run| (sum.0 + run.battles, sum.1 + run.draws));
        Self { mode, seed, battles, wins_by_spawn: (0..spawns).map(wins).collect(), draws, runs }
    }

    /// In percentage points: the most by which two win rates differ, of the contenders in any run,
    /// or with none, of the spawns on any map. With it, who they are.
    pub(crate) fn widest_gap(&self) -> Option<(f64, String)> {
        let mut gaps = Vec::new();
        for run in &self.runs {
            let of_maps = run.maps.iter().map(|map| (&map.spawns, format!(" on {}", map.name)));
            let groups = if run.contenders.is_empty() {
                of_maps.collect()
            } else {
                vec![(&run.contenders, String::new())]
            };
            for (records, place) in groups {
                let played = || records.iter().filter(|it| it.battles > 0);
                let by_rate = |a: &&Record, b: &&Record| a.rate.total_cmp(&b.rate);
                let (Some(best), Some(worst)) =
                    (played().max_by(by_rate), played().min_by(by_rate))
                else {
                    continue;
                };
                let setting =
                    run.setting.as_ref().map(|it| format!(" with {it}")).unwrap_or_default();
                gaps.push((
                    100.0 * (best.rate - worst.rate),
                    format!("{} and {}{place}{setting}", best.name, worst.name),
                ));
            }
        }
        gaps.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl Run {
    pub(crate) fn new(
        setting: Option<String>,
        mode: &Mode,
        contenders: &Contenders,
        by_map: &ByMap,
    ) -> Self {
        let mut all = Counts::default();
        by_map.values().for_each(|counts| all.add(counts));
        let side = |(place, side): (usize, &wego_content::game::Side)| {
            let name = if side.title.is_empty() {
                format!("team {}", place + 1)
            } else {
                side.title.clone()
            };
            Record::new(&all, Who::Side(place), name)
        };
        let contender =
            |(place, name): (usize, &str)| Record::new(&all, Who::Contender(place), name.into());
        let ending = |(count, number)| {
            if let Count::EndedBy(name) = count { Some((name, number)) } else { None }
        };
        let on_map = |(name, counts): (&String, &Counts)| {
            let map = mode.maps.iter().find(|arena| arena.map.name() == name)?.map.clone();
            let deaths = counts.all().filter_map(|(it, count)| match it {
                Count::Deaths(spawn, cell) => Some(Deaths { spawn: spawn + 1, cell, count }),
                _ => None,
            });
            Some(OnMap {
                name: name.clone(),
                battles: counts.of(Count::Battles),
                spawns: spawns(counts),
                deaths: deaths.collect(),
                map,
            })
        };
        Self {
            setting,
            battles: all.of(Count::Battles),
            draws: all.of(Count::Draws),
            spawns: spawns(&all),
            sides: mode.sides.iter().enumerate().map(side).collect(),
            contenders: contenders.names().into_iter().enumerate().map(contender).collect(),
            rounds: Lengths::new(&all),
            endings: all.all().filter_map(ending).collect(),
            damage: damage(&all, mode),
            maps: by_map.iter().filter_map(on_map).collect(),
        }
    }

    /// The tables of win rates that tell something, each with its heading.
    pub(super) fn standings(&self) -> Vec<(String, &[Record])> {
        let has_titles = self.sides.iter().any(|side| !side.name.starts_with("team "));
        let tables = [
            ("Contenders", &self.contenders, !self.contenders.is_empty()),
            ("Sides", &self.sides, has_titles),
        ];
        let tables = tables
            .into_iter()
            .filter(|(.., tells)| *tells)
            .map(|(name, it, _)| (name.to_owned(), &it[..]));
        tables
            .chain(self.maps.iter().map(|map| (format!("Spawns on {}", map.name), &map.spawns[..])))
            .collect()
    }

    /// One sentence each for the lengths and for the endings.
    pub(super) fn summary(&self) -> [String; 2] {
        let Lengths { mean, median, p90, max, .. } = self.rounds;
        let endings: Vec<_> =
            self.endings.iter().map(|(name, count)| format!("{name} {count}")).collect();
        [
            format!("Rounds: mean {mean:.1}, median {median}, 90% within {p90}, longest {max}."),
            format!("Endings: {}. Draws: {}.", endings.join(", "), self.draws),
        ]
    }
}

fn spawns(counts: &Counts) -> Vec<Record> {
    let used = counts.all().filter_map(|(it, _)| {
        if let Count::Played(Who::Spawn(at)) = it { Some(at + 1) } else { None }
    });
    (0..used.max().unwrap_or(0))
        .map(|at| Record::new(counts, Who::Spawn(at), format!("spawn {}", at + 1)))
        .collect()
}

fn damage(counts: &Counts, mode: &Mode) -> Vec<Damage> {
    let total: u64 =
        counts.all().filter(|(it, _)| matches!(it, Count::Damage(_))).map(|(_, sum)| sum).sum();
    let row = |(count, attacks)| {
        let Count::Attacks(means) = count else { return None };
        let [hits, damage, kills] =
            [Count::Hits, Count::Damage, Count::Kills].map(|it| counts.of(it(means)));
        let weapon = mode.rules.name(means.0)?.to_owned();
        Some(Damage {
            weapon,
            mode: means.1,
            attacks,
            hits,
            damage,
            share: share(damage, total),
            kills,
        })
    };
    let mut rows: Vec<Damage> = counts.all().filter_map(row).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.damage));
    rows
}

pub(super) fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Record {
    fn new(counts: &Counts, who: Who, name: String) -> Self {
        let [battles, wins, shots_planned, shots_fired] =
            [Count::Played, Count::Won, Count::ShotsPlanned, Count::ShotsFired]
                .map(|it| counts.of(it(who)));
        Self {
            name,
            battles,
            wins,
            rate: share(wins, battles),
            interval: wilson(wins, battles),
            shots_planned,
            shots_fired,
        }
    }
}

fn wilson(wins: u64, battles: u64) -> [f64; 2] {
    let (wins, battles) = (wins as f64, battles as f64);
    let spread = Z * (wins * (battles - wins) / battles.max(1.0) + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|by| ((wins + Z * Z / 2.0 + by) / (battles + Z * Z)).clamp(0.0, 1.0))
}

impl Lengths {
    fn new(counts: &Counts) -> Self {
        let lasting = |(it, number)| {
            if let Count::Lasting(rounds) = it { Some((rounds, number)) } else { None }
        };
        let (battles, total): (BTreeMap<u32, u64>, _) =
            (counts.all().filter_map(lasting).collect(), counts.of(Count::Battles));
        let within = |percent: u64| {
            let mut so_far = 0;
            let reaches = |(_, number): &(&u32, &u64)| {
                so_far += **number;
                so_far * 100 >= total * percent
            };
            battles.iter().find(reaches).map_or(0, |(rounds, _)| *rounds)
        };
        let rounds = battles.iter().map(|(rounds, number)| u64::from(*rounds) * number).sum();
        Self {
            mean: share(rounds, total),
            median: within(50),
            p90: within(90),
            max: within(100),
            battles,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn intervals_are_wilsons() {
        // The first two are Newcombe's examples, in Statistics in Medicine 17 (1998).
        for (wins, battles, expected) in
            [(81, 263, [0.2553, 0.3662]), (0, 20, [0.0, 0.1611]), (0, 0, [0.0, 1.0])]
        {
            assert_eq!(super::wilson(wins, battles).map(|end| (end * 1e4).round() / 1e4), expected);
        }
    }
}
