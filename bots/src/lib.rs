//! Swarms of bots that play on a wego server through the SDK, and check what they are sent.

#![warn(missing_docs)]

mod bot;
mod browsers;
mod capacity;
mod cli;
mod driver;
mod gaps;
mod links;
mod metrics;
mod progress;
mod report;
mod script;
mod swarm;
#[cfg(test)]
mod tests;
mod threads;
mod tickets;

pub use cli::command;
pub use report::{Latency, Report};
pub use swarm::Swarm;
pub use threads::run;
