//! The server's own settings, and the [`Config`] that joins them with the game.

mod file;
mod overrides;
mod secrets;

pub(crate) use file::{Keeping, LogFormat, Retention, RoundTimes, SessionLimits, Settings};
pub(crate) use overrides::{Overrides, TestMode};

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wego_content::game::{Game, Location, Mode, Spectators, World};
use wego_content::hash::sha256;
use wego_content::{ConfigFiles, Problems};
use wego_protocol::BattleId;
use wego_protocol::lobby::ModeTerms;
use wego_sim::ObjectiveKinds;

use crate::disk;
use crate::ticket::Keyring;

/// All that a host can set.
pub(crate) struct Config {
    pub(crate) settings: Settings,
    pub(crate) keyring: Keyring,
    pub(crate) game: Game,
    /// What it was loaded from, for loading it again.
    origin: (Option<PathBuf>, Overrides),
}

impl Config {
    /// `path` is the host's settings file, or the folder that holds it.
    pub(crate) fn load(path: Option<&Path>, overrides: &Overrides) -> Result<Self, Problems> {
        let files = ConfigFiles::new(path).with_objectives(overrides.objectives.clone());
        let mut problems = Problems::default();
        let (for_rules, for_settings) = overrides.split();
        let settings = Settings::load(&files, for_settings, &mut problems);
        let game = problems.note_all(Game::load(&files, for_rules));
        let ((mut settings, keyring), game) =
            problems.or(settings.zip(game)).map_err(with_owners)?;
        settings.apply_test_mode(overrides.test_mode);
        Ok(Self { settings, keyring, game, origin: (path.map(Path::to_owned), overrides.clone()) })
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.origin.0.as_deref()
    }

    pub(crate) fn objectives(&self) -> &ObjectiveKinds {
        &self.origin.1.objectives
    }

    /// Reads its files again. Also returns the changed settings that must wait for a restart.
    pub(crate) fn reload(&self) -> anyhow::Result<(Self, Vec<&'static str>)> {
        let mut new = Self::load(self.origin.0.as_deref(), &self.origin.1)?;
        // Travellers are disturbed only by a world that has changed.
        new.game.share_unchanged_world(&self.game);
        let waiting = new.settings.keep_fixed(&self.settings);
        new.log_warnings();
        Ok((new, waiting))
    }

    pub(crate) fn log_warnings(&self) {
        for warning in &self.game.warnings {
            tracing::warn!(%warning, "the configuration may not be what was meant");
        }
    }

    /// Of the modes that are not played on the usual ones.
    pub(crate) fn terms(&self) -> Vec<ModeTerms> {
        let describe = |Mode { info, terms, .. }: &Mode| ModeTerms {
            mode: info.name.clone(),
            planning_ms: terms
                .planning_ms
                .map_or(self.settings.round.planning_ms, |ms| ms.div_ceil(self.settings.speed())),
            by_mail: terms.await_absent,
            rated: terms.rated,
            spectators: terms.spectators != Spectators::Nobody,
        };
        self.game.modes.all().filter(|mode| !mode.terms.are_usual()).map(describe).collect()
    }

    pub(crate) fn location_ids(&self) -> impl Iterator<Item = BattleId> {
        self.game.world.iter().flat_map(|world| world.locations.values()).map(|it| it.id)
    }

    /// The location whose room this is, unless it is not in the world.
    pub(crate) fn location(&self, id: BattleId) -> Option<(&Arc<World>, &Arc<Location>)> {
        let world = self.game.world.as_ref()?;
        Some((world, world.locations.values().find(|location| location.id == id)?))
    }

    /// The same on servers that play the same game under the same limits. No secret, address or
    /// path goes into it. It has 48 bits, so that a metric holds it exactly.
    pub(crate) fn hash(&self) -> u64 {
        let Settings { round, lobby, net, limits, auth, .. } = &self.settings;
        let Game { modes, world, .. } = &self.game;
        let all = serde_json::json!([round, lobby, net, limits, auth.guests, modes, world]);
        sha256(all.to_string().as_bytes())[..6]
            .iter()
            .fold(0, |hash, byte| hash << 8 | u64::from(*byte))
    }
}

/// Adds the user and the owner to each problem of a file that may not be read.
fn with_owners(problems: Problems) -> Problems {
    let mut explained = Problems::default();
    for mut problem in problems.iter().cloned() {
        problem.message.extend(disk::why_denied(Path::new(&problem.file)));
        explained.add(problem);
    }
    explained
}
