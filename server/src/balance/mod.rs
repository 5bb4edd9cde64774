//! Battles of the computer against itself, with no network, and what they say about a game's balance.

mod battles;
mod contenders;
mod counts;
mod html;
mod report;
mod text;

pub(crate) use battles::play_all;
pub(crate) use contenders::{Comparison, Contenders};
pub(crate) use html::html;
pub(crate) use report::{Report, Run};
pub(crate) use text::write_text;
