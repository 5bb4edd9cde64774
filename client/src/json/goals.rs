//! Objectives and scores, as JSON.

use wego_protocol::{self as protocol, Team};
use wego_sim::Knowledge;

use super::describe::kind_name;
use super::id::Id;
use super::shapes::{Decider, Goal, Score};

pub(super) fn known(knowledge: &Knowledge) -> Vec<Goal> {
    let describe = |goal: &protocol::Goal| Goal {
        team: goal.team.into(),
        kind: goal.kind.clone(),
        text: goal.text.clone(),
        task: goal.task.label(),
        areas: goal.areas.clone(),
        soldier: goal.soldier.map(Id::from),
        item: kind_name(knowledge.rules(), goal.item),
        source: goal.source.clone(),
        points: goal.points,
        to_win: goal.to_win,
        last_round: goal.last_round,
    };
    knowledge.view().goals.iter().map(describe).collect()
}

pub(super) fn scores(scores: &[(Team, u32)]) -> Vec<Score> {
    scores.iter().map(|&(team, points)| Score { team: team.into(), points }).collect()
}

pub(super) fn decider(
    protocol::Decider { team, kind, text, achieved }: protocol::Decider,
) -> Decider {
    Decider { team: team.into(), kind, text, achieved }
}
