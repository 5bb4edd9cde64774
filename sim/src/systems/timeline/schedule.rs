//! Who has anything to do in a millisecond, so that the rest cost next to nothing.

use wego_protocol::Millis;

use super::Timeline;
use crate::components::{Activity, Actor};

const STRETCH: usize = 16;

pub(super) struct Schedule {
    /// When each soldier is next due.
    due: Vec<u32>,
    /// In order: those who are due in this millisecond, or to whom something has happened in it.
    astir: Vec<usize>,
    /// Those who waited for a cell as the last millisecond ended.
    pub(super) waiting: Vec<usize>,
    /// Whether the next jump leaves everybody astir.
    everybody: bool,
}

impl Schedule {
    /// In the first millisecond everybody is astir.
    pub(super) fn new(soldiers: usize, starts_with_a_jump: bool) -> Self {
        Self {
            due: vec![0; soldiers],
            astir: (0..soldiers).collect(),
            waiting: Vec::new(),
            everybody: starts_with_a_jump,
        }
    }
}

impl Timeline<'_> {
    pub(super) fn stir(&mut self, soldier: usize) {
        if let Err(place) = self.schedule.astir.binary_search(&soldier) {
            self.schedule.astir.insert(place, soldier);
        }
    }

    pub(super) fn astir(&self) -> impl Iterator<Item = usize> {
        self.schedule.astir.iter().copied()
    }

    pub(super) fn is_astir(&self, soldier: usize) -> bool {
        self.schedule.astir.binary_search(&soldier).is_ok()
    }

    /// In order. It also reaches a later one whom `act` stirs.
    pub(super) fn each_astir(&mut self, mut act: impl FnMut(&mut Self, usize)) {
        let mut next = self.schedule.astir.first().copied();
        while let Some(soldier) = next {
            act(self, soldier);
            let astir = &self.schedule.astir;
            next = astir.get(astir.partition_point(|other| *other <= soldier)).copied();
        }
    }

    /// Moves on to the next millisecond in which something is due, or to `until`.
    pub(super) fn jump(&mut self, until: Millis) {
        let mut waiting = std::mem::take(&mut self.schedule.waiting);
        waiting.retain(|soldier| !self.is_astir(*soldier));
        for index in 0..self.schedule.astir.len() {
            let soldier = self.schedule.astir[index];
            self.schedule.due[soldier] = self.due(&self.actors[soldier]).0;
            waiting.extend(self.want(soldier).map(|_| soldier));
        }
        self.schedule.waiting = waiting;
        let truce_ends = self.locale.map(|locale| locale.truce).filter(|end| *end > self.now);
        let soonest = Millis(self.schedule.due.iter().copied().fold(self.end.0, u32::min));
        self.now = truce_ends.into_iter().fold(soonest.min(until), Millis::min);
        if self.schedule.everybody {
            return self.schedule.everybody = false;
        }
        let Schedule { due, astir, .. } = &mut self.schedule;
        let until = if self.now == self.end { u32::MAX } else { self.now.0 };
        astir.clear();
        // Most stretches have nobody due, and this way one comparison takes in many soldiers.
        for (start, stretch) in (0..).step_by(STRETCH).zip(due.chunks(STRETCH)) {
            if stretch.iter().copied().fold(u32::MAX, u32::min) <= until {
                astir.extend(
                    (start..)
                        .zip(stretch)
                        .filter(|(_, due)| **due <= until)
                        .map(|(soldier, _)| soldier),
                );
            }
        }
    }

    fn due(&self, actor: &Actor<'_>) -> Millis {
        match *actor.activity {
            // Only a command that came while travelling leaves him idle with something to do.
            Activity::Idle if actor.agenda.under_way => self.now + Millis(1),
            Activity::Idle | Activity::Watching { quarry: None } => self.end,
            Activity::Stepping(step) if actor.pose.cell != step.to => step.halfway(),
            Activity::Stepping(step) => step.end(),
            Activity::Wanting(want) => want.next_look,
            Activity::Turning { next: due, .. }
            | Activity::Busy { end: due, .. }
            | Activity::Aiming { lands: due, .. }
            | Activity::Throwing { lands: due, .. }
            | Activity::Watching { quarry: Some((_, due)) } => due,
        }
    }
}
