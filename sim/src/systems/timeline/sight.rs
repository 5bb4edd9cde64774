//! Who sees whom, kept up to date as soldiers move and turn.

use wego_protocol::{Pose, Reason, SoldierId, Team};

use super::{Lineup, Tick};
use crate::sides::Sides;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    /// What he sees may differ.
    Turned,
    /// Who sees him may differ too.
    Moved,
}

pub(super) struct Sight {
    /// How many cells the keenest of them sees.
    reach: u16,
    side_of: Vec<usize>,
    /// By target, then by observer.
    sees: Vec<bool>,
    /// By observer: how many he sees.
    sighted: Vec<u16>,
    /// By target: how many see him.
    seen_by: Vec<u16>,
    /// By side, then by target: how many of its soldiers see him.
    observers: Vec<u16>,
    /// By side, then by target: whether the side has been told that he is in sight.
    told: Vec<bool>,
    changes: Vec<Change>,
    /// Those with a change.
    changed: Vec<usize>,
    /// Targets and sides whose `told` may be out of date.
    doubtful: Vec<(usize, usize)>,
}

/// Who saw whom when playing last stopped. It still holds between two who have not stirred since.
#[derive(Default)]
pub(crate) struct LastLook {
    /// In the order of that lineup. `None` for one who was gone, or had yet to look.
    soldiers: Vec<Option<(SoldierId, Team, Pose)>>,
    sees: Vec<bool>,
}

/// A side has gained or lost sight of an enemy.
pub(super) struct Sighting {
    pub(super) target: usize,
    pub(super) side: usize,
    pub(super) seen: bool,
}

impl Sight {
    /// Everybody has yet to look around, which costs nothing for those whom `last` still describes.
    pub(super) fn new(lineup: &Lineup<'_>, sides: &Sides, last: &LastLook) -> Self {
        let (actors, count) = (lineup.actors(), lineup.len());
        let mut sight = Self {
            reach: actors.iter().map(|actor| actor.abilities.sight as u16).max().unwrap_or(0),
            side_of: actors
                .iter()
                .map(|actor| sides.index_of(actor.who.team).unwrap_or(0))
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
        for (index, side) in sides.iter().enumerate() {
            for target in side.enemies_in_sight().iter().filter_map(|id| lineup.find(*id)) {
                sight.told[index * count + target] = true;
            }
        }
        if !last.soldiers.is_empty() {
            sight.go_on_from(last, lineup);
        }
        let entries = sight.told.iter().zip(&sight.observers).enumerate();
        let unsure = entries.filter(|(_, (told, observers))| **told != (**observers > 0));
        sight.doubtful = unsure.map(|(entry, _)| (entry % count, entry / count)).collect();
        sight
    }

    fn go_on_from(&mut self, last: &LastLook, lineup: &Lineup<'_>) {
        let unstirred = |(before, then): (usize, &Option<(SoldierId, Team, Pose)>)| {
            let (id, team, pose) = (*then)?;
            let now = lineup.find(id)?;
            ((lineup[now].who.team, *lineup[now].pose) == (team, pose)).then_some((before, now))
        };
        let places: Vec<_> = last.soldiers.iter().enumerate().filter_map(unstirred).collect();
        let count = lineup.len();
        self.changes.fill(Change::Moved);
        for &(target_before, target) in &places {
            self.changes[target] = Change::None;
            let saw_him = &last.sees[target_before * last.soldiers.len()..];
            for &(_, observer) in places.iter().filter(|(before, _)| saw_him[*before]) {
                self.sees[target * count + observer] = true;
                self.sighted[observer] += 1;
                self.seen_by[target] += 1;
                self.observers[self.side_of[observer] * count + target] += 1;
            }
        }
    }

    pub(super) fn into_last_look(self, lineup: &Lineup<'_>) -> LastLook {
        let soldiers = lineup.actors().iter().zip(&self.changes).map(|(actor, change)| {
            let has_looked = actor.vitals.alive && *change == Change::None;
            has_looked.then_some((actor.who.id, actor.who.team, *actor.pose))
        });
        LastLook { soldiers: soldiers.collect(), sees: self.sees }
    }

    pub(super) fn side_of(&self, soldier: usize) -> usize {
        self.side_of[soldier]
    }

    /// Whether `target` is one of the observer's side, or in its sight.
    pub(super) fn side_sees(&self, observer: usize, target: usize) -> bool {
        self.is_seen_by(target, self.side_of[observer])
    }

    pub(super) fn is_seen_by(&self, target: usize, side: usize) -> bool {
        side == self.side_of[target] || self.told[side * self.side_of.len() + target]
    }

    /// Whether he sees any enemy with his own eyes.
    pub(super) fn notices_anyone(&self, observer: usize) -> bool {
        self.sighted[observer] > 0
    }

    /// The enemies who see him with their own eyes.
    pub(super) fn observers_of(&self, target: usize) -> impl Iterator<Item = usize> {
        let count = if self.seen_by[target] > 0 { self.side_of.len() } else { 0 };
        (0..count).filter(move |observer| self.notices(*observer, target))
    }

    /// Whether `target` is an enemy within the watcher's own cone, line and reach.
    pub(super) fn covers(
        &self,
        tick: &Tick<'_>,
        lineup: &Lineup<'_>,
        watcher: usize,
        target: usize,
    ) -> bool {
        self.notices(watcher, target)
            && tick.rules.in_cone(*lineup[watcher].pose, lineup[target].pose.cell)
            && is_in_reach(tick, lineup, watcher, target)
    }

    /// Of the enemies whom he sees with his own eyes and can reach, the nearest who passes a test.
    pub(super) fn nearest(
        &self,
        tick: &Tick<'_>,
        lineup: &Lineup<'_>,
        observer: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        self.notices_anyone(observer).then_some(())?;
        let seen = lineup.all().filter(|other| {
            self.notices(observer, *other)
                && is_in_reach(tick, lineup, observer, *other)
                && wanted(*other)
        });
        // Ties go by id, and not by the shuffle, so that a forecast picks the same.
        seen.min_by_key(|other| {
            (
                tick.rules.grid.span(lineup[observer].pose.cell, lineup[*other].pose.cell),
                lineup[*other].who.id,
            )
        })
    }

    /// The target, if the shooter's side sees him and the shooter has a line to him and reaches him.
    pub(super) fn shootable(
        &self,
        tick: &Tick<'_>,
        lineup: &Lineup<'_>,
        shooter: usize,
        id: SoldierId,
    ) -> Result<usize, Reason> {
        let seen = lineup.find(id).filter(|target| self.side_sees(shooter, *target));
        let target = seen.ok_or(Reason::TARGET_UNSEEN)?;
        let line = tick.terrain.has_line(*lineup[shooter].pose, *lineup[target].pose);
        line.then_some(()).ok_or(Reason::NO_LINE)?;
        is_in_reach(tick, lineup, shooter, target).then_some(target).ok_or(Reason::OUT_OF_RANGE)
    }

    pub(super) fn turned(&mut self, soldier: usize) {
        self.changes[soldier] = self.changes[soldier].max(Change::Turned);
        self.changed.push(soldier);
    }

    /// He changed his cell or posture, or left the field.
    pub(super) fn moved(&mut self, soldier: usize) {
        self.changes[soldier] = Change::Moved;
        self.changed.push(soldier);
    }

    /// Says whether anybody must [look around](Self::look_around) again. If so, `changed` then
    /// lists them, in order.
    #[inline]
    pub(super) fn take_changed(&mut self, changed: &mut Vec<usize>) -> bool {
        if self.changed.is_empty() {
            return false;
        }
        changed.clear();
        changed.append(&mut self.changed);
        changed.sort_unstable();
        changed.dedup();
        true
    }

    /// Works out whom he sees, and if he has moved, who sees him.
    pub(super) fn look_around(&mut self, tick: &Tick<'_>, lineup: &Lineup<'_>, soldier: usize) {
        let moved = match std::mem::replace(&mut self.changes[soldier], Change::None) {
            Change::None => return,
            change => change == Change::Moved,
        };
        let (pose, alive) = (*lineup[soldier].pose, lineup[soldier].vitals.alive);
        let (rules, side) = (tick.rules, self.side_of[soldier]);
        let (reach, range) = (self.reach, lineup[soldier].abilities.sight);
        // Then those who are far from him need no second thought.
        let was_alone = self.sighted[soldier] == 0 && self.seen_by[soldier] == 0;
        for (other, actor) in lineup.actors().iter().enumerate() {
            let his = *actor.pose;
            let is_near =
                pose.cell.x.abs_diff(his.cell.x).max(pose.cell.y.abs_diff(his.cell.y)) <= reach;
            if was_alone && !is_near || self.side_of[other] == side {
                continue;
            }
            let both_live = is_near && alive && actor.vitals.alive;
            let outward = both_live && rules.faces(range, pose, his.cell);
            let inward = both_live && moved && rules.faces(actor.abilities.sight, his, pose.cell);
            let line = (outward || inward) && tick.terrain.has_sight(pose, his);
            self.set(soldier, other, outward && line);
            if moved {
                self.set(other, soldier, inward && line);
            }
        }
    }

    /// What sides have yet to be told, by target. From here on they count as told.
    pub(super) fn take_sightings(&mut self) -> Vec<Sighting> {
        let mut sightings = Vec::new();
        self.doubtful.sort_unstable();
        for &(target, side) in &self.doubtful {
            let entry = side * self.side_of.len() + target;
            let seen = self.observers[entry] > 0;
            if std::mem::replace(&mut self.told[entry], seen) != seen {
                sightings.push(Sighting { target, side, seen });
            }
        }
        self.doubtful.clear();
        sightings
    }

    fn notices(&self, observer: usize, target: usize) -> bool {
        self.sees[target * self.side_of.len() + observer]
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

fn is_in_reach(tick: &Tick<'_>, lineup: &Lineup<'_>, shooter: usize, target: usize) -> bool {
    let (from, to) = (lineup[shooter].pose.cell, lineup[target].pose.cell);
    let weapon = lineup[shooter].kit.in_hand().and_then(|item| tick.rules.weapon(item.kind));
    weapon.is_none_or(|weapon| weapon.reaches(tick.rules.grid, from, to))
}
