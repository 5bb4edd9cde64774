//! `wego-server`, with one more kind of objective.

mod roving_hill;

use wego_sim::ObjectiveKinds;

fn main() -> std::process::ExitCode {
    wego_server::main_with(ObjectiveKinds::default().with::<roving_hill::RovingHill>("roving-hill"))
}
