//! What a player does to an entry. It runs on the store's thread, in one transaction.

use std::sync::Arc;

use wego_content::game::{Mode, Modes};
use wego_protocol::mail::MAX_MATCHES;
use wego_protocol::{BattleId, Edition, Reason, Strength, Team};

use crate::hub::lobby::{Choice, Party, check_party, check_wish};
use crate::store::Sql;
use crate::store::shared::entries::{self, Applicant, Company, Entry, Stage};
use crate::store::shared::{mail, ratings};

pub(in crate::hub) enum Change {
    /// With this id, unless he has made it before.
    Queue(BattleId, Arc<Mode>, Choice),
    /// Likewise, under this code.
    Challenge(BattleId, Arc<Mode>, Choice, String),
    /// Likewise, against the computer.
    Solo(BattleId, Arc<Mode>, Choice, Option<Strength>),
    Join(String, Choice),
    Choose(BattleId, Choice),
    Start(BattleId),
    QueueParty(BattleId),
    Withdraw(BattleId),
}

impl Change {
    /// The entry that he has before him, if it is about that.
    pub(in crate::hub) fn of_own_entry(&self) -> Option<BattleId> {
        match self {
            Self::Choose(id, _) | Self::Start(id) | Self::QueueParty(id) | Self::Withdraw(id) => {
                Some(*id)
            }
            _ => None,
        }
    }
}

/// Who does it, and when.
pub(in crate::hub) struct Posting {
    pub(in crate::hub) account: Arc<str>,
    pub(in crate::hub) name: String,
    pub(in crate::hub) client: crate::hub::lobby::Client,
    pub(in crate::hub) date_ms: u64,
}

/// The entry's id, and the other accounts whose lists have changed.
type Posted = Result<(BattleId, Vec<String>), Reason>;

/// Those in a challenge, or one who plays the computer, in their seats.
pub(super) fn party_of(entry: &Entry, mode: &Arc<Mode>) -> Party {
    let mut party = match entry.code {
        Some(_) => Party::new(mode.clone(), true),
        None => Party::solo(mode.clone(), true, entry.company.strength),
    };
    for member in &entry.company.members {
        let account = member.account.as_str().into();
        party.seat(&account, &member.squad, member.team);
        party.choose(&account, Choice { ready: Some(member.ready), ..Choice::default() }).ok();
    }
    party
}

/// A reload may have taken it away, or made it a live one.
pub(super) fn mode_of<'a>(entry: &Entry, modes: &'a Modes) -> Result<&'a Arc<Mode>, Reason> {
    modes.get(&entry.mode).ok().filter(|mode| mode.terms.await_absent).ok_or(Reason::UNKNOWN_MODE)
}

impl Posting {
    pub(super) fn apply(
        &self,
        sql: &mut dyn Sql,
        modes: &Modes,
        change: Change,
    ) -> anyhow::Result<Posted> {
        let found = match &change {
            Change::Queue(id, ..) | Change::Challenge(id, ..) | Change::Solo(id, ..)
                if mail::has_entry(sql, &self.account, *id)? =>
            {
                return Ok(Ok((*id, Vec::new())));
            }
            Change::Queue(id, mode, _) => Some(self.blank(*id, mode, Stage::Queued)),
            Change::Solo(id, mode, _, strength) => {
                let company = Company { members: Vec::new(), strength: *strength };
                Some(Entry { company, ..self.blank(*id, mode, Stage::Ready) })
            }
            Change::Challenge(.., code) if entries::lock_by_code(sql, code)?.is_some() => {
                return Ok(Err(Reason::BUSY));
            }
            Change::Challenge(id, mode, _, code) => {
                Some(Entry { code: Some(code.clone()), ..self.blank(*id, mode, Stage::Open) })
            }
            Change::Join(code, _) => entries::lock_by_code(sql, code)?,
            Change::Choose(id, _)
            | Change::Start(id)
            | Change::QueueParty(id)
            | Change::Withdraw(id) => {
                match entries::lock(sql, *id)?.filter(|entry| self.is_in(entry)) {
                    // It has led to a match, which he is then shown.
                    None => return Ok(Ok((*id, Vec::new()))),
                    found => found,
                }
            }
        };
        let Some(mut entry) = found else { return Ok(Err(Reason::UNKNOWN_ROOM)) };
        let is_new = !self.is_in(&entry);
        if is_new && mail::count(sql, &self.account)? >= MAX_MATCHES {
            return Ok(Err(Reason::TOO_MANY_MATCHES));
        }
        let rating = match self.client.rating_in(&entry.mode) {
            Some(rating) => rating,
            None => ratings::of(sql, &self.account, &entry.mode)?.shown(),
        };
        if let Err(reason) = self.edit(&mut entry, modes, change, rating) {
            return Ok(Err(reason));
        }
        entries::save(sql, &entry)?;
        let others = entry.company.members.into_iter().map(|member| member.account);
        Ok(Ok((entry.id, others.filter(|other| **other != *self.account).collect())))
    }

    fn edit(
        &self,
        entry: &mut Entry,
        modes: &Modes,
        change: Change,
        rating: i32,
    ) -> Result<(), Reason> {
        if matches!(change, Change::Withdraw(_)) {
            entry.withdraw(&self.account);
            return Ok(());
        }
        let mode = mode_of(entry, modes).and_then(|it| {
            (self.client.edition >= Edition::MAIL).then_some(it).ok_or(Reason::UNKNOWN_MODE)
        })?;
        let is_owner = entry.company.members.first().is_some_and(|it| *it.account == *self.account);
        let rating = if mode.terms.rated { rating } else { 0 };
        match change {
            Change::Queue(_, _, choice) | Change::Solo(_, _, choice, _) => {
                let squad = choice.squad.unwrap_or_default();
                check_wish(mode, choice.team, &squad)?;
                entry.company.members.push(self.applicant((&squad, choice.team, true), rating));
            }
            Change::Join(..) if self.is_in(entry) => {}
            Change::Join(..) if entry.stage != Stage::Open => return Err(Reason::UNKNOWN_ROOM),
            Change::Choose(..) if entry.stage != Stage::Open => return Err(Reason::NOT_SEATED),
            Change::Challenge(_, _, choice, _)
            | Change::Join(_, choice)
            | Change::Choose(_, choice) => self.choose(entry, mode, choice, rating)?,
            _ if !is_owner || entry.stage != Stage::Open => return Err(Reason::NOT_OWNER),
            Change::QueueParty(_) => {
                check_party(mode, entry.company.members.len())?;
                entry.company.members.iter_mut().for_each(|member| member.team = None);
                (entry.stage, entry.code, entry.since_ms) = (Stage::Queued, None, self.date_ms);
            }
            _ => entry.stage = Stage::Ready,
        }
        Ok(())
    }

    fn choose(
        &self,
        entry: &mut Entry,
        mode: &Arc<Mode>,
        choice: Choice,
        rating: i32,
    ) -> Result<(), Reason> {
        let mut party = party_of(entry, mode);
        party.choose(&self.account, choice)?;
        let (_, squad, team, ready) =
            party.wishes().find(|(who, ..)| **who == self.account).ok_or(Reason::TEAM_FULL)?;
        let (members, his) =
            (&mut entry.company.members, self.applicant((squad, Some(team), ready), rating));
        match members.iter_mut().find(|member| member.account == his.account) {
            Some(member) => *member = his,
            None => members.push(his),
        }
        if party.is_complete() {
            entry.stage = Stage::Ready;
        }
        Ok(())
    }

    fn is_in(&self, entry: &Entry) -> bool {
        entry.company.members.iter().any(|member| *member.account == *self.account)
    }

    fn blank(&self, id: BattleId, mode: &Mode, stage: Stage) -> Entry {
        let (mode, company) = (mode.info.name.clone(), Company::default());
        Entry { id, version: 0, stage, mode, code: None, since_ms: self.date_ms, company }
    }

    fn applicant(
        &self,
        (squad, team, ready): (&str, Option<Team>, bool),
        rating: i32,
    ) -> Applicant {
        Applicant {
            account: self.account.to_string(),
            name: self.name.clone(),
            squad: squad.to_owned(),
            team,
            ready,
            rating,
        }
    }
}
