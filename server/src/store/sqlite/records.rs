//! The admin API's records in SQLite.

use rusqlite::{Connection, OptionalExtension, Params, TransactionBehavior, params};
use wego_protocol::{BattleId, Scoreboard};

use super::shelf::is_set_aside;
use super::sql::Translator;
use super::{Sqlite, character, put_holder};
use crate::store::damage::Refusal;
use crate::store::records::read_column;
use crate::store::shared::erasure;
use crate::store::{
    AccountRecord, ChangeState, FinishedBattle, Holder, ItemChange, Penalty, Records, Sanction,
    Scores, Subject, read_document,
};

impl Records for Sqlite {
    fn results(&mut self, cursor: u64, limit: u32) -> anyhow::Result<Vec<FinishedBattle>> {
        results(&self.connection, "number > ? ORDER BY number LIMIT ?", params![cursor, limit])
    }

    fn result(&mut self, battle: BattleId) -> anyhow::Result<Option<FinishedBattle>> {
        Ok(results(&self.connection, "battle = ?", [battle.0 as i64])?.pop())
    }

    fn is_running(&mut self, battle: BattleId) -> anyhow::Result<bool> {
        Ok(self
            .connection
            .prepare_cached("SELECT 1 FROM rooms WHERE id = ?")?
            .exists([battle.0 as i64])?)
    }

    fn account(&mut self, id: &str) -> anyhow::Result<Option<AccountRecord>> {
        let sql = "SELECT name, created, last_played FROM accounts WHERE id = ?";
        let found = self.connection.query_row(sql, [id], |row| {
            Ok(AccountRecord { name: row.get(0)?, created: row.get(1)?, last_played: row.get(2)? })
        });
        Ok(found.optional()?)
    }

    fn idle_accounts(
        &mut self,
        prefix: &str,
        idle_since: u64,
        or_never: bool,
        after: &str,
        limit: u32,
    ) -> anyhow::Result<Vec<String>> {
        let mut query = self.connection.prepare(
            "SELECT id FROM accounts WHERE id > ?1 AND id < ?2 AND last_played <= ?3
               AND (?5 OR NOT EXISTS (SELECT 1 FROM mail_seats WHERE account = accounts.id))
             UNION SELECT account FROM parcels WHERE ?5 AND account > ?1 AND account < ?2
                 AND NOT EXISTS (SELECT 1 FROM accounts WHERE id = account)
             ORDER BY 1 LIMIT ?4",
        )?;
        let (first, last) = (prefix.max(after), format!("{prefix}{}", char::MAX));
        let ids =
            query.query_map(params![first, last, idle_since, limit, or_never], |row| row.get(0))?;
        Ok(ids.collect::<Result<_, _>>()?)
    }

    fn delete_accounts(&mut self, ids: &[String]) -> anyhow::Result<usize> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut deleted = 0;
        for id in ids {
            for item in character(&transaction, id)?.into_iter().flat_map(|holder| holder.items) {
                transaction
                    .prepare_cached("DELETE FROM items WHERE id = ?")?
                    .execute([item.id.0 as i64])?;
            }
            let delete = |sql: &str, key: &str| transaction.prepare_cached(sql)?.execute([key]);
            let rows = delete("DELETE FROM holders WHERE key = ?", &Holder::character_key(id))?
                + delete("DELETE FROM parcels WHERE account = ?", id)?
                + delete("DELETE FROM accounts WHERE id = ?", id)?;
            let was_named = erasure::erase(&mut Translator(&transaction), id)?;
            deleted += usize::from(rows > 0 || was_named);
        }
        transaction.commit()?;
        Ok(deleted)
    }

    fn sanctions(&mut self) -> anyhow::Result<Vec<(String, Penalty, Sanction)>> {
        let mut query = self
            .connection
            .prepare("SELECT account, until, reason FROM sanctions WHERE kind = ?")?;
        let mut all = Vec::new();
        for penalty in Penalty::ALL {
            let rows = query.query_map([penalty.label()], |row| {
                let until = row.get::<_, Option<i64>>(1)?.map(|until| until as u64);
                let reason = String::from_utf8_lossy(row.get_ref(2)?.as_bytes()?).into_owned();
                Ok((row.get(0)?, penalty, Sanction { until, reason }))
            })?;
            all.extend(rows.collect::<Result<Vec<_>, _>>()?);
        }
        Ok(all)
    }

    fn set_sanction(
        &mut self,
        account: &str,
        penalty: Penalty,
        sanction: Option<&Sanction>,
    ) -> anyhow::Result<()> {
        match sanction {
            Some(Sanction { until, reason }) => self.connection.execute(
                "INSERT OR REPLACE INTO sanctions VALUES (?, ?, ?, ?)",
                params![account, penalty.label(), until, reason],
            )?,
            None => self.connection.execute(
                "DELETE FROM sanctions WHERE account = ? AND kind = ?",
                [account, penalty.label()],
            )?,
        };
        Ok(())
    }

    fn put_item_change(
        &mut self,
        account: &str,
        key: &str,
        change: &ItemChange,
    ) -> anyhow::Result<()> {
        put_item_change(&self.connection, account, key, change)
    }

    fn item_change(&mut self, account: &str, key: &str) -> anyhow::Result<Option<ItemChange>> {
        let mut found = changes(&self.connection, "account = ? AND key = ?", [account, key])?;
        Ok(found.pop().map(|(_, change)| change))
    }

    fn pending_item_changes(&mut self, account: &str) -> anyhow::Result<Vec<ItemChange>> {
        Ok(pending(&self.connection, account)?.into_iter().map(|(_, change)| change).collect())
    }

    fn fetch_character(&mut self, account: &str) -> anyhow::Result<Option<Holder>> {
        let transaction = self.connection.transaction()?;
        let mut holder = character(&transaction, account)?;
        let subject = Subject::Holder(Holder::character_key(account));
        if holder.is_none() && is_set_aside(&transaction, &subject)? {
            return Err(Refusal::SetAside.into());
        }
        for (key, mut change) in pending(&transaction, account)? {
            let holder = holder.get_or_insert_with(Holder::newcomer);
            change.apply(holder);
            if let Some(item) = &change.new {
                transaction.execute(
                    "INSERT INTO items VALUES (?, ?)",
                    params![item.id.0 as i64, item.kind],
                )?;
            }
            put_holder(&transaction, &Holder::character_key(account), holder)?;
            put_item_change(&transaction, account, &key, &change)?;
        }
        transaction.commit()?;
        Ok(holder)
    }
}

fn results(
    connection: &Connection,
    condition: &'static str,
    values: impl Params,
) -> anyhow::Result<Vec<FinishedBattle>> {
    let mut query = connection.prepare_cached(&format!(
        "SELECT number, battle, finished, place, ending, winner, players, scoreboard, details FROM results
         WHERE '{{\"result\":' || number || '}}' NOT IN (SELECT subject FROM set_aside) AND {condition}"
    ))?;
    let rows = query.query_and_then(values, |row| {
        let cursor = row.get(0)?;
        Ok(FinishedBattle {
            cursor,
            battle: format!("{:016x}", row.get::<_, i64>(1)?),
            finished: row.get(2)?,
            place: row.get(3)?,
            ending: row.get(4)?,
            winner: row.get(5)?,
            players: read_document(row.get_ref(6)?.as_bytes()?, || Subject::Result(cursor))?,
            scores: read_column::<Scoreboard>(row.get_ref(7)?.as_bytes_or_null()?, cursor)?
                .map(Scores::from),
            details: read_column(row.get_ref(8)?.as_bytes_or_null()?, cursor)?,
        })
    })?;
    rows.collect()
}

pub(super) fn put_item_change(
    connection: &Connection,
    account: &str,
    key: &str,
    change: &ItemChange,
) -> anyhow::Result<()> {
    connection.execute(
        "INSERT OR REPLACE INTO parcels VALUES (NULL, ?, ?, ?, ?)",
        params![account, key, change.state == ChangeState::Pending, serde_json::to_string(change)?],
    )?;
    Ok(())
}

fn pending(connection: &Connection, account: &str) -> anyhow::Result<Vec<(String, ItemChange)>> {
    changes(connection, "account = ? AND pending ORDER BY number", [account])
}

fn changes(
    connection: &Connection,
    condition: &'static str,
    values: impl Params,
) -> anyhow::Result<Vec<(String, ItemChange)>> {
    let mut query = connection
        .prepare_cached(&format!("SELECT key, document, account FROM parcels WHERE {condition}"))?;
    let rows = query.query_and_then(values, |row| {
        let (key, account): (String, String) = (row.get(0)?, row.get(2)?);
        let subject = || Subject::Parcel(account, key.clone());
        let change = read_document(row.get_ref(1)?.as_bytes()?, subject)?;
        Ok((key, change))
    })?;
    rows.collect()
}
