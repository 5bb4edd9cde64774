//! One soldier's orders with an enemy in sight: cover and shots.

use wego_protocol::{Area, Cell, FireMode, Millis, Order, Pose, Posture, SeenSoldier};

use super::queue::OrderQueue;
use super::readiness::reload;
use super::throws::is_in_a_blast;
use super::work::Work;
use crate::orders::Shoot;
use crate::rules::chance;
use crate::{Budget, Knowledge, Mode, Weapon};

/// How far he looks for a better place to shoot from, and how long he may take to get there.
const SHIFT_CELLS: u16 = 3;
const SHIFT_TIME: Millis = Millis(2200);
/// A way that takes more nodes than this to find is too long for that.
const SHIFT_NODES: u32 = 200;
/// Below this chance, in ten-thousandths, he closes in rather than shoots.
const WORTH_A_SHOT: u32 = 2500;
/// He thinks only of the nearest enemies.
pub(super) const MAX_TARGETS: usize = 3;
pub(super) const MAX_SHOTS: usize = 12;

/// The nearest few, the nearest first.
pub(super) fn nearest(
    queue: &OrderQueue<'_>,
    in_sight: &[SeenSoldier],
    most: usize,
) -> Vec<SeenSoldier> {
    let (knowledge, here) = (queue.knowledge(), queue.pose().cell);
    let mut by_distance: Vec<(u32, usize)> = (in_sight.iter().zip(0..))
        .map(|(enemy, index)| (knowledge.rules().grid.distance(here, enemy.pose.cell), index))
        .collect();
    if by_distance.len() > most {
        by_distance.select_nth_unstable(most);
        by_distance.truncate(most);
    }
    by_distance.sort_unstable();
    by_distance.iter().map(|(_, index)| in_sight[*index]).collect()
}

/// The chance of a plain shot, if it is at least `least`. The work of tracing its line is paid for,
/// and left to the caller.
fn plain_chance(
    knowledge: &Knowledge,
    weapon: &Weapon,
    (from, at): (Pose, Pose),
    least: u32,
    work: &mut Work,
) -> Option<u32> {
    let (rules, terrain) = (knowledge.rules(), knowledge.terrain());
    let mode = weapon.modes.get(&FireMode::Single).or(weapon.modes.values().next())?;
    weapon.reaches(rules.grid, from.cell, at.cell).then_some(())?;
    let chance = chance::to_hit(rules, terrain, (weapon, mode), from, at);
    (chance >= least && work.spend_on_line(rules.grid, from.cell, at.cell)).then_some(chance)
}

/// The nearby places that give him a shot, the one with the best shot and cover first.
fn places(
    queue: &mut OrderQueue<'_>,
    weapon: &Weapon,
    enemies: &[SeenSoldier],
    bounds: Option<&Area>,
) -> Vec<Cell> {
    let (knowledge, own) = (queue.knowledge(), queue.pose());
    let (terrain, bearings) = (knowledge.terrain(), queue.bearings());
    let (columns, rows) = terrain.around(own.cell, SHIFT_CELLS);
    let mut places: Vec<(i64, Cell)> = queue.with_half_the_work(|claimed, work| {
        let is_near = |cell: &&Cell| columns.contains(&cell.x) && rows.contains(&cell.y);
        let taken: Vec<&Cell> = claimed.iter().filter(is_near).collect();
        let cells = rows.clone().flat_map(|y| columns.clone().map(move |x| Cell::new(x, y)));
        let open = cells
            .filter(|cell| terrain.is_free(*cell) && (*cell == own.cell || !taken.contains(&cell)))
            .filter(|cell| {
                bounds.is_none_or(|area| area.cells.binary_search(cell).is_ok())
                    && !is_in_a_blast(knowledge, *cell)
            });
        let worth = |cell: Cell| {
            work.spend(1).then_some(())?;
            let pose = Pose { cell, posture: Posture::Stand, ..own };
            let mut shots = [None; MAX_TARGETS];
            for (index, (shot, enemy)) in shots.iter_mut().zip(enemies).enumerate() {
                *shot = plain_chance(knowledge, weapon, (pose, enemy.pose), WORTH_A_SHOT, work)
                    .map(|chance| (chance, bearings.turn(enemy.pose.cell), index));
            }
            shots.sort_unstable();
            let mut best_first = shots.into_iter().rev().flatten();
            let (chance, threat, _) =
                best_first.find(|(.., index)| terrain.has_line(pose, enemies[*index].pose))?;
            let cover = terrain.cover(bearings.turn(threat), cell) as i64;
            let steps = i64::from(terrain.grid().steps(own.cell, cell));
            Some((i64::from(chance) + cover * 2000 - steps * 700, bearings.turn(cell)))
        };
        open.filter_map(worth).collect()
    });
    places.sort_unstable_by(|a, b| b.cmp(a));
    places.into_iter().map(|(_, cell)| bearings.turn(cell)).collect()
}

/// Moves to the nearby place with the best shot and cover. Says whether there is one.
pub(super) fn take_position(
    queue: &mut OrderQueue<'_>,
    enemies: &[SeenSoldier],
    bounds: Option<&Area>,
) -> bool {
    let Some(weapon) = queue.weapon() else { return false };
    let terrain = queue.knowledge().terrain();
    for cell in places(queue, weapon, enemies, bounds).into_iter().take(3) {
        match queue.way_to(cell, SHIFT_NODES) {
            Ok(way) if way.last().is_none_or(|(_, time)| *time <= SHIFT_TIME) => {
                queue.run_along(&way)
            }
            _ => continue,
        }
        let crouched = Pose { posture: Posture::Crouch, ..queue.pose() };
        let can_crouch =
            enemies.first().is_some_and(|enemy| terrain.has_line(crouched, enemy.pose));
        let on_the_clock = queue.knowledge().rules().timeline.budget == Budget::Time;
        queue.take_posture(if can_crouch && on_the_clock {
            Posture::Crouch
        } else {
            Posture::Stand
        });
        return true;
    }
    false
}

/// Fills the round with up to `most` shots. It moves on to the next enemy once one should be dead.
pub(super) fn shoot(queue: &mut OrderQueue<'_>, enemies: &[SeenSoldier], most: usize) {
    let Some(weapon) = queue.weapon() else { return };
    let (knowledge, own) = (queue.knowledge(), queue.pose());
    let mut targets: Vec<_> = queue.with_half_the_work(|_, work| {
        let chance = |enemy: &SeenSoldier| {
            plain_chance(knowledge, weapon, (own, enemy.pose), 1, work)
                .filter(|_| knowledge.terrain().has_line(own, enemy.pose))
        };
        let chances = enemies.iter().map(chance).zip(enemies);
        chances.filter_map(|(chance, enemy)| Some((chance?, enemy))).collect()
    });
    targets.sort_by_key(|(chance, enemy)| u32::from(enemy.health) * 10_000 / chance);
    let (mut target, mut dealt) = (0, 0);
    for _ in 0..most {
        let Some((_, enemy)) = targets.get(target) else { return };
        let Some((mode, turn, damage)) = best_mode(queue, weapon, enemy.pose) else {
            if reload(queue) {
                continue;
            }
            return;
        };
        queue.give_after_turning(Order::Shoot { target: enemy.id, mode }, turn);
        dealt += damage;
        if dealt > u64::from(enemy.health) * 10_000 && target + 1 < targets.len() {
            (target, dealt) = (target + 1, 0);
        }
    }
}

/// The mode that does most with the time, points and cartridges left. With it, the time that
/// he must turn first, and the damage to expect in ten-thousandths.
pub(super) fn best_mode(
    queue: &mut OrderQueue<'_>,
    weapon: &Weapon,
    target: Pose,
) -> Option<(FireMode, Millis, u64)> {
    let (knowledge, own) = (queue.knowledge(), queue.pose());
    let rules = knowledge.rules();
    let turn =
        rules.turn_time(own.facing, rules.grid.facing_towards(own.cell, target.cell, own.facing));
    let loaded = queue.kit().in_hand().filter(|item| item.durability > 0)?.cartridges;
    let means = Means { time: queue.time_left() - turn, points: queue.points_left(), loaded };
    let (mode, _, damage) = best_volley(knowledge, weapon, (own, target), means)?;
    Some((mode, turn, damage))
}

/// What a soldier has left to fire with.
#[derive(Clone, Copy)]
pub(super) struct Means {
    pub(super) time: Millis,
    pub(super) points: u32,
    pub(super) loaded: u16,
}

/// The mode that does most, how often he can fire it, and the damage of one shot in ten-thousandths.
pub(super) fn best_volley(
    knowledge: &Knowledge,
    weapon: &Weapon,
    (own, target): (Pose, Pose),
    means: Means,
) -> Option<(FireMode, u32, u64)> {
    let (rules, terrain) = (knowledge.rules(), knowledge.terrain());
    let volley = |(name, mode): (&FireMode, &Mode)| {
        let cost = Shoot::cost_in(mode, rules);
        let limits = [
            means.points.checked_div(cost.points),
            means.loaded.checked_div(mode.cartridges).map(u32::from),
        ];
        let repeats = limits.into_iter().flatten().fold(means.time.0 / cost.time.0, u32::min);
        (repeats > 0).then(|| {
            (*name, repeats, chance::expected_damage(rules, terrain, (weapon, mode), own, target))
        })
    };
    weapon
        .modes
        .iter()
        .filter_map(volley)
        .max_by_key(|(_, repeats, damage)| damage * u64::from(*repeats))
}
