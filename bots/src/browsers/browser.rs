//! One bot that gives the commands which the page would.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};
use wego_client::protocol::BattleId;
use wego_client::protocol::net::Entropy;

use super::tab::{Tab, Told, Trouble};
use crate::Swarm;
use crate::bot::up_to;
use crate::report::Tally;
use crate::swarm::Role;

/// It takes the computer's plan. Then, for so many soldiers, it takes the last order back and gives
/// it again. Last, it is ready.
const SOLDIERS_EDITED: usize = 3;
const STEPS: usize = 2 + 2 * SOLDIERS_EDITED;
/// How long it tries to get back in.
const PATIENCE: Duration = Duration::from_secs(60);
const FIRST_PATIENCE: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_secs(1);
/// Its copy of the state is held against the whole in one of so many rounds.
const CHECKED_ROUNDS: u64 = 8;
/// Why a command is refused that comes after its round, or while the server is being reconnected to.
const TOO_LATE: [&str; 4] = ["wrong_round", "not_planning", "not_seated", "offline"];

pub(super) struct Browser<'a> {
    number: u32,
    swarm: &'a Swarm,
    role: &'a Role,
    choices: Entropy,
    tally: Tally,
    secret: String,
    ticket: Option<String>,
    is_admitted: bool,
    planning: Option<Planning>,
}

#[derive(Clone)]
struct Planning {
    step: usize,
    next: Instant,
    pause: Duration,
    /// The soldier whose last order it has taken back, and that order.
    taken_back: Option<(Value, Value)>,
}

impl<'a> Browser<'a> {
    pub(super) fn new(
        number: u32,
        (swarm, role): (&'a Swarm, &'a Role),
        choices: Entropy,
        tally: Tally,
    ) -> Self {
        let subject = hex::encode(Entropy::system().bytes::<12>());
        let ticket = swarm.tickets.as_ref().and_then(|tickets| tickets.issue(number, &subject));
        let secret = hex::encode(Entropy::system().bytes::<32>());
        Self {
            number,
            swarm,
            role,
            choices,
            tally,
            secret,
            ticket,
            is_admitted: false,
            planning: None,
        }
    }

    /// Until its number is no longer among those `wanted`. Says whether it got that far.
    pub(super) async fn play(mut self, mut wanted: watch::Receiver<u32>) -> bool {
        let mut gives_up = Instant::now() + FIRST_PATIENCE;
        loop {
            let ended = self.visit(&mut wanted).await;
            if std::mem::take(&mut self.is_admitted) {
                self.tally.player_left();
                gives_up = Instant::now() + PATIENCE;
                if matches!(ended, Err(Trouble::Lost(_))) {
                    self.tally.reconnect();
                }
            }
            match ended {
                Ok(()) => return true,
                Err(Trouble::Lost(_)) if Instant::now() < gives_up => {
                    sleep(Duration::from_millis(up_to(RETRY, &mut self.choices))).await
                }
                Err(Trouble::Lost(why) | Trouble::Fault(why)) => {
                    self.tally.error(format!("bot-{}: {why}", self.number));
                    return false;
                }
            }
        }
    }

    async fn visit(&mut self, wanted: &mut watch::Receiver<u32>) -> Result<(), Trouble> {
        let url = self.swarm.gateway.as_deref().unwrap_or_default();
        let mut tab = Tab::connect(self.swarm.servers[0], url).await?;
        let (name, secret, ticket) = (format!("bot-{}", self.number), &self.secret, &self.ticket);
        let open = json!({ "command": "open", "name": name, "secret": secret, "ticket": ticket, "bot": true });
        self.ask(&mut tab, open).await?;
        self.planning = None;
        loop {
            let battle = &tab.state["battle"];
            let is_fighting = battle.is_object() && battle["phase"] != "over";
            if *wanted.borrow_and_update() <= self.number && !(is_fighting && self.swarm.finish) {
                tab.ask(json!({ "command": "leave" })).await?;
                tab.close().await;
                return Ok(());
            }
            let next = self.planning.as_ref().map(|planning| planning.next);
            tokio::select! {
                event = tab.next_event() => self.hear(event?, &mut tab).await?,
                () = sleep_until(next.unwrap_or_else(Instant::now)), if next.is_some() => {
                    self.plan(&mut tab).await?
                }
                _ = wanted.changed() => {}
            }
        }
    }

    async fn ask(&mut self, tab: &mut Tab, command: Value) -> Result<Told, Trouble> {
        let (name, reply) = (command["command"].clone(), tab.ask(command).await?);
        match reply.error.as_deref() {
            Some("too_fast") => self.tally.too_fast(),
            Some(why) if !TOO_LATE.contains(&why) && !tab.is_overtaken() => {
                let text = reply.text.unwrap_or_default();
                return Err(Trouble::Fault(format!("{name} is refused: {text}")));
            }
            _ => {}
        }
        Ok(reply)
    }

    async fn hear(&mut self, told: Told, tab: &mut Tab) -> Result<(), Trouble> {
        let id = |hex: &Value| u64::from_str_radix(hex.as_str()?, 16).ok().map(BattleId);
        let (shown, text) =
            (id(&tab.state["battle"]["id"]), told.text.as_deref().unwrap_or_default());
        match told.event.as_deref().unwrap_or_default() {
            "connected" if std::mem::replace(&mut self.is_admitted, true) => self.tally.reconnect(),
            "connected" => self.tally.player_came(),
            "disconnected" if !told.retrying => {
                return Err(Trouble::Fault(format!("disconnected: {text}")));
            }
            "refused" if told.reason == "too_fast" && shown.is_none() => {
                self.tally.too_fast();
                sleep(RETRY).await;
                self.queue(tab).await?
            }
            "refused" if !TOO_LATE.contains(&told.reason.as_str()) => {
                return Err(Trouble::Fault(format!("refused: {text}")));
            }
            "idle" => self.queue(tab).await?,
            "joined" => drop(self.ask(tab, json!({ "command": "map" })).await?),
            "phase" if tab.state["battle"]["phase"] == "planning" => self.begin_planning(),
            "round_played" => {
                self.planning = None;
                shown.into_iter().for_each(|battle| self.tally.round(battle, told.round));
                if told.round == 1 || self.choices.below(CHECKED_ROUNDS) == 0 {
                    self.check_state(tab).await?;
                }
            }
            "ended" if !told.seed_matches => {
                return Err(Trouble::Fault("the seed is not the one that was promised".into()));
            }
            "ended" => {
                id(&told.battle).into_iter().for_each(|it| self.tally.ended(it, told.outcome()))
            }
            _ => {}
        }
        Ok(())
    }

    async fn queue(&mut self, tab: &mut Tab) -> Result<(), Trouble> {
        let mode = self.role.mode.as_ref().unwrap_or(&self.swarm.mode);
        // After the server's restart, the gateway has asked again by itself.
        tab.ask(json!({ "command": "quick_match", "mode": mode })).await.map(drop)
    }

    async fn check_state(&mut self, tab: &mut Tab) -> Result<(), Trouble> {
        let mut whole = self.ask(tab, json!({ "command": "state", "state": true })).await?;
        if whole.error.is_none() && whole.battle.is_object() {
            whole.battle["ms_left"] = tab.state["battle"]["ms_left"].clone();
            self.tally.state_checked();
            if whole.battle != tab.state["battle"] {
                self.tally
                    .desync(format!("bot-{}: the changes do not give the state", self.number));
            }
        }
        Ok(())
    }

    fn begin_planning(&mut self) {
        let think = up_to(self.role.think.unwrap_or(self.swarm.think), &mut self.choices);
        let pause = Duration::from_millis(think) / STEPS as u32;
        self.planning =
            Some(Planning { step: 0, next: Instant::now() + pause, pause, taken_back: None });
    }

    async fn plan(&mut self, tab: &mut Tab) -> Result<(), Trouble> {
        let Some(planning) = &mut self.planning else { return Ok(()) };
        let again = Planning { next: Instant::now() + RETRY, ..planning.clone() };
        let (step, battle) = (planning.step, &tab.state["battle"]);
        (planning.step, planning.next) = (step + 1, Instant::now() + planning.pause);
        let queue = &battle["plan"][step / 2];
        let last = queue["actions"].as_array().and_then(|actions| actions.last());
        let command = match (planning.taken_back.take(), last) {
            _ if battle["plan"][0].is_null() && step + 1 < STEPS => return Ok(()),
            _ if step == 0 => json!({ "command": "suggest" }),
            _ if step + 1 == STEPS => {
                self.planning = None;
                json!({ "command": "ready", "ready": true })
            }
            (Some((soldier, order)), _) => {
                json!({ "command": "order", "soldiers": [soldier], "order": order })
            }
            (None, Some(last)) if step % 2 == 1 => {
                planning.taken_back = Some((queue["soldier"].clone(), last["order"].clone()));
                json!({ "command": "undo", "soldiers": [queue["soldier"]] })
            }
            _ => return Ok(()),
        };
        let asked = Instant::now();
        match self.ask(tab, command).await?.error.as_deref() {
            None => self.tally.plan(asked.elapsed().as_micros().div_ceil(1000) as u64),
            // Its next steps build on this one.
            Some("too_fast") => self.planning = Some(again),
            Some(_) => {}
        }
        self.aim(tab).await
    }

    /// The page shows the selected soldier's chances while an enemy is in sight.
    async fn aim(&mut self, tab: &mut Tab) -> Result<(), Trouble> {
        let battle = &tab.state["battle"];
        let is_foe =
            |soldier: &Value| soldier["side"] == "enemy" && soldier["presence"] == "in_sight";
        let sees_one = battle["soldiers"].as_array().is_some_and(|all| all.iter().any(is_foe));
        let soldier = &battle["plan"][0]["soldier"];
        if sees_one && soldier.is_string() && battle["phase"] == "planning" {
            let question = json!({ "command": "chances", "soldier": soldier, "mode": "single", "cells": false });
            tab.ask(question).await?;
        }
        Ok(())
    }
}
