//! What a data packet holds once it is decrypted.

use super::packet::{DATA_HEADER, Fields, MAX_PACKET, TAG};
use crate::Farewell;

const ACK: u8 = 1;
const ECHO: u8 = 2;
const CHALLENGE: u8 = 4;
const RESPONSE: u8 = 8;
const CLOSE: u8 = 16;
const SEGMENT: u8 = 32;
const ANSWER: u8 = 64;

pub(super) const MAX_FRAME: usize = MAX_PACKET - DATA_HEADER - TAG;
/// What is left beside the flags, a full acknowledgement, a response and a sequence number.
pub(super) const MAX_SEGMENT: usize = MAX_FRAME - (1 + 23 + 4 + 8 + 2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Frame<'a> {
    pub(super) ack: Option<Ack>,
    /// The peer's last clock reading, plus the time since it arrived.
    pub(super) echo: Option<u32>,
    pub(super) challenge: Option<u64>,
    pub(super) response: Option<u64>,
    pub(super) close: Option<Farewell>,
    pub(super) segment: Option<(u16, &'a [u8])>,
    /// The segment need not be acknowledged by itself. Were it lost, so would this frame's
    /// acknowledgement be, and the peer's resend would tell.
    pub(super) is_answer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ack {
    /// The sender's clock.
    pub(super) clock: u32,
    /// The first segment that is missing.
    pub(super) next: u16,
    /// Bit n says that segment `next + n` has arrived.
    pub(super) beyond: u128,
}

impl<'a> Frame<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut fields = Fields(bytes);
        let flags = fields.u8()?;
        let mut frame = Self { is_answer: flags & ANSWER != 0, ..Self::default() };
        if flags & ACK != 0 {
            let (clock, next, length) = (fields.u32()?, fields.u16()?, usize::from(fields.u8()?));
            let mut bits = [0; 16];
            bits.get_mut(..length)?.copy_from_slice(fields.0.split_off(..length)?);
            frame.ack = Some(Ack { clock, next, beyond: u128::from_le_bytes(bits) });
        }
        if flags & ECHO != 0 {
            frame.echo = Some(fields.u32()?);
        }
        if flags & CHALLENGE != 0 {
            frame.challenge = Some(fields.u64()?);
        }
        if flags & RESPONSE != 0 {
            frame.response = Some(fields.u64()?);
        }
        if flags & CLOSE != 0 {
            frame.close = Some(Farewell(fields.u8()?));
        }
        if flags & SEGMENT != 0 {
            frame.segment = Some((fields.u16()?, fields.0));
        }
        Some(frame)
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(48 + self.segment.map_or(0, |(_, data)| data.len()));
        bytes.push(if self.is_answer { ANSWER } else { 0 });
        let mut add = |flag: u8, fields: &[&[u8]]| {
            bytes[0] |= flag;
            fields.iter().for_each(|field| bytes.extend_from_slice(field));
        };
        if let Some(Ack { clock, next, beyond }) = self.ack {
            let length = 16 - beyond.leading_zeros() as usize / 8;
            add(
                ACK,
                &[
                    &clock.to_be_bytes(),
                    &next.to_be_bytes(),
                    &[length as u8],
                    &beyond.to_le_bytes()[..length],
                ],
            );
        }
        if let Some(echo) = self.echo {
            add(ECHO, &[&echo.to_be_bytes()]);
        }
        if let Some(token) = self.challenge {
            add(CHALLENGE, &[&token.to_be_bytes()]);
        }
        if let Some(token) = self.response {
            add(RESPONSE, &[&token.to_be_bytes()]);
        }
        if let Some(reason) = self.close {
            add(CLOSE, &[&[reason.0]]);
        }
        if let Some((sequence, data)) = self.segment {
            add(SEGMENT, &[&sequence.to_be_bytes(), data]);
        }
        bytes
    }
}
