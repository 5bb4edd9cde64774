//! A battle between two rounds, as it is stored.

use serde::{Deserialize, Serialize};
use wego_protocol::{Millis, Outcome, Seat, Team, View};

use crate::sides::Side;
use crate::soldiers::is_default;
use crate::systems::ending::Quiet;
use crate::{Alterations, BadProgress, Container, Discoveries, Map, Setup, Soldier, Tally};

/// Up to this many found obstacles, over all sides, are stored as lists, which every version reads.
/// That takes 24 bytes for each.
pub(crate) const MAX_PLAIN_OBSTACLES: usize = 100_000;

/// With the setup that the battle began from, it is all of the battle's state.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// Living or dead, sorted by id.
    pub soldiers: Vec<Soldier>,
    /// Corpses too, sorted by id.
    pub containers: Vec<Container>,
    /// What each side remembers, beyond what it sees now.
    pub memories: Vec<(Team, View)>,
    /// The obstacles that each side has found, if they are over 100,000 in all. `memories` then
    /// lists none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub discoveries: Vec<(Team, Discoveries)>,
    /// Open doors, damage, smoke and live grenades.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alterations: Alterations,
    /// How each objective stands.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tallies: Vec<Tally>,
    pub(crate) round: u32,
    pub(crate) quiet: Quiet,
    pub(crate) resigned: Vec<Seat>,
    pub(crate) outcome: Option<Outcome>,
}

impl Snapshot {
    /// Reads what [`Battle::progress`](crate::Battle::progress) gave, for the battle that began from
    /// this setup. Those bytes have no checksum, so whoever stores them must add one.
    pub fn from_progress(began_from: &Setup, progress: &[u8]) -> Result<Self, BadProgress> {
        crate::progress::read(began_from, progress)
    }

    /// A setup that starts from here, with the rules, map, seed, locale and objectives of `base`.
    pub fn into_setup(self, base: &Setup) -> Setup {
        let Self {
            soldiers, containers, memories, discoveries, alterations, tallies, round, ..
        } = self;
        Setup {
            soldiers,
            containers,
            memories,
            discoveries,
            alterations,
            tallies,
            deployment: if round == 0 { base.deployment.clone() } else { Default::default() },
            objectives: base.objectives.clone(),
            scores: base.scores,
            kinds: base.kinds.clone(),
            locale: base.locale,
            ..Setup::new(base.rules.clone(), base.map.clone(), base.seed)
        }
    }
}

type ByTeam<T> = Vec<(Team, T)>;

/// Whether the obstacles that they have found are few enough to be stored as lists.
pub(crate) fn are_few_found(sides: &[Side]) -> bool {
    sides.iter().map(|side| side.exploration().found()).sum::<usize>() <= MAX_PLAIN_OBSTACLES
}

/// A snapshot's `memories` and `discoveries`. Obstacles go into the first if they are `listed`.
pub(crate) fn memories(
    sides: &[Side],
    map: &Map,
    listed: bool,
    elapsed: Millis,
) -> (ByTeam<View>, ByTeam<Discoveries>) {
    let (mut memories, mut discoveries) = (Vec::new(), Vec::new());
    for side in sides {
        let mut memory = side.memory(map, elapsed);
        if listed {
            memory.obstacles = side.exploration().all();
        } else {
            discoveries.push((side.team(), Discoveries::of(side.terrain(), map)));
        }
        memories.push((side.team(), memory));
    }
    (memories, discoveries)
}
