//! Looks at the store now and then: moves the mail clock on, wakes the matches that are due, and
//! starts those whose players are together.

use std::collections::BTreeMap;
use std::sync::Arc;

use metrics::{counter, gauge, histogram};
use wego_content::game::Mode;
use wego_content::hash::id_from_name;
use wego_protocol::BattleId;
use wego_protocol::net::Moment;

use super::postbox::party_of;
use crate::hub::errands::{Errands, Finding, or_busy};
use crate::hub::lobby::pairing::{Seeker, Ticket, pair};
use crate::hub::lobby::{Arrangement, Lobby, Names, Party};
use crate::metrics as names;
use crate::room::{Command, MailClock, NewMail};
use crate::settings::Config;
use crate::store::Store;
use crate::store::shared::entries::{self, Entry, Stage};
use crate::store::shared::mail;
use crate::store::shared::mail_clock::{self, Reading};

/// Matches that are woken or started after one look, so that live battles do not wait long behind them.
const AT_ONCE: usize = 50;
/// Until the next look, while there are more.
const HURRIED_MS: u64 = 50;
/// Of each queue.
const ENTRIES_PAIRED: u32 = 1000;
/// A look that takes longer was held up, and tells neither the time nor that players could play.
const PROMPT_MS: u64 = 2000;

pub(in crate::hub) struct Lookout {
    /// Milliseconds since 1970 when the steady clock read zero.
    date_at_zero: u64,
    clock: Option<MailClock>,
    /// When the last good look was sent off.
    read_at: Moment,
    /// When the one that is under way was.
    sent_at: Option<Moment>,
    next: Moment,
    /// Whether players may have been kept from their matches since the last good look.
    was_interrupted: bool,
    /// Whether the look that is under way tells the store of that.
    tells_of_outage: bool,
    /// The entries of each match that is not in the store yet.
    starting: BTreeMap<BattleId, Vec<BattleId>>,
}

/// What a look leaves for the rest of the hub to do.
#[derive(Default)]
pub(in crate::hub) struct News {
    /// The accounts whose lists have changed.
    pub(in crate::hub) nudged: Vec<String>,
    /// Matches that name a deleted account.
    pub(in crate::hub) outdated: Vec<BattleId>,
}

pub(in crate::hub) struct Look {
    reading: Reading,
    /// With when each is due.
    next_due: Vec<(BattleId, u64)>,
    /// By mode: the entries that are ready, and those that are queued.
    entries: Vec<(Arc<Mode>, Vec<Entry>, Vec<Entry>)>,
    /// Accounts whose lists other servers have changed.
    nudged: Vec<String>,
}

impl Lookout {
    pub(in crate::hub) fn new(date_at_zero: u64) -> Self {
        let (clock, read_at, sent_at, next, starting) = Default::default();
        Self {
            date_at_zero,
            clock,
            read_at,
            sent_at,
            next,
            was_interrupted: true,
            tells_of_outage: false,
            starting,
        }
    }

    pub(in crate::hub) fn date_ms(&self, at: Moment) -> u64 {
        self.date_at_zero + at.0
    }

    /// Turns readings into seconds since 1970, by the clock as it is. A later outage moves them.
    pub(in crate::hub) fn dates(&self) -> impl Fn(u64) -> u64 + Send + use<> {
        let Self { clock, date_at_zero, .. } = *self;
        move |reading| clock.map_or(0, |clock| (date_at_zero + clock.moment_of(reading).0) / 1000)
    }

    /// For a match that is woken now. If the clock has not been read lately there may have been an
    /// outage, so no deadline passes before it has.
    pub(in crate::hub) fn clock(&self, now: Moment, config: &Config) -> Option<MailClock> {
        let is_in_doubt =
            self.was_interrupted || self.tells_of_outage || self.fresh_clock(now, config).is_none();
        self.clock.map(|clock| clock.doubted_at(is_in_doubt.then_some(now)))
    }

    /// For a new match, whose deadline would be off by however long the store's clock has stood.
    pub(in crate::hub) fn fresh_clock(&self, now: Moment, config: &Config) -> Option<MailClock> {
        self.clock
            .filter(|_| now - self.read_at <= u64::from(config.settings.mail.look_ms) + PROMPT_MS)
    }

    pub(in crate::hub) fn next_deadline(&self) -> Moment {
        if self.sent_at.is_some() { Moment::NEVER } else { self.next }
    }

    pub(in crate::hub) fn look_by(&mut self, at: Moment) {
        self.next = self.next.min(at);
    }

    /// A server has gone, and with it for a moment the matches that it had.
    pub(in crate::hub) fn note_interruption(&mut self) {
        self.was_interrupted = true;
    }

    /// This match is in the store, or will never be.
    pub(in crate::hub) fn note_settled(&mut self, battle: BattleId, has_started: bool) {
        if self.starting.remove(&battle).is_some() {
            counter!(names::MAIL_STARTED).increment(has_started.into());
        }
    }

    /// While players are cut off, the clock is left standing.
    pub(in crate::hub) fn wake(
        &mut self,
        now: Moment,
        is_cut_off: bool,
        lobby: &mut Lobby,
        errands: &Errands,
    ) {
        if self.next_deadline() > now {
            return;
        } else if is_cut_off {
            (self.was_interrupted, self.next) = (true, now + PROMPT_MS);
            return;
        }
        let (config, date_ms) = (lobby.config().clone(), self.date_ms(now));
        let was_interrupted = std::mem::take(&mut self.was_interrupted);
        self.tells_of_outage = was_interrupted;
        (self.sent_at, self.next) = (Some(now), Moment::NEVER);
        errands.send(lobby, move |store| {
            Finding::Look(
                or_busy(look(store, &config, date_ms, was_interrupted).map(Ok)).ok().map(Box::new),
            )
        });
    }

    pub(in crate::hub) fn take(
        &mut self,
        now: Moment,
        look: Option<Box<Look>>,
        lobby: &mut Lobby,
    ) -> News {
        let (sent_at, config) = (self.sent_at.take().unwrap_or(now), lobby.config().clone());
        let look_ms = config.settings.mail.look_ms.into();
        self.tells_of_outage = false;
        let Some(look) = look else {
            self.was_interrupted = true;
            self.look_by(now + look_ms);
            return News::default();
        };
        let Look { reading, next_due, entries, nudged } = *look;
        let first = next_due.iter().map(|(_, due)| *due).find(|due| *due > mail::DUE_AT_ONCE);
        gauge!(names::MAIL_OVERDUE)
            .set(first.map_or(0, |due| reading.played.saturating_sub(due)) as f64 / 1000.0);
        if now - sent_at > PROMPT_MS {
            // For the dates in lists, a rough clock is better than none.
            self.clock.get_or_insert(MailClock::new(now, reading.played, reading.outage_ended));
            (self.was_interrupted, self.next) = (true, now);
            return News { nudged, outdated: Vec::new() };
        }
        let clock = self.set_clock(sent_at, reading, lobby);
        let due = next_due.iter().filter(|(_, due)| *due <= reading.played.max(mail::DUE_AT_ONCE));
        let due: Vec<BattleId> = due.map(|(battle, _)| *battle).collect();

        let has_entries =
            entries.iter().any(|(_, ready, queued)| !(ready.is_empty() && queued.is_empty()));
        if has_entries || !next_due.is_empty() || !config.settings.database.is_empty() {
            self.look_by(now + look_ms);
        }
        if !lobby.matchmaking().is_draining() {
            let mut busiest = due.len();
            for (mode, ready, queued) in entries {
                busiest =
                    busiest.max(self.start_matches(now, clock, &mode, (ready, queued), lobby));
            }
            lobby.load(due);
            if busiest >= AT_ONCE {
                self.look_by(now + HURRIED_MS);
            }
        }
        let outdated = next_due.iter().filter(|(_, due)| *due == mail::DUE_FOR_DELETION);
        News { nudged, outdated: outdated.map(|(battle, _)| *battle).collect() }
    }

    /// It keeps the clock that it has unless that is off, so that deadlines do not jitter.
    fn set_clock(
        &mut self,
        at: Moment,
        Reading { played, outage_ended }: Reading,
        lobby: &mut Lobby,
    ) -> MailClock {
        self.read_at = at;
        let is_right = |it: &MailClock| {
            it.outage_ended == outage_ended && it.reading(at).abs_diff(played) <= PROMPT_MS
        };
        if let Some(clock) = self.clock.filter(is_right) {
            return clock;
        }
        let clock = *self.clock.insert(MailClock::new(at, played, outage_ended));
        let awake = lobby.arenas().rosters().iter().filter(|(_, roster)| roster.by_mail);
        for battle in awake.map(|(battle, _)| *battle).collect::<Vec<_>>() {
            lobby.outbox().command(battle, Command::MailClock(clock));
        }
        clock
    }

    /// Returns how many.
    fn start_matches(
        &mut self,
        now: Moment,
        clock: MailClock,
        mode: &Arc<Mode>,
        (mut ready, mut queued): (Vec<Entry>, Vec<Entry>),
        lobby: &mut Lobby,
    ) -> usize {
        for entries in [&mut ready, &mut queued] {
            entries.retain(|entry| self.starting.values().flatten().all(|id| *id != entry.id));
        }
        let tickets: Vec<Ticket> = queued.iter().map(ticket_of).collect();
        let speed = lobby.config().settings.speed();
        let pairings = pair(mode, &Vec::from_iter(&tickets), self.date_ms(now), speed);
        let paired = pairings.into_iter().take(AT_ONCE).map(|pairing| {
            if pairing.party.is_rated() {
                histogram!(names::RATING_GAP).record(pairing.rating_gap);
            }
            (pairing.party, pairing.tickets.iter().map(|index| &queued[*index]).collect())
        });
        let all: Vec<(Party, Vec<&Entry>)> =
            ready.iter().map(|it| (party_of(it, mode), vec![it])).chain(paired).collect();
        all.iter().for_each(|(party, entries)| self.start(party, entries, clock, lobby));
        all.len()
    }

    fn start(&mut self, party: &Party, entries: &[&Entry], clock: MailClock, lobby: &mut Lobby) {
        let used: Vec<(BattleId, u64)> =
            entries.iter().map(|entry| (entry.id, entry.version)).collect();
        let members =
            entries.iter().flat_map(|entry| entry.company.members.iter().map(|it| (it, entry.id)));
        let members: Vec<_> = members
            .filter(|(it, _)| party.members().any(|(seated, _)| **seated == *it.account))
            .collect();
        // They may never have been on one server at one time.
        let mut taken = Names::default();
        let called: BTreeMap<&str, String> = members
            .iter()
            .map(|(it, _)| (&*it.account, taken.take(&it.account.as_str().into(), &it.name)))
            .collect();
        let battle = id_from_name(&format!("mail/{used:?}/{}", entries[0].since_ms));
        self.starting.insert(battle, used.iter().map(|(id, _)| *id).collect());
        let seats = members.iter().map(|(it, entry)| (it.account.clone(), *entry)).collect();
        let mail = NewMail { clock, entries: used, seats };
        lobby.start_by_mail(
            battle,
            (party, Arrangement::of(party)),
            &|account| called.get(account).cloned(),
            mail,
        );
    }
}

fn ticket_of(entry: &Entry) -> Ticket {
    let seeker = |it: &entries::Applicant| Seeker {
        account: it.account.as_str().into(),
        squad: it.squad.clone(),
        team: it.team,
        rating: it.rating,
    };
    Ticket { members: entry.company.members.iter().map(seeker).collect(), since_ms: entry.since_ms }
}

fn look(
    store: &mut dyn Store,
    config: &Config,
    date_ms: u64,
    was_interrupted: bool,
) -> anyhow::Result<Look> {
    let modes = &config.game.modes;
    let (reading, next_due, entries) = store.with_sql(|sql| {
        let reading = mail_clock::advance(
            sql,
            date_ms,
            config.settings.mail.look_ms.into(),
            was_interrupted,
        )?;
        let mut entries = Vec::new();
        for mode in modes.all().filter(|mode| mode.terms.await_absent) {
            let ready = entries::at_stage(sql, Stage::Ready, &mode.info.name, AT_ONCE as u32)?;
            let queued = entries::at_stage(sql, Stage::Queued, &mode.info.name, ENTRIES_PAIRED)?;
            entries.push((modes.get(&mode.info.name)?.clone(), ready, queued));
        }
        Ok((reading, mail::next_due(sql, AT_ONCE as u32)?, entries))
    })?;
    // Last, since they would be lost if anything failed after that.
    Ok(Look { reading, next_due, entries, nudged: store.take_nudges()? })
}
