//! Servers' names, which are looked up again since a server can come back at another address.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

/// From the end of one look-up of a name to the start of the next.
const PAUSE: Duration = Duration::from_secs(1);
/// Of one name.
const MAX_ADDRESSES: usize = 8;

/// The names that servers were given by, and where they lead now. Clones share their look-ups, so
/// one value serves any number of players.
///
/// A name goes by the address at which it was first found:
///
/// ```
/// let mut names = wego_client::ServerNames::default();
/// let server = names.add("localhost:7777")?;
/// // While a player is dialling:
/// names.look_up_again();
/// assert!(names.addresses(&[server]).iter().all(|address| address.ip().is_loopback()));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct ServerNames(Vec<Arc<Name>>);

struct Name {
    /// `HOST:PORT`.
    text: String,
    first: SocketAddr,
    found: Mutex<Found>,
}

struct Found {
    /// Never empty.
    addresses: Vec<SocketAddr>,
    /// When the last look-up ended. `None` while one is under way.
    since: Option<Instant>,
}

impl ServerNames {
    /// Takes `HOST:PORT`, and returns its first address. It waits for the look-up, unless the host
    /// is an address already.
    pub fn add(&mut self, server: &str) -> io::Result<SocketAddr> {
        let server = server.trim();
        server.parse().or_else(|_| Ok(self.insert(server, look_up(server)?)))
    }

    fn insert(&mut self, text: &str, addresses: Vec<SocketAddr>) -> SocketAddr {
        let (first, found) = (addresses[0], Found { addresses, since: Some(Instant::now()) });
        self.0.push(Arc::new(Name { text: text.to_owned(), first, found: Mutex::new(found) }));
        first
    }

    /// Has each name looked up on another thread, at most once a second and never twice at a time.
    /// It does not wait. A name whose look-up fails keeps its addresses.
    pub fn look_up_again(&self) {
        for name in &self.0 {
            if name.found().since.take_if(|since| since.elapsed() >= PAUSE).is_none() {
                continue;
            }
            let (sought, thread) = (name.clone(), thread::Builder::new().name("wego-names".into()));
            if let Err(error) = thread.spawn(move || sought.note(look_up(&sought.text))) {
                name.note(Err(error));
            }
        }
    }

    /// `servers`, with each that stands for a name replaced by all the addresses that it has now.
    pub fn addresses(&self, servers: &[SocketAddr]) -> Vec<SocketAddr> {
        let of_one = |server: &SocketAddr| {
            let names = self.0.iter().filter(|name| name.first == *server);
            let found: Vec<_> = names.flat_map(|name| name.found().addresses.clone()).collect();
            if found.is_empty() { vec![*server] } else { found }
        };
        servers.iter().flat_map(of_one).collect()
    }

    /// Whether every server was given as an address.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The `HOST:PORT` that an address stands for.
    pub(crate) fn name_of(&self, server: SocketAddr) -> Option<&str> {
        self.0.iter().find(|name| name.first == server).map(|name| name.text.as_str())
    }
}

/// In the system's order, which puts first those that it can reach.
fn look_up(server: &str) -> io::Result<Vec<SocketAddr>> {
    let addresses: Vec<_> = server.to_socket_addrs()?.take(MAX_ADDRESSES).collect();
    if addresses.is_empty() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "the name has no address"));
    }
    Ok(addresses)
}

impl Name {
    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, answer: io::Result<Vec<SocketAddr>>) {
        let mut found = self.found();
        found.since = Some(Instant::now());
        // Name servers shuffle their answers, and a player who goes through them must miss none.
        let is_known = |new: &[SocketAddr]| {
            new.len() == found.addresses.len() && new.iter().all(|it| found.addresses.contains(it))
        };
        if let Some(new) = answer.ok().filter(|new| !is_known(new)) {
            found.addresses = new;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_tries_a_names_other_addresses_when_the_first_is_silent() {
        let [silent, last] = [(); 2].map(|()| std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
        let closed = SocketAddr::new("::1".parse().unwrap(), silent.local_addr().unwrap().port());
        let mut names = ServerNames::default();
        let all = vec![closed, silent.local_addr().unwrap(), last.local_addr().unwrap()];
        let first = names.insert("no port, so that no look-up replaces them", all);
        let options = crate::Options { names, profile: None, ..crate::Options::new(first, "Ann") };
        let _client = crate::Client::connect(options).unwrap();
        last.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        assert!(last.recv(&mut [0; 2048]).unwrap() > 0);
    }

    #[test]
    fn a_name_keeps_its_addresses_until_others_are_found() {
        let [a, b, c, plain] = ["127.0.0.2:1", "[::1]:1", "127.0.0.3:1", "127.0.0.4:1"]
            .map(|text| text.parse::<SocketAddr>().unwrap());
        let mut names = ServerNames::default();
        assert_eq!(names.add(" 127.0.0.4:1").unwrap(), plain);
        assert!(names.is_empty() && names.add("no-port").is_err());
        let given = [plain, names.insert("game:1", vec![a, b])];
        let after = |answer| {
            names.0[0].note(answer);
            names.clone().addresses(&given)
        };
        assert_eq!(after(Err(io::ErrorKind::NotFound.into())), [plain, a, b]);
        assert_eq!(after(Ok(vec![b, a])), [plain, a, b]);
        assert_eq!(after(Ok(vec![c])), [plain, c]);
        assert_eq!([a, plain].map(|server| names.name_of(server)), [Some("game:1"), None]);
    }
}
