//! A report's figures in sentences.

use super::Report;
use crate::capacity::Capacity;

pub(super) const NO_VIEWS: &str = "no bot was sent a round or a location to check";
const BOTTLENECK: &str = "The swarm itself was the bottleneck, so the server may be quicker than these figures say. Give the swarm a core of its own, or split it over several processes.";

/// The figures, and then what they cannot show. Checks and failures are not among them.
pub(super) fn lines(report: &Report) -> Vec<String> {
    figures(report).into_iter().chain(warnings(report)).flatten().collect()
}

/// To follow what is said of gaps. It is empty if all of them ended.
pub(super) fn unfinished_gaps(report: &Report) -> String {
    match report.unfinished_gaps {
        0 => String::new(),
        count => format!("; {count} had not ended when their bots left"),
    }
}

fn figures(report: &Report) -> Vec<Option<String>> {
    let Report { players, seconds, rounds, battles_finished, battles_won, .. } = report;
    let Report { plans, lost_plans, illegal_plans_refused: illegal, reconnects, .. } = report;
    let Report { arrivals, loots, deaths, .. } = report;
    let players = match report.peak_players {
        Some(peak) if peak < *players => format!("{peak} of {players}"),
        _ => players.to_string(),
    };
    let opened = match report.has_earlier_version() {
        true => String::new(),
        false => format!(" {} openings of containers,", report.container_openings),
    };
    vec![
        Some(format!(
            "{players} players finished {battles_finished} battles ({battles_won} won) in {rounds} rounds and {seconds} s"
        )),
        Some(format!(
            "{plans} plans acknowledged, {lost_plans} lost, {illegal} illegal ones refused; {reconnects} reconnects"
        )),
        (*arrivals > 0)
            .then(|| format!("{arrivals} arrivals, {loots} items looted,{opened} {deaths} deaths")),
        (report.turns_by_mail > 0)
            .then(|| format!("{} turns were taken by mail", report.turns_by_mail)),
        (report.rounds_watched > 0)
            .then(|| format!("spectators were shown {} rounds", report.rounds_watched)),
        (report.redirects > 0).then(|| format!("{} redirects", report.redirects)),
        (report.too_fast > 0)
            .then(|| format!("{} requests were refused as too fast", report.too_fast)),
        Some(gaps(report)),
        Some(format!("lock to result: {}", report.result_latency_ms)),
        Some(format!("plan to acknowledgement: {}", report.plan_latency_ms)),
        Some(format!("the swarm's own lag: {}", report.swarm_lag_ms)),
        report.capacity.as_ref().map(Capacity::to_string),
    ]
}

fn gaps(report: &Report) -> String {
    let Report { longest_gap_ms: ms, gaps, .. } = report;
    match (report.has_measured_gaps(), report.longest_gap_at.as_ref().filter(|_| *gaps > 0)) {
        (false, _) if *ms == 0 => "longest gap: not measured".to_owned(),
        (false, _) => format!("longest gap: at least {ms} ms; an earlier version missed some"),
        (true, None) => format!("longest gap: {ms} ms"),
        (true, Some(at)) => format!(
            "longest gap: {ms} ms ({at}); {gaps} gaps of a second or more{}",
            unfinished_gaps(report)
        ),
    }
}

fn warnings(report: &Report) -> Vec<Option<String>> {
    let other_versions: Vec<_> = report.other_sim_versions.iter().map(u32::to_string).collect();
    let warn = |applies: bool, text: &str| applies.then(|| text.to_owned());
    vec![
        warn(
            report.gaps > 0 && report.thresholds.max_gap_ms.is_none(),
            "No threshold limits gaps. Set one with --max-gap.",
        ),
        warn(
            report.loots == 0 && report.runs.iter().any(|run| run.looters),
            "The looters took nothing, so this run says nothing about loot.",
        ),
        (!report.has_checked_views()).then(|| format!("Desyncs were not measured: {NO_VIEWS}.")),
        (!other_versions.is_empty()).then(|| {
            format!(
                "The server runs simulation version {}, which is not the bots'. Views were checked, but not whether events account for them.",
                other_versions.join(" and ")
            )
        }),
        warn(report.swarm_was_bottleneck, BOTTLENECK),
    ]
}
