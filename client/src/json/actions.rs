//! What soldiers are busy with in a film. Most events mark only an action's end, and the rules say
//! how long it took.

use std::collections::BTreeMap;

use wego_protocol::{Facing, Millis, Posture};
use wego_sim::{Grid, Rules};

use super::id::Id;
use super::shapes::{Activity, FilmAction, FilmEvent, Happened, Soldier};

/// A step tells only how long it takes. One that is nearer to a run's time than a walk's is a run.
pub(super) fn mark_runs(rules: &Rules, cast: &[Soldier], events: &mut [FilmEvent]) {
    let mut postures: BTreeMap<Id, Posture> =
        cast.iter().map(|his| (his.id, his.pose.posture)).collect();
    for event in events {
        let Some(soldier) = event.soldier else { continue };
        match &mut event.what {
            Happened::Posed { posture } => drop(postures.insert(soldier, *posture)),
            Happened::Sighted { pose, .. } => drop(postures.insert(soldier, pose.posture)),
            Happened::Step { facing, time, run, .. } => {
                let step = rules.steps.of(postures.get(&soldier).copied().unwrap_or_default());
                let is_straight = matches!(facing, Facing::E | Facing::S | Facing::W | Facing::N);
                let is_diagonal = rules.grid == Grid::Square && !is_straight;
                let permille = if is_diagonal { rules.movement.diagonal_permille } else { 1000 };
                let both = u64::from(step.walk_ms.0 + step.run_ms.0);
                *run = u64::from(time.0) < both * u64::from(permille) / 2000;
            }
            _ => {}
        }
    }
}

/// In order of their starts. `events` are in order of time.
pub(super) fn of(rules: &Rules, cast: &[Soldier], events: &[FilmEvent]) -> Vec<FilmAction> {
    let mut weapons: BTreeMap<Id, &Option<String>> =
        cast.iter().map(|his| (his.id, &his.weapon)).collect();
    let mut actions = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let Some(soldier) = event.soldier else { continue };
        let moment = Moment { rules, soldier, ms: event.ms, later: &events[index + 1..] };
        actions.extend(match &event.what {
            Happened::Sighted { weapon, .. } => weapons.insert(soldier, weapon).and(None),
            Happened::Armed { weapon } | Happened::Outfitted { weapon, .. } => {
                let changed = weapons.insert(soldier, weapon) != Some(weapon);
                (changed && !is_handling(events, event))
                    .then(|| moment.ends(Activity::Switch, rules.timeline.switch_ms))
            }
            Happened::Did { deed, .. } => moment.of_a_deed(deed),
            Happened::Blocked { .. } => moment.wait(),
            Happened::Healed { .. } if is_treatment(events, event) => None,
            other => moment.of_an_event(other),
        });
    }
    actions.sort_by_key(|action| action.start);
    actions
}

/// Whether his weapon changed because he moved an item, or fell.
fn is_handling(events: &[FilmEvent], change: &FilmEvent) -> bool {
    meanwhile(events, change).filter(|event| event.soldier == change.soldier).any(|event| {
        matches!(event.what, Happened::Did { deed: "stowed" | "dropped", .. } | Happened::Died)
    })
}

/// Whether a comrade treats somebody as he is healed. The deed does not say whom.
pub(super) fn is_treatment(events: &[FilmEvent], healing: &FilmEvent) -> bool {
    let mut others = meanwhile(events, healing).filter(|event| event.soldier != healing.soldier);
    others.any(|event| matches!(event.what, Happened::Did { deed: "treated", .. }))
}

fn meanwhile<'a>(
    events: &'a [FilmEvent],
    FilmEvent { ms, .. }: &FilmEvent,
) -> impl Iterator<Item = &'a FilmEvent> + use<'a> {
    let (ms, first) = (*ms, events.partition_point(|event| event.ms < *ms));
    events[first..].iter().take_while(move |event| event.ms == ms)
}

/// When something happened to a soldier, and the events that follow it.
struct Moment<'a> {
    rules: &'a Rules,
    soldier: Id,
    ms: Millis,
    later: &'a [FilmEvent],
}

impl Moment<'_> {
    fn ends(&self, action: Activity, time: Millis) -> FilmAction {
        FilmAction { start: self.ms - time, ..self.starts(action, self.ms) }
    }

    fn starts(&self, action: Activity, end: Millis) -> FilmAction {
        FilmAction { soldier: self.soldier, action, start: self.ms, end, cell: None, posture: None }
    }

    fn his_next(&self, wanted: fn(&Happened) -> bool) -> Option<&FilmEvent> {
        self.later.iter().find(|next| next.soldier == Some(self.soldier) && wanted(&next.what))
    }

    fn of_an_event(&self, what: &Happened) -> Option<FilmAction> {
        let (rules, times) = (self.rules, &self.rules.timeline);
        Some(match what {
            Happened::Shot { overwatch: true, cell, .. } => {
                FilmAction { cell: *cell, ..self.ends(Activity::Aim, rules.fire.reaction_ms) }
            }
            Happened::Shot { weapon, mode, cell, .. } => {
                let time = rules.weapon(rules.kind(weapon.as_ref()?)?)?.modes.get(mode)?.ms;
                FilmAction { cell: *cell, ..self.ends(Activity::Aim, time) }
            }
            Happened::Posed { posture } => FilmAction {
                posture: Some(*posture),
                ..self.ends(Activity::Pose, times.posture_ms)
            },
            Happened::Threw { .. } => {
                let meanwhile = self.later.iter().take_while(|next| next.ms == self.ms);
                let mut his = meanwhile.take_while(|it| !matches!(it.what, Happened::Threw { .. }));
                let cell = his.find_map(|next| match &next.what {
                    Happened::Blast { cell, .. } => Some(*cell),
                    Happened::FoundHazard { hazard } => Some(hazard.cell),
                    _ => None,
                });
                FilmAction { cell, ..self.ends(Activity::Throw, times.throw_ms) }
            }
            Happened::Healed { .. } => self.starts(Activity::Medicate, self.ms + times.medicine_ms),
            _ => return None,
        })
    }

    fn of_a_deed(&self, deed: &str) -> Option<FilmAction> {
        use Happened::{Died, Finished, Shot, Skipped};
        let times = &self.rules.timeline;
        Some(match deed {
            "reloaded" => self.ends(Activity::Reload, times.reload_ms),
            "stowed" | "opened" | "looted" | "dropped" | "merged" => {
                self.ends(Activity::Handle, times.handle_ms)
            }
            "opened_door" | "closed_door" => self.ends(Activity::Handle, self.rules.doors.ms),
            "treated" => self.starts(Activity::Medicate, self.ms + times.medicine_ms),
            "watching" => {
                let end = self.his_next(|next| matches!(next, Shot { .. } | Died | Finished));
                self.starts(Activity::Watch, end.map_or(times.round_ms, |end| end.ms))
            }
            // A shot that lands has its own action, which knows where it went.
            "aiming" => {
                let end = self.his_next(|next| matches!(next, Shot { .. } | Skipped { .. } | Died));
                self.starts(Activity::Aim, end.filter(|end| !matches!(end.what, Shot { .. }))?.ms)
            }
            "yielded" => self.wait()?,
            _ => return None,
        })
    }

    fn wait(&self) -> Option<FilmAction> {
        use Happened::{Blocked, Did, Died, Finished, Skipped};
        let end = self.his_next(|next| {
            matches!(next, Did { .. } | Blocked { .. } | Skipped { .. } | Died | Finished)
        })?;
        Some(self.starts(Activity::Wait, end.ms))
    }
}
