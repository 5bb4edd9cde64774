//! The wego server: sessions in, rooms, matchmaking, replays and metrics.
//!
//! Its interface is the `wego-server` command. `docs/architecture.md` says where things are. A
//! studio's own program starts that command by [`main_with`], to add objectives to it.

#![warn(missing_docs)]

mod admin;
mod balance;
mod cli;
mod clock;
mod cluster;
mod disk;
mod http;
mod hub;
mod logs;
mod metrics;
mod outages;
mod priority;
mod rating;
mod room;
mod runtime;
mod settings;
mod store;
#[cfg(test)]
mod tests;
mod ticket;

pub use cli::{main, main_with};
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use wego_content::fuzzing;
