//! The folder of replays, kept within its limits.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use wego_protocol::BattleId;

use super::Store;
use super::data_dir::REPLAYS;
use super::shared::erasure;
use crate::disk::{self, At, Need};
use crate::settings::Retention;

pub(crate) const EXTENSION: &str = "replay";

pub(crate) struct Archive {
    folder: PathBuf,
    retention: Retention,
    /// Oldest first, each with its size.
    files: VecDeque<(PathBuf, u64)>,
    bytes: u64,
}

impl Archive {
    pub(crate) fn open(folder: &Path, retention: Retention) -> io::Result<Self> {
        disk::make_folder(folder)?;
        disk::check(folder, Need::Write)?;
        let files = VecDeque::from(Self::list(folder)?);
        let bytes = files.iter().map(|(_, size)| size).sum();
        Ok(Self { folder: folder.to_owned(), retention, files, bytes })
    }

    /// Oldest first, each with its size. A server may be deleting some meanwhile.
    pub(super) fn list(folder: &Path) -> io::Result<Vec<(PathBuf, u64)>> {
        let is_gone = |error: &io::Error| error.kind() == io::ErrorKind::NotFound;
        let entries = match fs::read_dir(folder) {
            Err(error) if is_gone(&error) => return Ok(Vec::new()),
            entries => entries.at(folder)?,
        };
        let mut found = Vec::new();
        for entry in entries {
            let path = entry.at(folder)?.path();
            if path.extension().is_some_and(|ending| ending == EXTENSION) {
                match path.metadata().at(&path) {
                    Ok(about) => found.push((about.modified()?, path, about.len())),
                    Err(error) if is_gone(&error) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        found.sort();
        Ok(found.into_iter().map(|(_, path, size)| (path, size)).collect())
    }

    /// `None` unless the file is named after a battle.
    pub(super) fn battle_of(path: &Path) -> Option<BattleId> {
        let name = path.file_name()?.to_str()?.strip_suffix(EXTENSION)?.strip_suffix('.')?;
        u64::from_str_radix(name, 16).ok().map(BattleId)
    }

    pub(crate) fn path(folder: &Path, battle: BattleId) -> PathBuf {
        folder.join(format!("{:016x}.{EXTENSION}", battle.0))
    }

    /// Oldest first. A file that is not named after a battle is left out.
    pub(crate) fn read_all(&self) -> impl Iterator<Item = io::Result<(BattleId, Vec<u8>)>> {
        self.files.iter().filter_map(|(path, _)| {
            let battle = Self::battle_of(path)?;
            Some(fs::read(path).at(path).map(|bytes| (battle, bytes)))
        })
    }

    /// The file appears whole or not at all. It outlives a power cut once `sync` has been called.
    pub(crate) fn save(&mut self, battle: BattleId, replay: &[u8]) -> io::Result<()> {
        let path = Self::path(&self.folder, battle);
        // A battle that was ending at a crash comes by again, and may have ended another way.
        let is_known = path.exists();
        if is_known && fs::read(&path).is_ok_and(|known| known == replay) {
            return Ok(());
        }
        let partial = self.folder.join("partial");
        // What a crash left may be another user's.
        disk::remove(&partial)?;
        let write = |mut file: File| file.write_all(replay).and_then(|()| file.sync_data());
        File::create(&partial).and_then(write).at(&partial)?;
        fs::rename(partial, &path).at(&path)?;
        if is_known && let Some(index) = self.files.iter().position(|(old, _)| *old == path) {
            self.bytes -= self.files.remove(index).map_or(0, |(_, size)| size);
        }
        self.files.push_back((path, replay.len() as u64));
        self.bytes += replay.len() as u64;
        while self.files.len() > self.retention.keep as usize
            || self.bytes > u64::from(self.retention.megabytes) << 20
        {
            let Some((oldest, size)) = self.files.pop_front() else { break };
            self.bytes -= size;
            disk::remove(&oldest)?;
        }
        Ok(())
    }

    /// Makes the names of the files that were saved durable.
    pub(crate) fn sync(&self) -> io::Result<()> {
        disk::sync_folder(&self.folder)
    }
}

/// Deletes some of the replays that must not be kept, wherever they are. Says whether there are more.
pub(crate) fn delete_unwanted_replays(
    store: &mut dyn Store,
    data_dir: &Path,
) -> anyhow::Result<bool> {
    const AT_ONCE: u32 = 200;
    let battles = store.with_sql(|sql| erasure::unwanted_replays(sql, AT_ONCE))?;
    if !battles.is_empty() {
        store.delete_replays(&battles)?;
        let folder = data_dir.join(REPLAYS);
        battles.iter().try_for_each(|battle| disk::remove(&Archive::path(&folder, *battle)))?;
        store.in_transaction(|sql| erasure::note_replays_deleted(sql, &battles))?;
    }
    Ok(battles.len() == AT_ONCE as usize)
}
