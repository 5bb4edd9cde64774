//! Gathers the parties of private rooms, until their battles can start.

use std::collections::BTreeMap;
use std::sync::Arc;

use wego_content::game::Modes;
use wego_protocol::net::{Entropy, Moment, Timers};
use wego_protocol::{BattleId, Reason, ServerExtras, ServerMessage};

use super::accounts::{Accounts, Place};
use super::outbox::{ClusterRequest, Outbox};
use super::party::{Choice, Code, Party};

pub(in crate::hub) struct Matchmaking {
    entropy: Entropy,
    parties: BTreeMap<Code, Gathering>,
    /// By battle: the private room of its rematch.
    rematches: BTreeMap<BattleId, Code>,
    timers: Timers<Code>,
    /// While it is on, parties gather and none starts.
    draining: bool,
    /// Parties whose battle is to be opened.
    started: Vec<Party>,
}

struct Gathering {
    party: Party,
    /// When a private room is given up.
    deadline: Moment,
    /// It would have started, but for a drain.
    postponed: bool,
    /// The name under which other servers can find it.
    listing: Option<String>,
}

pub(super) fn room_listing(code: Code) -> String {
    format!("code/{code}")
}

impl Matchmaking {
    pub(super) fn new(entropy: Entropy) -> Self {
        let (parties, rematches, timers, started) = Default::default();
        Self { entropy, parties, rematches, timers, draining: false, started }
    }

    pub(in crate::hub) fn parties(&self) -> impl Iterator<Item = (Code, &Party)> {
        self.parties.iter().map(|(code, gathering)| (*code, &gathering.party))
    }

    pub(super) fn private_room(&self, code: Code) -> Option<&Party> {
        self.parties.get(&code).map(|gathering| &gathering.party).filter(|party| party.is_private())
    }

    pub(super) fn rematch(&self, battle: BattleId) -> Option<(Code, &Party)> {
        let code = *self.rematches.get(&battle)?;
        Some((code, self.private_room(code)?))
    }

    pub(super) fn room_count(&self) -> usize {
        self.parties.len()
    }

    /// Those who would play the computer, but for a drain.
    pub(super) fn held_back(&self) -> Vec<Arc<str>> {
        let parties = self.parties.values().take(if self.draining { usize::MAX } else { 0 });
        parties.filter(|it| !it.party.is_private()).flat_map(|it| it.party.accounts()).collect()
    }

    pub(in crate::hub) fn is_draining(&self) -> bool {
        self.draining
    }

    pub(super) fn next_deadline(&self) -> Moment {
        self.timers.next_deadline()
    }

    pub(super) fn take_started(&mut self) -> Vec<Party> {
        std::mem::take(&mut self.started)
    }

    /// Other servers can find a private one.
    pub(super) fn open_room(
        &mut self,
        party: Party,
        deadline: Moment,
        outbox: &mut Outbox,
    ) -> Code {
        let code = self.new_code();
        let listing = party.is_private().then(|| room_listing(code));
        listing.iter().for_each(|listing| outbox.request(ClusterRequest::List(listing.clone())));
        self.rematches.extend(party.lineup().map(|lineup| (lineup.battle, code)));
        self.parties.insert(code, Gathering { party, deadline, postponed: false, listing });
        code
    }

    /// Seats a newcomer, or changes what a member has chosen.
    pub(super) fn choose(
        &mut self,
        code: Code,
        account: &Arc<str>,
        choice: Choice,
        accounts: &mut Accounts,
        outbox: &mut Outbox,
    ) -> Result<(), Reason> {
        let party = &mut self.parties.get_mut(&code).ok_or(Reason::UNKNOWN_ROOM)?.party;
        let is_new = accounts.place_of(account) != Place::Party(code);
        if is_new && let Some(absent) = party.one_to_replace(choice.team) {
            party.remove(&absent);
            accounts.make_idle(&absent, outbox);
        }
        party.choose(account, choice)?;
        accounts.set_place(account, Place::Party(code));
        if party.is_complete() {
            self.start(code, accounts, outbox)
        } else if is_new {
            self.after_change(code, accounts, outbox)
        } else {
            tell_members(code, party, accounts, outbox)
        }
        Ok(())
    }

    pub(super) fn leave(
        &mut self,
        code: Code,
        account: &str,
        accounts: &mut Accounts,
        outbox: &mut Outbox,
    ) {
        self.parties.entry(code).and_modify(|gathering| gathering.party.remove(account));
        accounts.make_idle(account, outbox);
        self.after_change(code, accounts, outbox);
    }

    /// For a member who has gone or come back. Only a private room keeps his place.
    pub(super) fn keep_place(
        &mut self,
        code: Code,
        account: &str,
        until: Moment,
        accounts: &mut Accounts,
        outbox: &mut Outbox,
    ) {
        match self.parties.get_mut(&code).filter(|gathering| gathering.party.is_private()) {
            Some(room) => {
                room.party.keep_place(account, until);
                match room.party.is_complete() {
                    true => self.start(code, accounts, outbox),
                    false => self.after_change(code, accounts, outbox),
                }
            }
            None => self.leave(code, account, accounts, outbox),
        }
    }

    /// Free seats go to the computer, and so do those of members who are away. During a drain the
    /// party is postponed.
    pub(super) fn start(&mut self, code: Code, accounts: &mut Accounts, outbox: &mut Outbox) {
        if self.draining {
            self.parties.entry(code).and_modify(|gathering| gathering.postponed = true);

            self.after_change(code, accounts, outbox);
        } else if let Some(mut party) = self.disband(code, accounts, outbox) {
            party.take_absent().iter().for_each(|account| accounts.make_idle(account, outbox));
            if party.members().len() > 0 {
                self.started.push(party);
            }
        }
    }

    /// One who could have come to this battle's rematch has gone, or is back.
    pub(super) fn recount_invited(
        &mut self,
        battle: BattleId,
        accounts: &Accounts,
        outbox: &mut Outbox,
    ) {
        if let Some(&code) = self.rematches.get(&battle) {
            self.after_change(code, accounts, outbox);
        }
    }

    /// Turning it off starts the parties that it postponed.
    pub(super) fn set_draining(&mut self, on: bool, accounts: &mut Accounts, outbox: &mut Outbox) {
        self.draining = on;
        let postponed = self.parties.iter().filter(|(_, gathering)| gathering.postponed && !on);
        for code in postponed.map(|(code, _)| *code).collect::<Vec<_>>() {
            self.start(code, accounts, outbox);
        }
    }

    pub(super) fn reload(&mut self, modes: &Modes) {
        for Gathering { party, .. } in self.parties.values_mut() {
            if let Ok(edited) = modes.get(&party.mode().info.name) {
                party.reload(edited);
            }
        }
    }

    pub(super) fn wake(&mut self, now: Moment, accounts: &mut Accounts, outbox: &mut Outbox) {
        while let Some(code) = self.timers.pop_due(now) {
            let Some(gathering) = self.parties.get_mut(&code) else { continue };
            let expired = gathering.deadline <= now;
            let leavers = gathering.party.take_overdue(if expired { Moment::NEVER } else { now });
            leavers.iter().for_each(|account| accounts.make_idle(account, outbox));
            self.after_change(code, accounts, outbox);
        }
    }

    fn new_code(&mut self) -> Code {
        loop {
            let code = Code::random(&mut self.entropy);
            if !self.parties.contains_key(&code) {
                return code;
            }
        }
    }

    /// Sets a party's timer, and tells a private room's members who is in it. An empty party ends.
    fn after_change(&mut self, code: Code, accounts: &Accounts, outbox: &mut Outbox) {
        let found = self.parties.get(&code).filter(|gathering| gathering.party.members().len() > 0);
        let Some(Gathering { party, deadline, postponed, .. }) = found else {
            self.disband(code, accounts, outbox);
            return;
        };
        let deadline = if *postponed { Moment::NEVER } else { *deadline };
        self.timers.set(code, deadline.min(party.next_deadline()));
        if party.is_private() {
            tell_members(code, party, accounts, outbox);
        }
        party.lineup().iter().for_each(|it| it.offer(&party.accounts(), accounts, outbox));
    }

    pub(super) fn disband(
        &mut self,
        code: Code,
        accounts: &Accounts,
        outbox: &mut Outbox,
    ) -> Option<Party> {
        self.timers.set(code, Moment::NEVER);

        let Gathering { party, listing, .. } = self.parties.remove(&code)?;
        listing.into_iter().for_each(|listing| outbox.request(ClusterRequest::Unlist(listing)));
        if let Some(lineup) = party.lineup() {
            self.rematches.remove(&lineup.battle);
            lineup.offer(&[], accounts, outbox);
        }
        Some(party)
    }
}

fn tell_members(code: Code, party: &Party, accounts: &Accounts, outbox: &mut Outbox) {
    let mut extras = ServerExtras::default();
    extras.picks = party.picks();
    extras.invited = party.lineup().map(|lineup| {
        let invited = lineup.invited(&party.accounts(), accounts);
        invited.iter().map(|known| known.name.clone()).collect()
    });
    for (account, seat) in party.members() {
        let waiting = ServerMessage::Waiting {
            room: party.as_told_to(seat, code.to_string(), &|it| accounts.name_of(it)),
        };
        outbox.send_with(accounts.peer_of(account), waiting, extras.clone());
    }
}
