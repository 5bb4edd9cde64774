//! The settings of a ruleset, as its file spells them.

use serde::{Deserialize, Serialize};
use wego_protocol::{FireMode, Fixture, FixtureKind, Ground, Millis, Posture};

use super::declare::settings;
use super::{Mistake, Mistakes};
use crate::geometry::Grid;

// A new key or section needs a default, as in `reach: u32 = 3`: see docs/extending.md.
settings! {
    /// Every setting of the game. `docs/rules.md` explains them.
    Ruleset {
        /// Squares or hexes.
        grid: Grid,
        /// A round's budget, and how long actions take.
        timeline: Times,
        /// What actions cost when the budget is points.
        points: Points,
        /// What a step costs in each posture.
        steps: ByPosture<Step>,
        /// How soldiers find their way and give way.
        movement: Movement,
        /// How wide and far a soldier sees.
        sight: Sight,
        /// The chances and the damage of shots and grenades.
        fire: Fire,
        /// What every soldier starts with.
        soldier: Body,
        /// When a battle ends without being fought out.
        arena: Arena,
        /// What draws a watcher's fire, and how he fires.
        watch: Watch = Watch::default(),
        /// What opening or closing a door costs.
        doors: Doors = Doors::default(),
        /// How much damage obstacles take.
        terrain: Strengths = Strengths::default(),
        /// Who turns RED in a location, and when its battle ends.
        location: Location = Location::default(),
    }
    /// The section `timeline`.
    Times {
        /// Whether points limit a plan, or time alone.
        budget: Budget,
        /// The length of a round.
        round_ms: Millis,
        /// Turning by one facing.
        turn_ms: Millis,
        /// Changing posture.
        posture_ms: Millis,
        /// Filling the magazine.
        reload_ms: Millis,
        /// Taking the other weapon in hand.
        switch_ms: Millis,
        /// Moving or looting one item, or opening a container.
        handle_ms: Millis,
        /// Throwing a grenade.
        throw_ms: Millis,
        /// Using medicine.
        medicine_ms: Millis,
    }
    /// The section `points`.
    Points {
        /// What each soldier may spend in a round.
        round: u32,
        /// Changing posture.
        posture: u32,
        /// Filling the magazine.
        reload: u32,
        /// Taking the other weapon in hand.
        switch: u32,
        /// Moving or looting one item, or opening a container.
        handle: u32,
        /// Throwing a grenade.
        throw: u32,
        /// Using medicine.
        medicine: u32,
        /// How much waiting one point buys.
        wait_ms: Millis,
    }
    /// One straight step, at average Endurance.
    Step {
        /// Its time at a walk.
        walk_ms: Millis,
        /// Its time at a run.
        run_ms: Millis,
        /// Its price at either speed.
        points: u32,
    }
    /// The section `movement`.
    Movement {
        /// What a soldier does when his next cell is taken.
        blocked: Blocked,
        /// Whether a crouched soldier stands up before he runs.
        stand_to_run: bool,
        /// Whether soldiers can lie down.
        prone: bool,
        /// A diagonal step's time, in thousandths of a straight one's.
        diagonal_permille: u32,
        /// The most that Endurance changes a step's time by, either way.
        endurance_percent: u32,
        /// How often a waiting soldier looks at his next cell.
        look_ms: Millis,
        /// How long he waits for an enemy to move.
        patience_ms: Millis,
        /// How many steps longer a way around may be.
        detour_steps: u32,
        /// What an aimed hit costs a runner.
        stagger_ms: Millis,
        /// How many nodes the route searches of one plan may expand.
        search_nodes: u32,
        /// Whether a soldier can be told to engage what he meets on his moves.
        engage: bool = false,
    }
    /// The section `sight`.
    Sight {
        /// The whole width of the cone. 360 is all round.
        cone_degrees: u32,
        /// In cells. A shot at a cell reaches as far.
        range: u32,
    }
    /// The section `fire`. Chances and factors are in percent.
    Fire {
        /// Whether a shot follows its soldier.
        aim: Aim,
        /// From an enemy's step until a watcher's shot lands.
        reaction_ms: Millis,
        /// The least chance to hit.
        min_chance: u32,
        /// The greatest chance to hit.
        max_chance: u32,
        /// The share of its chance that a shot at an empty cell has against a neighbour.
        stray: u32,
        /// The factor for an obstacle next to the target.
        cover: Cover,
        /// The factor for the shooter's posture.
        shooter: ByPosture<u32>,
        /// The factor for the target's posture.
        target: ByPosture<u32>,
        /// The chance to dodge, for each point of Agility.
        dodge_per_agility: u32,
        /// What crouching adds to the chance to dodge.
        dodge_crouched: u32,
        /// A critical hit's share of the weapon's damage.
        critical_damage: u32,
        /// How often each part of the body is hit.
        zones: Zones,
        /// How many cells a grenade flies.
        throw_range: u32,
    }
    /// The percent of the chance to hit that is left behind cover.
    Cover {
        /// Behind a small obstacle.
        small: u32,
        /// Behind a medium one, or the corner of a high one.
        medium: u32,
    }
    /// A hit picks a zone in proportion to these weights.
    Zones {
        /// The head's weight.
        head: u16,
        /// The chest's weight.
        chest: u16,
        /// The belly's weight.
        belly: u16,
        /// The weight of both arms.
        arms: u16,
        /// The weight of both legs.
        legs: u16,
        /// The weight of both feet.
        feet: u16,
    }
    /// The section `soldier`.
    Body {
        /// Full health.
        health: u16,
        /// How many items he carries outside his slots.
        inventory: u16,
        /// Whether he can use medicine on a comrade next to him.
        first_aid: bool = false,
    }
    /// The section `arena`. A location's battles keep to it too.
    Arena {
        /// How many rounds in a row without damage end a battle.
        quiet_rounds: u32,
        /// The last round.
        round_cap: u32,
    }

    /// The section `watch`.
    Watch {
        /// Whether any enemy in view draws fire, and not only one who is stepping.
        on_sight: bool = false,
        /// How often a watcher fires in one round.
        shots: u32 = 1,
        /// How he fires. With a weapon that lacks this mode, he fires snap shots.
        mode: FireMode = FireMode::Snap,
        /// Whether a player can choose another mode for a watch.
        choice: bool = false,
    }

    /// The section `doors`.
    Doors {
        /// The time to open or close one.
        ms: Millis = Millis(500),
        /// Its price, when the budget is points.
        points: u32 = 1,
    }

    /// The section `terrain`: the damage that wears each kind of obstacle down. With 0, none does.
    Strengths {
        /// A small obstacle is then gone.
        small: u16 = 0,
        /// A medium one is then small.
        medium: u16 = 0,
        /// A high one is then medium.
        high: u16 = 0,
        /// A weak wall is then gone.
        weak_wall: u16 = 0,
        /// A closed door is then gone.
        door: u16 = 0,
    }

    /// The section `location`.
    Location {
        /// Whether a battle ends at one player even while a RED NPC lives.
        ends_at_one_player: bool = false,
        /// Whether a traveller turns RED by an attack on a player that misses.
        miss_marks_red: bool = false,
    }
}

/// One value for each posture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ByPosture<T> {
    /// Standing.
    pub stand: T,
    /// Crouched, or sitting.
    pub crouch: T,
    /// Lying down.
    pub prone: T,
}

impl<T> ByPosture<T> {
    /// The value for a posture.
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

impl Strengths {
    /// The damage that takes a fixture down by one level, or 0 if none does.
    pub fn of(&self, fixture: &Fixture) -> u16 {
        match (fixture.ground, fixture.kind) {
            (Ground::Free, _) => 0,
            (_, FixtureKind::DOOR) => self.door,
            (_, FixtureKind::WEAK_WALL) => self.weak_wall,
            (Ground::Small, _) => self.small,
            (Ground::Medium, _) => self.medium,
            (Ground::High, _) => self.high,
        }
    }

    /// Whether there is any point in aiming at a high obstacle.
    pub(crate) fn walls_give_way(&self) -> bool {
        self.high > 0 || self.weak_wall > 0 || self.door > 0
    }

    pub(crate) fn anything_gives_way(&self) -> bool {
        *self != Self::default()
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
    /// Nothing: actions are free of points.
    Time,
    /// Each soldier has `points.round` to spend.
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
    /// The shot follows him, and is called off if he is lost.
    Soldier,
    /// The shot goes to that cell, whoever is in it by then.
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
        bound!(1..=32; watch.shots);
        bound!(1..=MAX_MS; doors.ms[0]);
        bound!(0..=MAX_POINTS; doors.points);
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
