//! Orders as text, in both directions.

use serde::de::{DeserializeOwned, IntoDeserializer};
use wego_protocol::{
    Cell, FireMode, Item, ItemId, ItemKind, Millis, Order, PileId, Slot, SoldierId, Zone,
};
use wego_sim::{Rules, Spec, container_id, ground_pile_id};

use crate::names::fold;

use crate::document::{Fault, ReadError};

/// An order whose item, if it has one, is yet to be picked.
#[derive(Clone)]
pub struct Command {
    /// If `item` is set, this holds a placeholder for the id.
    pub order: Order,
    /// Which item the words ask for, unless they give its id.
    pub item: Option<Pick>,
    /// Whether a move states when it was given.
    pub numbered: bool,
}

/// An item that an order names by what it is.
#[derive(Clone, Copy)]
pub enum Pick {
    /// Any item of this kind.
    Kind(ItemKind),
    /// What `throw` takes if it names no item.
    AnyGrenade,
    /// What `use`, `heal` and `treat` take if they name no item.
    AnyMedicine,
}

impl Pick {
    /// Whether this item will do.
    pub fn fits(self, rules: &Rules, item: &Item) -> bool {
        match self {
            Self::Kind(kind) => item.kind == kind,
            Self::AnyGrenade => matches!(rules.spec(item.kind), Some(Spec::Grenade(_))),
            Self::AnyMedicine => matches!(rules.spec(item.kind), Some(Spec::Medicine(_))),
        }
    }
}

impl Command {
    /// Its order, with the first of these items that fits if it needs one.
    pub fn with_item_from<'a>(
        &self,
        rules: &Rules,
        mut items: impl Iterator<Item = &'a Item>,
    ) -> Option<Order> {
        let mut order = self.order.clone();
        if let (
            Some(pick),
            Order::Throw { item, .. }
            | Order::Medicate { item }
            | Order::Stow { item, .. }
            | Order::Drop { item }
            | Order::Heal { item }
            | Order::Treat { item, .. }
            | Order::Merge { item }
            | Order::Loot { item: Some(item), .. }
            | Order::Take { item: Some(item), .. },
        ) = (self.item, &mut order)
        {
            *item = items.find(|item| pick.fits(rules, item))?.id;
        }
        Some(order)
    }
}

/// What the words of an order can refer to.
pub struct Names<'a> {
    /// With `None`, any word passes for an item.
    pub rules: Option<&'a Rules>,
    /// The soldiers that can be named. Any other is written `#ID`.
    pub soldiers: &'a [(String, SoldierId)],
}

const USAGE: &str = "orders are walk, run, turn, stand, crouch, prone, shoot, watch, engage, wait, reload, switch, throw, use, heal, treat, stow, merge, drop, open, loot, take, open door, close door, deploy and exit";
const NO_ITEM: ItemId = ItemId(0);

impl Names<'_> {
    /// Reads an order such as `shoot bob aimed`, in any letter case. It fails in plain words.
    pub fn parse(&self, text: &str) -> Result<Command, String> {
        let tidy = text.to_lowercase().split(',').map(str::trim).collect::<Vec<_>>().join(",");
        let words: Vec<&str> = tidy.split_whitespace().collect();
        let mut command = Command { order: Order::Reload, item: None, numbered: false };
        let mut pick = |word: &str| self.item(word).map(|(id, pick)| (command.item = pick, id).1);
        let order = match words[..] {
            [gait @ ("walk" | "run"), ref rest @ ..] => return parse_move(gait, rest),
            ["turn", facing] => Order::Turn { facing: keyword(&facing.to_uppercase(), "facing")? },
            [posture @ ("stand" | "crouch" | "sit" | "prone")] => {
                Order::Pose { posture: keyword(posture, "posture")? }
            }
            ["shoot", ref rest @ ..] => self.parse_shot(rest)?,
            ["watch"] => Order::Watch { standing: false },
            ["watch", "standing"] => Order::Watch { standing: true },
            ["watch", mode] => Order::WatchIn { mode: keyword(mode, "fire mode")? },
            ["engage"] => Order::Engage { mode: FireMode::Single },
            ["engage", mode] => Order::Engage { mode: keyword(mode, "fire mode")? },
            [verb @ ("open" | "close"), "door", at] => {
                Order::Door { cell: cell(at)?, open: verb == "open" }
            }
            ["deploy", at, facing, ref posture @ ..] if posture.len() <= 1 => Order::Deploy {
                cell: cell(at)?,
                facing: keyword(&facing.to_uppercase(), "facing")?,
                posture: keyword(posture.first().unwrap_or(&"stand"), "posture")?,
            },
            ["treat", ref who @ .., "with", item] => {
                Order::Treat { item: pick(item)?, target: self.soldier(&who.join(" "))? }
            }
            ["treat", ref who @ ..] => {
                let order = Order::Treat { item: NO_ITEM, target: self.soldier(&who.join(" "))? };
                return Ok(Command { order, item: Some(Pick::AnyMedicine), ..command });
            }
            ["wait", ms] => Order::Wait { time: Millis(number(ms.trim_end_matches("ms"))?) },
            ["exit"] => Order::Exit,
            ["reload"] => Order::Reload,
            ["switch"] => Order::Switch,
            ["throw", item, at] => Order::Throw { item: pick(item)?, cell: cell(at)? },
            ["throw", at] => {
                return Ok(Command {
                    order: Order::Throw { item: NO_ITEM, cell: cell(at)? },
                    item: Some(Pick::AnyGrenade),
                    ..command
                });
            }
            ["use", item] => Order::Medicate { item: pick(item)? },
            ["use"] => {
                return Ok(Command {
                    order: Order::Medicate { item: NO_ITEM },
                    item: Some(Pick::AnyMedicine),
                    ..command
                });
            }
            ["heal", item] => Order::Heal { item: pick(item)? },
            ["heal"] => {
                let order = Order::Heal { item: NO_ITEM };
                return Ok(Command { order, item: Some(Pick::AnyMedicine), ..command });
            }
            ["merge", item] => Order::Merge { item: pick(item)? },
            ["drop", item] => Order::Drop { item: pick(item)? },
            ["stow", item, place] => Order::Stow { item: pick(item)?, slot: slot(place)? },
            ["open", pile] => Order::Open { pile: self.pile(pile)? },
            ["loot", pile] => Order::Loot { pile: self.pile(pile)?, item: None },
            ["loot", pile, item] => Order::Loot { pile: self.pile(pile)?, item: Some(pick(item)?) },
            ["take", pile] => Order::Take { pile: self.pile(pile)?, item: None },
            ["take", pile, item] => Order::Take { pile: self.pile(pile)?, item: Some(pick(item)?) },
            _ => return Err(format!("{text:?} is no order, or has the wrong words; {USAGE}")),
        };
        Ok(Command { order, ..command })
    }

    fn parse_shot(&self, words: &[&str]) -> Result<Order, String> {
        let (target, mode) = match words {
            [] => return Err("shoot needs a soldier's name or a cell".into()),
            [target @ .., mode]
                if !target.is_empty() && self.soldier(&words.join(" ")).is_err() =>
            {
                (target, keyword(mode, "fire mode")?)
            }
            target => (target, FireMode::Single),
        };
        let target = target.join(" ");
        match (self.soldier(&target), cell(&target)) {
            (Err(_), Ok(cell)) => Ok(Order::ShootCell { cell, mode }),
            (target, _) => Ok(Order::Shoot { target: target?, mode }),
        }
    }

    fn soldier(&self, word: &str) -> Result<SoldierId, String> {
        let folded = fold(word);
        let same = |name: &str| fold(name).split_whitespace().eq(folded.split_whitespace());
        match (self.soldiers.iter().find(|(name, _)| same(name)), word.strip_prefix('#')) {
            (Some((_, id)), _) => Ok(*id),
            (None, Some(id)) => number(id).map(SoldierId),
            (None, None) => Err(format!("there is no soldier called {word:?}")),
        }
    }

    /// A container by its cell, a corpse by its soldier, or what lies on `ground:X,Y`.
    fn pile(&self, word: &str) -> Result<PileId, String> {
        if let Some(Ok(cell)) = word.strip_prefix("ground:").map(cell) {
            return Ok(ground_pile_id(cell));
        }
        cell(word).map(container_id).or_else(|_| self.soldier(word).map(|id| PileId(id.0)))
    }

    fn item(&self, word: &str) -> Result<(ItemId, Option<Pick>), String> {
        match (
            word.strip_prefix('#'),
            self.rules.map_or(Some(ItemKind(0)), |rules| rules.kind(word)),
        ) {
            (Some(id), _) => Ok((ItemId(number(id)?), None)),
            (None, Some(kind)) => Ok((NO_ITEM, Some(Pick::Kind(kind)))),
            (None, None) => Err(format!("there is no item called {word:?}")),
        }
    }
}

fn parse_move(gait: &str, mut words: &[&str]) -> Result<Command, String> {
    let mut given = None;
    if let [before @ .., "given", place] = words {
        (words, given) = (before, Some(number(place)?));
    }
    let long = words.last() == Some(&"long");
    let waypoints: Vec<Cell> = words[..words.len() - usize::from(long)]
        .iter()
        .map(|word| cell(word))
        .collect::<Result<_, _>>()?;
    if waypoints.is_empty() {
        return Err(format!("{gait} needs a cell, as in \"{gait} 7,0\""));
    }
    let order =
        Order::Move { gait: keyword(gait, "gait")?, long, given: given.unwrap_or(0), waypoints };
    Ok(Command { order, item: None, numbered: given.is_some() })
}

/// The variant of an enum that a word names. `what` is the enum's name in the error.
pub fn keyword<T: DeserializeOwned>(word: &str, what: &str) -> Result<T, String> {
    T::deserialize(word.into_deserializer()).map_err(|error: ReadError| match error.fault {
        Fault::NoSuchChoice { expected, .. } => {
            format!("{word:?} is no {what}; expected {expected}")
        }
        _ => format!("{word:?} is no {what}"),
    })
}

/// Reads a whole number, or says in plain words that this is none.
pub fn number<T: std::str::FromStr>(word: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("{word:?} is not a whole number that fits here"))
}

fn cell(word: &str) -> Result<Cell, String> {
    let parsed =
        word.split_once(',').and_then(|(x, y)| Some(Cell::new(x.parse().ok()?, y.parse().ok()?)));
    parsed.ok_or_else(|| format!("{word:?} is no cell; expected COLUMN,ROW"))
}

/// Reads a slot such as `weapon1`, `belt3`, `head` or `inventory`.
pub fn slot(word: &str) -> Result<Slot, String> {
    let numbered = |prefix: &str| {
        word.strip_prefix(prefix)?.parse::<u16>().ok()?.checked_sub(1)?.try_into().ok()
    };
    let slot = numbered("weapon").map(Slot::Weapon).or(numbered("belt").map(Slot::Belt));
    let slot = slot
        .or(keyword::<Zone>(word, "").ok().map(Slot::Armor))
        .or((word == "inventory").then_some(Slot::Inventory));
    slot.ok_or_else(|| format!("{word:?} is no slot; expected weapon1, weapon2, belt1 to belt3, a body zone or inventory"))
}

/// The word that [`slot`] reads as this slot.
pub fn spell_slot(slot: Slot) -> String {
    match slot {
        Slot::Weapon(index) => format!("weapon{}", u16::from(index) + 1),
        Slot::Belt(index) => format!("belt{}", u16::from(index) + 1),
        Slot::Armor(zone) => lower(zone),
        Slot::Inventory => "inventory".into(),
    }
}

/// A variant's name in lower case, as orders spell it.
pub fn lower(word: impl std::fmt::Debug) -> String {
    format!("{word:?}").to_lowercase()
}

/// The text that parses to exactly this order.
pub fn spell(order: &Order, soldiers: &[(String, SoldierId)]) -> String {
    let name = |id: u32| {
        let plain = |name: &&String| name.chars().all(|c| c.is_alphanumeric() || c == '-');
        let known =
            soldiers.iter().find(|(_, known)| known.0 == id).map(|(name, _)| name).filter(plain);
        known.cloned().unwrap_or_else(|| format!("#{id}"))
    };
    match order {
        Order::Move { gait, long, given, waypoints } => {
            let cells: Vec<String> = waypoints.iter().map(Cell::to_string).collect();
            format!(
                "{} {}{} given {given}",
                lower(gait),
                cells.join(" "),
                if *long { " long" } else { "" }
            )
        }
        Order::Turn { facing } => format!("turn {facing:?}"),
        Order::Pose { posture } => lower(posture),
        Order::Shoot { target, mode } => format!("shoot {} {}", name(target.0), lower(mode)),
        Order::ShootCell { cell, mode } => format!("shoot {cell} {}", lower(mode)),
        Order::Watch { standing } => format!("watch{}", if *standing { " standing" } else { "" }),
        Order::Wait { time } => format!("wait {time}"),
        Order::Throw { item, cell } => format!("throw #{item} {cell}"),
        Order::Medicate { item } => format!("use #{item}"),
        Order::Stow { item, slot } => format!("stow #{item} {}", spell_slot(*slot)),
        Order::Open { pile } => format!("open {}", name(pile.0)),
        Order::Loot { pile, item: None } => format!("loot {}", name(pile.0)),
        Order::Loot { pile, item: Some(item) } => format!("loot {} #{item}", name(pile.0)),
        Order::Drop { item } => format!("drop #{item}"),
        Order::Take { pile, item: None } => format!("take {}", name(pile.0)),
        Order::Take { pile, item: Some(item) } => format!("take {} #{item}", name(pile.0)),
        Order::Heal { item } => format!("heal #{item}"),
        Order::Merge { item } => format!("merge #{item}"),
        Order::Door { cell, open } => {
            format!("{} door {cell}", if *open { "open" } else { "close" })
        }
        Order::Treat { item, target } => format!("treat {} with #{item}", name(target.0)),
        Order::Engage { mode } => format!("engage {}", lower(mode)),
        Order::WatchIn { mode } => format!("watch {}", lower(mode)),
        Order::Deploy { cell, facing, posture } => {
            format!("deploy {cell} {facing:?} {}", lower(posture))
        }
        bare => lower(bare),
    }
}
