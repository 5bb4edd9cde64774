//! Whom the reports of deaths name, so that a deleted account can be taken out of them.

use std::sync::Arc;

use wego_protocol::world::Killer;

use super::erasure::DELETED_NAME;
use super::read_or_skip;
use crate::store::sql::{Sql, list, values};
use crate::store::{Commit, Holder};

/// The players in a new report of a death.
pub(crate) struct Mentions {
    /// The account of the one who died.
    pub(crate) victim: Arc<str>,
    pub(crate) killer: Option<Arc<str>>,
    /// The others who are in its fatal round. The killer is one of them.
    pub(crate) seen: Vec<Arc<str>>,
}

pub(in crate::store) fn write(sql: &mut dyn Sql, commit: &Commit) -> anyhow::Result<()> {
    for Mentions { victim, killer, seen } in &commit.mentions {
        let holder = Holder::character_key(victim);
        sql.query("DELETE FROM mentions WHERE holder = $1", values![&holder])?;
        let query =
            "INSERT INTO mentions SELECT $1, id, CASE WHEN id = $3 THEN 1 ELSE 0 END FROM accounts
                     WHERE id IN (SELECT value FROM each_of($2)) ON CONFLICT DO NOTHING";
        sql.query(query, values![&holder, &list(seen), killer.as_deref()])?;
    }
    Ok(())
}

/// Each report that names him loses its fatal round, and his name as that of the killer.
pub(super) fn erase(sql: &mut dyn Sql, account: &str) -> anyhow::Result<()> {
    let query = "SELECT key, document, is_killer FROM mentions JOIN holders ON key = holder WHERE account = $1 FOR UPDATE";
    for row in sql.query(query, values![account])? {
        let Some(mut victim) = read_or_skip::<Holder>("holders", row.maybe_text(1)) else {
            continue;
        };
        let Some(report) = victim.deaths.report.as_mut().and_then(Arc::get_mut) else { continue };
        report.footage = None;
        if row.whole(2) > 0 {
            report.blow.by = Killer::Player(DELETED_NAME.into());
        }
        let query = "UPDATE holders SET document = $2 WHERE key = $1";
        sql.query(query, values![&row.text(0), &serde_json::to_string(&victim)?])?;
    }
    let query = "DELETE FROM mentions WHERE account = $1 OR holder = $2";
    sql.query(query, values![account, &Holder::character_key(account)]).map(drop)
}
