//! Lists whose entries are of several kinds: orders and events.
//!
//! The entries of each kind form one bitcode body, so that a reader can step over a kind that it
//! does not know. A string of kind numbers in front restores their order.

use bitcode::{DecodeOwned, Encode};

use super::{DecodeError, Reader, write_block};

/// An enum made by `mixed!`. Each entry travels with a head `H` that all kinds share.
pub(crate) trait Mixed: Sized {
    fn kind(&self) -> u8;
    fn encode_kind<H: Encode + Copy>(kind: u8, entries: &[(H, &Self)]) -> Vec<u8>;
    fn decode_kind<H: DecodeOwned>(kind: u8, body: &[u8]) -> Result<Vec<(H, Self)>, DecodeError>;
}

/// What a reader does with a kind that it does not know.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unknown {
    Skip,
    Refuse,
}

pub(crate) fn write_mixed<H: Encode + Copy, T: Mixed>(out: &mut Vec<u8>, entries: &[(H, &T)]) {
    let mut kinds: Vec<u8> = entries.iter().map(|(_, entry)| entry.kind()).collect();
    write_block(out, &kinds);
    kinds.sort_unstable();
    kinds.dedup();
    for kind in kinds {
        out.push(kind);
        write_block(out, &T::encode_kind(kind, entries));
    }
}

pub(crate) fn read_mixed<H: DecodeOwned, T: Mixed>(
    reader: &mut Reader<'_>,
    max_entries: usize,
    unknown: Unknown,
) -> Result<Vec<(H, T)>, DecodeError> {
    let order = reader.block()?;
    if order.len() > max_entries {
        return Err(DecodeError::TooLarge);
    }
    let mut kinds = order.to_vec();
    kinds.sort_unstable();
    let mut lists = Vec::new();
    for same in kinds.chunk_by(u8::eq) {
        let kind = reader.byte()?;
        if kind != same[0] {
            return Err(DecodeError::Malformed);
        }
        match T::decode_kind(kind, reader.block()?) {
            Ok(list) if list.len() == same.len() => lists.push((kind, list.into_iter())),
            Ok(_) => return Err(DecodeError::Malformed),
            Err(DecodeError::UnknownKind(_)) if unknown == Unknown::Skip => {}
            Err(error) => return Err(error),
        }
    }
    let next = |kind: &u8| lists.iter_mut().find(|(listed, _)| listed == kind)?.1.next();
    Ok(order.iter().filter_map(next).collect())
}
