//! Every metric's name and meaning. All of them exist from start-up.

use metrics::{
    Counter, counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram,
};
use metrics_exporter_prometheus::{Matcher, PrometheusBuilder, PrometheusHandle};
use wego_protocol::{Ending, Farewell, Reason, Team};

use crate::settings::Config;
use crate::ticket::Cause;

const SECONDS: [f64; 14] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0];

const WAIT_SECONDS: [f64; 9] = [0.1, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0];
const RATING_POINTS: [f64; 8] = [10.0, 25.0, 50.0, 100.0, 200.0, 400.0, 800.0, 1600.0];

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
    gauge describe_gauge ARENAS = "wego_arenas", "Battles in arenas.";
    gauge describe_gauge DRAINING = "wego_draining", "1 while no battle may start.";
    gauge describe_gauge TEST_MODE = "wego_test_mode", "1 if dice are fixed or timers are scaled.";
    gauge describe_gauge SESSION_LIMIT = "wego_sessions_limit", "The most sessions that are let in.";
    gauge describe_gauge BACKLOG = "wego_commands_held", "Commands that did not fit in a worker's queue.";
    gauge describe_gauge CONFIG_HASH = "wego_config_hash", "A hash of the rules, maps, modes, timers and limits in force.";
    gauge describe_gauge RELOADED = "wego_config_reload_ok", "0 if the last reload was refused.";
    gauge describe_gauge STARTED = "wego_start_time_seconds", "When the process started, since 1970.";
    gauge describe_gauge MEMORY = "wego_resident_memory_bytes", "Resident memory. Linux only.";
    counter describe_counter KERNEL_DROPS = "wego_kernel_drops_total", "Datagrams that the kernel dropped for a full receive buffer. Linux only.";
    counter describe_counter MISSED = "wego_datagrams_missed_total", "Gaps among the datagrams that clients sent: lost, or overtaken.";
    histogram describe_histogram ROUND_TRIP = "wego_round_trip_seconds", "A session's smoothed round trip, sampled at each of its messages.";
    histogram describe_histogram LOCK_TO_RESULT = "wego_lock_to_result_seconds", "From the end of planning until the committed results are handed to the sessions.";
    counter describe_counter TIMEOUTS = "wego_planning_timeouts_total", "Rounds whose planning ended by the timer.";
    counter describe_counter DEATHS = "wego_deaths_total", "Soldiers who died.";
    counter describe_counter REDS = "wego_reds_total", "Soldiers who became RED.";
    counter describe_counter ADMIN_CHANGES = "wego_admin_changes_total", "Changes made through the admin API.";
    counter describe_counter ADMIN_DENIED = "wego_admin_denied_total", "Admin requests without the token.";
    gauge describe_gauge PEERS = "wego_peers", "Other servers of this world that are within their lease.";
    gauge describe_gauge LOCATIONS = "wego_locations", "Locations that this server has.";
    counter describe_counter REDIRECTS = "wego_redirects_total", "Players sent to another server, or asked to wait for one.";
    counter describe_counter ADOPTED = "wego_rooms_taken_over_total", "Rooms that this server took when they had no owner.";
    counter describe_counter STALE = "wego_stale_rooms_total", "Rooms whose commits were refused, since another server has them.";
    counter describe_counter REPLACED = "wego_leases_lost_total", "Times that this server found itself replaced, and started afresh.";
    counter describe_counter LOGINS = "wego_logins_total", "Accepted logins.";
    counter describe_counter BAD_TICKETS = "wego_tickets_refused_total" ["reason" in Cause::ALL], "Tickets that were not taken.";
    counter describe_counter JWKS_FETCHES = "wego_jwks_fetches_total", "Tries to read an identity provider's keys.";
    gauge describe_gauge JWKS_FAILING = "wego_jwks_failing", "Identity providers whose keys could not be read at the last try.";
    gauge describe_gauge JWKS_MISSING = "wego_jwks_missing", "Those of them for which there are no keys from before.";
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
    counter describe_counter STORE_ERRORS = "wego_store_errors_total", "Calls to the store that failed, or took too long.";
    counter describe_counter DAMAGE = "wego_store_damage_total", "Things that could not be read or written, and were taken out of play.";
    gauge describe_gauge WRONG_KEY = "wego_wrong_key", "1 if the server started with another key than its store belongs with.";
    gauge describe_gauge SET_ASIDE = "wego_set_aside", "Damaged things in the store that wait for the host.";
    gauge describe_gauge CUT_OFF = "wego_cut_off", "1 while most players cannot reach this server, and rooms wait for them.";
    counter describe_counter MUTED_LOGS = "wego_log_lines_dropped_total", "Log lines over the rate limit.";
    gauge describe_gauge MAIL_MATCHES = "wego_mail_matches", "Matches by mail in the store, counted every ten minutes. All servers of a world have the same.";
    gauge describe_gauge MAIL_AWAKE = "wego_mail_awake", "Matches by mail that this server has in memory.";
    gauge describe_gauge MAIL_OVERDUE = "wego_mail_overdue_seconds", "How long the first match by mail that is due has waited to be woken.";
    counter describe_counter MAIL_STARTED = "wego_mail_started_total", "Matches by mail that were started.";
    counter describe_counter MAIL_WAKES = "wego_mail_wakes_total", "Matches by mail that were read from the store.";
    histogram describe_histogram MAIL_OPEN = "wego_mail_open_seconds", "From a player's asking for a match by mail until it is handed to its worker.";
    gauge describe_gauge SPECTATORS = "wego_spectators", "Sessions that watch a battle.";
    gauge describe_gauge SPECTATOR_BACKLOG = "wego_spectator_messages_waiting", "Messages for spectators that wait behind those for players.";
    histogram describe_histogram QUEUE_WAIT = "wego_queue_wait_seconds", "How long each player waited for a quick match that is not by mail.";
    histogram describe_histogram RATING_GAP = "wego_match_rating_gap", "Between the best and the worst team of each rated quick match, by their mean ratings.";
    counter describe_counter REPORTS = "wego_reports_total", "Reports that players have made of each other.";
}

/// These two have a series for each weapon and grenade.
pub(crate) const ATTACKS: &str = "wego_attacks_total";
pub(crate) const HITS: &str = "wego_hits_total";
/// These two have a series for each side of a mode with objectives.
const POINTS: &str = "wego_points_total";
const OBJECTIVES: &str = "wego_objectives_total";
const BUILD: &str = "wego_build_info";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
pub(crate) const COMMIT_ID: &str = env!("BUILT_FROM");

/// Looks up only the counters that rise, since it is called on every pass of the socket's thread.
pub(crate) fn add_counts<const N: usize>(counts: [(&'static str, u64); N]) {
    for (name, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
        counter!(name).increment(count);
    }
}

pub(crate) fn points(mode: &str, team: Team) -> Counter {
    counter!(POINTS, "mode" => mode.to_owned(), "team" => team.to_string())
}

pub(crate) fn objectives(mode: &str, team: Team, kind: &str, achieved: bool) -> Counter {
    let result = if achieved { "achieved" } else { "failed" };
    counter!(OBJECTIVES, "mode" => mode.to_owned(), "team" => team.to_string(), "objective" => kind.to_owned(), "result" => result)
}

/// At start-up, and after each reload.
pub(crate) fn declare_config(config: &Config) {
    gauge!(CONFIG_HASH).set(config.hash() as f64);
    gauge!(SESSION_LIMIT).set(config.settings.net.sessions);
    gauge!(RELOADED).set(1);
    gauge!(TEST_MODE).set(u8::from(config.settings.test_mode.is_some()));
    for mode in config.game.modes.all() {
        for it in mode.sides.iter().flat_map(|side| &side.objectives) {
            drop(points(&mode.info.name, it.team));
            drop(
                [true, false]
                    .map(|achieved| objectives(&mode.info.name, it.team, &it.kind, achieved)),
            );
        }
    }
    let catalog = &config.game.catalog;
    for weapon in catalog.weapons.keys().chain(catalog.grenades.keys()).chain(catalog.melee.keys())
    {
        drop([ATTACKS, HITS].map(|name| counter!(name, "weapon" => weapon.clone())));
    }
}

pub(crate) fn install() -> anyhow::Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new()
        .set_buckets(&SECONDS)?
        .set_buckets_for_metric(Matcher::Full(QUEUE_WAIT.into()), &WAIT_SECONDS)?
        .set_buckets_for_metric(Matcher::Full(RATING_GAP.into()), &RATING_POINTS)?
        .install_recorder()?;
    declare();
    describe_counter!(ATTACKS, "Shots and throws. A burst is one.");
    describe_counter!(HITS, "Cartridges and blasts that hit a soldier.");
    describe_counter!(POINTS, "Points that objectives have given.");
    describe_counter!(OBJECTIVES, "Objectives that were achieved or failed.");
    describe_gauge!(BUILD, "Always 1. Its labels name the build.");
    gauge!(BUILD, "version" => VERSION, "commit" => COMMIT_ID, "simulation" => wego_sim::VERSION.to_string()).set(1);
    gauge!(STARTED).set(crate::clock::unix_seconds() as f64);
    Ok(handle)
}
