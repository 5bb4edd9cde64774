//! `squads.toml`: the soldiers that a player brings to an arena.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_protocol::limits::{MAX_NAME_CHARS, MAX_SQUAD, is_plain_text};
use wego_protocol::{Class, Edition, ItemKind, Stats};
use wego_sim::Rules;

use super::classes::{Shop, SoldierClass, add_ammunition};
use super::guide::Blurb;
use crate::rules::{CheckedRules, Items};
use crate::{ConfigFiles, Document, Problems, names};

/// The soldiers of one player.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Squad {
    /// Each soldier's name, stats and items.
    pub members: Vec<(String, Stats, Vec<ItemKind>)>,
    /// Each one's class, in the same order. It is empty if none of them has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<Option<Class>>,
    #[serde(skip)]
    pub(super) blurb: Blurb,
}

/// One soldier of a squad.
pub(super) struct Member {
    pub(super) name: String,
    pub(super) stats: Stats,
    pub(super) items: Vec<ItemKind>,
    pub(super) class: Option<Class>,
}

#[derive(Deserialize)]
struct WrittenSquad {
    title: Option<String>,
    description: Option<String>,
    soldiers: Vec<WrittenSoldier>,
}

/// A soldier as `squads.toml` or the admin API spells him, not yet checked.
#[derive(Deserialize)]
pub struct WrittenSoldier {
    pub(super) name: String,
    pub(super) class: Option<String>,
    pub(super) agility: Option<u8>,
    pub(super) endurance: Option<u8>,
    pub(super) items: Vec<String>,
}

impl Squad {
    pub(super) fn new(members: Vec<Member>, blurb: Blurb) -> Self {
        let split = |it: Member| ((it.name, it.stats, it.items), it.class);
        let (members, mut classes): (_, Vec<_>) = members.into_iter().map(split).unzip();
        if classes.iter().all(Option::is_none) {
            classes.clear();
        }
        Self { members, classes, blurb }
    }

    /// The least that a client must know to play with it, or against it.
    pub fn edition(&self, rules: &Rules) -> Edition {
        let items = self.members.iter().flat_map(|(.., items)| items);
        if self.classes.is_empty() { rules.edition(items.copied()) } else { Edition::OBJECTIVES }
    }

    /// The same squad, but each soldier has this weapon in place of his first.
    pub fn armed_with(&self, weapon: ItemKind, rules: &Rules) -> Self {
        let mut members = self.members.clone();
        for (_, _, items) in &mut members {
            let first = items.iter().position(|kind| rules.weapon(*kind).is_some());
            first.map(|index| items.remove(index));
            items.insert(0, weapon);
            add_ammunition(rules, items);
        }
        Self { members, classes: self.classes.clone(), blurb: self.blurb.clone() }
    }

    /// A squad that a backend has put together for one match. It fails with the first mistake.
    /// [`Mode::custom_squad`](super::Mode::custom_squad) also knows classes.
    pub fn custom(soldiers: &[WrittenSoldier], rules: &Rules) -> Result<Self, String> {
        Self::with_classes(soldiers, rules, &Shop::default())
    }

    pub(super) fn with_classes(
        soldiers: &[WrittenSoldier],
        rules: &Rules,
        shop: &Shop,
    ) -> Result<Self, String> {
        if !(1..=MAX_SQUAD).contains(&soldiers.len()) {
            return Err(format!("soldiers: a squad has 1 to {MAX_SQUAD} soldiers"));
        }
        let member = |(index, soldier): (usize, &WrittenSoldier)| {
            let kind = |name: &String| {
                rules.kind(name).ok_or_else(|| {
                    format!("soldiers[{index}].items: there is no item called {name:?}")
                })
            };
            let items = soldier.items.iter().map(kind).collect::<Result<Vec<_>, _>>()?;
            let (member, faults) = soldier.to_member(items, shop, |items| rules.can_carry(items));
            faults
                .first()
                .map_or(Ok(member), |(field, why)| Err(format!("soldiers[{index}].{field}: {why}")))
        };
        let members = soldiers.iter().enumerate().map(member).collect::<Result<_, _>>()?;
        Ok(Self::new(members, Blurb::default()))
    }
}

/// `None` unless every squad could be read. A built-in squad of classes is left out if it does not
/// fit the host's own files.
pub(super) fn load_squads(
    files: &ConfigFiles,
    checked: &CheckedRules,
    shop: &Shop,
    problems: &mut Problems,
) -> Option<BTreeMap<String, Arc<Squad>>> {
    let mut document = files.document("squads.toml", problems)?;
    let written: BTreeMap<String, WrittenSquad> = document.read(problems)?;
    let load = |(name, squad): (String, WrittenSquad)| {
        let key = format!("{name}.soldiers");
        if !(1..=MAX_SQUAD).contains(&squad.soldiers.len()) && document.was_fully_read(&key) {
            problems
                .add(document.problem(&key, format_args!("a squad has 1 to {MAX_SQUAD} soldiers")));
        }
        let has_classes = squad.soldiers.iter().any(|soldier| soldier.class.is_some());
        let members = problems.unless_unfit(
            has_classes && files.is_built_in("squads.toml", &name),
            |problems| {
                let member = |(index, soldier): (usize, WrittenSoldier)| {
                    soldier.check(checked, shop, (&document, &format!("{key}.{index}")), problems)
                };
                squad.soldiers.into_iter().enumerate().map(member).collect()
            },
        )?;
        let blurb = Blurb::check((squad.title, squad.description), (&document, &name), problems);
        Some((name, Arc::new(Squad::new(members, blurb))))
    };
    let squads = written.into_iter().filter_map(load).collect();
    document.was_fully_read("").then_some(squads)
}

impl WrittenSoldier {
    /// With each field that is unfit, and why. `items` are his own, and those of his class follow.
    fn to_member(
        &self,
        mut items: Vec<ItemKind>,
        shop: &Shop,
        fits: impl Fn(&[ItemKind]) -> bool,
    ) -> (Member, Vec<(&'static str, &'static str)>) {
        let found = self.class.as_ref().and_then(|name| names::find(&shop.classes, name.trim()));
        let class: Option<&SoldierClass> = found.map(|(_, class)| class);
        let usual = class.map(|class| class.stats).unwrap_or_default();
        let stats = Stats {
            agility: self.agility.unwrap_or(usual.agility),
            endurance: self.endurance.unwrap_or(usual.endurance),
        };
        items.extend(class.iter().flat_map(|class| &class.items));
        let checks = [
            (
                is_plain_text(&self.name, MAX_NAME_CHARS),
                "name",
                "a name is 1 to 32 plain characters",
            ),
            (class.is_some() == self.class.is_some(), "class", "there is no such class"),
            ((1..=10).contains(&stats.agility), "agility", "stats run from 1 to 10"),
            ((1..=10).contains(&stats.endurance), "endurance", "stats run from 1 to 10"),
            (fits(&items), "items", "this is more than his slots and inventory hold"),
        ];
        let faults =
            checks.into_iter().filter(|(holds, ..)| !holds).map(|(_, field, why)| (field, why));
        let (name, class) = (self.name.clone(), class.map(|it| it.class.clone()));
        (Member { name, stats, items, class }, faults.collect())
    }

    pub(super) fn check(
        self,
        checked: &CheckedRules,
        shop: &Shop,
        (document, key): (&Document, &str),
        problems: &mut Problems,
    ) -> Member {
        let key_of_items = format!("{key}.items");
        let kinds = |items: &Items| items.kinds(&self.items, (document, &key_of_items), problems);
        let items = checked.items.as_ref().map(kinds).unwrap_or_default();
        let all_rules = || checked.rulesets.values().filter_map(|(_, rules)| rules.as_ref());
        let (member, faults) =
            self.to_member(items, shop, |items| all_rules().all(|rules| rules.can_carry(items)));
        for (field, why) in faults {
            problems.add(document.problem(&format!("{key}.{field}"), why));
        }
        member
    }
}
