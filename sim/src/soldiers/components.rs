//! A soldier's components that are plain data.

use wego_protocol::{Class, Seat, SoldierId, Team};

pub(crate) struct Identity {
    pub(crate) id: SoldierId,
    pub(crate) team: Team,
    pub(crate) seat: Seat,
    pub(crate) name: Box<str>,
    pub(crate) class: Option<Box<Class>>,
    /// In a forecast, another player's soldier: he can be seen and shot at, but holds no cell.
    pub(crate) phantom: bool,
    /// An NPC who turns RED on noticing a player.
    pub(crate) aggressive: bool,
}

pub(crate) struct Vitals {
    pub(crate) health: u16,
    /// Whether he is on the field: false once he has died or left the location. It stays true at
    /// zero health until that millisecond's shots have all landed.
    pub(crate) alive: bool,
    /// He has taken an exit or logged out, and leaves the location as soon as he may.
    pub(crate) leaving: bool,
    /// He can start no battle.
    pub(crate) truce: bool,
}

/// Whether he is RED: in a location, attacking him marks nobody.
pub(crate) struct Red(pub(crate) bool);

/// A soldier's place in this round's order. The lower goes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(pub(crate) u64);
