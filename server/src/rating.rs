//! Ratings by the method of Weng and Lin, which takes any number of teams of any size.

use skillratings::MultiTeamOutcome;
use skillratings::weng_lin::{WengLinConfig, WengLinRating, weng_lin_multi_team};

/// The method's usual numbers, times 60, so that a newcomer has 1,500.
const SCALE: f64 = 60.0;
/// Added to the uncertainty before each battle, so that a rating can follow a player who improves.
const DRIFT: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rating {
    pub(crate) value: f64,
    pub(crate) uncertainty: f64,
}

impl Rating {
    pub(crate) const NEWCOMER: Self = Self { value: 25.0 * SCALE, uncertainty: 25.0 / 3.0 * SCALE };

    /// As people see it, and as queues go by it.
    pub(crate) fn shown(self) -> i32 {
        self.value.round() as i32
    }
}

/// Each team comes with its rank, of which the lowest is best. Returns their ratings after the battle.
pub(crate) fn rate(teams: &[(Vec<Rating>, usize)]) -> Vec<Vec<Rating>> {
    let drifted =
        |it: &Rating| WengLinRating { rating: it.value, uncertainty: it.uncertainty.hypot(DRIFT) };
    let players: Vec<Vec<_>> =
        teams.iter().map(|(team, _)| team.iter().map(drifted).collect()).collect();
    let ranks = teams.iter().map(|(_, rank)| MultiTeamOutcome::new(*rank));
    let ranked: Vec<_> = players.iter().map(Vec::as_slice).zip(ranks).collect();
    let config = WengLinConfig { beta: 25.0 / 6.0 * SCALE, ..WengLinConfig::new() };
    let ours = |it: WengLinRating| Rating { value: it.rating, uncertainty: it.uncertainty };
    let rated = weng_lin_multi_team(&ranked, &config);
    rated.into_iter().map(|team| team.into_iter().map(ours).collect()).collect()
}
