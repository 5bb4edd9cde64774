//! Finds or opens the party that a player asks for, and gives him his seat in it.

use std::sync::Arc;

use wego_content::game::Mode;
use wego_protocol::net::Moment;
use wego_protocol::{BattleId, ClientExtras, Reason, ServerExtras, ServerMessage, Team};

use super::accounts::Accounts;
use super::matchmaking::{Matchmaking, room_listing};
use super::outbox::{ClusterRequest, Outbox};
use super::party::{Choice, Code, Party, check_wish};
use crate::settings::Config;

/// One player's request, with the parts of the lobby that it needs.
pub(super) struct Seating<'a> {
    pub(super) now: Moment,
    pub(super) account: &'a Arc<str>,
    pub(super) config: &'a Config,
    /// Whether another battle or private room would be over the limit.
    pub(super) is_full: bool,
    pub(super) in_cluster: bool,
    pub(super) accounts: &'a mut Accounts,
    pub(super) matchmaking: &'a mut Matchmaking,
    pub(super) outbox: &'a mut Outbox,
}

impl Seating<'_> {
    pub(super) fn quick_match(
        mut self,
        mode: &str,
        squad: &str,
        team: Option<Team>,
    ) -> Result<(), Reason> {
        let mode = &self.mode(mode)?;
        let queue = self.matchmaking.queue(&mode.info.name);
        // A queue that gathered before a reload may still have the older mode.
        let mode = queue.map_or(mode, |(_, queue)| queue.mode()).clone();
        self.check_edition(&mode)?;
        check_wish(&mode, team, squad)?;
        let team = team.filter(|_| queue.is_none_or(|(_, queue)| queue.free_seat(team).is_ok()));
        // A side that the computer takes at once is not to be had either.
        let team = team.filter(|_| Party::new(mode.clone(), false).free_seat(team).is_ok());
        let (squad, name) = (Some(squad.to_owned()), mode.info.name.clone());
        let code = match queue {
            Some((code, _)) => code,
            None if self.is_full => return Err(Reason::BUSY),
            None => {
                let wait = mode.fill_after_ms.map(|ms| ms / self.config.settings.speed());
                let fill_at = wait.map_or(Moment::NEVER, |ms| self.now + ms.into());
                self.matchmaking.open_queue(self.now, mode, fill_at, self.in_cluster)
            }
        };
        self.tell_queued(code, name);
        self.join(code, Choice { team, squad, ready: None })
    }

    pub(super) fn play_computer(
        mut self,
        mode: &str,
        squad: &str,
        timer: bool,
        asked: &ClientExtras,
    ) -> Result<(), Reason> {
        let (mode, team) = (self.mode(mode)?, asked.team_played);
        check_wish(&mode, team, squad)?;
        let (squad, name) = (Some(squad.to_owned()), mode.info.name.clone());
        let code = self.open(Party::solo(mode, timer, asked.strength))?;
        if self.matchmaking.is_draining() {
            self.tell_queued(code, name);
        }
        self.join(code, Choice { team, squad, ready: None })
    }

    pub(super) fn create_room(mut self, mode: &str, squad: &str) -> Result<(), Reason> {
        let mode = self.mode(mode)?;
        check_wish(&mode, None, squad)?;
        let squad = Some(squad.to_owned());
        let code = self.open(Party::new(mode, true))?;
        self.join(code, Choice { squad, ..Choice::default() })
    }

    pub(super) fn join_room(
        self,
        code: &str,
        squad: &str,
        team: Option<Team>,
        ready: bool,
    ) -> Result<(), Reason> {
        let code = Code::parse(code).ok_or(Reason::UNKNOWN_ROOM)?;
        match self.matchmaking.private_room(code) {
            Some(party) => {
                self.check_edition(party.mode())?;
                check_wish(party.mode(), team, squad)?;
                self.join(code, Choice { team, squad: Some(squad.to_owned()), ready: Some(ready) })
            }
            None if self.in_cluster => {
                self.outbox
                    .request(ClusterRequest::FindRoom(self.account.clone(), room_listing(code)));
                Ok(())
            }
            None => Err(Reason::UNKNOWN_ROOM),
        }
    }

    /// Each gets his old team, unless somebody has taken his seat in it.
    pub(super) fn rematch(mut self, battle: BattleId, squad: &str) -> Result<(), Reason> {
        if let Some((code, room)) = self.matchmaking.rematch(battle) {
            let team = room.lineup().and_then(|lineup| lineup.team_of(self.account));
            let team =
                Some(team.ok_or(Reason::UNKNOWN_ROOM)?).filter(|_| room.free_seat(team).is_ok());
            self.check_edition(room.mode())?;
            let squad = wish_again(room.mode(), team, squad)?;
            return self.join(code, Choice { team, squad, ready: None });
        }
        let lineup = self.accounts.lineup_of(self.account).filter(|his| his.battle == battle);
        let lineup = lineup.ok_or(Reason::UNKNOWN_ROOM)?.clone();
        let mode = self.mode(&lineup.mode)?;
        // A reload may have taken his team away.
        let team = lineup
            .team_of(self.account)
            .filter(|team| mode.side(*team).is_some_and(|side| side.players > 0));
        let squad = wish_again(&mode, team, squad)?;
        let code = self.open(Party::for_rematch(mode, lineup))?;
        self.join(code, Choice { team, squad, ready: None })
    }

    /// An empty `squad` keeps the one that he has.
    pub(super) fn choose(
        self,
        code: Code,
        team: Option<Team>,
        squad: &str,
        ready: Option<bool>,
    ) -> Result<(), Reason> {
        self.matchmaking.private_room(code).ok_or(Reason::NOT_SEATED)?;
        let squad = (!squad.is_empty()).then(|| squad.to_owned());
        self.join(code, Choice { team, squad, ready })
    }

    pub(super) fn start_room(self, code: Code) -> Result<(), Reason> {
        let owner = self.matchmaking.private_room(code).and_then(|party| party.members().next());
        owner.filter(|(owner, _)| *owner == self.account).ok_or(Reason::NOT_OWNER)?;
        self.matchmaking.start(code, self.accounts, self.outbox);
        Ok(())
    }

    fn mode(&self, name: &str) -> Result<Arc<Mode>, Reason> {
        self.config.game.modes.offered(name, self.accounts.edition_of(self.account)).cloned()
    }

    /// A client that is too old has not been told of the mode, and knows no better reason.
    fn check_edition(&self, mode: &Mode) -> Result<(), Reason> {
        (mode.edition <= self.accounts.edition_of(self.account))
            .then_some(())
            .ok_or(Reason::UNKNOWN_MODE)
    }

    fn open(&mut self, party: Party) -> Result<Code, Reason> {
        if self.is_full {
            return Err(Reason::BUSY);
        }
        let given_up = self.now + self.config.settings.lobby.waiting_ms.into();
        let deadline = if party.is_private() { given_up } else { Moment::NEVER };
        Ok(self.matchmaking.open_room(party, deadline, self.outbox))
    }

    fn tell_queued(&mut self, code: Code, mode: String) {
        let mut extras = ServerExtras::default();
        extras.fills_at = self.matchmaking.fills_at(code).map(Moment::stamp);
        let peer = self.accounts.peer_of(self.account);
        self.outbox.send_with(peer, ServerMessage::Queued { mode }, extras);
    }

    fn join(self, code: Code, choice: Choice) -> Result<(), Reason> {
        self.matchmaking.choose(code, self.account, choice, self.accounts, self.outbox)
    }
}

/// For a rematch. A squad that is for another side than his gives way to the default.
fn wish_again(mode: &Mode, team: Option<Team>, wish: &str) -> Result<Option<String>, Reason> {
    check_wish(mode, None, wish)?;
    Ok(check_wish(mode, team, wish).is_ok().then(|| wish.to_owned()))
}
