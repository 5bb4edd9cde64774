//! The routes that fetch what came of battles: results, replays and ratings.

use std::path::Path;

use hyper::StatusCode;
use serde_json::json;

use super::call::{Answer, Call, Failure, account_id, battle_id, ok};
use crate::disk::At;
use crate::http;
use crate::store::shared::{history, ratings};
use crate::store::{Archive, past_damage};

pub(super) async fn all(call: &Call) -> Answer {
    let (cursor, limit) = call.page_by_cursor()?;
    let results = call
        .store(move |store| Ok(past_damage(store, |store| store.results(cursor, limit))?))
        .await?;
    ok(json!({ "next": results.last().map_or(cursor, |last| last.cursor), "results": results }))
}

pub(super) async fn one(call: &Call, battle: &str) -> Answer {
    let battle = battle_id(battle)?;
    let result = call.store(move |store| Ok(store.result(battle)?)).await?;
    ok(json!(result.ok_or_else(|| Failure::missing("no such battle has finished"))?))
}

pub(super) async fn of_account(call: &Call, id: &str) -> Answer {
    let (id, (after, limit)) = (account_id(id)?, call.page()?);
    let after = (!after.is_empty()).then(|| battle_id(&after)).transpose()?;
    let results = call
        .store(move |store| Ok(store.with_sql(|sql| history::of_account(sql, &id, after, limit))?))
        .await?;
    ok(
        json!({ "next": results.get(limit as usize - 1).map(|last| &last.battle), "results": results }),
    )
}

pub(super) async fn leaderboard(call: &Call, mode: &str) -> Answer {
    let ((after, limit), config) =
        (call.page_by_cursor()?, call.hub(|hub, _| hub.config().clone()).await?);
    let mode = config.game.modes.get(mode).ok().filter(|mode| mode.terms.rated);
    let mode = mode
        .ok_or_else(|| Failure::missing("there is no rated mode of this name"))?
        .info
        .name
        .clone();
    let skip = u32::try_from(after).unwrap_or(u32::MAX);
    let ranks = call
        .store(move |store| Ok(store.with_sql(|sql| ratings::page(sql, &mode, skip, limit))?))
        .await?;
    ok(json!({ "next": ranks.get(limit as usize - 1).map(|last| last.place), "ranks": ranks }))
}

pub(super) async fn replay(call: &Call, folder: &Path, battle: &str) -> Answer {
    let battle = battle_id(battle)?;
    let path = Archive::path(folder, battle);
    let found = match call.store(move |store| Ok(store.replay(battle)?)).await? {
        Some(bytes) => Ok(bytes),
        None => tokio::task::spawn_blocking(move || std::fs::read(&path).at(&path))
            .await
            .map_err(Failure::unavailable)?,
    };
    match found {
        Ok(bytes) => Ok(http::reply(StatusCode::OK, "application/gzip", bytes)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(Failure::missing(
            "no such battle has finished, or its replay is past the retention limit",
        )),
        Err(error) => Err(Failure::unavailable(error)),
    }
}
