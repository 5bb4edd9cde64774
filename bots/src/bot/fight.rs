//! A bot in battle: its plans, and whether each round came once and as planned.

use std::fmt::Display;
use std::sync::Arc;

use wego_client::protocol::net::{Entropy, Moment};
use wego_client::protocol::{
    BattleId, ClientMessage, Ending, EventKind, Outcome, Phase, Reason, Refusal, Story, Team,
};
use wego_client::{Knowledge, OutOfStep, Player, Request, Seed, Tactics};

use super::RETRY_MS;
use super::looter::Looter;
use super::orders::{fixed_plan, illegal_plan};
use crate::report::Tally;
use crate::swarm::{Behaviour, Role};

/// Why a plan is refused that arrives after its round, or its battle, is over.
pub(super) const TOO_LATE: [Reason; 3] =
    [Reason::WRONG_ROUND, Reason::NOT_PLANNING, Reason::NOT_SEATED];

pub(super) struct Fight {
    /// The bot's name, for failures.
    name: String,
    battle: BattleId,
    /// The next round to be played.
    round: u32,
    plans_at: Moment,
    team: Option<Team>,
    tactics: Tactics,
    progress: Progress,
    /// A round that was played while it was away, before it heard that its plan stood.
    unconfirmed: Option<u32>,
    /// A round was played without its plan. That is no fault if the other side had given up.
    plan_skipped: bool,
}

/// How far this round's plan has got.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Thinking,
    /// It has sent an illegal plan, and expects this refusal.
    Cheating(Reason),
    /// Its illegal plan was refused, and its real one is next.
    Caught,
    /// It meant to send it at this time.
    Sent(Moment),
    Stands,
}

pub(super) fn did_nothing(story: &Story) -> bool {
    !story.events.iter().any(|event| event.kind == EventKind::Finished)
}

impl Fight {
    pub(super) fn new(player: &Player, battle: BattleId, round: u32, seed: Seed) -> Self {
        Self {
            name: player.identity().name.clone(),
            battle,
            round,
            plans_at: Moment::NEVER,
            team: player.battle().map(|seat| seat.briefing().team),
            tactics: Tactics::new(seed),
            progress: Progress::Thinking,
            unconfirmed: None,
            plan_skipped: false,
        }
    }

    pub(super) fn battle(&self) -> BattleId {
        self.battle
    }

    pub(super) fn plans_at(&self) -> Moment {
        self.plans_at
    }

    /// The bot, the battle and the round, with which every failure starts.
    pub(super) fn place(&self) -> String {
        format!("{}, battle {:016x}, round {}", self.name, self.battle.0, self.round)
    }

    /// It is back in the same battle after a reconnect.
    pub(super) fn rejoin(&mut self, round: u32, choices: &mut Entropy, tally: &mut Tally) {
        if round == self.round {
            return;
        } else if round < self.round {
            tally.desync(self.failure(format_args!("it is back in round {round}")));
        }
        self.unconfirmed = matches!(self.progress, Progress::Sent(_)).then_some(self.round);
        (self.tactics, self.plan_skipped) = (Tactics::new(Seed(choices.bytes())), false);
        self.start_round(round);
    }

    /// Its plan for the round, if it has anyone to command. It fails if a script's order is refused.
    pub(super) fn plan(
        &mut self,
        knowledge: Option<Arc<Knowledge>>,
        role: &Role,
        looter: Option<&mut Looter>,
        choices: &mut Entropy,
        tally: &mut Tally,
    ) -> Result<Option<Request>, String> {
        let (meant, round) = (std::mem::replace(&mut self.plans_at, Moment::NEVER), self.round);
        let Some(knowledge) = knowledge else { return Ok(None) };
        // With nobody left to command it is not waited for, so a plan could come too late.
        let Some(own) = knowledge.squad().next().map(|seen| seen.id) else { return Ok(None) };
        let cheats = role.behaviour == Behaviour::Cheater && !knowledge.is_deploying();
        if cheats && self.progress == Progress::Thinking {
            let (plan, reason) = illegal_plan(own, choices.word());
            self.progress = Progress::Cheating(reason);
            return Ok(Some(Request::Plan { round, plan, ready: true }));
        }
        // A plan that is sent again is as late as the first was.
        if !matches!(self.progress, Progress::Sent(_)) {
            self.progress = Progress::Sent(meant);
        }
        let plan = match &role.orders[..] {
            all if all.is_empty() || role.behaviour.is_in_world() || knowledge.is_deploying() => {
                looter
                    .and_then(|looter| looter.plan_round(&knowledge, choices))
                    .unwrap_or_else(|| self.tactics.plan(knowledge))
            }
            all => fixed_plan(&knowledge, &all[(round as usize - 1) % all.len()])?,
        };
        let message = ClientMessage::Plan {
            battle: self.battle,
            round,
            serial: 1,
            ready: true,
            plan: plan.clone(),
        };
        tally.plan_size(message.encode().len());
        Ok(Some(Request::Plan { round, plan, ready: true }))
    }

    /// If the phase wants a plan of it, it makes one at `plans_at`.
    pub(super) fn begin_phase(&mut self, phase: Phase, plans_at: Moment, tally: &mut Tally) {
        if std::mem::take(&mut self.plan_skipped) {
            self.lose_plan(tally);
        }
        if phase == Phase::PLANNING && self.progress == Progress::Thinking {
            self.plans_at = plans_at;
        }
    }

    pub(super) fn last_round(&mut self, round: u32, story: &Story) {
        self.plan_skipped |=
            self.unconfirmed.take().is_some_and(|planned| planned != round || did_nothing(story));
    }

    pub(super) fn refused(&mut self, now: Moment, refusal: Refusal, tally: &mut Tally) {
        if self.progress == Progress::Cheating(refusal.reason) {
            (self.progress, self.plans_at) = (Progress::Caught, now);
            tally.illegal_plan_refused();
        } else if refusal.reason == Reason::TOO_FAST {
            match self.progress {
                Progress::Cheating(_) => {
                    (self.progress, self.plans_at) = (Progress::Thinking, now + RETRY_MS)
                }
                Progress::Sent(_) => self.plans_at = now + RETRY_MS,
                _ => {}
            }
        } else if !(self.plan_skipped && TOO_LATE.contains(&refusal.reason)) {
            tally.error(self.failure(format_args!("refused: {refusal}")));
        }
    }

    /// Says whether this acknowledges a legal plan for the first time.
    pub(super) fn plan_stands(&mut self, now: Moment, tally: &mut Tally) -> bool {
        let before = std::mem::replace(&mut self.progress, Progress::Stands);
        match before {
            Progress::Cheating(_) => tally.error(self.failure("an illegal plan was accepted")),
            Progress::Sent(meant) => tally.plan(now - meant),
            _ => {}
        }
        matches!(before, Progress::Sent(_))
    }

    pub(super) fn round_played(
        &mut self,
        round: u32,
        story: &Story,
        as_planned: bool,
        desync: Option<OutOfStep>,
        tally: &mut Tally,
    ) {
        let lost = !as_planned && matches!(self.progress, Progress::Sent(_) | Progress::Stands);
        let acted = !did_nothing(story);
        self.plan_skipped = lost && !acted;
        tally.round(self.battle, round);
        if let Some(how) = desync {
            tally.desync(self.failure(how));
        } else if round != self.round {
            tally.desync(self.failure(format_args!("got the result of round {round}")));
        } else if lost && acted {
            self.lose_plan(tally);
        }
        self.start_round(round + 1);
    }

    pub(super) fn check_ending(&self, outcome: Outcome, seed_matches: bool, tally: &mut Tally) {
        if self.plan_skipped && outcome.winner != self.team {
            self.lose_plan(tally);
        } else if !seed_matches {
            tally.error(self.failure("the seed is not the one that was promised"));
        } else if outcome.ending == Ending::ABORTED {
            tally.error(self.failure(outcome.ending));
        }
    }

    fn start_round(&mut self, round: u32) {
        (self.round, self.plans_at, self.progress) = (round, Moment::NEVER, Progress::Thinking);
    }

    fn lose_plan(&self, tally: &mut Tally) {
        tally.lost_plan(self.failure("its last plan was not played"));
    }

    fn failure(&self, what: impl Display) -> String {
        format!("{}: {what}", self.place())
    }
}
