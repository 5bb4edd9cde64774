//! A bot that comes and goes between battles, in place of playing one from start to end.

use wego_client::protocol::net::Moment;
use wego_client::{Notice, Player, Request};

use crate::report::Tally;

/// What its bot is to do next.
pub(super) enum Step {
    /// And wait for the answer.
    Ask(Request),
    /// It is woken once it has thought.
    Think,
    /// It is woken in a second or so.
    Pause,
    /// It is woken when its time is up.
    Stay,
    /// Its client stops, and starts again later.
    GoAway,
    Quit,
    Desync(String),
    Fail(String),
}

pub(super) struct Situation<'a> {
    pub(super) now: Moment,
    pub(super) player: &'a Player,
    /// Whether its time is up.
    pub(super) is_retiring: bool,
    pub(super) tally: &'a mut Tally,
}

pub(super) trait Visitor: Send {
    fn hear(&mut self, notice: Notice, at: Situation<'_>) -> Option<Step>;

    fn wake(&mut self, at: Situation<'_>) -> Step;
}
