//! The admin API across servers: each asks the others' own API for what is theirs.

use std::sync::Arc;
use std::time::Duration;

use hyper::{Method, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::call::{Answer, Call, Failure, account_id, ok};
use crate::http::{self, fetch};
use crate::hub::HubHandle;
use crate::store::Member;

/// Marks a request that one server makes of another, and that is not to be passed on again.
pub(super) const FORWARDED: &str = "wego-forwarded";
const TIMEOUT: Duration = Duration::from_secs(4);
/// How often an account that is on its way between servers is asked for, and how far apart.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(50);

/// While it lasts, no other server can have the account.
pub(super) struct Hold(HubHandle, Arc<str>);

impl Drop for Hold {
    fn drop(&mut self) {
        let account = self.1.clone();
        self.0.submit(move |hub, _| hub.let_go(&account));
    }
}

fn moving() -> Failure {
    Failure::unavailable("the account is moving between servers")
}

/// Claims the account for this server, or else finds the server that has it.
async fn try_hold(
    call: &Call,
    account: &Arc<str>,
) -> Result<Result<Hold, Option<Member>>, Failure> {
    let ((done, result), id) = (oneshot::channel(), account.clone());
    call.hub.submit(move |hub, now| hub.hold(now, id, |held| drop(done.send(held))));
    let held = result.await.map_err(|_| Failure::unavailable("the server is stopping"))?;
    let hold = Hold(call.hub.clone(), account.clone());
    Ok(held.map(|()| hold))
}

async fn ask(
    call: &Call,
    peer: &Member,
    method: &str,
    target: &str,
    body: Vec<u8>,
) -> Result<(StatusCode, Vec<u8>), Failure> {
    let admin = peer.admin.ok_or_else(|| {
        Failure::unavailable(format_args!("the server at {} has no admin API", peer.address))
    })?;
    let (method, url, authorization) =
        (method.to_owned(), format!("http://{admin}{target}"), call.authorization.clone());
    let asked = tokio::task::spawn_blocking(move || {
        fetch(&method, &url, &[("authorization", &authorization), (FORWARDED, "1")], &body, TIMEOUT)
    });
    asked
        .await
        .map_err(Failure::unavailable)?
        .map_err(|error| Failure::unavailable(format_args!("{error:#}")))
}

async fn pass_on(call: &Call, peer: &Member) -> Result<(StatusCode, Vec<u8>), Failure> {
    if call.method != Method::GET {
        call.progress.begin_change()?;
    }
    ask(call, peer, call.method.as_str(), &call.target, call.body.to_vec()).await
}

/// Answers with what another server says to this same request.
pub(super) async fn relay(call: &Call, peer: &Member) -> Answer {
    let (status, body) = pass_on(call, peer).await?;
    Ok(http::reply(status, "application/json", body))
}

/// Does `work` if this server has the account or can take it, and else has its server do it.
pub(super) async fn where_held(
    call: &Call,
    id: &str,
    work: impl Future<Output = Answer>,
) -> Answer {
    let account = account_id(id)?;
    for _ in 0..TRIES {
        match try_hold(call, &account).await? {
            Ok(_hold) => return work.await,
            Err(_) if call.forwarded => break,
            Err(Some(peer)) => match pass_on(call, &peer).await? {
                (StatusCode::SERVICE_UNAVAILABLE, _) => {}
                (status, body) => return Ok(http::reply(status, "application/json", body)),
            },
            Err(None) => {}
        }
        tokio::time::sleep(PAUSE).await;
    }
    Err(moving())
}

/// Has the account's server send him here, if that is another.
pub(super) async fn bring_here(call: &Call, id: &str) -> Result<Hold, Failure> {
    let account = account_id(id)?;
    let target = format!("/v1/accounts/{}/move", utf8_percent_encode(id, NON_ALPHANUMERIC));
    for _ in 0..TRIES {
        match try_hold(call, &account).await? {
            Ok(hold) => return Ok(hold),
            Err(Some(peer)) => {
                let body = json!({ "to": call.hub(|hub, _| hub.own_address()).await? });
                if ask(call, &peer, "POST", &target, body.to_string().into()).await?.0
                    == StatusCode::CONFLICT
                {
                    return Err(Failure::conflict(format_args!(
                        "{id} is in a battle or in the world"
                    )));
                }
            }
            Err(None) => {}
        }
        tokio::time::sleep(PAUSE).await;
    }
    Err(moving())
}

pub(super) async fn move_account(call: &Call, id: &str) -> Answer {
    #[derive(serde::Deserialize)]
    struct Move {
        to: std::net::SocketAddr,
    }
    let (account, Move { to }) = (account_id(id)?, call.json()?);
    let moved = call.hub(move |hub, now| {
        hub.peers().iter().any(|peer| peer.address == to).then(|| hub.send_to(now, &account, to))
    });
    match moved.await? {
        Some(true) => ok(json!({ "to": to })),
        Some(false) => Err(Failure::conflict("he is in a battle or in the world")),
        None => Err(Failure::invalid("to: no other server of this world has this address")),
    }
}

/// Each other server's reply to this same request.
pub(super) async fn everywhere_else(call: &Call) -> Result<Vec<Value>, Failure> {
    let peers =
        if call.forwarded { Vec::new() } else { call.hub(|hub, _| hub.peers().to_vec()).await? };
    let mut replies = Vec::new();
    for peer in peers {
        match pass_on(call, &peer).await? {
            (StatusCode::OK, body) => {
                replies.push(serde_json::from_slice(&body).map_err(Failure::unavailable)?)
            }
            (status, _) => {
                return Err(Failure::unavailable(format_args!(
                    "the server at {} answered {status}",
                    peer.address
                )));
            }
        }
    }
    Ok(replies)
}

/// One page of a list that is sorted by `key`, from this server's page and the others'.
pub(super) async fn merged(call: &Call, name: &str, key: &str, own: Value, limit: u32) -> Answer {
    let pages = everywhere_else(call).await?.into_iter().map(|mut page| page[name].take());
    let lists = pages
        .chain([own])
        .filter_map(|list| if let Value::Array(list) = list { Some(list) } else { None });
    let mut entries: Vec<Value> = lists.flatten().collect();
    entries.sort_by(|one, other| one[key].as_str().cmp(&other[key].as_str()));
    entries.truncate(limit as usize);
    ok(json!({ "next": entries.get(limit as usize - 1).map(|last| &last[key]), name: entries }))
}
