//! Plays every agenda on one timeline of whole milliseconds.

mod chores;
mod detour;
mod fire;
mod law;
mod orders;
mod progress;
mod right_of_way;
mod schedule;
mod sight;
mod traffic;
mod wounds;

use wego_protocol::{Cell, Deed, Millis, Reason, Seat, SoldierId};

use crate::components::{Activity, Actor};
use crate::dice::Dice;
use crate::field::{Field, Side};
use crate::{Container, Fact, Happening, Locale, Map, Rules};

/// Plays up to and including `until`, jumping to each millisecond in which something is due.
pub(crate) fn advance(field: &mut Field, until: Millis) {
    let until = until.min(field.rules.timeline.round_ms);
    let mut played = field.clock;
    let mut timeline = Timeline::new(field);
    timeline.now = played.unwrap_or_default();
    while played < Some(until) && !*timeline.alarm {
        if played.is_some() {
            timeline.jump(until);
        }
        timeline.tick(timeline.now - played.unwrap_or_default());
        played = Some(timeline.now);
    }
    field.clock = played;
}

/// A field, borrowed, with the indexes that playing needs. A `usize` names a soldier by his place
/// in this round's order.
struct Timeline<'a> {
    rules: &'a Rules,
    map: &'a Map,
    dice: Option<Dice>,
    now: Millis,
    end: Millis,
    actors: Vec<Actor<'a>>,
    by_id: Vec<(SoldierId, usize)>,
    by_seat: Vec<(Seat, usize)>,
    sides: &'a mut [Side],
    piles: &'a mut Vec<Container>,
    facts: &'a mut Vec<Fact>,
    /// For each cell, 1 + the soldier who is in it or has claimed it, or 0.
    holders: Vec<u16>,
    sight: sight::Sight,
    schedule: schedule::Schedule,
    locale: Option<Locale>,
    alarm: &'a mut bool,
    /// Who has earned RED in this millisecond.
    offenders: Vec<usize>,
}

impl<'a> Timeline<'a> {
    fn new(field: &'a mut Field) -> Self {
        let Field { rules, map, world, sides, piles, dice, facts, locale, alarm, clock } = field;
        let mut actors: Vec<Actor<'a>> = world.query_mut::<Actor<'a>>().into_iter().collect();
        actors.retain(|actor| actor.vitals.alive);
        actors.sort_unstable_by_key(|actor| (*actor.rank, actor.who.id));
        let mut by_id: Vec<_> = actors.iter().map(|actor| actor.who.id).zip(0..).collect();
        by_id.sort_unstable();
        let mut by_seat: Vec<_> = actors.iter().map(|actor| actor.who.seat).zip(0..).collect();
        by_seat.sort_unstable();
        let mut timeline = Self {
            dice: *dice,
            locale: *locale,
            alarm,
            offenders: Vec::new(),
            now: Millis(0),
            end: rules.timeline.round_ms,
            holders: vec![0; map.terrain().cells().len()],
            schedule: schedule::Schedule::new(actors.len(), clock.is_some()),
            sight: sight::Sight::new(&actors, sides),
            rules,
            map,
            actors,
            by_id,
            by_seat,
            sides,
            piles,
            facts,
        };
        timeline.hold_cells();
        timeline
    }

    /// One millisecond, phase by phase.
    fn tick(&mut self, elapsed: Millis) {
        self.use_up_patience(elapsed);
        let before_moves = self.facts.len();
        self.end_actions();
        self.look(before_moves);
        self.land_shots();
        self.bury_the_dead();
        self.look(self.facts.len());
        self.mark_offenders();

        let before_starts = self.facts.len();
        loop {
            self.start_actions();
            self.start_swaps();
            self.look_at_next_cells();
            self.look(self.facts.len());
            if !self.astir().any(|soldier| self.is_undecided(soldier)) {
                break;
            }
        }
        self.let_leavers_go();
        self.look(self.facts.len());
        self.mark_offenders();
        self.spring_watches();
        // How often that loop ran, and in what order, depends on plans that others must not learn.
        let by_id = &self.by_id;
        self.facts[before_starts..].sort_by_key(|fact| fact.soldier.and_then(|id| find(by_id, id)));
    }

    fn is_undecided(&self, soldier: usize) -> bool {
        let actor = &self.actors[soldier];
        match *actor.activity {
            Activity::Idle => actor.agenda.under_way,
            Activity::Wanting(want) => want.next_look == self.now,
            _ => false,
        }
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.actors.len()
    }

    fn find(&self, id: SoldierId) -> Option<usize> {
        find(&self.by_id, id)
    }

    fn are_comrades(&self, a: usize, b: usize) -> bool {
        self.actors[a].who.team == self.actors[b].who.team
    }

    /// His player's soldiers, himself among them.
    fn squad_of(&self, soldier: usize) -> impl Iterator<Item = usize> {
        let seat = self.actors[soldier].who.seat;
        let from_his = &self.by_seat[self.by_seat.partition_point(|(other, _)| *other < seat)..];
        from_his.iter().take_while(move |(other, _)| *other == seat).map(|(_, member)| *member)
    }

    fn share_a_player(&self, a: usize, b: usize) -> bool {
        self.actors[a].who.seat == self.actors[b].who.seat
    }

    fn fits(&self, time: Millis) -> bool {
        self.now + time <= self.end
    }

    fn holder(&self, cell: Cell) -> Option<usize> {
        usize::from(self.holders[self.map.terrain().index(cell)]).checked_sub(1)
    }

    fn hold(&mut self, cell: Cell, soldier: usize) {
        self.holders[self.map.terrain().index(cell)] = soldier as u16 + 1;
    }

    fn release(&mut self, cell: Cell, soldier: usize) {
        if self.holder(cell) == Some(soldier) {
            self.holders[self.map.terrain().index(cell)] = 0;
        }
    }

    fn hold_cells(&mut self) {
        for soldier in self.all() {
            if !self.actors[soldier].who.phantom {
                self.hold(self.actors[soldier].pose.cell, soldier);
            }
        }
        self.renew_claims();
    }

    /// A swapper holds his next cell only once its occupant has left it, or has died.
    fn renew_claims(&mut self) {
        for soldier in self.all() {
            if let Activity::Stepping(step) = *self.actors[soldier].activity
                && self.holder(step.to).is_none()
            {
                self.hold(step.to, soldier);
            }
        }
    }

    fn record(&mut self, soldier: usize, what: Happening) {
        self.facts.push(Fact { ms: self.now, soldier: Some(self.actors[soldier].who.id), what });
    }

    fn record_deed(&mut self, soldier: usize, deed: Deed) {
        self.record(soldier, Happening::Did { deed });
    }

    /// Takes the current order off the agenda, as carried out or else with the reason why not.
    fn close_order(&mut self, soldier: usize, outcome: Result<(), Reason>) {
        self.stir(soldier);
        let actor = &mut self.actors[soldier];
        *actor.activity = Activity::Idle;
        let Some(task) = actor.agenda.tasks.pop_front() else { return };
        let order = task.order;
        let carries_on = task.journey().is_some_and(|journey| journey.long);
        match outcome {
            Ok(()) => self.record(soldier, Happening::Done { order }),
            Err(Reason::OUT_OF_TIME | Reason::OUT_OF_POINTS) if carries_on => {}
            Err(reason) => self.record(soldier, Happening::Skipped { order, reason }),
        }
    }

    fn drop_plan(&mut self, soldier: usize, reason: Reason) {
        while !self.actors[soldier].agenda.tasks.is_empty() {
            self.close_order(soldier, Err(reason));
        }
    }

    /// His other orders go on from where he is.
    fn drop_moves(&mut self, soldier: usize, reason: Reason) {
        let tasks = std::mem::take(&mut self.actors[soldier].agenda.tasks);
        for task in tasks {
            match task.journey() {
                None => self.actors[soldier].agenda.tasks.push_back(task),
                Some(journey) if task.begun && journey.route.is_empty() => {
                    self.record(soldier, Happening::Done { order: task.order });
                }
                Some(_) => self.record(soldier, Happening::Skipped { order: task.order, reason }),
            }
        }
    }
}

fn find(by_id: &[(SoldierId, usize)], id: SoldierId) -> Option<usize> {
    by_id.binary_search_by_key(&id, |entry| entry.0).ok().map(|index| by_id[index].1)
}
