//! A bot that watches battles, and checks that each round comes once and adds up.

use wego_client::protocol::Reason;
use wego_client::protocol::net::Entropy;
use wego_client::{Notice, Request};

use super::visitor::{Situation, Step, Visitor};

/// Why it may be kept from a battle by no fault.
const NOT_JUST_NOW: [Reason; 4] =
    [Reason::UNKNOWN_BATTLE, Reason::NO_LEAVE, Reason::BUSY, Reason::TOO_FAST];

pub(super) struct Spectator {
    /// Empty for all modes.
    mode: String,
    choices: Entropy,
    /// The last that it has seen of the battle that it watches.
    round: Option<u32>,
}

impl Spectator {
    pub(super) fn new(mode: &str, choices: Entropy) -> Self {
        Self { mode: mode.to_owned(), choices, round: None }
    }
}

impl Visitor for Spectator {
    fn hear(&mut self, notice: Notice, at: Situation<'_>) -> Option<Step> {
        Some(match notice {
            Notice::Idle => Step::Pause,
            Notice::Battles(mut battles) => {
                battles.retain(|it| it.rounds_late.is_some() || !it.open_sides.is_empty());
                if battles.is_empty() {
                    return Some(Step::Pause);
                }
                let listed = &battles[self.choices.below(battles.len() as u64) as usize];
                let team =
                    listed.open_sides.first().copied().filter(|_| listed.rounds_late.is_none());
                Step::Ask(Request::Watch { battle: listed.battle, team })
            }
            Notice::Joined { .. } => {
                self.round = None;
                Step::Stay
            }
            Notice::RoundPlayed { out_of_step: Some(how), .. } => Step::Desync(how.to_string()),
            Notice::RoundPlayed { round, .. } => {
                at.tally.round_watched();
                let last = self.round.replace(round).filter(|last| round != last + 1)?;
                Step::Desync(format!("it was shown round {round} after round {last}"))
            }
            Notice::Ended { seed_matches: false, .. } => {
                Step::Fail("the seed is not the one that was promised".into())
            }
            Notice::Chat { .. } => Step::Fail("a spectator was sent chat".into()),
            Notice::Refused { refusal, .. } if NOT_JUST_NOW.contains(&refusal.reason) => {
                Step::Pause
            }
            Notice::Refused { refusal, .. } => Step::Fail(format!("refused: {refusal}")),
            _ => return None,
        })
    }

    fn wake(&mut self, at: Situation<'_>) -> Step {
        match at.is_retiring {
            true => Step::Quit,
            false => Step::Ask(Request::ListBattles { mode: self.mode.clone(), before: None }),
        }
    }
}
