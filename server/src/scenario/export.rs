//! Writes a replay as a scenario that plays the same way.

use anyhow::Context;
use serde::Serialize;
use wego_protocol::{Item, Seat, Slot};
use wego_sim::{Catalog, Rules, Ruleset, Setup};

use super::orders::{lower, spell, spell_slot};
use super::written::{Resignation, Written, WrittenContainer, WrittenSoldier};
use crate::replay::{Entry, Replay};
use crate::transcript::unique_names;

#[derive(Serialize)]
struct Rulebook<'a> {
    rules: &'a Ruleset,
    items: &'a Catalog,
}

pub(crate) fn export(replay: &mut Replay<'_>) -> anyhow::Result<String> {
    let setup = replay.header.setup.clone();
    let names: Vec<_> = unique_names(&setup)
        .into_iter()
        .zip(setup.soldiers.iter().map(|soldier| soldier.id))
        .collect();
    let mut written = start_of(&setup, &names)?;
    while let Entry::Round(round) = replay.next_entry()? {
        for (written, soldier) in written.soldier.iter_mut().zip(&setup.soldiers) {
            let queues = round
                .plans
                .iter()
                .flat_map(|entry| &entry.plan.queues)
                .filter(|queue| queue.soldier == soldier.id);
            let orders = queues.flat_map(|queue| &queue.orders).map(|order| spell(order, &names));
            written.rounds.get_or_insert_default().push(orders.collect());
        }
        for seat in round.resigned {
            let (team, player) = team_and_player(&setup, seat)?;
            written.resign.push(Resignation { round: round.number.try_into()?, team, player });
        }
    }
    let rulebook = Rulebook { rules: &setup.rules, items: setup.rules.catalog() };
    Ok(format!("{}\n{}", toml::to_string_pretty(&written)?, toml::to_string(&rulebook)?))
}

fn team_and_player(setup: &Setup, seat: Seat) -> anyhow::Result<(u16, Option<u16>)> {
    let soldier = setup
        .soldiers
        .iter()
        .find(|soldier| soldier.seat == seat)
        .context("a seat has no soldiers")?;
    Ok((soldier.team.0.try_into()?, Some(seat.0.try_into()?)))
}

fn start_of(
    setup: &Setup,
    names: &[(String, wego_protocol::SoldierId)],
) -> anyhow::Result<Written> {
    let mut written = Written {
        seed: Some(setup.seed.into()),
        inherit_items: Some(false),
        map: Some(setup.map.rows().join("\n") + "\n"),
        charted: Some(setup.map.is_charted()),
        hidden: setup.map.hidden().to_vec(),
        ..Written::default()
    };
    for (soldier, (name, id)) in setup.soldiers.iter().zip(names) {
        let (team, player) = team_and_player(setup, soldier.seat)?;
        written.soldier.push(WrittenSoldier {
            name: name.clone(),
            id: Some(id.0),
            team: Some(team),
            player,
            at: soldier.pose.cell,
            facing: Some(format!("{:?}", soldier.pose.facing)),
            posture: Some(lower(soldier.pose.posture)),
            health: Some(soldier.health),
            agility: Some(soldier.stats.agility),
            endurance: Some(soldier.stats.endurance),
            items: Some(
                soldier
                    .items
                    .iter()
                    .map(|(slot, item)| describe(&setup.rules, item, Some(*slot)))
                    .collect(),
            ),
            ..WrittenSoldier::default()
        });
    }
    for container in &setup.containers {
        let items = container.items.iter().map(|item| describe(&setup.rules, item, None)).collect();
        written.container.push(WrittenContainer {
            at: container.cell,
            open: Some(container.open),
            items,
        });
    }
    Ok(written)
}

fn describe(rules: &Rules, item: &Item, slot: Option<Slot>) -> String {
    let new = rules.new_item(item.id, item.kind);
    let details = [
        slot.map(|slot| format!(" slot={}", spell_slot(slot))),
        (item.cartridges != new.cartridges).then(|| format!(" cartridges={}", item.cartridges)),
        (item.durability != new.durability).then(|| format!(" durability={}", item.durability)),
        item.bound.then(|| " bound".to_owned()),
        item.reference.as_ref().map(|reference| format!(" reference={reference}")),
    ];
    format!(
        "{} id={}{}",
        rules.name(item.kind).unwrap_or("?"),
        item.id,
        details.into_iter().flatten().collect::<String>()
    )
}
