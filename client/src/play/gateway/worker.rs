//! Runs a player's job, and says what it cost.

use std::panic::{AssertUnwindSafe, catch_unwind};

use metrics::histogram;

use super::{Closing, metrics as names};

/// With the seconds that it took. Handing a job to a worker takes two switches of thread, so
/// one that `is_small` runs here, on the thread that serves everyone.
pub(super) async fn run<T: Send + 'static>(
    is_small: bool,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<(T, f64), Closing> {
    let timed = || {
        let started = seconds();
        (job(), seconds() - started)
    };
    let done = match is_small {
        true => catch_unwind(AssertUnwindSafe(timed)).ok(),
        false => tokio::task::spawn_blocking(timed).await.ok(),
    };
    done.inspect(|(_, took)| histogram!(names::WORK).record(*took)).ok_or(Closing::Panic)
}

/// Of this thread's CPU, so that nobody pays for the time that he waited behind others.
#[cfg(unix)]
fn seconds() -> f64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

#[cfg(not(unix))]
fn seconds() -> f64 {
    use std::{sync::LazyLock, time::Instant};
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}
