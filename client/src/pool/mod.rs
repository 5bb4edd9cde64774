//! Any number of clients on one thread.

mod driver;
mod links;

use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use mio::{Poll, Token, Waker};
use wego_protocol::net::{Clock, Entropy, Moment, PublicKey};

use self::driver::{Driver, Task};
use crate::client::Shared;
use crate::{Client, Identity, Options, Player, ServerNames};

/// Called on the pool's thread, when a client has notices.
pub(crate) type Wake = Arc<dyn Fn() + Send + Sync>;

pub(crate) struct Pool {
    mailbox: Mailbox,
    clock: Clock,
    servers: Vec<SocketAddr>,
    names: ServerNames,
    server_key: Option<PublicKey>,
    /// How many clients there have been.
    count: AtomicU64,
    thread: Option<JoinHandle<()>>,
}

/// Each client has at most a task for each of its calls, so the queue is as bounded as they are.
#[derive(Clone)]
struct Mailbox {
    tasks: Sender<Task>,
    waker: Arc<Waker>,
}

/// How a client calls the pool's thread.
pub(crate) struct Membership {
    number: u64,
    mailbox: Mailbox,
}

impl Mailbox {
    fn send(&self, task: Task) -> io::Result<()> {
        self.tasks.send(task).map_err(|_| io::ErrorKind::BrokenPipe)?;
        self.waker.wake()
    }
}

impl Membership {
    pub(crate) fn wake(&self) -> io::Result<()> {
        self.mailbox.send(Task::Serve(self.number))
    }
}

impl Pool {
    /// It goes by the servers of `options`, their key and the conditions.
    pub(crate) fn start(options: &Options) -> io::Result<Self> {
        let (poll, clock, (tasks, inbox)) = (Poll::new()?, Clock::start(), channel());
        let waker = Arc::new(Waker::new(poll.registry(), Token(1))?);
        let servers = [&[options.server][..], &options.more_servers].concat();
        let names = options.names.clone();
        let driver =
            Driver::new(poll, clock, (servers.clone(), names.clone()), options.conditions)?;
        let thread = thread::Builder::new().name("wego-pool".into());
        let thread = Some(thread.spawn(move || driver.run(&inbox))?);
        let (mailbox, server_key) = (Mailbox { tasks, waker }, options.server_key);
        Ok(Self { mailbox, clock, servers, names, server_key, count: AtomicU64::new(0), thread })
    }

    pub(crate) fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    pub(crate) fn connect(&self, identity: Identity, wake: Wake) -> Client {
        let (number, now) = (self.count.fetch_add(1, Ordering::Relaxed), self.clock.now());
        let identity = Identity { server_key: self.server_key, ..identity };
        let player = Player::new(now, identity, Entropy::system())
            .with_servers(now, addresses_for(number, &self.servers, &self.names))
            .by_name(!self.names.is_empty())
            .remote();
        let shared = Arc::new(Mutex::new(Shared { player, stop_at: Moment::NEVER }));
        // If the thread is gone, each of the client's requests says that it is offline.
        self.mailbox.send(Task::Add(number, shared.clone(), wake)).ok();
        Client::pooled(shared, self.clock, Membership { number, mailbox: self.mailbox.clone() })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.mailbox.send(Task::Stop).is_ok() {
            self.thread.take().map(JoinHandle::join);
        }
    }
}

/// Each client starts at another, so that they spread over the servers.
fn addresses_for(number: u64, servers: &[SocketAddr], names: &ServerNames) -> Vec<SocketAddr> {
    let mut servers = names.addresses(servers);
    let first = number as usize % servers.len();
    servers.rotate_left(first);
    servers
}
