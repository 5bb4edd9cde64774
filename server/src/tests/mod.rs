//! The real hub, rooms and SDK, joined in memory on a made-up clock.

mod damage;
mod endings;
mod holdups;
mod ladder;
mod lanes;
mod logins;
mod mail;
mod matchmaking;
mod moderation;
mod modes;
mod network;
mod outages;
mod pairing;
mod rematches;
mod replays;
mod rooms;
mod rounds;
mod seats;
mod secrecy;
mod seeds;
mod simulator;
mod solo;
mod spectators;
mod stage;
mod storms;
mod thrift;
mod world;

pub(crate) use stage::{Stage, config, hub_with_a_session};
