//! Makes new soldiers and items, with ids that give nothing away.

use wego_protocol::{
    Cell, Item, ItemId, ItemKind, Millis, PileId, Pose, Seat, Slot, SoldierId, Stats, Team,
};

use crate::dice::{Dice, Purpose};
use crate::kit::Loadout;
use crate::{Container, Rules, Seed, Setup, Soldier, Spec};

/// Containers' ids have this bit, and soldiers' ids from `scattered_id` lack it.
const CONTAINER_BIT: u32 = 1 << 31;

/// A soldier who is yet to be equipped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recruit {
    pub id: SoldierId,
    pub name: String,
    pub team: Team,
    pub seat: Seat,
    pub pose: Pose,
    pub stats: Stats,
    /// Each goes to the first free slot that fits it, or else to the inventory.
    pub items: Vec<ItemKind>,
}

impl Recruit {
    /// Average, and with no items.
    pub fn new(id: SoldierId, name: &str, (team, seat): (Team, Seat), pose: Pose) -> Self {
        let (name, stats) = (name.to_owned(), Stats::default());
        Self { id, name, team, seat, pose, stats, items: Vec::new() }
    }
}

/// A different id for each `number`, from which the number cannot be told without the seed.
pub fn scattered_id(seed: Seed, number: u16) -> SoldierId {
    // A Feistel network over 30 bits, so that no two numbers collide.
    const HALF: u32 = (1 << 15) - 1;
    let dice = Dice { seed, round: 0 };
    let (mut left, mut right) = (u32::from(number) >> 15, u32::from(number) & HALF);
    for pass in 0..4 {
        let noise = dice.rolls(Purpose::SoldierId, SoldierId(right), Millis(0), pass).word();
        (left, right) = (right, left ^ (noise as u32 & HALF));
    }
    SoldierId(left << 15 | right)
}

/// The id of the container on a cell.
pub fn container_id(cell: Cell) -> PileId {
    PileId(CONTAINER_BIT | u32::from(cell.y) << 16 | u32::from(cell.x))
}

impl Soldier {
    /// With no items and no health yet.
    pub fn unequipped(recruit: Recruit) -> Self {
        let Recruit { id, name, team, seat, pose, stats, .. } = recruit;
        let (items, hand, standing, red, aggressive) = Default::default();
        Self {
            id,
            name,
            team,
            seat,
            pose,
            health: 0,
            stats,
            items,
            hand,
            standing,
            red,
            aggressive,
        }
    }
}

impl Rules {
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
}

impl Setup {
    /// New items for the soldier or container whose id is `holder`.
    pub fn new_items(&self, holder: u32, kinds: &[ItemKind]) -> Vec<Item> {
        let dice = Dice { seed: self.seed, round: 0 };
        let item = |(index, kind): (u32, &ItemKind)| {
            let noise = dice.rolls(Purpose::ItemId, SoldierId(holder), Millis(0), index).word();
            // 63 bits, since TOML and SQL have no larger integers.
            self.rules.new_item(ItemId(noise >> 1), *kind)
        };
        (0..).zip(kinds).map(item).collect()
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
        let (index, health) = (self.soldiers.len(), self.rules.soldier.health);
        self.soldiers.push(Soldier { health, items, ..Soldier::unequipped(recruit) });
        &mut self.soldiers[index]
    }
}
