//! The rooms of one worker. Those that could hold the others up are lent to other threads.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use wego_protocol::net::{Moment, Timers};
use wego_protocol::{BattleId, Reason};

use super::slot::Slot;
use super::{Command, Lane, Output, Outputs, RoomSettings, refusal};

/// Rooms served in one call, so that results leave before the next ones are worked out.
const ROOMS_PER_WAKE: usize = 16;
/// Past this many commands that wait for a lent room, its players' messages are refused.
const MAX_WAITING: usize = 4096;

pub(crate) struct Rooms {
    settings: RoomSettings,
    slots: BTreeMap<BattleId, Slot>,
    /// The commands that have come for each room since it was lent.
    lent: BTreeMap<BattleId, Vec<Command>>,
    /// Small rooms that have once taken longer than `slow_after`, and are lent from then on.
    slow: BTreeSet<BattleId>,
    slow_after: Duration,
    timers: Timers<BattleId>,
    loans: Vec<Loan>,
    outputs: Outputs,
}

/// A room with work to be done on another thread.
pub(crate) struct Loan {
    lane: Lane,
    slot: Slot,
    settings: RoomSettings,
    commands: Vec<Command>,
    outputs: Outputs,
}

impl Loan {
    pub(crate) fn lane(&self) -> Lane {
        self.lane
    }

    pub(crate) fn run(&mut self, now: impl Fn() -> Moment) {
        for command in self.commands.drain(..) {
            self.slot.obey(now(), command, self.settings, &mut self.outputs);
        }
    }
}

impl Rooms {
    pub(crate) fn new(settings: RoomSettings) -> Self {
        let (slots, lent, slow, timers, loans, outputs) = Default::default();
        Self { settings, slots, lent, slow, slow_after: Duration::MAX, timers, loans, outputs }
    }

    /// Only this lets real time decide anything.
    pub(crate) fn lending_slower_than(self, slow_after: Duration) -> Self {
        Self { slow_after, ..self }
    }

    pub(crate) fn obey(&mut self, now: Moment, id: BattleId, command: Command) {
        if let Some(waiting) = self.lent.get_mut(&id) {
            return match command.as_message().filter(|_| waiting.len() >= MAX_WAITING) {
                Some((peer, message)) => {
                    let busy = refusal(Ok(message), Reason::BUSY.into());
                    self.outputs.push((id, Output::Send(peer, busy.encode().into())))
                }
                None => waiting.push(command),
            };
        }
        let slot = self.slots.entry(id).or_insert_with(|| Slot::new(id));
        let least = if self.slow.contains(&id) { Lane::Spare } else { Lane::Worker };
        match slot.lane(&command).max(least) {
            Lane::Worker => {
                let started = Instant::now();
                slot.obey(now, command, self.settings, &mut self.outputs);
                self.slow.extend((started.elapsed() > self.slow_after).then_some(id));
                self.after_work(now, id);
            }
            lane => self.lend(id, lane, command),
        }
    }

    pub(crate) fn wake(&mut self, now: Moment) {
        let due: Vec<BattleId> =
            std::iter::from_fn(|| self.timers.pop_due(now)).take(ROOMS_PER_WAKE).collect();
        due.into_iter().for_each(|id| self.obey(now, id, Command::Wake));
    }

    /// Gives every battle's players back the time that an outage took.
    pub(crate) fn after_outage(&mut self, now: Moment, cut_off_until: Moment) {
        self.settings.set_cut_off_until(cut_off_until);
        self.settings.last_outage = Some(now);
        let ids: Vec<BattleId> = self.slots.keys().chain(self.lent.keys()).copied().collect();
        ids.into_iter().for_each(|id| self.obey(now, id, Command::AfterOutage { cut_off_until }));
    }

    pub(crate) fn next_deadline(&self) -> Moment {
        self.timers.next_deadline()
    }

    pub(crate) fn take_outputs(&mut self) -> Outputs {
        std::mem::take(&mut self.outputs)
    }

    /// Each must be run, and then given back.
    pub(crate) fn take_loans(&mut self) -> Vec<Loan> {
        for loan in &mut self.loans {
            loan.commands.append(self.lent.entry(loan.slot.id()).or_default());
        }
        std::mem::take(&mut self.loans)
    }

    pub(crate) fn give_back(&mut self, now: Moment, Loan { slot, outputs, .. }: Loan) {
        let id = slot.id();
        self.outputs.extend(outputs);
        self.slots.insert(id, slot);
        self.after_work(now, id);
        for command in self.lent.remove(&id).unwrap_or_default() {
            self.obey(now, id, command);
        }
    }

    pub(crate) fn has_lent(&self) -> bool {
        !self.lent.is_empty()
    }

    fn lend(&mut self, id: BattleId, lane: Lane, command: Command) {
        let Some(slot) = self.slots.remove(&id) else { return };
        let (settings, commands, outputs) = (self.settings, vec![command], Vec::new());
        self.loans.push(Loan { lane, slot, settings, commands, outputs });
        self.lent.insert(id, Vec::new());
        self.timers.set(id, Moment::NEVER);
    }

    fn after_work(&mut self, now: Moment, id: BattleId) {
        let Some(slot) = self.slots.get(&id) else { return };
        self.timers.set(id, slot.next_deadline().max(now));
        if slot.is_empty() {
            self.slots.remove(&id);
            self.slow.remove(&id);
        }
    }
}
