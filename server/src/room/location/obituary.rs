//! Writes the report of a player's death, from nothing but what his own side was told.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use wego_content::hash::id_from_name;
use wego_protocol::world::{Blow, Footage, Killer, Loss};
use wego_protocol::{EventKind, ItemKind, Millis, PileId, Profile, SoldierId, Story, Team, View};
use wego_sim::{Container, Dispatch, Map, Round, Rules, Soldier, Spec};

use super::context::Context;
use crate::store::shared::mentions::Mentions;
use crate::store::{StoredCorpse, StoredReport};

/// A fatal round that is larger is not kept.
const MAX_FOOTAGE_BYTES: usize = 64 << 10;
/// How long the film of a traveller's death runs before anything happens in it.
const LEAD_IN: Millis = Millis(700);

/// The circumstances of a death.
pub(super) struct Fall<'a> {
    pub(super) soldier: &'a Soldier,
    pub(super) account: &'a Arc<str>,
    pub(super) played: &'a Round,
    pub(super) in_battle: bool,
    pub(super) away: bool,
    pub(super) date: u64,
    /// The date at which his corpse is destroyed.
    pub(super) corpse_until: u64,
}

/// With the players whom it names. `account_of` knows those who are here or lately were.
pub(super) fn write(
    fall: Fall<'_>,
    piles: &[Container],
    account_of: impl Fn(SoldierId) -> Option<Arc<str>>,
    context: &Context,
) -> (StoredReport, Mentions) {
    let Fall { soldier, account, played, in_battle, away, date, corpse_until: until } = fall;
    let (pile, location) = (PileId(soldier.id.0), context.config.name.clone());
    let told = played.dispatches.iter().find(|told| told.team == soldier.team);
    let seen = told.and_then(|told| Some((told, told.last_view.as_deref()?)));
    let known = seen.map(|(told, before)| profiles_in(told, before)).unwrap_or_default();
    let corpse = piles.iter().find(|other| other.id == pile);
    let (blow, killer) = seen
        .and_then(|(told, _)| fatal_blow(soldier.id, told, &known, &context.rules))
        .unwrap_or_default();
    let report = StoredReport {
        corpse: StoredCorpse { location, cell: soldier.pose.cell, pile, until },
        date,
        away,
        blow,
        lost: corpse.map_or_else(Vec::new, |corpse| losses(corpse, &context.rules)),
        footage: seen.and_then(|(told, before)| {
            let story = if in_battle { &told.story } else { &from_its_start(&told.story) };
            stored_footage(Footage::new(before, story, &told.update))
        }),
        setting: setting(&context.rules, &context.map),
    };
    let others = known.into_keys().filter(|id| *id != soldier.id);
    let mentions = Mentions {
        victim: account.clone(),
        killer: killer.and_then(&account_of),
        seen: others.filter_map(account_of).collect(),
    };
    (report, mentions)
}

/// All whom his side knew of before the round, or came to see in it.
fn profiles_in(told: &Dispatch, before: &View) -> BTreeMap<SoldierId, Profile> {
    let mut after = before.clone();
    let _in_step = after.apply(&told.update);
    before.profiles.iter().cloned().chain(after.profiles).map(|it| (it.id, it)).collect()
}

/// Differs if footage from one would be misread under the other.
pub(super) fn setting(rules: &Rules, map: &Map) -> u64 {
    let kinds: Vec<&str> = (0..=u16::MAX).map_while(|kind| rules.name(ItemKind(kind))).collect();
    id_from_name(&format!("{} {}", rules.grid.facings().len(), kinds.join(" "))).0
        ^ map.fingerprint()
}

/// With who dealt it, if that is known.
fn fatal_blow(
    victim: SoldierId,
    told: &Dispatch,
    known: &BTreeMap<SoldierId, Profile>,
    rules: &Rules,
) -> Option<(Blow, Option<SoldierId>)> {
    let events = &told.story.events;
    let (at, by, direction, zone) = events.iter().enumerate().find_map(|(at, event)| {
        let EventKind::Struck { by, direction, zone, health: 0, .. } = event.kind else {
            return None;
        };
        (event.soldier == Some(victim)).then_some((at, by, direction, zone))
    })?;
    let just_before = || events[..at].iter().rev().take_while(|event| event.ms == events[at].ms);
    let weapon = match by {
        Some(_) => just_before().find_map(|event| match event.kind {
            EventKind::Shot { weapon: kind, .. } | EventKind::Threw { item: kind } => {
                (event.soldier == by).then_some(kind)
            }
            _ => None,
        }),
        // A blast's hits follow it directly. An earlier hit on him means that this is another.
        None => just_before()
            .find(|it| it.soldier == Some(victim) || !matches!(it.kind, EventKind::Struck { .. }))
            .and_then(|event| match event.kind {
                EventKind::Blast { item, .. } => Some(item),
                _ => None,
            }),
    };
    let killer = by.and_then(|id| known.get(&id));
    let by = match killer {
        None => Killer::Unseen,
        Some(killer) if killer.id == victim => Killer::Himself,
        Some(killer) if killer.team == Team::NPCS => Killer::Npc(killer.name.clone()),
        Some(killer) => Killer::Player(killer.name.clone()),
    };
    let weapon = weapon.and_then(|kind| rules.name(kind)).map(str::to_owned);
    Some((Blow { by, weapon, direction, zone }, killer.map(|it| it.id)))
}

fn losses(corpse: &Container, rules: &Rules) -> Vec<Loss> {
    let mut losses: BTreeMap<ItemKind, Loss> = BTreeMap::new();
    for item in &corpse.items {
        let Some(kind) = rules.name(item.kind).map(str::to_owned) else { continue };
        let loss = losses.entry(item.kind).or_insert(Loss { kind, count: 0, cartridges: 0 });
        loss.count += 1;
        if matches!(rules.spec(item.kind), Some(Spec::Ammunition(_))) {
            loss.cartridges += u32::from(item.cartridges);
        }
    }
    losses.into_values().collect()
}

fn stored_footage(Footage(bytes): Footage) -> Option<String> {
    (bytes.len() <= MAX_FOOTAGE_BYTES).then(|| BASE64_STANDARD.encode(bytes))
}

/// A traveller's story is on the location's clock, which may have run for days.
fn from_its_start(story: &Story) -> Story {
    let start = story.events.iter().map(|event| event.ms).min().unwrap_or_default();
    let mut story = story.clone();
    story.events.iter_mut().for_each(|event| event.ms = event.ms - start + LEAD_IN);
    story
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fatal_round_of_over_64_kb_is_not_kept() {
        let stored = |bytes| stored_footage(Footage(vec![0; bytes])).map(|text| text.len());
        assert_eq!([65_536, 65_537].map(stored), [Some(87_384), None]);
    }
}
