//! The arenas that this server has, and who was seated in each.

use std::collections::BTreeMap;
use std::sync::Arc;

use wego_content::game::{Spectators, Terms};
use wego_protocol::net::Entropy;
use wego_protocol::{BattleId, Edition, Seat};
use wego_sim::Seed;

use super::accounts::{Accounts, Place};
use super::lineup::Lineup;
use super::outbox::Outbox;
use super::party::{NameOf, Party};
use crate::room::{Command, Entrant, Layout, NewArena, Origin};
use crate::settings::Config;

pub(in crate::hub) struct Arenas {
    /// What battles' seeds come from.
    dice: Entropy,
    rosters: BTreeMap<BattleId, Roster>,
    /// How many of them are matches by mail.
    by_mail: usize,
}

pub(in crate::hub) struct Roster {
    pub(in crate::hub) mode: String,
    /// All who have had a seat.
    pub(in crate::hub) accounts: Vec<Arc<str>>,
    pub(in crate::hub) spectators: Spectators,
    pub(in crate::hub) by_mail: bool,
    /// Its seats are then kept only so that their players can see the end.
    pub(super) is_over: bool,
    /// The least that a client must know to have a seat in it.
    pub(in crate::hub) edition: Edition,
}

impl Roster {
    pub(super) fn new(
        mode: &str,
        terms: &Terms,
        accounts: Vec<Arc<str>>,
        edition: Edition,
    ) -> Self {
        let (spectators, by_mail) = (terms.spectators, terms.await_absent);
        Self { mode: mode.to_owned(), accounts, spectators, by_mail, edition, is_over: false }
    }
}

/// What a backend says of a match that it arranges.
#[derive(Default)]
pub(in crate::hub) struct Arrangement {
    pub(in crate::hub) key: Option<String>,
    pub(in crate::hub) rated: bool,
    pub(in crate::hub) layout: Layout,
}

impl Arrangement {
    /// For a match that no backend has a part in.
    pub(in crate::hub) fn of(party: &Party) -> Self {
        Self { rated: party.is_rated(), ..Self::default() }
    }
}

impl Arenas {
    pub(super) fn new(dice: Entropy) -> Self {
        Self { dice, rosters: BTreeMap::new(), by_mail: 0 }
    }

    pub(in crate::hub) fn rosters(&self) -> &BTreeMap<BattleId, Roster> {
        &self.rosters
    }

    /// Free seats go to the computer. Nobody is connected to it yet.
    pub(super) fn prepare(
        &mut self,
        party: &Party,
        Arrangement { key, rated, layout }: Arrangement,
        config: &Arc<Config>,
        name_of: NameOf<'_>,
    ) -> NewArena {
        let entrant = |seat: Seat| Entrant {
            info: party.player_in(seat, name_of),
            account: party.account_in(seat).cloned().unwrap_or_default(),
            squad: party.squad_in(seat),
            peer: None,
            strength: party.strength_in(seat),
        };
        let squads = party.seats().map(|seat| party.squad_name_in(seat)).collect();
        NewArena {
            mode: party.mode().clone(),
            config: config.clone(),
            seed: Seed(self.dice.bytes()),
            spawn_seed: self.dice.word(),
            entrants: party.seats().map(entrant).collect(),
            timer: party.has_timer(),
            layout,
            origin: Origin { key, rated, squads },
            mail: None,
        }
    }

    /// For a live battle.
    pub(super) fn open(
        &mut self,
        battle: BattleId,
        (party, arrangement): (&Party, Arrangement),
        config: &Arc<Config>,
        accounts: &mut Accounts,
        outbox: &mut Outbox,
    ) {
        let mut new =
            self.prepare(party, arrangement, config, &|account| accounts.name_of(account));
        new.entrants
            .iter_mut()
            .for_each(|entrant| entrant.peer = accounts.peer_of(&entrant.account));
        for (account, seat) in party.members() {
            accounts.set_place(account, Place::Arena(battle, seat));
        }
        let people = new.entrants.iter().filter(|entrant| !entrant.info.computer);
        let people = people.map(|it| (it.account.clone(), it.info.team)).collect();
        accounts.share_lineup(Lineup { battle, mode: new.mode.info.name.clone(), people });
        self.add(
            battle,
            Roster::new(&new.mode.info.name, &new.mode.terms, party.accounts(), new.mode.edition),
        );
        outbox.command(battle, Command::OpenArena(Box::new(new)));
    }

    pub(super) fn add(&mut self, battle: BattleId, roster: Roster) {
        self.by_mail += usize::from(roster.by_mail);
        self.rosters.insert(battle, roster);
    }

    pub(in crate::hub) fn count_by_mail(&self) -> usize {
        self.by_mail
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
        let roster = self.rosters.remove(&battle);
        self.by_mail -= roster.iter().filter(|roster| roster.by_mail).count();
        let once_seated = roster.into_iter().flat_map(|roster| roster.accounts);
        once_seated.filter(|account| accounts.place_of(account).room() == Some(battle)).collect()
    }
}
