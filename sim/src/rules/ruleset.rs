//! The settings of a ruleset, as its file spells them.

use serde::{Deserialize, Serialize};
use wego_protocol::{Millis, Posture};

use super::{Mistake, Mistakes};
use crate::geometry::Grid;

macro_rules! sections {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct $name {
            $(pub $field: $type,)*
        }
    )*};
}

sections! {
    /// Every setting of the game. `docs/rules.md` explains them.
    Ruleset {
        grid: Grid,
        timeline: Times,
        points: Points,
        steps: ByPosture<Step>,
        movement: Movement,
        sight: Sight,
        fire: Fire,
        soldier: Body,
        arena: Arena,
    }
    Times {
        budget: Budget,
        round_ms: Millis,
        turn_ms: Millis,
        posture_ms: Millis,
        reload_ms: Millis,
        switch_ms: Millis,
        handle_ms: Millis,
        throw_ms: Millis,
        medicine_ms: Millis,
    }
    Points {
        round: u32,
        posture: u32,
        reload: u32,
        switch: u32,
        handle: u32,
        throw: u32,
        medicine: u32,
        wait_ms: Millis,
    }
    Step { walk_ms: Millis, run_ms: Millis, points: u32 }
    Movement {
        blocked: Blocked,
        stand_to_run: bool,
        prone: bool,
        diagonal_permille: u32,
        endurance_percent: u32,
        look_ms: Millis,
        patience_ms: Millis,
        detour_steps: u32,
        stagger_ms: Millis,
        search_nodes: u32,
    }
    Sight { cone_degrees: u32, range: u32 }
    Fire {
        aim: Aim,
        reaction_ms: Millis,
        min_chance: u32,
        max_chance: u32,
        stray: u32,
        cover: Cover,
        shooter: ByPosture<u32>,
        target: ByPosture<u32>,
        dodge_per_agility: u32,
        dodge_crouched: u32,
        critical_damage: u32,
        zones: Zones,
        throw_range: u32,
    }
    Cover { small: u32, medium: u32 }
    Zones { head: u16, chest: u16, belly: u16, arms: u16, legs: u16, feet: u16 }
    Body { health: u16, inventory: u16 }
    Arena { quiet_rounds: u32, round_cap: u32 }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ByPosture<T> {
    pub stand: T,
    pub crouch: T,
    pub prone: T,
}

impl<T> ByPosture<T> {
    pub fn of(&self, posture: Posture) -> &T {
        match posture {
            Posture::Stand => &self.stand,
            Posture::Crouch => &self.crouch,
            Posture::Prone => &self.prone,
        }
    }

    fn named(&self) -> [(&str, &T); 3] {
        [("stand", &self.stand), ("crouch", &self.crouch), ("prone", &self.prone)]
    }
}

impl Zones {
    /// In the order of `Zone::ALL`.
    pub(crate) fn weights(&self) -> [u32; 6] {
        [self.head, self.chest, self.belly, self.arms, self.legs, self.feet].map(u32::from)
    }
}

/// What limits a plan, besides the end of the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Budget {
    Time,
    Points,
}

/// What a soldier does when his next cell is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Blocked {
    /// Waits, then goes around.
    GiveWay,
    /// Waits, then gives up his moves.
    GiveUp,
    /// Ends that move at once, unless his own player's soldier is in the way.
    NextOrder,
}

/// What a shot at a soldier is aimed at: him, or the cell where he was when it was planned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Aim {
    Soldier,
    Cell,
}

pub(super) const MAX_MS: u32 = 600_000;
/// Far above play, so that a scenario can cross the largest map in one round.
pub(super) const MAX_ROUND_MS: u32 = 1_000_000_000;
/// Bounds the work of a soldier who waits for a whole round.
const MAX_LOOKS: u32 = 7_000_000;
pub(super) const MAX_POINTS: u32 = 1000;
/// A shorter step would have no halfway point of its own.
const MIN_STEP_MS: u32 = 10;

impl Ruleset {
    /// Every setting that is out of bounds.
    pub fn mistakes(&self) -> Vec<Mistake> {
        let mut found = Mistakes::default();
        macro_rules! bound {
            ($range:expr; $($section:ident $(.$field:ident)+ $([$inner:tt])?),*) => {$(
                let key = concat!(stringify!($section) $(, ".", stringify!($field))+);
                found.bound(key, self.$section$(.$field)+$(.$inner)?, $range);
            )*};
        }
        let longest =
            self.movement.look_ms.0.saturating_mul(MAX_LOOKS).clamp(MAX_LOOKS, MAX_ROUND_MS);
        bound!(1..=longest; timeline.round_ms[0]);
        bound!(1..=MAX_MS; timeline.posture_ms[0], timeline.reload_ms[0],
            timeline.switch_ms[0], timeline.handle_ms[0], timeline.throw_ms[0],
            timeline.medicine_ms[0], points.wait_ms[0], movement.look_ms[0], fire.reaction_ms[0]);
        bound!(0..=MAX_MS; timeline.turn_ms[0], movement.patience_ms[0], movement.stagger_ms[0]);
        bound!(1..=MAX_POINTS; points.round);
        bound!(0..=MAX_POINTS; points.posture, points.reload, points.switch, points.handle,
            points.throw, points.medicine);
        bound!(1000..=2000; movement.diagonal_permille);
        bound!(0..=50; movement.endurance_percent);
        bound!(0..=64; movement.detour_steps, fire.throw_range);
        bound!(100..=10_000_000; movement.search_nodes);
        bound!(1..=360; sight.cone_degrees);
        bound!(1..=128; sight.range);
        bound!(0..=100; fire.min_chance, fire.stray, fire.cover.small, fire.cover.medium,
            fire.dodge_crouched);
        bound!(self.fire.min_chance.min(100)..=100; fire.max_chance);
        bound!(0..=10; fire.dodge_per_agility);
        bound!(100..=1000; fire.critical_damage);
        bound!(1..=10_000; soldier.health);
        bound!(1..=200; soldier.inventory);
        bound!(1..=1000; arena.quiet_rounds, arena.round_cap);
        for (posture, step) in self.steps.named() {
            found.bound(format!("steps.{posture}.walk_ms"), step.walk_ms.0, MIN_STEP_MS..=MAX_MS);
            found.bound(format!("steps.{posture}.run_ms"), step.run_ms.0, MIN_STEP_MS..=MAX_MS);
            found.bound(format!("steps.{posture}.points"), step.points, 0..=MAX_POINTS);
        }
        for (role, factors) in [("shooter", &self.fire.shooter), ("target", &self.fire.target)] {
            for (posture, factor) in factors.named() {
                found.bound(format!("fire.{role}.{posture}"), *factor, 0..=1000);
            }
        }
        if self.fire.zones.weights() == [0; 6] {
            found.add("fire.zones", "at least one zone needs a weight");
        }
        found.0
    }
}
