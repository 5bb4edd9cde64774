//! The files that people write and wego's programs share: settings, orders as text, and replays.
//!
//! It serves the other crates of this workspace, and is no stable interface of its own.

#![doc(hidden)]

mod document;
pub mod orders;
mod problem;
mod repair;
pub mod replay;
mod source;

pub use document::Document;
pub use problem::{Problem, Problems, printable};
pub use source::{Source, decode};
