//! What a location tells its players of where they are and what they see.

use std::mem::take;

use wego_protocol::{Fight, Seat, ServerMessage};
use wego_sim::{Changes, Dispatch, Round};

use super::context::Context;
use crate::room::core::{Preamble, RoomCore};
use crate::room::player::Player;

/// Tells a player who has come, or come back, where he is. An NPC is told nothing.
pub(super) fn brief(seat: Seat, fight: Option<Fight>, room: &mut RoomCore, context: &Context) {
    if room.players.get(seat).and_then(Player::peer).is_some() {
        // The seed's hash comes with each battle's scene.
        let rules = serde_json::json!(context.rules).to_string().into();
        room.brief(seat, &Preamble { rules, seed_hash: [0; 32] });
        send(seat, fight, room);
        room.send(seat, &ServerMessage::Atlas { atlas: context.world.atlas.clone() });
    }
}

/// Tells each player whether there is a battle, and all that he sees.
pub(super) fn send_to_all(fight: Option<Fight>, room: &mut RoomCore) {
    let seats: Vec<Seat> = room.players.people().map(Player::seat).collect();
    seats.into_iter().for_each(|seat| send(seat, fight, room));
}

/// Tells those who were here before these changes what they saw.
pub(super) fn tell_passed(passed: &mut Round, changes: &Changes, room: &mut RoomCore) {
    for Dispatch { team, story, update, .. } in &mut passed.dispatches {
        let is_new = changes.arrivals.iter().any(|arrival| arrival.team == *team);
        let peer = room.players.get(Seat(team.0)).and_then(Player::peer);
        if peer.is_some() && !is_new && !(story.events.is_empty() && update.is_empty()) {
            // They are lent to the message, since a copy would take longer than the encoding.
            let message = ServerMessage::Passed { story: take(story), update: take(update) };
            room.outbox.send(peer, &message);
            if let ServerMessage::Passed { story: told, update: change } = message {
                (*story, *update) = (told, change);
            }
        }
    }
}

fn send(seat: Seat, fight: Option<Fight>, room: &mut RoomCore) {
    let team = room.players.get(seat).map(Player::team);
    let Some(view) = team.and_then(|team| room.battle.copy_of_view(team)) else { return };
    let round = room.battle.round();
    room.send(seat, &ServerMessage::Scene { fight, round, view });
}
