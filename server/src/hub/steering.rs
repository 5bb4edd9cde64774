//! What signals and the admin API ask of the hub.

use std::collections::BTreeMap;
use std::sync::Arc;

use metrics::gauge;
use serde::Serialize;
use wego_protocol::net::Moment;
use wego_protocol::{BattleId, Farewell, ServerMessage};

use super::Hub;
use super::lobby::Place;
use super::travel::PORTER;
use crate::config::Config;
use crate::room::Command;
use crate::store::{Job, Penalty, Sanction};

const REMEMBERED_ANNOUNCEMENTS: usize = 1024;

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

impl Hub {
    pub(crate) fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// Battles that start from now on get the new rules and maps.
    pub(crate) fn reconfigure(&mut self, config: Arc<Config>) {
        for party in self.lobby.parties.values_mut() {
            if let Ok(edited) = config.modes.get(&party.mode.info.name) {
                party.follow(edited);
            }
        }
        (self.config, self.lobby.config) = (config.clone(), config.clone());
        self.tell_sites(|| Command::Reconfigure(config.clone()));
    }

    pub(super) fn tell_sites(&mut self, command: impl Fn() -> Command) {
        self.lobby.commands.extend(self.lobby.sites.iter().map(|site| (*site, command())));
    }

    pub(crate) fn is_draining(&self) -> bool {
        self.lobby.draining
    }

    pub(crate) fn set_draining(&mut self, on: bool) {
        if on != self.lobby.draining {
            gauge!(crate::metrics::DRAINING).set(u8::from(on));
            self.broadcast(&ServerMessage::Draining { on });
            self.lobby.set_draining(on);
        }
    }

    pub(crate) fn arenas(&self) -> usize {
        self.lobby.battles.len()
    }

    pub(crate) fn sessions(&self) -> usize {
        self.visitors.len()
    }

    /// Says whether this key is a new one.
    pub(crate) fn announce(&mut self, key: String, text: String) -> bool {
        if self.announced.contains(&key) {
            return false;
        }
        self.announced.truncate(REMEMBERED_ANNOUNCEMENTS - 1);
        self.announced.push_front(key);
        self.broadcast(&ServerMessage::Announcement { text });
        true
    }

    fn broadcast(&mut self, message: &ServerMessage) {
        let mut peers: Vec<_> =
            self.lobby.accounts.values().filter_map(|known| known.peer).collect();
        peers.sort_unstable();
        self.lobby.messages.extend(peers.into_iter().map(|peer| (peer, message.clone())));
    }

    /// Ends his session, and takes him out of his room. Says whether he had either.
    pub(crate) fn kick(&mut self, now: Moment, account: &Arc<str>, reason: Farewell) -> bool {
        let was_here = self.lobby.accounts.contains_key(account);
        if let Some((peer, _)) = self.lobby.connection_of(account) {
            self.dismiss(now, peer, reason);
            self.settle(now);
        }
        match self.lobby.place_of(account) {
            Place::Party(code) => self.lobby.leave_party(code, account),
            Place::Seated(battle, seat) => {
                self.lobby.commands.push((battle, Command::Leave(seat)));
                self.lobby.make_idle(account);
            }
            // His soldier stays until his location's battle is over, as after any logout.
            Place::Idle | Place::World { .. } => {}
        }
        was_here
    }

    /// `None` lifts it.
    pub(crate) fn set_sanction(
        &mut self,
        now: Moment,
        account: Arc<str>,
        penalty: Penalty,
        sanction: Option<Sanction>,
    ) {
        match sanction {
            Some(sanction) => self.sanctions.insert((penalty, account.clone()), sanction),
            None => self.sanctions.remove(&(penalty, account.clone())),
        };
        if self.suffers(&account, Penalty::Ban) {
            self.kick(now, &account, Farewell::BANNED);
        }
    }

    /// The one that holds now.
    pub(crate) fn sanction(&self, account: &Arc<str>, penalty: Penalty) -> Option<&Sanction> {
        self.sanctions
            .get(&(penalty, account.clone()))
            .filter(|sanction| sanction.holds_at((self.date)()))
    }

    pub(super) fn suffers(&self, account: &Arc<str>, penalty: Penalty) -> bool {
        self.sanction(account, penalty).is_some()
    }

    /// Says false if he is not in the world, so that a job can deliver his parcels at once.
    pub(crate) fn recall(&mut self, account: &Arc<str>) -> bool {
        self.lobby.recall(account)
    }

    /// The job runs after what `room` has committed so far. With `None`, it runs before the
    /// character of anyone who enters the world from now on is fetched.
    pub(crate) fn ask_store(&mut self, room: Option<BattleId>, job: Job) {
        self.lobby.commands.push((room.unwrap_or(PORTER), Command::Job(job)));
    }

    pub(crate) fn player(&self, account: &Arc<str>) -> Option<PlayerSummary> {
        let known = self.lobby.accounts.get(account)?;
        let (place, room) = match known.place {
            Place::Idle => ("idle", None),
            Place::Party(code) => ("waiting", Some(String::from_utf8_lossy(&code).into_owned())),
            Place::Seated(battle, _) => ("arena", Some(format!("{:016x}", battle.0))),
            Place::World { site, .. } => ("world", Some(format!("{:016x}", site.0))),
        };
        let round_trip_ms = known.peer.and_then(|peer| self.listener.round_trip_ms(peer));
        let (account, name, online) = (account.clone(), known.name.clone(), known.peer.is_some());
        Some(PlayerSummary { account, name, online, round_trip_ms, place, room })
    }

    /// The first `limit` whose accounts sort after `after`.
    pub(crate) fn players(&self, after: &str, limit: usize) -> Vec<PlayerSummary> {
        let accounts = self.lobby.accounts.keys().filter(|account| ***account > *after);
        first(accounts.collect(), limit)
            .into_iter()
            .filter_map(|account| self.player(account))
            .collect()
    }

    /// The first `limit` whose ids sort after `after`.
    pub(crate) fn rooms(&self, after: &str, limit: usize) -> Vec<RoomSummary> {
        let mut travellers: BTreeMap<BattleId, Vec<Arc<str>>> = BTreeMap::new();
        for (account, known) in &self.lobby.accounts {
            if let Place::World { site, .. } = known.place {
                travellers.entry(site).or_default().push(account.clone());
            }
        }
        let hex = |id: BattleId| format!("{:016x}", id.0);
        let summary = |id, kind, name: &str, players| RoomSummary {
            id,
            kind,
            name: name.to_owned(),
            players,
        };
        let from = u64::from_str_radix(after, 16).ok().filter(|_| after.len() == 16);
        let arenas = self
            .lobby
            .battles
            .range(BattleId(from.unwrap_or(0))..)
            .filter(|(id, _)| *hex(**id) > *after)
            .take(limit);
        let arenas = arenas
            .map(|(id, roster)| summary(hex(*id), "arena", &roster.mode, roster.accounts.clone()));
        let sites = self
            .config
            .world
            .iter()
            .flat_map(|world| world.locations.values())
            .filter(|site| self.lobby.sites.contains(&site.id))
            .map(|site| {
                summary(
                    hex(site.id),
                    "location",
                    &site.name,
                    travellers.remove(&site.id).unwrap_or_default(),
                )
            });
        let parties = self.lobby.parties.iter().map(|(code, party)| {
            let players = party.members.iter().map(|member| member.account.clone()).collect();
            let kind = if party.private { "private" } else { "queue" };
            summary(
                String::from_utf8_lossy(code).into_owned(),
                kind,
                &party.mode.info.name,
                players,
            )
        });
        let mut rooms: Vec<_> =
            arenas.chain(sites).chain(parties).filter(|room| *room.id > *after).collect();
        rooms.sort_unstable_by(|one, other| one.id.cmp(&other.id));
        rooms.truncate(limit);
        rooms
    }
}

/// Sorts no more than it returns, since this runs on the socket's thread.
fn first<T: Ord>(mut all: Vec<T>, limit: usize) -> Vec<T> {
    if all.len() > limit {
        all.select_nth_unstable(limit);
        all.truncate(limit);
    }
    all.sort_unstable();
    all
}
