//! One player: his commands go to his game, and its replies and events come back.

use std::convert::Infallible;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use metrics::{counter, gauge, histogram};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};
use wego_client::json::{Failure, Game};
use wego_client::protocol::net::Entropy;
use wego_client::protocol::{Farewell, Reason};

use super::addresses::{Address, Place};
use super::meter::{Limit, Meter};
use super::socket::Socket;
use super::{Closing, Gateway, metrics as names, worker};

/// `open` is read on the thread that serves everyone.
const MAX_OPEN_BYTES: usize = 16 << 10;
const COMMANDS: Limit = Limit { per_second: 50.0, burst: 300.0 };
/// Messages over that limit, before he is cut off.
const EXCESS: Limit = Limit { per_second: 10.0, burst: 300.0 };
/// In seconds that his commands and events take.
const WORK: Limit = Limit { per_second: 0.05, burst: 1.0 };
/// A longer command runs on a worker.
const SHORT_COMMAND_BYTES: usize = 1 << 10;
/// A job that takes longer in place has held the others up.
const STALL_SECONDS: f64 = 0.004;
const MAX_BACKLOG: usize = 512;
const EVENTS_AT_ONCE: usize = 16;
/// Open replays, each of which can take some megabytes.
const VIEWERS: u32 = 256;
const VIEWERS_PER_ADDRESS: u32 = 16;
const OPEN_TIMEOUT: Duration = Duration::from_secs(10);
const PING_EVERY: Duration = Duration::from_secs(15);
const LONGEST_SILENCE: Duration = Duration::from_secs(40);
/// The ping that follows a battle's ending. Its pong shows that he has had that.
const RECEIPT: &[u8] = b"ended";

struct Player<'a> {
    gateway: &'a Gateway,
    socket: Socket,
    address: Arc<Address>,
    /// It is away while a worker has it.
    game: Option<Box<Game>>,
    has_events: Arc<Notify>,
    heard: Instant,
    commands: Meter,
    excess: Meter,
    work: Meter,
    /// Held while he has a replay open.
    viewing: Option<(Place, Place)>,
    is_offline: bool,
}

pub(super) async fn serve(
    stream: TokioIo<Upgraded>,
    site: &str,
    address: Arc<Address>,
    gateway: &Gateway,
) {
    // The gateway ends once every one of these has been dropped.
    let (mut draining, now) = (gateway.draining.subscribe(), Instant::now());
    let [commands, excess, work] = [COMMANDS, EXCESS, WORK].map(|limit| Meter::new(limit, now));
    let mut player = Player {
        gateway,
        socket: Socket::new(stream, address.clone()).await,
        address,
        game: None,
        has_events: Arc::default(),
        heard: now,
        commands,
        excess,
        work,
        viewing: None,
        is_offline: false,
    };
    gauge!(names::PLAYERS).increment(1);
    let Err(why) = player.play(site, &mut draining).await;
    counter!(names::CLOSED, "reason" => why.label()).increment(1);
    gauge!(names::PLAYERS).decrement(1);
    player.note_session(None);
    // His game says goodbye to its server, which keeps his seat for a while.
    drop(player.game);
    player.socket.close(why).await;
}

/// Each player goes at a moment of his own in the second half, so that they do not all come back
/// together.
async fn turn_to_go(draining: &mut watch::Receiver<bool>, drain: Duration) {
    draining.wait_for(|is_draining| *is_draining).await.ok();
    sleep(drain / 2 + drain / 2 * Entropy::system().below(1000) as u32 / 1000).await;
}

impl Player<'_> {
    async fn play(
        &mut self,
        site: &str,
        draining: &mut watch::Receiver<bool>,
    ) -> Result<Infallible, Closing> {
        timeout(OPEN_TIMEOUT, self.open(site)).await.or(Err(Closing::NotOpened))??;
        let mut must_go = std::pin::pin!(turn_to_go(draining, self.gateway.flags.drain));
        let mut pings = tokio::time::interval_at((Instant::now() + PING_EVERY).into(), PING_EVERY);
        loop {
            tokio::select! {
                message = self.socket.next() => {
                    if let Some(text) = self.hear(message?)? {
                        self.obey(text).await?;
                    }
                }
                () = self.has_events.notified() => self.tell_events().await?,
                _ = pings.tick() => match self.heard.elapsed() > LONGEST_SILENCE {
                    true => return Err(Closing::Silent),
                    false => self.socket.ping(b"").await?,
                },
                () = &mut must_go => return Err(Closing::Draining),
            }
        }
    }

    async fn open(&mut self, site: &str) -> Result<(), Closing> {
        let mut first = None;
        while first.is_none() {
            let message = self.socket.next().await?;
            first = self.hear(message)?;
        }
        let text = first.filter(|text| text.len() <= MAX_OPEN_BYTES).ok_or(Closing::NotOpened)?;
        let has_events = self.has_events.clone();
        let (reply, game) = self.gateway.host.open(&text, site, move || has_events.notify_one());
        self.socket.send(vec![reply]).await?;
        self.game = Some(Box::new(game.ok_or(Closing::NotOpened)?));
        Ok(())
    }

    /// Returns it if it is a command.
    fn hear(&mut self, message: Message) -> Result<Option<Utf8Bytes>, Closing> {
        self.heard = Instant::now();
        match (message, &self.game) {
            (Message::Text(text), _) => return Ok(Some(text)),
            (Message::Pong(payload), Some(game)) if payload == RECEIPT => game.confirm_ending(),
            _ => {}
        }
        self.excess.take(self.heard, 1.0).then_some(None).ok_or(Closing::Flood)
    }

    async fn obey(&mut self, command: Utf8Bytes) -> Result<(), Closing> {
        let (address, read) = (self.address.clone(), self.heard);
        let (turn, now) = (address.turn.lock().await, Instant::now());
        let has_room = self.work.has_room(now) && address.meters().work.has_room(now);
        if !(has_room && self.commands.take(now, 1.0)) {
            drop(turn);
            counter!(names::TOO_FAST).increment(1);
            self.excess.take(now, 1.0).then_some(()).ok_or(Closing::Flood)?;
            return self
                .socket
                .send(vec![Failure::from(Reason::TOO_FAST).reply_to(&command)])
                .await;
        }
        let may_open_replay = command.contains("open_replay");
        let places =
            || address.viewers.take(VIEWERS_PER_ADDRESS).zip(self.gateway.viewers.take(VIEWERS));
        let viewing = self.viewing.take().or_else(|| may_open_replay.then(places)?);
        let is_plain = viewing.is_none() && command.len() <= SHORT_COMMAND_BYTES;
        let job = move |game: &mut Game| {
            let logins = game.logins();
            game.allow_replays(viewing.is_some());
            (game.command(&command), game.logins() > logins, viewing.filter(|_| game.has_replay()))
        };
        let ((reply, has_reconnected, viewing), seconds) = self.with_game(is_plain, job).await?;
        self.viewing = viewing;
        let now = Instant::now();
        address.meters().work.charge(now, seconds);
        drop(turn);
        if has_reconnected && !address.meters().logins.take(now, 1.0) {
            return Err(Closing::Flood);
        }
        histogram!(names::COMMAND).record(now - read);
        self.socket.send(vec![reply]).await?;
        // His next command may have been read already, and others are to get their turn first.
        tokio::task::yield_now().await;
        Ok(())
    }

    async fn tell_events(&mut self) -> Result<(), Closing> {
        let job = |game: &mut Game| {
            let events: Vec<_> = std::iter::from_fn(|| game.poll()).take(EVENTS_AT_ONCE).collect();
            (events, game.backlog(), game.lost_by(), game.has_unconfirmed_ending())
        };
        let ((events, backlog, lost_by, wants_receipt), _) = self.with_game(true, job).await?;
        self.note_session(lost_by);
        self.viewing.take_if(|_| !self.game.as_ref().is_some_and(|game| game.has_replay()));
        if backlog > MAX_BACKLOG {
            return Err(Closing::Backlog);
        } else if events.len() == EVENTS_AT_ONCE {
            self.has_events.notify_one();
        }
        self.socket.send(events).await?;
        if wants_receipt { self.socket.ping(RECEIPT).await } else { Ok(()) }
    }

    /// He is charged the seconds that the job took, and they are returned too.
    async fn with_game<T: Send + 'static>(
        &mut self,
        is_plain: bool,
        job: impl FnOnce(&mut Game) -> T + Send + 'static,
    ) -> Result<(T, f64), Closing> {
        let mut game = self.game.take().ok_or(Closing::Panic)?;
        let is_small =
            is_plain && game.is_small() && self.address.meters().stalls.is_clear(Instant::now());
        let ((result, game), seconds) =
            worker::run(is_small, move || (job(&mut game), game)).await?;
        self.game = Some(game);
        self.work.charge(Instant::now(), seconds);
        if is_small && seconds > STALL_SECONDS {
            self.address.meters().stalls.charge(Instant::now(), 1.0);
        }
        Ok((result, seconds))
    }

    fn note_session(&mut self, lost_by: Option<Farewell>) {
        static FULL: Once = Once::new();
        static KEY: Once = Once::new();
        match lost_by {
            Some(Farewell::ADDRESS_FULL) => FULL.call_once(|| {
                tracing::error!(
                    "a server counts all players as one address; put this gateway in its net.exempt"
                )
            }),
            Some(Farewell::WRONG_KEY) => {
                KEY.call_once(|| tracing::error!("a server has another key than was expected"))
            }
            _ => {}
        }
        let is_offline = lost_by.is_some_and(Farewell::is_passing);
        let was_offline = std::mem::replace(&mut self.is_offline, is_offline);
        if is_offline != was_offline {
            gauge!(names::OFFLINE).increment(if is_offline { 1 } else { -1 });
        }
    }
}
