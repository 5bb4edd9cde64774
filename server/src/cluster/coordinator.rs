//! Keeps this server's lease, takes and gives up rooms, and answers the hub's questions, all by
//! asking the database. It has no thread or clock of its own.

use std::sync::Arc;

use metrics::{counter, gauge};
use wego_protocol::net::Moment;

use super::takeover::{Share, TICK_MS, Takeover};
use crate::hub::{HubHandle, Inquiry};
use crate::metrics as names;
use crate::outages::{Outages, RETRY, Recovery};
use crate::settings::Config;
use crate::store::{LEASE_OF_THE_LIVING, Member, Postgres, Shelf};

const TIDY_MS: u64 = 10_000;
/// When there were too many replays to delete at once.
const TIDY_AGAIN_MS: u64 = 500;
/// Keeps the lease from waiting long for its renewal.
const QUESTIONS_PER_BATCH: usize = 200;
const MAX_CAUSES: usize = 8;

pub(crate) struct Coordinator {
    store: Postgres,
    us: Member,
    config: Arc<Config>,
    hub: HubHandle,
    outages: Arc<Outages>,
    takeover: Takeover,
    /// Until it has taken its share of the rooms, those of a dead server included.
    recovery: Option<Recovery>,
    waiting: Vec<Inquiry>,
    next_tick: Moment,
    next_tidy: Moment,
    /// After an error: when to try again.
    retry_at: Option<Moment>,
    /// What has been logged of this outage. Its first error seldom says why it lasts.
    causes: Vec<String>,
}

/// What the hub has for the coordinator.
pub(crate) struct News {
    pub(crate) inquiries: Vec<Inquiry>,
    pub(crate) config: Arc<Config>,
    pub(crate) draining: bool,
}

impl Coordinator {
    /// Takes a lease.
    pub(crate) fn join(
        now: Moment,
        (us, mut store): (Member, Postgres),
        config: Arc<Config>,
        hub: HubHandle,
        outages: Arc<Outages>,
    ) -> anyhow::Result<Self> {
        let lease = config.settings.cluster.lease();
        store.membership().join(&us, lease)?;
        outages.extend_lease(now, now + lease.as_millis() as u64);
        Ok(Self {
            takeover: Takeover::new(lease),
            recovery: Some(outages.begin_recovery()),
            store,
            us,
            config,
            hub,
            outages,
            waiting: Vec::new(),
            next_tick: now,
            next_tidy: now,
            retry_at: None,
            causes: Vec::new(),
        })
    }

    pub(crate) fn hear(&mut self, news: News) {
        self.waiting.extend(news.inquiries);
        (self.config, self.us.draining) = (news.config, news.draining);
    }

    pub(crate) fn next_deadline(&self) -> Moment {
        self.retry_at.unwrap_or(if self.waiting.is_empty() { self.next_tick } else { Moment(0) })
    }

    /// Does what is due. Says false if others have taken this server for dead, and have its rooms.
    pub(crate) fn wake(&mut self, clock: impl Fn() -> Moment) -> bool {
        if self.next_deadline() > clock() {
            return true;
        }
        match self.work(&clock) {
            Ok(is_member) => {
                if self.retry_at.take().is_some() {
                    tracing::info!("the database can be reached again");
                    self.causes.clear();
                }
                is_member
            }
            Err(error) => {
                counter!(names::STORE_ERRORS).increment(1);
                self.retry_at = Some(clock() + RETRY.as_millis() as u64);
                let error = format!("{error:#}");
                if self.causes.len() < MAX_CAUSES && !self.causes.contains(&error) {
                    tracing::error!(error, "the database cannot be reached");
                    self.causes.push(error);
                }
                true
            }
        }
    }

    /// Frees all that this server has, so that others need not wait for its lease to run out.
    pub(crate) fn leave(mut self) {
        self.store.membership().leave().ok();
    }

    fn work(&mut self, clock: impl Fn() -> Moment) -> anyhow::Result<bool> {
        let now = clock();
        if self.next_tick <= now || self.retry_at.is_some() {
            self.next_tick = now + TICK_MS;
            if !self.renew(now, clock)? {
                return Ok(false);
            }
            self.share_out(now)?;
        }
        if self.next_tidy <= now {
            self.next_tidy = now + TIDY_MS;
            if self.store.trim_replays(self.config.settings.replays)? {
                self.next_tidy = now + TIDY_AGAIN_MS;
            }
            gauge!(names::SET_ASIDE).set(self.store.count_set_aside()? as f64);
        }
        self.answer().map(|()| true)
    }

    fn renew(&mut self, asked: Moment, clock: impl Fn() -> Moment) -> anyhow::Result<bool> {
        let lease = self.config.settings.cluster.lease();
        let renewed = self.store.membership().renew(lease, self.us.draining);
        if !renewed.inspect_err(|_| self.takeover.note_break())? {
            self.outages.extend_lease(clock(), Moment(0));
            return Ok(false);
        }
        // From before it asked, so that it runs out here no later than in the database.
        if self.outages.extend_lease(clock(), asked + lease.as_millis() as u64) {
            tracing::warn!("the lease had run out, but no room was taken over, so play resumes");
            self.takeover.note_break();
        }
        self.takeover.note_renewal(asked);
        Ok(true)
    }

    fn answer(&mut self) -> anyhow::Result<()> {
        let count = self.waiting.len().min(QUESTIONS_PER_BATCH);
        if count > 0 {
            let questions = self.waiting[..count].iter().map(|inquiry| &inquiry.question);
            let owners = self.store.membership().answer(questions, LEASE_OF_THE_LIVING)?;
            let answers: Vec<_> = self.waiting.drain(..count).zip(owners).collect();
            self.hub.submit(|hub, now| {
                answers.into_iter().for_each(|answer| hub.take_answer(now, answer))
            });
        }
        Ok(())
    }

    fn share_out(&mut self, now: Moment) -> anyhow::Result<()> {
        let is_settled =
            self.recovery.is_some() && !self.store.membership().has_dead_member(&self.us)?;
        let locations: Vec<_> = self.config.location_ids().collect();
        let Share { take, keep, hand_over, peers } =
            self.takeover.share_out(now, &self.us, &locations, &mut self.store)?;
        let recovery = self.recovery.take_if(|_| is_settled && take.is_empty());
        self.hub.submit(|hub, _| {
            hub.load([take, keep].concat());
            hand_over.into_iter().for_each(|location| hub.hand_over(location));
            hub.set_peers(peers);
            recovery.into_iter().for_each(|recovery| hub.when_open(|| drop(recovery)));
        });
        Ok(())
    }
}
