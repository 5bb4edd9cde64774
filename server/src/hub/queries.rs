//! Answers what players ask of the store: battles to watch, their history, replays and leaderboards.

use std::cmp::Reverse;
use std::path::Path;

use wego_content::game::Mode;
use wego_protocol::ladder::{Leaderboard, PastBattle, PastSeat, Rank};
use wego_protocol::limits::MAX_SERVER_MESSAGE;
use wego_protocol::watching::ListedBattle;
use wego_protocol::{BattleId, ClientMessage, Outcome, PlayerInfo, Reason, ServerMessage, Team};

use super::lobby::Client;
use crate::settings::Config;
use crate::store::shared::history::{self, SeatResult};
use crate::store::shared::ratings::{self, Standing};
use crate::store::shared::summaries;
use crate::store::{Archive, FinishedBattle, Store, data_dir};

const PAGE: u32 = 50;
/// Of each mode: enough for a page, though his own are left out and many began together.
const BATTLES_READ: u32 = 3 * PAGE;
const MAX_REPLAY_BYTES: usize = MAX_SERVER_MESSAGE - 1024;

type Answer = anyhow::Result<Result<ServerMessage, Reason>>;

pub(super) fn answer(
    store: &mut dyn Store,
    config: &Config,
    (account, client): (&str, &Client),
    question: &ClientMessage,
) -> Answer {
    let is_meant = |mode: &&Mode, name: &str| {
        name.is_empty() || wego_content::names::same(&mode.info.name, name)
    };
    let offered = config.game.modes.all().filter(|mode| mode.edition <= client.edition);
    match question {
        ClientMessage::ListBattles { mode, .. } | ClientMessage::ListRanks { mode, .. }
            if !offered.clone().any(|it| is_meant(&it, mode)) =>
        {
            Ok(Err(Reason::UNKNOWN_MODE))
        }
        ClientMessage::ListBattles { mode, before } => {
            let modes =
                offered.filter(|it| is_meant(it, mode) && client.may_watch(it.terms.spectators));
            battles(store, modes, (account, client), before.unwrap_or(u64::MAX))
        }
        ClientMessage::ListRanks { mode, skip } => {
            match offered.filter(|it| is_meant(it, mode)).find(|it| it.terms.rated) {
                Some(mode) => ranks(store, account, &mode.info.name, *skip),
                None => Ok(Err(Reason::NOT_RATED)),
            }
        }
        ClientMessage::ListHistory { before } => {
            let results = store.with_sql(|sql| history::of_account(sql, account, *before, PAGE))?;
            let battles =
                results.into_iter().filter_map(|result| past_battle(result, account)).collect();
            Ok(Ok(ServerMessage::History { battles }))
        }
        ClientMessage::FetchReplay { battle } => {
            replay(store, &config.settings.data_dir, account, *battle)
        }
        _ => Ok(Err(Reason::MALFORMED)),
    }
}

fn battles<'a>(
    store: &mut dyn Store,
    modes: impl Iterator<Item = &'a Mode>,
    (account, client): (&str, &Client),
    before_ms: u64,
) -> Answer {
    let mut battles = Vec::new();
    for mode in modes {
        let listed = store
            .with_sql(|sql| summaries::listed(sql, &mode.info.name, before_ms, BATTLES_READ))?;
        battles.extend(listed.into_iter().filter_map(|(battle, began, summary)| {
            let (players, is_his_own) = (summary.players(), summary.seat_of(account).is_some());
            let terms =
                summary.watching.filter(|it| client.may_watch(it.spectators) && !is_his_own)?;
            let (mode, map, rounds_late, open_sides) =
                (summary.mode, summary.map, terms.rounds_late, terms.open_sides);
            Some(ListedBattle { battle, mode, map, players, began, rounds_late, open_sides })
        }));
    }
    battles.sort_by_key(|listed| Reverse((listed.began, listed.battle)));
    // The next page is asked for by date, so those of one date stay together.
    let last = battles.get(PAGE as usize - 1).map_or(0, |listed| listed.began);
    battles.retain(|listed| listed.began >= last);
    battles.truncate(BATTLES_READ as usize);
    Ok(Ok(ServerMessage::Battles { battles }))
}

fn ranks(store: &mut dyn Store, account: &str, mode: &str, skip: u32) -> Answer {
    let rank = |Standing { place, name, rating, battles, wins, .. }| Rank {
        place,
        name,
        rating,
        battles,
        wins,
    };
    let (page, own) = store.with_sql(|sql| {
        Ok((ratings::page(sql, mode, skip, PAGE)?, ratings::standing_in(sql, account, mode)?))
    })?;
    let own = own.map(rank);
    let board =
        Leaderboard { mode: mode.to_owned(), ranks: page.into_iter().map(rank).collect(), own };
    Ok(Ok(ServerMessage::Ranks { board }))
}

/// It has no account but his own.
fn past_battle(result: FinishedBattle, account: &str) -> Option<PastBattle> {
    let seats = result.details.as_ref().map_or(&[][..], |details| &details.seats);
    let past_seat = |it: &SeatResult| PastSeat {
        player: PlayerInfo {
            seat: it.seat,
            team: it.team,
            name: it.name.clone(),
            computer: it.is_the_computers(),
        },
        squad: it.squad.clone(),
        fate: it.fate,
        kills: it.kills,
        damage: it.damage,
        rating: it.rating.map(|rating| (rating.before, rating.after)),
    };
    Some(PastBattle {
        battle: BattleId(u64::from_str_radix(&result.battle, 16).ok()?),
        finished: result.finished,
        outcome: Outcome {
            ending: serde_json::from_value(result.ending.into()).ok()?,
            winner: result.winner.map(Team),
        },
        team: Team(result.players.iter().find(|player| player.account == account)?.team),
        map: result.details.as_ref().map(|details| details.map.clone()).unwrap_or_default(),
        rounds: result.details.as_ref().map_or(0, |details| details.rounds),
        scores: result.scores.map(|scores| scores.by_team()).unwrap_or_default(),
        seat: seats.iter().find(|it| it.account.as_deref() == Some(account)).map(|it| it.seat),
        seats: seats.iter().map(past_seat).collect(),
        place: result.place,
    })
}

fn replay(store: &mut dyn Store, data_dir: &Path, account: &str, battle: BattleId) -> Answer {
    if store.with_sql(|sql| history::finished_ms(sql, account, battle))?.is_none() {
        return Ok(Err(Reason::UNKNOWN_BATTLE));
    }
    let path = Archive::path(&data_dir.join(data_dir::REPLAYS), battle);
    let bytes = match (store.replay(battle)?, path.metadata()) {
        (Some(bytes), _) => bytes,
        (None, Ok(file)) if file.len() <= MAX_REPLAY_BYTES as u64 => std::fs::read(path)?,
        (None, Ok(_)) => return Ok(Err(Reason::TOO_LARGE)),
        (None, Err(_)) => return Ok(Err(Reason::NO_REPLAY)),
    };
    let fits = bytes.len() <= MAX_REPLAY_BYTES;
    Ok(fits.then_some(ServerMessage::KeptReplay { battle, bytes }).ok_or(Reason::TOO_LARGE))
}
