//! What is compared in one run: squads, weapons or strengths of the computer.

use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use wego_content::game::{Mode, Modes, Squad};
use wego_content::orders::keyword;
use wego_protocol::{Seat, Strength, Team};

/// Each holds the names of those that are compared.
pub(crate) enum Comparison {
    /// Only the spawns differ.
    Spawns,
    Squads(Vec<String>),
    Weapons(Vec<String>),
    Strengths(Vec<String>),
}

/// What one contender would bring to each seat.
struct Contender {
    name: String,
    squads: Vec<Arc<Squad>>,
    strengths: Vec<Strength>,
}

pub(crate) struct Contenders {
    /// With nothing to compare there is one, which has no name.
    all: Vec<Contender>,
    /// Whether the first always plays the first team, and so on.
    keep_their_sides: bool,
}

impl Contenders {
    /// `strength` is for every seat, in place of the mode's.
    pub(crate) fn new(
        comparison: &Comparison,
        (modes, mode): (&Modes, &Mode),
        strength: Option<Strength>,
    ) -> anyhow::Result<Self> {
        let seats = || (0..mode.seats() as u32).map(Seat);
        let usual_strength =
            |seat| strength.or(mode.side(mode.team_of(seat)).map(|side| side.strength));
        let usual = |name: &str| Contender {
            name: name.trim().to_owned(),
            squads: seats().map(|seat| mode.computer_squad(seat)).collect(),
            strengths: seats().filter_map(usual_strength).collect(),
        };
        let contender = |name: &String| {
            let mut it = usual(name);
            match comparison {
                Comparison::Spawns => {}
                Comparison::Squads(_) => it.squads.fill(squad(modes, mode, &it.name)?),
                Comparison::Strengths(_) => it.strengths.fill(
                    keyword(&it.name.to_lowercase(), "strength").map_err(|why| anyhow!(why))?,
                ),
                Comparison::Weapons(_) => {
                    let kind =
                        mode.rules.kind(&it.name).filter(|kind| mode.rules.weapon(*kind).is_some());
                    let kind =
                        kind.with_context(|| format!("there is no weapon called {name:?}"))?;
                    it.squads
                        .iter_mut()
                        .for_each(|squad| *squad = Arc::new(squad.armed_with(kind, &mode.rules)));
                }
            }
            anyhow::Ok(it)
        };
        let all = match comparison {
            Comparison::Spawns => vec![usual("")],
            Comparison::Squads(names)
            | Comparison::Weapons(names)
            | Comparison::Strengths(names) => {
                ensure!(!names.is_empty(), "name at least one to compare");
                names.iter().map(contender).collect::<Result<_, _>>()?
            }
        };
        let sides_differ = mode.sides.iter().any(|side| side.squads != mode.sides[0].squads);
        let keep_their_sides = matches!(comparison, Comparison::Squads(_))
            && sides_differ
            && all.len() == mode.sides.len();
        let contenders = Self { all, keep_their_sides };
        for battle in 0..contenders.all.len().pow(2) as u64 {
            let squads: Vec<_> =
                seats().map(|seat| contenders.squad(mode, battle, seat).clone()).collect();
            mode.try_squads(&squads)
                .map_err(|why| anyhow!("these squads cannot play the mode: {why}"))?;
        }
        Ok(contenders)
    }

    /// None if nothing is compared.
    pub(super) fn names(&self) -> Vec<&str> {
        self.all.iter().map(|it| it.name.as_str()).filter(|_| self.all.len() > 1).collect()
    }

    /// Which of them plays a team. Over the battles, each meets each other one on each team.
    pub(super) fn of(&self, battle: u64, team: Team) -> usize {
        let (count, place) = (self.all.len() as u64, u64::from(team.0 - 1));
        let stride = 1 + battle / count % (count - 1).max(1);
        (if self.keep_their_sides { place } else { (battle + place * stride) % count }) as usize
    }

    pub(super) fn squad(&self, mode: &Mode, battle: u64, seat: Seat) -> &Arc<Squad> {
        &self.all[self.of(battle, mode.team_of(seat))].squads[seat.0 as usize]
    }

    pub(super) fn strength(&self, mode: &Mode, battle: u64, seat: Seat) -> Strength {
        self.all[self.of(battle, mode.team_of(seat))].strengths[seat.0 as usize]
    }
}

/// Any of `squads.toml`, or one that some side could build.
fn squad(modes: &Modes, mode: &Mode, wish: &str) -> anyhow::Result<Arc<Squad>> {
    let teams = (1..=mode.info.teams.into()).map(Team);
    let built = || teams.map(|team| mode.squad_for(team, wish)).min_by_key(Result::is_err);
    let found = modes.squad(wish).cloned().map(Ok).or_else(built).context("a mode has teams")?;
    found.map_err(|why| anyhow!("the squad {wish:?}: {why}"))
}
