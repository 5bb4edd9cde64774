//! The formulas of fire. A chance is in ten-thousandths.

use wego_protocol::{Ground, Pose, Posture, Stats};

use super::{Mode, Rules, Weapon};
use crate::geometry::Terrain;

impl Rules {
    /// The chance that one cartridge is on target, before any dodge.
    pub(crate) fn hit_chance(
        &self,
        terrain: &Terrain,
        (weapon, mode): (&Weapon, &Mode),
        shooter: Pose,
        target: Pose,
    ) -> u32 {
        let beyond =
            self.grid.distance(shooter.cell, target.cell).saturating_sub(weapon.range * 100);
        let range = 10_000_u32.saturating_sub(beyond * weapon.falloff);
        let cover = match terrain.cover(shooter.cell, target.cell) {
            Ground::Free => 100,
            Ground::Small => self.fire.cover.small,
            Ground::Medium | Ground::High => self.fire.cover.medium,
        };
        let percents = [
            weapon.accuracy,
            mode.accuracy,
            cover,
            *self.fire.shooter.of(shooter.posture),
            *self.fire.target.of(target.posture),
        ];
        let product = percents.into_iter().map(u128::from).product::<u128>() * u128::from(range);
        let chance = product / 100_u128.pow(percents.len() as u32);
        (chance as u32).clamp(self.fire.min_chance * 100, self.fire.max_chance * 100)
    }

    /// What one shot does on average to a target with no armor and no dodge, in ten-thousandths.
    pub(crate) fn expected_damage(
        &self,
        terrain: &Terrain,
        (weapon, mode): (&Weapon, &Mode),
        shooter: Pose,
        target: Pose,
    ) -> u64 {
        let hits =
            self.hit_chance(terrain, (weapon, mode), shooter, target) * u32::from(mode.cartridges);
        let strength = 10_000 + mode.critical * (self.fire.critical_damage - 100);
        u64::from(hits) * u64::from(weapon.damage) * u64::from(strength) / 10_000
    }

    pub(crate) fn dodge_chance(&self, stats: Stats, posture: Posture) -> u32 {
        let crouched = if posture == Posture::Crouch { self.fire.dodge_crouched } else { 0 };
        (u32::from(stats.agility) * self.fire.dodge_per_agility + crouched) * 100
    }
}
