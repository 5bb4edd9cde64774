//! Shots and grenades, as they land.

use wego_protocol::{Cell, FireMode, Ground, Impact, ItemId, Posture, Reason};

use super::Timeline;
use super::wounds::Blow;
use crate::components::{Activity, Target};
use crate::dice::Purpose;
use crate::{Fact, Happening};

impl Timeline<'_> {
    pub(super) fn land_shots(&mut self) {
        self.each_astir(|this, soldier| {
            let outcome = match *this.actors[soldier].activity {
                Activity::Aiming { target, mode, lands } if lands == this.now => {
                    this.shoot(soldier, target, mode, false)
                }
                Activity::Watching { quarry: Some((id, lands)) } if lands == this.now => {
                    this.shoot(soldier, Target::Soldier(id), FireMode::Snap, true)
                }
                Activity::Throwing { item, cell, lands } if lands == this.now => {
                    this.explode(soldier, item, cell)
                }
                _ => return,
            };
            this.close_order(soldier, outcome);
        });
    }

    /// Each free watcher picks the first enemy who is in mid-step before him.
    pub(super) fn spring_watches(&mut self) {
        let reaction = self.rules.fire.reaction_ms;
        let is_stepping = |this: &Self, soldier: usize| {
            matches!(this.actors[soldier].activity, Activity::Stepping(_))
        };
        // A watcher who was free before has already passed over all the others.
        let steppers: Vec<usize> =
            self.astir().filter(|soldier| is_stepping(self, *soldier)).collect();
        let is_free = |soldier: &usize| {
            matches!(self.actors[*soldier].activity, Activity::Watching { quarry: None })
        };
        let onlookers = steppers.iter().flat_map(|stepper| self.observers_of(*stepper));
        for watcher in self.astir().chain(onlookers).filter(is_free).collect::<Vec<_>>() {
            if matches!(self.actors[watcher].activity, Activity::Watching { quarry: None })
                && self.fits(reaction)
            {
                let draws_fire =
                    |other: &usize| is_stepping(self, *other) && self.covers(watcher, *other);
                let quarry = match self.is_astir(watcher) {
                    true => self.all().find(draws_fire),
                    false => steppers.iter().copied().find(draws_fire),
                };
                if let Some(quarry) =
                    quarry.map(|other| (self.actors[other].who.id, self.now + reaction))
                {
                    *self.actors[watcher].activity = Activity::Watching { quarry: Some(quarry) };
                    self.stir(watcher);
                }
            }
        }
    }

    fn shoot(
        &mut self,
        shooter: usize,
        target: Target,
        mode: FireMode,
        overwatch: bool,
    ) -> Result<(), Reason> {
        let rules = self.rules;
        let (cell, target, victim) = match target {
            Target::Soldier(id) => {
                let victim = self.find(id).ok_or(Reason::TARGET_LOST)?;
                (self.actors[victim].pose.cell, Some(id), Some(victim))
            }
            Target::Cell(cell) => (cell, None, self.exposed_at(shooter, cell)),
        };
        let actor = &mut self.actors[shooter];
        let (id, own) = (actor.who.id, *actor.pose);
        let (weapon, spec) = actor.kit.can_fire(rules, mode)?;
        let kind = actor.kit.in_hand().ok_or(Reason::NO_WEAPON)?.kind;
        actor.kit.fire(spec);
        self.record(shooter, Happening::Shot { weapon: kind, mode, overwatch, cell, target });

        let (Some(dice), Some(victim)) = (self.dice, victim) else { return Ok(()) };
        let (his, stats) = (*self.actors[victim].pose, *self.actors[victim].stats);
        let share = if his.cell == cell { 100 } else { rules.fire.stray };
        let chance = rules.hit_chance(self.map.terrain(), (weapon, spec), own, his) * share / 100;
        let mut hit = false;
        for cartridge in 0..spec.cartridges {
            let mut rolls = dice.rolls(Purpose::Shot, id, self.now, cartridge.into());
            let impact = if !rolls.passes(chance) {
                Impact::Miss
            } else if rolls.passes(rules.dodge_chance(stats, his.posture)) {
                Impact::Dodge
            } else if rolls.passes(spec.critical * 100) {
                Impact::Critical
            } else {
                Impact::Hit
            };
            let strength =
                if impact == Impact::Critical { rules.fire.critical_damage } else { 100 };
            let blow = Blow { by: id, from: own.cell, impact, damage: weapon.damage, strength };
            self.strike(victim, blow, &mut rolls);
            hit |= impact.is_hit();
        }
        if hit && overwatch {
            self.pin(victim);
        } else if hit && mode == FireMode::Aimed {
            self.stagger(victim);
        }
        Ok(())
    }

    /// Whom a shot at a cell is rolled against: its occupant, or else a neighbour.
    fn exposed_at(&self, shooter: usize, cell: Cell) -> Option<usize> {
        let own = *self.actors[shooter].pose;
        let living =
            || self.all().filter(|other| *other != shooter && self.actors[*other].vitals.alive);
        let steps = |other: &usize| self.rules.grid.steps(self.actors[*other].pose.cell, cell);
        let in_line = |other: &usize| self.map.terrain().has_line(own, *self.actors[*other].pose);
        match living().find(|other| steps(other) == 0) {
            Some(occupant) => Some(occupant).filter(in_line),
            None => living().filter(|other| steps(other) == 1).find(in_line),
        }
    }

    fn explode(&mut self, thrower: usize, item: ItemId, aim: Cell) -> Result<(), Reason> {
        let (rules, truth) = (self.rules, self.map.terrain());
        let actor = &mut self.actors[thrower];
        let grenade = actor.kit.grenade(rules, item)?;
        let thrown = actor.kit.take(item).ok_or(Reason::ITEM_GONE)?;
        let (id, item, cell) = (actor.who.id, thrown.kind, truth.landing(actor.pose.cell, aim));
        self.record(thrower, Happening::Threw { item });
        self.spend(thrower, [thrown]);

        let seeing = self.all().filter(|other| self.sees_cell(*other, cell, Posture::Stand));
        let mut witnesses: Vec<_> = seeing.map(|other| self.actors[other].who.team).collect();
        witnesses.sort_unstable();
        witnesses.dedup();
        self.facts.push(Fact {
            ms: self.now,
            soldier: None,
            what: Happening::Blast { item, cell, witnesses },
        });

        let Some(dice) = self.dice else { return Ok(()) };
        for victim in self.all() {
            let actor = &self.actors[victim];
            let at = actor.pose.cell;
            if actor.vitals.alive
                && rules.grid.within(cell, at, grenade.radius)
                && truth.is_clear(cell, at, Ground::High)
            {
                let strength =
                    100_u32.saturating_sub(grenade.falloff * rules.grid.distance(cell, at) / 100);
                let blow = Blow {
                    by: id,
                    from: cell,
                    impact: Impact::Hit,
                    damage: grenade.damage,
                    strength,
                };
                let mut rolls = dice.rolls(Purpose::Blast, id, self.now, actor.who.id.0);
                self.strike(victim, blow, &mut rolls);
            }
        }
        Ok(())
    }
}
