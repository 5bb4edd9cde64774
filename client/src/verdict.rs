//! Who won an arena, and the real reason.

use std::collections::BTreeMap;
use std::fmt;

use wego_protocol::lobby::{Debrief, Departure, SquadReport};
use wego_protocol::{Decider, Ending, PlayerInfo, Scoreboard, Team};

/// What decided a battle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// At most one team had soldiers left.
    WipedOut,
    /// The last opponent went, for this reason.
    Departed(Departure),
    /// It was not fought out, and the winner had the most soldiers left.
    MoreSoldiers,
    /// Likewise with as many soldiers, and the most health.
    MoreHealth,
    /// Likewise with as much of both.
    Even,
    /// It was not fought out, and the winner had the most points.
    MorePoints,
    /// The ending says all that is known.
    Other(Ending),
}

impl Cause {
    /// A short stable name, for JSON.
    pub fn label(self) -> &'static str {
        match self {
            Self::WipedOut => "wiped_out",
            Self::Departed(why) => why.label(),
            Self::MorePoints => "more_points",
            Self::MoreSoldiers => "more_soldiers",
            Self::MoreHealth => "more_health",
            Self::Even => "even",
            Self::Other(ending) => ending.label(),
        }
    }
}

/// A reading of a [`Debrief`]. It prints as a sentence or two, such as "Ann wins. Bob resigned."
#[derive(Clone, Copy, Debug)]
pub struct Verdict<'a> {
    debrief: &'a Debrief,
    scores: &'a [(Team, u32)],
    decider: Option<&'a Decider>,
}

/// Living soldiers, and their health. More is better, in that order.
type Strength = (usize, u32);

impl<'a> Verdict<'a> {
    /// Reads the `debrief` of an `Ended` or a `Missed` notice.
    pub fn of(debrief: &'a Debrief) -> Self {
        Self { debrief, scores: &[], decider: None }
    }

    /// Takes the battle's points and objectives into account.
    pub fn with_scoreboard(self, scoreboard: &'a Scoreboard) -> Self {
        Self { scores: &scoreboard.scores, decider: scoreboard.decided_by.as_ref(), ..self }
    }

    /// The players of the winning team. There are none after a draw.
    pub fn winners(self) -> impl Iterator<Item = &'a PlayerInfo> {
        self.debrief
            .players
            .iter()
            .filter(move |player| Some(player.team) == self.debrief.outcome.winner)
    }

    /// What decided it.
    pub fn cause(self) -> Cause {
        let Debrief { outcome, report, .. } = self.debrief;
        match (outcome.ending, self.conceder(), self.two_strongest()) {
            (ending, ..) if report.squads.is_empty() => Cause::Other(ending),
            (Ending::LAST_TEAM | Ending::NO_SHOW, Some((_, why)), _) => Cause::Departed(why),
            (Ending::LAST_TEAM, ..) => Cause::WipedOut,
            (Ending::QUIET | Ending::ROUND_CAP, ..) if self.lead().is_some() => Cause::MorePoints,
            (Ending::QUIET | Ending::ROUND_CAP, _, [best, next]) if best == next => Cause::Even,
            (Ending::QUIET | Ending::ROUND_CAP, _, [best, next]) if best.0 == next.0 => {
                Cause::MoreHealth
            }
            (Ending::QUIET | Ending::ROUND_CAP, ..) => Cause::MoreSoldiers,
            (ending, ..) => Cause::Other(ending),
        }
    }

    /// Each squad, with its player.
    pub fn squads(self) -> impl Iterator<Item = (&'a PlayerInfo, &'a SquadReport)> {
        self.debrief.report.squads.iter().filter_map(move |squad| {
            Some((self.debrief.players.iter().find(|player| player.seat == squad.seat)?, squad))
        })
    }

    fn conceder(self) -> Option<(&'a PlayerInfo, Departure)> {
        let (player, squad) =
            self.squads().find(|(it, _)| Some(it.seat) == self.debrief.report.conceded_by)?;
        Some((player, squad.departure?))
    }

    /// The winner's points and the next best, if he has more.
    fn lead(self) -> Option<(u32, u32)> {
        let is_winner = |(team, _): &&(Team, u32)| Some(*team) == self.debrief.outcome.winner;
        let (_, best) = self.scores.iter().find(is_winner)?;
        let others = self.scores.iter().filter(|score| !is_winner(score));
        let next = others.map(|(_, points)| *points).max()?;
        (*best > next).then_some((*best, next))
    }

    fn two_strongest(self) -> [Strength; 2] {
        let mut teams: BTreeMap<Team, Strength> = BTreeMap::new();
        for (player, squad) in self.squads().filter(|(_, squad)| squad.departure.is_none()) {
            let (living, total) = teams.entry(player.team).or_default();
            for (_, health) in squad.soldiers.iter().filter(|(_, health)| *health > 0) {
                (*living, *total) = (*living + 1, total.saturating_add((*health).into()));
            }
        }
        let mut teams: Vec<Strength> = teams.into_values().collect();
        teams.sort_unstable();
        [teams.pop().unwrap_or_default(), teams.pop().unwrap_or_default()]
    }

    fn write_winners(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let people = self.winners().filter(|player| !player.computer);
        let mut names: Vec<&str> = people.map(|player| &*player.name).collect();
        if self.winners().any(|player| player.computer) {
            names.push(if names.is_empty() { "The computer" } else { "the computer" });
        }
        match &names[..] {
            [] => f.write_str("Nobody wins"),
            [one] => write!(f, "{one} wins"),
            [others @ .., last] => write!(f, "{} and {last} win", others.join(", ")),
        }
    }

    fn write_wipe_out(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let winner = self.debrief.outcome.winner;
        let losers = self.squads().filter(|(player, _)| Some(player.team) != winner);
        match &losers.collect::<Vec<_>>()[..] {
            _ if winner.is_none() => f.write_str("The last soldiers fell in the same round."),
            [(loser, _)] if loser.computer => f.write_str("The computer's squad was wiped out."),
            [(loser, _)] => write!(f, "{}'s squad was wiped out.", loser.name),
            _ => f.write_str("The last opponents were wiped out."),
        }
    }
}

impl fmt::Display for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_winners(f)?;
        let ([best, next], cause) = (self.two_strongest(), self.cause());
        match cause {
            Cause::MoreSoldiers => {
                write!(f, " with more soldiers left, {} to {}. ", best.0, next.0)?
            }
            Cause::MoreHealth => write!(f, " with more health left, {} to {}. ", best.1, next.1)?,
            Cause::MorePoints => {
                let (best, next) = self.lead().unwrap_or_default();
                write!(f, " on points, {best} to {next}. ")?
            }
            Cause::Even => f.write_str(": soldiers and health are even. ")?,
            _ => f.write_str(". ")?,
        }
        match (cause, self.conceder()) {
            (Cause::WipedOut, _) => self.write_wipe_out(f),
            (Cause::Departed(why), Some((who, _))) => f.write_str(&departure(&who.name, why)),
            _ => match self.decider {
                Some(Decider { text, achieved, .. }) => {
                    let how = if *achieved { "achieved" } else { "failed" };
                    write!(f, "Objective {how}: {}.", text.trim_end_matches('.'))
                }
                None => f.write_str(ending(self.debrief.outcome.ending)),
            },
        }
    }
}

/// As a sentence.
pub(crate) fn departure(name: &str, why: Departure) -> String {
    let what = match why {
        Departure::RESIGNED => "resigned",
        Departure::LEFT => "left the battle",
        Departure::AWAY => "was away for too long",
        Departure::KICKED => "was kicked by the host",
        Departure::IDLE => "left the battle standing for too long",
        Departure::NO_SHOW => "never came",
        _ => "is out of the battle",
    };
    format!("{name} {what}.")
}

/// As a sentence.
pub(crate) fn ending(ending: Ending) -> &'static str {
    match ending {
        Ending::LAST_TEAM => "No opponent is left.",
        Ending::QUIET => "The fighting had died down.",
        Ending::ROUND_CAP => "The last round was played.",
        Ending::ABORTED => "The server could not go on with the battle.",
        Ending::NO_RED => "Nobody RED is left.",
        Ending::NO_OPPONENT => "Nobody is left to fight.",
        Ending::NO_SHOW => "A side never came.",
        Ending::ABANDONED => "Everyone had gone.",
        Ending::ELIMINATED => "A side has killed those that it had to.",
        Ending::HELD => "The zones were held for long enough.",
        Ending::REACHED => "A side has reached its zone.",
        Ending::ESCORTED => "The soldier was brought to safety.",
        Ending::TARGET_KILLED => "The soldier who mattered was killed.",
        Ending::CARRIED_OUT => "The item was carried out.",
        Ending::SURVIVED => "A side has held out.",
        Ending::OBJECTIVE => "An objective decided it.",
        Ending::CANCELLED => "The host called the match off.",
        _ => "The battle is over.",
    }
}
