//! The threads that run rooms, and the queues between all threads.
//!
//! Batches go round: socket's thread, worker, store, socket's thread. A room's outputs skip the
//! store if they need no commit and none of its earlier ones is still there. A worker or the store
//! waits when its next queue is full, so no result is dropped. The socket's thread never waits: it
//! keeps commands back, and refuses players' messages while there are too many.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mio::Waker;

use super::spare_threads::SpareThreads;
use super::store_thread::StoreThread;
use super::worker::{Outlet, Work, Worker};

use crate::room::{Commands, Outputs, RoomSettings, Rooms};
use crate::settings::Settings;

pub(super) const QUEUED_BATCHES: usize = 256;
const MAX_PENDING_COMMANDS: usize = 4096;
/// A room that once holds its worker up for this long is lent to spare threads from then on.
const SLOW_ROOM: Duration = Duration::from_millis(15);

pub(super) struct Workers {
    /// Each worker's queue, and the commands that did not fit in it yet.
    queues: Vec<(SyncSender<Work>, Commands)>,
    outputs: Receiver<Outputs>,
    threads: Vec<JoinHandle<()>>,
    held: metrics::Gauge,
    /// Once it is dropped, workers end when they have nothing left to obey, or are in an outage.
    in_service: Arc<()>,
}

impl Workers {
    pub(super) fn spawn(
        settings: &Settings,
        date_at_zero: u64,
        store: StoreThread,
        waker: Arc<Waker>,
    ) -> std::io::Result<Self> {
        let count = match settings.workers {
            0 => thread::available_parallelism().map_or(1, |cores| cores.get() - 1).max(1),
            count => count as usize,
        };
        let (to_store, unsaved) = sync_channel(QUEUED_BATCHES);
        let (saved, outputs) = sync_channel(QUEUED_BATCHES);
        let outlet = Outlet::new(to_store, saved.clone(), waker.clone());
        let (outages, clock) = (store.outages.clone(), store.clock);
        let spare_threads =
            Arc::new([SpareThreads::new("spare", false), SpareThreads::new("large", true)]);
        let mut threads = vec![
            thread::Builder::new()
                .name("store".into())
                .spawn(move || store.run(&unsaved, &saved, &waker))?,
        ];
        let room_settings = RoomSettings::of(settings, date_at_zero);
        let (mut queues, in_service) = (Vec::new(), Arc::new(()));
        for index in 0..count {
            let (queue, inbox) = sync_channel(QUEUED_BATCHES);
            let worker = Worker {
                rooms: Rooms::new(room_settings).lending_slower_than(SLOW_ROOM),
                clock,
                outages: outages.clone(),
                outlet: outlet.clone(),
                queue: queue.clone(),
                spare_threads: spare_threads.clone(),
                in_service: Arc::downgrade(&in_service),
            };
            let thread = thread::Builder::new().name(format!("rooms-{index}"));
            threads.push(thread.spawn(move || worker.run(&inbox).unwrap_or_default())?);
            queues.push((queue, Vec::new()));
        }
        Ok(Self {
            queues,
            outputs,
            threads,
            in_service,
            held: metrics::gauge!(crate::metrics::BACKLOG),
        })
    }

    /// Passes commands on, each to its room's worker. Says whether the workers are too far behind.
    pub(super) fn dispatch(&mut self, commands: Commands) -> bool {
        let count = self.queues.len() as u64;
        for (battle, command) in commands {
            self.queues[(battle.0 % count) as usize].1.push((battle, command));
        }
        for (queue, pending) in self.queues.iter_mut().filter(|(_, pending)| !pending.is_empty()) {
            let sent = queue.try_send(Work::Commands(std::mem::take(pending)));
            if let Err(TrySendError::Full(Work::Commands(batch))) = sent {
                *pending = batch;
            }
        }
        self.held.set(self.queues.iter().map(|(_, pending)| pending.len()).sum::<usize>() as f64);
        self.queues.iter().any(|(_, pending)| pending.len() >= MAX_PENDING_COMMANDS)
    }

    /// Has every worker look at its rooms, and at the outages.
    pub(super) fn wake(&self) {
        // One whose queue is full is awake already.
        self.queues.iter().for_each(|(queue, _)| drop(queue.try_send(Work::Commands(Vec::new()))));
    }

    pub(super) fn has_pending(&self) -> bool {
        self.queues.iter().any(|(_, pending)| !pending.is_empty())
    }

    /// Fails if a thread has died, since its rooms would hang for ever.
    pub(super) fn take_outputs(&mut self) -> anyhow::Result<Outputs> {
        anyhow::ensure!(
            !self.threads.iter().any(JoinHandle::is_finished),
            "a worker thread has died"
        );
        Ok(self.outputs.try_iter().take(QUEUED_BATCHES).flatten().collect())
    }

    /// Gives what is under way some time to be committed. What is not was never told to anyone.
    pub(super) fn finish(mut self) {
        self.in_service = Arc::new(());
        self.wake();
        while self.outputs.recv_timeout(Duration::from_secs(2)).is_ok() {}
    }
}
