//! Random rules, maps, soldiers and plans.

use std::ops::Range;

use wego_protocol::{FireMode, Gait, Ground, Place, Slot, Zone};

use super::changing::{self, Extras};
use super::*;
use crate::{Aim, Blocked, Budget, Grid, Knowledge, Locale};

pub(super) const WIDTH: u16 = 10;
pub(super) const HEIGHT: u16 = 7;
pub(super) const SEATS: [Seat; 4] = [Seat(1), Seat(2), Seat(3), Seat(4)];

/// Any 96 seeds in a row cover every mix of the settings that rulesets differ in.
pub(super) fn mixed_rules(seed: u64) -> Arc<Rules> {
    let (bit, mut random) = (|place: u32| seed >> place & 1 == 1, Random::new(seed, 0));
    let plain = rules(|rules| {
        rules.grid = if bit(0) { Grid::Hex } else { Grid::Square };
        rules.timeline.budget = if bit(1) { Budget::Points } else { Budget::Time };
        rules.fire.aim = if bit(2) { Aim::Cell } else { Aim::Soldier };
        rules.movement.stand_to_run = bit(3);
        rules.sight.cone_degrees = if bit(4) { 360 } else { 120 };
        rules.movement.blocked =
            [Blocked::GiveWay, Blocked::NextOrder, Blocked::GiveUp][(seed >> 5) as usize % 3];
        rules.movement.prone = !random.one_in(3);
        rules.timeline.turn_ms = Millis(random.of(&[80, 80, 80, 0]));
        rules.sight.range = random.of(&[24, 24, 5, 2]);
    });
    if seed < changing::FIRST_SEED { plain } else { changing::rules(&plain, &mut random) }
}

/// A crowded part of a map, with everything that is in it.
pub(super) struct Patch {
    pub(super) columns: Range<u16>,
    pub(super) ground: Vec<(Cell, Ground)>,
    pub(super) hidden: Vec<Cell>,
    pub(super) recruits: Vec<Recruit>,
    pub(super) containers: Vec<Cell>,
    pub(super) extras: Extras,
}

impl Patch {
    /// Seats 1 and 4 are one team.
    pub(super) fn new(rules: &Rules, random: &mut Random, left: u16, seats: &[Seat]) -> Self {
        let columns = left..left + WIDTH;
        let mut free: Vec<Cell> =
            (0..HEIGHT).flat_map(|y| columns.clone().map(move |x| Cell::new(x, y))).collect();
        let mut take =
            |random: &mut Random| free.swap_remove(random.below(free.len() as u16).into());
        let kinds = [Ground::Small, Ground::Medium, Ground::High, Ground::High];
        let ground: Vec<_> =
            (0..random.below(20)).map(|_| (take(random), random.of(&kinds))).collect();
        let hidden = ground.iter().map(|(cell, _)| *cell).filter(|_| random.one_in(4)).collect();
        let recruit = |number: u16| {
            let seat = seats[usize::from(number) % seats.len()];
            let pose = Pose {
                cell: take(random),
                facing: random.of(rules.grid.facings()),
                posture: random.of(&[Posture::Stand, Posture::Stand, Posture::Crouch]),
            };
            let mut recruit = Recruit::new(
                SoldierId(u32::from(random.below(60_000)) << 12 | u32::from(left * 16 + number)),
                "x",
                (Team((seat.0 - 1) % 3 + 1), seat),
                pose,
            );
            (recruit.stats.agility, recruit.stats.endurance) =
                (1 + random.below(10) as u8, 1 + random.below(10) as u8);
            let gear = [
                "rifle",
                "pistol",
                "rifle-rounds",
                "pistol-rounds",
                "vest",
                "helmet",
                "grenade",
                "medkit",
                "carbine",
            ];
            recruit.items = gear
                .iter()
                .filter(|_| !random.one_in(4))
                .map(|name| rules.kind(name).unwrap())
                .collect();
            recruit
        };
        let count = seats.len() as u16 + 8;
        let mut recruits: Vec<_> = (0..count).map(recruit).collect();
        let containers = vec![take(random), take(random)];
        let extras = match changing::has_it_all(rules) {
            true => Extras::new(rules, random, &mut recruits, free),
            false => Extras::default(),
        };
        Self { columns, ground, hidden, recruits, containers, extras }
    }
}

/// What lies between the patches is solid.
pub(super) fn assemble(rules: &Arc<Rules>, seed: u64, patches: &[&Patch], charted: bool) -> Setup {
    let width = patches.iter().map(|patch| patch.columns.end).max().unwrap();
    let ground = |cell: Cell| match patches.iter().find(|patch| patch.columns.contains(&cell.x)) {
        Some(patch) if patch.extras.is_built(cell) => Ground::High,
        Some(patch) => patch
            .ground
            .iter()
            .find(|(at, _)| *at == cell)
            .map_or(Ground::Free, |(_, ground)| *ground),
        None => Ground::High,
    };
    let cells =
        (0..HEIGHT).flat_map(|y| (0..width).map(move |x| Cell::new(x, y))).map(ground).collect();
    let hidden: Vec<Cell> = patches.iter().flat_map(|patch| patch.hidden.clone()).collect();
    let map = Map::new(
        "random",
        Terrain::new(rules.grid, width, HEIGHT, cells).unwrap(),
        charted,
        &hidden,
    );
    let map = changing::furnish(map, patches);
    let mut setup = Setup::new(rules.clone(), Arc::new(map), Seed::from(seed));
    for patch in patches {
        for recruit in &patch.recruits {
            setup.enlist(recruit.clone()).health = 100 - (recruit.id.0 >> 12) as u16 % 90;
        }
        for cell in &patch.containers {
            setup.add_container(*cell, &["medkit", "boots"].map(|name| rules.kind(name).unwrap()));
        }
    }
    if changing::has_it_all(rules) {
        changing::add_stakes(&mut setup, seed, patches);
    }
    setup
}

pub(super) fn random_setup(seed: u64) -> Setup {
    let (rules, mut random) = (mixed_rules(seed), Random::new(seed, 1));
    assemble(&rules, seed, &[&Patch::new(&rules, &mut random, 0, &SEATS)], !random.one_in(4))
}

/// Each soldier is a side of his own, but for a few NPCs.
pub(super) fn random_location(seed: u64, locale: Locale) -> Setup {
    let mut setup = random_setup(seed);
    for (number, soldier) in (1..).zip(&mut setup.soldiers) {
        (soldier.seat, soldier.team, soldier.aggressive) = (
            Seat(number),
            Team(if number > 9 { 0 } else { number }),
            number == 10 && !locale.travelling,
        );
    }
    (setup.locale, setup.objectives, setup.deployment) =
        (Some(locale), Vec::new(), Default::default());
    setup
}

pub(super) fn random_plans(battle: &Battle, seed: u64) -> Vec<(Seat, Plan)> {
    let plan = |seat: Seat| {
        Some((
            seat,
            random_planner(battle.knowledge(seat)?, seed + 1000 * u64::from(battle.round())).plan(),
        ))
    };
    SEATS.into_iter().filter_map(plan).collect()
}

/// Each soldier's orders follow from his own id and what is in his own patch.
pub(super) fn random_planner(knowledge: Knowledge, seed: u64) -> Planner {
    let knowledge = Arc::new(knowledge);
    let mut planner = Planner::new(knowledge.clone());
    for soldier in knowledge.squad() {
        let mut random = Random::new(seed, soldier.id.0);
        for _ in 0..random.below(7) {
            if let Some(order) =
                random_order(&knowledge, soldier.id, soldier.pose.cell, &mut random)
            {
                planner.push_as_given(soldier.id, order).ok();
            }
        }
    }
    planner
}

fn random_order(
    knowledge: &Knowledge,
    soldier: SoldierId,
    at: Cell,
    random: &mut Random,
) -> Option<Order> {
    let (view, left) = (knowledge.view(), if at.x < WIDTH { 0 } else { WIDTH + 2 });
    let in_patch = |cell: Cell| (left..left + WIDTH).contains(&cell.x);
    let cell = |random: &mut Random| Cell::new(left + random.below(WIDTH), random.below(HEIGHT));
    let mode = random.of(&[
        FireMode::Snap,
        FireMode::Single,
        FireMode::Burst,
        FireMode::Aimed,
        FireMode::Aimed,
    ]);
    let enemies: Vec<_> =
        knowledge.enemies().filter(|seen| in_patch(seen.pose.cell)).map(|seen| seen.id).collect();
    let piles: Vec<_> = view
        .piles
        .iter()
        .filter(|pile| in_patch(pile.cell) && knowledge.rules().grid.steps(pile.cell, at) < 3)
        .map(|pile| pile.id)
        .collect();
    let own = view
        .items
        .iter()
        .filter(|placed| matches!(placed.place, Place::Soldier(owner, _) if owner == soldier));
    let belt: Vec<_> = own
        .clone()
        .filter(|placed| matches!(placed.place, Place::Soldier(_, Slot::Belt(_))))
        .map(|placed| placed.item.id)
        .collect();
    let items: Vec<_> = own.map(|placed| placed.item.id).collect();
    if knowledge.is_deploying() || changing::has_it_all(knowledge.rules()) && random.one_in(2) {
        let cell = cell(random);
        return changing::random_order(knowledge, (soldier, cell, in_patch), (mode, &belt), random);
    }
    Some(match random.below(24) {
        0..9 => Order::Move {
            gait: random.of(&[Gait::Walk, Gait::Run, Gait::Run]),
            long: random.one_in(5),
            given: random.below(8),
            waypoints: (0..=random.below(2)).map(|_| cell(random)).collect(),
        },
        9..12 => Order::Shoot { target: random.pick(&enemies)?, mode },
        12 => Order::ShootCell { cell: cell(random), mode },
        13 => Order::Turn { facing: random.of(knowledge.rules().grid.facings()) },
        14 => {
            Order::Pose { posture: random.of(&[Posture::Stand, Posture::Crouch, Posture::Prone]) }
        }
        15 => Order::Watch { standing: random.one_in(2) },
        16 => Order::Wait { time: Millis(random.below(900).into()) },
        17 => random.of(&[Order::Reload, Order::Switch]),
        18 => Order::Throw { item: random.pick(&belt)?, cell: cell(random) },
        19 => Order::Medicate { item: random.pick(&belt)? },
        20 => Order::Stow {
            item: random.pick(&items)?,
            slot: random.of(&[
                Slot::Inventory,
                Slot::Weapon(0),
                Slot::Belt(1),
                Slot::Armor(Zone::Chest),
            ]),
        },
        21 => Order::Open { pile: random.pick(&piles)? },
        _ => Order::Loot { pile: random.pick(&piles)?, item: None },
    })
}
