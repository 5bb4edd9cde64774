//! Serves one player's page on loopback, and lets nothing but that page give commands.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{self, HeaderName};
use hyper::server::conn::http1;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use wego_client::protocol::net::Entropy;

use crate::backend::{Backend, Shared};
use crate::page::{Answer, answer, file, refuse};

const MAX_BODY_BYTES: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 64;
/// For a request's head, and again for its body.
const TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct PageServer {
    listener: TcpListener,
    host: String,
    token: String,
}

impl PageServer {
    /// The token is never kept: an open tab sends it to whoever has the port after this run.
    pub(crate) fn new(listener: std::net::TcpListener) -> std::io::Result<Self> {
        listener.set_nonblocking(true)?;
        let host = listener.local_addr()?.to_string();
        let token = hex::encode(Entropy::system().bytes::<24>());
        Ok(Self { listener: TcpListener::from_std(listener)?, host, token })
    }

    /// The token is in the fragment, which a browser sends nowhere.
    pub(crate) fn url(&self) -> String {
        format!("http://{}/#{}", self.host, self.token)
    }

    pub(crate) async fn serve(self, backend: Backend) {
        let (server, backend, permits) =
            (Arc::new(self), Shared::start(backend), Arc::new(Semaphore::new(MAX_CONNECTIONS)));
        while let Ok(permit) = permits.clone().acquire_owned().await {
            let Ok((stream, _)) = server.listener.accept().await else { continue };
            let (server, backend) = (server.clone(), backend.clone());
            tokio::spawn(async move {
                let service = hyper::service::service_fn(|request| async {
                    Ok::<_, Infallible>(server.answer(request, &backend).await)
                });
                let mut http = http1::Builder::new();
                http.timer(TokioTimer::new()).header_read_timeout(TIMEOUT);
                http.serve_connection(TokioIo::new(stream), service).await.ok();
                drop(permit);
            });
        }
    }

    async fn answer(&self, request: Request<Incoming>, backend: &Shared) -> Answer {
        let has_header = |name: HeaderName, expected: String| {
            request
                .headers()
                .get(name)
                .is_some_and(|value| value.as_bytes().ct_eq(expected.as_bytes()).into())
        };
        let path = request.uri().path().to_owned();
        // Against DNS rebinding: another site's name can resolve to loopback, but it is then the host.
        if !has_header(header::HOST, self.host.clone()) {
            return refuse(StatusCode::FORBIDDEN, "open the address that wego-play printed");
        } else if request.method() == Method::GET {
            return file(&path);
        } else if !has_header(header::ORIGIN, format!("http://{}", self.host))
            || !has_header(header::AUTHORIZATION, format!("Bearer {}", self.token))
        {
            return refuse(StatusCode::FORBIDDEN, "only wego-play's own page may do this");
        }
        let Ok(Ok(body)) = tokio::time::timeout(
            TIMEOUT,
            Limited::new(request.into_body(), MAX_BODY_BYTES).collect(),
        )
        .await
        else {
            return refuse(StatusCode::PAYLOAD_TOO_LARGE, "the body is too large or too slow");
        };
        let text = String::from_utf8_lossy(&body.to_bytes()).into_owned();
        let json = match path.as_str() {
            "/command" => backend.command(&text),
            "/events" => backend.events(text.parse().ok()).await,
            _ => return refuse(StatusCode::NOT_FOUND, "there is no such route"),
        };
        answer(StatusCode::OK, "application/json", json)
    }
}
