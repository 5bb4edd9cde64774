//! The gateway's metrics. All of them exist from start-up.

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use super::{Closing, Refusal};

const SECONDS: [f64; 12] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0];

pub(super) const PLAYERS: &str = "wego_play_players";
pub(super) const OFFLINE: &str = "wego_play_players_offline";
pub(super) const DRAINING: &str = "wego_play_draining";
pub(super) const REFUSED: &str = "wego_play_refused_total";
pub(super) const CLOSED: &str = "wego_play_closed_total";
pub(super) const COMMAND: &str = "wego_play_command_seconds";
pub(super) const TOO_FAST: &str = "wego_play_commands_refused_total";
pub(super) const WORK: &str = "wego_play_work_seconds";
pub(super) const SENT: &str = "wego_play_sent_bytes_total";
const LIMIT: &str = "wego_play_players_limit";

pub(super) fn install(max_players: u32) -> anyhow::Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new().set_buckets(&SECONDS)?.install_recorder()?;
    for (name, help, level) in [
        (PLAYERS, "Open WebSockets.", 0),
        (OFFLINE, "Players whose session with a server is lost, and is being tried again.", 0),
        (DRAINING, "1 after a signal to stop.", 0),
        (LIMIT, "The most players that are let in.", max_players),
    ] {
        describe_gauge!(name, help);
        gauge!(name).set(level);
    }
    describe_counter!(REFUSED, "Connections and requests that were turned away.");
    Refusal::ALL.iter().for_each(|why| drop(counter!(REFUSED, "reason" => why.label())));
    describe_counter!(CLOSED, "WebSockets that have ended.");
    Closing::ALL.iter().for_each(|why| drop(counter!(CLOSED, "reason" => why.label())));
    describe_counter!(TOO_FAST, "Commands that were over a limit of rate or of work.");
    describe_counter!(SENT, "Bytes of replies and events.");
    describe_histogram!(COMMAND, "From reading a command until its reply is ready.");
    describe_histogram!(WORK, "The CPU time of a command, or of a batch of events.");
    drop((counter!(TOO_FAST), counter!(SENT), histogram!(COMMAND), histogram!(WORK)));
    Ok(handle)
}
