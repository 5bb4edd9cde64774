//! Matches by mail, battles to watch, past battles and leaderboards, as JSON.

use wego_protocol::ladder::{Leaderboard, PastBattle, PastSeat, Rank};
use wego_protocol::mail::{MailEntry, MailMatch};
use wego_protocol::watching::{ListedBattle, Vantage};
use wego_protocol::{BattleId, ClientMessage, PlayerInfo, Seat};

use super::id::{HexId, Id};
use super::shapes::{self, Event, MailMatches, Seated};
use super::{endings, goals};

fn seated(player: PlayerInfo, own: Option<Seat>) -> Seated {
    Seated {
        own: own == Some(player.seat),
        name: player.name,
        team: player.team.into(),
        computer: player.computer,
    }
}

pub(super) fn mail(matches: Vec<MailMatch>, entries: Vec<MailEntry>) -> MailMatches {
    let describe = |it: MailMatch| {
        let not_ready = it.players.iter().filter(|player| it.not_ready.contains(&player.seat));
        shapes::MailMatch {
            waiting_for: not_ready.map(|player| player.name.clone()).collect(),
            battle: HexId(it.battle),
            mode: it.mode,
            map: it.map,
            players: it.players.into_iter().map(|player| seated(player, Some(it.seat))).collect(),
            round: it.round,
            your_turn: it.your_turn,
            deadline: it.deadline,
            over: it.deadline.is_none(),
        }
    };
    let entry = |MailEntry { id, mode, code, players, since }| shapes::MailEntry {
        battle: HexId(id),
        mode,
        code,
        players,
        since,
    };
    MailMatches {
        matches: matches.into_iter().map(describe).collect(),
        entries: entries.into_iter().map(entry).collect(),
    }
}

pub(super) fn battles(listed: Vec<ListedBattle>) -> Event {
    let describe = |it: ListedBattle| shapes::ListedBattle {
        battle: HexId(it.battle),
        mode: it.mode,
        map: it.map,
        players: it.players.into_iter().map(|player| seated(player, None)).collect(),
        began: it.began,
        rounds_late: it.rounds_late,
        open_sides: it.open_sides.into_iter().map(Id::from).collect(),
    };
    Event::Battles { battles: listed.into_iter().map(describe).collect() }
}

pub(super) fn vantage(vantage: Vantage) -> shapes::Vantage {
    match vantage {
        Vantage::Side(team) => shapes::Vantage { team: Some(team.into()), rounds_late: None },
        Vantage::Field(late) => shapes::Vantage { team: None, rounds_late: Some(late) },
    }
}

pub(super) fn history(past: Vec<PastBattle>) -> Event {
    let describe = |it: PastBattle| {
        let seat = |PastSeat { player, squad, fate, kills, damage, rating }| {
            let (rating_before, rating_after) = rating.unzip();
            shapes::PastSeat {
                player: seated(player, it.seat),
                squad,
                fate: fate.label(),
                kills,
                damage,
                rating_before,
                rating_after,
            }
        };
        let has_details = !it.seats.is_empty();
        shapes::PastBattle {
            battle: HexId(it.battle),
            finished: it.finished,
            place: it.place,
            reason: it.outcome.ending.label(),
            result: endings::result_for(it.team, it.outcome),
            winner: it.outcome.winner.map(Id::from),
            map: has_details.then_some(it.map),
            rounds: has_details.then_some(it.rounds),
            scores: goals::scores(&it.scores),
            seats: it.seats.into_iter().map(seat).collect(),
        }
    };
    Event::History { results: past.into_iter().map(describe).collect() }
}

pub(super) fn leaderboard(Leaderboard { mode, ranks, own }: Leaderboard) -> Event {
    let rank = |Rank { place, name, rating, battles, wins }| shapes::Rank {
        place,
        name,
        rating,
        battles,
        wins,
    };
    Event::Leaderboard { mode, ranks: ranks.into_iter().map(rank).collect(), own: own.map(rank) }
}

/// The command behind a kind of message, if it asks for something that an event answers.
pub(super) fn question(kind: u8) -> Option<&'static str> {
    use ClientMessage::*;
    let (battle, text) = (BattleId(0), String::new);
    let questions = [
        (ListMatches, "matches"),
        (OpenMatch { battle, round: None }, "open_match"),
        (ListBattles { mode: text(), before: None }, "battles"),
        (Watch { battle, team: None }, "watch"),
        (ListHistory { before: None }, "history"),
        (FetchReplay { battle }, "fetch_replay"),
        (ListRanks { mode: text(), skip: 0 }, "leaderboard"),
        (Mute { battle, name: text(), on: true }, "mute"),
        (Report { battle, name: text(), reason: text() }, "report"),
    ];
    questions.into_iter().find(|(message, _)| message.kind() == kind).map(|(_, name)| name)
}
