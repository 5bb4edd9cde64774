//! What one player knows, kept in step with the server.

use std::sync::Arc;

use wego_protocol::{
    Cell, Event, EventKind, Ground, ItemKind, KnownMap, Landmarks, PileId, Presence, Reason, Seat,
    SeenSoldier, SoldierId, Story, Team, View, ViewUpdate,
};

use crate::scenery::clouds;
use crate::sides::Side;
use crate::{Abilities, Grid, Map, Rules, Terrain};

/// All that one player knows: the rules, the map as far as it is found, and his side's view.
#[derive(Clone, Debug)]
pub struct Knowledge {
    rules: Arc<Rules>,
    terrain: Terrain,
    landmarks: Landmarks,
    view: View,
    team: Team,
    seat: Seat,
}

/// All that checking a plan may look at.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) terrain: &'a Terrain,
    pub(crate) landmarks: &'a Landmarks,
    pub(crate) view: &'a View,
    pub(crate) team: Team,
}

impl Known<'_> {
    pub(crate) fn is_deploying(self) -> bool {
        !self.view.deployment.is_empty()
    }

    pub(crate) fn check_on_map(self, cell: Cell) -> Result<(), Reason> {
        self.terrain.contains(cell).then_some(()).ok_or(Reason::OFF_MAP)
    }
}

/// What a player learns by inspecting a soldier.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspection<'a> {
    /// The soldier's name.
    pub name: &'a str,
    /// Whether no player commands him.
    pub npc: bool,
    /// Whether he is RED.
    pub red: bool,
    /// An opponent's is rounded up to a quarter of full health.
    pub health: u16,
    /// The name of the weapon in his hand.
    pub weapon: Option<&'a str>,
    /// The names of what he wears, in the order of `Zone::ALL`.
    pub armor: [Option<&'a str>; 6],
}

/// How a round's result disagreed with what the player knew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OutOfStep {
    /// The view is wrong from here on.
    #[error("the view differs from the server's")]
    View,
    /// The view is right. A newer server's events, skipped as unknown, can cause this.
    #[error("the events do not account for soldier {0}")]
    Events(SoldierId),
}

impl Knowledge {
    /// Starts from what a server sends as a battle opens. `None` if the map's cells do not match
    /// its size.
    pub fn new(
        rules: Arc<Rules>,
        map: &KnownMap,
        (team, seat): (Team, Seat),
        view: View,
    ) -> Option<Self> {
        let terrain = Terrain::new(rules.grid, map.width, map.height, map.cells.clone())?;
        let mut knowledge =
            Self { rules, terrain, landmarks: map.landmarks.clone(), view, team, seat };
        knowledge.chart_obstacles();
        Some(knowledge)
    }

    /// `view` is the side's, with or without its list of obstacles.
    pub(crate) fn of(side: &Side, view: View, seat: Seat, rules: Arc<Rules>, map: &Map) -> Self {
        let mut terrain = side.terrain().clone();
        terrain.set_smoke(clouds(&rules, view.hazards.iter()));
        Self { rules, terrain, landmarks: map.landmarks().clone(), view, team: side.team(), seat }
    }

    pub(crate) fn shared_rules(&self) -> Arc<Rules> {
        self.rules.clone()
    }

    /// The rules that are played by.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The map that was given, with every obstacle, change and cloud of smoke seen since.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// A copy in which these cells cannot be walked through, for finding a way around them.
    pub fn avoiding(&self, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut copy = self.clone();
        cells.into_iter().for_each(|cell| copy.terrain.set(cell, Ground::Small));
        copy
    }

    /// A location's exits, and whether it is a city.
    pub fn landmarks(&self) -> &Landmarks {
        &self.landmarks
    }

    /// What can be told of a soldier who is in sight.
    pub fn inspect(&self, id: SoldierId) -> Option<Inspection<'_>> {
        let (seen, profile) = (self.in_sight().find(|seen| seen.id == id)?, self.view.profile(id)?);
        let name = |kind: Option<ItemKind>| self.rules.name(kind?);
        let (weapon, armor) = (name(seen.weapon), profile.armor.map(name));
        Some(Inspection {
            name: &profile.name,
            npc: profile.team == Team::NPCS,
            red: seen.red,
            health: seen.health,
            weapon,
            armor,
        })
    }

    /// What his side sees and remembers.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// A soldier's health, sight and pace, as far as the side knows them.
    pub fn abilities(&self, soldier: SoldierId) -> Abilities {
        Abilities::in_view(&self.rules, &self.view, soldier)
    }

    /// Whether the next round is the deployment, which takes only [`Order::Deploy`](wego_protocol::Order::Deploy).
    pub fn is_deploying(&self) -> bool {
        self.known().is_deploying()
    }

    /// His side.
    pub fn team(&self) -> Team {
        self.team
    }

    /// The seat that commands his squad.
    pub fn seat(&self) -> Seat {
        self.seat
    }

    /// The living soldiers that this player commands.
    pub fn squad(&self) -> impl Iterator<Item = &SeenSoldier> {
        self.in_sight()
            .filter(|seen| self.view.profile(seen.id).is_some_and(|his| his.seat == self.seat))
    }

    /// The enemies who are in sight now.
    pub fn enemies(&self) -> impl Iterator<Item = &SeenSoldier> {
        self.in_sight().filter(|seen| self.view.comrade(seen.id).is_none())
    }

    /// Takes in a round's result, and checks that its events lead to the state that it ends with.
    pub fn apply(&mut self, story: &Story, update: &ViewUpdate) -> Result<(), OutOfStep> {
        let mut told = self.view.soldiers.clone();
        let followed =
            story.events.iter().try_for_each(|event| follow(&mut told, self.rules.grid, event));
        let in_step = self.view.apply(update);
        self.chart_obstacles();
        if !in_step {
            return Err(OutOfStep::View);
        }
        followed.map_err(OutOfStep::Events)?;
        let unexplained = self.view.soldiers.iter().find(|seen| !told.contains(seen));
        unexplained.map_or(Ok(()), |seen| Err(OutOfStep::Events(seen.id)))
    }

    pub(crate) fn known(&self) -> Known<'_> {
        Known {
            rules: &self.rules,
            terrain: &self.terrain,
            landmarks: &self.landmarks,
            view: &self.view,
            team: self.team,
        }
    }

    pub(crate) fn in_sight(&self) -> impl Iterator<Item = &SeenSoldier> {
        self.view.soldiers.iter().filter(|seen| seen.presence == Presence::InSight)
    }

    fn chart_obstacles(&mut self) {
        for (cell, ground) in &self.view.obstacles {
            self.terrain.set(*cell, *ground);
        }
        self.view.fixtures.iter().for_each(|fixture| self.terrain.set_fixture(fixture));
        self.terrain.set_smoke(clouds(&self.rules, self.view.hazards.iter()));
    }
}

/// Finding a corpse settles what became of a soldier who was last seen alive.
pub(crate) fn note_corpse(soldiers: &mut [SeenSoldier], pile: PileId, cell: Cell) {
    if let Some(seen) = soldiers.iter_mut().find(|seen| seen.id.0 == pile.0) {
        (seen.presence, seen.pose.cell, seen.health, seen.weapon) = (Presence::Dead, cell, 0, None);
    }
}

/// Fails with the id of a soldier whom the event is about although he is not in sight.
fn follow(soldiers: &mut Vec<SeenSoldier>, grid: Grid, event: &Event) -> Result<(), SoldierId> {
    let Some(id) = event.soldier else {
        if let EventKind::FoundPile { pile, cell, corpse: true } = event.kind {
            note_corpse(soldiers, pile, cell);
        }
        return Ok(());
    };
    if let EventKind::Sighted { pose, health, weapon, red } = event.kind {
        soldiers.retain(|seen| seen.id != id);
        soldiers.push(SeenSoldier { id, presence: Presence::InSight, pose, health, weapon, red });
    }
    let in_sight = |seen: &&mut SeenSoldier| seen.id == id && seen.presence == Presence::InSight;
    let seen = soldiers.iter_mut().find(in_sight).ok_or(id)?;
    for beat in event.beats() {
        seen.pose.facing = beat.facing;
        if beat.step_time.is_some() {
            seen.pose.cell = grid.neighbour(seen.pose.cell, beat.facing).ok_or(id)?;
        }
    }
    match event.kind {
        EventKind::Deployed { pose } => seen.pose = pose,
        EventKind::Marked { red } => seen.red = red,
        EventKind::Lost | EventKind::Left => seen.presence = Presence::LastSeen,
        EventKind::Posed { posture } => seen.pose.posture = posture,
        EventKind::Struck { health, .. } | EventKind::Healed { health } => seen.health = health,
        EventKind::Armed { weapon } => seen.weapon = weapon,
        EventKind::Died => (seen.presence, seen.health, seen.weapon) = (Presence::Dead, 0, None),
        _ => {}
    }
    Ok(())
}
