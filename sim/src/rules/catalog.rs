//! The kinds of item, as their file spells them.

use std::collections::{BTreeMap, BTreeSet};

use wego_protocol::limits::{MAX_NAME_CHARS, is_player_name};
use wego_protocol::{Cell, FireMode, ItemKind, Millis, Zone};

use super::declare::{item_classes, settings};
use super::ruleset::{MAX_MS, MAX_POINTS};
use super::{Mistake, Mistakes};
use crate::Grid;

const MAX_KINDS: usize = 4096;
const MAX_SMOKE_RADIUS: u32 = 8;

// A new class goes last and unmarked, and a new key needs a default: see docs/extending.md.
item_classes! {
    /// Every kind of item, by class and name.
    struct Catalog;
    /// One kind of item.
    enum Spec;
    /// Held in a weapon slot, and fired.
    weapons: Weapon (always_written),
    /// Kept in the inventory, and reloaded from.
    ammunition: Ammunition (always_written),
    /// Worn over one zone of the body.
    armor: Armor (always_written),
    /// Thrown from the belt.
    grenades: Grenade (always_written),
    /// Used from the belt.
    medicine: Medicine (always_written),
    /// Held in a weapon slot, and used without ammunition. [`Rules`](crate::Rules) have it as a
    /// [`Weapon`].
    melee: Melee,
    /// Only carried, for an objective.
    cargo: Cargo,
}

settings! {
    /// A kind of firearm.
    Weapon {
        /// Of one standard hit, before armor.
        damage: u16,
        /// The chance to hit in percent, before all other factors.
        accuracy: u32,
        /// Cells of full accuracy.
        range: u32,
        /// Percent of the accuracy lost per cell past `range`.
        falloff: u32,
        /// How many cartridges it holds.
        magazine: u16,
        /// The name of the ammunition that it takes.
        ammunition: String,
        /// Shots until it is worn out.
        durability: u16,
        /// The ways in which it can be fired.
        modes: BTreeMap<FireMode, Mode>,
        /// The most cells that it reaches. With 0, it reaches whatever can be seen.
        max_range: u32 = 0,
        /// How many rolls each cartridge makes.
        pellets: u16 = 1,
        /// What one roll does to an obstacle, if that is not `damage`.
        breach: Option<u16> = None,
    }
    /// A kind of weapon that takes no ammunition.
    #[derive(Copy)]
    Melee {
        /// Of one standard hit, before armor.
        damage: u16,
        /// The chance to hit in percent, before all other factors.
        accuracy: u32,
        /// From taking aim until the blow lands.
        ms: Millis,
        /// Its price, when the budget is points.
        points: u32,
        /// Percent of hits that are critical.
        critical: u32 = 10,
        /// How many cells it reaches.
        max_range: u32 = 1,
        /// Blows until it is worn out.
        durability: u16 = 1000,
        /// What a blow does to an obstacle, if that is not `damage`.
        breach: Option<u16> = None,
    }

    /// A kind of item that does nothing.
    #[derive(Copy)]
    Cargo {}

    /// One way of firing a weapon.
    #[derive(Copy)]
    Mode {
        /// From taking aim until the shot lands.
        ms: Millis,
        /// Its price, when the budget is points.
        points: u32,
        /// How many it fires. Each is rolled by itself.
        cartridges: u16,
        /// Percent of the weapon's accuracy.
        accuracy: u32,
        /// Percent of hits that are critical.
        critical: u32,
    }
    /// A kind of box of cartridges.
    #[derive(Copy)]
    Ammunition {
        /// In a full box.
        cartridges: u16,
    }
    /// A kind of armor.
    #[derive(Copy)]
    Armor {
        /// The part of the body that it covers.
        zone: Zone,
        /// Percent of the damage that it stops.
        protection: u32,
        /// Hits until it is worn out.
        durability: u16,
    }
    /// A kind of grenade.
    #[derive(Copy)]
    Grenade {
        /// At the centre, before armor.
        damage: u16,
        /// How many cells the blast reaches.
        radius: u32,
        /// Percent of the damage lost per cell from the centre.
        falloff: u32,
        /// From landing until it goes off, which may be in a later round.
        fuse_ms: Millis = Millis(0),
        /// How long it fills its radius with smoke.
        smoke_ms: Millis = Millis(0),
        /// How many cells it flies, if that is not the ruleset's `fire.throw_range`.
        max_range: Option<u32> = None,
        /// What it does to an obstacle at the centre, if that is not `damage`.
        breach: Option<u16> = None,
    }
    /// A kind of medicine.
    #[derive(Copy)]
    Medicine {
        /// The health that it restores.
        heals: u16,
    }
}

impl Weapon {
    /// Whether it takes no ammunition.
    pub fn is_melee(&self) -> bool {
        self.magazine == 0
    }

    /// How many rolls one shot in this mode makes.
    pub fn rolls(&self, mode: &Mode) -> u16 {
        mode.cartridges.max(1) * self.pellets
    }

    /// Whether one cell is within its reach from another. A neighbour always is.
    pub fn reaches(&self, grid: Grid, from: Cell, to: Cell) -> bool {
        self.max_range == 0 || grid.within(from, to, self.max_range) || grid.steps(from, to) <= 1
    }
}

impl From<Melee> for Weapon {
    /// It has a snap mode too, so that its holder can keep watch.
    fn from(melee: Melee) -> Self {
        let Melee { damage, accuracy, ms, points, critical, max_range, durability, breach } = melee;
        let blow = Mode { ms, points, cartridges: 0, accuracy: 100, critical };
        Self {
            damage,
            accuracy,
            range: max_range + 1,
            falloff: 0,
            magazine: 0,
            ammunition: String::new(),
            durability,
            modes: [(FireMode::Snap, blow), (FireMode::Single, blow)].into(),
            max_range,
            pellets: 1,
            breach,
        }
    }
}

impl Catalog {
    /// The kind of item with this name, in any letter case.
    pub fn kind(&self, name: &str) -> Option<ItemKind> {
        let index = self.names().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(ItemKind(index as u16))
    }

    /// Every number that is out of bounds, and every name that is unfit, doubled or missing.
    pub fn mistakes(&self) -> Vec<Mistake> {
        let mut found = Mistakes::default();
        let mut names = BTreeSet::new();
        for (index, (name, spec)) in self.kinds().iter().enumerate() {
            let key = format!("{}.{name}", spec.table());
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
                    found.bound(format!("{key}.fuse_ms"), grenade.fuse_ms.0, 0..=MAX_MS);
                    found.bound(format!("{key}.smoke_ms"), grenade.smoke_ms.0, 0..=MAX_MS);
                    found.bound(format!("{key}.max_range"), grenade.max_range.unwrap_or(0), 0..=64);
                    if grenade.smoke_ms > Millis(0) && grenade.radius > MAX_SMOKE_RADIUS {
                        let why = format!("smoke has a radius of at most {MAX_SMOKE_RADIUS}");
                        found.add(format!("{key}.radius"), why);
                    }
                }
                Spec::Melee(melee) => {
                    found.bound(format!("{key}.accuracy"), melee.accuracy, 0..=1000);
                    found.bound(format!("{key}.ms"), melee.ms.0, 1..=MAX_MS);
                    found.bound(format!("{key}.points"), melee.points, 0..=MAX_POINTS);
                    found.bound(format!("{key}.critical"), melee.critical, 0..=100);
                    found.bound(format!("{key}.max_range"), melee.max_range, 1..=128);
                }
                _ => {}
            }
        }
        for (name, title) in &self.titles {
            if !names.contains(&name.to_ascii_lowercase()) {
                found.add(format!("titles.{name}"), format!("there is no item called {name:?}"));
            } else if !is_player_name(title) {
                found.add(format!("titles.{name}"), "a title is 1 to 32 plain characters");
            }
        }
        found.0
    }

    fn check_weapon(&self, key: &str, weapon: &Weapon, found: &mut Mistakes) {
        found.bound(format!("{key}.accuracy"), weapon.accuracy, 0..=1000);
        found.bound(format!("{key}.range"), weapon.range, 0..=2048);
        found.bound(format!("{key}.falloff"), weapon.falloff, 0..=100);
        found.bound(format!("{key}.magazine"), weapon.magazine, 1..=1000);
        found.bound(format!("{key}.max_range"), weapon.max_range, 0..=2048);
        found.bound(format!("{key}.pellets"), weapon.pellets, 1..=16);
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
