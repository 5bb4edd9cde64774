//! All that a host can set: the server's settings, and the game that it offers.

mod files;
mod game;
mod modes;
mod overrides;
mod settings;
mod world;

pub(crate) use files::Files;
pub(crate) use game::{Rulebooks, item_kinds};
pub(crate) use modes::{Mode, Modes, Squad};
pub(crate) use overrides::Overrides;
pub(crate) use settings::{Retention, RoundTimes, SessionLimits, Settings};

pub(crate) use world::{Location, World};

use std::path::Path;
use std::sync::Arc;

use wego_sim::Catalog;

use crate::input::Problems;
use crate::maps::Atlas;
use crate::ticket::Keyring;

pub(crate) struct Config {
    pub(crate) settings: Settings,
    pub(crate) keyring: Keyring,
    pub(crate) catalog: Catalog,
    pub(crate) modes: Modes,
    pub(crate) world: Option<Arc<World>>,
}

impl Config {
    /// `path` is the host's settings file, or the folder that holds it.
    pub(crate) fn load(path: Option<&Path>, overrides: &Overrides) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let files = Files::new(path);
        let (for_rules, for_settings) = overrides.split();
        let settings = Settings::load(&files, for_settings, &mut problems);
        let mut rulebooks = Rulebooks::load(&files, &mut problems);
        for_rules.into_iter().for_each(|setting| rulebooks.overlay(setting, &mut problems));
        let checked = rulebooks.check(&mut problems);
        let mut atlas = Atlas::load(&files, checked.catalog.as_ref(), &mut problems);
        let modes = Modes::load(&files, &checked, &mut atlas, &mut problems);
        let world = World::load(&files, &checked, &mut atlas, &mut problems).map(Arc::new);
        atlas.check_unused(&mut problems);
        let config = settings.zip(modes).zip(checked.catalog).map(
            |(((settings, keyring), modes), catalog)| Self {
                settings,
                keyring,
                catalog,
                modes,
                world,
            },
        );
        problems.or(config)
    }
}
