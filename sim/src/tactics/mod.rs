//! Plays a squad from one side's view alone. Computer squads and bots both use it.

mod advance;
mod bearings;
mod conduct;
mod expert;
mod fetching;
mod fight;
mod guide;
mod mission;
mod patrol;
mod posts;
mod queue;
mod readiness;
mod roam;
mod scouting;
mod sectors;
mod throws;
mod work;

use std::sync::Arc;

use wego_protocol::{Millis, PileId, Plan, SoldierId, Strength};

use self::advance::Wayfinder;
use self::bearings::Bearings;
use self::conduct::Conduct;
use self::expert::Expert;
use self::guide::Guide;
use self::mission::Mission;
use self::queue::{OrderQueue, SquadOrders};
use self::scouting::Scouting;
use self::work::Work;
use crate::dice::{Dice, Purpose, Rolls};
use crate::{Knowledge, Seed, Terrain};

// Dice want a soldier's id as part of the key. A commander is no soldier, so he uses these.
const IN_BATTLE: SoldierId = SoldierId(0);
const TRAVELLING: SoldierId = SoldierId(1);

// The parts of a plan's budget.
const SCOUTING_WORK: u32 = 2000;
const GUIDE_WORK: u32 = 12_000;
const WORK_PER_SOLDIER: u32 = 4000;

/// On a small map each soldier finds his own way, and a squad that wanders gets everywhere.
fn is_small(terrain: &Terrain) -> bool {
    terrain.width().max(terrain.height()) <= 100
}

/// A commander for one battle. The same seed and knowledge give the same plans.
///
/// A plan takes no more than its [budget](Self::budget) of work, whatever the map. A squad whose way
/// takes longer to find keeps watch, and the search goes on in the next round.
///
/// ```
/// # use std::sync::Arc;
/// # use wego_protocol::*;
/// # use wego_sim::*;
/// # let rules = Arc::new(Rules::new(
/// #     toml::from_str(include_str!("../../../config/rulesets/timeline.toml"))?,
/// #     toml::from_str(include_str!("../../../config/items.toml"))?,
/// # )?);
/// # let items = vec![rules.kind("rifle").unwrap(), rules.kind("rifle-rounds").unwrap()];
/// # let terrain = Terrain::new(Grid::Square, 9, 1, vec![Ground::Free; 9]).unwrap();
/// # let mut setup = Setup::new(rules, Arc::new(Map::new("lane", terrain, true, &[])), 1.into());
/// # for (n, x, facing) in [(1, 0, Facing::E), (2, 8, Facing::W)] {
/// #     let pose = Pose { cell: Cell::new(x, 0), facing, posture: Posture::Stand };
/// #     let mut recruit = Recruit::new(SoldierId(n), "soldier", (Team(n), Seat(n)), pose);
/// #     recruit.items = items.clone();
/// #     setup.enlist(recruit);
/// # }
/// // Seat 1 fights an opponent who sends no plans.
/// let mut battle = Battle::new(&setup)?;
/// let mut tactics = Tactics::new(Seed::from(7));
/// while battle.outcome().is_none() {
///     let plan = tactics.plan(Arc::new(battle.knowledge(Seat(1)).unwrap()));
///     assert!(tactics.work_done() <= Tactics::budget(1));
///     let checked = battle.check(Seat(1), &plan, &mut 200_000)?;
///     battle.resolve(vec![checked]);
/// }
/// assert_eq!(battle.outcome().unwrap().winner, Some(Team(1)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tactics {
    seed: Seed,
    strength: Strength,
    round: u32,
    scouting: Scouting,
    guide: Guide,
    /// `None` until it has seen where its squad starts.
    bearings: Option<Bearings>,
    mission: Mission,
    /// The same in every round, so that each soldier keeps the post that it gives him.
    whim: Option<u64>,
    work_done: u32,
    /// Corpses and containers that it has been to.
    searched: Vec<PileId>,
}

impl Tactics {
    /// One that has searched nowhere yet. The seed varies its choices.
    pub fn new(seed: Seed) -> Self {
        let (scouting, guide, bearings, mission, whim, searched) = Default::default();
        Self {
            seed,
            strength: Strength::Normal,
            round: 0,
            scouting,
            guide,
            bearings,
            mission,
            whim,
            work_done: 0,
            searched,
        }
    }

    /// One that plays better or worse than the usual.
    pub fn with_strength(self, strength: Strength) -> Self {
        Self { strength, ..self }
    }

    /// How well it plays.
    pub fn strength(&self) -> Strength {
        self.strength
    }

    /// The most work that [`plan`](Self::plan) does for a squad of this size, with that of checking
    /// the plan. A unit is one node of a route search, one place that is considered for scouting, or
    /// 32 cells of a line of fire.
    pub const fn budget(soldiers: u32) -> u32 {
        SCOUTING_WORK + GUIDE_WORK + WORK_PER_SOLDIER.saturating_mul(soldiers)
    }

    /// What the last plan took of its [budget](Self::budget).
    pub fn work_done(&self) -> u32 {
        self.work_done
    }

    /// Plans a round of battle. Call it once a round: it keeps track of where it has searched.
    pub fn plan(&mut self, knowledge: Arc<Knowledge>) -> Plan {
        let mut rolls = self.next_round(IN_BATTLE);
        self.work_done = 0;
        let squad: Vec<_> = knowledge.squad().collect();
        let Some(leader) = squad.first() else { return Plan::default() };
        let bearings = *self
            .bearings
            .get_or_insert_with(|| Bearings::new(knowledge.terrain(), leader.pose.cell));
        let errands = match knowledge.view().goals.is_empty() {
            true => Vec::new(),
            false => self.mission.errands(
                &knowledge,
                bearings,
                *self.whim.get_or_insert_with(|| rolls.word()),
            ),
        };
        if knowledge.is_deploying() {
            return posts::deploy(&knowledge, &errands, (self.strength, bearings), &mut rolls);
        }
        let budget = Self::budget(squad.len() as u32);
        let mut work = Work::new(budget);
        work.with_at_most(SCOUTING_WORK, |work| {
            self.scouting.update(&knowledge, bearings, self.round, &mut rolls, work)
        });
        work.spend(GUIDE_WORK);
        self.guide.begin_round();

        let mut orders = SquadOrders::new(knowledge.rules(), bearings);
        let mut claimed: Vec<_> = knowledge.in_sight().map(|seen| seen.pose.cell).collect();
        let enemies: Vec<_> = knowledge.enemies().copied().collect();
        let mut conduct = Conduct {
            strength: self.strength,
            enemies: &enemies,
            ways: Wayfinder {
                guide: &mut self.guide,
                work: Work::new(GUIDE_WORK),
                is_wary: self.strength == Strength::Hard,
                rolls,
            },
            expert: (self.strength == Strength::Hard).then(|| Expert::new(&knowledge, &enemies)),
        };
        for (index, soldier) in squad.iter().enumerate() {
            let (errand, still_to_plan) =
                (errands.get(index).copied().flatten(), (squad.len() - 1 - index) as u32);
            // He may use what those before him left, and half of what is meant for those after him.
            work.with_at_most(work.left() - still_to_plan * WORK_PER_SOLDIER / 2, |work| {
                let queue =
                    OrderQueue::new(&knowledge, &mut orders, soldier.id, &mut claimed, work);
                if let Some(mut queue) = queue
                    && !conduct.plan(&mut queue, soldier.health, errand, self.scouting.goal())
                {
                    self.scouting.give_up(self.round);
                }
            });
        }
        self.work_done = budget - work.left() - conduct.ways.work.left();
        orders.into_plan()
    }

    /// A traveller's next orders. Call it whenever he has finished the last ones.
    ///
    /// Its budget is that of any player: the rules' `movement.search_nodes`.
    pub fn roam(&mut self, knowledge: Arc<Knowledge>) -> Plan {
        let mut rolls = self.next_round(TRAVELLING);
        roam::plan(knowledge, true, &mut self.searched, &mut rolls)
    }

    /// Like [`roam`](Self::roam), for one who neither loots nor picks a fight.
    pub fn travel(&mut self, knowledge: Arc<Knowledge>) -> Plan {
        let mut rolls = self.next_round(TRAVELLING);
        roam::plan(knowledge, false, &mut self.searched, &mut rolls)
    }

    fn next_round(&mut self, stream: SoldierId) -> Rolls {
        self.round += 1;
        Dice { seed: self.seed, round: self.round }.rolls(Purpose::Tactics, stream, Millis(0), 0)
    }
}
