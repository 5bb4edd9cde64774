//! Where a grenade can be thrown, and whom its blast would hurt, on the terrain that a side knows.

use wego_protocol::{Cell, Reason};

use crate::{Grenade, Knowledge};

/// One grenade in the hand of a soldier who stands on a cell.
#[derive(Clone, Copy, Debug)]
pub struct Throwing<'a> {
    knowledge: &'a Knowledge,
    grenade: &'a Grenade,
    from: Cell,
}

impl<'a> Throwing<'a> {
    /// He need not stand there yet.
    pub fn new(knowledge: &'a Knowledge, grenade: &'a Grenade, from: Cell) -> Self {
        Self { knowledge, grenade, from }
    }

    /// How many cells it can fly.
    pub fn range(&self) -> u32 {
        self.knowledge.rules().throw_range(self.grenade)
    }

    /// Whether he can throw it to a cell.
    pub fn reaches(&self, cell: Cell) -> Result<(), Reason> {
        let known = self.knowledge.known();
        known.check_on_map(cell)?;
        known.rules.can_throw(known.terrain, self.grenade, self.from, cell)
    }

    /// The damage before armor to whoever is on `cell`, if it goes off on `centre` and reaches him.
    pub fn damage(&self, centre: Cell, cell: Cell) -> Option<u32> {
        let known = self.knowledge.known();
        let strength = known.rules.blast(known.terrain, self.grenade, centre, cell)?;
        Some(u32::from(self.grenade.damage) * strength / 100)
    }
}
