//! What an arena shows its spectators. It puts each message out once, however many they are.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wego_content::game::{Spectators, Terms};
use wego_protocol::net::PeerId;
use wego_protocol::watching::Vantage;
use wego_protocol::{Reason, Seat, ServerExtras, ServerMessage, ServerTime, Team, View};
use wego_sim::{ObjectiveKinds, Onlooker, Round};

use super::late_field::{LateField, Unshown};
use crate::room::battle_end::BattleEnd;
use crate::room::core::{Preamble, RoomCore};
use crate::room::output::{Briefings, Output, Showing};
use crate::room::player::Player;
use crate::store::shared::summaries::Watching;

/// Only a battle whose mode allows spectators has one.
pub(super) struct Gallery {
    spectators: Spectators,
    rounds_late: Option<u8>,
    kinds: ObjectiveKinds,
    /// The people who have given leave to watch their side.
    allowing: BTreeSet<Seat>,
    /// What the spectators of each side have been told.
    sides: BTreeMap<Team, View>,
    field: Field,
    /// What a newcomer is sent until the next round, by what he watches.
    briefings: BTreeMap<Option<Team>, Briefings>,
}

enum Field {
    /// Until someone asks for it, it costs nothing.
    Unwatched,
    /// The store is asked for the log. These wait for it, and these rounds were played meanwhile.
    Fetching(Vec<PeerId>, Unshown),
    Shown(Box<LateField>),
}

impl Gallery {
    pub(super) fn new(
        terms: &Terms,
        kinds: &ObjectiveKinds,
        allowing: BTreeSet<Seat>,
    ) -> Option<Box<Self>> {
        (terms.spectators != Spectators::Nobody).then(|| {
            Box::new(Self {
                spectators: terms.spectators,
                rounds_late: terms.rounds_late,
                kinds: kinds.clone(),
                allowing,
                sides: BTreeMap::new(),
                field: Field::Unwatched,
                briefings: BTreeMap::new(),
            })
        })
    }

    pub(super) fn allowing(&self) -> &BTreeSet<Seat> {
        &self.allowing
    }

    pub(super) fn describe(&self, room: &RoomCore) -> Watching {
        let teams: BTreeSet<Team> = room.players.people().map(Player::team).collect();
        let open_sides = teams.into_iter().filter(|team| self.is_open(*team, room)).collect();
        Watching { spectators: self.spectators, rounds_late: self.rounds_late, open_sides }
    }

    /// Says whether that is a change.
    pub(super) fn set_leave(&mut self, seat: Seat, on: bool, room: &mut RoomCore) -> bool {
        let Some(team) = room.players.get(seat).map(Player::team) else { return false };
        let changes = if on { self.allowing.insert(seat) } else { self.allowing.remove(&seat) };
        self.dismiss_from_closed_sides(room);
        let (told, his_side) =
            (self.leave_of(team, room), room.players.all().filter(|it| it.team() == team));
        room.outbox.send(his_side.filter_map(Player::peer), &told);
        changes
    }

    /// For a player who is back.
    pub(super) fn welcome_back(&self, seat: Seat, room: &mut RoomCore) {
        let told = room.players.get(seat).map(|player| self.leave_of(player.team(), room));
        let says_something = |it: &ServerMessage| matches!(it, ServerMessage::Watchable { allowing, .. } if !allowing.is_empty());
        told.filter(says_something).into_iter().for_each(|told| room.send(seat, &told));
    }

    /// With no `team` he wants the whole field.
    pub(super) fn admit(
        &mut self,
        peer: PeerId,
        team: Option<Team>,
        preamble: &Preamble,
        room: &mut RoomCore,
    ) -> Result<(), Reason> {
        if team.is_some_and(|team| !self.is_open(team, room)) {
            return Err(Reason::NO_LEAVE);
        }
        match (team, &mut self.field) {
            (None, _) if self.rounds_late.is_none() => return Err(Reason::NO_SPECTATORS),
            (None, Field::Unwatched) => {
                self.field = Field::Fetching(vec![peer], Unshown::new());
                room.outbox.push(Output::Log(None));
            }
            (None, Field::Fetching(waiting, _)) => waiting.push(peer),
            _ => {
                let briefings = self.briefings(team, preamble, room);
                room.outbox.show(Showing::Admit(peer, team, briefings));
            }
        }
        Ok(())
    }

    pub(super) fn take_log(&mut self, log: &[u8], preamble: &Preamble, room: &mut RoomCore) {
        let (Field::Fetching(waiting, later), Some(late)) = (&mut self.field, self.rounds_late)
        else {
            return;
        };
        let waiting = std::mem::take(waiting);
        match LateField::from_log(log, &self.kinds, late, std::mem::take(later)) {
            Ok(field) => {
                self.field = Field::Shown(Box::new(field));
                let briefings = self.briefings(None, preamble, room);
                waiting.into_iter().for_each(|peer| {
                    room.outbox.show(Showing::Admit(peer, None, briefings.clone()))
                });
            }
            Err(error) => {
                tracing::warn!(battle = %format_args!("{:016x}", room.id.0), %error, "it cannot be watched");
                self.field = Field::Unwatched;
                waiting
                    .into_iter()
                    .for_each(|peer| room.outbox.show(Showing::Refuse(peer, Reason::SET_ASIDE)));
            }
        }
    }

    pub(super) fn after_round(&mut self, round: &Round, preamble: &Preamble, room: &mut RoomCore) {
        // The last who gave leave on a side may have left. If that ends the battle, they see the end.
        if round.outcome.is_none() {
            self.dismiss_from_closed_sides(room);
        }
        self.briefings.clear();
        for dispatch in &round.dispatches {
            let Some(told) = self.sides.get_mut(&dispatch.team) else { continue };
            let view =
                Onlooker::share_view(room.battle.copy_of_view(dispatch.team).unwrap_or_default());
            let (story, update) = (Onlooker::share_story(&dispatch.story), view.update_since(told));
            *told = view;
            let result = ServerMessage::RoundPlayed {
                round: round.number,
                serial: 0,
                locked: ServerTime(0),
                story,
                update,
            };
            room.outbox.show(Showing::Tell(Some(dispatch.team), result.encode().into()));
        }
        match &mut self.field {
            Field::Unwatched => {}
            Field::Fetching(_, later) => later.push_back((round.number, round.facts.clone())),
            Field::Shown(field) => field.add(round.number, round.facts.clone()),
        }
        self.catch_up(false, preamble, room);
    }

    /// Nothing can help a player any more, so they get the rest at once.
    pub(super) fn end(&mut self, end: &BattleEnd, preamble: &Preamble, room: &mut RoomCore) {
        self.catch_up(true, preamble, room);
        self.field = Field::Unwatched;
        room.outbox.show(Showing::End(end.for_spectators()));
    }

    fn dismiss_from_closed_sides(&mut self, room: &mut RoomCore) {
        let closed = self.sides.keys().copied().filter(|team| !self.is_open(*team, room));
        for team in closed.collect::<Vec<_>>() {
            self.sides.remove(&team);
            self.briefings.remove(&Some(team));
            room.outbox.show(Showing::Dismiss(team));
        }
    }

    fn catch_up(&mut self, is_over: bool, preamble: &Preamble, room: &mut RoomCore) {
        if let Field::Shown(field) = &mut self.field
            && field.begin(is_over)
        {
            self.briefings.remove(&None);
            let briefings = self.briefings(None, preamble, room);
            room.outbox.show(Showing::Begin(briefings));
        }
        while let Field::Shown(field) = &mut self.field
            && let Some(result) = field.next_result(is_over)
        {
            self.briefings.remove(&None);
            room.outbox.show(Showing::Tell(None, Arc::from(result.encode())));
        }
    }

    fn briefings(&mut self, team: Option<Team>, preamble: &Preamble, room: &RoomCore) -> Briefings {
        let make = || {
            let mut extras = ServerExtras::default();
            let scene = match (team, &self.field) {
                (Some(team), _) => {
                    let view =
                        Onlooker::share_view(room.battle.copy_of_view(team).unwrap_or_default());
                    extras.vantage = Some(Vantage::Side(team));
                    (room.battle.round(), self.sides.entry(team).or_insert(view).clone())
                }
                (None, field) => {
                    extras.vantage = self.rounds_late.map(Vantage::Field);
                    if let Field::Shown(field) = field { field.scene() } else { Default::default() }
                }
            };
            room.briefings((Seat::NONE, team.unwrap_or(Team(1))), scene, preamble, extras)
        };
        self.briefings.entry(team).or_insert_with(make).clone()
    }

    /// The computer gives no leave: its opponent would only need a second account.
    fn is_open(&self, team: Team, room: &RoomCore) -> bool {
        let mut people =
            room.players.people().filter(|it| it.team() == team && it.is_seated()).peekable();
        people.peek().is_some() && people.all(|player| self.allowing.contains(&player.seat()))
    }

    fn leave_of(&self, team: Team, room: &RoomCore) -> ServerMessage {
        let is_of_the_side =
            |seat: &Seat| room.players.get(*seat).is_some_and(|it| it.team() == team);
        let allowing = self.allowing.iter().copied().filter(is_of_the_side).collect();
        ServerMessage::Watchable { allowing, open: self.is_open(team, room) }
    }
}
