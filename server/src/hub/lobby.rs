//! Where each player is. One thread keeps it and each has one place, so nobody is seated twice.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use metrics::gauge;
use wego_protocol::net::{Entropy, Moment, PeerId, Timers};
use wego_protocol::{BattleId, ClientMessage, Reason, Seat, ServerMessage};

use super::cluster::Outreach;
use super::matchmaking::{Code, Party};
use crate::config::Config;
use crate::room::{Command, Commands};

pub(super) struct Lobby {
    pub(super) config: Arc<Config>,
    /// For ids and codes, which even test mode must not repeat.
    pub(super) entropy: Entropy,
    pub(super) dice: Entropy,
    /// Those who are connected or have a place.
    pub(super) accounts: HashMap<Arc<str>, Account>,
    /// Those who wait for a battle: one party for each mode's quick match, and the private rooms.
    pub(super) parties: BTreeMap<Code, Party>,
    pub(super) quick_matches: BTreeMap<String, Code>,
    pub(super) timers: Timers<Code>,
    pub(super) battles: BTreeMap<BattleId, Roster>,
    /// Travellers whose character must be fetched anew before their next location.
    pub(super) parcels_for: HashSet<Arc<str>>,
    /// While it is on, parties gather and no battle starts.
    pub(super) draining: bool,
    /// The locations that this server has.
    pub(super) sites: BTreeSet<BattleId>,
    /// What concerns other servers. `None` if there can be none.
    pub(super) outreach: Option<Vec<Outreach>>,
    pub(super) messages: Vec<(PeerId, ServerMessage)>,
    pub(super) commands: Commands,
}

pub(super) struct Roster {
    pub(super) mode: String,
    pub(super) accounts: Vec<Arc<str>>,
}

pub(super) struct Account {
    pub(super) name: String,
    pub(super) peer: Option<PeerId>,
    instance: u64,
    pub(super) place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Idle,
    Party(Code),
    Seated(BattleId, Seat),
    /// In a location or on his way to it. If `leaving`, he is idle once it lets him go.
    World {
        site: BattleId,
        leaving: bool,
    },
}

impl Account {
    pub(super) fn away(name: String, place: Place) -> Self {
        Self { name, peer: None, instance: 0, place }
    }
}

impl Lobby {
    pub(super) fn new(config: Arc<Config>, mut entropy: Entropy) -> Self {
        let (accounts, parties, quick_matches, timers, battles, messages, commands) =
            Default::default();
        Self {
            dice: config.settings.dice(0, &mut entropy),
            config,
            entropy,
            accounts,
            parties,
            quick_matches,
            timers,
            battles,
            parcels_for: HashSet::new(),
            draining: false,
            sites: BTreeSet::new(),
            outreach: None,
            messages,
            commands,
        }
    }

    /// An account's session, and the instance of the client on it.
    pub(super) fn connection_of(&self, account: &str) -> Option<(PeerId, u64)> {
        self.accounts.get(account).and_then(|known| Some((known.peer?, known.instance)))
    }

    pub(super) fn seat_of(&self, account: &str) -> Option<(BattleId, Seat)> {
        match self.place_of(account) {
            Place::Seated(battle, seat) => Some((battle, seat)),
            _ => None,
        }
    }

    pub(super) fn connect(&mut self, account: Arc<str>, name: String, peer: PeerId, instance: u64) {
        let place = self.place_of(&account);
        self.accounts.insert(account.clone(), Account { name, peer: Some(peer), instance, place });
        match place {
            Place::Idle => self.make_idle(&account),
            Place::World { site, .. } => self.tell_site(&account, site, Some(peer)),
            Place::Party(code) => self.note_presence(code, &account, Moment::NEVER),
            Place::Seated(battle, seat) => {
                self.commands.push((battle, Command::Connect(seat, Some(peer))))
            }
        }
    }

    pub(super) fn disconnect(&mut self, now: Moment, account: &Arc<str>, peer: PeerId) {
        // A session that was taken over no longer speaks for its account.
        let Some(known) = self.accounts.get_mut(account).filter(|known| known.peer == Some(peer))
        else {
            return;
        };
        known.peer = None;
        match known.place {
            Place::Idle => self.make_idle(account),
            Place::World { site, .. } => self.tell_site(account, site, None),
            Place::Party(code) => self.note_presence(
                code,
                account,
                now + self.config.settings.round.forfeit_ms.into(),
            ),
            Place::Seated(battle, seat) => {
                self.commands.push((battle, Command::Connect(seat, None)))
            }
        }
    }

    pub(super) fn hear(
        &mut self,
        now: Moment,
        account: &Arc<str>,
        message: &ClientMessage,
    ) -> Result<(), Reason> {
        use ClientMessage::{
            Cancel, CreateRoom, EnterWorld, JoinRoom, Leave, QuickMatch, StartRoom,
        };
        match (message, self.place_of(account)) {
            (QuickMatch { mode, squad }, Place::Idle) => {
                self.quick_match(now, account, mode, squad)?
            }
            (CreateRoom { mode, squad }, Place::Idle) => {
                self.create_room(now, account, mode, squad)?
            }
            (JoinRoom { code, squad, team }, Place::Idle) => {
                self.join_room(account, code, squad, *team)?
            }
            (EnterWorld, Place::Idle) => self.enter_world(account)?,
            (EnterWorld, Place::World { site, leaving: true }) => {
                self.tell_site(account, site, self.connection_of(account).map(|(peer, _)| peer))
            }
            (Leave { .. } | Cancel, Place::World { site, .. }) => {
                self.tell_site(account, site, None)
            }
            (QuickMatch { .. } | CreateRoom { .. } | JoinRoom { .. } | EnterWorld, _)
            | (Cancel, Place::Seated(..)) => {
                return Err(Reason::ALREADY_SEATED);
            }
            (StartRoom, Place::Party(code)) => self.start_room(code, account)?,
            (StartRoom, _) => return Err(Reason::NOT_OWNER),
            (Cancel, Place::Party(code)) => self.leave_party(code, account),
            (Leave { battle }, Place::Seated(his, seat)) if *battle == his => {
                self.commands.push((his, Command::Leave(seat)));
                self.make_idle(account);
            }
            (Cancel, Place::Idle) => self.make_idle(account),
            // Its room closed first, and he has been told that he is idle.
            (Leave { .. }, Place::Idle) => {}
            (Leave { .. }, _) => return Err(Reason::NOT_SEATED),
            _ => return Err(Reason::MALFORMED),
        }
        Ok(())
    }

    pub(super) fn close_battle(&mut self, battle: BattleId) {
        for account in self.battles.remove(&battle).into_iter().flat_map(|roster| roster.accounts) {
            if self.seat_of(&account).is_some_and(|(his, _)| his == battle) {
                self.make_idle(&account);
            }
        }
        self.count_rooms();
    }

    /// Opens the rooms that were read back from the store, and keeps their players' seats.
    pub(super) fn restore(&mut self, rooms: Commands) {
        for (room, command) in rooms {
            let seated: Vec<(Arc<str>, Place)> = match &command {
                Command::Resume(arena) => {
                    let accounts = arena.seats().into_iter().map(|(account, _)| account).collect();
                    self.battles.insert(room, Roster { mode: arena.mode().to_owned(), accounts });
                    arena
                        .seats()
                        .into_iter()
                        .map(|(account, seat)| (account, Place::Seated(room, seat)))
                        .collect()
                }
                Command::OpenSite(start) => {
                    self.sites.insert(room);
                    let place = Place::World { site: room, leaving: true };
                    start.saved.fighters().into_iter().map(|account| (account, place)).collect()
                }
                _ => Vec::new(),
            };
            self.commands.push((room, command));
            for (account, place) in seated {
                // His leaving an older arena may not have been committed. A location comes last.
                match (self.place_of(&account), place) {
                    (Place::Seated(..), Place::Seated(_, seat)) => {
                        self.commands.push((room, Command::Leave(seat)));
                        continue;
                    }
                    (Place::Seated(older, seat), _) => {
                        self.commands.push((older, Command::Leave(seat)))
                    }
                    _ => {}
                }
                self.accounts.insert(account, Account::away(String::new(), place));
            }
        }
        self.count_rooms();
    }

    pub(super) fn next_deadline(&self) -> Moment {
        self.timers.next_deadline()
    }

    pub(super) fn make_idle(&mut self, account: &str) {
        match self.accounts.get_mut(account) {
            Some(Account { peer: Some(peer), place, .. }) => {
                *place = Place::Idle;
                self.messages.push((*peer, ServerMessage::Idle));
            }
            _ => {
                self.accounts.remove(account);
                self.reach_out(Outreach::Forgotten(account.into()));
            }
        }
    }

    pub(super) fn reach_out(&mut self, outreach: Outreach) {
        if let Some(all) = &mut self.outreach {
            all.push(outreach);
        }
    }

    pub(super) fn rooms(&self) -> usize {
        self.battles.len() + self.parties.len() - self.quick_matches.len()
    }

    pub(super) fn count_rooms(&self) {
        let open = self.quick_matches.values().filter_map(|code| self.parties.get(code));
        // A drain holds full queues back too.
        let queued: usize = match self.draining {
            true => self.parties.values().filter(|party| !party.private).map(Party::size).sum(),
            false => open.map(Party::size).sum(),
        };
        gauge!(crate::metrics::QUEUED).set(queued as f64);
        gauge!(crate::metrics::SITES).set(self.sites.len() as f64);
        gauge!(crate::metrics::ARENAS).set(self.battles.len() as f64);
        gauge!(crate::metrics::ROOMS).set(self.rooms() as f64);
    }

    pub(super) fn place_of(&self, account: &str) -> Place {
        self.accounts.get(account).map_or(Place::Idle, |known| known.place)
    }
}
