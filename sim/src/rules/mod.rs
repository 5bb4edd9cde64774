//! The settings of a game and its kinds of item, checked once and then trusted.

mod abilities;
mod catalog;
pub(crate) mod chance;
mod declare;
mod pace;
mod ruleset;

pub use abilities::Abilities;
pub use catalog::{
    Ammunition, Armor, Cargo, Catalog, Grenade, Medicine, Melee, Mode, Spec, Weapon,
};
pub(crate) use pace::Pace;
pub use ruleset::{Aim, Blocked, Budget, Ruleset};

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use wego_protocol::{
    Cell, Edition, Facing, Ground, Item, ItemId, ItemKind, Millis, Pose, Reason, Slot,
};

use crate::geometry::{Cone, Terrain};
use crate::soldiers::Loadout;

/// A setting that cannot be played with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// The setting's dotted key within its file.
    pub key: String,
    /// What is wrong with it, in words.
    pub message: String,
}

impl Mistake {
    /// For an objective that finds one in its settings.
    pub fn new(key: impl ToString, message: impl ToString) -> Self {
        Self { key: key.to_string(), message: message.to_string() }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.key, self.message)
    }
}

impl std::error::Error for Mistake {}

#[derive(Default)]
struct Mistakes(Vec<Mistake>);

impl Mistakes {
    fn add(&mut self, key: impl ToString, message: impl ToString) {
        self.0.push(Mistake::new(key, message));
    }

    fn bound(&mut self, key: impl ToString, value: impl Into<u32>, range: RangeInclusive<u32>) {
        let value = value.into();
        if !range.contains(&value) {
            self.add(key, format!("{value} is outside {} to {}", range.start(), range.end()));
        }
    }
}

/// A ruleset and a catalog that hold no mistake. It derefs to the [`Ruleset`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Rules {
    set: Ruleset,
    catalog: Catalog,
    kinds: Vec<(String, Spec)>,
    cone: Cone,
}

#[derive(Serialize, Deserialize)]
struct Written {
    ruleset: Ruleset,
    items: Catalog,
}

impl TryFrom<Written> for Rules {
    type Error = Mistake;
    fn try_from(written: Written) -> Result<Self, Mistake> {
        Self::new(written.ruleset, written.items)
    }
}

impl From<Rules> for Written {
    fn from(rules: Rules) -> Self {
        Self { ruleset: rules.set, items: rules.catalog }
    }
}

impl std::ops::Deref for Rules {
    type Target = Ruleset;
    fn deref(&self) -> &Ruleset {
        &self.set
    }
}

impl Rules {
    /// Fails with the first mistake. [`Ruleset::mistakes`] and [`Catalog::mistakes`] list them all.
    pub fn new(set: Ruleset, catalog: Catalog) -> Result<Self, Mistake> {
        match set.mistakes().into_iter().chain(catalog.mistakes()).next() {
            Some(mistake) => Err(mistake),
            None => {
                let cone = Cone::new(set.sight.cone_degrees);
                let mut kinds = catalog.kinds();
                for (_, spec) in &mut kinds {
                    if let Spec::Melee(melee) = *spec {
                        *spec = Spec::Weapon(melee.into());
                    }
                }
                Ok(Self { kinds, cone, set, catalog })
            }
        }
    }

    /// The same rules for real time: no points, and no end to the round.
    pub fn for_travel(&self) -> Self {
        let mut rules = self.clone();
        rules.set.timeline.budget = Budget::Time;
        rules.set.timeline.round_ms = Millis(ruleset::MAX_ROUND_MS);
        rules
    }

    /// The least that a client must know to play by these settings, with these kinds of item.
    pub fn edition(&self, kinds: impl IntoIterator<Item = ItemKind>) -> Edition {
        let is_new = |kind: ItemKind| match self.spec(kind) {
            Some(Spec::Weapon(weapon)) => weapon.max_range > 0 || weapon.pellets > 1,
            Some(Spec::Grenade(it)) => {
                it.fuse_ms + it.smoke_ms > Millis(0) || it.max_range.is_some()
            }
            Some(Spec::Cargo(_)) => true,
            _ => false,
        };
        let has_new_settings = self.watch != Default::default()
            || self.terrain.anything_gives_way()
            || self.movement.engage
            || self.soldier.first_aid;
        if has_new_settings || kinds.into_iter().any(is_new) {
            Edition::OBJECTIVES
        } else {
            Edition::FIRST
        }
    }

    /// The kinds of item, as they are written.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The kind of item with this name, in any letter case.
    pub fn kind(&self, name: &str) -> Option<ItemKind> {
        self.catalog.kind(name)
    }

    /// A kind's name in the catalog.
    pub fn name(&self, kind: ItemKind) -> Option<&str> {
        self.kinds.get(usize::from(kind.0)).map(|(name, _)| name.as_str())
    }

    /// What people call a kind: its title in the catalog, or else its name written as words.
    pub fn title(&self, kind: ItemKind) -> Option<String> {
        let name = self.name(kind)?;
        let given = self.catalog.titles.iter().find(|(of, _)| of.eq_ignore_ascii_case(name));
        Some(given.map(|(_, title)| title.clone()).unwrap_or_else(|| {
            let mut words = name.replace(['-', '_'], " ");
            words[..1].make_ascii_uppercase();
            words
        }))
    }

    /// A kind's class and numbers.
    pub fn spec(&self, kind: ItemKind) -> Option<&Spec> {
        self.kinds.get(usize::from(kind.0)).map(|(_, spec)| spec)
    }

    /// A kind's numbers, if it is a weapon.
    pub fn weapon(&self, kind: ItemKind) -> Option<&Weapon> {
        match self.spec(kind)? {
            Spec::Weapon(weapon) => Some(weapon),
            _ => None,
        }
    }

    /// A kind's numbers, if it is a grenade.
    pub fn grenade(&self, kind: ItemKind) -> Option<&Grenade> {
        match self.spec(kind)? {
            Spec::Grenade(grenade) => Some(grenade),
            _ => None,
        }
    }

    /// A new item: loaded or full, and unworn.
    pub fn new_item(&self, id: ItemId, kind: ItemKind) -> Item {
        let (cartridges, durability) = match self.spec(kind) {
            Some(Spec::Weapon(weapon)) => (weapon.magazine, weapon.durability),
            Some(Spec::Ammunition(boxed)) => (boxed.cartridges, 0),
            Some(Spec::Armor(armor)) => (0, armor.durability),
            _ => (0, 0),
        };
        Item { id, kind, cartridges, durability, bound: false, reference: None }
    }

    /// Whether one soldier has room for these.
    pub fn can_carry(&self, kinds: &[ItemKind]) -> bool {
        let packed = self.pack(kinds.iter().map(|kind| (None, self.new_item(ItemId(0), *kind))));
        packed.iter().filter(|(slot, _)| *slot == Slot::Inventory).count()
            <= self.soldier.inventory.into()
    }

    /// Puts each item in the slot that it asks for if that fits and is free, and else in the
    /// inventory. One that asks for none takes the first free slot that fits.
    pub fn pack(&self, items: impl IntoIterator<Item = (Option<Slot>, Item)>) -> Vec<(Slot, Item)> {
        let mut loadout = Loadout::default();
        let place = |(wanted, item): (Option<Slot>, Item)| {
            let slot = loadout.kit().free_slot(self, &item, wanted).unwrap_or(Slot::Inventory);
            loadout.kit().put(item.clone(), slot);
            (slot, item)
        };
        items.into_iter().map(place).collect()
    }

    /// Whether a soldier of no class, posed as `eye`, sees one posed as `seen`.
    pub fn sees(&self, terrain: &Terrain, eye: Pose, seen: Pose) -> bool {
        self.sees_within(self.sight.range, terrain, eye, seen)
    }

    /// Likewise for one who sees `range` cells far.
    pub fn sees_within(&self, range: u32, terrain: &Terrain, eye: Pose, seen: Pose) -> bool {
        self.faces(range, eye, seen.cell) && terrain.has_sight(eye, seen)
    }

    #[inline]
    pub(crate) fn in_cone(&self, eye: Pose, cell: Cell) -> bool {
        self.cone.holds(self.grid, eye, cell)
    }

    /// Whether a cell is in his cone and range, or next to him.
    pub(crate) fn faces(&self, range: u32, eye: Pose, cell: Cell) -> bool {
        self.grid.within(eye.cell, cell, range) && self.in_cone(eye, cell)
            || self.grid.steps(eye.cell, cell) <= 1
    }

    /// Whether a shot can be aimed at the cell of `target`, by one who sees `sight` cells far.
    pub(crate) fn reaches(
        &self,
        terrain: &Terrain,
        (shooter, sight): (Pose, u32),
        target: Pose,
    ) -> Result<(), Reason> {
        let near = self.grid.within(shooter.cell, target.cell, sight.max(self.sight.range));
        if shooter.cell == target.cell || !near {
            Err(Reason::OUT_OF_RANGE)
        } else if self.is_no_target(terrain, target.cell) || !terrain.has_line(shooter, target) {
            Err(Reason::NO_LINE)
        } else {
            Ok(())
        }
    }

    /// How many cells a grenade flies.
    pub(crate) fn throw_range(&self, grenade: &Grenade) -> u32 {
        grenade.max_range.unwrap_or(self.fire.throw_range)
    }

    /// Whether a grenade can be thrown from one cell to another.
    pub(crate) fn can_throw(
        &self,
        terrain: &Terrain,
        grenade: &Grenade,
        from: Cell,
        to: Cell,
    ) -> Result<(), Reason> {
        if !self.grid.within(from, to, self.throw_range(grenade)) {
            Err(Reason::OUT_OF_RANGE)
        } else if self.is_no_target(terrain, to) || !terrain.is_clear(from, to, Ground::High) {
            Err(Reason::NO_LINE)
        } else {
            Ok(())
        }
    }

    fn is_no_target(&self, terrain: &Terrain, cell: Cell) -> bool {
        terrain.ground(cell) == Ground::High && !self.terrain.walls_give_way()
    }

    /// The percent of a grenade's damage that gets from `centre` to a cell, if the blast does.
    pub(crate) fn blast(
        &self,
        terrain: &Terrain,
        grenade: &Grenade,
        centre: Cell,
        cell: Cell,
    ) -> Option<u32> {
        let is_reached = self.grid.within(centre, cell, grenade.radius)
            && terrain.is_clear(centre, cell, Ground::High);
        let lost = || grenade.falloff * self.grid.distance(centre, cell) / 100;
        is_reached.then(|| 100_u32.saturating_sub(lost()))
    }

    pub(crate) fn turn_time(&self, from: Facing, to: Facing) -> Millis {
        Millis(self.timeline.turn_ms.0 * self.grid.turns(from, to))
    }

    /// What an action costs in points under this ruleset's budget.
    pub(crate) fn price(&self, points: u32) -> u32 {
        if self.timeline.budget == Budget::Points { points } else { 0 }
    }
}
