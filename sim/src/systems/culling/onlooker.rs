//! What a spectator may be told. However late he is told it, it leaves out all that would still help
//! a player then: orders, inventories, containers, and obstacles that are not on the known map.

use wego_protocol::{
    Cell, Event, EventKind, Goal, Millis, Presence, Profile, SeenSoldier, SoldierId, Standing,
    Story, Team, View,
};

use super::narrator::Narrator;
use crate::{Battle, Fact, Happening, ScoresShown, Setup, SetupError, Terrain};

/// Follows an arena by its facts, and sees every soldier. It plays nothing itself.
#[derive(Clone, Debug)]
pub struct Onlooker {
    view: View,
    known_terrain: Terrain,
    round_ms: Millis,
    /// The objectives whose points every side is told of, by team and kind.
    shown_points: Vec<(Team, String)>,
}

impl Onlooker {
    /// At the start of the battle that begins from this setup.
    pub fn new(setup: &Setup) -> Result<Self, SetupError> {
        let mut public = setup.clone();
        public.objectives.retain(|objective| !objective.secret);
        let battle = Battle::new(&public)?;
        let mut teams: Vec<Team> = setup.soldiers.iter().map(|soldier| soldier.team).collect();
        teams.sort_unstable();
        teams.dedup();
        let views: Vec<View> = teams.iter().filter_map(|team| battle.copy_of_view(*team)).collect();

        // Each side knows its own soldiers as they are.
        let mut view = View::default();
        for own in &views {
            let is_own = |id: SoldierId| own.comrade(id).is_some();
            view.profiles.extend(own.profiles.iter().filter(|it| is_own(it.id)).cloned());
            view.soldiers.extend(own.soldiers.iter().filter(|it| is_own(it.id)));
            view.classes.extend(own.classes.iter().filter(|(id, _)| is_own(*id)).cloned());
        }
        view.profiles.sort_by_key(|profile| profile.id);
        view.soldiers.sort_by_key(|seen| seen.id);
        view.classes.sort_by_key(|(id, _)| *id);
        view.fixtures = setup.map.known_fixtures();

        let without_points = |goal: &Goal| {
            let mut goal = goal.clone();
            goal.points = None;
            goal
        };
        let goals = views.iter().take(1).flat_map(|view| &view.goals).map(without_points);
        let is_known_to =
            |view: &View, goal: &Goal| view.goals.iter().any(|it| without_points(it) == *goal);
        view.goals = goals.filter(|goal| views.iter().all(|it| is_known_to(it, goal))).collect();

        let is_scored = |team: &Team, kind: &String| {
            let mut alike =
                setup.objectives.iter().filter(|it| it.team == *team && it.kind == *kind);
            setup.scores == ScoresShown::All && alike.all(|it| !it.secret)
        };
        let objectives = public.objectives.into_iter().map(|it| (it.team, it.kind));
        let shown_points: Vec<_> =
            objectives.filter(|(team, kind)| is_scored(team, kind)).collect();
        if !shown_points.is_empty() {
            view.scores = teams.into_iter().map(|team| (team, 0)).collect();
        }
        let (known_terrain, round_ms) =
            (setup.map.known_terrain().clone(), setup.rules.timeline.round_ms);
        Ok(Self { view, known_terrain, round_ms, shown_points })
    }

    /// As of the last round that he has followed.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// Takes in the facts of the round with this number, and tells of it.
    pub fn follow(&mut self, round: u32, facts: &[Fact]) -> Story {
        let mut narrator = Narrator::new(Team::NPCS);
        for Fact { ms, soldier, what } in facts {
            let kind = match soldier {
                Some(id) => self.follow_soldier((*ms, *id), what, &mut narrator),
                None => None,
            };
            match kind {
                Some(kind) => narrator.tell(*ms, *soldier, kind),
                None => {
                    self.follow_field(what).into_iter().for_each(|it| narrator.tell(*ms, None, it))
                }
            }
        }
        // A deployment takes no time.
        let passed = if round == 0 { Millis(0) } else { self.round_ms };
        self.view.hazards.iter_mut().for_each(|hazard| hazard.ends = hazard.ends - passed);
        self.view.hazards.retain(|hazard| hazard.ends.0 > 0);
        self.view.hazards.sort_unstable();
        self.view.hazards.dedup();
        narrator.into_story()
    }

    /// A side's view as a spectator gets it, who has that side's leave.
    pub fn share_view(mut view: View) -> View {
        view.comrades.iter_mut().for_each(|comrade| comrade.standing = Standing::default());
        (view.items, view.deployment) = Default::default();
        view
    }

    /// Likewise its story.
    pub fn share_story(story: &Story) -> Story {
        use EventKind::{Did, Finished, Skipped, StoodDown};
        let tells_of_orders = |event: &Event| {
            matches!(event.kind, Did { .. } | Skipped { .. } | StoodDown { .. } | Finished)
        };
        Story { events: story.events.iter().filter(|it| !tells_of_orders(it)).cloned().collect() }
    }

    fn follow_soldier(
        &mut self,
        (ms, id): (Millis, SoldierId),
        what: &Happening,
        narrator: &mut Narrator,
    ) -> Option<EventKind> {
        let index = self.view.soldiers.binary_search_by_key(&id, |seen| seen.id).ok()?;
        let (seen, profile): (&mut SeenSoldier, &mut Profile) =
            (&mut self.view.soldiers[index], &mut self.view.profiles[index]);
        Some(match *what {
            _ if seen.presence == Presence::Dead => return None,
            Happening::Turn { facing } => {
                seen.pose.facing = facing;
                narrator.tell_beat(ms, id, facing, None);
                return None;
            }
            Happening::Step { cell, facing, time } => {
                (seen.pose.cell, seen.pose.facing) = (cell, facing);
                narrator.tell_beat(ms, id, facing, Some(time));
                return None;
            }
            Happening::Deployed { pose } => {
                seen.pose = pose;
                EventKind::Deployed { pose }
            }
            Happening::Posed { posture } => {
                seen.pose.posture = posture;
                EventKind::Posed { posture }
            }
            Happening::Shot { weapon, mode, overwatch, cell, .. } => {
                EventKind::Shot { weapon, mode, overwatch, cell: Some(cell) }
            }
            Happening::Struck { by, impact, zone, damage, health, .. } => {
                seen.health = health;
                EventKind::Struck { by: Some(by), direction: None, impact, zone, damage, health }
            }
            Happening::Healed { health } => {
                seen.health = health;
                EventKind::Healed { health }
            }
            Happening::Died => {
                (seen.presence, seen.health, seen.weapon) = (Presence::Dead, 0, None);
                EventKind::Died
            }
            Happening::Threw { item } => EventKind::Threw { item },
            Happening::Outfitted { weapon, armor } => {
                profile.armor = armor;
                let has_changed = std::mem::replace(&mut seen.weapon, weapon) != weapon;
                has_changed.then_some(EventKind::Armed { weapon })?
            }
            _ => return None,
        })
    }

    fn follow_field(&mut self, what: &Happening) -> Option<EventKind> {
        Some(match *what {
            Happening::Blast { item, cell, .. } => EventKind::Blast { item, cell },
            Happening::Hazard { hazard } => {
                self.view.hazards.push(hazard);
                EventKind::FoundHazard { hazard }
            }
            Happening::TerrainChanged { fixture } if self.is_charted(fixture.cell) => {
                match self.view.fixtures.binary_search_by_key(&fixture.cell, |it| it.cell) {
                    Ok(index) => self.view.fixtures[index] = fixture,
                    Err(index) => self.view.fixtures.insert(index, fixture),
                }
                EventKind::TerrainChanged { fixture }
            }
            Happening::Scored { team, ref objective, points } => {
                self.shown_points.iter().find(|(its, kind)| *its == team && kind == objective)?;
                let (_, score) = self.view.scores.iter_mut().find(|(its, _)| *its == team)?;
                *score = score.saturating_add(points);
                EventKind::Scored { team, points }
            }
            _ => return None,
        })
    }

    fn is_charted(&self, cell: Cell) -> bool {
        !self.known_terrain.is_free(cell)
    }
}
