//! The admin API's records in PostgreSQL.

use tokio_postgres::Row;
use wego_protocol::BattleId;

use super::commit::write_holders;
use super::link::Session;
use super::membership::claim_for_now;
use super::shelf::is_set_aside;
use super::sql::Translator;
use super::{Postgres, character, is_member, replays, results};
use crate::store::damage::Refusal;
use crate::store::shared::erasure;
use crate::store::{
    AccountRecord, ChangeState, FinishedBattle, Holder, ItemChange, Penalty, Records, Sanction,
    Subject, read_document,
};

pub(super) fn whole(row: &Row, column: usize) -> u64 {
    row.get::<_, i64>(column) as u64
}

/// From the columns of `sanctions`.
pub(super) fn sanction(row: &Row) -> Option<(String, Penalty, Sanction)> {
    let penalty =
        Penalty::ALL.into_iter().find(|penalty| penalty.label() == row.get::<_, &str>(1))?;
    Some((
        row.get(0),
        penalty,
        Sanction {
            until: row.get::<_, Option<i64>>(2).map(|until| until as u64),
            reason: row.get(3),
        },
    ))
}

pub(super) fn put_item_change(
    session: &mut Session,
    account: &str,
    key: &str,
    change: &ItemChange,
) -> anyhow::Result<()> {
    let sql = "INSERT INTO parcels (account, key, pending, document) VALUES ($1, $2, $3, $4)
        ON CONFLICT (account, key) DO UPDATE SET number = DEFAULT, pending = $3, document = $4";
    session
        .query(
            sql,
            &[
                &account,
                &key,
                &(change.state == ChangeState::Pending),
                &serde_json::to_string(change)?,
            ],
        )
        .map(drop)
}

fn pending(session: &mut Session, account: &str) -> anyhow::Result<Vec<(String, ItemChange)>> {
    let rows = session.query(
        "SELECT key, document FROM parcels WHERE account = $1 AND pending ORDER BY number",
        &[&account],
    )?;
    rows.iter().map(|row| read_change(account, row)).collect()
}

/// From the columns `key` and `document`.
fn read_change(account: &str, row: &Row) -> anyhow::Result<(String, ItemChange)> {
    let (key, document): (&str, &str) = (row.get(0), row.get(1));
    let subject = || Subject::Parcel(account.to_owned(), key.to_owned());
    Ok((key.to_owned(), read_document(document.as_bytes(), subject)?))
}

/// A new player has none.
fn character_to_play(session: &mut Session, account: &str) -> anyhow::Result<Option<Holder>> {
    let holder = character(session, account)?;
    let subject = Subject::Holder(Holder::character_key(account));
    if holder.is_none() && is_set_aside(session, &subject)? {
        return Err(Refusal::SetAside.into());
    }
    Ok(holder)
}

impl Records for Postgres {
    fn results(&mut self, cursor: u64, limit: u32) -> anyhow::Result<Vec<FinishedBattle>> {
        self.link
            .transaction(|session| results::page(session, cursor, limit))?
            .iter()
            .map(results::read)
            .collect()
    }

    fn result(&mut self, battle: BattleId) -> anyhow::Result<Option<FinishedBattle>> {
        self.link
            .transaction(|session| results::one(session, battle))?
            .first()
            .map(results::read)
            .transpose()
    }

    fn is_running(&mut self, battle: BattleId) -> anyhow::Result<bool> {
        Ok(!self.link.query("SELECT 1 FROM rooms WHERE id = $1", &[&(battle.0 as i64)])?.is_empty())
    }

    fn replay(&mut self, battle: BattleId) -> anyhow::Result<Option<Vec<u8>>> {
        self.link.with(|session| replays::read(session, battle))
    }

    fn delete_replays(&mut self, battles: &[BattleId]) -> anyhow::Result<()> {
        self.link.with(|session| replays::delete(session, battles))
    }

    fn account(&mut self, id: &str) -> anyhow::Result<Option<AccountRecord>> {
        let rows = self
            .link
            .query("SELECT name, created, last_played FROM accounts WHERE id = $1", &[&id])?;
        Ok(rows.first().map(|row| AccountRecord {
            name: row.get(0),
            created: whole(row, 1),
            last_played: whole(row, 2),
        }))
    }

    fn idle_accounts(
        &mut self,
        prefix: &str,
        idle_since: u64,
        or_never: bool,
        after: &str,
        limit: u32,
    ) -> anyhow::Result<Vec<String>> {
        let sql = r#"(SELECT id FROM accounts WHERE id > $1 AND id < $2 AND last_played <= $3
                        AND ($5 OR NOT EXISTS (SELECT 1 FROM mail_seats WHERE account = accounts.id)) ORDER BY id LIMIT $4)
            UNION SELECT account COLLATE "C" FROM parcels WHERE $5 AND account COLLATE "C" > $1 AND account COLLATE "C" < $2
                AND NOT EXISTS (SELECT 1 FROM accounts WHERE id = account COLLATE "C")
            ORDER BY 1 LIMIT $4"#;
        let rows = self.link.query(
            sql,
            &[
                &prefix.max(after),
                &format!("{prefix}{}", char::MAX),
                &(idle_since as i64),
                &i64::from(limit),
                &or_never,
            ],
        )?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }

    fn delete_accounts(&mut self, ids: &[String]) -> anyhow::Result<usize> {
        self.link.transaction(|session| {
            anyhow::ensure!(is_member(session, self.server)?, "this server has lost its lease");
            let mut deleted = 0;
            for id in ids {
                // Claimed for as long as this takes, so that he cannot log in anywhere meanwhile.
                let (is_ours, was_free) = claim_for_now(session, id, self.server)?;
                if is_ours {
                    let items: Vec<i64> = character(session, id)?
                        .into_iter()
                        .flat_map(|holder| holder.items)
                        .map(|item| item.id.0 as i64)
                        .collect();
                    let sql = "WITH items AS (DELETE FROM items WHERE id = ANY($3)),
                        holders AS (DELETE FROM holders WHERE key = $2 RETURNING 1),
                        parcels AS (DELETE FROM parcels WHERE account = $1 RETURNING 1),
                        accounts AS (DELETE FROM accounts WHERE id = $1 RETURNING 1)
                        TABLE holders UNION TABLE parcels UNION TABLE accounts";
                    let had_rows =
                        session.exists(sql, &[id, &Holder::character_key(id), &items])?;
                    deleted +=
                        usize::from(erasure::erase(&mut Translator(session), id)? || had_rows);
                }
                if was_free {
                    session.query("DELETE FROM claims WHERE name = $1", &[id])?;
                }
            }
            Ok(deleted)
        })
    }

    fn sanctions(&mut self) -> anyhow::Result<Vec<(String, Penalty, Sanction)>> {
        Ok(self.link.query("SELECT * FROM sanctions", &[])?.iter().filter_map(sanction).collect())
    }

    fn set_sanction(
        &mut self,
        account: &str,
        penalty: Penalty,
        sanction: Option<&Sanction>,
    ) -> anyhow::Result<()> {
        let done = match sanction {
            Some(Sanction { until, reason }) => self.link.query(
                "INSERT INTO sanctions VALUES ($1, $2, $3, $4) ON CONFLICT (account, kind) DO UPDATE SET until = $3, reason = $4",
                &[&account, &penalty.label(), &until.map(|until| until as i64), reason],
            ),
            None => self.link.query("DELETE FROM sanctions WHERE account = $1 AND kind = $2", &[&account, &penalty.label()]),
        };
        done.map(drop)
    }

    fn put_item_change(
        &mut self,
        account: &str,
        key: &str,
        change: &ItemChange,
    ) -> anyhow::Result<()> {
        self.link.with(|session| put_item_change(session, account, key, change))
    }

    fn item_change(&mut self, account: &str, key: &str) -> anyhow::Result<Option<ItemChange>> {
        let rows = self.link.query(
            "SELECT key, document FROM parcels WHERE account = $1 AND key = $2",
            &[&account, &key],
        )?;
        Ok(rows.first().map(|row| read_change(account, row)).transpose()?.map(|(_, change)| change))
    }

    fn pending_item_changes(&mut self, account: &str) -> anyhow::Result<Vec<ItemChange>> {
        Ok(self
            .link
            .with(|session| pending(session, account))?
            .into_iter()
            .map(|(_, change)| change)
            .collect())
    }

    fn fetch_character(&mut self, account: &str) -> anyhow::Result<Option<Holder>> {
        if self.pending_item_changes(account)?.is_empty() {
            return self.link.with(|session| character_to_play(session, account));
        }
        self.link.transaction(|session| {
            let is_member = is_member(session, self.server)?;
            let mut holder = character_to_play(session, account)?;
            for (key, mut change) in pending(session, account)?.into_iter().filter(|_| is_member) {
                let holder = holder.get_or_insert_with(Holder::newcomer);
                change.apply(holder);
                if let Some(item) = &change.new {
                    session.query(
                        "INSERT INTO items VALUES ($1, $2)",
                        &[&(item.id.0 as i64), &item.kind],
                    )?;
                }
                write_holders(
                    session,
                    [(&*Holder::character_key(account), Some(&*holder))].into(),
                )?;
                put_item_change(session, account, &key, &change)?;
            }
            Ok(holder)
        })
    }
}
