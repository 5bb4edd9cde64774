//! Takes what players ask that only the store can answer.

use std::sync::Arc;

use wego_protocol::limits::{MAX_CHAT_CHARS, is_plain_text, is_player_name};
use wego_protocol::net::PeerId;
use wego_protocol::{BattleId, ClientMessage, Reason, ServerMessage};

use super::complaints::Complaint;
use super::errands::{Errands, Finding, or_busy};
use super::lobby::{Lobby, Place};
use super::mail::Overview;
use super::queries;
use super::visits::{Grounds, tell_list};
use crate::rating::Rating;
use crate::room::refusal;
use crate::store::shared::{mutes, ratings};

/// What he is told after a login, before he is told that he is idle.
pub(super) struct Greeting {
    account: Arc<str>,
    peer: PeerId,
    /// Whether he has yet to be told where he is.
    is_awaited: bool,
    /// `None` if the store failed.
    found: Option<(Mutes, Option<Overview>)>,
}

/// Each account that he has muted, and its name.
pub(super) type Mutes = Vec<(String, String)>;

/// Whether it is one for `ask`.
pub(super) fn takes(message: &ClientMessage) -> bool {
    use ClientMessage::{FetchReplay, ListBattles, ListHistory, ListRanks, Mute, Report};
    matches!(
        message,
        ListBattles { .. }
            | ListHistory { .. }
            | ListRanks { .. }
            | FetchReplay { .. }
            | Mute { .. }
            | Report { .. }
    )
}

/// Whether it gives the store work, apart from a request for a seat or a plan.
pub(super) fn needs_store(message: &ClientMessage, place: Place) -> bool {
    use ClientMessage::*;
    match message {
        ListMatches | OpenMatch { .. } | Watch { .. } => true,
        Choose { .. } | StartRoom | QueueParty | Cancel => {
            matches!(place, Place::Visiting(visit) if visit.entry().is_some())
        }
        _ => takes(message),
    }
}

/// `date` is in seconds since 1970.
pub(super) fn ask(
    (account, peer): (&Arc<str>, PeerId),
    message: &ClientMessage,
    date: u64,
    lobby: &mut Lobby,
    errands: &Errands,
) -> Result<(), Reason> {
    let (account, kind) = (account.clone(), message.kind());
    match message.clone() {
        ClientMessage::Mute { name, .. } | ClientMessage::Report { name, .. }
            if !is_player_name(&name) =>
        {
            return Err(Reason::UNKNOWN_PLAYER);
        }
        ClientMessage::Mute { battle, name, on } => {
            let complaint = Complaint::new(&account, battle, &name, lobby);
            errands.send(lobby, move |store| {
                Finding::Mutes(account, or_busy(complaint.mute(store, on)))
            });
        }
        ClientMessage::Report { reason, .. } if !is_plain_text(&reason, MAX_CHAT_CHARS) => {
            return Err(Reason::BAD_TEXT);
        }
        ClientMessage::Report { battle, name, reason } => {
            let complaint = Complaint::new(&account, battle, &name, lobby);
            errands.send(lobby, move |store| {
                let filed = or_busy(complaint.report(store, date, &reason));
                Finding::Reply(
                    peer,
                    kind,
                    filed.map(|()| Box::new(ServerMessage::Reported { name })),
                )
            });
        }
        question => {
            let client = lobby.accounts().get(&account).ok_or(Reason::NOT_SEATED)?.client.clone();
            let config = lobby.config().clone();
            errands.send(lobby, move |store| {
                Finding::Reply(
                    peer,
                    kind,
                    or_busy(queries::answer(store, &config, (&account, &client), &question))
                        .map(Box::new),
                )
            });
        }
    }
    Ok(())
}

pub(super) fn greet(
    (account, peer): (Arc<str>, PeerId),
    is_awaited: bool,
    lobby: &mut Lobby,
    errands: &Errands,
) {
    errands.send(lobby, move |store| {
        let found = store.with_sql(|sql| {
            let mutes = mutes::of(sql, &account)?;
            Ok(Ok((mutes, Overview::read_unless_empty(sql, &account)?)))
        });
        Finding::Greeting(Box::new(Greeting {
            account,
            peer,
            is_awaited,
            found: or_busy(found).ok(),
        }))
    });
}

/// If the store fails, he is paired as a newcomer.
pub(super) fn fetch_rating(account: Arc<str>, mode: String, lobby: &mut Lobby, errands: &Errands) {
    errands.send(lobby, move |store| {
        let rating = or_busy(store.with_sql(|sql| ratings::of(sql, &account, &mode).map(Ok)));
        Finding::Rating(account, mode, rating.unwrap_or(Rating::NEWCOMER).shown())
    });
}

/// If the store has failed, he plays on and it is asked again. Says for whom that is.
pub(super) fn take_greeting(
    Greeting { account, peer, is_awaited, found }: Greeting,
    at: &mut Grounds<'_>,
) -> Option<(Arc<str>, PeerId)> {
    if at.lobby.accounts().peer_of(&account) != Some(peer) {
        return None;
    }
    let has_failed = found.is_none();
    let (mutes, overview) = found.unwrap_or_default();
    if !mutes.is_empty() {
        tell_mutes(&account, Ok(mutes), at.lobby);
    }
    overview.into_iter().for_each(|overview| tell_list(&account, &overview, at));
    if is_awaited && at.lobby.accounts().place_of(&account) == Place::Idle {
        at.lobby.place_anew(&account);
    }
    has_failed.then_some((account, peer))
}

pub(super) fn tell_mutes(account: &str, mutes: Result<Mutes, Reason>, lobby: &mut Lobby) {
    let told = mutes.map(|mutes| {
        let (accounts, names) = mutes.into_iter().unzip();
        lobby.accounts_mut().set_muted(account, accounts);
        ServerMessage::Muted { names }
    });
    let request = ClientMessage::Mute { battle: BattleId(0), name: String::new(), on: true };
    let peer = lobby.accounts().peer_of(account);
    lobby.outbox().send(peer, told.unwrap_or_else(|why| refusal(Ok(&request), why.into())));
}
