//! The tables whose statements are the same in both databases.

pub(crate) mod chat;
pub(crate) mod entries;
pub(crate) mod erasure;
pub(crate) mod history;
pub(crate) mod mail;
pub(crate) mod mail_clock;
pub(crate) mod mentions;
pub(crate) mod mutes;
pub(crate) mod notices;
pub(crate) mod ratings;
pub(crate) mod reports;
pub(crate) mod retention;
pub(crate) mod summaries;

use serde::de::DeserializeOwned;

/// For what only fills a list. Damage to it must not hide the rest of the list.
fn read_or_skip<T: DeserializeOwned>(table: &str, document: Option<&str>) -> Option<T> {
    let read = serde_json::from_str(document?);
    read.inspect_err(|error| tracing::warn!(table, %error, "a damaged row is left out of a list"))
        .ok()
}

pub(crate) fn hex(id: wego_protocol::BattleId) -> String {
    format!("{:016x}", id.0)
}
