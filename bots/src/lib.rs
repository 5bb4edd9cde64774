//! Swarms of bots that play on a wego server through the SDK, and check what they are sent.

mod bot;
mod report;
mod swarm;
mod traveller;

pub use report::{Latency, Report};
pub use swarm::{Swarm, run};
