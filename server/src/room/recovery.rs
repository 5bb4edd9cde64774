//! Reads the stored rooms back. Nothing is simulated.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, anyhow, bail};
use serde::{Deserialize, Serialize};
use wego_content::replay::{Header, Replay};
use wego_protocol::BattleId;
use wego_protocol::net::Entropy;

use super::arena::{SavedArena, SharedParts, StoredArena};
use super::location::{SavedLocation, StoredLocation};
use super::{Command, Commands, Output};
use crate::settings::Config;
use crate::store::shared::mail;
use crate::store::{
    CommitCounter, Damaged, Holder, HolderKind, Sqlite, Store, StoredRoom, Subject, is_permanent,
    past_damage, set_aside,
};

/// A room's state, as it is stored.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Saved {
    Arena(Box<SavedArena>),
    Location(SavedLocation),
}

impl Saved {
    pub(super) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a room's state has only string and number keys")
    }
}

/// Whether a stored room is a location, and the accounts that it seats.
pub(crate) fn describe(state: &str) -> anyhow::Result<(bool, Vec<String>)> {
    Ok(match read_state(state).context("a stored room is damaged")? {
        Saved::Arena(arena) => {
            (false, arena.seats().iter().map(|(account, _)| account.to_string()).collect())
        }
        Saved::Location(location) => {
            (true, location.fighters().iter().map(|account| account.to_string()).collect())
        }
    })
}

/// The accounts that an arena seats, or `None` if it is by mail. It fails unless the arena can be resumed.
pub(super) fn arena_seats(
    id: BattleId,
    state: &str,
    log_and_progress: (&[u8], &[u8]),
) -> anyhow::Result<Option<Vec<String>>> {
    let Saved::Arena(saved) = serde_json::from_str(state)? else { bail!("it is no arena") };
    let saved = StoredArena::new(
        CommitCounter::new(id),
        *saved,
        log_and_progress,
        &mut SharedParts::default(),
    )?
    .saved;
    Ok((!saved.is_by_mail())
        .then(|| saved.seats().iter().map(|(account, _)| account.to_string()).collect()))
}

/// Only a location that has never committed has an empty state.
fn read_state(state: &str) -> serde_json::Result<Saved> {
    match state {
        "" => Ok(Saved::Location(SavedLocation::default())),
        _ => serde_json::from_str(state),
    }
}

/// For a server that is alone: the commands that open every stored arena, newest first, and every
/// location of the world.
pub(crate) fn load_all_rooms(
    store: &mut Sqlite,
    config: &Config,
    entropy: &mut Entropy,
) -> anyhow::Result<Commands> {
    let mut ids = store.all_rooms()?;
    let stored: BTreeSet<BattleId> = ids.iter().copied().collect();
    ids.extend(config.location_ids().filter(|id| !stored.contains(id)));
    load_rooms(store, config, entropy, &ids)
}

/// Takes these rooms, and returns the commands that open them. What is damaged is set aside.
pub(super) fn load_rooms(
    store: &mut dyn Store,
    config: &Config,
    entropy: &mut Entropy,
    ids: &[BattleId],
) -> anyhow::Result<Commands> {
    let mut commands = Vec::new();
    match try_to_load(store, config, entropy, ids) {
        Err(error) if is_permanent(&error) && ids.len() > 1 => {
            for id in ids {
                commands.extend(load_rooms(store, config, entropy, &[*id])?);
            }
        }
        Err(error) if is_permanent(&error) => {
            let damaged = Damaged { subject: Subject::Room(ids[0]), cause: format!("{error:#}") };
            // If it cannot even be moved, that has been logged and counted.
            set_aside(store, &damaged)
                .or_else(|it| if is_permanent(&it) { Ok(()) } else { Err(it) })?
        }
        loaded => commands = loaded?,
    }
    Ok(commands)
}

fn try_to_load(
    store: &mut dyn Store,
    config: &Config,
    entropy: &mut Entropy,
    ids: &[BattleId],
) -> anyhow::Result<Commands> {
    let (mut commands, mut missing) = (Vec::new(), BTreeSet::from_iter(ids.iter().copied()));
    let shared = &mut SharedParts::default();
    for mut room in store.take_rooms(ids)? {
        let (id, claimed) = (room.commits.room, std::mem::take(&mut room.claimed));
        match load_room(store, config, entropy, shared, room)
            .map_err(anyhow::Error::downcast::<Damaged>)
        {
            Ok(loaded) => {
                missing.remove(&id);
                commands.extend(loaded.into_iter().map(|command| (id, command)));
            }
            Err(Ok(damaged)) => set_aside(store, &damaged)?,
            Err(Err(error)) => return Err(error),
        }
        if !claimed.is_empty() {
            commands.push((id, Command::Forward(Output::Claimed(claimed))));
        }
    }
    // A location opens without what was set aside. Servers that share a store make its room first.
    let is_alone = config.settings.database.is_empty();
    for id in config.location_ids().filter(|id| is_alone && missing.contains(id)) {
        let loaded = load_room(store, config, entropy, shared, StoredRoom::blank(id))?;
        commands.extend(loaded.into_iter().map(|command| (id, command)));
    }
    Ok(commands)
}

fn load_room(
    store: &mut dyn Store,
    config: &Config,
    entropy: &mut Entropy,
    shared: &mut SharedParts,
    StoredRoom { mut commits, state, log, progress, .. }: StoredRoom,
) -> anyhow::Result<Vec<Command>> {
    let id = commits.room;
    let damaged = |error: anyhow::Error| Subject::Room(id).damaged(error);
    let mut saved = match read_state(&state).map_err(|error| damaged(error.into()))? {
        Saved::Arena(saved) => {
            let mut stored =
                StoredArena::new(commits, *saved, (&log, &progress), shared).map_err(damaged)?;
            stored.header.setup.kinds = config.objectives().clone();
            wego_sim::Battle::can_restore(&stored.header.setup)
                .map_err(|error| damaged(error.into()))?;
            if stored.saved.is_by_mail()
                && stored.keep_only(&store.with_sql(|sql| mail::members(sql, id))?)
            {
                store.rewrite_log_head(id, &|head| stored.with_names(head).map_err(damaged))?;
            }
            return Ok(vec![Command::ResumeArena(Box::new(stored))]);
        }
        Saved::Location(saved) => saved,
    };
    let header = saved.has_battle().then(|| Replay::read("its log", &log[..]).map(|it| it.header));
    let mut header = header.transpose().map_err(|problem| damaged(problem.into()))?;
    if header.is_none() && !log.is_empty() {
        return Err(damaged(anyhow!("it has a log, and no battle")));
    }
    let Some((world, location)) = config.location(id) else {
        // Its players go on elsewhere, so its battle must never be resumed.
        let outputs = saved.call_off_battle(header, log, &mut commits, true);
        return Ok(outputs.into_iter().map(Command::Forward).collect());
    };
    let holders = past_damage(store, |store| holders_of(store, &location.name, &saved))?;
    let mut commands = Vec::new();
    let is_outdated = |header: &mut Header| !saved.agrees_with(&holders, header);
    if let Some(header) = header.take_if(is_outdated) {
        let outputs = saved.call_off_battle(Some(header), log, &mut commits, false);
        commands.extend(outputs.into_iter().map(Command::Forward));
    }
    // With no battle, characters are fetched as they come.
    let is_here = |holder: &Holder| saved.has_battle() || holder.kind != HolderKind::Character;
    let holders = holders.into_iter().filter(|(_, holder)| is_here(holder)).collect();
    commands.push(Command::OpenLocation(Box::new(StoredLocation {
        world: world.clone(),
        config: location.clone(),
        commits,
        saved,
        battle_setup: header.map(|header| header.setup),
        holders,
        ids: entropy.fork(),
        dice: config.settings.dice(id.0, entropy),
    })));
    Ok(commands)
}

/// Its NPCs and piles, and the characters in its battle.
fn holders_of(
    store: &mut dyn Store,
    location: &str,
    saved: &SavedLocation,
) -> anyhow::Result<BTreeMap<String, Holder>> {
    let mut holders: BTreeMap<String, Holder> = store.holders_in(location)?.into_iter().collect();
    for account in saved.fighters() {
        let character = store.character(&account)?;
        holders.extend(character.map(|character| (Holder::character_key(&account), character)));
    }
    Ok(holders)
}
