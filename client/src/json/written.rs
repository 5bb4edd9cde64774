//! JSON that is written once and sent many times.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

/// A `T` as text, which takes a tenth of its memory. Copies share it.
#[derive(Debug)]
pub(super) struct Written<T>(Option<Arc<RawValue>>, PhantomData<fn() -> T>);

impl<T: Serialize> Written<T> {
    pub(super) fn new(value: &T) -> Self {
        let text = serde_json::value::to_raw_value(value).expect("all keys are strings");
        Self(Some(text.into()), PhantomData)
    }
}

impl<T> Written<T> {
    /// From the [`text`](Self::text) of one.
    pub(super) fn from_text(text: String) -> Self {
        Self(RawValue::from_string(text).ok().map(Arc::from), PhantomData)
    }

    pub(super) fn text(&self) -> &str {
        self.0.as_ref().map_or("null", |text| text.get())
    }

    /// It is written as null from then on.
    pub(super) fn take(&mut self) -> Option<Arc<RawValue>> {
        self.0.take()
    }
}

impl<T> Clone for Written<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> Serialize for Written<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<T: JsonSchema> JsonSchema for Written<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}
