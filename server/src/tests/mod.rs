//! The real hub, rooms and SDK, joined in memory on a made-up clock.

mod damage;
mod endings;
mod holdups;
mod lanes;
mod logins;
mod matchmaking;
mod modes;
mod network;
mod outages;
mod rematches;
mod replays;
mod rooms;
mod rounds;
mod seats;
mod secrecy;
mod seeds;
mod simulator;
mod solo;
mod stage;
mod storms;
mod thrift;
mod world;

pub(crate) use stage::{Stage, config};
