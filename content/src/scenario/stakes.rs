//! What a scenario has beside its ground and soldiers: deployment, objectives, damage and smoke.

use wego_protocol::{Hazard, Millis, SoldierId, Team};
use wego_sim::Setup;

use super::written::{Written, WrittenHazard};
use crate::objectives::WrittenObjective;
use crate::orders::number;
use crate::{Document, Problems};

pub(super) fn read(
    written: &Written,
    setup: &mut Setup,
    document: &Document,
    problems: &mut Problems,
) {
    for (team, cells) in &written.deployment {
        match number(team) {
            Ok(team) => setup.deployment.allow(Team(team), cells.iter().copied()),
            Err(why) => problems.add(document.problem(&format!("deployment.{team}"), why)),
        }
    }
    for (index, objective) in written.objective.iter().enumerate() {
        let (key, mut objective) = (format!("objective.{index}"), objective.clone());
        match serde_json::from_value(objective.0.shift_remove("team").unwrap_or(1.into())) {
            Ok(team) => setup.objectives.extend(objective.assign(team, (document, &key), problems)),
            Err(_) => {
                problems.add(document.problem(&format!("{key}.team"), "expected a team's number"))
            }
        }
    }
    for (index, WrittenHazard { at, item, smoke, ends_ms, by }) in written.hazard.iter().enumerate()
    {
        let Some(item) = setup.rules.kind(item.trim()) else {
            problems.add(document.problem(
                &format!("hazard.{index}.item"),
                format_args!("there is no item called {item:?}"),
            ));
            continue;
        };
        let hazard = Hazard { cell: *at, item, smoke: *smoke, ends: Millis(*ends_ms) };
        setup.alterations.hazards.push((hazard, SoldierId(*by)));
    }
    setup.alterations.fixtures.clone_from(&written.fixture);
    setup.scores = written.scores.unwrap_or_default();
}

pub(super) fn write(setup: &Setup, written: &mut Written) {
    let zones = setup.deployment.zones().iter();
    written.deployment = zones.map(|(team, cells)| (team.to_string(), cells.clone())).collect();
    for assignment in &setup.objectives {
        let mut objective = WrittenObjective::from(assignment);
        objective.0.insert("team".into(), assignment.team.0.into());
        written.objective.push(objective);
    }
    for (Hazard { cell, item, smoke, ends }, by) in &setup.alterations.hazards {
        let item = setup.rules.name(*item).unwrap_or_default().to_owned();
        written.hazard.push(WrittenHazard {
            at: *cell,
            item,
            smoke: *smoke,
            ends_ms: ends.0,
            by: by.0,
        });
    }
    written.fixture.clone_from(&setup.alterations.fixtures);
    written.scores = (!setup.objectives.is_empty()).then_some(setup.scores);
}
