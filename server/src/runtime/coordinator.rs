//! The thread that keeps this server's lease, takes and gives up rooms, and answers the hub's
//! questions, all by asking the database.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use metrics::counter;
use wego_protocol::BattleId;
use wego_protocol::net::{Clock, Entropy, Moment};

use super::{Desk, Outages};
use crate::config::Config;
use crate::hub::{Inquiry, Survey};
use crate::metrics as names;
use crate::room::reopen;
use crate::store::{Member, Postgres, Site};

const TICK_MS: u64 = 400;
const TRIM_MS: u64 = 10_000;
/// These two keep the lease from waiting long for its renewal.
const QUESTIONS_PER_BATCH: usize = 200;
const ARENAS_PER_TICK: u32 = 200;
/// How long after asking a location to go this server will not take it back.
const HANDOVER_MS: u64 = 2000;

pub(super) struct Coordinator {
    pub(super) store: Postgres,
    pub(super) us: Member,
    pub(super) config: Arc<Config>,
    pub(super) clock: Clock,
    pub(super) desk: Desk,
    pub(super) outages: Arc<Outages>,
    pub(super) draining: Arc<AtomicBool>,
    /// Since when it has renewed without a break.
    pub(super) steady_since: Option<Moment>,
    /// Rooms that it may have taken, and has not given to the hub yet.
    pub(super) adopting: Vec<BattleId>,
    pub(super) handed_over: BTreeMap<BattleId, Moment>,
}

/// The socket's thread's end. The thread ends if the server is replaced.
pub(super) struct Membership {
    pub(super) inquiries: Sender<Vec<Inquiry>>,
    thread: JoinHandle<()>,
}

impl Membership {
    pub(super) fn is_lost(&self) -> bool {
        self.thread.is_finished()
    }

    /// Frees all that this server has, so that others need not wait for its lease to run out.
    pub(super) fn leave(self) {
        drop(self.inquiries);
        self.thread.join().ok();
    }
}

impl Coordinator {
    /// Takes a lease first.
    pub(super) fn spawn(mut self) -> anyhow::Result<Membership> {
        let asked = self.clock.now();
        self.store.join(&self.us, self.lease(), &self.site_ids())?;
        self.outages.extend_lease(asked + self.lease().as_millis() as u64);
        let (inquiries, inbox) = channel();
        let thread =
            thread::Builder::new().name("cluster".into()).spawn(move || self.run(&inbox))?;
        Ok(Membership { inquiries, thread })
    }

    fn lease(&self) -> Duration {
        Duration::from_millis(self.config.settings.cluster.lease_ms.into())
    }

    fn site_ids(&self) -> Vec<BattleId> {
        self.config
            .world
            .iter()
            .flat_map(|world| world.locations.values())
            .map(|site| site.id)
            .collect()
    }

    fn run(mut self, inbox: &Receiver<Vec<Inquiry>>) {
        let (mut waiting, mut next_tick, mut next_trim, mut failing) =
            (Vec::new(), Moment(0), Moment(0), false);
        loop {
            let now = self.clock.now();
            let mut step = || {
                if next_tick <= now {
                    next_tick = now + TICK_MS;
                    if !self.renew(now)? {
                        return Ok(false);
                    }
                    self.share_out(now)?;
                }
                if next_trim <= now {
                    next_trim = now + TRIM_MS;
                    self.store.trim_replays(self.config.settings.replays)?;
                }
                self.answer(&mut waiting).map(|()| true)
            };
            match step() {
                Ok(true) => failing = false,
                Ok(false) => return self.desk.submit(|_, _| {}),
                Err(error) => {
                    counter!(names::STORE_ERRORS).increment(1);
                    if !std::mem::replace(&mut failing, true) {
                        tracing::error!(
                            error = format!("{error:#}"),
                            "the database cannot be reached"
                        );
                    }
                    thread::sleep(super::storekeeper::RETRY);
                }
            }
            let patience = if waiting.is_empty() { self.clock.until(next_tick) } else { None };
            match inbox.recv_timeout(patience.unwrap_or_default()) {
                Err(RecvTimeoutError::Disconnected) => return drop(self.store.leave()),
                first => waiting.extend(first.into_iter().chain(inbox.try_iter()).flatten()),
            }
        }
    }

    /// Says false if this server has been replaced.
    fn renew(&mut self, now: Moment) -> anyhow::Result<bool> {
        self.us.draining = self.draining.load(Ordering::Relaxed);
        let steady_since = self.steady_since.take();
        if !self.store.renew(self.lease(), self.us.draining)? {
            self.outages.extend_lease(Moment(0));
            return Ok(false);
        }
        // From before it asked, so that it runs out here no later than in the database.
        let lapsed = self.outages.extend_lease(now + self.lease().as_millis() as u64);
        if lapsed {
            tracing::warn!("the lease had run out, but no room was taken over, so play resumes");
        }
        self.steady_since = steady_since.filter(|_| !lapsed).or(Some(now));
        Ok(true)
    }

    fn answer(&mut self, waiting: &mut Vec<Inquiry>) -> anyhow::Result<()> {
        let count = waiting.len().min(QUESTIONS_PER_BATCH);
        if count > 0 {
            let keepers =
                self.store.answer(waiting[..count].iter().map(|(question, _)| question))?;
            let answered: Vec<_> = waiting.drain(..count).zip(keepers).collect();
            self.desk.submit(|hub, now| {
                answered.into_iter().for_each(|((_, then), keeper)| then(hub, now, keeper))
            });
        }
        Ok(())
    }

    fn share_out(&mut self, now: Moment) -> anyhow::Result<()> {
        // After the database itself was away, everyone's lease has run out, and nobody is dead.
        if self.steady_since.is_some_and(|since| now - since >= self.lease().as_millis() as u64 / 2)
        {
            for address in self.store.reap()? {
                tracing::warn!(
                    address,
                    "a server's lease has run out, so its rooms are taken over"
                );
            }
        }
        let (members, sites) = (self.store.members()?, self.store.sites(&self.site_ids())?);
        self.balance(now, &members, &sites);
        if !self.us.draining {
            let orphans = self.store.orphaned_arenas(ARENAS_PER_TICK * members.len() as u32)?;
            let share = orphans
                .len()
                .div_ceil(members.iter().filter(|member| !member.draining).count().max(1));
            self.adopting.extend(orphans.into_iter().take(share.max(10)));
        }
        self.adopt()?;
        let peers: Vec<Member> =
            members.into_iter().filter(|member| member.id != self.us.id).collect();
        let address = |site: &Site| {
            Some((site.id, peers.iter().find(|peer| Some(peer.id) == site.owner)?.address))
        };
        let survey = Survey { sites: sites.iter().filter_map(address).collect(), peers };
        self.desk.submit(|hub, now| hub.take_survey(now, survey));
        Ok(())
    }

    /// Each server that hosts locations takes them up to an even share, and gives up any over it.
    fn balance(&mut self, now: Moment, members: &[Member], sites: &[Site]) {
        let hosts: Vec<i64> = members
            .iter()
            .filter(|member| member.hosts_locations && !member.draining)
            .map(|member| member.id)
            .collect();
        let own: Vec<BattleId> = sites
            .iter()
            .filter(|site| site.owner == Some(self.us.id))
            .map(|site| site.id)
            .collect();
        let share = match hosts.iter().position(|id| *id == self.us.id) {
            Some(rank) => sites.len() / hosts.len() + usize::from(rank < sites.len() % hosts.len()),
            None if hosts.is_empty() => own.len(),
            None => 0,
        };
        self.handed_over.retain(|_, asked| now - *asked < HANDOVER_MS);
        // One that is in battle stays, so each tick asks others.
        let start = (now.0 / TICK_MS) as usize;
        for site in own
            .iter()
            .cycle()
            .skip(start % own.len().max(1))
            .take(own.len().saturating_sub(share))
            .copied()
        {
            self.handed_over.insert(site, now);
            self.desk.submit(move |hub, _| hub.hand_over(site));
        }
        let free = sites
            .iter()
            .filter(|site| site.owner.is_none() && !self.handed_over.contains_key(&site.id));
        self.adopting.extend(free.map(|site| site.id).take(share.saturating_sub(own.len())));
    }

    fn adopt(&mut self) -> anyhow::Result<()> {
        let stored = self.store.adopt(&self.adopting)?;
        if !stored.is_empty() {
            let (sender, receiver) = channel();
            self.desk.submit(move |hub, _| drop(sender.send(hub.config().clone())));
            self.config = receiver.recv_timeout(Duration::from_secs(1))?;
        }
        let (mut rooms, mut entropy) = (Vec::new(), Entropy::system());
        for room in stored {
            let battle = room.journal.room;
            match reopen(&mut self.store, &self.config, &mut entropy, room) {
                Ok(command) => rooms.extend(command),
                Err(error) if error.is::<postgres::Error>() => return Err(error),
                Err(error) => {
                    tracing::error!(battle = %format_args!("{:016x}", battle.0), error = format!("{error:#}"), "a room could not open")
                }
            }
        }
        self.adopting.clear();
        if !rooms.is_empty() {
            tracing::info!(rooms = rooms.len(), "rooms were taken over");
            counter!(names::ADOPTED).increment(rooms.len() as u64);
            self.desk.submit(|hub, _| hub.restore(rooms));
        }
        Ok(())
    }
}
