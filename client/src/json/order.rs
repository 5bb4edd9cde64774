//! An order as JSON: the protocol's own, with ids as strings and some keys that can be left out.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};
use wego_protocol::Order;

use super::gear;
use super::id::Id;

const ID_KEYS: [&str; 3] = ["target", "item", "pile"];
/// An engine may write every order from one class, so an order can have the keys of any other.
const KEYS: [&str; 16] = [
    "order",
    "gait",
    "long",
    "given",
    "waypoints",
    "facing",
    "posture",
    "target",
    "mode",
    "cell",
    "standing",
    "time",
    "item",
    "slot",
    "pile",
    "open",
];

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub(super) struct JsonOrder(pub(super) Order);

fn defaults() -> Value {
    json!({ "gait": "walk", "long": false, "given": 0, "standing": false, "mode": "single", "open": true })
}

impl Serialize for JsonOrder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut order = json!(gear::as_released(&self.0));
        for (key, value) in order.as_object_mut().into_iter().flatten() {
            if ID_KEYS.contains(&key.as_str()) && value.is_u64() {
                *value = value.to_string().into();
            }
        }
        order.serialize(serializer)
    }
}

impl TryFrom<Map<String, Value>> for JsonOrder {
    type Error = String;

    fn try_from(given: Map<String, Value>) -> Result<Self, String> {
        let mut filled = defaults();
        for (key, value) in &given {
            filled[key] = match value.as_str().filter(|_| ID_KEYS.contains(&key.as_str())) {
                Some(id) => {
                    Id::try_from(id.to_owned()).map_err(|why| format!("{key}: {why}"))?.0.into()
                }
                None => value.clone(),
            };
        }
        let order = Order::deserialize(&filled);
        let own = order.as_ref().map_or(Value::Null, |order| json!(order));
        let is_misspelt = |key: &&String| !KEYS.contains(&key.as_str()) && own.get(key).is_none();
        match given.keys().find(is_misspelt) {
            Some(key) => Err(format!("an order has no key `{key}`")),
            None => order.map(Self).map_err(|why| why.to_string()),
        }
    }
}

impl JsonSchema for JsonOrder {
    fn schema_name() -> Cow<'static, str> {
        "Order".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Order::json_schema(generator);
        let kinds = schema.get_mut("oneOf").and_then(Value::as_array_mut);
        for kind in kinds.into_iter().flatten() {
            for key in ID_KEYS {
                if let Some(id) = kind["properties"].get_mut(key) {
                    let is_optional = id["type"].is_array();
                    let text =
                        if is_optional { json!(["string", "null"]) } else { json!("string") };
                    *id = json!({ "description": id["description"], "type": text });
                    if is_optional && let Some(required) = kind["required"].as_array_mut() {
                        required.retain(|other| other != key);
                    }
                }
            }
            if let Some(required) = kind["required"].as_array_mut() {
                required.retain(|key| key.as_str().is_none_or(|key| defaults().get(key).is_none()));
            }
        }
        schema
    }
}
