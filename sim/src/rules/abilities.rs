//! What one soldier can do: the ruleset's numbers, as his stats and his class change them.

use wego_protocol::limits::{MAX_NAME_CHARS, is_plain_text};
use wego_protocol::{Class, SoldierId, Stats, View};

use super::ruleset::MAX_POINTS;
use super::{Mistake, Mistakes, Rules};

/// One soldier's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abilities {
    /// His Agility and Endurance.
    pub stats: Stats,
    /// His full health.
    pub health: u16,
    /// How many cells he sees.
    pub sight: u32,
    /// His speed, in percent of the usual.
    pub pace: u16,
    /// His action points in a round.
    pub points: u32,
}

impl Abilities {
    /// Those of a soldier of this class, or of none.
    pub fn new(rules: &Rules, stats: Stats, class: Option<&Class>) -> Self {
        let of_class = |number: fn(&Class) -> Option<u16>| class.and_then(number);
        Self {
            stats,
            health: of_class(|class| class.health).unwrap_or(rules.soldier.health).max(1),
            sight: of_class(|class| class.sight).map_or(rules.sight.range, u32::from),
            pace: of_class(|class| class.pace).unwrap_or(100).max(1),
            points: of_class(|class| class.points).map_or(rules.points.round, u32::from),
        }
    }

    /// As far as a side knows them. An enemy's stats are taken for average.
    pub fn in_view(rules: &Rules, view: &View, soldier: SoldierId) -> Self {
        let stats = view.comrade(soldier).map(|comrade| comrade.stats).unwrap_or_default();
        Self::new(rules, stats, view.class(soldier))
    }

    /// Every number of a class that is out of bounds.
    pub fn mistakes(class: &Class) -> Vec<Mistake> {
        let mut found = Mistakes::default();
        if !is_plain_text(&class.name, MAX_NAME_CHARS) {
            found.add("title", format!("a name is 1 to {MAX_NAME_CHARS} plain characters"));
        }
        let numbers = [
            ("health", class.health, 1..=10_000),
            ("sight", class.sight, 1..=128),
            ("pace", class.pace, 25..=200),
            ("points", class.points, 1..=MAX_POINTS),
        ];
        for (key, number, range) in numbers {
            number.into_iter().for_each(|number| found.bound(key, number, range.clone()));
        }
        found.0
    }

    /// His health as enemies see it: rounded up to a quarter.
    pub(crate) fn rough_health(full: u16, health: u16) -> u16 {
        let full = u32::from(full);
        ((u32::from(health) * 4).div_ceil(full) * full).div_ceil(4) as u16
    }
}
