//! Obstacles: the true ones, or those that a side knows of.

use std::ops::RangeInclusive;

use wego_protocol::limits::MAX_MAP_SIDE;
use wego_protocol::{Cell, Facing, Fixture, FixtureKind, Ground, Pose, Posture};

use super::Grid;
use super::cell_set::CellSet;
use super::columns::Columns;
use super::grid::Point;
use super::line::trace;

/// A rectangle's columns and rows.
type Area = (RangeInclusive<u16>, RangeInclusive<u16>);

/// A map's ground. Copies share each column until one of them learns of an obstacle in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terrain {
    grid: Grid,
    width: u16,
    height: u16,
    cells: Columns,
    /// Open or closed. A closed one is high ground.
    doors: CellSet,
    smoke: CellSet,
}

impl Terrain {
    /// `cells` go row by row. `None` if they do not fill the size, or that is out of bounds.
    pub fn new(grid: Grid, width: u16, height: u16, cells: Vec<Ground>) -> Option<Self> {
        let fits = |side: u16| (1..=MAX_MAP_SIDE).contains(&side);
        (fits(width) && fits(height) && cells.len() == usize::from(width) * usize::from(height))
            .then(|| Self::plain(grid, width, height, Columns::from_rows(width, &cells)))
    }

    /// One of the same size with no obstacle.
    pub(crate) fn cleared(&self) -> Self {
        Self::plain(self.grid, self.width, self.height, Columns::new(self.width, self.height))
    }

    fn plain(grid: Grid, width: u16, height: u16, cells: Columns) -> Self {
        Self { grid, width, height, cells, doors: CellSet::default(), smoke: CellSet::default() }
    }

    /// The shape of its cells.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// How many columns it has.
    pub fn width(&self) -> u16 {
        self.width
    }

    /// How many rows it has.
    pub fn height(&self) -> u16 {
        self.height
    }

    /// Whether a cell is on the map.
    pub fn contains(&self, cell: Cell) -> bool {
        cell.x < self.width && cell.y < self.height
    }

    /// What is on a cell. Off the map, everything is high.
    #[inline]
    pub fn ground(&self, cell: Cell) -> Ground {
        if self.contains(cell) { self.cells.get(cell) } else { Ground::High }
    }

    /// Whether a cell is on the map and has no obstacle.
    pub fn is_free(&self, cell: Cell) -> bool {
        self.ground(cell) == Ground::Free
    }

    /// Where one step leads, unless an obstacle is there or the step would cut one's corner.
    pub fn step(&self, from: Cell, facing: Facing) -> Option<Cell> {
        let to = self.grid.neighbour(from, facing)?;
        self.in_the_way(from, to).next().is_none().then_some(to)
    }

    /// Whether a door is on a cell, open or closed.
    pub fn is_door(&self, cell: Cell) -> bool {
        self.doors.contains(cell)
    }

    /// Whether a cell must be opened before it is entered.
    pub fn is_closed_door(&self, cell: Cell) -> bool {
        self.is_door(cell) && self.ground(cell) == Ground::High
    }

    pub(crate) fn has_doors(&self) -> bool {
        !self.doors.is_empty()
    }

    /// Whether a route can lead to a cell: it is free, or a door.
    pub fn is_passable(&self, cell: Cell) -> bool {
        self.is_free(cell) || self.is_closed_door(cell)
    }

    /// Like [`step`](Self::step), for one who opens a door to take it.
    pub fn passage(&self, from: Cell, facing: Facing) -> Option<Cell> {
        let to = self.grid.neighbour(from, facing)?;
        self.in_the_way(from, to).all(|cell| cell == to && self.is_closed_door(to)).then_some(to)
    }

    /// The cells that are full of smoke, sorted.
    pub fn smoke(&self) -> &[Cell] {
        self.smoke.cells()
    }

    /// Every [passage](Self::passage) from a cell, clockwise from east, or else from west.
    pub(crate) fn steps_from(
        &self,
        from: Cell,
        from_west: bool,
    ) -> impl Iterator<Item = (Facing, Cell)> {
        let mut free = [None; 8];
        for &facing in self.grid.facings() {
            free[facing as usize] =
                self.grid.neighbour(from, facing).filter(|to| self.is_free(*to));
        }
        let mut open = free;
        if self.has_doors() {
            for &facing in self.grid.facings() {
                open[facing as usize] =
                    self.grid.neighbour(from, facing).filter(|to| self.is_passable(*to));
            }
        }
        self.grid.facings().iter().filter_map(move |&facing| {
            let index = facing as usize ^ if from_west { 4 } else { 0 };
            let cuts_a_corner = self.grid == Grid::Square
                && index % 2 == 1
                && (free[index - 1].is_none() || free[(index + 1) % 8].is_none());
            Some((Grid::Square.facings()[index], open[index].filter(|_| !cuts_a_corner)?))
        })
    }

    /// Whether fire passes between two soldiers. So does sight, unless there is smoke.
    pub fn has_line(&self, a: Pose, b: Pose) -> bool {
        let blocked_by = match (a.posture, b.posture) {
            (Posture::Prone, _) | (_, Posture::Prone) => Ground::Small,
            (Posture::Stand, Posture::Stand) => Ground::High,
            _ => Ground::Medium,
        };
        self.is_clear(a.cell, b.cell, blocked_by)
    }

    /// Whether two soldiers can see each other, leaving cones and range aside.
    #[inline]
    pub fn has_sight(&self, a: Pose, b: Pose) -> bool {
        self.has_line(a, b) && (self.smoke.is_empty() || !self.smoke_hides(a.cell, b.cell))
    }

    /// Neighbours see each other in any smoke.
    fn smoke_hides(&self, a: Cell, b: Cell) -> bool {
        self.grid.steps(a, b) > 1
            && (self.smoke.contains(a) || self.smoke.contains(b) || self.has_smoke_between(a, b))
    }

    pub(crate) fn has_smoke_between(&self, a: Cell, b: Cell) -> bool {
        let is_clear = |at| self.cell(at).is_none_or(|cell| !self.smoke.contains(cell));
        !trace(self.grid, a, b, |left, right| is_clear(left) || is_clear(right))
    }

    /// Row by row.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Ground> {
        let width = u32::from(self.width);
        let cell = move |index| Cell::new((index % width) as u16, (index / width) as u16);
        (0..width * u32::from(self.height)).map(move |index| self.cells.get(cell(index)))
    }

    /// Its cells, many to a number. Terrains of one size are equal if these are.
    pub(crate) fn words(&self) -> impl Iterator<Item = u64> {
        self.cells.words()
    }

    pub(crate) fn whole(&self) -> Area {
        (0..=self.width - 1, 0..=self.height - 1)
    }

    /// The part of the map that is at most `reach` columns and rows from one of its cells.
    pub(crate) fn around(&self, centre: Cell, reach: u16) -> Area {
        let span =
            |at: u16, side: u16| at.saturating_sub(reach)..=at.saturating_add(reach).min(side - 1);
        (span(centre.x, self.width), span(centre.y, self.height))
    }

    /// Visits the cells of an area that are different in another version of this terrain, in order.
    pub(crate) fn visit_differences(&self, other: &Self, area: Area, visit: impl FnMut(Cell)) {
        self.cells.visit_differences(&other.cells, area, visit);
    }

    /// How many cells of column `x` are different in another version of this terrain.
    pub(crate) fn count_differences(&self, other: &Self, x: u16) -> usize {
        self.cells.count_differences(&other.cells, x)
    }

    pub(crate) fn set(&mut self, cell: Cell, ground: Ground) {
        if self.contains(cell) && self.ground(cell) != ground {
            self.cells.set(cell, ground);
        }
    }

    /// A copy in which these doors and obstacles are as given.
    pub fn with_fixtures(&self, fixtures: &[Fixture]) -> Self {
        let mut terrain = self.clone();
        fixtures.iter().for_each(|fixture| terrain.set_fixture(fixture));
        terrain
    }

    pub(crate) fn set_fixture(&mut self, fixture: &Fixture) {
        self.set(fixture.cell, fixture.ground);
        self.doors
            .set(fixture.cell, fixture.kind == FixtureKind::DOOR && self.contains(fixture.cell));
    }

    /// Replaces its smoke with that of these clouds, each a centre and a radius.
    pub(crate) fn set_smoke(&mut self, clouds: impl Iterator<Item = (Cell, u32)>) {
        self.smoke = clouds.flat_map(|(centre, radius)| self.cloud(centre, radius)).collect();
    }

    /// The cells that smoke fills. It passes no high obstacle.
    pub fn cloud(&self, centre: Cell, radius: u32) -> impl Iterator<Item = Cell> {
        self.blast_area(centre, radius).filter(|cell| self.ground(*cell) != Ground::High)
    }

    /// The cells that a blast gets to, by row. The high obstacles that stop it are among them.
    pub(crate) fn blast_area(&self, centre: Cell, radius: u32) -> impl Iterator<Item = Cell> {
        let (columns, rows) = self.around(centre, radius as u16);
        let cells = rows.flat_map(move |y| columns.clone().map(move |x| Cell::new(x, y)));
        cells.filter(move |cell| {
            self.grid.within(centre, *cell, radius) && self.is_clear(centre, *cell, Ground::High)
        })
    }

    /// The obstacles that forbid a step between neighbours.
    pub(crate) fn in_the_way(&self, from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
        let diagonal = self.grid == Grid::Square && from.x != to.x && from.y != to.y;
        let swept = [to, Cell::new(from.x, to.y), Cell::new(to.x, from.y)];
        swept.into_iter().take(if diagonal { 3 } else { 1 }).filter(|cell| !self.is_free(*cell))
    }

    /// Whether nothing as tall as `blocked_by` lies between two cells.
    pub(crate) fn is_clear(&self, a: Cell, b: Cell, blocked_by: Ground) -> bool {
        let is_open = |at| self.at(at) < blocked_by;
        trace(
            self.grid,
            a,
            b,
            #[inline(always)]
            |left, right| is_open(left) || left != right && is_open(right),
        )
    }

    /// Whether a hand reaches from one cell to the other.
    pub fn touch(&self, a: Cell, b: Cell) -> bool {
        self.grid.steps(a, b) <= 1 && self.is_clear(a, b, Ground::High)
    }

    /// The tallest obstacle on the line that is next to the target.
    pub(crate) fn cover(&self, shooter: Cell, target: Cell) -> Ground {
        self.cover_and_cell(shooter, target).0
    }

    /// With the cell that it stands on, unless there is none or it is the map's edge.
    pub(crate) fn cover_and_cell(&self, shooter: Cell, target: Cell) -> (Ground, Option<Cell>) {
        let mut cover = (Ground::Free, None);
        trace(self.grid, target, shooter, |left, right| {
            let adjacent = |at| self.cell(at).is_none_or(|cell| self.grid.steps(cell, target) <= 1);
            let near = adjacent(left) && adjacent(right);
            if near {
                let lower = if self.at(left) <= self.at(right) { left } else { right };
                if self.at(lower) > cover.0 {
                    cover = (self.at(lower), self.cell(lower));
                }
            }
            near
        });
        cover
    }

    /// Where something thrown comes down: at `to`, or in front of the first high obstacle.
    pub(crate) fn landing(&self, from: Cell, to: Cell) -> Cell {
        let mut last = from;
        let passed = trace(self.grid, from, to, |left, right| {
            let open = self.at(left).min(self.at(right)) < Ground::High;
            if let Some(cell) = self.cell(left).filter(|_| open && left == right) {
                last = cell;
            }
            open
        });
        if passed && self.ground(to) < Ground::High { to } else { last }
    }

    #[inline]
    fn cell(&self, (x, y): Point) -> Option<Cell> {
        let is_inside = (x as u32) < self.width.into() && (y as u32) < self.height.into();
        is_inside.then_some(Cell::new(x as u16, y as u16))
    }

    #[inline(always)]
    fn at(&self, at: Point) -> Ground {
        self.cell(at).map_or(Ground::High, |cell| self.cells.get(cell))
    }
}
