//! Scenarios: a small battle and its orders in one TOML file, played with no network.

mod export;
mod load;
mod play;
mod written;

pub(crate) use export::export;
pub(crate) use play::play;
pub(crate) use wego_formats::orders::spell;

use wego_protocol::{Seat, SoldierId};
use wego_sim::{Changes, Setup};

pub(crate) struct Scenario {
    pub(crate) setup: Setup,
    rounds: Vec<ScriptedRound>,
}

#[derive(Default)]
struct ScriptedRound {
    resigned: Vec<Seat>,
    changes: Changes,
    /// In the order of the file.
    orders: Vec<ScriptedOrder>,
}

struct ScriptedOrder {
    soldier: SoldierId,
    seat: Seat,
    text: String,
    command: wego_formats::orders::Command,
}
