//! The macros that declare what rules hold, so that rules can grow while stored ones still load.

use serde::{Deserialize, Deserializer};

/// Declares tables of settings.
///
/// `key: Type` must be written. `key: Type = default` may be missing, and is left out when it is
/// written at that value. A table whose keys all have defaults implements `Default`.
macro_rules! settings {
    ($(
        $(#[$meta:meta])*
        $name:ident { $($(#[$doc:meta])* $key:ident: $type:ty $(= $default:expr)?),* $(,)? }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $key: $type,)*
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                $(let $key = true $(&& self.$key != { let default: $type = $default; default })?;)*
                let count = 0 $(+ usize::from($key))*;
                #[allow(unused_mut, reason = "a table need have no key")]
                let mut table = serializer.serialize_struct(stringify!($name), count)?;
                $(if $key {
                    table.serialize_field(stringify!($key), &self.$key)?;
                })*
                table.end()
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                // It has the table's name, because serde's messages quote it.
                #[derive(serde::Deserialize)]
                struct $name {$(
                    $(
                        #[doc = stringify!($default)]
                        #[serde(default, deserialize_with = "crate::rules::declare::present")]
                    )?
                    $key: $crate::rules::declare::as_read!($type $(, $default)?),
                )*}
                #[allow(unused_variables, reason = "a table need have no key")]
                let read = <$name as serde::Deserialize>::deserialize(source)?;
                Ok(Self { $($key: read.$key$(.unwrap_or_else(|| $default))?),* })
            }
        }

        $crate::rules::declare::default_if_complete!($name { $($key $(= $default)?),* });
    )*};
}

/// The type that a key is read into.
macro_rules! as_read {
    ($type:ty) => { $type };
    ($type:ty, $default:expr) => { Option<$type> };
}

macro_rules! default_if_complete {
    ($name:ident { $($key:ident = $default:expr),* }) => {
        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default),* }
            }
        }
    };
    ($($some_key_is_required:tt)*) => {};
}

/// Declares a catalog with one table for each class of item, and the enum of those classes.
///
/// Kinds are numbered class by class, so a new class goes last. Any class may be missing. One that
/// is not marked `always_written` is left out when it is empty.
macro_rules! item_classes {
    (
        $(#[$catalog_doc:meta])* struct $catalog:ident;
        $(#[$spec_doc:meta])* enum $spec:ident;
        $($(#[$doc:meta])* $table:ident: $class:ident $(($always_written:ident))?,)*
    ) => {
        $(#[$catalog_doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct $catalog {
            $($(#[$doc])* pub $table: std::collections::BTreeMap<String, $class>,)*
            /// What people call a kind, by its name, where that name will not do.
            pub titles: std::collections::BTreeMap<String, String>,
        }

        $(#[$spec_doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $spec {
            $($(#[$doc])* $class($class),)*
        }

        impl serde::Serialize for $catalog {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                $(let $table = !self.$table.is_empty()
                    $(|| $crate::rules::declare::$always_written())?;)*
                let count = usize::from(!self.titles.is_empty()) $(+ usize::from($table))*;
                let mut tables = serializer.serialize_struct(stringify!($catalog), count)?;
                $(if $table {
                    tables.serialize_field(stringify!($table), &self.$table)?;
                })*
                if !self.titles.is_empty() {
                    tables.serialize_field("titles", &self.titles)?;
                }
                tables.end()
            }
        }

        impl $catalog {
            /// Every kind's name, in the order that numbers them.
            fn names(&self) -> impl Iterator<Item = &String> {
                std::iter::empty()$(.chain(self.$table.keys()))*
            }

            /// Every kind, in the order that numbers them.
            pub(super) fn kinds(&self) -> Vec<(String, $spec)> {
                let mut kinds = Vec::new();
                $(for (name, spec) in &self.$table {
                    kinds.push((name.clone(), $spec::$class(Clone::clone(spec))));
                })*
                kinds
            }
        }

        impl $spec {
            /// The name of its class's table.
            pub fn table(&self) -> &'static str {
                match self {
                    $(Self::$class(_) => stringify!($table),)*
                }
            }
        }
    };
}

pub(super) use {as_read, default_if_complete, item_classes, settings};

/// The one mark that `item_classes!` knows.
pub(super) const fn always_written() -> bool {
    true
}

/// Reads a key that is there. Without this, serde would take `null` for a missing key.
#[allow(dead_code, reason = "only keys with a default use it")]
pub(super) fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    source: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(source).map(Some)
}

#[cfg(test)]
#[allow(unreachable_pub, reason = "the macros declare public types")]
mod tests {
    use serde_json::{from_str, to_string};

    settings! {
        Grown {
            range: u32,
            reach: u32 = 3,
            limit: Option<u32> = Some(9),
            doors: Doors = Doors::default(),
        }
        Doors { open_ms: u32 = 500, locked: bool = false }
        Gun { damage: u16 }
        Smoke { rounds: u32 = 2 }
    }

    item_classes! {
        struct Items;
        enum Class;
        guns: Gun (always_written),
        smoke: Smoke,
    }

    #[test]
    fn what_was_written_before_a_key_or_section_existed_loads_and_is_written_as_it_was() {
        let old = r#"{"range":24}"#;
        let read: Grown = from_str(old).unwrap();
        assert_eq!((read.reach, read.limit), (3, Some(9)));
        assert_eq!(read.doors, Doors { open_ms: 500, locked: false });
        assert_eq!(to_string(&read).unwrap(), old);
        assert_eq!(toml::from_str::<Grown>("range = 24").unwrap(), read);
        assert_eq!(toml::to_string(&read).unwrap(), "range = 24\n");
    }

    #[test]
    fn only_keys_that_differ_from_their_defaults_are_written() {
        let full = r#"{"range":1,"reach":3,"limit":null,"doors":{"open_ms":500,"locked":true}}"#;
        let read: Grown = from_str(full).unwrap();
        let written = to_string(&read).unwrap();
        assert_eq!(written, r#"{"range":1,"limit":null,"doors":{"locked":true}}"#);
        assert_eq!(from_str::<Grown>(&written).unwrap(), read);
    }

    #[test]
    fn a_default_excuses_neither_another_key_nor_a_wrong_value() {
        let error = |text| from_str::<Grown>(text).unwrap_err().to_string();
        assert!(error(r#"{"reach":4}"#).starts_with("missing field `range`"));
        assert!(error(r#"{"range":1,"reach":null}"#).starts_with("invalid type: null"));
        assert!(error(r#"{"range":1,"doors":5}"#).contains("expected struct Doors"));
    }

    #[test]
    fn a_new_class_of_item_is_written_only_when_used_and_renumbers_nothing() {
        assert_eq!(to_string(&from_str::<Items>("{}").unwrap()).unwrap(), r#"{"guns":{}}"#);
        let text = r#"{"guns":{"rifle":{"damage":1}},"smoke":{"can":{}}}"#;
        let items: Items = from_str(text).unwrap();
        assert_eq!(to_string(&items).unwrap(), text);
        assert_eq!(items.names().collect::<Vec<_>>(), ["rifle", "can"]);
        let (_, last) = &items.kinds()[1];
        assert_eq!((last, last.table()), (&Class::Smoke(Smoke { rounds: 2 }), "smoke"));
    }
}
