//! The admin HTTP API. `openapi.yaml` describes it.

mod accounts;
mod call;
mod feeds;
mod items;
mod matches;
mod peers;
mod results;
mod service;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::body::{Body, Incoming};
use hyper::header::{AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE};
use hyper::{Method, Request, StatusCode};
use metrics::counter;
use percent_encoding::percent_decode_str;
use subtle::ConstantTimeEq;
use tokio::sync::Semaphore;
use wego_content::hash::sha256;
use wego_protocol::net::Clock;

use self::call::{Answer, Call, Failure, Progress, battle_id};
pub(crate) use self::service::{ReloadOutcome, ReloadRequest};
use crate::http::{self, Reply};
use crate::hub::HubHandle;
use crate::logs::AUDIT;
use crate::outages::Outages;
use crate::settings::Settings;
use crate::store::Penalty;

const DESCRIPTION: &str = include_str!("openapi.yaml");
const MAX_BODY_BYTES: usize = 256 << 10;
/// Requests that wait for the hub or the store.
const MAX_CALLS: usize = 64;
/// A request is answered by then, before its connection is cut.
const DEADLINE: Duration = Duration::from_secs(8);

struct Api {
    token_hash: [u8; 32],
    hub: HubHandle,
    reloads: SyncSender<ReloadRequest>,
    outages: Arc<Outages>,
    clock: Clock,
    replays: PathBuf,
    calls: Arc<Semaphore>,
}

/// Returns the address that it listens on. Without a token it listens on none.
pub(crate) fn spawn(
    settings: &Settings,
    hub: HubHandle,
    reloads: SyncSender<ReloadRequest>,
    outages: Arc<Outages>,
    clock: Clock,
) -> std::io::Result<Option<SocketAddr>> {
    if settings.admin.token.is_empty() {
        return Ok(None);
    }
    let (token_hash, calls) =
        (sha256(settings.admin.token.as_bytes()), Arc::new(Semaphore::new(MAX_CALLS)));
    let api = Arc::new(Api {
        token_hash,
        hub,
        reloads,
        outages,
        clock,
        replays: settings.data_dir.join("replays"),
        calls,
    });
    let answer = move |request| {
        let api = api.clone();
        async move { api.answer(request).await.unwrap_or_else(Failure::into_reply) }
    };
    http::spawn("admin", settings.admin.listen, async {}, answer).map(Some)
}

impl Api {
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Answer {
        if !self.admits(&request) {
            counter!(crate::metrics::ADMIN_DENIED).increment(1);
            let mut reply =
                Failure(StatusCode::UNAUTHORIZED, "the bearer token is missing or wrong".into())
                    .into_reply();
            reply.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            return Ok(reply);
        }
        let (head, body) = request.into_parts();
        let too_large = || {
            Failure(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("a body is at most {MAX_BODY_BYTES} bytes, and must arrive whole"),
            )
        };
        if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
            return Err(too_large());
        }
        let body =
            Limited::new(body, MAX_BODY_BYTES).collect().await.map_err(|_| too_large())?.to_bytes();
        let permit = self
            .calls
            .clone()
            .try_acquire_owned()
            .map_err(|_| Failure::unavailable("too many requests are waiting"))?;
        // A task of its own, so that a caller who hangs up leaves no change half made.
        let progress = Progress::default();
        let (ours, is_change) = (progress.clone(), head.method != Method::GET);
        let work = tokio::spawn(async move {
            let call = Call {
                hub: self.hub.clone(),
                progress,
                store_is_failing: self.outages.is_on(self.clock.now()),
                method: head.method.clone(),
                target: head.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
                authorization: head.headers[AUTHORIZATION].to_str().unwrap_or_default().to_owned(),
                forwarded: head.headers.contains_key(peers::FORWARDED),
                body,
            };
            let answer = self.route(head.uri.path(), &call).await;
            let answer = answer.map_err(|failure| call.progress.qualify(failure));
            if is_change {
                log_change(&head.method, head.uri.path(), &call, &answer);
            }
            drop(permit);
            answer
        });
        match tokio::time::timeout(DEADLINE, work).await {
            Ok(answer) => answer.map_err(Failure::unavailable)?,
            Err(_) => Err(ours.give_up()),
        }
    }

    fn admits(&self, request: &Request<Incoming>) -> bool {
        let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        header.and_then(|header| header.split_once(' ')).is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && sha256(token.trim().as_bytes()).ct_eq(&self.token_hash).into()
        })
    }

    async fn route(&self, path: &str, call: &Call) -> Answer {
        let parts = path.split('/').skip(1).map(|part| percent_decode_str(part).decode_utf8());
        let parts: Vec<_> = parts
            .collect::<Result<_, _>>()
            .map_err(|_| Failure::invalid("the path is not UTF-8"))?;
        let parts: Vec<&str> = parts.iter().map(|part| &**part).collect();
        match parts[..] {
            // These are in the store, whichever server has him.
            ["v1", "accounts", _, "results" | "matches"] => self.act(&parts, call).await,
            ["v1", "accounts", id, ..] => peers::where_held(call, id, self.act(&parts, call)).await,
            _ => self.act(&parts, call).await,
        }
    }

    async fn act(&self, parts: &[&str], call: &Call) -> Answer {
        let penalty = |name: &str| if name == "ban" { Penalty::Ban } else { Penalty::Mute };
        match (call.method.as_str(), parts) {
            ("GET", ["openapi.yaml"]) => {
                Ok(http::reply(StatusCode::OK, "application/yaml", DESCRIPTION))
            }
            ("GET", ["v1", "status"]) => service::status(call).await,
            ("PUT", ["v1", "drain"]) => service::drain(call, true).await,
            ("DELETE", ["v1", "drain"]) => service::drain(call, false).await,
            ("POST", ["v1", "reload"]) => service::reload(call, &self.reloads).await,
            ("GET", ["v1", "rooms"]) => service::rooms(call).await,
            ("GET", ["v1", "players"]) => service::players(call).await,
            ("PUT", ["v1", "announcements", key]) => service::announce(call, key).await,
            ("PUT", ["v1", "matches", key]) => matches::create(call, key).await,
            ("GET", ["v1", "matches", key]) => {
                matches::look_up(call, matches::battle_of_key(key)?).await
            }
            ("DELETE", ["v1", "matches", key]) => {
                matches::cancel(call, matches::battle_of_key(key)?).await
            }
            ("GET", ["v1", "battles", battle]) => matches::look_up(call, battle_id(battle)?).await,
            ("DELETE", ["v1", "battles", battle]) => {
                matches::cancel(call, battle_id(battle)?).await
            }
            ("GET", ["v1", "results"]) => results::all(call).await,
            ("GET", ["v1", "results", battle]) => results::one(call, battle).await,
            ("GET", ["v1", "replays", battle]) => {
                results::replay(call, &self.replays, battle).await
            }
            ("GET", ["v1", "leaderboards", mode]) => results::leaderboard(call, mode).await,
            ("GET", ["v1", "notices"]) => feeds::notices(call).await,
            ("GET", ["v1", "reports"]) => feeds::reports(call).await,
            ("GET", ["v1", "accounts", id, "results"]) => results::of_account(call, id).await,
            ("GET", ["v1", "accounts", id, "matches"]) => matches::of_account(call, id).await,
            ("GET", ["v1", "accounts", id]) => accounts::account(call, id).await,
            ("DELETE", ["v1", "accounts", id]) => accounts::delete_account(call, id).await,
            ("POST", ["v1", "accounts", id, "kick"]) => accounts::kick(call, id).await,
            ("PUT", ["v1", "accounts", id, kind @ ("ban" | "mute")]) => {
                accounts::sanction(call, id, penalty(kind), Some(call.json()?)).await
            }
            ("DELETE", ["v1", "accounts", id, kind @ ("ban" | "mute")]) => {
                accounts::sanction(call, id, penalty(kind), None).await
            }
            ("PUT", ["v1", "accounts", id, "grants", key]) => items::grant(call, id, key).await,
            ("PUT", ["v1", "accounts", id, "items", item]) => items::bind(call, id, item).await,
            ("POST", ["v1", "accounts", id, "move"]) => peers::move_account(call, id).await,
            ("POST", ["v1", "purge"]) => accounts::purge(call).await,
            _ => Err(Failure::missing(
                "there is no such route for this method; GET /openapi.yaml lists them",
            )),
        }
    }
}

fn log_change(method: &Method, path: &str, call: &Call, answer: &Answer) {
    let status = answer.as_ref().map_or_else(|failure| failure.0, Reply::status);
    let body: String = String::from_utf8_lossy(&call.body).chars().take(1000).collect();
    tracing::info!(target: AUDIT, %method, path, body, status = status.as_u16(), "admin request");
    counter!(crate::metrics::ADMIN_CHANGES).increment(status.is_success().into());
}
