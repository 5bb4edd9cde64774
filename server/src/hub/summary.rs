//! The lobby's players and rooms, as the admin API lists them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use wego_protocol::BattleId;

use super::lobby::{Lobby, Place, Visit};
use super::sessions::Sessions;

/// Someone who is connected or has a place.
#[derive(Serialize)]
pub(crate) struct PlayerSummary {
    account: Arc<str>,
    name: String,
    online: bool,
    round_trip_ms: Option<u64>,
    place: &'static str,
    room: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct RoomSummary {
    id: String,
    kind: &'static str,
    /// Its mode, or the location.
    name: String,
    players: Vec<Arc<str>>,
}

fn hex(id: BattleId) -> String {
    format!("{:016x}", id.0)
}

pub(super) fn player(
    account: &Arc<str>,
    lobby: &Lobby,
    sessions: &Sessions,
) -> Option<PlayerSummary> {
    let known = lobby.accounts().get(account)?;
    let (place, room) = match known.place {
        Place::Idle => ("idle", None),
        Place::Queue(code) | Place::Party(code) => ("waiting", Some(code.to_string())),
        Place::Visiting(Visit::Asking { .. } | Visit::Entry(_) | Visit::Waking(_)) => {
            ("idle", None)
        }
        Place::Visiting(Visit::Match(battle, _)) => ("mail", Some(hex(battle))),
        Place::Visiting(Visit::Watching(battle)) => ("watching", Some(hex(battle))),
        Place::Arena(battle, _) => ("arena", Some(hex(battle))),
        Place::World { location, .. } => ("world", Some(hex(location))),
    };
    let round_trip_ms = known.peer.and_then(|peer| sessions.round_trip_ms(peer));
    let (account, name, online) = (account.clone(), known.name.clone(), known.peer.is_some());
    Some(PlayerSummary { account, name, online, round_trip_ms, place, room })
}

/// The first `limit` whose accounts sort after `after`.
pub(super) fn players(
    after: &str,
    limit: usize,
    lobby: &Lobby,
    sessions: &Sessions,
) -> Vec<PlayerSummary> {
    let accounts = lobby.accounts().all().map(|(account, _)| account);
    let mut accounts: Vec<_> = accounts.filter(|account| ***account > *after).collect();
    // It sorts no more than it returns, since this runs on the socket's thread.
    if accounts.len() > limit {
        accounts.select_nth_unstable(limit);
        accounts.truncate(limit);
    }
    accounts.sort_unstable();
    accounts.into_iter().filter_map(|account| player(account, lobby, sessions)).collect()
}

/// The first `limit` whose ids sort after `after`.
pub(super) fn rooms(after: &str, limit: usize, lobby: &Lobby) -> Vec<RoomSummary> {
    let summary =
        |id, kind, name: &str, players| RoomSummary { id, kind, name: name.into(), players };

    let from = u64::from_str_radix(after, 16).ok().filter(|_| after.len() == 16);
    let arenas = lobby.arenas().rosters().range(BattleId(from.unwrap_or(0))..);
    let arenas = arenas.filter(|(id, _)| *hex(**id) > *after).take(limit);
    let arenas = arenas
        .map(|(id, roster)| summary(hex(*id), "arena", &roster.mode, roster.accounts.clone()));

    let mut travellers: BTreeMap<BattleId, Vec<Arc<str>>> = BTreeMap::new();
    for (account, known) in lobby.accounts().all() {
        if let Place::World { location, .. } = known.place {
            travellers.entry(location).or_default().push(account.clone());
        }
    }
    let locations = lobby.config().game.world.iter().flat_map(|world| world.locations.values());
    let locations =
        locations.filter(|location| lobby.travellers().locations().contains(&location.id));
    let locations = locations.map(|location| {
        let players = travellers.remove(&location.id).unwrap_or_default();
        summary(hex(location.id), "location", &location.name, players)
    });

    let parties = lobby.matchmaking().parties().map(|(code, party)| {
        let kind = if party.is_private() { "private" } else { "queue" };
        summary(code.to_string(), kind, &party.mode().info.name, party.accounts())
    });

    let queues = lobby.queues().all();
    let queues =
        queues.map(|it| summary(it.code.to_string(), "queue", &it.mode.info.name, it.accounts()));
    let mut rooms: Vec<_> = arenas
        .chain(locations)
        .chain(parties)
        .chain(queues)
        .filter(|room| *room.id > *after)
        .collect();
    rooms.sort_unstable_by(|one, other| one.id.cmp(&other.id));
    rooms.truncate(limit);
    rooms
}
