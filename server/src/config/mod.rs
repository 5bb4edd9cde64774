//! All that a host can set: the server's settings, and the game that it offers.

mod files;
mod game;
mod modes;
mod overrides;
mod secrets;
mod settings;
mod world;

pub(crate) use files::Files;
pub(crate) use game::{Rulebooks, item_kinds};
pub(crate) use modes::{Mode, Modes, Squad, WrittenSoldier};
pub(crate) use overrides::{Overrides, TestMode};
pub(crate) use settings::{LogFormat, Retention, RoundTimes, SessionLimits, Settings};

pub(crate) use world::{Location, World};

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wego_formats::Problems;
use wego_sim::Catalog;

use crate::maps::Atlas;
use crate::replay::sha256;
use crate::ticket::Keyring;

pub(crate) struct Config {
    pub(crate) settings: Settings,
    pub(crate) keyring: Keyring,
    pub(crate) catalog: Catalog,
    pub(crate) modes: Modes,
    pub(crate) world: Option<Arc<World>>,
    /// What it was loaded from, for loading it again.
    origin: (Option<PathBuf>, Overrides),
}

impl Config {
    /// `path` is the host's settings file, or the folder that holds it.
    pub(crate) fn load(path: Option<&Path>, overrides: &Overrides) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let files = Files::new(path);
        let (for_rules, for_settings) = overrides.split();
        let mut settings = Settings::load(&files, for_settings, &mut problems);
        settings.iter_mut().for_each(|(settings, _)| settings.enter(overrides.test_mode));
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
                origin: (path.map(Path::to_owned), overrides.clone()),
            },
        );
        problems.or(config)
    }

    /// Reads its files again. Also returns the changed settings that must wait for a restart.
    pub(crate) fn reload(&self) -> anyhow::Result<(Self, Vec<&'static str>)> {
        let mut new = Self::load(self.origin.0.as_deref(), &self.origin.1)?;
        let names = |config: &Self| -> Vec<String> {
            config.world.iter().flat_map(|world| world.locations.keys().cloned()).collect()
        };
        anyhow::ensure!(
            names(self) == names(&new),
            "adding or removing a location takes a restart"
        );
        // Travellers are disturbed only by a world that has changed.
        if serde_json::json!(new.world) == serde_json::json!(self.world) {
            new.world.clone_from(&self.world);
        }
        let waiting = new.settings.keep_fixed(&self.settings);
        Ok((new, waiting))
    }

    /// The same on servers that play the same game under the same limits. No secret, address or
    /// path goes into it. It has 48 bits, so that a metric holds it exactly.
    pub(crate) fn hash(&self) -> u64 {
        let Settings { round, lobby, net, limits, auth, .. } = &self.settings;
        let all =
            serde_json::json!([round, lobby, net, limits, auth.guests, self.modes, self.world]);
        sha256(all.to_string().as_bytes())[..6]
            .iter()
            .fold(0, |hash, byte| hash << 8 | u64::from(*byte))
    }
}
