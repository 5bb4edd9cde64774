//! The routes that look at accounts, punish them and delete them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;
use wego_protocol::Farewell;
use wego_protocol::limits::{MAX_CHAT_CHARS, is_plain_text};

use super::call::{Answer, Call, Failure, Progress, account_id, ok};
use super::items::{describe_change, describe_item};
use crate::clock::unix_seconds;
use crate::hub::Hub;
use crate::store::shared::entries;
use crate::store::shared::ratings;
use crate::store::{Penalty, Sanction, Store, delete_unwanted_replays, past_damage};

/// Accounts deleted in one transaction, during which results wait.
const PURGE_BATCH: u32 = 100;
/// A purge stops after this long and says that there is more, so that its reply is in time.
const PURGE_TIME: Duration = Duration::from_secs(5);
/// How long a location gets to let a kicked traveller go.
const LOGOUT_TIME: Duration = Duration::from_secs(1);
const TIDY_TIME: Duration = Duration::from_secs(1);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Purge {
    bots: bool,
    guests_idle_days: Option<u32>,
}

pub(super) async fn account(call: &Call, id: &str) -> Answer {
    let (id, key) = (account_id(id)?, id.to_owned());
    let look = move |hub: &mut Hub, _| {
        Ok((hub.player(&id), Penalty::ALL.map(|penalty| hub.sanction(&id, penalty).cloned())))
    };
    let found = call.hub_then_store(None, look, move |store, (player, [ban, mute])| {
        let (record, character, changes) =
            (store.account(&key)?, store.character(&key)?, store.pending_item_changes(&key)?);
        if player.is_none()
            && ban.is_none()
            && mute.is_none()
            && record.is_none()
            && character.is_none()
        {
            return Err(Failure::missing("there is no such account"));
        }
        let character = character.map(|holder| {
            let items: Vec<_> = holder.items.iter().map(describe_item).collect();
            json!({ "location": holder.location, "items": items })
        });
        let ratings = store.with_sql(|sql| ratings::standings_of(sql, &key))?;
        let pending: Vec<_> = changes.iter().map(describe_change).collect();
        Ok(json!({
            "account": key, "record": record, "player": player, "ban": ban, "mute": mute,
            "character": character, "pending": pending,
        "ratings": ratings,
        }))
    });
    ok(found.await?)
}

pub(super) async fn kick(call: &Call, id: &str) -> Answer {
    let id = account_id(id)?;
    ok(json!({ "kicked": call.hub(move |hub, now| hub.kick(now, &id, Farewell::KICKED)).await? }))
}

/// `None` lifts it.
pub(super) async fn sanction(
    call: &Call,
    id: &str,
    penalty: Penalty,
    sanction: Option<Sanction>,
) -> Answer {
    let (id, reply) = (account_id(id)?, json!({ penalty.label(): sanction }));
    if let Some(Sanction { until, reason }) = &sanction {
        if !reason.is_empty() && !is_plain_text(reason, MAX_CHAT_CHARS) {
            return Err(Failure::invalid(format_args!(
                "reason: expected at most {MAX_CHAT_CHARS} plain characters"
            )));
        } else if until.is_some_and(|until| until > 1 << 35) {
            return Err(Failure::invalid("until: expected seconds since 1970, not milliseconds"));
        }
    }
    let hub = call.hub.clone();
    // The store's thread tells the hub, so that two requests cannot leave the two at odds.
    call.change_store(move |store| {
        store.set_sanction(&id, penalty, sanction.as_ref())?;
        if penalty == Penalty::Ban && sanction.is_some() {
            store.in_transaction(|sql| entries::withdraw_all(sql, &id))?;
        }
        hub.submit(move |hub, now| hub.set_sanction(now, id, penalty, sanction));
        Ok(())
    })
    .await?;
    // Tasks are done in order, so it holds by the time of the reply.
    call.hub(|_, _| ()).await?;
    ok(reply)
}

pub(super) async fn delete_account(call: &Call, id: &str) -> Answer {
    let (id, started) = (account_id(id)?, Instant::now());
    loop {
        let (kicked, key) = (id.clone(), [id.to_string()]);
        let progress = call.progress.clone();
        let deleted = call.hub_then_store(
            None,
            move |hub, now| {
                hub.kick(now, &kicked, Farewell::KICKED);
                Ok(hub.player(&kicked).is_none())
            },
            move |store, gone| gone.then(|| delete(store, &progress, &key)).transpose(),
        );
        match deleted.await? {
            Some(count) => {
                tidy_after_deletion(call).await?;
                return ok(json!({ "deleted": count }));
            }
            None if started.elapsed() < LOGOUT_TIME => tokio::time::sleep(LOGOUT_TIME / 20).await,
            None => {
                return Err(Failure::conflict(
                    "he is logged out, but his soldier is in a battle; try again when it is over",
                ));
            }
        }
    }
}

/// A character that cannot be read is set aside, since nothing tells which items go with it.
fn delete(store: &mut dyn Store, progress: &Progress, ids: &[String]) -> Result<usize, Failure> {
    progress.begin_change()?;
    Ok(past_damage(store, |store| store.delete_accounts(ids))?)
}

/// Deletes replays for a while, and leaves the rest to the hub's upkeep.
async fn tidy_after_deletion(call: &Call) -> Result<(), Failure> {
    let started = Instant::now();
    let wake = |hub: &mut Hub, now| {
        hub.note_deletion(now);
        Ok(hub.config().settings.data_dir.clone())
    };
    let delete =
        |store: &mut dyn Store, folder: PathBuf| Ok(delete_unwanted_replays(store, &folder)?);
    while call.hub_then_store(None, wake, delete).await? && started.elapsed() < TIDY_TIME {}
    Ok(())
}

/// Whoever is connected or has a place is spared.
pub(super) async fn purge(call: &Call) -> Answer {
    let Purge { bots, guests_idle_days } = call.json()?;
    let since = |days: u32| unix_seconds().saturating_sub(u64::from(days) * 86_400);
    let kinds = [
        bots.then_some(("bot:", u64::from(u32::MAX) << 3)),
        guests_idle_days.map(|days| ("guest:", since(days))),
    ];
    if kinds == [None, None] {
        return Err(Failure::invalid("give bots, guests_idle_days or both"));
    }
    let (mut deleted, started) = (0, Instant::now());
    for (prefix, idle_since) in kinds.into_iter().flatten() {
        let mut cursor = Some(String::new());
        while let Some(after) = cursor {
            if started.elapsed() > PURGE_TIME {
                return ok(json!({ "deleted": deleted, "more": true }));
            }
            let mut ids = call
                .store(move |store| {
                    Ok(store.idle_accounts(
                        prefix,
                        idle_since,
                        prefix == "bot:",
                        &after,
                        PURGE_BATCH,
                    )?)
                })
                .await?;
            cursor = ids.last().cloned();
            let spare = move |hub: &mut Hub, _| {
                ids.retain(|id| hub.player(&id.as_str().into()).is_none());
                Ok(ids)
            };
            let progress = call.progress.clone();
            let job = move |store: &mut dyn Store, ids: Vec<String>| delete(store, &progress, &ids);
            deleted += call.hub_then_store(None, spare, job).await?;
        }
    }
    tidy_after_deletion(call).await?;
    ok(json!({ "deleted": deleted, "more": false }))
}
