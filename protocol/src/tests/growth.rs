//! Today's types against those of a later version, which the same macros make.

#![allow(unreachable_pub, reason = "the macros make public types")]

use serde_json::json;

use super::{ANN, AT, client_messages, full_view};
use crate::wire::{Part, write_block, write_mixed, write_part};
use crate::*;

mixed! {
    pub enum LaterEvent {
        2 => Lost,
        10 => Healed { health: u16 },
        99 => Smoked { cell: Cell, clouds: Vec<u8> },
    }
}

/// A view with the released lists, and these after them.
macro_rules! view_with {
    ($view:ident, $update:ident, $($added:tt)*) => {
        view! {
            pub struct $view;
            pub struct $update;
            first {
                profiles: Profile, by SoldierId = |profile| profile.id;
                soldiers: SeenSoldier, by SoldierId = |soldier| soldier.id;
                comrades: Comrade, by SoldierId = |comrade| comrade.id;
                items: PlacedItem, by ItemId = |placed| placed.item.id;
                piles: Pile, by PileId = |pile| pile.id;
                obstacles: (Cell, Ground), by Cell = |(cell, _)| *cell;
            }
            added { $($added)* }
        }
    };
}

view_with! { ReleasedView, ReleasedUpdate, }

view_with! {
    LaterView, LaterUpdate,
    doors: (Cell, Ground), by Cell = |(cell, _)| *cell;
    smoke: (Cell, u8), by Cell = |(cell, _)| *cell;
}

messages! {
    #[allow(clippy::large_enum_variant)]
    pub enum LaterServerMessage {
        2 => Idle + { motto: String },
        9 => PlanStands { round: u32, serial: u32 } + { spare: Millis, late: Vec<Seat> },
        11 => RoundPlayed {
            round: u32,
            serial: u32,
            locked: ServerTime,
            story: Story,
            update: LaterUpdate,
        },
        99 => Weather { rain: bool },
    }
    pub struct LaterServerExtras;
}

messages! {
    pub enum LaterClientMessage {
        8, max 64 => Ready { battle: BattleId, round: u32, ready: bool } + { note: String },
    }
    pub struct LaterClientExtras;
}

codes! {
    pub struct LaterEnding {
        200 => FLOODED, "flooded", "the field was flooded";
    }
}

/// What one version makes of another's bytes.
fn read_as<T: Part>(sent: &impl Part) -> T {
    T::from_bytes(&sent.to_bytes()).unwrap()
}

/// A later server's view over some rounds. Its added lists fill, change, stay and empty.
fn later_views() -> Vec<LaterView> {
    let (base, door, far) =
        (read_as::<LaterView>(&full_view()), (AT, Ground::High), Cell::new(9, 9));
    vec![
        LaterView::default(),
        LaterView { smoke: vec![(AT, 3)], ..base.clone() },
        LaterView { doors: vec![door], smoke: vec![(AT, 2), (far, 3)], ..base.clone() },
        LaterView { doors: vec![door], smoke: vec![(far, 3)], piles: Vec::new(), ..base.clone() },
        LaterView { doors: vec![door], ..base.clone() },
        base,
    ]
}

#[test]
fn old_and_new_clients_stay_in_step_with_a_server_that_has_more_lists() {
    let (mut old, mut new) = (ReleasedView::default(), LaterView::default());
    for pair in later_views().windows(2) {
        let update = pair[1].update_since(&pair[0]);
        assert!(!update.is_empty() && pair[1].update_since(&pair[1]).is_empty());
        let released = read_as::<ReleasedView>(&pair[1]).update_since(&old);
        assert!(read_as::<ReleasedUpdate>(&update) == released);
        assert!(released.is_empty() == (old == read_as(&pair[1])));
        assert!(old.apply(&read_as(&update)) && new.apply(&read_as(&update)));
        assert_eq!((&old, &new), (&read_as(&pair[1]), &pair[1]));
        assert_eq!(read_as::<LaterView>(&pair[1]), pair[1]);
    }
    assert_eq!(old.to_bytes(), full_view().to_bytes());
}

#[test]
fn a_client_that_knows_an_added_list_checks_it() {
    for server in later_views() {
        let update: LaterUpdate = read_as(&server.update_since(&server));
        let spoilers: [fn(&mut LaterView); 3] = [
            |view| view.doors.push((Cell::new(50, 0), Ground::Small)),
            |view| view.smoke.push((Cell::new(50, 0), 1)),
            |view| view.obstacles.push((Cell::new(50, 0), Ground::Small)),
        ];
        for spoil in spoilers {
            let mut client = server.clone();
            assert!(client.apply(&update));
            spoil(&mut client);
            assert!(!client.apply(&update));
        }
    }
}

#[test]
fn added_lists_are_empty_from_an_old_server_or_store_and_then_change_no_byte() {
    let update = full_view().update_since(&View::default());
    let stored = serde_json::to_string(&full_view()).unwrap();
    let later: LaterView = serde_json::from_str(&stored).unwrap();
    assert_eq!(serde_json::to_string(&later).unwrap(), stored);
    assert_eq!(later.to_bytes(), full_view().to_bytes());
    assert_eq!(later.update_since(&LaterView::default()).to_bytes(), update.to_bytes());

    let (locked, story) = (ServerTime(1), Story::default());
    let result = ServerMessage::RoundPlayed { round: 1, serial: 1, locked, story, update }.encode();
    let Ok(LaterServerMessage::RoundPlayed { update, .. }) = LaterServerMessage::decode(&result)
    else {
        panic!("a released result must decode")
    };
    let mut client = LaterView::default();
    assert!(client.apply(&update) && client == later);
}

#[test]
fn extra_fields_reach_a_new_client_and_are_ignored_by_an_old_one() {
    let old = ServerMessage::PlanStands { round: 2, serial: 3 };
    let new = LaterServerMessage::PlanStands { round: 2, serial: 3 };
    for (spare, late) in [(0, vec![]), (5, vec![]), (0, vec![Seat(1)]), (5, vec![Seat(1)])] {
        let extras = LaterServerExtras { spare: Millis(spare), late, ..Default::default() };
        let bytes = new.encode_with(&extras);
        assert_eq!(bytes == old.encode(), extras == LaterServerExtras::default());
        assert_eq!(ServerMessage::decode(&bytes), Ok(old.clone()));
        assert_eq!(
            ServerMessage::decode_with_extras(&bytes),
            Ok((old.clone(), Default::default()))
        );
        assert_eq!(LaterServerMessage::decode_with_extras(&bytes), Ok((new.clone(), extras)));
    }
    let extras = LaterServerExtras { motto: "go".into(), ..Default::default() };
    assert_eq!(new.encode_with(&extras), old.encode(), "it belongs to another kind");
    let idle = LaterServerMessage::Idle.encode_with(&extras);
    assert_eq!(ServerMessage::decode(&idle), Ok(ServerMessage::Idle));
    assert_eq!(LaterServerMessage::decode_with_extras(&idle).unwrap().1, extras);
    assert_eq!(
        LaterServerMessage::decode_with_extras(&idle[..idle.len() - 1]),
        Err(DecodeError::Malformed)
    );
}

#[test]
fn a_clients_extra_field_is_optional_and_counts_towards_the_cap() {
    let old = ClientMessage::Ready { battle: BattleId(1), round: 2, ready: true };
    let new = LaterClientMessage::Ready { battle: BattleId(1), round: 2, ready: true };
    let read = LaterClientMessage::decode_with_extras;
    assert_eq!(read(&old.encode()), Ok((new.clone(), LaterClientExtras::default())));

    let short = LaterClientExtras { note: "soon".into() };
    assert_eq!(ClientMessage::decode(&new.encode_with(&short)), Ok(old));
    assert_eq!(read(&new.encode_with(&short)), Ok((new.clone(), short)));

    let long = new.encode_with(&LaterClientExtras { note: "x".repeat(64) });
    assert_eq!(ClientMessage::decode(&long), Err(DecodeError::TooLarge));
    assert_eq!(LaterClientMessage::decode(&long), Err(DecodeError::TooLarge));
}

/// A higher cap would let a new client send what a released server refuses.
#[test]
fn no_cap_is_below_the_released_one_and_each_leaves_room_for_extra_fields() {
    let caps = [8192, 8192, 8192, 8192, 64, 64, 24576, 64, 64, 64, 2048, 64, 4096];
    let [name, line] = [limits::MAX_NAME_CHARS, limits::MAX_CHAT_CHARS].map(|n| "🎲".repeat(n));
    let (battle, mut plan) = (BattleId(u64::MAX), super::largest_plan());
    let mut largest = vec![
        ClientMessage::QuickMatch { mode: name.clone(), squad: name.clone() },
        ClientMessage::JoinRoom { code: name.clone(), squad: name, team: Some(Team(u32::MAX)) },
        ClientMessage::Ready { battle, round: u32::MAX, ready: true },
        ClientMessage::Chat { team_only: true, text: line },
        ClientMessage::Plan { battle, round: 1, serial: 1, ready: true, plan: plan.clone() },
    ];
    plan.queues.truncate(1);
    largest.push(ClientMessage::Act { location: battle, plan });
    for message in client_messages().into_iter().chain(largest) {
        let Some(&cap) = caps.get(usize::from(message.kind()) - 1) else { continue };
        let mut bytes = message.encode();
        assert!(bytes.len() + 32 <= cap, "kind {}", message.kind());
        bytes.resize(cap, 0);
        assert!(ClientMessage::decode(&bytes) == Ok(message));
        bytes.push(0);
        assert_eq!(ClientMessage::decode(&bytes), Err(DecodeError::TooLarge));
    }
}

#[test]
fn an_old_client_skips_new_events_fields_and_messages_and_stays_in_step() {
    let smoke = LaterEvent::Smoked { cell: AT, clouds: vec![1, 2] };
    let entries = [smoke.clone(), LaterEvent::Healed { health: 9 }, smoke, LaterEvent::Lost];
    let mut story = Vec::new();
    write_part(&mut story, &vec![ANN]);
    write_mixed(
        &mut story,
        &(0..).zip(&entries).map(|(ms, entry)| ((Millis(ms), 1_u32), entry)).collect::<Vec<_>>(),
    );
    write_block(&mut story, b"a new block");
    let later = later_views()[2].update_since(&LaterView::default());
    let (released, later) = (read_as::<ReleasedUpdate>(&later).to_bytes(), later.to_bytes());
    // Empty blocks stand for the lists that the real view gains before these.
    let update = [&released[..], &[0; 32], &later[released.len()..]].concat();
    let mut bytes = vec![11];
    [1_u32, 1, 1].iter().for_each(|field| write_part(&mut bytes, field));
    [&story[..], &update, b"a new field"].iter().for_each(|block| write_block(&mut bytes, block));

    let Ok(ServerMessage::RoundPlayed { story, update, .. }) = ServerMessage::decode(&bytes) else {
        panic!("a later result must decode")
    };
    let known = [(1, EventKind::Healed { health: 9 }), (3, EventKind::Lost)];
    assert_eq!(
        story.events,
        known.map(|(ms, kind)| Event { ms: Millis(ms), soldier: Some(ANN), kind })
    );
    let mut view = View::default();
    assert!(view.apply(&update) && view == full_view());
    let weather = LaterServerMessage::Weather { rain: true }.encode();
    assert_eq!(ServerMessage::decode(&weather), Err(DecodeError::UnknownKind(99)));
}

#[test]
fn an_old_server_ignores_a_plans_new_block_and_refuses_its_new_order() {
    let mut plan = super::every_order().to_bytes();
    write_block(&mut plan, b"a new block");
    assert_eq!(Plan::from_bytes(&plan), Ok(super::every_order()));

    let mut plan = Vec::new();
    write_part(&mut plan, &vec![(ANN, 1_u16)]);
    write_part(&mut plan, &Vec::<Cell>::new());
    write_mixed(&mut plan, &[(0_u16, &LaterEvent::Smoked { cell: AT, clouds: Vec::new() })]);
    assert_eq!(Plan::from_bytes(&plan), Err(DecodeError::UnknownKind(99)));
}

#[test]
fn every_code_is_stored_and_read_back_with_its_number() {
    for reason in (0..=u8::MAX).map(Reason) {
        assert_eq!(serde_json::from_value::<Reason>(json!(reason)).unwrap(), reason);
        if Reason::ALL.contains(&reason) {
            assert_eq!(json!(reason), reason.label());
        } else {
            assert_eq!(reason.label(), "unknown");
        }
    }
    let stored = json!(read_as::<Ending>(&LaterEnding::FLOODED));
    assert_eq!(stored, "unknown_200");
    assert_eq!(serde_json::from_value::<LaterEnding>(stored).unwrap(), LaterEnding::FLOODED);

    let released = json!({ "ending": "unknown", "winner": null });
    assert_eq!(json!(serde_json::from_value::<Outcome>(released.clone()).unwrap()), released);
}

#[test]
fn a_name_that_a_later_version_stored_reads_as_unknown_and_never_as_another_code() {
    let later = json!(LaterEnding::FLOODED);
    for name in [later, json!("unknown_"), json!("unknown_256"), json!("unknown7")] {
        assert_eq!(serde_json::from_value::<Ending>(name.clone()).unwrap(), Ending(0), "{name}");
    }
    assert!(serde_json::from_value::<Ending>(json!(2)).is_err());
}
