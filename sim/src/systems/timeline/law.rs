//! What only a location has: RED, the start of a battle, and leaving.

use wego_protocol::{Impact, Reason, SoldierId, Team};

use super::Timeline;
use crate::Happening;

impl Timeline<'_> {
    /// Weighs one roll against a soldier. Marks wait until every shot of the millisecond has landed.
    pub(super) fn judge(&mut self, by: SoldierId, victim: usize, impact: Impact) {
        let (Some(locale), Some(attacker)) = (self.locale, self.find(by)) else { return };
        if attacker == victim || self.is_npc(attacker) || locale.travelling && !impact.is_hit() {
            return;
        }
        *self.alarm |= locale.travelling;
        if self.is_npc(victim) {
            self.offenders.extend(impact.is_hit().then_some(victim));
        } else if !self.actors[victim].red.0 {
            self.offenders.push(attacker);
        }
    }

    pub(super) fn mark_offenders(&mut self) {
        let Some(locale) = self.locale else { return };
        if self.now >= locale.truce && !self.map.landmarks().city {
            for npc in self.all() {
                let prowls = self.is_npc(npc) && self.actors[npc].who.aggressive;
                if prowls && self.notices_anyone(npc) {
                    self.offenders.push(npc);
                    *self.alarm |= locale.travelling;
                }
            }
        }
        for offender in std::mem::take(&mut self.offenders) {
            let actor = &mut self.actors[offender];
            if actor.vitals.alive && !std::mem::replace(&mut actor.red.0, true) {
                self.record(offender, Happening::Marked { red: true });
            }
        }
    }

    pub(super) fn take_exit(&mut self, soldier: usize) -> Result<(), Reason> {
        self.map.landmarks().exit(self.actors[soldier].pose.cell).ok_or(Reason::NO_EXIT)?;
        self.actors[soldier].vitals.leaving = true;
        self.close_order(soldier, Ok(()));
        Ok(())
    }

    /// At once while travelling, and in battle at the end of the round.
    pub(super) fn let_leavers_go(&mut self) {
        if !self.locale.is_some_and(|locale| locale.travelling || self.now == self.end) {
            return;
        }
        for soldier in self.all() {
            if self.actors[soldier].vitals.leaving && self.actors[soldier].vitals.alive {
                self.take_off_the_field(soldier, Happening::Left);
            }
        }
    }

    fn is_npc(&self, soldier: usize) -> bool {
        self.actors[soldier].who.team == Team::NPCS
    }
}
