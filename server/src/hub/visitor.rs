//! What the hub keeps for one session.

use std::collections::VecDeque;
use std::sync::Arc;

use wego_protocol::ClientMessage;
use wego_protocol::net::{Allowance, Moment};

use crate::config::SessionLimits;

#[derive(Default)]
pub(super) struct Visitor {
    /// Once he has logged in.
    pub(super) account: Option<Arc<str>>,
    /// Nothing that he says is heard: he is being sent away, or his account is being claimed.
    pub(super) dismissed: bool,
    pub(super) messages: Allowance,
    pub(super) excess: Allowance,
    chat: Allowance,
    room_codes: Allowance,
    /// Parts of a replay that wait for their turn.
    pub(super) held: VecDeque<Arc<[u8]>>,
}

impl Visitor {
    /// Counts a message against the limit of its kind, if that has one.
    pub(super) fn allows(
        &mut self,
        limits: &SessionLimits,
        now: Moment,
        message: &ClientMessage,
    ) -> bool {
        match message {
            ClientMessage::Chat { .. } => self.chat.take(limits.chat, now, 1),
            ClientMessage::JoinRoom { .. } => self.room_codes.take(limits.room_codes, now, 1),
            _ => true,
        }
    }
}
