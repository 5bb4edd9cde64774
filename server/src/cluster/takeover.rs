//! Shares the rooms out among the servers, and takes over those of a server that has died.

use std::collections::BTreeMap;
use std::time::Duration;

use wego_protocol::BattleId;
use wego_protocol::net::Moment;

use crate::hub::Peers;
use crate::store::{LEASE_OF_THE_LIVING, LocationOwner, Member, Postgres, Store};

/// How often the lease is renewed and the rooms are shared out.
pub(super) const TICK_MS: u64 = 250;
/// Keeps commits from waiting long behind the loading of rooms.
const ARENAS_PER_TICK: u32 = 200;
/// With fewer arenas than this to go round, whoever comes first takes them all.
const LEAST_SHARE: usize = 10;
/// How long after asking a location to go this server will not take it back.
const HANDOVER_MS: u64 = 2000;
/// With less left, a server can be removed by another before this one has had two more ticks.
const LEASE_OF_THE_DYING: Duration = Duration::from_millis(3 * TICK_MS);

pub(super) struct Takeover {
    lease: Duration,
    /// Since when this server has renewed its lease without a break.
    steady_since: Option<Moment>,
    handed_over: BTreeMap<BattleId, Moment>,
}

/// What the hub is told after one tick.
pub(super) struct Share {
    /// Rooms that no server has, and that this one is to take.
    pub(super) take: Vec<BattleId>,
    /// The locations that it has, by the database. Any that is not open must be loaded again.
    pub(super) keep: Vec<BattleId>,
    /// Locations over this server's share.
    pub(super) hand_over: Vec<BattleId>,
    pub(super) peers: Peers,
}

impl Takeover {
    pub(super) fn new(lease: Duration) -> Self {
        Self { lease, steady_since: None, handed_over: BTreeMap::new() }
    }

    pub(super) fn note_renewal(&mut self, now: Moment) {
        self.steady_since.get_or_insert(now);
    }

    /// This server's lease could not be renewed, or had run out.
    pub(super) fn note_break(&mut self) {
        self.steady_since = None;
    }

    /// Frees the rooms of dead servers, and picks the rooms that this one is to take and to give up.
    /// `world` has the locations of its configuration.
    pub(super) fn share_out(
        &mut self,
        now: Moment,
        us: &Member,
        world: &[BattleId],
        store: &mut Postgres,
    ) -> anyhow::Result<Share> {
        // After the database itself was away, everyone's lease has run out, and nobody is dead.
        if self.steady_since.is_some_and(|since| now - since >= self.lease.as_millis() as u64 / 2) {
            for address in store.membership().remove_expired()? {
                tracing::warn!(
                    address,
                    "a server's lease has run out, so its rooms are taken over"
                );
            }
        }
        let mut members = store.membership().members()?;
        let locations = store.membership().location_owners(world)?;
        let (mut take, hand_over) = self.share_locations(now, us, &members, &locations);
        if !us.draining {
            let mut orphans = store.orphaned_rooms(ARENAS_PER_TICK * members.len() as u32)?;
            // A location that is not in the world is taken only to call its battle off.
            orphans.retain(|room| !world.contains(room));
            let serving = members.iter().filter(|member| !member.draining).count();
            let share = orphans.len().div_ceil(serving.max(1)).max(LEAST_SHARE);
            take.extend(orphans.into_iter().take(share));
        }
        let own = locations.iter().filter(|location| location.owner == Some(us.id));
        let keep = own.map(|location| location.id).collect();
        members.retain(|member| member.id != us.id);
        let address = |location: &LocationOwner| {
            Some((
                location.id,
                members.iter().find(|peer| Some(peer.id) == location.owner)?.address,
            ))
        };
        // A traveller who was sent to a dead server would have to wait out his call.
        let late = store.membership().late_members(LEASE_OF_THE_LIVING)?;
        let is_alive = |it: &&LocationOwner| it.owner.is_some_and(|owner| !late.contains(&owner));
        let locations = locations.iter().filter(is_alive).filter_map(address).collect();
        let dying = if late.is_empty() {
            late
        } else {
            store.membership().late_members(LEASE_OF_THE_DYING)?
        };
        let is_any_dying = members.iter().any(|member| dying.contains(&member.id));
        Ok(Share { take, keep, hand_over, peers: Peers { locations, members, is_any_dying } })
    }

    /// Each server that hosts locations takes them up to an even share. Returns those to take,
    /// and those over the share.
    fn share_locations(
        &mut self,
        now: Moment,
        us: &Member,
        members: &[Member],
        locations: &[LocationOwner],
    ) -> (Vec<BattleId>, Vec<BattleId>) {
        let hosts = members.iter().filter(|member| member.hosts_locations && !member.draining);
        let hosts: Vec<i64> = hosts.map(|member| member.id).collect();
        let owned_by = |owner: Option<i64>| {
            locations
                .iter()
                .filter(move |location| location.owner == owner)
                .map(|location| location.id)
        };
        let own: Vec<BattleId> = owned_by(Some(us.id)).collect();
        let share = match hosts.iter().position(|id| *id == us.id) {
            Some(rank) => {
                locations.len() / hosts.len() + usize::from(rank < locations.len() % hosts.len())
            }
            None if hosts.is_empty() => own.len(),
            None => 0,
        };
        // A location that is in battle does not go, so each tick starts the pick one further on.
        let start = (now.0 / TICK_MS) as usize % own.len().max(1);
        let surplus = own.iter().cycle().skip(start).take(own.len().saturating_sub(share));
        let surplus: Vec<BattleId> = surplus.copied().collect();
        self.handed_over.retain(|_, asked| now - *asked < HANDOVER_MS);
        self.handed_over.extend(surplus.iter().map(|location| (*location, now)));
        let free = owned_by(None).filter(|location| !self.handed_over.contains_key(location));
        (free.take(share.saturating_sub(own.len())).collect(), surplus)
    }
}
