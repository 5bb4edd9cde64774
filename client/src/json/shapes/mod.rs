//! The shapes of replies and events. The schema is made from them, with their comments.

/// Structs whose fields the whole JSON interface may fill in.
macro_rules! shapes {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
        $(#[$meta])*
        pub(in crate::json) struct $name {
            $($(#[$about])* pub(in crate::json) $field: $type,)*
        }
    )*};
}

/// Enums that are written as one word.
macro_rules! words {
    ($($(#[$meta:meta])* enum $name:ident { $($word:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
        $(#[$meta])*
        #[serde(rename_all = "snake_case")]
        pub(in crate::json) enum $name { $($word),* }
    )*};
}

mod battle;
mod event;
mod film;
mod gear;
mod goals;
mod ladder;
mod lobby;
mod world;

pub(super) use self::battle::*;
pub(super) use self::event::*;
pub(super) use self::film::*;
pub(super) use self::gear::*;
pub(super) use self::goals::*;
pub(super) use self::ladder::*;
pub(super) use self::lobby::*;
pub(super) use self::world::*;
