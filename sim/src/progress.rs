//! How far an arena has come since its setup, in the short form that is stored after each round.
//!
//! Ids, names and kinds are in the setup, which is stored once. Here, soldiers go by their place
//! among its soldiers, and items by theirs among its items, each sorted by id.

use std::mem::take;

use bitcode::{Decode, Encode};
use wego_protocol::{
    Cell, Fixture, Hazard, Item, ItemId, ItemKind, Outcome, Pile, Pose, Presence, Profile, Seat,
    SeenSoldier, Slot, SoldierId, Standing, Team, View, body,
};

use crate::systems::ending::Quiet;
use crate::{Alterations, Container, Discoveries, Map, Setup, Snapshot, Soldier, Tally};

/// bitcode misreads a type that has changed. So what a later version stores goes into new types,
/// under a new number, and these stay to be read.
const VERSION: u8 = 2;
/// That of a battle which has nothing for [`Changes`].
const PLAIN_VERSION: u8 = 1;

#[derive(Encode, Decode)]
struct Progress {
    round: u32,
    quiet: Option<u32>,
    resigned: Vec<Seat>,
    outcome: Option<Outcome>,
    soldiers: Vec<SoldierRow>,
    piles: Vec<(Pile, Vec<ItemRow>)>,
    sides: Vec<SideRow>,
}

/// What version 2 has after its `Progress`.
#[derive(Default, Encode, Decode)]
struct Changes {
    fixtures: Vec<Fixture>,
    hazards: Vec<(Hazard, SoldierId)>,
    tallies: Vec<Tally>,
    /// What each side remembers, for those that remember any.
    remembered: Vec<(Team, Vec<Fixture>, Vec<Hazard>)>,
}

impl Changes {
    fn take_from(snapshot: &mut Snapshot) -> Option<Self> {
        let Alterations { fixtures, hazards } = take(&mut snapshot.alterations);
        let memories = snapshot
            .memories
            .iter_mut()
            .filter(|(_, it)| !it.fixtures.is_empty() || !it.hazards.is_empty());
        let remembered: Vec<_> = memories
            .map(|(team, it)| (*team, take(&mut it.fixtures), take(&mut it.hazards)))
            .collect();
        let tallies = take(&mut snapshot.tallies);
        let is_empty = fixtures.is_empty()
            && hazards.is_empty()
            && tallies.is_empty()
            && remembered.is_empty();
        (!is_empty).then_some(Self { fixtures, hazards, tallies, remembered })
    }

    fn add_to(self, mut snapshot: Snapshot, map: &Map) -> Option<Snapshot> {
        let Self { fixtures, hazards, tallies, remembered } = self;
        for (team, fixtures, hazards) in remembered {
            hazards.iter().try_for_each(|hazard| is_on(map, hazard.cell))?;
            let (_, memory) = snapshot.memories.iter_mut().find(|(its, _)| *its == team)?;
            (memory.fixtures, memory.hazards) = (fixtures, hazards);
        }
        hazards.iter().try_for_each(|(hazard, _)| is_on(map, hazard.cell))?;
        Some(Snapshot { alterations: Alterations { fixtures, hazards }, tallies, ..snapshot })
    }
}

#[derive(Encode, Decode)]
struct SoldierRow {
    pose: Pose,
    health: u16,
    hand: u8,
    standing: Standing,
    red: bool,
    items: Vec<(Slot, ItemRow)>,
}

#[derive(Encode, Decode)]
struct ItemRow {
    place: u32,
    cartridges: u16,
    durability: u16,
}

#[derive(Encode, Decode)]
struct SideRow {
    team: Team,
    remembered: Vec<RememberedRow>,
    piles: Vec<Pile>,
    discoveries: String,
}

#[derive(Encode, Decode)]
struct RememberedRow {
    place: u32,
    presence: Presence,
    pose: Pose,
    health: u16,
    weapon: Option<ItemKind>,
    red: bool,
    armor: [Option<ItemKind>; 6],
}

/// Why stored progress cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadProgress {
    /// A later version wrote it.
    #[error("its progress is of version {0}, and this build reads up to {VERSION}")]
    Version(u8),
    /// It is cut short, or names soldiers, items or cells that the setup lacks.
    #[error("its progress does not fit its setup")]
    Unfit,
}

/// The ids of a setup's items, sorted.
pub(crate) fn item_ids(setup: &Setup) -> Box<[ItemId]> {
    items_of(setup).iter().map(|item| item.id).collect()
}

fn items_of(setup: &Setup) -> Vec<&Item> {
    let carried = setup.soldiers.iter().flat_map(|soldier| &soldier.items).map(|(_, item)| item);
    let lying = setup.containers.iter().flat_map(|pile| &pile.items);
    let mut items: Vec<&Item> = carried.chain(lying).collect();
    items.sort_unstable_by_key(|item| item.id);
    items
}

/// `snapshot` has the obstacles as discoveries. `None` if it names what the setup did not have.
pub(crate) fn write(mut snapshot: Snapshot, item_ids: &[ItemId]) -> Option<Vec<u8>> {
    let changes = Changes::take_from(&mut snapshot);
    let Snapshot {
        soldiers,
        containers,
        memories,
        discoveries,
        round,
        quiet,
        resigned,
        outcome,
        ..
    } = snapshot;
    let item_row = |Item { id, cartridges, durability, .. }: Item| {
        Some(ItemRow { place: item_ids.binary_search(&id).ok()? as u32, cartridges, durability })
    };
    let side_row = |((team, memory), (_, found)): ((Team, View), (Team, Discoveries))| {
        let remembered = |(seen, profile): (&SeenSoldier, &Profile)| {
            let SeenSoldier { id, presence, pose, health, weapon, red } = *seen;
            let place = soldiers.binary_search_by_key(&id, |soldier| soldier.id).ok()? as u32;
            Some(RememberedRow { place, presence, pose, health, weapon, red, armor: profile.armor })
        };
        let remembered = all(memory.soldiers.iter().zip(&memory.profiles), remembered)?;
        Some(SideRow { team, remembered, piles: memory.piles, discoveries: found.into_text() })
    };
    let sides = all(memories.into_iter().zip(discoveries), side_row)?;
    let soldiers =
        all(soldiers, |Soldier { pose, health, hand, standing, red, items, .. }| {
            let items = all(items, |(slot, item)| Some((slot, item_row(item)?)))?;
            Some(SoldierRow { pose, health, hand, standing, red, items })
        })?;
    let piles = all(containers, |Container { id, cell, corpse, open, items }| {
        Some((Pile { id, cell, corpse, open }, all(items, item_row)?))
    })?;
    let progress = Progress { round, quiet: quiet.0, resigned, outcome, soldiers, piles, sides };
    Some(match changes {
        None => body::encode(&progress, |bytes| [&[PLAIN_VERSION], bytes].concat()),
        Some(changes) => body::encode(&(progress, changes), |bytes| [&[VERSION], bytes].concat()),
    })
}

pub(crate) fn read(setup: &Setup, bytes: &[u8]) -> Result<Snapshot, BadProgress> {
    let read: Option<(Progress, Changes)> = match bytes {
        [PLAIN_VERSION, rest @ ..] => body::decode(rest).ok().map(|it| (it, Changes::default())),
        [VERSION, rest @ ..] => body::decode(rest).ok(),
        [other, ..] => return Err(BadProgress::Version(*other)),
        [] => None,
    };
    read.and_then(|(progress, changes)| changes.add_to(to_snapshot(progress, setup)?, &setup.map))
        .ok_or(BadProgress::Unfit)
}

fn to_snapshot(progress: Progress, setup: &Setup) -> Option<Snapshot> {
    let Progress { round, quiet, resigned, outcome, soldiers, piles, sides } = progress;
    let (items, mut enlisted) = (items_of(setup), Vec::from_iter(&setup.soldiers));
    enlisted.sort_unstable_by_key(|soldier| soldier.id);
    (soldiers.len() == enlisted.len()).then_some(())?;
    let item = |ItemRow { place, cartridges, durability }| {
        Some(Item { cartridges, durability, ..(*items.get(place as usize)?).clone() })
    };
    let soldiers = all(soldiers.into_iter().zip(&enlisted), |(row, first)| {
        let SoldierRow { pose, health, hand, standing, red, items } = row;
        let items = all(items, |(slot, row)| Some((slot, item(row)?)))?;
        is_on(&setup.map, pose.cell)?;
        Some(Soldier { pose, health, hand, standing, red, items, ..(*first).clone() })
    })?;
    let containers = all(piles, |(Pile { id, cell, corpse, open }, rows)| {
        is_on(&setup.map, cell)?;
        Some(Container { id, cell, corpse, open, items: all(rows, item)? })
    })?;
    let remembered = |RememberedRow { place, presence, pose, health, weapon, red, armor }| {
        let Soldier { id, team, seat, ref name, .. } = **enlisted.get(place as usize)?;
        let profile = Profile { id, team, seat, name: name.clone(), armor };
        Some((SeenSoldier { id, presence, pose, health, weapon, red }, profile))
    };
    let sides = all(sides, |side| {
        let mut memory = View::default();
        (memory.soldiers, memory.profiles) = all(side.remembered, remembered)?.into_iter().unzip();
        memory.piles = side.piles;
        Some(((side.team, memory), (side.team, side.discoveries.try_into().ok()?)))
    })?;
    let ((memories, discoveries), quiet) = (sides.into_iter().unzip(), Quiet(quiet));
    let (alterations, tallies) = Default::default();
    Some(Snapshot {
        soldiers,
        containers,
        memories,
        discoveries,
        alterations,
        tallies,
        round,
        quiet,
        resigned,
        outcome,
    })
}

fn is_on(map: &Map, cell: Cell) -> Option<()> {
    map.terrain().contains(cell).then_some(())
}

/// `None` unless each of them converts.
fn all<A, B>(
    from: impl IntoIterator<Item = A>,
    mut convert: impl FnMut(A) -> Option<B>,
) -> Option<Vec<B>> {
    let from = from.into_iter();
    let mut converted = Vec::with_capacity(from.size_hint().0);
    for value in from {
        converted.push(convert(value)?);
    }
    Some(converted)
}
