//! A bot that plays several matches by mail: it logs in, takes its turns, and goes away again.

use std::collections::BTreeMap;

use wego_client::protocol::mail::{MailEntry, MailMatch};
use wego_client::protocol::net::{Entropy, Moment};
use wego_client::protocol::{BattleId, Ending, Phase, Reason, Story};
use wego_client::{Notice, Request, Seed, Tactics};

use super::PATIENCE_MS;
use super::fight::{TOO_LATE, did_nothing};
use super::visitor::{Situation, Step, Visitor};

pub(super) struct Correspondent {
    mode: String,
    /// How many matches it keeps going.
    wanted: usize,
    /// Whether it plays them out once its time is up.
    finishes: bool,
    choices: Entropy,
    /// Those whose end it has yet to see.
    matches: BTreeMap<BattleId, Known>,
    task: Task,
    /// The match that it was last let into.
    shown: BattleId,
    /// The last that it has left for good. A list that was on its way may still have it.
    left: Option<BattleId>,
    /// When it last had a turn to take.
    last_turn: Moment,
}

#[derive(Default)]
struct Known {
    /// The last round that it has been shown.
    seen: u32,
    /// The last for which it was told that its plan stands.
    planned: Option<u32>,
    /// That round was played without its plan, which is no fault if the match ended with it.
    was_skipped: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Task {
    /// It waits for its list.
    List,
    Enter,
    Withdraw,
    Play,
    /// It meant to send its plan at this time.
    Send(Moment),
    Resign,
    /// It waits to be idle.
    Leave,
}

impl Correspondent {
    pub(super) fn new(mode: &str, wanted: usize, finishes: bool, choices: Entropy) -> Self {
        let (mode, matches, last_turn) = (mode.to_owned(), BTreeMap::new(), Moment(0));
        Self {
            mode,
            wanted,
            finishes,
            choices,
            matches,
            task: Task::Leave,
            shown: BattleId(0),
            left: None,
            last_turn,
        }
    }

    fn ask(&mut self, task: Task, request: Request) -> Step {
        self.task = task;
        Step::Ask(request)
    }

    fn forget(&mut self, battle: BattleId) {
        self.matches.remove(&battle);
        self.left = Some(battle);
    }

    fn choose(&mut self, matches: &[MailMatch], entries: &[MailEntry], at: &Situation<'_>) -> Step {
        if let Some(gone) =
            self.matches.keys().find(|id| matches.iter().all(|it| it.battle != **id))
        {
            return Step::Fail(format!("match {:016x} vanished", gone.0));
        }
        // Its opponents may belong to a swarm that has stopped.
        let resigns = at.is_retiring && (!self.finishes || self.last_turn + PATIENCE_MS <= at.now);
        let next = matches
            .iter()
            .filter(|it| Some(it.battle) != self.left)
            .find(|it| it.your_turn || it.deadline.is_none() || resigns);
        match (next, entries.first()) {
            (_, Some(entry)) if at.is_retiring => {
                self.ask(Task::Withdraw, Request::OpenMatch(entry.id))
            }
            (Some(&MailMatch { battle, deadline, .. }), _) => {
                let is_over = deadline.is_none();
                let task = if resigns && !is_over { Task::Resign } else { Task::Play };
                self.ask(task, Request::OpenMatch(battle))
            }
            _ if at.is_retiring && matches.is_empty() => Step::Quit,
            _ if !at.is_retiring && matches.len() + entries.len() < self.wanted => {
                self.ask(Task::Enter, Request::quick_match(&self.mode))
            }
            _ => {
                self.task = Task::Leave;
                Step::GoAway
            }
        }
    }

    fn note_round(&mut self, round: u32, story: &Story, at: Situation<'_>) -> Option<Step> {
        let battle = self.shown;
        let known = self.matches.entry(battle).or_default();
        let seen = known.seen;
        known.seen = seen.max(round);
        known.was_skipped |= known.planned == Some(round) && did_nothing(story);
        at.tally.round(battle, round);
        (round > seen + 1)
            .then(|| Step::Desync(format!("it was shown round {round} after round {seen}")))
    }
}

impl Visitor for Correspondent {
    fn hear(&mut self, notice: Notice, at: Situation<'_>) -> Option<Step> {
        Some(match (notice, self.task) {
            (Notice::Idle, _) => self.ask(Task::List, Request::ListMatches),
            (Notice::Matches { matches, entries, .. }, Task::List) => {
                self.choose(&matches, &entries, &at)
            }
            (Notice::Queued { .. }, Task::Withdraw) => self.ask(Task::Leave, Request::Cancel),
            (Notice::Queued { entry: None, .. }, _) => Step::Fail("its mode is not by mail".into()),
            (Notice::Queued { .. }, Task::Enter) => self.ask(Task::Leave, Request::Leave),
            (Notice::Joined { briefing, .. }, task) => {
                self.shown = briefing.battle;
                if matches!(task, Task::Enter | Task::Withdraw) {
                    self.task = Task::Play;
                }
                return None;
            }
            (Notice::RoundPlayed { out_of_step: Some(how), .. }, _) => {
                Step::Desync(how.to_string())
            }
            (Notice::Recap { round, story, .. } | Notice::RoundPlayed { round, story, .. }, _) => {
                self.note_round(round, &story, at)?
            }
            (Notice::Phase { phase: Phase::PLANNING, .. }, Task::Resign) => {
                self.ask(self.task, Request::Resign)
            }
            // If others fight on, no ending comes, and it leaves when it is woken.
            (Notice::Roll { .. }, Task::Resign) => Step::Pause,
            (Notice::Phase { phase: Phase::PLANNING, round, plan, .. }, Task::Play) => {
                let battle = self.shown;
                let known = self.matches.entry(battle).or_default();
                if std::mem::take(&mut known.was_skipped)
                    || known.planned == Some(round) && plan.is_none()
                {
                    at.tally.lost_plan(format!(
                        "match {:016x}, round {round}: a plan that stood is gone",
                        battle.0
                    ));
                }
                self.last_turn = at.now;
                Step::Think
            }
            (Notice::PlanStands { round, .. }, Task::Send(meant)) => {
                self.matches.entry(self.shown).or_default().planned = Some(round);
                at.tally.plan(at.now - meant);
                at.tally.turn_by_mail();
                self.ask(Task::Leave, Request::Leave)
            }
            (Notice::Ended { battle, outcome, seed_matches, .. }, _) => {
                at.tally.ended(battle, outcome);
                self.forget(battle);
                self.task = Task::Leave;
                (!seed_matches || outcome.ending == Ending::ABORTED)
                    .then(|| Step::Fail(format!("match {:016x} ended wrongly", battle.0)))?
            }
            (Notice::Refused { refusal, .. }, _) if TOO_LATE.contains(&refusal.reason) => {
                Step::Pause
            }
            (Notice::Refused { refusal, .. }, _)
                if [Reason::BUSY, Reason::TOO_FAST].contains(&refusal.reason) =>
            {
                self.task = Task::Leave;
                Step::GoAway
            }
            // Its list was out of date. One that has really vanished is missed in the next.
            (Notice::Refused { refusal, .. }, _) if refusal.reason == Reason::UNKNOWN_BATTLE => {
                Step::Pause
            }
            // Its entry led to a match just as it withdrew.
            (Notice::Refused { refusal, .. }, _) if refusal.reason == Reason::ALREADY_SEATED => {
                self.ask(Task::Leave, Request::Leave)
            }
            (Notice::Refused { refusal, .. }, _) => Step::Fail(format!("refused: {refusal}")),
            _ => return None,
        })
    }

    fn wake(&mut self, at: Situation<'_>) -> Step {
        match (self.task, at.player.battle()) {
            (Task::Play, Some(battle)) => {
                let plan =
                    Tactics::new(Seed(self.choices.bytes())).plan(battle.knowledge().clone());
                self.ask(
                    Task::Send(at.now),
                    Request::Plan { round: battle.round(), plan, ready: true },
                )
            }
            (Task::Resign, Some(_)) => {
                self.forget(self.shown);
                self.ask(Task::Leave, Request::Leave)
            }
            (_, Some(_)) => self.ask(Task::Leave, Request::Leave),
            (_, None) => self.ask(Task::List, Request::ListMatches),
        }
    }
}
