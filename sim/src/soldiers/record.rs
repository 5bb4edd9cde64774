//! A soldier as a plain value, for setups, snapshots and stores.

use serde::{Deserialize, Serialize};
use wego_protocol::{Class, Item, ItemKind, Pose, Seat, Slot, SoldierId, Standing, Stats, Team};

/// The whole truth about one soldier, between rounds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Soldier {
    /// Unique in the battle. His corpse gets the same number.
    pub id: SoldierId,
    /// Shown to whoever sees him.
    pub name: String,
    /// Those who share their sight with him.
    pub team: Team,
    /// The player who commands him.
    pub seat: Seat,
    /// His cell, facing and posture.
    pub pose: Pose,
    /// 0 if he is dead.
    pub health: u16,
    /// His Agility and Endurance.
    pub stats: Stats,
    /// All that he carries, and where.
    pub items: Vec<(Slot, Item)>,
    /// The weapon slot in use.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hand: u8,
    /// The long route and the watch that carry on into the next round.
    #[serde(default, skip_serializing_if = "is_default")]
    pub standing: Standing,
    /// In a location: whether he is RED.
    #[serde(default, skip_serializing_if = "is_default")]
    pub red: bool,
    /// For an NPC: whether he turns RED on noticing a player.
    #[serde(default, skip_serializing_if = "is_default")]
    pub aggressive: bool,
    /// Whether a truce binds him: while travelling he cannot attack, and NPCs leave him alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub truce: bool,
    /// His own health, sight and pace. With `None` he has the ruleset's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub class: Option<Class>,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Soldier {
    /// With no items and no health yet.
    pub fn unequipped(recruit: Recruit) -> Self {
        let Recruit { id, name, team, seat, pose, stats, class, .. } = recruit;
        let (items, hand, standing, red, aggressive, truce) = Default::default();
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
            truce,
            class,
        }
    }
}

/// A soldier who is yet to be equipped, for [`Setup::enlist`](crate::Setup::enlist).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recruit {
    /// One from [`scattered_id`](crate::scattered_id) tells an enemy nothing.
    pub id: SoldierId,
    /// Shown to whoever sees him.
    pub name: String,
    /// Those who share their sight with him.
    pub team: Team,
    /// The player who commands him.
    pub seat: Seat,
    /// Where and how he starts.
    pub pose: Pose,
    /// His Agility and Endurance.
    pub stats: Stats,
    /// Each goes to the first free slot that fits it, or else to the inventory.
    pub items: Vec<ItemKind>,
    /// His own health, sight and pace. With `None` he has the ruleset's.
    pub class: Option<Class>,
}

impl Recruit {
    /// Average, and with no items.
    pub fn new(id: SoldierId, name: &str, (team, seat): (Team, Seat), pose: Pose) -> Self {
        let (name, stats) = (name.to_owned(), Stats::default());
        Self { id, name, team, seat, pose, stats, items: Vec::new(), class: None }
    }
}
