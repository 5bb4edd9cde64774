//! Settings from variables and flags.

use serde::de::DeserializeOwned;
use wego_content::{ConfigFiles, Document, Problems};
use wego_sim::ObjectiveKinds;

/// Settings that beat the files. Each also beats those before it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    settings: Vec<Document>,
    /// `WEGO_` variables that name no key. They are no mistake, as Kubernetes sets some.
    pub(crate) strays: Vec<String>,
    pub(crate) test_mode: Option<TestMode>,
    /// Those of this program, which a studio may have added to.
    pub(crate) objectives: ObjectiveKinds,
}

/// Fixed dice and faster timers. Only flags turn it on, so that no file or variable can leave it on
/// by mistake.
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
            .map(ConfigFiles::defaults)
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

    /// What they make of one dotted key, if any sets it.
    pub(crate) fn value<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Problems> {
        let find =
            |all: &Document| key.split('.').try_fold(all.clone(), |mut it, name| it.take(name));
        let Some(mut last) = self.settings.iter().rev().find_map(find) else { return Ok(None) };
        let mut problems = Problems::default();
        let value = last.read(&mut problems);
        problems.or(value).map(Some)
    }

    /// Those that concern the rules, and those that concern the server.
    pub(crate) fn split(&self) -> (Vec<Document>, Vec<Document>) {
        let mut of_the_rules = ConfigFiles::defaults("rulesets/timeline.toml").names();
        of_the_rules.extend(
            ["rulesets", "items", "modes", "squads", "classes", "prices"].map(String::from),
        );
        self.settings
            .iter()
            .cloned()
            .partition(|setting| setting.names().iter().any(|name| of_the_rules.contains(name)))
    }
}
