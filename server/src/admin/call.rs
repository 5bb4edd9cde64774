//! One admin request: reading what it says, and reaching the hub and the store for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use hyper::body::Bytes;
use hyper::{Method, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use wego_content::{decode, printable};
use wego_protocol::BattleId;
use wego_protocol::limits::is_plain_text;
use wego_protocol::net::Moment;

use crate::http::{self, Reply};
use crate::hub::{Hub, HubHandle, Objection};
use crate::store::{Store, is_permanent};
use crate::ticket::{MAX_PROVIDER_ID, MAX_SUBJECT_CHARS};

const MAX_KEY_CHARS: usize = 128;
const MAX_PAGE: u32 = 1000;

pub(super) struct Call {
    pub(super) hub: HubHandle,
    pub(super) progress: Progress,
    /// As of when the request came.
    pub(super) store_is_failing: bool,
    pub(super) method: Method,
    /// The path, with any query.
    pub(super) target: String,
    pub(super) authorization: String,
    pub(super) forwarded: bool,
    pub(super) body: Bytes,
}

/// Settles the race between a request's change and its deadline, so that its answer is true.
#[derive(Clone, Default)]
pub(super) struct Progress(Arc<AtomicU8>);

impl Progress {
    const CHANGING: u8 = 1;
    const GIVEN_UP: u8 = 2;

    /// Call it just before anything is changed. It fails if the caller has been told that nothing was.
    pub(super) fn begin_change(&self) -> Result<(), Failure> {
        let is_too_late = self.settle(Self::CHANGING) == Self::GIVEN_UP;
        if is_too_late { Err(Failure::unavailable("it was given up")) } else { Ok(()) }
    }

    pub(super) fn give_up(&self) -> Failure {
        match self.settle(Self::GIVEN_UP) {
            Self::GIVEN_UP => Failure::unavailable("the store gave no answer; nothing was changed"),
            _ => Self::unsure("the store gave no answer"),
        }
    }

    /// A failure after the change began does not show that nothing was changed: a write whose sync
    /// failed, or whose reply was lost, can still be there.
    pub(super) fn qualify(&self, Failure(status, why): Failure) -> Failure {
        let has_begun = self.0.load(Ordering::SeqCst) == Self::CHANGING;
        match has_begun && status == StatusCode::SERVICE_UNAVAILABLE {
            true => Self::unsure(&why),
            false => Failure(status, why),
        }
    }

    fn unsure(why: &str) -> Failure {
        let advice = "the change may yet be made, so send the same request again";
        Failure(StatusCode::GATEWAY_TIMEOUT, format!("{why}; {advice}"))
    }

    /// The first state to be given holds.
    fn settle(&self, state: u8) -> u8 {
        self.0.compare_exchange(0, state, Ordering::SeqCst, Ordering::SeqCst).err().unwrap_or(state)
    }
}

pub(super) struct Failure(pub(super) StatusCode, pub(super) String);

pub(super) type Answer = Result<Reply, Failure>;

impl Failure {
    pub(super) fn invalid(why: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, why.to_string())
    }

    pub(super) fn missing(why: impl ToString) -> Self {
        Self(StatusCode::NOT_FOUND, why.to_string())
    }

    pub(super) fn conflict(why: impl ToString) -> Self {
        Self(StatusCode::CONFLICT, why.to_string())
    }

    pub(super) fn unavailable(why: impl ToString) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, why.to_string())
    }

    pub(super) fn into_reply(self) -> Reply {
        json_reply(self.0, &json!({ "error": printable(&self.1) }))
    }
}

impl From<Objection> for Failure {
    fn from(objection: Objection) -> Self {
        match objection {
            Objection::Invalid(why) => Self::invalid(why),
            Objection::Conflict(why) => Self::conflict(why),
        }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        match is_permanent(&error) {
            true => Self::conflict(format_args!("{error:#}")),
            false => Self::unavailable(format_args!("the store failed: {error:#}")),
        }
    }
}

pub(super) fn json_reply(status: StatusCode, body: &Value) -> Reply {
    http::reply(status, "application/json", format!("{body}\n"))
}

pub(super) fn ok(body: Value) -> Answer {
    Ok(json_reply(StatusCode::OK, &body))
}

pub(super) fn account_id(text: &str) -> Result<Arc<str>, Failure> {
    let own_part =
        ["guest:", "user:", "bot:user:", "bot:"].iter().find_map(|kind| text.strip_prefix(kind));
    let provided = text.strip_prefix("idp:").and_then(|rest| rest.split_once(':'));
    let subject = provided.filter(|(id, _)| is_plain_text(id, MAX_PROVIDER_ID)).map(|it| it.1);
    let known = own_part.or(subject).is_some_and(|rest| is_plain_text(rest, MAX_SUBJECT_CHARS));
    known.then(|| text.into()).ok_or_else(|| {
        Failure::invalid(format_args!(
            "{text:?} is no account: one is guest:, user:, idp:PROVIDER: or bot:, and then an id"
        ))
    })
}

pub(super) fn battle_id(text: &str) -> Result<BattleId, Failure> {
    let id =
        u64::from_str_radix(text, 16).ok().filter(|_| text.len() == 16 && !text.starts_with('+'));
    id.map(BattleId).ok_or_else(|| Failure::invalid("a battle's id is 16 hex digits"))
}

/// The caller's own name for a change, which makes it safe to send again.
pub(super) fn retry_key(text: &str) -> Result<String, Failure> {
    let fit = is_plain_text(text, MAX_KEY_CHARS);
    fit.then(|| text.to_owned()).ok_or_else(|| {
        Failure::invalid(format_args!("a key is 1 to {MAX_KEY_CHARS} plain characters"))
    })
}

impl Call {
    /// An empty body reads as an empty object. An unknown key is a mistake.
    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let text = decode(&self.body).map_err(|_| Failure::invalid("the body is not UTF-8"))?;
        let mut reader =
            serde_json::Deserializer::from_str(if text.trim().is_empty() { "{}" } else { &text });
        let mut unknown = None;
        let mut note = |key: serde_ignored::Path<'_>| unknown = Some(key.to_string());
        let value = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(
            &mut reader,
            &mut note,
        ))
        .map_err(Failure::invalid)?;
        reader.end().map_err(Failure::invalid)?;
        unknown.map_or(Ok(value), |key| Err(Failure::invalid(format_args!("{key}: unknown key"))))
    }

    /// The query's `after` and `limit`.
    pub(super) fn page(&self) -> Result<(String, u32), Failure> {
        let (mut after, mut limit) = (String::new(), 100);
        for (name, value) in
            form_urlencoded::parse(self.target.split_once('?').unwrap_or_default().1.as_bytes())
        {
            match &*name {
                "after" => after = value.into_owned(),
                "limit" => {
                    let given = value.parse().ok().filter(|limit| (1..=MAX_PAGE).contains(limit));
                    limit = given.ok_or_else(|| {
                        Failure::invalid(format_args!("limit: expected 1 to {MAX_PAGE}"))
                    })?;
                }
                _ => return Err(Failure::invalid(format_args!("{name}: unknown parameter"))),
            }
        }
        Ok((after, limit))
    }

    /// Likewise, where `after` is a number.
    pub(super) fn page_by_cursor(&self) -> Result<(u64, u32), Failure> {
        let (after, limit) = self.page()?;
        let cursor = if after.is_empty() {
            Some(0)
        } else {
            after.parse::<i64>().ok().and_then(|n| n.try_into().ok())
        };
        Ok((
            cursor.ok_or_else(|| {
                Failure::invalid("after: expected a cursor from an earlier reply")
            })?,
            limit,
        ))
    }

    pub(super) async fn hub<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Hub, Moment) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let (done, result) = oneshot::channel();
        self.hub.submit(move |hub, now| drop(done.send(task(hub, now))));
        result.await.map_err(|_| Failure::unavailable("the server is stopping"))
    }

    pub(super) async fn store<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut dyn Store) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        self.hub_then_store(None, |_, _| Ok(()), |store, ()| job(store)).await
    }

    /// Like `store`, for a job that writes.
    pub(super) async fn change_store<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut dyn Store) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let progress = self.progress.clone();
        self.store(move |store| progress.begin_change().and_then(|()| job(store))).await
    }

    /// The job is queued in the same step as `task`, so nobody can enter the world between them.
    /// With a `room`, it runs once all that the room has done so far is durable.
    pub(super) async fn hub_then_store<A: Send + 'static, T: Send + 'static>(
        &self,
        room: Option<BattleId>,
        task: impl FnOnce(&mut Hub, Moment) -> Result<A, Failure> + Send + 'static,
        job: impl FnOnce(&mut dyn Store, A) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        if self.store_is_failing {
            return Err(Failure::unavailable("the store is failing; nothing was changed"));
        }
        let (done, result) = oneshot::channel();
        self.hub.submit(move |hub, now| match task(hub, now) {
            Ok(found) => {
                hub.ask_store(room, Box::new(move |store| drop(done.send(job(store, found)))))
            }
            Err(failure) => drop(done.send(Err(failure))),
        });
        result.await.map_err(|_| Failure::unavailable("the server is stopping"))?
    }
}
