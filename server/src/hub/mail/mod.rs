//! Matches by mail while they are in the store: entering them, listing them, and keeping their time.

mod lookout;
mod overview;
mod postbox;

pub(super) use lookout::{Look, Lookout};
pub(super) use overview::{Answer, Asked, Opened, Overview, Question};
pub(super) use postbox::{Change, Posting};
