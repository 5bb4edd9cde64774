//! Turns a setup into the field that a battle starts on.

use std::sync::Arc;

use wego_protocol::{Millis, Standing};

use crate::Setup;
use crate::dice::Dice;
use crate::field::{Field, Setting};
use crate::objectives::Contest;
use crate::soldiers::Identity;
use crate::systems::{culling, timeline};

pub(crate) fn field(setup: &Setup, dice: Dice, contest: Option<Box<Contest>>) -> Field {
    let travelling = setup.locale.is_some_and(|locale| locale.travelling);
    let rules = if travelling { Arc::new(setup.rules.for_travel()) } else { setup.rules.clone() };
    let mut field = Field::new(
        Setting { rules, map: setup.map.clone(), locale: setup.locale },
        &setup.alterations,
    );
    (field.contest, field.deployment) = (contest, setup.deployment.clone());
    setup.soldiers.iter().for_each(|soldier| field.spawn(soldier, false));
    setup.containers.iter().for_each(|container| field.objects.add(container.clone()));
    for (team, discoveries) in &setup.discoveries {
        if let Some(side) = field.sides.of_mut(*team) {
            side.recall_obstacles(discoveries, &setup.map);
        }
    }
    for (team, memory) in &setup.memories {
        if let Some(side) = field.sides.of_mut(*team) {
            side.recall(memory);
        }
    }
    // Everybody has a first look around, unless he is yet to be deployed. Whom he sees then must not
    // end his standing orders.
    let before = culling::appearances(&mut field.soldiers, &field.sides);
    if field.deployment.is_empty() {
        timeline::advance(&mut field, Some(dice), Millis(0));
    }
    for (who, standing) in field.soldiers.query_mut::<(&Identity, &mut Standing)>() {
        let his = setup.soldiers.iter().find(|soldier| soldier.id == who.id);
        *standing = his.map(|soldier| soldier.standing.clone()).unwrap_or_default();
    }
    culling::run(&mut field, before);
    field.log.take();
    field
}
