//! The loop of the socket's thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use mio::{Events, Poll, Waker};
use wego_protocol::net::{Clock, Moment};

use super::coordinator::Membership;
use super::desk::Task;
use super::storekeeper::RETRY;
use super::{Desk, Outages, Socket, Workers};
use crate::config::Config;
use crate::hub::Hub;

/// How long clients get to hear that the server is shutting down.
const GOODBYE_MS: u64 = 2000;

/// What lasts as long as the process.
pub(super) struct Server {
    pub(super) poll: Poll,
    pub(super) socket: Socket,
    pub(super) waker: Arc<Waker>,
    pub(super) desk: Desk,
    pub(super) tasks: Receiver<Task>,
    pub(super) clock: Clock,
    pub(super) stopping: Arc<AtomicBool>,
    /// For other threads.
    pub(super) draining: Arc<AtomicBool>,
    pub(super) outages: Arc<Outages>,
}

/// What lasts as long as its lease.
pub(super) struct Term {
    pub(super) hub: Hub,
    pub(super) workers: Workers,
    pub(super) membership: Option<Membership>,
}

/// The stages after a signal to stop, each with when it ends at the latest.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Serving,
    Draining(Moment),
    SayingGoodbye(Moment),
    Stopped,
}

impl Server {
    /// Returns `None` once it has stopped, or the configuration in force if it was replaced.
    pub(super) fn run(
        &mut self,
        Term { mut hub, mut workers, membership }: Term,
    ) -> anyhow::Result<Option<Arc<Config>>> {
        let (mut events, mut stage, clock) = (Events::with_capacity(4), Stage::Serving, self.clock);
        let nap = Duration::from_millis(hub.config().settings.gather.socket_ms.into());
        while stage != Stage::Stopped && !membership.as_ref().is_some_and(Membership::is_lost) {
            let fenced = self.outages.is_fenced();
            let more_to_read = self.socket.read(|path, packet| {
                if !fenced {
                    hub.receive(clock.now(), path, packet);
                }
            });
            let now = clock.now();
            for (battle, output) in workers.take_outputs()? {
                hub.deliver(now, battle, output);
            }
            self.tasks.try_iter().for_each(|task| task(&mut hub, now));
            stage = self.next_stage(&mut hub, stage, now);
            self.draining.store(hub.is_draining(), Ordering::Relaxed);
            if !self.outages.is_fenced() {
                hub.flush(now, |path, packet| self.socket.write(path, packet));
            }
            self.socket.count();
            hub.congested = workers.dispatch(hub.take_commands());
            let inquiries = hub.take_inquiries();
            if let Some(membership) = membership.as_ref().filter(|_| !inquiries.is_empty()) {
                membership.inquiries.send(inquiries).ok();
            }
            let stage_ends = match stage {
                Stage::Serving => Moment::NEVER,
                Stage::Stopped => now,
                Stage::SayingGoodbye(_) if hub.is_empty() => now,
                Stage::Draining(until) | Stage::SayingGoodbye(until) => until,
            };
            let timeout = match (more_to_read, workers.has_pending()) {
                (true, _) => Some(Duration::ZERO),
                _ if self.outages.is_fenced() => Some(RETRY),
                (false, true) => Some(Duration::from_millis(1)),
                (false, false) => clock.until(hub.next_deadline().min(stage_ends)),
            };
            // One wake for several datagrams costs far less than one for each.
            if self.socket.is_busy(now) && timeout != Some(Duration::ZERO) && !nap.is_zero() {
                std::thread::sleep(nap);
            } else if let Err(error) = self.poll.poll(&mut events, timeout)
                && error.kind() != std::io::ErrorKind::Interrupted
            {
                return Err(error.into());
            }
        }
        workers.finish();
        // What is still on the desk was meant for this term's hub.
        let tasks = &self.tasks;
        let mut clear_desk = || tasks.try_iter().for_each(|task| task(&mut hub, clock.now()));
        clear_desk();
        membership.into_iter().for_each(Membership::leave);
        clear_desk();
        Ok((stage == Stage::Serving).then(|| hub.config().clone()))
    }

    fn next_stage(&self, hub: &mut Hub, stage: Stage, now: Moment) -> Stage {
        // No admin can call off a drain that a signal began.
        if self.stopping.load(Ordering::Relaxed) {
            hub.set_draining(true);
        }
        match stage {
            Stage::Serving if self.stopping.load(Ordering::Relaxed) => {
                tracing::info!(battles = hub.arenas(), "draining");
                self.next_stage(
                    hub,
                    Stage::Draining(now + hub.config().settings.drain_ms.into()),
                    now,
                )
            }
            Stage::Draining(until) if until <= now || hub.arenas() == 0 => {
                tracing::info!(saved_battles = hub.arenas(), "shutting down");
                hub.shut_down(now);
                Stage::SayingGoodbye(now + GOODBYE_MS)
            }
            Stage::SayingGoodbye(until) if until <= now || hub.is_empty() => Stage::Stopped,
            _ => stage,
        }
    }
}
