//! Tells how the state has changed, as the `replace` operations of a JSON Patch.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::shapes::State;

/// A shorter value is replaced whole, since the paths into it would take more.
const SHORT_BYTES: usize = 80;
/// What an operation takes beside its path and value.
const OPERATION_BYTES: usize = 36;

/// One operation of a JSON Patch.
#[derive(Serialize, JsonSchema)]
pub(super) struct Change {
    /// It is always `replace`.
    op: &'static str,
    /// A JSON Pointer. It is empty for the whole state.
    path: String,
    #[schemars(with = "serde_json::Value")]
    value: Box<RawValue>,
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
            None => changes.extend(whole.map(|whole| replace("", &whole))),
            Some(old) => {
                compare("", (old, &outline), false, &mut changes);
                let replaced = changes.len();
                for (path, new) in &parts {
                    let is_blanked = changes[..replaced].iter().any(|it| is_within(path, &it.path));
                    match self.parts.get(path).filter(|_| !is_blanked) {
                        Some(old) if Arc::ptr_eq(old, new) => {}
                        Some(old) => compare(path, (old, new), true, &mut changes),
                        None => changes.push(replace(path, new)),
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

fn replace(path: &str, value: &RawValue) -> Change {
    Change { op: "replace", path: path.to_owned(), value: value.to_owned() }
}

type Pair<'a> = (&'a RawValue, &'a RawValue);

/// With `is_thrifty`, a value is replaced whole if that takes fewer bytes than its changes.
fn compare(path: &str, (old, new): Pair<'_>, is_thrifty: bool, changes: &mut Vec<Change>) {
    if old.get() == new.get() {
        return;
    }
    let first = changes.len();
    let Some(inner) = (new.get().len() > SHORT_BYTES).then(|| pairs_inside((old, new))).flatten()
    else {
        return changes.push(replace(path, new));
    };
    for (step, pair) in inner {
        compare(&format!("{path}/{step}"), pair, is_thrifty, changes);
    }
    let sizes = changes[first..].iter().map(|it| it.path.len() + it.value.get().len());
    if is_thrifty && sizes.map(|size| size + OPERATION_BYTES).sum::<usize>() > new.get().len() {
        changes.truncate(first);
        changes.push(replace(path, new));
    }
}

/// Those that differ, each with its step of the path. `None` unless both have the same keys or length.
fn pairs_inside((old, new): Pair<'_>) -> Option<Vec<(String, Pair<'_>)>> {
    let differ = |(old, new): &Pair<'_>| old.get() != new.get();
    if new.get().starts_with('{') {
        let read = |text| serde_json::from_str::<BTreeMap<&str, &RawValue>>(text).ok();
        let (old, new) = (read(old.get())?, read(new.get())?);
        old.keys().eq(new.keys()).then_some(())?;
        let pairs =
            old.into_iter().zip(new.into_values()).map(|((key, old), new)| (key, (old, new)));
        let step = |key: &str| key.replace('~', "~0").replace('/', "~1");
        Some(pairs.filter(|(_, pair)| differ(pair)).map(|(key, pair)| (step(key), pair)).collect())
    } else {
        let read = |text| serde_json::from_str::<Vec<&RawValue>>(text).ok();
        let (old, new) = (read(old.get())?, read(new.get())?);
        (old.len() == new.len()).then_some(())?;
        let pairs = old.into_iter().zip(new).enumerate().filter(|(_, pair)| differ(pair));
        Some(pairs.map(|(index, pair)| (index.to_string(), pair)).collect())
    }
}
