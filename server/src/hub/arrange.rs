//! Matches that the host's backend arranges.

use std::sync::Arc;

use serde::Deserialize;
use wego_protocol::limits::{MAX_NAME_CHARS, is_plain_text};
use wego_protocol::net::Moment;
use wego_protocol::{BattleId, Team};

use super::Hub;
use super::lobby::{Account, Place};
use super::matchmaking::Party;
use crate::config::{Mode, Squad, WrittenSoldier};
use crate::store::Penalty;

#[derive(Deserialize)]
pub(crate) struct Lineup {
    /// Empty for the default.
    #[serde(default)]
    mode: String,
    pub(crate) players: Vec<Invitee>,
}

#[derive(Deserialize)]
pub(crate) struct Invitee {
    pub(crate) account: String,
    /// Shown if he is not logged in when the match is made.
    name: Option<String>,
    team: Option<Team>,
    squad: Option<String>,
    soldiers: Option<Vec<WrittenSoldier>>,
}

/// Why the hub will not do what an admin asks.
pub(crate) enum Objection {
    /// It never could.
    Invalid(String),
    /// It may later.
    Conflict(String),
}

impl Hub {
    pub(crate) fn is_running(&self, battle: BattleId) -> bool {
        self.lobby.battles.contains_key(&battle)
    }

    /// Seats everyone or nobody. Those who wait in a queue or a private room are taken out of it.
    pub(crate) fn arrange(&mut self, battle: BattleId, lineup: &Lineup) -> Result<(), Objection> {
        let party = self.party_for(lineup).map_err(Objection::Invalid)?;
        let conflict = |why: String| Err(Objection::Conflict(why));
        if self.lobby.draining {
            return conflict("the server is draining".into());
        } else if self.lobby.rooms() >= self.config.settings.lobby.rooms as usize {
            return conflict("the server has no room for another battle".into());
        }
        for Invitee { account, .. } in &lineup.players {
            if self.suffers(&account.as_str().into(), Penalty::Ban) {
                return conflict(format!("{account} is banned"));
            } else if !matches!(self.lobby.place_of(account), Place::Idle | Place::Party(_)) {
                return conflict(format!("{account} is in a battle or in the world"));
            }
        }
        for Invitee { account, name, .. } in &lineup.players {
            if let Place::Party(code) = self.lobby.place_of(account) {
                self.lobby.leave_party(code, account);
            }
            let away = || Account::away(name.clone().unwrap_or("Player".into()), Place::Idle);
            self.lobby.accounts.entry(account.as_str().into()).or_insert_with(away);
        }
        self.lobby.open_battle(battle, party);
        Ok(())
    }

    fn party_for(&self, lineup: &Lineup) -> Result<Party, String> {
        let mode = self.config.modes.get(&lineup.mode).map_err(|why| format!("mode: {why}"))?;
        if !(1..=mode.seats()).contains(&lineup.players.len()) {
            return Err(format!("players: this mode takes 1 to {}", mode.seats()));
        }
        let mut party = Party::new(mode.clone(), true, Moment::NEVER);
        // Those with a team go first, so that the others cannot take their seats.
        let mut players: Vec<_> = lineup.players.iter().enumerate().collect();
        players.sort_by_key(|(_, player)| player.team.is_none());
        for (index, player) in players {
            player.join(&mut party, mode).map_err(|why| format!("players[{index}].{why}"))?;
        }
        let fits = party.fits_the_maps();
        fits.then_some(party)
            .ok_or("players: a team has more soldiers than a map has spawns".into())
    }
}

impl Invitee {
    fn join(&self, party: &mut Party, mode: &Mode) -> Result<(), String> {
        if party.members.iter().any(|member| *member.account == self.account) {
            return Err("account: he is listed twice".into());
        } else if self.name.iter().any(|name| !is_plain_text(name, MAX_NAME_CHARS)) {
            return Err(format!("name: a name is 1 to {MAX_NAME_CHARS} plain characters"));
        }
        let squad = match (&self.squad, &self.soldiers) {
            (Some(_), Some(_)) => return Err("squad: give either a squad or soldiers".into()),
            (None, Some(soldiers)) => Arc::new(Squad::custom(soldiers, &mode.rules)?),
            (name, None) => {
                mode.squad(name.as_deref().unwrap_or("")).map_err(|why| format!("squad: {why}"))?
            }
        };
        party
            .seat(&self.account.as_str().into(), squad, self.team)
            .map_err(|why| format!("team: {why}"))
    }
}
