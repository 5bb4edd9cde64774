//! One WebSocket to a gateway, with the state that its changes have built.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use wego_client::protocol::{Ending, Team};

/// How long a reply may take.
const PATIENCE: Duration = Duration::from_secs(25);

pub(super) struct Tab {
    socket: WebSocketStream<TcpStream>,
    pub(super) state: Value,
    /// Those that came while a reply was waited for.
    events: VecDeque<Told>,
}

pub(super) enum Trouble {
    /// Connecting again may help.
    Lost(String),
    Fault(String),
}

/// What bots read of a reply or an event. Films are skipped, since reading them takes long.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Told {
    pub(super) event: Option<String>,
    pub(super) error: Option<String>,
    pub(super) reason: String,
    pub(super) text: Option<String>,
    pub(super) retrying: bool,
    pub(super) round: u32,
    pub(super) seed_matches: bool,
    winner: Option<String>,
    /// An id in an event, and the whole battle in a state.
    pub(super) battle: Value,
    changes: Vec<Change>,
}

#[derive(Deserialize)]
struct Change {
    path: String,
    value: Value,
}

impl Told {
    pub(super) fn outcome(&self) -> wego_client::protocol::Outcome {
        let ending = Ending::ALL.iter().find(|ending| ending.label() == self.reason);
        let winner = self.winner.as_ref().and_then(|team| team.parse().ok()).map(Team);
        wego_client::protocol::Outcome { ending: ending.copied().unwrap_or(Ending(0)), winner }
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        match error {
            // A gateway that restarts says 503, and so does a full one. A proxy says 502 meanwhile.
            Error::Http(answer) if answer.status().is_client_error() => {
                let why = String::from_utf8_lossy(answer.body().as_deref().unwrap_or_default());
                Self::Fault(format!("turned away with {}: {why}", answer.status()))
            }
            other => Self::Lost(other.to_string()),
        }
    }
}

impl Tab {
    pub(super) async fn connect(address: SocketAddr, url: &str) -> Result<Self, Trouble> {
        let connecting = async {
            let stream = TcpStream::connect(address).await?;
            stream.set_nodelay(true)?;
            let config = WebSocketConfig::default().read_buffer_size(16 << 10);
            tokio_tungstenite::client_async_with_config(url, stream, Some(config)).await
        };
        let silent = |_| Trouble::Lost("the gateway does not answer".into());
        let (socket, _) = timeout(PATIENCE, connecting).await.map_err(silent)??;
        Ok(Self { socket, state: Value::Null, events: VecDeque::new() })
    }

    /// Returns the reply, whether or not it is a refusal.
    pub(super) async fn ask(&mut self, command: Value) -> Result<Told, Trouble> {
        self.socket.send(Message::text(command.to_string())).await?;
        loop {
            let silent = |_| Trouble::Lost(format!("no reply to {}", command["command"]));
            match timeout(PATIENCE, self.read()).await.map_err(silent)?? {
                event @ Told { event: Some(_), .. } => self.events.push_back(event),
                reply => return Ok(reply),
            }
        }
    }

    /// Whether a round or the battle has ended, which the bot has yet to hear.
    pub(super) fn is_overtaken(&self) -> bool {
        self.events
            .iter()
            .any(|told| matches!(told.event.as_deref(), Some("round_played" | "ended")))
    }

    pub(super) async fn next_event(&mut self) -> Result<Told, Trouble> {
        match self.events.pop_front() {
            Some(event) => Ok(event),
            None => self.read().await,
        }
    }

    pub(super) async fn close(mut self) {
        timeout(PATIENCE, self.socket.close(None)).await.ok();
    }

    async fn read(&mut self) -> Result<Told, Trouble> {
        let text = loop {
            match self.socket.next().await.transpose()? {
                Some(Message::Text(text)) => break text,
                Some(Message::Close(Some(frame))) => return Err(Trouble::Lost(frame.to_string())),
                None => return Err(Trouble::Lost("the gateway has closed the connection".into())),
                Some(_) => {}
            }
        };
        let unreadable = |why| Trouble::Fault(format!("a message cannot be read: {why}"));
        let mut told: Told = serde_json::from_str(&text).map_err(unreadable)?;
        for Change { path, value } in told.changes.drain(..) {
            let nowhere = || Trouble::Fault(format!("a change is for {path}, which is not there"));
            *self.state.pointer_mut(&path).ok_or_else(nowhere)? = value;
        }
        Ok(told)
    }
}
