//! The bytes of what is said before and after a battle, and of the extra fields.

use crate::lobby::*;
use crate::*;

fn word() -> String {
    "word".to_owned()
}

fn report() -> Report {
    let (seat, departure) = (Seat(1), Some(Departure::AWAY));
    let squads = vec![SquadReport { seat, departure, soldiers: vec![(word(), 40)] }];
    Report { rounds: 7, conceded_by: Some(seat), squads }
}

fn guide() -> Guide {
    let (name, title, description) = (word(), "Title".to_owned(), "About".to_owned());
    let stats = Stats { agility: 3, endurance: 9 };
    let soldier =
        SoldierGuide { name: word(), stats, weapons: vec![word()], gear: vec![(word(), 2)] };
    let squad =
        SquadGuide { name: word(), title: word(), description: word(), soldiers: vec![soldier] };
    let (hexes, round_ms, points, maps) = (true, 5000, Some(12), vec![word()]);
    let mode = ModeGuide { name, title, description, hexes, round_ms, points, maps };
    Guide { modes: vec![mode], squads: vec![squad], has_world: true }
}

fn client_messages() -> Vec<ClientMessage> {
    let credential = Credential::Ticket(word());
    vec![
        ClientMessage::Login { name: word(), credential, instance: 1, resume: false },
        ClientMessage::JoinRoom { code: word(), squad: word(), team: None },
        ClientMessage::DeathSeen,
        ClientMessage::PlayComputer { mode: word(), squad: String::new(), timer: true },
        ClientMessage::Choose { team: Some(Team(2)), squad: word(), ready: Some(false) },
        ClientMessage::Rematch { battle: BattleId(0xabcd), squad: word() },
    ]
}

fn server_messages() -> Vec<ServerMessage> {
    let (battle, seat, deadline) = (BattleId(0xabcd), Seat(1), ServerTime(30_000));
    let players = vec![PlayerInfo { seat, team: Team(2), name: word(), computer: false }];
    let outcome = Outcome { ending: Ending::QUIET, winner: Some(Team(1)) };
    let debrief = Debrief { battle, mode: word(), seat, players, outcome, report: report() };
    let room = WaitingRoom { code: word(), mode: word(), players: Vec::new(), seat };
    let joined =
        super::server_messages().into_iter().find(|it| matches!(it, ServerMessage::Joined { .. }));
    vec![
        ServerMessage::Welcome { account: word(), modes: Vec::new() },
        ServerMessage::Queued { mode: word() },
        ServerMessage::Waiting { room },
        joined.unwrap(),
        ServerMessage::Phase { round: 2, phase: Phase::PLANNING, deadline },
        ServerMessage::Ended { outcome, seed: [9; 32] },
        ServerMessage::Joining { place: word(), round: 2, deadline },
        ServerMessage::Roll {
            roll: Roll { away: vec![seat], out: vec![(Seat(2), Departure::KICKED)] },
        },
        ServerMessage::Missed { debrief: Box::new(debrief) },
        ServerMessage::RematchOffered { battle, by: vec![word()] },
        ServerMessage::Banned { ban: Ban { reason: word(), until: Some(1_800_000_000) } },
    ]
}

/// A line of this snapshot never changes.
#[test]
#[allow(clippy::needless_update, reason = "later extra fields stay unsent")]
fn later_messages_and_extra_fields_keep_their_bytes() {
    let (mut lines, extras) =
        (Vec::new(), ClientExtras { wants_guide: true, choosing: true, ..Default::default() });
    for message in client_messages() {
        let bytes = message.encode_with(&extras);
        let (read, its_extras) = ClientMessage::decode_with_extras(&bytes).unwrap();
        assert_eq!((read.encode_with(&its_extras), read), (bytes.clone(), message));
        lines.push(format!("client {}", hex::encode(bytes)));
    }
    let extras = ServerExtras {
        guide: Some(guide()),
        fills_at: Some(ServerTime(45_000)),
        picks: vec![Pick { seat: Seat(1), squad: word(), ready: true, away: false }],
        invited: Some(vec![word()]),
        gear_orders: true,
        untimed: true,
        report: report(),
        ..Default::default()
    };
    for message in server_messages() {
        let bytes = message.encode_with(&extras);
        let (read, its_extras) = ServerMessage::decode_with_extras(&bytes).unwrap();
        assert_eq!((read.encode_with(&its_extras), read), (bytes.clone(), message));
        lines.push(format!("server {}", hex::encode(bytes)));
    }
    let extras = ClientExtras { keeps_time: true, keeps_rules: true, ..Default::default() };
    lines.push(format!("client {}", hex::encode(client_messages()[0].encode_with(&extras))));
    let extras = ServerExtras { planning_ends: Some(ServerTime(60_000)), ..Default::default() };
    lines.push(format!("server {}", hex::encode(server_messages()[4].encode_with(&extras))));
    lines.extend(Departure::ALL.iter().map(|code| format!("departure {} {code:?}", code.0)));
    insta::assert_snapshot!(lines.join("\n"));
}
