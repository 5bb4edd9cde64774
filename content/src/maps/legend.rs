//! The TOML file beside a map, which says what is an obstacle, a door, a spawn, a zone or a
//! container.

use std::collections::BTreeMap;

use serde::Deserialize;
use wego_protocol::{Cell, Ground};

use super::selection::Selection;
use crate::{Document, Problems};

/// The keys that take one selection or several.
const KINDS: [&str; 6] = ["small", "medium", "high", "hidden", "doors", "weak_walls"];
const MAX_SELECTIONS: usize = 16;
/// The layers that a text map has for its doors and its weak walls.
pub(super) const DOOR_LAYER: &str = "doors";
pub(super) const WEAK_WALL_LAYER: &str = "weak_walls";

/// Without a legend, or where it is silent, layers mean what their names say.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Legend {
    pub(super) charted: Option<bool>,
    pub(super) mirror_spawns: bool,
    pub(super) small: Option<Vec<Selection>>,
    pub(super) medium: Option<Vec<Selection>>,
    pub(super) high: Option<Vec<Selection>>,
    pub(super) hidden: Option<Vec<Selection>>,
    pub(super) doors: Option<Vec<Selection>>,
    pub(super) weak_walls: Option<Vec<Selection>>,
    pub(super) zones: BTreeMap<String, Selection>,
    /// One for each team.
    pub(super) spawn: Vec<Selection>,
    pub(super) container: Vec<WrittenContainer>,
}

#[derive(Deserialize)]
pub(super) struct WrittenContainer {
    pub(super) at: Cell,
    pub(super) items: Vec<String>,
}

impl Legend {
    pub(super) fn read(document: &mut Document, problems: &mut Problems) -> Option<Self> {
        KINDS.iter().for_each(|kind| document.make_list_of_tables(kind));
        let mut legend: Self = document.read(problems)?;
        let lists = [
            &mut legend.small,
            &mut legend.medium,
            &mut legend.high,
            &mut legend.hidden,
            &mut legend.doors,
            &mut legend.weak_walls,
        ];
        for (kind, list) in KINDS.iter().zip(lists) {
            if let Some(list) = list.as_mut().filter(|list| list.len() > MAX_SELECTIONS) {
                let message = format_args!("there can be at most {MAX_SELECTIONS} of these tables");
                problems.add(document.problem(kind, message));
                list.clear();
            }
        }
        Some(legend)
    }

    /// Whether `read` left nothing out that says which cell is what.
    pub(super) fn is_whole(document: &Document) -> bool {
        ["", "spawn", "zones"].iter().chain(&KINDS).all(|key| document.was_fully_read(key))
    }
}

pub(super) fn ground_layer(ground: Ground) -> String {
    format!("{ground:?}").to_lowercase()
}

pub(super) fn spawn_layer(team: usize) -> String {
    format!("spawn-{team}")
}
