//! A kind of match: who sits where, and what each may bring.

use std::sync::Arc;

use serde::Serialize;
use wego_protocol::{BuiltSquad, Edition, ItemKind, ModeInfo, Reason, Seat, Strength, Team};
use wego_sim::{Assignment, ObjectiveKinds, Rules, ScoresShown};

use super::classes::Shop;
use super::guide::Blurb;
use super::squads::{Squad, WrittenSoldier};
use super::terms::Terms;
use super::trials;
use crate::maps::BattleMap;
use crate::names;

/// A kind of match: its teams, rules, maps and squads.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Mode {
    /// What clients are told of it.
    pub info: ModeInfo,
    /// How long quick match waits before computers take the free seats. `None` is for ever.
    pub fill_after_ms: Option<u32>,
    /// What its battles are played by.
    #[serde(skip)]
    pub rules: Arc<Rules>,
    /// `rules`, as clients are sent them.
    pub rules_json: Arc<str>,
    /// The maps that its arenas are drawn from. Each has spawns for every team.
    #[serde(rename = "arenas")] // The name counts in `wego_config_hash`.
    pub maps: Vec<Arc<BattleMap>>,
    /// The squads of all its sides, in the order of `info.squads`.
    pub squads: Vec<Arc<Squad>>,
    /// One for each team.
    pub sides: Vec<Side>,
    /// The least that a client must know to play it.
    pub edition: Edition,
    /// Its pace, ratings and spectators.
    pub terms: Terms,
    pub(super) deployment: bool,
    pub(super) scores: ScoresShown,
    /// Containers that are put somewhere in a zone.
    pub(super) loot: Vec<(String, Vec<ItemKind>)>,
    /// What its players can buy.
    pub(super) shop: Shop,
    /// Every class, for a backend's own soldiers.
    #[serde(skip)]
    pub(super) all_classes: Arc<Shop>,
    #[serde(skip)]
    pub(super) kinds: ObjectiveKinds,
    #[serde(skip)]
    pub(super) blurb: Blurb,
}

/// One team of a mode.
#[derive(PartialEq, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// What people call it. It may be empty.
    pub title: String,
    /// Seats that people can take.
    pub players: u8,
    /// Seats that are always the computer's.
    pub computers: u8,
    /// How well the computer plays it.
    pub strength: Strength,
    /// Its place among a map's spawns, from 0. With `None` it is drawn.
    pub spawn: Option<usize>,
    /// The names of the squads that it can choose from. The first is the default.
    pub squads: Vec<String>,
    /// What a built squad may cost. With 0, none can be built.
    pub budget: u32,
    /// How many soldiers a built squad may have.
    pub max_soldiers: u8,
    /// What it plays for, beyond being the last one left.
    pub objectives: Vec<Assignment>,
}

impl Side {
    /// For people and computers.
    pub fn seats(&self) -> usize {
        usize::from(self.players) + usize::from(self.computers)
    }
}

impl Mode {
    /// How many seats a battle has, over all teams.
    pub fn seats(&self) -> usize {
        self.sides.iter().map(Side::seats).sum()
    }

    /// The side of a team. Teams count from 1.
    pub fn side(&self, team: Team) -> Option<&Side> {
        self.sides.get((team.0 as usize).checked_sub(1)?)
    }

    /// Seats go round the teams, so that players are spread evenly.
    pub fn team_of(&self, seat: Seat) -> Team {
        self.place_of(seat).0
    }

    /// Whether no person can take a seat.
    pub fn is_the_computers(&self, seat: Seat) -> bool {
        let (team, place) = self.place_of(seat);
        self.side(team).is_none_or(|side| place >= side.players.into())
    }

    /// A seat's team, and how many of that team's seats come before it.
    fn place_of(&self, seat: Seat) -> (Team, usize) {
        let most = self.sides.iter().map(Side::seats).max().unwrap_or(0);
        let rows = (0..most).flat_map(|place| {
            let teams = (1..).zip(&self.sides).filter(move |(_, side)| place < side.seats());
            teams.map(move |(team, _)| (Team(team), place))
        });
        { rows }.nth(seat.0 as usize).unwrap_or_default()
    }

    /// The squad with this name, in any letter case. An empty name is the default squad.
    pub fn squad(&self, name: &str) -> Result<Arc<Squad>, Reason> {
        let (known, name) = (&self.info.squads, name.to_lowercase());
        let index = known.iter().position(|known| name.is_empty() || *known == name);
        let index = index.or_else(|| known.iter().position(|known| names::same(known, &name)));
        index.map(|index| self.squads[index].clone()).ok_or(Reason::UNKNOWN_SQUAD)
    }

    /// What a player of this team gets who asks for `wish`: the name of one of its squads, the text of
    /// a [`BuiltSquad`], or nothing for its default.
    pub fn squad_for(&self, team: Team, wish: &str) -> Result<Arc<Squad>, Reason> {
        let side = self.side(team).ok_or(Reason::TEAM_FULL)?;
        if let Some(name) = side.squads.iter().find(|it| wish.is_empty() || names::same(it, wish)) {
            return self.squad(name);
        } else if side.budget == 0 {
            return Err(Reason::UNKNOWN_SQUAD);
        }
        let built: BuiltSquad = wish.parse()?;
        if built.hires.len() > side.max_soldiers.into() {
            return Err(Reason::TOO_LARGE);
        }
        match self.shop.build(&built, &self.rules) {
            Err(Reason::NOT_FOR_SALE) if !wish.contains(['+', ';']) => Err(Reason::UNKNOWN_SQUAD),
            Ok((_, cost)) if cost > side.budget => Err(Reason::OVER_BUDGET),
            built => built.map(|(squad, _)| Arc::new(squad)),
        }
    }

    /// What the computer brings to a seat. Seats that are always its own take their side's squads in turn.
    pub fn computer_squad(&self, seat: Seat) -> Arc<Squad> {
        let (team, place) = self.place_of(seat);
        let name = self.side(team).map_or("", |side| {
            &side.squads[place.saturating_sub(side.players.into()) % side.squads.len()]
        });
        self.squad(name).expect("its sides have only its squads")
    }

    /// Whether these squads, by seat, can start on each of its maps, whichever spawn their teams get.
    pub fn try_squads(&self, squads: &[Arc<Squad>]) -> Result<(), String> {
        trials::try_squads(self, squads)
    }

    /// A squad that a backend has put together for one match, of any class and with no budget.
    pub fn custom_squad(&self, soldiers: &[WrittenSoldier]) -> Result<Squad, String> {
        Squad::with_classes(soldiers, &self.rules, &self.all_classes)
    }
}
