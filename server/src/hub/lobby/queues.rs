//! Those who wait for a live quick match.

use std::collections::BTreeMap;
use std::sync::Arc;

use metrics::histogram;
use wego_content::game::{Mode, Modes};
use wego_protocol::ladder::PartyTag;
use wego_protocol::net::{Entropy, Moment};

use super::outbox::{ClusterRequest, Outbox};
use super::pairing::{Seeker, Ticket, pair};
use super::party::{Code, Party};
use crate::metrics as names;

/// How often a queue looks for players on other servers, and at windows that have widened.
const LOOK_MS: u64 = 1000;
/// How long those of a party who have come here wait for the rest of it.
const REGROUP_MS: u64 = 5000;

pub(in crate::hub) struct Queues {
    entropy: Entropy,
    /// By mode. None is empty.
    queues: BTreeMap<String, Queue>,
    /// What test mode divides timers by.
    speed: u32,
}

pub(in crate::hub) struct Queue {
    /// What the admin API calls it.
    pub(in crate::hub) code: Code,
    pub(in crate::hub) mode: Arc<Mode>,
    /// Oldest first.
    waiting: Vec<Waiting>,
    next_look: Moment,
    /// When it is next worth pairing.
    due: Moment,
    /// Whether other servers send their players to it.
    is_listed: bool,
}

struct Waiting {
    ticket: Ticket,
    party: Option<PartyTag>,
    /// Those whose ratings the store has yet to give.
    unrated: Vec<Arc<str>>,
    /// Since when some of the party have been missing.
    short_since: Option<Moment>,
}

fn listing(mode: &str) -> String {
    format!("queue/{mode}")
}

impl Waiting {
    fn note_absences(&mut self, now: Moment) {
        let is_short = self.party.is_some_and(|tag| self.ticket.members.len() < tag.size.into());
        self.short_since = self.short_since.or(Some(now)).filter(|_| is_short);
    }

    fn is_whole(&self, now: Moment) -> bool {
        self.unrated.is_empty() && self.short_since.is_none_or(|since| since + REGROUP_MS <= now)
    }
}

impl Queue {
    pub(in crate::hub) fn accounts(&self) -> Vec<Arc<str>> {
        self.members().map(|member| member.account.clone()).collect()
    }

    fn members(&self) -> impl Iterator<Item = &Seeker> {
        self.waiting.iter().flat_map(|waiting| &waiting.ticket.members)
    }

    /// When the computer takes the free seats of those who have waited longest.
    fn fills_at(&self, speed: u32) -> Option<Moment> {
        let wait = self.mode.fill_after_ms?.div_ceil(speed);
        Some(Moment(self.waiting.first()?.ticket.since_ms) + wait.into())
    }

    fn take_pairings(&mut self, now: Moment, speed: u32) -> Vec<Party> {
        self.waiting.iter_mut().for_each(|waiting| waiting.note_absences(now));
        let whole: Vec<usize> =
            (0..self.waiting.len()).filter(|it| self.waiting[*it].is_whole(now)).collect();
        let tickets: Vec<&Ticket> =
            whole.iter().map(|index| &self.waiting[*index].ticket).collect();
        let (mut is_taken, mut parties) = (vec![false; self.waiting.len()], Vec::new());
        for pairing in pair(&self.mode, &tickets, now.0, speed) {
            for index in pairing.tickets {
                is_taken[whole[index]] = true;
                let waited = (now.0 - tickets[index].since_ms) as f64 / 1000.0;
                histogram!(names::QUEUE_WAIT).record_many(waited, tickets[index].members.len());
            }
            if pairing.party.is_rated() {
                histogram!(names::RATING_GAP).record(pairing.rating_gap);
            }
            parties.push(pairing.party);
        }
        let mut is_taken = is_taken.into_iter();
        self.waiting.retain(|_| is_taken.next() == Some(false));
        let may_change = self.mode.terms.rated || self.waiting.iter().any(|it| !it.is_whole(now));
        let fills_at = self.fills_at(speed).unwrap_or(Moment::NEVER);
        self.due = if may_change { now + LOOK_MS } else { Moment::NEVER };
        self.due = self.due.min(if fills_at > now { fills_at } else { now + LOOK_MS });
        parties
    }
}

impl Queues {
    pub(super) fn new(entropy: Entropy, speed: u32) -> Self {
        Self { entropy, queues: BTreeMap::new(), speed }
    }

    pub(in crate::hub) fn all(&self) -> impl Iterator<Item = &Queue> {
        self.queues.values()
    }

    pub(super) fn of_mode(&self, mode: &str) -> Option<&Queue> {
        self.queues.get(mode)
    }

    pub(super) fn players(&self) -> usize {
        self.all().flat_map(|queue| &queue.waiting).map(|it| it.ticket.members.len()).sum()
    }

    pub(super) fn fills_at(&self, mode: &str) -> Option<Moment> {
        self.of_mode(mode)?.fills_at(self.speed)
    }

    /// While the server drains, nobody is paired.
    pub(super) fn next_deadline(&self, is_draining: bool) -> Moment {
        let due = self.all().filter(|_| !is_draining).map(|queue| queue.due.min(queue.next_look));
        due.min().unwrap_or(Moment::NEVER)
    }

    pub(super) fn new_tag(&mut self, size: usize) -> PartyTag {
        PartyTag { key: self.entropy.word(), size: size as u8 }
    }

    /// Unless he `is_rated`, he is not paired until `set_rating` is called.
    pub(super) fn join(
        &mut self,
        now: Moment,
        (mode, in_cluster): (&Arc<Mode>, bool),
        (seeker, is_rated): (Seeker, bool),
        party: Option<PartyTag>,
    ) -> Code {
        let queue = self.queues.entry(mode.info.name.clone()).or_insert_with(|| Queue {
            code: Code::random(&mut self.entropy),
            mode: mode.clone(),
            waiting: Vec::new(),
            next_look: if in_cluster { now + LOOK_MS } else { Moment::NEVER },
            due: now,
            is_listed: false,
        });
        let has_room = |it: &Waiting| {
            it.party == party && party.is_some_and(|tag| it.ticket.members.len() < tag.size.into())
        };
        let index = queue.waiting.iter().position(has_room).unwrap_or_else(|| {
            let ticket = Ticket { members: Vec::new(), since_ms: now.0 };
            queue.waiting.push(Waiting { ticket, party, unrated: Vec::new(), short_since: None });
            queue.waiting.len() - 1
        });
        queue.waiting[index].unrated.extend((!is_rated).then(|| seeker.account.clone()));
        queue.waiting[index].ticket.members.push(seeker);
        queue.due = now;
        queue.code
    }

    pub(super) fn set_rating(&mut self, now: Moment, mode: &str, account: &Arc<str>, rating: i32) {
        let Some(queue) = self.queues.get_mut(mode) else { return };
        for Waiting { ticket, unrated, .. } in
            queue.waiting.iter_mut().filter(|it| it.unrated.contains(account))
        {
            unrated.retain(|other| other != account);
            ticket
                .members
                .iter_mut()
                .filter(|it| it.account == *account)
                .for_each(|it| it.rating = rating);
            queue.due = now;
        }
    }

    /// The rest of his party wait on, in case he is only reconnecting, and then go on without him.
    pub(super) fn leave(&mut self, code: Code, account: &str, outbox: &mut Outbox) {
        for queue in self.queues.values_mut().filter(|queue| queue.code == code) {
            queue.waiting.retain_mut(|waiting| {
                waiting.ticket.members.retain(|member| *member.account != *account);
                waiting.unrated.retain(|other| **other != *account);
                !waiting.ticket.members.is_empty()
            });
            queue.due = Moment(0);
        }
        self.drop_empty(outbox);
    }

    /// This server has the mode's listing now. It is given up with the queue, or at once if that is gone.
    pub(super) fn note_listed(&mut self, mode: &str, outbox: &mut Outbox) {
        match self.queues.get_mut(mode) {
            Some(queue) => queue.is_listed = true,
            None => outbox.request(ClusterRequest::Unlist(listing(mode))),
        }
    }

    /// Each takes up its edited mode, unless its seats or squads are no longer the ones that were
    /// chosen. A rated queue would then never empty, so those in it are returned, and must ask again.
    pub(super) fn reload(&mut self, modes: &Modes) -> Vec<Arc<str>> {
        let mut outdated = Vec::new();
        for queue in self.queues.values_mut() {
            match modes.get(&queue.mode.info.name) {
                Ok(edited) if Party::seats_alike(&queue.mode, edited) => {
                    (queue.mode, queue.due) = (edited.clone(), Moment(0));
                }
                _ if queue.mode.terms.rated => outdated.extend(queue.accounts()),
                _ => {}
            }
        }
        outdated
    }

    /// Returns the parties whose battles are to be opened.
    pub(super) fn wake(&mut self, now: Moment, outbox: &mut Outbox) -> Vec<Party> {
        let mut parties = Vec::new();
        for (mode, queue) in &mut self.queues {
            if queue.due <= now {
                parties.extend(queue.take_pairings(now, self.speed));
            }
            if queue.next_look <= now && !queue.waiting.is_empty() {
                queue.next_look = now + LOOK_MS;
                outbox.request(ClusterRequest::FindQueue {
                    listing: listing(mode),
                    mode: mode.clone(),
                });
            }
        }
        self.drop_empty(outbox);
        parties
    }

    fn drop_empty(&mut self, outbox: &mut Outbox) {
        self.queues.retain(|mode, queue| {
            if queue.waiting.is_empty() && queue.is_listed {
                outbox.request(ClusterRequest::Unlist(listing(mode)));
            }
            !queue.waiting.is_empty()
        });
    }
}
