//! The SDK as JSON: commands in, replies and events out. `docs/json.md` lists them, and [`schema`]
//! gives their shapes.
//!
//! `wego-play`'s page, its gateway and the C library all speak it.

mod actions;
mod aiming;
mod battle;
mod battle_command;
mod changes;
mod chronicle;
mod command;
mod connection;
mod deploying;
mod describe;
mod difference;
mod edits;
mod endings;
mod film;
mod game;
mod gear;
mod goals;
mod guide;
mod host;
mod id;
mod inventory;
mod ladder;
mod lobby;
mod log;
mod modest;
mod order;
mod orders;
mod plan;
mod planning;
mod reading;
mod red;
mod reply;
mod roll;
mod routes;
mod schema;
mod settings;
mod shapes;
mod shelf;
mod source;
mod surroundings;
#[cfg(test)]
mod tests;
mod travel_orders;
mod truth;
mod viewer;
mod world;
mod written;

pub use game::Game;
pub use host::Host;
pub use schema::schema;
pub use viewer::Viewer;

use wego_protocol::{Reason, Refusal};

/// In every reply and event, as `v`. Keys, commands and events may be added without raising it.
pub const VERSION: u32 = 1;

/// Why a command, or opening a game or a replay, failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub struct Failure {
    code: &'static str,
    text: String,
}

impl Failure {
    /// `code` is for programs, and `text` for people.
    pub fn new(code: &'static str, text: impl ToString) -> Self {
        Self { code, text: text.to_string() }
    }

    /// The JSON that answers the command which failed.
    pub fn to_json(&self) -> String {
        reply::reply(None, Err(self.clone()), Vec::new())
    }

    /// The same with the `id` of a command that is not carried out.
    pub fn reply_to(&self, command: &str) -> String {
        reply::reply(reading::id_of(command), Err(self.clone()), Vec::new())
    }

    fn malformed(text: impl ToString) -> Self {
        Self::new(Reason::MALFORMED.label(), text)
    }
}

impl From<Reason> for Failure {
    fn from(reason: Reason) -> Self {
        Self::new(reason.label(), reason)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        refusal.reason.into()
    }
}
