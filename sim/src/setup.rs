//! The state that a battle starts from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_protocol::limits::{MAX_NAME_CHARS, MAX_SQUAD, is_plain_text};
use wego_protocol::{Cell, Edition, Item, ItemKind, Pose, Posture, Slot, Team, View};

use crate::ids::{container_id, item_id};
use crate::scenery::{MAX_HAZARDS, Scenery};
use crate::soldiers::{Loadout, is_default};
use crate::{
    Abilities, Alterations, Assignment, Container, Deployment, Discoveries, Locale, Map, Mistake,
    ObjectiveKinds, Recruit, Rules, ScoresShown, Seed, Soldier, Tally, Terrain,
};

pub(crate) const MAX_SOLDIERS: usize = 1024;

/// All that a battle's course depends on, apart from the plans.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// The ruleset and the kinds of item.
    pub rules: Arc<Rules>,
    /// It must be on the grid that the rules name.
    pub map: Arc<Map>,
    /// What every roll follows from. It is a secret while the battle runs.
    pub seed: Seed,
    /// Their order does not matter.
    pub soldiers: Vec<Soldier>,
    /// Corpses too. Their order does not matter.
    pub containers: Vec<Container>,
    /// `None` in an arena.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locale: Option<Locale>,
    /// What sides remember from before, beyond what they see now.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memories: Vec<(Team, View)>,
    /// Obstacles that sides have found, beyond those that `memories` lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub discoveries: Vec<(Team, Discoveries)>,
    /// How the field differs from its map: open doors, damage, smoke and live grenades.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alterations: Alterations,
    /// If it has zones, the battle starts with round 0, in which soldiers are put into them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deployment: Deployment,
    /// With none, a team wins by being the last one left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objectives: Vec<Assignment>,
    /// How each of them stands. One that has none here starts afresh.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tallies: Vec<Tally>,
    /// Who is told of points while the battle runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scores: ScoresShown,
    /// The kinds that `objectives` can name. They are code, so a setup that is read has the stock ones.
    #[serde(skip)]
    pub kinds: ObjectiveKinds,
}

/// Why a battle cannot start. Soldiers and containers are counted from 0, as listed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The setup as a whole is wrong.
    #[error("{0}")]
    Battle(String),
    /// One soldier is wrong.
    #[error("{problem}")]
    Soldier {
        /// His position in `soldiers`.
        index: usize,
        /// What is wrong, in words.
        problem: String,
    },
    /// One container is wrong.
    #[error("{problem}")]
    Container {
        /// Its position in `containers`.
        index: usize,
        /// What is wrong, in words.
        problem: String,
    },
    /// One objective is wrong.
    #[error("objective {}: {mistake}", index + 1)]
    Objective {
        /// Its position in `objectives`.
        index: usize,
        /// Which of its keys is wrong, and how.
        mistake: Mistake,
    },
}

impl Setup {
    /// How many containers a battle can have. A location's corpses count too.
    pub const MAX_CONTAINERS: usize = 65_536;

    /// An arena with nobody in it.
    pub fn new(rules: Arc<Rules>, map: Arc<Map>, seed: Seed) -> Self {
        Self {
            rules,
            map,
            seed,
            soldiers: Vec::new(),
            containers: Vec::new(),
            locale: None,
            memories: Vec::new(),
            discoveries: Vec::new(),
            alterations: Alterations::default(),
            deployment: Deployment::default(),
            objectives: Vec::new(),
            tallies: Vec::new(),
            scores: ScoresShown::default(),
            kinds: ObjectiveKinds::default(),
        }
    }

    /// New items for the soldier or container whose id is `holder`.
    pub fn new_items(&self, holder: u32, kinds: &[ItemKind]) -> Vec<Item> {
        let item = |(index, kind)| self.rules.new_item(item_id(self.seed, holder, index), kind);
        (0..).zip(kinds.iter().copied()).map(item).collect()
    }

    /// Adds a closed container with new items.
    pub fn add_container(&mut self, cell: Cell, kinds: &[ItemKind]) {
        let id = container_id(cell);
        self.containers.push(Container::closed(id, cell, self.new_items(id.0, kinds)));
    }

    /// Adds a soldier at full health.
    pub fn enlist(&mut self, recruit: Recruit) -> &mut Soldier {
        let items = self.rules.pack(
            self.new_items(recruit.id.0, &recruit.items).into_iter().map(|item| (None, item)),
        );
        let Abilities { health, .. } =
            Abilities::new(&self.rules, recruit.stats, recruit.class.as_ref());
        let index = self.soldiers.len();
        self.soldiers.push(Soldier { health, items, ..Soldier::unequipped(recruit) });
        &mut self.soldiers[index]
    }

    /// The least that a client must know to play this battle.
    pub fn edition(&self) -> Edition {
        let is_plain = self.objectives.is_empty()
            && self.deployment.is_empty()
            && self.map.fixtures().is_empty()
            && self.alterations == Alterations::default()
            && self.soldiers.iter().all(|soldier| soldier.class.is_none());
        let carried = self.soldiers.iter().flat_map(|soldier| &soldier.items).map(|(_, item)| item);
        let items = carried.chain(self.containers.iter().flat_map(|pile| &pile.items));
        if is_plain { self.rules.edition(items.map(|item| item.kind)) } else { Edition::OBJECTIVES }
    }

    pub(crate) fn check(&self) -> Result<(), SetupError> {
        if self.map.terrain().grid() != self.rules.grid {
            return Err(SetupError::Battle("the map and the rules have different grids".into()));
        }
        if self.soldiers.len() > MAX_SOLDIERS || self.containers.len() > Self::MAX_CONTAINERS {
            return Err(SetupError::Battle(format!(
                "a battle holds at most {MAX_SOLDIERS} soldiers and {} containers",
                Self::MAX_CONTAINERS
            )));
        }
        self.check_alterations().map_err(SetupError::Battle)?;
        let scenery = Scenery::new(&self.rules, &self.map, &self.alterations);
        self.check_deployment(scenery.terrain()).map_err(SetupError::Battle)?;
        let (mut ids, mut item_ids) = (BTreeSet::new(), BTreeSet::new());
        let mut claim = |id: u32, items: Vec<&Item>| {
            require(ids.insert(id), || format!("the id {id} is used twice"))?;
            items.into_iter().try_for_each(|item| {
                require(self.rules.spec(item.kind).is_some(), || {
                    "an item is of no known kind".into()
                })?;
                require(item_ids.insert(item.id), || {
                    format!("the item id {} is used twice", item.id)
                })
            })
        };
        for (index, soldier) in self.soldiers.iter().enumerate() {
            claim(soldier.id.0, soldier.items.iter().map(|(_, item)| item).collect())
                .and_then(|()| {
                    self.check_soldier(scenery.terrain(), soldier, &self.soldiers[..index])
                })
                .map_err(|problem| SetupError::Soldier { index, problem })?;
        }
        for (index, container) in self.containers.iter().enumerate() {
            let too_many = || format!("a container holds at most {} items", Container::MAX_ITEMS);
            require(container.items.len() <= Container::MAX_ITEMS, too_many)
                .and_then(|()| claim(container.id.0, container.items.iter().collect()))
                .and_then(|()| self.check_on_map(container.cell))
                .map_err(|problem| SetupError::Container { index, problem })?;
        }
        Ok(())
    }

    fn check_on_map(&self, cell: Cell) -> Result<(), String> {
        require(self.map.terrain().contains(cell), || format!("{cell} is off the map"))
    }

    fn check_alterations(&self) -> Result<(), String> {
        let Alterations { fixtures, hazards } = &self.alterations;
        require(hazards.len() <= MAX_HAZARDS, || {
            format!("a battle starts with at most {MAX_HAZARDS} clouds and live grenades")
        })?;
        fixtures.iter().try_for_each(|fixture| self.check_on_map(fixture.cell))?;
        hazards.iter().try_for_each(|(hazard, _)| {
            let grenade =
                self.rules.grenade(hazard.item).filter(|it| !hazard.smoke || it.smoke_ms.0 > 0);
            require(grenade.is_some(), || format!("no such grenade can be on {}", hazard.cell))?;
            self.check_on_map(hazard.cell)
        })
    }

    /// No cell is in doubt between two teams, since whoever lost it would learn where the other is.
    fn check_deployment(&self, terrain: &Terrain) -> Result<(), String> {
        if self.deployment.is_empty() {
            return Ok(());
        }
        require(self.locale.is_none(), || "a location has no deployment".into())?;
        let mut owners: BTreeMap<Cell, Team> =
            self.soldiers.iter().map(|his| (his.pose.cell, his.team)).collect();
        for (team, cells) in self.deployment.zones() {
            require(cells.is_sorted(), || format!("the zone of team {team} is not sorted"))?;
            for cell in cells {
                let owner = *owners.entry(*cell).or_insert(*team);
                require(owner == *team, || {
                    format!("teams {owner} and {team} could both start on {cell}")
                })?;
            }
        }
        self.soldiers.iter().try_for_each(|Soldier { team, .. }| {
            let room =
                self.deployment.zone(*team).iter().filter(|cell| terrain.is_free(**cell)).count();
            let needed = self.soldiers.iter().filter(|other| other.team == *team).count();
            require(room >= needed, || {
                format!("team {team} has {room} free cells to deploy {needed} soldiers on")
            })
        })
    }

    fn check_soldier(
        &self,
        terrain: &Terrain,
        soldier: &Soldier,
        earlier: &[Soldier],
    ) -> Result<(), String> {
        let Pose { cell, facing, posture } = soldier.pose;
        let (rules, stats) = (&self.rules, soldier.stats);
        let full = Abilities::new(rules, stats, soldier.class.as_ref()).health;
        if let Some(mistake) = soldier.class.iter().flat_map(Abilities::mistakes).next() {
            return Err(format!("class.{mistake}"));
        }
        let squad = || earlier.iter().filter(|other| other.seat == soldier.seat);
        self.check_on_map(cell)?;
        require(terrain.is_free(cell), || format!("{cell} is inside an obstacle"))?;
        require(earlier.iter().all(|other| other.pose.cell != cell), || {
            format!("another soldier is on {cell}")
        })?;
        require(is_plain_text(&soldier.name, MAX_NAME_CHARS), || {
            format!("a name is 1 to {MAX_NAME_CHARS} plain characters")
        })?;
        require(rules.grid.facings().contains(&facing), || {
            format!("hexes have no facing {facing:?}")
        })?;
        require(posture != Posture::Prone || rules.movement.prone, || {
            "these rules have no prone posture".into()
        })?;
        require((1..=full).contains(&soldier.health), || format!("health runs from 1 to {full}"))?;
        require(
            [stats.agility, stats.endurance].iter().all(|stat| (1..=10).contains(stat)),
            || "stats run from 1 to 10".into(),
        )?;
        require(squad().count() < MAX_SQUAD, || {
            format!("a player commands at most {MAX_SQUAD} soldiers")
        })?;
        require(squad().all(|other| other.team == soldier.team), || {
            "one player's soldiers must be in one team".into()
        })?;
        let mut loadout = Loadout::default();
        soldier.items.iter().try_for_each(|(slot, item)| {
            // A character keeps what he has even if the host makes inventories smaller.
            if self.locale.is_none() || *slot != Slot::Inventory {
                loadout.kit().admits(rules, item, *slot).map_err(|reason| reason.to_string())?;
            }
            require(loadout.kit().put(item.clone(), *slot).is_none(), || {
                "two items share a slot".into()
            })
        })
    }
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}
