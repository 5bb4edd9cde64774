//! What an order can see and do on the timeline.

use wego_protocol::{
    Cell, Deed, Facing, FireMode, Item, ItemId, Landmarks, Millis, Pile, PileId, Pose, Posture,
    Reason, SoldierId,
};

use super::{Lineup, Sight, Tick};
use crate::geometry::Search;
use crate::ids::{ground_cell, ground_pile_id};
use crate::log::Log;
use crate::objects::Objects;
use crate::orders::{AnyOrder, Cost};
use crate::rules::Pace;
use crate::scenery::Scenery;
use crate::sides::Side;
use crate::soldiers::{Activity, Actor, Kit, Route};
use crate::{Happening, Rules, Terrain};

/// The soldier who carries out an order. Through him an order can change only himself, a comrade's
/// health, objects, doors, and what his side knows. Sight is kept in step for it.
pub(crate) struct Performer<'t, 'a> {
    soldier: usize,
    tick: &'t Tick<'a>,
    lineup: &'t mut Lineup<'a>,
    sight: &'t mut Sight,
    side: &'t mut Side,
    objects: &'t mut Objects,
    scenery: &'t mut Scenery,
    log: &'t mut Log,
}

impl<'t, 'a> Performer<'t, 'a> {
    pub(super) fn new(
        soldier: usize,
        tick: &'t Tick<'a>,
        lineup: &'t mut Lineup<'a>,
        sight: &'t mut Sight,
        sides: &'t mut [Side],
        (objects, scenery): (&'t mut Objects, &'t mut Scenery),
        log: &'t mut Log,
    ) -> Self {
        let side = &mut sides[sight.side_of(soldier)];
        Self { soldier, tick, lineup, sight, side, objects, scenery, log }
    }

    // What he is, and what is around him.

    pub(crate) fn rules(&self) -> &'a Rules {
        self.tick.rules
    }

    pub(crate) fn landmarks(&self) -> &'a Landmarks {
        self.tick.map.landmarks()
    }

    pub(crate) fn now(&self) -> Millis {
        self.tick.now
    }

    pub(crate) fn actor(&self) -> &Actor<'a> {
        &self.lineup[self.soldier]
    }

    pub(crate) fn pose(&self) -> Pose {
        *self.actor().pose
    }

    pub(crate) fn kit(&self) -> &Kit<'a> {
        &self.actor().kit
    }

    pub(crate) fn objects(&self) -> &Objects {
        self.objects
    }

    /// The terrain as his side knows it.
    pub(crate) fn known_terrain(&self) -> &Terrain {
        self.side.terrain()
    }

    /// The cell of an enemy whom his side sees, and to whom he has a line.
    pub(crate) fn line_of_fire_to(&self, id: SoldierId) -> Result<Cell, Reason> {
        let target = self.sight.shootable(self.tick, self.lineup, self.soldier, id)?;
        Ok(self.lineup[target].pose.cell)
    }

    /// Of the enemies whom he sees with his own eyes, the nearest, if his weapon reaches him.
    pub(crate) fn nearest_enemy_in_reach(&self) -> Option<(SoldierId, Cell)> {
        let enemy =
            &self.lineup[self.sight.nearest(self.tick, self.lineup, self.soldier, |_| true)?];
        Some((enemy.who.id, enemy.pose.cell))
    }

    pub(crate) fn comrade_in_reach(&self, id: SoldierId) -> Result<&Actor<'a>, Reason> {
        let is_comrade = |other: &usize| {
            self.lineup.are_comrades(self.soldier, *other) && self.lineup[*other].vitals.alive
        };
        let comrade =
            &self.lineup[self.lineup.find(id).filter(is_comrade).ok_or(Reason::NO_COMRADE)?];
        self.touches(comrade.pose.cell).map(|()| comrade)
    }

    /// Healing in this millisecond is left aside, so that it does not matter who starts first.
    pub(crate) fn is_hurt(&self, patient: &Actor<'_>) -> bool {
        let mut just_now =
            self.log.facts().iter().rev().take_while(|fact| fact.ms == self.tick.now);
        patient.vitals.health < patient.abilities.health
            || just_now.any(|fact| {
                fact.soldier == Some(patient.who.id)
                    && matches!(fact.what, Happening::Healed { .. })
            })
    }

    /// It fails from afar whatever is there, so that trying a door scouts nothing.
    pub(crate) fn is_door_open(&self, cell: Cell) -> Result<bool, Reason> {
        self.touches(cell)?;
        self.tick
            .terrain
            .is_door(cell)
            .then(|| self.tick.terrain.is_free(cell))
            .ok_or(Reason::NO_DOOR)
    }

    pub(crate) fn faces_a_closed_door(&self, facing: Facing) -> bool {
        let truth = &self.tick.terrain;
        truth.has_doors()
            && truth.passage(self.pose().cell, facing).is_some_and(|cell| !truth.is_free(cell))
    }

    /// It goes by the time, and not by who has been moved yet in this millisecond.
    pub(crate) fn is_doorway_taken(&self, cell: Cell) -> bool {
        let holds = |actor: &Actor<'_>| match *actor.activity {
            Activity::Stepping(step) => {
                step.to == cell || step.from == cell && step.halfway() > self.now()
            }
            _ => actor.pose.cell == cell,
        };
        self.lineup
            .actors()
            .iter()
            .any(|actor| actor.vitals.alive && !actor.who.phantom && holds(actor))
    }

    fn touches(&self, cell: Cell) -> Result<(), Reason> {
        self.tick.terrain.touch(self.pose().cell, cell).then_some(()).ok_or(Reason::OUT_OF_RANGE)
    }

    pub(crate) fn pile_in_reach(&self, id: PileId) -> Result<Pile, Reason> {
        let pile = self.objects.pile(id);
        // Anybody can name the ground of a cell, so from afar he must not learn whether it is bare.
        let cell = pile.map(|pile| pile.cell).or(ground_cell(id)).ok_or(Reason::ITEM_GONE)?;
        self.touches(cell)?;
        pile.ok_or(Reason::ITEM_GONE)
    }

    // His way through the order.

    /// Whether there is time and there are points for an action.
    pub(crate) fn affords(&self, cost: Cost) -> Result<(), Reason> {
        if !self.actor().agenda.affords(cost.points) {
            Err(Reason::OUT_OF_POINTS)
        } else if !self.tick.fits(cost.time) {
            Err(Reason::OUT_OF_TIME)
        } else {
            Ok(())
        }
    }

    pub(crate) fn pay(&mut self, cost: Cost) {
        self.lineup[self.soldier].agenda.pay(cost.points);
    }

    /// Marks the order as begun, and says whether it was already.
    pub(crate) fn begin(&mut self) -> bool {
        self.lineup[self.soldier].agenda.begin()
    }

    /// Has him do something before his move goes on, and pays for it from that move.
    pub(crate) fn interject(&mut self, order: AnyOrder, cost: Cost) {
        self.lineup[self.soldier].agenda.interject(order, cost.points);
    }

    pub(crate) fn engage(&mut self, mode: FireMode) {
        self.lineup[self.soldier].agenda.engage(mode);
    }

    pub(crate) fn set_activity(&mut self, activity: Activity) {
        *self.lineup[self.soldier].activity = activity;
    }

    /// Turns him towards an action, if both are affordable. Says whether he faces it now; if not,
    /// the order starts again when he does.
    pub(crate) fn turn_for(&mut self, to: Facing, action: Cost) -> Result<bool, Reason> {
        let turn = self.rules().turn_time(self.pose().facing, to);
        self.affords(Cost { time: turn + action.time, ..action })?;
        self.begin();
        if turn == Millis(0) {
            self.face(to);
        } else {
            let next = self.now() + self.rules().timeline.turn_ms;
            self.set_activity(Activity::Turning { to, next });
        }
        Ok(turn == Millis(0))
    }

    /// His route. It is laid anew if an earlier move ended short of where it was planned from.
    pub(crate) fn route_from_here(&mut self, pace: Pace) -> Result<&Route, Reason> {
        let actor = &mut self.lineup[self.soldier];
        let (route, nodes) = actor.agenda.route_mut().ok_or(Reason::NO_ROUTE)?;
        if route.start() != actor.pose.cell {
            let search = Search::new(self.tick.rules, self.side.terrain(), pace);
            route.lay(&search, *actor.pose, &route.waypoints(), nodes)?;
        }
        Ok(route)
    }

    /// Fails if an obstacle forbids the step to `cell`. His side then knows of it.
    pub(crate) fn check_for_obstacles(&mut self, facing: Facing, cell: Cell) -> Result<(), Reason> {
        let (truth, here) = (&self.tick.terrain, self.pose().cell);
        if truth.step(here, facing).is_some() {
            return Ok(());
        }
        for obstacle in truth.in_the_way(here, cell) {
            match self.scenery.fixtures().iter().find(|fixture| fixture.cell == obstacle) {
                Some(fixture) => self.side.see_fixture(*fixture, self.log),
                None => self.side.find_obstacle(obstacle, truth.ground(obstacle), self.log),
            }
        }
        Err(Reason::OBSTACLE)
    }

    pub(crate) fn close_order(&mut self, outcome: Result<(), Reason>) {
        self.lineup[self.soldier].close_order(outcome, self.log);
    }

    pub(super) fn drop_plan(&mut self, reason: Reason) {
        self.lineup[self.soldier].drop_plan(reason, self.log);
    }

    pub(super) fn finish_plan(&mut self) {
        self.lineup[self.soldier].agenda.mark_finished();
        self.record(Happening::Finished);
    }

    /// As much of a stagger as fits in the round.
    pub(super) fn take_delay(&mut self) -> Millis {
        self.lineup[self.soldier].agenda.take_delay().min(self.tick.end - self.tick.now)
    }

    // Effects.

    pub(crate) fn kit_mut(&mut self) -> &mut Kit<'a> {
        &mut self.lineup[self.soldier].kit
    }

    pub(crate) fn take_from(&mut self, pile: PileId, item: ItemId) -> Option<Item> {
        let taken = self.objects.take_item(pile, item);
        if !self.objects.contains(pile) {
            self.side.forget_pile(pile);
        }
        taken
    }

    /// Lays an item, which he no longer holds, on his cell.
    pub(crate) fn lay_down(&mut self, item: Item) {
        let cell = self.pose().cell;
        let pile = ground_pile_id(cell);
        self.record(Happening::Dropped { id: item.id, item: item.kind, pile, cell });
        if self.objects.lay_down(cell, item) {
            // Piles are found by looking around, which those who stand still would not do again.
            self.lineup.all().for_each(|soldier| self.sight.turned(soldier));
        }
    }

    pub(crate) fn face(&mut self, facing: Facing) {
        if self.lineup[self.soldier].face(facing, self.log) {
            self.sight.turned(self.soldier);
        }
    }

    pub(crate) fn set_posture(&mut self, posture: Posture) {
        self.lineup[self.soldier].pose.posture = posture;
        self.sight.moved(self.soldier);
        self.record(Happening::Posed { posture });
    }

    /// Restores health, up to full.
    pub(crate) fn heal(&mut self, amount: u16) {
        self.heal_comrade(self.actor().who.id, amount);
    }

    pub(crate) fn heal_comrade(&mut self, id: SoldierId, amount: u16) {
        let Some(patient) = self.lineup.find(id) else { return };
        let patient = &mut self.lineup[patient];
        let health = patient.vitals.health.saturating_add(amount).min(patient.abilities.health);
        patient.vitals.health = health;
        patient.record(Happening::Healed { health }, self.log);
    }

    pub(crate) fn swing_door(&mut self, cell: Cell, open: bool) {
        self.scenery.swing(cell, open);
    }

    /// He leaves the location as soon as he may.
    pub(crate) fn leave(&mut self) {
        self.lineup[self.soldier].vitals.leaving = true;
    }

    pub(crate) fn open_pile(&mut self, id: PileId) {
        self.objects.open(id);
        self.side.note_opened(id);
    }

    /// Records that items, which he no longer holds, are used up.
    pub(crate) fn spend(&mut self, items: impl IntoIterator<Item = Item>) {
        for item in items {
            self.lineup[self.soldier].spend(item, self.log);
        }
    }

    pub(crate) fn record(&mut self, what: Happening) {
        self.lineup[self.soldier].record(what, self.log);
    }

    pub(crate) fn record_deed(&mut self, deed: Deed) {
        self.lineup[self.soldier].record_deed(deed, self.log);
    }

    pub(crate) fn note_durable_order(&mut self) {
        self.log.note_durable_order();
    }
}
