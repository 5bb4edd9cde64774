//! Every metric's name and meaning. All of them exist from start-up.

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use wego_protocol::{Ending, Farewell, Reason};

const SECONDS: [f64; 14] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0];

macro_rules! declare {
    ($($make:ident $describe:ident $constant:ident = $name:literal $([$label:literal in $codes:expr])?, $help:literal;)*) => {
        $(pub(crate) const $constant: &str = $name;)*

        fn declare() {
            $(
                $describe!($name, $help);
                declare!(@register $make $name $($label $codes)?);
            )*
        }
    };
    (@register $make:ident $name:literal) => { drop($make!($name)) };
    (@register $make:ident $name:literal $label:literal $codes:expr) => {
        $codes.iter().for_each(|code| drop($make!($name, $label => code.label())))
    };
}

declare! {
    gauge describe_gauge SESSIONS = "wego_sessions", "Open sessions.";
    gauge describe_gauge QUEUED = "wego_queued_players", "Players waiting for a quick match.";
    gauge describe_gauge ROOMS = "wego_rooms", "Battles, and private rooms that have not started.";
    counter describe_counter LOGINS = "wego_logins_total", "Accepted logins.";
    counter describe_counter HANDSHAKES = "wego_handshakes_total", "Completed key exchanges.";
    counter describe_counter TURNED_AWAY = "wego_handshakes_refused_total" ["reason" in Farewell::ALL], "Handshakes turned away.";
    counter describe_counter DISCONNECTS = "wego_disconnects_total" ["reason" in Farewell::ALL], "Sessions ended, refused logins included.";
    counter describe_counter REFUSALS = "wego_refusals_total" ["reason" in Reason::ALL], "Messages refused.";
    counter describe_counter MIGRATIONS = "wego_address_changes_total", "Sessions that moved to a proved new address.";
    counter describe_counter RECEIVED = "wego_datagrams_received_total", "Datagrams read from the socket.";
    counter describe_counter SENT = "wego_datagrams_sent_total", "Datagrams written to the socket.";
    counter describe_counter DROPPED = "wego_datagrams_dropped_total", "Datagrams that were junk, forged, replayed or for no session.";
    counter describe_counter RESENDS = "wego_resends_total", "Segments sent again.";
    counter describe_counter SOCKET_ERRORS = "wego_socket_errors_total", "Reads and writes that the socket failed.";
    counter describe_counter BATTLES_STARTED = "wego_battles_started_total", "Battles started.";
    counter describe_counter BATTLES_FINISHED = "wego_battles_finished_total" ["ending" in Ending::ALL], "Battles finished.";
    counter describe_counter FORFEITS = "wego_forfeits_total", "Players who were away for too long.";
    counter describe_counter PLANS = "wego_plans_total", "Plans accepted from players.";
    counter describe_counter ROUNDS = "wego_rounds_total", "Rounds played.";
    histogram describe_histogram RESOLVE = "wego_round_resolve_seconds", "Time to play a round and prepare its results.";
    counter describe_counter REPLAYS = "wego_replays_written_total", "Replays saved.";
    counter describe_counter REPLAY_ERRORS = "wego_replay_errors_total", "Replays that could not be saved.";
    counter describe_counter PANICS = "wego_room_panics_total", "Panics that a room was recovered from.";
    histogram describe_histogram COMMIT = "wego_store_commit_seconds", "Time to commit one group.";
    counter describe_counter STORE_ERRORS = "wego_store_errors_total", "Tries at a commit that failed.";
    counter describe_counter MUTED_LOGS = "wego_log_lines_dropped_total", "Log lines over the rate limit.";
}

pub(crate) fn install() -> anyhow::Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new().set_buckets(&SECONDS)?.install_recorder()?;
    declare();
    Ok(handle)
}
