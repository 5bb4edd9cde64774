//! Settings from variables and flags.

use wego_formats::{Document, Problems};

use super::Files;
use super::files::parse;

/// Each is laid over the ones before it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    settings: Vec<Document>,
    /// `WEGO_` variables that name no key. Kubernetes sets such, so they are no mistake.
    pub(crate) strays: Vec<String>,
    pub(crate) test_mode: Option<TestMode>,
}

/// Only flags turn it on, so that no file or variable can leave it on by mistake.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TestMode {
    /// What the battles' seeds follow from.
    pub(crate) seed: Option<u64>,
    /// What the game's timers are divided by.
    pub(crate) speed: u32,
}

impl std::fmt::Display for TestMode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let dice = if self.seed.is_some() { "fixed, so anyone can foresee them" } else { "random" };
        write!(
            f,
            "TEST MODE, NOT FOR PLAYERS: timers run {} times as fast, and dice are {dice}",
            self.speed
        )
    }
}

impl Overrides {
    /// `WEGO_ROUND_PLAYBACK_MS` sets `round.playback_ms`, and so does `WEGO_ROUND__PLAYBACK_MS`.
    pub(crate) fn from_variables(variables: impl Iterator<Item = (String, String)>) -> Self {
        let keys = ["server.toml", "rulesets/timeline.toml"]
            .map(built_in)
            .map(|defaults| defaults.leaves())
            .concat();
        let mut overrides = Self::default();
        let mut variables: Vec<_> = variables.collect();
        variables.sort();
        for (variable, value) in variables {
            let Some(name) = variable.strip_prefix("WEGO_").map(str::to_lowercase) else {
                continue;
            };
            let listed = keys.iter().find(|key| key.replace('.', "_") == name).cloned();
            match listed.or_else(|| name.contains("__").then(|| name.replace("__", "."))) {
                Some(key) => overrides.set(&variable, &key, &value),
                None => overrides.strays.push(variable),
            }
        }
        overrides
    }

    pub(crate) fn set(&mut self, origin: &str, key: &str, value: &str) {
        self.settings.push(Document::setting(origin, key, value));
    }

    /// Those that concern the rules, and those that concern the server.
    pub(crate) fn split(&self) -> (Vec<Document>, Vec<Document>) {
        let mut of_the_rules = built_in("rulesets/timeline.toml").names();
        of_the_rules.extend(["rulesets".into(), "items".into()]);
        self.settings
            .iter()
            .cloned()
            .partition(|setting| setting.names().iter().any(|name| of_the_rules.contains(name)))
    }
}

/// A built-in file's mistakes are reported where it is loaded in earnest.
fn built_in(name: &str) -> Document {
    let parsed = Files::built_in(name).and_then(|source| parse(source, &mut Problems::default()));
    parsed.unwrap_or_else(|| Document::empty(name))
}
