//! The kinds of objective that a program knows, by name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Assignment, Objective, stock};
use crate::Mistake;

type Reader = fn(Value) -> Result<Arc<dyn Objective>, Mistake>;

/// The kinds of objective that modes can name. The default has the stock ones.
#[derive(Clone)]
pub struct ObjectiveKinds(Arc<BTreeMap<String, Reader>>);

impl Default for ObjectiveKinds {
    fn default() -> Self {
        static STOCK: LazyLock<ObjectiveKinds> =
            LazyLock::new(|| stock::register(ObjectiveKinds(Arc::default())));
        STOCK.clone()
    }
}

impl fmt::Debug for ObjectiveKinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

impl ObjectiveKinds {
    /// Adds a kind, in place of any that has this name. Its settings are the fields of `T`.
    pub fn with<T: Objective + DeserializeOwned>(mut self, name: &str) -> Self {
        Arc::make_mut(&mut self.0).insert(name.to_lowercase(), read::<T>);
        self
    }

    /// In alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(super) fn make(&self, assignment: &Assignment) -> Result<Arc<dyn Objective>, Mistake> {
        let read = self.0.get(&assignment.kind.to_lowercase()).ok_or_else(|| {
            let (kind, known) = (&assignment.kind, self.names().collect::<Vec<_>>().join(", "));
            Mistake::new(
                "kind",
                format!("this program has no objective called {kind:?}, only {known}"),
            )
        })?;
        read(assignment.settings.clone().into())
    }
}

fn read<T: Objective + DeserializeOwned>(settings: Value) -> Result<Arc<dyn Objective>, Mistake> {
    let mut stray = None;
    let mut note = |path: serde_ignored::Path<'_>| stray = stray.take().or(Some(path.to_string()));
    let read =
        serde_path_to_error::deserialize(serde_ignored::Deserializer::new(settings, &mut note));
    match (stray, read) {
        // A mistyped key is the cause of a missing one.
        (Some(key), _) => Err(Mistake::new(key, "this objective has no such key")),
        (None, Ok::<T, _>(objective)) => Ok(Arc::new(objective)),
        (None, Err(error)) => {
            let key = error.path().to_string().replace('[', ".").replace(']', "");
            Err(Mistake::new(key.trim_matches('.'), error.inner()))
        }
    }
}
