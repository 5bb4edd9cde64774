//! The server's lasting key.

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use wego_formats::Source;
use wego_protocol::net::{Entropy, ServerKey};

use crate::config::Settings;

/// Made on first use, unless the host names a file. A damaged file is never replaced: clients have pinned its key.
pub(crate) fn server_key(settings: &Settings) -> anyhow::Result<ServerKey> {
    let (data_dir, given) = (&settings.data_dir, settings.key_file != Path::new(""));
    let path = if given { settings.key_file.clone() } else { data_dir.join("server.key") };
    if !given && !path.exists() {
        create(data_dir, &path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let mut secret = [0; 32];
    let read = hex::decode_to_slice(Source::read(&path)?.text.trim(), &mut secret);
    anyhow::ensure!(
        read.is_ok(),
        "{}: expected 64 hex digits; restore the file, or delete it for a new key that clients must pin anew",
        path.display()
    );
    Ok(ServerKey::from_secret(secret))
}

/// The file appears whole, and readable by its owner alone.
fn create(folder: &Path, path: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", hex::encode(Entropy::system().bytes::<32>()))?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(refused) if !path.exists() => Err(refused.error),
        _ => Ok(()),
    }
}
