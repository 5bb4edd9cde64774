//! Matches that the host's backend arranges.

use std::sync::Arc;

use serde::Deserialize;
use wego_content::game::{Mode, Modes, WrittenSoldier};
use wego_protocol::limits::{MAX_NAME_CHARS, is_player_name};
use wego_protocol::{BattleId, Reason, Team};

use super::lobby::{Lobby, Party};
use super::sanctions::Sanctions;

#[derive(Deserialize)]
pub(crate) struct MatchOrder {
    /// Empty for the default.
    #[serde(default)]
    mode: String,
    pub(crate) players: Vec<Invitee>,
}

#[derive(Deserialize)]
pub(crate) struct Invitee {
    pub(crate) account: Arc<str>,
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

impl MatchOrder {
    /// Seats everyone or nobody. Those who wait in a queue or a private room are taken out of it.
    pub(super) fn open(
        &self,
        battle: BattleId,
        lobby: &mut Lobby,
        sanctions: &Sanctions,
    ) -> Result<(), Objection> {
        let party = self.party(&lobby.config().game.modes).map_err(Objection::Invalid)?;
        let conflict = |why: String| Err(Objection::Conflict(why));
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
            } else if !lobby.is_free(account) {
                return conflict(format!("{account} is in a battle or in the world"));
            }
        }
        let name = |player: &Invitee| player.name.as_deref().unwrap_or("Player").to_owned();
        let names = self.players.iter().map(|player| (player.account.clone(), name(player)));
        lobby.open_arranged(battle, &party, names);
        Ok(())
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
