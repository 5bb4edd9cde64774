//! What follows a round's last millisecond: objectives are judged, and timers move on.

use crate::dice::Dice;
use crate::field::Field;

/// A battle that has been conceded is not judged, so that nobody wins by resigning at the right time.
pub(crate) fn close_round(field: &mut Field, dice: Dice, is_conceded: bool) {
    let Field { setting, soldiers, objects, scenery, contest, sides, clock, log, .. } = field;
    if !scenery.is_empty() {
        let length = setting.rules.timeline.round_ms;
        scenery.age(length);
        sides.iter_mut().for_each(|side| side.age(length));
    }
    if let Some(contest) = contest.as_mut().filter(|_| dice.round > 0 && !is_conceded) {
        log.set_time(clock.played().unwrap_or_default());
        contest.judge((setting, scenery.terrain()), soldiers, objects, dice.round, log);
    }
}
