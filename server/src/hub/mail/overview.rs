//! An account's matches by mail and entries, and the one of them that he has asked for.

use std::sync::Arc;
use std::time::Instant;

use wego_content::game::Modes;
use wego_protocol::mail::{MailEntry, MailMatch};
use wego_protocol::{BattleId, Reason, Seat, ServerExtras, ServerMessage};

use super::postbox::{Change, Posting, mode_of, party_of};
use crate::hub::errands::or_busy;
use crate::store::shared::entries::{self, Entry, Stage};
use crate::store::shared::{chat, mail, mutes};
use crate::store::{Owner, Sql, Store};

/// Of the chat so far, for one who opens a match.
const CHAT_LINES: u32 = 50;

#[derive(Default)]
pub(in crate::hub) struct Overview {
    matches: Vec<mail::Match>,
    entries: Vec<Entry>,
}

pub(in crate::hub) enum Question {
    /// With the entry that he has before him, if any.
    List(Option<BattleId>),
    /// With the round that he was planning, if he is only reconnecting.
    Open(BattleId, Option<u32>),
    Post(Posting, Change),
}

/// Whose question it is, and what it came from.
pub(in crate::hub) struct Asked {
    pub(in crate::hub) account: Arc<str>,
    /// The number of his visit, and the kind of his message. `None` if he has not asked for a place.
    pub(in crate::hub) request: Option<(u64, u8)>,
    pub(in crate::hub) at: Instant,
}

pub(in crate::hub) struct Answer {
    pub(in crate::hub) asked: Asked,
    /// `None` if the store failed.
    pub(in crate::hub) overview: Option<Overview>,
    pub(in crate::hub) refusal: Option<Reason>,
    /// What he asked for or has before him, by the id that he knows it by, and what that is now.
    pub(in crate::hub) opened: Option<(BattleId, Opened)>,
    /// If he has changed an entry: the others who are in it.
    pub(in crate::hub) posted_to: Option<Vec<String>>,
}

pub(in crate::hub) enum Opened {
    Nothing,
    /// `Queued` or `Waiting`.
    Entry(Box<(ServerMessage, ServerExtras)>),
    Match {
        battle: BattleId,
        seat: Seat,
        round: Option<u32>,
        owner: Owner,
        chat: Vec<ServerMessage>,
    },
}

impl Question {
    pub(in crate::hub) fn answer(
        self,
        store: &mut dyn Store,
        modes: &Modes,
        asked: Asked,
    ) -> Answer {
        let mut answer =
            Answer { asked, overview: None, refusal: None, opened: None, posted_to: None };
        let done = self.fill_in(&mut answer, store, modes);
        answer.refusal = or_busy(done.map(Ok)).err().or(answer.refusal);
        answer
    }

    fn fill_in(
        self,
        answer: &mut Answer,
        store: &mut dyn Store,
        modes: &Modes,
    ) -> anyhow::Result<()> {
        let (wanted, round) = match self {
            Self::List(entry) => (entry, None),
            Self::Open(id, round) => (Some(id), round),
            Self::Post(posting, change) => {
                let own = change.of_own_entry();
                match store.in_transaction(|sql| posting.apply(sql, modes, change))? {
                    Ok((id, others)) => {
                        if !others.is_empty() {
                            store.nudge(&others)?;
                        }
                        answer.posted_to = Some(others);
                        (Some(id), None)
                    }
                    Err(reason) => {
                        answer.refusal = Some(reason);
                        (own, None)
                    }
                }
            }
        };
        let account = &answer.asked.account;
        let overview = store.with_sql(|sql| Overview::read(sql, account))?;
        if let Some(id) = wanted {
            answer.opened = Some((id, overview.open(store, modes, account, (id, round))?));
        }
        answer.overview = Some(overview);
        Ok(())
    }
}

impl Overview {
    pub(in crate::hub) fn read_unless_empty(
        sql: &mut dyn Sql,
        account: &str,
    ) -> anyhow::Result<Option<Self>> {
        mail::has_any(sql, account)?.then(|| Self::read(sql, account)).transpose()
    }

    /// Entries first, so that one which becomes a match meanwhile is not missed.
    fn read(sql: &mut dyn Sql, account: &str) -> anyhow::Result<Self> {
        let (mut entries, matches) =
            (entries::of_account(sql, account)?, mail::of_account(sql, account)?);
        entries.retain(|entry| matches.iter().all(|it| it.entry != entry.id));
        Ok(Self { matches, entries })
    }

    /// `date_of` turns a reading of the mail clock into seconds since 1970.
    pub(in crate::hub) fn listed(
        &self,
        account: &str,
        date_of: impl Fn(u64) -> u64,
    ) -> (Vec<MailMatch>, Vec<MailEntry>) {
        let describe = |mail::Match { battle, summary, .. }: &mail::Match| {
            let (seat, turn) = (summary.seat_of(account)?, summary.turn.as_ref()?);
            Some(MailMatch {
                battle: *battle,
                mode: summary.mode.clone(),
                map: summary.map.clone(),
                seat,
                players: summary.players(),
                round: turn.round,
                your_turn: turn.awaited.contains(&seat),
                not_ready: turn.not_ready.iter().copied().filter(|other| *other != seat).collect(),
                deadline: turn.deadline.map(&date_of),
            })
        };
        let mut matches: Vec<MailMatch> = self.matches.iter().filter_map(describe).collect();
        matches.sort_by_key(|it| (!it.your_turn, it.deadline, it.battle));
        let entry = |entry: &Entry| MailEntry {
            id: entry.id,
            mode: entry.mode.clone(),
            code: entry.code.clone(),
            players: entry.company.members.iter().map(|member| member.name.clone()).collect(),
            since: entry.since_ms / 1000,
        };
        (matches, self.entries.iter().map(entry).collect())
    }

    fn open(
        &self,
        store: &mut dyn Store,
        modes: &Modes,
        account: &str,
        (id, round): (BattleId, Option<u32>),
    ) -> anyhow::Result<Opened> {
        if let Some(entry) = self.entries.iter().find(|entry| entry.id == id) {
            return Ok(Opened::Entry(Box::new(describe_entry(entry, modes, account))));
        }
        let found = self.matches.iter().find(|it| it.battle == id || it.entry == id);
        let Some((found, seat)) = found.and_then(|it| Some((it, it.summary.seat_of(account)?)))
        else {
            return Ok(Opened::Nothing);
        };
        let (battle, owner) = (found.battle, store.owner(found.battle)?);
        let mut chat = Vec::new();
        if round.is_none() {
            let team = found.summary.seats[seat.0 as usize].0.team;
            let (lines, muted) = store.with_sql(|sql| {
                Ok((chat::before(sql, battle, u64::MAX, CHAT_LINES)?, mutes::of(sql, account)?))
            })?;
            let is_for_him = |line: &chat::Line| {
                line.team.is_none_or(|its| its == team)
                    && muted.iter().all(|(other, _)| **other != *line.account)
            };
            let said = |line: chat::Line| ServerMessage::Chat {
                seat: line.seat,
                team_only: line.team.is_some(),
                text: line.text,
            };
            chat.extend(lines.into_iter().filter(is_for_him).map(said));
        }
        Ok(Opened::Match { battle, seat, round, owner, chat })
    }
}

fn describe_entry(entry: &Entry, modes: &Modes, account: &str) -> (ServerMessage, ServerExtras) {
    let mut extras = ServerExtras::default();
    (extras.queue_entry, extras.room_entry) = (Some(entry.id), Some(entry.id));
    let room = || {
        let (code, party) = (entry.code.clone()?, party_of(entry, mode_of(entry, modes).ok()?));
        let (_, seat) = party.members().find(|(other, _)| ***other == *account)?;
        let name_of = |who: &str| {
            Some(entry.company.members.iter().find(|it| it.account == who)?.name.clone())
        };
        Some((party.as_told_to(seat, code, &name_of), party.picks()))
    };
    match room().filter(|_| entry.stage != Stage::Queued) {
        Some((room, picks)) => {
            extras.picks = picks;
            (ServerMessage::Waiting { room }, extras)
        }
        None => (ServerMessage::Queued { mode: entry.mode.clone() }, extras),
    }
}
