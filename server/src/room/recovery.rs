//! Reads the stored rooms back at start-up. Nothing is simulated.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use wego_protocol::net::Entropy;

use super::arena::{SavedArena, StoredArena};
use super::site::{SavedSite, SiteStart};
use super::{Command, Commands};
use crate::config::Config;
use crate::store::{Holder, Journal, Store};

/// A room's state, as it is stored.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Saved {
    Arena(SavedArena),
    Location(SavedSite),
}

impl Saved {
    pub(super) fn to_json(&self) -> String {
        let mut json = Vec::with_capacity(16 << 10);
        serde_json::to_writer(&mut json, self)
            .expect("a room's state has only string and number keys");
        String::from_utf8(json).expect("JSON is text")
    }
}

/// The commands that open every stored arena, newest first, and every location of the world.
pub(crate) fn recover(
    store: &mut dyn Store,
    config: &Config,
    entropy: &mut Entropy,
) -> anyhow::Result<Commands> {
    let (mut commands, mut sites) = (Vec::new(), BTreeMap::new());
    for room in store.claim_rooms()? {
        let id = room.journal.room;
        match serde_json::from_str(&room.state)
            .with_context(|| format!("the stored room {:016x} is damaged", id.0))?
        {
            Saved::Arena(saved) => commands.push((
                id,
                Command::Resume(Box::new(StoredArena::new(room.journal, saved, room.log)?)),
            )),
            Saved::Location(saved) => drop(sites.insert(id, (room.journal, Some(saved), room.log))),
        }
    }
    for (world, location) in config
        .world
        .iter()
        .flat_map(|world| world.locations.values().map(move |location| (world, location)))
    {
        let (journal, saved, log) =
            sites.remove(&location.id).unwrap_or((Journal::new(location.id), None, Vec::new()));
        let mut holders: BTreeMap<String, Holder> =
            store.holders_in(&location.name)?.into_iter().collect();
        for account in saved.iter().flat_map(SavedSite::fighters) {
            holders.extend(
                store
                    .character(&account)?
                    .map(|character| (Holder::character_key(&account), character)),
            );
        }
        let start = SiteStart::new(
            (Arc::clone(world), location.clone()),
            journal,
            saved,
            log,
            holders,
            (entropy.fork(), config.settings.dice(location.id.0, entropy)),
        )?;
        commands.push((location.id, Command::OpenSite(Box::new(start))));
    }
    Ok(commands)
}
