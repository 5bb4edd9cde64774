//! Puts the keys that any reply or event has beside its own.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::changes::{self, Change};
use super::{Failure, VERSION};

/// The keys that any reply or event can have.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Envelope {
    v: u32,
    /// A reply has it, and an event does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    ok: Option<bool>,
    /// That of the command.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    /// Why the command failed, as a code.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'static str>,
    /// The same for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// How the state has changed since the last message, if changes are sent.
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing, skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Change>,
}

/// The keys of a reply or an event, as the text of an object.
pub(super) struct Body(String);

impl Body {
    pub(super) fn of(object: &impl Serialize) -> Self {
        Self(serde_json::to_string(object).expect("all keys are strings"))
    }

    pub(super) fn empty() -> Self {
        Self("{}".to_owned())
    }

    fn within(self, envelope: Envelope) -> String {
        let (Self(mut text), envelope) = (self, Envelope { v: VERSION, ..envelope });
        let Self(more) = Self::of(&envelope);
        text.pop();
        text.extend([if text == "{" { "" } else { "," }, &more[1..more.len() - 1]]);
        if !envelope.changes.is_empty() {
            text.push_str(r#","changes":"#);
            changes::write(&envelope.changes, &mut text);
        }
        text + "}"
    }
}

pub(super) fn reply(
    id: Option<Value>,
    outcome: Result<Body, Failure>,
    changes: Vec<Change>,
) -> String {
    let envelope = Envelope { ok: Some(outcome.is_ok()), id, changes, ..Envelope::default() };
    match outcome {
        Ok(body) => body.within(envelope),
        Err(Failure { code, text }) => {
            Body::empty().within(Envelope { error: Some(code), text: Some(text), ..envelope })
        }
    }
}

pub(super) fn event(body: Body, changes: Vec<Change>) -> String {
    body.within(Envelope { changes, ..Envelope::default() })
}
