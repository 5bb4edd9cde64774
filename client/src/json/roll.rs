//! Who is away from a battle or out of it.

use wego_protocol::lobby::{Departure, Roll};
use wego_protocol::{BattleId, PlayerInfo, Presence, Seat};

use super::shapes::{self, Event};
use crate::{Battle, verdict};

#[derive(Default)]
pub(super) struct RollCall {
    /// The battle that the rest is about.
    battle: Option<BattleId>,
    /// As of the last event.
    told: Roll,
    /// He has given the command, though no event may have followed yet.
    resigned: bool,
}

fn departure_of(roll: &Roll, seat: Seat) -> Option<Departure> {
    roll.out.iter().find(|(his, _)| *his == seat).map(|(_, why)| *why)
}

/// He knows that only of his own team.
fn has_fallen(battle: &Battle, player: &PlayerInfo) -> bool {
    let view = battle.knowledge().view();
    let is_his = |id| view.profile(id).is_some_and(|profile| profile.seat == player.seat);
    player.team == battle.briefing().team
        && !view.soldiers.is_empty()
        && !view.soldiers.iter().any(|seen| seen.presence != Presence::Dead && is_his(seen.id))
}

impl RollCall {
    /// He has his seat, or is back in it.
    pub(super) fn join(&mut self, battle: BattleId) {
        if self.battle != Some(battle) {
            *self = Self { battle: Some(battle), ..Self::default() };
        }
    }

    pub(super) fn resign(&mut self, battle: &Battle) {
        self.resigned = !battle.briefing().location && battle.vantage().is_none();
    }

    /// Returns the event, whose `text` says what has changed for the others.
    pub(super) fn update(&mut self, roll: Roll, battle: &Battle) -> Event {
        let (before, briefing) = (std::mem::replace(&mut self.told, roll), battle.briefing());
        let change = |PlayerInfo { seat, name, .. }: &PlayerInfo| {
            let state = |roll: &Roll| (departure_of(roll, *seat), roll.away.contains(seat));
            match (state(&before), state(&self.told)) {
                ((None, _), (Some(why), _)) => Some(verdict::departure(name, why)),
                ((_, false), (None, true)) => Some(format!("{name} has lost the connection.")),
                ((_, true), (None, false)) => Some(format!("{name} is back.")),
                _ => None,
            }
        };
        let others = briefing.players.iter().filter(|player| player.seat != briefing.seat);
        Event::Roll { text: others.filter_map(change).collect::<Vec<_>>().join(" ") }
    }

    pub(super) fn has_resigned(&self, battle: &Battle) -> bool {
        self.resigned || battle.has_resigned()
    }

    pub(super) fn player(
        &self,
        player: &PlayerInfo,
        ready: bool,
        battle: &Battle,
    ) -> shapes::Player {
        let is_own = player.seat == battle.briefing().seat;
        let own = (is_own && self.has_resigned(battle)).then_some(Departure::RESIGNED);
        let departure = departure_of(battle.roll(), player.seat).or(own);
        shapes::Player {
            seat: player.seat.into(),
            team: player.team.into(),
            name: player.name.clone(),
            computer: player.computer,
            ready,
            away: battle.roll().away.contains(&player.seat),
            out: departure.is_some() || has_fallen(battle, player),
            departure: departure.map(Departure::label),
        }
    }
}
