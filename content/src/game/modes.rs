//! `modes.toml`: what players can queue for.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wego_protocol::{Edition, ModeInfo, Reason};

use super::classes::Shop;
use super::mode_reader::{ModeReader, WrittenMode};
use super::squads::load_squads;
use super::{Mode, Squad};
use crate::maps::MapSet;
use crate::rules::CheckedRules;
use crate::{ConfigFiles, Problems, names};

const FILE: &str = "modes.toml";
const MAX_MODES: usize = 256;

/// Every mode, by name.
#[derive(Serialize)]
pub struct Modes {
    default: String,
    all: BTreeMap<String, Arc<Mode>>,
    #[serde(skip)]
    squads: BTreeMap<String, Arc<Squad>>,
}

#[derive(Deserialize)]
struct ModesFile {
    default: String,
    modes: BTreeMap<String, WrittenMode>,
}

impl Modes {
    /// The mode with this name, in any letter case. An empty name is the default mode.
    pub fn get(&self, name: &str) -> Result<&Arc<Mode>, Reason> {
        let name = if name.is_empty() { &self.default } else { name };
        names::find(&self.all, name).map(|(_, mode)| mode).ok_or(Reason::UNKNOWN_MODE)
    }

    /// Likewise, among those that a client of this edition is offered. If the default mode is not one
    /// of them, the first takes its place.
    pub fn offered(&self, name: &str, edition: Edition) -> Result<&Arc<Mode>, Reason> {
        let others = self.all.values().filter(|_| name.is_empty());
        let mut modes = [self.get(name)?].into_iter().chain(others);
        modes.find(|mode| mode.edition <= edition).ok_or(Reason::UNKNOWN_MODE)
    }

    /// What clients are told of each mode. The default comes first.
    pub fn infos(&self) -> Vec<ModeInfo> {
        self.infos_for(Edition::LATEST)
    }

    /// Of those modes that a client of this edition is offered.
    pub fn infos_for(&self, edition: Edition) -> Vec<ModeInfo> {
        let offered = self.all().filter(|mode| mode.edition <= edition);
        let mut infos: Vec<_> = offered.map(|mode| mode.info.clone()).collect();
        infos.sort_by_key(|info| info.name != self.default);
        infos
    }

    /// Any squad of `squads.toml`, whether or not a mode offers it.
    pub fn squad(&self, name: &str) -> Option<&Arc<Squad>> {
        names::find(&self.squads, name).map(|(_, squad)| squad)
    }

    /// In the order of their names.
    pub fn all(&self) -> impl Iterator<Item = &Mode> + Clone {
        self.all.values().map(|mode| &**mode)
    }

    pub(super) fn load(
        files: &ConfigFiles,
        checked: &CheckedRules,
        maps: &mut MapSet,
        problems: &mut Problems,
    ) -> Option<Self> {
        let shop = Arc::new(Shop::load(files, checked, problems));
        let squads = load_squads(files, checked, &shop, problems);
        let mut document = files.document(FILE, problems)?;
        let written: ModesFile = document.read(problems)?;
        let default = names::find(&written.modes, &written.default)
            .map_or_else(|| written.default.to_lowercase(), |(name, _)| name.clone());
        if !written.modes.contains_key(&default)
            && document.was_fully_read(&format!("modes.{default}"))
        {
            problems.add(
                document.problem("default", format_args!("there is no mode called {default:?}")),
            );
        }
        if written.modes.len() > MAX_MODES {
            problems.add(
                document.problem("modes", format_args!("there can be at most {MAX_MODES} modes")),
            );
        }
        let (mut all, mut left_out) = (BTreeMap::new(), Vec::new());
        for (name, mode) in written.modes {
            let (squads, kinds) = (squads.as_ref(), files.objectives());
            let reader = ModeReader {
                document: &document,
                checked,
                squads,
                shop: &shop,
                kinds,
                name: &name,
            };
            // A host whose own files were whole without these modes must not be stopped by them.
            let is_optional = files.is_built_in(FILE, &format!("modes.{name}")) && !mode.is_plain();
            match problems.unless_unfit(is_optional, |problems| reader.read(mode, maps, problems)) {
                Some(mode) => all.extend(mode.map(|mode| (name, Arc::new(mode)))),
                None => left_out.push(name),
            }
        }
        if !left_out.is_empty() {
            let why = format!(
                "{} do not fit your own files, and are left out; `wego-server init` shows what they need",
                left_out.join(", ")
            );
            problems.warn(&document.problem("modes", why));
        }
        Some(Self { default, all, squads: squads.unwrap_or_default() })
    }
}
