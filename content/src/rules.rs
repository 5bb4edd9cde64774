//! Rulesets and the catalog of items, from their files to checked `Rules`.

use std::collections::BTreeMap;
use std::sync::Arc;

use wego_protocol::ItemKind;
use wego_sim::{Catalog, Grid, Rules, Ruleset};

use crate::files::{ConfigFiles, parse};
use crate::{Document, Problems, names};

const BASE: &str = "rulesets/timeline.toml";

/// The documents that rules are made from, while they can still be changed.
pub(crate) struct RuleFiles {
    rulesets: BTreeMap<String, Document>,
    items: Option<Document>,
}

/// What could be made of them. A ruleset with mistakes keeps its name and grid, so that the modes
/// that use it can still be checked.
pub(crate) struct CheckedRules {
    pub(crate) items: Option<Items>,
    pub(crate) rulesets: BTreeMap<String, (Grid, Option<Arc<Rules>>)>,
}

impl CheckedRules {
    pub(crate) fn ruleset(&self, name: &str) -> Option<&(Grid, Option<Arc<Rules>>)> {
        names::find(&self.rulesets, name).map(|(_, ruleset)| ruleset)
    }
}

impl RuleFiles {
    /// Every ruleset starts from the built-in `timeline`, then takes its built-in and host's files.
    pub(crate) fn load(files: &ConfigFiles, problems: &mut Problems) -> Self {
        let mut rulesets = BTreeMap::new();
        for name in files.list("rulesets").iter().filter_map(|file| file.strip_suffix(".toml")) {
            let file = format!("rulesets/{name}.toml");
            let mut layers =
                [BASE, &file].map(|name| [ConfigFiles::built_in(name), files.hosts_file(name)]);
            // A host may have given this name to a ruleset of his own before it was built in.
            if name == "close-quarters" && layers[1][1].is_some() {
                layers[1][0] = None;
            }
            let mut document = Document::empty(&file);
            layers
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(|source| parse(source, problems))
                .for_each(|layer| document.overlay(layer));
            rulesets.insert(name.to_owned(), document);
        }
        Self { rulesets, items: files.document("items.toml", problems) }
    }

    /// The document of one ruleset, to be changed.
    pub(crate) fn ruleset(&mut self, name: &str) -> Option<&mut Document> {
        let name = names::find(&self.rulesets, name)?.0.clone();
        self.rulesets.get_mut(&name)
    }

    /// Lays `items` over the catalog if it is to `inherit`, or else puts it in the catalog's place.
    pub(crate) fn change_items(&mut self, items: Document, inherit: bool) {
        match &mut self.items {
            Some(catalog) if inherit => catalog.overlay(items),
            _ => self.items = Some(items),
        }
    }

    /// `items.…` changes the catalog, `rulesets.NAME.…` one ruleset, and anything else all of them.
    pub(crate) fn overlay(&mut self, mut over: Document, problems: &mut Problems) {
        if let (Some(items), Some(catalog)) = (over.take("items"), &mut self.items) {
            catalog.overlay(items);
        }
        if let Some(mut named) = over.take("rulesets") {
            for name in named.names() {
                match (self.ruleset(&name), named.take(&name)) {
                    (Some(ruleset), Some(settings)) => ruleset.overlay(settings),
                    _ => problems.add(named.problem(&name, "there is no such ruleset")),
                }
            }
        }
        if !over.names().is_empty() {
            self.rulesets.values_mut().for_each(|ruleset| ruleset.overlay(over.clone()));
        }
    }

    /// The rules of one ruleset. Mistakes in the others are not looked for.
    pub(crate) fn check_one(mut self, name: &str, problems: &mut Problems) -> Option<Arc<Rules>> {
        let name = names::find(&self.rulesets, name).map(|(known, _)| known.clone());
        self.rulesets.retain(|known, _| Some(known) == name.as_ref());
        self.check(problems).rulesets.pop_first()?.1.1
    }

    pub(crate) fn check(self, problems: &mut Problems) -> CheckedRules {
        let items = self.items.and_then(|document| Items::read(document, problems));
        let whole_catalog = items.as_ref().filter(|items| items.left_out.is_empty());
        let check = |(name, mut document): (String, Document)| {
            let ruleset: Option<Ruleset> = document.read(problems);
            for mistake in ruleset.iter().flat_map(Ruleset::mistakes) {
                problems.add(document.problem(&mistake.key, mistake.message));
            }
            let grid = ruleset.as_ref().map_or(Grid::Square, |ruleset| ruleset.grid);
            let rules = ruleset
                .zip(whole_catalog)
                .and_then(|(ruleset, items)| Rules::new(ruleset, items.catalog.clone()).ok());
            (name, (grid, rules.map(Arc::new)))
        };
        CheckedRules { rulesets: self.rulesets.into_iter().map(check).collect(), items }
    }
}

/// The catalog, as far as it could be read.
pub(crate) struct Items {
    pub(crate) catalog: Catalog,
    /// The items whose own tables have a mistake. To name one is no further mistake.
    left_out: Vec<String>,
}

impl From<Catalog> for Items {
    fn from(catalog: Catalog) -> Self {
        Self { catalog, left_out: Vec::new() }
    }
}

impl Items {
    fn read(mut document: Document, problems: &mut Problems) -> Option<Self> {
        let mut written = document.clone();
        let catalog: Catalog = document.read(problems)?;
        for mistake in catalog.mistakes() {
            // A weapon's ammunition is looked for in another table.
            let looked_in =
                if mistake.key.ends_with(".ammunition") { "ammunition" } else { &mistake.key };
            if document.was_fully_read(looked_in) {
                problems.add(document.problem(&mistake.key, mistake.message));
            }
        }
        let classes = written.names().into_iter().filter_map(|class| written.take(&class));
        let names = classes.flat_map(|class| class.names());
        Some(Self {
            left_out: names.filter(|name| catalog.kind(name).is_none()).collect(),
            catalog,
        })
    }

    pub(crate) fn was_left_out(&self, name: &str) -> bool {
        self.left_out.contains(&name.trim().to_lowercase())
    }

    /// The kinds that a list of names at `key` stands for.
    pub(crate) fn kinds(
        &self,
        names: &[String],
        (document, key): (&Document, &str),
        problems: &mut Problems,
    ) -> Vec<ItemKind> {
        let kind = |(index, name): (usize, &String)| {
            let kind = self.catalog.kind(name.trim());
            if kind.is_none() && !self.was_left_out(name) {
                let message = format_args!("there is no item called {name:?}");
                problems.add(document.problem(&format!("{key}.{index}"), message));
            }
            kind
        };
        names.iter().enumerate().filter_map(kind).collect()
    }
}
