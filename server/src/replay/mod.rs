//! Replays: all that is needed to play a battle again, and all that happened in it.

mod archive;

pub(crate) use archive::{Archive, EXTENSION};
#[cfg(test)]
pub(crate) use wego_formats::replay::travel;
pub(crate) use wego_formats::replay::{
    Entry, Header, Recorder, Replay, SeatPlan, TravelBatch, verify,
};

use ring::digest::{SHA256, digest};
use wego_sim::Seed;

pub(crate) fn sha256(bytes: &[u8]) -> [u8; 32] {
    let mut hash = [0; 32];
    hash.copy_from_slice(digest(&SHA256, bytes).as_ref());
    hash
}

/// The same name is the same room, on any server and after any restart.
pub(crate) fn id_from_name(name: &str) -> wego_protocol::BattleId {
    let hash = sha256(name.as_bytes());
    wego_protocol::BattleId(u64::from_be_bytes(std::array::from_fn(|index| hash[index])))
}

/// What players are given at the start, so that the seed cannot be changed later.
pub(crate) fn seed_hash(seed: Seed) -> [u8; 32] {
    sha256(&seed.0)
}
