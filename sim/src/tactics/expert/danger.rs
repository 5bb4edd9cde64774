//! What the enemies in sight can do to one soldier, wherever he goes.

use wego_protocol::{Facing, Gait, Millis, Pose, Posture, SeenSoldier};

use super::HEALTH;
use crate::rules::Pace;
use crate::tactics::fight::{Means, best_volley};
use crate::tactics::throws::is_in_a_blast;
use crate::tactics::work::Work;
use crate::{Aim, Knowledge, Weapon};

/// What an enemy with no line yet is taken to do, in percent of what he would do with one.
const AFTER_A_MOVE: i64 = 10;
const GRENADE_HARM: i64 = 32 * HEALTH;
/// Unlike a shooter, one who must come close can be kept off by distance, so he counts for more.
const DREAD_OF_A_KNIFE: i64 = 4;

pub(super) struct Danger<'a> {
    knowledge: &'a Knowledge,
    /// Where enemies see him as they plan.
    start: Pose,
    shooters: Vec<(Pose, &'a Weapon)>,
    /// Those with a melee weapon who can get to him in this round, each with what he would do.
    stabbers: Vec<(Pose, i64)>,
    /// Whether any is near enough to throw a grenade at him.
    is_in_throwing_range: bool,
}

impl<'a> Danger<'a> {
    pub(super) fn new(knowledge: &'a Knowledge, enemies: &[SeenSoldier], start: Pose) -> Self {
        let (rules, mut shooters, mut stabbers) = (knowledge.rules(), Vec::new(), Vec::new());
        for enemy in enemies {
            let Some(weapon) = enemy.weapon.and_then(|kind| rules.weapon(kind)) else { continue };
            if !weapon.is_melee() {
                shooters.push((enemy.pose, weapon));
                continue;
            }
            let step = Pace::new(rules, Posture::Stand, Gait::Run, &knowledge.abilities(enemy.id));
            let steps =
                rules.grid.steps(enemy.pose.cell, start.cell).saturating_sub(weapon.max_range);
            let whole = whole_round(knowledge, weapon);
            let (time, points) =
                (Millis(step.time(Facing::E).0.saturating_mul(steps)), step.points * steps);
            let means = Means {
                time: whole.time - time,
                points: whole.points.saturating_sub(points),
                ..whole
            };
            let volley = best_volley(
                knowledge,
                weapon,
                (Pose { cell: start.cell, ..enemy.pose }, start),
                means,
            );
            stabbers.extend(
                volley.map(|(_, repeats, damage)| (enemy.pose, damage as i64 * i64::from(repeats))),
            );
        }
        let throws = |enemy: &SeenSoldier| {
            rules.grid.within(enemy.pose.cell, start.cell, rules.fire.throw_range + 2)
        };
        Self {
            knowledge,
            start,
            shooters,
            stabbers,
            is_in_throwing_range: enemies.iter().any(throws),
        }
    }

    /// Whether he must move, even if he has no shot.
    pub(super) fn is_pressing(&self) -> bool {
        !self.stabbers.is_empty() || is_in_a_blast(self.knowledge, self.start.cell)
    }

    /// The harm to expect if he takes a pose. `None` if the work has run out.
    pub(super) fn to(&self, pose: Pose, work: &mut Work) -> Option<i64> {
        let (rules, terrain) = (self.knowledge.rules(), self.knowledge.terrain());
        let moved = rules.grid.steps(self.start.cell, pose.cell);
        let mut harm = 0;
        for (from, weapon) in &self.shooters {
            work.spend_on_line(rules.grid, from.cell, pose.cell).then_some(())?;
            let standing = Pose { posture: Posture::Stand, ..*from };
            if weapon.reaches(rules.grid, from.cell, pose.cell) {
                let means = whole_round(self.knowledge, weapon);
                let volley = best_volley(self.knowledge, weapon, (standing, pose), means);
                let percent = if terrain.has_line(standing, pose) { 100 } else { AFTER_A_MOVE };
                let all =
                    volley.map_or(0, |(_, repeats, damage)| damage as i64 * i64::from(repeats));
                harm += all * percent / 100;
            }
        }
        if rules.fire.aim == Aim::Cell {
            // They aim at where he is now. The rest is for the next round.
            harm = harm * [100, 60, 20][moved.min(2) as usize] / 100;
        }
        for (from, damage) in &self.stabbers {
            // A stabber runs to where he is now, and every step between them costs the stabber time.
            let lead = i64::from(rules.grid.steps(from.cell, pose.cell))
                - i64::from(rules.grid.steps(from.cell, self.start.cell));
            harm +=
                DREAD_OF_A_KNIFE * damage.min(&(200 * HEALTH)) * (100 - 25 * lead).clamp(0, 150)
                    / 100;
        }
        if self.is_in_throwing_range {
            harm += GRENADE_HARM * [100, 75, 50, 0][moved.min(3) as usize] / 100;
        }
        Some(harm + if is_in_a_blast(self.knowledge, pose.cell) { 150 * HEALTH } else { 0 })
    }
}

fn whole_round(knowledge: &Knowledge, weapon: &Weapon) -> Means {
    let rules = knowledge.rules();
    Means {
        time: rules.timeline.round_ms,
        points: rules.price(rules.points.round),
        loaded: weapon.magazine,
    }
}
