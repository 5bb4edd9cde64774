//! What each team knows.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use wego_protocol::{
    Cell, Fixture, Ground, Hazard, Millis, Pile, PileId, Pose, Presence, Profile, SoldierId, Team,
    View, ViewUpdate,
};

use crate::exploration::Exploration;
use crate::knowledge::Known;
use crate::log::Log;
use crate::scenery::{Scenery, SceneryMemory};
use crate::{Discoveries, Happening, Map, PileKind, Rules, Terrain};

/// One side for each team, sorted by team.
#[derive(Clone, Default)]
pub(crate) struct Sides(Vec<Side>);

impl Sides {
    /// Gives a team a side that knows only the map, unless it has one.
    pub(crate) fn add(&mut self, team: Team, map: &Map) {
        if let Err(index) = self.0.binary_search_by_key(&team, Side::team) {
            self.0.insert(index, Side::new(team, map));
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(Team) -> bool) {
        self.0.retain(|side| keep(side.team));
    }

    pub(crate) fn index_of(&self, team: Team) -> Option<usize> {
        self.0.binary_search_by_key(&team, Side::team).ok()
    }

    pub(crate) fn of(&self, team: Team) -> Option<&Side> {
        self.index_of(team).map(|index| &self.0[index])
    }

    pub(crate) fn of_mut(&mut self, team: Team) -> Option<&mut Side> {
        self.index_of(team).map(|index| &mut self.0[index])
    }
}

impl Deref for Sides {
    type Target = [Side];
    fn deref(&self) -> &[Side] {
        &self.0
    }
}

impl DerefMut for Sides {
    fn deref_mut(&mut self) -> &mut [Side] {
        &mut self.0
    }
}

/// What one team knows. Its view is as of the last round's end; the rest is kept up to the
/// millisecond.
#[derive(Clone)]
pub(crate) struct Side {
    team: Team,
    /// With no list of obstacles, which can be many times the size of `exploration`.
    view: View,
    /// With that list, once somebody has asked to borrow it.
    whole_view: OnceLock<Box<View>>,
    /// Of the view's profiles, which seldom change and are most of its bytes.
    profiles_digest: Option<u32>,
    /// The update that says that the view is as it was.
    no_change: Option<Box<ViewUpdate>>,
    exploration: Exploration,
    scenery: SceneryMemory,
    enemies_in_sight: Vec<SoldierId>,
    /// Sorted by id.
    piles: Vec<Pile>,
}

/// A side's next view, without its obstacles and its profiles.
pub(crate) struct NewView {
    pub(crate) view: View,
    /// `None` if they are those of its last view.
    pub(crate) profiles: Option<Vec<Profile>>,
}

impl Side {
    fn new(team: Team, map: &Map) -> Self {
        let (view, whole_view, profiles_digest, no_change, enemies_in_sight, piles) =
            Default::default();
        let exploration = Exploration::new(map);
        Self {
            team,
            view,
            whole_view,
            profiles_digest,
            no_change,
            exploration,
            scenery: SceneryMemory::new(map),
            enemies_in_sight,
            piles,
        }
    }

    pub(crate) fn team(&self) -> Team {
        self.team
    }

    /// Its list of obstacles is empty. They are in its [`terrain`](Self::terrain).
    pub(crate) fn view(&self) -> &View {
        &self.view
    }

    /// As its players have it.
    pub(crate) fn whole_view(&self) -> &View {
        match self.exploration.found() {
            0 => &self.view,
            _ => self.whole_view.get_or_init(|| Box::new(self.copy_of_whole_view())),
        }
    }

    pub(crate) fn copy_of_whole_view(&self) -> View {
        let mut view = self.view.clone();
        view.obstacles = self.obstacles_for(&view);
        view
    }

    pub(crate) fn exploration(&self) -> &Exploration {
        &self.exploration
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        self.exploration.terrain()
    }

    pub(crate) fn piles(&self) -> &[Pile] {
        &self.piles
    }

    pub(crate) fn known<'a>(&'a self, rules: &'a Rules, map: &'a Map) -> Known<'a> {
        Known {
            rules,
            terrain: self.terrain(),
            landmarks: map.landmarks(),
            view: &self.view,
            team: self.team,
        }
    }

    pub(crate) fn enemies_in_sight(&self) -> &[SoldierId] {
        &self.enemies_in_sight
    }

    /// Says whether he is new: not in sight when the round began.
    pub(crate) fn sight_enemy(&mut self, enemy: SoldierId) -> bool {
        self.enemies_in_sight.push(enemy);
        self.view.soldier(enemy).is_none_or(|seen| seen.presence != Presence::InSight)
    }

    pub(crate) fn lose_enemy(&mut self, enemy: SoldierId) {
        self.enemies_in_sight.retain(|other| *other != enemy);
    }

    /// Says whether a comrade can find obstacles from here that his last look did not.
    pub(crate) fn note_look(&mut self, soldier: SoldierId, pose: Pose) -> bool {
        self.exploration.note_look(soldier, pose)
    }

    pub(crate) fn find_obstacle(&mut self, cell: Cell, ground: Ground, log: &mut Log) {
        if self.exploration.learn(cell, ground) {
            log.record(None, Happening::FoundObstacle { team: self.team, cell, ground });
        }
    }

    pub(crate) fn scenery(&self) -> &SceneryMemory {
        &self.scenery
    }

    pub(crate) fn knows_fixture(&self, fixture: &Fixture) -> bool {
        self.scenery.has(fixture, self.terrain())
    }

    pub(crate) fn see_fixture(&mut self, fixture: Fixture, log: &mut Log) {
        if !self.knows_fixture(&fixture) {
            self.scenery.note_fixture(fixture);
            self.exploration.learn_fixture(&fixture);
            log.record(None, Happening::SawTerrain { team: self.team, fixture });
        }
    }

    pub(crate) fn find_hazard(&mut self, hazard: Hazard, log: &mut Log) {
        self.scenery.note_hazard(hazard);
        log.record(None, Happening::FoundHazard { team: self.team, hazard });
    }

    /// Something has changed on the field, so its soldiers may see more than at their last look.
    pub(crate) fn look_again(&mut self, scenery: &Scenery) {
        self.exploration.forget_looks_unless(|_| false);
        self.scenery.forget_ended(scenery);
    }

    /// After a round of this length.
    pub(crate) fn age(&mut self, round: Millis) {
        self.scenery.age(round);
    }

    pub(crate) fn knows_pile(&self, id: PileId) -> bool {
        self.pile_position(id).is_ok()
    }

    /// From afar nobody can tell whether a container is open.
    pub(crate) fn find_pile(&mut self, Pile { id, cell, corpse, .. }: Pile, log: &mut Log) {
        if let Err(index) = self.pile_position(id) {
            let open = PileKind::of(id, corpse) != PileKind::Container;
            self.piles.insert(index, Pile { id, cell, corpse, open });
            log.record(None, Happening::FoundPile { team: self.team, pile: id, cell, corpse });
        }
    }

    pub(crate) fn forget_pile(&mut self, id: PileId) {
        self.piles.retain(|pile| pile.id != id);
    }

    pub(crate) fn note_opened(&mut self, id: PileId) {
        if let Ok(index) = self.pile_position(id) {
            self.piles[index].open = true;
        }
    }

    /// Takes on the view that a round ends with, and returns what changed.
    pub(crate) fn replace_view(&mut self, NewView { mut view, profiles }: NewView) -> ViewUpdate {
        if let Some(profiles) = profiles {
            view.profiles = profiles;
            let digest = *self.profiles_digest.insert(view.first_list_digest());
            return self.update_to(view, digest);
        }
        let digest = *self.profiles_digest.get_or_insert_with(|| self.view.first_list_digest());
        // With the profiles in neither view, they are not compared.
        let profiles = std::mem::take(&mut self.view.profiles);
        let update = self.update_to(view, digest);
        self.view.profiles = profiles;
        update
    }

    fn update_to(&mut self, view: View, profiles_digest: u32) -> ViewUpdate {
        self.piles.clone_from(&view.piles);
        self.whole_view.take();
        // An update has a digest of every obstacle, which a side that stands idle must not pay for.
        let is_idle = !self.exploration.has_news() && view == self.view;
        if let Some(update) = self.no_change.as_deref().filter(|_| is_idle) {
            return update.clone();
        }
        let mut earlier = std::mem::replace(&mut self.view, view);
        earlier.obstacles = self.obstacles_for(&earlier);
        self.exploration.note_told();
        self.view.obstacles = self.obstacles_for(&self.view);
        let update = self.view.update_after_first_list(profiles_digest, &earlier);
        self.view.obstacles = Vec::new();
        self.no_change = is_idle.then(|| Box::new(update.clone()));
        self.exploration.forget_looks_unless(|soldier| self.view.comrade(soldier).is_some());
        update
    }

    /// The part of its view that looking around would not give back, apart from obstacles.
    /// `elapsed` is taken off the times of hazards.
    pub(crate) fn memory(&self, map: &Map, elapsed: Millis) -> View {
        let mut memory = View::default();
        let gone = self.view.soldiers.iter().filter(|seen| seen.presence != Presence::InSight);
        (memory.soldiers, memory.profiles) =
            gone.filter_map(|seen| Some((*seen, self.view.profile(seen.id)?.clone()))).unzip();
        memory.piles.clone_from(&self.view.piles);
        let classes = self.view.classes.iter().filter(|(id, _)| memory.soldier(*id).is_some());
        memory.classes = classes.cloned().collect();
        memory.fixtures = self.scenery.learned_fixtures(map);
        let earlier = |it: &Hazard| Hazard { ends: it.ends - elapsed, ..*it };
        memory.hazards = self.scenery.hazards().iter().map(earlier).collect();
        memory
    }

    /// Starts from a stored [`memory`](Self::memory).
    pub(crate) fn recall(&mut self, memory: &View) {
        for (cell, ground) in &memory.obstacles {
            self.exploration.learn(*cell, *ground);
        }
        self.start_from(memory, Vec::new());
    }

    /// Starts from stored discoveries. Its memory comes after them, since it knows of changes.
    pub(crate) fn recall_obstacles(&mut self, discoveries: &Discoveries, map: &Map) {
        discoveries.visit(map, |cell| {
            self.exploration.learn(cell, map.terrain().ground(cell));
        });
        self.exploration.note_told();
    }

    /// Between rounds: leaves it without its view, until [`put_view_back`](Self::put_view_back).
    pub(crate) fn take_view(&mut self) -> View {
        (self.whole_view, self.piles) = Default::default();
        self.enemies_in_sight.shrink_to_fit();
        std::mem::take(&mut self.view)
    }

    pub(crate) fn put_view_back(&mut self, view: View) {
        (self.piles, self.view) = (view.piles.clone(), view);
    }

    pub(crate) fn start_from(&mut self, view: &View, enemies_in_sight: Vec<SoldierId>) {
        for fixture in &view.fixtures {
            self.scenery.note_fixture(*fixture);
            self.exploration.learn_fixture(fixture);
        }
        view.hazards.iter().for_each(|hazard| self.scenery.note_hazard(*hazard));
        self.exploration.note_told();
        (self.view, self.piles) = (view.clone(), view.piles.clone());
        (self.view.obstacles, self.enemies_in_sight) = (Vec::new(), enemies_in_sight);
        self.profiles_digest = None;
    }

    fn obstacles_for(&self, view: &View) -> Vec<(Cell, Ground)> {
        let leader = view.comrades.first().and_then(|comrade| view.soldier(comrade.id));
        self.exploration.listed(leader.map(|seen| seen.pose.cell).unwrap_or_default())
    }

    fn pile_position(&self, id: PileId) -> Result<usize, usize> {
        self.piles.binary_search_by_key(&id, |pile| pile.id)
    }
}
