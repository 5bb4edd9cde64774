//! Lines, cones and routes.

use std::collections::BTreeMap;

use wego_protocol::{Gait, Ground, Stats};

use super::generate::*;
use super::*;
use crate::geometry::{Cone, Search};

fn free_cells(terrain: &Terrain) -> Vec<Cell> {
    (0..HEIGHT)
        .flat_map(|y| (0..WIDTH).map(move |x| Cell::new(x, y)))
        .filter(|cell| terrain.is_free(*cell))
        .collect()
}

#[test]
fn lines_of_sight_are_symmetric() {
    for_seeds(60, |seed| {
        let (setup, mut random) = (random_setup(seed), Random::new(seed, 9));
        let terrain = setup.map.terrain();
        let pose = |cell| Pose {
            cell,
            facing: Facing::E,
            posture: random.of(&[Posture::Stand, Posture::Crouch, Posture::Prone]),
        };
        let poses: Vec<Pose> = free_cells(terrain).into_iter().map(pose).collect();
        for (a, b) in poses.iter().flat_map(|a| poses.iter().map(move |b| (*a, *b))) {
            assert_eq!(terrain.has_line(a, b), terrain.has_line(b, a), "{a:?} {b:?}");
        }
    });
}

#[test]
fn cones_agree_with_trigonometry_and_include_their_edges() {
    for (grid, degrees) in [crate::Grid::Square, crate::Grid::Hex]
        .into_iter()
        .flat_map(|grid| [1, 45, 60, 90, 120, 180, 270, 360].map(|degrees| (grid, degrees)))
    {
        let centre = |cell: Cell| match grid {
            crate::Grid::Square => (f64::from(cell.x), f64::from(cell.y)),
            crate::Grid::Hex => (
                f64::from(cell.x) + f64::from(cell.y & 1) / 2.0,
                f64::from(cell.y) * 0.75_f64.sqrt(),
            ),
        };
        let (eye, cone) = (Cell::new(25, 25), Cone::new(degrees));
        let angle = |cell: Cell| {
            (centre(cell).1 - centre(eye).1).atan2(centre(cell).0 - centre(eye).0).to_degrees()
        };
        for &facing in grid.facings() {
            for cell in
                (0..2500).map(|index| Cell::new(index % 50, index / 50)).filter(|cell| *cell != eye)
            {
                let off = ((angle(cell) - angle(grid.neighbour(eye, facing).unwrap()) + 540.0)
                    % 360.0
                    - 180.0)
                    .abs();
                let inside =
                    cone.holds(grid, Pose { cell: eye, facing, posture: Posture::Stand }, cell);
                assert_eq!(
                    inside,
                    off <= f64::from(degrees) / 2.0 + 1e-9,
                    "{grid:?} {degrees} {facing:?} {cell}"
                );
            }
        }
    }
}

#[test]
fn a_route_is_the_cheapest_over_cells_and_facings() {
    for_seeds(96, |seed| {
        let setup = random_setup(seed);
        let (rules, terrain, start) = (&setup.rules, setup.map.terrain(), setup.soldiers[0].pose);
        let average = crate::Abilities::new(rules, Stats::default(), None);
        let pace = crate::rules::Pace::new(rules, start.posture, Gait::Run, &average);
        let add = |(points, time): (u32, Millis), from: Facing, to: Facing| {
            (points + pace.points, time + rules.turn_time(from, to) + pace.time(to))
        };
        // Plain relaxation, with no heuristic and no pruning.
        let mut best = BTreeMap::from([((start.cell, start.facing), (0, Millis(0)))]);
        let mut open = std::collections::VecDeque::from([(start.cell, start.facing)]);
        while let Some((cell, facing)) = open.pop_front() {
            for (next, to) in
                rules.grid.facings().iter().filter_map(|to| Some((terrain.step(cell, *to)?, *to)))
            {
                let cost = add(best[&(cell, facing)], facing, to);
                if best.get(&(next, to)).is_none_or(|known| cost < *known) {
                    best.insert((next, to), cost);
                    open.push_back((next, to));
                }
            }
        }
        for goal in free_cells(terrain) {
            let route =
                Search::new(rules, terrain, pace)
                    .route((start.cell, start.facing), goal, &mut { u32::MAX });
            let cost = route.ok().map(|route| {
                route
                    .iter()
                    .fold(((0, Millis(0)), start.facing), |(cost, from), (_, to)| {
                        (add(cost, from, *to), *to)
                    })
                    .0
            });
            assert_eq!(
                cost,
                best.iter().filter(|((cell, _), _)| *cell == goal).map(|(_, cost)| *cost).min(),
                "{goal}"
            );
        }
    });
}

#[test]
fn a_maps_fingerprint_changes_with_any_cell_and_with_what_is_hidden() {
    let plain = Terrain::new(crate::Grid::Square, 3, 70, vec![Ground::Small; 210]).unwrap();
    let mut prints = vec![Map::new("", plain.clone(), false, &[]).fingerprint()];
    for cell in (0..210).map(|index| Cell::new(index % 3, index / 3)) {
        let mut changed = plain.clone();
        changed.set(cell, Ground::High);
        assert_eq!((changed.ground(cell), plain.ground(cell)), (Ground::High, Ground::Small));
        prints.push(Map::new("", changed, true, &[]).fingerprint());
        prints.push(Map::new("", plain.clone(), true, &[cell]).fingerprint());
    }
    assert_eq!(std::collections::BTreeSet::from_iter(prints).len(), 421);
}
