//! The state that a battle starts from.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_protocol::limits::{MAX_NAME_CHARS, MAX_SQUAD, is_plain_text};
use wego_protocol::{
    Cell, Item, Pile, PileId, Place, Pose, Posture, Seat, Slot, SoldierId, Standing, Stats, Team,
    View,
};

use crate::kit::Loadout;
use crate::{Locale, Map, Rules, Seed};

pub(crate) const MAX_SOLDIERS: usize = 1024;
/// A location's corpses count too.
const MAX_CONTAINERS: usize = 65_536;
const MAX_CONTAINER_ITEMS: usize = 256;

/// All that a battle's course depends on, apart from the plans.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    pub rules: Arc<Rules>,
    pub map: Arc<Map>,
    pub seed: Seed,
    pub soldiers: Vec<Soldier>,
    pub containers: Vec<Container>,
    /// `None` in an arena.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locale: Option<Locale>,
    /// What sides remember from before, beyond what they see now.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memories: Vec<(Team, View)>,
}

/// The whole truth about one soldier, between rounds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Soldier {
    pub id: SoldierId,
    pub name: String,
    pub team: Team,
    pub seat: Seat,
    pub pose: Pose,
    /// 0 if he is dead.
    pub health: u16,
    pub stats: Stats,
    pub items: Vec<(Slot, Item)>,
    /// The weapon slot in use.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hand: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub standing: Standing,
    #[serde(default, skip_serializing_if = "is_default")]
    pub red: bool,
    /// For an NPC: whether he turns RED on noticing a player.
    #[serde(default, skip_serializing_if = "is_default")]
    pub aggressive: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A container, or a corpse.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Container {
    pub id: PileId,
    pub cell: Cell,
    pub corpse: bool,
    pub open: bool,
    pub items: Vec<Item>,
}

impl Container {
    pub fn closed(id: PileId, cell: Cell, items: Vec<Item>) -> Self {
        Self { id, cell, corpse: false, open: false, items }
    }

    /// A pile with the items that a side knows it to hold.
    pub(crate) fn as_known(pile: &Pile, view: &View) -> Self {
        let Pile { id, cell, corpse, open } = *pile;
        let inside = view.items.iter().filter(|placed| placed.place == Place::Pile(id));
        Self { id, cell, corpse, open, items: inside.map(|placed| placed.item.clone()).collect() }
    }
}

/// Why a battle cannot start. Soldiers and containers are counted from 0, as listed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    #[error("{0}")]
    Battle(String),
    #[error("{problem}")]
    Soldier { index: usize, problem: String },
    #[error("{problem}")]
    Container { index: usize, problem: String },
}

impl Setup {
    pub fn new(rules: Arc<Rules>, map: Arc<Map>, seed: Seed) -> Self {
        Self {
            rules,
            map,
            seed,
            soldiers: Vec::new(),
            containers: Vec::new(),
            locale: None,
            memories: Vec::new(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), SetupError> {
        if self.map.terrain().grid() != self.rules.grid {
            return Err(SetupError::Battle("the map and the rules have different grids".into()));
        }
        if self.soldiers.len() > MAX_SOLDIERS || self.containers.len() > MAX_CONTAINERS {
            return Err(SetupError::Battle(format!(
                "a battle holds at most {MAX_SOLDIERS} soldiers and {MAX_CONTAINERS} containers"
            )));
        }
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
                .and_then(|()| self.check_soldier(soldier, &self.soldiers[..index]))
                .map_err(|problem| SetupError::Soldier { index, problem })?;
        }
        for (index, container) in self.containers.iter().enumerate() {
            let too_many = || format!("a container holds at most {MAX_CONTAINER_ITEMS} items");
            require(container.items.len() <= MAX_CONTAINER_ITEMS, too_many)
                .and_then(|()| claim(container.id.0, container.items.iter().collect()))
                .and_then(|()| self.check_on_map(container.cell))
                .map_err(|problem| SetupError::Container { index, problem })?;
        }
        Ok(())
    }

    fn check_on_map(&self, cell: Cell) -> Result<(), String> {
        require(self.map.terrain().contains(cell), || format!("{cell} is off the map"))
    }

    fn check_soldier(&self, soldier: &Soldier, earlier: &[Soldier]) -> Result<(), String> {
        let Pose { cell, facing, posture } = soldier.pose;
        let (rules, stats, full) = (&self.rules, soldier.stats, self.rules.soldier.health);
        let squad = || earlier.iter().filter(|other| other.seat == soldier.seat);
        self.check_on_map(cell)?;
        require(self.map.terrain().is_free(cell), || format!("{cell} is inside an obstacle"))?;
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
