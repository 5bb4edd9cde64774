//! Spreads a swarm over the cores. Each thread has its own bots and sockets.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::channel;
use std::thread;

use wego_client::protocol::net::{Clock, Entropy};

use crate::driver::{Driver, Share};
use crate::report::{Headcount, Tally};
use crate::{Report, Swarm, browsers};

pub(crate) const MAX_THREADS: u32 = 256;
/// Fewer are not worth a thread, and its sockets.
const LEAST_BOTS_PER_THREAD: u32 = 250;

/// Plays until every bot is done. It fails only if a socket cannot be opened.
pub fn run(swarm: &Swarm) -> io::Result<Report> {
    run_watched(swarm, &AtomicBool::new(false), |_| {})
}

/// `watch` is called every second. Once `stop` is set, every bot says goodbye at once.
pub(crate) fn run_watched(
    swarm: &Swarm,
    stop: &AtomicBool,
    mut watch: impl FnMut(&Tally),
) -> io::Result<Report> {
    if swarm.gateway.is_some() {
        return browsers::run(swarm, stop, watch);
    }
    let (roles, count) = (swarm.roles(), thread_count(swarm));
    let (clock, mut tally, mut seeds) =
        (Clock::start(), Tally::new(swarm), Entropy::seeded(swarm.seed));
    let new = |index| {
        Driver::new(swarm, &roles, Share { index, count }, clock, seeds.fork(), tally.clone())
    };
    let drivers: Vec<Driver<'_>> = (0..count).map(new).collect::<io::Result<_>>()?;
    let spent = &Vec::from_iter((0..count).map(|_| AtomicBool::new(false)));
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for driver in drivers {
            let (each_second, headcounts) = channel();
            scope.spawn(move || driver.run(stop, spent, &each_second));
            threads.push(headcounts);
        }
        let next =
            || threads.iter().filter_map(|thread| thread.recv().ok()).reduce(Headcount::plus);
        while let Some(headcount) = next() {
            tally.close_second(headcount);
            watch(&tally);
        }
    });
    Ok(tally.finish(clock.now()))
}

fn thread_count(swarm: &Swarm) -> u32 {
    let cores = || thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    let count = match swarm.threads {
        0 => cores().min(swarm.players / LEAST_BOTS_PER_THREAD),
        given => given.min(swarm.players),
    };
    count.clamp(1, MAX_THREADS)
}
