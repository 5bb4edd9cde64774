#![no_main]

use std::sync::{Arc, LazyLock};

use wego_protocol::{ClientMessage, Seat, ServerMessage};
use wego_sim::{Battle, Seed, Setup, Tactics};

static SETUP: LazyLock<Setup> = LazyLock::new(wego_fuzz::setup);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(message) = ClientMessage::decode(bytes) {
        assert_eq!(ClientMessage::decode(&message.encode()).as_ref(), Ok(&message));
        if let ClientMessage::Plan { plan, .. } = message {
            let mut battle = Battle::new(&SETUP).unwrap();
            let checked = battle.check(Seat(0), &plan, &mut 10_000);
            battle.resolve(checked.into_iter().collect());
        }
    }
    if let Ok(ServerMessage::RoundPlayed { story, update, .. }) = ServerMessage::decode(bytes) {
        let mut knowledge = Battle::new(&SETUP).unwrap().knowledge(Seat(0)).unwrap();
        if knowledge.apply(&story, &update).is_ok() {
            Tactics::new(Seed::from(0)).plan(Arc::new(knowledge));
        }
    }
});
