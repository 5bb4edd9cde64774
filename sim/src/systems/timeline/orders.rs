//! Starts each idle soldier's next action.

use wego_protocol::{Cell, Deed, Facing, FireMode, Ground, ItemId, Millis, Pose, Posture, Reason};

use super::Timeline;
use crate::Happening;
use crate::components::{Activity, Chore, Target, Want, Work};
use crate::geometry::Search;

impl Timeline<'_> {
    pub(super) fn start_actions(&mut self) {
        self.each_astir(|this, soldier| {
            if this.now == this.end
                && matches!(this.actors[soldier].activity, Activity::Watching { .. })
            {
                this.close_order(soldier, Ok(()));
            }
            while matches!(this.actors[soldier].activity, Activity::Idle)
                && this.actors[soldier].agenda.under_way
            {
                match this.start_next(soldier) {
                    Ok(()) => {}
                    Err(reason @ (Reason::OUT_OF_TIME | Reason::OBSTACLE)) => {
                        this.drop_plan(soldier, reason)
                    }
                    Err(reason) => this.close_order(soldier, Err(reason)),
                }
            }
        });
    }

    fn start_next(&mut self, soldier: usize) -> Result<(), Reason> {
        let agenda = &mut *self.actors[soldier].agenda;
        let delay = std::mem::take(&mut agenda.delay).min(self.end - self.now);
        if delay > Millis(0) {
            self.pause(soldier, delay);
            return Ok(());
        }
        let Some(task) = agenda.tasks.front() else {
            agenda.under_way = false;
            self.record(soldier, Happening::Finished);
            return Ok(());
        };
        match task.work {
            Work::Move(_) => self.start_stride(soldier),
            Work::Turn(facing) => self.start_turn(soldier, facing),
            Work::Shoot(target, mode) => self.start_shot(soldier, target, mode),
            Work::Watch => self.start_watch(soldier),
            Work::Exit => self.take_exit(soldier),
            Work::Throw(item, cell) => self.start_throw(soldier, item, cell),
            Work::Medicate(item) => self.medicate(soldier, item),
            Work::Chore(chore) => self.start_chore(soldier, chore),
        }
    }

    /// Keeps him busy outside any order.
    fn pause(&mut self, soldier: usize, time: Millis) {
        *self.actors[soldier].activity =
            Activity::Busy { chore: Chore::Wait(time), end: self.now + time };
    }

    /// Whether there is time and there are points for an action.
    pub(super) fn affords(&self, soldier: usize, time: Millis, points: u32) -> Result<(), Reason> {
        if !self.actors[soldier].agenda.affords(points) {
            Err(Reason::OUT_OF_POINTS)
        } else if !self.fits(time) {
            Err(Reason::OUT_OF_TIME)
        } else {
            Ok(())
        }
    }

    /// Marks the current order as begun, and says whether it was already.
    pub(super) fn begin(&mut self, soldier: usize) -> bool {
        let task = self.actors[soldier].agenda.tasks.front_mut();
        task.is_some_and(|task| std::mem::replace(&mut task.begun, true))
    }

    /// Turns him towards an action, if both are affordable. Says whether he faces it now.
    fn turn_for(
        &mut self,
        soldier: usize,
        to: Facing,
        time: Millis,
        points: u32,
    ) -> Result<bool, Reason> {
        let turn = self.rules.turn_time(self.actors[soldier].pose.facing, to);
        self.affords(soldier, turn + time, points)?;
        self.begin(soldier);
        if turn == Millis(0) {
            self.face(soldier, to);
        } else {
            let next = self.now + self.rules.timeline.turn_ms;
            *self.actors[soldier].activity = Activity::Turning { to, next };
        }
        Ok(turn == Millis(0))
    }

    fn start_turn(&mut self, soldier: usize, facing: Facing) -> Result<(), Reason> {
        if self.turn_for(soldier, facing, Millis(0), 0)? {
            self.close_order(soldier, Ok(()));
        }
        Ok(())
    }

    fn start_stride(&mut self, soldier: usize) -> Result<(), Reason> {
        let (rules, side) = (self.rules, self.sight.side_of(soldier));
        let actor = &mut self.actors[soldier];
        let (pose, mut nodes) = (*actor.pose, actor.agenda.nodes);
        let Some(journey) = actor.agenda.journey_mut() else { return Err(Reason::NO_ROUTE) };
        let posture = rules.moving_posture(pose.posture, journey.gait);
        let pace = rules.pace(posture, journey.gait, *actor.stats);
        // An earlier move ended short of where this one was planned from.
        let relaid = if journey.from == pose.cell {
            Ok(())
        } else {
            let search = Search::new(rules, &self.sides[side].terrain, pace);
            journey.lay(&search, pose, &journey.waypoints(), &mut nodes)
        };
        let next = journey.route.front().copied();
        actor.agenda.nodes = nodes;
        relaid?;
        let Some(stride) = next else {
            self.close_order(soldier, Ok(()));
            return Ok(());
        };

        let step_time = pace.time(stride.facing);
        if posture != pose.posture {
            let (time, points) = (rules.timeline.posture_ms, rules.price(rules.points.posture));
            let turn = rules.turn_time(pose.facing, stride.facing);
            self.affords(soldier, time + turn + step_time, points + pace.points)?;
            self.actors[soldier].agenda.pay(points);
            *self.actors[soldier].activity =
                Activity::Busy { chore: Chore::Pose(posture), end: self.now + time };
        } else if self.turn_for(soldier, stride.facing, step_time, pace.points)? {
            let truth = self.map.terrain();
            if truth.step(pose.cell, stride.facing).is_none() {
                for cell in truth.in_the_way(pose.cell, stride.cell) {
                    self.find_obstacle(side, cell);
                }
                return Err(Reason::OBSTACLE);
            }
            let want = Want {
                cell: stride.cell,
                step_time,
                next_look: self.now,
                waited: Millis(0),
                held: None,
            };
            *self.actors[soldier].activity = Activity::Wanting(want);
        }
        Ok(())
    }

    fn start_shot(&mut self, soldier: usize, target: Target, mode: FireMode) -> Result<(), Reason> {
        let rules = self.rules;
        let (_, spec) = self.actors[soldier].kit.can_fire(rules, mode)?;
        let cell = self.aim_point(soldier, target)?;
        let pose = *self.actors[soldier].pose;
        let facing = rules.grid.facing_towards(pose.cell, cell, pose.facing);
        let points = rules.price(spec.points);
        // He pays for one turn. After it he follows his target for free.
        if self.begin(soldier) || self.turn_for(soldier, facing, spec.ms, points)? {
            self.face(soldier, facing);
            self.actors[soldier].agenda.pay(points);
            *self.actors[soldier].activity =
                Activity::Aiming { target, mode, lands: self.now + spec.ms };
            self.record_deed(soldier, Deed::AIMING);
        }
        Ok(())
    }

    /// A cell is judged by the terrain that his side knows, or a skipped shot would scout for free.
    fn aim_point(&self, soldier: usize, target: Target) -> Result<Cell, Reason> {
        let pose = *self.actors[soldier].pose;
        match target {
            Target::Soldier(id) => Ok(self.actors[self.shootable(soldier, id)?].pose.cell),
            Target::Cell(cell) => {
                let known = &self.sides[self.sight.side_of(soldier)].terrain;
                let standing_there = Pose { cell, posture: Posture::Stand, ..pose };
                self.rules.reaches(known, pose, standing_there).map(|()| cell)
            }
        }
    }

    fn start_watch(&mut self, soldier: usize) -> Result<(), Reason> {
        let (_, snap) = self.actors[soldier].kit.can_fire(self.rules, FireMode::Snap)?;
        let points = self.rules.price(snap.points);
        self.affords(soldier, self.rules.fire.reaction_ms, points)?;
        self.actors[soldier].agenda.pay(points);
        *self.actors[soldier].activity = Activity::Watching { quarry: None };
        self.record_deed(soldier, Deed::WATCHING);
        Ok(())
    }

    fn start_throw(&mut self, soldier: usize, item: ItemId, cell: Cell) -> Result<(), Reason> {
        let (rules, pose) = (self.rules, *self.actors[soldier].pose);
        self.actors[soldier].kit.grenade(rules, item)?;
        let known = &self.sides[self.sight.side_of(soldier)].terrain;
        if !rules.grid.within(pose.cell, cell, rules.fire.throw_range) {
            return Err(Reason::OUT_OF_RANGE);
        } else if known.ground(cell) == Ground::High
            || !known.is_clear(pose.cell, cell, Ground::High)
        {
            return Err(Reason::NO_LINE);
        }
        let (time, points) = (rules.timeline.throw_ms, rules.price(rules.points.throw));
        let facing = rules.grid.facing_towards(pose.cell, cell, pose.facing);
        if self.begin(soldier) || self.turn_for(soldier, facing, time, points)? {
            self.actors[soldier].agenda.pay(points);
            *self.actors[soldier].activity =
                Activity::Throwing { item, cell, lands: self.now + time };
        }
        Ok(())
    }

    fn medicate(&mut self, soldier: usize, item: ItemId) -> Result<(), Reason> {
        let rules = self.rules;
        let medicine = self.actors[soldier].kit.medicine(rules, item)?;
        let (time, points) = (rules.timeline.medicine_ms, rules.price(rules.points.medicine));
        self.affords(soldier, time, points)?;
        let actor = &mut self.actors[soldier];
        actor.agenda.pay(points);
        let health = actor.vitals.health.saturating_add(medicine.heals).min(rules.soldier.health);
        actor.vitals.health = health;
        let used = actor.kit.take(item);
        self.record(soldier, Happening::Healed { health });
        self.spend(soldier, used);
        self.begin(soldier);
        self.pause(soldier, time);
        Ok(())
    }
}
