//! `/metrics`, `/healthz` and `/readyz`, on a thread of their own.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use metrics_exporter_prometheus::PrometheusHandle;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// Past this many connections the oldest is cut, so that idle ones cannot keep a scrape out.
const MAX_CONNECTIONS: usize = 256;
const MAX_REQUEST_BYTES: usize = 16 << 10;
/// For one request and its reply.
const TIMEOUT: Duration = Duration::from_secs(10);
/// Histograms keep every sample until this is done.
const UPKEEP: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct Health {
    pub(super) stopping: Arc<AtomicBool>,
    pub(super) outages: Arc<super::Outages>,
}

/// Returns the address that it listens on.
pub(super) fn spawn(
    address: SocketAddr,
    metrics: PrometheusHandle,
    health: Health,
) -> io::Result<SocketAddr> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(TcpListener::bind(address))?;
    let address = listener.local_addr()?;
    let upkept = metrics.clone();
    runtime.spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP).await;
            upkept.run_upkeep();
        }
    });
    std::thread::Builder::new()
        .name("http".into())
        .spawn(move || runtime.block_on(accept(listener, metrics, health)))?;
    Ok(address)
}

async fn accept(listener: TcpListener, metrics: PrometheusHandle, health: Health) {
    let mut connections: Vec<JoinHandle<_>> = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely: give some time to close.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        connections.retain(|task| !task.is_finished());
        if connections.len() == MAX_CONNECTIONS {
            connections.remove(0).abort();
        }
        let (metrics, health) = (metrics.clone(), health.clone());
        let service = service_fn(move |request| {
            std::future::ready(Ok::<_, Infallible>(answer(&request, &metrics, &health)))
        });
        let connection = http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(MAX_REQUEST_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        connections.push(tokio::spawn(tokio::time::timeout(TIMEOUT, connection)));
    }
}

fn answer(
    request: &Request<Incoming>,
    metrics: &PrometheusHandle,
    health: &Health,
) -> Response<Full<Bytes>> {
    let (status, body) = match request.uri().path() {
        _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
            (StatusCode::METHOD_NOT_ALLOWED, "only GET is served\n".into())
        }
        "/metrics" => (StatusCode::OK, metrics.render()),
        "/readyz" if health.stopping.load(Ordering::Relaxed) => {
            (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n".into())
        }
        "/readyz" if health.outages.is_on() => {
            (StatusCode::SERVICE_UNAVAILABLE, "the store is failing\n".into())
        }
        "/healthz" | "/readyz" => (StatusCode::OK, "ok\n".into()),
        _ => (StatusCode::NOT_FOUND, "the routes are /metrics, /healthz and /readyz\n".into()),
    };
    let mut response = Response::new(Full::from(body));
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; version=0.0.4; charset=utf-8"));
    response
}
