//! `classes.toml`: the kinds of soldier, and what they and their items cost a player who builds a squad.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wego_protocol::{BuiltSquad, Class, Hire, ItemKind, Reason, Stats};
use wego_sim::{Abilities, Rules};

use super::guide::Blurb;
use super::squads::{Member, Squad, WrittenSoldier};
use crate::rules::CheckedRules;
use crate::{ConfigFiles, Document, Problems, names};

const FILE: &str = "classes.toml";
const MAX_CLASSES: usize = 256;
pub(super) const MAX_COST: u32 = 1_000_000;

/// Classes and items, with their prices.
#[derive(Clone, Default, Serialize)]
pub(super) struct Shop {
    pub(super) classes: BTreeMap<String, SoldierClass>,
    pub(super) prices: BTreeMap<String, u32>,
}

#[derive(Clone, Serialize)]
pub(super) struct SoldierClass {
    pub(super) class: Class,
    /// `None` if only a host's squads can have it.
    pub(super) cost: Option<u32>,
    pub(super) stats: Stats,
    /// What each of them comes with.
    pub(super) items: Vec<ItemKind>,
    #[serde(skip)]
    pub(super) blurb: Blurb,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClassesFile {
    classes: BTreeMap<String, WrittenClass>,
    prices: BTreeMap<String, u32>,
}

#[derive(Deserialize)]
struct WrittenClass {
    title: Option<String>,
    description: Option<String>,
    cost: Option<u32>,
    health: Option<u16>,
    sight: Option<u16>,
    pace: Option<u16>,
    points: Option<u16>,
    agility: Option<u8>,
    endurance: Option<u8>,
    #[serde(default)]
    items: Vec<String>,
}

impl Shop {
    /// Of the built-in file, whatever does not fit the host's own items is left out.
    pub(super) fn load(
        files: &ConfigFiles,
        checked: &CheckedRules,
        problems: &mut Problems,
    ) -> Self {
        let Some(mut document) = files.document(FILE, problems) else { return Self::default() };
        let written: ClassesFile = document.read(problems).unwrap_or_default();
        if written.classes.len() > MAX_CLASSES {
            problems.add(
                document
                    .problem("classes", format_args!("there can be at most {MAX_CLASSES} classes")),
            );
        }
        let mut shop = Self::default();
        for (name, class) in written.classes {
            let is_optional = files.is_built_in(FILE, &format!("classes.{name}"));
            let class = problems
                .unless_unfit(is_optional, |found| class.check(&name, checked, &document, found));
            shop.classes.extend(class.map(|class| (name, class)));
        }
        for (name, cost) in written.prices {
            let key = format!("prices.{name}");
            let fits = problems.unless_unfit(files.is_built_in(FILE, &key), |found| {
                if checked
                    .items
                    .as_ref()
                    .is_some_and(|it| it.catalog.kind(&name).is_none() && !it.was_left_out(&name))
                {
                    found.add(
                        document.problem(&key, format_args!("there is no item called {name:?}")),
                    );
                }
                check_cost(cost, (&document, &key), found);
            });
            shop.prices.extend(fits.map(|()| (name, cost)));
        }
        shop
    }

    /// The squad that a player has put together, and what it costs.
    pub(super) fn build(&self, wish: &BuiltSquad, rules: &Rules) -> Result<(Squad, u32), Reason> {
        let (mut members, mut total) = (Vec::<Member>::new(), 0);
        for (index, Hire { class: name, items: bought }) in wish.hires.iter().enumerate() {
            let (_, class) = names::find(&self.classes, name).ok_or(Reason::NOT_FOR_SALE)?;
            let mut items = Vec::new();
            total += class.cost.ok_or(Reason::NOT_FOR_SALE)?;
            for name in bought {
                total += names::find(&self.prices, name).ok_or(Reason::NOT_FOR_SALE)?.1;
                items.push(rules.kind(name).ok_or(Reason::NOT_FOR_SALE)?);
            }
            // What he buys goes first, so that a weapon of it is the one in his hand.
            items.extend(&class.items);
            add_ammunition(rules, &mut items);
            rules.can_carry(&items).then_some(()).ok_or(Reason::INVENTORY_FULL)?;
            let earlier =
                wish.hires[..index].iter().filter(|other| names::same(&other.class, name));
            let name = match earlier.count() {
                0 => class.class.name.clone(),
                count => format!("{:.29} {}", class.class.name, count + 1),
            };
            members.push(Member {
                name,
                stats: class.stats,
                items,
                class: Some(class.class.clone()),
            });
        }
        Ok((Squad::new(members, Blurb::default()), total))
    }
}

/// Adds a box for each weapon that has none.
pub(super) fn add_ammunition(rules: &Rules, items: &mut Vec<ItemKind>) {
    for kind in items.clone() {
        let rounds = rules.weapon(kind).and_then(|weapon| rules.kind(&weapon.ammunition));
        items.extend(rounds.filter(|rounds| !items.contains(rounds)));
    }
}

fn check_cost(cost: u32, (document, key): (&Document, &str), problems: &mut Problems) {
    if cost > MAX_COST {
        problems.add(document.problem(key, format_args!("{cost} is outside 0 to {MAX_COST}")));
    }
}

impl WrittenClass {
    fn check(
        self,
        name: &str,
        checked: &CheckedRules,
        document: &Document,
        problems: &mut Problems,
    ) -> SoldierClass {
        let Self {
            title,
            description,
            cost,
            health,
            sight,
            pace,
            points,
            agility,
            endurance,
            items,
        } = self;
        let key = format!("classes.{name}");
        if !name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_') {
            problems.add(
                document.problem(&key, "a name has only letters, digits, hyphens and underscores"),
            );
        }
        let blurb = Blurb::check((title, description), (document, &key), problems);
        let shown = if blurb.title.is_empty() { name.to_owned() } else { blurb.title.clone() };
        let class = Class { name: shown, health, sight, pace, points };
        for mistake in Abilities::mistakes(&class) {
            problems.add(document.problem(&format!("{key}.{}", mistake.key), mistake.message));
        }
        check_cost(cost.unwrap_or(0), (document, &format!("{key}.cost")), problems);
        let soldier = WrittenSoldier { name: "-".into(), class: None, agility, endurance, items };
        let Member { stats, items, .. } =
            soldier.check(checked, &Shop::default(), (document, &key), problems);
        SoldierClass { class, cost, stats, items, blurb }
    }
}
