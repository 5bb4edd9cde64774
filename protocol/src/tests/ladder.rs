//! The bytes of what is said about matches by mail, spectators and the ladder.

use crate::ladder::*;
use crate::lobby::ModeTerms;
use crate::mail::*;
use crate::watching::ListedBattle;
use crate::*;

const BATTLE: BattleId = BattleId(0x0102_0304_0506_0708);

fn word() -> String {
    "word".to_owned()
}

fn player() -> PlayerInfo {
    PlayerInfo { seat: Seat(1), team: Team(2), name: word(), computer: false }
}

fn client_messages() -> Vec<ClientMessage> {
    let battle = BATTLE;
    vec![
        ClientMessage::QuickMatch { mode: word(), squad: word() },
        ClientMessage::CreateRoom { mode: word(), squad: word() },
        ClientMessage::PlayComputer { mode: word(), squad: word(), timer: true },
        ClientMessage::ListMatches,
        ClientMessage::OpenMatch { battle, round: Some(3) },
        ClientMessage::QueueParty,
        ClientMessage::ListBattles { mode: word(), before: Some(1 << 40) },
        ClientMessage::Watch { battle, team: Some(Team(2)) },
        ClientMessage::AllowWatching { on: true },
        ClientMessage::ListHistory { before: Some(battle) },
        ClientMessage::FetchReplay { battle },
        ClientMessage::ListRanks { mode: word(), skip: 50 },
        ClientMessage::Mute { battle, name: word(), on: true },
        ClientMessage::Report { battle, name: word(), reason: "Why".into() },
        ClientMessage::RoundSeen { battle, round: 3 },
    ]
}

fn server_messages() -> Vec<ServerMessage> {
    let (battle, mode, map, players) = (BATTLE, word, || "map".to_owned(), || vec![player()]);
    let running = MailMatch {
        battle,
        mode: mode(),
        map: map(),
        seat: Seat(1),
        players: players(),
        round: 3,
        your_turn: true,
        not_ready: vec![Seat(0)],
        deadline: Some(1 << 31),
    };
    let entry =
        MailEntry { id: battle, mode: mode(), code: Some(word()), players: vec![word()], since: 9 };
    let listed = ListedBattle {
        battle,
        mode: mode(),
        map: map(),
        players: players(),
        began: 1 << 40,
        rounds_late: Some(2),
        open_sides: vec![Team(1)],
    };
    let seat = PastSeat {
        player: player(),
        squad: word(),
        fate: Fate::WON,
        kills: 2,
        damage: 170,
        rating: Some((1500, 1540)),
    };
    let past = PastBattle {
        battle,
        finished: 9,
        place: mode(),
        outcome: Outcome { ending: Ending::CANCELLED, winner: None },
        team: Team(2),
        map: map(),
        rounds: 7,
        scores: vec![(Team(2), 4)],
        seat: Some(Seat(1)),
        seats: vec![seat],
    };
    let rank = Rank { place: Some(1), name: word(), rating: 1540, battles: 3, wins: 2 };
    vec![
        ServerMessage::Welcome { account: word(), modes: Vec::new() },
        ServerMessage::Queued { mode: mode() },
        ServerMessage::Matches { matches: vec![running], entries: vec![entry] },
        ServerMessage::Battles { battles: vec![listed] },
        ServerMessage::Watchable { allowing: vec![Seat(1)], open: true },
        ServerMessage::History { battles: vec![past] },
        ServerMessage::KeptReplay { battle, bytes: vec![1, 2] },
        ServerMessage::Ranks {
            board: Leaderboard { mode: mode(), ranks: vec![rank.clone()], own: Some(rank) },
        },
        ServerMessage::Muted { names: vec![word()] },
        ServerMessage::Reported { name: word() },
        ServerMessage::Recap { view: View::default(), results: vec![vec![1, 2]], unseen_from: 3 },
    ]
}

/// A line of this snapshot never changes.
#[test]
fn they_keep_their_bytes() {
    let (mut lines, party) = (Vec::new(), Some(PartyTag { key: 77, size: 2 }));
    let extras =
        ClientExtras { quick_key: 5, room_key: 6, solo_key: 7, party, ..Default::default() };
    for message in client_messages() {
        let bytes = message.encode_with(&extras);
        assert_eq!(ClientMessage::decode(&bytes), Ok(message));
        lines.push(format!("client {}", hex::encode(bytes)));
    }
    let terms = vec![ModeTerms {
        mode: word(),
        planning_ms: 86_400_000,
        by_mail: true,
        rated: true,
        spectators: false,
    }];
    let extras =
        ServerExtras { terms, queue_entry: Some(BATTLE), queued_with: party, ..Default::default() };
    for message in server_messages() {
        let bytes = message.encode_with(&extras);
        assert_eq!(ServerMessage::decode(&bytes), Ok(message));
        lines.push(format!("server {}", hex::encode(bytes)));
    }
    lines.extend(Fate::ALL.iter().map(|code| format!("fate {} {code:?}", code.0)));
    insta::assert_snapshot!(lines.join("\n"));
}
