//! How other threads have work done on the hub.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use mio::Waker;
use wego_protocol::net::Moment;

use crate::hub::Hub;

const QUEUED_TASKS: usize = 256;

pub(super) type Task = Box<dyn FnOnce(&mut Hub, Moment) + Send>;

#[derive(Clone)]
pub(crate) struct Desk {
    tasks: SyncSender<Task>,
    waker: Arc<Waker>,
}

impl Desk {
    pub(super) fn new(waker: Arc<Waker>) -> (Self, Receiver<Task>) {
        let (tasks, inbox) = sync_channel(QUEUED_TASKS);
        (Self { tasks, waker }, inbox)
    }

    /// Waits while the queue is full. A task is dropped if the server has stopped.
    pub(crate) fn submit(&self, task: impl FnOnce(&mut Hub, Moment) + Send + 'static) {
        self.tasks.send(Box::new(task)).ok();
        self.waker.wake().ok();
    }
}
