//! How his last arena ended, and whether it can be played again.

use wego_protocol::lobby::{Debrief, Departure, SquadReport};
use wego_protocol::{BattleId, Outcome, PlayerInfo, Scoreboard, Strength, Team};

use super::goals;
use super::id::{HexId, Id};
use super::shapes::{self, BattleResult, Ending, Event, Offer, Opponents, PastEnding, Survivor};
use crate::{Battle, Request, Verdict, verdict};

#[derive(Default)]
pub(super) struct Endings {
    last: Option<LastBattle>,
    /// Until he leaves it.
    missed: Option<Ending>,
    offer: Option<Offer>,
    /// For the missed battle that is about to be told of.
    missed_scores: Scoreboard,
    /// What he last asked of the computer.
    strength: Option<Strength>,
}

struct LastBattle {
    battle: BattleId,
    mode: String,
    /// `None` if other people played. Otherwise, whether it had a timer.
    solo: Option<bool>,
    /// His side, if the sides have objectives.
    team: Option<Team>,
}

fn is_solo(players: &[PlayerInfo]) -> bool {
    players.iter().filter(|player| !player.computer).count() == 1
}

fn squad((player, squad): (&PlayerInfo, &SquadReport), debrief: &Debrief) -> shapes::SquadReport {
    let soldiers = squad.soldiers.iter().cloned().map(|(name, health)| Survivor { name, health });
    shapes::SquadReport {
        name: player.name.clone(),
        team: player.team.into(),
        computer: player.computer,
        own: player.seat == debrief.seat,
        departure: squad.departure.map(Departure::label),
        soldiers: soldiers.collect(),
        fallen: squad.soldiers.iter().filter(|(_, health)| *health == 0).count(),
    }
}

/// One of which nothing is known.
fn unknown(battle: BattleId, place: &str) -> Ending {
    let (winner, seed, seed_matches, winners, players, squads, rounds, rematch) =
        Default::default();
    Ending {
        battle: HexId(battle),
        reason: "unknown",
        text: "the seat is gone".to_owned(),
        place: place.to_owned(),
        result: BattleResult::None,
        cause: "unknown",
        summary: "Your seat is gone, and the server cannot say how the battle went.".to_owned(),
        while_away: true,
        replay: false,
        scores: Vec::new(),
        decided_by: None,
        winner,
        seed,
        seed_matches,
        winners,
        players,
        squads,
        rounds,
        rematch,
    }
}

pub(super) fn result_for(team: Team, outcome: Outcome) -> BattleResult {
    use wego_protocol::Ending as Why;
    match (outcome.winner, outcome.ending) {
        (Some(winner), _) if winner == team => BattleResult::Won,
        (Some(_), _) => BattleResult::Lost,
        (None, Why::ABORTED | Why::ABANDONED | Why::NO_SHOW | Why::CANCELLED) => BattleResult::None,
        (None, _) => BattleResult::Draw,
    }
}

/// A location's battle has no `debrief`.
pub(super) fn describe(
    (battle, place): (BattleId, &str),
    outcome: Outcome,
    debrief: Option<&Debrief>,
    scoreboard: &Scoreboard,
) -> Ending {
    let plain = Ending {
        reason: outcome.ending.label(),
        text: outcome.ending.to_string(),
        winner: outcome.winner.map(Id::from),
        cause: outcome.ending.label(),
        summary: verdict::ending(outcome.ending).to_string(),
        scores: goals::scores(&scoreboard.scores),
        decided_by: scoreboard.decided_by.clone().map(goals::decider),
        ..unknown(battle, place)
    };
    let Some(debrief) = debrief else { return plain };
    let verdict = Verdict::of(debrief).with_scoreboard(scoreboard);
    let own = debrief.players.iter().find(|player| player.seat == debrief.seat);
    Ending {
        result: own.map_or(BattleResult::None, |own| result_for(own.team, outcome)),
        cause: verdict.cause().label(),
        summary: verdict.to_string(),
        winners: verdict.winners().map(|player| player.name.clone()).collect(),
        players: debrief.players.iter().map(|player| player.name.clone()).collect(),
        squads: verdict.squads().map(|each| squad(each, debrief)).collect(),
        rounds: (!debrief.report.squads.is_empty()).then_some(debrief.report.rounds),
        ..plain
    }
}

impl Endings {
    /// An arena has ended. Returns what a rematch would be against.
    pub(super) fn note_end(&mut self, battle: &Battle) -> Opponents {
        let last = self.last.insert(LastBattle::of(battle));
        if last.solo.is_some() { Opponents::Computer } else { Opponents::People }
    }

    pub(super) fn note_missed_scores(&mut self, scores: Scoreboard) {
        self.missed_scores = scores;
    }

    pub(super) fn note_request(&mut self, request: &Request) {
        self.strength = match request {
            Request::PlayComputerAs { strength, .. } => *strength,
            _ => None,
        };
    }

    /// `shown` is the battle as he last saw it, if this game has.
    pub(super) fn note_missed(&mut self, debrief: &Debrief, shown: Option<&Battle>) -> Event {
        let Debrief { battle, mode, outcome, .. } = debrief;
        let solo = is_solo(&debrief.players).then(|| shown.is_some_and(Battle::is_timed));
        let scores = std::mem::take(&mut self.missed_scores);
        let own = debrief.players.iter().find(|player| player.seat == debrief.seat);
        let team = own.map(|own| own.team).filter(|_| !scores.scores.is_empty());
        let last = LastBattle { battle: *battle, mode: mode.clone(), solo, team };
        self.miss(last, describe((*battle, mode), *outcome, Some(debrief), &scores))
    }

    /// His seat is gone, and the server has not said what became of the battle.
    pub(super) fn note_vanished(&mut self, battle: &Battle) -> Option<Event> {
        let briefing = battle.briefing();
        if briefing.location
            || battle.is_a_visit()
            || self.last.as_ref().is_some_and(|it| it.battle == briefing.battle)
        {
            return None;
        }
        Some(self.miss(LastBattle::of(battle), unknown(briefing.battle, &briefing.mode)))
    }

    fn miss(&mut self, last: LastBattle, ending: Ending) -> Event {
        // The server has forgotten whom he played with.
        let ending = Ending { rematch: last.solo.map(|_| Opponents::Computer), ..ending };
        (self.last, self.missed) = (Some(last), Some(ending.clone()));
        Event::Missed { ending: Box::new(ending) }
    }

    pub(super) fn note_offer(&mut self, battle: BattleId, by: Vec<String>) -> Event {
        let offer = Offer { battle: HexId(battle), by };
        self.offer = (!offer.by.is_empty()).then(|| offer.clone());
        Event::Rematch { offer }
    }

    /// The server does not withdraw an offer from one who is away, or in another battle.
    pub(super) fn drop_offer(&mut self) {
        self.offer = None;
    }

    /// Says whether a missed ending was shown.
    pub(super) fn dismiss(&mut self) -> bool {
        self.missed.take().is_some()
    }

    pub(super) fn rematch(&self, squad: String) -> Option<Request> {
        Some(match (&self.offer, &self.last) {
            (None, Some(LastBattle { mode, solo: Some(timer), team, .. })) => {
                let (mode, timer, team, strength) = (mode.clone(), *timer, *team, self.strength);
                Request::PlayComputerAs { mode, squad, timer, team, strength }
            }
            (Some(Offer { battle: HexId(battle), .. }), _)
            | (_, Some(LastBattle { battle, .. })) => Request::Rematch { battle: *battle, squad },
            (None, None) => return None,
        })
    }

    pub(super) fn last_battle(&self) -> Option<BattleId> {
        self.last.as_ref().map(|last| last.battle)
    }

    pub(super) fn missed(&self) -> Option<PastEnding> {
        self.missed.clone().map(|ending| PastEnding { event: "missed", ending })
    }

    pub(super) fn offer(&self) -> Option<Offer> {
        self.offer.clone()
    }
}

impl LastBattle {
    fn of(battle: &Battle) -> Self {
        let briefing = battle.briefing();
        let solo = is_solo(&briefing.players).then_some(battle.is_timed());
        let team = Some(briefing.team).filter(|_| !battle.knowledge().view().goals.is_empty());
        Self { battle: briefing.battle, mode: briefing.mode.clone(), solo, team }
    }
}
