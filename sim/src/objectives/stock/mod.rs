//! The objectives that wego comes with. They use nothing that a studio's own cannot.

mod carry;
mod eliminate;
mod hold;
mod marked;
mod reach;
mod survive;

use wego_protocol::Area;

use crate::{Mistake, ObjectiveKinds, Situation};

pub(super) fn register(kinds: ObjectiveKinds) -> ObjectiveKinds {
    kinds
        .with::<carry::Carry>("carry")
        .with::<eliminate::Eliminate>("eliminate")
        .with::<marked::Escort>("escort")
        .with::<hold::Hold>("hold")
        .with::<marked::Kill>("kill")
        .with::<reach::Reach>("reach")
        .with::<survive::Survive>("survive")
}

/// A default for serde.
fn one() -> u32 {
    1
}

/// How a goal's sentence ends, if points win it.
fn until(to_win: Option<u32>) -> String {
    let words = |points| format!(" for {points} point{}", if points == 1 { "" } else { "s" });
    to_win.map(words).unwrap_or_default()
}

fn at_least_one(key: &str, number: u32) -> Result<(), Mistake> {
    (number > 0).then_some(()).ok_or_else(|| Mistake::new(key, "it must be at least 1"))
}

/// The zones with these names, which have been checked.
fn areas<'a>(now: &Situation<'_>, names: impl IntoIterator<Item = &'a String>) -> Vec<Area> {
    names.into_iter().filter_map(|name| now.map().zone(name).cloned()).collect()
}
