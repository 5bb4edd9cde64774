//! Reads the stored rooms back. Nothing is simulated.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use wego_protocol::BattleId;
use wego_protocol::net::Entropy;

use super::arena::{SavedArena, StoredArena};
use super::site::{SavedSite, SiteStart};
use super::{Command, Commands};
use crate::config::Config;
use crate::store::{Holder, Journal, Store, StoredRoom};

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

/// Whether a stored room is a location, and the accounts that it seats.
pub(crate) fn describe(state: &str) -> anyhow::Result<(bool, Vec<String>)> {
    Ok(match serde_json::from_str(state).context("a stored room is damaged")? {
        Saved::Arena(arena) => {
            (false, arena.seats().iter().map(|(account, _)| account.to_string()).collect())
        }
        Saved::Location(site) => {
            (true, site.fighters().iter().map(|account| account.to_string()).collect())
        }
    })
}

/// For a server that is alone: the commands that open every stored arena, newest first, and then
/// every location of the world.
pub(crate) fn recover(
    store: &mut dyn Store,
    config: &Config,
    entropy: &mut Entropy,
) -> anyhow::Result<Commands> {
    let mut rooms = store.claim_rooms()?;
    for location in config.world.iter().flat_map(|world| world.locations.values()) {
        let stored = rooms
            .iter()
            .position(|room| room.journal.room == location.id)
            .map(|index| rooms.remove(index));
        rooms.push(stored.unwrap_or(StoredRoom {
            journal: Journal::new(location.id),
            state: String::new(),
            log: Vec::new(),
        }));
    }
    rooms.into_iter().filter_map(|room| reopen(store, config, entropy, room).transpose()).collect()
}

/// The command that opens a stored room. A location that is no longer in the world has none.
pub(crate) fn reopen(
    store: &mut dyn Store,
    config: &Config,
    entropy: &mut Entropy,
    room: StoredRoom,
) -> anyhow::Result<Option<(BattleId, Command)>> {
    let (StoredRoom { journal, state, log }, id) = (&room, room.journal.room);
    let saved = (!state.is_empty()).then(|| serde_json::from_str(state)).transpose();
    let saved = match saved.with_context(|| format!("the stored room {:016x} is damaged", id.0))? {
        Some(Saved::Arena(saved)) => {
            return Ok(Some((
                id,
                Command::Resume(Box::new(StoredArena::new(*journal, saved, log)?)),
            )));
        }
        Some(Saved::Location(saved)) => saved,
        None => SavedSite::default(),
    };
    let Some(world) = &config.world else { return Ok(None) };
    let Some(location) = world.locations.values().find(|location| location.id == id) else {
        return Ok(None);
    };
    let mut holders: BTreeMap<String, Holder> =
        store.holders_in(&location.name)?.into_iter().collect();
    for account in saved.fighters() {
        holders.extend(
            store
                .character(&account)?
                .map(|character| (Holder::character_key(&account), character)),
        );
    }
    let randomness = (entropy.fork(), config.settings.dice(id.0, entropy));
    let start = SiteStart::new(
        (Arc::clone(world), location.clone()),
        *journal,
        saved,
        log,
        holders,
        randomness,
    )?;
    Ok(Some((id, Command::OpenSite(Box::new(start)))))
}
