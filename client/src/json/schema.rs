//! One JSON Schema for the whole interface, made from the Rust types.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::battle_command::BattleCommand;
use super::command::Command;
use super::host::Opening;
use super::reply::Envelope;
use super::settings::WrittenOptions;
use super::shapes::*;
use super::viewer::ViewerCommand;

/// A JSON Schema of draft 2020-12. Its `$defs` have `Command`, `GameEvent`, `State` and `Options`,
/// and `x-replies` says what each question is answered with. Replies and events also have the keys of
/// `Envelope`.
pub fn schema() -> String {
    let settings = SchemaSettings::draft2020_12;
    let mut written = settings().for_serialize().into_generator();
    let replies = json!({
        "open": written.subschema_for::<Opened>(),
        "map": written.subschema_for::<GameMap>(),
        "rules": written.subschema_for::<GameRules>(),
        "sight": written.subschema_for::<Sight>(),
        "chances": written.subschema_for::<Chances>(),
        "throw": written.subschema_for::<Throw>(),
        "forecast": written.subschema_for::<OneFilm>(),
        "recall": written.subschema_for::<OneFilm>(),
        "log": written.subschema_for::<Log>(),
        "film": written.subschema_for::<Footage>(),
        "fatal_round": written.subschema_for::<Footage>(),
        "replays": written.subschema_for::<KeptReplays>(),
        "atlas": written.subschema_for::<Atlas>(),
        "matches": written.subschema_for::<MailMatches>(),
    });
    written.subschema_for::<(State, ViewerState, Event, Envelope)>();

    let mut read = settings().for_deserialize().into_generator();
    read.subschema_for::<WrittenOptions>();
    let commands = commands(&mut read);
    let mut shapes = written.take_definitions(true);
    shapes.extend(read.take_definitions(true));
    shapes.insert("Command".into(), commands);
    shapes.sort_keys();
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": format!("wego's JSON interface, version {}", super::VERSION),
        "anyOf": [{ "$ref": "#/$defs/Command" }, { "$ref": "#/$defs/Envelope" }],
        "x-replies": replies,
        "$defs": shapes,
    });
    format!("{schema:#}\n")
}

fn commands(generator: &mut SchemaGenerator) -> Value {
    let groups = [
        Opening::json_schema(generator),
        Command::json_schema(generator),
        BattleCommand::json_schema(generator),
        ViewerCommand::json_schema(generator),
    ];
    let mut by_name = Map::new();
    for command in groups.iter().filter_map(|group| group.get("oneOf")?.as_array()).flatten() {
        let name = command["properties"]["command"]["const"].as_str().unwrap_or_default();
        // A replay takes some of a battle's questions, with more keys.
        let known = by_name.entry(name).or_insert_with(|| command.clone());
        for (key, schema) in command["properties"].as_object().into_iter().flatten() {
            known["properties"][key] = schema.clone();
        }
    }
    let common = json!({
        "v": { "const": super::VERSION },
        "id": { "description": "It comes back in the reply.", "type": ["number", "string"] },
        "state": { "description": "Whether the reply is to hold the state.", "type": "boolean" },
    });
    for command in by_name.values_mut().filter_map(Value::as_object_mut) {
        command.shift_remove("additionalProperties");
    }
    json!({
        "description": "The keys here go with any command.",
        "type": "object",
        "properties": common,
        "oneOf": by_name.values().collect::<Vec<_>>(),
        "unevaluatedProperties": false,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schemas_file_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schema.json");
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            std::fs::write(path, super::schema()).unwrap();
        }
        let advice = "run this with UPDATE_SCHEMA=1, and then ffi/generate/main.py";
        assert!(
            std::fs::read_to_string(path).unwrap().replace('\r', "") == super::schema(),
            "{advice}"
        );
    }
}
