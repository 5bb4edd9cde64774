//! All that people write or keep as files: documents, maps, the game's configuration, scenarios,
//! replays and transcripts.
//!
//! Clients need only documents, [`orders`] in words and [`replay`]s. The rest is behind the
//! feature `game`. Nothing here knows the network.
//!
//! The modules are layers, which `docs/architecture.md` lists.

#![warn(missing_docs)]

mod problem;

pub mod names;

mod strays;

mod source;

pub mod json;

mod document;

pub mod orders;

// For the server. It is no part of the stable interface.
#[doc(hidden)]
pub mod gzip;

pub mod replay;

#[cfg(feature = "game")]
pub mod hash;

#[cfg(feature = "game")]
mod files;

#[cfg(feature = "game")]
mod objectives;
#[cfg(feature = "game")]
mod rules;

#[cfg(feature = "game")]
pub mod maps;

#[cfg(feature = "game")]
pub mod game;

#[cfg(feature = "game")]
pub mod transcript;

#[cfg(feature = "game")]
pub mod scenario;

#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;

pub use document::Document;
#[cfg(feature = "game")]
pub use files::ConfigFiles;
pub use problem::{Problem, Problems, printable};
pub use source::{Source, decode};
