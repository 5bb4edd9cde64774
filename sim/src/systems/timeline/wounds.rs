//! What a hit does: damage, stagger, pinning and death.

use wego_protocol::{
    Cell, Deed, Gait, Impact, PileId, Reason, Slot, SoldierId, Standing, Team, Zone,
};

use super::Timeline;
use crate::components::{Activity, Agenda, Work};
use crate::dice::Rolls;
use crate::{Container, Happening};

pub(super) struct Blow {
    pub(super) by: SoldierId,
    pub(super) from: Cell,
    pub(super) impact: Impact,
    pub(super) damage: u16,
    /// Percent of `damage`.
    pub(super) strength: u32,
}

impl Timeline<'_> {
    pub(super) fn strike(&mut self, victim: usize, blow: Blow, rolls: &mut Rolls) {
        let Blow { by, from, impact, .. } = blow;
        self.judge(by, victim, impact);
        self.stir(victim);
        let actor = &mut self.actors[victim];
        let zone =
            impact.is_hit().then(|| Zone::ALL[rolls.weighted(&self.rules.fire.zones.weights())]);
        let damage = zone.map_or(0, |zone| {
            let through = 100 - actor.kit.absorb(self.rules, zone);
            let exact = u64::from(blow.damage) * u64::from(blow.strength * through);
            u16::try_from((exact + 5000) / 10_000).unwrap_or(u16::MAX)
        });
        let health = actor.vitals.health.saturating_sub(damage);
        actor.vitals.health = health;
        self.record(victim, Happening::Struck { by, from, impact, zone, damage, health });
        if damage > 0 {
            self.stand_down(victim, Reason::HURT);
        }
    }

    /// Ends a long route and a standing watch. This round's part of them goes on.
    pub(super) fn stand_down(&mut self, soldier: usize, reason: Reason) {
        let actor = &mut self.actors[soldier];
        if std::mem::take(actor.standing) == Standing::default() {
            return;
        }
        for task in &mut actor.agenda.tasks {
            if let Work::Move(journey) = &mut task.work {
                journey.long = false;
            }
        }
        self.record(soldier, Happening::StoodDown { reason });
    }

    pub(super) fn stagger(&mut self, soldier: usize) {
        let actor = &mut self.actors[soldier];
        let in_step = matches!(actor.activity, Activity::Stepping(_));
        let running = actor.agenda.tasks.front().is_some_and(|task| {
            task.journey().is_some_and(|journey| {
                task.begun && journey.gait == Gait::Run && (in_step || !journey.route.is_empty())
            })
        });
        if running {
            actor.agenda.delay += self.rules.movement.stagger_ms;
            self.halt(soldier);
            self.record_deed(soldier, Deed::STAGGERED);
        }
    }

    pub(super) fn pin(&mut self, soldier: usize) {
        let actor = &mut self.actors[soldier];
        if matches!(actor.activity, Activity::Turning { .. }) && actor.agenda.journey().is_some() {
            *actor.activity = Activity::Idle;
        }
        self.halt(soldier);
        self.drop_moves(soldier, Reason::PINNED);
    }

    /// Stops him in the cell where he counts. Past halfway he still pays for the whole step.
    fn halt(&mut self, soldier: usize) {
        let actor = &mut self.actors[soldier];
        match *actor.activity {
            Activity::Wanting(_) => *actor.activity = Activity::Idle,
            Activity::Stepping(step) if !step.swapping && actor.pose.cell != step.to => {
                *actor.activity = Activity::Idle;
                self.release(step.to, soldier);
            }
            _ => {}
        }
    }

    pub(super) fn bury_the_dead(&mut self) {
        let mut corpses = Vec::new();
        self.each_astir(|this, soldier| {
            let vitals = &this.actors[soldier].vitals;
            if vitals.alive && vitals.health == 0 {
                corpses.push((soldier, this.bury(soldier)));
            }
        });
        for (soldier, id) in corpses {
            self.renew_claims();
            let pile = self.piles.partition_point(|pile| pile.id < id);
            for side in 0..self.sides.len() {
                if self.sight.is_seen_by(soldier, side) {
                    self.find_pile(side, pile);
                }
            }
            self.all().for_each(|other| self.look_for_pile(other, pile));
        }
    }

    pub(super) fn take_off_the_field(&mut self, soldier: usize, how: Happening) {
        self.stir(soldier);
        let actor = &mut self.actors[soldier];
        (actor.vitals.alive, *actor.standing) = (false, Standing::default());
        let (cell, Agenda { under_way, .. }) = (actor.pose.cell, std::mem::take(actor.agenda));
        if let Activity::Stepping(step) = std::mem::take(actor.activity) {
            self.release(step.to, soldier);
        }
        self.release(cell, soldier);
        self.sight.moved(soldier);
        if under_way {
            self.record(soldier, Happening::Finished);
        }
        self.record(soldier, how);
    }

    fn bury(&mut self, soldier: usize) -> PileId {
        let actor = &mut self.actors[soldier];
        let (id, cell) = (PileId(actor.who.id.0), actor.pose.cell);
        // A location's player keeps what is in his slots, and what is bound to him.
        let lives_on = self.locale.is_some() && actor.who.team != Team::NPCS;
        let dropped = actor
            .kit
            .items()
            .filter(|(slot, item)| !lives_on || *slot == Slot::Inventory && !item.bound);
        let carried: Vec<_> = dropped.map(|(_, item)| item.id).collect();
        let items = carried.into_iter().filter_map(|item| actor.kit.take(item)).collect();
        self.take_off_the_field(soldier, Happening::Died);
        let index = self.piles.partition_point(|pile| pile.id < id);
        self.piles.insert(index, Container { id, cell, corpse: true, open: true, items });
        id
    }
}
