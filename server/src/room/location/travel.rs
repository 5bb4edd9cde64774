//! A stretch of travel in real time: its clock, its batches, and the travellers' orders.

use wego_content::replay::{Recorder, TravelBatch};
use wego_protocol::net::Moment;
use wego_protocol::{ClientMessage, Millis, Plan, Queue, Seat};
use wego_sim::Changes;

use crate::room::core::RoomCore;

/// Travellers are sent at most one batch in this time.
const BATCH_MS: u64 = 100;
/// The clock starts again before it can run out.
const MAX_CLOCK_MS: u64 = 500_000_000;
/// Later batches are left out of the history.
const MAX_HISTORY: usize = 10_000;

pub(super) struct Travel {
    began: Moment,
    /// Until this time on its clock, NPCs leave players alone.
    truce: Millis,
    next_batch: Moment,
    /// Whether the next batch has anything to do, even if no soldier is due.
    active: bool,
    /// When a soldier next does anything.
    next_action: Moment,
    /// Orders since the last batch, in the order that they arrived.
    orders: Vec<(Seat, Queue)>,
    /// What each batch was given, so that a panic can be reproduced.
    history: Vec<TravelBatch>,
}

impl Travel {
    pub(super) fn new(now: Moment, truce: Millis) -> Self {
        let (orders, history) = Default::default();
        let next_action = Moment::NEVER;
        Self { began: now, truce, next_batch: now, active: true, next_action, orders, history }
    }

    /// Starts the clock again. Orders that wait are kept.
    pub(super) fn restart(&mut self, now: Moment) {
        *self = Self { orders: std::mem::take(&mut self.orders), ..Self::new(now, Millis(0)) };
    }

    pub(super) fn has_lasted(&self, ms: u64, now: Moment) -> bool {
        now - self.began > ms
    }

    pub(super) fn is_out_of_time(&self, now: Moment) -> bool {
        self.has_lasted(MAX_CLOCK_MS, now)
    }

    pub(super) fn clock(&self, now: Moment) -> Millis {
        Millis((now - self.began) as u32)
    }

    /// `played` is how far its clock has been played. `due` is when the location next needs a
    /// batch for reasons of its own.
    pub(super) fn next_deadline(&self, played: Millis, due: Moment) -> Moment {
        let truce_ends =
            if self.truce > played { self.began + self.truce.0.into() } else { Moment::NEVER };
        let due = due.min(truce_ends).min(self.next_action);
        if self.active { self.next_batch } else { due.max(self.next_batch) }
    }

    /// Has the next batch played even if nobody moves.
    pub(super) fn wake(&mut self) {
        self.active = true;
    }

    /// They replace any of his that still wait.
    pub(super) fn take_orders(&mut self, seat: Seat, orders: Queue) {
        self.orders.retain(|(other, _)| *other != seat);
        self.orders.push((seat, orders));
        self.active = true;
    }

    /// Call it before the batch is played.
    pub(super) fn record(&mut self, until: Millis, changes: &Changes) {
        let orders = self.orders.iter().map(|(_, orders)| orders.clone()).collect();
        let batch = TravelBatch { until, changes: changes.clone(), orders };
        let is_blank =
            |batch: &TravelBatch| batch.orders.is_empty() && batch.changes == Changes::default();
        if self.history.len() < MAX_HISTORY {
            self.history.pop_if(|last| is_blank(last) && is_blank(&batch));
            self.history.push(batch);
        }
    }

    /// Gives the soldiers their new orders, and sets the time of the next batch.
    pub(super) fn finish_batch(&mut self, now: Moment, room: &mut RoomCore) {
        let budget = room.battle.rules().movement.search_nodes;
        for (seat, Queue { soldier, orders }) in self.orders.drain(..) {
            let Some(player) = room.players.get_mut(seat) else { continue };
            let command = |nodes: &mut u32| room.battle.command(seat, soldier, &orders, nodes);
            if let Err(why) = player.search(now, room.settings.search_nodes, budget, command) {
                let request = ClientMessage::Act { location: room.id, plan: Plan::default() };
                room.refuse(seat, &request, why);
            }
        }
        (self.next_batch, self.active) = (now + BATCH_MS, false);
        let soonest = room
            .battle
            .due_times()
            .into_iter()
            .map(|(_, due)| due)
            .chain(room.battle.next_hazard())
            .min();
        self.next_action = soonest.map_or(Moment::NEVER, |due| self.began + due.0.into());
    }

    pub(super) fn write_history(self, replay: &mut Recorder) {
        self.history.into_iter().for_each(|batch| replay.travel(batch));
    }
}
