//! The store's part in a batch of outputs.

use super::{Commit, Store};
use crate::room::{Output, Outputs};

/// Commits a batch as one group, and fills in the characters that it asks for. Only then may any
/// of it be sent. After an error it can be tried again.
pub(crate) fn keep(store: &mut dyn Store, batch: &mut Outputs) -> anyhow::Result<()> {
    let commits = batch.iter().filter_map(|(_, output)| {
        if let Output::Commit(commit) = output { Some(&**commit) } else { None }
    });
    let commits: Vec<&Commit> = commits.collect();
    let stale = if commits.is_empty() { Vec::new() } else { store.commit(&commits)? };
    for room in &stale {
        tracing::error!(room = %format_args!("{:016x}", room.0), "another server has taken this room over");
    }
    batch.retain(|(room, output)| !matches!(output, Output::Commit(_)) && !stale.contains(room));
    for (_, output) in batch {
        if let Output::Fetched(account, character) = output {
            *character = store.character(account)?.map(Box::new);
        }
    }
    Ok(())
}
