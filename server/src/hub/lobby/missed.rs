//! The endings that wait for players who were away when their arena closed.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use wego_protocol::Scoreboard;
use wego_protocol::lobby::Debrief;

/// Past this, the oldest is forgotten.
const MAX_KEPT: usize = 10_000;

pub(super) type Ending = Box<(Debrief, Scoreboard)>;

/// One for each account. They are in memory only: the store has the result, but not the report.
#[derive(Default)]
pub(super) struct Missed {
    by_account: HashMap<Arc<str>, (u64, Ending)>,
    by_age: BTreeMap<u64, Arc<str>>,
    /// How many there have been.
    count: u64,
}

impl Missed {
    pub(super) fn keep(&mut self, account: Arc<str>, debrief: Ending) {
        self.take(&account);
        self.count += 1;
        self.by_age.insert(self.count, account.clone());
        self.by_account.insert(account, (self.count, debrief));
        if self.by_age.len() > MAX_KEPT
            && let Some((_, oldest)) = self.by_age.pop_first()
        {
            self.by_account.remove(&oldest);
        }
    }

    pub(super) fn take(&mut self, account: &str) -> Option<Ending> {
        let (number, debrief) = self.by_account.remove(account)?;
        self.by_age.remove(&number);
        Some(debrief)
    }
}

#[cfg(test)]
mod tests {
    use wego_protocol::{BattleId, Ending, Outcome, Seat};

    use super::*;

    #[test]
    fn the_oldest_ending_makes_room_and_each_is_told_once() {
        let mut missed = Missed::default();
        for number in 0..=MAX_KEPT {
            let (mode, players, report) = Default::default();
            let outcome = Outcome { ending: Ending::QUIET, winner: None };
            let (battle, seat) = (BattleId(number as u64), Seat(0));
            let debrief = Debrief { battle, mode, seat, players, outcome, report };
            missed.keep(number.to_string().into(), Box::new((debrief, Scoreboard::default())));
        }
        let told = ["0", "1", "1"].map(|account| missed.take(account).map(|it| it.0.battle));
        assert_eq!(told, [None, Some(BattleId(1)), None]);
        assert_eq!([missed.by_age.len(), missed.by_account.len()], [MAX_KEPT - 1; 2]);
    }
}
