//! The report as one page, with no script and nothing to fetch.

use std::collections::BTreeMap;

use quick_xml::escape::escape;
use wego_protocol::{Cell, Ground};
use wego_sim::{Grid, Map};

use super::report::{Damage, Lengths, OnMap, Record, share};
use super::{Report, Run};

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;max-width:1000px;margin:2em auto;padding:0 1em;color:#1c2430}\
h2{margin-top:2em}h3{font-size:1.05em;margin:1.6em 0 .3em}table{border-collapse:collapse}\
td,th{padding:.2em 1.2em .2em 0;border-bottom:1px solid #dde2e8;text-align:right}td:first-child,th:first-child{text-align:left}\
.maps{display:grid;grid-template-columns:repeat(auto-fit,minmax(320px,1fr));gap:1em}figure{margin:0}\
figure svg{width:100%;background:#f6f7f9}figcaption{color:#59636e}td svg{vertical-align:middle}";
/// A larger map's deaths are counted in blocks of cells, so that its picture stays small.
const MOST_BLOCKS: u16 = 128;

pub(crate) fn html(report: &Report) -> String {
    let (mode, Report { battles, seed, .. }) = (escape(&report.mode), report);
    format!(
        "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content=\"width=device-width\">\
         <title>Balance of {mode}</title><style>{STYLE}</style>\n\
         <h1>Balance of {mode}</h1><p>{battles} battles of the computer against itself, from seed {seed}.</p>\n{}</html>\n",
        report.runs.iter().map(run).collect::<String>()
    )
}

fn run(run: &Run) -> String {
    let mut page =
        run.setting.iter().map(|it| format!("<h2>{}</h2>", escape(it))).collect::<String>();
    for (heading, records) in run.standings() {
        page += &format!(
            "<h3>{}</h3><table><tr><th><th>wins<th>rate<th>95% interval<th><th>shots fired",
            escape(&heading)
        );
        page.extend(records.iter().map(record));
        page += "</table>\n";
    }
    page +=
        &format!("<h3>Length</h3><p>{}</p>{}\n", run.summary().join(" "), histogram(&run.rounds));
    page += "<h3>Damage</h3><table><tr><th><th>attacks<th>hits<th>damage<th>share<th>kills";
    for Damage { weapon, mode, attacks, hits, damage, share, kills } in &run.damage {
        page += &format!(
            "<tr><td>{}, {mode}<td>{attacks}<td>{hits}<td>{damage}<td>{:.1}%<td>{kills}",
            escape(weapon),
            100.0 * share
        );
    }
    page += "</table>\n";
    page.extend(run.maps.iter().map(heat_maps));
    page
}

/// The bar runs from 0 to 100%, and has a mark at half.
fn record(
    Record { name, wins, rate, interval, shots_planned, shots_fired, .. }: &Record,
) -> String {
    let ([low, high], rate) = (interval.map(|end| 100.0 * end), 100.0 * rate);
    format!(
        "<tr><td>{}<td>{wins}<td>{rate:.1}%<td>{low:.1} to {high:.1}%<td><svg width=200 height=14 viewBox=\"0 0 100 7\" aria-hidden=true>\
         <path d=\"M0 3.5H100M50 0V7\" stroke=#b6bec9 stroke-width=0.5 /><path d=\"M{low:.1} 3.5H{high:.1}\" stroke=#1f6feb stroke-width=3 />\
         <path d=\"M{rate:.1} 0V7\" stroke=#1c2430 stroke-width=0.7 /></svg><td>{:.0}%",
        escape(name),
        100.0 * share(*shots_fired, *shots_planned)
    )
}

fn histogram(Lengths { battles, max, .. }: &Lengths) -> String {
    let (most, width) = (battles.values().copied().max().unwrap_or(0), 600.0 / f64::from(max + 1));
    let bar = |(rounds, count): (&u32, &u64)| {
        let (x, height) = (f64::from(*rounds) * width, 80.0 * share(*count, most));
        format!(
            "<rect x={x:.1} y={:.1} width={:.1} height={height:.1} fill=#1f6feb><title>{rounds} rounds: {count} battles</title></rect>",
            80.0 - height,
            width * 0.9
        )
    };
    format!(
        "<svg viewBox=\"0 0 600 96\" width=600 style=\"max-width:100%\" font-size=12 role=img aria-label=\"Battles by their number of rounds\">{}\
         <text y=94>0</text><text x=600 y=94 text-anchor=end>{max} rounds</text></svg>",
        battles.iter().map(bar).collect::<String>()
    )
}

/// One for each spawn, all to one scale.
fn heat_maps(OnMap { name, spawns, deaths, map, .. }: &OnMap) -> String {
    let (terrain, obstacles) = (map.terrain(), obstacles(map));
    let block = terrain.width().max(terrain.height()).div_ceil(MOST_BLOCKS);
    let mut counts: BTreeMap<(usize, Cell), u64> = BTreeMap::new();
    for it in deaths {
        *counts
            .entry((it.spawn, Cell::new(it.cell.x / block * block, it.cell.y / block * block)))
            .or_default() += it.count;
    }
    let most = counts.values().copied().max().unwrap_or(0);
    let figure = |spawn: usize| {
        let its = || counts.iter().filter(move |((of, _), _)| *of == spawn);
        let spot = |((_, cell), count): (&(usize, Cell), &u64)| {
            let (x, depth) = (left_of(map, *cell), share(*count, most).sqrt());
            format!(
                "<rect x={x} y={} width={block} height={block} fill=#c62828 opacity={depth:.2}><title>{cell}: {count}</title></rect>",
                cell.y
            )
        };
        format!(
            "<figure><svg viewBox=\"0 0 {}.5 {}\" shape-rendering=crispEdges role=img aria-label=\"Where soldiers of spawn {spawn} died\">{obstacles}{}</svg>\
             <figcaption>Spawn {spawn}: {} deaths</figcaption></figure>",
            terrain.width(),
            terrain.height(),
            its().map(spot).collect::<String>(),
            its().map(|(_, count)| count).sum::<u64>()
        )
    };
    format!(
        "<h3>Deaths on {}</h3><p>The deepest red is {most} deaths. Doors are brown.</p><div class=maps>{}</div>\n",
        escape(name),
        (1..=spawns.len()).map(figure).collect::<String>()
    )
}

/// A path for each kind, with one stroke for each run of cells in a row.
fn obstacles(map: &Map) -> String {
    let (terrain, mut paths) = (map.terrain(), BTreeMap::<&str, String>::new());
    let colour = |cell: &Cell| match terrain.ground(*cell) {
        _ if terrain.is_door(*cell) => "#b07a3c",
        Ground::Free => "",
        Ground::Small => "#cdd3db",
        Ground::Medium => "#9aa4b1",
        Ground::High => "#465061",
    };
    for y in 0..terrain.height() {
        let row: Vec<Cell> = (0..terrain.width()).map(|x| Cell::new(x, y)).collect();
        for run in
            row.chunk_by(|a, b| colour(a) == colour(b)).filter(|run| !terrain.is_free(run[0]))
        {
            *paths.entry(colour(&run[0])).or_default() +=
                &format!("M{} {y}.5h{}", left_of(map, run[0]), run.len());
        }
    }
    paths.iter().map(|(colour, path)| format!("<path stroke={colour} d=\"{path}\" />")).collect()
}

/// On hexes, odd rows are shifted.
fn left_of(map: &Map, cell: Cell) -> f64 {
    f64::from(cell.x) + if map.terrain().grid() == Grid::Hex && cell.y % 2 == 1 { 0.5 } else { 0.0 }
}
