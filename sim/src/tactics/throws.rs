//! What he does with grenades: blasts, smoke and breaches.

use wego_protocol::{Cell, Fixture, FixtureKind, Ground, ItemId, Millis, Order, SeenSoldier};

use super::queue::OrderQueue;
use crate::{Grenade, Knowledge, Spec};

/// He breaches a wall only if the way round it is this many steps longer.
const WORTH_A_BREACH: u32 = 6;
/// Lines are traced to no more weak walls than this.
const MAX_WALLS: usize = 16;
/// Smoke is no help against one who is nearer.
const SMOKE_DISTANCE: u32 = 7;

/// Whether a live grenade that the side knows of will hurt whoever is on a cell.
pub(super) fn is_in_a_blast(knowledge: &Knowledge, cell: Cell) -> bool {
    let (rules, terrain) = (knowledge.rules(), knowledge.terrain());
    knowledge.view().hazards.iter().filter(|hazard| !hazard.smoke).any(|hazard| {
        let grenade = rules.grenade(hazard.item).filter(|grenade| grenade.damage > 0);
        grenade.is_some_and(|grenade| rules.blast(terrain, grenade, hazard.cell, cell).is_some())
    })
}

/// One on his belt that passes a test, and that he can throw to a cell.
fn ready(
    queue: &mut OrderQueue<'_>,
    cell: Cell,
    wanted: impl Fn(&Grenade) -> bool,
) -> Option<(ItemId, Grenade)> {
    let (knowledge, here) = (queue.knowledge(), queue.pose().cell);
    let (rules, terrain) = (knowledge.rules(), knowledge.terrain());
    let item = queue.on_belt(|spec| matches!(spec, Spec::Grenade(it) if wanted(it) && rules.can_throw(terrain, it, here, cell).is_ok()))?;
    Some((item, queue.kit().grenade(rules, item).ok()?))
}

/// Throws a grenade at a cell, unless that could hurt one of his own side.
pub(super) fn throw_at(
    queue: &mut OrderQueue<'_>,
    cell: Cell,
    enemies: &[SeenSoldier],
) -> Option<()> {
    let (item, grenade) = ready(queue, cell, |grenade| grenade.damage > 0)?;
    throw_if_safe(queue, (item, &grenade), cell, enemies)
}

fn throw_if_safe(
    queue: &mut OrderQueue<'_>,
    (item, grenade): (ItemId, &Grenade),
    cell: Cell,
    enemies: &[SeenSoldier],
) -> Option<()> {
    let (terrain, grid) = (queue.knowledge().terrain(), queue.knowledge().rules().grid);
    let centre = terrain.landing(queue.pose().cell, cell);
    let is_enemy = |at: &Cell| enemies.iter().any(|enemy| enemy.pose.cell == *at);
    let mut in_the_blast =
        queue.claimed().iter().filter(|at| grid.within(**at, centre, grenade.radius + 1));
    (in_the_blast.all(is_enemy) && queue.give_if_it_fits(Order::Throw { item, cell })).then_some(())
}

/// Lays smoke between himself and a far enemy who has a line to him.
pub(super) fn screen(queue: &mut OrderQueue<'_>, enemies: &[SeenSoldier]) -> Option<()> {
    let (terrain, own) = (queue.knowledge().terrain(), queue.pose());
    let enemy = enemies.iter().find(|enemy| terrain.has_sight(own, enemy.pose))?.pose.cell;
    (terrain.grid().steps(own.cell, enemy) >= SMOKE_DISTANCE).then_some(())?;
    let cell = Cell::new(own.cell.x.midpoint(enemy.x), own.cell.y.midpoint(enemy.y));
    let (item, _) = ready(queue, cell, |it| it.smoke_ms > Millis(0) && it.damage == 0)?;
    queue.give_if_it_fits(Order::Throw { item, cell }).then_some(())
}

/// Blows up a weak wall, if going through it would save much of the `steps` to `goal`.
pub(super) fn breach(queue: &mut OrderQueue<'_>, goal: Cell, steps: u32) -> Option<()> {
    let (knowledge, here, bearings) = (queue.knowledge(), queue.pose().cell, queue.bearings());
    let (rules, terrain) = (knowledge.rules(), knowledge.terrain());
    queue.on_belt(|spec| matches!(spec, Spec::Grenade(it) if it.breach.is_some()))?;
    let through =
        |wall: &Fixture| rules.grid.steps(here, wall.cell) + rules.grid.steps(wall.cell, goal);
    let walls = knowledge.view().fixtures.iter().filter(|wall| {
        wall.kind == FixtureKind::WEAK_WALL
            && through(wall) + WORTH_A_BREACH <= steps
            && rules.grid.steps(here, wall.cell) <= rules.fire.throw_range
    });
    let mut walls = Vec::from_iter(walls);
    walls.sort_by_key(|wall| (through(wall), bearings.turn(wall.cell)));
    let mut tried = walls.into_iter().take(MAX_WALLS);
    let wall = tried.find(|wall| terrain.is_clear(here, wall.cell, Ground::High))?;
    let needed = rules.terrain.of(wall).checked_sub(wall.wear).filter(|left| *left > 0)?;
    let landing = terrain.landing(here, wall.cell);
    let is_enough = |it: &Grenade| {
        let strength = rules.blast(terrain, it, landing, wall.cell).unwrap_or(0);
        u32::from(it.breach.unwrap_or(0)) * strength / 100 >= needed.into()
    };
    let (item, grenade) = ready(queue, wall.cell, is_enough)?;
    throw_if_safe(queue, (item, &grenade), wall.cell, &[])
}
