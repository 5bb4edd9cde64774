//! Each macro states a type and its numbers on the wire in one place.

/// An enum that travels in a mixed list. A field after `;` is left for the caller to carry.
macro_rules! mixed {
    ($(#[$meta:meta])* pub enum $name:ident {$(
        $(#[$doc:meta])*
        $kind:literal => $variant:ident
        $({ $($field:ident: $type:ty),* $(; $apart:ident: $apart_type:ty)? })?,
    )*}) => {
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        #[non_exhaustive]
        pub enum $name {$(
            $(#[$doc])*
            $variant $({ $($field: $type,)* $($apart: $apart_type)? })?,
        )*}

        impl $crate::wire::Mixed for $name {
            fn kind(&self) -> u8 {
                match self {
                    $(Self::$variant { .. } => $kind,)*
                }
            }

            fn encode_kind<H: bitcode::Encode + Copy>(kind: u8, entries: &[(H, &Self)]) -> Vec<u8> {
                match kind {
                    $($kind => {
                        let rows: Vec<_> = entries.iter().filter_map(|(head, entry)| match entry {
                            Self::$variant { $($($field,)*)? .. } => {
                                Some((*head, $($($field.clone(),)*)?))
                            }
                            _ => None,
                        }).collect();
                        bitcode::encode(&rows)
                    })*
                    _ => Vec::new(),
                }
            }

            fn decode_kind<H: bitcode::DecodeOwned>(
                kind: u8,
                body: &[u8],
            ) -> Result<Vec<(H, Self)>, $crate::DecodeError> {
                match kind {
                    $($kind => {
                        let rows: Vec<(H, $($($type,)*)?)> =
                            bitcode::decode(body).map_err(|_| $crate::DecodeError::Malformed)?;
                        Ok(rows.into_iter().map(|(head, $($($field,)*)?)| {
                            (head, Self::$variant $({ $($field,)* $($apart: Default::default())? })?)
                        }).collect())
                    })*
                    _ => Err($crate::DecodeError::UnknownKind(kind)),
                }
            }
        }
    };
}

/// An enum of messages: a kind number, then each field behind its length. `max` caps a kind's bytes.
macro_rules! messages {
    ($(#[$meta:meta])* pub enum $name:ident {$(
        $(#[$doc:meta])*
        $kind:literal $(, max $max:literal)? => $variant:ident $({ $($field:ident: $type:ty),* })?,
    )*}) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {$(
            $(#[$doc])*
            $variant $({ $($field: $type),* })?,
        )*}

        impl $name {
            /// The number of this kind of message.
            pub fn kind(&self) -> u8 {
                match self {
                    $(Self::$variant { .. } => $kind,)*
                }
            }

            pub fn encode(&self) -> Vec<u8> {
                let mut out = vec![self.kind()];
                match self {
                    $(Self::$variant $({ $($field),* })? => {
                        $($($crate::wire::write_part(&mut out, $field);)*)?
                    })*
                }
                out
            }

            /// Fields past the known ones are ignored: a later version may append some.
            pub fn decode(bytes: &[u8]) -> Result<Self, $crate::DecodeError> {
                let mut reader = $crate::wire::Reader(bytes);
                match reader.byte()? {
                    $($kind => {
                        $(if bytes.len() > $max {
                            return Err($crate::DecodeError::TooLarge);
                        })?
                        Ok(Self::$variant $({ $($field: reader.part()?),* })?)
                    })*
                    kind => Err($crate::DecodeError::UnknownKind(kind)),
                }
            }
        }
    };
}

/// A set of one-byte codes that can grow: an older peer keeps the number of one that it lacks.
macro_rules! codes {
    ($(#[$meta:meta])* pub struct $name:ident {$(
        $code:literal => $constant:ident, $label:literal, $text:literal;
    )*}) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, bitcode::Encode, bitcode::Decode)]
        pub struct $name(pub u8);

        impl $name {
            $(#[doc = $text] pub const $constant: Self = Self($code);)*

            /// Every code that this version knows.
            pub const ALL: &[Self] = &[$(Self::$constant),*];

            /// A short stable name, for logs, metrics and JSON.
            pub fn label(self) -> &'static str {
                match self.0 {
                    $($code => $label,)*
                    _ => "unknown",
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self.0 {
                    $($code => f.write_str($text),)*
                    code => write!(f, "code {code}, which this version does not know"),
                }
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.label())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.label())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let label = <String as serde::Deserialize>::deserialize(deserializer)?;
                let known = Self::ALL.iter().find(|code| code.label() == label);
                known.copied().ok_or_else(|| {
                    serde::de::Error::custom(format_args!("unknown code {label:?}"))
                })
            }
        }
    };
}
