//! Who gets a cell: swaps, claims, and waiting in front of a taken one.

use wego_protocol::{Deed, Millis, Reason};

use super::Timeline;
use crate::components::{Activity, Held, Step, Want};
use crate::{Blocked, Happening};

impl Timeline<'_> {
    /// Counts the time since the last millisecond that was played. Nothing changed within it.
    pub(super) fn use_up_patience(&mut self, elapsed: Millis) {
        for index in 0..self.schedule.waiting.len() {
            let soldier = self.schedule.waiting[index];
            let Some(want) = self.want(soldier).filter(|want| want.held == Some(Held::Blocked))
            else {
                continue;
            };
            let Some(holder) = self.holder(want.cell) else { continue };
            let here = self.actors[soldier].pose.cell;
            let span = |cell| self.rules.grid.span(here, cell);
            // Any step into the wanted cell counts, so the wait says nothing of where it began.
            let approaching = matches!(*self.actors[holder].activity, Activity::Stepping(step)
                if step.to == want.cell || span(step.to) < span(step.from));
            let counts = self.rules.movement.blocked == Blocked::GiveUp
                || !self.are_comrades(soldier, holder);
            if counts && !approaching {
                *self.actors[soldier].activity =
                    Activity::Wanting(Want { waited: want.waited + elapsed, ..want });
            }
        }
    }

    /// Every ring of soldiers who each need the next one's cell moves round together. The one who
    /// closes a ring is astir.
    pub(super) fn start_swaps(&mut self) {
        self.each_astir(|this, first| {
            let Some(ring) = this.want(first).and_then(|_| this.ring_through(first)) else {
                return;
            };
            let slowest = ring.iter().map(|(_, want)| want.step_time).max().unwrap_or_default();
            if this.fits(slowest) {
                for (soldier, want) in ring {
                    this.set_off(soldier, Want { step_time: slowest, ..want }, true);
                    this.record_deed(soldier, Deed::SWAPPED);
                }
            }
        });
    }

    /// Those whose look is due decide, and then the shuffle settles who claims a cell first.
    ///
    /// One player's soldiers decide in the order that their moves were given. Between them the
    /// shuffle never matters, so a forecast can do without it.
    pub(super) fn look_at_next_cells(&mut self) {
        let is_due = |soldier: usize| {
            Some((soldier, self.want(soldier).filter(|want| want.next_look == self.now)?))
        };
        let mut due: Vec<(usize, Want)> = self.astir().filter_map(is_due).collect();
        due.sort_by_key(|(soldier, _)| self.precedence(*soldier));
        let mut going: Vec<(usize, Want)> = Vec::new();
        for (soldier, want) in due {
            let beaten = |(other, his): &(usize, Want)| {
                his.cell == want.cell && self.share_a_player(soldier, *other)
            };
            if !self.fits(want.step_time) {
                self.drop_plan(soldier, Reason::OUT_OF_TIME);
            } else if let Some(holder) = self.holder(want.cell) {
                self.face_blocker(soldier, want, holder);
            } else if self.must_yield(soldier, want.cell, &going) {
                if want.held.is_none() {
                    self.record_deed(soldier, Deed::YIELDED);
                }
                self.wait(soldier, want, Held::Yielding);
            } else if !going.iter().any(beaten) {
                going.push((soldier, want));
            }
        }
        // Whoever loses a cell here is still due, and finds it taken when he looks again.
        going.sort_unstable_by_key(|(soldier, _)| *soldier);
        for (soldier, want) in going {
            if self.holder(want.cell).is_none() {
                self.hold(want.cell, soldier);
                self.set_off(soldier, want, false);
                if want.held.is_some() {
                    self.record_deed(soldier, Deed::RESUMED);
                }
            }
        }
    }

    pub(super) fn want(&self, soldier: usize) -> Option<Want> {
        match *self.actors[soldier].activity {
            Activity::Wanting(want) => Some(want),
            _ => None,
        }
    }

    fn ring_through(&self, first: usize) -> Option<Vec<(usize, Want)>> {
        let mut ring = Vec::new();
        let mut soldier = first;
        while ring.len() < self.actors.len() {
            let want = self.want(soldier)?;
            let next = self.holder(want.cell).filter(|next| self.waits_for(soldier, *next))?;
            ring.push((soldier, want));
            if next == first {
                return Some(ring);
            }
            soldier = next;
        }
        None
    }

    fn waits_for(&self, soldier: usize, holder: usize) -> bool {
        self.rules.movement.blocked != Blocked::NextOrder || self.share_a_player(soldier, holder)
    }

    fn face_blocker(&mut self, soldier: usize, want: Want, holder: usize) {
        if want.held != Some(Held::Blocked) {
            self.record(
                soldier,
                Happening::Blocked { cell: want.cell, by: self.actors[holder].who.id },
            );
        }
        if !self.waits_for(soldier, holder) {
            return self.close_order(soldier, Err(Reason::WAY_TAKEN));
        }
        let gives_way = self.rules.movement.blocked != Blocked::GiveUp;
        let patient = if gives_way && self.are_comrades(soldier, holder) {
            self.has_a_move_left(holder)
        } else {
            want.waited < self.rules.movement.patience_ms
        };
        if patient {
            return self.wait(soldier, want, Held::Blocked);
        }
        *self.actors[soldier].activity = Activity::Idle;
        if gives_way && self.go_around(soldier).is_some() {
            self.record_deed(soldier, Deed::DETOURED);
        } else {
            self.drop_moves(soldier, Reason::WAY_TAKEN);
        }
    }

    fn wait(&mut self, soldier: usize, want: Want, why: Held) {
        let next_look = (self.now + self.rules.movement.look_ms).min(self.end);
        *self.actors[soldier].activity =
            Activity::Wanting(Want { next_look, held: Some(why), ..want });
    }

    fn set_off(&mut self, soldier: usize, want: Want, swapping: bool) {
        self.stir(soldier);
        let actor = &mut self.actors[soldier];
        let (from, to) = (actor.pose.cell, want.cell);
        *actor.activity =
            Activity::Stepping(Step { from, to, start: self.now, time: want.step_time, swapping });
    }
}
