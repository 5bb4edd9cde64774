//! Matches that the host's backend arranges.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;
use wego_content::game::{Draw, Mode, Modes, WrittenSoldier};
use wego_protocol::limits::{MAX_NAME_CHARS, is_player_name};
use wego_protocol::{BattleId, Reason, Team};

use super::lobby::{Arrangement, Lobby, Names, Party};
use super::sanctions::Sanctions;
use crate::room::{Layout, MailClock, NewMail};

#[derive(Deserialize)]
pub(crate) struct MatchOrder {
    /// Empty for the default.
    #[serde(default)]
    mode: String,
    pub(crate) players: Vec<Invitee>,
    /// One of the mode's.
    map: Option<String>,
    /// For each team: its spawn on the map, from 1.
    spawns: Option<Vec<usize>>,
    rated: Option<bool>,
}

#[derive(Deserialize)]
pub(crate) struct Invitee {
    pub(crate) account: Arc<str>,
    /// Shown if he is not logged in when the match is made.
    pub(crate) name: Option<String>,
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

impl MatchOrder {
    pub(crate) fn is_by_mail(&self, modes: &Modes) -> bool {
        modes.get(&self.mode).is_ok_and(|mode| mode.terms.await_absent)
    }

    /// Seats everyone or nobody. Those who wait in a queue or a private room are taken out of it,
    /// unless the match is by mail.
    pub(super) fn open(
        &self,
        (battle, key): (BattleId, String),
        clock: Option<MailClock>,
        lobby: &mut Lobby,
        sanctions: &Sanctions,
    ) -> Result<(), Objection> {
        let party = self.party(&lobby.config().game.modes).map_err(Objection::Invalid)?;
        let arrangement = self.arrangement(key, &party).map_err(Objection::Invalid)?;
        let (by_mail, conflict) =
            (party.mode().terms.await_absent, |why: String| Err(Objection::Conflict(why)));
        if lobby.matchmaking().is_draining() {
            return conflict("the server is draining".into());
        } else if lobby.is_full() {
            return conflict("the server has no room for another battle".into());
        }
        for Invitee { account, .. } in &self.players {
            if sanctions.is_banned(account) {
                return conflict(format!("{account} is banned"));
            } else if lobby.accounts().edition_of(account) < party.mode().edition {
                return conflict(format!("the client of {account} is too old for this mode"));
            } else if !by_mail && !lobby.is_free(account) {
                return conflict(format!("{account} is in a battle or in the world"));
            }
        }
        let name = |player: &Invitee| player.name.as_deref().unwrap_or("Player").to_owned();
        let names = self.players.iter().map(|player| (player.account.clone(), name(player)));
        if !by_mail {
            lobby.open_arranged(battle, (&party, arrangement), names);
            return Ok(());
        }
        let Some(clock) = clock else { return conflict("the store is slow to answer".into()) };
        let mut taken = Names::default();
        let mut call = |(account, given): (Arc<str>, String)| {
            let name = taken.take(&account, &lobby.accounts().name_of(&account).unwrap_or(given));
            (account, name)
        };
        let called: BTreeMap<Arc<str>, String> = names.map(&mut call).collect();
        let seats = called.keys().map(|account| (account.to_string(), battle)).collect();
        let mail = NewMail { clock, entries: Vec::new(), seats };
        metrics::counter!(crate::metrics::MAIL_STARTED).increment(1);
        lobby.start_by_mail(
            battle,
            (&party, arrangement),
            &|account| called.get(account).cloned(),
            mail,
        );
        Ok(())
    }

    fn arrangement(&self, key: String, party: &Party) -> Result<Arrangement, String> {
        let mode = party.mode();
        if self.rated == Some(true) && !party.can_be_rated() {
            return Err("rated: that takes a rated mode, and a player for every seat".into());
        }
        let find = |name: &String| {
            let found = mode.maps.iter().find(|it| wego_content::names::same(it.map.name(), name));
            let all = || Vec::from_iter(mode.maps.iter().map(|it| it.map.name())).join(", ");
            found.cloned().ok_or_else(|| format!("map: this mode is played on {}", all()))
        };
        let map = self.map.as_ref().map(find).transpose()?;
        let spawns = self.spawns.as_ref().map(|spawns| check_spawns(spawns, mode)).transpose()?;
        let rated = self.rated.unwrap_or(party.can_be_rated());
        Ok(Arrangement { key: Some(key), rated, layout: Layout { map, spawns } })
    }

    fn party(&self, modes: &Modes) -> Result<Party, String> {
        let mode = modes.get(&self.mode).map_err(|why| format!("mode: {why}"))?;
        if !(1..=mode.seats()).contains(&self.players.len()) {
            return Err(format!("players: this mode takes 1 to {}", mode.seats()));
        }
        let mut party = Party::new(mode.clone(), true);
        // Those with a team go first, so that the others cannot take their seats.
        let mut players: Vec<_> = self.players.iter().enumerate().collect();
        players.sort_by_key(|(_, player)| player.team.is_none());
        for (index, player) in players {
            player.join(&mut party, mode).map_err(|why| format!("players[{index}].{why}"))?;
        }
        party.check_squads().map_err(|why| format!("players: {why}"))?;
        Ok(party)
    }
}

/// Only what a draw could give, since that is what the mode's maps were checked for. Counts them from 0.
fn check_spawns(spawns: &[usize], mode: &Mode) -> Result<Vec<usize>, String> {
    let (wanted, usual) =
        (Vec::from_iter(spawns.iter().map(|it| it.wrapping_sub(1))), Draw::new(mode, |_| 0).spawns);
    let (drawn, named) = (BTreeSet::from_iter(&usual), BTreeSet::from_iter(&wanted));
    if wanted.len() != usual.len() || drawn != named {
        let numbers = Vec::from_iter(drawn.iter().map(|spawn| (*spawn + 1).to_string())).join(", ");
        return Err(format!("spawns: give each team one of {numbers}"));
    }
    match mode
        .sides
        .iter()
        .zip(&wanted)
        .position(|(side, spawn)| side.spawn.is_some_and(|own| own != *spawn))
    {
        Some(side) => Err(format!(
            "spawns[{side}]: in this mode that team always has spawn {}",
            usual[side] + 1
        )),
        None => Ok(wanted),
    }
}

impl Invitee {
    fn join(&self, party: &mut Party, mode: &Mode) -> Result<(), String> {
        if party.members().any(|(account, _)| *account == self.account) {
            return Err("account: he is listed twice".into());
        } else if self.name.iter().any(|name| !is_player_name(name)) {
            return Err(format!("name: a name is 1 to {MAX_NAME_CHARS} plain characters"));
        }
        if self.squad.is_some() && self.soldiers.is_some() {
            return Err("squad: give either a squad or soldiers".into());
        }
        let soldiers =
            self.soldiers.as_ref().map(|soldiers| mode.custom_squad(soldiers)).transpose()?;
        if soldiers.as_ref().is_some_and(|squad| squad.edition(&mode.rules) > mode.edition) {
            return Err("soldiers: older clients play this mode, so it cannot have classes, melee, pellets, ranges, fuses or smoke".into());
        }
        let added =
            party.add(&self.account, self.squad.as_deref().unwrap_or(""), soldiers, self.team);
        added.map_err(|why| {
            format!("{}: {why}", if why == Reason::TEAM_FULL { "team" } else { "squad" })
        })
    }
}
