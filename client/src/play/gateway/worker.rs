//! Runs a job off the thread that serves everyone, and says what it cost.

use metrics::histogram;

use super::{Closing, metrics as names};

/// With the seconds that it took.
pub(super) async fn run<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<(T, f64), Closing> {
    let timed = tokio::task::spawn_blocking(|| {
        let started = seconds();
        (job(), seconds() - started)
    });
    timed.await.inspect(|(_, took)| histogram!(names::WORK).record(*took)).or(Err(Closing::Panic))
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
