//! The admin API across servers: each asks the others' own API for what is theirs.

use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::call::{Answer, Call, Failure, account_id, ok};
use crate::runtime::Desk;
use crate::runtime::http::{self, fetch};
use crate::store::Member;

/// Marks a request that one server makes of another, and that is not to be passed on again.
pub(super) const FORWARDED: &str = "wego-forwarded";
const TIMEOUT: Duration = Duration::from_secs(4);
/// How often an account that is on its way between servers is asked for, and how far apart.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(50);

/// While it lasts, no other server can have the account.
pub(super) struct Hold(Desk, Arc<str>);

impl Drop for Hold {
    fn drop(&mut self) {
        let account = self.1.clone();
        self.0.submit(move |hub, _| hub.let_go(&account));
    }
}

fn unsettled() -> Failure {
    Failure::unavailable("the account is moving between servers")
}

impl Call {
    /// Or else the server that has it.
    async fn try_hold(&self, account: &Arc<str>) -> Result<Result<Hold, Option<Member>>, Failure> {
        let ((done, result), id) = (oneshot::channel(), account.clone());
        self.desk.submit(move |hub, now| hub.hold(now, id, |_, _, held| drop(done.send(held))));
        let held = result.await.map_err(|_| Failure::unavailable("the server is stopping"))?;
        let hold = Hold(self.desk.clone(), account.clone());
        Ok(held.map(|()| hold))
    }

    async fn ask(
        &self,
        peer: &Member,
        method: &str,
        target: &str,
        body: Vec<u8>,
    ) -> Result<(StatusCode, Vec<u8>), Failure> {
        let admin = peer.admin.ok_or_else(|| {
            Failure::unavailable(format_args!("the server at {} has no admin API", peer.address))
        })?;
        let (method, url, authorization) =
            (method.to_owned(), format!("http://{admin}{target}"), self.authorization.clone());
        let asked = tokio::task::spawn_blocking(move || {
            fetch(
                &method,
                &url,
                &[("authorization", &authorization), (FORWARDED, "1")],
                &body,
                TIMEOUT,
            )
        });
        asked
            .await
            .map_err(Failure::unavailable)?
            .map_err(|error| Failure::unavailable(format_args!("{error:#}")))
    }

    async fn pass_on(&self, peer: &Member) -> Result<(StatusCode, Vec<u8>), Failure> {
        self.ask(peer, self.method.as_str(), &self.target, self.body.to_vec()).await
    }

    /// Does `work` if this server has the account or can take it, and else has its server do it.
    pub(super) async fn where_held(&self, id: &str, work: impl Future<Output = Answer>) -> Answer {
        let account = account_id(id)?;
        for _ in 0..TRIES {
            match self.try_hold(&account).await? {
                Ok(_hold) => return work.await,
                Err(_) if self.forwarded => break,
                Err(Some(peer)) => match self.pass_on(&peer).await? {
                    (StatusCode::SERVICE_UNAVAILABLE, _) => {}
                    (status, body) => return Ok(http::reply(status, "application/json", body)),
                },
                Err(None) => {}
            }
            tokio::time::sleep(PAUSE).await;
        }
        Err(unsettled())
    }

    /// Has the account's server send him here, if that is another.
    pub(super) async fn bring(&self, id: &str) -> Result<Hold, Failure> {
        let account = account_id(id)?;
        let target = format!("/v1/accounts/{}/move", utf8_percent_encode(id, NON_ALPHANUMERIC));
        for _ in 0..TRIES {
            match self.try_hold(&account).await? {
                Ok(hold) => return Ok(hold),
                Err(Some(peer)) => {
                    let body = json!({ "to": self.hub(|hub, _| hub.own_address()).await? });
                    if self.ask(&peer, "POST", &target, body.to_string().into()).await?.0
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
        Err(unsettled())
    }

    pub(super) async fn move_account(&self, id: &str) -> Answer {
        #[derive(serde::Deserialize)]
        struct Move {
            to: std::net::SocketAddr,
        }
        let (account, Move { to }) = (account_id(id)?, self.json()?);
        let moved = self.hub(move |hub, now| {
            hub.peers().iter().any(|peer| peer.address == to).then(|| hub.lend(now, &account, to))
        });
        match moved.await? {
            Some(true) => ok(json!({ "to": to })),
            Some(false) => Err(Failure::conflict("he is in a battle or in the world")),
            None => Err(Failure::invalid("to: no other server of this world has this address")),
        }
    }

    /// Each other server's reply to this same request.
    pub(super) async fn everywhere_else(&self) -> Result<Vec<Value>, Failure> {
        let peers = if self.forwarded {
            Vec::new()
        } else {
            self.hub(|hub, _| hub.peers().to_vec()).await?
        };
        let mut replies = Vec::new();
        for peer in peers {
            match self.pass_on(&peer).await? {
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
    pub(super) async fn merged(&self, name: &str, key: &str, own: Value, limit: u32) -> Answer {
        let pages = self.everywhere_else().await?.into_iter().map(|mut page| page[name].take());
        let lists = pages
            .chain([own])
            .filter_map(|list| if let Value::Array(list) = list { Some(list) } else { None });
        let mut entries: Vec<Value> = lists.flatten().collect();
        entries.sort_by(|one, other| one[key].as_str().cmp(&other[key].as_str()));
        entries.truncate(limit as usize);
        ok(json!({ "next": entries.get(limit as usize - 1).map(|last| &last[key]), name: entries }))
    }
}
