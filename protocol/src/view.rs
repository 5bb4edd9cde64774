//! What a side knows between rounds.

use bitcode::{Decode, DecodeOwned, Encode};
use serde::{Deserialize, Serialize};

use crate::wire::{Part, Reader, write_block, write_part};
use crate::{
    Cell, DecodeError, Gait, Ground, ItemId, ItemKind, PileId, PlacedItem, Pose, Seat, SoldierId,
    Team,
};

/// The terrain that every side knows at the start.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct KnownMap {
    pub name: String,
    pub width: u16,
    pub height: u16,
    /// If false, obstacles are found only by sight.
    pub charted: bool,
    /// Row by row. What is not known reads as free.
    pub cells: Vec<Ground>,
    pub landmarks: Landmarks,
}

/// What a location's map has that an arena's lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Landmarks {
    /// Nobody can attack in a city.
    pub city: bool,
    /// Each exit's cell, and the name of the location that it leads to.
    pub exits: Vec<(Cell, String)>,
}

impl Landmarks {
    pub fn exit(&self, cell: Cell) -> Option<&str> {
        self.exits.iter().find(|(exit, _)| *exit == cell).map(|(_, to)| to.as_str())
    }
}

/// Who a soldier is, as of when the side last saw him.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Profile {
    pub id: SoldierId,
    pub team: Team,
    pub seat: Seat,
    pub name: String,
    /// In the order of [`Zone::ALL`](crate::Zone::ALL).
    pub armor: [Option<ItemKind>; 6],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    InSight,
    LastSeen,
    Dead,
}

/// A comrade, or an enemy as the side last saw him.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct SeenSoldier {
    pub id: SoldierId,
    pub presence: Presence,
    pub pose: Pose,
    /// An enemy's is rounded up to a quarter of full health.
    pub health: u16,
    pub weapon: Option<ItemKind>,
    /// In a location: whether he can be attacked without turning RED.
    pub red: bool,
}

/// Each runs from 1 to 10, and 5 is average.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Stats {
    pub agility: u8,
    pub endurance: u8,
}

impl Default for Stats {
    fn default() -> Self {
        Self { agility: 5, endurance: 5 }
    }
}

/// What is left of a move that carries on over several rounds.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct LongRoute {
    pub gait: Gait,
    pub waypoints: Vec<Cell>,
}

/// What a soldier does in a round for which he has no orders.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Standing {
    pub route: Option<LongRoute>,
    pub watch: bool,
}

/// What only his own side knows of a living soldier.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Comrade {
    pub id: SoldierId,
    pub stats: Stats,
    /// The weapon slot in use.
    pub hand: u8,
    pub standing: Standing,
}

/// A corpse or a container. Its items are listed while a comrade is next to it and it is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Pile {
    pub id: PileId,
    pub cell: Cell,
    pub corpse: bool,
    pub open: bool,
}

/// An entry of a list that is sorted by its key.
trait Keyed: Clone + PartialEq + Encode + DecodeOwned {
    type Key: Copy + Ord + Encode + DecodeOwned + std::fmt::Debug;
    fn key(&self) -> Self::Key;
}

/// The entries that are new or differ, and the keys of those that are gone.
type Changes<T> = (Vec<T>, Vec<<T as Keyed>::Key>);

fn find<T: Keyed>(list: &[T], key: T::Key) -> Option<&T> {
    list.binary_search_by_key(&key, T::key).ok().map(|index| &list[index])
}

fn changes<T: Keyed>(old: &[T], new: &[T]) -> Changes<T> {
    let changed = new.iter().filter(|entry| find(old, entry.key()) != Some(entry));
    let removed = old.iter().map(T::key).filter(|key| find(new, *key).is_none());
    (changed.cloned().collect(), removed.collect())
}

fn apply<T: Keyed>(list: &mut Vec<T>, (changed, removed): &Changes<T>) {
    list.retain(|entry| removed.binary_search(&entry.key()).is_err());
    let known = list.len();
    for entry in changed {
        match list[..known].binary_search_by_key(&entry.key(), T::key) {
            Ok(index) => list[index] = entry.clone(),
            Err(_) => list.push(entry.clone()),
        }
    }
    list.sort_by_key(T::key);
}

macro_rules! view {
    ($($(#[$doc:meta])* $list:ident: $type:ty, by $key:ty = $get:expr;)*) => {
        $(impl Keyed for $type {
            type Key = $key;
            fn key(&self) -> $key {
                let get: fn(&Self) -> $key = $get;
                get(self)
            }
        })*

        /// All that one side knows, apart from the map that it was given. Lists are sorted by id.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct View {
            $($(#[$doc])* pub $list: Vec<$type>,)*
        }

        /// Takes a side's view from before a round to after it, whatever the round's events said.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct ViewUpdate {
            digest: u32,
            $($list: Changes<$type>,)*
        }

        impl ViewUpdate {
            /// Whether it changes nothing.
            pub fn is_empty(&self) -> bool {
                $(self.$list.0.is_empty() && self.$list.1.is_empty())&&*
            }
        }

        impl View {
            /// The update that turns `earlier` into this view.
            pub fn update_since(&self, earlier: &Self) -> ViewUpdate {
                ViewUpdate { digest: self.digest(), $($list: changes(&earlier.$list, &self.$list),)* }
            }

            /// Applies an update, and says whether this view now equals the server's.
            #[must_use]
            pub fn apply(&mut self, update: &ViewUpdate) -> bool {
                $(apply(&mut self.$list, &update.$list);)*
                self.digest() == update.digest
            }
        }

        impl Part for View {
            fn to_bytes(&self) -> Vec<u8> {
                let mut out = Vec::new();
                $(write_part(&mut out, &self.$list);)*
                out
            }

            fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
                let mut reader = Reader(bytes);
                Ok(Self { $($list: reader.part()?,)* })
            }
        }

        impl Part for ViewUpdate {
            fn to_bytes(&self) -> Vec<u8> {
                let mut out = Vec::new();
                write_part(&mut out, &self.digest);
                $(if self.$list.0.is_empty() && self.$list.1.is_empty() {
                    write_block(&mut out, &[]);
                } else {
                    write_part(&mut out, &self.$list);
                })*
                out
            }

            fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
                let mut reader = Reader(bytes);
                Ok(Self {
                    digest: reader.part()?,
                    $($list: match reader.block()? {
                        [] => Default::default(),
                        block => Part::from_bytes(block)?,
                    },)*
                })
            }
        }
    };
}

view! {
    /// Every soldier that the side has seen, its own included. In a location, those out of sight
    /// are forgotten when they grow many.
    profiles: Profile, by SoldierId = |profile| profile.id;
    /// The same soldiers.
    soldiers: SeenSoldier, by SoldierId = |soldier| soldier.id;
    comrades: Comrade, by SoldierId = |comrade| comrade.id;
    items: PlacedItem, by ItemId = |placed| placed.item.id;
    piles: Pile, by PileId = |pile| pile.id;
    /// Obstacles that the side has found, sorted by cell.
    obstacles: (Cell, Ground), by Cell = |(cell, _)| *cell;
}

impl View {
    pub fn profile(&self, id: SoldierId) -> Option<&Profile> {
        find(&self.profiles, id)
    }

    pub fn soldier(&self, id: SoldierId) -> Option<&SeenSoldier> {
        find(&self.soldiers, id)
    }

    pub fn comrade(&self, id: SoldierId) -> Option<&Comrade> {
        find(&self.comrades, id)
    }

    pub fn pile(&self, id: PileId) -> Option<&Pile> {
        find(&self.piles, id)
    }

    /// FNV-1a of the view's bytes. It finds a client that is out of step; it is no signature.
    fn digest(&self) -> u32 {
        let mix = |hash: u32, byte: &u8| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193);
        self.to_bytes().iter().fold(0x811c_9dc5, mix)
    }
}
