//! The port for `/metrics`, `/healthz` and `/readyz`.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use metrics_exporter_prometheus::PrometheusHandle;
use tokio::net::TcpListener;

use super::addresses::Places;
use super::{Gateway, site};
use crate::page::{Answer, answer, refuse};

const MAX_CONNECTIONS: u32 = 256;
/// For one request and its reply.
const TIMEOUT: Duration = Duration::from_secs(5);

pub(super) async fn serve(
    listener: TcpListener,
    gateway: Arc<Gateway>,
    recorder: PrometheusHandle,
) {
    let connections = Places::default();
    loop {
        let (stream, _) = site::accept(&listener).await;
        let Some(place) = connections.take(MAX_CONNECTIONS) else { continue };
        let (gateway, recorder) = (gateway.clone(), recorder.clone());
        tokio::spawn(async move {
            let service = service_fn(|request| {
                std::future::ready(Ok::<_, Infallible>(probe(
                    request.uri().path(),
                    &gateway,
                    &recorder,
                )))
            });
            let mut http = http1::Builder::new();
            http.keep_alive(false).max_buf_size(site::MAX_HEAD_BYTES);
            tokio::time::timeout(TIMEOUT, http.serve_connection(TokioIo::new(stream), service))
                .await
                .ok();
            drop(place);
        });
    }
}

fn probe(path: &str, gateway: &Gateway, recorder: &PrometheusHandle) -> Answer {
    match path {
        "/metrics" => answer(StatusCode::OK, "text/plain; version=0.0.4", recorder.render()),
        "/healthz" | "/readyz" if !gateway.host.is_running() => {
            refuse(StatusCode::SERVICE_UNAVAILABLE, "the thread for the servers has ended\n")
        }
        "/readyz" if *gateway.draining.borrow() => {
            refuse(StatusCode::SERVICE_UNAVAILABLE, "draining\n")
        }
        "/healthz" | "/readyz" => answer(StatusCode::OK, "text/plain", "ok\n"),
        _ => refuse(StatusCode::NOT_FOUND, "there is no such route\n"),
    }
}
