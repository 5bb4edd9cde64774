//! Puts what was set aside back into play, or gives it up. No server need be running.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};

use super::recovery::arena_seats;
use crate::settings::Config;
use crate::store::{Holder, HolderKind, Mended, SetAside, Store, Subject, audit};

/// `document` takes the place of the stored one.
pub(crate) fn retry(
    store: &mut dyn Store,
    config: &Config,
    entry: &SetAside,
    document: Option<String>,
) -> anyhow::Result<()> {
    let contents = store.contents(entry.number)?;
    let document = document.map_or(contents.document, String::into_bytes);
    ensure!(!document.is_empty(), "it was never stored, so it can only be discarded");
    let still_damaged = "it still cannot be read";
    let mended = match entry.subject.clone() {
        Subject::Room(id) => {
            ensure!(
                config.location(id).is_none(),
                "its location has gone on without this battle, so it can only be discarded"
            );
            let state = String::from_utf8(document).context(still_damaged)?;
            let (log, progress) = (contents.log, contents.progress);
            let seated = arena_seats(id, &state, (&log, &progress)).context(still_damaged)?;
            let (by_mail, seated) = (seated.is_none(), seated.unwrap_or_default());
            Mended::Arena { id, state, log, progress, seated, by_mail }
        }
        Subject::Holder(key) => {
            let (key, holder) = Holder::from_row(key, &document).context(still_damaged)?;
            let is_character = holder.kind == HolderKind::Character;
            ensure!(
                is_character == key.starts_with(&Holder::character_key("")),
                "it is of another kind"
            );
            check_items_are_free(store, &holder)?;
            let world = config.game.world.as_ref().filter(|_| !is_character);
            let location = world.and_then(|world| Some(world.locations.get(&holder.location)?.id));
            Mended::Holder { key, holder, location }
        }
        Subject::Parcel(account, key) => {
            let change = serde_json::from_slice(&document).context(still_damaged)?;
            Mended::Parcel { account, key, change }
        }
        Subject::Result(cursor) => {
            let players = serde_json::from_slice(&document).context(still_damaged)?;
            Mended::Result { cursor, players }
        }
    };
    store.put_back(entry.number, &mended)
}

/// A document from a backup can name items that have changed hands since.
fn check_items_are_free(store: &mut dyn Store, holder: &Holder) -> anyhow::Result<()> {
    let mut ids = BTreeSet::new();
    for item in &holder.items {
        ensure!(ids.insert(item.id), "item {} is in it twice", item.id);
    }
    for (key, other) in store.census()?.holders {
        if let Some(item) = other.items.iter().find(|item| ids.contains(&item.id)) {
            anyhow::bail!("item {} is with {key} now; take it out of the document", item.id);
        }
    }
    Ok(())
}

/// Nothing tells which items a damaged holder had, but for their being nowhere. Those of one that is
/// still set aside go too, and are entered again if it is put back. Returns how many there were.
pub(crate) fn write_off_lost_items(
    store: &mut dyn Store,
    config: &Config,
) -> anyhow::Result<usize> {
    let census = store.census()?;
    // The room that has it can still write it anew, with all of its items.
    if let Some(damaged) = census.unreadable.first() {
        anyhow::bail!("{} cannot be read, and has not been set aside yet", damaged.subject);
    }
    let lost = audit(&census, &config.game.catalog).nowhere;
    store.write_off(&lost).map(|()| lost.len())
}
