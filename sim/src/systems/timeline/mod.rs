//! Plays every agenda on one timeline of whole milliseconds.
//!
//! The state is in parts that keep it to themselves: [`Lineup`], [`Occupancy`], [`Sight`],
//! [`Schedule`] and [`RedMarks`]. The other files are plain functions that are handed the parts
//! they use. A `usize` names a soldier by his place in the lineup.

mod actions;
mod aim;
mod blasts;
mod closing;
mod deploying;
mod detour;
mod fire;
mod lineup;
mod making_way;
mod occupancy;
mod performer;
mod red;
mod removal;
mod reshaping;
mod right_of_way;
mod schedule;
mod sight;
mod spotting;
mod tick;
mod traffic;
mod wounds;

pub(crate) use closing::close_round;
pub use deploying::Deployment;
pub(crate) use performer::Performer;
pub(crate) use sight::LastLook;

use wego_protocol::Millis;

use self::lineup::Lineup;
use self::occupancy::Occupancy;
use self::red::RedMarks;
use self::schedule::Schedule;
use self::sight::Sight;
use self::tick::Tick;
use crate::dice::Dice;
use crate::field::Field;
use crate::log::{Bookmark, Log};
use crate::objects::Objects;
use crate::scenery::Scenery;
use crate::sides::Side;

/// Plays up to and including `until`, jumping to each millisecond in which something is due.
///
/// A forecast has no dice, so its shots hurt nobody.
pub(crate) fn advance(field: &mut Field, dice: Option<Dice>, until: Millis) {
    if !field.deployment.is_empty() {
        deploying::run(field);
    }
    let Field { setting, soldiers, objects, scenery, sides, clock, log, last_look, .. } = field;
    let tick = Tick::new(setting, scenery.terrain(), dice, clock.played().unwrap_or_default());
    let (until, lineup) = (until.min(tick.end), Lineup::new(soldiers));
    let mut timeline = Timeline {
        cells: Occupancy::new(setting.map.terrain(), &lineup),
        sight: Sight::new(&lineup, sides, last_look),
        lookers: Vec::new(),
        schedule: Schedule::new(lineup.len(), clock.played().is_some()),
        red: RedMarks::default(),
        tick,
        lineup,
        sides,
        objects,
        scenery,
        log,
    };
    while clock.played() < Some(until) && !clock.is_alarmed() {
        let Timeline { tick, schedule, lineup, scenery, log, .. } = &mut timeline;
        if clock.played().is_some() {
            let latest =
                scenery.next_due().map_or(until, |due| due.clamp(tick.now + Millis(1), until));
            tick.move_to(schedule.jump(tick, lineup, latest));
        }
        let now = tick.now;
        log.set_time(now);
        timeline.play_millisecond(now - clock.played().unwrap_or_default());
        clock.note_played(now, timeline.red.starts_a_battle());
    }
    // Travel is played in many short stretches, in each of which most soldiers do not stir.
    if setting.is_travelling() {
        *last_look = timeline.sight.into_last_look(&timeline.lineup);
    }
}

/// Holds the parts, and hands each phase those that it uses. It is itself handed to nobody.
struct Timeline<'a> {
    tick: Tick<'a>,
    lineup: Lineup<'a>,
    cells: Occupancy<'a>,
    sight: Sight,
    /// A list that `update_sight` fills anew each time, kept so that it need not allocate.
    lookers: Vec<usize>,
    schedule: Schedule,
    red: RedMarks,
    sides: &'a mut [Side],
    objects: &'a mut Objects,
    scenery: &'a mut Scenery,
    log: &'a mut Log,
}

impl Timeline<'_> {
    /// The phases of a millisecond, in order. `elapsed` is the time since the last one played.
    fn play_millisecond(&mut self, elapsed: Millis) {
        self.use_up_patience(elapsed);
        let before_moves = self.log.bookmark();
        self.end_actions();
        self.reshape();
        self.update_sight(before_moves);
        self.land_shots();
        self.bury_the_dead();
        self.reshape();
        self.update_sight(self.log.bookmark());
        self.mark_red();

        let before_starts = self.log.bookmark();
        loop {
            self.start_actions();
            self.start_steps();
            self.update_sight(self.log.bookmark());
            if !actions::anyone_undecided(&self.tick, &self.lineup, &self.schedule) {
                break;
            }
        }
        self.let_leavers_go();
        self.update_sight(self.log.bookmark());
        self.mark_red();
        self.trigger_watches();
        // The order in which that loop recorded its facts would tell of other sides' plans.
        self.log.sort_since(before_starts, |id| self.lineup.find(id));
    }

    fn use_up_patience(&mut self, elapsed: Millis) {
        let Self { tick, lineup, cells, schedule, .. } = self;
        traffic::use_up_patience(tick, lineup, cells, schedule, elapsed);
    }

    fn end_actions(&mut self) {
        let Self { tick, lineup, cells, sight, schedule, sides, objects, scenery, log, .. } = self;
        for &soldier in schedule.active() {
            if let Some(order) =
                actions::go_on(tick, &mut lineup[soldier], soldier, cells, sight, log)
            {
                let mut performer =
                    Performer::new(soldier, tick, lineup, sight, sides, (objects, scenery), log);
                order.finish(&mut performer);
            }
        }
    }

    /// Losses of sight are recorded at `before`, ahead of the facts that caused them: a side is
    /// not told of the step that took a soldier out of its sight.
    fn update_sight(&mut self, mut before: Bookmark) {
        let Self { tick, lineup, sight, lookers, schedule, sides, objects, scenery, log, .. } =
            self;
        // It repeats because a shooter who turns to follow his target must look around again.
        while sight.take_changed(lookers) {
            for &soldier in lookers.iter() {
                sight.look_around(tick, lineup, soldier);
                let side = &mut sides[sight.side_of(soldier)];
                spotting::discover(tick, &lineup[soldier], side, objects, scenery, log);
            }
            spotting::report_enemies(lineup, sight, sides, log, before);
            aim::follow_targets(tick, lineup, sight, schedule, log, lookers);
            before = log.bookmark();
        }
    }

    fn reshape(&mut self) {
        let Self { tick, lineup, sight, schedule, sides, scenery, log, .. } = self;
        if !scenery.is_empty() {
            reshaping::run(tick, lineup, sight, schedule, sides, scenery, log);
        }
    }

    fn land_shots(&mut self) {
        let Self { tick, lineup, cells, schedule, red, scenery, log, .. } = self;
        fire::land_shots(tick, lineup, cells, schedule, red, scenery, log);
    }

    fn bury_the_dead(&mut self) {
        let Self { tick, lineup, cells, sight, schedule, sides, objects, log, .. } = self;
        for (dead, corpse) in removal::bury(tick, lineup, cells, sight, schedule, objects, log) {
            spotting::spot_corpse(tick, lineup, sight, sides, log, dead, corpse);
        }
    }

    fn mark_red(&mut self) {
        self.red.mark(&self.tick, &mut self.lineup, &self.sight, self.log);
    }

    fn start_actions(&mut self) {
        let Self { tick, lineup, sight, schedule, sides, objects, scenery, log, .. } = self;
        for &soldier in schedule.active() {
            actions::end_watch(tick, &mut lineup[soldier], log);
            while actions::is_between_actions(&lineup[soldier]) {
                actions::start_next(Performer::new(
                    soldier,
                    tick,
                    lineup,
                    sight,
                    sides,
                    (objects, scenery),
                    log,
                ));
            }
        }
    }

    fn start_steps(&mut self) {
        let Self { tick, lineup, cells, sight, schedule, sides, log, .. } = self;
        making_way::change_places(tick, lineup, cells, sight, schedule, log);
        traffic::start_swaps(tick, lineup, cells, schedule, log);
        traffic::claim_cells(tick, lineup, cells, schedule, sight, sides, log);
    }

    fn let_leavers_go(&mut self) {
        let Self { tick, scenery, lineup, cells, sight, schedule, log, .. } = self;
        removal::let_leavers_go((tick, scenery), lineup, cells, sight, schedule, log);
    }

    fn trigger_watches(&mut self) {
        aim::trigger_watches(&self.tick, &mut self.lineup, &self.sight, &mut self.schedule);
    }
}
