//! The released bytes.

mod growth;
mod ladder;
mod lobby;

use crate::*;

const ANN: SoldierId = SoldierId(0x1234_5678);
const AT: Cell = Cell::new(3, 300);
const POSE: Pose = Pose { cell: AT, facing: Facing::NW, posture: Posture::Prone };

fn every_order() -> Plan {
    let (item, pile, mode) = (ItemId(1 << 60), PileId(9), FireMode::Aimed);
    let orders = vec![
        Order::Move { gait: Gait::Run, long: true, given: 2, waypoints: vec![AT, Cell::new(1, 1)] },
        Order::Turn { facing: Facing::S },
        Order::Pose { posture: Posture::Crouch },
        Order::Shoot { target: ANN, mode },
        Order::ShootCell { cell: AT, mode },
        Order::Wait { time: Millis(150) },
        Order::Reload,
        Order::Switch,
        Order::Throw { item, cell: AT },
        Order::Medicate { item },
        Order::Stow { item, slot: Slot::Armor(Zone::Legs) },
        Order::Open { pile },
        Order::Loot { pile, item: Some(item) },
        Order::Move { gait: Gait::Walk, long: false, given: 0, waypoints: vec![AT] },
        Order::Watch { standing: true },
        Order::Exit,
    ];
    Plan {
        queues: vec![
            Queue { soldier: SoldierId(1), orders: vec![Order::Reload] },
            Queue { soldier: ANN, orders },
        ],
    }
}

fn gear_orders() -> Plan {
    let (item, pile) = (ItemId(1 << 60), PileId(9));
    let orders = vec![
        Order::Drop { item },
        Order::Take { pile, item: Some(item) },
        Order::Take { pile, item: None },
        Order::Heal { item },
        Order::Merge { item },
    ];
    Plan { queues: vec![Queue { soldier: ANN, orders }] }
}

fn every_event() -> Story {
    let (item, by, reason) = (ItemKind(2), Some(ANN), Reason::NO_LINE);
    let kinds = [
        EventKind::Sighted { pose: POSE, health: 75, weapon: Some(item), red: true },
        EventKind::Lost,
        EventKind::Moved {
            legs: vec![Leg {
                delay: Millis(80),
                facing: Facing::N,
                steps: 7,
                step_time: Millis(333),
            }],
        },
        EventKind::Posed { posture: Posture::Stand },
        EventKind::Shot { weapon: item, mode: FireMode::Burst, overwatch: true, cell: Some(AT) },
        EventKind::Struck {
            by,
            direction: Some(Facing::W),
            impact: Impact::Critical,
            zone: Some(Zone::Head),
            damage: 39,
            health: 61,
        },
        EventKind::Died,
        EventKind::Threw { item },
        EventKind::Blast { item, cell: AT },
        EventKind::Healed { health: 90 },
        EventKind::Armed { weapon: None },
        EventKind::Blocked { cell: AT, by },
        EventKind::Did { deed: Deed::SWAPPED },
        EventKind::Skipped { order: 3, reason },
        EventKind::StoodDown { reason },
        EventKind::Finished,
        EventKind::Marked { red: true },
        EventKind::Left,
        EventKind::FoundObstacle { cell: AT, ground: Ground::Medium },
        EventKind::FoundPile { pile: PileId(9), cell: AT, corpse: true },
    ];
    let event = |(index, kind): (u32, EventKind)| Event {
        ms: Millis(index * 250),
        soldier: by.filter(|_| index < 16),
        kind,
    };
    Story { events: (0..).zip(kinds.into_iter().rev()).map(event).collect() }
}

#[allow(
    clippy::needless_update,
    reason = "added lists stay empty, so the bytes are the released ones"
)]
fn full_view() -> View {
    let item = Item {
        id: ItemId(5),
        kind: ItemKind(1),
        cartridges: 12,
        durability: 400,
        bound: true,
        reference: Some("ref".into()),
    };
    let standing =
        Standing { route: Some(LongRoute { gait: Gait::Walk, waypoints: vec![AT] }), watch: true };
    View {
        profiles: vec![Profile {
            id: ANN,
            team: Team(1),
            seat: Seat(0),
            name: "Ann".into(),
            armor: [None, Some(ItemKind(4)), None, None, None, None],
        }],
        soldiers: vec![SeenSoldier {
            id: ANN,
            presence: Presence::LastSeen,
            pose: POSE,
            health: 50,
            weapon: None,
            red: true,
        }],
        comrades: vec![Comrade {
            id: ANN,
            stats: Stats { agility: 3, endurance: 9 },
            hand: 1,
            standing,
        }],
        items: vec![PlacedItem { item, place: Place::Soldier(ANN, Slot::Belt(2)) }],
        piles: vec![Pile { id: PileId(9), cell: AT, corpse: false, open: true }],
        obstacles: vec![(AT, Ground::High)],
        ..View::default()
    }
}

fn client_messages() -> Vec<ClientMessage> {
    let (battle, word) = (BattleId(0xabcd), || "word".to_owned());
    vec![
        ClientMessage::Login {
            name: word(),
            credential: Credential::Guest([7; 32]),
            instance: 1,
            resume: true,
        },
        ClientMessage::Login {
            name: word(),
            credential: Credential::Ticket(word()),
            instance: 1,
            resume: false,
        },
        ClientMessage::QuickMatch { mode: word(), squad: String::new() },
        ClientMessage::CreateRoom { mode: word(), squad: word() },
        ClientMessage::JoinRoom { code: word(), squad: word(), team: Some(Team(2)) },
        ClientMessage::StartRoom,
        ClientMessage::Cancel,
        ClientMessage::Plan { battle, round: 2, serial: 3, ready: true, plan: every_order() },
        ClientMessage::Ready { battle, round: 2, ready: false },
        ClientMessage::Resign { battle },
        ClientMessage::Leave { battle },
        ClientMessage::Chat { team_only: true, text: word() },
        ClientMessage::EnterWorld,
        ClientMessage::Act { location: battle, plan: Plan::default() },
        ClientMessage::Act { location: battle, plan: gear_orders() },
    ]
}

fn server_messages() -> Vec<ServerMessage> {
    let (round, serial, seat, word) = (2, 3, Seat(1), || "word".to_owned());
    let players = vec![PlayerInfo { seat, team: Team(2), name: word(), computer: true }];
    let map = KnownMap {
        name: word(),
        width: 2,
        height: 2,
        charted: true,
        cells: vec![Ground::Free, Ground::Small, Ground::Medium, Ground::High],
        landmarks: Landmarks { city: true, exits: vec![(AT, word())] },
    };
    let briefing = Briefing {
        battle: BattleId(1),
        location: true,
        mode: word(),
        seat,
        team: Team(2),
        players: players.clone(),
        seed_hash: [8; 32],
        sim_version: 1,
        rules: "{}".into(),
        map,
    };
    let gone = View {
        piles: vec![Pile { id: PileId(1), cell: AT, corpse: true, open: true }],
        obstacles: full_view().obstacles,
        ..View::default()
    };
    vec![
        ServerMessage::Welcome {
            account: word(),
            modes: vec![ModeInfo {
                name: word(),
                teams: 2,
                players_per_team: 3,
                computers: 1,
                squads: vec![word()],
            }],
        },
        ServerMessage::Idle,
        ServerMessage::Queued { mode: word() },
        ServerMessage::Waiting { room: WaitingRoom { code: word(), mode: word(), players, seat } },
        ServerMessage::Joined { briefing: Box::new(briefing), round, view: full_view() },
        ServerMessage::LastRound { round, story: Story::default() },
        ServerMessage::StandingPlan { round, serial, plan: Plan::default() },
        ServerMessage::Phase { round, phase: Phase::PLANNING, deadline: ServerTime(30_000) },
        ServerMessage::PlanStands { round, serial },
        ServerMessage::Readiness { round, ready: vec![seat] },
        ServerMessage::RoundPlayed {
            round,
            serial,
            locked: ServerTime(1),
            story: every_event(),
            update: full_view().update_since(&gone),
        },
        ServerMessage::Ended {
            outcome: Outcome { ending: Ending::QUIET, winner: Some(Team(1)) },
            seed: [9; 32],
        },
        ServerMessage::ReplayPart { last: true, bytes: vec![0x1f, 0x8b] },
        ServerMessage::Refused {
            request: 7,
            serial,
            refusal: Refusal { reason: Reason::NO_ROUTE, soldier: Some(ANN), order: Some(1) },
        },
        ServerMessage::Chat { seat, team_only: false, text: word() },
        ServerMessage::Scene {
            fight: Some(Fight { battle: BattleId(2), seed_hash: [6; 32] }),
            round,
            view: View::default(),
        },
        ServerMessage::Passed { story: Story::default(), update: ViewUpdate::default() },
        ServerMessage::Said { name: word(), text: word() },
        ServerMessage::Announcement { text: word() },
        ServerMessage::Draining { on: true },
        ServerMessage::Redirect { address: word() },
    ]
}

/// A line of this snapshot never changes. New kinds add lines.
#[test]
fn todays_messages_keep_their_bytes() {
    let mut lines = Vec::new();
    for message in client_messages() {
        lines.push(format!("client {}", hex::encode(message.encode())));
        assert_eq!(ClientMessage::decode(&message.encode()), Ok(message));
    }
    for message in server_messages() {
        lines.push(format!("server {}", hex::encode(message.encode())));
        assert_eq!(ServerMessage::decode(&message.encode()), Ok(message));
    }
    lines.extend(Reason::ALL.iter().map(|code| format!("reason {} {code:?}", code.0)));
    lines.extend(Farewell::ALL.iter().map(|code| format!("farewell {} {code:?}", code.0)));
    lines.extend(Deed::ALL.iter().map(|code| format!("deed {} {code:?}", code.0)));
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_cut_message_is_malformed_and_a_large_one_is_refused_unread() {
    for bytes in client_messages().iter().map(ClientMessage::encode) {
        assert!(
            (0..bytes.len()).all(
                |length| ClientMessage::decode(&bytes[..length]) == Err(DecodeError::Malformed)
            )
        );
        assert_eq!(
            ClientMessage::decode(&[bytes, vec![0; 25_000]].concat()),
            Err(DecodeError::TooLarge)
        );
    }
}

fn largest_plan() -> Plan {
    let queue = |soldier: u64| {
        let throw = |index: u64| Order::Throw {
            item: ItemId((index + soldier).wrapping_mul(0x9e37_79b9_7f4a_7c15)),
            cell: Cell::new(index as u16 * 16, 1023 - index as u16 * 16),
        };
        let waypoints = (0..limits::MAX_WAYPOINTS as u16)
            .map(|index| Cell::new(index * 8, index * 7))
            .collect();
        let orders = (1..limits::MAX_ORDERS as u64).map(throw).chain([Order::Move {
            gait: Gait::Run,
            long: true,
            given: 0,
            waypoints,
        }]);
        Queue { soldier: SoldierId(soldier as u32), orders: orders.collect() }
    };
    Plan { queues: (0..limits::MAX_SQUAD as u64).map(queue).collect() }
}

#[test]
fn the_largest_lawful_plan_is_within_the_cap() {
    let plan = largest_plan();
    let message =
        ClientMessage::Plan { battle: BattleId(1), round: 1, serial: 1, ready: true, plan };
    assert!(ClientMessage::decode(&message.encode()) == Ok(message));
}

#[test]
fn text_that_could_steer_a_terminal_is_not_plain() {
    assert!(["Ann", "<b>Zoë</b>", "木"].iter().all(|text| limits::is_plain_text(text, 10)));
    assert!(
        !["", "  ", "a\nb", "\u{1b}[2J", "a\u{202e}b", "eleven char"]
            .iter()
            .any(|text| limits::is_plain_text(text, 10))
    );
}
