//! What a soldier is doing in this millisecond.

use wego_protocol::{Cell, Facing, FireMode, ItemId, Millis, SoldierId};

use crate::orders::{AnyOrder, Target, Wait};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Activity {
    #[default]
    Idle,
    /// `next` is when his facing changes again.
    Turning {
        to: Facing,
        next: Millis,
    },
    /// He faces his next cell, and has not claimed it.
    AboutToStep(NextStep),
    Stepping(Step),
    /// `order` takes effect at `end`.
    Busy {
        order: AnyOrder,
        end: Millis,
    },
    Aiming {
        target: Target,
        mode: FireMode,
        lands: Millis,
    },
    Throwing {
        item: ItemId,
        cell: Cell,
        lands: Millis,
    },
    /// `shot` names the enemy whom he is firing at, and when it lands.
    Watching {
        shot: Option<(SoldierId, Millis)>,
        vigil: Vigil,
    },
}

impl Activity {
    /// Time that passes with no effect at its end: a stagger, or the rest of using medicine.
    pub(crate) fn pause(now: Millis, time: Millis) -> Self {
        Self::Busy { order: AnyOrder::Wait(Wait(time)), end: now + time }
    }

    pub(crate) fn next_step(&self) -> Option<NextStep> {
        match *self {
            Self::AboutToStep(next) => Some(next),
            _ => None,
        }
    }

    pub(crate) fn is_stepping(&self) -> bool {
        matches!(self, Self::Stepping(_))
    }
}

/// How a watcher fires.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vigil {
    pub(crate) mode: FireMode,
    pub(crate) shots_left: u32,
    /// From seeing an enemy until the shot lands.
    pub(crate) delay: Millis,
    /// No shot lands before this, since a watch fires no faster than its weapon.
    pub(crate) earliest: Millis,
}

/// A step that a soldier takes as soon as he gets the cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NextStep {
    pub(crate) cell: Cell,
    pub(crate) time: Millis,
    pub(crate) points: u32,
    pub(crate) next_look: Millis,
    /// How much of his patience he has used.
    pub(crate) waited: Millis,
    pub(crate) held: Option<Held>,
}

/// Why a soldier stayed where he is at his last look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Held {
    Blocked,
    Yielding,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) from: Cell,
    pub(crate) to: Cell,
    pub(crate) start: Millis,
    pub(crate) time: Millis,
    pub(crate) points: u32,
    /// Part of a swap, which nothing but death breaks off.
    pub(crate) swapping: bool,
}

impl Step {
    pub(crate) fn halfway(self) -> Millis {
        self.start + Millis(self.time.0 / 2)
    }

    pub(crate) fn end(self) -> Millis {
        self.start + self.time
    }
}
