//! A map file, for people to look at.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use wego_protocol::{Cell, Ground};
use wego_sim::{Grid, Map};

use super::layer::Layer;
use super::traits::{Property, Traits};
use super::{Layout, draw};
use crate::{Problems, printable};

/// Of one layer's names, and likewise of its classes and its properties.
const MAX_LISTED: usize = 200;

/// Prints the size of a map file, its layers and what a legend can pick in them, and draws it as its
/// legend has it.
pub fn describe(path: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let mut problems = Problems::default();
    let layout = Layout::open(path, None, &mut problems);
    // Whoever writes a legend should hear of these before it uses them.
    for file in layout.iter().map(|layout| &layout.file) {
        let marks = file.layers.iter().flat_map(|layer| &layer.marks);
        let doubts = marks.flat_map(|mark| &mark.doubt);
        file.unread.iter().chain(doubts).for_each(|warning| problems.warn(warning));
    }
    let warnings = problems.take_warnings();
    let layout = problems.or(layout)?;
    let file = &layout.file;
    let mut symbols: Vec<char> = layout.ground.iter().copied().map(Map::symbol).collect();

    let grid = file.grid.unwrap_or(Grid::Square);
    let cells = if grid == Grid::Hex { "hexes" } else { "cells" };
    writeln!(out, "{} x {} {cells}", file.width, file.height)?;
    // Until a legend gives the layers a meaning, each is drawn with a letter of its own.
    let obstacles = layout.ground.iter().filter(|ground| **ground != Ground::Free).count();
    let by_letter = file.grid.is_some() && obstacles == file.padding.len();
    for (layer, letter) in file.layers.iter().zip(('A'..='Z').cycle()) {
        let (name, cells) = (printable(&layer.name.written), file.distinct(layer.cells()));
        match layer.objects {
            true => write!(out, "objects \"{name}\": they cover {} cells", cells.len())?,
            false => write!(out, "layer \"{name}\": {} filled cells", cells.len())?,
        }
        if !layer.groups.is_empty() {
            let groups: Vec<_> = layer.groups.iter().map(|group| &*group.written).collect();
            write!(out, ", in the group \"{}\"", printable(&groups.join("/")))?;
        }
        if by_letter {
            write!(out, ", drawn as {letter}")?;
            cells.iter().for_each(|cell| symbols[file.index(*cell)] = letter);
        }
        writeln!(out)?;
        list(out, "names", layer, |traits| vec![traits.name.written.to_string()])?;
        list(out, "classes", layer, |traits| vec![traits.class.written.to_string()])?;
        list(out, "properties", layer, |traits| traits.properties.iter().map(spelt).collect())?;
    }
    for zone in &layout.zones {
        writeln!(out, "zone \"{}\": {} cells", printable(&zone.name), zone.cells.len())?;
    }
    for (cells, letter) in [(&layout.weak_walls, 'w'), (&layout.doors, 'd')] {
        cells.iter().for_each(|cell| symbols[file.index(*cell)] = letter);
    }
    warnings.iter().try_for_each(|warning| writeln!(out, "warning: {warning}"))?;
    for (cells, digit) in layout.spawns.iter().zip('1'..) {
        cells.iter().for_each(|cell| symbols[file.index(*cell)] = digit);
    }
    let symbol = |cell: Cell| symbols[file.index(cell)];
    Ok(write!(out, "\n{}", draw(grid, (file.width, file.height), symbol))?)
}

/// As a legend would ask for it.
fn spelt(Property { name, value }: &Property) -> String {
    match &**value {
        "" | "true" => name.written.to_string(),
        _ => format!("{}={value}", name.written),
    }
}

/// One line of words, each with the number of objects or tiles that have it.
fn list(
    out: &mut impl Write,
    title: &str,
    layer: &Layer,
    words: fn(&Traits) -> Vec<String>,
) -> io::Result<()> {
    let mut counts = BTreeMap::<String, usize>::new();
    for mark in &layer.marks {
        for word in words(&mark.traits).into_iter().filter(|word| !word.is_empty()) {
            *counts.entry(word).or_default() += if layer.objects { 1 } else { mark.cells.len() };
        }
    }
    let shown = counts.iter().take(MAX_LISTED);
    let mut shown: Vec<_> =
        shown.map(|(word, count)| format!("\"{}\" ({count})", printable(word))).collect();
    if counts.len() > MAX_LISTED {
        shown.push(format!("and {} more", counts.len() - MAX_LISTED));
    }
    if shown.is_empty() { Ok(()) } else { writeln!(out, "  {title}: {}", shown.join(", ")) }
}
