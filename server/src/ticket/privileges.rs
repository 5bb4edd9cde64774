//! What a ticket from the host's own backend says of a player, beyond who he is.

use std::collections::BTreeMap;

use serde::Deserialize;
use wego_content::names;

const MAX_RATING: f64 = 1e6;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Privileges {
    /// He may watch modes that only staff may.
    pub(crate) staff: bool,
    pub(super) rating: Option<OwnRating>,
}

/// Queues go by it in place of the server's.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub(super) enum OwnRating {
    Everywhere(f64),
    ByMode(BTreeMap<String, f64>),
}

impl Privileges {
    pub(crate) fn rating_in(&self, mode: &str) -> Option<i32> {
        let rating = match self.rating.as_ref()? {
            OwnRating::Everywhere(rating) => rating,
            OwnRating::ByMode(ratings) => names::find(ratings, mode)?.1,
        };
        Some(rating.clamp(-MAX_RATING, MAX_RATING).round() as i32)
    }
}
