//! Who is away from an arena or out of it, and how each squad came out of the battle.
//!
//! While the battle runs, players hear only what others have done themselves. Whether one who goes
//! still had soldiers would tell who is dead, so that waits for the report.

use serde::{Deserialize, Serialize};
use wego_protocol::lobby::{Departure, Report, Roll, SquadReport};
use wego_protocol::{Seat, ServerMessage};
use wego_sim::Soldier;

use crate::room::core::RoomCore;
use crate::room::player::Player;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Attendance {
    /// In the order in which they went.
    out: Vec<(Seat, Departure)>,
    /// The squads that they gave up, as they stood then. The next round lets them all fall.
    given_up: Vec<SquadReport>,
    conceded_by: Option<Seat>,
    /// What the connected players last heard.
    #[serde(skip)]
    told: Roll,
}

impl Attendance {
    pub(super) fn is_empty(&self) -> bool {
        self.out.is_empty()
    }

    pub(super) fn departure_of(&self, seat: Seat) -> Option<Departure> {
        self.out.iter().find(|(his, _)| *his == seat).map(|(_, why)| *why)
    }

    /// For a player who has not gone before. If he `gave_up` a squad, he has just been resigned.
    pub(super) fn note_departure(
        &mut self,
        (seat, why): (Seat, Departure),
        gave_up: bool,
        room: &mut RoomCore,
    ) {
        self.out.push((seat, why));
        if gave_up {
            self.given_up.push(squad_of(seat, Some(why), &room.battle.soldiers()));
            self.conceded_by = self.conceded_by.or(room.battle.is_conceded().then_some(seat));
        }
    }

    pub(super) fn tell_changes(&mut self, room: &mut RoomCore) {
        let is_away = |player: &&Player| {
            player.expected_until().is_some() && self.departure_of(player.seat()).is_none()
        };
        let away: Vec<Seat> = room.players.all().filter(is_away).map(Player::seat).collect();
        if away != self.told.away || self.out != self.told.out {
            self.told = Roll { away, out: self.out.clone() };
            room.send_to_all(&ServerMessage::Roll { roll: self.told.clone() });
        }
    }

    /// For a player who is back, and has been briefed.
    pub(super) fn welcome_back(&mut self, seat: Seat, room: &mut RoomCore) {
        if self.told.away.contains(&seat) {
            self.tell_changes(room);
        } else if self.told != Roll::default() {
            room.send(seat, &ServerMessage::Roll { roll: self.told.clone() });
        }
    }

    pub(super) fn report(&self, room: &mut RoomCore) -> Report {
        let soldiers = room.battle.soldiers();
        let squad = |player: &Player| {
            let given_up = self.given_up.iter().find(|squad| squad.seat == player.seat());
            given_up.cloned().unwrap_or_else(|| squad_of(player.seat(), None, &soldiers))
        };
        let squads = room.players.all().map(squad).collect();
        Report {
            rounds: room.battle.round().saturating_sub(1),
            conceded_by: self.conceded_by,
            squads,
        }
    }
}

fn squad_of(seat: Seat, departure: Option<Departure>, all: &[Soldier]) -> SquadReport {
    let his = all.iter().filter(|soldier| soldier.seat == seat);
    let soldiers = his.map(|soldier| (soldier.name.clone(), soldier.health)).collect();
    SquadReport { seat, departure, soldiers }
}
