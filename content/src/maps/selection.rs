//! One entry of a legend: which cells it picks, and which of its words pick nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;
use wego_protocol::Cell;

use super::MapFile;
use super::layer::{Mark, Unread};
use super::traits::{Label, Property, Traits};
use crate::{Document, Problem, Problems};

const MAX_PROPERTIES: usize = 64;
const MAX_BOXES: usize = 16;

/// Some cells of a map. Each list but `cells` and `boxes` narrows the choice, and any entry of a list
/// will do.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Selection {
    layers: Vec<String>,
    tiles: Vec<u32>,
    cells: Vec<Cell>,
    /// Each by two opposite corners.
    boxes: Vec<[Cell; 2]>,
    names: Vec<String>,
    classes: Vec<String>,
    /// Each is `NAME` or `NAME=VALUE`.
    properties: Vec<String>,
}

/// The entries of one list, each with whether it has picked a cell.
struct Wanted<T>(BTreeMap<T, bool>);

impl<T: Ord> Wanted<T> {
    fn new(entries: impl Iterator<Item = T>) -> Self {
        Self(entries.map(|entry| (entry, false)).collect())
    }

    fn allows(&self, entry: &T) -> bool {
        self.0.is_empty() || self.0.contains_key(entry)
    }

    fn has_picked(&mut self, entry: &T) {
        self.0.get_mut(entry).into_iter().for_each(|picked| *picked = true);
    }
}

/// A selection while it is held against a map's marks.
struct Filter {
    tiles: Wanted<u32>,
    names: Wanted<Arc<str>>,
    classes: Wanted<Arc<str>>,
    /// Each name and value, and whether it has picked a cell.
    properties: Vec<(Label, Option<String>, bool)>,
}

fn key_of(name: &str) -> Arc<str> {
    Label::new(name).key
}

fn has(property: &Property, (name, value, _): &(Label, Option<String>, bool)) -> bool {
    property.name.key == name.key && property.has(value.as_deref())
}

impl Filter {
    fn new(selection: &Selection) -> Self {
        let property = |text: &String| match text.split_once('=') {
            Some((name, value)) => (Label::new(name), Some(value.trim().to_owned()), false),
            None => (Label::new(text), None, false),
        };
        Self {
            tiles: Wanted::new(selection.tiles.iter().copied()),
            names: Wanted::new(selection.names.iter().map(|name| key_of(name))),
            classes: Wanted::new(selection.classes.iter().map(|name| key_of(name))),
            properties: selection.properties.iter().take(MAX_PROPERTIES).map(property).collect(),
        }
    }

    fn is_empty(&self) -> bool {
        self.tiles.0.is_empty()
            && self.names.0.is_empty()
            && self.classes.0.is_empty()
            && self.properties.is_empty()
    }

    fn picks(&mut self, mark: &Mark) -> bool {
        let Traits { name, class, properties } = &*mark.traits;
        let is_set = |wanted: &_| properties.iter().any(|property| has(property, wanted));
        let picks = self.tiles.allows(&mark.tile)
            && self.names.allows(&name.key)
            && self.classes.allows(&class.key)
            && (self.properties.is_empty() || self.properties.iter().any(is_set));
        if picks && !mark.cells.is_empty() {
            self.tiles.has_picked(&mark.tile);
            self.names.has_picked(&name.key);
            self.classes.has_picked(&class.key);
            for wanted in &mut self.properties {
                wanted.2 |= properties.iter().any(|property| has(property, wanted));
            }
        }
        picks
    }

    /// The file without which it cannot be told whether this mark is meant.
    fn lacks<'a>(&self, mark: &'a Mark) -> Option<&'a Problem> {
        let Traits { name, class, .. } = &*mark.traits;
        let (why, of_a_template) = match mark.unread.as_ref()? {
            Unread::TileSet(why) => (why, false),
            Unread::Template(why) => (why, true),
        };
        // For each list: whether it allows the mark, and whether the file could change that.
        let lists = [
            (self.tiles.allows(&mark.tile), of_a_template && mark.tile == 0),
            (self.names.allows(&name.key), of_a_template && name.is_empty()),
            (self.classes.allows(&class.key), class.is_empty()),
        ];
        lists.iter().all(|(allows, is_open)| *allows || *is_open).then_some(why)
    }
}

impl Selection {
    /// The layers with this name, if there are any. A group counts only where a legend names it.
    pub(super) fn by_default(name: &str, file: &MapFile, problems: &mut Problems) -> Vec<Cell> {
        let name = key_of(name);
        let layers = file.layers.iter().filter(|layer| layer.name.key == name);
        let marks: Vec<_> = layers.flat_map(|layer| &layer.marks).collect();
        marks.iter().flat_map(|mark| &mark.doubt).for_each(|doubt| problems.warn(doubt));
        file.distinct(marks.iter().flat_map(|mark| &mark.cells).copied())
    }

    pub(super) fn cells(
        &self,
        file: &MapFile,
        (document, key): (&Document, &str),
        problems: &mut Problems,
    ) -> Vec<Cell> {
        let at = |list: &str, index: usize, message: String| {
            document.problem(&format!("{key}.{list}.{index}"), message)
        };
        for (index, cell) in self.cells.iter().enumerate().filter(|(_, it)| !file.contains(**it)) {
            problems.add(at("cells", index, format!("{cell} is off the map")));
        }
        if self.properties.len() > MAX_PROPERTIES {
            let message = format!("a list has at most {MAX_PROPERTIES} properties");
            problems.add(at("properties", MAX_PROPERTIES, message));
        }
        let mut filter = Filter::new(self);
        let named: Vec<_> = self.layers.iter().map(|name| file.layers_called(name)).collect();
        let chosen: BTreeSet<usize> = match named.is_empty() && !filter.is_empty() {
            true => (0..file.layers.len()).collect(),
            false => named.iter().flatten().copied().collect(),
        };
        let (mut picked, mut used_layers, mut lacking) = (Vec::new(), BTreeSet::new(), None);
        for index in chosen {
            for mark in &file.layers[index].marks {
                if !filter.picks(mark) {
                    lacking = lacking.or_else(|| filter.lacks(mark));
                    continue;
                }
                mark.doubt.iter().for_each(|doubt| problems.warn(doubt));
                used_layers.extend((!mark.cells.is_empty()).then_some(index));
                picked.push(&mark.cells);
            }
        }

        for (index, (name, layers)) in self.layers.iter().zip(&named).enumerate() {
            if layers.is_empty() {
                let all = file.layers.iter().flat_map(|it| it.groups.iter().chain([&it.name]));
                let message = format!(
                    "the map has no layer {name:?}; it has {:?}",
                    listed(all.map(|it| &*it.written))
                );
                problems.add(at("layers", index, message));
            } else if layers.iter().all(|layer| !used_layers.contains(layer))
                && (filter.is_empty() || !used_layers.is_empty())
            {
                problems.warn(&at("layers", index, format!("{name:?} picks no cell")));
            }
        }
        for (index, tile) in self.tiles.iter().enumerate().filter(|it| !filter.tiles.0[it.1]) {
            problems.warn(&at("tiles", index, format!("the tile {tile} picks no cell")));
        }
        self.check_traits(&filter, file, lacking, &at, problems);
        if let Some(why) = lacking {
            problems.warn(&document.problem(key, format_args!("this may miss cells: {why}")));
        }
        let listed = self.cells.iter().copied().filter(|cell| file.contains(*cell));
        let mut boxed = Vec::new();
        for (index, [a, b]) in self.boxes.iter().enumerate().take(MAX_BOXES + 1) {
            match [a, b].into_iter().find(|corner| !file.contains(**corner)) {
                _ if index == MAX_BOXES => problems.add(at(
                    "boxes",
                    index,
                    format!("a list has at most {MAX_BOXES} boxes"),
                )),
                Some(corner) => {
                    problems.add(at("boxes", index, format!("{corner} is off the map")))
                }
                None => boxed.push((a.x.min(b.x)..=a.x.max(b.x), a.y.min(b.y)..=a.y.max(b.y))),
            }
        }
        let boxed = boxed.into_iter().flat_map(|(columns, rows)| {
            rows.flat_map(move |y| columns.clone().map(move |x| Cell::new(x, y)))
        });
        file.distinct(picked.into_iter().flatten().copied().chain(listed).chain(boxed))
    }

    /// A word that the map does not know is a mistake, as an unknown layer is. One that it knows,
    /// and that picks nothing here, is warned of.
    fn check_traits(
        &self,
        filter: &Filter,
        file: &MapFile,
        lacking: Option<&Problem>,
        at: &dyn Fn(&str, usize, String) -> Problem,
        problems: &mut Problems,
    ) {
        let labels = |list: &[String], wanted: &Wanted<Arc<str>>| -> Vec<_> {
            list.iter().map(|name| (Label::new(name), wanted.0[&key_of(name)])).collect()
        };
        let properties = filter.properties.iter().map(|(name, _, used)| (name.clone(), *used));
        type Of = fn(&Traits) -> Vec<&Label>;
        let lists: [(_, _, Vec<_>, Of); 3] = [
            ("names", "object called", labels(&self.names, &filter.names), |it| vec![&it.name]),
            ("classes", "class", labels(&self.classes, &filter.classes), |it| vec![&it.class]),
            ("properties", "property", properties.collect(), |it| {
                it.properties.iter().map(|property| &property.name).collect()
            }),
        ];
        for (list, what, entries, of) in lists {
            // Whatever has no name would match it.
            for (index, _) in entries.iter().enumerate().filter(|(_, it)| it.0.key.is_empty()) {
                problems.add(at(list, index, "this name is empty".into()));
            }
            if entries.iter().all(|(_, used)| *used) {
                continue;
            }
            let all = || file.all_traits().flat_map(of).filter(|label| !label.is_empty());
            let known: BTreeSet<_> = all().map(|label| &label.key).collect();
            let others = listed(all().map(|it| &*it.written));
            for (index, (name, _)) in entries.iter().enumerate().filter(|(_, (_, used))| !used) {
                let (written, is_known) = (&name.written, known.contains(&name.key));
                match lacking {
                    Some(why) => problems.add(at(
                        list,
                        index,
                        format!("{written:?} picks no cell, and may be in {why}"),
                    )),
                    None if is_known && list == "properties" => {
                        let all = file.all_traits().flat_map(|traits| &traits.properties);
                        let values =
                            listed(all.filter(|it| it.name.key == name.key).map(|it| &*it.value));
                        let entry = &self.properties[index];
                        let message =
                            format!("{entry:?} picks no cell; the map has the values {values:?}");
                        problems.warn(&at(list, index, message));
                    }
                    None if is_known => {
                        problems.warn(&at(list, index, format!("{written:?} picks no cell")))
                    }
                    None => problems.add(at(
                        list,
                        index,
                        format!("the map has no {what} {written:?}; it has {others:?}"),
                    )),
                }
            }
        }
    }
}

/// The first few, each once.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    names.filter(|name| seen.insert(*name)).take(40).collect()
}
