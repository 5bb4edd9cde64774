//! The world's map, who is in a location, and death.

use wego_protocol::{Cell, Facing, Zone};

use crate::json::id::Id;

words! {
    enum KillerKind { Player, Npc, Own, Unseen }
}

shapes! {
    /// A battle that he waits to come into.
    struct Joining {
        place: String,
        round: u32,
        ms_left: u64,
    }

    struct Companion {
        name: String,
        /// Whether the round waits for him.
        awaited: bool,
        own: bool,
    }

    /// The shortest way to a place.
    #[derive(Default)]
    struct Way {
        /// Null if there is no way.
        exits_away: Option<u32>,
        /// Where the first exit leads. Null if he is there, or there is no way.
        via: Option<String>,
    }

    struct Atlas {
        places: Vec<Place>,
    }

    struct Place {
        name: String,
        city: bool,
        /// Its column and row on the map of the world.
        at: [i32; 2],
        exits: Vec<String>,
        #[serde(flatten)]
        way: Way,
        /// The place before it on the way from where he is.
        from: Option<String>,
    }

    struct Corpse {
        place: String,
        cell: Cell,
        /// Also the id that his soldier had.
        pile: Id,
        ms_left: u64,
        #[serde(flatten)]
        way: Way,
    }

    struct Death {
        killer: Killer,
        /// Whether he was away when it happened.
        away: bool,
        ms_ago: u64,
        lost: Vec<LostItems>,
        corpse: Corpse,
        has_film: bool,
    }

    struct Killer {
        kind: KillerKind,
        name: Option<String>,
        weapon: Option<String>,
        direction: Option<Facing>,
        zone: Option<Zone>,
    }

    struct LostItems {
        kind: String,
        count: u16,
        cartridges: u32,
    }
}
