//! Encrypted, ordered sessions in laminar's unreliable packets. `docs/protocol.md` gives the bytes.
//!
//! [`Listener`] and [`Dialer`] do no I/O: datagrams and the time go in, and datagrams and the next
//! deadline come out. [`Link`] is a client's socket, and [`Envelope`] a server's laminar layer.

mod admission;
mod allowance;
mod cookie;
mod dialer;
mod entropy;
mod envelope;
mod frame;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod inbox;
mod keys;
mod link;
mod listener;
mod outbox;
mod packet;
mod session;
#[cfg(test)]
mod tests;
mod time;

pub use admission::Limits;
pub use allowance::{Allowance, Rate};
pub use dialer::{Dialer, DialerEvent};
pub use entropy::Entropy;
pub use envelope::Envelope;
pub use keys::{PublicKey, ServerKey};
pub use link::{Conditions, Link};
pub use listener::{Listener, ListenerEvent, Path, PeerId, Traffic};
pub use packet::{MAX_DATAGRAM, SessionId, Versions};
pub use time::{Clock, Moment, Timers};
