//! The port that players come to: the page's files, the schema, and the way into the WebSocket.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, LazyLock, Once};
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{CACHE_CONTROL, ETAG, HeaderValue, IF_NONE_MATCH};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use metrics::counter;
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::addresses::{Address, Places};
use super::{Gateway, Refusal, metrics as names, player, visitor};
use crate::page::{self, Answer, refuse};

pub(super) const MAX_HEAD_BYTES: usize = 16 << 10;
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection that has not become a WebSocket by then is closed.
const LONGEST_VISIT: Duration = Duration::from_secs(60);
/// Beside the WebSockets.
const MAX_CONNECTIONS: u32 = 4096;
/// A browser loads the page over up to six.
const CONNECTIONS_PER_PLAYER: u32 = 6;

static SCHEMA: LazyLock<String> = LazyLock::new(wego_client::json::schema);
/// It is weak, since a proxy may compress the files.
static TAG: LazyLock<HeaderValue> =
    LazyLock::new(|| format!("W/\"{}\"", page::version()).parse().expect("it is plain text"));

pub(super) async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            // Out of file descriptors, most likely: give some time to close.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

pub(super) async fn serve(listener: TcpListener, gateway: Arc<Gateway>) {
    let (connections, flags) = (Places::default(), &gateway.flags);
    loop {
        let (stream, peer) = accept(&listener).await;
        let peer = peer.ip().to_canonical();
        let most = match visitor::is_listed(peer, &flags.proxy) {
            true => MAX_CONNECTIONS,
            // So that a few addresses cannot take the rest.
            false if connections.taken() > MAX_CONNECTIONS / 2 => CONNECTIONS_PER_PLAYER,
            false => flags.max_per_address * CONNECTIONS_PER_PLAYER,
        };
        let own = gateway.addresses.of(peer).connections.take(most).ok_or(Refusal::AddressFull);
        match own.and_then(|own| Ok((own, connections.take(MAX_CONNECTIONS).ok_or(Refusal::Full)?)))
        {
            Ok(places) => {
                let visit =
                    tokio::time::timeout(LONGEST_VISIT, visit(stream, peer, gateway.clone()));
                tokio::spawn(async move { drop((visit.await, places)) });
            }
            Err(why) => count(why),
        }
    }
}

async fn visit(stream: TcpStream, peer: IpAddr, gateway: Arc<Gateway>) {
    stream.set_nodelay(true).ok();
    let service = service_fn(|request| {
        let answer = answer(request, peer, &gateway).unwrap_or_else(turn_away);
        std::future::ready(Ok::<_, Infallible>(answer))
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
    http.serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok();
}

fn count(why: Refusal) {
    counter!(names::REFUSED, "reason" => why.label()).increment(1);
}

fn turn_away(why: Refusal) -> Answer {
    count(why);
    let (status, text) = why.told();
    refuse(status, text)
}

fn answer(
    request: Request<Incoming>,
    peer: IpAddr,
    gateway: &Arc<Gateway>,
) -> Result<Answer, Refusal> {
    let (headers, proxies) = (request.headers(), &gateway.flags.proxy);
    if headers.contains_key(visitor::FORWARDED_FOR) && !visitor::is_listed(peer, proxies) {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| {
            tracing::warn!(%peer, "X-Forwarded-For is ignored; if this is your proxy, list it with --proxy")
        });
    }
    let from = visitor::real_address(peer, headers, proxies).ok_or(Refusal::BadForward)?;
    let address = gateway.addresses.of(from);
    if !address.meters().requests.take(Instant::now(), 1.0) {
        return Err(Refusal::TooFast);
    }
    Ok(match request.uri().path() {
        _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
            refuse(StatusCode::METHOD_NOT_ALLOWED, "only GET is served")
        }
        "/v1/play" => let_in(request, address, gateway)?,
        "/v1/schema.json" => {
            page::answer(StatusCode::OK, "application/schema+json", SCHEMA.as_str())
        }
        path => {
            let is_index = matches!(path, "/" | "/index.html");
            let mut file = if is_index { page::hosted_index() } else { page::file(path) };
            file.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
            file.headers_mut().insert(ETAG, TAG.clone());
            if file.status() == StatusCode::OK && headers.get(IF_NONE_MATCH) == Some(&*TAG) {
                (*file.status_mut(), *file.body_mut()) =
                    (StatusCode::NOT_MODIFIED, Full::default());
            }
            file
        }
    })
}

fn let_in(
    request: Request<Incoming>,
    address: Arc<Address>,
    gateway: &Arc<Gateway>,
) -> Result<Answer, Refusal> {
    let Ok(answer) = create_response_with_body(&request, Full::default) else {
        return Ok(refuse(StatusCode::UPGRADE_REQUIRED, "this is a WebSocket"));
    };
    let flags = &gateway.flags;
    if !visitor::has_allowed_origin(request.headers(), &flags.origin) {
        return Err(Refusal::Origin);
    } else if *gateway.draining.borrow() {
        return Err(Refusal::Draining);
    }
    let places = (
        address.players.take(flags.max_per_address).ok_or(Refusal::AddressFull)?,
        gateway.players.take(flags.max_players).ok_or(Refusal::Full)?,
    );
    if !address.meters().logins.take(Instant::now(), 1.0) {
        return Err(Refusal::TooFast);
    }
    let (site, gateway) = (visitor::site(request.headers()), gateway.clone());
    tokio::spawn(async move {
        if let Ok(upgraded) = hyper::upgrade::on(request).await {
            player::serve(TokioIo::new(upgraded), &site, address, &gateway).await;
        }
        drop(places);
    });
    Ok(answer)
}
