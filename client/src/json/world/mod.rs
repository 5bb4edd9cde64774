//! What a game has been told of the world: its map, who is here, and how he died.

mod chart;
mod deaths;
mod layout;
#[cfg(test)]
mod tests;

use std::time::Instant;

use wego_protocol::world::{Atlas, Company, Death, Member};

use self::chart::Chart;
use self::deaths::Deaths;
use super::Failure;
use super::shapes::{self, Companion, Event, Footage, State};
use crate::{Battle, Client, Notice, Request};

/// A method that takes in a notice returns its event.
#[derive(Default)]
pub(super) struct World {
    /// The location that he is in, or was in last.
    here: String,
    chart: Chart,
    /// Empty until the location has said who is there.
    members: Vec<Member>,
    deaths: Deaths,
    joining: Option<Joining>,
}

/// A battle that he waits to come into.
struct Joining {
    place: String,
    round: u32,
    deadline: Instant,
}

impl World {
    /// Follows him from place to place. It hears of every notice.
    pub(super) fn note(&mut self, notice: &Notice, client: &Client) {
        match notice {
            Notice::Joining { place, round, deadline, .. } => {
                let deadline = Instant::now() + client.time_until(*deadline);
                self.joining = Some(Joining { place: place.clone(), round: *round, deadline });
                self.members.clear();
            }
            Notice::Joined { briefing, .. } if briefing.location => {
                (self.here, self.joining) = (briefing.mode.clone(), None);
                self.members.clear();
            }
            Notice::Joined { .. } | Notice::Idle => *self = Self::default(),
            Notice::Disconnected { .. } | Notice::Redirected => self.joining = None,
            _ => {}
        }
    }

    pub(super) fn take_atlas(&mut self, atlas: Atlas) -> Event {
        self.chart = Chart::new(atlas, &self.here);
        Event::Atlas
    }

    pub(super) fn take_company(&mut self, company: Company) -> Event {
        company.apply(&mut self.members);
        Event::Company
    }

    pub(super) fn take_death(&mut self, death: Death) -> Event {
        let event = if death.report.is_some() { Event::Died } else { Event::Corpses };
        self.deaths.take(death, Instant::now());
        event
    }

    pub(super) fn atlas(&self) -> Result<shapes::Atlas, Failure> {
        let none = || Failure::new("no_atlas", "the server has sent no map of the world");
        self.chart.describe().ok_or_else(none)
    }

    pub(super) fn fatal_round(&self) -> Result<Footage, Failure> {
        let none = || Failure::new("no_film", "there is no fatal round to show");
        self.deaths.fatal_round().ok_or_else(none)
    }

    pub(super) fn dismiss_death(&mut self, client: &Client) {
        let is_in_the_world = client.battle().is_some_and(|battle| battle.briefing().location);
        if self.deaths.dismiss() && is_in_the_world {
            // With no connection he is told again when he is back, which loses nothing.
            client.send(Request::DeathSeen).ok();
        }
    }

    /// Fills in its part of the state.
    pub(super) fn describe(&self, state: &mut State, battle: Option<&Battle>) {
        let now = Instant::now();
        state.joining = self.joining.as_ref().map(|Joining { place, round, deadline }| {
            let ms_left = deadline.saturating_duration_since(now).as_millis() as u64;
            shapes::Joining { place: place.clone(), round: *round, ms_left }
        });
        let (Some(battle), Some(shown)) = (battle, &mut state.battle) else { return };
        shown.joining = self.joining.is_some();
        if battle.briefing().location {
            shown.hospital = self.chart.hospital(&battle.briefing().mode);
            state.company = self.company(battle);
            state.death = self.deaths.report(now, &self.chart);
            state.corpses = self.deaths.corpses(now, &self.chart);
        }
    }

    fn company(&self, battle: &Battle) -> Vec<Companion> {
        let knowledge = battle.knowledge();
        let own = knowledge.squad().next().and_then(|seen| knowledge.view().profile(seen.id));
        let own = own.and_then(|own| self.members.iter().position(|it| it.name == own.name));
        // The list can be a second behind the battle's end.
        let is_fighting = !battle.is_travelling();
        let describe = |(at, Member { name, awaited }): (usize, &Member)| Companion {
            name: name.clone(),
            awaited: *awaited && is_fighting,
            own: own == Some(at),
        };
        self.members.iter().enumerate().map(describe).collect()
    }
}
