//! Rooms: arenas and locations. They do no I/O: commands and the time go in, and outputs come out.

mod arena;
mod battle_end;
mod command;
mod core;
mod counts;
mod lane;
mod last_result;
mod location;
mod mail_clock;
mod mending;
mod output;
mod player;
mod players;
mod readiness;
mod recovery;
mod rooms;
mod rounds;
mod saving;
mod settings;
mod slot;

pub(crate) use arena::{NewMail, Origin, StoredArena};
pub(crate) use command::{Command, Commands, Entrant, Layout, NewArena, TravellerCommand};
pub(crate) use lane::Lane;
pub(crate) use location::{Arrival, Way};
pub(crate) use mail_clock::MailClock;
pub(crate) use mending::{retry, write_off_lost_items};
pub(crate) use output::{Briefings, Chat, Output, Outputs, Showing, refusal};
pub(crate) use recovery::{describe, load_all_rooms};
pub(crate) use rooms::{Loan, Rooms};
pub(crate) use saving::Committer;
#[cfg(test)]
pub(crate) use saving::{commits_of, replays_of};
pub(crate) use settings::RoomSettings;

use wego_protocol::net::Moment;

use self::core::RoomCore;

/// An arena or a location, as its worker sees it.
trait Room: Send {
    fn obey(&mut self, now: Moment, command: Command);
    /// Does what is due. It plays at most one round, so that no room can hold up the others.
    fn advance(&mut self, now: Moment);
    fn next_deadline(&self) -> Moment;
    /// Follows its being read back from the store.
    fn go_on(&mut self, now: Moment) {
        self.after_outage(now);
    }

    /// Gives the players back the time that an outage took.
    fn after_outage(&mut self, now: Moment);
    /// Follows a panic in any of the above.
    fn after_panic(&mut self, now: Moment);
    fn lane(&self) -> Lane;
    fn core(&mut self) -> &mut RoomCore;
}
