//! The hardest strength's fight. For each place and posture that a soldier can get to, it weighs what
//! he can do from there against what can be done to him. Damage is in ten-thousandths.

mod danger;
mod haunts;
mod reach;

use wego_protocol::{Cell, Millis, Order, Pose, Posture, SeenSoldier, Task};

use self::danger::Danger;
use self::haunts::Haunts;
use self::reach::Reached;
use super::fight::{self, MAX_SHOTS, Means};
use super::mission::{Duty, Errand};
use super::queue::OrderQueue;
use super::work::Work;
use super::{readiness, throws};
use crate::orders::ChangePosture;
use crate::{Knowledge, Weapon};

const HEALTH: i64 = 10_000;
const MAX_TARGETS: usize = 4;
/// A way to a place within his reach takes no more nodes than this.
const WAY_NODES: u32 = 300;

// These weights were found by playing against the normal strength with `wego-server balance`.
/// How much harm to himself counts against damage to enemies, in percent.
const CAUTION: i64 = 20;
const CAUTION_IF_PRECIOUS: i64 = 300;
/// A place from which he would do less is not worth fighting from.
const LEAST_DAMAGE: i64 = 12 * HEALTH;
/// The percent of an enemy's health that is planned against him, since not every shot is fired.
const OVERKILL: i64 = 220;
/// What damage beyond that counts for, and the most that it gains on one who is nearly dead.
const SURPLUS_PERCENT: i64 = 30;
const FINISHING_PERCENT: i64 = 130;
/// The percent of shots that are fired at an enemy who can step out of the line.
const FLEETING_PERCENT: i64 = 58;
/// For each comrade within two steps, whom one grenade would hit too.
const CROWDING: i64 = 4 * HEALTH;
const COST_OF_A_MS: i64 = 50;
const WORTH_OF_HIS_ZONE: i64 = 25 * HEALTH;
/// A throw must be worth this, where 100 is a grenade on all of one enemy's likely places.
const WORTH_A_GRENADE: i64 = 42;

pub(super) struct Expert<'a> {
    knowledge: &'a Knowledge,
    enemies: &'a [SeenSoldier],
    /// For each of them: what it takes to make sure of him, beyond the shots planned so far.
    needed: Vec<i64>,
    /// Where those who have planned will end.
    placed: Vec<Cell>,
    haunts: Haunts,
}

/// A place and posture, with what it is worth.
#[derive(Clone, Copy)]
struct Stance {
    worth: i64,
    damage: i64,
    pose: Pose,
}

impl<'a> Expert<'a> {
    pub(super) fn new(knowledge: &'a Knowledge, enemies: &'a [SeenSoldier]) -> Self {
        let needed = enemies.iter().map(|his| i64::from(his.health) * HEALTH * OVERKILL / 100);
        let (needed, placed, haunts) = (needed.collect(), Vec::new(), Haunts::default());
        Self { knowledge, enemies, needed, placed, haunts }
    }

    /// Says false if there is no shot worth taking, and nothing to get away from.
    pub(super) fn fight(&mut self, queue: &mut OrderQueue<'_>, errand: Option<Errand<'_>>) -> bool {
        let Some(weapon) = queue.weapon().filter(|weapon| !weapon.is_melee()) else { return false };
        let nearest = fight::nearest(queue, self.enemies, MAX_TARGETS);
        queue.with_half_the_work(|_, work| self.haunts.find(self.knowledge, &nearest, work));
        let danger = Danger::new(self.knowledge, &nearest, queue.pose());
        let stances = self.stances(queue, weapon, (&nearest, &danger), errand);
        let is_pressed = danger.is_pressing();
        let Some(stance) =
            stances.into_iter().filter(|it| it.damage >= LEAST_DAMAGE || is_pressed).take(3).find(
                |stance| {
                    let way = queue.way_to(stance.pose.cell, WAY_NODES);
                    way.map(|way| queue.run_along(&way)).is_ok()
                },
            )
        else {
            return false;
        };
        queue.claim_his_cell();
        queue.take_posture(stance.pose.posture);
        self.throw(queue, &nearest);
        self.shoot(queue, weapon, &nearest);
        true
    }

    /// Notes where a soldier's plan ends, so that his comrades keep their distance.
    pub(super) fn note_place(&mut self, cell: Cell) {
        self.placed.push(cell);
    }

    /// The best first.
    fn stances(
        &self,
        queue: &mut OrderQueue<'_>,
        weapon: &Weapon,
        (nearest, danger): (&[SeenSoldier], &Danger<'_>),
        errand: Option<Errand<'_>>,
    ) -> Vec<Stance> {
        let (rules, own, bearings) = (self.knowledge.rules(), queue.pose(), queue.bearings());
        let loaded = queue.kit().in_hand().map_or(0, |item| item.cartridges);
        let (time, points, sight) =
            (queue.time_left(), queue.points_left(), queue.abilities().sight);
        let (reached, change) = (reach::around(queue), ChangePosture::cost_under(rules));
        let postures = &[Posture::Stand, Posture::Crouch, Posture::Prone]
            [..2 + usize::from(rules.movement.prone)];
        let is_precious = matches!(errand, Some(Errand { duty: Duty::Hide, .. }));
        let caution = if is_precious { CAUTION_IF_PRECIOUS } else { CAUTION };
        let mut stances = queue.with_half_the_work(|claimed, work| {
            let mut stances = Vec::new();
            for Reached { cell, facing, cost } in
                reached.into_iter().filter(|it| it.cell == own.cell || !claimed.contains(&it.cell))
            {
                let arrives_as = if cell == own.cell { own.posture } else { Posture::Stand };
                let crowd =
                    self.placed.iter().filter(|other| rules.grid.steps(**other, cell) <= 2).count()
                        as i64;
                let place = self.pull(cell, own.cell, errand) - crowd * CROWDING;
                for &posture in postures {
                    let (pose, changes) =
                        (Pose { cell, facing, posture }, u32::from(posture != arrives_as));
                    let means = Means {
                        time: time - cost.time - Millis(change.time.0 * changes),
                        points: points.saturating_sub(cost.points + change.points * changes),
                        loaded,
                    };
                    let Some(damage) =
                        self.damage_from(weapon, (pose, sight), nearest, means, work)
                    else {
                        break;
                    };
                    let Some(harm) = danger.to(pose, work) else {
                        break;
                    };
                    let worth = damage + place
                        - i64::from((time - means.time).0) * COST_OF_A_MS
                        - harm * caution / 100;
                    stances.push(Stance { worth, damage, pose });
                }
            }
            stances
        });
        stances.sort_by_key(|it| (std::cmp::Reverse(it.worth), bearings.turn(it.pose.cell)));
        stances
    }

    /// What his errand makes a cell worth.
    fn pull(&self, cell: Cell, here: Cell, errand: Option<Errand<'_>>) -> i64 {
        let steps =
            |from: Cell, goal: Cell| i64::from(self.knowledge.rules().grid.steps(from, goal));
        match errand {
            Some(Errand { duty: Duty::Guard(Some(area)), .. }) if area.cells.contains(&cell) => {
                WORTH_OF_HIS_ZONE
            }
            Some(Errand { goal, .. }) => (steps(here, goal) - steps(cell, goal)) * HEALTH,
            None => 0,
        }
    }

    /// The most that he can do to one enemy. `None` if the work has run out.
    fn damage_from(
        &self,
        weapon: &Weapon,
        (pose, sight): (Pose, u32),
        nearest: &[SeenSoldier],
        means: Means,
        work: &mut Work,
    ) -> Option<i64> {
        let (rules, mut best) = (self.knowledge.rules(), 0);
        for enemy in nearest {
            let lines = 1 + self.haunts.of(enemy).len() as u32;
            work.spend_on_lines(lines, rules.grid.steps(pose.cell, enemy.pose.cell))
                .then_some(())?;
            let turn = rules.turn_time(
                pose.facing,
                rules.grid.facing_towards(pose.cell, enemy.pose.cell, pose.facing),
            );
            let means = Means { time: means.time - turn, ..means };
            if let Some(share) = self.openness(weapon, (pose, sight), enemy)
                && let Some((_, repeats, damage)) =
                    fight::best_volley(self.knowledge, weapon, (pose, enemy.pose), means)
            {
                best = best.max(
                    self.worth_against(enemy, damage as i64 * i64::from(repeats) * share / 100),
                );
            }
        }
        Some(best)
    }

    /// The percent of his shots at an enemy that are likely to be fired. `None` if he has no shot.
    fn openness(
        &self,
        weapon: &Weapon,
        (pose, sight): (Pose, u32),
        enemy: &SeenSoldier,
    ) -> Option<i64> {
        let (rules, terrain, cell) =
            (self.knowledge.rules(), self.knowledge.terrain(), enemy.pose.cell);
        let is_near = weapon.reaches(rules.grid, pose.cell, cell)
            && rules.grid.within(pose.cell, cell, sight);
        (is_near && terrain.has_sight(pose, enemy.pose)).then_some(())?;

        let haunts = self.haunts.of(enemy);
        let open = haunts.iter().filter(|it| terrain.has_line(pose, **it)).count() as i64;
        Some(FLEETING_PERCENT + (100 - FLEETING_PERCENT) * open / haunts.len().max(1) as i64)
    }

    /// Damage counts for more on one who is nearly dead or who matters, and for little past his death.
    fn worth_against(&self, enemy: &SeenSoldier, damage: i64) -> i64 {
        let needed = self.needed[self.index_of(enemy)].max(0);
        let goals = &self.knowledge.view().goals;
        let is_marked =
            goals.iter().any(|goal| goal.task == Task::KILL && goal.soldier == Some(enemy.id));
        let urgency = 100
            + FINISHING_PERCENT * (150 * HEALTH - needed).max(0) / (150 * HEALTH)
            + if is_marked { 100 } else { 0 };
        (damage.min(needed) * urgency + (damage - needed).max(0) * SURPLUS_PERCENT) / 100
    }

    fn index_of(&self, enemy: &SeenSoldier) -> usize {
        self.enemies.partition_point(|other| other.id < enemy.id)
    }

    fn throw(&self, queue: &mut OrderQueue<'_>, nearest: &[SeenSoldier]) {
        let grid = self.knowledge.rules().grid;
        let places = |his: &SeenSoldier| {
            self.haunts.of(his).iter().take(2).map(|pose| pose.cell).chain([his.pose.cell])
        };
        let likely: Vec<Cell> = nearest.iter().flat_map(places).collect();
        let worth = |at: &Cell| {
            let near = likely.iter().filter(|cell| grid.within(*at, **cell, 2));
            near.map(|cell| 100 - 25 * i64::from(grid.steps(*at, *cell))).sum::<i64>() / 3
        };
        let mut targets = likely.clone();
        targets.sort_by_key(|it| -worth(it));
        targets
            .iter()
            .take_while(|it| worth(it) >= WORTH_A_GRENADE)
            .take(4)
            .find_map(|cell| throws::throw_at(queue, *cell, self.enemies));
    }

    /// Each shot goes to whom it is worth most.
    fn shoot(&mut self, queue: &mut OrderQueue<'_>, weapon: &Weapon, nearest: &[SeenSoldier]) {
        let place = (queue.pose(), queue.abilities().sight);
        let targets: Vec<_> = nearest
            .iter()
            .filter_map(|enemy| Some((enemy, self.openness(weapon, place, enemy)?)))
            .collect();
        for _ in 0..MAX_SHOTS {
            let shot = |(enemy, share): &(&'_ SeenSoldier, i64)| {
                let (mode, turn, damage) = fight::best_mode(queue, weapon, enemy.pose)?;
                let (damage, time) = (damage as i64 * share / 100, turn + weapon.modes[&mode].ms);
                Some((
                    self.worth_against(enemy, damage) * 1000 / i64::from(time.0),
                    **enemy,
                    mode,
                    turn,
                    damage,
                ))
            };
            let Some((_, enemy, mode, turn, damage)) =
                targets.iter().filter_map(shot).max_by_key(|it| it.0)
            else {
                if !targets.is_empty() && readiness::reload(queue) {
                    continue;
                }
                break;
            };
            queue.give_after_turning(Order::Shoot { target: enemy.id, mode }, turn);
            let index = self.index_of(&enemy);
            self.needed[index] -= damage;
        }
    }
}
