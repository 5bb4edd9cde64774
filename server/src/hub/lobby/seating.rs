//! Finds or opens the party that a player asks for, and gives him his seat in it.

use std::sync::Arc;

use wego_content::game::Mode;
use wego_protocol::ladder::PartyTag;
use wego_protocol::net::Moment;
use wego_protocol::{BattleId, ClientExtras, Edition, Reason, ServerExtras, ServerMessage, Team};

use super::accounts::{Accounts, Place};
use super::matchmaking::{Matchmaking, room_listing};
use super::outbox::{ClusterRequest, Outbox};
use super::pairing::Seeker;
use super::party::{Choice, Code, Party, check_party, check_wish};
use super::queues::Queues;
use crate::rating::Rating;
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
    pub(super) queues: &'a mut Queues,
    pub(super) outbox: &'a mut Outbox,
}

impl Seating<'_> {
    pub(super) fn quick_match(
        mut self,
        mode: &str,
        squad: &str,
        asked: &ClientExtras,
    ) -> Result<(), Reason> {
        let mode = self.mode_of_queue(&self.mode(mode)?)?;
        self.check_edition(&mode)?;
        // One who finds his way back to his party must not be kept from it by a squad that was refused.
        let is_refused = asked.party.is_some() && check_wish(&mode, None, squad).is_err();
        let squad = if is_refused { "" } else { squad };
        check_wish(&mode, asked.team_wanted, squad)?;
        asked.party.iter().try_for_each(|tag| check_party(&mode, tag.size.into()))?;
        self.enqueue(&mode, (self.account, squad, asked.team_wanted), asked.party);
        Ok(())
    }

    /// Those who are away are left behind.
    pub(super) fn queue_party(mut self, code: Code) -> Result<(), Reason> {
        let room = self.own_room(code)?;
        let mode = self.mode_of_queue(room.mode())?;
        let is_here = |account: &Arc<str>| self.accounts.peer_of(account).is_some();
        let present = room.wishes().filter(|(account, ..)| is_here(account));
        let members: Vec<_> =
            present.map(|(account, squad, ..)| (account.clone(), squad.to_owned())).collect();
        check_party(&mode, members.len())?;
        // They would not find each other again after a redirect.
        if members.iter().any(|(account, _)| self.accounts.edition_of(account) < Edition::MAIL) {
            return Err(Reason::OLD_CLIENT);
        }
        let room = self.matchmaking.disband(code, self.accounts, self.outbox);
        let absent = room.into_iter().flat_map(|mut room| room.take_absent());
        absent.for_each(|account| self.accounts.make_idle(&account, self.outbox));
        let tag = self.queues.new_tag(members.len());
        members
            .iter()
            .for_each(|(account, squad)| self.enqueue(&mode, (account, squad, None), Some(tag)));
        Ok(())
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
            self.outbox
                .send(self.accounts.peer_of(self.account), ServerMessage::Queued { mode: name });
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
        let mode = Some(self.mode(&lineup.mode)?)
            .filter(|it| !it.terms.await_absent)
            .ok_or(Reason::UNKNOWN_MODE)?;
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
        self.own_room(code)?;
        self.matchmaking.start(code, self.accounts, self.outbox);
        Ok(())
    }

    fn own_room(&self, code: Code) -> Result<&Party, Reason> {
        let is_his =
            |room: &&Party| room.members().next().is_some_and(|(owner, _)| owner == self.account);
        self.matchmaking.private_room(code).filter(is_his).ok_or(Reason::NOT_OWNER)
    }

    /// A queue that gathered before a reload may still have the older mode.
    fn mode_of_queue(&self, mode: &Arc<Mode>) -> Result<Arc<Mode>, Reason> {
        match self.queues.of_mode(&mode.info.name) {
            // One who is the last that a battle needs is let in. A rated queue is never empty.
            Some(queue) if !(self.is_full && mode.terms.rated) => Ok(queue.mode.clone()),
            _ if self.is_full => Err(Reason::BUSY),
            _ => Ok(mode.clone()),
        }
    }

    fn enqueue(
        &mut self,
        mode: &Arc<Mode>,
        (account, squad, team): (&Arc<str>, &str, Option<Team>),
        party: Option<PartyTag>,
    ) {
        let (name, known) = (&mode.info.name, self.accounts.get(account));
        let rating = match mode.terms.rated {
            true => known.and_then(|known| known.client.rating_in(name)),
            false => Some(Rating::NEWCOMER.shown()),
        };
        if rating.is_none() {
            self.outbox.ask_for_rating(account, name);
        }
        let seeker = Seeker {
            account: account.clone(),
            squad: squad.to_owned(),
            team,
            rating: rating.unwrap_or_default(),
        };
        let code =
            self.queues.join(self.now, (mode, self.in_cluster), (seeker, rating.is_some()), party);
        self.accounts.set_place(account, Place::Queue(code));
        let mut extras = ServerExtras::default();
        (extras.fills_at, extras.queued_with) =
            (self.queues.fills_at(name).map(Moment::stamp), party);
        self.outbox.send_with(
            self.accounts.peer_of(account),
            ServerMessage::Queued { mode: name.clone() },
            extras,
        );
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

    fn join(self, code: Code, choice: Choice) -> Result<(), Reason> {
        self.matchmaking.choose(code, self.account, choice, self.accounts, self.outbox)
    }
}

/// For a rematch. A squad that is for another side than his gives way to the default.
fn wish_again(mode: &Mode, team: Option<Team>, wish: &str) -> Result<Option<String>, Reason> {
    check_wish(mode, None, wish)?;
    Ok(check_wish(mode, team, wish).is_ok().then(|| wish.to_owned()))
}
