//! A player on a real socket, driven by a thread of its own.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mio::{Events, Poll, Token, Waker};
use wego_protocol::net::{Clock, Conditions, Entropy, Link, Moment, PublicKey};
use wego_protocol::{Edition, Reason};

use crate::player::Update;
use crate::pool::Membership;
use crate::profile::Profile;
use crate::{Battle, Identity, Notice, Player, Request, ServerNames};

const SOCKET: Token = Token(0);
const WAKER: Token = Token(1);
/// The longest that dropping a client waits for its goodbye to arrive.
const GOODBYE_MS: u64 = 1000;
/// While it is dialling: how often it sees whether a look-up has ended.
pub(crate) const LOOK_UP_POLL_MS: u64 = 100;

/// Where a [`Client`] connects, and as whom.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The server that is tried first.
    pub server: SocketAddr,
    /// Others of the same world, which are tried in turn when one fails.
    pub more_servers: Vec<SocketAddr>,
    /// The names that those addresses were found by. They are looked up again as it reconnects.
    pub names: ServerNames,
    /// What other players see, unless the ticket has a name.
    pub name: String,
    /// A JWT from the host's backend. Without one the player is a guest.
    pub ticket: Option<String>,
    /// The key that the server must have. Without one, the key met on first use is pinned.
    pub server_key: Option<PublicKey>,
    /// Where the guest secret and pinned keys are kept: by default, `wego` in the user's data
    /// folder. With `None` nothing is kept, and each run is a new guest. Where the platform has no
    /// such folder the default is empty, and connecting fails until one of the two is chosen.
    pub profile: Option<PathBuf>,
    /// Loss and latency to add, for testing a game on a bad network.
    pub conditions: Conditions,
    /// How much of the game it can show: by default, all. It is offered no mode that needs more.
    pub edition: Edition,
}

impl Options {
    /// A guest, with the default profile.
    pub fn new(server: SocketAddr, name: &str) -> Self {
        let profile = Some(default_profile(dirs::data_local_dir()));
        Self {
            server,
            more_servers: Vec::new(),
            names: ServerNames::default(),
            name: name.to_owned(),
            ticket: None,
            server_key: None,
            profile,
            conditions: Conditions::default(),
            edition: Edition::LATEST,
        }
    }

    /// Likewise for `HOST:PORT`. It waits for the first look-up, and the client never does.
    pub fn for_host(server: &str, name: &str) -> io::Result<Self> {
        let mut names = ServerNames::default();
        let server = names.add(server)?;
        Ok(Self { names, ..Self::new(server, name) })
    }

    /// Pins `key` in the profile, in place of the server's old one. Ask the player first: whoever
    /// holds the key is sent his ticket, and as a guest he gets a new account.
    pub fn trust(&mut self, key: PublicKey) -> Result<(), ConnectError> {
        if let Some(folder) = &self.profile {
            Profile(folder.clone()).repin(&self.server_name(), key)?;
        }
        self.server_key = Some(key);
        Ok(())
    }

    /// The first server as it was given, which is what its key is pinned under.
    pub(crate) fn server_name(&self) -> String {
        self.names.name_of(self.server).map_or_else(|| self.server.to_string(), str::to_owned)
    }
}

/// Why a [`Client`] could not start. What goes wrong later comes as a [`Notice::Disconnected`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// A file of the profile cannot be read or written.
    #[error("{}: {source}", path.display())]
    Profile {
        /// That file.
        path: PathBuf,
        /// What went wrong.
        source: io::Error,
    },
    /// No folder was given for the profile, and the platform has none by default.
    #[error("this platform has no default folder for a profile, so give one")]
    NoProfileFolder,
    /// The system gave no socket, or no thread.
    #[error("cannot open a socket: {0}")]
    Socket(#[from] io::Error),
}

/// A player on a socket, with a thread of its own. None of its calls waits for the network. It
/// stays connected while the game is busy, and reconnects by itself. Dropping it says goodbye.
pub struct Client {
    shared: Arc<Mutex<Shared>>,
    clock: Clock,
    drive: Drive,
}

enum Drive {
    /// The thread is taken when it is waited for.
    Own(Waker, Option<JoinHandle<()>>),
    Pooled(Membership),
}

/// What a client shares with the thread that drives it.
pub(crate) struct Shared {
    pub(crate) player: Player,
    pub(crate) stop_at: Moment,
}

impl Client {
    /// Starts to connect. [`Notice::Connected`] or [`Notice::Disconnected`] tells how it went.
    pub fn connect(options: Options) -> Result<Self, ConnectError> {
        let pin_name = options.server_name();
        let Options {
            server,
            more_servers,
            names,
            name,
            ticket,
            server_key,
            profile,
            conditions,
            edition,
        } = options;
        if profile.as_ref().is_some_and(|folder| folder.as_os_str().is_empty()) {
            return Err(ConnectError::NoProfileFolder);
        }
        let profile = profile.map(Profile);
        let secret =
            profile.as_ref().map_or_else(|| Ok(Entropy::system().bytes()), Profile::secret)?;
        let (server_key, unpinned) = match (server_key, profile) {
            (None, Some(profile)) => match profile.pinned(&pin_name)? {
                Some(key) => (Some(key), None),
                // Earlier versions pinned a name's key under its address.
                None => (profile.pinned(&server.to_string())?, Some((profile, pin_name))),
            },
            (given, _) => (given, None),
        };
        let servers: Vec<_> = [server].into_iter().chain(more_servers).collect();
        let (clock, poll, addresses) = (Clock::start(), Poll::new()?, names.addresses(&servers));
        let (waker, link) = (
            Waker::new(poll.registry(), WAKER)?,
            Link::connect(addresses[0], conditions, poll.registry(), SOCKET)?,
        );
        let player = Player::new(
            clock.now(),
            Identity { name, secret, ticket, server_key, bot: false, edition },
            Entropy::system(),
        )
        .with_servers(clock.now(), addresses)
        .by_name(!names.is_empty());
        let shared = Arc::new(Mutex::new(Shared { player, stop_at: Moment::NEVER }));
        let driver = Driver {
            shared: shared.clone(),
            poll,
            link,
            clock,
            servers,
            names,
            conditions,
            unpinned,
        };
        let thread =
            thread::Builder::new().name("wego-client".into()).spawn(move || driver.run())?;
        Ok(Self { shared, clock, drive: Drive::Own(waker, Some(thread)) })
    }

    pub(crate) fn pooled(shared: Arc<Mutex<Shared>>, clock: Clock, membership: Membership) -> Self {
        Self { shared, clock, drive: Drive::Pooled(membership) }
    }

    /// Takes the oldest notice. Call it each frame until it gives `None`.
    pub fn poll(&self) -> Option<Notice> {
        lock(&self.shared).player.next_notice()
    }

    /// Fails if the request cannot be sent. The server's own refusal comes as a notice.
    pub fn send(&self, request: Request) -> Result<(), Reason> {
        lock(&self.shared).player.send(request)?;
        self.wake().or(Err(Reason::OFFLINE))
    }

    /// The battle as it is now, which can be ahead of the notices polled so far.
    pub fn battle(&self) -> Option<Battle> {
        lock(&self.shared).player.battle().cloned()
    }

    pub(crate) fn next_update(&self) -> Option<Update> {
        lock(&self.shared).player.next_update()
    }

    pub(crate) fn unread(&self) -> usize {
        lock(&self.shared).player.unread()
    }

    pub(crate) fn has_unconfirmed_ending(&self) -> bool {
        let player = &lock(&self.shared).player;
        player.has_unconfirmed_ending() && player.unread() == 0
    }

    pub(crate) fn confirm_ending(&self) {
        lock(&self.shared).player.confirm_ending();
        self.wake().ok();
    }

    /// Dropping one that has its own thread can take a second.
    pub(crate) fn drop_without_waiting(self) {
        if matches!(self.drive, Drive::Own(..)) {
            thread::spawn(move || drop(self));
        }
    }

    fn wake(&self) -> io::Result<()> {
        match &self.drive {
            Drive::Own(waker, _) => waker.wake(),
            Drive::Pooled(membership) => membership.wake(),
        }
    }

    pub(crate) fn identity(&self) -> Identity {
        lock(&self.shared).player.identity().clone()
    }

    /// How long until a deadline from a notice or a [`Battle`].
    pub fn time_until(&self, deadline: Moment) -> Duration {
        Duration::from_millis(deadline - self.clock.now())
    }

    /// The smoothed round trip, once the current session has measured one.
    pub fn round_trip(&self) -> Option<Duration> {
        lock(&self.shared).player.round_trip_ms().map(Duration::from_millis)
    }

    /// Replaces the ticket for later logins. Do so before it expires, or he cannot come back.
    pub fn set_ticket(&self, ticket: String) {
        lock(&self.shared).player.set_ticket(ticket);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let mut shared = lock(&self.shared);
        shared.player.close();
        shared.stop_at = self.clock.now() + GOODBYE_MS;
        drop(shared);
        if let (Ok(()), Drive::Own(_, thread)) = (self.wake(), &mut self.drive) {
            thread.take().map(JoinHandle::join);
        }
    }
}

fn default_profile(data_folder: Option<PathBuf>) -> PathBuf {
    data_folder.map_or_else(PathBuf::new, |folder| folder.join("wego"))
}

pub(crate) fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Driver {
    shared: Arc<Mutex<Shared>>,
    poll: Poll,
    link: Link,
    clock: Clock,
    /// As they were given.
    servers: Vec<SocketAddr>,
    names: ServerNames,
    conditions: Conditions,
    /// Where to keep the server's key once it has proved it, and under which name or address.
    unpinned: Option<(Profile, String)>,
}

impl Driver {
    fn run(mut self) {
        let mut events = Events::with_capacity(4);
        while let Some(deadline) = self.turn() {
            let timeout = self.clock.until(deadline).into_iter().chain(self.link.timeout()).min();
            // A signal only ends the wait early.
            self.poll.poll(&mut events, timeout).ok();
        }
    }

    /// Returns the next deadline, or `None` when it is all over.
    fn turn(&mut self) -> Option<Moment> {
        let mut arrived = Vec::new();
        self.link.poll(|packet| arrived.push(packet.to_vec()));

        let (mut shared, now) = (lock(&self.shared), self.clock.now());
        let Shared { player, stop_at } = &mut *shared;
        arrived.iter().for_each(|packet| player.receive(now, packet));
        if player.is_dialling() && !self.names.is_empty() {
            player.set_servers(now, self.names.addresses(&self.servers));
        }
        let session = player.session();
        let packets = player.flush(now);
        let (redialled, key) = (player.session() != session, player.proved_key());
        let looks_up = player.is_dialling() && !self.names.is_empty();
        let (mut deadline, server) =
            (player.next_deadline().min(*stop_at), player.server().unwrap_or(self.servers[0]));
        let done =
            *stop_at <= now || player.is_closed() && arrived.is_empty() && packets.is_empty();
        drop(shared);

        if looks_up {
            self.names.look_up_again();
            deadline = deadline.min(now + LOOK_UP_POLL_MS);
        }
        // If no socket can be opened, as when the network is down, the old one is kept.
        if redialled
            && let Ok(link) = Link::connect(server, self.conditions, self.poll.registry(), SOCKET)
        {
            self.link = link;
        }
        packets.into_iter().for_each(|packet| self.link.send(packet));
        if let Some(key) = key {
            // A key that cannot be saved is still pinned for this run.
            self.unpinned.take().map(|(profile, name)| profile.pin(&name, key));
        }
        (!done).then_some(if arrived.is_empty() { deadline } else { now })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_default_folder_he_is_not_made_a_new_guest() {
        let options = Options::new("127.0.0.1:9".parse().unwrap(), "Ann");
        let homeless = Options { profile: Some(default_profile(None)), ..options };
        assert!(matches!(Client::connect(homeless), Err(ConnectError::NoProfileFolder)));
    }
}
