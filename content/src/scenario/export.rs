//! Writes a replay as a scenario that plays the same way.

use anyhow::Context;
use serde::Serialize;
use wego_protocol::{FixtureKind, Item, Seat, Slot, SoldierId, Team};
use wego_sim::{Abilities, Catalog, Container, PileKind, Rules, Ruleset, Setup, Soldier};

use super::stakes;
use super::written::{Resignation, Written, WrittenContainer, WrittenSoldier};
use crate::orders::{lower, spell, spell_slot};
use crate::replay::{Entry, Replay};
use crate::transcript::unique_name;

#[derive(Serialize)]
struct RulesAndItems<'a> {
    rules: &'a Ruleset,
    items: &'a Catalog,
}

/// The text of a scenario that plays as the replay did, with its rules and items written out.
pub fn export(replay: &mut Replay<'_>) -> anyhow::Result<String> {
    let setup = replay.header.setup.clone();
    let mut export = Export {
        written: start_of(&setup),
        rules: &setup.rules,
        names: Vec::new(),
        seats: Vec::new(),
    };
    setup.soldiers.iter().try_for_each(|soldier| export.add(soldier, None))?;
    let mut ruleset = Ruleset::clone(&setup.rules);
    while let Entry::Round(round) = replay.next_entry()? {
        // A scenario counts the deployment as its first round.
        let number =
            u16::try_from(round.number.saturating_add(u32::from(!setup.deployment.is_empty())))
                .ok()
                .filter(|number| (1..=1001).contains(number))
                .context("a round's number is out of bounds")?;
        round
            .changes
            .iter()
            .flat_map(|changes| &changes.arrivals)
            .try_for_each(|soldier| export.add(soldier, Some(number)))?;
        if round.changes.as_ref().is_some_and(|changes| changes.last_round) {
            ruleset.arena.round_cap = round.number;
        }
        for (written, (_, id)) in export.written.soldier.iter_mut().zip(&export.names) {
            let queues = round
                .plans
                .iter()
                .flat_map(|entry| &entry.plan.queues)
                .filter(|queue| queue.soldier == *id);
            let rounds = written.rounds.get_or_insert_default();
            rounds.resize(usize::from(number) - 1, Vec::new());
            rounds.push(
                queues
                    .flat_map(|queue| &queue.orders)
                    .map(|order| spell(order, &export.names))
                    .collect(),
            );
        }
        for seat in round.resigned {
            let (team, player) = export.numbers(seat).context("a seat has no soldiers")?;
            export.written.resign.push(Resignation { round: number, team, player: Some(player) });
        }
    }
    let rules = RulesAndItems { rules: &ruleset, items: setup.rules.catalog() };
    Ok(format!("{}\n{}", toml::to_string(&export.written)?, toml::to_string(&rules)?))
}

struct Export<'a> {
    written: Written,
    rules: &'a Rules,
    names: Vec<(String, SoldierId)>,
    /// Each seat, its team, and the number that the team has in the scenario.
    seats: Vec<(Seat, Team, u16)>,
}

impl Export<'_> {
    /// The numbers that the scenario gives to a seat's team and player.
    fn numbers(&self, seat: Seat) -> Option<(u16, u16)> {
        self.seats
            .iter()
            .zip(1..)
            .find(|((known, ..), _)| *known == seat)
            .map(|((.., team), player)| (*team, player))
    }

    fn add(&mut self, soldier: &Soldier, arrives: Option<u16>) -> anyhow::Result<()> {
        anyhow::ensure!(self.names.len() < 1024, "a scenario holds at most 1,024 soldiers");
        if self.numbers(soldier.seat).is_none() {
            // A location's teams have numbers that are too large for a scenario.
            let known = self
                .seats
                .iter()
                .find(|(_, team, _)| *team == soldier.team)
                .map(|(.., number)| *number);
            let small = u8::try_from(soldier.team.0).ok().map(u16::from);
            self.seats.push((
                soldier.seat,
                soldier.team,
                known.or(small).unwrap_or(1000 + self.seats.len() as u16),
            ));
        }
        let (name, numbers) = (
            unique_name(soldier, self.names.iter().map(|(name, _)| name.as_str())),
            self.numbers(soldier.seat),
        );
        self.names.push((name.clone(), soldier.id));
        self.written.soldier.push(WrittenSoldier {
            name,
            id: Some(soldier.id.0),
            team: numbers.map(|(team, _)| team),
            player: numbers.map(|(_, player)| player),
            at: soldier.pose.cell,
            facing: Some(format!("{:?}", soldier.pose.facing)),
            posture: Some(lower(soldier.pose.posture)),
            health: Some(
                soldier
                    .health
                    .min(Abilities::new(self.rules, soldier.stats, soldier.class.as_ref()).health),
            ),
            class: soldier.class.clone(),
            agility: Some(soldier.stats.agility),
            endurance: Some(soldier.stats.endurance),
            hand: (soldier.hand == 1).then_some(2),
            red: soldier.red.then_some(true),
            aggressive: soldier.aggressive.then_some(true),
            arrives,
            items: Some(
                soldier
                    .items
                    .iter()
                    .map(|(slot, item)| describe(self.rules, item, Some(*slot)))
                    .collect(),
            ),
            ..WrittenSoldier::default()
        });
        Ok(())
    }
}

fn start_of(setup: &Setup) -> Written {
    let landmarks = setup.map.landmarks();
    let container = |container: &Container| WrittenContainer {
        at: container.cell,
        open: Some(container.open),
        corpse: container.corpse.then_some(container.id.0),
        ground: (container.kind() == PileKind::Ground).then_some(true),
        items: container.items.iter().map(|item| describe(&setup.rules, item, None)).collect(),
    };
    let mut rows = setup.map.rows();
    for fixture in setup.map.fixtures() {
        let (x, symbol) = (
            usize::from(fixture.cell.x),
            if fixture.kind == FixtureKind::DOOR { "d" } else { "w" },
        );
        rows[usize::from(fixture.cell.y)].replace_range(x..=x, symbol);
    }
    let mut written = Written {
        seed: Some(setup.seed.into()),
        zones: setup
            .map
            .zones()
            .iter()
            .map(|zone| (zone.name.clone(), zone.cells.clone()))
            .collect(),
        inherit_items: Some(false),
        map: Some(rows.join("\n") + "\n"),
        charted: Some(setup.map.is_charted()),
        hidden: setup.map.hidden().to_vec(),
        location: setup.locale.map(|_| if landmarks.city { "city" } else { "wild" }.into()),
        exits: landmarks.exits.iter().map(|(cell, _)| *cell).collect(),
        container: setup.containers.iter().map(container).collect(),
        ..Written::default()
    };
    stakes::write(setup, &mut written);
    written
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
