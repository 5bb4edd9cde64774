//! The part of an arena's state that each round changes, as the store has it: a checksum, a
//! version, and a gzipped bitcode body.

use std::io::Read;

use anyhow::{Context, bail, ensure};
use flate2::bufread::GzDecoder;
use wego_content::gzip;
use wego_protocol::{BattleId, Seat, body};
use wego_sim::{Setup, Snapshot};

use super::record::Tallies;
use crate::room::last_result::LastResult;
use crate::room::rounds::BetweenRounds;

/// bitcode misreads a type that has changed, so another `Body` needs another number.
const VERSION: u8 = 2;
const UNREADABLE: &str = "its progress cannot be read";

/// The battle's own progress, who has resigned since the last round, and the last results.
type FirstBody = (Vec<u8>, Vec<Seat>, Vec<(Seat, Vec<u8>)>);
type Body = (FirstBody, Tallies);

pub(super) fn write(
    id: BattleId,
    battle: Vec<u8>,
    between: &BetweenRounds,
    tallies: &Tallies,
) -> Vec<u8> {
    let results = between.last_results.iter().map(|(seat, last)| (*seat, last.message().to_vec()));
    let body: Body = ((battle, between.resigned.clone(), results.collect()), tallies.clone());
    let mut bytes = vec![0, 0, 0, 0, VERSION];
    body::encode(&body, |body| gzip::pack(&mut bytes, body));
    let (checksum, rest) = bytes.split_at_mut(4);
    checksum.copy_from_slice(&checksum_of(id, rest));
    bytes
}

pub(super) fn read(
    id: BattleId,
    setup: &Setup,
    bytes: &[u8],
) -> anyhow::Result<(Snapshot, BetweenRounds, Tallies)> {
    let (checksum, rest) = bytes.split_first_chunk().context("its progress is missing")?;
    ensure!(*checksum == checksum_of(id, rest), "its progress fails its checksum");
    let ((battle, resigned, results), tallies): Body = match rest {
        [1, packed @ ..] => (body::decode(&unpack(packed)?).context(UNREADABLE)?, Vec::new()),
        [VERSION, packed @ ..] => body::decode(&unpack(packed)?).context(UNREADABLE)?,
        [other, ..] => bail!("its progress is of version {other}, and this build reads {VERSION}"),
        [] => bail!("its progress is cut short"),
    };
    let results = results.into_iter().map(|(seat, message)| (seat, LastResult::stored(message)));
    let between = BetweenRounds { resigned, last_results: results.collect(), ..Default::default() };
    Ok((Snapshot::from_progress(setup, &battle)?, between, tallies))
}

fn unpack(packed: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut bytes).context(UNREADABLE)?;
    Ok(bytes)
}

/// It covers the id too, so that another battle's progress fails it.
fn checksum_of(id: BattleId, bytes: &[u8]) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(&id.0.to_le_bytes());
    crc.update(bytes);
    crc.finalize().to_le_bytes()
}
