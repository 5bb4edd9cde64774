//! A location is a battle that can also run in real time, and that soldiers enter and leave.

use std::collections::{BTreeSet, VecDeque};

use hecs::Entity;
use serde::{Deserialize, Serialize};
use wego_protocol::{Cell, Millis, Order, PileId, Posture, Reason, Refusal, Seat, SoldierId};

use crate::components::{Activity, Actor, Chore, Identity, Rank, Vitals, Work};
use crate::field::{Field, roll_call};
use crate::setup::MAX_SOLDIERS;
use crate::systems::intake::Draft;
use crate::systems::{culling, timeline};
use crate::{Battle, Fact, Happening, Round, Soldier};

/// What state a location is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Locale {
    pub travelling: bool,
    /// Until this time, NPCs leave players alone.
    pub truce: Millis,
}

impl Locale {
    pub const BATTLE: Self = Self { travelling: false, truce: Millis(0) };

    pub fn travelling(truce: Millis) -> Self {
        Self { travelling: true, truce }
    }
}

/// What the world outside does to a location.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Changes {
    /// Each gets the free cell nearest to his own. One who cannot be let in departs at once.
    pub arrivals: Vec<Soldier>,
    /// Those who log out. In battle they are not let go.
    pub leavers: Vec<SoldierId>,
    /// Those who cease to be RED.
    pub pardoned: Vec<SoldierId>,
    pub destroyed: Vec<PileId>,
}

impl Battle {
    /// Makes the changes, and tells each side what it sees of them. While travelling it also plays
    /// up to `until`, or to the millisecond that starts a battle. In battle, call it between rounds.
    pub fn pass(&mut self, until: Millis, changes: &Changes) -> Round {
        let field = &mut self.field;
        let travelling = field.locale.is_some_and(|locale| locale.travelling);
        let turned_away: Vec<Soldier> = changes
            .arrivals
            .iter()
            .filter(|arrival| field.admit(arrival).is_none())
            .cloned()
            .collect();
        field.piles.retain(|pile| !changes.destroyed.contains(&pile.id));
        let looks = culling::looks(field);

        field.clock = field.clock.filter(|_| travelling);
        for actor in roll_call(&mut field.world) {
            actor.vitals.leaving |= travelling && changes.leavers.contains(&actor.who.id);
            if changes.pardoned.contains(&actor.who.id) && std::mem::take(&mut actor.red.0) {
                let (ms, what) =
                    (field.clock.unwrap_or_default(), Happening::Marked { red: false });
                field.facts.push(Fact { ms, soldier: Some(actor.who.id), what });
            }
        }
        // At least a millisecond passes, so that everybody looks.
        timeline::advance(
            field,
            field.clock.map_or(Millis(0), |clock| until.max(clock + Millis(1))),
        );
        let dispatches = culling::run(field, looks);
        let mut passed = self.wrap_up(self.round, dispatches);
        passed.departed.extend(turned_away);
        passed
    }

    /// While travelling: gives a player's soldier new orders. He finishes his step, and calls off
    /// anything else. Of two who want the same thing at once, the one commanded first gets it.
    pub fn command(
        &mut self,
        seat: Seat,
        soldier: SoldierId,
        orders: &[Order],
        nodes: &mut u32,
    ) -> Result<(), Refusal> {
        let team = self.team(seat).ok_or(Reason::NOT_SEATED)?;
        let Field { rules, map, world, sides, locale, alarm, .. } = &mut self.field;
        if *alarm || !locale.is_some_and(|locale| locale.travelling) {
            return Err(Reason::IN_BATTLE.into());
        }
        let known = sides
            .iter()
            .find(|side| side.team == team)
            .ok_or(Reason::NOT_SEATED)?
            .known(rules, map);
        let refuse = |order, reason| Refusal { reason, soldier: Some(soldier), order };
        let mut draft = Draft::new(known, seat, soldier).map_err(|reason| refuse(None, reason))?;
        let actor = roll_call(world)
            .into_iter()
            .find(|actor| actor.who.id == soldier)
            .ok_or(Reason::NOT_YOURS)?;
        if let Activity::Stepping(step) = *actor.activity {
            draft.pose.cell = step.to;
        }
        for (index, order) in orders.iter().enumerate() {
            draft.push(known, order, nodes).map_err(|reason| refuse(Some(index as u8), reason))?;
        }
        // Medicine has already acted, so its time must be sat out.
        let only_waiting =
            actor.agenda.tasks.front().is_some_and(|task| matches!(task.work, Work::Chore(_)));
        match *actor.activity {
            Activity::Stepping(_) => {}
            Activity::Busy { chore: Chore::Wait(_), .. } if !only_waiting => {}
            _ => *actor.activity = Activity::Idle,
        }
        *actor.agenda = draft.agenda;
        self.commands += 1;
        for (_, rank) in world
            .query_mut::<(&Identity, &mut Rank)>()
            .into_iter()
            .filter(|(who, _)| who.id == soldier)
        {
            *rank = Rank(self.commands);
        }
        Ok(())
    }

    /// While travelling: whether something has started a battle.
    pub fn is_alarmed(&self) -> bool {
        self.field.alarm
    }

    /// While travelling: whether passing time would change anything. A watch alone would not.
    pub fn is_astir(&mut self) -> bool {
        let astir = |actor: &Actor<'_>| match actor.activity {
            Activity::Idle => actor.agenda.under_way,
            Activity::Watching { quarry: None } => false,
            _ => true,
        };
        roll_call(&mut self.field.world).iter().any(astir)
    }

    /// The last millisecond that has been played.
    pub fn clock(&self) -> Millis {
        self.field.clock.unwrap_or_default()
    }
}

impl Field {
    fn admit(&mut self, arrival: &Soldier) -> Option<()> {
        // Nobody is put on an exit, where he would shut it just by standing there.
        let mut taken: BTreeSet<Cell> =
            self.map.landmarks().exits.iter().map(|(cell, _)| *cell).collect();
        for actor in roll_call(&mut self.world) {
            (actor.who.id != arrival.id).then_some(())?;
            taken.insert(actor.pose.cell);
            if let Activity::Stepping(step) = *actor.activity {
                taken.insert(step.to);
            }
        }
        let has_room = (self.world.len() as usize) < MAX_SOLDIERS;
        (has_room
            && arrival.health > 0
            && self.locale.is_some()
            && self.piles.iter().all(|pile| pile.id.0 != arrival.id.0))
        .then_some(())?;
        let mut soldier = arrival.clone();
        soldier.pose.cell = self.free_cell_near(arrival.pose.cell, &taken)?;
        // He may come from a location, or a time, with other rules.
        if !self.rules.grid.facings().contains(&soldier.pose.facing) {
            soldier.pose.facing = Default::default();
        }
        if soldier.pose.posture == Posture::Prone && !self.rules.movement.prone {
            soldier.pose.posture = Posture::Stand;
        }
        soldier.health = soldier.health.min(self.rules.soldier.health);
        self.spawn(&soldier, false);
        Some(())
    }

    /// Nearest on foot, so that nobody lands on the far side of a wall.
    fn free_cell_near(&self, wanted: Cell, taken: &BTreeSet<Cell>) -> Option<Cell> {
        let terrain = self.map.terrain();
        let start = Some(wanted).filter(|cell| terrain.is_free(*cell)).or_else(|| {
            let cells = (0..terrain.height())
                .flat_map(|y| (0..terrain.width()).map(move |x| Cell::new(x, y)));
            cells
                .filter(|cell| terrain.is_free(*cell))
                .min_by_key(|cell| terrain.grid().span(wanted, *cell))
        })?;
        let (mut open, mut seen) = (VecDeque::from([start]), BTreeSet::from([start]));
        while let Some(cell) = open.pop_front() {
            if !taken.contains(&cell) {
                return Some(cell);
            }
            let mut around: Vec<Cell> = terrain
                .grid()
                .facings()
                .iter()
                .filter_map(|facing| terrain.step(cell, *facing))
                .collect();
            around.sort_by_key(|next| terrain.grid().span(start, *next));
            open.extend(around.into_iter().filter(|next| seen.insert(*next)));
        }
        None
    }

    /// Takes a location's dead and leavers out of it. An arena keeps its dead.
    pub(crate) fn see_off(&mut self) -> Vec<Soldier> {
        if self.locale.is_none() {
            return Vec::new();
        }
        let departed: Vec<Soldier> = roll_call(&mut self.world)
            .iter()
            .filter(|actor| !actor.vitals.alive)
            .map(|actor| actor.to_soldier())
            .collect();
        let all = self.world.query_mut::<(Entity, &Identity, &Vitals)>().into_iter();
        let (gone, staying): (Vec<_>, Vec<_>) = all
            .map(|(entity, who, vitals)| (entity, who.team, vitals.alive))
            .partition(|(.., alive)| !alive);
        let teams: BTreeSet<_> = staying.into_iter().map(|(_, team, _)| team).collect();
        self.sides.retain(|side| teams.contains(&side.team));
        gone.into_iter().for_each(|(entity, ..)| self.world.despawn(entity).unwrap_or_default());
        departed
    }
}
