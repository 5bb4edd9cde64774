//! An objective's table, in a mode or a scenario.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wego_protocol::Team;
use wego_protocol::limits::{MAX_CHAT_CHARS, is_plain_text};
use wego_sim::Assignment;

use crate::{Document, Problems};

/// The keys that every objective has are read here. The rest is for its kind to read.
#[derive(Clone, Deserialize, Serialize)]
#[serde(transparent)]
pub(crate) struct WrittenObjective(pub(crate) Map<String, Value>);

impl WrittenObjective {
    pub(crate) fn assign(
        &self,
        team: Team,
        (document, key): (&Document, &str),
        problems: &mut Problems,
    ) -> Option<Assignment> {
        let mut settings = self.0.clone();
        let [kind, secret, text] = ["kind", "secret", "text"].map(|key| settings.shift_remove(key));
        let (field, why) = match (kind, secret.unwrap_or(false.into()), text) {
            (.., Some(text))
                if !text.as_str().is_some_and(|it| is_plain_text(it, MAX_CHAT_CHARS)) =>
            {
                ("text", format!("a text is 1 to {MAX_CHAT_CHARS} plain characters"))
            }
            (Some(Value::String(kind)), Value::Bool(secret), text) => {
                let mut assignment = Assignment::new(team, &kind.trim().to_lowercase(), settings);
                (assignment.secret, assignment.text) =
                    (secret, text.and_then(|it| it.as_str().map(str::to_owned)));
                return Some(assignment);
            }
            (Some(Value::String(_)), ..) => ("secret", "expected true or false".into()),
            _ => ("kind", "an objective needs the name of its kind".into()),
        };
        problems.add(document.problem(&format!("{key}.{field}"), why));
        None
    }
}

impl From<&Assignment> for WrittenObjective {
    fn from(assignment: &Assignment) -> Self {
        let mut table = Map::from_iter([("kind".into(), assignment.kind.as_str().into())]);
        table.extend(assignment.secret.then(|| ("secret".into(), true.into())));
        table.extend(assignment.text.clone().map(|text| ("text".into(), text.into())));
        table.extend(assignment.settings.clone());
        Self(table)
    }
}
