//! One bot: it queues, fights with the tactics module, and checks what it is told.

use wego_client::protocol::net::{Entropy, Moment};
use wego_client::protocol::{BattleId, Ending, EventKind, Phase, Reason};
use wego_client::{Identity, Notice, Player, Request, Seed, Tactics};

use crate::Swarm;
use crate::report::Tally;
use crate::traveller::Traveller;

/// How long a bot waits for news past when it was due, or for a connection.
const PATIENCE_MS: u64 = 60_000;
/// A server that has never answered is given less.
const FIRST_PATIENCE_MS: u64 = 25_000;

pub(crate) struct Bot {
    pub(crate) player: Player,
    name: String,
    choices: Entropy,
    /// When it stops asking for battles.
    last_call: Moment,
    state: State,
    /// What it has been told in the world, which must stay true.
    traveller: Traveller,
    connections: u32,
    gives_up: Moment,
}

enum State {
    /// The server has yet to say that it is idle, or has seated it.
    Unplaced,
    Queueing,
    /// It gives its next orders at this time.
    Travelling(Moment),
    Fighting(Fight),
    Done,
}

struct Fight {
    battle: BattleId,
    tactics: Tactics,
    /// The next round to be played.
    round: u32,
    plans_at: Moment,
    planned: bool,
    acknowledged: bool,
    /// A round that was played while it was away, before it heard that its plan stood.
    unconfirmed: Option<u32>,
}

impl Bot {
    pub(crate) fn new(now: Moment, number: u32, mut choices: Entropy, last_call: Moment) -> Self {
        // Who it is must differ from run to run, or two swarms would take each other's seats.
        let name = format!("bot-{number}");
        let mut identity = Identity::guest(&name, Entropy::system().bytes());
        identity.bot = true;
        let player = Player::new(now, identity, Entropy::system());
        let traveller = Traveller::new(Seed(choices.bytes()));
        Self {
            player,
            name,
            choices,
            last_call,
            state: State::Unplaced,
            traveller,
            connections: 0,
            gives_up: now + FIRST_PATIENCE_MS,
        }
    }

    pub(crate) fn next_deadline(&self) -> Moment {
        let own = match &self.state {
            State::Unplaced => self.gives_up,
            State::Queueing => self.last_call,
            State::Travelling(next) => self.last_call.min(*next),
            State::Fighting(fight) => fight.plans_at.min(self.gives_up),
            State::Done => Moment::NEVER,
        };
        own.min(self.player.next_deadline())
    }

    /// Reads its notices, and does what is due.
    pub(crate) fn act(&mut self, now: Moment, swarm: &Swarm, tally: &mut Tally) {
        while let Some(notice) = self.player.next_notice() {
            self.hear(now, notice, swarm, tally);
        }
        match &self.state {
            State::Queueing if self.last_call <= now => {
                (self.state, self.gives_up) = (State::Unplaced, now + PATIENCE_MS);
                self.send(Request::Cancel, tally);
            }
            State::Travelling(_) if self.last_call <= now => self.quit(),
            State::Travelling(next) if *next <= now => {
                // It is told when it is done. This is for orders that never arrive.
                self.state = State::Travelling(now + 30_000);
                self.traveller.roam(&mut self.player);
            }
            State::Fighting(fight) if fight.plans_at <= now => self.plan(tally),
            State::Unplaced | State::Fighting(_) if self.gives_up <= now => {
                self.fail("the server does not answer", tally);
            }
            _ => {}
        }
    }

    fn place(&self) -> String {
        match &self.state {
            State::Fighting(fight) => {
                format!("{}, battle {:016x}, round {}", self.name, fight.battle.0, fight.round)
            }
            _ => self.name.clone(),
        }
    }

    fn error(&self, what: impl std::fmt::Display, tally: &mut Tally) {
        tally.error(format!("{}: {what}", self.place()));
    }

    fn fail(&mut self, what: impl std::fmt::Display, tally: &mut Tally) {
        self.error(what, tally);
        self.quit();
    }

    fn quit(&mut self) {
        self.state = State::Done;
        self.player.close();
    }

    fn send(&mut self, request: Request, tally: &mut Tally) {
        if let Err(reason) = self.player.send(request) {
            self.error(format_args!("cannot send: {reason}"), tally);
        }
    }

    fn plan(&mut self, tally: &mut Tally) {
        let (State::Fighting(fight), Some(battle)) = (&mut self.state, self.player.battle()) else {
            return;
        };
        fight.plans_at = Moment::NEVER;
        // With nobody left to command it is not waited for, so a plan could come too late.
        if battle.knowledge().squad().next().is_some() {
            fight.planned = true;
            let request = Request::Plan {
                round: fight.round,
                plan: fight.tactics.plan(battle.knowledge().clone()),
                ready: true,
            };
            self.send(request, tally);
        }
    }

    fn hear(&mut self, now: Moment, notice: Notice, swarm: &Swarm, tally: &mut Tally) {
        if swarm.world
            && let Err(undone) = self.traveller.check(&notice, &mut tally.report)
        {
            tally.desync(format!("{}: {undone}", self.place()));
        }
        let think = |bot: &mut Self| now + bot.choices.below(swarm.think.as_millis() as u64 + 1);
        match notice {
            _ if matches!(self.state, State::Done) => {}
            Notice::Idle if swarm.world && self.last_call > now => {
                (self.state, self.gives_up) = (State::Unplaced, now + PATIENCE_MS);
                // After a reconnect the SDK has asked already.
                self.player.send(Request::EnterWorld).ok();
            }
            Notice::Idle if swarm.world => self.quit(),
            Notice::Joined { .. } if swarm.world => {}
            Notice::Scene { fight: Some(battle), round, .. } => {
                self.join(now, battle, round, tally)
            }
            Notice::Scene { .. } => self.state = State::Travelling(think(self)),
            Notice::Passed { out_of_step: Some(how), .. } => {
                tally.desync(format!("{}: {how}", self.place()))
            }
            Notice::Passed { story, .. }
                if matches!(self.state, State::Travelling(_))
                    && story.events.iter().any(|event| event.kind == EventKind::Finished) =>
            {
                self.state = State::Travelling(think(self));
            }
            // The world moved on while its orders were on their way.
            Notice::Refused { refusal, .. }
                if swarm.world
                    && matches!(self.state, State::Travelling(_))
                    && refusal.reason != Reason::MALFORMED =>
            {
                self.state = State::Travelling(think(self) + 500);
            }
            Notice::Refused { refusal, .. }
                if [Reason::IN_BATTLE, Reason::NOT_SEATED, Reason::LOCATION_FULL]
                    .contains(&refusal.reason)
                    && swarm.world => {}
            Notice::Connected { .. } => {
                tally.report.reconnects += u64::from(self.connections > 0);
                self.connections += 1;
                self.gives_up = self.gives_up.max(now + PATIENCE_MS);
            }
            Notice::Disconnected { reason, retrying: false, .. } => {
                self.fail(format_args!("disconnected: {reason}"), tally);
            }
            Notice::Idle => {
                if matches!(self.state, State::Fighting(_)) {
                    self.error("the battle vanished", tally);
                }
                if self.last_call <= now {
                    self.quit();
                } else if !matches!(
                    std::mem::replace(&mut self.state, State::Queueing),
                    State::Queueing
                ) {
                    self.send(Request::quick_match(&swarm.mode), tally);
                }
            }
            Notice::Joined { briefing, round, .. } => self.join(now, briefing.battle, round, tally),
            // Its match was made just as it cancelled.
            Notice::Refused { refusal, .. }
                if refusal.reason == Reason::ALREADY_SEATED && self.last_call <= now => {}
            Notice::Refused { refusal, .. } if matches!(self.state, State::Fighting(_)) => {
                self.error(format_args!("refused: {refusal}"), tally);
            }
            Notice::Refused { refusal, .. } => self.fail(format_args!("refused: {refusal}"), tally),
            notice => self.hear_of_battle(now, notice, swarm, tally),
        }
    }

    fn join(&mut self, now: Moment, battle: BattleId, round: u32, tally: &mut Tally) {
        self.gives_up = now + PATIENCE_MS;
        tally.round(battle, round.saturating_sub(1));
        let mut unconfirmed = None;
        if let State::Fighting(fight) = &self.state
            && fight.battle == battle
        {
            if fight.round == round {
                return;
            }
            unconfirmed = (fight.planned && !fight.acknowledged).then_some(fight.round);
        }
        let tactics = Tactics::new(Seed(self.choices.bytes()));
        self.state = State::Fighting(Fight {
            battle,
            tactics,
            round,
            plans_at: Moment::NEVER,
            planned: false,
            acknowledged: false,
            unconfirmed,
        });
    }

    fn lose_plan(&self, tally: &mut Tally) {
        tally.report.lost_plans += 1;
        self.error("its plan was not played", tally);
    }

    fn hear_of_battle(&mut self, now: Moment, notice: Notice, swarm: &Swarm, tally: &mut Tally) {
        let State::Fighting(fight) = &mut self.state else { return };
        match notice {
            Notice::Phase { phase, deadline, .. } => {
                self.gives_up = deadline + PATIENCE_MS;
                if phase == Phase::PLANNING && !fight.planned {
                    let think = swarm.think.as_millis() as u64;
                    fight.plans_at = now + think / 2 + self.choices.below(think / 2 + 1);
                }
            }
            Notice::LastRound { round, story, .. } => {
                let idle = !story.events.iter().any(|event| event.kind == EventKind::Finished);
                if fight.unconfirmed.take().is_some_and(|planned| planned != round || idle) {
                    self.lose_plan(tally);
                }
            }
            Notice::PlanStands { .. } => {
                tally.report.plans += u64::from(!std::mem::replace(&mut fight.acknowledged, true));
            }
            Notice::RoundPlayed { round, locked, as_planned, out_of_step, .. } => {
                let (battle, expected, lost) =
                    (fight.battle, fight.round, fight.planned && !as_planned);
                tally.round(battle, round);
                tally.latency(now - locked);
                if let Some(how) = out_of_step {
                    tally.desync(format!("{}: {how}", self.place()));
                } else if round != expected {
                    tally.desync(format!("{}: got the result of round {round}", self.place()));
                } else if lost {
                    self.lose_plan(tally);
                }
                if let State::Fighting(fight) = &mut self.state {
                    (fight.round, fight.plans_at, fight.planned, fight.acknowledged) =
                        (round + 1, Moment::NEVER, false, false);
                }
            }
            Notice::Ended { battle, outcome, seed_matches, .. } => {
                tally.ended(battle, outcome);
                if !seed_matches {
                    self.error("the seed is not the one that was promised", tally);
                } else if outcome.ending == Ending::ABORTED {
                    self.error(outcome.ending, tally);
                }
                (self.state, self.gives_up) = (State::Unplaced, now + PATIENCE_MS);
            }
            _ => {}
        }
    }
}
