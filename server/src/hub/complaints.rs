//! One player's muting or reporting another, whom he knows only by name.

use metrics::counter;
use wego_protocol::{BattleId, Reason};

use super::lobby::{Lobby, Place};
use crate::store::shared::reports::{self, Report};
use crate::store::shared::{chat, erasure, history, mutes, summaries};
use crate::store::{Sql, Store};

/// How far back in a location's chat the name of one who has left is looked for.
const LINES_SEARCHED: u32 = 500;

pub(super) struct Complaint {
    account: String,
    battle: BattleId,
    name: String,
    /// Whether `battle` is the location that he is in.
    is_there: bool,
    /// The other, if he is in that location too.
    neighbour: Option<String>,
}

impl Complaint {
    pub(super) fn new(account: &str, battle: BattleId, name: &str, lobby: &Lobby) -> Self {
        let accounts = lobby.accounts();
        let is_there = |who: &str| matches!(accounts.place_of(who), Place::World { location, .. } if location == battle);
        let neighbour =
            accounts.called(name).filter(|other| is_there(other)).map(|other| other.to_string());
        Self {
            account: account.to_owned(),
            battle,
            name: name.to_owned(),
            is_there: is_there(account),
            neighbour,
        }
    }

    /// Returns whom he has muted after that.
    pub(super) fn mute(
        &self,
        store: &mut dyn Store,
        on: bool,
    ) -> anyhow::Result<Result<Vec<(String, String)>, Reason>> {
        store.in_transaction(|sql| {
            if !on {
                mutes::lift(sql, &self.account, &self.name)?;
            } else if mutes::of(sql, &self.account)?.len() >= mutes::MAX_MUTES {
                return Ok(Err(Reason::TOO_LARGE));
            } else if let Some(other) = self.other(sql)? {
                mutes::add(sql, &self.account, &other, &self.name)?;
            } else {
                return Ok(Err(Reason::UNKNOWN_PLAYER));
            }
            mutes::of(sql, &self.account).map(Ok)
        })
    }

    /// `date` is in seconds since 1970.
    pub(super) fn report(
        &self,
        store: &mut dyn Store,
        date: u64,
        reason: &str,
    ) -> anyhow::Result<Result<(), Reason>> {
        let filed = store.in_transaction(|sql| {
            let Some(accused) = &self.other(sql)? else { return Ok(Err(Reason::UNKNOWN_PLAYER)) };
            let report = Report {
                date,
                reporter: &self.account,
                accused,
                name: &self.name,
                battle: self.battle,
                reason,
            };
            Ok(reports::add(sql, &report)?.then_some(()).ok_or(Reason::TOO_FAST))
        })?;
        counter!(crate::metrics::REPORTS).increment(filed.is_ok().into());
        Ok(filed)
    }

    /// The other's account, if the two have met there.
    fn other(&self, sql: &mut dyn Sql) -> anyhow::Result<Option<String>> {
        let mut met: Vec<(String, String)> = Vec::new();
        if self.is_there {
            met.extend(self.neighbour.clone().map(|other| (self.name.clone(), other)));
            let lines = chat::before(sql, self.battle, u64::MAX, LINES_SEARCHED)?.into_iter().rev();
            met.extend(lines.map(|line| (line.name, line.account.to_string())));
        } else if let Some(summary) = summaries::find(sql, self.battle)? {
            met.extend(summary.seats.into_iter().map(|(player, account)| (player.name, account)));
        } else if let Some(details) = history::details(sql, self.battle)? {
            met.extend(
                details.seats.into_iter().filter_map(|seat| Some((seat.name, seat.account?))),
            );
        }
        let was_there = self.is_there || met.iter().any(|(_, account)| *account == self.account);
        let is_meant = |(name, account): &(String, String)| {
            *name == self.name && *account != self.account && !account.is_empty()
        };
        match met.into_iter().find(is_meant) {
            // A room that is still open goes on naming one who has been deleted.
            Some((_, other)) if was_there && !erasure::is_deleted(sql, &other)? => Ok(Some(other)),
            _ => Ok(None),
        }
    }
}
