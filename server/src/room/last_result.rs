//! A side's last round, kept for players who come back.

use std::mem::take;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wego_protocol::ServerMessage;
use wego_protocol::net::Moment;
use wego_sim::Dispatch;

/// The message that told of it. That is far smaller than its events as JSON, and safe to store,
/// since a released message's bytes never change.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LastResult(Base64);

/// Bytes that are stored in JSON.
#[derive(Clone)]
pub(super) struct Base64(pub(super) Arc<[u8]>);

impl LastResult {
    /// `serial` is that of the player's plan.
    pub(super) fn new(round: u32, serial: u32, locked: Moment, dispatch: &mut Dispatch) -> Self {
        // They are lent to the message, since a copy would take longer than the encoding.
        let (story, update) = (take(&mut dispatch.story), take(&mut dispatch.update));
        let locked = locked.stamp();
        let message = ServerMessage::RoundPlayed { round, serial, locked, story, update };
        let result = Self::stored(message.encode());
        if let ServerMessage::RoundPlayed { story, update, .. } = message {
            (dispatch.story, dispatch.update) = (story, update);
        }
        result
    }

    pub(super) fn stored(message: Vec<u8>) -> Self {
        Self(Base64(message.into()))
    }

    pub(super) fn message(&self) -> Arc<[u8]> {
        self.0.0.clone()
    }

    /// Its events alone, for a player who has been sent the view that followed them.
    pub(super) fn retold(&self) -> Option<ServerMessage> {
        match ServerMessage::decode(&self.message()) {
            Ok(ServerMessage::RoundPlayed { round, story, .. }) => {
                Some(ServerMessage::LastRound { round, story })
            }
            _ => None,
        }
    }
}

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        Ok(Self(bytes.map_err(serde::de::Error::custom)?.into()))
    }
}
