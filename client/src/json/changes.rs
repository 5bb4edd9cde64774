//! Tells how the state has changed, as the `replace` operations of a JSON Patch.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde_json::value::{RawValue, to_raw_value};

use super::difference::differences;
use super::shapes::State;

/// One operation of a JSON Patch.
#[derive(JsonSchema)]
pub(super) struct Change {
    /// It is always `replace`.
    op: &'static str,
    /// A JSON Pointer. It is empty for the whole state.
    path: String,
    /// The new value there.
    #[schemars(with = "serde_json::Value")]
    value: String,
}

/// As a JSON array. Their values are JSON already, and serde would read each through to check that.
pub(super) fn write(changes: &[Change], text: &mut String) {
    text.reserve(changes.iter().map(|it| it.path.len() + it.value.len() + 40).sum());
    for (index, Change { op, path, value }) in changes.iter().enumerate() {
        let (before, path) =
            (if index == 0 { "[" } else { "," }, serde_json::Value::from(&**path).to_string());
        text.extend([before, r#"{"op":""#, op, r#"","path":"#, &path, r#","value":"#, value, "}"]);
    }
    text.push(']');
}

/// The state that was last told. Its large parts are kept apart, so that one which has not changed
/// is never read.
#[derive(Default)]
pub(super) struct Told {
    /// With null for each part.
    outline: Option<Box<RawValue>>,
    /// By path.
    parts: BTreeMap<String, Arc<RawValue>>,
}

impl Told {
    pub(super) fn update(&mut self, mut state: State) -> Vec<Change> {
        let written = |state: &State| to_raw_value(state).expect("all keys are strings");
        let whole = self.outline.is_none().then(|| written(&state));
        let parts = take_parts(&mut state);
        let (outline, mut changes) = (written(&state), Vec::new());
        match &self.outline {
            None => changes.extend(whole.map(|whole| replace(String::new(), whole.get()))),
            Some(old) => {
                changes = compare("", (old, &outline), false);
                let replaced = changes.len();
                for (path, new) in &parts {
                    let is_blanked = changes[..replaced].iter().any(|it| is_within(path, &it.path));
                    match self.parts.get(path).filter(|_| !is_blanked) {
                        Some(old) if Arc::ptr_eq(old, new) => {}
                        Some(old) => changes.extend(compare(path, (old, new), true)),
                        None => changes.push(replace(path.clone(), new.get())),
                    }
                }
            }
        }
        *self = Self { outline: Some(outline), parts };
        changes
    }
}

fn take_parts(state: &mut State) -> BTreeMap<String, Arc<RawValue>> {
    let mut parts =
        vec![("/modes".to_owned(), state.modes.take()), ("/squads".into(), state.squads.take())];
    parts.extend([
        ("/matches".into(), state.matches.take()),
        ("/entries".into(), state.entries.take()),
    ]);
    if let Some(battle) = &mut state.battle {
        parts.push(("/battle/soldiers".into(), battle.soldiers.take()));
        parts.push(("/battle/piles".into(), battle.piles.take()));
        let queues = battle.plan.iter_mut().enumerate();
        parts.extend(queues.map(|(index, queue)| (format!("/battle/plan/{index}"), queue.take())));
    }
    parts.into_iter().filter_map(|(path, part)| Some((path, part?))).collect()
}

fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'))
}

fn replace(path: String, value: &str) -> Change {
    Change { op: "replace", path, value: value.to_owned() }
}

fn compare(path: &str, (old, new): (&RawValue, &RawValue), is_thrifty: bool) -> Vec<Change> {
    let found = differences(path, (old.get(), new.get()), is_thrifty);
    found.into_iter().map(|(path, value)| replace(path, value)).collect()
}
