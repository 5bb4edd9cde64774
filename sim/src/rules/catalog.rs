//! The kinds of item, as their file spells them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wego_protocol::limits::MAX_NAME_CHARS;
use wego_protocol::{FireMode, ItemKind, Millis, Zone};

use super::ruleset::{MAX_MS, MAX_POINTS};
use super::{Mistake, Mistakes};

const MAX_KINDS: usize = 4096;

/// Every kind of item, by class and name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Catalog {
    pub weapons: BTreeMap<String, Weapon>,
    pub ammunition: BTreeMap<String, Ammunition>,
    pub armor: BTreeMap<String, Armor>,
    pub grenades: BTreeMap<String, Grenade>,
    pub medicine: BTreeMap<String, Medicine>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Weapon {
    pub damage: u16,
    /// Percent.
    pub accuracy: u32,
    /// Cells of full accuracy.
    pub range: u32,
    /// Percent of the accuracy lost per cell past `range`.
    pub falloff: u32,
    pub magazine: u16,
    pub ammunition: String,
    /// Shots until it is worn out.
    pub durability: u16,
    pub modes: BTreeMap<FireMode, Mode>,
}

/// One way of firing a weapon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mode {
    pub ms: Millis,
    pub points: u32,
    pub cartridges: u16,
    /// Percent of the weapon's accuracy.
    pub accuracy: u32,
    /// Percent of hits that are critical.
    pub critical: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ammunition {
    /// In a full box.
    pub cartridges: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Armor {
    pub zone: Zone,
    /// Percent of the damage that it stops.
    pub protection: u32,
    /// Hits until it is worn out.
    pub durability: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Grenade {
    pub damage: u16,
    pub radius: u32,
    /// Percent of the damage lost per cell from the centre.
    pub falloff: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Medicine {
    pub heals: u16,
}

/// One kind of item.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spec {
    Weapon(Weapon),
    Ammunition(Ammunition),
    Armor(Armor),
    Grenade(Grenade),
    Medicine(Medicine),
}

impl Spec {
    fn class(&self) -> &'static str {
        match self {
            Self::Weapon(_) => "weapons",
            Self::Ammunition(_) => "ammunition",
            Self::Armor(_) => "armor",
            Self::Grenade(_) => "grenades",
            Self::Medicine(_) => "medicine",
        }
    }
}

impl Catalog {
    /// The kind of item with this name, in any letter case.
    pub fn kind(&self, name: &str) -> Option<ItemKind> {
        let gear = self.weapons.keys().chain(self.ammunition.keys()).chain(self.armor.keys());
        let mut names = gear.chain(self.grenades.keys()).chain(self.medicine.keys());
        names.position(|known| known.eq_ignore_ascii_case(name)).map(|index| ItemKind(index as u16))
    }

    /// In the order that numbers them as `ItemKind`s.
    pub(super) fn kinds(&self) -> Vec<(String, Spec)> {
        fn class<T: Clone>(
            table: &BTreeMap<String, T>,
            wrap: fn(T) -> Spec,
        ) -> impl Iterator<Item = (String, Spec)> {
            table.iter().map(move |(name, spec)| (name.clone(), wrap(spec.clone())))
        }
        class(&self.weapons, Spec::Weapon)
            .chain(class(&self.ammunition, Spec::Ammunition))
            .chain(class(&self.armor, Spec::Armor))
            .chain(class(&self.grenades, Spec::Grenade))
            .chain(class(&self.medicine, Spec::Medicine))
            .collect()
    }

    /// Every number that is out of bounds, and every name that is unfit, doubled or missing.
    pub fn mistakes(&self) -> Vec<Mistake> {
        let mut found = Mistakes::default();
        let mut names = BTreeSet::new();
        for (index, (name, spec)) in self.kinds().iter().enumerate() {
            let key = format!("{}.{name}", spec.class());
            let fits = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
            if !(1..=MAX_NAME_CHARS).contains(&name.len()) || !name.chars().all(fits) {
                found.add(&key, "a name is 1 to 32 letters, digits, hyphens and underscores");
            }
            if !names.insert(name.to_ascii_lowercase()) {
                found.add(&key, "another item has this name");
            }
            if index == MAX_KINDS {
                found.add(&key, format!("there can be at most {MAX_KINDS} kinds of item"));
            }
            match spec {
                Spec::Weapon(weapon) => self.check_weapon(&key, weapon, &mut found),
                Spec::Ammunition(boxed) => {
                    found.bound(format!("{key}.cartridges"), boxed.cartridges, 1..=10_000);
                }
                Spec::Armor(armor) => {
                    found.bound(format!("{key}.protection"), armor.protection, 0..=100);
                }
                Spec::Grenade(grenade) => {
                    found.bound(format!("{key}.radius"), grenade.radius, 0..=32);
                    found.bound(format!("{key}.falloff"), grenade.falloff, 0..=100);
                }
                Spec::Medicine(_) => {}
            }
        }
        found.0
    }

    fn check_weapon(&self, key: &str, weapon: &Weapon, found: &mut Mistakes) {
        found.bound(format!("{key}.accuracy"), weapon.accuracy, 0..=1000);
        found.bound(format!("{key}.range"), weapon.range, 0..=2048);
        found.bound(format!("{key}.falloff"), weapon.falloff, 0..=100);
        found.bound(format!("{key}.magazine"), weapon.magazine, 1..=1000);
        if !self.ammunition.keys().any(|name| name.eq_ignore_ascii_case(&weapon.ammunition)) {
            let message = format!("there is no ammunition called {:?}", weapon.ammunition);
            found.add(format!("{key}.ammunition"), message);
        }
        if weapon.modes.is_empty() {
            found.add(format!("{key}.modes"), "a weapon needs at least one mode");
        }
        for (name, mode) in &weapon.modes {
            let key = format!("{key}.modes.{}", format!("{name:?}").to_lowercase());
            let most = u32::from(weapon.magazine).clamp(1, 32);
            found.bound(format!("{key}.ms"), mode.ms.0, 1..=MAX_MS);
            found.bound(format!("{key}.points"), mode.points, 0..=MAX_POINTS);
            found.bound(format!("{key}.cartridges"), mode.cartridges, 1..=most);
            found.bound(format!("{key}.accuracy"), mode.accuracy, 0..=1000);
            found.bound(format!("{key}.critical"), mode.critical, 0..=100);
        }
    }
}
