//! The part of a location's map that can be walked to from its exits.

use wego_protocol::Cell;
use wego_sim::Map;

/// A stored cell may be off a changed map, in a new obstacle, or walled in.
pub(super) struct Ground {
    width: usize,
    reachable: Vec<bool>,
    /// How many soldiers can be put on it. Nobody is put on an exit.
    places: usize,
}

impl Ground {
    /// `hospital` stands in for the exits of a city that has none.
    pub(super) fn of(map: &Map, hospital: Cell) -> Self {
        let (terrain, landmarks) = (map.terrain(), map.landmarks());
        let width = usize::from(terrain.width());
        let reachable = vec![false; width * usize::from(terrain.height())];
        let mut ground = Self { width, reachable, places: 0 };
        let mut exits: Vec<Cell> = landmarks.exits.iter().map(|(cell, _)| *cell).collect();
        exits.sort_unstable_by_key(|cell| (cell.x, cell.y));
        exits.dedup();
        let mut open = if exits.is_empty() { vec![hospital] } else { exits.clone() };
        open.retain(|cell| terrain.is_free(*cell) && ground.reach(*cell));
        while let Some(cell) = open.pop() {
            let around =
                terrain.grid().facings().iter().filter_map(|to| terrain.passage(cell, *to));
            open.extend(around.filter(|next| ground.reach(*next)));
        }
        for door in map.fixtures().iter().filter(|it| terrain.is_door(it.cell)) {
            let index = ground.index(door.cell);
            ground.places -= usize::from(std::mem::take(&mut ground.reachable[index]));
        }
        ground.places = ground.places.saturating_sub(exits.len());
        ground
    }

    pub(super) fn places(&self) -> usize {
        self.places
    }

    /// The cell itself, if it can be walked to.
    pub(super) fn nearest(&self, map: &Map, wanted: Cell) -> Cell {
        let terrain = map.terrain();
        if terrain.contains(wanted) && self.reachable[self.index(wanted)] {
            return wanted;
        }
        let (width, height) = (terrain.width(), terrain.height());
        let wanted = Cell::new(wanted.x.min(width - 1), wanted.y.min(height - 1));
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| Cell::new(x, y)));
        let reachable = cells.filter(|cell| self.reachable[self.index(*cell)]);
        reachable.min_by_key(|cell| terrain.grid().steps(wanted, *cell)).unwrap_or(wanted)
    }

    /// Says whether the cell is new.
    fn reach(&mut self, cell: Cell) -> bool {
        let index = self.index(cell);
        let is_new = !std::mem::replace(&mut self.reachable[index], true);
        self.places += usize::from(is_new);
        is_new
    }

    fn index(&self, cell: Cell) -> usize {
        usize::from(cell.y) * self.width + usize::from(cell.x)
    }
}
