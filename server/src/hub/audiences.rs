//! Who watches which battle. What they are sent goes out a little at a time, behind all that is for players.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use metrics::gauge;
use wego_protocol::net::{Moment, PeerId};
use wego_protocol::{BattleId, ClientMessage, Reason, Team};

use super::lobby::Lobby;
use super::sessions::Sessions;
use crate::metrics as names;
use crate::room::{Briefings, Showing, refusal};

/// In one pass of the socket's thread, which is all that a player's message can wait behind.
const SENT_AT_ONCE: usize = 32;
/// While so many wait, a spectator who would be sent more is sent away.
const MAX_WAITING: usize = 500_000;

#[derive(Default)]
pub(super) struct Audiences {
    battles: HashMap<BattleId, BTreeMap<Arc<str>, Spectator>>,
    /// It is emptied as fast as the socket takes it. Each item names the spectator by his number.
    queue: VecDeque<(BattleId, Arc<str>, u64, Item)>,
    /// How many there have been, and how many there are.
    numbered: u64,
    count: usize,
}

struct Spectator {
    number: u64,
    peer: PeerId,
    /// Whose view he watches. `None` is the whole field.
    team: Option<Team>,
    /// Whether the room has briefed him, and the battle goes on.
    follows: bool,
}

#[derive(Clone)]
enum Item {
    Brief(Box<Briefings>),
    Send(Arc<[u8]>),
    /// He is idle after it. With a reason, that is the answer to his `Watch`.
    Dismiss(Option<Reason>),
}

impl Audiences {
    pub(super) fn size(&self, battle: BattleId) -> usize {
        self.battles.get(&battle).map_or(0, BTreeMap::len)
    }

    pub(super) fn accounts(&self, battle: BattleId) -> Vec<Arc<str>> {
        self.battles.get(&battle).into_iter().flat_map(BTreeMap::keys).cloned().collect()
    }

    pub(super) fn next_deadline(&self) -> Moment {
        if self.queue.is_empty() { Moment::NEVER } else { Moment(0) }
    }

    pub(super) fn add(
        &mut self,
        battle: BattleId,
        account: &Arc<str>,
        peer: PeerId,
        team: Option<Team>,
    ) {
        self.numbered += 1;
        let spectator = Spectator { number: self.numbered, peer, team, follows: false };
        self.count += usize::from(
            self.battles.entry(battle).or_default().insert(account.clone(), spectator).is_none(),
        );
        gauge!(names::SPECTATORS).set(self.count as f64);
    }

    pub(super) fn remove(&mut self, battle: BattleId, account: &str) {
        let Some(audience) = self.battles.get_mut(&battle) else { return };
        self.count -= usize::from(audience.remove(account).is_some());
        if audience.is_empty() {
            self.battles.remove(&battle);
        }
        gauge!(names::SPECTATORS).set(self.count as f64);
    }

    pub(super) fn show(&mut self, battle: BattleId, showing: Showing) {
        match showing {
            Showing::Admit(peer, team, briefings) => {
                self.enqueue(battle, &[Item::Brief(Box::new(briefings))], |it| {
                    let is_meant = (it.peer, it.team) == (peer, team);
                    it.follows |= is_meant;
                    is_meant
                })
            }
            Showing::Refuse(peer, why) => self
                .enqueue(battle, &[Item::Dismiss(Some(why))], |it| it.peer == peer && !it.follows),
            Showing::Begin(briefings) => {
                self.enqueue(battle, &[Item::Brief(Box::new(briefings))], |it| {
                    it.follows && it.team.is_none()
                })
            }
            Showing::Tell(team, message) => {
                self.enqueue(battle, &[Item::Send(message)], |it| it.follows && it.team == team)
            }
            Showing::Dismiss(team) => {
                self.enqueue(battle, &[Item::Dismiss(Some(Reason::NO_LEAVE))], |it| {
                    it.team == Some(team) && std::mem::take(&mut it.follows)
                })
            }
            Showing::End(messages) => {
                self.enqueue(battle, &Vec::from_iter(messages.into_iter().map(Item::Send)), |it| {
                    it.follows
                });
                self.close(battle);
            }
        }
    }

    /// The battle is over. One who was not let in before that is refused.
    pub(super) fn close(&mut self, battle: BattleId) {
        self.enqueue(battle, &[Item::Dismiss(None)], |it| it.follows);
        self.enqueue(battle, &[Item::Dismiss(Some(Reason::UNKNOWN_BATTLE))], |it| {
            !std::mem::take(&mut it.follows)
        });
    }

    /// Sends some of what waits.
    pub(super) fn flush(&mut self, now: Moment, sessions: &mut Sessions, lobby: &mut Lobby) {
        if self.queue.is_empty() {
            return;
        }
        for _ in 0..SENT_AT_ONCE {
            let Some((battle, account, number, item)) = self.queue.pop_front() else { break };
            let found = self.battles.get(&battle).and_then(|audience| audience.get(&account));
            let Some(&Spectator { peer, team, .. }) = found.filter(|it| it.number == number) else {
                continue;
            };
            match item {
                Item::Brief(briefings) => sessions.brief(now, peer, *briefings),
                Item::Send(message) => sessions.send_from_room(now, peer, message),
                Item::Dismiss(why) => {
                    let request = ClientMessage::Watch { battle, team };
                    why.into_iter().for_each(|why| {
                        sessions.send(now, peer, &refusal(Ok(&request), why.into()))
                    });
                    self.remove(battle, &account);
                    lobby.make_idle(&account);
                }
            }
        }
        gauge!(names::SPECTATOR_BACKLOG).set(self.queue.len() as f64);
    }

    fn enqueue(
        &mut self,
        battle: BattleId,
        items: &[Item],
        mut is_meant: impl FnMut(&mut Spectator) -> bool,
    ) {
        let is_full = self.queue.len() >= MAX_WAITING && !matches!(items, [Item::Dismiss(_)]);
        let items = if is_full { &[Item::Dismiss(Some(Reason::BUSY))] } else { items };
        for (account, spectator) in self.battles.get_mut(&battle).into_iter().flatten() {
            if is_meant(spectator) {
                spectator.follows &= !is_full;
                self.queue.extend(
                    items
                        .iter()
                        .map(|item| (battle, account.clone(), spectator.number, item.clone())),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spectator_is_sent_away_once_too_much_waits() {
        let (mut audiences, battle) = (Audiences::default(), BattleId(1));
        let peer = crate::tests::hub_with_a_session().sessions.peers()[0];
        let spectator = Spectator { number: 1, peer, team: None, follows: true };
        audiences.battles.entry(battle).or_default().insert("ann".into(), spectator);
        let message: Arc<[u8]> = Arc::new([0]);
        (0..MAX_WAITING + 10)
            .for_each(|_| audiences.show(battle, Showing::Tell(None, message.clone())));
        assert_eq!(audiences.queue.len(), MAX_WAITING + 1);
        assert!(matches!(audiences.queue.back(), Some((.., Item::Dismiss(Some(Reason::BUSY))))));
    }
}
