//! `cargo bench --manifest-path bench/Cargo.toml`

use std::hint::black_box;
use std::sync::Arc;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use wego_bench::{plans, play, setup};
use wego_protocol::{Cell, Gait, Pose};
use wego_sim::{Battle, Planner};

fn resolving(criterion: &mut Criterion) {
    for soldiers in [12, 20, 200] {
        let setup = setup(soldiers, 1);
        let rounds = plans(&setup, 6);
        criterion.bench_function(&format!("resolve six rounds/{soldiers} soldiers"), |bencher| {
            let all_rounds = |mut battle: Battle| {
                rounds.iter().for_each(|round| drop(black_box(play(&mut battle, round))))
            };
            bencher.iter_batched(|| Battle::new(&setup).unwrap(), all_rounds, BatchSize::SmallInput)
        });
    }
}

fn sight(criterion: &mut Criterion) {
    let setup = setup(2, 1);
    let at = |x, y| Pose { cell: Cell::new(x, y), ..Pose::default() };
    criterion.bench_function("sight/every cell from one", |bencher| {
        let sees = |index: &u16| {
            setup.rules.sees(setup.map.terrain(), black_box(at(20, 16)), at(index % 64, index / 64))
        };
        bencher.iter(|| (0..64 * 32).filter(sees).count())
    });
}

fn routes(criterion: &mut Criterion) {
    let setup = setup(2, 1);
    let [own, other] = &setup.soldiers[..] else { unreachable!() };
    let knowledge = Arc::new(Battle::new(&setup).unwrap().knowledge(own.seat).unwrap());
    let free_from = |x, y| {
        (y..32).map(|y| Cell::new(x, y)).find(|cell| setup.map.terrain().is_free(*cell)).unwrap()
    };
    for (name, goal) in [
        ("route/one round's run", free_from(12, 6)),
        ("route/across the map", free_from(other.pose.cell.x, 28)),
    ] {
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| {
                Planner::new(knowledge.clone()).go(own.id, Gait::Run, black_box(goal)).unwrap()
            })
        });
    }
}

criterion_group!(benches, resolving, sight, routes);
criterion_main!(benches);
