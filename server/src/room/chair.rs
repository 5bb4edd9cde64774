//! One seat of a battle: who is in it, and what he wants of this round.

use wego_protocol::net::{Allowance, Moment, PeerId};
use wego_protocol::{Plan, PlayerInfo};
use wego_sim::{CheckedPlan, Tactics};

pub(super) struct Chair {
    pub(super) info: PlayerInfo,
    pub(super) occupant: Occupant,
    pub(super) plan: Option<StandingPlan>,
    pub(super) ready: bool,
    pub(super) searching: Allowance,
}

pub(super) enum Occupant {
    Connected(PeerId),
    /// He forfeits at this time.
    Away(Moment),
    /// He has forfeited, and may still come back to watch.
    Lapsed,
    Left,
    Computer(Box<Tactics>),
}

pub(super) struct StandingPlan {
    pub(super) serial: u32,
    pub(super) plan: Plan,
    pub(super) checked: CheckedPlan,
}

impl Chair {
    pub(super) fn new(info: PlayerInfo, occupant: Occupant) -> Self {
        Self { info, occupant, plan: None, ready: false, searching: Allowance::default() }
    }

    pub(super) fn peer(&self) -> Option<PeerId> {
        match self.occupant {
            Occupant::Connected(peer) => Some(peer),
            _ => None,
        }
    }

    /// Whether a person is there, or is expected back.
    pub(super) fn is_attended(&self) -> bool {
        matches!(self.occupant, Occupant::Connected(_) | Occupant::Away(_))
    }

    pub(super) fn forfeits_at(&self) -> Moment {
        match self.occupant {
            Occupant::Away(deadline) => deadline,
            _ => Moment::NEVER,
        }
    }
}
