//! The battle or location that a player is in, and his plan until the server holds it.

use std::sync::Arc;

use ring::digest::{SHA256, digest};
use wego_protocol::lobby::{Debrief, Report, Roll};
use wego_protocol::net::Moment;
use wego_protocol::watching::Vantage;
use wego_protocol::{
    BattleId, Briefing, ClientMessage, Event, EventKind, Fight, Order, Outcome, Phase, Plan, Queue,
    Reason, Scoreboard, Seat, ServerExtras, ServerMessage, Story, Task, View, ViewUpdate,
};
use wego_sim::{Knowledge, OutOfStep, Planner, Rules, Seed};

use crate::Notice;

/// The arena or location that a player is in: what he knows of it, its round, and his plan.
#[derive(Clone, Debug)]
pub struct Battle {
    briefing: Arc<Briefing>,
    knowledge: Arc<Knowledge>,
    /// The rules for battle. While he travels, `knowledge` has those for travel instead.
    rules: Arc<Rules>,
    /// In a location, only while it is in battle.
    fight: Option<Fight>,
    round: u32,
    phase: Option<(Phase, Moment)>,
    /// When planning begins and ends, if the server has foretold that and may say no more.
    foretold: Option<(Moment, Moment)>,
    ready: Vec<Seat>,
    intent: Intent,
    /// The plan that the server holds, as far as is known, and its serial.
    standing: Option<(u32, Plan)>,
    /// He is reconnecting, so `intent` is held back until the server names the phase.
    reconnecting: bool,
    ending: Option<(Outcome, [u8; 32], Report, Scoreboard)>,
    is_timed: bool,
    has_gear_orders: bool,
    is_by_mail: bool,
    vantage: Option<Vantage>,
    /// Who of his side has given leave to watch it, and whether that is all of them.
    leave: (Vec<Seat>, bool),
    roll: Roll,
    /// The last round in which his side perceived damage.
    last_hurt: Option<u32>,
}

/// What the player wants of this round.
#[derive(Clone, Debug, Default)]
struct Intent {
    plan: Option<Plan>,
    /// The serial of the last plan that was sent.
    serial: u32,
    ready: Option<bool>,
    resigned: bool,
}

impl Battle {
    /// What stays the same throughout: the players, the map and his seat.
    pub fn briefing(&self) -> &Arc<Briefing> {
        &self.briefing
    }

    /// What his side knows now. Planners and tactics start from it.
    pub fn knowledge(&self) -> &Arc<Knowledge> {
        &self.knowledge
    }

    /// Whether the server runs this SDK's [`SIM_VERSION`](crate::SIM_VERSION). If not, he can play
    /// on, but forecasts may be off and this build cannot play the battle's replay again.
    pub fn same_simulation(&self) -> bool {
        self.briefing.sim_version == wego_sim::VERSION
    }

    /// Whether he is in a location that is not in battle.
    pub fn is_travelling(&self) -> bool {
        self.fight.is_none()
    }

    /// The next round to be played. A deployment is round 0.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The current phase, and when it ends at the latest.
    pub fn phase(&self) -> Option<(Phase, Moment)> {
        self.phase
    }

    /// Whether planning has a timer. If not, the phase's deadline is when he forfeits for having
    /// left the battle standing.
    pub fn is_timed(&self) -> bool {
        self.is_timed
    }

    /// Whether the server knows the orders `Drop`, `Take`, `Heal` and `Merge`. The first release
    /// does not.
    pub fn has_gear_orders(&self) -> bool {
        self.has_gear_orders
    }

    /// Whether its rounds wait for him while he is not connected.
    pub fn is_by_mail(&self) -> bool {
        self.is_by_mail
    }

    /// What he is shown, if he is a spectator. A whole field is empty until its first round is old enough.
    pub fn vantage(&self) -> Option<Vantage> {
        self.vantage
    }

    /// Whether he has given his leave to watch his side's view.
    pub fn allows_watching(&self) -> bool {
        self.leave.0.contains(&self.briefing.seat)
    }

    /// Whether all of his side have, so that spectators are let in.
    pub fn is_open_to_spectators(&self) -> bool {
        self.leave.1
    }

    /// Whether he can go elsewhere and lose nothing by it.
    pub(crate) fn is_a_visit(&self) -> bool {
        self.is_by_mail || self.vantage.is_some()
    }

    /// In an arena: who is away or out.
    pub fn roll(&self) -> &Roll {
        &self.roll
    }

    /// Whether he has given up, or has been put out, and only watches.
    pub fn has_resigned(&self) -> bool {
        self.intent.resigned || self.is_out()
    }

    /// As the server has said.
    fn is_out(&self) -> bool {
        self.roll.out.iter().any(|(seat, _)| *seat == self.briefing.seat)
    }

    /// How many more rounds without damage end the battle, once one such round has passed.
    ///
    /// It counts from the last damage that his side perceived, so it gives nothing away. Damage out
    /// of sight puts the end off; the count then runs out, and is `None` again.
    pub fn quiet_rounds_left(&self) -> Option<u32> {
        let quiet = self.round.saturating_sub(self.last_hurt? + 1);
        let left = self.rules.arena.quiet_rounds.saturating_sub(quiet);
        let is_a_plain_fight = self.knowledge.view().goals.iter().all(|it| it.task == Task::FIGHT);
        let is_running = self.fight.is_some() && self.ending.is_none() && is_a_plain_fight;
        (is_running && quiet > 0 && left > 0).then_some(left)
    }

    /// The seats that the server last said are ready for this round.
    pub fn ready(&self) -> &[Seat] {
        &self.ready
    }

    /// His latest plan for this round.
    pub fn plan(&self) -> Option<&Plan> {
        self.intent.plan.as_ref()
    }

    /// A planner that holds his latest plan for this round.
    pub fn planner(&self) -> Planner {
        let resumed =
            self.plan().and_then(|plan| Planner::resume(self.knowledge.clone(), plan).ok());
        resumed.unwrap_or_else(|| Planner::new(self.knowledge.clone()))
    }

    /// `earlier` is the battle that he was in before the connection was lost.
    pub(crate) fn join(
        (briefing, rules): (Briefing, Arc<Rules>),
        round: u32,
        view: View,
        extras: &ServerExtras,
        earlier: Option<Self>,
    ) -> Option<Self> {
        let knowledge = Arc::new(Knowledge::new(
            rules.clone(),
            &briefing.map,
            (briefing.team, briefing.seat),
            view,
        )?);
        let earlier = earlier.filter(|earlier| {
            (earlier.briefing.battle, earlier.briefing.seat) == (briefing.battle, briefing.seat)
        });
        let fight = match briefing.location {
            true => earlier.as_ref().and_then(|earlier| earlier.fight),
            false => Some(Fight { battle: briefing.battle, seed_hash: briefing.seed_hash }),
        };
        let last_hurt = earlier.as_ref().and_then(|earlier| earlier.last_hurt);
        let (intent, ready) = match earlier {
            Some(earlier) if earlier.round == round => (earlier.intent, earlier.ready),
            Some(earlier) => {
                (Intent { resigned: earlier.intent.resigned, ..Intent::default() }, Vec::new())
            }
            None => Default::default(),
        };
        Some(Self {
            briefing: Arc::new(briefing),
            knowledge,
            rules,
            fight,
            round,
            phase: None,
            foretold: None,
            ready,
            intent,
            standing: None,
            reconnecting: extras.vantage.is_none(),
            ending: None,
            is_timed: true,
            has_gear_orders: extras.gear_orders,
            is_by_mail: extras.by_mail,
            vantage: extras.vantage,
            leave: Default::default(),
            roll: Roll::default(),
            last_hurt,
        })
    }

    /// A location's battle starts or ends, or he is told which it is in on arriving.
    pub(crate) fn set_scene(
        &mut self,
        fight: Option<Fight>,
        round: u32,
        view: View,
    ) -> Option<Notice> {
        if (fight, round) != (self.fight, self.round) {
            (self.intent, self.standing, self.ready) = Default::default();
        }
        // A location's battle is quiet from its start, which one who comes later has not seen.
        if fight != self.fight {
            self.last_hurt = (round == 1).then_some(0);
        }
        let rules =
            if fight.is_some() { self.rules.clone() } else { Arc::new(self.rules.for_travel()) };
        self.knowledge = Arc::new(Knowledge::new(
            rules,
            &self.briefing.map,
            (self.briefing.team, self.briefing.seat),
            view,
        )?);
        (self.fight, self.round, self.phase, self.ending) = (fight, round, None, None);
        self.reconnecting &= fight.is_some();
        Some(Notice::Scene {
            fight: fight.map(|fight| fight.battle),
            round,
            knowledge: self.knowledge.clone(),
        })
    }

    pub(crate) fn act(&self, orders: Vec<Order>) -> Result<ClientMessage, Reason> {
        let soldier = self.knowledge.squad().next().ok_or(Reason::NOT_YOURS)?.id;
        let plan = Plan { queues: vec![Queue { soldier, orders }] };
        self.check_orders(&plan)?;
        self.is_travelling()
            .then_some(ClientMessage::Act { location: self.briefing.battle, plan })
            .ok_or(Reason::IN_BATTLE)
    }

    pub(crate) fn pass(&mut self, story: Story, update: &ViewUpdate) -> Notice {
        let out_of_step = Arc::make_mut(&mut self.knowledge).apply(&story, update).err();
        Notice::Passed { story, knowledge: self.knowledge.clone(), out_of_step }
    }

    fn id(&self) -> BattleId {
        self.fight.map_or(self.briefing.battle, |fight| fight.battle)
    }

    pub(crate) fn suspend(&mut self) {
        (self.reconnecting, self.foretold) = (true, None);
    }

    /// Like `set_ready` and `resign`, it returns the message to send, or `None` while reconnecting.
    pub(crate) fn submit(
        &mut self,
        round: u32,
        plan: Plan,
        ready: bool,
    ) -> Result<Option<ClientMessage>, Reason> {
        self.check_round(round)?;
        self.check_orders(&plan)?;
        let message = self.plan_message(plan.clone(), ready);
        ClientMessage::decode(&message.encode())?;
        self.intent = Intent {
            plan: Some(plan),
            serial: self.intent.serial + 1,
            ready: Some(ready),
            ..self.intent
        };
        Ok(self.unless_reconnecting(message))
    }

    pub(crate) fn set_ready(
        &mut self,
        round: u32,
        ready: bool,
    ) -> Result<Option<ClientMessage>, Reason> {
        self.check_round(round)?;
        self.intent.ready = Some(ready);
        Ok(self.unless_reconnecting(ClientMessage::Ready { battle: self.id(), round, ready }))
    }

    pub(crate) fn resign(&mut self) -> Option<ClientMessage> {
        self.intent.resigned = !self.briefing.location && self.vantage.is_none();
        self.unless_reconnecting(ClientMessage::Resign { battle: self.briefing.battle })
    }

    /// Whether he wants something of this round that the server may not have, and cannot be told now.
    pub(crate) fn is_holding_back(&self) -> bool {
        let Intent { plan, ready, resigned, .. } = &self.intent;
        let held = self.standing.as_ref().map(|(_, plan)| plan);
        let is_ready = self.ready.contains(&self.briefing.seat);
        self.reconnecting
            && !self.is_out()
            && (*resigned
                || plan.is_some() && plan.as_ref() != held
                || ready.is_some_and(|it| it != is_ready))
    }

    pub(crate) fn note_leave(&mut self, allowing: Vec<Seat>, is_open: bool) -> Notice {
        self.leave = (allowing, is_open);
        Notice::Watchable
    }

    /// It stops at a round that does not follow from the one before.
    pub(crate) fn recap(
        &mut self,
        view: View,
        results: &[Vec<u8>],
        unseen_from: u32,
    ) -> Vec<Notice> {
        let Briefing { map, team, seat, .. } = &*self.briefing;
        let first = Knowledge::new(self.rules.clone(), map, (*team, *seat), view);
        let mut known = first.map(Arc::new);
        let retell = |bytes: &Vec<u8>| {
            let ServerMessage::RoundPlayed { round, story, update, .. } =
                ServerMessage::decode(bytes).ok()?
            else {
                return None;
            };
            let before = known.take()?;
            let mut after = Knowledge::clone(&before);
            (after.apply(&story, &update) != Err(OutOfStep::View)).then_some(())?;
            self.note_damage(round, &story);
            let after = known.insert(Arc::new(after)).clone();
            Some(Notice::Recap { round, before, story, after, missed: round >= unseen_from })
        };
        results.iter().map_while(retell).collect()
    }

    pub(crate) fn note_roll(&mut self, roll: Roll) -> Notice {
        self.roll.clone_from(&roll);
        Notice::Roll(roll)
    }

    /// For a round that is played, or told again on coming back.
    pub(crate) fn note_damage(&mut self, round: u32, story: &Story) {
        // As in the simulation, hurting oneself keeps no location in battle.
        let hurts = |event: &Event| match event.kind {
            EventKind::Struck { damage: 1.., by, .. } => {
                !self.briefing.location || by != event.soldier
            }
            _ => false,
        };
        if story.events.iter().any(hurts) {
            self.last_hurt = Some(round);
        }
    }

    pub(crate) fn note_readiness(&mut self, round: u32, ready: Vec<Seat>) -> Notice {
        self.ready.clone_from(&ready);
        Notice::Readiness { round, ready }
    }

    /// On coming back, the server names the plan that it holds.
    pub(crate) fn take_standing_plan(
        &mut self,
        round: u32,
        serial: u32,
        plan: Plan,
    ) -> Option<Notice> {
        let same = *self.intent.plan.get_or_insert_with(|| plan.clone()) == plan;
        self.intent.serial = if same { serial } else { self.intent.serial.max(serial) };
        self.standing = Some((serial, plan));
        same.then_some(Notice::PlanStands { round })
    }

    pub(crate) fn confirm(&mut self, round: u32, serial: u32) -> Option<Notice> {
        let plan = self
            .intent
            .plan
            .clone()
            .filter(|_| round == self.round && serial == self.intent.serial)?;
        self.standing = Some((serial, plan));
        Some(Notice::PlanStands { round })
    }

    /// His latest plan was refused, so it is not sent again.
    pub(crate) fn withdraw(&mut self, serial: u32) {
        if serial == self.intent.serial {
            self.intent.plan = self.standing.as_ref().map(|(_, plan)| plan.clone());
            self.intent.ready = None;
        }
    }

    /// After a reconnect, it also returns the messages that the server has missed.
    pub(crate) fn begin_phase(
        &mut self,
        phase: Phase,
        deadline: Moment,
        is_timed: bool,
    ) -> (Notice, Vec<ClientMessage>) {
        (self.phase, self.is_timed, self.foretold) = (Some((phase, deadline)), is_timed, None);
        let missed =
            if std::mem::take(&mut self.reconnecting) { self.catch_up() } else { Vec::new() };
        let (knowledge, plan) = (self.knowledge.clone(), self.intent.plan.clone());
        (Notice::Phase { round: self.round, phase, deadline, knowledge, plan }, missed)
    }

    /// Planning follows the phase that has just begun.
    pub(crate) fn foretell(&mut self, planning_ends: Option<Moment>) {
        self.foretold = self.phase.map(|(_, deadline)| deadline).zip(planning_ends);
    }

    /// When to call `begin_foretold`.
    pub(crate) fn next_deadline(&self) -> Moment {
        self.foretold.map_or(Moment::NEVER, |(begins, _)| begins)
    }

    pub(crate) fn begin_foretold(&mut self) -> Option<Notice> {
        let (_, deadline) = self.foretold?;
        Some(self.begin_phase(Phase::PLANNING, deadline, self.is_timed).0)
    }

    pub(crate) fn play(
        &mut self,
        round: u32,
        serial: u32,
        locked: Moment,
        story: Story,
        update: &ViewUpdate,
    ) -> Notice {
        let out_of_step = Arc::make_mut(&mut self.knowledge).apply(&story, update).err();
        self.note_damage(round, &story);
        let as_planned = serial == self.intent.serial;
        self.intent = Intent { resigned: self.intent.resigned, ..Intent::default() };
        self.ready.clear();
        self.foretold = None;
        (self.round, self.phase, self.standing) = (round.saturating_add(1), None, None);
        Notice::RoundPlayed {
            round,
            story,
            knowledge: self.knowledge.clone(),
            locked,
            as_planned,
            bytes: 0,
            out_of_step,
        }
    }

    pub(crate) fn end(
        &mut self,
        outcome: Outcome,
        seed: [u8; 32],
        report: Report,
        scores: Scoreboard,
    ) {
        self.ending = Some((outcome, seed, report, scores));
        (self.phase, self.foretold) = (None, None);
    }

    /// The notice for a battle whose replay has all come.
    pub(crate) fn ended(&self, replay: Vec<u8>) -> Option<Notice> {
        let (outcome, seed, report, scoreboard) = self.ending.clone()?;
        let seed_matches = digest(&SHA256, &seed).as_ref() == self.fight?.seed_hash;
        let (battle, Briefing { location, mode, seat, players, .. }) = (self.id(), &*self.briefing);
        let debrief = (!location).then(|| {
            let (mode, seat, players) = (mode.clone(), *seat, players.clone());
            Box::new(Debrief { battle, mode, seat, players, outcome, report })
        });
        let (seed, while_away) = (Seed(seed), self.reconnecting);
        Some(Notice::Ended {
            battle,
            outcome,
            seed,
            seed_matches,
            replay,
            debrief,
            scoreboard,
            while_away,
        })
    }

    fn check_round(&self, round: u32) -> Result<(), Reason> {
        match self.phase {
            _ if self.vantage.is_some() => Err(Reason::WATCHING),
            _ if self.is_travelling() => Err(Reason::NOT_PLANNING),
            _ if round != self.round => Err(Reason::WRONG_ROUND),
            Some((Phase::PLANNING, _)) => Ok(()),
            None if self.reconnecting => Ok(()),
            _ => Err(Reason::NOT_PLANNING),
        }
    }

    /// A server that does not know an order cannot read the plan, and so cannot say which it refuses.
    fn check_orders(&self, plan: &Plan) -> Result<(), Reason> {
        let is_for_gear = |order: &Order| {
            matches!(
                order,
                Order::Drop { .. } | Order::Take { .. } | Order::Heal { .. } | Order::Merge { .. }
            )
        };
        let needs_them = plan.queues.iter().flat_map(|queue| &queue.orders).any(is_for_gear);
        if needs_them && !self.has_gear_orders { Err(Reason::UNKNOWN_KIND) } else { Ok(()) }
    }

    fn unless_reconnecting(&self, message: ClientMessage) -> Option<ClientMessage> {
        (!self.reconnecting).then_some(message)
    }

    fn plan_message(&self, plan: Plan, ready: bool) -> ClientMessage {
        let (battle, round, serial) = (self.id(), self.round, self.intent.serial + 1);
        ClientMessage::Plan { battle, round, serial, ready, plan }
    }

    fn catch_up(&mut self) -> Vec<ClientMessage> {
        let (battle, round, held) =
            (self.id(), self.round, self.standing.as_ref().map(|(_, plan)| plan));
        let missed = match (self.intent.plan.clone(), self.intent.ready) {
            _ if self.intent.resigned => ClientMessage::Resign { battle },
            (Some(plan), ready) if Some(&plan) != held => {
                let message = self.plan_message(plan, ready.unwrap_or(false));
                self.intent.serial += 1;
                message
            }
            (_, Some(ready)) => ClientMessage::Ready { battle, round, ready },
            _ => return Vec::new(),
        };
        vec![missed]
    }
}
