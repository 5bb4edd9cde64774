//! Reading what people write, and telling them exactly what is wrong with it.

mod document;
mod problem;
mod repair;
mod source;

pub(crate) use document::Document;
pub(crate) use problem::{Problem, Problems, printable};
pub(crate) use source::{Source, decode};
