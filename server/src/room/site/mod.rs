//! One location's room: travellers in real time, and battles when they break out.

mod books;
mod fight;
mod people;
mod requests;

pub(crate) use books::{SavedSite, SiteStart};
pub(crate) use people::{Arrival, Way};

use std::collections::BTreeMap;
use std::sync::Arc;

use wego_protocol::net::{Entropy, Moment};
use wego_protocol::{Briefing, Millis, Plan, ServerMessage, SoldierId};
use wego_sim::{Battle, Changes, Dispatch, Locale, Seed, Setup};

use self::books::Books;
use self::fight::Fight;
use self::people::{Guest, Resident};
use super::{Command, Output, RoomSettings, Tenant};
use crate::config::{Config, Location, World};
use crate::replay::TravelBatch;

/// Travellers are sent at most one batch in this time.
const BATCH_MS: u64 = 100;
/// Travel's clock starts again before it can run out.
const MAX_CLOCK_MS: u64 = 500_000_000;
const MAX_TRAIL: usize = 10_000;
const MAX_REST_MS: u64 = 60_000;

pub(super) struct Site {
    world: Arc<World>,
    location: Arc<Location>,
    settings: RoomSettings,
    /// For ids, which even test mode must not repeat.
    entropy: Entropy,
    dice: Entropy,
    /// What the current stretch of travel, or the current battle, began from.
    setup: Setup,
    battle: Battle,
    stage: Stage,
    guests: BTreeMap<SoldierId, Guest>,
    npcs: BTreeMap<SoldierId, Resident>,
    /// Those who come in with the next batch, or at the next planning phase.
    waiting: Vec<Arrival>,
    /// Travellers' orders since the last batch, in the order that they arrived.
    orders: Vec<(SoldierId, Plan)>,
    /// What this stretch of travel has been given, so that a panic can be reproduced.
    trail: Vec<TravelBatch>,
    books: Books,
    /// How long it rests after its next panic, and when it last had one.
    back_off: (u64, Moment),
    outputs: Vec<Output>,
}

enum Stage {
    /// Nothing is on the field. When it is next needed after this time, it is set up from its last commit.
    Resting(Moment),
    Travel(Travel),
    Fight(Box<Fight>),
}

struct Travel {
    began: Moment,
    next_batch: Moment,
    /// Whether the next batch has anything to do.
    astir: bool,
}

impl Tenant for Site {
    fn obey(&mut self, now: Moment, command: Command) {
        match command {
            Command::World(account, errand) => self.run_errand(now, &account, errand),
            Command::HandOver { at_once } if at_once || !matches!(self.stage, Stage::Fight(_)) => {
                self.hand_over()
            }
            Command::Reconfigure(config) => self.reconfigure(now, &config),
            Command::Save if matches!(self.stage, Stage::Travel(_)) => self.save(),
            _ => {}
        }
    }

    fn advance(&mut self, now: Moment) {
        if self.next_deadline() > now {
            return;
        }
        if matches!(self.stage, Stage::Resting(_)) {
            self.set_up_from_the_books(now, Millis(0));
        }
        if matches!(self.stage, Stage::Fight(_)) {
            self.advance_fight(now)
        } else {
            self.run_batch(now)
        }
    }

    /// An empty location has none.
    fn next_deadline(&self) -> Moment {
        match &self.stage {
            Stage::Fight(fight) => self.fight_deadline(fight),
            _ if self.guests.is_empty() && self.waiting.is_empty() => Moment::NEVER,
            Stage::Resting(until) => *until,
            Stage::Travel(travel) if travel.astir || !self.waiting.is_empty() => travel.next_batch,
            Stage::Travel(travel) => {
                let truce = self
                    .setup
                    .locale
                    .map(|locale| locale.truce)
                    .filter(|truce| *truce > self.battle.clock());
                let truce = truce.map_or(Moment::NEVER, |truce| travel.began + truce.0.into());
                truce
                    .min(self.next_due_date())
                    .min(self.books.next_lazy_save)
                    .max(travel.next_batch)
            }
        }
    }

    fn reopen(&mut self, now: Moment) {
        self.reopen_planning(now);
    }

    /// Back to the last commit. Each panic in a row doubles the rest, so it never spins.
    fn recover(&mut self, now: Moment) {
        let (rest, last) = self.back_off;
        let rest = if now - last > 10 * MAX_REST_MS { 1000 } else { rest };
        self.back_off = ((rest * 2).min(MAX_REST_MS), now);
        let interrupted = std::mem::replace(&mut self.stage, Stage::Resting(now + rest));
        self.fall_back(interrupted);
    }

    fn outputs(&mut self) -> &mut Vec<Output> {
        &mut self.outputs
    }
}

impl Site {
    /// The date at which one of the world's timers ends.
    fn after(&self, date: u64, timer_ms: u64) -> u64 {
        date + timer_ms / u64::from(self.settings.speed)
    }

    fn date(&self, now: Moment) -> u64 {
        self.settings.date_at_zero + now.0
    }

    /// Travellers come in anew, under the new rules. A battle keeps the old ones to its end.
    fn reconfigure(&mut self, now: Moment, config: &Config) {
        self.settings = self.settings.under(config);
        let Some(world) = config.world.clone().filter(|new| !Arc::ptr_eq(new, &self.world)) else {
            return;
        };
        (self.location, self.world) = (world.location(&self.location.name).clone(), world);
        if matches!(self.stage, Stage::Travel(_)) {
            self.save();
            self.release_guests();
            self.stage = Stage::Resting(now);
        }
    }

    /// Every stretch has new dice, so nothing that was rolled can come up again.
    fn begin(&mut self, mut setup: Setup, locale: Locale) {
        (setup.seed, setup.locale) = (Seed(self.dice.bytes()), Some(locale));
        self.battle = Battle::new(&setup).expect("a location's own state is sound");
        (self.setup, self.trail) = (setup, Vec::new());
    }

    fn begin_travel(&mut self, now: Moment, setup: Setup, truce: Millis) {
        self.begin(setup, Locale::travelling(truce));
        self.stage = Stage::Travel(Travel { began: now, next_batch: now, astir: true });
    }

    fn run_batch(&mut self, now: Moment) {
        let Stage::Travel(Travel { mut began, .. }) = self.stage else { return };
        // With nobody there and no truce left, a fresh start disturbs nothing and empties the trail.
        let unnoticed = self.guests.is_empty() && now - began > self.world.truce_ms.into();
        if unnoticed || now - began > MAX_CLOCK_MS {
            let setup = self.battle.snapshot().into_setup(&self.setup);
            self.begin_travel(now, setup, Millis(0));
            self.announce_scene();
            began = now;
        }
        self.pass(now, Millis((now - began) as u32));
        self.give_orders(now);
        if self.battle.is_alarmed() {
            return self.start_fight(now);
        }
        self.stage = Stage::Travel(Travel {
            began,
            next_batch: now + BATCH_MS,
            astir: self.battle.is_astir(),
        });
    }

    /// Lets people in and out, plays up to `until` if travelling, and tells everyone what he saw.
    fn pass(&mut self, now: Moment, until: Millis) {
        let changes = self.gather_changes(now);
        self.leave_trail(until, &changes);
        let passed = self.battle.pass(until, &changes);
        let is_new = |id: SoldierId| changes.arrivals.iter().any(|arrival| arrival.id == id);
        for Dispatch { team, story, update, .. } in &passed.dispatches {
            let id = SoldierId(team.0);
            if self.guests.contains_key(&id)
                && !(story.events.is_empty() && update.is_empty() || is_new(id))
            {
                self.send(
                    id,
                    &ServerMessage::Passed { story: story.clone(), update: update.clone() },
                );
            }
        }
        self.take_stock(now, &passed);
        changes.arrivals.iter().for_each(|arrival| self.brief(arrival.id));
        if let Stage::Fight(fight) = &mut self.stage {
            fight.note(&changes);
        }
        self.save_if_needed(now, &passed, changes != Changes::default());
    }

    fn leave_trail(&mut self, until: Millis, changes: &Changes) {
        let orders =
            self.orders.iter().filter_map(|(_, plan)| plan.queues.first().cloned()).collect();
        let batch = TravelBatch { until, changes: changes.clone(), orders };
        let is_blank =
            |batch: &TravelBatch| batch.orders.is_empty() && batch.changes == Changes::default();
        if matches!(self.stage, Stage::Travel(_)) && self.trail.len() < MAX_TRAIL {
            self.trail.pop_if(|last| is_blank(last) && is_blank(&batch));
            self.trail.push(batch);
        }
    }

    fn send(&mut self, id: SoldierId, message: &ServerMessage) {
        let peer = self.guests.get(&id).and_then(|guest| guest.chair.peer());
        self.outputs.extend(peer.map(|peer| Output::Send(peer, message.encode().into())));
    }

    fn announce(&mut self, message: &ServerMessage) {
        let bytes: Arc<[u8]> = message.encode().into();
        self.outputs.extend(
            self.guests
                .values()
                .filter_map(|guest| guest.chair.peer())
                .map(|peer| Output::Send(peer, bytes.clone())),
        );
    }

    /// Tells a guest who has come, or come back, where he is.
    fn brief(&mut self, id: SoldierId) {
        let Some(info) = self.guests.get(&id).map(|guest| &guest.chair.info) else { return };
        let Some(view) = self.battle.view(info.team).cloned() else { return };
        let briefing = Box::new(Briefing {
            battle: self.location.id,
            location: true,
            mode: self.location.name.clone(),
            seat: info.seat,
            team: info.team,
            players: Vec::new(),
            seed_hash: [0; 32],
            sim_version: wego_sim::VERSION,
            rules: serde_json::json!(self.setup.rules).to_string(),
            map: self.setup.map.known(),
        });
        self.send(id, &ServerMessage::Joined { briefing, round: self.battle.round(), view });
        self.send_scene(id);
    }

    fn send_scene(&mut self, id: SoldierId) {
        let Some(view) = self.battle.view(wego_protocol::Team(id.0)).cloned() else { return };
        let fight = match &self.stage {
            Stage::Fight(fight) => Some(wego_protocol::Fight {
                battle: fight.id,
                seed_hash: crate::replay::seed_hash(self.setup.seed),
            }),
            _ => None,
        };
        self.send(id, &ServerMessage::Scene { fight, round: self.battle.round(), view });
    }

    fn announce_scene(&mut self) {
        self.guests
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| self.send_scene(id));
    }
}
