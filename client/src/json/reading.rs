//! Reads commands and options as engines write them.

use serde::de::DeserializeOwned;
use serde_json::Value;
use wego_protocol::Reason;

use super::{Failure, VERSION};

const MAX_COMMAND_BYTES: usize = 64 << 10;
/// For `open_replay`, which can hold a file in base64.
const MAX_REPLAY_COMMAND_BYTES: usize = 24 << 20;
const MAX_ID_CHARS: usize = 64;
/// As it is written, with quotes and escapes.
const MAX_ID_BYTES: usize = 8 * MAX_ID_CHARS;
/// Where an empty string means something.
const MAY_BE_EMPTY: [&str; 3] = ["text", "code", "profile"];

/// A command, without the keys that any command can have.
pub(super) struct Message {
    /// It comes back in the reply.
    pub(super) id: Option<Value>,
    /// Whether the reply is to hold the state, if he has said.
    pub(super) state: Option<bool>,
    body: Value,
}

impl Message {
    /// A failure comes with the id, if that could be read.
    pub(super) fn read(text: &str) -> Result<Self, (Option<Value>, Failure)> {
        let text = text.trim_start_matches('\u{feff}');
        let body = match text.len() > MAX_COMMAND_BYTES {
            true => read_long(text),
            false => serde_json::from_str(text).map_err(Failure::malformed),
        };
        let mut body = body.map_err(|failure| (None, failure))?;
        tidy(&mut body);
        let mut take = |key: &str| body.as_object_mut()?.shift_remove(key);
        let (id, version, state) = (take("id"), take("v"), take("state"));
        let is_short = |text: &str| text.chars().count() <= MAX_ID_CHARS;
        if !id.iter().all(|id| id.is_number() || id.as_str().is_some_and(is_short)) {
            let why = format_args!("id: expected a number, or up to {MAX_ID_CHARS} characters");
            Err((None, Failure::malformed(why)))
        } else if version.is_some_and(|version| version != VERSION) {
            let why = format_args!("this library speaks version {VERSION}");
            Err((id, Failure::new("wrong_version", why)))
        } else if !state.iter().all(Value::is_boolean) {
            Err((id, Failure::malformed("state: expected true or false")))
        } else {
            Ok(Self { id, state: state.and_then(|state| state.as_bool()), body })
        }
    }

    pub(super) fn as_a<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        T::deserialize(&self.body).map_err(Failure::malformed)
    }
}

/// A command's id, without the cost of reading the rest.
pub(super) fn id_of(command: &str) -> Option<Value> {
    #[derive(serde::Deserialize)]
    struct Labelled<'a> {
        #[serde(borrow)]
        id: &'a serde_json::value::RawValue,
    }
    let id = serde_json::from_str::<Labelled<'_>>(command).ok()?.id.get();
    let alone = (id.len() < MAX_ID_BYTES).then(|| format!(r#"{{"id":{id}}}"#))?;
    Message::read(&alone).ok()?.id
}

/// Only a replay's file can make a command long. Any other would take many times its size as a `Value`.
fn read_long(text: &str) -> Result<Value, Failure> {
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct WithFile {
        command: String,
        replay_file: String,
        battle: Option<String>,
        path: Option<String>,
        id: Option<ShortId>,
        v: Option<f64>,
        state: Option<bool>,
    }
    type ShortId = Box<serde_json::value::RawValue>;
    let is_fit = |it: &WithFile| it.id.iter().all(|id| id.get().len() < MAX_ID_BYTES);
    let fitting = Some(text).filter(|text| text.len() <= MAX_REPLAY_COMMAND_BYTES);
    let read = fitting.and_then(|text| serde_json::from_str(text).ok()).filter(is_fit);
    serde_json::to_value(read.ok_or(Reason::TOO_LARGE)?).map_err(Failure::malformed)
}

/// Godot writes 41 as `41.0`, and Unity an unset string as `""`. A key that is null is unset too.
fn tidy(value: &mut Value) {
    /// Past this, a float may stand for another whole number than was meant.
    const EXACT: f64 = (1_u64 << 53) as f64;
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < EXACT)
            {
                *number = (whole as i64).into();
            }
        }
        Value::Array(all) => all.iter_mut().for_each(tidy),
        Value::Object(keys) => {
            keys.retain(|key, value| {
                !value.is_null() && (value != "" || MAY_BE_EMPTY.contains(&key.as_str()))
            });
            keys.values_mut().for_each(tidy);
        }
        _ => {}
    }
}
