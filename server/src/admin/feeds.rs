//! The routes that a backend polls for what it is to act on.

use serde_json::json;

use super::call::{Answer, Call, ok};
use crate::store::shared::{notices, reports};

/// Each takes three statements, during which results wait.
const MAX_REPORTS: u32 = 100;

pub(super) async fn notices(call: &Call) -> Answer {
    let (cursor, limit) = call.page_by_cursor()?;
    let notices = call
        .store(move |store| Ok(store.in_transaction(|sql| notices::page(sql, cursor, limit))?))
        .await?;
    ok(json!({ "next": notices.last().map_or(cursor, |last| last.cursor), "notices": notices }))
}

pub(super) async fn reports(call: &Call) -> Answer {
    let (cursor, limit) = call.page_by_cursor()?;
    let limit = limit.min(MAX_REPORTS);
    let reports = call
        .store(move |store| Ok(store.in_transaction(|sql| reports::page(sql, cursor, limit))?))
        .await?;
    ok(json!({ "next": reports.last().map_or(cursor, |last| last.cursor), "reports": reports }))
}
