//! The report, for a terminal.

use std::io::{self, Write};

use wego_content::printable;

use super::Report;
use super::report::{Damage, Record, share};

pub(crate) fn write_text(report: &Report, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "{}: {} battles from seed {}",
        printable(&report.mode),
        report.battles,
        report.seed
    )?;
    for run in &report.runs {
        run.setting
            .iter()
            .try_for_each(|setting| writeln!(out, "\n== {} ==", printable(setting)))?;
        for (heading, records) in run.standings() {
            writeln!(
                out,
                "\n{:<28} {:>7} {:>7} {:>16} {:>12}",
                printable(&heading),
                "wins",
                "rate",
                "95% interval",
                "shots fired"
            )?;
            for Record {
                name,
                wins,
                rate,
                interval: [low, high],
                shots_planned,
                shots_fired,
                ..
            } in records
            {
                let (interval, fired) = (
                    format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high),
                    100.0 * share(*shots_fired, *shots_planned),
                );
                writeln!(
                    out,
                    "  {:<26} {wins:>7} {:>6.1}% {interval:>15}% {fired:>11.0}%",
                    printable(name),
                    100.0 * rate
                )?;
            }
        }
        writeln!(out, "\n{}", run.summary().join("\n"))?;
        writeln!(
            out,
            "\n{:<28} {:>9} {:>9} {:>10} {:>7} {:>7}",
            "Damage", "attacks", "hits", "damage", "share", "kills"
        )?;
        for Damage { weapon, mode, attacks, hits, damage, share, kills } in &run.damage {
            writeln!(
                out,
                "  {:<26} {attacks:>9} {hits:>9} {damage:>10} {:>6.1}% {kills:>7}",
                format!("{weapon}, {mode}"),
                100.0 * share
            )?;
        }
    }
    Ok(())
}
