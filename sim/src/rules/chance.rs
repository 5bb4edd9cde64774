//! The formulas of fire. A chance is in ten-thousandths.

use wego_protocol::{Ground, Pose, Posture, Stats};

use super::{Mode, Rules, Weapon};
use crate::geometry::Terrain;

/// The chance that one cartridge is on target, before any dodge.
pub(crate) fn to_hit(
    rules: &Rules,
    terrain: &Terrain,
    (weapon, mode): (&Weapon, &Mode),
    shooter: Pose,
    target: Pose,
) -> u32 {
    // A distance takes a square root.
    let beyond = match rules.grid.within(shooter.cell, target.cell, weapon.range) {
        true => 0,
        false => rules.grid.distance(shooter.cell, target.cell) - weapon.range * 100,
    };
    let range = 10_000_u32.saturating_sub(beyond * weapon.falloff);
    let cover = match terrain.cover(shooter.cell, target.cell) {
        Ground::Free => 100,
        Ground::Small => rules.fire.cover.small,
        Ground::Medium | Ground::High => rules.fire.cover.medium,
    };
    let percents = [
        weapon.accuracy,
        mode.accuracy,
        cover,
        *rules.fire.shooter.of(shooter.posture),
        *rules.fire.target.of(target.posture),
    ];
    let product = percents.into_iter().map(u128::from).product::<u128>() * u128::from(range);
    let chance = product / 100_u128.pow(percents.len() as u32);
    (chance as u32).clamp(rules.fire.min_chance * 100, rules.fire.max_chance * 100)
}

/// What one shot does on average to a target with no armor and no dodge, in ten-thousandths.
pub(crate) fn expected_damage(
    rules: &Rules,
    terrain: &Terrain,
    (weapon, mode): (&Weapon, &Mode),
    shooter: Pose,
    target: Pose,
) -> u64 {
    let hits =
        to_hit(rules, terrain, (weapon, mode), shooter, target) * u32::from(weapon.rolls(mode));
    let strength = 10_000 + mode.critical * (rules.fire.critical_damage - 100);
    u64::from(hits) * u64::from(weapon.damage) * u64::from(strength) / 10_000
}

pub(crate) fn to_dodge(rules: &Rules, stats: Stats, posture: Posture) -> u32 {
    let crouched = if posture == Posture::Crouch { rules.fire.dodge_crouched } else { 0 };
    (u32::from(stats.agility) * rules.fire.dodge_per_agility + crouched) * 100
}
