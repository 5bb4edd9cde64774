//! The arenas that this server has, and who was seated in each.

use std::collections::BTreeMap;
use std::sync::Arc;

use wego_protocol::net::Entropy;
use wego_protocol::{BattleId, Edition, Seat};
use wego_sim::Seed;

use super::accounts::{Accounts, Place};
use super::lineup::Lineup;
use super::outbox::Outbox;
use super::party::Party;
use crate::room::{Command, Entrant, NewArena};
use crate::settings::Config;

pub(in crate::hub) struct Arenas {
    /// What battles' seeds come from.
    dice: Entropy,
    rosters: BTreeMap<BattleId, Roster>,
}

pub(in crate::hub) struct Roster {
    pub(in crate::hub) mode: String,
    pub(in crate::hub) accounts: Vec<Arc<str>>,
    /// Its seats are then kept only so that their players can see the end.
    pub(super) is_over: bool,
    /// The least that a client must know to have a seat in it.
    pub(super) edition: Edition,
}

impl Roster {
    pub(super) fn new(mode: &str, accounts: Vec<Arc<str>>, edition: Edition) -> Self {
        Self { mode: mode.to_owned(), accounts, edition, is_over: false }
    }
}

impl Arenas {
    pub(super) fn new(dice: Entropy) -> Self {
        Self { dice, rosters: BTreeMap::new() }
    }

    pub(in crate::hub) fn rosters(&self) -> &BTreeMap<BattleId, Roster> {
        &self.rosters
    }

    /// Free seats go to the computer.
    pub(super) fn open(
        &mut self,
        battle: BattleId,
        party: &Party,
        config: &Arc<Config>,
        accounts: &mut Accounts,
        outbox: &mut Outbox,
    ) {
        let entrant = |seat: Seat| {
            let account = party.account_in(seat).cloned().unwrap_or_default();
            let (peer, squad) = (accounts.peer_of(&account), party.squad_in(seat));
            Entrant {
                info: party.player_in(seat, accounts),
                account,
                squad,
                peer,
                strength: party.strength_in(seat),
            }
        };
        let new = NewArena {
            mode: party.mode().clone(),
            config: config.clone(),
            seed: Seed(self.dice.bytes()),
            spawn_seed: self.dice.word(),
            entrants: party.seats().map(entrant).collect(),
            timer: party.has_timer(),
        };
        for (account, seat) in party.members() {
            accounts.set_place(account, Place::Arena(battle, seat));
        }
        let people = new.entrants.iter().filter(|entrant| !entrant.info.computer);
        let people = people.map(|it| (it.account.clone(), it.info.team)).collect();
        accounts.share_lineup(Lineup { battle, mode: new.mode.info.name.clone(), people });
        self.add(battle, Roster::new(&new.mode.info.name, party.accounts(), new.mode.edition));
        outbox.command(battle, Command::OpenArena(Box::new(new)));
    }

    pub(super) fn add(&mut self, battle: BattleId, roster: Roster) {
        self.rosters.insert(battle, roster);
    }

    pub(super) fn note_over(&mut self, battle: BattleId) {
        self.rosters.entry(battle).and_modify(|roster| roster.is_over = true);
    }

    pub(super) fn is_running(&self, battle: BattleId) -> bool {
        self.rosters.get(&battle).is_some_and(|roster| !roster.is_over)
    }

    pub(super) fn is_over(&self, battle: BattleId) -> bool {
        self.rosters.get(&battle).is_some_and(|roster| roster.is_over)
    }

    /// Returns those who are still seated in it.
    pub(super) fn remove(&mut self, battle: BattleId, accounts: &Accounts) -> Vec<Arc<str>> {
        let once_seated =
            self.rosters.remove(&battle).into_iter().flat_map(|roster| roster.accounts);
        once_seated.filter(|account| accounts.place_of(account).room() == Some(battle)).collect()
    }
}
