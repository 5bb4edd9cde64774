//! One soldier's orders with an enemy in sight: cover, grenades and shots.

use wego_protocol::{Cell, FireMode, Ground, Millis, Order, Pose, Posture, SeenSoldier};

use super::turn::Turn;
use crate::dice::Rolls;
use crate::{Budget, Mode, Spec, Weapon};

/// How far he looks for a better place to shoot from, and how long he may take to get there.
const SHIFT_CELLS: u16 = 3;
const SHIFT_TIME: Millis = Millis(2200);
/// Below this chance, in ten-thousandths, he closes in rather than shoots.
const WORTH_A_SHOT: u32 = 2500;
const MAX_SHOTS: usize = 12;

impl Turn<'_> {
    pub(super) fn fight(&mut self, rolls: &mut Rolls) {
        let (knowledge, here) = (self.knowledge, self.draft.pose.cell);
        let mut enemies: Vec<SeenSoldier> = knowledge.enemies().copied().collect();
        enemies.sort_by_key(|enemy| knowledge.rules().grid.distance(here, enemy.pose.cell));
        enemies.truncate(3);
        let Some(nearest) = enemies.first().map(|enemy| enemy.pose.cell) else { return };
        let kit = self.draft.loadout.kit();
        let Some(weapon) = kit.in_hand().and_then(|item| knowledge.rules().weapon(item.kind))
        else {
            return;
        };

        if !self.take_position(weapon, &enemies) {
            self.top_up();
            self.advance(nearest, rolls);
        }
        self.throw_at(nearest);
        self.shoot(weapon, &enemies);
    }

    /// The chance of a plain shot.
    fn chance(&self, weapon: &Weapon, from: Pose, at: Pose) -> u32 {
        let (rules, terrain) = (self.knowledge.rules(), self.knowledge.terrain());
        let mode = weapon.modes.get(&FireMode::Single).or(weapon.modes.values().next());
        mode.filter(|_| terrain.has_line(from, at))
            .map_or(0, |mode| rules.hit_chance(terrain, (weapon, mode), from, at))
    }

    /// Moves to the nearby place with the best shot and cover. Says whether there is one.
    fn take_position(&mut self, weapon: &Weapon, enemies: &[SeenSoldier]) -> bool {
        let (terrain, own) = (self.knowledge.terrain(), self.draft.pose);
        let span = |centre: u16| centre.saturating_sub(SHIFT_CELLS)..=centre + SHIFT_CELLS;
        let cells = span(own.cell.y).flat_map(|y| span(own.cell.x).map(move |x| Cell::new(x, y)));
        let open = cells.filter(|cell| {
            terrain.is_free(*cell) && (*cell == own.cell || !self.claimed.contains(cell))
        });
        let worth = |cell: Cell| {
            let pose = Pose { cell, posture: Posture::Stand, ..own };
            let shots = enemies
                .iter()
                .map(|enemy| (self.chance(weapon, pose, enemy.pose), enemy.pose.cell));
            let (chance, threat) = shots.max().filter(|(chance, _)| *chance >= WORTH_A_SHOT)?;
            let cover = terrain.cover(threat, cell) as i64;
            Some((
                i64::from(chance) + cover * 2000
                    - i64::from(terrain.grid().steps(own.cell, cell)) * 700,
                cell,
            ))
        };
        let mut places: Vec<(i64, Cell)> = open.filter_map(worth).collect();
        places.sort_unstable_by(|a, b| b.cmp(a));
        for (_, cell) in places.into_iter().take(3) {
            match self.way_to(cell).as_deref() {
                Some([]) => {}
                Some(&[.., (_, time)]) if time <= SHIFT_TIME => self.run_to(cell, time),
                _ => continue,
            }
            let crouched = Pose { posture: Posture::Crouch, ..self.draft.pose };
            let can_crouch =
                enemies.first().is_some_and(|enemy| terrain.has_line(crouched, enemy.pose));
            let on_the_clock = self.knowledge.rules().timeline.budget == Budget::Time;
            self.pose(if can_crouch && on_the_clock { Posture::Crouch } else { Posture::Stand });
            return true;
        }
        false
    }

    fn throw_at(&mut self, cell: Cell) {
        let (knowledge, here) = (self.knowledge, self.draft.pose.cell);
        let rules = knowledge.rules();
        let Some(item) = self.on_belt(|spec| matches!(spec, Spec::Grenade(_))) else { return };
        let Ok(grenade) = self.draft.loadout.kit().grenade(rules, item) else { return };
        let is_enemy = |at: &Cell| knowledge.enemies().any(|enemy| enemy.pose.cell == *at);
        let safe = self
            .claimed
            .iter()
            .all(|at| is_enemy(at) || !rules.grid.within(*at, cell, grenade.radius + 1));
        let reaches = rules.grid.within(here, cell, rules.fire.throw_range)
            && knowledge.terrain().is_clear(here, cell, Ground::High);
        if safe && reaches && self.has_room_for(rules.timeline.throw_ms, rules.points.throw) {
            self.give(Order::Throw { item, cell }, rules.timeline.throw_ms);
        }
    }

    /// Fills the round with shots. It moves on to the next enemy once one should be dead.
    fn shoot(&mut self, weapon: &Weapon, enemies: &[SeenSoldier]) {
        let own = self.draft.pose;
        let mut targets: Vec<_> =
            enemies.iter().map(|enemy| (self.chance(weapon, own, enemy.pose), enemy)).collect();
        targets.retain(|(chance, _)| *chance > 0);
        targets.sort_by_key(|(chance, enemy)| u32::from(enemy.health) * 10_000 / chance);
        let (mut target, mut dealt) = (0, 0);
        for _ in 0..MAX_SHOTS {
            let Some((_, enemy)) = targets.get(target) else { return };
            let Some((mode, time, damage)) = self.best_mode(weapon, enemy.pose) else {
                if self.reload() {
                    continue;
                }
                return;
            };
            self.give(Order::Shoot { target: enemy.id, mode }, time);
            dealt += damage;
            if dealt > u64::from(enemy.health) * 10_000 && target + 1 < targets.len() {
                (target, dealt) = (target + 1, 0);
            }
        }
    }

    /// The mode that does most with the time, points and cartridges left: its time, and the
    /// damage to expect in ten-thousandths.
    fn best_mode(&mut self, weapon: &Weapon, target: Pose) -> Option<(FireMode, Millis, u64)> {
        let (rules, terrain, own) =
            (self.knowledge.rules(), self.knowledge.terrain(), self.draft.pose);
        let turn = rules
            .turn_time(own.facing, rules.grid.facing_towards(own.cell, target.cell, own.facing));
        let kit = self.draft.loadout.kit();
        let loaded = kit.in_hand().filter(|item| item.durability > 0)?.cartridges;
        let repeats = |mode: &Mode| {
            let by_points = self.draft.agenda.spare_points.checked_div(rules.price(mode.points));
            ((self.time_left - turn).0 / mode.ms.0)
                .min((loaded / mode.cartridges).into())
                .min(by_points.unwrap_or(u32::MAX))
        };
        let damage = |mode: &Mode| rules.expected_damage(terrain, (weapon, mode), own, target);
        let usable = weapon.modes.iter().filter(|(_, mode)| repeats(mode) > 0);
        let (name, mode) =
            usable.max_by_key(|(_, mode)| damage(mode) * u64::from(repeats(mode)))?;
        Some((*name, turn + mode.ms, damage(mode)))
    }
}
