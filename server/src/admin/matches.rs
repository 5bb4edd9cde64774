//! The routes that start matches, look them up, and call them off.

use std::time::Duration;

use hyper::StatusCode;
use serde_json::{Value, json};
use wego_content::hash::id_from_name;
use wego_protocol::mail::MAX_MATCHES;
use wego_protocol::{BattleId, Ending};

use super::call::{Answer, Call, Failure, account_id, json_reply, ok, retry_key};
use super::peers;
use crate::hub::{Hub, MatchOrder};
use crate::store::shared::summaries::{self, Summary};
use crate::store::shared::{entries, hex, mail};
use crate::store::{FinishedBattle, Owner, Store};

/// No mode has more seats.
const MAX_PLAYERS: usize = 64;
/// How often it is asked whether a match has been called off, and how far apart.
const TRIES: u32 = 100;
const PAUSE: Duration = Duration::from_millis(40);

enum Found {
    /// It has no summary if no server has written it since the first release.
    Running(Option<Box<Summary>>, Owner),
    Finished(Box<FinishedBattle>),
}

/// The battle's id follows from the key, so a retry finds it running or finished.
pub(super) fn battle_of_key(key: &str) -> Result<BattleId, Failure> {
    Ok(id_from_name(&format!("match/{}", retry_key(key)?)))
}

pub(super) async fn create(call: &Call, key: &str) -> Answer {
    let (battle, mut order): (_, MatchOrder) = (battle_of_key(key)?, call.json()?);
    for (index, player) in order.players.iter().enumerate() {
        account_id(&player.account).map_err(|Failure(_, why)| {
            Failure::invalid(format_args!("players[{index}].account: {why}"))
        })?;
    }
    let look = move |store: &mut dyn Store, ()| {
        // A match writes its players' names to their accounts, and so to the leaderboards.
        for player in order.players.iter_mut().take(MAX_PLAYERS).filter(|it| it.name.is_none()) {
            player.name = store.account(&player.account)?.map(|known| known.name);
        }
        Ok((store.is_running(battle)? || store.result(battle)?.is_some(), order))
    };
    let (exists, order) = call.hub_then_store(Some(battle), |_, _| Ok(()), look).await?;
    let by_mail = order.is_by_mail(&call.hub(|hub, _| hub.config().clone()).await?.game.modes);
    let accounts =
        order.players.iter().take(MAX_PLAYERS).filter(|_| !exists).map(|it| it.account.clone());
    let mut holds = Vec::new();
    if by_mail {
        let accounts: Vec<_> = accounts.collect();
        let check = move |store: &mut dyn Store, ()| {
            accounts.iter().try_for_each(|it| check_by_mail(store, it))
        };
        call.hub_then_store(
            None,
            |hub, now| {
                hub.read_mail_clock(now);
                Ok(())
            },
            check,
        )
        .await?;
    } else {
        for account in accounts.collect::<Vec<_>>() {
            holds.push(peers::bring_here(call, &account).await?);
        }
    }
    let (progress, key) = (call.progress.clone(), key.to_owned());
    let arrange = move |hub: &mut Hub, now| {
        if exists || hub.is_running(battle) {
            return Ok(StatusCode::OK);
        }
        progress.begin_change()?;
        Ok(hub.arrange(now, (battle, key), &order).map(|()| StatusCode::CREATED)?)
    };
    let status = call.hub_then_store(Some(battle), arrange, |_, status| Ok(status)).await?;
    Ok(json_reply(status, &json!({ "battle": hex(battle) })))
}

/// He may be on any server, so it is the store that knows.
fn check_by_mail(store: &mut dyn Store, account: &str) -> Result<(), Failure> {
    if store.with_sql(|sql| mail::is_barred(sql, account, crate::clock::unix_ms() / 1000))? {
        return Err(Failure::conflict(format_args!("{account} is banned")));
    }
    match store.with_sql(|sql| mail::count(sql, account))? {
        MAX_MATCHES.. => {
            Err(Failure::conflict(format_args!("{account} has {MAX_MATCHES} matches by mail")))
        }
        _ => Ok(()),
    }
}

/// Once all that its room has done here so far is durable.
async fn find(call: &Call, battle: BattleId) -> Result<Found, Failure> {
    let look = move |store: &mut dyn Store, ()| {
        // A room that ends meanwhile leaves a result, so that is asked for last.
        let is_running = store.is_running(battle)?;
        let (summary, owner) =
            (store.with_sql(|sql| summaries::find(sql, battle))?, store.owner(battle)?);
        match store.result(battle)? {
            Some(result) => Ok(Found::Finished(Box::new(result))),
            None if is_running => Ok(Found::Running(summary.map(Box::new), owner)),
            None => Err(Failure::missing(
                "there is no such match, or its result is past the retention limit",
            )),
        }
    };
    let is_an_arena = move |hub: &mut Hub, _| match hub.config().location(battle) {
        Some(_) => Err(Failure::invalid("that is a location")),
        None => Ok(()),
    };
    call.hub_then_store(Some(battle), is_an_arena, look).await
}

fn describe(battle: BattleId, summary: Option<&Summary>, date_of: &impl Fn(u64) -> u64) -> Value {
    let Some(summary @ Summary { mode, map, key, seats, turn, .. }) = summary else {
        return json!({ "battle": hex(battle), "state": "running" });
    };
    let seats = seats.iter().map(|(player, account)| {
        let awaited = turn.as_ref().map(|turn| turn.awaited.contains(&player.seat));
        json!({
            "seat": player.seat, "team": player.team, "name": player.name, "computer": player.computer,
            "account": Some(account).filter(|it| !it.is_empty()), "awaited": awaited,
        })
    });
    json!({
        "battle": hex(battle), "mode": mode, "map": map, "key": key, "seats": Value::from_iter(seats),
        "state": if summary.is_over_by_mail() { "finished" } else { "running" },
        "by_mail": turn.is_some(), "round": turn.as_ref().map(|turn| turn.round),
        "deadline": turn.as_ref().and_then(|turn| turn.deadline).map(date_of),
    })
}

fn finished(battle: BattleId, result: &FinishedBattle) -> Answer {
    ok(json!({ "battle": hex(battle), "state": "finished", "result": result }))
}

pub(super) async fn look_up(call: &Call, battle: BattleId) -> Answer {
    match find(call, battle).await? {
        Found::Running(summary, _) => {
            ok(describe(battle, summary.as_deref(), &call.hub(|hub, _| hub.mail_dates()).await?))
        }
        Found::Finished(result) => finished(battle, &result),
    }
}

/// It answers once the result is durable.
pub(super) async fn cancel(call: &Call, battle: BattleId) -> Answer {
    for _ in 0..TRIES {
        match find(call, battle).await? {
            Found::Finished(result) if result.ending == Ending::CANCELLED.label() => {
                return finished(battle, &result);
            }
            Found::Finished(_) => return Err(Failure::conflict("it has been played to its end")),
            Found::Running(_, Owner::Peer(peer)) if !call.forwarded => {
                return peers::relay(call, &peer).await;
            }
            Found::Running(summary, _) => {
                let by_mail = summary.is_some_and(|it| it.turn.is_some());
                call.progress.begin_change()?;
                call.hub(move |hub, now| hub.cancel(now, battle, by_mail)).await?;
            }
        }
        tokio::time::sleep(PAUSE).await;
    }
    Err(Failure::unavailable("the match is moving between servers"))
}

pub(super) async fn of_account(call: &Call, id: &str) -> Answer {
    let id = account_id(id)?;
    let list = move |store: &mut dyn Store, date_of| {
        let (matches, entries) = store
            .with_sql(|sql| Ok((mail::of_account(sql, &id)?, entries::of_account(sql, &id)?)))?;
        let matches = matches.iter().map(|it| describe(it.battle, Some(&it.summary), &date_of));
        let entries = entries.iter().map(|entry| {
            let accounts = Vec::from_iter(entry.company.members.iter().map(|it| &it.account));
            json!({ "mode": entry.mode, "code": entry.code, "since": entry.since_ms / 1000, "accounts": accounts })
        });
        Ok(json!({ "matches": Value::from_iter(matches), "entries": Value::from_iter(entries) }))
    };
    ok(call.hub_then_store(None, |hub, _| Ok(hub.mail_dates()), list).await?)
}
