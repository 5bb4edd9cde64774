//! A player's WebSocket, with its limits on size, bytes and time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use hyper::body::Bytes;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use metrics::counter;
use tokio::sync::Notify;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_util::io::InspectReader;

use super::addresses::Address;
use super::meter::{Limit, Meter};
use super::{Closing, metrics as names};

const MAX_MESSAGE_BYTES: usize = 1 << 20;
const READ_BYTES: usize = 2 << 10;
/// A longer message goes in pieces, since the buffer for writing keeps the size of the longest.
const FRAME_BYTES: usize = 8 << 10;
/// Only bytes past this count against his address, so a neighbour cannot use up what play takes.
const OWN_BYTES: Limit = Limit { per_second: 8000.0, burst: 64_000.0 };
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
const GOODBYE: Duration = Duration::from_secs(1);

type Counter = Box<dyn FnMut(&[u8]) + Send>;

pub(super) struct Socket {
    stream: WebSocketStream<InspectReader<TokioIo<Upgraded>, Counter>>,
    floods: Arc<Notify>,
}

impl Socket {
    pub(super) async fn new(stream: TokioIo<Upgraded>, address: Arc<Address>) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BYTES)
            .write_buffer_size(FRAME_BYTES)
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        let (floods, mut own) = (Arc::new(Notify::new()), Meter::new(OWN_BYTES, Instant::now()));
        let alarm = floods.clone();
        // Bytes are counted as they are read, since a message of empty fragments need never end.
        let count: Counter = Box::new(move |bytes| {
            let (now, size) = (Instant::now(), bytes.len() as f64);
            if !own.take(now, size) && !address.meters().bytes.take(now, size) {
                alarm.notify_one();
            }
        });
        let stream = InspectReader::new(stream, count);
        let stream = WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await;
        Self { stream, floods }
    }

    /// A text, a ping or a pong. Nothing is lost if this is given up on.
    pub(super) async fn next(&mut self) -> Result<Message, Closing> {
        let got = tokio::select! {
            biased;
            () = self.floods.notified() => return Err(Closing::Flood),
            got = self.stream.next() => got,
        };
        match got {
            Some(Ok(Message::Binary(_)) | Err(Error::Utf8(_))) => Err(Closing::NotText),
            Some(Err(Error::Capacity(_))) => Err(Closing::TooLarge),
            None | Some(Ok(Message::Close(_)) | Err(_)) => Err(Closing::Left),
            Some(Ok(message)) => Ok(message),
        }
    }

    pub(super) async fn send(&mut self, texts: Vec<String>) -> Result<(), Closing> {
        counter!(names::SENT).increment(texts.iter().map(String::len).sum::<usize>() as u64);
        self.write(texts.into_iter().flat_map(frames)).await
    }

    /// Its pong has the same `payload`.
    pub(super) async fn ping(&mut self, payload: &'static [u8]) -> Result<(), Closing> {
        self.write([Message::Ping(payload.into())].into_iter()).await
    }

    async fn write(&mut self, messages: impl Iterator<Item = Message>) -> Result<(), Closing> {
        let writing = async {
            for message in messages {
                self.stream.feed(message).await?;
            }
            self.stream.flush().await
        };
        timeout(WRITE_TIMEOUT, writing).await.or(Err(Closing::Backlog))?.or(Err(Closing::Left))
    }

    pub(super) async fn close(mut self, why: Closing) {
        let (code, reason) = why.told();
        let frame = CloseFrame { code: code.into(), reason: reason.into() };
        let goodbye = async {
            self.stream.close(Some(frame)).await.ok();
            // Closing with something unread would reset the connection, and he would not learn why.
            while self.next().await.is_ok() {}
        };
        timeout(GOODBYE, goodbye).await.ok();
    }
}

fn frames(text: String) -> impl Iterator<Item = Message> {
    let bytes = Bytes::from(text);
    (0..bytes.len()).step_by(FRAME_BYTES).map(move |start| {
        let end = bytes.len().min(start + FRAME_BYTES);
        let kind = OpCode::Data(if start == 0 { Data::Text } else { Data::Continue });
        Message::Frame(Frame::message(bytes.slice(start..end), kind, end == bytes.len()))
    })
}
