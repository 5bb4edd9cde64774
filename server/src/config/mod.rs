//! All that a host can set: the server's settings, and the game that it offers.

mod files;
mod game;
mod modes;
mod overrides;
mod settings;

pub(crate) use files::Files;
pub(crate) use game::{Rulebooks, item_kinds};
pub(crate) use modes::{Mode, Modes, Squad};
pub(crate) use overrides::Overrides;
pub(crate) use settings::{Retention, RoundTimes, SessionLimits, Settings};

use std::path::Path;

use crate::input::Problems;
use crate::ticket::Keyring;

pub(crate) struct Config {
    pub(crate) settings: Settings,
    pub(crate) keyring: Keyring,
    pub(crate) modes: Modes,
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
        let modes = Modes::load(&files, rulebooks, &mut problems);
        let config = settings.zip(modes).map(|((settings, keyring), modes)| Self {
            settings,
            keyring,
            modes,
        });
        problems.or(config)
    }
}
