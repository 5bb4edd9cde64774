//! On what terms a mode is played: its pace, its ratings and its spectators.

use serde::{Deserialize, Serialize};

const DAY_MS: u32 = 86_400_000;
const MAX_TIMER_MS: u32 = 14 * DAY_MS;
/// A deadline travels as 32 bits, and that of a first round can be all three timers away.
const MAX_TOGETHER_MS: u64 = 22 * DAY_MS as u64;
const MAX_MISSED_TURNS: u8 = 100;
const MAX_RATING_WINDOW: u32 = 100_000;

/// A battle keeps those that it began with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Terms {
    /// With `None`, this and the next two are the server's.
    pub planning_ms: Option<u32>,
    /// The pause for watching a result. By mail there is none.
    pub playback_ms: Option<u32>,
    /// How long a seat is kept for a player who is away. By mail, `missed_turns` takes its place.
    pub forfeit_ms: Option<u32>,
    /// Whether rounds wait for players who are not connected, which makes it a mode by mail.
    pub await_absent: bool,
    /// By mail: after so many deadlines in a row with no plan, a player forfeits.
    pub missed_turns: u8,
    /// Whether its quick matches change ratings, and are paired by them.
    pub rated: bool,
    /// How far apart ratings may be for players who have just come.
    pub rating_window: u32,
    /// With each wait of this length, the window grows by as much again.
    pub widen_ms: u32,
    /// Who may watch.
    pub spectators: Spectators,
    /// How many rounds late they see the whole field. With `None`, they only see sides that allow it.
    pub rounds_late: Option<u8>,
}

/// Who may watch a mode's battles. Each takes in those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Spectators {
    /// Its battles are not listed.
    #[default]
    Nobody,
    /// Those whose ticket from the host's backend says `"staff": true`.
    Staff,
    /// Those with any ticket.
    SignedIn,
    /// Guests too.
    Anyone,
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            planning_ms: None,
            playback_ms: None,
            forfeit_ms: None,
            await_absent: false,
            missed_turns: 3,
            rated: false,
            rating_window: 50,
            widen_ms: 5000,
            spectators: Spectators::Nobody,
            rounds_late: None,
        }
    }
}

impl Terms {
    /// Whether they are those of a mode that names none.
    pub fn are_usual(&self) -> bool {
        *self == Self::default()
    }

    /// Each with its key.
    pub(super) fn mistakes(&self, has_computers: bool) -> Vec<(&'static str, String)> {
        let timers = [self.planning_ms, self.playback_ms, self.forfeit_ms];
        let together: u64 = timers.into_iter().flatten().map(u64::from).sum();
        let is_a_timer =
            |ms: Option<u32>, least: u32| ms.is_none_or(|ms| (least..=MAX_TIMER_MS).contains(&ms));
        let timer = |least: u32| format!("a timer is {least} to {MAX_TIMER_MS} ms, or 14 days");
        let not_by_mail = || "it has no meaning with await_absent".to_owned();
        let checks = [
            (is_a_timer(self.planning_ms, 1), "planning_ms", timer(1)),
            (is_a_timer(self.playback_ms, 0), "playback_ms", timer(0)),
            (is_a_timer(self.forfeit_ms, 1), "forfeit_ms", timer(1)),
            (
                together <= MAX_TOGETHER_MS || timers.iter().any(|ms| !is_a_timer(*ms, 0)),
                "",
                "its timers add up to over 22 days".into(),
            ),
            (!self.await_absent || self.playback_ms.is_none(), "playback_ms", not_by_mail()),
            (!self.await_absent || self.forfeit_ms.is_none(), "forfeit_ms", not_by_mail()),
            (
                !self.await_absent || self.planning_ms.is_some(),
                "await_absent",
                "a mode by mail needs its own planning_ms".into(),
            ),
            (
                (1..=MAX_MISSED_TURNS).contains(&self.missed_turns),
                "missed_turns",
                format!("expected 1 to {MAX_MISSED_TURNS}"),
            ),
            (
                !(self.rated && has_computers),
                "rated",
                "a battle with the computer in it is never rated".into(),
            ),
            (
                (1..=MAX_RATING_WINDOW).contains(&self.rating_window),
                "rating_window",
                format!("expected 1 to {MAX_RATING_WINDOW}"),
            ),
            (is_a_timer(Some(self.widen_ms), 1), "widen_ms", timer(1)),
            (
                self.rounds_late != Some(0),
                "rounds_late",
                "the whole field is at least 1 round late, or it would help a player".into(),
            ),
            (
                self.rounds_late.is_none() || self.spectators != Spectators::Nobody,
                "rounds_late",
                "nobody may watch; say who in spectators".into(),
            ),
        ];
        checks.into_iter().filter(|(holds, ..)| !holds).map(|(_, key, why)| (key, why)).collect()
    }
}
