//! What a side knows between rounds.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::wire::lists::find;
use crate::{
    Cell, Fixture, Gait, Goal, Ground, Hazard, ItemId, ItemKind, PileId, PlacedItem, Pose, Seat,
    SoldierId, Team,
};

/// The terrain that every side knows at the start.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct KnownMap {
    /// The map's name in the server's configuration.
    pub name: String,
    /// In cells.
    pub width: u16,
    /// In cells.
    pub height: u16,
    /// If false, obstacles are found only by sight.
    pub charted: bool,
    /// Row by row. What is not known reads as free.
    pub cells: Vec<Ground>,
    /// Empty for an arena.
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
    /// The location that the exit on this cell leads to, if there is one.
    pub fn exit(&self, cell: Cell) -> Option<&str> {
        self.exits.iter().find(|(exit, _)| *exit == cell).map(|(_, to)| to.as_str())
    }
}

/// Who a soldier is, as of when the side last saw him.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Profile {
    /// The soldier.
    pub id: SoldierId,
    /// His side.
    pub team: Team,
    /// The player who commands him.
    pub seat: Seat,
    /// What others see him called.
    pub name: String,
    /// What he wears, in the order of [`Zone::ALL`](crate::Zone::ALL).
    pub armor: [Option<ItemKind>; 6],
}

/// How current a side's knowledge of a soldier is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    /// He is a living comrade, or an enemy whom the side sees now.
    InSight,
    /// He is out of sight, and may have moved since.
    LastSeen,
    /// The side saw him die, or found his corpse.
    Dead,
}

/// A comrade, or an enemy as the side last saw him.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct SeenSoldier {
    /// The soldier.
    pub id: SoldierId,
    /// Whether the other fields are current.
    pub presence: Presence,
    /// Where he is, or was last seen.
    pub pose: Pose,
    /// An enemy's is rounded up to a quarter of full health.
    pub health: u16,
    /// What he has in his hand.
    pub weapon: Option<ItemKind>,
    /// In a location: whether he can be attacked without turning RED.
    pub red: bool,
}

/// A soldier's abilities. Each runs from 1 to 10, and 5 is average.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stats {
    /// Raises his chance to dodge.
    pub agility: u8,
    /// Shortens his steps.
    pub endurance: u8,
}

impl Default for Stats {
    fn default() -> Self {
        Self { agility: 5, endurance: 5 }
    }
}

/// What sets a kind of soldier apart. Where it gives no number, the ruleset's holds.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Class {
    /// What people call it.
    pub name: String,
    /// His full health.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub health: Option<u16>,
    /// How many cells he sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sight: Option<u16>,
    /// His speed, in percent of the usual.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pace: Option<u16>,
    /// His action points in a round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<u16>,
}

/// What is left of a move that carries on over several rounds.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LongRoute {
    /// How fast he goes.
    pub gait: Gait,
    /// Those still ahead. The last is the goal.
    pub waypoints: Vec<Cell>,
}

/// What a soldier does in a round for which he has no orders.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Standing {
    /// The move that he carries on with.
    pub route: Option<LongRoute>,
    /// Whether he takes up his watch again.
    pub watch: bool,
}

/// What only his own side knows of a living soldier.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Comrade {
    /// The soldier.
    pub id: SoldierId,
    /// His abilities.
    pub stats: Stats,
    /// The weapon slot in use.
    pub hand: u8,
    /// What he does if he gets no orders.
    pub standing: Standing,
}

/// A corpse, a container, or what has been dropped on a cell. Its items are listed while a comrade
/// is next to it and it is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Pile {
    /// For a corpse, its soldier's number.
    pub id: PileId,
    /// Where it lies.
    pub cell: Cell,
    /// If false, it is a container, or on the ground if the two highest bits of its id are set.
    pub corpse: bool,
    /// A closed container must be opened before it is looted.
    pub open: bool,
}

view! {
    /// All that one side knows, apart from the map that it was given. Each list is sorted by its key.
    pub struct View;

    /// Takes a side's view from before a round to after it, whatever the round's events said.
    ///
    /// ```
    /// use wego_protocol::{Cell, Ground, View};
    ///
    /// let (mut on_client, mut on_server) = (View::default(), View::default());
    /// on_server.obstacles.push((Cell::new(3, 4), Ground::High));
    /// let update = on_server.update_since(&on_client);
    /// assert!(on_client.apply(&update));
    /// assert_eq!(on_client, on_server);
    ///
    /// // A client that has missed an update finds out at the next.
    /// assert!(!View::default().apply(&on_server.update_since(&on_server)));
    /// ```
    pub struct ViewUpdate;

    first {
        /// Every soldier that the side has seen, its own included. In a location, those out of sight
        /// are forgotten when they grow many. One who was seen to leave is here until the next
        /// update, so that the events can name him, and in no other list.
        profiles: Profile, by SoldierId = |profile| profile.id;
        /// Where each of those soldiers is, or was last seen.
        soldiers: SeenSoldier, by SoldierId = |soldier| soldier.id;
        /// The side's own living soldiers.
        comrades: Comrade, by SoldierId = |comrade| comrade.id;
        /// What comrades carry, and what lies in the open piles next to them.
        items: PlacedItem, by ItemId = |placed| placed.item.id;
        /// Corpses and containers that the side has found.
        piles: Pile, by PileId = |pile| pile.id;
        /// Obstacles that the side has found, sorted by cell.
        obstacles: (Cell, Ground), by Cell = |(cell, _)| *cell;
    }

    // A new list goes at the end of these.
    added {
        /// The class of each soldier in `profiles` who has one.
        classes: (SoldierId, Class), by SoldierId = |(id, _)| *id;
        /// Doors, weak walls and damaged obstacles, as the side last saw them.
        fixtures: Fixture, by Cell = |fixture| fixture.cell;
        /// The smoke and the live grenades that the side has seen.
        hazards: Hazard, by Hazard = |hazard| *hazard;
        /// The objectives that the side may know of, its enemies' included.
        goals: Goal, by u8 = |goal| goal.number;
        /// The scores that the side may know.
        scores: (Team, u32), by Team = |(team, _)| *team;
        /// Where the side may put its soldiers. It is empty except in round 0, the deployment.
        deployment: Cell, by Cell = |cell| *cell;
    }
}

impl View {
    /// Who a soldier is, if the side has seen him.
    pub fn profile(&self, id: SoldierId) -> Option<&Profile> {
        find(&self.profiles, id, |profile| profile.id)
    }

    /// Where a soldier is or was last seen, if the side has seen him.
    pub fn soldier(&self, id: SoldierId) -> Option<&SeenSoldier> {
        find(&self.soldiers, id, |soldier| soldier.id)
    }

    /// `None` unless he is alive and on this side.
    pub fn comrade(&self, id: SoldierId) -> Option<&Comrade> {
        find(&self.comrades, id, |comrade| comrade.id)
    }

    /// A soldier's class, if he has one and the side has seen him.
    pub fn class(&self, id: SoldierId) -> Option<&Class> {
        find(&self.classes, id, |(id, _)| *id).map(|(_, class)| class)
    }

    /// The door, weak wall or damaged obstacle that the side knows to be on a cell.
    pub fn fixture(&self, cell: Cell) -> Option<&Fixture> {
        find(&self.fixtures, cell, |fixture| fixture.cell)
    }

    /// A corpse or a container, if the side has found it.
    pub fn pile(&self, id: PileId) -> Option<&Pile> {
        find(&self.piles, id, |pile| pile.id)
    }
}
