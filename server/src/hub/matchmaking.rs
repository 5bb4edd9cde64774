//! Quick matches and private rooms. Both are a party that becomes a battle.

use std::sync::Arc;

use wego_protocol::net::Moment;
use wego_protocol::{BattleId, PlayerInfo, Reason, Seat, ServerMessage, Team, WaitingRoom};
use wego_sim::Seed;

use super::cluster::Outreach;
use super::lobby::{Lobby, Place, Roster};
use crate::config::{Mode, Squad};
use crate::room::{Command, Entrant, Opening};

/// With nothing that is easily misread as something else.
const CODE_LETTERS: &[u8] = b"ABCDEFGHJKLMNPQRSTUVWXYZ23456789";

/// A queue that is still short of players after this long looks for them on other servers.
const LONELY_MS: u64 = 1000;

pub(super) type Code = [u8; 6];

pub(super) struct Party {
    pub(super) mode: Arc<Mode>,
    pub(super) private: bool,
    /// In order of arrival. The first owns a private room.
    pub(super) members: Vec<Member>,
    /// When a private room is given up, or a quick match is filled with computer squads.
    deadline: Moment,
    /// It would have started, but for a drain.
    held: bool,
    /// When a queue next asks whether another server has one for its mode.
    pub(super) lonely_at: Moment,
    /// The name under which other servers can find it.
    pub(super) listed_as: Option<String>,
}

pub(super) struct Member {
    pub(super) account: Arc<str>,
    pub(super) squad: Arc<Squad>,
    seat: Seat,
    /// If he is away, when he loses his place.
    lapses: Moment,
}

pub(super) fn code_name(code: Code) -> String {
    format!("code/{}", String::from_utf8_lossy(&code))
}

impl Party {
    pub(super) fn new(mode: Arc<Mode>, private: bool, deadline: Moment) -> Self {
        Self {
            mode,
            private,
            members: Vec::new(),
            deadline,
            held: false,
            lonely_at: Moment::NEVER,
            listed_as: None,
        }
    }

    pub(super) fn seat(
        &mut self,
        account: &Arc<str>,
        squad: Arc<Squad>,
        team: Option<Team>,
    ) -> Result<(), Reason> {
        let seat = self.free_seat(team).ok_or(Reason::TEAM_FULL)?;
        self.members.push(Member { account: account.clone(), squad, seat, lapses: Moment::NEVER });
        Ok(())
    }

    /// Whether every map of its mode has a spawn for each soldier, whichever side his team gets.
    pub(super) fn fits_the_maps(&self) -> bool {
        let mut sizes = vec![0; self.mode.info.teams.into()];
        for seat in (0..self.mode.seats() as u32).map(Seat) {
            sizes[self.team_of(seat).0 as usize - 1] += self.squad_of(seat).members.len();
        }
        let mut sides =
            self.mode.arenas.iter().flat_map(|arena| arena.spawns.iter().take(sizes.len()));
        sides.all(|cells| sizes.iter().all(|size| *size <= cells.len()))
    }

    /// Takes up an edited mode, unless its seats or squads are no longer the ones that were chosen.
    pub(super) fn follow(&mut self, edited: &Arc<Mode>) {
        if edited.info == self.mode.info {
            for member in &mut self.members {
                let index = self.mode.squads.iter().position(|old| Arc::ptr_eq(old, &member.squad));
                member.squad = edited.squads[index.unwrap_or(0)].clone();
            }
            self.mode = edited.clone();
        }
    }

    /// A free seat has the computer's.
    fn squad_of(&self, seat: Seat) -> &Arc<Squad> {
        let member = self.members.iter().find(|member| member.seat == seat);
        member.map_or(&self.mode.squads[0], |member| &member.squad)
    }

    pub(super) fn size(&self) -> usize {
        self.members.len()
    }

    /// Seats go round the teams, so that players are spread evenly.
    fn team_of(&self, seat: Seat) -> Team {
        Team(seat.0 % u32::from(self.mode.info.teams) + 1)
    }

    fn free_seat(&self, team: Option<Team>) -> Option<Seat> {
        let mut free = (0..self.mode.seats() as u32)
            .map(Seat)
            .filter(|seat| self.members.iter().all(|member| member.seat != *seat));
        free.find(|seat| team.is_none_or(|team| team == self.team_of(*seat)))
    }

    fn is_complete(&self) -> bool {
        let computers = if self.private { 0 } else { usize::from(self.mode.info.computers) };
        self.members.len() + computers >= self.mode.seats()
    }
}

impl Lobby {
    pub(super) fn quick_match(
        &mut self,
        now: Moment,
        account: &Arc<str>,
        mode: &str,
        squad: &str,
    ) -> Result<(), Reason> {
        let mode = self.config.modes.get(mode)?;
        // A party that gathered before a reload may still have the older mode.
        let waiting =
            self.quick_matches.get(&mode.info.name).and_then(|code| self.parties.get(code));
        let mode = waiting.map_or(mode, |party| &party.mode).clone();
        let squad = mode.squad(squad)?;
        let code = match self.quick_matches.get(&mode.info.name) {
            Some(code) => *code,
            None => {
                let deadline = mode
                    .fill_after_ms
                    .map_or(Moment::NEVER, |ms| now + (ms / self.config.settings.speed()).into());
                let lonely_at =
                    if self.outreach.is_some() { now + LONELY_MS } else { Moment::NEVER };
                let code = self
                    .open_party(Party { lonely_at, ..Party::new(mode.clone(), false, deadline) })?;
                self.quick_matches.insert(mode.info.name.clone(), code);
                code
            }
        };
        self.messages.extend(
            self.connection_of(account)
                .map(|(peer, _)| (peer, ServerMessage::Queued { mode: mode.info.name.clone() })),
        );
        self.join_party(code, account, squad, None)
    }

    pub(super) fn create_room(
        &mut self,
        now: Moment,
        account: &Arc<str>,
        mode: &str,
        squad: &str,
    ) -> Result<(), Reason> {
        let mode = self.config.modes.get(mode)?.clone();
        let (squad, deadline) =
            (mode.squad(squad)?, now + self.config.settings.lobby.waiting_ms.into());
        let code = self.open_party(Party::new(mode, true, deadline))?;
        self.parties.entry(code).and_modify(|party| party.listed_as = Some(code_name(code)));
        self.reach_out(Outreach::List(code_name(code)));
        self.join_party(code, account, squad, None)
    }

    pub(super) fn join_room(
        &mut self,
        account: &Arc<str>,
        code: &str,
        squad: &str,
        team: Option<Team>,
    ) -> Result<(), Reason> {
        let code = Code::try_from(code.trim().to_ascii_uppercase().as_bytes())
            .or(Err(Reason::UNKNOWN_ROOM))?;
        let Some(party) = self.parties.get(&code).filter(|party| party.private) else {
            self.outreach
                .as_mut()
                .filter(|_| code.iter().all(|letter| CODE_LETTERS.contains(letter)))
                .ok_or(Reason::UNKNOWN_ROOM)?
                .push(Outreach::FindRoom(account.clone(), code));
            return Ok(());
        };
        self.join_party(code, account, party.mode.squad(squad)?, team)
    }

    pub(super) fn start_room(&mut self, code: Code, account: &str) -> Result<(), Reason> {
        let owner = self
            .parties
            .get(&code)
            .filter(|party| party.private)
            .and_then(|party| party.members.first());
        owner.filter(|owner| *owner.account == *account).ok_or(Reason::NOT_OWNER)?;
        self.start_battle(code);
        Ok(())
    }

    pub(super) fn leave_party(&mut self, code: Code, account: &str) {
        self.parties
            .entry(code)
            .and_modify(|party| party.members.retain(|member| *member.account != *account));
        self.make_idle(account);
        self.review(code);
    }

    /// A private room keeps a place until `lapses`. A queue keeps none: a client asks again.
    pub(super) fn note_presence(&mut self, code: Code, account: &str, lapses: Moment) {
        match self.parties.get_mut(&code).filter(|party| party.private) {
            Some(party) => {
                party
                    .members
                    .iter_mut()
                    .filter(|member| *member.account == *account)
                    .for_each(|member| member.lapses = lapses);
                self.review(code);
            }
            None => self.leave_party(code, account),
        }
    }

    pub(super) fn wake(&mut self, now: Moment) {
        while let Some(code) = self.timers.pop_due(now) {
            let Some(party) = self.parties.get_mut(&code) else { continue };
            if party.private {
                let expired = party.deadline <= now;
                let lapsed: Vec<Member> = party
                    .members
                    .extract_if(.., |member| expired || member.lapses <= now)
                    .collect();
                lapsed.iter().for_each(|member| self.make_idle(&member.account));
                self.review(code);
            } else if party.deadline > now {
                party.lonely_at = now + LONELY_MS;
                let mode = party.mode.info.name.clone();
                self.reach_out(Outreach::Lonely(mode));
                self.review(code);
            } else {
                self.start_battle(code);
            }
        }
    }

    fn open_party(&mut self, party: Party) -> Result<Code, Reason> {
        if self.rooms() >= self.config.settings.lobby.rooms as usize {
            return Err(Reason::BUSY);
        }
        loop {
            let code = self
                .entropy
                .bytes()
                .map(|byte: u8| CODE_LETTERS[usize::from(byte) % CODE_LETTERS.len()]);
            if let std::collections::btree_map::Entry::Vacant(unused) = self.parties.entry(code) {
                unused.insert(party);
                return Ok(code);
            }
        }
    }

    fn join_party(
        &mut self,
        code: Code,
        account: &Arc<str>,
        squad: Arc<Squad>,
        team: Option<Team>,
    ) -> Result<(), Reason> {
        let party = self.parties.get_mut(&code).ok_or(Reason::UNKNOWN_ROOM)?;
        party.seat(account, squad, team)?;
        self.accounts.entry(account.clone()).and_modify(|known| known.place = Place::Party(code));
        if party.is_complete() {
            self.start_battle(code)
        } else {
            self.review(code)
        }
        Ok(())
    }

    /// After a change: tells a private room's members who is in it, or ends an empty party.
    fn review(&mut self, code: Code) {
        let Some(party) = self.parties.get(&code).filter(|party| !party.members.is_empty()) else {
            self.disband(code);
            return self.count_rooms();
        };
        let deadline = if party.held { Moment::NEVER } else { party.deadline.min(party.lonely_at) };
        self.timers.set(
            code,
            party.members.iter().map(|member| member.lapses).fold(deadline, Moment::min),
        );
        let players: Vec<PlayerInfo> =
            party.members.iter().map(|member| self.player_info(party, member.seat)).collect();
        for member in party.members.iter().filter(|_| party.private) {
            let (code, mode) =
                (String::from_utf8_lossy(&code).into_owned(), party.mode.info.name.clone());
            let room = WaitingRoom { code, mode, players: players.clone(), seat: member.seat };
            self.messages.extend(
                self.connection_of(&member.account)
                    .map(|(peer, _)| (peer, ServerMessage::Waiting { room })),
            );
        }
        self.count_rooms();
    }

    fn disband(&mut self, code: Code) -> Option<Party> {
        self.timers.set(code, Moment::NEVER);
        self.quick_matches.retain(|_, queue| *queue != code);
        let party = self.parties.remove(&code)?;
        party.listed_as.clone().into_iter().for_each(|name| self.reach_out(Outreach::Unlist(name)));
        Some(party)
    }

    fn player_info(&self, party: &Party, seat: Seat) -> PlayerInfo {
        let member = party.members.iter().find(|member| member.seat == seat);
        let name = member
            .and_then(|member| self.accounts.get(&member.account))
            .map(|known| known.name.clone());
        PlayerInfo {
            seat,
            team: party.team_of(seat),
            computer: name.is_none(),
            name: name.unwrap_or_else(|| "Computer".into()),
        }
    }

    /// Turning it off starts the battles that it held back.
    pub(super) fn set_draining(&mut self, on: bool) {
        self.draining = on;
        let held = self.parties.iter().filter(|(_, party)| party.held && !on);
        held.map(|(code, _)| *code)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|code| self.start_battle(code));
    }

    fn start_battle(&mut self, code: Code) {
        if self.draining {
            self.parties.entry(code).and_modify(|party| party.held = true);
            self.quick_matches.retain(|_, queue| *queue != code);
            self.review(code);
        } else if let Some(party) = self.disband(code) {
            let battle = BattleId(self.entropy.word());
            self.open_battle(battle, party);
        }
    }

    /// Free seats go to the computer.
    pub(super) fn open_battle(&mut self, battle: BattleId, party: Party) {
        let entrant = |seat: Seat| {
            let member = party.members.iter().find(|member| member.seat == seat);
            let squad = party.squad_of(seat).clone();
            let peer =
                member.and_then(|member| self.connection_of(&member.account)).map(|(peer, _)| peer);
            let account = member.map(|member| member.account.clone()).unwrap_or_default();
            Entrant { info: self.player_info(&party, seat), account, squad, peer }
        };
        let entrants = (0..party.mode.seats() as u32).map(Seat).map(entrant).collect();
        for member in &party.members {
            self.accounts
                .entry(member.account.clone())
                .and_modify(|known| known.place = Place::Seated(battle, member.seat));
        }
        let accounts = party.members.into_iter().map(|member| member.account).collect();
        self.battles.insert(battle, Roster { mode: party.mode.info.name.clone(), accounts });
        let opening = Opening {
            mode: party.mode,
            config: self.config.clone(),
            seed: Seed(self.dice.bytes()),
            lot: self.dice.word(),
            entrants,
        };
        self.commands.push((battle, Command::Open(Box::new(opening))));
        self.count_rooms();
    }
}
