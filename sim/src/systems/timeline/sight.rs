//! Who sees whom and what, kept up to date as soldiers move and turn.

use wego_protocol::{Cell, Pile, Pose, Posture, Presence, Reason, SoldierId};

use super::Timeline;
use crate::components::{Activity, Actor, Target, Work};
use crate::field::{Side, side_index};
use crate::{Fact, Happening};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    /// What he sees may differ.
    Turned,
    /// Who sees him may differ too.
    Moved,
}

pub(super) struct Sight {
    side_of: Vec<usize>,
    /// By target, then by observer.
    sees: Vec<bool>,
    /// By observer: how many he sees.
    sighted: Vec<u16>,
    /// By target: how many see him.
    seen_by: Vec<u16>,
    /// By side, then by target: how many of its soldiers see him.
    observers: Vec<u16>,
    /// Likewise: whether the side has been told that he is in sight.
    told: Vec<bool>,
    changes: Vec<Change>,
    /// Those with a change.
    changed: Vec<usize>,
    /// Targets and sides whose `told` may be out of date.
    doubtful: Vec<(usize, usize)>,
}

impl Sight {
    pub(super) fn new(actors: &[Actor<'_>], sides: &[Side]) -> Self {
        let count = actors.len();
        let mut sight = Self {
            side_of: actors
                .iter()
                .map(|actor| side_index(sides, actor.who.team).unwrap_or(0))
                .collect(),
            sees: vec![false; count * count],
            sighted: vec![0; count],
            seen_by: vec![0; count],
            observers: vec![0; sides.len() * count],
            told: vec![false; sides.len() * count],
            changes: vec![Change::Turned; count],
            changed: (0..count).collect(),
            doubtful: Vec::new(),
        };
        for (side, knows) in sides.iter().enumerate() {
            for (target, actor) in actors.iter().enumerate() {
                if knows.enemies_in_sight.contains(&actor.who.id) {
                    sight.told[side * count + target] = true;
                    sight.doubtful.push((target, side));
                }
            }
        }
        sight
    }

    pub(super) fn side_of(&self, soldier: usize) -> usize {
        self.side_of[soldier]
    }

    pub(super) fn turned(&mut self, soldier: usize) {
        self.changes[soldier] = self.changes[soldier].max(Change::Turned);
        self.changed.push(soldier);
    }

    pub(super) fn moved(&mut self, soldier: usize) {
        self.changes[soldier] = Change::Moved;
        self.changed.push(soldier);
    }

    /// Whether `target` is one of the observer's side, or in its sight.
    pub(super) fn side_sees(&self, observer: usize, target: usize) -> bool {
        self.is_seen_by(target, self.side_of[observer])
    }

    pub(super) fn is_seen_by(&self, target: usize, side: usize) -> bool {
        side == self.side_of[target] || self.told[side * self.side_of.len() + target]
    }

    fn set(&mut self, observer: usize, target: usize, sees: bool) {
        let (count, side) = (self.side_of.len(), self.side_of[observer]);
        if std::mem::replace(&mut self.sees[target * count + observer], sees) != sees {
            let step = if sees { 1 } else { -1 };
            let observers = &mut self.observers[side * count + target];
            for tally in [&mut self.sighted[observer], &mut self.seen_by[target], observers] {
                *tally = tally.wrapping_add_signed(step);
            }
            if self.observers[side * count + target] == u16::from(sees) {
                self.doubtful.push((target, side));
            }
        }
    }
}

impl Timeline<'_> {
    /// Brings sight up to date, and with it every shot that depends on it.
    ///
    /// Losses of sight are filed at `before`, ahead of the facts that caused them: a side is not
    /// told of the step that took a soldier out of its sight.
    pub(super) fn look(&mut self, mut before: usize) {
        while !self.sight.changed.is_empty() {
            let mut changed = std::mem::take(&mut self.sight.changed);
            changed.sort_unstable();
            for &soldier in &changed {
                let change = std::mem::replace(&mut self.sight.changes[soldier], Change::None);
                if change != Change::None {
                    self.look_around(soldier, change);
                    self.discover(soldier);
                }
            }
            self.report_sightings(before);
            self.keep_aim(&changed);
            before = self.facts.len();
        }
    }

    /// The target, if the shooter's side sees him and the shooter has a line to him.
    pub(super) fn shootable(&self, shooter: usize, id: SoldierId) -> Result<usize, Reason> {
        let seen = self.find(id).filter(|target| self.sight.side_sees(shooter, *target));
        let target = seen.ok_or(Reason::TARGET_UNSEEN)?;
        let line =
            self.map.terrain().has_line(*self.actors[shooter].pose, *self.actors[target].pose);
        line.then_some(target).ok_or(Reason::NO_LINE)
    }

    /// Whether he sees an enemy with his own eyes.
    pub(super) fn notices(&self, observer: usize, target: usize) -> bool {
        self.sight.sees[target * self.actors.len() + observer]
    }

    pub(super) fn observers_of(&self, target: usize) -> impl Iterator<Item = usize> {
        let (count, seen) = (self.actors.len(), self.sight.seen_by[target] > 0);
        (0..if seen { count } else { 0 }).filter(move |observer| self.notices(*observer, target))
    }

    pub(super) fn notices_anyone(&self, observer: usize) -> bool {
        self.sight.sighted[observer] > 0
    }

    /// Whether `target` is within the watcher's own cone and line.
    pub(super) fn covers(&self, watcher: usize, target: usize) -> bool {
        let (eye, cell) = (*self.actors[watcher].pose, self.actors[target].pose.cell);
        self.notices(watcher, target) && self.rules.cone.holds(self.rules.grid, eye, cell)
    }

    pub(super) fn sees(&self, observer: usize, seen: Pose) -> bool {
        let actor = &self.actors[observer];
        actor.vitals.alive && self.rules.sees(self.map.terrain(), *actor.pose, seen)
    }

    /// Whether he would see somebody in this posture on a cell.
    pub(super) fn sees_cell(&self, observer: usize, cell: Cell, posture: Posture) -> bool {
        self.sees(observer, Pose { cell, posture, ..Pose::default() })
    }

    pub(super) fn find_obstacle(&mut self, side: usize, cell: Cell) {
        let (side, ground) = (&mut self.sides[side], self.map.terrain().ground(cell));
        if side.terrain.ground(cell) != ground {
            side.terrain.set(cell, ground);
            let what = Happening::FoundObstacle { team: side.team, cell, ground };
            self.facts.push(Fact { ms: self.now, soldier: None, what });
        }
    }

    pub(super) fn find_pile(&mut self, side: usize, pile: usize) {
        let (side, pile) = (&mut self.sides[side], &self.piles[pile]);
        if let Err(index) = side.piles.binary_search_by_key(&pile.id, |known| known.id) {
            let (id, cell, corpse) = (pile.id, pile.cell, pile.corpse);
            side.piles.insert(index, Pile { id, cell, corpse, open: corpse });
            let what = Happening::FoundPile { team: side.team, pile: id, cell, corpse };
            self.facts.push(Fact { ms: self.now, soldier: None, what });
        }
    }

    pub(super) fn look_for_pile(&mut self, observer: usize, pile: usize) {
        let (side, lying) = (self.sight.side_of(observer), &self.piles[pile]);
        let known =
            self.sides[side].piles.binary_search_by_key(&lying.id, |known| known.id).is_ok();
        let posture = if lying.corpse { Posture::Prone } else { Posture::Stand };
        if !known && self.sees_cell(observer, lying.cell, posture) {
            self.find_pile(side, pile);
        }
    }

    fn look_around(&mut self, soldier: usize, change: Change) {
        let (pose, alive) = (*self.actors[soldier].pose, self.actors[soldier].vitals.alive);
        let reach = self.rules.sight.range as u16;
        for other in self.all() {
            if self.sight.side_of(other) == self.sight.side_of(soldier) {
                continue;
            }
            let his = *self.actors[other].pose;
            let is_near = pose.cell.x.abs_diff(his.cell.x) <= reach
                && pose.cell.y.abs_diff(his.cell.y) <= reach;
            let both_live = is_near && alive && self.actors[other].vitals.alive;
            let outward = both_live && self.rules.faces(pose, his.cell);
            let inward = both_live && change == Change::Moved && self.rules.faces(his, pose.cell);
            let line = (outward || inward) && self.map.terrain().has_line(pose, his);
            self.sight.set(soldier, other, outward && line);
            if change == Change::Moved {
                self.sight.set(other, soldier, inward && line);
            }
        }
    }

    fn discover(&mut self, soldier: usize) {
        let (map, side) = (self.map, self.sight.side_of(soldier));
        for cell in map.secrets_near(self.actors[soldier].pose.cell, self.rules.sight.range) {
            if self.sides[side].terrain.is_free(cell)
                && self.sees_cell(soldier, cell, Posture::Stand)
            {
                self.find_obstacle(side, cell);
            }
        }
        for pile in 0..self.piles.len() {
            self.look_for_pile(soldier, pile);
        }
    }

    fn report_sightings(&mut self, before: usize) {
        let mut doubtful = std::mem::take(&mut self.sight.doubtful);
        doubtful.sort_unstable();
        let mut losses = Vec::new();
        for (target, side) in doubtful {
            let entry = side * self.actors.len() + target;
            let seen = self.sight.observers[entry] > 0;
            if std::mem::replace(&mut self.sight.told[entry], seen) == seen {
                continue;
            }
            let (id, knows) = (self.actors[target].who.id, &mut self.sides[side]);
            let team = knows.team;
            if seen {
                knows.enemies_in_sight.push(id);
                let is_new =
                    knows.view.soldier(id).is_none_or(|his| his.presence != Presence::InSight);
                self.record(target, Happening::Sighted { team });
                for soldier in self.all() {
                    if is_new && self.sight.side_of(soldier) == side {
                        self.stand_down(soldier, Reason::ENEMY_SIGHTED);
                    }
                }
            } else {
                knows.enemies_in_sight.retain(|enemy| *enemy != id);
                if self.actors[target].vitals.alive {
                    losses.push(Fact {
                        ms: self.now,
                        soldier: Some(id),
                        what: Happening::Lost { team },
                    });
                }
            }
        }
        self.facts.splice(before..before, losses);
    }

    /// Shooters follow their targets, or call off the shot if they have lost them.
    fn keep_aim(&mut self, changed: &[usize]) {
        let is_changed = |soldier: usize| changed.binary_search(&soldier).is_ok();
        for soldier in self.all() {
            let actor = &self.actors[soldier];
            let (id, aiming) =
                match (*actor.activity, actor.agenda.tasks.front().map(|task| &task.work)) {
                    (Activity::Aiming { target: Target::Soldier(id), .. }, _) => (id, true),
                    (Activity::Turning { .. }, Some(Work::Shoot(Target::Soldier(id), _))) => {
                        (*id, false)
                    }
                    (Activity::Watching { quarry: Some((id, _)) }, _) => {
                        if self.find(id).is_none_or(|quarry| !self.covers(soldier, quarry)) {
                            *self.actors[soldier].activity = Activity::Watching { quarry: None };
                            self.stir(soldier);
                        }
                        continue;
                    }
                    _ => continue,
                };
            // The line between two who are as they were is as it was.
            let as_before =
                |target: usize| !is_changed(target) && self.sight.side_sees(soldier, target);
            if !self.is_astir(soldier)
                && !is_changed(soldier)
                && self.find(id).is_some_and(as_before)
            {
                continue;
            }
            match self.shootable(soldier, id) {
                Ok(target) if aiming => {
                    let (own, cell) = (*actor.pose, self.actors[target].pose.cell);
                    self.face(soldier, self.rules.grid.facing_towards(own.cell, cell, own.facing));
                }
                Ok(_) => {}
                Err(_) => self.close_order(soldier, Err(Reason::TARGET_LOST)),
            }
        }
    }
}
