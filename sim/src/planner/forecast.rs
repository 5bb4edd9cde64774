//! A forecast is the real timeline, run on what the player knows.

use std::sync::Arc;

use wego_protocol::{Cell, Deed, ItemKind, Millis, Pose, Reason, SoldierId};

use crate::field::{Field, Setting};
use crate::soldiers::{Actor, items_in_view};
use crate::systems::intake::Draft;
use crate::systems::{intake, timeline};
use crate::{Alterations, Budget, Container, Fact, Happening, Knowledge, Map, Recruit, Soldier};

/// One soldier's round.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forecast {
    /// Whose round it is.
    pub soldier: SoldierId,
    /// When his last action ends.
    pub end: Millis,
    /// Where his queue leaves him.
    pub cursor: Cursor,
    /// His orders as they come to an end. A long route that carries on is not among them.
    pub actions: Vec<Action>,
    /// Each cell that he enters, and when that step ends.
    pub steps: Vec<(Cell, Millis)>,
    /// Each time that he stands in front of a taken cell, or lets a comrade go first.
    pub waits: Vec<Wait>,
}

/// A soldier after his queued orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cursor {
    /// His cell, facing and posture.
    pub pose: Pose,
    /// The weapon in his hand.
    pub weapon: Option<ItemKind>,
    /// What is in its magazine.
    pub cartridges: u16,
    /// What is left of the round.
    pub time_left: Millis,
    /// `None` unless the budget is points.
    pub points_left: Option<u32>,
}

/// One order, from the end of the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Action {
    /// Its position in the queue.
    pub order: u8,
    /// When the order before it ends.
    pub start: Millis,
    /// When it is done, or given up.
    pub end: Millis,
    /// The points that it sets aside.
    pub points: u32,
    /// How it leaves him.
    pub pose: Pose,
    /// Why it is skipped or cut short.
    pub skipped: Option<Reason>,
}

/// Time that a soldier spends waiting for his next cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wait {
    /// Where he stands meanwhile.
    pub cell: Cell,
    /// When he stops.
    pub start: Millis,
    /// When he goes on, or gives up.
    pub end: Millis,
}

pub(super) fn play(knowledge: &Knowledge, drafts: &[Draft]) -> Field {
    let mut field = known_field(knowledge);
    intake::run(&mut field, drafts.iter().cloned(), &[], false);
    timeline::advance(&mut field, None, Millis(u32::MAX));
    field
}

/// From the field that [`play`] has left.
pub(super) fn read(knowledge: &Knowledge, drafts: &[Draft], field: &mut Field) -> Arc<[Forecast]> {
    let actors = field.soldiers.by_id();
    let forecast = |draft: &Draft| {
        let actor = actors.iter().find(|actor| actor.who.id == draft.soldier())?;
        let start = knowledge.view().soldier(draft.soldier())?.pose;
        Some(Forecast::read(knowledge, draft, actor, start, field.log.facts()))
    };
    drafts.iter().filter_map(forecast).collect()
}

pub(super) fn known_field(knowledge: &Knowledge) -> Field {
    let (terrain, view) = (knowledge.terrain(), knowledge.view());
    let map =
        Map::new("", terrain.clone(), true, &[]).with_landmarks(knowledge.landmarks().clone());
    let setting = Setting { rules: knowledge.shared_rules(), map: Arc::new(map), locale: None };
    let on_the_map = view.hazards.iter().filter(|hazard| terrain.contains(hazard.cell));
    let hazards = on_the_map.map(|hazard| (*hazard, SoldierId(0))).collect();
    let mut field = Field::new(setting, &Alterations { fixtures: view.fixtures.clone(), hazards });
    if knowledge.is_deploying() {
        field.deployment.allow(knowledge.team(), view.deployment.iter().copied());
    }
    for seen in knowledge.in_sight().filter(|seen| terrain.contains(seen.pose.cell)) {
        let Some(profile) = view.profile(seen.id) else { continue };
        let mut soldier =
            Soldier::unequipped(Recruit::new(seen.id, "", (profile.team, profile.seat), seen.pose));
        let own = view.comrade(seen.id).filter(|_| profile.seat == knowledge.seat());
        if let Some(own) = own {
            (soldier.stats, soldier.hand, soldier.standing) =
                (own.stats, own.hand, own.standing.clone());
            soldier.items = items_in_view(view, seen.id).collect();
        }
        field.spawn(
            &Soldier { health: seen.health, class: view.class(seen.id).cloned(), ..soldier },
            own.is_none(),
        );
    }
    if let Some(side) = field.sides.of_mut(knowledge.team()) {
        side.start_from(view, knowledge.enemies().map(|seen| seen.id).collect());
    }
    view.piles.iter().for_each(|pile| field.objects.add(Container::as_known(pile, view)));
    field
}

impl Forecast {
    fn read(
        knowledge: &Knowledge,
        draft: &Draft,
        actor: &Actor<'_>,
        start: Pose,
        facts: &[Fact],
    ) -> Self {
        let rules = knowledge.rules();
        let in_hand = actor.kit.in_hand();
        let cursor = Cursor {
            pose: start,
            weapon: in_hand.map(|item| item.kind),
            cartridges: in_hand.map_or(0, |item| item.cartridges),
            time_left: rules.timeline.round_ms,
            points_left: (rules.timeline.budget == Budget::Points)
                .then_some(draft.agenda().spare_points()),
        };
        let (actions, steps, waits) = Default::default();
        let mut forecast =
            Self { soldier: draft.soldier(), end: Millis(0), cursor, actions, steps, waits };
        let mut waiting_since = None;
        for fact in facts.iter().filter(|fact| fact.soldier == Some(draft.soldier())) {
            match fact.what {
                Happening::Blocked { .. } | Happening::Did { deed: Deed::YIELDED } => {
                    waiting_since.get_or_insert(fact.ms);
                }
                Happening::Did { .. } | Happening::Skipped { .. } | Happening::Finished => {
                    let (cell, end) = (forecast.cursor.pose.cell, fact.ms);
                    let wait = waiting_since.take().filter(|start| *start < end);
                    forecast.waits.extend(wait.map(|start| Wait { cell, start, end }));
                }
                _ => {}
            }
            forecast.follow(draft, fact);
        }
        forecast.cursor.time_left = rules.timeline.round_ms - forecast.end;
        forecast
    }

    fn follow(&mut self, draft: &Draft, fact: &Fact) {
        let pose = &mut self.cursor.pose;
        let (order, skipped) = match fact.what {
            Happening::Turn { facing } => return pose.facing = facing,
            Happening::Deployed { pose: placed } => return *pose = placed,
            Happening::Posed { posture } => return pose.posture = posture,
            Happening::Step { cell, time, .. } => {
                pose.cell = cell;
                return self.steps.push((cell, fact.ms + Millis(time.0.div_ceil(2))));
            }
            Happening::Finished => return self.end = fact.ms,
            Happening::Done { order } => (order, None),
            Happening::Skipped { order, reason } => (order, Some(reason)),
            _ => return,
        };
        let start = self.actions.last().map_or(Millis(0), |action| action.end);
        let points = draft.agenda().tasks().get(usize::from(order)).map_or(0, |task| task.paid);
        self.actions.push(Action { order, start, end: fact.ms, points, pose: *pose, skipped });
    }
}
