//! The wego server: sessions in, rooms, matchmaking, replays and metrics.
//!
//! Its interface is the `wego-server` command. `docs/architecture.md` says where things are.

mod admin;
mod cli;
mod config;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod hub;
mod maps;
mod metrics;
mod replay;
mod room;
mod runtime;
mod scenario;
mod store;
#[cfg(test)]
mod tests;
mod ticket;
mod transcript;

pub use cli::main;
