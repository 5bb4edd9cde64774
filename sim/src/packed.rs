//! An arena's field between rounds, as a few kilobytes with no entity in them.

use std::sync::OnceLock;

use wego_protocol::{
    Cell, Class, Item, Millis, PileId, Pose, Seat, Slot, SoldierId, Standing, Stats, Team, View,
    body,
};

use crate::clock::Clock;
use crate::field::{Field, Setting};
use crate::knowledge::Known;
use crate::objectives::Contest;
use crate::sides::Sides;
use crate::soldiers::{Activity, Agenda, Identity, Vitals};
use crate::{Alterations, Container, Deployment, Soldier};

const PACKED_HERE: &str = "this process packed it";

/// A field that unpacks itself when it is needed.
pub(crate) struct PackableField {
    open: OnceLock<Box<Field>>,
    /// Dropped as soon as the open field may change.
    packed: Option<Box<Packed>>,
}

/// These bytes never leave the process, so their form can change freely.
struct Packed {
    setting: Setting,
    /// A `Vec<SoldierRow>` and a `Vec<PileRow>`.
    entities: Box<[u8]>,
    /// Without their views, which follow in the same order.
    sides: Sides,
    views: Box<[Box<[u8]>]>,
    clock: Clock,
    squads: Box<[Squad]>,
    alterations: Alterations,
    contest: Option<Box<Contest>>,
    deployment: Deployment,
}

/// What is asked of a battle all the time while its players plan.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Squad {
    pub(crate) seat: Seat,
    pub(crate) team: Team,
    pub(crate) is_alive: bool,
}

type Who = (SoldierId, String, Team, Seat, Stats, Option<Class>);
type SoldierRow = (Who, Pose, u16, Vec<(Slot, Item)>, u8, Standing, [bool; 3]);
type PileRow = (PileId, Cell, bool, bool, Vec<Item>);

impl PackableField {
    pub(crate) fn new(field: Field) -> Self {
        Self { open: Box::new(field).into(), packed: None }
    }

    pub(crate) fn get(&self) -> &Field {
        self.open.get_or_init(|| Box::new(self.packed.as_ref().expect("it is not open").unpack()))
    }

    pub(crate) fn get_mut(&mut self) -> &mut Field {
        self.get();
        self.packed = None;
        self.open.get_mut().expect("it has just been opened")
    }

    /// Leaves it open if it is a location's, or anybody is in the middle of something.
    pub(crate) fn pack(&mut self) {
        if self.packed.is_some() {
            self.open.take();
        } else if !self.setting().is_location() && is_at_rest(self.get_mut()) {
            self.packed = self.open.take().map(|field| Box::new(Packed::new(*field)));
        }
    }

    #[cfg(test)]
    pub(crate) fn is_packed(&self) -> bool {
        self.open.get().is_none()
    }

    // None of the rest unpacks it.

    pub(crate) fn setting(&self) -> &Setting {
        self.packed.as_ref().map_or_else(|| &self.get().setting, |packed| &packed.setting)
    }

    /// The first that `find` makes something of. A squad may be shown once for each of its soldiers.
    pub(crate) fn find_in_squads<T>(&self, find: impl FnMut(Squad) -> Option<T>) -> Option<T> {
        match &self.packed {
            Some(packed) => packed.squads.iter().copied().find_map(find),
            None => self.get().soldiers.query::<SquadQuery<'_>>().iter().map(squad).find_map(find),
        }
    }

    /// `None` if the team has no side here.
    pub(crate) fn with_known<T>(&self, team: Team, read: impl FnOnce(Known<'_>) -> T) -> Option<T> {
        let Setting { rules, map, .. } = self.setting();
        let Some(packed) = &self.packed else {
            return Some(read(self.get().sides.of(team)?.known(rules, map)));
        };
        let index = packed.sides.index_of(team)?;
        let view = &View::unpack(&packed.views[index]).expect(PACKED_HERE);
        Some(read(Known { view, ..packed.sides[index].known(rules, map) }))
    }
}

type SquadQuery<'a> = (&'a Identity, &'a Vitals);

fn squad((who, vitals): SquadQuery<'_>) -> Squad {
    Squad { seat: who.seat, team: who.team, is_alive: vitals.alive }
}

fn is_at_rest(field: &mut Field) -> bool {
    let mut soldiers = field.soldiers.query_mut::<(&Vitals, &Activity, &Agenda)>().into_iter();
    soldiers.all(|(vitals, activity, agenda)| {
        !vitals.alive || matches!(activity, Activity::Idle) && !agenda.is_under_way()
    })
}

impl Packed {
    fn new(field: Field) -> Self {
        let Field {
            setting,
            mut soldiers,
            objects,
            scenery,
            contest,
            deployment,
            mut sides,
            clock,
            log: _,
            last_look: _,
        } = field;
        let mut squads = Vec::new();
        for squad in soldiers.query_mut::<SquadQuery<'_>>().into_iter().map(squad) {
            if !squads.contains(&squad) {
                squads.push(squad);
            }
        }
        let soldiers: Vec<_> = soldiers.by_id().iter().map(|it| to_row(it.to_soldier())).collect();
        let piles = objects.into_containers().into_iter();
        let piles: Vec<PileRow> = piles
            .map(|Container { id, cell, corpse, open, items }| (id, cell, corpse, open, items))
            .collect();
        sides.shrink_to_fit();
        Self {
            entities: body::encode(&(soldiers, piles), |bytes| bytes.into()),
            views: sides.iter_mut().map(|side| side.take_view().pack()).collect(),
            squads: squads.into(),
            alterations: scenery.alterations(&setting.map, Millis(0)),
            contest,
            deployment,
            setting,
            sides,
            clock,
        }
    }

    fn unpack(&self) -> Field {
        let (soldiers, piles): (Vec<SoldierRow>, Vec<PileRow>) =
            body::decode(&self.entities).expect(PACKED_HERE);
        let mut field = Field::new(self.setting.clone(), &self.alterations);
        (field.contest, field.deployment) = (self.contest.clone(), self.deployment.clone());
        (field.sides, field.clock) = (self.sides.clone(), self.clock.clone());
        for (side, view) in field.sides.iter_mut().zip(&self.views) {
            side.put_view_back(View::unpack(view).expect(PACKED_HERE));
        }
        soldiers
            .into_iter()
            .for_each(|row| field.soldiers.spawn(&self.setting.rules, from_row(row), false));
        for (id, cell, corpse, open, items) in piles {
            field.objects.add(Container { id, cell, corpse, open, items });
        }
        field
    }
}

fn to_row(soldier: Soldier) -> SoldierRow {
    let Soldier {
        id,
        name,
        team,
        seat,
        pose,
        health,
        stats,
        items,
        hand,
        standing,
        red,
        aggressive,
        truce,
        class,
    } = soldier;
    (
        (id, name, team, seat, stats, class),
        pose,
        health,
        items,
        hand,
        standing,
        [red, aggressive, truce],
    )
}

fn from_row(row: SoldierRow) -> Soldier {
    let ((id, name, team, seat, stats, class), pose, health, items, hand, standing, marks) = row;
    let [red, aggressive, truce] = marks;
    Soldier {
        id,
        name,
        team,
        seat,
        pose,
        health,
        stats,
        items,
        hand,
        standing,
        red,
        aggressive,
        truce,
        class,
    }
}
