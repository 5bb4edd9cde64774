//! In a location: who turns RED, and what starts a battle.

use wego_protocol::Team;

use super::wounds::Blow;
use super::{Lineup, Sight, Tick};
use crate::Happening;
use crate::log::Log;

#[derive(Default)]
pub(super) struct RedMarks {
    /// Who has earned RED in this millisecond. Marking waits until all its shots have landed, so
    /// that each is judged by how things stood when the millisecond began.
    earned: Vec<usize>,
    starts_a_battle: bool,
}

impl RedMarks {
    /// While travelling: whether a player's attack has hit, or an aggressive NPC has seen a player.
    pub(super) fn starts_a_battle(&self) -> bool {
        self.starts_a_battle
    }

    /// Notes what one roll against a soldier earns him or his attacker.
    pub(super) fn judge(&mut self, tick: &Tick<'_>, lineup: &Lineup<'_>, blow: &Blow) {
        let Some(locale) = tick.locale else { return };
        // Whoever threw a grenade with a fuse may be gone by now.
        let attacker = lineup.find(blow.by);
        let is_npc = |soldier: usize| lineup[soldier].who.team == Team::NPCS;
        let (victim, hit) = (blow.victim, blow.impact.is_hit());
        let goes_unheeded = locale.travelling && !hit && !tick.rules.location.miss_marks_red;
        if attacker == Some(victim) || attacker.is_some_and(is_npc) || goes_unheeded {
            return;
        }
        self.starts_a_battle |= locale.travelling && hit;
        if is_npc(victim) {
            self.earned.extend(hit.then_some(victim));
        } else if !lineup[victim].red.0 {
            self.earned.extend(attacker);
        }
    }

    /// Marks those who have earned it, and each aggressive NPC who sees a player.
    pub(super) fn mark(
        &mut self,
        tick: &Tick<'_>,
        lineup: &mut Lineup<'_>,
        sight: &Sight,
        log: &mut Log,
    ) {
        let Some(locale) = tick.locale else { return };
        if tick.now >= locale.truce && !tick.map.landmarks().city {
            let sees_a_free_player = |npc: usize| {
                let seen = lineup.all().filter(|other| sight.side_sees(npc, *other));
                let mut free = seen.filter(|other| !lineup[*other].vitals.truce);
                free.any(|other| sight.observers_of(other).any(|observer| observer == npc))
            };
            for (npc, actor) in lineup.actors().iter().enumerate() {
                let is_aggressive = actor.who.team == Team::NPCS && actor.who.aggressive;
                if is_aggressive
                    && sight.notices_anyone(npc)
                    && (!locale.travelling || sees_a_free_player(npc))
                {
                    self.earned.push(npc);
                    self.starts_a_battle |= locale.travelling;
                }
            }
        }
        for soldier in std::mem::take(&mut self.earned) {
            let actor = &mut lineup[soldier];
            if actor.vitals.alive && !std::mem::replace(&mut actor.red.0, true) {
                actor.record(Happening::Marked { red: true }, log);
            }
        }
    }
}
