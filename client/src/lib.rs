//! The SDK for wego game clients.
//!
//! [`Client`] keeps a session alive on a thread of its own, and is polled from a game loop.
//! [`Player`] is the same logic with no I/O, for swarms and simulated networks.
//!
//! ```no_run
//! use wego_client::protocol::Phase;
//! use wego_client::{Client, Notice, Options, Request, Seed, Tactics};
//!
//! let client = Client::connect(Options::new("127.0.0.1:7777".parse()?, "Ann"))?;
//! client.send(Request::quick_match("practice"))?;
//! let mut tactics = Tactics::new(Seed::from(1));
//! loop {
//!     match client.poll() {
//!         Some(Notice::Phase { phase: Phase::PLANNING, round, knowledge, .. }) => {
//!             client.send(Request::Plan { round, plan: tactics.plan(knowledge), ready: true })?;
//!         }
//!         Some(Notice::Ended { outcome, .. }) => break println!("{outcome:?}"),
//!         Some(_) => {}
//!         None => std::thread::sleep(std::time::Duration::from_millis(16)),
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod battle;
mod client;
mod identity;
mod notice;
mod player;
mod profile;
mod request;

pub use battle::Battle;
pub use client::{Client, ConnectError, Options};
pub use identity::Identity;
pub use notice::Notice;
pub use player::Player;
pub use request::Request;
pub use wego_protocol as protocol;
pub use wego_sim::{
    Action, Chance, Cursor, Forecast, Grid, Inspection, Knowledge, OutOfStep, Planner, Rules, Seed,
    Spec, Tactics, Terrain, VERSION as SIM_VERSION, Wait,
};
