//! The game that a server offers: its items, its modes and its world.

mod atlas;
mod classes;
mod guide;
mod mode;
mod mode_reader;
mod modes;
mod muster;
mod squads;
mod terms;
mod trials;
mod world;

pub use mode::{Mode, Side};
pub use modes::Modes;
pub use muster::Draw;
pub use squads::{Squad, WrittenSoldier};
pub use terms::{Spectators, Terms};
pub use world::{Location, Npc, World};

use std::sync::Arc;

use wego_protocol::Edition;
use wego_protocol::lobby::{Guide, SidesGuide};
use wego_sim::Catalog;

use crate::maps::MapSet;
use crate::rules::RuleFiles;
use crate::{ConfigFiles, Document, Problem, Problems};

/// The game's whole configuration, checked and ready to play.
#[non_exhaustive]
pub struct Game {
    /// Every kind of item. All rulesets share it.
    pub catalog: Catalog,
    /// What players can queue for.
    pub modes: Modes,
    /// The modes and their squads, as players are shown them.
    pub guide: Guide,
    /// The modes that have more to them than two equal squads, as players are shown them.
    pub sides: Vec<SidesGuide>,
    /// `None` if the host's `world.toml` is empty.
    pub world: Option<Arc<World>>,
    /// What is probably not meant, but does not keep it from being played.
    pub warnings: Vec<Problem>,
}

impl Game {
    /// Reads rulesets, items, maps, squads, modes and the world, or else lists their mistakes.
    ///
    /// `overrides` beat the files, each those before it. `items.…` changes the catalog,
    /// `rulesets.NAME.…` one ruleset, and `modes.…`, `squads.…`, `classes.…` and `prices.…` what
    /// they name. Any other key changes every ruleset.
    ///
    /// ```
    /// use wego_content::game::Game;
    /// use wego_content::{ConfigFiles, Document};
    ///
    /// let night = Document::setting("--set", "sight.range", "6");
    /// let game = Game::load(&ConfigFiles::default(), vec![night])?;
    /// assert_eq!(game.modes.get("duel")?.rules.sight.range, 6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(files: &ConfigFiles, overrides: Vec<Document>) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let mut rule_files = RuleFiles::load(files, &mut problems);
        let files = &mut files.clone();
        for mut setting in overrides {
            files.take_overrides(&mut setting);
            rule_files.overlay(setting, &mut problems);
        }
        let rules = rule_files.check(&mut problems);
        let mut maps = MapSet::load(files, rules.items.as_ref(), &mut problems);
        let modes = Modes::load(files, &rules, &mut maps, &mut problems);
        let world = World::load(files, &rules, &mut maps, &mut problems).map(Arc::new);
        maps.check_unused(&mut problems);
        let catalog = rules.items.map(|items| items.catalog);
        let all_modes = modes.iter().flat_map(Modes::all);
        let (guide, sides) = guide::guide(all_modes, world.is_some(), &mut problems);
        let warnings = problems.take_warnings();
        problems.or(catalog.zip(modes).map(|(catalog, modes)| Self {
            catalog,
            modes,
            guide,
            sides,
            world,
            warnings,
        }))
    }

    /// The guide without what a client of this edition is not offered.
    pub fn guide_for(&self, edition: Edition) -> Guide {
        let (mut guide, offered) = (self.guide.clone(), self.modes.infos_for(edition));
        guide.modes.retain(|mode| offered.iter().any(|info| info.name == mode.name));
        guide.squads.retain(|squad| offered.iter().any(|info| info.squads.contains(&squad.name)));
        guide.has_world = self.world.as_ref().is_some_and(|world| world.edition() <= edition);
        guide
    }

    /// Shares the world of `running` if it is the same, so that [`Arc::ptr_eq`] tells whether a
    /// reload has changed it.
    pub fn share_unchanged_world(&mut self, running: &Self) {
        if serde_json::json!(self.world) == serde_json::json!(running.world) {
            self.world.clone_from(&running.world);
        }
    }
}
