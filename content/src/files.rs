//! Finds each file of the configuration: the host's if he has one, or else the built-in one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use wego_config::FILES as BUILT_IN;
use wego_sim::ObjectiveKinds;

use crate::{Document, Problem, Problems, Source, names};

pub(crate) const MAP_ENDINGS: [&str; 5] = ["txt", "map", "tmx", "tmj", "json"];
/// The folders of the configuration, each with the endings that are read in it beside `toml`.
const FOLDERS: [(&str, &[&str]); 2] = [("maps", &MAP_ENDINGS), ("rulesets", &[])];
/// Of a settings file that is not TOML.
const MAX_SALVAGED_LINES: usize = 2000;

/// A host's folder of configuration, over the built-in one. The default has only the built-in files.
#[derive(Clone, Debug, Default)]
pub struct ConfigFiles {
    /// The host's settings file, which must exist.
    settings: Option<PathBuf>,
    folder: Option<PathBuf>,
    skips_bad_lines: bool,
    objectives: ObjectiveKinds,
    /// What is laid over a file, by its name.
    overrides: Vec<(&'static str, Document)>,
}

impl ConfigFiles {
    /// `path` is the host's settings file, or the folder that holds it.
    pub fn new(path: Option<&Path>) -> Self {
        match path {
            None => Self::default(),
            Some(folder) if folder.is_dir() => {
                let files = Self::in_folder(folder);
                Self { settings: files.on_disk("server.toml"), ..files }
            }
            Some(file) => {
                let files = file.parent().map(Self::in_folder).unwrap_or_default();
                Self { settings: Some(file.to_owned()), ..files }
            }
        }
    }

    fn in_folder(folder: &Path) -> Self {
        Self { folder: Some(folder.to_owned()), ..Self::default() }
    }

    /// Has [`settings`](Self::settings) keep what fits on one line of a file that is not TOML.
    pub fn skipping_bad_lines(self) -> Self {
        Self { skips_bad_lines: true, ..self }
    }

    /// Lets modes and scenarios name these kinds of objective, in place of the stock ones.
    pub fn with_objectives(self, objectives: ObjectiveKinds) -> Self {
        Self { objectives, ..self }
    }

    pub(crate) fn objectives(&self) -> &ObjectiveKinds {
        &self.objectives
    }

    /// Whether the host has neither a file of this name, nor a setting that changes this key of it.
    pub(crate) fn is_built_in(&self, name: &str, key: &str) -> bool {
        let is_within = |leaf: &String| {
            leaf.split('.').zip(key.split('.')).all(|(a, b)| crate::names::same(a, b))
        };
        let mut overrides = self.overrides.iter().filter(|(file, _)| *file == name);
        self.on_disk(name).is_none() && !overrides.any(|(_, it)| it.leaves().iter().any(is_within))
    }

    /// Notes it if what the host asked for is not there, so that the built-in files never silently
    /// stand in for it.
    pub fn check_presence(&self, problems: &mut Problems) {
        let problem =
            |path: &Path, why: String| Problem::new(&path.display().to_string(), None, why);
        let mut unreadable = |path: &Path, found: std::io::Result<()>| {
            let why = found.err().map(|error| format!("cannot be read: {error}"));
            why.map(|why| problems.add(problem(path, why))).is_some()
        };
        let mut has_files = false;
        for (name, endings) in FOLDERS {
            let Some(folder) = self.on_disk(name).filter(|path| !path.is_file()) else { continue };
            let is_read = |path: &PathBuf| {
                let ending = path.extension().unwrap_or_default();
                ["toml"].iter().chain(endings).any(|known| ending.eq_ignore_ascii_case(known))
            };
            has_files |= unreadable(&folder, folder.read_dir().map(drop))
                || entries(&folder).iter().any(is_read);
        }
        let folder = match (&self.settings, &self.folder) {
            (Some(file), folder) => {
                // Its neighbours are found by listing the folder.
                if !unreadable(file, file.metadata().map(drop)) {
                    let folder = folder.as_deref().map_or(Path::new("."), listable);
                    unreadable(folder, folder.read_dir().map(drop));
                }
                return;
            }
            (None, Some(folder)) if !unreadable(folder, folder.read_dir().map(drop)) => folder,
            _ => return,
        };
        let mut names = BUILT_IN.iter().map(|(name, _)| name).filter(|name| !name.contains('/'));
        if !has_files && !names.any(|name| self.on_disk(name).is_some()) {
            let why = "this folder has no server.toml, nor any other file of a configuration; `wego-server init` writes one";
            problems.add(problem(folder, why.into()));
        }
    }

    /// Where a path that the host's settings name leads.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.folder.as_deref().unwrap_or(Path::new("")).join(path)
    }

    /// The built-in `server.toml`, with the host's settings laid over it.
    pub fn settings(&self, problems: &mut Problems) -> Document {
        let mut settings = Self::defaults("server.toml");
        self.check_presence(problems);
        let source = self.settings.as_deref().and_then(|path| problems.note(Source::read(path)));
        let hosts = source.and_then(|source| match Document::parse(&source, problems) {
            None if self.skips_bad_lines => Some(line_by_line(&source)),
            parsed => parsed,
        });
        hosts.into_iter().for_each(|hosts| settings.overlay(hosts));
        settings
    }

    /// A built-in TOML file, such as `rulesets/timeline.toml`. Empty if there is none.
    pub fn defaults(name: &str) -> Document {
        let parsed =
            Self::built_in(name).and_then(|source| parse(source, &mut Problems::default()));
        parsed.unwrap_or_else(|| Document::empty(name))
    }

    /// Names such as `maps/yard.txt` match in any letter case.
    pub(crate) fn built_in(name: &str) -> Option<Result<Source, Problem>> {
        let (name, bytes) = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Source::new(&format!("config/{name} (built in)"), bytes))
    }

    /// Writes every built-in file into a folder, and returns how many. If one is there already, it
    /// writes none.
    pub fn write_defaults(folder: &Path) -> anyhow::Result<usize> {
        let files = Self::in_folder(folder);
        if let Some(taken) = BUILT_IN.iter().find_map(|(name, _)| files.on_disk(name)) {
            anyhow::bail!("{} exists already, so nothing was written", taken.display());
        }
        for (name, bytes) in BUILT_IN {
            let path = folder.join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| std::fs::write(&path, bytes))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(BUILT_IN.len())
    }

    /// The host's own file of this name, if he has one.
    pub(crate) fn hosts_file(&self, name: &str) -> Option<Result<Source, Problem>> {
        self.on_disk(name).as_deref().map(Source::read)
    }

    /// The host's file if there is one, or else the built-in one.
    pub(crate) fn document(&self, name: &str, problems: &mut Problems) -> Option<Document> {
        let mut document =
            parse(self.hosts_file(name).or_else(|| Self::built_in(name))?, problems)?;
        let overrides = self.overrides.iter().filter(|(file, _)| *file == name);
        overrides.for_each(|(_, over)| document.overlay(over.clone()));
        Some(document)
    }

    /// Takes out of a setting what it says about modes, squads and classes, for those files.
    pub(crate) fn take_overrides(&mut self, setting: &mut Document) {
        for (key, file) in
            [("modes", "modes.toml"), ("classes", "classes.toml"), ("prices", "classes.toml")]
        {
            self.overrides.extend(setting.take_with_its_key(key).map(|over| (file, over)));
        }
        self.overrides.extend(setting.take("squads").map(|over| ("squads.toml", over)));
    }

    /// The lower-case names of the files in a folder, the host's and the built-in ones.
    pub(crate) fn list(&self, folder: &str) -> BTreeSet<String> {
        let built_in =
            BUILT_IN.iter().filter_map(|(name, _)| name.strip_prefix(folder)?.strip_prefix('/'));
        let hosts = self.on_disk(folder).into_iter().flat_map(|folder| entries(&folder));
        let hosts = hosts.filter_map(|path| Some(path.file_name()?.to_str()?.to_lowercase()));
        built_in.map(str::to_lowercase).chain(hosts).filter(|name| !name.starts_with('.')).collect()
    }

    fn on_disk(&self, name: &str) -> Option<PathBuf> {
        name.split('/').try_fold(self.folder.clone()?, |folder, part| {
            let name = |path: &PathBuf| {
                path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
            };
            let found = entries(&folder).into_iter().filter(|path| names::same(&name(path), part));
            found.min_by_key(|path| name(path) != part.to_lowercase())
        })
    }
}

pub(crate) fn parse(source: Result<Source, Problem>, problems: &mut Problems) -> Option<Document> {
    Document::parse(&problems.note(source)?, problems)
}

/// Each line is read by itself, under the last heading, so that an open bracket swallows nothing.
fn line_by_line(source: &Source) -> Document {
    let (mut document, mut heading) = (Document::empty(&source.name), "");
    for line in source.text.lines().take(MAX_SALVAGED_LINES) {
        let is_heading = line.trim_start().starts_with('[');
        let text = format!("{}\n{line}", if is_heading { "" } else { heading });
        let alone = Source { name: source.name.clone(), text };
        if let Some(read) = Document::parse(&alone, &mut Problems::default()) {
            document.overlay(read);
            heading = if is_heading { line } else { heading };
        }
    }
    document
}

/// A bare file name's folder is the empty path.
fn listable(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let names = listable(folder).read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = names.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}
